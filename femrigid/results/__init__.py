"""States and results, and what can be made of them."""
