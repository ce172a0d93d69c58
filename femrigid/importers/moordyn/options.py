"""The options of a MoorDyn file."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

from femrigid import _checks as checks
from femrigid.importers.moordyn.text import Row, is_number

_PHYSICAL = {
    "gravity": "g gravity",
    "density": "rho wtrdnsty rhow",
    "depth": "wtrdpth depth wtrdepth waterdepth",
    "stiffness": "kbot kb",
    "damping": "cbot cb",
    "friction": "frictioncoefficient mu_kt",
    "friction_along": "mu_ka",
    "wave_step": "dtwave",
}
_MEANINGS = {name: meaning for meaning, names in _PHYSICAL.items() for name in names.split()}
_FILES = {"wavekin", "currents", "waterkin", "seafloorfile"}
_GRAVITY = {1: 9.8, 2: 9.80665}  # m/s², by version
# Settings of MoorDyn's solver, of its output, and of the way that it smooths friction.
_UNUSED = re.compile(
    "dtm|dt|cfl|tscheme|dtic|icdt|tmaxic|ictmax|cdscaleic|icdfac|threshic|icthresh|icgendynamic"
    "|gendynamicic|inertialf|inertialf_rampt|writelog|writeunits|dtout|disableoutput|echo"
    "|disableouttime|outswitch|fileic|icfile|unifycurrentgrid"
    "|fricdamp|cv|statdynfricscale|mc"
)
_ONLY_OPENFAST = re.compile("waterdepth|waterkin|mu_k[ta]|mc|cv|inertialf(_rampt)?|outswitch")
_OFF = {"", "none", "false", "default"}
_FILE_NAME = re.compile(r"[/\\]|\.[a-z]{2,}\d?['\"]?$|^(?!nan$|inf(inity)?$)['\"]?[a-z_]{2}", re.I)


@dataclass
class Options:
    """In SI units, with MoorDyn's defaults."""

    gravity: float
    density: float = 1025.0
    depth: float = 0.0
    stiffness: float = 3e6
    damping: float = 3e5
    friction: float = 0.0
    friction_along: float | None = None  # if it differs
    wave_step: float = 0.25
    openfast: bool = False  # whether it has an option that MoorDyn-C does not know
    # The rows that gave those values; and by its name, each that asks for a further file.
    rows: dict[str, Row] = field(default_factory=dict)


def is_file_name(word: str) -> bool:
    return _FILE_NAME.search(word) is not None


def read_options(rows: list[Row], version: int) -> Options:
    """Read what bears on the physics, and warn of the rest."""
    options, unused = Options(gravity=_GRAVITY[version]), []
    for row in map(_checked, rows):
        value, name = row.word("value"), row.word("name").rstrip(":;")
        key = name.lower()
        options.openfast |= _ONLY_OPENFAST.fullmatch(key) is not None
        off = value.strip("\"'").lower() in _OFF or (is_number(value) and not row.number("value"))
        if _MEANINGS.get(key) == "depth" and not off and is_file_name(value):
            options.rows["bathymetry"] = row
        elif key in _MEANINGS:
            if value.strip("\"'").lower() != "default":
                _note(options, _MEANINGS[key], row)
        elif key in _FILES:
            options.rows |= {} if off else {key: row}
        elif _UNUSED.fullmatch(key):
            unused.append(name)
        else:
            guess = "".join(f" Is it {x}?" for x in get_close_matches(key, _MEANINGS, 1, 0.75))
            checks.warn(f"{row.place}: the option {name!r} is unknown, and is ignored.{guess}")
    if unused:
        checks.warn(f"{rows[0].file}: femrigid has no use for the options {', '.join(unused)}.")
    # Where OpenFAST is given one of its two coefficients, the other is zero.
    if "friction" in options.rows and options.rows["friction"].word("name").lower() == "mu_kt":
        options.friction_along = options.friction_along or 0.0
    if options.friction_along == options.friction:
        options.friction_along = None
    return options


def _checked(row: Row) -> Row:
    """Free text may follow the name, so a shifted name would pass for an unknown one."""
    columns = "value", "name"
    row = row.laid_out(columns, range(2, 999)) if len(row.words) < 2 else row.named(columns)
    value, name = (word.lower().rstrip(":;,") for word in row.words[:2])
    shifted = len(row.words) > 2 and row.words[2].lower() in _MEANINGS and name not in _MEANINGS
    if not name[:1].isalpha() or (value in _MEANINGS and name != "seafloorfile"):
        raise row.error("an option is one value, then its name.")
    if shifted and not (name in _FILES or _UNUSED.fullmatch(name)) and len(name) < 7:
        raise row.error(f"{row.words[1]!r} stands between the value and its name. Remove it.")
    return row


def _note(options: Options, meaning: str, row: Row) -> None:
    value, before = row.amount("value"), getattr(options, meaning)
    if meaning in options.rows and before != value:
        checks.warn(
            f"{row.place}: {row.word('name')} is {value:g}, which replaces the {before:g} of line "
            f"{options.rows[meaning].line}."
        )
    setattr(options, meaning, value)
    options.rows[meaning] = row
