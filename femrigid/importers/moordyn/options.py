"""The options of a MoorDyn file."""

import re
from dataclasses import dataclass, fields
from difflib import get_close_matches

from femrigid import _checks as checks
from femrigid.importers.moordyn.text import Row, is_number

_PHYSICAL = {
    "gravity": "g gravity",
    "density": "rho wtrdnsty rhow",
    "depth": "wtrdpth depth wtrdepth",
    "stiffness": "kbot kb",
    "damping": "cbot cb",
    "friction": "frictioncoefficient",
    "friction_across": "mu_kt",
    "friction_along": "mu_ka",
}
_MEANINGS = {name: field for field, names in _PHYSICAL.items() for name in names.split()}
_KINEMATICS = {"wavekin", "currents", "waterkin"}
# Settings of MoorDyn's solver, of its output, and of the way that it smooths friction.
_UNUSED = re.compile(
    "dtm|dt|cfl|tscheme|dtic|icdt|tmaxic|ictmax|cdscaleic|icdfac|threshic|icthresh|icgendynamic"
    "|gendynamicic|inertialf|inertialf_rampt|writelog|writeunits|dtout|disableoutput|echo"
    "|disableouttime|outswitch|fileic|icfile|dtwave|unifycurrentgrid"
    "|fricdamp|cv|statdynfricscale|mc"
)
_OFF = {"", "none", "false", "default"}
_FILE_NAME = re.compile(r"[/\\]|\.[a-z]{2,}\d?['\"]?$|^(?!nan$|inf(inity)?$)['\"]?[a-z_]{2}", re.I)


@dataclass(frozen=True)
class Options:
    """In SI units, with MoorDyn's defaults. That of `gravity` depends on the version."""

    gravity: float | None = None
    density: float = 1025.0
    depth: float = 0.0
    stiffness: float = 3e6
    damping: float = 3e5
    friction: float = 0.0


def is_file_name(word: str) -> bool:
    return _FILE_NAME.search(word) is not None


def read_options(rows: list[Row]) -> Options:
    """Read what bears on the physics, and warn of the rest."""
    found: dict[str, tuple[float, Row]] = {}
    unused = []
    for row in map(_checked, rows):
        value, name = row.word("value"), row.word("name").rstrip(":;")
        key = name.lower()
        off = value.strip("\"'").lower() in _OFF or (is_number(value) and not row.number("value"))
        if (key == "seafloorfile" and not off) or (
            _MEANINGS.get(key) == "depth" and not off and is_file_name(value)
        ):
            raise row.lacking(f"bathymetry ({name})", "Give one depth, as a number, in WtrDpth.")
        if key in _MEANINGS:
            if value.strip("\"'").lower() != "default":
                _note(found, _MEANINGS[key], row)
        elif key in _KINEMATICS and not off:
            checks.warn(
                f"{row.place}: {name} is {value}, but the water is taken as still. For waves or a "
                "current, set model.water.waves or model.water.current."
            )
        elif key in (*_KINEMATICS, "seafloorfile") or _UNUSED.fullmatch(key):
            unused.append(name)
        else:
            guess = "".join(f" Is it {x}?" for x in get_close_matches(key, _MEANINGS, 1, 0.75))
            checks.warn(f"{row.place}: the option {name!r} is unknown, and is ignored.{guess}")
    if unused:
        checks.warn(f"{rows[0].file}: femrigid has no use for the options {', '.join(unused)}.")
    _merge_friction(found)
    return Options(**{f.name: found[f.name][0] for f in fields(Options) if f.name in found})


def _checked(row: Row) -> Row:
    """Free text may follow the name, so a shifted name would pass for an unknown one."""
    columns = "value", "name"
    row = row.laid_out(columns, [2]) if len(row.words) < 2 else row.named(columns)
    value, name = (word.lower().rstrip(":;,") for word in row.words[:2])
    shifted = len(row.words) > 2 and row.words[2].lower() in _MEANINGS and name not in _MEANINGS
    if not name[:1].isalpha() or (value in _MEANINGS and name != "seafloorfile"):
        raise row.error("an option is one value, then its name.")
    if shifted and not (name in _KINEMATICS or _UNUSED.fullmatch(name)) and len(name) < 7:
        raise row.error(f"{row.words[1]!r} stands between the value and its name. Remove it.")
    return row


def _note(found: dict[str, tuple[float, Row]], meaning: str, row: Row) -> None:
    value = row.amount("value")
    if meaning in found and found[meaning][0] != value:
        checks.warn(
            f"{row.place}: {row.word('name')} is {value:g}, which replaces the "
            f"{found[meaning][0]:g} of line {found[meaning][1].line}."
        )
    found[meaning] = value, row


def _merge_friction(found: dict[str, tuple[float, Row]]) -> None:
    """OpenFAST gives one coefficient across a line, and one along it."""
    given = [found[key] for key in ("friction_across", "friction_along") if key in found]
    if not given:
        return
    across, along = (
        found.get(key, (0.0, None))[0] for key in ("friction_across", "friction_along")
    )
    if across != along:
        raise given[-1][1].lacking(
            "friction that differs across and along a line",
            f"MU_KT is {across:g} and MU_KA is {along:g}: give both the same value.",
        )
    _note(found, "friction", given[-1][1])
