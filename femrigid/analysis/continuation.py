"""Approach an equilibrium through a row of easier models, with soft lines that stiffen.

A stiff line turns only a little in each Newton step. A soft one finds its shape at once, and is
then taut everywhere for the next, stiffer model, which is the side that Newton's method likes.
"""

from dataclasses import dataclass, field

import numpy as np

from femrigid.components.context import Scene
from femrigid.components.lines.kernels import SEGMENT
from femrigid.components.lines.lines import Line, LinkChain
from femrigid.components.lines.regularization import BRACE, STAY
from femrigid.engine.builder import Instances
from femrigid.engine.statics import Escape, Search

_FIRST_STRAIN, _LAST_STRAIN, _STIFFENING = 0.1, 1e-5, 20.0
_EA = 2  # the column of a segment's parameters


@dataclass
class _Line:
    nodes: np.ndarray
    springs: Instances  # its own segments, or springs that stand in for its links
    stays: Instances
    links: np.ndarray | None  # the multipliers of a chain
    true: np.ndarray = field(init=False)  # the springs' own EA

    @property
    def ea(self) -> np.ndarray:
        return self.springs.batch.parameters[self.springs.rows, _EA]

    @property
    def tension(self) -> np.ndarray:
        return self.springs.batch.outputs[self.springs.rows, 0]


class Softening:
    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._drums: list[int] = []  # locked while the lines are soft

    def install(self, scene: Scene) -> None:
        """Add the elements that the search needs. They are idle until `approach`."""
        layout = scene.layout
        for line, parts in scene.all(Line):
            layout.owner = scene.label(line)
            springs, links = parts.segments, None
            if spool := parts.spool:
                springs, links = spool.springs(layout)
                self._drums.append(spool.reel_node)
            elif isinstance(line, LinkChain):
                springs = layout.add(SEGMENT, parts.pairs, (parts.rest, 0, 0, 0))
                links = parts.segments.nodes[:, 2]
                layout.add(BRACE, parts.segments.nodes)
            # A slack line then moves as a whole, rather than one more node at each iteration.
            rests = np.take(layout.signals, parts.rests)
            inertia = 0.1 * line.cable.mass_per_length * rests.sum() ** 2 / parts.rest
            stays = layout.add(STAY, parts.pairs, inertia * (rests[:, None] > 0))
            self._lines.append(_Line(parts.nodes, springs, stays, links))

    def approach(self, search: Search) -> None:
        """Bring the machine near its equilibrium, and give the lines back their stiffness."""
        machine, system = search.machine, search.machine.system
        if not self._lines:
            return
        free, start = machine.free.copy(), system.q.copy()
        for line in self._lines:
            line.true = line.ea.copy()
            if line.links is not None:
                line.true = np.where(free[line.links], np.inf, 0.0)
                machine.free[line.links] = False
        machine.free[self._drums] = False
        machine.wire()
        try:
            self._stiffen(search)
        except Escape:
            # A chain may hold it yet, by pushing.
            if all(line.links is None for line in self._lines):
                raise
            system.q[:], search.shift = start, search.scale
        machine.assemble()
        for line in self._lines:
            if line.links is not None:
                system.a[line.links, 0] = line.tension
                machine.free[line.links] = free[line.links]
            line.ea[:] = line.true if line.links is None else 0.0
        machine.free[self._drums] = free[self._drums]
        if any(line.links is not None for line in self._lines):
            search.shift = max(search.shift, 1e-2 * search.scale)
        machine.wire()

    @property
    def links(self) -> list[int]:
        """The multipliers of all chains, which start with the tensions that springs would have."""
        return [node for line in self._lines if line.links is not None for node in line.links]

    def remove(self) -> None:
        """Leave the true mass matrix."""
        for line in self._lines:
            line.stays.batch.parameters[:] = 0.0

    def relax(self, search: Search, rounds: int, work: float = np.inf) -> None:
        """Let the model move in time. With the stays, Newton's method would stop far too soon."""
        stays = [line.stays.batch.parameters for line in self._lines[:1]]
        kept = [parameters.copy() for parameters in stays]
        self.remove()
        search.relax(rounds, work)
        for parameters, values in zip(stays, kept, strict=True):
            parameters[:] = values

    def _stiffen(self, search: Search) -> None:
        machine = search.machine
        self._cap([0.0] * len(self._lines))
        loads = np.linalg.norm(machine.assemble(), axis=1) / search.arms * machine.coordinates
        if not loads.any():
            return
        self._cap([loads.sum() / _FIRST_STRAIN] * len(self._lines))
        # Slack may have to travel along a line, one node in every few iterations.
        search.run(100 + min(2 * max(len(line.nodes) for line in self._lines), 2000), 1e-2)
        # Now that it is known which line carries what, give each the same strain.
        machine.assemble()
        carried = [max(line.tension.max(), loads[line.nodes].sum()) for line in self._lines]
        carried = [load or loads.sum() for load in carried]
        strain = _FIRST_STRAIN
        while strain > 1e-13:
            self._cap([load / strain for load in carried])
            if all(self._is_stiff(line) for line in self._lines):
                break
            search.run(100, 0.03 * strain)
            strain /= _STIFFENING
        if machine.system.loops and any(line.links is not None for line in self._lines):
            # Taut chains side by side keep the shares of the load that they have now.
            search.run(20, 1e-4 * strain)

    def _is_stiff(self, line: _Line) -> bool:
        if line.links is None:
            return bool((line.ea == line.true).all())
        return line.tension.max() <= _LAST_STRAIN * line.ea.max()

    def _cap(self, limits: list[float]) -> None:
        for line, limit in zip(self._lines, limits, strict=True):
            line.ea[:] = np.minimum(line.true, limit)
