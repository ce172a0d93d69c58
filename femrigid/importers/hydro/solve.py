"""From a mesh to a `HydroData`."""

import math
from contextlib import nullcontext

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import mesh_or_path
from femrigid.components.bodies.rao import headings_of, periods_of
from femrigid.components.potential_flow.data import STANDARD_GRAVITY, HydroData
from femrigid.components.water.hull_mesh import outer_surface
from femrigid.components.water.waves import wave_numbers
from femrigid.errors import ModelError
from femrigid.importers.hydro import panels
from femrigid.importers.hydro.boundary_elements import BoundaryElements
from femrigid.importers.hydro.capytaine import LOAD, MOTION, Dataset
from femrigid.importers.hydro.load import hydro_data
from femrigid.importers.hydro.netcdf import Variable, write_netcdf
from femrigid.mesh import Mesh
from femrigid.mesh.polygons import areas_of
from femrigid.results.files import PathLike, as_path, replacing

MAX_PANELS = 8000  # whose matrices take 3 GB
MAX_PROBLEMS = 100_000

_PANELS_IN_WAVE = 6
_FEWEST_SQUARES = 250  # of a panel's size on the wet surface, however long the waves
_ENOUGH_PANELS = 1500  # beyond which a finely curved surface is simplified


def solve_hydro(
    mesh: Mesh | PathLike,
    periods: ArrayLike,
    *,
    headings: ArrayLike = (0,),
    origin: ArrayLike = (0, 0, 0),
    depth: float | None = None,
    density: float = 1025,
    panel_size: float | None = None,
    output: PathLike | None = None,
) -> HydroData:
    """The added mass, damping, excitation and hydrostatics of a mesh. It needs the extra `hydro`.

    The surface is cut at the waterline, and gets a lid against irregular frequencies. The modes
    are about the data's origin. There is no drift, which would depend on the body's mass.

    Parameters
    ----------
    mesh : a `Mesh` or a path, with z up.
    periods : (p,), s. Let them reach past the sea's at both ends, about evenly spaced in ω.
    headings : (h,), rad: the directions of travel, from +x toward +y.
    origin : (3,), m: the point of the mesh's frame that lies on the still surface, and becomes the
        data's origin. Give `PotentialFlow` the same.
    depth : m of water; by default it is deep.
    density : kg/m³ of the water.
    panel_size : m, the side of a square panel. By default it is a sixth of the shortest
        wavelength, or less where that would give under 250 panels.
    output : a `.nc` file to write, which `load_hydro` reads.
    """
    mesh = mesh_or_path(mesh, "solve_hydro: mesh")
    periods = np.sort(periods_of(periods, "solve_hydro: periods"))
    headings = np.unique(headings_of(headings, "solve_hydro: headings"))
    origin = checks.vector(origin, "solve_hydro: origin")
    depth = checks.optional(checks.positive)(depth, "solve_hydro: depth") or math.inf
    density = checks.positive(density, "solve_hydro: density")
    panel_size = checks.optional(checks.positive)(panel_size, "solve_hydro: panel_size")
    path = None if output is None else as_path(output, "solve_hydro: output")
    if path and path.suffix.lower() != ".nc":
        raise checks.refuse("solve_hydro: output", str(path), "End it in .nc.")
    if not 0 < len(periods) * (len(headings) + 6) <= MAX_PROBLEMS:
        raise ModelError(
            f"solve_hydro: it is given {len(periods)} periods and {len(headings)} headings. Give "
            f"at least one period, and at most {MAX_PROBLEMS:,} for periods × (headings + 6)."
        )

    surface = outer_surface(mesh, origin, None)
    wet = panels.wet_triangles(*surface)
    _check_draft(mesh, wet, origin, depth)
    omega = 2 * np.pi / periods
    wavelength = 2 * np.pi / wave_numbers(omega[:1], depth, STANDARD_GRAVITY)[0]
    hull, lid = _panels(surface, wet, wavelength, panel_size)

    # The draft comes first, so that a bad path is refused before the work.
    with replacing(path) if path else nullcontext() as draft:
        variables = BoundaryElements(hull, lid, depth, density).dataset(omega, headings)
        variables |= _hydrostatics(wet, density)
        if draft:
            write_netcdf(draft, variables)
    return hydro_data(Dataset(variables, "solve_hydro").contents(), "solve_hydro")


def _check_draft(mesh: Mesh, wet: np.ndarray, origin: np.ndarray, depth: float) -> None:
    if not len(wet):
        raise ModelError(
            f"solve_hydro: the mesh's lowest point is at z = {mesh.bounds[0, 2]:g} m, and origin "
            f"puts the still surface at {origin[2]:g} m, so it is dry. Raise origin to the "
            "waterline."
        )
    if (draft := -wet[..., 2].min()) >= depth:
        remedy = f"Give more than the hull's draft of {draft:g} m."
        raise checks.refuse("solve_hydro: depth", depth, remedy)


def _panels(
    surface: tuple[np.ndarray, np.ndarray], wet: np.ndarray, wavelength: float, given: float | None
) -> tuple[np.ndarray, np.ndarray]:
    area = areas_of(wet).sum()
    side = given or min(wavelength / _PANELS_IN_WAVE, math.sqrt(area / _FEWEST_SQUARES))
    if (count := area / side**2) <= MAX_PANELS:
        hull, enough = panels.hull_panels(wet, side), max(_ENOUGH_PANELS, 3 * count)
        # Thin members must keep their volume, so the tolerance follows their thickness too.
        tolerances = min(side, 4 * panels.hydrostatics(wet)[0] / area) / np.array(
            [400, 200, 100, 50, 25]
        )
        for tolerance in tolerances:
            if len(hull) > enough:
                wet = panels.wet_triangles(*panels.simplified(*surface, tolerance))
                hull = panels.hull_panels(wet, side)
        lid = panels.lid_panels(wet, side)
        count = len(hull) + len(lid)
    if count > MAX_PANELS:
        raise ModelError(
            f"solve_hydro: panels of {side:.3g} m would number {count:,.0f}, and the limit is "
            f"{MAX_PANELS:,}. Leave out the shortest periods, raise panel_size, or check that the "
            "mesh is in metres."
        )
    if side > wavelength / 4:
        checks.warn(
            f"solve_hydro: panel_size is {side:g} m, and the shortest waves are {wavelength:.3g} m "
            f"long, so their results are poor. Give {wavelength / _PANELS_IN_WAVE:.3g} m or less."
        )
    return hull, lid


def _hydrostatics(wet: np.ndarray, density: float) -> dict[str, Variable]:
    """A weight at the origin has no moment, so the stiffness means the same to Capytaine."""
    volume, centre, stiffness = panels.hydrostatics(wet)
    points = dict.fromkeys(("rotation_center", "center_of_mass"), np.zeros(3))
    points["center_of_buoyancy"] = centre
    return {
        **{name: Variable(("space_coordinate",), x) for name, x in points.items()},
        "disp_mass": Variable((), np.array(density * volume)),
        "hydrostatic_stiffness": Variable((LOAD, MOTION), density * STANDARD_GRAVITY * stiffness),
    }
