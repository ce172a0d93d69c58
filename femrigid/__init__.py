"""Multibody dynamics in the style of finite elements."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from femrigid import fem, spatial
from femrigid.analysis.assembly import assemble
from femrigid.analysis.equilibrium import equilibrium
from femrigid.analysis.modes import modes
from femrigid.analysis.simulation import Simulation, simulate
from femrigid.components.bodies import WORLD, DrivenBody, RigidBody
from femrigid.components.cable import Cable
from femrigid.components.custom import element
from femrigid.components.joints import BallJoint, DistanceJoint, Hinge, Slider, UniversalJoint, Weld
from femrigid.components.lines import LinkChain, Tether
from femrigid.components.loads import Force, Spring, Torque
from femrigid.components.model import Model
from femrigid.components.points import DrivenPoint, PointMass
from femrigid.components.signals import Input, Table
from femrigid.errors import FemrigidError, MeshError, ModelError, SolverError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import Mesh, load_mesh
from femrigid.results.result import Result
from femrigid.results.state import State

if TYPE_CHECKING:
    from femrigid.symbolic.law import Law, t

__all__ = [
    "WORLD",
    "BallJoint",
    "Cable",
    "DistanceJoint",
    "DrivenBody",
    "DrivenPoint",
    "FemrigidError",
    "Force",
    "Hinge",
    "Input",
    "Law",
    "LinkChain",
    "Mesh",
    "MeshError",
    "Model",
    "ModelError",
    "PointMass",
    "Result",
    "RigidBody",
    "Simulation",
    "Slider",
    "SolverError",
    "Spring",
    "State",
    "Table",
    "Tether",
    "Torque",
    "UniversalJoint",
    "Weld",
    "assemble",
    "element",
    "equilibrium",
    "fem",
    "load_mesh",
    "mass_properties",
    "modes",
    "simulate",
    "spatial",
    "t",
]

# These need SymPy, whose import takes as long as all the rest.
_ON_DEMAND = {
    "Law": "symbolic.law",
    "t": "symbolic.law",
    "CentralGravity": "components.gravity",
    "Contact": "components.contact",
    "Floor": "components.floor",
    "Jonswap": "components.waves",
    "Obstacle": "components.obstacles",
    "RegularWave": "components.waves",
    "Water": "components.water",
    "Winch": "components.winch",
    "load_moordyn": "components.moordyn",
    "load_result": "results.storage",
    "sweep": "analysis.sweep",
}


def __getattr__(name: str) -> Any:
    if name == "symbolic":
        return import_module("femrigid.symbolic")
    if name in _ON_DEMAND:
        return getattr(import_module(f"femrigid.{_ON_DEMAND[name]}"), name)
    raise AttributeError(f"module 'femrigid' has no attribute {name!r}")
