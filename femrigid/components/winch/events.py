"""What a winch does between steps: split and merge its root, start, stop, slip and stick."""

import numpy as np

from femrigid import _checks as checks
from femrigid.components.winch.drum import BLOCKED, DRIVEN, LOOSE, PULLED, STOPPED, TAUT, Drum
from femrigid.components.winch.kernels import (
    BLOCK,
    JERK,
    JUMP,
    LONGEST,
    LOOSEN,
    NOTHING,
    SHORTEST,
    SLIP,
    START,
    STICK,
    STOP,
    TIGHTEN,
)
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.system import ACCELERATION, VELOCITY

_LONGEST_BLEND = 10.0  # s
_NAMES = {
    STOP: "stop", START: "start", SLIP: "slip", STICK: "stick", LOOSEN: "slack", TIGHTEN: "taut"
}  # fmt: skip
_KINK = 1e-3  # rad: what a straight chain is bent by when it goes slack


class WinchEvents(Drum):
    """A drum with its events. `links` are the multipliers of a chain's whole links, by segment."""

    def __init__(self, label: str, links: np.ndarray | None, **fields: object) -> None:
        super().__init__(**fields)
        self.label, self.links = label, links
        self.stopped_at = 0  # the `side` at which the starting state has it stopped, if any

    @property
    def node(self) -> int:
        return int(self.nodes[0, 0])

    @property
    def cable(self) -> float:
        """m of cable in the root."""
        return self.length - self.pieces.count * self.rest

    def begin(self, assembled: AssembledSystem) -> None:
        """Stow what is not paid out, and choose the mode that the run starts in."""
        system = assembled.system
        if self.rigid and (self.limit_row >= 0 or self._is_anchored(assembled)):
            self.velocities, self.impulses = np.zeros_like(system.v), np.zeros(len(system.v))
        self._set_mode(assembled, self.mode)
        self._move_root(assembled, self.index)
        assembled.place()

    def start(self, assembled: AssembledSystem) -> None:
        """Once every winch has begun: the first frame must already obey the limits."""
        system, margin = assembled.system, 1e-9 * self.capacity
        end = int(self.paid >= self.capacity - margin) - int(self.paid <= self.least + margin)
        if end and end == self.stopped_at:
            self.side = end
            self._set_mode(assembled, STOPPED)
            if not self.slack:
                self.speed = system.v[self.node, 0] = 0.0
            assembled.build_pattern()
        if self.rigid:
            self._give_way(assembled)
            self._apply_impulse(assembled, np.zeros(3), own=True)
        if self.slack or self.mode == STOPPED or (self.mode == DRIVEN and self.limit_row < 0):
            return
        force = assembled.assemble(mass=1.0, level=ACCELERATION)
        assembled.factor()
        system.a[assembled.free] += np.nan_to_num(assembled.solve(force)[assembled.free])
        gain = system.a[self.node, 0]
        assembled.assemble()
        system.a[assembled.free] = 0.0
        if self.mode == DRIVEN and self.pull > self._limit(assembled):
            self._set_mode(assembled, PULLED)
            gain = 1.0
        side = int(self.length >= self.capacity) - int(self.length <= self.least)
        if self.mode == PULLED and side * gain > 0 and side * self.speed >= 0:
            self._stop(assembled)
        assembled.build_pattern()

    def slip_at_rest(self, assembled: AssembledSystem) -> bool:
        """If a locked drum is overloaded, let it hold `max_tension`, and never reel in."""
        if self.mode != DRIVEN or not self.pull > self._limit(assembled) * (1 + 1e-9):
            return False
        self.speed_row, self.least = -1, self.length
        self._set_mode(assembled, PULLED)
        assembled.build_pattern()
        return True

    def on_event(self, assembled: AssembledSystem, row: int, column: int) -> str | None:
        name, slipped = _NAMES.get(self.event), self.mode == PULLED
        self.rebuild(assembled)
        # A jump in the speed, or a jerk, may make the brake slip.
        return name or ("slip" if self.mode == PULLED and not slipped else None)

    def rebuild(self, assembled: AssembledSystem) -> None:
        self._change_mode(assembled, self.event)
        self.event, self.has_velocities = NOTHING, False
        while self.index < self.last and self.cable <= SHORTEST * self.rest:
            self._merge(assembled)
        while self.index > 0 and min(self.cable, self._rest(assembled)[0]) >= LONGEST * self.rest:
            self._split(assembled)

    def _change_mode(self, assembled: AssembledSystem, event: int) -> None:
        if event == STOP:
            self._stop(assembled)
        elif event == SLIP or (event == START and self.speed_row < 0):
            self._set_mode(assembled, PULLED)
        elif event == START and self.slack:
            self._set_mode(assembled, DRIVEN)
        elif event in (START, JUMP, STICK):
            self._take_speed(assembled)
        elif event == LOOSEN:
            self._loosen(assembled)
        elif event == BLOCK:
            self.slack = BLOCKED
            self._set_mode(assembled, self.mode)
            self._set_length(assembled, self.least)
            self._change_speed(assembled, 0.0)
        elif event == TIGHTEN:
            self._tighten(assembled)
        elif event == JERK:
            # An impulse has passed through the drum: take it back, if the drum would not bear it.
            velocities, projected = assembled.system.v, assembled.system.v.copy()
            velocities[assembled.coordinates] = self.velocities[assembled.coordinates]
            if self._give_way(assembled):
                assembled.system.impulses[:] = self.impulses
                assembled.repeat_impulses()
            else:
                velocities[:] = projected

    def _set_mode(self, assembled: AssembledSystem, mode: int) -> None:
        self.mode = mode
        if mode == PULLED or self.slack == LOOSE:
            assembled.release(self.node)
        else:
            assembled.prescribe(self.node, driven=True)

    def _limit(self, assembled: AssembledSystem) -> float:
        return assembled.system.signals[self.limit_row, 0] if self.limit_row >= 0 else np.inf

    def _set_length(self, assembled: AssembledSystem, length: float) -> None:
        """Take back what a step ran past an event, without straining the root."""
        rest, rate = self._rest(assembled)
        self.length = assembled.system.q[self.node, 0] = length
        self._blend(assembled, rest, rate)

    def _tighten(self, assembled: AssembledSystem) -> None:
        """The chain has drawn all that lay loose."""
        self.slack = TAUT
        self._set_length(assembled, self.paid)
        if self.mode == DRIVEN:
            self._take_speed(assembled)
        else:
            self._set_mode(assembled, STOPPED)
            self._change_speed(assembled, 0.0)

    def _loosen(self, assembled: AssembledSystem) -> None:
        self.slack = LOOSE
        self._forget_impulses(assembled)  # the drum gives way, and the chain bears none
        self._set_mode(assembled, self.mode)
        self._buckle(assembled)

    def _forget_impulses(self, assembled: AssembledSystem) -> None:
        """Those on its own chain. Other rigid lines must still warn of theirs."""
        if self.links is not None:
            assembled.system.impulses[[self.root.nodes[0, 4], *self.links]] = 0.0

    def _give_way(self, assembled: AssembledSystem) -> bool:
        """Free the drum, rather than jerk a chain through a brake or ram it against an anchor."""
        if self.mode == PULLED or self.slack:
            return False
        residual = assembled.assemble(mass=1.0, level=VELOCITY) * ~assembled.coordinates[:, None]
        if not abs(residual[assembled.system.multipliers]).max() > 1e-9 * self.rest:
            return False
        assembled.factor()
        impulse = assembled.solve(residual)[self.root.nodes[0, 4], 0]
        if impulse > 0 and self.limit_row >= 0 and self.mode == DRIVEN:
            self._set_mode(assembled, PULLED)
        elif impulse < 0 and self._is_anchored(assembled):
            self._loosen(assembled)
        else:
            return False
        assembled.build_pattern()
        return True

    def _stop(self, assembled: AssembledSystem) -> None:
        self.side = 1 if self.paid >= self.capacity else -1
        self.paid = self.paid_now = end = self.capacity if self.side > 0 else self.least
        self._set_mode(assembled, STOPPED)
        if not self.slack:
            self._set_length(assembled, end)
            self._change_speed(assembled, 0.0)
        self._forget_impulses(assembled)  # one warning tells of both
        bit = 1 + (self.side > 0)
        if not (self.warned & bit or self.at_rest):
            self.warned |= bit
            reason = f"all of its {end:g} m are paid out"
            if self.side < 0:
                reason = f"the line is reeled in, to {end:.4g} m"
            if self.rigid:
                reason += ". Its chain took an impulse, which peak_tension does not show"
            checks.warn(f"{self.label} stopped at t = {assembled.system.time:.6g} s: {reason}.")

    def _take_speed(self, assembled: AssembledSystem) -> None:
        """Follow the speed signal, unless that would take a jerk which the brake cannot give."""
        asked = assembled.system.signals[self.speed_row, 0]
        limit = self._limit(assembled)
        if limit < np.inf and (asked < self.speed or (self.event == START and self.pull > limit)):
            self._set_mode(assembled, PULLED)
            self._change_speed(assembled, max(asked, self.speed))
        elif (
            self.rigid
            and self.event != STICK
            and asked > self.speed
            and self._is_anchored(assembled)
        ):
            self.mode = DRIVEN
            self._loosen(assembled)
        else:
            self._set_mode(assembled, DRIVEN)
            self._change_speed(assembled, asked)

    def _change_speed(self, assembled: AssembledSystem, speed: float) -> None:
        """A jump: the mount takes the recoil, a chain follows at once, and the winch pays."""
        system, before = assembled.system, self.speed
        if self.absorbs_jumps or self.at_rest or speed == before:
            return
        assembled.measure()
        energy = system.kinetic
        self.speed = system.v[self.node, 0] = speed
        self.fastest = max(self.fastest, abs(speed))
        chord = system.q[self.line[self.index + 1], :3] - system.q[self.mount, :3]
        self._apply_impulse(assembled, self.density / 2 * (before - speed) * chord, own=True)
        assembled.assemble()
        assembled.measure()
        self.work += system.kinetic - energy

    def _split(self, assembled: AssembledSystem) -> None:
        """Cut a whole segment off the root, on its axis: strain and momentum stay as they are."""
        system, (rest, rate) = assembled.system, self._rest(assembled)
        new, far = self.line[self.index], self.line[self.index + 1]
        q, v, a = system.q, system.v, system.a
        fraction, chord = 1 - self.rest / rest, q[far] - q[self.mount]
        entry = v[self.mount] + chord * (rate / rest)
        self._move_root(assembled, self.index - 1)
        q[new], a[new] = q[self.mount] + fraction * chord, a[far]
        v[new] = entry + fraction * (v[far] - entry)
        self._blend(assembled, rest - self.rest, rate)

    def _merge(self, assembled: AssembledSystem) -> None:
        """Take the next segment into the root. If that cuts a corner, the root starts short."""
        system, (rest, rate) = assembled.system, self._rest(assembled)
        nodes = [self.mount, *self.line[self.index + 1 : self.index + 3]]
        q, v = system.q[nodes, :3], system.v[nodes, :3]
        steps, rates = q[[1, 2, 2]] - q[[0, 1, 0]], v[[1, 2, 2]] - v[[0, 1, 0]]
        spans = np.linalg.norm(steps, axis=1) + 1e-300
        growth = np.sum(steps * rates, axis=1) / spans
        momentum = self._momentum(assembled, 2)
        self._move_root(assembled, self.index + 1)

        path, rest = spans[0] + spans[1], rest + self.rest
        if self.rigid or path > rest:
            cut = spans[2] / path
            cut_rate = (growth[2] - cut * (growth[0] + growth[1])) / path
            rest, rate = cut * rest, cut * rate + cut_rate * rest
        self._blend(assembled, rest, rate)
        if not self.at_rest and self._is_carried(assembled):
            lost = momentum - self._momentum(assembled, 1)
            fraction = 1 - self.rest / self.cable
            self._apply_impulse(assembled, (1 - fraction) * lost, fraction * lost)

    def _buckle(self, assembled: AssembledSystem) -> None:
        """Bend a chain that goes slack while dead straight, or it would stand as a column."""
        system, nodes = assembled.system, self.line[self.index : self.index + 3]
        if len(nodes) < 3:
            return
        first, second = np.diff(system.q[nodes, :3], axis=0)
        if np.linalg.norm(np.cross(first, second)) > _KINK / 2 * self.cable * self.rest:
            return
        across = np.cross(second, np.eye(3)[np.argmin(abs(second))])
        second = second + _KINK * self.rest * across / np.linalg.norm(across)
        second *= self.rest / np.linalg.norm(second)
        system.q[nodes[1], :3] = system.q[nodes[2], :3] - second
        # The root grows by what the kink takes, a millionth of a link.
        rest, rate = self._rest(assembled)
        rest += np.linalg.norm(system.q[nodes[1]] - system.q[nodes[0]]) - np.linalg.norm(first)
        self._blend(assembled, rest, rate)

    def _momentum(self, assembled: AssembledSystem, segments: int) -> np.ndarray:
        """That of the root, or of the root and the next segment."""
        system, nodes = assembled.system, self.line[self.index + 1 : self.index + 1 + segments]
        chord = system.q[nodes[0]] - system.q[self.mount]
        total = self.cable * (system.v[self.mount] + system.v[nodes[0]]) + self.speed * chord
        if segments > 1:
            total += self.rest * system.v[nodes].sum(axis=0)
        return self.density / 2 * total[:3]

    def _rest(self, assembled: AssembledSystem) -> tuple[float, float]:
        """The root's unstretched length, and its rate."""
        ratio, rate = assembled.system.signals[self.ratio, :2]
        return ratio * self.cable, ratio * self.speed + rate * self.cable

    def _blend(self, assembled: AssembledSystem, rest: float, rate: float) -> None:
        """Give the root this unstretched length and rate now, and its cable's in a while."""
        ratio = 1.0 if self.at_rest else rest / self.cable
        ratio_rate = 0.0 if self.at_rest else (rate - ratio * self.speed) / self.cable
        pace = max(abs(self.speed) / self.rest, 3 * abs(ratio_rate) / ratio, 1 / _LONGEST_BLEND)
        self.offset, self.offset_rate = ratio - 1, ratio_rate
        self.offset_since, self.offset_time = assembled.system.time, 1 / pace
        assembled.system.signals[self.ratio, :2] = ratio, ratio_rate

    def _move_root(self, assembled: AssembledSystem, index: int) -> None:
        system, line = assembled.system, self.line
        assembled.replace_dependent(line[self.index], line[index])
        low = min(index, self.index) if index != self.index else 0
        self.index, self.pieces.count = index, len(line) - 2 - index
        assembled.prescribe(line[low:index])
        # The far end may be a dependent node; any other node beyond the root is free.
        assembled.release(line[index + 1 : min(index + 2, len(line) - 1)])
        self.tensions[low:index] = 0.0
        system.signals[self.rests + low : self.rests + index] = 0.0
        if self.pieces.count:
            system.signals[self.rests + index + 1] = self.rest, 0.0, 0.0, 0.0
        system.signals[self.stowed + 1, 0] = index
        self.root.nodes[0, 1:3] = line[index : index + 2]
        self.root.parameters[0, 0] = self.pieces.count * self.rest
        if self.links is not None:
            assembled.prescribe(self.links[: index + 1])
            assembled.release(self.links[index + 1 :])
            if self.pieces.count and not system.a[self.links[index + 1], 0]:
                system.a[self.links[index + 1]] = system.a[self.root.nodes[0, 4]]

    def _is_carried(self, assembled: AssembledSystem) -> bool:
        """Whether the mount can recoil."""
        site = assembled.builder.sites[self.mount]
        return bool(assembled.free[site.point])

    def _is_anchored(self, assembled: AssembledSystem) -> bool:
        """Whether the line's far end is fixed or driven."""
        site = assembled.builder.sites.get(self.line[-1])
        return site is not None and not assembled.free[site.point]

    def _apply_impulse(
        self,
        assembled: AssembledSystem,
        on_mount: np.ndarray,
        on_end: np.ndarray | None = None,
        own: bool = False,
    ) -> None:
        """Apply impulses in N·s to the two ends of the root, within all constraints.

        With `own`, also bring a root link's velocities in line with the drum's.
        """
        impulses = {self.mount: on_mount}
        if on_end is not None:
            impulses[self.line[self.index + 1]] = on_end
        assembled.apply_impulses(impulses, self.root.nodes[0, 4:].tolist() if own else ())
        self.speed = assembled.system.v[self.node, 0]
