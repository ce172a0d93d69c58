"""Tethers for the explicit method, in one kernel with their water and floor.

- laws: a segment, for SIMD lanes
- data, forces, steps: the arrays and the kernels
- build: what can be fused
"""
