"""The floor: the seabed, or the ground."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._checks import Checked
from femrigid._pickles import public
from femrigid.components.base import Component
from femrigid.components.contact.penalty import zero_to_one
from femrigid.components.context import BuildContext
from femrigid.components.floor.build import FloorBuild
from femrigid.components.model import Model
from femrigid.errors import ModelError
from femrigid.results.floors import grid_height


@public
class Floor(Component):
    """Ground that carries every line, point mass and body. It is level, unless made `from_grid`.

    It never pulls. A line's node is pushed once its centre is under the floor, so an anchor may lie
    on it. A point mass stays its `radius` off. A body rests on its mesh, or without one on its
    centre of mass; the result `overlap`, m, is the deepest that any body presses in.

    Parameters
    ----------
    height : m, along the world's z. For a grid it is the mean, and a change moves the whole grid.
    friction : Coulomb's coefficient, for sticking and sliding alike.
    axial_friction : the coefficient along a line. `friction` then holds across it, and for points
        and bodies. In between, the limit is an ellipse.
    restitution : Newton's coefficient for point masses and bodies, from 0 to 1: the speed of a
        rebound over that of its impact.
    stiffness : Pa/m, on a line's diameter × length. By default, each line's own weight presses it
        in by a thousandth of its diameter, or of a tenth of a segment if that is more.
    damping : Pa·s/m, on the same area; critical by default.
    """

    _stage = 0
    height = Checked(checks.number)
    friction = Checked(checks.non_negative)
    axial_friction = Checked(checks.optional(checks.non_negative), None)
    restitution = Checked(zero_to_one, 0.0)
    stiffness = Checked(checks.optional(checks.positive))
    damping = Checked(checks.optional(checks.non_negative))
    # x, y, and the heights less their mean.
    _relief: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def __init__(
        self,
        height: float,
        *,
        friction: float = 0,
        axial_friction: float | None = None,
        restitution: float = 0,
        stiffness: float | None = None,
        damping: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name)
        self.height, self.friction, self.restitution = height, friction, restitution
        self.stiffness, self.damping, self.axial_friction = stiffness, damping, axial_friction

    @classmethod
    def from_grid(cls, x: ArrayLike, y: ArrayLike, heights: ArrayLike, **options: Any) -> "Floor":
        """A floor that is bilinear over a grid, and keeps the height of its edges beyond them.

        It pushes along its normal, by the depth along that normal.

        Parameters
        ----------
        x, y : (nx,) and (ny,), m, world axes. Both must rise, in steps that may differ.
        heights : (nx, ny), m. `heights[i, j]` is the z at `x[i]`, `y[j]`, so a depth is negative.
        options : those of `Floor`.
        """
        x, y = _rising(x, "Floor.from_grid: x"), _rising(y, "Floor.from_grid: y")
        remedy = f"Give finite numbers of shape {len(x), len(y)}, with a row for each x."
        z = checks.array(heights, "Floor.from_grid: heights", (len(x), len(y)), remedy)
        shares = [np.gradient(np.pad(at, 1, "edge"))[1:-1] + (len(at) == 1) for at in (x, y)]
        floor = cls(np.average(z, weights=np.outer(*shares)) if np.ptp(z) else z[0, 0], **options)
        if np.ptp(z):
            floor._relief = x, y, z - floor.height
        return floor

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The floor's z in m, at x and y in m, which broadcast."""
        x, y = (
            checks.array(at, f"{self.label}: {name}", np.shape(at), "Give finite numbers.")
            for name, at in (("x", x), ("y", y))
        )
        return self.height + grid_height(self._relief, x, y)

    @property
    def _has_friction(self) -> bool:
        return bool(self.friction or self.axial_friction)

    def _join(self, model: Model) -> None:
        if other := next((part for part in model if isinstance(part, Floor)), None):
            raise ModelError(
                f"{self.label}: the model already has {other.label}, at {other.height:g} m. "
                "Change that one, or add an Obstacle."
            )

    def _build(self, context: BuildContext) -> None:
        FloorBuild(context, self)


def _rising(value: Any, what: str) -> np.ndarray:
    values = checks.array(value, what, (-1,), "Give a row of finite numbers.")
    if not len(values) or (np.diff(values) <= 0).any():
        raise checks.refuse(what, value, "Give values that rise, and order the heights to match.")
    return values
