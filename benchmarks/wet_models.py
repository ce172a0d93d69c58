"""The models in water that are both validated and timed."""

import math

import numpy as np
import sympy as sp

import femrigid as fr

MOORING_STATIC = 1_105_373  # N, on the fairlead, from the elastic catenary
SNAP_PEAK = 141.4e3  # N, on the top


def ramp(duration: float, start: float = 0) -> sp.Expr:
    """From 0 to 1, by half a cosine."""
    growing = (1 - sp.cos(sp.pi * (fr.t - start) / duration)) / 2
    return sp.Piecewise((0, fr.t < start), (growing, fr.t < start + duration), (1, True))


def swell(amplitude: float, period: float) -> sp.Expr:
    """A sine that grows over its first period."""
    return amplitude * ramp(period) * sp.sin(2 * sp.pi * fr.t / period)


def surging_mooring(segments: int, kind: type = fr.Tether) -> fr.Model:
    """A chain of the OC4 semi-submersible, whose fairlead surges by 5 m every 10 s."""
    length, ea, mass = 835.35, 7.536e8, 113.35
    chain = fr.Cable(
        ea,
        mass,
        axial_damping=0.8 * length / segments * math.sqrt(ea * mass),
        diameter=0.0766,
        normal_drag=2,
        axial_drag=0.4,
        normal_added_mass=0.8,
        axial_added_mass=0.25,
    )
    model = fr.Model()
    model.add(fr.Water(depth=200))
    model.add(fr.Floor(-200, stiffness=3e6, damping=3e5))
    fairlead = fr.DrivenPoint((-40.868 + swell(5, 10), 0, -14))
    anchor = (-837.6, 0, -200)
    model.add(kind(chain, anchor, fairlead, length=length, segments=segments, name="line"))
    return model


def snap_load() -> fr.Model:
    """A vehicle on 1 km of wire in a current, under a ship that heaves faster than it can sink."""
    wire = fr.Cable(6e7, 4.2, axial_damping=2.5e5, diameter=0.035, axial_drag=0.02)
    model = fr.Model()
    model.add(fr.Water(current=(0.5, 0, 0)))
    vehicle = fr.PointMass(
        5000, (0, 0, -1005), volume=4, drag_area=8, added_mass_coefficient=1.5, name="vehicle"
    )
    ship = fr.DrivenPoint((0, 0, -5 + swell(2, 7)))
    model.add(fr.Tether(wire, vehicle, ship, length=1000, segments=50, name="line"))
    return model


def top_force(values: fr.Result | fr.State) -> np.ndarray:
    """The size of the line's force on its driven end, in N."""
    return np.linalg.norm(values["line"].end_force, axis=-1)


def peak_and_rms_error(force: np.ndarray, exact: np.ndarray) -> float:
    """The larger of the relative errors in the peak and in the root mean square."""
    peak, rms = force.max() / exact.max(), math.sqrt(np.mean(force**2) / np.mean(exact**2))
    return max(abs(peak - 1), abs(rms - 1))
