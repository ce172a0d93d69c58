"""A built model as one system, with the operations that Python calls on it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, cast

import numpy as np

from femrigid._numba.structs import Compiled, Struct, Vecs
from femrigid.engine.allocation import fill_batches, new_system
from femrigid.engine.assembly import assemble, decompose, measure, run, update_dependents
from femrigid.engine.builder import MULTIPLIER, ROTATION, STATES, Instances, SystemBuilder
from femrigid.engine.linalg.block_lu import solve
from femrigid.engine.partition import find_partition, places
from femrigid.engine.sparsity import build_pattern
from femrigid.engine.system import POSITION, VELOCITY, Batch, System
from femrigid.engine.unit_inertia import add_unit_inertia
from femrigid.errors import SolverError
from femrigid.spatial import exponential_map, quaternion_product, rigid_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PLACE, _ASSEMBLE, _MEASURE, _FACTOR, _SOLVE, _BOUND, _COMMIT = 1, 2, 4, 8, 16, 32, 64


class Rebuilds(Protocol):
    """A batch whose kernels may return REBUILD."""

    def rebuild(self, assembled: "AssembledSystem") -> None:
        """Change its nodes or parameters between steps."""


class HandlesEvents(Protocol):
    """The batch of an element that has an `event` kernel."""

    def on_event(self, assembled: "AssembledSystem", row: int, column: int) -> str | None:
        """Act on an instance's event, and return the name that results list it under, if any.

        It must leave that event function below zero, or switch the instance off.
        """


class _Request(Struct):
    tasks: int
    x: Vecs


@Compiled
def _serve(system: System, request: _Request) -> int:
    """One entry for all tasks, because each entry adds to the time of the first run."""
    status = 1
    if request.tasks & _PLACE:
        status = run(system, system.drives)
        update_dependents(system)
    if request.tasks & _ASSEMBLE and status:
        status = assemble(system)
    if request.tasks & _MEASURE and status:
        status = measure(system)
    if request.tasks & _FACTOR:
        decompose(system)
    if request.tasks & _SOLVE:
        solve(system.matrix, request.x)
    if request.tasks & _BOUND:
        status = run(system, system.bounds)
    if request.tasks & _COMMIT:
        status = run(system, system.commits)
    return status


class AssembledSystem:
    """The arrays of a run. At first, and after a change of its free nodes, call `build_pattern`."""

    def __init__(self, builder: SystemBuilder) -> None:
        add_unit_inertia(builder)
        self.builder, self.batches = builder, list(builder.batches)
        self.kinds, self.free = self.by_node("kind"), self.by_node("free")
        self.free[list(builder.sites)] = False
        self._moving = self.kinds != MULTIPLIER
        self._additive = self._moving & (self.kinds != ROTATION)
        self.system = new_system(builder, self.kinds)
        self.system.impulses = np.zeros(len(self.kinds))
        self.stored, self.outputs = fill_batches(builder, self.system)
        self.events: list[tuple[float, str, str]] = []  # the time, the owner and the name of each
        self._given: list[tuple[float, Mapping[int, Any]]] = []  # recent impulses, with their times
        self._request = _Request()

    def build_pattern(self) -> None:
        """Plan the matrix, at first or after a change of free nodes or of a batch's nodes."""
        loaded = [batch for batch, (element, _) in self.builder.batches.items() if element.load]
        build_pattern(self.system, loaded, self.kinds, self.free, self.builder.static)
        for batch in loaded:
            if batch.kernel and not len(batch.enabled):
                find_partition(batch, places(self.system, self.free))

    def rebuild(self) -> None:
        """Let the batches that asked for it change their nodes, then plan the matrix again."""
        for batch in self.batches:
            if batch.stale:
                batch.stale = False
                cast(Rebuilds, batch).rebuild(self)
        self.build_pattern()

    def handle_events(self) -> None:
        """Call the handler of each event function that is above zero. `rebuild` must follow."""
        system = self.system
        due = (system.event_values > 0) & (system.armed > 0)
        for batch, (element, parts) in self.builder.batches.items():
            for part in parts if element.event else ():
                for index in np.flatnonzero(due[part.events]).tolist():
                    # An earlier handler may have switched it off.
                    if system.armed[part.events.start + index]:
                        row, column = divmod(index, element.events)
                        handler = cast(HandlesEvents, batch).on_event
                        if name := handler(self, part.rows.start + row, column):
                            self.events.append((system.time, part.owner, name))

    def switch_off(self, batch: Batch, rows: Any = slice(None)) -> None:
        """End the forces, the constraints and the events of switchable instances, for good."""
        element, parts = self.builder.batches[batch]
        if not len(batch.enabled):
            raise TypeError(f"{element.name} was not added as switchable")
        batch.enabled[rows], batch.outputs[rows] = 0, 0.0
        armed = self.system.armed[parts[0].events.start : parts[-1].events.stop]
        armed.reshape(batch.count, element.events)[rows] = 0
        nodes = np.ravel(batch.nodes[rows])
        if len(multipliers := nodes[self.kinds[nodes] == MULTIPLIER]):
            self.prescribe(multipliers)
            self.build_pattern()

    def release(self, nodes: Any) -> None:
        """Make nodes free, with the motion that they have. A dependent one leaves its carrier."""
        system = self.system
        self.free[nodes] = True
        if not (kept := ~self.free[system.dependents[:, 0]]).all():
            for name in "dependents", "offsets", "arms", "levers":
                setattr(system, name, getattr(system, name)[kept])

    def prescribe(self, nodes: Any, *, driven: bool = False) -> None:
        """Stop nodes where they are, or leave them to a `drive` kernel."""
        self.free[nodes] = False
        if not driven:
            self.system.v[nodes] = self.system.a[nodes] = 0.0

    def replace_dependent(self, old: int, new: int) -> None:
        """Let another point take a dependent one's place on its carrier."""
        dependents = self.system.dependents[:, 0]
        dependents[dependents == old] = new
        self.free[new] = False

    def reattach(self, nodes: Any, point: int) -> None:
        """Let dependent nodes follow another point, with no arm."""
        dependents = self.system.dependents
        dependents[np.isin(dependents[:, 0], nodes), 1:] = point, -1

    def apply_impulses(self, impulses: Mapping[int, Any], enforce: Sequence[int] = ()) -> None:
        """Change the velocities by impulses `(3,)` on nodes, in N·s or N·m·s, within constraints.

        The constraints of the multipliers to `enforce` may be broken before, and then hold.
        """
        system = self.system
        self._given = [*self._given_now(), (system.time, impulses)]
        self.build_pattern()
        residual = self.assemble(mass=1.0, level=VELOCITY)
        given = np.zeros_like(residual)
        given[list(enforce)] = residual[list(enforce)]
        for node, impulse in impulses.items():
            given[node, :3] += impulse
        for row in np.flatnonzero(given[system.dependents[:, 0]].any(axis=1)):
            node, point, turn = system.dependents[row]
            resultant = given[node, :3] @ rigid_map(system.arms[row, :3])
            given[point, :3] += resultant[:3]
            if turn >= 0:
                given[turn, :3] += resultant[3:]
        self.factor()
        # A model that lacks a mass is refused later, by name.
        if np.isfinite(change := self.solve(given)).all():
            system.v[self.coordinates] += change[self.coordinates]
            np.maximum(system.impulses, np.linalg.norm(change, axis=1), out=system.impulses)
            self.place()

    def repeat_impulses(self) -> None:
        """Apply those of this instant again, for a handler that has set the velocities back."""
        given, self._given = self._given_now(), []
        for _, impulses in given:
            self.apply_impulses(impulses)

    def _given_now(self) -> list[tuple[float, Mapping[int, Any]]]:
        now = self.system.time
        return [item for item in self._given if abs(now - item[0]) <= 1e-9 * (1 + abs(now))]

    def place(self) -> None:
        """Bring signals, prescribed and dependent nodes up to date with the time and the free
        nodes."""
        self._do(_PLACE)

    def assemble(
        self,
        mass: float = 0.0,
        damping: float = 0.0,
        stiffness: float = 0.0,
        *,
        level: int = POSITION,
        place: bool = True,
    ) -> np.ndarray:
        """The net force `(nodes, 4)`. Any weight also fills the matrix with that tangent."""
        system = self.system
        system.mass_weight, system.damping_weight = mass, damping
        system.stiffness_weight = system.state_weight = stiffness
        system.linearize = bool(mass or damping or stiffness)
        system.level, system.constraint_scale = level, 1.0
        self._do(_ASSEMBLE | _PLACE * place)
        return system.force

    def measure(self) -> None:
        """Work out the energies and outputs, after `assemble`."""
        self._do(_MEASURE)

    def bound(self) -> int:
        """Run the kernels that precede a step, and return their status."""
        return self._do(_BOUND)

    def commit(self) -> None:
        """Let the elements take the state of the last tangent into their history."""
        self._do(_COMMIT)
        self.system.q_start[:] = self.system.q

    def factor(self) -> None:
        self._do(_FACTOR)

    def solve(self, force: np.ndarray) -> np.ndarray:
        """The solution `(nodes, 4)` for the factored matrix; zero on nodes that are not free."""
        self._request.x = np.where(self.free[:, None], force, 0.0)
        self._do(_SOLVE)
        return self._request.x

    def move(self, shift: np.ndarray) -> None:
        """Turn the free rotations, and shift all other free nodes, by rows of `shift` `(nodes,
        4)`."""
        q, rotations = self.system.q, self.system.rotations
        np.add(q, shift, out=q, where=(self.free & self._additive)[:, None])
        if len(rotations):
            turned = quaternion_product(exponential_map(shift[rotations, :3]), q[rotations])
            q[rotations] = turned / np.linalg.norm(turned, axis=1, keepdims=True)

    def matrix(self) -> "csr_array":
        """The assembled matrix, with three rows and columns for each node, free or not."""
        from scipy.sparse import coo_array

        *places, values = self.entries()
        return coo_array((values, tuple(places)), (3 * len(self.kinds),) * 2).tocsr()

    def entries(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows, the columns and the values of those of its entries that are not zero."""
        matrix = self.system.matrix
        earlier = np.repeat(matrix.order, np.diff(matrix.start))
        rows = np.concatenate([matrix.order, earlier, matrix.later])
        columns = np.concatenate([matrix.order, matrix.later, earlier])
        values = matrix.blocks[1 : matrix.used, :, :3]
        slot, column, row = np.nonzero(values)
        return 3 * rows[slot] + row, 3 * columns[slot] + column, values[slot, column, row]

    def diagonal(self) -> np.ndarray:
        """The diagonal `(nodes, 3)` of the matrix; after `factor`, one over each pivot."""
        order = self.system.matrix.order
        diagonal = np.zeros((len(self.kinds), 3))
        diagonal[order] = self.system.matrix.blocks[1 : 1 + len(order)].diagonal(0, 1, 2)
        return diagonal

    def by_node(self, attribute: str) -> np.ndarray:
        """An attribute of `NodeRange`, for each node."""
        ranges = self.builder.ranges
        return np.repeat([getattr(r, attribute) for r in ranges], [len(r.nodes) for r in ranges])

    def sizes(self) -> np.ndarray:
        """By node: the length in m, the 1 rad or the scale that its errors are judged by."""
        # Nothing gives a lone mass a length. Its motion then sets the scale, up to a metre.
        return np.where(np.isinf(sizes := self.by_node("size")), 1.0, sizes)

    def owner(self, node: int) -> str:
        """The component that a node belongs to."""
        return self.builder.range_of(node).owner

    def non_finite_element(self) -> str | None:
        """The first element whose own forces or tangent are not finite, described, if any."""
        system, loads = self.system, self.system.loads
        try:
            for row in loads:
                system.loads = row[None]
                broken = ~np.isfinite(self.assemble(1.0, 1.0, 1.0, place=False)).all(axis=1)
                batch = next(batch for batch in self.batches if batch.address == row[1])
                faults = broken[batch.nodes[: batch.count]].sum(axis=1)
                faults += ~np.isfinite(system.matrix.blocks[batch.slots]).all(axis=(1, 2, 3))
                if faults.any():
                    return self._describe(batch, int(faults.argmax()))
        finally:
            system.loads = loads
        return None

    def _describe(self, batch: Batch, row: int) -> str:
        element, parts = self.builder.batches[batch]
        part = next((part for part in parts if row < part.rows.stop), parts[-1])
        return f"{part.owner} ({element.name} {row - part.rows.start})"

    def _do(self, tasks: int) -> int:
        self._request.tasks = tasks
        if not (status := _serve(self.system, self._request)):
            raise SolverError(f"An element's kernel failed at t = {self.system.time:g} s.")
        return status

    @property
    def coordinates(self) -> np.ndarray:
        """A mask of the free nodes that are no multipliers."""
        return self.free & self._moving

    @property
    def dofs(self) -> np.ndarray:
        """A mask `(nodes, 3)` of the degrees of freedom: no states, and no unused unknowns."""
        in_use = np.arange(3) < self.by_node("width")[:, None]
        return in_use & (self.coordinates & (self.kinds != STATES))[:, None]

    def instances(self) -> list[Instances]:
        return [part for _, parts in self.builder.batches.values() for part in parts]
