"""The files of numbers that a MoorDyn input file names: tension tables and seabed grids."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from femrigid.errors import ModelError
from femrigid.importers.moordyn.text import Row, read_rows

Grid = tuple[np.ndarray, np.ndarray, np.ndarray]  # as `Floor.from_grid` takes it

_NUMERIC = re.compile(r"[+-]?\.?\d")
_CLOSING = re.compile(r"---|END$", re.IGNORECASE)


def number_rows(
    file: Path, rows: list[Row], headers: int, columns: Sequence[str], least: int = 0
) -> tuple[np.ndarray, list[Row]]:
    """A table below at most this many header rows, and its rows.

    A row may end after `least` columns, and the others are then zero.
    """
    texts = [k + 1 for k, row in enumerate(rows[:headers]) if not _begins_data(row, k)]
    rows = rows[max(texts, default=0) :]
    while rows and _CLOSING.match(rows[-1].words[0]):
        rows = rows[:-1]
    if not rows:
        raise ModelError(f"{file} has no rows of numbers. Expected: {', '.join(columns)}.")
    table = np.zeros((len(rows), len(columns)))
    rows = [row.laid_out(columns, range(least or len(columns), len(columns) + 1)) for row in rows]
    for values, row in zip(table, rows, strict=True):
        values[: len(row.words)] = row.numbers(*columns[: len(row.words)])
    return table, rows


def _begins_data(row: Row, index: int) -> bool:
    """A title may begin with a number, as "3 strand nylon" does."""
    return all(map(_NUMERIC.match, row.words[: 1 if index else None]))


def check_rising(values: np.ndarray, rows: list[Row], column: str) -> None:
    for k in np.flatnonzero(np.diff(values) <= 0)[:1]:
        raise rows[k + 1].error(f"{column} must rise, but the row before has {values[k]:g}.")


def tension_table(file: Path) -> np.ndarray:
    """Rows of strain and tension in N, above zero."""
    table, rows = number_rows(file, read_rows(file), 3, ("strain", "tension"))
    check_rising(table[:, 0], rows, "strain")
    # A slack line carries nothing, whatever the table says.
    first = int(np.sum(table[:, 0] <= 0))
    if first and table[first - 1, 0] == 0 and table[first - 1, 1]:
        raise rows[first - 1].error("the tension must be 0 where the strain is.")
    if first == len(table):
        raise rows[-1].error("the table has no strain above zero. Add a row.")
    check_rising(np.append(0, table[first:, 1]), [rows[0], *rows[first:]], "tension")
    return table[first:]


def _values(row: Row, what: str, counts: Container[int], expected: str) -> np.ndarray:
    row = row.separated(counts)
    if len(row.words) not in counts:
        raise row.error(f"it has {len(row.words)} values. Expected {expected}.")
    return np.array([row.read(what, word) for word in row.words])


def _order(row: Row, values: np.ndarray, what: str) -> np.ndarray:
    if len(np.unique(values)) < len(values):
        raise row.error(f"a value of {what} comes twice. Give each once.")
    return np.argsort(values)


def _check_count(file: Path, rows: list[Row], count: int, what: str) -> None:
    if len(rows) > count:
        raise rows[count].error(f"the file should have ended, after {what}.")
    if len(rows) < count:
        raise ModelError(f"{file} has {len(rows)} rows, not {count}: {what}. Is it cut short?")


def seafloor(file: Path) -> Grid:
    """MoorDyn-C's form: the two counts, a row of x, a row of y, then rows of x, y and z."""
    rows = read_rows(file)
    _check_count(file, rows[:3], 3, "nx and ny, the values of x, and those of y")
    sizes = rows[0].laid_out(("nx", "ny"))
    nx, ny = sizes.whole("nx"), sizes.whole("ny")
    _check_count(file, rows, 3 + nx * ny, f"three rows, and one for each of {nx} × {ny} points")
    axes = []
    for row, what, count in (rows[1], "x", nx), (rows[2], "y", ny):
        values = _values(row, what, [count], f"the {count} values of {what}")
        axes.append(values[_order(row, values, what)])
    table, rows = number_rows(file, rows[3:], 0, ("x", "y", "z"))
    places = []
    for axis, values, what in zip(axes, table.T, "xy", strict=False):
        place = np.interp(values, axis, range(len(axis))).round().astype(int)
        slack = 1e-3 * np.diff(axis).min(initial=1.0 + np.ptp(axis))
        for k in np.flatnonzero(abs(axis[place] - values) > slack)[:1]:
            raise rows[k].error(f"{what} is not among those of line {2 + (what == 'y')}.")
        places.append(place)
    _, firsts = np.unique(places[0] * ny + places[1], return_index=True)
    for k in np.setdiff1d(range(len(rows)), firsts)[:1]:
        raise rows[k].error("this point comes twice, so another is missing.")
    if table[:, 2].min() > 0:
        raise rows[0].error("z is above the surface throughout. Give heights, which are negative.")
    heights = np.empty((nx, ny))
    heights[*places] = table[:, 2]
    return axes[0], axes[1], heights


def bathymetry(file: Path) -> Grid:
    """OpenFAST's form: a title, `nGridX` and `nGridY`, a row of x, then rows of y and depths."""
    rows = read_rows(file)
    rows = rows[not (rows and "ngridx" in rows[0].text.lower()) :]
    _check_count(file, rows[:3], 3, "nGridX, nGridY and the values of x, below a title")
    nx, ny = (_grid_size(row, name) for row, name in zip(rows, ("nGridX", "nGridY"), strict=False))
    _check_count(file, rows[3:], ny, f"a row for each of its {ny} values of y")
    x = _values(rows[2], "x", [nx], f"the {nx} values of x")
    table = np.array([_values(row, "a value", [nx + 1], f"y and {nx} depths") for row in rows[3:]])
    if table[:, 1:].max() < 0:
        raise rows[3].error("the depths are all negative. Give them as positive numbers.")
    across, along = _order(rows[2], x, "x"), _order(rows[-1], table[:, 0], "y")
    return x[across], table[along, 0], -table[along, 1:].T[across]


def _grid_size(row: Row, name: str) -> int:
    row = row.separated([2])
    if len(row.words) < 2 or row.words[0].lower() != name.lower():
        raise row.error(f"expected {name}, and then a count.")
    return row.named(("name", name)).whole(name)
