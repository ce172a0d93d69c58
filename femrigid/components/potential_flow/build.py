"""From a `PotentialFlow` to its batches and its results."""

import pickle
from functools import lru_cache
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.structs import aligned
from femrigid.components.bodies.rao import interpolated
from femrigid.components.context import BuildContext
from femrigid.components.potential_flow.data import STANDARD_GRAVITY, HydroData, by_body
from femrigid.components.potential_flow.floater import LOAD_FIELDS, RESTORED, Floater
from femrigid.components.potential_flow.memory import OWN, RADIATION, Radiation
from femrigid.components.potential_flow.radiation import (
    StateSpace,
    carried_over,
    fit_radiation,
    symmetric,
)
from femrigid.components.potential_flow.wave_loads import add_wave_loads
from femrigid.components.water.ambient import Ambient, ambient
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.frames import Frames
from femrigid.errors import ModelError
from femrigid.results.fields import HISTORY, FieldInfo

_POOR_FIT = 0.04  # of mass plus added mass
_OTHER_GRAVITY = 0.03
_LEVEL_MODES = np.array([1, 1, 0, 0, 0, 1])  # surge, sway and yaw


def build(context: BuildContext, flow: Any) -> None:
    owner, data, bodies = context.builder.owner, flow.data, flow._diffracting()
    water = _water(context, data)
    origins = by_body(flow.origin, len(bodies), (3,), f"{owner}: origin")
    floaters = [Floater(context, water, data, k, body, origins[k]) for k, body in enumerate(bodies)]
    _note_arrangement(owner, floaters)
    _note_other_stiffness(owner, data)
    rows = slice(None) if isinstance(flow.body, tuple) else 0

    def read(frames: Frames) -> dict[str, np.ndarray]:
        force, torque = np.stack([floater.read(frames) for floater in floaters], axis=2)
        return {"force": force[:, rows], "torque": torque[:, rows]}

    context.report(flow, "load", read, LOAD_FIELDS)
    for floater in floaters:
        floater.add_hydrostatics()
    if len(data.periods):
        _Radiation(context, flow, water, floaters).add()
    elif any(floater.mass for floater in floaters):
        checks.warn(
            f"{owner}: the data have no added mass and no damping. Put WAMIT's .1 file beside the "
            "others."
        )
    add_wave_loads(context, flow, water, floaters)


def _water(context: BuildContext, data: HydroData) -> Ambient:
    owner, water = context.builder.owner, ambient(context)
    if water is None:
        raise ModelError(f"{owner}: the model has no water. Add a Water.")
    *across, down = -context.builder.gravity[0, :3]
    if any(across) or down < 0:
        remedy = "A floating body needs a gravity that points along -z."
        raise checks.refuse(f"{owner}: the model's gravity", context.model.gravity, remedy)
    if down and abs(down / STANDARD_GRAVITY - 1) > _OTHER_GRAVITY:
        checks.warn(
            f"{owner}: the model's gravity is {down:g} m/s², and the data are used as they are. "
            f"Those of load_hydro and solve_hydro hold for {STANDARD_GRAVITY} m/s²."
        )
    return water


def _note_arrangement(owner: str, floaters: list[Floater]) -> None:
    """The coupling holds only while the bodies lie to each other as they were solved."""
    first = floaters[0]
    for other in floaters[1:]:
        inertia = other.inertia().diagonal()
        gyration = np.sqrt(inertia[3:].max() / inertia[0])
        gap, turn = abs(other.frame_origin - first.frame_origin), other.pose[2] - first.pose[2]
        if gap > gyration / 2 or np.cos(turn) < 0.98:
            checks.warn(
                f"{owner}: {first.label} and {other.label} put the data's frame {gap:.3g} m and "
                f"{np.degrees(np.arccos(np.cos(turn))):.0f}° apart, so they do not lie as the data "
                "have them. Give origin a row for each body, and check the data's center."
            )


def _note_other_stiffness(owner: str, data: HydroData) -> None:
    if data.stiffness is None:
        return
    unused = abs(data.stiffness)
    for first in range(0, len(unused), 6):
        own = unused[first : first + 6, first : first + 6]
        # The terms in yaw come from the centre of buoyancy's offset.
        own[RESTORED, RESTORED] = own[3:5, 5] = own[5, 3:5] = 0.0
    if unused.max() > 1e-3 * abs(data.stiffness.diagonal()[2::6]).max():
        row, column = np.add(np.unravel_index(unused.argmax(), unused.shape), 1)
        checks.warn(
            f"{owner}: the stiffness has a term ({row}, {column}), which buoyancy cannot give, and "
            "which is left out. Model a mooring by lines or springs."
        )


@lru_cache(8)
def _fitted(arguments: bytes) -> StateSpace:
    return fit_radiation(*pickle.loads(arguments))


