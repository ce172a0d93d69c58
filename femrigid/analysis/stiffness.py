"""The stiffness that a body or a point feels, once everything else has settled again."""

from contextlib import suppress
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.assembly import constraint_rows
from femrigid.analysis.catenary import Touchdowns
from femrigid.analysis.equilibrium import at_equilibrium
from femrigid.analysis.refinement import refined
from femrigid.analysis.vibration import for_small_motions
from femrigid.components.base import Component
from femrigid.components.bodies.bodies import Body
from femrigid.components.bodies.points import DrivenPoint, PointMass
from femrigid.components.context import BuildContext
from femrigid.components.flexible.flexible import Interface
from femrigid.components.model import Model
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import STATES, Site
from femrigid.errors import ModelError, SolverError
from femrigid.results.state import State
from femrigid.spatial import rigid_map, rotation_matrix

# In a pendulum's stiffness, this much holds what nothing else does, such as a line that lies loose.
_SHIFT = 1e-9
# In the compliance of the stiffest part, this much keeps redundant constraints from being singular.
_COMPLIANCE = 1e-10
_BROKEN = 1e-4  # as a fraction of the motion: constraints that give way so far forbid it


def stiffness(
    model: Model, body: Any, *, state: State | None = None, dynamic: bool = False
) -> np.ndarray:
    """Minus the derivative of the loads on a body or a point by its motion, about an equilibrium.

    Everything else settles again, and what friction holds sticks. A line that leaves a floor counts
    as a continuous one, so its stiffness does not jump as each node lifts off.

    Parameters
    ----------
    body : a body or a point, driven or free, or its name. A free one adds its own weight and
        buoyancy.
    state : an equilibrium of the model. By default it is found.
    dynamic : take the dynamic stiffness of viscoelastic ropes, as for the periods of waves.

    Returns
    -------
    (6, 6), in N, m and rad, world axes. The rows are the force, and the torque about the body's
    origin; the columns are a shift of that origin, and a small turn. For a point, (3, 3).

    Raises
    ------
    ModelError : if `state` is no equilibrium, or if joints or links hold the body rigidly.
    """
    checks.instance(Model, "a Model")(model, "model")
    checks.flag(dynamic, "stiffness: dynamic")
    body = _target(model, body)
    context, _ = at_equilibrium(model, True, "stiffness", state)
    site, own = _nodes(context, body)
    touchdowns = Touchdowns(context, own)
    if finer := refined(context, touchdowns.coarseness):
        context = finer
        site, own = _nodes(context, context.model[model._names[body]])  # type: ignore[index]
        touchdowns = Touchdowns(context, own)
    for_small_motions(context)

    assembled = context.assembled
    unknown = assembled.free[:, None] & (np.arange(3) < assembled.by_node("width")[:, None])
    unknown[own] = False
    if dynamic:
        unknown[assembled.kinds == STATES] = False
    unknown[touchdowns.inner_nodes] = False
    # Prescribed nodes have no rows until they are free. Nothing is placed, so they stay put.
    assembled.free[[*own, *touchdowns.carriers]] = True
    assembled.build_pattern()
    assembled.assemble(mass=1.0, place=False)
    mass = assembled.matrix()
    assembled.assemble(stiffness=1.0, place=False)
    tangent = touchdowns.corrected(assembled.matrix())

    kept = (3 * np.array(own)[:, None] + np.arange(3)).ravel()
    found = _condensed(assembled, tangent, mass, kept, unknown.ravel(), body.label)
    if site.rotation < 0:
        return found
    # A free body's point is its centre of mass, and the loads on it balance.
    arm = rotation_matrix(assembled.system.q[site.rotation]) @ site.offset
    from_origin = np.vstack([rigid_map(-arm), np.eye(6)[3:]])
    return from_origin.T @ found @ from_origin


def _target(model: Model, body: Any) -> Component:
    body = model[body] if isinstance(body, str) else body
    remedy = "a body, a PointMass or a DrivenPoint, or the name of one"
    checks.instance(Body | PointMass | DrivenPoint, remedy)(body, "stiffness: body")
    if body not in model:
        raise ModelError(f"stiffness: {body.label} is not in the model. Add it, or give its name.")
    return body


def _nodes(context: BuildContext, body: Component) -> tuple[Site, list[int]]:
    """The site of its origin, and its point and its rotation, if it has one."""
    site, label = context.parts(body), context.label(body)
    carrier = context.builder.sites.get(site.point, site)
    owner = context.assembled.owner(carrier.point)
    # An interface of a flexible body has nodes of its own, which that body made.
    if owner != label and not isinstance(body, Interface):
        raise ModelError(
            f"stiffness: {label} is fixed to {owner}, and cannot move alone. Give that instead."
        )
    return site, [node for node in site[:2] if node >= 0]


def _condensed(
    assembled: AssembledSystem,
    tangent: Any,
    mass: Any,
    kept: np.ndarray,
    unknown: np.ndarray,
    label: str,
) -> np.ndarray:
    """The Schur complement on the rows `kept`. Constraints come with the mass matrix."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import splu

    moving, holds = np.repeat(assembled.coordinates, 3), np.zeros(len(unknown), bool)
    holds[constraint_rows(assembled, mass)] = True
    holds &= unknown
    gradients = diags_array(1.0 * holds) @ mass @ diags_array(1.0 * moving)
    inner = np.flatnonzero(holds | (unknown & moving))
    if not len(inner):
        return tangent[kept][:, kept].toarray()

    sizes = assembled.sizes().repeat(3)
    gravity = np.linalg.norm(assembled.system.gravity) or 1e-3
    pendulum = abs(mass.diagonal()) * gravity / sizes[moving].max()
    own = (abs(tangent.diagonal()) + pendulum) * moving
    reach = abs(gradients) @ sizes
    compliance = _COMPLIANCE * reach**2 / ((own * sizes**2).max() or 1.0)
    shift = (_SHIFT * pendulum + 1e-15 * own) * unknown * moving
    whole = (tangent + gradients + gradients.T + diags_array(shift)).tocsr()
    rows, motion = whole[inner].tocsc(), np.zeros((len(unknown), len(kept)))
    motion[kept], motion[inner] = np.eye(len(kept)), np.nan
    # Beside a very soft part, the least compliance may be lost in rounding.
    for factor in 1, 1e3, 1e6:
        with suppress(RuntimeError):
            regular = rows[:, inner] - diags_array(factor * compliance[inner])
            motion[inner] = -splu(regular.tocsc()).solve(rows[:, kept].toarray())
            break
    if not np.isfinite(motion).all():
        raise SolverError(
            f"stiffness: with {label} held, the rest of the model has no single equilibrium. Look "
            "for something that nothing resists."
        )

    gaps = abs(gradients @ motion) * sizes[kept] / (reach[:, None] + 1e-300)
    if gaps.sum(axis=0).max() > _BROKEN:
        raise ModelError(
            f"stiffness: {assembled.owner(gaps.max(axis=1).argmax() // 3)} holds {label} rigidly, "
            "so its stiffness is infinite. Use a Spring or a Tether in its place, or see "
            "`assemble` for the matrices."
        )
    return whole[kept] @ motion
