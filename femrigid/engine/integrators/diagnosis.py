"""Say where and why a run stopped."""

import numpy as np

from femrigid.engine.assembled import Machine
from femrigid.engine.integrators.step_control import March


def diagnose(machine: Machine, march: March) -> str:
    opening = f"The run cannot go on at t = {machine.system.time:.9g} s"
    with np.errstate(all="ignore"):
        # The fault may lie just ahead, where the last attempts went.
        for ahead in 0.0, 64 * march.proposal:
            if element := _non_finite(machine, ahead):
                return (
                    f"{opening}: the force of {element} is not finite. "
                    "Check its signals and parameters at that time."
                )
        node = _worst_node(machine, march)
    return (
        f"{opening}: no step is short enough for {machine.owner(node)}{_acting_on(machine, node)}. "
        "Look for a force that grows without limit, or for constraints that cannot all hold."
    )


def _non_finite(machine: Machine, ahead: float) -> str | None:
    system = machine.system
    now, start = system.time, system.q.copy()
    system.time = now + ahead
    machine.move(ahead * system.v)
    machine.place()
    element = machine.non_finite_element()
    system.time, system.q[:] = now, start
    return element


def _worst_node(machine: Machine, march: March) -> int:
    system = machine.system
    misses = np.where(
        machine.coordinates[:, None], system.a if march.explicit else march.correction, 0
    )
    soft = system.soft[:, :1].ravel()
    misses[soft] = machine.assemble()[soft]
    return int(np.nan_to_num((misses**2).sum(axis=1) * system.precision, nan=np.inf).argmax())


def _acting_on(machine: Machine, node: int) -> str:
    followers = machine.system.followers
    near = np.append(followers[(followers[:, 1:] == node).any(axis=1), 0], node)
    owners = {part.owner for part in machine.instances() if np.isin(part.nodes, near).any()}
    owners.discard(machine.owner(node))
    return f", under {', '.join(sorted(owners)[:6])}" if owners else ""
