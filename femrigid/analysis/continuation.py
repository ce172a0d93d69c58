"""Stiffness continuation: approach an equilibrium through models whose lines grow stiffer.

A stiff line turns only a little in each Newton step. A compliant one finds its shape at once, and
is then taut everywhere for the next, stiffer model, which is the side that Newton's method likes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext
from femrigid.components.lines.kernels import SEGMENT
from femrigid.components.lines.lines import Line, LinkChain
from femrigid.components.lines.parts import FeederParts, pairs_of
from femrigid.components.lines.regularization import AXIAL_STIFFNESS, RELATIVE_INERTIA
from femrigid.components.rods.mixed import regularize
from femrigid.components.rods.rods import Rod
from femrigid.engine.builder import Instances
from femrigid.engine.statics import Escape, StaticSolver

_FIRST_STRAIN, _LAST_STRAIN, _STIFFENING = 0.1, 1e-5, 20.0
_EA = 2  # the column of a segment's parameters


@dataclass
class _Line:
    nodes: np.ndarray
    springs: Instances  # its own segments, or springs that stand in for its links
    links: np.ndarray | None  # the multipliers of a chain
    true: np.ndarray = field(init=False)  # the springs' own EA

    @property
    def ea(self) -> np.ndarray:
        return self.springs.batch.parameters[self.springs.rows, _EA]

    @property
    def tension(self) -> np.ndarray:
        return self.springs.batch.outputs[self.springs.rows, 0]


class Continuation:
    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._regularizers: list[Instances] = []
        self._bending: list[Instances] = []  # those of rods
        self.winches: list[FeederParts] = []
        self._drums: list[int] = []  # locked until the lines have their own stiffness

    def install(self, context: BuildContext) -> None:
        """Add the elements that the static solver needs. They are idle until `approach`."""
        builder = context.builder
        for line, parts in context.all(Line):
            builder.owner = context.label(line)
            if isinstance(line, Rod):
                # Softer, it would buckle sooner. It has a mixed method instead.
                self._bending += regularize(context, parts)
                continue
            sections, links, pairs = parts.segments, None, pairs_of(parts.nodes)
            rests = np.take(builder.signals, parts.rests)
            if winch := parts.winch:
                springs, links = winch.springs(builder)
                sections = [springs]
                self.winches.append(winch)
                self._drums.append(winch.drum_node)
            elif isinstance(line, LinkChain):
                links = sections[0].nodes[:, 2]
                sections = [builder.add(SEGMENT, pairs, np.outer(rests, (1, 0, 0, 0, 0)))]
                builder.add(AXIAL_STIFFNESS, parts.segments[0].nodes)
            # A slack line then moves as a whole, rather than one more node at each iteration.
            declared = context.of(line, Segments)
            inertia = np.repeat(
                [0.1 * x.cable.mass_per_length * rests.sum() ** 2 / x.rest for x in declared],
                [len(x.rests) for x in declared],
            )
            regularizers = builder.add(RELATIVE_INERTIA, pairs, (inertia * (rests > 0))[:, None])
            self._regularizers.append(regularizers)
            self._lines += [_Line(parts.nodes, x, links) for x in sections]

    def approach(self, solver: StaticSolver) -> None:
        """Bring the system near its equilibrium, and give the lines back their stiffness."""
        assembled, system = solver.assembled, solver.assembled.system
        if not self._lines:
            return
        free, start = assembled.free.copy(), system.q.copy()
        for line in self._lines:
            line.true = line.ea.copy()
            if line.links is not None:
                line.true = np.where(free[line.links], np.inf, 0.0)
                assembled.free[line.links] = False
        assembled.free[self._drums] = False
        assembled.build_pattern()
        try:
            self._stiffen(solver)
        except Escape:
            # A chain may hold it yet, by pushing.
            if all(line.links is None for line in self._lines):
                raise
            system.q[:], solver.shift = start, solver.scale
        assembled.assemble()
        for line in self._lines:
            if line.links is not None:
                system.a[line.links, 0] = line.tension
                assembled.free[line.links] = free[line.links]
            line.ea[:] = line.true if line.links is None else 0.0
        assembled.free[self._drums] = free[self._drums]
        if any(line.links is not None for line in self._lines):
            solver.shift = max(solver.shift, 1e-2 * solver.scale)
        assembled.build_pattern()

    @property
    def links(self) -> list[int]:
        """The multipliers of all chains, which start with the tensions that springs would have."""
        return [node for line in self._lines if line.links is not None for node in line.links]

    def remove(self) -> None:
        """Leave the true mass matrix."""
        for instances in *self._regularizers, *self._bending:
            instances.batch.parameters[instances.rows] = 0.0

    def relax(self, solver: StaticSolver, rounds: int, work: float = np.inf) -> None:
        """Let the model move in time. Regularized, Newton's method would stop far too soon."""
        with _without(self._regularizers + self._bending):
            solver.relax(rounds, work)

    def perturb(self, solver: StaticSolver, rng: np.random.Generator) -> bool:
        """As the solver's. An inertia against bending would hide that a rod buckles."""
        with _without(self._bending):
            return solver.perturb(rng)

    def _stiffen(self, solver: StaticSolver) -> None:
        assembled = solver.assembled
        self._cap([0.0] * len(self._lines))
        loads = np.linalg.norm(assembled.assemble(), axis=1) / solver.arms * assembled.dofs[:, 0]
        if not loads.any():
            return
        self._cap([loads.sum() / _FIRST_STRAIN] * len(self._lines))
        # Slack may have to travel along a line, one node in every few iterations.
        solver.run(100 + min(2 * max(len(line.nodes) for line in self._lines), 2000), 1e-2)
        # Now that it is known which line carries what, give each the same strain.
        assembled.assemble()
        carried = [max(line.tension.max(), loads[line.nodes].sum()) for line in self._lines]
        carried = [load or loads.sum() for load in carried]
        strain = _FIRST_STRAIN
        while strain > 1e-13:
            self._cap([load / strain for load in carried])
            if all(self._is_stiff(line) for line in self._lines):
                break
            solver.run(100, 0.03 * strain)
            strain /= _STIFFENING
        if assembled.system.loops and any(line.links is not None for line in self._lines):
            # Taut chains side by side keep the fractions of the load that they have now.
            solver.run(20, 1e-4 * strain)

    def _is_stiff(self, line: _Line) -> bool:
        if line.links is None:
            return bool((line.ea == line.true).all())
        return line.tension.max() <= _LAST_STRAIN * line.ea.max()

    def _cap(self, limits: list[float]) -> None:
        for line, limit in zip(self._lines, limits, strict=True):
            line.ea[:] = np.minimum(line.true, limit)


@contextmanager
def _without(regularizers: list[Instances]) -> Iterator[None]:
    for instances in regularizers:
        instances.batch.parameters[instances.rows] = 0.0
    try:
        yield
    finally:
        for instances in regularizers:
            instances.batch.parameters[instances.rows] = instances.parameters
