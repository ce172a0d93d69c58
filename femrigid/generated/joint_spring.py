# Generated from components.joints.laws.joint_spring. Change that and run `make generate`.
from typing import Any

from femrigid._numba.jit import inline


@inline
def spring_effort(stiffness: Any, damping: Any, rest: Any, travel: Any, speed: Any) -> Any:
    s2 = (2.0 * rest - 2.0 * travel) * stiffness
    s4 = rest - travel
    return (-((damping * speed) - 0.5 * s2), 0.5 * ((s4 * s4) * stiffness))
