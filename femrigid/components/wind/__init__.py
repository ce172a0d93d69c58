"""Wind.

- laws, kernels: its drag on a point
- wind: `Wind`, `WindDrag`
"""
