"""Set a machine up for the explicit method, without changing what the implicit one needs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from femrigid._numba.structs import Compiled, Ints, Mats, Vecs, aligned
from femrigid._numba.threads import LARGE
from femrigid.engine.assembled import Machine
from femrigid.engine.integrators import explicit
from femrigid.engine.integrators.step_control import March
from femrigid.engine.sparsity import wire
from femrigid.engine.system import Batch, System


class Run(Batch):
    """What the engine knows of a strand. Nodes: its first and its last, a row each."""

    first: int
    inner: Ints  # for each node between those: the block that unfused elements fill, if any do
    change: Vecs  # as in `Leaps`
    mobilities: Mats
    ends: Ints  # (2,): rows of `mobilities`, or -1 for an end that does not give
    forces: Vecs  # (2,): its rows of `Leaps.tip_forces`, and of the two arrays after that
    blocks: Mats
    kicks: Vecs


class Kernels(NamedTuple):
    """The middle three write only to their own strand and its inner nodes, and cannot fail."""

    gather: Compiled  # take the nodes' state; lower `system.reach` to the longest safe step
    drift: Compiled  # move the inner nodes
    load: Compiled
    correct: Compiled
    scatter: Compiled  # give the state back; raise `system.error` if it is unstable


@dataclass
class Fusion:
    """Which batches are fused into which strands, or why the method cannot be used."""

    refusal: str | None = None
    kernels: Kernels | None = None
    fused: list[Batch] = field(default_factory=list)
    strands: list[tuple[Run, float, bool]] = field(default_factory=list)  # node mass, is damped
    step: float = np.inf  # s that the strands allow, if they are long enough to be worth it
    costs: dict[Batch, float] = field(default_factory=dict)  # ns for the forces of each


class Leaper:
    """A second system on the same state, in which the strands' inner nodes are not unknowns."""

    def __init__(self, machine: Machine, march: March, fusion: Fusion) -> None:
        self._machine, whole = machine, machine.system
        self._system = system = System(**{n: getattr(whole, n) for n in System.numba_type.fields})
        runs = [run for run, _, _ in fusion.strands]
        masses = np.zeros(len(machine.kinds))
        for run, mass, _ in fusion.strands:
            masses[run.nodes[0, 0] + 1 : run.nodes[1, 0]] = mass
        inner = masses > 0
        elements = {b: e for b, (e, _) in machine.layout.batches.items() if e.load}
        rest = [batch for batch in elements if batch not in fusion.fused]

        self._slots: dict[Batch, Any] = {batch: batch.slots for batch in rest}
        wire(system, [*rest, *runs], machine.kinds, machine.free & ~inner)
        blocks = self._lend_blocks(rest, inner)
        self._swap()

        def table(phase: str) -> np.ndarray:
            rows = [(getattr(fusion.kernels, phase).address, run.address) for run in runs]
            return np.reshape(np.array(rows, np.int64), (-1, 2))

        unfused = np.isin(whole.loads[:, 1], [batch.address for batch in rest])
        order = system.matrix.order
        blocks[order] = 1 + np.arange(len(order))
        stiff = np.flatnonzero(blocks)
        self._leaps = leaps = explicit.Leaps(
            march=march,
            unfused=whole.loads[unfused],
            gathers=table("gather"),
            drifts=table("drift"),
            loads=table("load"),
            corrections=table("correct"),
            scatters=table("scatter"),
            middle=_middle(runs),
            touched=np.flatnonzero(~inner | (blocks > 0)),
            stiff=np.column_stack([stiff, blocks[stiff]]),
            masses=np.outer(masses[stiff], (1, 1, 1, 0)),
            cost=cost(machine, fusion),
        )
        # A line's own nodes ring near the limit of the step, and are left to its strands.
        single = march.groups[march.groups[:, 1] - march.groups[:, 0] == 1, 0]
        leaps.watched = single[machine.free[single] & ~inner[single]]
        leaps.change, leaps.kick, leaps.a_start = aligned(3, len(inner), 4)
        leaps.peaks, leaps.outputs = np.zeros((2, len(machine.outputs)))
        self._join(fusion, blocks)
        self._strands = runs  # only their addresses are in the tables
        _ = explicit.advance.address  # compile now, while the caller is announcing it

    def advance(self) -> int:
        whole, system = self._machine.system, self._system
        system.time = whole.time
        self._swap()
        try:
            return explicit.advance(system, self._leaps)
        finally:
            self._swap()
            whole.time = system.time

    def _swap(self) -> None:
        for batch, slots in self._slots.items():
            self._slots[batch], batch.slots = batch.slots, slots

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
        """Tell each strand where the rest of the system meets it."""
        free, followers, leaps = self._machine.free, self._system.followers, self._leaps
        rows = {node: row for row, node in enumerate(followers[:, 0].tolist())}
        ends: dict[int, int] = {}
        for run, _, damped in fusion.strands:
            first, last = run.nodes[:, 0].tolist()
            run.inner = blocks[first + 1 : last] if blocks[first + 1 : last].any() else []
            places = [rows.get(node, ~node) for node in (first, last)]
            moving = [free[followers[end, 1] if end >= 0 else ~end] for end in places]
            run.ends = [
                ends.setdefault(end, len(ends)) if damped and moves else -1
                for end, moves in zip(places, moving, strict=True)
            ]
        leaps.ends, leaps.mobilities = list(ends), aligned(len(ends), 3, 4)
        runs = [run for run, _, _ in fusion.strands]
        tips = [np.column_stack([run.nodes, run.slots, run.ends]) for run in runs]
        leaps.tips = np.reshape(tips, (-1, 3))
        leaps.tip_forces, leaps.tip_kicks = aligned(2, len(leaps.tips), 4)
        leaps.tip_blocks = aligned(len(leaps.tips), 3, 4)
        for k, run in enumerate(runs):
            own = slice(2 * k, 2 * k + 2)
            run.set(change=leaps.change, mobilities=leaps.mobilities, kicks=leaps.tip_kicks[own])
            run.set(forces=leaps.tip_forces[own], blocks=leaps.tip_blocks[own])


def _middle(runs: list[Run]) -> int:
    """Where to divide the strands between two threads. 0 leaves each to divide its own work."""
    sizes = np.array([run.nodes[1, 0] - run.nodes[0, 0] for run in runs])
    if not sizes.sum() >= LARGE > sizes.max(initial=0):
        return 0
    return 1 + int(abs(np.cumsum(sizes) - sizes.sum() / 2).argmin())


def cost(machine: Machine, fusion: Fusion) -> float:
    """About how many ns an explicit step takes."""
    inner = sum(run.nodes[1, 0] - run.nodes[0, 0] - 1 for run, _, _ in fusion.strands)
    unfused = sum(ns for batch, ns in fusion.costs.items() if batch not in fusion.fused)
    leap = 10.0 * len(machine.kinds) * (1 if len(machine.system.checks) else 0.05)
    step = 100.0 + 120.0 * (np.count_nonzero(machine.free) - inner) + unfused
    return step * (2 if len(machine.system.checks) else 1) + leap
