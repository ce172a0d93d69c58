"""Find the runs of tether that the explicit method can fuse, and the loads that can go along."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from femrigid._numba.structs import aligned
from femrigid._numba.threads import LARGE
from femrigid.components.bodies.kernels import MASS
from femrigid.components.contact.depenetration import ignored_fraction
from femrigid.components.floor.kernels import FLOOR
from femrigid.components.fused_tether.data import DEPTH, FusedTether, Q, axial_step, safe_step
from femrigid.components.fused_tether.flow import sample_flow
from femrigid.components.fused_tether.springs import load_creep, read_creep, read_table
from femrigid.components.fused_tether.steps import FUSED_TETHER
from femrigid.components.lines.kernels import SEGMENT
from femrigid.components.lines.nonlinear import TABLE_SEGMENT, VISCOELASTIC_SEGMENT
from femrigid.components.water.morison import WET_LINES
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances, Site
from femrigid.engine.integrators.explicit_setup import Fusion
from femrigid.engine.system import Batch

_FEWEST_SEGMENTS = 8
_SLOW_CREEP = 0.05  # the most that a state may relax in one step, to be fused
_NO_GAIN = "the explicit method gains only where every tether has many segments"
_SECTION = "diameter", "displaced", "normal_drag", "axial_drag", "normal_added", "axial_added"


def fuse(assembled: AssembledSystem) -> Fusion:
    batches = assembled.builder.batches
    fusion = Fusion(FUSED_TETHER, no_gain=_NO_GAIN)
    fusion.replaced = [
        batch
        for batch, (element, _) in batches.items()
        if element in (SEGMENT, TABLE_SEGMENT, VISCOELASTIC_SEGMENT) and not len(batch.enabled)
        if element is not VISCOELASTIC_SEGMENT or _creeps_slowly(batch)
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
        each = 7 + 14 * (tether.ba > 0) + 13 * (tether.diameter > 0) + 10 * bool(tether.before)
        each += 40 * bool(tether.sampler)
        fusion.costs[tether] = 80 + each * tether.segments
    fusion.serves_frames = not any(tether.before for tether in tethers)
    fusion.limit = _unfused_limit(assembled, fusion.replaced)
    # In a short line the fastest modes matter, and explicit steps would get them wrong.
    lines = [
        part
        for batch in fusion.replaced
        for part in batches[batch][1]
        if part.monitored is not None
    ]
    if tethers and _fewest_segments(assembled, lines) >= _FEWEST_SEGMENTS:
        fusion.step = min(safe_step.py_func(tether) for tether in tethers)  # type: ignore[attr-defined]
        if not (assembled.system.nonsmooth or _meet_at_a_point(assembled, tethers)):
            # How far semi-implicit steps will get is a guess, until they have been tried.
            outer = min(axial_step.py_func(tether) for tether in tethers)  # type: ignore[attr-defined]
            fusion.step = min(max(fusion.step, outer / 2), 8 * fusion.step)
        fusion.step = min(fusion.step, fusion.limit / 2)
    return fusion


def _meet_at_a_point(assembled: AssembledSystem, tethers: list[FusedTether]) -> bool:
    """Whether two of them do at a free one. That is seldom heavy enough for semi-implicit steps."""
    sites = assembled.builder.sites
    ends = (sites.get(node, Site(node)) for x in tethers for node in x.nodes[:, 0].tolist())
    points = [end.point for end in ends if end.rotation < 0 and assembled.free[end.point]]
    return len(set(points)) < len(points)


def _spring(parameters: np.ndarray, creeps: bool) -> dict[str, float]:
    """A segment's parameters, as the fields of a fused tether."""
    rest, mass, ea, ba, buckling = parameters[:5]
    if creeps:
        ratio, _, weight, _ = parameters[5:]
        ea, ba = ea * ratio * weight, ba * weight
    return {"rest": rest, "density": mass / rest, "ea": ea, "ba": ba, "buckling": buckling}


def _viscoelastic_steps(batch: Batch) -> Iterator[tuple[float, float]]:
    """For each kind of segment: its safe step in s, and how fast its state relaxes, in 1/s."""
    for row in np.unique(batch.parameters, axis=0):
        ratio, _, _, rate = row[5:]
        like = FusedTether(segments=2, **_spring(row, True))
        yield safe_step.py_func(like), rate * ratio**2 / (ratio - 1)  # type: ignore[attr-defined]


def _creeps_slowly(batch: Batch) -> bool:
    return all(step * rate < _SLOW_CREEP for step, rate in _viscoelastic_steps(batch))


