"""Say where and why a run stopped."""

import numpy as np

from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.integrators.step_control import StepControl


def diagnose(assembled: AssembledSystem, control: StepControl) -> str:
    opening = f"The run cannot go on at t = {assembled.system.time:.9g} s"
    with np.errstate(all="ignore"):
        # The fault may lie just ahead, where the last attempts went.
        for ahead in 0.0, 64 * control.proposal:
            if element := _non_finite(assembled, ahead):
                return (
                    f"{opening}: the force of {element} is not finite. "
                    "Check its signals and parameters at that time."
                )
        node = _worst_node(assembled, control)
    return (
        f"{opening}: no step is short enough for "
        f"{assembled.owner(node)}{_acting_on(assembled, node)}. Look for a force that grows "
        "without limit, or for constraints that cannot all hold."
    )


def endless_event(assembled: AssembledSystem) -> str:
    system = assembled.system
    due = (system.event_values > 0) & (system.armed > 0)
    owner = next(part.owner for part in assembled.instances() if due[part.events].any())
    return (
        f"The run cannot go on at t = {system.time:.9g} s: an event of {owner} happens again and "
        "again. Look for limits that cannot all hold."
    )


def _non_finite(assembled: AssembledSystem, ahead: float) -> str | None:
    system = assembled.system
    now, start = system.time, system.q.copy()
    system.time = now + ahead
    assembled.move(ahead * system.v)
    assembled.place()
    element = assembled.non_finite_element()
    system.time, system.q[:] = now, start
    return element


def _worst_node(assembled: AssembledSystem, control: StepControl) -> int:
    system = assembled.system
    misses = np.where(
        assembled.coordinates[:, None], system.a if control.explicit else control.correction, 0
    )
    regularized = system.regularized[:, :1].ravel()
    misses[regularized] = assembled.assemble()[regularized]
    return int(np.nan_to_num((misses**2).sum(axis=1) * system.precision, nan=np.inf).argmax())


def _acting_on(assembled: AssembledSystem, node: int) -> str:
    dependents = assembled.system.dependents
    near = np.append(dependents[(dependents[:, 1:] == node).any(axis=1), 0], node)
    owners = {part.owner for part in assembled.instances() if np.isin(part.nodes, near).any()}
    owners.discard(assembled.owner(node))
    return f", under {', '.join(sorted(owners)[:6])}" if owners else ""
