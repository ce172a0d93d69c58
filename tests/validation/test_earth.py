"""Oblateness, air and the magnetic field. Places in low orbit are from SciPy's DOP853 at 1e-13."""

import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from tests.extension import model_of

MU, R, DAY, TILT = 3.986004418e14, 6778137.0, 86400, np.radians(51.6)
THIN_AIR = {"density": 3.725e-12, "scale_height": 58515, "altitude": 400e3}


def low_orbit(*others, drag_area=0.0, **planet):
    velocity, earth = (
        np.sqrt(MU / R) * np.array([0, np.cos(TILT), np.sin(TILT)]),
        fr.CentralGravity.earth(),
    )
    for name, value in planet.items():
        setattr(earth, name, value)
    craft = fr.PointMass(10, (R, 0, 0), velocity, drag_area=drag_area, name="craft")
    return model_of(craft, *others, gravity=earth)


def semi_major_axis(position, velocity):
    return 1 / (2 / np.linalg.norm(position, axis=-1) - np.vecdot(velocity, velocity) / MU)


def test_oblateness_turns_the_node(within):
    result = fr.simulate(low_orbit(), DAY)
    craft = result["craft"]
    within(np.linalg.norm(craft.position[-1] - (-5880870.9, -1754413.7, -2850694.6)), 1)
    x, y, _ = np.cross(craft.position[-1], craft.velocity[-1])
    within(abs(np.degrees(np.arctan2(x, -y)) + 5.001), 1e-3)
    within(np.ptp(result.energy.total) / abs(result.energy.total[0]), 1e-9)


def test_air_brings_a_satellite_down(within):
    craft = fr.simulate(low_orbit(fr.Atmosphere(**THIN_AIR), drag_area=0.22), DAY)["craft"]
    within(np.linalg.norm(craft.position[-1] - (-5866740.8, -1770264.2, -2869086.4)), 5)


@pytest.mark.parametrize(("planet", "fall"), [({"j2": 0}, 340.4), ({"j2": 0, "spin": 0}, 369.2)])
def test_air_that_turns_with_the_planet_drags_less(planet, fall, within):
    model = low_orbit(fr.Atmosphere(**THIN_AIR), drag_area=0.22, **planet)
    craft = fr.simulate(model, DAY)["craft"]
    within(abs(R - semi_major_axis(craft.position[-1], craft.velocity[-1]) - fall), 0.1)


def test_the_dipole_turns_with_the_earth(within):
    dipole = fr.Model(fr.CentralGravity.earth()).add(fr.MagneticDipole())
    within(
        abs(1e9 * dipole.field((4e6, 3e6, 5e6), 3600) - (-23569.5, -22014.9, -10316.6)).max(), 0.1
    )


def test_a_current_brakes_a_tether_and_makes_it_lean(within):
    rate, earth = np.sqrt(MU / R**3), fr.CentralGravity.earth()
    earth.j2 = 0
    upper, lower = (
        fr.PointMass(m, (r, 0, 0), (0, rate * r, 0)) for m, r in ((500, R), (20, R - 2e3))
    )
    line = fr.Tether(fr.Cable(3e4, 1e-3, axial_damping=5e3), lower, upper)
    current = fr.ElectricCurrent(line, 0.1)
    model = model_of(current, fr.MagneticDipole(g11=0, h11=0), gravity=earth)
    result = fr.simulate(model, DAY, save_every=60)
    within(np.linalg.norm(result[current].force[0] / 4.877e-3 - (0, -1, 0)), 1e-3)
    within(abs(result[current].emf[0] / 349.85 - 1), 1e-3)

    masses = (
        np.convolve(np.full(20, 0.1), [0.5, 0.5]) + np.pad([20], (0, 20)) + np.pad([500], (20, 0))
    )
    centre, velocity = (masses @ x / 522 for x in (result[line].nodes, result[line].velocities))
    fall = -np.polyfit(result.time / DAY, semi_major_axis(centre, velocity), 1)[0]
    within(abs(fall / 1427 - 1), 0.02)
    chord = result[upper].relative_position - result[lower].relative_position
    lean = np.degrees(np.arctan2(np.cross(centre, chord)[:, 2], np.vecdot(centre, chord)))
    within(abs(abs(lean.mean()) / 0.844 - 1), 0.02)


def test_a_wire_streams_straight_in_the_wind(within):
    wire = fr.Tether(fr.Cable(1e6, 0.1, diameter=0.01), (0, 0, 0), path=[(0, 0, 0), (0, 0, -10)])
    model = model_of(wire, fr.Atmosphere(wind=(15, 0, 0)), gravity=(0, 0, -9.80665))
    x, _, z = np.diff(fr.equilibrium(model)[wire].nodes, axis=0).T
    within(abs(np.degrees(np.arctan2(-z, x)) - 41.71).max(), 0.01)


def test_a_drop_ends_on_the_ground(within, method):
    model = model_of(fr.PointMass(1, (0, 0, 10), name="m"), gravity=(0, 0, -9.80665))
    result = fr.simulate(model, 5, save_every=1, until=lambda x: x["m"].position[2], method=method)
    assert result.time[:-1].tolist() == [0, 1] and result["m"].position[-1, 2] == approx(
        0, abs=1e-7
    )
    within(abs(result.time[-1] - 1.428087), 1e-6)
