"""Tethers for the explicit method, in one kernel with their water and floor.

- laws: a segment, for SIMD lanes
- data, forces, steps: the arrays and the kernels
- flow: waves and currents that are not uniform
- springs: table and viscoelastic segments
- energy: the energy projection of an undamped one
- build: what can be fused
"""
