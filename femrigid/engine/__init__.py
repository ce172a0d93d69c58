"""Nodes, batches of elements, one sparse system, and its solvers. It names no element.

- linalg/: the sparse LU, and eigenvalues
- system: the arrays that kernels share, and `Element`
- rigid, assembly: the rigid map, and the assembler
- builder, unit_inertia, partition, allocation, sparsity: from nodes and instances to a system
- assembled, frames: what Python does with a system, and reads from it
- integrators/, statics: motion in time, and rest
"""
