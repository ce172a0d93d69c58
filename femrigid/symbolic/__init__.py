"""Exact derivations with SymPy."""