class _Radiation:
    def __init__(
        self, context: BuildContext, flow: Any, water: Ambient, floaters: list[Floater]
    ) -> None:
        self._context, self._flow, self._floaters, data = context, flow, floaters, flow.data
        order, scale = np.argsort(-data.periods), water.density / data.density
        self._omega = 2 * np.pi / data.periods[order]
        values = data.added_mass[order] - 1j * data.damping[order] / self._omega[:, None, None]
        self._values, limit = symmetric(scale * values), data.added_mass_infinite
        self._limit = None if limit is None else symmetric(scale * limit)
        self._inertia = np.zeros(values.shape[1:])
        for floater in floaters:
            self._inertia[floater.modes, floater.modes] = floater.inertia()
        heights = [x.level + x.buoyancy_arm[2] - context.builder.reference[0, 2] for x in floaters]
        self._batch = Radiation(current=water.current, heights=heights, began=context.time)

    def add(self) -> None:
        context, batch, floaters = self._context, self._batch, self._floaters
        count, size = len(floaters), 6 * len(floaters)
        if context.regime == "motion":
            space = self._fit()
        else:
            space = StateSpace.constant(self._added_mass_at(0.0))
            carriers = [node for floater in floaters for node in floater.site[:2]]
            context.at_frequency.append((carriers, self._tune))
        batch.set(added_mass=space.added_mass, time=np.nan, flows=aligned(count**2, 4, 4))
        batch.set(fastest=abs(space.poles).max(initial=0), longest_step=1 / (space.band or 1e-300))
        batch.poles = _in_lanes(space.poles[None])
        batch.residues = _in_lanes(space.residues.reshape(len(space.poles), size**2).T)
        width = batch.poles.shape[1]
        batch.states, batch.past = aligned(2, size, width, 4)
        batch.set(weights=aligned(4, width, 4), start=np.zeros((size, 2)))

        parameters = np.zeros((count, count, OWN + 5))
        for k, floater in enumerate(floaters):
            level = self._values[0].real.diagonal()[floater.modes][:2]
            parameters[k, k, OWN:] = floater.displaced, level.min(), *floater.buoyancy_arm
        nodes = [(*loaded.nodes, *moving.nodes) for loaded in floaters for moving in floaters]
        added = context.builder.add(
            RADIATION,
            nodes,
            parameters.reshape(count**2, -1),
            batch=batch,
            history=batch.states.size,
        )
        for k, floater in enumerate(floaters):
            floater.torques.append((added, slice(k * count, (k + 1) * count)))
        if len(space.poles):
            self._keep_memory(space.poles, added)

    def _fit(self) -> StateSpace:
        arguments = self._omega, self._values, self._limit, self._inertia.diagonal()
        space = _fitted(pickle.dumps(arguments))
        if space.error > _POOR_FIT:
            checks.warn(
                f"{self._context.builder.owner}: the radiation fit is poor. It misses the data by "
                f"{100 * space.error:.0f} % of mass plus added mass at a period of "
                f"{2 * np.pi / space.worst:.3g} s. Look for negative damping or irregular "
                "frequencies there, and solve with more periods, a finer mesh or a lid."
            )
        return space

    def _added_mass_at(self, omega: float) -> np.ndarray:
        """From the table itself. It never takes away more than nine tenths of a body's own."""
        mass = interpolated(np.array(omega), self._omega, self._values.real)
        if self._limit is not None and omega > self._omega[-1]:
            mass = self._limit + (mass - self._limit) * (self._omega[-1] / omega) ** 2
        root = np.linalg.cholesky(self._inertia)
        ratios, shapes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, mass).T))
        return mass + (root @ shapes * np.maximum(0, -0.9 - ratios)) @ (root @ shapes).T

    def _tune(self, omega: float) -> None:
        self._batch.set(added_mass=self._added_mass_at(omega), time=np.nan)

    def _keep_memory(self, poles: np.ndarray, added: Any) -> None:
        context, batch = self._context, self._batch
        size, record = len(batch.states), context.records.get(self._flow)

        def read(frames: Frames) -> dict[str, np.ndarray]:
            lanes = frames.history(added).reshape(
                len(frames.time), size, batch.states.shape[1] // 2, 2, 4
            )
            pairs = lanes.mT.reshape(len(frames.time), size, 2 * batch.states.shape[1], 2)
            return {"memory": pairs[:, :, : len(poles)]}

        def start_steady(assembled: AssembledSystem) -> None:
            """Surge, sway and yaw have always been as now. The other modes have just begun."""
            assembled.place()
            assert RADIATION.bound is not None
            RADIATION.bound(assembled.system, batch)
            batch.states[:, ::2] = -(batch.start[:, 0] * np.resize(_LEVEL_MODES, size))[
                :, None, None
            ]

        constants = {"poles": np.column_stack([poles.real, poles.imag])}
        context.add_fields(
            self._flow, read, {"memory": HISTORY, "poles": FieldInfo(internal=True)}, **constants
        )
        if record is None or np.shape(record.fields.get("memory"))[:1] != (size,):
            context.afterwards.append(start_steady)
        else:
            states = context.start(self._flow, "memory", np.zeros((size, *record.poles.shape)))
            batch.states[:] = _in_lanes(
                carried_over(states @ (1, 1j), record.poles @ (1, 1j), poles)
            )


def _in_lanes(rows: np.ndarray) -> np.ndarray:
    """Complex `(rows, poles)`, as `Radiation` keeps them."""
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
    fours = padded.reshape(len(rows), padded.shape[1] // 4, 4)
    lanes = aligned(len(rows), 2 * fours.shape[1], 4)
    lanes[:, ::2], lanes[:, 1::2] = fours.real, fours.imag
    return lanes
