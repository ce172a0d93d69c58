"""Set a system up for the explicit method, without changing what the implicit one needs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from femrigid._numba.structs import Compiled, Floats, Ints, Mats, Vecs, aligned
from femrigid._numba.threads import LARGE
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import POINT, STATES
from femrigid.engine.integrators import explicit
from femrigid.engine.integrators.explicit_step import MacroSteps
from femrigid.engine.integrators.step_control import StepControl
from femrigid.engine.sparsity import build_pattern
from femrigid.engine.system import Batch, System


class FusedBatch(Batch):
    """What the engine knows of a fused batch. Nodes: its first and its last, a row each."""

    first: int
    output: int  # the place of its first among those of the system
    peak: Floats  # (1,): the largest load so far of the component that it belongs to
    load_tolerance: float
    inner: Ints  # for each node between those: the block that unfused elements fill, if any do
    change: Vecs  # as in `MacroSteps`
    mobilities: Mats
    ends: Ints  # (2,): rows of `mobilities`, or -1 for an end that does not give
    others: Ints  # (2,): how many more such ends pull on the carrier of each
    forces: Vecs  # (2,): its rows of `MacroSteps.tip_forces`, and of the two arrays after that
    blocks: Mats
    kicks: Vecs


class Kernels(NamedTuple):
    """The middle three write only to their own fused batch and its inner nodes, and cannot fail."""

    gather: Compiled  # take the nodes' state; lower `system.reach` to the longest safe step
    drift: Compiled  # move the inner nodes
    load: Compiled
    correct: Compiled
    scatter: Compiled  # give the state back; raise `system.error` if it is unstable
    clear: Compiled  # forget a rejected macro step, which may have left NaN in any work array


@dataclass
class Fusion:
    """Which batches are replaced by which fused batches."""

    kernels: Kernels | None = None
    replaced: list[Batch] = field(default_factory=list)
    batches: list[tuple[FusedBatch, float, bool]] = field(
        default_factory=list
    )  # node mass, is damped
    step: float = np.inf  # s that the fused batches allow, if they are long enough to be worth it
    limit: float = np.inf  # s: the longest safe step for what is stiffer than its present tangent
    no_gain: str = ""  # if they are not: why, for `Stats.reason`
    costs: dict[Batch, float] = field(default_factory=dict)  # ns for each fused batch
    # Whether the replaced batches can measure a frame without their own `load` before it.
    serves_frames: bool = True


Fuse = Callable[[AssembledSystem], Fusion]


class ExplicitSetup:
    """A second system on the same state, in which the fused batches' inner nodes are not
    unknowns."""

    def __init__(self, assembled: AssembledSystem, control: StepControl, fusion: Fusion) -> None:
        self._assembled, whole = assembled, assembled.system
        self._system = system = System(**{n: getattr(whole, n) for n in System.numba_type.fields})
        fused_batches = [fused for fused, _, _ in fusion.batches]
        masses = np.zeros(len(assembled.kinds))
        for fused, mass, _ in fusion.batches:
            masses[fused.nodes[0, 0] + 1 : fused.nodes[1, 0]] = mass
        inner = masses > 0
        elements = {b: e for b, (e, _) in assembled.builder.batches.items() if e.load}
        rest = [batch for batch in elements if batch not in fusion.replaced]

        slots = [batch.slots for batch in rest]
        build_pattern(system, [*rest, *fused_batches], assembled.kinds, assembled.free & ~inner)
        blocks = self._lend_blocks(rest, inner)
        self._others = [explicit.OtherSlots(batch=batch, slots=batch.slots) for batch in rest]
        for batch, own in zip(rest, slots, strict=True):
            batch.slots = own
        swaps = [(explicit.swap_slots.address, other.address) for other in self._others]

        def table(phase: str) -> np.ndarray:
            rows = [
                (getattr(fusion.kernels, phase).address, fused.address) for fused in fused_batches
            ]
            return np.reshape(np.array(rows, np.int64), (-1, 2))

        unfused = np.isin(whole.loads[:, 1], [batch.address for batch in rest])
        order = system.matrix.order
        blocks[order] = 1 + np.arange(len(order))
        stiff = np.flatnonzero(blocks)
        self.macro = macro = MacroSteps(
            control=control,
            system=system,
            swaps=np.reshape(swaps, (-1, 2)),
            unfused=whole.loads[unfused],
            gathers=table("gather"),
            drifts=table("drift"),
            loads=table("load"),
            corrections=table("correct"),
            scatters=table("scatter"),
            clears=table("clear"),
            middle=_middle(fused_batches),
            touched=np.flatnonzero(~inner | (blocks > 0)),
            stiff=np.column_stack([stiff, blocks[stiff]]),
            masses=np.outer(masses[stiff], (1, 1, 1, 0)),
            cost=cost(assembled, fusion),
            limit=fusion.limit,
            serves_frames=fusion.serves_frames and not whole.nonsmooth,
        )
        # Points that come in a row ring near the limit of the step, and are left to fused batches.
        kinds, watched = assembled.kinds, assembled.free & ~inner
        for first, end, kind in control.groups.tolist():
            watched[first:end] &= end - first == 1 or kind != POINT
        watched[control.uncontrolled] = False
        macro.watched = np.flatnonzero(watched & (kinds != STATES))
        macro.watched_states = np.flatnonzero(watched & (kinds == STATES))
        macro.change, macro.kick, macro.a_start = aligned(3, len(inner), 4)
        macro.peaks, macro.peak_times, macro.outputs = np.zeros((3, len(assembled.outputs)))
        self._join(fusion, blocks)
        for fused in fused_batches:
            first, end = control.monitors[:, :2].T
            fused.peak, fused.load_tolerance = [0.0], control.load_tolerance
            for g in np.flatnonzero((first <= fused.output) & (fused.output < end)):
                fused.peak = control.monitor_peaks[g : g + 1]
        self._fused_batches = fused_batches  # only their addresses are in the tables
        _ = explicit.advance.address  # compile now, while the caller is announcing it

    def _lend_blocks(self, batches: list[Batch], inner: np.ndarray) -> np.ndarray:
        """Give a diagonal block to each inner node that these batches act on. By node; else 0."""
        matrix, blocks = self._system.matrix, np.zeros(len(inner), np.int64)
        for batch in batches:
            blocks[batch.nodes[: batch.count]] = 1
        blocks *= inner
        blocks *= len(matrix.blocks) - 1 + np.cumsum(blocks)
        matrix.blocks = aligned(len(matrix.blocks) + int(np.count_nonzero(blocks)), 3, 4)
        for batch in batches:
            nodes = batch.nodes[: batch.count]
            batch.slots[:, :: nodes.shape[1] + 1] += blocks[nodes]
        return blocks

    def _join(self, fusion: Fusion, blocks: np.ndarray) -> None:
        """Tell each fused batch where the rest of the system meets it."""
        free, dependents, macro = self._assembled.free, self._system.dependents, self.macro
        rows = {node: row for row, node in enumerate(dependents[:, 0].tolist())}
        ends: dict[int, int] = {}
        carriers = []
        for fused, _, damped in fusion.batches:
            first, last = fused.nodes[:, 0].tolist()
            fused.inner = blocks[first + 1 : last] if blocks[first + 1 : last].any() else []
            places = [rows.get(node, ~node) for node in (first, last)]
            points = [dependents[end, 1] if end >= 0 else ~end for end in places]
            carriers += points
            moving = free[points]
            fused.ends = [
                ends.setdefault(end, len(ends)) if damped and moves else -1
                for end, moves in zip(places, moving, strict=True)
            ]
        macro.ends, macro.mobilities = list(ends), aligned(len(ends), 3, 4)
        fused_batches = [fused for fused, _, _ in fusion.batches]
        tips = [np.column_stack([fused.nodes, fused.slots, fused.ends]) for fused in fused_batches]
        macro.tips = np.reshape(tips, (-1, 3))
        gives = macro.tips[:, 2] >= 0
        others = np.bincount(carriers, gives, len(free))[carriers] - gives if carriers else []
        macro.tip_forces, macro.tip_kicks, macro.tip_accelerations = aligned(3, len(macro.tips), 4)
        macro.tip_blocks = aligned(len(macro.tips), 3, 4)
        for k, fused in enumerate(fused_batches):
            own = slice(2 * k, 2 * k + 2)
            fused.set(change=macro.change, mobilities=macro.mobilities, kicks=macro.tip_kicks[own])
            fused.set(forces=macro.tip_forces[own], blocks=macro.tip_blocks[own])
            fused.others = others[own]


def _middle(fused_batches: list[FusedBatch]) -> int:
    """Where to divide the fused batches between two threads. 0 leaves each to divide its own
    work."""
    sizes = np.array([fused.nodes[1, 0] - fused.nodes[0, 0] for fused in fused_batches])
    if not sizes.sum() >= LARGE > sizes.max(initial=0):
        return 0
    return 1 + int(abs(np.cumsum(sizes) - sizes.sum() / 2).argmin())


def cost(assembled: AssembledSystem, fusion: Fusion) -> float:
    """About how many ns an explicit step takes."""
    inner = sum(fused.nodes[1, 0] - fused.nodes[0, 0] - 1 for fused, _, _ in fusion.batches)
    batches = assembled.builder.batches.items()
    costs = [element.cost_of(b) for b, (element, _) in batches if b not in fusion.replaced]
    loads = sum([*costs, *fusion.costs.values()])
    overhead = 10.0 * len(assembled.kinds) * (1 if assembled.system.nonsmooth else 0.05)
    step = 100.0 + 120.0 * (np.count_nonzero(assembled.free) - inner) + loads
    return step * (2 if assembled.system.nonsmooth else 1) + overhead
