"""Collect a model's nodes and element instances, before they become one system."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from femrigid.engine.system import GROUND, Batch, Element

POINT, ROTATION, MULTIPLIER, COORDINATES, STATES = range(5)

# Factors on `System.regularization`. Only a constraint that closes a loop can be redundant.
_CLOSES_LOOP, _HAS_EMPTY_ROWS = 1.0, 1e-10


class Site(NamedTuple):
    """A place that things attach to: a point node, or an offset from one in a rotation's axes."""

    point: int
    rotation: int = -1
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)


@dataclass
class NodeRange:
    """Consecutive nodes of one kind and one owner."""

    owner: str
    nodes: np.ndarray
    kind: int
    free: bool
    size: float  # what its errors are judged by, for points in m; infinite until one is known
    q: np.ndarray  # (count, 4), as is v
    v: np.ndarray
    width: int = 3  # how many of each node's three unknowns are in use
    controlled: bool = True  # whether its errors bound the step
    slender: bool = False  # see `SystemBuilder.rotations`

    @property
    def first(self) -> int:
        return int(self.nodes[0])


@dataclass
class Instances:
    """Consecutive rows of a batch, with one owner."""

    owner: str
    batch: Batch
    rows: slice
    nodes: np.ndarray
    parameters: np.ndarray
    signals: np.ndarray
    monitored: np.ndarray | None
    width: int  # outputs of each instance
    history_size: int
    undamped: bool = False  # nothing would take away the energy that a step's error makes
    # Once there is a system: their places in its stored values, and among its event functions.
    outputs: slice = field(init=False)
    history: slice = field(init=False)
    events: slice = field(init=False)


