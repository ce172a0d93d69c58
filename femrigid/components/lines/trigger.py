"""The event functions of a release."""

from femrigid._numba.simd import norm
from femrigid._numba.structs import Compiled, Ints
from femrigid.engine.system import AFTER, BEFORE, OK, Batch, Element, System

# How closely its events are found: in s, and as a fraction of the tension.
TIME_TOLERANCE, _TENSION_TOLERANCE = 1e-9, 1e-4


class Trigger(Batch):
    """One instance. Outputs: whether it has let go, and when."""

    time: float  # s; infinite for never, as is the next
    max_tension: float
    node: int  # its own, which is dependent until it lets go
    held: Ints  # the dependent nodes on it
    ends: Ints  # those that are the ends of lines
    # The largest of their forces, when last a step was accepted. A rejected one leaves its own.
    accepted_force: float
    accepted_time: float


@Compiled
def _events(system: System, batch: Trigger) -> int:
    largest = 0.0
    for i in range(len(batch.ends)):
        largest = max(largest, norm(system.force[batch.ends[i]]))
    if system.moment == BEFORE and system.time == batch.accepted_time:
        largest = batch.accepted_force
    elif system.moment == BEFORE or system.moment == AFTER:
        batch.accepted_force, batch.accepted_time = largest, system.time
    late = 0.5 + (system.time - batch.time) / (TIME_TOLERANCE * (1.0 + abs(system.time)))
    overloaded = (largest / batch.max_tension - 1.0) / _TENSION_TOLERANCE
    held = batch.outputs[0, 0] == 0.0
    batch.events[0, 0] = max(late, -1e30) if held else -1.0
    batch.events[0, 1] = overloaded if held else -1.0
    return OK


RELEASE = Element("release", event=_events, outputs=2, events=2, batch=Trigger)
