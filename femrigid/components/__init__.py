"""What users compose. Each component expands into nodes and elements."""
