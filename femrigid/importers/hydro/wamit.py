"""WAMIT's numeric output, which HAMS and Capytaine write too."""

from pathlib import Path
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.bodies.rao import Rao
from femrigid.components.potential_flow.data import STANDARD_GRAVITY
from femrigid.importers.hydro.rows import CUT_OFF, Rows, read_rows

MAX_BODIES = 20

_COMPLEX = "mode", "size", "phase", "real part", "imaginary part"
_LINEAR = "period", "heading", *_COMPLEX
_MEAN = "period", "heading", "second heading", *_COMPLEX
_COLUMNS = {
    ".1": ("period", "mode", "second mode", "added mass", "damping"),
    ".hst": ("mode", "second mode", "stiffness"),
    **dict.fromkeys((".2", ".3", ".4"), _LINEAR),
    **dict.fromkeys((".7", ".8", ".9"), _MEAN),
    ".12d": ("period", "second period", *_MEAN[1:]),
}
# Each attribute of a `HydroData` comes from the first of these files that is there.
_SOURCES = {
    "radiation": (".1",),
    "stiffness": (".hst",),
    "excitation": (".3", ".2"),
    "motion": (".4",),
    "drift": (".9", ".7", ".8", ".12d"),
}
ENDINGS = tuple(_COLUMNS)
_SAME_PERIOD = 1e-4
_FEWEST_COMPARED = 5  # periods, from which a list that stops early counts as cut off


def files_of(path: Path) -> dict[str, Path]:
    """The files of a stem by their ending. `path` is one of them, or the bare stem."""
    stem = path.stem if path.suffix.lower() in ENDINGS else path.name
    found = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    # Windows takes names that differ in case for one, but an exact match goes first.
    found.sort(key=lambda file: (file == path, file.stem == stem))
    return {
        file.suffix.lower(): file
        for file in found
        if file.stem.lower() == stem.lower() and file.suffix.lower() in ENDINGS and file.is_file()
    }


