"""Note what loads each mesh body bears, so that its stress can be found from the results alone.

The note is the body's constant `loads`, in JSON. A force on a point of the body is found whatever
puts it there. Anything else that acts on the body, and is not known here, is listed as left out.
"""

import json
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from femrigid.components.base import Attachment
from femrigid.components.bodies.bodies import Frame, RigidBody
from femrigid.components.capabilities import Segments
from femrigid.components.context import BuildContext
from femrigid.components.lines.release import Release
from femrigid.engine.frames import Frames
from femrigid.results.fields import FieldInfo

_FIELDS = {"loads": FieldInfo(internal=True), "point_forces": FieldInfo("N", "xyz", internal=True)}
_PRESSURE = "pressure on hull"
# Elements whose loads follow from the body's motion, and those that only measure.
_ACCOUNTED = {
    *("mass", "rotary inertia", "central gravity on a mass", "gravity gradient"),
    *("interface shift", "interface turn", "coupling of modes", "wet volume", "flow", _PRESSURE),
}


def note_loads(context: BuildContext) -> None:
    """Give each body that was made from a tet mesh its note."""
    bodies = [
        part
        for part in context.model
        if isinstance(part, RigidBody) and part._solid and part.mesh and not part.mesh.is_fan
    ]
    if bodies:
        survey = _Survey(context, bodies)
        for body in bodies:
            survey.note(body)


class _Survey:
    def __init__(self, context: BuildContext, bodies: list[RigidBody]) -> None:
        builder, model = context.builder, context.model
        self._context, self._names = context, model._names
        self._parts = {context.label(part): part for part in model}
        self._water = next((part for part in model if getattr(part, "_is_water", False)), None)
        self._everywhere = [self._parts[x] for x in context._loads if x in self._parts]
        self._lines = defaultdict(list)
        for line, segments in context.having(Segments):
            self._lines[line].append(segments.nodes)
        self._releases = {id(site): release for release, site in context.all(Release)}

        carriers = np.full(builder.count, -1)
        for k, body in enumerate(bodies):
            carriers[list(context.parts(body)[:2])] = k
        # By body: its dependent nodes, the elements on its own nodes, and what refers to it.
        self._points, self._elements, self._users = (defaultdict(list) for _ in range(3))
        for node, site in builder.sites.items():
            if carriers[site.point] >= 0:
                self._points[bodies[carriers[site.point]]].append(node)
        for element, parts in builder.batches.values():
            if element.load and (element.name == _PRESSURE or element.name not in _ACCOUNTED):
                for part in parts:
                    found = carriers[part.nodes]
                    for k in set(found[found >= 0].tolist()):
                        self._elements[bodies[k]].append((part.owner, element.name))
        for part in model:
            for need in () if isinstance(part, Attachment | Frame) else part._needs():
                self._users[need].append(part)

    def note(self, body: RigidBody) -> None:
        context, origin = self._context, self._context.parts(body)
        loads, known = {}, set()
        plain: list[int] = []
        for node in self._points[body]:
            site = context.builder.sites[node]
            owner = self._parts.get(context.builder.range_of(node).owner)
            if (source := self._source(node, site, owner)) is None:
                source = {"name": self._names[body], "force": "point_forces", "index": len(plain)}
                plain.append(node)
            place = np.subtract(site.offset, origin.offset).tolist()
            loads[repr(source)] = {**source, "place": place}
            # A `Force` only reads the rotation.
            if "torque" in source or self._kind(owner) == "load":
                known.add(owner)
            if owner in self._users[body]:
                self._users[body].remove(owner)
        note = {"points": list(loads.values()), "left_out": self._left_out(body, known)}
        if mu := getattr(context.model.gravity, "mu", None):
            note["mu"] = mu
        if water := self._water:
            note["water"] = self._names[water]
            if (context.label(body), _PRESSURE) in self._elements[body]:
                note["specific_weight"] = -water.density * context.model.gravity[2]
        context.add_fields(body, partial(_read, plain), _FIELDS, loads=json.dumps(note))

    def _kind(self, part: Any) -> str:
        report = self._context.reports.get(self._names.get(part, ""))
        return report.kind if report else ""

    def _source(self, node: int, site: Any, owner: Any) -> dict[str, Any] | None:
        """The fields of another component that hold the load on a dependent node, if any do."""
        if release := self._releases.get(id(site)):
            return {"name": self._names[release], "force": "force"}
        if self._kind(owner) == "joint":
            # Its dependent node on `a` comes just before that on `b`.
            after = self._context.builder.range_of(min(node + 1, self._context.builder.count - 1))
            first = (
                after.owner == self._context.label(owner)
                and node + 1 in self._context.builder.sites
            )
            return {
                "name": self._names[owner],
                "force": "force",
                "torque": "torque",
                "sign": -1 if first else 1,
            }
        if self._kind(owner) == "line" and (sections := self._lines[owner]):
            first, last = sections[0][0], sections[-1][-1]
            # On a winch, the start is the last stowed node.
            if node in (first, last) or (first < node < last and self._context.parts(owner).winch):
                name, end = self._names[owner], "end" if node == last else "start"
                source = {"name": name, "force": f"{end}_force"}
                clamps = f"{end}_torque" in self._context.reports[name].info
                return {**source, "torque": f"{end}_torque"} if clamps else source
        return None

    def _left_out(self, body: RigidBody, known: set[Any]) -> list[list[str]]:
        """The label and the name of each further load, and the kinds of its elements."""
        parts = [*self._users[body], *self._everywhere]
        found: dict[Any, dict[str, None]] = {x: {} for x in parts if x is not self._water}
        for owner, element in self._elements[body]:
            part = self._parts.get(owner, body)
            # Water adds its elements in the body's name.
            part = self._water if part is body and self._water and "water" in element else part
            if part not in known and element != _PRESSURE:
                found.setdefault(part, {})[element] = None
        return [[self._context.label(x), self._names[x], *kinds] for x, kinds in found.items()]


def _read(nodes: list[int], frames: Frames) -> dict[str, np.ndarray]:
    return {"point_forces": frames.force[:, nodes, :3]} if nodes else {}
