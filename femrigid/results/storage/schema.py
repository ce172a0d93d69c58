"""The layout of a result file, as docs/file-format.md promises it."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from femrigid.results.files import escaped
from femrigid.results.history import History

FORMAT = "femrigid result"
VERSION = 1

_UNITS = {
    "s": "time ramp",
    "m": "position center_of_mass nodes length diameter radius vertices surface height "
    "relative_position relative_center_of_mass relative_nodes "
    "capacity segment_length overlap offset",
    "m/s": "velocity velocities speed",
    "rad": "angle",
    "rad/s": "angular_velocity",
    "N": "tension peak_tension force forces start_force end_force",
    "N m": "torque",
    "J": "kinetic potential work",
    "kg": "mass",
    "kg m^2": "inertia",
}
UNITS = {name: unit for unit, names in _UNITS.items() for name in names.split()}


@lru_cache(2**16)
def link(name: str) -> str:
    """A name as one step of an HDF5 path."""
    return escaped(name, r"/|\A\.+\Z")


def _members(name: str, part: str, values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((f"components/{link(name)}/{part}/{link(key)}", x) for key, x in values.items())


def series(result: History) -> Iterator[tuple[str, Any]]:
    """The path and the values of each dataset that has frames first."""
    yield "time", result.time
    yield from ((f"energy/{name}", values) for name, values in result.energy._asdict().items())
    for name, record in result.records.items():
        yield from _members(name, "fields", record.fields)


def constants(result: History) -> Iterator[tuple[str, Any]]:
    for name, record in result.records.items():
        yield from _members(name, "constants", record.constants)
