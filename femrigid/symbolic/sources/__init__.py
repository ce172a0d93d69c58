"""One module for each file of `femrigid.generated`: its `source()` returns that file's code."""