def read_wamit(
    files: dict[str, Path], length: float, density: float, by_omega: bool
) -> dict[str, Any]:
    """The arguments of a `HydroData` that these files hold."""
    tables = {}
    for name, endings in _SOURCES.items():
        if ending := next((x for x in endings if x in files), None):
            tables[name] = _checked_rows(files[ending], ending)
    size = _size(tables)
    if size > 6 and "drift" in tables and tables["drift"].path.suffix == ".8":
        checks.warn(
            f"{tables.pop('drift').path} holds the drift of all bodies together, and is left out. "
            "A .9 or a .7 file has that of each."
        )
    if "radiation" in tables and "excitation" in tables:
        _compare_periods(tables["radiation"], tables["excitation"])

    arms = length ** (np.arange(size) // 3 % 2)  # L to the power of the rotations in a mode
    weight = density * STANDARD_GRAVITY
    found: dict[str, Any] = {"periods": [], "density": density}
    found["added_mass"] = found["damping"] = np.zeros((0, size, size))
    if "radiation" in tables:
        scale = density * length**3 * np.outer(arms, arms)
        found |= _radiation(tables["radiation"], scale, by_omega)
    if "stiffness" in tables:
        modes, matrix = _modes(tables["stiffness"]), np.zeros((size, size))
        matrix[modes[:, 0], modes[:, 1]] = tables["stiffness"].values[:, 2]
        found["stiffness"] = weight * length**2 * np.outer(arms, arms) * matrix
    scales = {"excitation": weight * length**2 * arms, "drift": weight * length * arms}
    for name, scale in {**scales, "motion": 1 / arms}.items():
        if name in tables:
            found[name] = _rao(tables[name], scale, by_omega, mean=name == "drift")
    if "excitation" in tables:
        _note_reversed_periods(found["excitation"], tables["excitation"].path, by_omega)
    return found


def _checked_rows(path: Path, ending: str) -> Rows:
    """The rows that count, without second periods and headings."""
    columns = _COLUMNS[ending]
    rows = read_rows(path, columns, optional=ending == ".1")
    modes = [k for k, name in enumerate(columns) if name.endswith("mode")]
    periods, keys = sum(name.endswith("period") for name in columns), modes[-1] + 1
    if "second heading" in columns:
        # Negative modes are the moments about a moving origin.
        rows = rows.only(~np.isin((-rows.values[:, modes[0]] - 1) // 3, range(1, 999, 2)))
    numbers = rows.values[:, modes]
    rows.require(
        ((numbers % 1 == 0) & (numbers >= 1) & (numbers <= 6 * MAX_BODIES)).all(axis=1),
        f"a mode must be a whole number from 1 to {6 * MAX_BODIES}. "
        f"Expected: {', '.join(columns)}.",
    )
    _, first, same = np.unique(rows.values[:, :keys], True, True, axis=0)
    rows.require(
        np.isclose(rows.values, rows.values[first[same.ravel()]], 1e-3, 0, equal_nan=True).all(
            axis=1
        ),
        "an earlier row has other values for the same period, heading and modes. Keep one.",
    )
    if ending == ".hst":
        _require_whole_matrix(rows)
        return rows
    period = rows.values[:, 0]
    rows.require((period >= 0) | (period == -1), "the period is negative, and not -1.")
    if ending == ".1":
        rows.require((period <= 0) | ~np.isnan(rows.values[:, 4]), f"it has no damping. {CUT_OFF}")
    else:
        _require_same_forms(rows)
    if not (period > 0).any():
        raise rows.error(-1, f"it ends before any period above zero. {CUT_OFF}")
    rows.only(period > 0).require_whole_last_block(periods, keys)
    return rows if ending == ".1" else _diagonal(rows.only(period > 0), columns)


def _require_whole_matrix(rows: Rows) -> None:
    """One that lists every entry in order must not stop early."""
    modes, count = _modes(rows), len(rows.values)
    size = 6 * (modes.max() // 6 + 1)
    if 1 < count < size**2 and np.array_equal(modes @ (size, 1), np.arange(count)):
        raise rows.error(-1, f"it ends after {count} of {size**2} entries. {CUT_OFF}")


def _require_same_forms(rows: Rows) -> None:
    size, phase, real, imaginary = rows.values[:, -4:].T
    miss = abs(size * np.exp(1j * np.radians(phase)) - (real + 1j * imaginary))
    rows.require(
        miss <= 0.02 * abs(size) + _SAME_PERIOD * abs(size).max(),
        "its size and its phase in degrees do not match its real and imaginary parts.",
    )


def _diagonal(rows: Rows, columns: tuple[str, ...]) -> Rows:
    seconds = [k for k, name in enumerate(columns) if name.startswith("second")]
    pairs = rows.values[:, seconds], rows.values[:, [k - 1 for k in seconds]]
    if not (equal := np.isclose(*pairs, _SAME_PERIOD).all(axis=1)).any():
        raise rows.error(-1, "no row has equal periods and equal headings, so it has no mean load.")
    return Rows(rows.path, np.delete(rows.values[equal], seconds, axis=1), rows.lines[equal])


def _modes(rows: Rows) -> np.ndarray:
    """`(rows, 1 or 2)`, from 0."""
    columns = {3: [0, 1], 5: [1, 2], 7: [2]}[rows.values.shape[1]]
    return rows.values[:, columns].astype(int) - 1


def _size(tables: dict[str, Rows]) -> int:
    """The number of modes, on which the files must agree."""
    counts = {name: _modes(rows).max() // 6 + 1 for name, rows in tables.items()}
    most = max(counts, key=counts.__getitem__)
    # A body under water may have no stiffness, and a body far from the others no drift.
    for name in (x for x in ("radiation", "excitation", "motion") if x in counts):
        if counts[name] < counts[most]:
            modes = _modes(tables[most]).max(axis=1)
            raise tables[most].error(
                int(np.argmax(modes >= 6 * counts[name])),
                f"its mode belongs to a body that {tables[name].path.name} lacks. Take all files "
                "from one run.",
            )
    return 6 * int(counts[most])


def _compare_periods(*tables: Rows) -> None:
    """A file that is cut between two periods shows only beside another."""

    def listed(rows: Rows) -> np.ndarray:
        return np.array([period for period in dict.fromkeys(rows.values[:, 0]) if period > 0])

    short, long = sorted(tables, key=lambda rows: len(listed(rows)))
    few, many = listed(short), listed(long)
    if _FEWEST_COMPARED <= len(few) < len(many) and np.allclose(few, many[: len(few)], 1e-4, 0):
        raise short.error(
            -1,
            f"it ends after {len(few)} of the {len(many)} periods of {long.path.name}. {CUT_OFF} "
            "To drop periods, drop them from both.",
        )


def _periods(first: np.ndarray, by_omega: bool) -> tuple[np.ndarray, np.ndarray]:
    """Rising periods, and the index of each row's."""
    return np.unique(2 * np.pi / first if by_omega else first, return_inverse=True)


def _radiation(rows: Rows, scale: np.ndarray, by_omega: bool) -> dict[str, Any]:
    first, (i, j) = rows.values[:, 0], _modes(rows).T
    finite, infinite = first > 0, first == 0
    periods, index = _periods(first[finite], by_omega)
    matrices = np.zeros((2, len(periods), *scale.shape))
    matrices[:, index, i[finite], j[finite]] = rows.values[finite, 3:].T
    found = {"periods": periods, "added_mass": scale * matrices[0]}
    found["damping"] = scale * matrices[1] * (2 * np.pi / periods)[:, None, None]
    if infinite.any():
        limit = np.zeros(scale.shape)
        limit[i[infinite], j[infinite]] = rows.values[infinite, 3]
        found["added_mass_infinite"] = scale * limit
    return found


def _rao(rows: Rows, scale: np.ndarray, by_omega: bool, mean: bool) -> Rao:
    first, degrees, *_, real, imaginary = rows.values.T
    rows.require(abs(degrees) <= 360, "its heading is beyond ±360°.")
    periods, row = _periods(first, by_omega)
    headings, column = np.unique(degrees, return_inverse=True)
    listed = np.zeros((len(periods), len(headings)), bool)
    listed[row, column] = True
    if not listed.all():
        period, heading = np.argwhere(~listed)[0]
        raise rows.error(
            np.flatnonzero(row == period)[-1],
            f"its period has no row for the heading {headings[heading]:g}°, which others have. "
            "Is the file cut off, or joined from several runs?",
        )
    values = np.zeros((*listed.shape, len(scale)), float if mean else complex)
    # WAMIT's time factor is exp(+iωt).
    values[row, column, _modes(rows)[:, 0]] = real if mean else real - 1j * imaginary
    return Rao(periods, np.radians(headings), values * scale)


def _note_reversed_periods(excitation: Rao, path: Path, by_omega: bool) -> None:
    """The longest waves lift a floating hull most, and in phase. The shortest cannot."""
    heave = excitation.values[:, 0, 2]
    shortest, longest = heave[0], heave[-1]
    leads = shortest.real > 0.999 * abs(heave).max() and shortest.real > 1.5 * abs(longest)
    if leads and len(heave) >= _FEWEST_COMPARED and abs(longest.imag) > 10 * abs(shortest.imag):
        taken, other = ("ω", "period") if by_omega else ("a period", "omega")
        checks.warn(
            f"{path}: its first column is read as {taken}, but then the shortest waves lift the "
            f"hull most. Try first_column={other!r}."
        )
