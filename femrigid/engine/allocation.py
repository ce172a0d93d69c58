"""From a builder's nodes and instances to the arrays of a system and of its batches."""

import numpy as np

from femrigid._numba.structs import aligned
from femrigid._numba.threads import LARGE, WorkerThread
from femrigid.engine.builder import ROTATION, SystemBuilder
from femrigid.engine.linalg.block_lu import LEAST_REGULARIZATION
from femrigid.engine.partition import load_enabled, load_in_halves, measure_enabled
from femrigid.engine.system import GROUND, UPRIGHT, Batch, Element, System

_PHASES = "drive", "load", "measure", "bound", "check", "commit", "event"


def new_system(builder: SystemBuilder, kinds: np.ndarray) -> System:
    count = builder.count
    system = System(time=builder.time, reference=builder.reference, gravity=builder.gravity)
    system.regularization, system.worker = 1e4 * LEAST_REGULARIZATION, WorkerThread()
    system.q, system.v, system.a, system.force, system.q_start, system.v_start = aligned(
        6, count, 4
    )
    system.q[:] = np.concatenate([node_range.q for node_range in builder.ranges])
    system.v[:] = np.concatenate([node_range.v for node_range in builder.ranges])
    system.q[GROUND] = -builder.reference[0]
    system.q_start[:], system.v_start[:] = system.q, system.v
    system.all_rotations = np.flatnonzero(kinds == ROTATION)
    system.rotation = aligned(system.all_rotations[-1] + 1, 3, 4)
    system.rotation[UPRIGHT] = np.eye(3, 4)
    system.signals = aligned(len(builder.signals), 4)
    system.signals[:, 0] = builder.signals

    sites = builder.sites
    dependents = [(node, site.point, site.rotation) for node, site in sites.items()]
    system.dependents = np.reshape(dependents, (-1, 3))
    system.offsets = np.reshape([(*site.offset, 0.0) for site in sites.values()], (-1, 4))
    system.arms, system.levers = aligned(len(sites), 4), aligned(len(sites), 3, 4)
    system.regularization_weights, system.precision = np.zeros(count), np.ones(count)
    system.regularization_weights[list(builder.regularization_weights)] = list(
        builder.regularization_weights.values()
    )
    system.loops = bool(system.regularization_weights.max() >= 1)
    elements = {batch: element for batch, (element, _) in builder.batches.items()}
    system.nonsmooth = any(element.nonsmooth for element in elements.values())
    for phase in _PHASES:
        batches = [batch for batch, element in elements.items() if getattr(element, phase)]
        if phase == "load":
            batches.sort(key=lambda batch: elements[batch].loads_last)
        if phase == "event" and builder.static:
            batches = []
        table = [(_address(elements[batch], phase, batch), batch.address) for batch in batches]
        setattr(system, f"{phase}s", table or np.zeros((0, 2), np.int64))
    return system


def _address(element: Element, phase: str, batch: Batch) -> int:
    """That of a kernel, or of the one that runs it on parts of the batch."""
    few = element.load_few if phase == "load" and batch.count <= 2 else None
    own, switchable = (few or getattr(element, phase)).address, len(batch.enabled) > 0
    if phase == "load" and (switchable or (element.divisible and batch.count >= LARGE)):
        batch.kernel, batch.words = own, batch._size
        return (load_enabled if switchable else load_in_halves).address
    if phase == "measure" and switchable:
        batch.measure_kernel, batch.words = own, batch._size
        return measure_enabled.address
    return own


def fill_batches(builder: SystemBuilder, system: System) -> tuple[np.ndarray, np.ndarray]:
    """Returns all values that a frame stores, and the first part of those: the outputs."""
    batches = builder.batches.items()
    outputs = sum(batch.count * element.outputs for batch, (element, _) in batches)
    stored = np.zeros(outputs + sum(p.history_size for _, (_, parts) in batches for p in parts))
    system.event_values = np.zeros(sum(b.count * element.events for b, (element, _) in batches))
    system.armed = np.ones(len(system.event_values), np.int64)
    output, event, history = 0, 0, outputs
    for batch, (element, parts) in batches:
        batch.nodes = np.concatenate([part.nodes for part in parts])
        batch.parameters = np.concatenate([part.parameters for part in parts])
        batch.signals = np.concatenate([part.signals for part in parts])
        first_output, first_event, first_history = output, event, history
        for part in parts:
            part.outputs = slice(output, output := output + len(part.nodes) * element.outputs)
            part.events = slice(event, event := event + len(part.nodes) * element.events)
            part.history = slice(history, history := history + part.history_size)
        batch.outputs = stored[first_output:output].reshape(batch.count, element.outputs)
        if event > first_event:
            batch.events = system.event_values[first_event:event].reshape(batch.count, -1)
        if history > first_history:
            batch.history = stored[first_history:history]
    return stored, stored[:outputs]
