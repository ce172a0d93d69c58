"""Drag in air, on the ground and in orbit.

- laws: the drag on half a segment, a point and a body
- kernels: those elements, and the layer of air at each
- surface: what is out of the water
- build: those elements for all that has mass
- atmosphere: `Atmosphere`
"""