def _unfused_limit(assembled: AssembledSystem, fused: list[Batch]) -> float:
    """s: the safe step of the other viscoelastic segments, which may be slack just now."""
    batches = assembled.builder.batches.items()
    left = [x for x, (kind, _) in batches if kind is VISCOELASTIC_SEGMENT and x not in fused]
    return min((step for batch in left for step, _ in _viscoelastic_steps(batch)), default=np.inf)


def _fewest_segments(assembled: AssembledSystem, parts: list[Instances]) -> int:
    """In any line. Its sections count together, also where a point without mass joins them."""
    builder = assembled.builder
    masses = [x for element, found in builder.batches.values() if element is MASS for x in found]
    joints = {int(x.nodes[0, 0]) for x in masses if not x.parameters.any()}
    lines: dict[Any, set[Any]] = {}  # by an owner or a joint: all that are in its line
    for part in parts:
        sites = (builder.sites.get(node) for node in part.nodes[[0, -1], :2].ravel().tolist())
        keys = [part.owner, *(site.point for site in sites if site and site.point in joints)]
        line = set(keys).union(*(lines.get(key, ()) for key in keys))
        lines |= dict.fromkeys(line, line)
    counts: Counter[int] = Counter()
    for part in parts:
        counts[id(lines[part.owner])] += len(part.nodes)
    return min(counts.values(), default=_FEWEST_SEGMENTS)


def _fused_tethers(assembled: AssembledSystem, batch: Batch) -> Iterator[FusedTether]:
    """A fused tether ends where its line does, and where something else is attached to it."""
    element, parts = assembled.builder.batches[batch]
    starts = batch.nodes[: batch.count, :2].min(axis=1)
    shared = np.maximum(starts[:-1], starts[1:])
    through = assembled.free.copy()
    through[assembled.system.dependents[:, 1]] = False
    same = ~np.diff(batch.parameters[: batch.count, :5], axis=0).any(axis=1)
    # Sections that stretch alike may differ in water.
    same[[part.rows.start - 1 for part in parts[1:]]] = False
    breaks = 1 + np.flatnonzero(~(same & (abs(np.diff(starts)) == 1) & through[shared]))
    for top, bottom in zip((0, *breaks), (*breaks, batch.count), strict=True):
        if count := int(bottom - top):
            first = int(starts[top:bottom].min())
            tether = FusedTether(
                count=2, nodes=[[first], [first + count]], first=first, segments=count
            )
            tether.set(**_spring(batch.parameters[top], element is VISCOELASTIC_SEGMENT))
            if element is TABLE_SEGMENT:
                tether.set(source=batch, row=top, before=read_table.address)
            elif element is VISCOELASTIC_SEGMENT:
                tether.set(source=batch, row=top, before=read_creep.address)
                tether.after = load_creep.address
            tether.set(outputs=batch.outputs[top:bottom], backwards=bool(starts[top] > first))
            tether.output = parts[0].outputs.start + top * element.outputs
            tether.allocate()
            yield tether


def _add_water(batch: Any, tethers: list[FusedTether], owners: np.ndarray) -> list[Batch]:
    """The batch and its probes, if all of it could be fused."""
    chosen = owners[batch.nodes[:, 0]]
    if chosen.min() < 0 or not (batch.uniform or _add_probes(batch, tethers, chosen)):
        return []
    for k, row in zip(*np.unique(chosen, return_index=True), strict=True):
        tethers[k].set(**dict(zip(_SECTION, batch.parameters[row], strict=True)))
        tethers[k].set(surface=batch.surface, current=batch.current[None])
        # Spare lanes lie deep, so that they do not take the way through the surface.
        tethers[k].motion[:, Q + 2] = batch.surface - 2 * tethers[k].diameter
    return [batch] if batch.uniform else [batch, batch.probes]


def _add_probes(batch: Any, tethers: list[FusedTether], chosen: np.ndarray) -> bool:
    """`chosen` is the fused tether of each segment. Tells whether they could take the probes."""
    found = {}
    for k in np.unique(chosen):
        found[k] = rows = np.zeros(tethers[k].segments + 1, np.int64)
        rows[batch.nodes[chosen == k] - tethers[k].first] = batch.signals[chosen == k, 1:]
    # Two threads must not both renew the probe at which two fused tethers meet.
    meet = sum(map(len, found.values())) > batch.probes.count
    if meet and sum(tether.segments for tether in tethers) >= LARGE:
        return False
    for k, rows in found.items():
        tether = tethers[k]
        tether.set(sampler=sample_flow.address, probes=batch.probes, probe_rows=rows)
        tether.flow = aligned(len(tether.motion), 8, 4)
        tether.flow[:, DEPTH] = np.finfo(np.float32).max  # spare lanes lie deep
    return True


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
