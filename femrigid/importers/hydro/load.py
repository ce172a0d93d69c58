"""From WAMIT's or Capytaine's files to a `HydroData`."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.components.bodies.rao import SAME_HEADING, Rao
from femrigid.components.potential_flow.data import (
    STANDARD_GRAVITY,
    HydroData,
    amounts_of,
    by_body,
    points_of,
)
from femrigid.errors import ModelError
from femrigid.importers.hydro.capytaine import NAMES, Dataset
from femrigid.importers.hydro.netcdf import read_netcdf
from femrigid.importers.hydro.wamit import ENDINGS, files_of, read_wamit
from femrigid.results.files import PathLike, as_path


def load_hydro(
    path: PathLike,
    *,
    length: float = 1,
    density: float = 1025,
    center: ArrayLike | None = None,
    volume: ArrayLike | None = None,
    center_of_buoyancy: ArrayLike | None = None,
    mass: ArrayLike | None = None,
    center_of_mass: ArrayLike | None = None,
    first_column: str = "period",
    mirror: bool = False,
) -> HydroData:
    """Read a Capytaine `.nc` file, or a WAMIT file and all others of its stem.

    Points are in the data's frame, in m. For coupled bodies, give a row for each.

    Parameters
    ----------
    path : a file. WAMIT's end in .1, .2, .3, .4, .7, .8, .9, .12d or .hst.
    length : m, WAMIT's ULEN.
    density : kg/m³ of the water, for WAMIT's files.
    center : (3,), the point whose motion the modes describe (XBODY); by default the origin.
    volume : m³ that the hull displaces.
    center_of_buoyancy : (3,); by default `center`.
    mass, center_of_mass : kg and (3,). They name a weight whose moment is in the file's stiffness,
        and is taken out. Capytaine 3 states its own.
    first_column : "period", or "omega" for WAMIT files that list angular frequencies.
    mirror : add the headings that follow from symmetry about y = 0.

    Raises
    ------
    ModelError : for a file that is cut off or inconsistent. It names the file and the row.
    """
    file = as_path(path, "load_hydro: path")
    length = checks.positive(length, "load_hydro: length")
    density = checks.positive(density, "load_hydro: density")
    first_column = checks.one_of("period", "omega")(first_column, "load_hydro: first_column")
    checks.flag(mirror, "load_hydro: mirror")
    points = {"center": center, "center_of_buoyancy": center_of_buoyancy}
    points["center_of_mass"] = center_of_mass
    given = {
        name: (points_of if name in points else amounts_of)(value, f"load_hydro: {name}")
        for name, value in {**points, "volume": volume, "mass": mass}.items()
        if value is not None
    }

    found = _read(file, length, density, first_column == "omega")
    count = found["added_mass"].shape[-1] // 6
    for name, value in given.items():
        by_body(value, count, (3,) * (name in points), f"load_hydro: {name}")
    if "center" in found and not np.allclose(given.pop("center", found["center"]), found["center"]):
        checks.warn(
            f"{file} has its modes about {found['center'].tolist()}, so center is not used. It "
            "only supplies that point where a file lacks it."
        )
    data = hydro_data(found | given, str(file))
    if mirror:
        _mirror(data, file)
    if data.stiffness is not None and not data.stiffness.any() and data._pierces_surface(0):
        checks.warn(
            f"{file}: the hydrostatic stiffness is all zeros, though the hull has a waterplane. "
            "Set the data's stiffness, or give the body a mesh for its buoyancy."
        )
    return data


def _read(file: Path, length: float, density: float, by_omega: bool) -> dict[str, Any]:
    if file.suffix.lower() == ".nc":
        return Dataset(read_netcdf(file, NAMES), str(file)).contents()
    files = files_of(file)
    if file.suffix.lower() in files or (files and file.suffix.lower() not in ENDINGS):
        return read_wamit(files, length, density, by_omega)
    if not file.exists():
        raise ModelError(f"{file} cannot be read: there is no such file. Check the path.")
    raise ModelError(
        f"{file} is of no kind that load_hydro reads. Give Capytaine's .nc, or one of WAMIT's "
        f"{', '.join(ENDINGS)}."
    )


def hydro_data(found: dict[str, Any], source: str) -> HydroData:
    """From its arguments, and those that describe a weight in the stiffness.

    `listed` marks the entries of a stiffness that holds only some modes.
    """
    weight = {name: found.pop(name, None) for name in ("mass", "center_of_mass", "inertia")}
    gravity, listed = found.pop("gravity", STANDARD_GRAVITY), found.pop("listed", True)
    try:
        data = HydroData(**found)
    except ModelError as error:
        raise ModelError(f"{source}: {error}") from None
    if data.stiffness is not None:
        stiffness = data.stiffness.copy()
        for k, (x, y, z) in enumerate(gravity * _first_moments(data, source, **weight)):
            stiffness[6 * k + 3 : 6 * k + 5, 6 * k + 3 : 6 * k + 6] += [(z, 0, -x), (0, z, -y)]
        data.stiffness = stiffness * listed
    return data


def _first_moments(
    data: HydroData, source: str, mass: Any, center_of_mass: Any, inertia: Any
) -> np.ndarray:
    """`(n, 3)`, kg·m: each body's mass times the arm from `center` to its centre of mass."""
    count = data._count(source)
    if inertia is not None:
        blocks = np.einsum("aiaj->aij", inertia.reshape(count, 6, count, 6))
        if mass is None and center_of_mass is None:
            # Each coupling is there twice, unless the file lacks some modes.
            pairs = np.array([blocks[:, (1, 2, 0), (5, 3, 4)], -blocks[:, (2, 0, 1), (4, 5, 3)]])
            return np.where(pairs[0], *pairs)
        if mass is None and (masses := blocks[:, range(3), range(3)].max(axis=1)).all():
            mass = masses
    if mass is None and center_of_mass is None:
        return np.zeros((count, 3))
    arms = None if center_of_mass is None else np.atleast_2d(center_of_mass - data.center)
    if arms is None or (mass is None and arms.any()):
        raise ModelError(
            f"{source}: to take a weight out of its stiffness, give both mass and center_of_mass."
        )
    return np.broadcast_to(arms if mass is None else np.reshape(mass, (-1, 1)) * arms, (count, 3))


def _mirror(data: HydroData, file: Path) -> None:
    if abs(data.center[..., 1]).max() > 1e-6:
        raise ModelError(
            f"{file}: mirror needs each body's center on the plane y = 0, but center is "
            f"{data.center.tolist()}. Solve for all headings instead."
        )
    for name in "excitation", "drift", "motion":
        if table := getattr(data, name):
            directions = np.exp(1j * table.headings)
            new = abs(directions.conj()[:, None] - directions).min(axis=1) > SAME_HEADING
            signs = np.resize([1, -1], table.values.shape[2])  # sway, roll and yaw reverse
            headings = np.concatenate([table.headings, -table.headings[new]])
            values = np.concatenate([table.values, signs * table.values[:, new]], axis=1)
            order = np.argsort(headings)
            setattr(data, name, Rao(table.periods, headings[order], values[:, order]))
