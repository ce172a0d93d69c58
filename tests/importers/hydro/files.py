"""Write known data as WAMIT and Capytaine do."""

import h5py
import numpy as np
from scipy.io import netcdf_file

from tests.components.potential_flow import made
from tests.components.potential_flow.made import RHO, G

OMEGA, DEGREES = np.arange(2, 9) / 4, np.array([0.0, 90, 180])
PERIODS, GRID = 2 * np.pi / OMEGA, (OMEGA[:, None], np.radians(DEGREES))
# Not symmetric, so that the order of the two modes shows.
_SKEW = 1 + np.triu(np.ones((6, 6)), 1) / 10
ADDED = made.radiation(OMEGA).real * _SKEW
DAMPING = -made.radiation(OMEGA).imag * OMEGA[:, None, None] * _SKEW
EXCITATION, DRIFT = made.excitation(*GRID), made.drift(*GRID)
MOTION = EXCITATION / (made.MASS * made.GYRATION**2)
MODES = "Surge", "Sway", "Heave", "Roll", "Pitch", "Yaw"


def weight_stiffness(mass, arm):
    found, (x, y, z) = np.zeros((6, 6)), mass * G * np.asarray(arm)
    found[3, 3], found[4, 4], found[3, 5], found[4, 5] = -z, -z, x, y
    return found


def _row(*values):
    return "".join(f"{x:6d}" if isinstance(x, int) else f"{x:14.6E}" for x in values) + "\n"


def wamit(length=1.0, first=PERIODS, stiffness=None):
    """The text of each file, by its ending."""
    turns, pairs = np.arange(6) // 3, [(i, j) for i in range(6) for j in range(6)]
    mass = RHO * length ** (3 + turns[:, None] + turns)
    matrix = (made.stiffness() if stiffness is None else stiffness) / (mass * G / length)
    texts = {".hst": "".join(_row(i + 1, j + 1, matrix[i, j]) for i, j in pairs), ".1": ""}
    for period, added in (-1.0, made.radiation(0).real), (0.0, made.LIMIT):
        texts[".1"] += "".join(_row(period, i + 1, j + 1, (added / mass)[i, j]) for i, j in pairs)
    for period, a, b in zip(first, ADDED / mass, DAMPING / mass / GRID[0][..., None], strict=True):
        texts[".1"] += "".join(_row(period, i + 1, j + 1, a[i, j], b[i, j]) for i, j in pairs)
    for ending, values, periods, headings in [
        (".3", EXCITATION / (RHO * G * length ** (2 + turns)), 1, 1),
        (".4", MOTION * length**turns, 1, 1),
        (".9", DRIFT / (RHO * G * length ** (1 + turns)), 1, 2),
        (".12d", 2 * DRIFT / (RHO * G * length ** (1 + turns)), 2, 2),
    ]:
        texts[ending] = "".join(
            _row(*[first[p]] * periods, *[DEGREES[h]] * headings, i + 1, *_forms(x))
            for (p, h, i), x in np.ndenumerate(values.conj())
        )
    return texts


def _forms(value):
    return abs(value), np.angle(value, deg=True), value.real, value.imag


def write(folder, texts, *endings, encoding="ascii"):
    """The path of the first."""
    for ending in endings or texts:
        (folder / f"hull{ending}").write_bytes(texts[ending].encode(encoding))
    return folder / f"hull{(endings or ['.1'])[0]}"


def capytaine():
    """Each variable's dimensions and values."""
    matrices = "omega", "radiating_dof", "influenced_dof"
    forces = np.array([EXCITATION.real, EXCITATION.imag]).swapaxes(1, 2)
    return {
        "omega": (("omega",), OMEGA),
        "wave_direction": (("wave_direction",), GRID[1]),
        "complex": (("complex",), ["re", "im"]),
        **{name: ((name,), MODES) for name in matrices[1:]},
        "rho": ((), 1010.0),
        "g": ((), G),
        "added_mass": (matrices, ADDED.mT),
        "radiation_damping": (matrices, DAMPING.mT),
        "excitation_force": (("complex", "wave_direction", "omega", "influenced_dof"), forces),
        "hydrostatic_stiffness": (("influenced_dof", "radiating_dof"), made.stiffness()),
    }


def netcdf(path, variables, version=3):
    arrays = {name: (axes, np.array(values)) for name, (axes, values) in variables.items()}
    (_classic if version == 3 else _hdf)(path, arrays)
    return path


def _classic(path, arrays):
    with netcdf_file(path, "w") as file:
        for name, (axes, values) in arrays.items():
            if values.dtype.kind == "U":
                axes, values = (*axes, "letter"), values.astype("S20")[..., None].view("S1")
            for axis, size in zip(axes, values.shape, strict=True):
                if axis not in file.dimensions:
                    file.createDimension(axis, size)
            file.createVariable(name, "c" if values.dtype == "S1" else "d", axes)[...] = values


def _hdf(path, arrays):
    with h5py.File(path, "w") as file:
        for name, (_, values) in arrays.items():
            file[name] = values.astype(h5py.string_dtype()) if values.dtype.kind == "U" else values
        for name, (axes, values) in arrays.items():
            for k, axis in enumerate(axes):
                if axis not in file:
                    file[axis] = np.zeros(values.shape[k])
                if axis != name:
                    file[axis].make_scale()
                    file[name].dims[k].attach_scale(file[axis])
