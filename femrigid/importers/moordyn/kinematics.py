"""The waves and the current that a MoorDyn file asks for, from the files beside it."""

from pathlib import Path
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.signals.signals import Table
from femrigid.components.water.waves import MOST_WAVES, RegularWave, WaveRecord
from femrigid.importers.moordyn.files import check_rising, number_rows
from femrigid.importers.moordyn.options import Options
from femrigid.importers.moordyn.text import Row, find_file, is_number, read_rows

SWITCHES = "wavekin", "currents", "waterkin"
_FILES = {
    ("currents", 1): "current_profile.txt",
    ("wavekin", 2): "wave_frequencies.txt",
    ("wavekin", 3): "wave_elevation.txt",
    ("wavekin", 7): "wave_frequencies.txt",
}
_HIGHEST = 0.5  # Hz, of a record
_MOST_SAMPLES = 10_000_000


def read_kinematics(main: str, options: Options) -> dict[str, Any]:
    """The arguments `waves` and `current` of `Water`, as far as the file has them."""
    found: dict[str, Any] = {}
    for switch in SWITCHES:
        if (row := options.rows.get(switch)) is None:
            continue
        kind = row.number("value") if is_number(row.word("value")) else None
        named = switch == "waterkin" and kind is None
        file = _needed(row, row.word("value") if named else _FILES.get((switch, kind or 0)), main)  # type: ignore[arg-type]
        if file is None:
            continue
        if named:
            found |= _water_kinematics(file, main)
        elif switch == "currents":
            found["current"] = _current(file, read_rows(file), 3, ("z", "ux", "uy", "uz"))
        elif kind == 3:
            found["waves"] = _record(file, options.wave_step, options.rows.get("wave_step", row))
        else:
            found["waves"] = _components(file, evenly=kind == 2)
    return found


def _needed(row: Row, name: str | None, main: str) -> Path | None:
    """The file that a row asks for. If there is none, say so."""
    if name and (file := find_file(name, main, row.file)):
        return file
    reason = f"the file {name[:200]} is not found" if name else "femrigid does not read that kind"
    checks.warn(
        f"{row.place}: {row.word('name')} is {row.word('value')}, but {reason}, so the water is "
        "taken as still. For waves or a current, set model.water.waves or model.water.current."
    )
    return None


def _current(file: Path, rows: list[Row], headers: int, columns: tuple[str, ...]) -> Any:
    table, rows = number_rows(file, rows, headers, columns, least=2)
    if table[0, 0] > table[-1, 0]:
        table, rows = table[::-1], rows[::-1]
    check_rising(table[:, 0], rows, "z")
    velocities = np.pad(table[:, 1:], ((0, 0), (0, 4 - len(columns))))
    if (velocities == velocities[0]).all():
        return velocities[0]
    return Table(table[:, 0], velocities, smooth=False)


def _components(file: Path, evenly: bool) -> list[RegularWave]:
    """MoorDyn's phase runs the other way, and it takes the imaginary part unless `evenly`."""
    columns = "frequency", "real", "imaginary", "heading"
    table, rows = number_rows(file, read_rows(file), 0, columns, least=3)
    for k in np.flatnonzero(table[:, 0] < 0)[:1]:
        raise rows[k].error("the frequency cannot be negative.")
    if evenly and len(table) > 1:
        given, gaps = table[:, 0], np.diff(table[:, 0])
        check_rising(given, rows, "frequency")
        if (steps := np.ptp(given) / gaps.min()) > MOST_WAVES:
            raise rows[gaps.argmin() + 1].error(
                f"steps as small as this one would make over {MOST_WAVES:,} waves. Widen it."
            )
        even = given[0] + gaps.min() * np.arange(int(steps + 1e-6) + 1)
        table = np.column_stack([np.interp(even, given, column) for column in table.T])
    terms = (table[:, 1] + 1j * table[:, 2]) * (1 if evenly else -1j)
    kept = (table[:, 0] > 0) & (abs(terms) > 1e-9 * abs(terms).max())
    return [
        RegularWave(2 * abs(term), 2 * np.pi / omega, heading=heading, phase=-np.angle(term))
        for term, (omega, _, _, heading) in zip(terms[kept], table[kept], strict=True)
    ]


def _record(file: Path, step: float, row: Row, heading: float = 0.0) -> WaveRecord:
    """`row` has given the `step`, in s."""
    table, rows = number_rows(file, read_rows(file), 4, ("time", "elevation"))
    check_rising(table[:, 0], rows, "time")
    duration = np.ptp(table[:, 0])
    if not 3 * step <= duration < _MOST_SAMPLES * step:
        raise row.error(
            f"dtWave is {step:g} s, and {file.name} lasts {duration:g} s. Give a step that takes 4 "
            f"to {_MOST_SAMPLES:,} samples of it."
        )
    count = (int(duration / step + 1e-6) + 1) // 2 * 2
    times = table[0, 0] + step * np.arange(count)
    terms = np.fft.rfft(np.interp(times, table[:, 0], table[:, 1]))
    terms[np.fft.rfftfreq(count, step) > _HIGHEST * (1 + 1e-9)] = 0
    return WaveRecord(times, np.fft.irfft(terms), heading=heading)


def _water_kinematics(file: Path, main: str) -> dict[str, Any]:
    """OpenFAST's file: rows of a value and its name, and after `CurrentMod` a table."""
    rows = read_rows(file)
    places = {row.words[1].lower(): k for k, row in enumerate(rows) if len(row.words) > 1}

    def option(name: str) -> Row:
        if name.lower() not in places:
            raise rows[0].error(f"the file has no row with a value and then {name}. Add it.")
        return rows[places[name.lower()]].named(("value", "name"))

    if not rows:
        raise checks.refuse(f"{main}: the WaterKin file", str(file), "It is empty.")
    found: dict[str, Any] = {}
    waves, current = option("WaveKinMod"), option("CurrentMod")
    if waves.number("value") == 1:
        if record := _needed(named := option("WaveKinFile"), named.word("value"), str(file)):
            step, heading = option("dtWave"), np.radians(option("WaveDir").number("value"))
            found["waves"] = _record(record, step.number("value"), step, heading)
    elif waves.number("value"):
        _needed(waves, None, main)
    if current.number("value") == 1:
        found["current"] = _current(file, rows[places["currentmod"] + 1 :], 4, ("z", "ux", "uy"))
    elif current.number("value"):
        _needed(current, None, main)
    return found
