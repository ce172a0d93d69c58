"""Whether a state stays as it is, so that one linear model holds for more than an instant."""

import numpy as np

from femrigid.analysis.linear.constraints import crossing
from femrigid.analysis.linear.probe import LONG
from femrigid.analysis.linear.tangent import Tangent

_SLIGHT = 1e-3  # of the largest force in the model


def unsteady(tangent: Tangent, spin: np.ndarray) -> str:
    """What keeps the state from being steady in axes that turn at `spin`; "" for nothing."""
    probe, dofs, mass = tangent.probe, tangent.dofs, tangent.mass
    assembled, nodes, reference = probe.assembled, dofs // 3, probe.system.reference[:, :3]
    if not len(dofs):
        return ""
    # A torque counts as a force at the size of its body, whose point comes just before.
    arms = np.where(probe.is_rotation, assembled.sizes()[assembled.by_node("first") - 1], 1)[nodes]

    def loads(motion: np.ndarray) -> np.ndarray:
        return abs(mass @ motion) / arms

    def owner(values: np.ndarray) -> str:
        return assembled.owner(int(nodes[values.argmax()]))

    def allowed_by_constraints(force: np.ndarray) -> np.ndarray:
        equations = tangent.equations
        unknowns = np.zeros((equations.x.size, 1))
        padding = equations.algebraic.shape[0] - len(force)
        equations.settle(unknowns, np.pad(force, (0, padding))[:, None])
        return unknowns[equations.x.at("a"), 0]

    speeds, gains = (
        x[:, :3] + np.outer(probe.is_point, reference[k]) for k, x in ((1, probe.v), (2, probe.a))
    )
    turning = np.cross(spin, speeds) * (probe.is_point | probe.is_rotation)[:, None]
    motion = probe.motion(spin)
    momentum = loads(motion[dofs]).sum()
    spins = np.linalg.norm(probe.v, axis=1)[nodes] * probe.is_rotation[nodes]
    # Beside the forces, what rounding may leave of an orbit, a spin, a cruise and a body at rest.
    least = loads(turning.ravel()[dofs] + spins**2).sum() + 10 * momentum
    least += 1e-3 * loads(assembled.sizes()[nodes]).sum()
    allowed = _SLIGHT * max(tangent.magnitude, _SLIGHT * least)

    if (inertial := loads((gains - turning).ravel()[dofs])).sum() > allowed:
        return f"{owner(inertial)} accelerates"
    if not momentum:
        return ""
    # A mass that swings through its equilibrium has no acceleration just then.
    found = probe.along(tangent.force_change, motion, tangent.magnitude, LONG)
    rate = (found.value * (abs(found.value) > 4 * found.error))[: len(dofs)]
    if momentum * (jerk := loads(allowed_by_constraints(rate))).sum() > allowed**2:
        return f"the forces on {owner(jerk)} change"
    # Where a body that spins can tilt, its inertia must not turn with it.
    w = crossing(motion[probe.at_q] * probe.is_rotation[:, None], dofs)
    tilt = allowed_by_constraints(mass @ np.random.default_rng(0).normal(size=len(dofs)))
    tilt *= probe.is_rotation[nodes]
    change = np.bincount(nodes, (mass @ tilt) * (w @ tilt), len(probe.q))
    if abs(change).max() > _SLIGHT * abs(w).max() * (tilt @ mass @ tilt) + 1e-6 * allowed:
        return f"{assembled.owner(int(abs(change).argmax()))} spins, and is not symmetric"
    return ""
