# Generated from components.joints.laws.joint_spring. Change that and run `make generate`.
from typing import Any

from femrigid._numba.jit import inline


@inline
def spring_effort(stiffness: Any, damping: Any, rest: Any, travel: Any, speed: Any) -> Any:
    s1 = rest - travel
    s3 = (damping * speed) - (s1 * stiffness)
    return (-s3, 0.5 * ((s1 * s1) * stiffness))
