"""A mesh by itself: its matrices and mass properties, its modes, and its stress under loads.

- integrals, tet_integrals, pattern, matrices, properties, reports: matrices and mass
- faces, factors, solid: loads on an elastic solid, and its displacements under them
- vibration, recovery, basis: its modes, its stress, and the reduced model of a flexible body
"""

from importlib import import_module
from typing import Any

from femrigid.fem.matrices import mass_matrix, rigid_map, stiffness_matrix

__all__ = ["mass_matrix", "modes", "rigid_map", "static", "stiffness_matrix"]

# These load when first used. `static` is an analysis, since what it gives draws and exports itself.
_LATER = {"modes": "femrigid.fem.vibration", "static": "femrigid.analysis.static_stress"}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LATER[name]), name)


def __dir__() -> list[str]:
    return __all__
