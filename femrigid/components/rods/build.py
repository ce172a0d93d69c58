"""Build a rod: its cross-sections, its segments, and its bends with those at its clamps."""

import math
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.context import BuildContext
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.parts import LineParts, pairs_of
from femrigid.components.lines.sections import Division, in_series
from femrigid.components.rods.kernels import (
    LARGEST_TURN,
    ROD_BEND,
    ROD_SEGMENT,
    TURN_LIMIT,
    TurnLimit,
)
from femrigid.components.rods.loops import watch_loops
from femrigid.components.rods.orientations import (
    conjugate,
    tangents,
    transported,
    turns_between,
    twisted,
)
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError, SolverError
from femrigid.results import fields
from femrigid.results.fields import FieldInfo
from femrigid.spatial import cross, quaternion_product, rotation_matrix

_FIELDS = {
    "torque": FieldInfo("N m"),
    "bending_moment": FieldInfo("N m", "yz"),
    "curvature": FieldInfo("1/m"),
    "orientations": FieldInfo("", "wxyz", "quaternion", restart=True),
    "angular_velocities": FieldInfo("rad/s", "xyz", restart=True),
    "start_torque": fields.TORQUE,
    "end_torque": fields.TORQUE,
}
_SHARPEST = math.pi / 2 * (1 + 1e-9)  # rad between two cross-sections, at the start


class Held(NamedTuple):
    """A clamped end."""

    end: int  # 0 or -1
    rotation: int  # the node that it turns with
    carrier: np.ndarray  # the quaternion of that at t = 0
    direction: np.ndarray | None


