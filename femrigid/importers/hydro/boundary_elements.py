"""Radiation and diffraction of a hull's panels, through Capytaine."""

import logging
import math
from typing import Any

import numpy as np

from femrigid.components.potential_flow.data import STANDARD_GRAVITY
from femrigid.components.water.waves import wave_numbers
from femrigid.errors import ModelError, SolverError
from femrigid.importers.hydro.capytaine import LOAD, MODES, MOTION
from femrigid.importers.hydro.netcdf import Variable

# Water counts as deep from this k × depth on, if the bed is also so many sizes below the hull.
_DEEP_WAVES, _DEEP_HULL = 5.0, 2.0
_INSTALL = "Install femrigid[hydro], or run: pip install 'capytaine>=3'"


def _capytaine() -> Any:
    # It would set up the root logger of the user's program, unless that has a handler.
    logging.root.addHandler(handler := logging.NullHandler())
    try:
        import capytaine
    except ImportError:
        raise ModelError(f"solve_hydro needs Capytaine. {_INSTALL}") from None
    finally:
        logging.root.removeHandler(handler)
    if int((version := capytaine.__version__).partition(".")[0]) < 3:
        raise ModelError(f"solve_hydro needs Capytaine 3, and finds {version}. {_INSTALL}")
    return capytaine


class BoundaryElements:
    """`hull` and `lid` are panels `(count, 4, 3)`. Units are SI."""

    def __init__(self, hull: np.ndarray, lid: np.ndarray, depth: float, density: float) -> None:
        self._cpt = cpt = _capytaine()
        self._depth, self._density = depth, density
        self._clear_of_bed = (
            depth + hull[..., 2].min() > _DEEP_HULL * np.ptp(hull, axis=(0, 1)).max()
        )
        mesh, modes = self._mesh(hull), cpt.rigid_body_dofs(rotation_center=(0, 0, 0))
        self._open = cpt.FloatingBody(mesh, modes)
        self._lidded = cpt.FloatingBody(mesh, modes, lid_mesh=self._mesh(lid) if len(lid) else None)
        # The default for a finite depth draws random numbers, so no run could be resumed.
        green = cpt.Delhommeau(finite_depth_prony_decomposition_method="fortran")
        # On a sphere, the direct method has a fifth of the error of the default one.
        self._solver = cpt.BEMSolver(green_function=green, method="direct")

    def dataset(self, omega: np.ndarray, headings: np.ndarray) -> dict[str, Variable]:
        """Capytaine's variables. Far from the bed they include the infinite frequency."""
        solutions = [self._solve(x, headings) for x in omega]
        if self._clear_of_bed:
            omega = np.append(math.inf, omega)
            added = self._radiation(body=self._open, omega=math.inf)[0]
            solutions.insert(
                0, (added, 0 * added, np.full((len(headings), 6), complex(*[math.nan] * 2)))
            )
        added, damping, forces = map(np.array, zip(*solutions, strict=True))
        labels = {"omega": omega, "wave_direction": headings, "complex": ("re", "im")}
        labels |= {LOAD: MODES, MOTION: MODES}
        numbers = {"rho": self._density, "g": STANDARD_GRAVITY, "water_depth": self._depth}
        parts = np.array([forces.real, forces.imag])
        return {
            **{name: Variable((name,), np.array(x)) for name, x in labels.items()},
            **{name: Variable((), np.array(x)) for name, x in numbers.items()},
            "added_mass": Variable(("omega", LOAD, MOTION), added),
            "radiation_damping": Variable(("omega", LOAD, MOTION), damping),
            "excitation_force": Variable(("complex", "omega", "wave_direction", LOAD), parts),
        }

    def _solve(self, omega: float, headings: np.ndarray) -> tuple[np.ndarray, ...]:
        """Added mass, damping and excitation. Deep water is several times as quick."""
        from capytaine.bem.airy_waves import froude_krylov_force

        (number,) = wave_numbers(np.array([omega]), self._depth, STANDARD_GRAVITY)
        deep = self._clear_of_bed and number * self._depth > _DEEP_WAVES
        setting = {"body": self._lidded, "omega": omega}
        setting["water_depth"] = math.inf if deep else self._depth
        forces = []
        for heading in headings:
            found = self._result(self._cpt.DiffractionProblem, wave_direction=heading, **setting)
            incident = froude_krylov_force(found.problem)
            forces.append([found.forces[mode] + incident[mode] for mode in MODES])
        return *self._radiation(**setting), np.array(forces)

    def _radiation(self, **setting: Any) -> tuple[np.ndarray, np.ndarray]:
        found = [
            self._result(self._cpt.RadiationProblem, radiating_dof=x, **setting) for x in MODES
        ]
        added = [[float(result.added_mass[mode]) for result in found] for mode in MODES]
        damping = [[float(result.radiation_damping[mode]) for result in found] for mode in MODES]
        return np.array(added), np.array(damping)

    def _result(self, kind: Any, **setting: Any) -> Any:
        problem = kind(rho=self._density, g=STANDARD_GRAVITY, **setting)
        try:
            return self._solver.solve(problem, keep_details=False, _check_wavelength=False)
        except (ArithmeticError, RuntimeError, ValueError) as error:
            raise SolverError(
                f"solve_hydro: Capytaine fails at a period of {float(problem.period):.4g} s "
                f"({error}). Leave that period out."
            ) from error

    def _mesh(self, corners: np.ndarray) -> Any:
        vertices, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
        listed = [list(dict.fromkeys(face)) for face in faces.reshape(-1, 4).tolist()]
        return self._cpt.Mesh(vertices, listed, auto_clean=False, auto_check=False)
