"""One reader for each format. Each turns a `Source` into `Contents`."""
