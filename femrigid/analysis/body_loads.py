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
from femrigid.components.joints.joints import Joint
from femrigid.components.lines.release import Release
from femrigid.components.loads.loads import Force
from femrigid.components.wind.wind import WindDrag
from femrigid.engine.frames import Frames
from femrigid.results.fields import FieldInfo

_FIELDS = {"loads": FieldInfo(internal=True), "point_forces": FieldInfo("N", "xyz", internal=True)}
_PRESSURE = "pressure on hull"
# Elements whose loads follow from the body's motion, and those that only measure.
_ACCOUNTED = {
    *("mass", "rotary inertia", "central gravity on a mass", "gravity gradient"),
    *("interface shift", "interface turn", "coupling of modes", "wet volume", "flow", _PRESSURE),
}
_PLAIN_WORDS = {
    "water on hull": "drag and added mass",
    "water entry of hull": "drag and added mass",
    "air on hull": "drag",
    "air on body": "drag",
    "water on body": "the buoyancy and drag of its given volume",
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
        self._air = next((part for part in model if getattr(part, "_is_air", False)), None)
        # The fluids act only where they add an element.
        loads = (self._parts[x] for x in context._loads if x in self._parts)
        self._everywhere = [part for part in loads if part not in (self._water, self._air)]
        self._lines = defaultdict(list)
        for line, segments in context.having(Segments):
            self._lines[line].append(segments)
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
            if owner and not isinstance(owner, Joint) and _acts_on_whole(owner, body):
                continue
            if (source := self._source(node, site, owner, body)) is None:
                source = {"name": self._names[body], "force": "point_forces", "index": len(plain)}
                plain.append(node)
            place = np.subtract(site.offset, origin.offset).tolist()
            loads[repr(source)] = {**source, "place": place}
            # These only read the rotation.
            if "torque" in source or isinstance(owner, Force | WindDrag):
                known.add(owner)
            if owner in self._users[body]:
                self._users[body].remove(owner)
        left = self._left_out(body, known)
        note: dict[str, Any] = {"points": list(loads.values())}
        if mu := getattr(context.model.gravity, "mu", None):
            note["mu"] = mu
        if water := self._water:
            note["water"] = self._names[water]
            if (context.label(body), _PRESSURE) in self._elements[body]:
                note["specific_weight"] = -water.density * context.model.gravity[2]
                if len(context.reports[note["water"]].constants["waves"]):
                    left[water]["waves"] = None
                if body.center_of_buoyancy is not None:
                    left[water]["its given center_of_buoyancy"] = None
        note["left_out"] = [[context.label(x), self._names[x], *left[x]] for x in left]
        context.add_fields(body, partial(_read, plain), _FIELDS, loads=json.dumps(note))

    def _source(self, node: int, site: Any, owner: Any, body: RigidBody) -> dict[str, Any] | None:
        """The fields of another component that hold the load on a dependent node, if any do."""
        if release := self._releases.get(id(site)):
            return {"name": self._names[release], "force": "force"}
        name = self._names.get(owner, "")
        if isinstance(owner, Joint):
            sign = -1 if owner.a is body else 1
            return {"name": name, "force": "force", "torque": "torque", "sign": sign}
        if sections := self._lines[owner]:
            first, last = sections[0].nodes[0], sections[-1].nodes[-1]
            # On a winch, the start is the last stowed node.
            wound = sections[0].winch and first <= node < last and not len(sections[0].wraps)
            if wound or node in (first, last):
                end = "end" if node == last else "start"
                segment = None if wound else -int(node == last)
                source = {"name": name, "force": f"{end}_force", "segment": segment}
                clamps = f"{end}_torque" in self._context.reports[name].info
                return {**source, "torque": f"{end}_torque"} if clamps else source
        return None

    def _left_out(self, body: RigidBody, known: set[Any]) -> dict[Any, dict[str, None]]:
        """Each further load, with any words for its parts."""
        found: dict[Any, dict[str, None]] = defaultdict(dict)
        found |= {part: {} for part in (*self._users[body], *self._everywhere)}
        for owner, element in self._elements[body]:
            part = self._parts.get(owner, body)
            if part is body and element != _PRESSURE:
                # The fluids add their elements in the body's name.
                fluid = self._air if element.startswith("air") else self._water
                found[fluid or body][_PLAIN_WORDS.get(element, element)] = None
            elif part is not body and part not in known:
                found.setdefault(part, {})
        return found


def _acts_on_whole(load: Any, body: RigidBody) -> bool:
    """Such a load may have a node on the body, but that is not where it acts."""
    return hasattr(load, "_wetted") or any(value is body for value in vars(load).values())


def _read(nodes: list[int], frames: Frames) -> dict[str, np.ndarray]:
    return {"point_forces": frames.force[:, nodes, :3]} if nodes else {}
