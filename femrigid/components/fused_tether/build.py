"""Find the runs of tether that the explicit method can fuse, and the loads that can go along."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from femrigid.components.contact.depenetration import ignored_fraction
from femrigid.components.floor.kernels import FLOOR
from femrigid.components.fused_tether.data import FusedTether, Q, safe_step
from femrigid.components.fused_tether.steps import FUSED_TETHER
from femrigid.components.lines.kernels import SEGMENT
from femrigid.components.lines.nonlinear import TABLE_SEGMENT, VISCOELASTIC_SEGMENT
from femrigid.components.water.morison import WET_LINES
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.integrators.explicit_setup import Fusion
from femrigid.engine.system import Batch

_FEWEST_SEGMENTS = 8
_NO_GAIN = "the explicit method gains only where every tether has many segments"
_SECTION = "diameter", "displaced", "normal_drag", "axial_drag", "normal_added", "axial_added"


def fuse(assembled: AssembledSystem) -> Fusion:
    batches = assembled.builder.batches
    fusion = Fusion(FUSED_TETHER, no_gain=_NO_GAIN)
    fusion.replaced = [
        batch
        for batch, (element, _) in batches.items()
        if element is SEGMENT and not len(batch.enabled)
    ]
    tethers = [tether for batch in fusion.replaced for tether in _fused_tethers(assembled, batch)]
    # By node: the fused tether whose segment starts there.
    owners = np.full(len(assembled.kinds), -1)
    for k, tether in enumerate(tethers):
        owners[tether.first : tether.first + tether.segments] = k

    for batch, (element, _) in batches.items():
        if element is WET_LINES:
            fusion.replaced += _add_water(batch, tethers, owners)
        elif element is FLOOR and not len(batch.origin):  # type: ignore[attr-defined]
            fusion.replaced += _add_floor(assembled, batch, tethers, owners)
    for tether in tethers:
        fusion.batches.append((tether, tether.density * tether.rest, tether.ba > 0))
        each = 7 + 14 * (tether.ba > 0) + 13 * (tether.diameter > 0)
        fusion.costs[tether] = 80 + each * tether.segments
    fusion.limit = _unfused_limit(assembled)
    # In a short line the fastest modes matter, and explicit steps would get them wrong.
    lines = [
        part
        for batch in fusion.replaced
        for part in batches[batch][1]
        if part.monitored is not None
    ]
    if tethers and all(len(part.nodes) >= _FEWEST_SEGMENTS for part in lines):
        fusion.step = min(safe_step.py_func(tether) for tether in tethers)  # type: ignore[attr-defined]
        fusion.step = min(fusion.step, fusion.limit / 2)
    return fusion


def _unfused_limit(assembled: AssembledSystem) -> float:
    """s: the safe step of table and viscoelastic segments, which may be slack just now."""
    limit = np.inf
    for batch, (element, _) in assembled.builder.batches.items():
        if element in (TABLE_SEGMENT, VISCOELASTIC_SEGMENT):
            for rest, mass, ea, ba, _, factor in np.unique(batch.parameters[:, :6], axis=0):
                stiffest = ea * factor if element is VISCOELASTIC_SEGMENT else ea
                like = FusedTether(segments=2, rest=rest, density=mass / rest, ea=stiffest, ba=ba)
                limit = min(limit, safe_step.py_func(like))  # type: ignore[attr-defined]
    return limit


def _fused_tethers(assembled: AssembledSystem, batch: Batch) -> Iterator[FusedTether]:
    """A fused tether ends where its line does, and where something else is attached to it."""
    starts = batch.nodes[: batch.count].min(axis=1)
    shared = np.maximum(starts[:-1], starts[1:])
    through = assembled.free.copy()
    through[assembled.system.dependents[:, 1]] = False
    same = (batch.parameters[: batch.count][1:] == batch.parameters[: batch.count][:-1]).all(axis=1)
    # Sections that stretch alike may differ in water.
    same[[part.rows.start - 1 for part in assembled.builder.batches[batch][1][1:]]] = False
    breaks = 1 + np.flatnonzero(~(same & (abs(np.diff(starts)) == 1) & through[shared]))
    for top, bottom in zip((0, *breaks), (*breaks, batch.count), strict=True):
        if count := int(bottom - top):
            first = int(starts[top:bottom].min())
            rest, mass, ea, ba, buckling = batch.parameters[top]
            tether = FusedTether(
                count=2, nodes=[[first], [first + count]], first=first, segments=count
            )
            tether.set(rest=rest, density=mass / rest, ea=ea, ba=ba, buckling=buckling)
            tether.set(outputs=batch.outputs[top:bottom], backwards=bool(starts[top] > first))
            tether.allocate()
            yield tether


def _add_water(batch: Any, tethers: list[FusedTether], owners: np.ndarray) -> list[Batch]:
    """The batch, if all of it could be fused."""
    chosen = owners[batch.nodes[:, 0]]
    if not batch.uniform or chosen.min() < 0:
        return []
    for k, row in zip(*np.unique(chosen, return_index=True), strict=True):
        tethers[k].set(**dict(zip(_SECTION, batch.parameters[row], strict=True)))
        tethers[k].set(surface=batch.surface, current=batch.current[None])
        # Spare lanes lie deep, so that they do not take the way through the surface.
        tethers[k].motion[:, Q + 2] = batch.surface - 2 * tethers[k].diameter
    return [batch]


def _add_floor(
    assembled: AssembledSystem, batch: Any, tethers: list[FusedTether], owners: np.ndarray
) -> list[Batch]:
    nodes, system = batch.nodes[:, 0], assembled.system
    depenetrating = batch.overlaps.any() and ignored_fraction.py_func(system.time - batch.began)  # type: ignore[attr-defined]
    # Each row names the segments behind and ahead of its node; every one must be in a fused tether.
    behind, ahead = (system.signals[batch.signals, 0] > 0).T
    if (
        depenetrating
        or (behind & (owners[nodes - 1] < 0)).any()
        or (ahead & (owners[nodes] < 0)).any()
    ):
        return []
    rows = np.flatnonzero(ahead)
    for k, row in zip(*np.unique(owners[nodes[rows]], return_index=True), strict=True):
        height, stiffness, damping = batch.parameters[rows[row]]
        floor = height - system.reference[0, 2]
        tethers[k].set(floor=floor, floor_stiffness=stiffness, floor_damping=damping)
    return [batch]
