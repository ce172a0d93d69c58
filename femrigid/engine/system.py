"""What the engine and the elements share: the system's arrays, and batches of elements.

Every node has three unknowns. A *point* has a position, a *rotation* has a unit quaternion, and a
*multiplier* has three constraint forces. A rigid body is a point and a rotation. A node may also
hold *generalized coordinates*, which move as a point's do but are no place in space, or
*first-order states* x, with x in `q` and its rate in `a`.

A node is *free*, *prescribed* (moved by a `drive` kernel, or not at all), or *dependent*: a point
that moves with another point and, at the end of an arm, with a rotation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from femrigid._numba.structs import Compiled, FloatRows, Floats, IntRows, Ints, Mats, Struct, Vecs
from femrigid._numba.threads import WorkerThread
from femrigid.engine.linalg.block_lu import Matrix

# What a kernel returns. REBUILD asks for a call of `Batch.rebuild` before the next step.
FAILED, OK, REBUILD = 0, 1, 2

# What the residual of a constraint holds: the constraint itself, or a time derivative.
POSITION, VELOCITY, ACCELERATION = 0, 1, 2


# When an `event` kernel runs, in a step. WITHIN it the state is less exact; AFTER, it is accepted.
BEFORE, WITHIN, END, AFTER = range(4)

# Node 0 is a point fixed at the world's origin, and node 1 a rotation fixed at the identity.
GROUND, UPRIGHT = 0, 1


class System(Struct):
    """The state of all nodes at one instant, in SI units and world axes."""

    time: float
    # Points are stored relative to a reference, so that distance from the origin costs no digits.
    reference: Vecs  # (3,): its position, velocity and acceleration
    gravity: Vecs  # (1,): the uniform field
    q: Vecs  # position, or quaternion
    v: Vecs  # velocity, or angular velocity
    a: Vecs  # acceleration, angular acceleration, or a multiplier's value
    rotation: Mats  # of each rotation node: body axes to world axes
    signals: Vecs  # value, rate and second derivative of each signal at `time`

    # A `load` kernel adds each node's net force or torque, inertia included, to `force`. For a
    # multiplier it adds -constraint_scale times the constraint's derivative of order `level`.
    force: Vecs
    level: int
    constraint_scale: float
    # If `linearize`, it also adds -d(force)/dq, /dv and /da, times these weights, to
    # matrix.blocks. A multiplier counts as an acceleration, and its row is mass_weight * dg/dq.
    linearize: int
    stiffness_weight: float
    damping_weight: float
    mass_weight: float
    state_weight: float  # in place of the first, for a first-order state
    matrix: Matrix

    # A `measure` kernel adds to these.
    kinetic: float
    potential: float
    work: float  # done on the system by sources that count in the energy balance

    # A `bound` kernel may shorten `reach`, the longest next step. For a jump in a signal it
    # lowers `stop` to the last instant before the jump, and sets `resume` to the first after.
    reach: float
    stop: float
    resume: float

    # `load`, `check` and `commit` kernels may look back at the start of the step.
    step: float  # time since then; 0 when no step is under way
    inner_stage: int  # whether a later stage of this step follows
    settled: int  # whether the nodes have hardly moved since the last `load` of a stage
    q_start: Vecs
    v_start: Vecs
    error: float  # a `check` kernel may raise it; above 1 the step is tried again, shorter
    # A fused batch's `scatter` kernel may change these, in J.
    energy_drift: float  # the energy that the errors of this macro step have made
    energy_excess: float  # that of all steps, less what has been taken out again
    reference_energy: float  # all the energy of what took it
    # For semi-implicit steps: a fused batch's `gather` may shorten the first, and its
    # `scatter` may raise the second.
    semi_implicit_reach: float
    load_error: float  # as a fraction of what is allowed
    position_weight: float  # s²: of a change of acceleration in the position

    moment: int  # at which an `event` kernel runs

    nonsmooth: int  # whether any element is
    worker: WorkerThread  # for a kernel's own long loops

    # The rest is the engine's own.
    points: Ints  # the free nodes of each kind; these include generalized coordinates
    states: Ints
    rotations: Ints
    multipliers: Ints
    all_rotations: Ints
    dependents: IntRows  # node, the point that carries it, the rotation or -1
    offsets: Vecs  # of each dependent node, in the axes of its rotation
    arms: Vecs  # the same in world axes
    levers: Mats  # d(position)/d(turn)
    twists: Ints  # the diagonal block of each dependent node's rotation
    folds: IntRows  # a scratch block, the dependent node of its row and column or -1, four targets
    regularized: IntRows  # multiplier, its diagonal block, and its run of `holds`
    holds: IntRows  # a node that it holds, the block of dg/dq, that node's diagonal block
    loops: int  # whether any constraint may be redundant
    regularization_weights: Floats  # by node
    regularization: float  # as a fraction of the mobility of what a constraint holds
    precision: Floats  # by node: 1 / (allowed error)²
    impulses: Floats  # by multiplier: the largest that a jump in a velocity has put on it
    event_values: Floats  # of all batches
    armed: Ints  # whether each of those counts
    drives: IntRows  # for each phase: the address of a kernel and of its batch
    loads: IntRows
    measures: IntRows
    bounds: IntRows
    checks: IntRows
    commits: IntRows
    events: IntRows


class Batch(Struct):
    """All the instances of one element. A subclass adds what its kernels need."""

    count: int
    nodes: IntRows  # (count, width)
    slots: IntRows  # (count, width²): the blocks of the tangent, row by row
    parameters: FloatRows
    signals: IntRows  # rows of `System.signals`
    outputs: FloatRows  # written by `load` or `measure`, and stored with every frame
    history: Floats  # written by `measure` for a restart, and stored with every frame
    events: FloatRows  # written by `event`
    enabled: Ints  # by instance, if they are switchable; `load` and `measure` skip the others
    stale: int  # set by a kernel that returns REBUILD
    skip: int  # instances that the kernels of a divisible element leave out
    # The engine's own: see `partition`.
    kernel: int
    measure_kernel: int
    words: int
    separator: int
    separator_end: int


@dataclass(frozen=True, eq=False)
class Element:
    """A kind of element: its traits, and a compiled `(system, batch) -> int` for each phase.

    The solvers adapt to the traits alone, never to which phases an element has.
    """

    name: str
    load: Compiled | None = None  # forces and tangent, at every Newton iteration
    measure: Compiled | None = None  # energies and outputs, after `load` at every frame
    drive: Compiled | None = None  # signals and prescribed nodes, whenever the time changes
    bound: Compiled | None = None  # before a step
    check: Compiled | None = None  # after a step, before it is accepted
    commit: Compiled | None = None  # after it is accepted: the only phase that may write history
    # Writes the event functions. An event happens where one passes zero upward, and a step lands
    # where it is between 0 and 1: scale it by the error allowed. See `assembled.HandlesEvents`.
    event: Compiled | None = None
    load_few: Compiled | None = None  # as `load`, but quicker on one or two instances
    outputs: int = 0  # columns of `Batch.outputs`
    events: int = 0  # columns of `Batch.events`
    batch: type[Batch] = Batch

    # `load` starts at `Batch.skip`, cannot fail, and writes only to each instance's own nodes,
    # slots and rows. Two threads may then share a large batch.
    divisible: bool = False
    # Its force has hard corners, as an impact or a brake has. Newton's method then gives up sooner,
    # explicit steps go one at a time, and the static solver starts with dynamic relaxation.
    nonsmooth: bool = False
    # What in a batch the explicit method cannot run, such as "friction"; "" for nothing.
    implicit_only: Callable[[Any], str] = lambda batch: ""
    # Whether a batch's history is right only once a step is accepted. Steps then land on frames.
    needs_step_ends: Callable[[Any], Any] = lambda batch: False
    # About how many ns its `load` takes on a batch, if the size of that does not tell.
    cost: Callable[[Any], float] | None = None
    # Its nodes are two points and the multiplier that keeps their distance.
    holds_distance: bool = False
    # Its `load` reads the forces that all others have added.
    loads_last: bool = False

    @classmethod
    def generated(cls, module: ModuleType, **traits: Any) -> "Element":
        """The element whose kernels were generated from a symbolic law."""
        measure, few = (getattr(module, name, None) for name in ("measure", "load_few"))
        return cls(
            module.NAME,
            load=Compiled(module.load, System, Batch),
            load_few=few and Compiled(few, System, Batch),
            measure=measure and Compiled(measure, System, Batch),
            outputs=module.OUTPUTS,
            divisible=True,
            **traits,
        )

    def cost_of(self, batch: Batch) -> float:
        """Nominal ns for each iteration, from which the cost of each method is worked out."""
        if self.cost or not (self.load or self.drive):
            return self.cost(batch) if self.cost else 0.0
        size = batch.parameters.shape[1] + batch.signals.shape[1]
        return 10.0 + batch.count * batch.nodes.shape[1] * (6.0 + 2.5 * size)
