"""The laws of `hydrodynamics` on an element's nodes, in the flow that `elements.flow` samples."""

from typing import Any, NamedTuple

import sympy as sp

from femrigid.symbolic.hydrodynamics import (
    Section,
    line_inertia,
    line_load,
    line_shares,
    quadratic_drag,
)
from femrigid.symbolic.law import FullLaw, Inputs, Port


class Flow(NamedTuple):
    """The water at a point."""

    velocity: sp.Matrix
    acceleration: sp.Matrix
    depth: Any  # of the point, under the surface above it


def uniform_flow(inputs: Inputs, position: sp.Matrix, _: int) -> Flow:
    """A current that is the same everywhere, under a level surface."""
    depth = inputs.symbol("surface", "batch.surface") - position[2]
    return Flow(inputs.column("current", "batch.current[0]"), sp.zeros(3, 1), depth)


def sampled_flow(inputs: Inputs, position: sp.Matrix, column: int) -> Flow:
    """The flow near the probe that this column of `batch.signals` names, to first order."""
    row = f"batch.samples[batch.signals[i, {column}]]"
    names = "place", "u", "u_along", "u_up", "du", "du_along", "du_up", "level"
    place, u, u_along, u_up, du, du_along, du_up, level = (
        inputs.column(f"{name}{column}", f"{row}[{k}]") for k, name in enumerate(names)
    )
    shift, heading = position - place, inputs.column("heading", "batch.heading[0]")
    along, up = heading[0] * shift[0] + heading[1] * shift[1], shift[2]
    return Flow(
        u + u_along * along + u_up * up,
        du + du_along * along + du_up * up,
        level[0] + level[1] * along - position[2],
    )


def segment_law(flow: Any) -> tuple[Inputs, FullLaw]:
    """Each half of a segment moves with its own end, and lies along the chord."""
    inputs = Inputs()
    ends = inputs.point(), inputs.point()
    rest, diameter = inputs.signal("rest"), inputs.parameter("diameter")
    section = Section(*inputs.parameters(" ".join(Section._fields)))
    nodes = inputs.nodes
    chord = nodes[1].q - nodes[0].q
    direction = chord / sp.sqrt(chord.dot(chord))
    waters = [flow(inputs, node.q, k + 1) for k, node in enumerate(nodes)]
    *shares, sunk = line_shares(waters[0].depth, waters[1].depth, rest, diameter)
    forces, kinetic = {}, 0
    for k, (node, water, share) in enumerate(zip(nodes, waters, shares, strict=True)):
        slip = water.velocity - node.v
        force, *added = line_load(
            direction, rest / 2, slip, water.acceleration, share, section, inputs.gravity
        )
        forces[ends[k]] = force - line_inertia(direction, added[0], added[1], node.a)
        speed = measured_velocity(inputs, k)
        kinetic += speed.dot(line_inertia(direction, added[0], added[1], speed)) / 2
    middle = (shares[0] * nodes[0].q + shares[1] * nodes[1].q) / 2
    stored = section.displaced * rest * buoyant_potential(inputs, sunk, middle)
    return inputs, FullLaw(forces=forces, stored=stored, kinetic=kinetic)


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
