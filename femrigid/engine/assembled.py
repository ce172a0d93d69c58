"""A built model as one system, with the operations that Python calls on it."""

from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from femrigid._numba.structs import Compiled, Struct, Vecs, aligned
from femrigid._numba.threads import LARGE, WorkerThread
from femrigid.engine.assembly import assemble, decompose, measure, run, update_dependents
from femrigid.engine.builder import MULTIPLIER, ROTATION, Instances, SystemBuilder
from femrigid.engine.linalg.block_lu import LEAST_REGULARIZATION, solve
from femrigid.engine.partition import find_partition, load_in_halves, places
from femrigid.engine.sparsity import build_pattern
from femrigid.engine.system import GROUND, POSITION, Batch, System
from femrigid.errors import SolverError
from femrigid.spatial import exponential_map, quaternion_product

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PHASES = "drive", "load", "measure", "bound", "check", "commit"
_PLACE, _ASSEMBLE, _MEASURE, _FACTOR, _SOLVE, _BOUND = 1, 2, 4, 8, 16, 32


class Rebuilds(Protocol):
    """A batch whose kernels may return REBUILD."""

    def rebuild(self, assembled: "AssembledSystem") -> None:
        """Change nodes or parameters between steps."""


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
    return status


class AssembledSystem:
    """The arrays of a run. `free` may be changed between steps, followed by `build_pattern()`."""

    def __init__(self, builder: SystemBuilder) -> None:
        self.builder = builder
        counts = [len(node_range.nodes) for node_range in builder.ranges]
        self.kinds = np.repeat([node_range.kind for node_range in builder.ranges], counts)
        self.free = np.repeat([node_range.free for node_range in builder.ranges], counts)
        self.free[list(builder.sites)] = False
        self.system = self._new_system()
        self.outputs = self._fill_batches()
        self.batches = list(builder.batches)
        self._request = _Request()
        self.build_pattern()

    def build_pattern(self) -> None:
        """Plan the matrix again, after a change of free nodes or of a batch's nodes."""
        loaded = [batch for batch, (element, _) in self.builder.batches.items() if element.load]
        build_pattern(self.system, loaded, self.kinds, self.free)
        for batch in loaded:
            if batch.kernel:
                find_partition(batch, places(self.system, self.free))

    def rebuild(self) -> None:
        """Let the batches that asked for it change their nodes, then plan the matrix again."""
        for batch in self.batches:
            if batch.stale:
                batch.stale = False
                cast(Rebuilds, batch).rebuild(self)
        self.build_pattern()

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
        system.stiffness_weight = stiffness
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

    def factor(self) -> None:
        self._do(_FACTOR)

    def solve(self, force: np.ndarray) -> np.ndarray:
        """The solution `(nodes, 4)` for the factored matrix; zero on nodes that are not free."""
        self._request.x = np.where(self.free[:, None], force, 0.0)
        self._do(_SOLVE)
        return self._request.x

    def move(self, shift: np.ndarray) -> None:
        """Shift the free points, and turn the free rotations, by rows of `shift` `(nodes, 4)`."""
        q, points, rotations = self.system.q, self.system.points, self.system.rotations
        q[points] += shift[points]
        if len(rotations):
            turned = quaternion_product(exponential_map(shift[rotations, :3]), q[rotations])
            q[rotations] = turned / np.linalg.norm(turned, axis=1, keepdims=True)

    def matrix(self) -> "csr_array":
        """The assembled matrix, with three rows and columns for each node, free or not."""
        from scipy.sparse import coo_array

        matrix = self.system.matrix
        earlier = np.repeat(matrix.order, np.diff(matrix.start))
        rows = np.concatenate([matrix.order, earlier, matrix.later])
        columns = np.concatenate([matrix.order, matrix.later, earlier])
        values = matrix.blocks[1 : matrix.used, :, :3]
        slot, column, row = np.nonzero(values)
        places = 3 * rows[slot] + row, 3 * columns[slot] + column
        return coo_array((values[slot, column, row], places), (3 * len(self.kinds),) * 2).tocsr()

    def diagonal(self) -> np.ndarray:
        """The diagonal `(nodes, 3)` of the matrix; after `factor`, one over each pivot."""
        order = self.system.matrix.order
        diagonal = np.zeros((len(self.kinds), 3))
        diagonal[order] = self.system.matrix.blocks[1 : 1 + len(order), range(3), range(3)]
        return diagonal

    def sizes(self) -> np.ndarray:
        """By node: the length in m, or the 1 rad, that its errors are judged by."""
        ranges = self.builder.ranges
        # Nothing gives a lone mass a length. Its motion then sets the scale, up to a metre.
        sizes = [node_range.size if np.isfinite(node_range.size) else 1.0 for node_range in ranges]
        return np.repeat(sizes, [len(node_range.nodes) for node_range in ranges])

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

    def _new_system(self) -> System:
        builder, count = self.builder, self.builder.count
        system = System(time=builder.time, reference=builder.reference, gravity=builder.gravity)
        system.regularization, system.worker = 1e4 * LEAST_REGULARIZATION, WorkerThread()
        system.q, system.v, system.a, system.force, system.q_start, system.v_start = aligned(
            6, count, 4
        )
        system.q[:] = np.concatenate([node_range.q for node_range in builder.ranges])
        system.v[:] = np.concatenate([node_range.v for node_range in builder.ranges])
        system.q[GROUND] = -builder.reference[0]
        system.q_start[:], system.v_start[:] = system.q, system.v
        system.all_rotations = np.flatnonzero(self.kinds == ROTATION)
        system.rotation = aligned(system.all_rotations[-1] + 1, 3, 4)
        system.signals = aligned(len(builder.signals), 4)
        system.signals[:, 0] = builder.signals

        sites = builder.sites
        dependents = [(node, site.point, site.rotation) for node, site in sites.items()]
        system.dependents = np.reshape(dependents, (-1, 3))
        system.offsets = np.reshape([(*site.offset, 0.0) for site in sites.values()], (-1, 4))
        system.arms, system.levers = aligned(len(sites), 4), aligned(len(sites), 3, 4)
        system.regularization_weights, system.precision = np.zeros(count), np.ones(count)
        system.regularization_weights[list(builder.regularization_weights)] = list(
            builder.regularization_weights.values()
        )
        system.loops = bool(system.regularization_weights.max() >= 1)
        for phase in _PHASES:
            kernels = ((getattr(element, phase), b) for b, (element, _) in builder.batches.items())
            table = [(kernel.address, batch.address) for kernel, batch in kernels if kernel]
            setattr(system, f"{phase}s", np.reshape(table, (-1, 2)))
        for batch, (element, _) in builder.batches.items():
            if element.divisible and element.load and batch.count >= LARGE:
                batch.kernel, batch.words = element.load.address, batch._size
                system.loads[system.loads[:, 1] == batch.address, 0] = load_in_halves.address
        return system

    def _fill_batches(self) -> np.ndarray:
        batches = self.builder.batches
        outputs = np.zeros(sum(b.count * element.outputs for b, (element, _) in batches.items()))
        first = 0
        for batch, (element, parts) in batches.items():
            for name in "nodes", "parameters", "signals":
                setattr(batch, name, np.concatenate([getattr(part, name) for part in parts]))
            width = element.outputs
            batch.outputs = outputs[first : first + batch.count * width].reshape(batch.count, width)
            for part in parts:
                part.outputs = slice(
                    first + part.rows.start * width, first + part.rows.stop * width
                )
            first += batch.count * width
        return outputs

    @property
    def coordinates(self) -> np.ndarray:
        """A mask of the free points and rotations."""
        return self.free & (self.kinds != MULTIPLIER)

    def instances(self) -> list[Instances]:
        return [part for _, parts in self.builder.batches.values() for part in parts]
