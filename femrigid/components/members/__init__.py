"""Slender members: cylinders on a body that feel the water by Morison's equation.

- laws: the load at a station, on an end, and of slamming
- strips: the wet part of a member, strip by strip
- kernels: the sum of those loads, and the step that resolves a slam
- build: a member's strips, probes and results
- members: `Member`
"""
