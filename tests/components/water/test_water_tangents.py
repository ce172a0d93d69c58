import pytest

import femrigid as fr
from tests.tangents import assert_tangents_match

SHEAR = fr.Table([-6, -1.3, 0.9], [(0.1, 0.4, 0), (0.8, -0.3, 0.1), (1.5, 0.2, 0)])
WATERS = {
    "current": {"current": (0.7, -0.4, 0.1)},
    "shear": {"current": SHEAR},
    "wave": {"current": SHEAR, "depth": 7, "waves": fr.RegularWave(0.6, 3, heading=0.7)},
    "sea": {"waves": fr.Jonswap(0.5, 4, heading=2)},
    "crossing": {
        "current": SHEAR,
        "waves": [fr.Jonswap(0.4, 4, spreading=2, count=30), fr.RegularWave(0.3, 5, heading=2)],
    },
}
RESISTANCE = {
    "drag_area": (0.3, 0.7, 1.1),
    "added_mass_coefficient": (0.2, 0.9, 1.4),
    "angular_drag": (0.1, 0.3, 0.2),
    "orientation": (0.9, 0.2, -0.3, 0.1),
}


@pytest.mark.parametrize("water", WATERS)
def test_tangents_match_through_the_surface(water):
    model = fr.Model()
    model.add(fr.Water(**WATERS[water]))
    cable = fr.Cable(1e3, 2, diameter=0.2, axial_drag=0.3, axial_added_mass=0.4)
    buoy = fr.PointMass(5, (3, 1, 0.2), volume=0.4, drag_area=0.5, added_mass_coefficient=0.5)
    body = fr.RigidBody(
        9,
        (1, 2, 2),
        position=(0, 0, -0.3),
        volume=1,
        center_of_buoyancy=(0.1, 0, 0.2),
        **RESISTANCE,
    )
    path = [(0, 0, -0.3), (1, 0, -3), (2, 1, 1.5), (3, 1, 0.2)]
    model.add(fr.Tether(cable, body.point((0.02, 0, 0)), buoy, segments=6, path=path))
    assert_tangents_match(model, shake=0.05)


def box_in(water, depth, gravity=(0, 0, -9.8), **options):
    model = fr.Model(gravity)
    model.add(fr.Water(**WATERS[water]))
    options = {"position": (0.3, 0, -depth), "center_of_mass": (0.1, -0.1, -0.15), **options}
    model.add(fr.RigidBody.from_mesh(fr.Mesh.box((2, 1, 0.5)), 400, **options))
    return model


@pytest.mark.parametrize("water", ["current", "shear"])
@pytest.mark.parametrize("depth", [-0.4, 0.1, 1.1, 4])
def test_tangents_of_a_hull_match(water, depth):
    assert_tangents_match(box_in(water, depth, (1, 0.5, -9), **RESISTANCE), shake=0.05)


@pytest.mark.parametrize("water", ["wave", "sea", "crossing"])
@pytest.mark.parametrize("depth", [0.1, 3])
def test_tangents_of_wave_pressure_match(water, depth):
    assert_tangents_match(box_in(water, depth), shake=0.2, rtol=1e-5)
