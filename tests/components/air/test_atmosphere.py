import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.extension import model_of
from tests.tangents import assert_tangents_match

NONE, WIND = (0, 0, 0), (6, -2, 1)
WIRE = fr.Cable(1e5, 0.2, diameter=0.02, axial_drag=0.1, normal_added_mass=0)
SPIN = {"velocity": (1, 2, 3), "angular_velocity": (2, -1, 3), "orientation": (3, 1, -1, 2)}


def load_on(part, *others, gravity=NONE):
    system = fr.assemble(model_of(part, *others, gravity=gravity))
    return system.force[system.dofs(part)]


def test_a_parachute_reaches_its_terminal_speed(method):
    model = model_of(fr.PointMass(1, NONE, drag_area=0.5, name="m"), fr.Atmosphere())
    result, limit = fr.simulate(model, 3, method=method), np.sqrt(20 / (1.225 * 0.5))
    speed = limit * np.tanh(10 * result.time / limit)
    assert_allclose(-result["m"].velocity[:, 2], speed, atol=2e-3)


@pytest.mark.parametrize(
    "part",
    [
        lambda: fr.Tether(WIRE, NONE, path=[NONE, (1, 2, -1), (3, 1, -2)], segments=4),
        lambda: fr.Rod(fr.Cable(1e5, 0.2, diameter=0.02, ei=3, gj=2), NONE, (1, 2, 2), segments=3),
        lambda: fr.RigidBody(
            2,
            (1, 2, 2),
            drag_area=(1, 2, 3),
            angular_drag=0.3,
            center_of_buoyancy=(0.1, 0.2, 0),
            **SPIN,
        ),
        lambda: fr.RigidBody.from_mesh(
            fr.Mesh.box((2, 1, 0.5)), 50, drag_area=(1, 2, 3), center_of_mass=(0.3, 0, 0), **SPIN
        ),
    ],
    ids=["tether", "rod", "body", "mesh"],
)
def test_air_drags_as_water_of_its_density_does(part):
    in_water = load_on(part(), fr.Water(density=1.225, surface=1e3, current=WIND))
    assert abs(in_water).max() > 0.1
    assert_allclose(load_on(part(), fr.Atmosphere(wind=WIND)), in_water, atol=1e-6)


@pytest.mark.parametrize(
    ("height", "density"), [(-100, 4), (0, 2), (50, 2**0.5), (200, 0.1), (500, 1e-4)]
)
def test_a_table_is_read_by_its_logarithm_also_beyond_its_ends(height, density):
    air = fr.Atmosphere(fr.Table((0, 100, 300), (2, 1, 0.01)), wind=(1, 0, 0))
    assert load_on(fr.PointMass(1, (0, 0, height), drag_area=2), air)[0] == approx(density)


def test_only_what_is_out_of_the_water_feels_the_wind():
    def windage(make):
        return load_on(make(), fr.Water(), fr.Atmosphere(2, wind=(1, 0, 0)))

    for z, dry in (-2, 0), (0, 0.5), (2, 1):
        buoy = windage(lambda z=z: fr.PointMass(1, (0, 0, z), drag_area=3, radius=1))
        assert buoy[0] == approx(3 * dry)
    pole = windage(lambda: fr.Tether(WIRE, (0, 0, -3.3), path=[(0, 0, -3.3), (0, 0, 6.7)]))
    assert pole[::3].sum() == approx(1.2 * 0.02 * 6.7, rel=1e-3)
    box = fr.Mesh.box((3, 2, 4))
    barge = windage(lambda: fr.RigidBody.from_mesh(box, 500, position=(0, 0, -1), drag_area=8))
    assert barge == approx([2, 0, 0, 0, 2 * 1.5, 0], abs=1e-6)


@pytest.mark.parametrize("phase", [0, np.pi])
def test_a_crest_shelters_and_a_trough_exposes(phase):
    def push(*air):
        water = fr.Water(waves=fr.RegularWave(2, 8, phase=phase, ramp=0))
        return load_on(
            fr.PointMass(1, NONE, drag_area=1, radius=0.1), water, *air, gravity=(0, 0, -10)
        )[1]

    assert push(fr.Atmosphere(2, wind=(0, 1, 0))) - push() == approx(float(phase > 0))


def test_stowed_cable_feels_nothing_and_the_wind_is_a_signal():
    gust, winch = fr.Input(0), fr.Winch(NONE, capacity=100, speed=0)
    heavy = fr.Cable(1e7, 50, diameter=0.01, axial_damping=1e5)
    line = fr.Tether(heavy, winch, fr.PointMass(10, (0, 0, -5)), segments=5)
    model = model_of(line, fr.Atmosphere(wind=(gust * sp.cos(fr.t), 0, 0)))
    gust.value = 10
    assert fr.equilibrium(model)[line].start_force[0] == approx(0.6125 * 1.2 * 0.01 * 5 * 100, 1e-3)


def test_the_tangents_match():
    body = fr.RigidBody(2, (1, 2, 2), position=(4, 1, 2), drag_area=(1, 2, 3), angular_drag=0.3)
    hull = fr.RigidBody.from_mesh(fr.Mesh.box((1, 2, 1)), 5, position=(0, 4, 1), drag_area=1)
    line = fr.Tether(
        WIRE, fr.PointMass(1, (3, 0, 1), drag_area=1), body.point(), length=3, segments=2
    )
    air = fr.Atmosphere(fr.Table((0, 2, 5), (3, 2, 0.5)), wind=WIND)
    planet = fr.CentralGravity(9, radius=2, spin=0.3)
    assert_tangents_match(model_of(line, hull, air, gravity=planet), shake=0.05)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fr.Atmosphere(0), "density is 0"),
        (lambda: fr.Atmosphere(fr.Table((0, 1), (1, 0))), "above zero"),
        (lambda: fr.Atmosphere(fr.Table((0, 1), (2, 1)), scale_height=3), "Leave those out"),
        (lambda: fr.Atmosphere(1e-12, altitude=4e5), "nothing without a scale_height"),
        (lambda: fr.Atmosphere(wind=3), "wind is 3"),
        (lambda: model_of(fr.Atmosphere(), fr.Atmosphere()), "takes only one"),
        (
            lambda: load_on(
                fr.PointMass(1, (9, 0, 0)), fr.Atmosphere(), gravity=fr.CentralGravity(1)
            ),
            "has no radius",
        ),
    ],
)
def test_bad_air_is_refused(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()


def test_air_that_nothing_feels_earns_a_warning():
    with pytest.warns(fr.FemrigidWarning, match="acts on nothing. Give a cable a diameter"):
        load_on(fr.PointMass(1, NONE), fr.Atmosphere())
