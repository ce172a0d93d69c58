"""Linear models: ẋ = A x + B u, y = C x + D u.

- differences, probe: derivatives of anything that a system gives, by any of its variables
- inputs, outputs: what an `Input` moves, and the fields that are read
- constraints: their gradient along the motion, less what is redundant
- equations: the sparse equations, their response, and their minimal form
- tangent: those equations for a system
- steady, deviation: whether the state is steady; x of another state
- plant: `linearize`
"""
