"""The stress in a body under the loads of a run.

A rigid body's is a sum of unit fields, each balanced by inertia: six for its spin, six for each
place that is loaded, and four for the water's pressure. A flexible body's is that of its shapes,
and of such fields for whatever acts on its undeformed shape.
"""

from functools import partial
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.bodies.bodies import RigidBody
from femrigid.components.flexible.flexible import FlexibleBody
from femrigid.errors import ModelError
from femrigid.fem.matrices import ByRegion
from femrigid.fem.properties import mass_properties
from femrigid.fem.recovery import Recovery
from femrigid.fem.solid import VOIGT, Flexibility, Solid
from femrigid.results import series
from femrigid.results.history import History
from femrigid.results.state import Record, State
from femrigid.results.stress import Stress
from femrigid.results.stress_history import ByFrames, read
from femrigid.results.stress_omissions import is_wet, note_of, omissions
from femrigid.spatial import rotation_matrix


def stress(
    run: History | State,
    body: RigidBody,
    youngs_modulus: ByRegion | None = None,
    poisson_ratio: ByRegion | None = None,
) -> Stress:
    """The stress in a body, in each frame of a `Result`, stored or not, or in a `State`.

    It takes the loads of lines, rods, joints, springs and forces, the body's own inertia, gravity,
    and the pressure of still water. Any other load on the body earns a warning.

    Parameters
    ----------
    body : a `FlexibleBody`, or one from `RigidBody.from_mesh`. A stored run knows it by its name.
    youngs_modulus, poisson_ratio : Pa and a ratio, for a rigid body; numbers, or dicts by region.
    """
    checks.instance(History | State, "a Result or a State")(run, "stress: run")
    if not (isinstance(body, RigidBody) and body._solid):
        remedy = "Give a FlexibleBody, or a body that RigidBody.from_mesh made."
        raise checks.refuse("stress: body", body, remedy)
    record, name, label = run[body], run._name(body), f"stress: {body.label}"
    if isinstance(run, History):
        series.chosen(run, None, None, 1, "stress")
    flexible = isinstance(body, FlexibleBody)
    solid = _solid(body, record, youngs_modulus, poisson_ratio, label)
    if "loads" not in record.constants:
        raise ModelError(
            f"{label}: an earlier version stored the run, and kept no note of where its loads act. "
            "Run it again; start=run.at(t) repeats a part."
        )
    note = note_of(record)
    for message in omissions(run, record):
        checks.warn(f"{label} {message}")

    loads, pressure = [], None
    weights: list[ByFrames] = []
    if not flexible or "mu" in note:
        loads.append(solid.centrifugal_loads())
        weights.append(partial(_spin, record, not flexible, note.get("mu")))
    places = dict.fromkeys(tuple(x["place"]) for x in note["points"])
    solid.require_room(10 + 6 * len(places), "Use a coarser mesh, or load it at fewer places.")
    for place in places:
        sources = [(run[x["name"]], x) for x in note["points"] if tuple(x["place"]) == place]
        loads.append(solid.unit_loads(np.array(place)))
        weights.append(partial(_resultant, record, sources))
    if "specific_weight" in note and is_wet(run, record):
        from femrigid.analysis.pressure import Pressure

        level = run[note["water"]].surface
        pressure = Pressure(solid, body.mesh, record, level, note["specific_weight"])
        loads.append(pressure.loads())
        weights.append(pressure.weights)
    fields = []
    if loads:
        flexibility = pressure.flexibility if pressure else Flexibility(solid)
        fields.append(np.moveaxis(flexibility(np.dstack(loads)), 2, 0))
    if flexible:
        fields.append(record.shapes)
        weights.append(partial(read, record, "amplitudes"))
    recovery = Recovery(solid.mesh, record.material if flexible else solid.material)
    extra = pressure.partial if pressure else None
    return Stress(
        recovery, np.concatenate(fields), partial(_joined, weights), run.time, name, extra
    )


def _solid(body: RigidBody, record: Record, modulus: Any, ratio: Any, label: str) -> Solid:
    if isinstance(body, FlexibleBody):
        if modulus is not None or ratio is not None:
            raise ModelError(f"{label} has its own youngs_modulus and poisson_ratio. Give neither.")
        solid, points, stored = body._elastic, body._elastic.mesh.points, "points"
    else:
        if modulus is None or ratio is None:
            raise ModelError(f"{label} is rigid. Give its youngs_modulus and its poisson_ratio.")
        found = mass_properties(body.mesh, body._densities or 1.0)
        gain = record.constants.get("mass", body.mass) / found.mass
        densities = {region: gain * x for region, x in (body._densities or {}).items()} or gain
        solid = Solid(body.mesh, modulus, ratio, densities, label)
        points, stored = body.mesh.surface()[0], "vertices"
    known = record.constants.get(stored, ())
    same = np.shape(known) == points.shape and np.allclose(
        known, points, 1e-12, 1e-9 * np.ptp(points)
    )
    if not same or ("shapes" in record.constants) != isinstance(body, FlexibleBody):
        raise ModelError(
            f"{label} is not the body of that name in the run: the mesh or the kind differs."
        )
    if not isinstance(body, FlexibleBody):
        inertia, size = gain * found.inertia, np.sqrt(found.inertia.trace() / found.mass)
        misses = (
            abs(record.inertia - inertia).max() / inertia.max(),
            abs(body.center_of_mass - found.center_of_mass).max() / size,
        )
        if max(misses) > 1e-3:
            checks.warn(
                f"{label} has another inertia or centre of mass than its mesh. The stress takes "
                "the mass as spread through the mesh: give the densities by region instead."
            )
    return solid


def _joined(parts: list[ByFrames], frames: slice) -> np.ndarray:
    return np.hstack([part(frames) for part in parts])


def _spin(body: Record, spins: bool, mu: float | None, frames: slice) -> np.ndarray:
    """(frames, 6): ω ωᵀ in the body's axes. The tide has the same fields."""
    axes = rotation_matrix(read(body, "orientation", frames))
    spin = spins * (read(body, "angular_velocity", frames)[:, None] @ axes)
    squares = spin.mT @ spin
    if mu:
        place = read(body, "center_of_mass", frames)[:, None] @ axes
        radius = np.linalg.norm(place, axis=-1, keepdims=True)
        squares += mu / radius**3 * (np.eye(3) - 3 * place.mT @ place / radius**2)
    return squares[:, *VOIGT]


def _resultant(body: Record, sources: list[tuple[Record, Any]], frames: slice) -> np.ndarray:
    """(frames, 6): the force at one place and the torque about it, in the body's axes."""
    axes = rotation_matrix(read(body, "orientation", frames))
    total = np.zeros((len(axes), 2, 3))
    for record, source in sources:
        force = read(record, source["force"], frames)
        force = force[:, source["index"]] if "index" in source else force
        torque = read(record, source["torque"], frames) if "torque" in source else 0 * force
        if source.get("sign") == -1:
            # A joint's own position moves with its other body.
            arm = read(record, "position", frames) - read(body, "position", frames)
            force, torque = -force, -torque - np.cross(arm - axes @ source["place"], force)
        total += np.stack([force, torque], axis=1)
    return (total @ axes).reshape(-1, 6)
