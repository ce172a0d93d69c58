"""Cosserat rods: lines that bend, twist, push and can be clamped.

- laws, kernels: stretch and shear of a segment; bending and twist at a node; the limit on a turn
- orientations: the axes of the cross-sections along a shape
- mixed: the mixed method that lets the static solver turn a stiff rod
- loops: the warning of a rod that meets itself
- build: the nodes, the elements and the results of a rod
- rods: `Rod`, `Clamp`
"""
