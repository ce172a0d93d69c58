"""An element's law, and the symbols that it is written in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import sympy as sp

from femrigid._pickles import public
from femrigid.errors import ModelError

t = sp.Symbol("t", real=True)


class Port:
    """An attachment as a law sees it: SymPy columns in SI units and world axes.

    `position`, `velocity` and `acceleration` are those of the point. On a body there are also
    `rotation` (3 × 3, body axes to world axes), `angular_velocity` and `angular_acceleration`.
    """

    position: sp.Matrix
    velocity: sp.Matrix
    acceleration: sp.Matrix
    rotation: sp.Matrix
    angular_velocity: sp.Matrix
    angular_acceleration: sp.Matrix

    def __init__(self, name: str) -> None:
        self.name = name
        self.point: Node | None = None
        self.turn: Node | None = None

    def __getattr__(self, name: str) -> Any:
        if name in ("rotation", "angular_velocity", "angular_acceleration"):
            raise NoRotation(self)
        raise AttributeError(f"an attachment has no .{name}; it has .position and .velocity")


class Numbers(Port):
    """A node of one to three generalized coordinates, or first-order states, as a law sees it.

    `value`, `rate` and, for coordinates, `acceleration` are SymPy columns. The law's `forces` on it
    are generalized forces. For states, they are the f in dx/dt = f.
    """

    value: sp.Matrix
    rate: sp.Matrix


class NoRotation(ModelError):
    def __init__(self, port: Port) -> None:
        super().__init__(
            f"the law turns {port.name} or reads its rotation, but {port.name} is not on a body. "
            "Attach it with body.point(...)."
        )
        self.port = port


@dataclass(frozen=True, eq=False)
class Node:
    """The symbols of one node of an element. `q` is a position, or a rotation matrix."""

    q: sp.Matrix
    v: sp.Matrix
    a: sp.Matrix
    kind: str = "space"  # or "coordinates", or "states"

    @property
    def turns(self) -> bool:
        return self.q.cols == 3


@public
@dataclass(frozen=True)
class Law:
    """What an element does, as SymPy expressions of its attachments and parameters.

    Parameters
    ----------
    energy : J. A potential: the force on each attachment is minus its gradient.
    dissipation : W. A Rayleigh function: the force is minus its gradient in the velocities.
    forces : attachment → (3,), N, world axes. Further forces.
    constraints : expressions of positions, rotations and time that are held at zero.
    torques : attachment on a body → (3,), N·m, world axes.
    """

    energy: Any = 0
    dissipation: Any = 0
    forces: Mapping[Port, Any] | None = None
    constraints: Sequence[Any] = ()
    torques: Mapping[Port, Any] | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class FullLaw(Law):
    """A law with what built-in elements need besides."""

    kinetic: Any = 0  # J: the inertial force is minus the rate of the momentum, d/dt of dT/dv
    stored: Any = 0  # J: potential energy whose force is in `forces` already
    outputs: Sequence[Any] = ()
    reaction: Port | None = None  # the torque on this port follows the outputs


class Inputs:
    """Makes an element's symbols. Their order is that of its nodes, parameters and signals."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.code: dict[sp.Symbol, str] = {t: "system.time"}  # where a kernel reads each symbol
        self.rates: dict[sp.Symbol, Any] = {t: sp.S.One}
        self.parameter_count = self.signal_count = 0
        self.gravity = self.column("g", "system.gravity[0]")
        self._reference = [self.column(f"o{i}", f"system.reference[{i}]") for i in range(3)]
        self._chain(*self._reference)

    def point(self, name: str = "a") -> Port:
        """A port with one node, a point."""
        port, n = Port(name), len(self.nodes)
        columns = [self.column(f"{x}{n}", f"{x}[n{n}]") for x in "qva"]
        self._chain(*columns)
        port.point = Node(*columns)
        self.nodes.append(port.point)
        port.position, port.velocity, port.acceleration = (
            sp.ImmutableMatrix(own + reference)
            for own, reference in zip(columns, self._reference, strict=True)
        )
        return port

    def rotation(self, port: Port | None = None) -> Port:
        """A port with one node, a rotation; or `port` with that node added."""
        port, n = port or Port("body"), len(self.nodes)
        columns = [self.column(f"r{n}{'xyz'[j]}", f"system.rotation[n{n}][{j}]") for j in range(3)]
        spin, gain = (self.column(f"{x}{n}", f"{x}[n{n}]") for x in "va")
        for column in columns:
            self._chain(column, spin.cross(column))
        self._chain(spin, gain)
        port.rotation = sp.ImmutableMatrix.hstack(*columns)
        port.angular_velocity, port.angular_acceleration = spin, gain
        port.turn = Node(port.rotation, spin, gain)
        self.nodes.append(port.turn)
        return port

    def frame(self, name: str = "a") -> Port:
        """A port with two nodes: a point, then a rotation."""
        return self.rotation(self.point(name))

    def coordinates(self, count: int = 1) -> Numbers:
        """A port with one node of generalized coordinates."""
        port, (q, v, a) = self._numbers("coordinates")
        self._chain(q, v, a)
        port.value, port.rate, port.acceleration = q[:count, :], v[:count, :], a[:count, :]
        return port

    def states(self, count: int = 1) -> Numbers:
        """A port with one node of first-order states."""
        port, (q, _, a) = self._numbers("states")
        self._chain(q, a)
        port.value, port.rate = q[:count, :], a[:count, :]
        return port

    def _numbers(self, kind: str) -> tuple[Numbers, list[sp.Matrix]]:
        port, n = Numbers(kind), len(self.nodes)
        q, v, a = columns = [self.column(f"{x}{n}", f"{x}[n{n}]") for x in "qva"]
        port.point = Node(q, v, a, kind)
        self.nodes.append(port.point)
        return port, columns

    def multiplier(self, index: int = 0) -> sp.Symbol:
        """The multiplier of a constraint. Their nodes come last: call this after the ports."""
        node = len(self.nodes) + index // 3
        return self.symbol(f"multiplier{index}", f"a[n{node}][{index % 3}]")

    def parameter(self, name: str) -> sp.Symbol:
        """A constant of each instance."""
        self.parameter_count += 1
        return self.symbol(name, f"parameters[{self.parameter_count - 1}]")

    def parameters(self, names: str) -> list[sp.Symbol]:
        return [self.parameter(name) for name in names.split()]

    def vector(self, name: str) -> sp.Matrix:
        """Three constants."""
        return sp.ImmutableMatrix([self.parameter(f"{name}_{axis}") for axis in "xyz"])

    def signal(self, name: str) -> sp.Symbol:
        """A parameter that may change with time."""
        row = f"system.signals[batch.signals[i, {self.signal_count}]]"
        self.signal_count += 1
        orders = [self.symbol(name + "_dot" * k, f"{row}[{k}]") for k in range(3)]
        self._chain(*([order] for order in orders))
        return orders[0]

    def vector_signal(self, name: str) -> sp.Matrix:
        return sp.ImmutableMatrix([self.signal(f"{name}_{axis}") for axis in "xyz"])

    def symbol(self, name: str, code: str) -> sp.Symbol:
        """A number that the kernel reads from `code`, such as a field of its batch."""
        symbol = sp.Symbol(name, real=True)
        self.code[symbol] = code
        return symbol

    def column(self, name: str, code: str) -> sp.Matrix:
        """A vector that the kernel reads from `code`."""
        return sp.ImmutableMatrix(
            [self.symbol(f"{name}{'xyz'[k]}", f"{code}[{k}]") for k in range(3)]
        )

    def _chain(self, *columns: Any) -> None:
        """Note that each column is the rate of the one before."""
        for column, rate in pairwise(columns):
            self.rates.update(zip(column, rate, strict=True))
