"""What a winch does between steps: split and merge its root, start, stop, slip and grip."""

import numpy as np

from femrigid import _checks as checks
from femrigid.components.winch.drum import BLOCKED, DRIVEN, LOOSE, PULLED, STOPPED, TAUT, Drum
from femrigid.components.winch.kernels import (
    BLOCK,
    GRIP,
    JERK,
    JUMP,
    LONGEST,
    LOOSEN,
    SHORTEST,
    SLIP,
    START,
    STOP,
    TIGHTEN,
)
from femrigid.engine.assembled import Machine
from femrigid.engine.system import ACCELERATION, VELOCITY

_LONGEST_EASING = 10.0  # s
_KINK = 1e-3  # rad: what a straight chain is bent by when it goes slack


class Reel(Drum):
    """A drum with its events. `links` are the multipliers of a chain's whole links, by segment."""

    def __init__(self, label: str, links: np.ndarray | None, **fields: object) -> None:
        super().__init__(**fields)
        self.label, self.links = label, links

    @property
    def node(self) -> int:
        return int(self.nodes[0, 0])

    @property
    def cable(self) -> float:
        """m of cable in the root."""
        return self.length - self.pieces.count * self.rest

    def begin(self, machine: Machine) -> None:
        """Stow what is not paid out, and choose the mode that the run starts in."""
        system = machine.system
        last = system.loads[:, 1] == self.address
        system.loads = np.concatenate([system.loads[~last], system.loads[last]])
        self.root_load = next(
            kernel for kernel, batch in system.loads if batch == self.root.address
        )
        # The drum is no place in space, whatever has moved the reference since it was added.
        system.q[self.node], system.v[self.node] = (self.length, 0, 0, 0), (self.speed, 0, 0, 0)
        if self.rigid and (self.limit_row >= 0 or self._is_anchored(machine)):
            self.velocities = np.zeros_like(system.v)
        self._set_mode(machine, self.mode)
        self._move_root(machine, self.index)
        machine.wire()
        machine.place()

    def start(self, machine: Machine) -> None:
        """Once every winch has begun: the first frame must already obey the limits."""
        system = machine.system
        if self.rigid:
            self._give_way(machine)
            self._jolt(machine, np.zeros(3), own=True)
        if self.slack or (self.mode == DRIVEN and self.limit_row < 0):
            return
        force = machine.assemble(mass=1.0, level=ACCELERATION)
        machine.factor()
        system.a[machine.free] += np.nan_to_num(machine.solve(force)[machine.free])
        gain = system.a[self.node, 0]
        machine.assemble()
        system.a[machine.free] = 0.0
        if self.mode == DRIVEN and self.pull > self._limit(machine):
            self._set_mode(machine, PULLED)
            gain = 1.0
        side = int(self.length >= self.capacity) - int(self.length <= self.least)
        if self.mode == PULLED and side * gain > 0 and side * self.speed >= 0:
            self._stop(machine)
        machine.wire()

    def rewire(self, machine: Machine) -> None:
        event = self.event
        if event == STOP:
            self._stop(machine)
        elif event == SLIP or (event == START and self.speed_row < 0):
            self._set_mode(machine, PULLED)
        elif event == START and self.slack:
            self._set_mode(machine, DRIVEN)
        elif event in (START, JUMP, GRIP):
            self._take_speed(machine)
        elif event == LOOSEN:
            self._loosen(machine)
        elif event == BLOCK:
            self.slack = BLOCKED
            self._set_mode(machine, self.mode)
            self._set_length(machine, self.least)
            self._change_speed(machine, 0.0)
        elif event == TIGHTEN:
            self._tighten(machine)
        elif event == JERK:
            # An impulse has passed through the drum: take it back, if the drum would not bear it.
            velocities, settled = machine.system.v, machine.system.v.copy()
            velocities[machine.coordinates] = self.velocities[machine.coordinates]
            if not self._give_way(machine):
                velocities[:] = settled
        while self.index < self.last and self.cable <= SHORTEST * self.rest:
            self._merge(machine)
        while self.index > 0 and min(self.cable, self._rest(machine)[0]) >= LONGEST * self.rest:
            self._split(machine)

    def _set_mode(self, machine: Machine, mode: int) -> None:
        self.mode, self.aim = mode, -np.inf
        machine.free[self.node] = mode == PULLED or self.slack == LOOSE

    def _limit(self, machine: Machine) -> float:
        return machine.system.signals[self.limit_row, 0] if self.limit_row >= 0 else np.inf

    def _set_length(self, machine: Machine, length: float) -> None:
        """Take back what a step ran past an event, without straining the root."""
        rest, rate = self._rest(machine)
        self.length = machine.system.q[self.node, 0] = length
        self._ease(machine, rest, rate)

    def _tighten(self, machine: Machine) -> None:
        """The chain has drawn all that lay loose."""
        self.slack = TAUT
        self._set_length(machine, self.paid)
        if self.mode == DRIVEN:
            self._take_speed(machine)
        else:
            self._set_mode(machine, STOPPED)
            self._change_speed(machine, 0.0)

    def _loosen(self, machine: Machine) -> None:
        self.slack = LOOSE
        self._set_mode(machine, self.mode)
        self._buckle(machine)

    def _give_way(self, machine: Machine) -> bool:
        """Free the drum, rather than jerk a chain through a brake or ram it against an anchor."""
        if self.mode == PULLED or self.slack:
            return False
        residual = machine.assemble(mass=1.0, level=VELOCITY) * ~machine.coordinates[:, None]
        if not abs(residual[machine.system.multipliers]).max() > 1e-9 * self.rest:
            return False
        machine.factor()
        impulse = machine.solve(residual)[self.root.nodes[0, 4], 0]
        if impulse > 0 and self.limit_row >= 0 and self.mode == DRIVEN:
            self._set_mode(machine, PULLED)
        elif impulse < 0 and self._is_anchored(machine):
            self._loosen(machine)
        else:
            return False
        machine.wire()
        return True

    def _stop(self, machine: Machine) -> None:
        self.side = 1 if self.paid >= self.capacity else -1
        self.paid = self.paid_now = end = self.capacity if self.side > 0 else self.least
        self._set_mode(machine, STOPPED)
        if not self.slack:
            self._set_length(machine, end)
            self._change_speed(machine, 0.0)
        bit = 1 + (self.side > 0)
        if not (self.noticed & bit or self.at_rest):
            self.noticed |= bit
            reason = f"all of its {end:g} m are paid out"
            if self.side < 0:
                reason = f"the line is reeled in, to {end:.4g} m"
            checks.warn(f"{self.label} stopped at t = {machine.system.time:.6g} s: {reason}.")

    def _take_speed(self, machine: Machine) -> None:
        """Follow the speed signal, unless that would take a jerk which the brake cannot give."""
        asked = machine.system.signals[self.speed_row, 0]
        limit = self._limit(machine)
        if limit < np.inf and (asked < self.speed or (self.event == START and self.pull > limit)):
            self._set_mode(machine, PULLED)
            self._change_speed(machine, max(asked, self.speed))
        elif (
            self.rigid and self.event != GRIP and asked > self.speed and self._is_anchored(machine)
        ):
            self.mode = DRIVEN
            self._loosen(machine)
        else:
            self._set_mode(machine, DRIVEN)
            self._change_speed(machine, asked)

    def _change_speed(self, machine: Machine, speed: float) -> None:
        """A jump: the mount takes the recoil, a chain follows at once, and the winch pays."""
        system, before = machine.system, self.speed
        if self.absorbs_jumps or self.at_rest or speed == before:
            return
        machine.measure()
        energy = system.kinetic
        self.speed = system.v[self.node, 0] = speed
        self.fastest = max(self.fastest, abs(speed))
        chord = system.q[self.line[self.index + 1], :3] - system.q[self.mount, :3]
        machine.wire()
        self._jolt(machine, self.density / 2 * (before - speed) * chord, own=True)
        machine.assemble()
        machine.measure()
        self.work += system.kinetic - energy

    def _split(self, machine: Machine) -> None:
        """Cut a whole segment off the root, on its axis: strain and momentum stay as they are."""
        system, (rest, rate) = machine.system, self._rest(machine)
        new, far = self.line[self.index], self.line[self.index + 1]
        q, v, a = system.q, system.v, system.a
        share, chord = 1 - self.rest / rest, q[far] - q[self.mount]
        entry = v[self.mount] + chord * (rate / rest)
        self._move_root(machine, self.index - 1)
        q[new], a[new] = q[self.mount] + share * chord, a[far]
        v[new] = entry + share * (v[far] - entry)
        self._ease(machine, rest - self.rest, rate)

    def _merge(self, machine: Machine) -> None:
        """Take the next segment into the root. If that cuts a corner, the root starts short."""
        system, (rest, rate) = machine.system, self._rest(machine)
        nodes = [self.mount, *self.line[self.index + 1 : self.index + 3]]
        q, v = system.q[nodes, :3], system.v[nodes, :3]
        steps, rates = q[[1, 2, 2]] - q[[0, 1, 0]], v[[1, 2, 2]] - v[[0, 1, 0]]
        spans = np.linalg.norm(steps, axis=1) + 1e-300
        growth = np.sum(steps * rates, axis=1) / spans
        momentum = self._momentum(machine, 2)
        self._move_root(machine, self.index + 1)

        path, rest = spans[0] + spans[1], rest + self.rest
        if self.rigid or path > rest:
            cut = spans[2] / path
            cut_rate = (growth[2] - cut * (growth[0] + growth[1])) / path
            rest, rate = cut * rest, cut * rate + cut_rate * rest
        self._ease(machine, rest, rate)
        if not self.at_rest and self._is_carried(machine):
            machine.wire()
            lost = momentum - self._momentum(machine, 1)
            share = 1 - self.rest / self.cable
            self._jolt(machine, (1 - share) * lost, share * lost)

    def _buckle(self, machine: Machine) -> None:
        """Bend a chain that goes slack while dead straight, or it would stand as a column."""
        system, nodes = machine.system, self.line[self.index : self.index + 3]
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
        rest, rate = self._rest(machine)
        rest += np.linalg.norm(system.q[nodes[1]] - system.q[nodes[0]]) - np.linalg.norm(first)
        self._ease(machine, rest, rate)

    def _momentum(self, machine: Machine, segments: int) -> np.ndarray:
        """That of the root, or of the root and the next segment."""
        system, nodes = machine.system, self.line[self.index + 1 : self.index + 1 + segments]
        chord = system.q[nodes[0]] - system.q[self.mount]
        total = self.cable * (system.v[self.mount] + system.v[nodes[0]]) + self.speed * chord
        if segments > 1:
            total += self.rest * system.v[nodes].sum(axis=0)
        return self.density / 2 * total[:3]

    def _rest(self, machine: Machine) -> tuple[float, float]:
        """The root's unstretched length, and its rate."""
        ratio, rate = machine.system.signals[self.ratio, :2]
        return ratio * self.cable, ratio * self.speed + rate * self.cable

    def _ease(self, machine: Machine, rest: float, rate: float) -> None:
        """Give the root this unstretched length and rate now, and its cable's in a while."""
        ratio = 1.0 if self.at_rest else rest / self.cable
        ratio_rate = 0.0 if self.at_rest else (rate - ratio * self.speed) / self.cable
        pace = max(abs(self.speed) / self.rest, 3 * abs(ratio_rate) / ratio, 1 / _LONGEST_EASING)
        self.offset, self.offset_rate = ratio - 1, ratio_rate
        self.offset_since, self.offset_time = machine.system.time, 1 / pace
        machine.system.signals[self.ratio, :2] = ratio, ratio_rate

    def _move_root(self, machine: Machine, index: int) -> None:
        system, line = machine.system, self.line
        outlet = system.followers[:, 0] == line[self.index]
        system.followers[outlet, 0] = line[index]
        low = min(index, self.index) if index != self.index else 0
        self.index, self.pieces.count = index, len(line) - 2 - index
        machine.free[line[low : index + 1]] = False
        # The far end may be a follower; any other node beyond the root is free.
        machine.free[line[index + 1 : min(index + 2, len(line) - 1)]] = True
        system.v[line[low:index]] = system.a[line[low:index]] = self.tensions[low:index] = 0.0
        system.signals[self.rests + low : self.rests + index] = 0.0
        if self.pieces.count:
            system.signals[self.rests + index + 1] = self.rest, 0.0, 0.0, 0.0
        system.signals[self.stowed + 1, 0] = index
        self.root.nodes[0, 1:3] = line[index : index + 2]
        self.root.parameters[0, 0] = self.pieces.count * self.rest
        if self.links is not None:
            machine.free[self.links] = np.arange(len(self.links)) > index
            system.a[self.links[index]] = 0.0
            if self.pieces.count and not system.a[self.links[index + 1], 0]:
                system.a[self.links[index + 1]] = system.a[self.root.nodes[0, 4]]

    def _is_carried(self, machine: Machine) -> bool:
        """Whether the mount can recoil."""
        site = machine.layout.sites[self.mount]
        return bool(machine.free[site.point])

    def _is_anchored(self, machine: Machine) -> bool:
        """Whether the line's far end is held in the world."""
        site = machine.layout.sites.get(self.line[-1])
        return site is not None and not machine.free[site.point]

    def _jolt(
        self,
        machine: Machine,
        on_mount: np.ndarray,
        on_end: np.ndarray | None = None,
        own: bool = False,
    ) -> None:
        """Apply impulses in N·s to the two ends of the root, within all constraints.

        With `own`, also bring a root link's velocities in line with the drum's.
        """
        system = machine.system
        residual = machine.assemble(mass=1.0, level=VELOCITY)
        impulses = np.zeros_like(residual)
        if own and self.rigid:
            impulses[self.root.nodes[0, 4]] = residual[self.root.nodes[0, 4]]
        impulses[self.mount, :3] = on_mount
        if on_end is not None:
            impulses[self.line[self.index + 1], :3] = on_end
        for row in np.flatnonzero(impulses[system.followers[:, 0]].any(axis=1)):
            node, point, turn = system.followers[row]
            impulses[point] += impulses[node]
            if turn >= 0:
                impulses[turn, :3] += np.cross(system.arms[row, :3], impulses[node, :3])
        machine.factor()
        change = machine.solve(impulses)
        # A model that lacks a mass is refused later, by name.
        if np.isfinite(change).all():
            system.v[machine.coordinates] += change[machine.coordinates]
            self.speed = system.v[self.node, 0]
            machine.place()
