"""Exact derivations with SymPy."""

from femrigid.symbolic.export import to_c, to_latex, to_numpy
from femrigid.symbolic.tets import Tet4, Tet10

__all__ = ["Tet4", "Tet10", "to_c", "to_latex", "to_numpy"]
