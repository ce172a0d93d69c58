"""The drag of air, by the laws of water. Coefficients here lack the density.

Every element's first node is the point at which `kernels` looks up the layer and the water's level.
"""

from typing import Any, NamedTuple

import sympy as sp

from femrigid.symbolic.codegen.printer import function, kernels, lane_kernels, module
from femrigid.symbolic.hydrodynamics import (
    Section,
    line_fractions,
    line_load,
    quadratic_drag,
    sphere_fraction,
)
from femrigid.symbolic.law import FullLaw, Inputs, Port
from femrigid.symbolic.mechanics import rigid_motion, span
from femrigid.symbolic.moments import centred, combined, mean_load, spreads_of

_DENSEST = 12  # the logarithm of a density in kg/m³, so that a wild iterate cannot overflow


class Air(NamedTuple):
    density: Any
    velocity: sp.Matrix
    level: Any  # the z of the water's surface


def air_at(inputs: Inputs, position: sp.Matrix) -> Air:
    """Takes the first parameters: a layer's logarithm of density at h = 0, its slope, the level."""
    intercept, slope, level = inputs.parameters("intercept slope level")
    radius, spin = (inputs.symbol(name, f"batch.{name}") for name in ("radius", "spin"))
    radial = sp.sqrt(position.dot(position)) - radius
    altitude = sp.Piecewise((radial, radius > 0), (position[2], True))
    velocity = inputs.vector_signal("wind") + sp.Matrix([0, 0, spin]).cross(position)
    return Air(sp.exp(sp.Min(_DENSEST, intercept + slope * altitude)), velocity, level)


def _dry(air: Air, position: sp.Matrix, radius: Any) -> Any:
    return 1 - sphere_fraction(air.level - position[2], radius)[0]


def half_segment_in_air() -> str:
    """Half of a segment moves with its own end, and lies along the chord."""
    inputs = Inputs()
    own, other = inputs.point(), inputs.point()
    air = air_at(inputs, own.position)
    other_level, diameter, normal, axial = inputs.parameters("other_level diameter normal axial")
    rest, none = inputs.signal("rest"), sp.zeros(3, 1)
    depths = air.level - own.position[2], other_level - other.position[2]
    dry, section = 1 - line_fractions(*depths, rest, diameter)[0], Section(0, normal, axial, 0, 0)
    direction, slip = span(own, other)[2], air.velocity - own.velocity
    force = air.density * line_load(direction, rest / 2, slip, none, dry, section, none)[0]
    return lane_kernels("air on segment", inputs, FullLaw(forces={own: force}))


def point_in_air() -> str:
    inputs = Inputs()
    point = inputs.point()
    air, (radius, drag) = air_at(inputs, point.position), inputs.parameters("size drag")
    force = quadratic_drag(drag * sp.ones(3, 1), air.velocity - point.velocity)
    law = FullLaw(forces={point: air.density * _dry(air, point.position, radius) * force})
    return kernels("air on point", inputs, law)


def body_in_air() -> str:
    """A body whose drag acts at one point, and which leaves the water as a sphere."""
    inputs = Inputs()
    body = inputs.frame()
    air, centre, drag, angular = _on_body(inputs, body)
    slip = _slip(air, body, centre)
    dry = _dry(air, body.position + body.rotation * centre, inputs.parameter("size"))
    law = _resisted(body, dry * air.density, centre, quadratic_drag(drag, slip), angular)
    return lane_kernels("air on body", inputs, law)


def hull_in_air() -> str:
    """A mesh's drag is spread over its dry volume: a share of the whole, with three spreads."""
    inputs = Inputs()
    body = inputs.frame()
    air, centre, drag, angular = _on_body(inputs, body)
    share, spreads = inputs.parameter("share"), [inputs.vector(f"spread{k}") for k in range(3)]
    slip, spin = _slip(air, body, centre), body.rotation.T * body.angular_velocity
    slips = [spin.cross(spread) for spread in spreads]
    mean, weighted = mean_load(lambda x: quadratic_drag(sp.ones(3, 1), slip + combined(slips, x)))
    for spread, load in zip(spreads, weighted, strict=True):
        angular += spread.cross(sp.diag(*drag) * load)
    law = _resisted(body, share * air.density, centre, sp.diag(*drag) * mean, angular)
    return lane_kernels("air on hull", inputs, law)


def dry_part() -> str:
    """The centre and the three spreads of a solid, from the upper triangle of its moments."""
    upper = {(j, k): sp.Symbol(f"m{j}{k}", real=True) for j in range(4) for k in range(j, 4)}
    moments, least = sp.Matrix(4, 4, lambda j, k: upper[min(j, k), max(j, k)]), sp.Symbol("least")
    _, centre, covariance = centred(moments, least)
    results = [x for vector in (centre, *spreads_of(covariance, least)) for x in vector]
    return module(function("spreads", [*upper.values(), least], results))


def _on_body(inputs: Inputs, body: Port) -> tuple[Air, sp.Matrix, sp.Matrix, sp.Matrix]:
    """The air; and in body axes the centre of drag, its coefficients, and the angular drag."""
    air = air_at(inputs, body.position)
    centre, drag, angular = map(inputs.vector, ("centre", "drag", "angular"))
    return air, centre, drag, quadratic_drag(angular, body.rotation.T * body.angular_velocity)


def _slip(air: Air, body: Port, centre: sp.Matrix) -> sp.Matrix:
    velocity = rigid_motion(body.velocity, body.angular_velocity, body.rotation * centre)
    return body.rotation.T * (velocity - air.velocity)


def _resisted(body: Port, factor: Any, arm: sp.Matrix, force: sp.Matrix, couple: Any) -> FullLaw:
    return FullLaw(
        forces={body: -factor * (body.rotation * force)},
        torques={body: -factor * (body.rotation * (arm.cross(force) + couple))},
    )


GENERATED = [half_segment_in_air, point_in_air, body_in_air, hull_in_air, dry_part]