class SystemBuilder:
    """Nodes and elements, added by whoever is the current `owner`. Units are SI.

    Positions and velocities of points are relative to `reference`.
    """

    def __init__(self) -> None:
        self.owner = "the world"
        self.time = 0.0
        self.static = False  # for the static solver: states relax at once, and no event happens
        self.reference = np.zeros((3, 4))
        self.gravity = np.zeros((1, 4))
        self.signals: list[float] = []
        self.count = 0
        self.ranges: list[NodeRange] = []
        self.sites: dict[int, Site] = {}
        self.regularization_weights: dict[int, float] = {}
        self.batches: dict[Batch, tuple[Element, list[Instances]]] = {}
        self._shared: dict[Element, Batch] = {}
        self._joined: dict[int, int] = {}
        self.points([(0, 0, 0)], free=False)  # GROUND
        self.rotation(free=False)  # UPRIGHT

    @contextmanager
    def owned_by(self, owner: str) -> Iterator[None]:
        """What is added within the block has this owner."""
        before, self.owner = self.owner, owner
        try:
            yield
        finally:
            self.owner = before

    def points(
        self, q: ArrayLike, v: ArrayLike = 0.0, *, free: bool = True, size: float = np.inf
    ) -> np.ndarray:
        """Add points at `q` `(count, 3)`, and return their nodes."""
        return self._add_range(POINT, q, v, free, size)

    def rotation(
        self, q: ArrayLike = (1, 0, 0, 0), v: ArrayLike = 0.0, *, free: bool = True
    ) -> int:
        """Add a rotation with this quaternion and angular velocity."""
        return int(self._add_range(ROTATION, np.reshape(q, (1, 4)), v, free, 1.0)[0])

    def rotations(self, q: ArrayLike, v: ArrayLike = 0.0) -> np.ndarray:
        """Add a row of rotations `(count, 4)` whose x axes follow the points added just before.

        So those bound the step, and of a rotation's own error only its turn about that axis does.
        """
        nodes = self._add_range(ROTATION, q, v, True, 1.0)
        self.ranges[-1].slender = True
        return nodes

    def coordinates(self, q: ArrayLike, v: ArrayLike = 0.0, *, scale: float | None) -> np.ndarray:
        """Add nodes of generalized coordinates, a row of `q` with one to three for each.

        Errors are judged by `scale`, in their own unit. With None they do not bound the step.
        """
        return self._add_numbers(COORDINATES, q, v, scale)

    def states(self, x: ArrayLike, *, scale: float | None) -> np.ndarray:
        """Add nodes of first-order states, likewise. Each obeys dx/dt = the force on it."""
        return self._add_numbers(STATES, x, 0.0, scale)

    def multipliers(self, count: int = 1, *, redundant: bool, padded: bool = False) -> np.ndarray:
        """Add multipliers. `padded` is for a kernel that may leave a row of zeros.

        If they may be `redundant`, the first is regularized.
        """
        nodes = self._add_range(MULTIPLIER, np.zeros((count, 3)), 0.0, True, np.inf)
        if redundant or padded:
            self.regularization_weights[int(nodes[0])] = (
                _CLOSES_LOOP if redundant else _HAS_EMPTY_ROWS
            )
        return nodes

    def start(self, node: int) -> np.ndarray:
        """The q and v `(2, 4)` that a node was added with."""
        node_range = self.range_of(node)
        return np.array(
            [node_range.q[node - node_range.nodes[0]], node_range.v[node - node_range.nodes[0]]]
        )

    def starts(self, nodes: np.ndarray) -> np.ndarray:
        """The q and v `(2, nodes, 3)` of points that were added together."""
        node_range = self.range_of(nodes[0])
        rows = nodes - node_range.nodes[0]
        return np.array([node_range.q[rows, :3], node_range.v[rows, :3]])

    def range_of(self, node: int) -> NodeRange:
        return self.ranges[
            bisect_right(self.ranges, node, key=lambda node_range: node_range.nodes[0]) - 1
        ]

    def closes_loop(self, a: int, b: int) -> bool:
        """Note that a constraint joins two points, and tell whether others already did."""
        first, second = self._root(a), self._root(b)
        self._joined[first] = second
        return first == second

    def join(self, nodes: np.ndarray, to: int) -> None:
        """Note that constraints join these new points to another."""
        self._joined.update(dict.fromkeys(nodes.tolist(), self._root(to)))

    def attach(self, node: int, site: Site) -> None:
        """Make a point follow a site. Its `force` is then all that it puts on the site."""
        self.sites[int(node)] = self.sites.get(site.point, site)

    def dependent(self, site: Site) -> int:
        """Add a point that follows a site."""
        node = int(self.points([(0, 0, 0)], free=False)[0])
        self.attach(node, site)
        return node

    def judge_by(self, site: Site, length: float) -> None:
        """Judge the errors of what carries a site by this length at most."""
        node_range = self.range_of(site.point)
        if length > 0 and len(node_range.nodes) == 1:
            node_range.size = min(node_range.size, length)

    def signal_rows(self, values: ArrayLike) -> np.ndarray:
        """Add rows to `System.signals`. They keep these values until a kernel writes others."""
        first = len(self.signals)
        self.signals += np.ravel(values).tolist()
        return np.arange(first, len(self.signals))

    def add(
        self,
        element: Element,
        nodes: ArrayLike,
        parameters: Any = (),
        signals: Any = (),
        *,
        monitored: ArrayLike | None = None,
        batch: Batch | None = None,
        history: int = 0,
        switchable: bool = False,
    ) -> Instances:
        """Add instances of an element, one for each row of `nodes`.

        `parameters` and `signals` are one row for all, or a row for each. With `monitored`, the
        first output is a load that error control follows, and those nodes must balance to within
        its tolerance. Instances of an element share one batch, unless they bring their own.

        `history` is the size of `Batch.history`, and `switchable` instances may be switched off
        during a run. Either gives them a batch of their own.
        """
        table = np.array(nodes, np.int64, copy=None, ndmin=2)
        if switchable and not element.divisible:
            raise TypeError(f"{element.name} is not divisible, so it cannot be switchable")
        if batch is None and (history or switchable):
            batch = element.batch()
        if batch is None:
            batch = self._shared[element] = self._shared.get(element) or element.batch()

        def rows(values: Any, kind: type) -> np.ndarray:
            array: np.ndarray = np.asarray(values, kind)
            found: np.ndarray = np.empty((len(table), array.shape[-1]), kind)
            found[:] = array
            return found

        instances = Instances(
            self.owner,
            batch,
            slice(batch.count, batch.count + len(table)),
            table,
            rows(parameters, float),
            rows(signals, np.int64),
            None if monitored is None else np.asarray(monitored),
            element.outputs,
            history,
        )
        batch.count += len(table)
        if switchable:
            batch.enabled = np.ones(batch.count, np.int64)
        self.batches.setdefault(batch, (element, []))[1].append(instances)
        return instances

    def _add_range(
        self, kind: int, q: ArrayLike, v: ArrayLike, free: bool, size: float
    ) -> np.ndarray:
        count, width = np.shape(q)
        state = np.zeros((2, count, 4))
        state[0, :, :width], state[1, :, :3] = q, v
        nodes = np.arange(self.count, self.count + count)
        self.ranges.append(NodeRange(self.owner, nodes, kind, free, size, *state))
        self.count += count
        return nodes

    def _add_numbers(self, kind: int, q: Any, v: Any, scale: float | None) -> np.ndarray:
        values = np.array(q, float, ndmin=2)
        if not 1 <= (width := values.shape[1]) <= 3:
            raise ValueError(f"a node holds one to three values, not {width}")
        rates = np.zeros((len(values), 3))
        rates[:, :width] = v
        nodes = self._add_range(kind, values, rates, True, scale or np.inf)
        self.ranges[-1].width, self.ranges[-1].controlled = width, scale is not None
        return nodes

    def _root(self, node: int) -> int:
        node = self.sites[node].point if node in self.sites else node
        if not self.range_of(node).free:
            node = GROUND
        while (parent := self._joined.get(node, node)) != node:
            self._joined[node] = node = self._joined.get(parent, parent)
        return node
