"""The one sparse system, as SciPy matrices."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from femrigid.analysis.setup import prepare, stepper_for
from femrigid.components.model import Model
from femrigid.engine.assembled import AssembledSystem
from femrigid.errors import UnknownName
from femrigid.results.state import State
from femrigid.spatial import rigid_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Assembly:
    """`mass @ a + constraints.T @ λ = force`, with `constraints @ v = 0` where nothing is driven.

    The n coordinates are, in world axes: x, y, z of each free point, which for a body is its
    centre of mass, and a small turn about x, y, z for each body. A fixed or attached end of a line
    has none of its own. A winch that a tension drives has one: the length paid out.

    Attributes
    ----------
    mass, damping, stiffness : (n, n). The last two are the derivatives of
        `mass @ a + constraints.T @ λ - force` by velocity and by position, at the state's own
        accelerations and constraint forces. So `stiffness` has the part that tension gives.
    constraints : (m, n), the gradient of each constraint.
    force : (n,), N and N·m: all but `mass @ a` and the constraint forces.
    """

    mass: "csr_array"
    damping: "csr_array"
    stiffness: "csr_array"
    constraints: "csr_array"
    force: np.ndarray
    _dofs: dict[Any, np.ndarray] = field(repr=False)

    def dofs(self, component: Any) -> np.ndarray:
        """The indices of the coordinates of a component, or of the one with this name."""
        if component not in self._dofs:
            raise UnknownName(f"The model has no component {component!r}.")
        return self._dofs[component]


def assemble(model: Model, state: State | None = None) -> Assembly:
    """The `Assembly` that the solver works on: its sparse matrices and its force.

    They are those at the start of `model`, or in `state`, such as an equilibrium.
    """
    context = prepare(model, state)
    assembled, system = context.assembled, context.assembled.system
    for _ in stepper_for(context, "implicit").run(np.array([system.time])):
        pass
    mass, damping, stiffness = tangents(assembled)
    keep = np.flatnonzero(assembled.dofs)
    constraints = mass[constraint_rows(assembled, mass)][:, keep]
    system.a[assembled.free] = 0.0
    force = assembled.assemble()[:, :3].ravel()[keep]

    places = np.where(assembled.dofs, np.cumsum(assembled.dofs).reshape(-1, 3) - 1, -1)
    owned: dict[str, list[int]] = {}
    for nodes in context.builder.ranges:
        own = places[nodes.nodes]
        owned.setdefault(nodes.owner, []).extend(own[own >= 0])
    dofs: dict[Any, np.ndarray] = {}
    for component, name in model._names.items():
        dofs[component] = dofs[name] = np.array(owned.get(context.label(component), []), int)
    matrices = (matrix[keep][:, keep] for matrix in (mass, damping, stiffness))
    return Assembly(*matrices, constraints, force, dofs)  # type: ignore[call-arg]


def constraint_rows(assembled: AssembledSystem, mass: "csr_array") -> np.ndarray:
    """The rows of multipliers that hold something, without those that pad them to three."""
    coordinates = np.repeat(assembled.coordinates, 3)
    return np.flatnonzero(~coordinates & (abs(mass) @ coordinates > 0))


def tangents(assembled: AssembledSystem) -> tuple["csr_array", "csr_array", "csr_array"]:
    """The exact M, C and K, with three rows for each node. M also holds the constraints.

    The velocity and acceleration of a point on a spinning body depend on the body's turn and
    spin. Newton's method can do without those terms, so they are added only here.
    """
    system = assembled.system

    def matrix(*weights: float) -> "csr_array":
        assembled.assemble(*weights, place=False)
        return assembled.matrix()

    def through(levers: np.ndarray, *weights: float) -> "csr_array":
        system.levers[:] = 0.0
        without = matrix(*weights)
        system.levers[:, :, :3] = levers.mT
        return (matrix(*weights) - without) * np.repeat(assembled.coordinates, 3)[:, None]

    assembled.place()
    mass, damping, stiffness = matrix(1, 0, 0), matrix(0, 1, 0), matrix(0, 0, 1)
    turns = system.dependents[:, 2]
    if (turns >= 0).any():
        arm, spin, gain = map(_skew, (system.arms, system.v[turns], system.a[turns]))
        damping += through(arm @ spin - 2 * spin @ arm, 1, 0, 0)
        stiffness += through(-spin @ arm, 0, 1, 0) + through(-(gain + spin @ spin) @ arm, 1, 0, 0)
        assembled.place()
    return mass, damping.tocsr(), stiffness.tocsr()


def _skew(vectors: np.ndarray) -> np.ndarray:
    return -rigid_map(vectors[:, :3])[..., 3:]
