"""Linear algebra.

- block_lu: sparse LU on 3 × 3 blocks
- ordering: its order of elimination and its pattern
- tridiagonal: scalar tridiagonal systems
- eigen: the lowest modes of a constrained system
"""
