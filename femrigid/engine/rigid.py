"""Rigid motion in compiled code: finite turns, and the rigid map."""

from femrigid._numba.elementary import cosine_and_sinc
from femrigid._numba.jit import inline
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import Mat, Vec, cross, dot, skew, vec4
from femrigid._numba.structs import Vecs
from femrigid.spatial import exponential_parts, product_parts


@inline
def turned(quaternion: Vec, turn: Vec) -> Vec:
    """A unit quaternion after a further turn about world axes."""
    square = dot(turn, turn)
    if square > 1.0:
        w, x, y, z = product_parts(exponential_parts(turn), quaternion)
        found = vec4(w, x, y, z)
    else:
        # Most turns are small, and a series costs a third as much.
        w, x, y, z = product_parts(vec4(0.0, turn[0], turn[1], turn[2]), quaternion)
        cosine, ratio = cosine_and_sinc(0.25 * square)
        found = cosine * quaternion + (0.5 * ratio) * vec4(w, x, y, z)
    # One step of Newton's method keeps it of unit length.
    return found * (1.5 - 0.5 * lane_sum(quaternion * quaternion))


@inline
def turn_rate(turn: Vec, spin: Vec) -> Vec:
    """The rate of a rotation vector at this angular velocity, to fourth order in the turn."""
    across = cross(turn, spin)
    return spin - 0.5 * across + cross(turn, across) * (1 / 12)


@inline
def rigid_motion(motion: Vec, turn: Vec, arm: Vec) -> Vec:
    """The velocity at the end of an arm, from that of its start and the spin: T (motion, turn)."""
    return motion + cross(turn, arm)


@inline
def add_resultant(forces: Vecs, point: int, rotation: int, arm: Vec, force: Vec) -> None:
    """Add Tᵀ force to a point and its rotation, which is -1 if there is none."""
    forces[point] += force
    if rotation >= 0:
        forces[rotation] += cross(arm, force)


@inline
def lever(arm: Vec) -> Mat:
    """The last three columns of T. The first three are the identity."""
    return -skew(arm)
