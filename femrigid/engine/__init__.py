"""Nodes, element batches, assembly, the sparse solver and time stepping. Knows no element."""
