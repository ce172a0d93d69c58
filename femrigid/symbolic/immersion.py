"""The laws of `hydrodynamics` on points and bodies, in the flow that `elements.flow` samples."""

from typing import Any, NamedTuple

import sympy as sp

from femrigid.symbolic.hydrodynamics import quadratic_drag
from femrigid.symbolic.law import FullLaw, Inputs, Port


class Flow(NamedTuple):
    """The water at a point."""

    velocity: sp.Matrix
    acceleration: sp.Matrix
    depth: Any  # of the point, under the surface above it


def sampled_flow(inputs: Inputs, position: sp.Matrix) -> Flow:
    """The flow near the element's probe, to first order."""
    row = "batch.samples[batch.signals[i, 0]]"
    names = "place", "u", "u_along", "u_up", "du", "du_along", "du_up", "level"
    place, u, u_along, u_up, du, du_along, du_up, level = (
        inputs.column(name, f"{row}[{k}]") for k, name in enumerate(names)
    )
    shift, heading = position - place, inputs.column("heading", "batch.heading[0]")
    along, up = heading[0] * shift[0] + heading[1] * shift[1], shift[2]
    return Flow(
        u + u_along * along + u_up * up,
        du + du_along * along + du_up * up,
        level[0] + level[1] * along - position[2],
    )


def body_law(
    inputs: Inputs, body: Port, centre: sp.Matrix, water: Flow, share: Any, lift: Any, stored: Any
) -> FullLaw:
    """Drag and added mass along body axes, and a force `lift`, at `centre` in those axes."""
    drag, added, angular_drag = (inputs.vector(name) for name in ("drag", "added", "angular"))
    point, turn = inputs.nodes
    axes, arm = turn.q, turn.q * centre
    velocity = point.v + turn.v.cross(arm)
    acceleration = point.a + turn.a.cross(arm) + turn.v.cross(turn.v.cross(arm))
    own = quadratic_drag(drag, axes.T * (water.velocity - velocity))
    own += sp.diag(*added) * (axes.T * (water.acceleration - acceleration))
    force = share * (axes * own) + lift
    torque = arm.cross(force) - share * (axes * quadratic_drag(angular_drag, axes.T * turn.v))
    speed = axes.T * (measured_velocity(inputs, 0) + measured_velocity(inputs, 1).cross(arm))
    kinetic = share * speed.dot(sp.diag(*added) * speed) / 2
    return FullLaw(forces={body: force}, torques={body: torque}, stored=stored, kinetic=kinetic)


def measured_velocity(inputs: Inputs, node: int) -> sp.Matrix:
    """A velocity under another name: an energy written in it is counted, and gives no force.

    Morison's added mass resists acceleration only. The rate of its momentum would hold more.
    """
    return inputs.column(f"speed{node}", f"v[n{node}]")


def buoyant_potential(inputs: Inputs, sunk: Any, moment: sp.Matrix) -> Any:
    """J/kg displaced, from the mean depth under water, and the share times the position."""
    g = inputs.gravity
    return g[0] * moment[0] + g[1] * moment[1] - g[2] * sunk
