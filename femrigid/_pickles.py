"""Pickles name a class by its module. This keeps those names good when modules move.

A new pickle names a public class as `femrigid.Tether`, which no move changes. For the paths that
older pickles and sweep folders hold, `MOVED` is the migration. It serves no other name.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

Public = TypeVar("Public", bound=type)

# Under `femrigid.`: a module that stored data names, the module today, and the names.
MOVED = {
    "components.bodies": ("components.bodies.bodies", "BodyPoint DrivenBody RigidBody WORLD"),
    "components.cable": ("components.lines.cable", "Cable"),
    "components.contact": ("components.contact.contact", "Contact"),
    "components.floor": ("components.floor.floor", "Floor"),
    "components.gravity": ("components.gravity.gravity", "CentralGravity"),
    "components.joints": (
        "components.joints.joints",
        "BallJoint DistanceJoint Hinge Slider UniversalJoint Weld",
    ),
    "components.lines": ("components.lines.lines", "LineNode LinkChain Tether"),
    "components.loads": ("components.loads.loads", "Force Spring Torque"),
    "components.moordyn.build": ("importers.moordyn.build", "load_moordyn"),
    "components.moordyn.riders": ("importers.moordyn.mounted", "MountedBody MountedPoint"),
    "components.obstacles": ("components.contact.obstacles", "Obstacle"),
    "components.points": ("components.bodies.points", "DrivenPoint PointMass"),
    "components.signals": ("components.signals.signals", "Column Input Table"),
    "components.solids": ("components.contact.solids", "Ball Cylinder Polyhedron"),
    "components.water": ("components.water.water", "Water"),
    "components.waves": ("components.water.waves", "Jonswap RegularWave"),
    "components.winch": ("components.winch.winch", "Winch"),
    "results.result": ("results.history", "Stats"),
    "results.storage": ("results.stored", "load_result"),
}
# These of the old modules are no more. The others call `moved` themselves.
_GONE = "cable moordyn moordyn.build moordyn.riders obstacles points solids waves"


def public(kind: Public) -> Public:
    """Mark a class that `__init__.pyi` lists."""
    kind.__module__ = "femrigid"
    return kind


def moved(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that stored data names."""
    today, names = MOVED.get(module.removeprefix("femrigid."), ("", ""))

    def find(name: str) -> Any:
        if name not in names.split():
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(f"femrigid.{today}"), name)

    return find


def install() -> None:
    """Let `pickle` import the modules that are gone."""
    for name in _GONE.split():
        module = ModuleType(f"femrigid.components.{name}")
        vars(module)["__getattr__"] = moved(module.__name__)
        sys.modules[module.__name__] = module
