"""What each value of a record is: its unit, its axes, and how to read it between frames."""

from typing import Any, Literal, NamedTuple

import numpy as np

from femrigid.spatial import slerp


class FieldInfo(NamedTuple):
    """The metadata of a field or a constant.

    Attributes
    ----------
    unit : SI, such as "m/s"; "" for a pure number.
    axes : a letter for each entry of the last axis, such as "xyz"; "" if they are numbered.
    interpolation : between frames. An "angle" goes the short way round, and stays within ±π; a
        "step" keeps the value of the frame before.
    restart : whether a run that starts from a state reads it.
    internal : whether exports and listings leave it out.
    """

    unit: str = ""
    axes: str = ""
    interpolation: Literal["linear", "angle", "quaternion", "step"] = "linear"
    restart: bool = False
    internal: bool = False

    def between(self, first: Any, last: Any, fraction: float) -> Any:
        """The value at this fraction of the way from one frame to the next."""
        if not fraction or self.interpolation == "step":
            return first + 0
        if self.interpolation == "quaternion":
            return slerp(first, last, fraction)
        if self.interpolation == "angle":
            return _wrapped(first + fraction * _wrapped(last - first))
        return first + fraction * (last - first)


def _wrapped(angle: Any) -> Any:
    return angle - 2 * np.pi * np.round(angle / (2 * np.pi))


def interval_peaks(peak: str) -> tuple[str, str]:
    """The two fields that break a constant such as `peak_tension` down by frame.

    One has its value over the steps since the frame before, and one the time of the greatest.
    """
    return f"interval_{peak}", f"interval_{peak}_time"


# Those that several kinds of component have.
POSITION, VELOCITY = FieldInfo("m", "xyz", restart=True), FieldInfo("m/s", "xyz", restart=True)
LOCATION = FieldInfo("m", "xyz")  # a position that follows from others
FORCE, TORQUE = FieldInfo("N", "xyz"), FieldInfo("N m", "xyz")
LENGTH, TENSION = FieldInfo("m"), FieldInfo("N")
HISTORY = FieldInfo(interpolation="step", restart=True, internal=True)

# Files and pickles that hold no metadata have only these names. Nothing is ever added here.
_UNDECLARED = {
    POSITION: "position nodes relative_position relative_center_of_mass relative_nodes "
    "first_position",
    VELOCITY: "velocity velocities",
    LOCATION: "center_of_mass vertices",
    FORCE: "force forces start_force end_force",
    TORQUE: "torque",
    LENGTH: "diameter radius surface height capacity offset",
    TENSION: "tension peak_tension",
    FieldInfo("m", restart=True): "length rest_length rest_lengths segment_length overlap "
    "shortfall loose",
    FieldInfo("m/s", restart=True): "speed",
    FieldInfo("J", restart=True): "work",
    FieldInfo("rad", restart=True): "first_angles",
    FieldInfo("rad/s", "xyz", restart=True): "angular_velocity",
    FieldInfo("", "wxyz", "quaternion", restart=True): "orientation",
    FieldInfo("rad", interpolation="angle"): "angle",
    FieldInfo(interpolation="step"): "stowed",
    FieldInfo("s"): "ramp",
    FieldInfo("kg"): "mass",
    FieldInfo("kg m^2"): "inertia",
}
UNDECLARED = {name: info for info, names in _UNDECLARED.items() for name in names.split()}
