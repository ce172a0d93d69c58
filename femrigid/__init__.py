"""Multibody dynamics in the style of finite elements."""

from femrigid.errors import FemrigidError, MeshError, ModelError, SolverError

__all__ = ["FemrigidError", "MeshError", "ModelError", "SolverError"]
