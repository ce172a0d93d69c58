"""The links and the joints of a robot, and where each link is."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from femrigid import _checks as checks
from femrigid.importers.urdf.document import Tag

MAX_LINKS = 100_000
_TYPES = "revolute", "continuous", "prismatic", "fixed"
_PRODUCTS = [["ixx", "ixy", "ixz"], ["ixy", "iyy", "iyz"], ["ixz", "iyz", "izz"]]


@dataclass(eq=False)
class Link:
    """In SI units and its own frame; `inertia` is about its centre of mass."""

    tag: Tag
    name: str
    mass: float
    centre: np.ndarray
    inertia: np.ndarray


@dataclass(eq=False)
class Joint:
    tag: Tag
    name: str
    type: str
    parent: Link
    child: Link

    @property
    def axis(self) -> np.ndarray:
        """A unit vector in the child's frame."""
        axis = self.tag.optional("axis")
        if not (direction := axis.numbers("xyz", 3, "1 0 0")).any():
            raise axis.error("its <axis> is zero. Give a direction.")
        return direction / math.hypot(*direction)

    def settings(self) -> dict[str, Any]:
        """The keywords of a `Hinge` or a `Slider`."""
        dynamics, limit = self.tag.optional("dynamics"), self.tag.optional("limit")
        found: dict[str, Any] = {
            name: dynamics.number(name, "0") for name in ("damping", "friction")
        }
        if self.type != "continuous" and {"lower", "upper"} & set(limit.attributes):
            lower, upper = (limit.number(name, "0", finite=False) for name in ("lower", "upper"))
            if lower > upper:
                raise limit.error(f"its lower limit, {lower:g}, is above its upper, {upper:g}.")
            if lower == upper:
                # CAD exporters write zeros for a range that nobody filled in.
                remedy = "so it gets no stops. Give it a range, or make it fixed."
                checks.warn(limit.about(f"both its limits are {lower:g}, {remedy}"))
            else:
                found["limits"] = lower, upper
        return found

    def moved(
        self, parent: tuple[np.ndarray, Rotation], travel: float
    ) -> tuple[np.ndarray, Rotation]:
        """The child's pose in the world, from the parent's."""
        shift, turn = self.tag.origin()
        place, turn = parent[0] + parent[1].apply(shift), parent[1] * turn
        if self.type == "prismatic":
            return place + turn.apply(travel * self.axis), turn
        return place, turn if self.type == "fixed" else turn * Rotation.from_rotvec(
            travel * self.axis
        )


def read_tree(robot: Tag) -> tuple[Link, list[Joint]]:
    """The root, and the joints, each after the one that carries its parent."""
    if not 0 < len(robot.all("link")) <= MAX_LINKS:
        raise robot.error(f"it has {len(robot.all('link')):,} links. Give 1 to {MAX_LINKS:,}.")
    links = {name: _link(tag, name) for name, tag in _by_name(robot, "link").items()}
    carriers: dict[Link, Joint] = {}
    carried: dict[Link, list[Joint]] = defaultdict(list)
    for name, tag in _by_name(robot, "joint").items():
        joint = _joint(tag, name, links)
        if (other := carriers.setdefault(joint.child, joint)) is not joint:
            raise tag.error(
                f"{joint.child.tag.item} is already the child of {other.tag.item}. A URDF is a "
                "tree: add the joint that closes a loop to the loaded model."
            )
        carried[joint.parent].append(joint)
    roots = [link for link in links.values() if link not in carriers]
    if len(roots) > 1:
        raise roots[1].tag.error(
            f"no joint joins it to {roots[0].tag.item}. Add one, or delete it."
        )
    joints, pending = [], carried[roots[0]][::-1] if roots else []
    while pending:
        joints.append(pending.pop())
        pending += carried[joints[-1].child][::-1]
    if len(joints) < len(carriers):
        reached = set(joints)
        stray = next(joint for joint in carriers.values() if joint not in reached)
        raise stray.tag.error("its parents lead round in a loop, and to no root. Open the loop.")
    return roots[0], joints


def _by_name(robot: Tag, kind: str) -> dict[str, Tag]:
    found: dict[str, Tag] = {}
    for tag in robot.all(kind):
        if (other := found.setdefault(tag.text("name"), tag)) is not tag:
            raise tag.error(f"the {kind} on line {other.line} has that name too. Rename one.")
    return found


def _link(tag: Tag, name: str) -> Link:
    if (inertial := tag.find("inertial")) is None:
        return Link(tag, name, 0.0, np.zeros(3), np.zeros((3, 3)))
    if (mass := inertial.one("mass").number("value")) < 0:
        raise inertial.error(f"its mass is {mass:g}. Give one that is not negative.")
    centre, turn = inertial.origin()
    given = inertial.one("inertia") if mass else inertial.optional("inertia")
    # Only the products may be left out.
    rows = [[given.number(x, "0" * (x[1] != x[2] or not mass)) for x in row] for row in _PRODUCTS]
    if not mass and np.any(rows):
        checks.warn(given.about("it has no mass, so its inertia is left out too."))
    return Link(tag, name, mass, centre, turn.as_matrix() @ rows @ turn.as_matrix().T)


def _joint(tag: Tag, name: str, links: dict[str, Link]) -> Joint:
    if (kind := tag.text("type")) not in _TYPES:
        hint = " For a base that is free, delete the joint and pass floating=True."
        raise tag.error(
            f"its type is {kind!r:.80}. Give {', '.join(_TYPES[:-1])} or {_TYPES[-1]}."
            + hint * (kind == "floating")
        )
    ends = []
    for role in "parent", "child":
        if (link := tag.one(role).text("link")) not in links:
            raise tag.one(role).error(f"its {role} is {link!r:.80}, but no link has that name.")
        ends.append(links[link])
    if (mimic := tag.find("mimic")) and kind != "fixed":
        leader = mimic.attributes.get("joint", "")
        remedy = "so it moves by itself. Give both a stiffness, and let their rests share an Input."
        checks.warn(mimic.about(f"its <mimic> of {leader!r:.80} is left out, {remedy}"))
    return Joint(tag, name, kind, *ends)
