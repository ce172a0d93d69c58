"""x of a `State`, by least squares on the fields that say where things are and how they move."""

from typing import Any

import numpy as np
from scipy import linalg

from femrigid import _checks as checks
from femrigid.analysis.linear.outputs import records
from femrigid.analysis.linear.probe import turn_between
from femrigid.analysis.linear.tangent import Tangent
from femrigid.analysis.setup import state_of
from femrigid.errors import ModelError
from femrigid.results.state import Record, State
from femrigid.spatial import exponential_map, quaternion_product, rigid_motion, rotation_matrix

_STEP = 1e-6  # of a variable's scale
# A joint's travel counts whole turns, and so outweighs the poses of its bodies.
_JOINT_WEIGHT = 1e4
# These are read on a restart too, but are no coordinates.
_NOT_MOTION = "history", "relative_", "overlap", "work"

Values = tuple[np.ndarray, np.ndarray, np.ndarray]  # numbers, vectors (n, 3), quaternions (n, 4)


class Deviation:
    """It keeps nothing of the system. A `steady` state is carried on to the time of the other."""

    def __init__(
        self, tangent: Tangent, unknowns: np.ndarray, spin: np.ndarray, steady: bool
    ) -> None:
        probe, state = tangent.probe, state_of(tangent.probe.context)
        self._time, self._spin = state.time, spin
        # For numbers, vectors and quaternions: the component, the field and the size of each.
        self._fields: list[list[tuple[str, str, int]]] = [[], [], []]
        weights = [np.zeros(0)]
        for name in state:
            for field in _motion_fields(record := state[name]):
                info, size = record.info(field), np.size(record.fields[field])
                group = 2 if info.interpolation == "quaternion" else int(info.axes == "xyz")
                self._fields[group].append((name, field, size))
                factor = _JOINT_WEIGHT if record.kind == "joint" else 1.0
                weights.append(np.full(size * (group == 0), factor))
        self._base, names = self._values(state), {x[0] for group in self._fields for x in group}

        def along(direction: np.ndarray) -> np.ndarray:
            # No field of motion depends on an acceleration.
            direction[probe.at_a] = 0.0
            step, sides = _STEP / ((abs(direction) / probe.scales).max() or 1.0), []
            for sign in -1, 1:
                with probe.moved(sign * step * direction):
                    sides.append(self._values(records(probe, names)))
            return _change(*sides) / (2 * step)

        self._rates = along(probe.motion(spin) * steady)
        columns = [along(tangent.lift @ column) for column in unknowns.T]
        weight = np.concatenate(weights)
        weight = np.pad(weight, (0, len(self._rates) - len(weight)), constant_values=1.0)
        jacobian = np.reshape(columns, (len(columns), len(weight))).T
        self._inverse = linalg.pinv(jacobian * weight[:, None]) * weight if columns else jacobian.T

    def __call__(self, state: State) -> np.ndarray:
        checks.instance(State, "a State, such as run.state")(state, "deviation: state")
        (numbers, vectors, quaternions), elapsed = self._values(state), state.time - self._time
        if self._spin.any():
            back = exponential_map(-elapsed * self._spin)
            vectors = vectors @ rotation_matrix(back).T
            quaternions = quaternion_product(back, quaternions)
        first, second, third = self._base
        shifts = np.split(elapsed * self._rates, np.cumsum([first.size, second.size]))
        if shifts[2].any():
            third = quaternion_product(exponential_map(shifts[2].reshape(-1, 3)), third)
        nominal = first + shifts[0], second + shifts[1].reshape(-1, 3), third
        return self._inverse @ _change(nominal, (numbers, vectors, quaternions))

    def _values(self, state: Any) -> Values:
        numbers, vectors, quaternions = (
            np.concatenate([[], *(_value(state, *field) for field in group)])
            for group in self._fields
        )
        return numbers, vectors.reshape(-1, 3), quaternions.reshape(-1, 4)


def _motion_fields(record: Record) -> list[str]:
    if "travel" in record.fields:
        return ["travel", "speed"]
    wanted = (field for field in record.fields if record.info(field).restart)
    return [field for field in wanted if not any(word in field for word in _NOT_MOTION)]


def _value(state: Any, name: str, field: str, size: int) -> np.ndarray:
    record = state[name]
    value: Any = getattr(record, field, ())
    if np.size(value) != size:
        raise ModelError(
            f"deviation: {field} of {name!r} has {np.size(value)} numbers in the state, and {size} "
            "in the linear model. Give a state of the same model."
        )
    if record.kind == "body" and field in ("position", "velocity"):
        # The origin of a body that spins steadily may go round, but its centre of mass does not.
        arm = record.center_of_mass - record.fields["position"]
        return (
            value + arm
            if field == "position"
            else rigid_motion(value, record.angular_velocity, arm)
        )
    return np.ravel(value)


def _change(start: Values, end: Values) -> np.ndarray:
    turns = turn_between(start[2], end[2]) if len(end[2]) else np.zeros(0)
    return np.concatenate([end[0] - start[0], np.ravel(end[1] - start[1]), np.ravel(turns)])
