import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.spatial import euler_angles, exponential_map, rotation_matrix
from tests.stored.models import model_of

VALUES = np.array([0.5, 0.3j, 1 - 0.4j, 0.02j, -0.03, 0.01 + 0.01j])


def table(degrees=range(0, 360, 90), values=VALUES):
    return fr.Rao([1, 30], np.radians(degrees), np.tile(values, (2, len(degrees), 1)))


def test_a_vessel_moves_by_its_table_in_its_own_axes(method):
    place, heading = np.array([4e4, 30, 2]), 0.7
    options = {"position": place, "heading": heading, "phase_origin": (20, -5)}
    ship = fr.DrivenBody.from_rao(table(), **options)
    water = fr.Water(waves=[fr.Jonswap(2, 8, heading=2, count=21), fr.RegularWave(1, 12)])
    result = fr.simulate(model_of(ship, water), 20, method=method)
    amplitude, kx, ky, omega, phase = result[water].waves.T
    axes = rotation_matrix(exponential_map((0, 0, heading)))
    x, y, _ = place + axes @ (20, -5, 0)
    waves = amplitude * np.exp(1j * (kx * x + ky * y + phase - np.outer(result.time, omega)))
    exact = np.outer(waves.sum(axis=1), VALUES).real
    assert_allclose(result[ship].position, place + exact[:, :3] @ axes.T, atol=1e-8)
    angles = np.array([euler_angles(x) for x in result[ship].orientation])
    assert_allclose(angles, exact[:, 3:] + (0, 0, heading), atol=1e-8)


def test_a_heave_of_one_rides_the_surface_with_its_speed_and_acceleration():
    ship = fr.DrivenBody.from_rao(table(values=np.eye(6)[2]), position=(7, 0, 0))
    water = fr.Water(waves=[fr.RegularWave(2, 7, ramp=6), fr.RegularWave(1, 5, ramp=9)])
    load = fr.HydroMatrices(ship.point(), added_mass=np.eye(6)[2])
    result = fr.simulate(model_of(water, load), 14, save_every=0.7)
    before, now, after = (water.elevation(7, 0, result.time[1:] + x) for x in (-1e-4, 0, 1e-4))
    assert_allclose(result[ship].position[1:, 2], now, atol=1e-9)
    assert_allclose(result[ship].velocity[1:, 2], (after - before) / 2e-4, atol=1e-6)
    assert_allclose(-result[load].force[1:, 2], (after - 2 * now + before) / 1e-8, atol=1e-4)


def lift(ramp=5):
    ship = fr.DrivenBody.from_rao(table(), heading=0.3, mesh=fr.Mesh.box((9, 3, 2)), name="ship")
    load = fr.PointMass(500, (4, 1, -9), volume=0.1, name="load")
    line = fr.Tether(
        fr.Cable(1e6, 1, axial_damping=1e4, diameter=0.02), ship.point((4, 0, 2)), load, segments=4
    )
    return model_of(line, fr.Water(waves=fr.RegularWave(1, 7, ramp=ramp)))


def test_a_lift_starts_at_rest_and_goes_on_from_a_stored_frame(tmp_path):
    model = lift()
    rest = fr.modes(model, 1).equilibrium
    assert rest["ship"].position == approx([0, 0, 0])
    options = {"save_every": 2, "start": rest, "tolerance": 1e-7}
    whole = fr.simulate(model, 12, **options)
    stored = {**options, "output": tmp_path / "run.h5", "resume": True}
    fr.simulate(model, 6, **stored)
    copy = pickle.loads(pickle.dumps(model))
    for run in fr.simulate(copy, 12, **stored), fr.simulate(copy, 6, start=whole.at(6)):
        assert_allclose(run["load"].position[-1], whole["load"].position[-1], atol=1e-3)


def test_a_jump_from_rest_and_a_missing_sea_earn_warnings():
    model = lift(ramp=0)
    with pytest.warns(
        fr.FemrigidWarning, match=r"'ship' jumps by 0\.559 m .* give the waves a ramp"
    ):
        fr.simulate(model, 0.1, start=fr.equilibrium(model))
    with pytest.warns(fr.FemrigidWarning, match="stands still, because the model has no Water"):
        fr.simulate(model_of(fr.DrivenBody.from_rao(table())), 1)
    with pytest.warns(fr.FemrigidWarning, match="rao: 100 % of the sea's energy lies beyond"):
        ship = fr.DrivenBody.from_rao(table())
        fr.simulate(model_of(ship, fr.Water(waves=fr.RegularWave(0.01, 0.5))), 1)


@pytest.mark.parametrize(
    ("degrees", "covered", "outside"),
    [
        ([0], [0, 360], [1, 180]),
        ([0, 180], [0, 90, -180], [-90]),
        ([-180, 0, 180], [90, -90], []),
        ([-90, 0, 90], [45, 300], [180]),
        ([0, 30, 330], [15, -15], [31, 180]),
        ([170, 180, -170], [175, 185], [0]),
        ([0, 120, 240], [60, 300], []),
        ([-180, -90, 0, 90, 180], [135, -135], []),
        ([0, 45, 90, 135, 180, 225], [200], [300]),
    ],
)
def test_a_table_covers_the_arc_of_its_headings(degrees, covered, outside):
    def run(heading):
        water = fr.Water(waves=fr.RegularWave(2, 8, heading=np.radians(heading)))
        ship = fr.DrivenBody.from_rao(table(degrees), name="ship")
        return fr.Simulation(model_of(ship, water)).state["ship"].position

    for heading in covered:
        assert run(heading) == approx(VALUES[:3].real)
    for heading in outside:
        with pytest.raises(fr.ModelError, match="'ship': rao: the waves' heading is"):
            run(heading)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0], [0], np.ones((1, 1, 6))), "periods above zero"),
        (([5], [90], np.ones((1, 1, 6))), "in rad, not degrees"),
        (([5], [], np.ones((1, 0, 6))), "one or more angles"),
        (([5], [0], np.ones((1, 6))), r"\(periods, headings, 6 for each body\)"),
        (([5], [0], np.ones((1, 1, 5))), r"values has the shape \(1, 1, 5\)"),
        (([5, 6], [0], np.ones((1, 2, 6))), "for 2 periods and 1 headings"),
        (([5], [0], np.full((1, 1, 6), complex(0, np.nan))), "finite numbers"),
        (([5], [0], "big"), "values is"),
    ],
)
def test_a_bad_table_is_refused(arguments, message):
    with pytest.raises(fr.ModelError, match=f"Rao.*{message}"):
        fr.Rao(*arguments)


def test_bad_arguments_of_a_vessel_are_refused():
    for rao, options, message in [
        (None, {}, "rao is None. Give a Rao"),
        (table(values=np.ones(12)), {}, "the modes of 2 bodies"),
        (table(), {"position": (fr.t, 0, 0)}, "position is"),
        (table(), {"phase_origin": (0, 0, 0)}, "Give x and y"),
        (table(), {"heading": "north"}, "heading is 'north'"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            fr.DrivenBody.from_rao(rao, **options)
    (model := lift())["ship"].position = fr.t, 0, 0
    with pytest.raises(fr.ModelError, match="its position or its angles are signals"):
        fr.simulate(model, 1)