class RodBuild:
    """The rod as the model describes it, at t = 0, whatever state a run starts from."""

    def __init__(self, context: BuildContext, rod: Any, division: Division) -> None:
        self._context, self._rod, self._division = context, rod, division
        self._label, self._clamps = context.label(rod), rod._clamps(context)
        padded = np.pad(division.rests, 1)
        self._lengths = (padded[:-1] + padded[1:]) / 2  # between cross-sections, by node
        reached = np.append(0, np.cumsum(self._lengths))
        self._twists = rod.twist * reached / reached[-1]
        self._bent = np.ones(len(self._lengths), bool)  # the nodes that carry a moment
        self._bent[[0, -1]] = [any(x.end == end for x in self._clamps) for end in (0, -1)]

        directions = tangents(rod._shape(context, rod._described_ends(context))[1])
        for clamp in self._clamps:
            if clamp.direction is not None:
                directions[clamp.end] = clamp.direction
        if rod.normal is not None and np.linalg.norm(cross(rod.normal, directions[0])) < 1e-6:
            remedy = "It lies along the rod's start. Give a direction across it."
            raise checks.refuse(f"{self._label}: normal", rod.normal, remedy)
        plain = transported(directions, rod.normal)
        bends = turns_between(plain)
        self._natural = (
            np.tile(rod.natural_curvature, (len(bends), 1))
            if rod._numeric
            else bends / self._lengths[:, None]
        )
        self._check_turns(np.linalg.norm(bends, axis=1))
        sections = twisted(plain, self._twists)
        # Each clamp's cross-section, in the axes of what carries it.
        self._offsets = {
            x.end: quaternion_product(conjugate(x.carrier), sections[x.end]) for x in self._clamps
        }

    def add_segments(self, nodes: np.ndarray) -> Instances:
        builder = self._context.builder
        rotations = builder.rotations(*self._start(*builder.starts(nodes)))
        rows = np.column_stack([pairs_of(nodes), rotations])
        return builder.add(ROD_SEGMENT, rows, self._division.each(_segment), monitored=nodes)

    def add_bends(self, parts: LineParts) -> None:
        """One for each inner node, and one for each clamp, whose carrier comes first."""
        context, builder, bent = self._context, self._context.builder, self._bent
        sections = parts.segments[0].nodes[:, 2]
        pairs = pairs_of(np.pad(sections, 1, "edge"))
        offsets, signs = np.tile([1.0, 0, 0, 0], (len(pairs), 1)), np.ones((len(pairs), 1))
        for clamp in self._clamps:
            pairs[clamp.end] = clamp.rotation, sections[clamp.end]
            offsets[clamp.end] = self._offsets[clamp.end]
        signs[-1] = -1.0
        rests, values = self._division.rests, self._division.each(_bending).T
        at_nodes = [np.pad(in_series(rests, x), 1) for x in values]
        for own, x in zip(at_nodes, values, strict=True):
            own[[0, -1]] = x[[0, -1]]
        axes = rotation_matrix(offsets).mT.reshape(-1, 9)
        parameters = np.column_stack([self._lengths, *at_nodes, signs * self._natural, axes])
        bends = None
        if bent.any():
            bends = builder.add(ROD_BEND, pairs[bent], parameters[bent])
            self._limit_turns(pairs, offsets, sections)
        if len(self._clamps) == 2:
            reach = max(rests.max(), *(cable.diameter for cable in self._division.cables))
            watch_loops(context, self._label, parts.nodes, reach)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            outputs = np.zeros((len(frames.time), len(bent), ROD_BEND.outputs))
            if bends:
                outputs[:, bent] = frames.output(bends)
            span, moments = slice(sections[0], sections[-1] + 1), outputs[..., :3] * signs
            return {
                "torque": moments[..., 0],
                "bending_moment": moments[..., 1:],
                "curvature": outputs[..., 6],
                "orientations": frames.q[:, span],
                "angular_velocities": frames.v[:, span, :3],
                "start_torque": outputs[:, 0, 3:6],
                "end_torque": outputs[:, -1, 3:6],
            }

        context.add_fields(self._rod, read, _FIELDS)

    def _start(self, points: np.ndarray, velocities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The quaternions and the angular velocities of the cross-sections."""
        context, rod, count = self._context, self._rod, len(points) - 1
        if hasattr(context.records.get(rod), "orientations"):
            stored = context.start(rod, "orientations", np.zeros((count, 4)))
            spins = context.start(rod, "angular_velocities", np.zeros((count, 3)))
            if not stored.any(axis=1).all():
                what = f"{self._label}: orientations in the starting state"
                raise checks.refuse(what, stored, "Give quaternions that are not zero.")
            moving = context.regime == "motion"
            return stored / np.linalg.norm(stored, axis=1, keepdims=True), spins * moving
        directions, normal, rolls = tangents(points), rod.normal, []
        for clamp in self._clamps:
            orientation, spin = context.builder.start(clamp.rotation)
            x, y, _ = rotation_matrix(quaternion_product(orientation, self._offsets[clamp.end])).T
            directions[clamp.end], normal = x, normal if clamp.end else y
            rolls.append(directions[1:-1] @ spin[:3])
        sections = twisted(transported(directions, normal), self._twists)[1:-1]
        chords = np.diff(points, axis=0)
        spins = cross(chords, np.diff(velocities, axis=0)) / np.vecdot(chords, chords)[:, None]
        if rolls:
            roll = rolls[0] + np.linspace(0, 1, 2 * count + 1)[1::2] * (rolls[-1] - rolls[0])
            spins += roll[:, None] * directions[1:-1]
        return sections, spins

    def _check_turns(self, bends: np.ndarray) -> None:
        twists = abs(np.diff(self._twists))
        both = 2 * np.arccos(np.cos(bends / 2) * np.cos(twists.clip(0, np.pi) / 2))
        natural = np.linalg.norm(self._natural, axis=1) * self._lengths
        for what, turns, remedy in (
            ("its starting shape bends", bends, "or a smoother path"),
            ("it twists", np.maximum(both, twists), "or less twist"),
            ("its natural curvature turns it", natural, "or less of that"),
        ):
            node = int((turns := turns * self._bent).argmax())
            if turns[node] > _SHARPEST:
                if "shape" in what and node in (0, len(turns) - 1):
                    remedy = "or a path that leaves along the direction of its Clamp"
                raise ModelError(
                    f"{self._label}: {what} by {math.degrees(turns[node]):.0f}° at node {node}, "
                    f"and the limit is 90°. Give it more segments, {remedy}."
                )

    def _limit_turns(self, pairs: np.ndarray, offsets: np.ndarray, sections: np.ndarray) -> None:
        builder, bent = self._context.builder, self._bent
        own = builder.range_of(sections[0]).q
        first, second = own[(pairs - sections[0]).clip(0, len(own) - 1).T]
        for clamp in self._clamps:
            first[clamp.end] = builder.start(clamp.rotation)[0]
        cosines = np.vecdot(quaternion_product(first, offsets), second)
        if (abs(cosines)[bent] < math.cos(LARGEST_TURN / 2)).any():
            raise ModelError(
                f"{self._label}: in the starting state it turns by over "
                f"{math.degrees(LARGEST_TURN):.0f}° at node "
                f"{np.where(bent, abs(cosines), 1).argmin()}. Start from a state of a rod with the "
                "same clamps."
            )
        batch = _Limit(self._label, int(bent.argmax()))
        signed = offsets * np.sign(cosines)[:, None]
        builder.add(TURN_LIMIT, pairs[bent], signed[bent], batch=batch)


class _Limit(TurnLimit):
    def __init__(self, label: str, first: int) -> None:
        super().__init__()
        self.label, self.first = label, first

    def rebuild(self, assembled: AssembledSystem) -> None:
        opening = f"The run cannot go on at t = {assembled.system.time:.9g} s"
        raise SolverError(
            f"{'No equilibrium was found' if assembled.builder.static else opening}: {self.label} "
            f"bends or twists by over {math.degrees(LARGEST_TURN):.0f}° at node "
            f"{self.first + self.exceeded}, and at 180° a turn would be lost. Give it more "
            "segments."
        )


def _stiffnesses(cable: Cable) -> tuple[float, float]:
    return cable.ei if isinstance(cable.ei, tuple) else (cable.ei, cable.ei)


def _bending(cable: Cable, _: float) -> tuple[float, ...]:
    return cable.bending_damping, cable.gj, *_stiffnesses(cable)


def _segment(cable: Cable, rest: float) -> tuple[float, ...]:
    mass, stiffness = cable.mass_per_length * rest, (cable.ea, cable.ga or cable.ea)
    gyrations = (cable.diameter**2 / 16 or ei / cable.ea for ei in _stiffnesses(cable))
    return rest, mass, *stiffness, cable.axial_damping, *(mass * x for x in gyrations), 0, 0, 0
