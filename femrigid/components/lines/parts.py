"""What a line is built into, and how a line meets a start that feeds it, or sheaves."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from femrigid import _checks as checks
from femrigid.components.base import Attachment, Component, attachment
from femrigid.components.capabilities import Stowage
from femrigid.components.context import BuildContext
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.results import fields
from femrigid.results.fields import FieldInfo

LINE_FIELDS = {
    "nodes": fields.POSITION,
    "velocities": fields.VELOCITY,
    "tension": fields.TENSION,
    "length": FieldInfo("m", restart=True),
    "start_force": fields.FORCE,
    "end_force": fields.FORCE,
    "diameter": fields.LENGTH,
    "peak_tension": fields.TENSION,
    "creep_strain": FieldInfo(restart=True),
    # On a winch, or in sections.
    "rest_lengths": FieldInfo("m", restart=True),
    "stowed": FieldInfo(interpolation="step"),
    "segment_length": FieldInfo("m", restart=True),
}


def pairs_of(nodes: np.ndarray) -> np.ndarray:
    """The two nodes of each segment."""
    return np.column_stack([nodes[:-1], nodes[1:]])


class FeederParts(Stowage, Protocol):
    """What others need of the winch that a line starts on."""

    drum_node: int

    def springs(self, builder: SystemBuilder) -> tuple[Instances, np.ndarray | None]:
        """For statics: springs whose EA may be changed, and the multipliers they stand in for."""

    def slip_at_rest(self, assembled: AssembledSystem) -> bool:
        """For statics: free the drum if its brake is overloaded, and say so."""

    def keep_out(self, index: int, label: str) -> None:
        """Something holds on to the line's node `index`, so the winch must stop short of it."""

    def read(self, frames: Frames) -> dict[str, np.ndarray]:
        """The fields that differ from those of a line without a winch."""


@dataclass(frozen=True)
class LineParts:
    nodes: np.ndarray  # consecutive points; an attached end is a dependent node
    rest: float  # m, the unstretched length of a whole segment; of sections, their mean
    rests: np.ndarray  # rows of `System.signals` with each segment's unstretched length just now
    segments: list[Instances]  # from start to end; the first output of each is its tension
    length: float  # m, unstretched; on a winch, what is paid out at t = 0
    winch: FeederParts | None = None


class Feeder(Attachment):
    """A start that builds the nodes and segments of its line itself, as a winch does."""

    def _check_holds(self, line: str, length: float) -> None:
        """Raise `ModelError` if it cannot have this many metres out."""
        raise NotImplementedError

    def _build_line(self, context: BuildContext, line: Any) -> LineParts:
        raise NotImplementedError


class Guide(Component):
    """What a line runs over. The first of a line's guides builds it, and reports it."""

    def _check_line(self, line: Any) -> None:
        """Raise `ModelError` if this line cannot run over it."""
        raise NotImplementedError

    def _build_line(self, context: BuildContext, line: Any) -> LineParts:
        raise NotImplementedError


def guides(value: Any, what: str) -> tuple[Guide, ...]:
    if not (isinstance(value, list | tuple) and all(isinstance(x, Guide) for x in value)):
        raise checks.refuse(what, value, "Give a list of Sheaves, in order from start to end.")
    if len(set(value)) < len(value):
        twice = next(x for x in value if value.count(x) > 1)
        remedy = f"{twice.label} is in it twice. Give a Sheave for each pass of the line."
        raise checks.refuse(what, value, remedy)
    return tuple(value)


def not_a_winch(value: Any, what: str) -> Attachment:
    """Check an attachment that is not the start of a line."""
    if isinstance(value, Feeder):
        remedy = "A winch can only be the start of a line. For its mount, use winch.at."
        raise checks.refuse(what, value, remedy)
    return attachment(value, what)
