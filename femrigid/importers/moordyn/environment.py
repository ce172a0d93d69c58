"""The water and the seabed of a MoorDyn file, where the model has none of its own."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.floor.floor import Floor
from femrigid.components.model import Model
from femrigid.components.water.water import Water
from femrigid.importers.moordyn import files
from femrigid.importers.moordyn.kinematics import SWITCHES, read_kinematics
from femrigid.importers.moordyn.options import Options
from femrigid.importers.moordyn.tables import Point
from femrigid.importers.moordyn.text import named_file

_GRIDS = {"bathymetry": files.bathymetry, "seafloorfile": files.seafloor}


class Environment:
    """`heights` are the points' z in the world, with NaN for one on the seabed.

    Attributes
    ----------
    ground : the seabed, also if the file gives it no stiffness.
    components : those to add.
    """

    def __init__(
        self,
        file: str,
        options: Options,
        model: Model,
        depth: float | None,
        points: list[Point],
        heights: np.ndarray,
        prefix: str,
    ) -> None:
        self._file, self._options, self._points, self._heights = file, options, points, heights
        water, own = model.water, next((part for part in model if isinstance(part, Floor)), None)
        if water and water.depth and not (depth or options.depth):
            depth = water.depth - water.surface
        self.ground = own or self._seabed(depth, f"{prefix}seabed")
        self.components: list[Any] = []
        if options.density and not water:
            mean = -self.ground.height if self.ground.height < 0 else None
            settings = {"density": options.density, "depth": mean, **read_kinematics(file, options)}
            self.components.append(Water(**settings, superpose=True, name=f"{prefix}water"))
            self.components[0]._from_file = True
        if options.stiffness and not own:
            self.components.append(self.ground)
        self._note_overruled(model, own, depth)

    def _seabed(self, depth: float | None, name: str) -> Floor:
        options = self._options
        settings: Any = {"friction": options.friction, "axial_friction": options.friction_along}
        settings |= {"stiffness": options.stiffness or None, "damping": options.damping}
        grids = [(options.rows[key], read) for key, read in _GRIDS.items() if key in options.rows]
        if not grids:
            return Floor(-self._depth(depth), **settings, name=name)
        (row, read), *others = grids
        if others:
            raise others[0][0].error(f"line {row.line} gives the seabed too. Keep one.")
        if depth:
            checks.warn(f"{row.place}: the seabed is a grid, so depth={depth:g} is not used.")
        grid = read(named_file(row, row.word("value"), self._file))
        return Floor.from_grid(*grid, **settings, name=name)

    def _depth(self, given: float | None) -> float:
        """MoorDyn-C lowers the seabed to the lowest point. OpenFAST leaves that point buried."""
        depth, heights = given or self._options.depth, np.append(self._heights, 0.0)
        lowest, index = -float(np.nanmin(heights)), np.nanargmin(heights)
        where = f"{lowest:g} m, the depth of point{index + 1}" if lowest > 0 else "z = 0"
        remedy = "Give depth= to load_moordyn, or the option WtrDpth."
        if not depth:
            for k in np.flatnonzero(np.isnan(heights))[:1]:
                raise self._points[k].row.error(f"Z is the seabed's, which has no depth. {remedy}")
            checks.warn(
                f"{self._file} gives no water depth, so the seabed is put at {where}. {remedy}"
            )
        elif given or self._options.openfast:
            return depth
        elif lowest > depth * (1 + 1e-9):
            checks.warn(f"{self._file}: the seabed is lowered from {depth:g} m to {where}.")
        return max(depth, lowest)

    def note_buried(self, places: np.ndarray) -> None:
        """A buried anchor may be meant, or the depth may be wrong."""
        under = self.ground.height_at(places[:, 0], places[:, 1]) - places[:, 2]
        if under.max(initial=0) > 1e-3 * abs(self.ground.height) + 1e-9:
            checks.warn(
                f"{self._points[under.argmax()].row.place}: point{under.argmax() + 1} lies "
                f"{under.max():.3g} m under the seabed, which will push its line up."
            )

    def _note_overruled(self, model: Model, floor: Any, depth: float | None) -> None:
        """Name what the file states, where the model has something else."""
        options, water, stands = self._options, model.water, {}
        uniform = isinstance(model.gravity, np.ndarray)
        stands["gravity"] = -model.gravity[2] if uniform else None
        if water:
            stands |= {"density": water.density, **dict.fromkeys(SWITCHES)}
        if floor:
            names = "stiffness", "damping", "friction"
            stands |= {name: getattr(floor, name) for name in names}
            stands |= {"depth": -floor.height, "friction_along": floor.axial_friction}
            stands |= {} if floor._relief else dict.fromkeys(_GRIDS)
        differ = [
            f"{row.word('value')} {row.word('name')} (line {row.line})"
            for key, row in options.rows.items()
            if key in stands and stands[key] != getattr(options, key, "a file")
        ]
        if floor and depth and depth != -floor.height and not (water and water.depth == depth):
            differ.append(f"depth={depth:g}")
        if differ:
            checks.warn(
                f"{self._file}: the model keeps its own gravity, water and floor, so this is not "
                f"used: {', '.join(differ)}."
            )
