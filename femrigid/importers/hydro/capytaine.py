"""The dataset that Capytaine writes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from femrigid.components.bodies.rao import Rao
from femrigid.errors import ModelError
from femrigid.importers.hydro.netcdf import Variable

MODES = "Surge", "Sway", "Heave", "Roll", "Pitch", "Yaw"
LOAD, MOTION = "influenced_dof", "radiating_dof"
_FREQUENCIES = "omega", "period", "freq", "wavenumber", "wavelength"
_POINTS = "rotation_center", "center_of_buoyancy", "center_of_mass"
_PARTS = "Froude_Krylov_force", "diffraction_force"
NAMES = (
    *(*_FREQUENCIES, *_POINTS, *_PARTS, LOAD, MOTION, "wave_direction", "complex", "body"),
    *("added_mass", "radiation_damping", "excitation_force", "hydrostatic_stiffness"),
    *("inertia_matrix", "disp_mass", "rho", "g", "water_depth", "forward_speed"),
)


class Dataset:
    """Variables by name. `source` names the file in messages."""

    def __init__(self, variables: Mapping[str, Variable], source: str) -> None:
        self._variables, self._source = variables, source
        names = {axis: self._labels(axis) for axis in (LOAD, MOTION) if axis in variables}
        owners = [name.rpartition("__")[0] for labels in names.values() for name in labels]
        if not owners:
            raise self._error(f"it has no {LOAD}, so it is not Capytaine's output.")
        listed = self._labels("body") if "body" in variables else []
        self._bodies = listed if set(listed) == set(owners) else list(dict.fromkeys(owners))
        self._modes = {axis: list(map(self._mode, labels)) for axis, labels in names.items()}

    def contents(self) -> dict[str, Any]:
        """The arguments of a `HydroData`, and what is known of the weight in its stiffness."""
        if self._number("forward_speed", 0.0):
            raise self._error("its forward_speed is not 0. Give data for a hull at rest.")
        axis, omega = self._frequencies()
        found: dict[str, Any] = {"periods": [], "density": self._number("rho")}
        found["added_mass"] = found["damping"] = np.zeros((0, *[6 * len(self._bodies)] * 2))
        has_forces = "excitation_force" in self._variables or set(_PARTS) <= set(self._variables)
        if "added_mass" in self._variables or not has_forces:
            added = self._array("added_mass", axis, LOAD, MOTION)
            damping = self._array("radiation_damping", axis, LOAD, MOTION)
            kept = self._solved("added_mass", omega, added, damping)
            found["periods"] = 2 * np.pi / omega[kept]
            found["added_mass"], found["damping"] = added[kept], damping[kept]
            if np.isinf(omega).any() and np.isfinite(limit := added[omega.argmax()]).all():
                found["added_mass_infinite"] = limit
        if has_forces:
            kept = self._solved("excitation_force", omega, forces := self._forces(axis))
            headings = np.ravel(self._variable("wave_direction").values)
            try:
                found["excitation"] = Rao(2 * np.pi / omega[kept], headings, forces[kept])
            except ModelError as error:
                raise self._error(f"its excitation_force is no table. {error}") from None
        return found | self._hydrostatics()

    def _hydrostatics(self) -> dict[str, Any]:
        found: dict[str, Any] = {"gravity": self._number("g", 9.81)}
        single = 0 if len(self._bodies) == 1 else slice(None)
        for name in (*_POINTS, "disp_mass"):
            if name in self._variables:
                values = self._array(name, "body", *["space_coordinate"] * (name in _POINTS))
                if np.isfinite(values).all():
                    found[name.replace("rotation_", "")] = values[single]
        if "disp_mass" in found:
            found["volume"] = found.pop("disp_mass") / self._number("rho")
        if "hydrostatic_stiffness" in self._variables:
            found["stiffness"] = self._array("hydrostatic_stiffness", LOAD, MOTION)
            found["listed"] = np.zeros(found["stiffness"].shape, bool)
            found["listed"][np.ix_(self._modes[LOAD], self._modes[MOTION])] = True
        if "inertia_matrix" in self._variables:
            found["inertia"] = self._array("inertia_matrix", LOAD, MOTION)
        return found

    def _frequencies(self) -> tuple[str, np.ndarray]:
        """Their dimension, and ω in rad/s."""
        name = next((x for x in _FREQUENCIES if x in self._variables), "omega")
        dimensions, values = self._variable(name)
        values = np.ravel(values).astype(float)
        if not (values >= 0).all() or len(np.unique(values)) < len(values):
            raise self._error(f"its {name} has a value that is negative, repeated or NaN.")
        with np.errstate(divide="ignore", invalid="ignore"):
            omega = 2 * np.pi / values if name in ("period", "wavelength") else values
            if name.startswith("wave"):
                bed = np.nan_to_num(np.tanh(omega * self._number("water_depth", np.inf)))
                omega = np.sqrt(self._number("g", 9.81) * omega * bed)
        return (*dimensions, name)[0], omega * (2 * np.pi if name == "freq" else 1)

    def _forces(self, axis: str) -> np.ndarray:
        names = ["excitation_force"] if "excitation_force" in self._variables else _PARTS
        parts = sum(self._array(name, "complex", axis, "wave_direction", LOAD) for name in names)
        if np.iscomplexobj(parts):
            return np.asarray(parts)[0]
        if sorted(labels := self._labels("complex")) != ["im", "re"]:
            raise self._error(f"the parts of its forces are {labels}, and not 're' and 'im'.")
        return np.tensordot([1 if label == "re" else 1j for label in labels], parts, 1)

    def _array(self, name: str, *axes: str) -> np.ndarray:
        """With its axes in this order, and six modes for each body. A missing mode is zero."""
        dimensions, values = self._variable(name)
        for dimension, size in zip(dimensions, values.shape, strict=True):
            if dimension not in axes and size > 1:
                raise self._error(
                    f"its {name} has {size} values of {dimension}. Select one, and save it again."
                )
        order = [dimensions.index(x) for x in axes if x in dimensions]
        shape = [values.shape[dimensions.index(x)] if x in dimensions else 1 for x in axes]
        values = np.moveaxis(values, order, range(len(order))).reshape(shape)
        for k, axis in enumerate(axes):
            if axis in (LOAD, MOTION):
                if len(self._modes.get(axis, ())) != values.shape[k]:
                    raise self._error(f"its {name} does not have a value for each {axis}.")
                whole = np.zeros((6 * len(self._bodies), *np.delete(values.shape, k)), values.dtype)
                whole[self._modes[axis]] = np.moveaxis(values, k, 0)
                values = np.moveaxis(whole, 0, k)
        return values

    def _solved(self, name: str, omega: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
        """The rows that hold a solution between zero and infinity, by rising period."""
        if any(len(values) != len(omega) for values in arrays):
            raise self._error(f"its {name} does not have a value for each frequency.")
        inner = (omega > 0) & (omega < np.inf)
        solved = inner & np.isfinite(arrays).all(axis=(0, 2, 3))
        if not solved.any():
            raise self._error(f"its {name} is finite at no frequency between zero and infinity.")
        # Capytaine leaves NaN for all waves that are very long beside the depth.
        if len(failed := np.flatnonzero(inner & ~solved & (omega > omega[solved].min()))):
            raise self._error(
                f"its {name} is not finite in row {failed[0]}, at ω = {omega[failed[0]]:g} rad/s. "
                "Solve that frequency again, or drop it."
            )
        return np.flatnonzero(solved)[np.argsort(-omega[solved])]

    def _mode(self, label: str) -> int:
        body, _, mode = label.rpartition("__")
        if mode.capitalize() not in MODES:
            raise self._error(
                f"its mode {label!r} is not one of a rigid body's. Keep only {', '.join(MODES)}."
            )
        return 6 * self._bodies.index(body) + MODES.index(mode.capitalize())

    def _labels(self, name: str) -> list[str]:
        return [str(label) for label in np.ravel(self._variable(name).values)]

    def _number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self._variables:
            return default
        return float(self._array(name))

    def _variable(self, name: str) -> Variable:
        if name not in self._variables:
            raise self._error(f"it has no {name}. Give a dataset that Capytaine has filled.")
        return self._variables[name]

    def _error(self, problem: str) -> ModelError:
        return ModelError(f"{self._source}: {problem}")
