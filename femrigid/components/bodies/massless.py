"""A body without mass, which joints hold: a tool's frame, or the cross between two hinges."""

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid.components.bodies.bodies import Body
from femrigid.components.bodies.pivot import PIVOT
from femrigid.components.capabilities import Mass, Volume
from femrigid.components.context import BuildContext
from femrigid.engine.builder import Site
from femrigid.mesh import Mesh
from femrigid.spatial import rotation_matrix

# Of the inertia nearby. Newton's method converges at this rate, and loses as many digits.
_PIVOT = 1e-8


class MasslessBody(Body):
    """Its settings and results are those of a `RigidBody` that are not about mass.

    `nearby` is the mass in kg, and the radius of gyration in m, of what it is joined to.
    """

    _massless, _load_order = False, 2  # loads must know of its nodes
    _starts_from = "body"
    mass = 0.0
    position = Checked(checks.vector)
    orientation = Checked(checks.quaternion)
    velocity = Checked(checks.vector)
    angular_velocity = Checked(checks.vector)

    def __init__(
        self,
        nearby: tuple[float, float],
        *,
        position: ArrayLike,
        orientation: ArrayLike,
        mesh: Mesh | None,
        name: str,
    ) -> None:
        super().__init__(name)
        self._nearby, self.position, self.orientation = nearby, position, orientation
        self.mesh, self.velocity, self.angular_velocity = mesh, (0, 0, 0), (0, 0, 0)

    def _build(self, context: BuildContext) -> Site:
        builder, (mass, gyration) = context.builder, self._nearby
        position, velocity, orientation, spin = (
            context.start(self, name, getattr(self, name))
            for name in ("position", "velocity", "orientation", "angular_velocity")
        )
        motion = [context.local(position)], context.local_velocity(velocity)
        (point,) = builder.points(*motion, size=10 * gyration).tolist()
        orientation = checks.quaternion(orientation, f"{builder.owner}: orientation")
        origin = Site(point, builder.rotation(orientation, spin * (context.regime == "motion")))
        builder.add(PIVOT, [[point], [origin.rotation]], _PIVOT * mass * np.c_[[1, gyration**2]])
        context.declare(self, Mass(point, 0.0, origin.rotation), Volume(origin))
        self._report(context, origin, mass=0.0)
        return origin

    def _pose(self, context: BuildContext) -> tuple[np.ndarray, np.ndarray]:
        return self.position, rotation_matrix(self.orientation)
