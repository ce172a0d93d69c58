"""Lines with sheaves among the other components, and in every analysis."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy.integrate import solve_ivp

import femrigid as fr
from tests.components.sheaves.rigs import (
    OVER,
    UNDER,
    G,
    atwood,
    from_rest,
    ramp,
    rigged,
    rope,
    tackle,
)
from tests.extension import model_of
from tests.fem.parts import STEEL, bar


@pytest.mark.filterwarnings("ignore:.*feels none")
@pytest.mark.parametrize("fluid", [fr.Water(surface=10), fr.Atmosphere(1025)], ids=type)
def test_drag_acts_on_the_rope_though_its_nodes_barely_move(fluid):
    model = atwood(10, 30, rope(1, diameter=0.03, axial_drag=0.5), drops=(50, 50))
    model.add(fluid)
    weight = G * (1 - 1025 * np.pi / 4 * 0.03**2 * isinstance(fluid, fr.Water))
    drag, mass = 1025 / 2 * 0.5 * np.pi * 0.03 * 100, 140 + 0.2 * np.pi

    def rates(_, y):
        return y[1], (20 * G + 2 * weight * y[0] - drag * y[1] ** 2) / mass

    exact = solve_ivp(rates, (0, 6), [0, 0], rtol=1e-9).y[1, -1]
    assert fr.simulate(model, 6)["sheave"].speed[-1] == approx(exact, rel=1e-3)


def on_a_floor(load, start, **friction):
    """10 m of rope lie on the floor between two eyelets. From the second, 3 m rise to a pair, and
    2 m hang from those."""
    eyelets = [fr.Sheave(place) for place in ((-10, 0, 0), (0, 0, 0), (0, 0, 3), (0.01, 0, 3))]
    end = fr.PointMass(load, (0.01, 0, 1), name="load")
    model = rigged(rope(1, diameter=0.02), start, end, *eyelets, segments=(1, 50, 1, 1, 1))
    model.add(fr.Floor(0, **friction))
    return model


@pytest.mark.parametrize("friction", [{"friction": 0.5}, {"friction": 2, "axial_friction": 0.5}])
def test_a_floor_rubs_on_rope_that_runs_through_standing_nodes(friction):
    winch = fr.Winch((-10, 0, 1), capacity=30, speed=-0.2 * ramp(1))
    result = fr.simulate(on_a_floor(20, winch, **friction), 3)
    first, second = (result[x].tension[-1, 0] for x in ("sheave1", "sheave2"))
    # The two half segments at the eyelets hang from those.
    assert first - second == approx(0.5 * G * 9.8, rel=0.01)


@pytest.mark.parametrize(("load", "holds"), [(8, True), (12, False)])
def test_at_rest_too(load, holds):
    """The load has 1 kg of rope against it, 4 kg from the winch's side and 4.9 kg of friction."""
    model = on_a_floor(load, fr.Winch((-10, 0, 1), capacity=30, tension=5 * G), friction=0.5)
    height = fr.equilibrium(model)["load"].position[2]
    assert height == approx(1 if holds else 0, abs=0.01)


@pytest.mark.parametrize("friction", [0, 0.3])
def test_rope_that_runs_over_an_obstacle_obeys_the_capstan_law(friction):
    winch = fr.Winch((-1.02, 0, -2), capacity=50, speed=-0.5 * ramp(1))
    angles = np.linspace(np.pi, 0, 60)
    arc = 1.0205 * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    *eyelets, end = (1.02, 0, -2), (5, 0, -2), (5, 0, -8)
    options = {"path": [(-1.02, 0, -2), *arc, *eyelets, end], "segments": (80, 2, 2)}
    cable, load = rope(0.001, 1e6, diameter=0.04), fr.PointMass(20, end)
    model = rigged(cable, winch, load, *map(fr.Sheave, eyelets), **options)
    drum = fr.Obstacle.cylinder(1, (0, -1, 0), (0, 1, 0))
    model.add(fr.Contact(model["line"], drum, friction=friction))
    pull = from_rest(model, 3)[winch].tension[-1]
    assert pull == approx(20 * G * np.exp(friction * np.pi), rel=0.005)


def test_rope_that_runs_over_a_corner_stays_outside_it():
    winch = fr.Winch((0, 0, 0), capacity=50, speed=-0.5 * ramp(1))
    path = [(0, 0, 0), (4, 0, 1.03), (6, 0, 1.03), (10, 0, 0), (10, 0, -6)]
    cable, load = rope(1, 1e6, diameter=0.04), fr.PointMass(20, path[-1])
    model = rigged(cable, winch, load, fr.Sheave(path[-2]), segments=(40, 6), path=path)
    contact = model.add(fr.Contact(model["line"], fr.Obstacle.box((2, 2, 2), (5, 0, 0))))
    assert from_rest(model, 3)[contact].overlap.max() < 0.05 * 0.04


def test_segments_that_shrink_below_the_diameter_do_not_touch_their_neighbours():
    cable = rope(1, 5e6, diameter=0.04)
    model = tackle(cable=cable, line={"segments": 80}, speed=-4 * ramp(1))
    contact = model.add(fr.Contact(model["line"], model["line"]))
    result = from_rest(model, 10)
    assert result["line"].rest_lengths[-1].min() < 0.03
    assert not result[contact].overlap.any()


ORBIT_RATE = np.sqrt(3.986004418e14 / 7e6**3)


def in_orbit(second=50):
    """Two masses on falls that point away from the planet: the model, its line and its sheave."""

    def mass(kg, x, y):
        return fr.PointMass(kg, (7e6 + x, y, 0), ORBIT_RATE * np.array([-y, 7e6 + x, 0]))

    model = fr.Model(fr.CentralGravity(3.986004418e14))
    sheave = fr.Sheave(mass(100, -10, 0), 0.2, (0, 0, -1))
    cable = rope(1e-5, 1e3, axial_damping=1e3)
    ends = mass(10, 50, -0.2), mass(10, second, 0.2)
    return model, model.add(fr.Tether(cable, *ends, sheaves=[sheave])), sheave


def test_in_orbit_the_gravity_gradient_keeps_both_falls_taut():
    model, _, sheave = in_orbit()
    tension = fr.simulate(model, 300)[sheave].tension[-1]
    assert tension == approx(3 * ORBIT_RATE**2 * 10 * 50, rel=2e-3)


def test_a_current_gives_the_force_and_the_emf_of_a_straight_line_between_the_ends():
    model, line, _ = in_orbit(second=30)
    dipole, current = model.add(fr.MagneticDipole()), model.add(fr.ElectricCurrent(line, 0.1))
    last = fr.simulate(model, 100).at(100)
    start, end = last[line].nodes[[0, -1]]
    field = dipole.field(start, 100)
    assert last[current].force == approx(0.1 * np.cross(end - start, field), rel=1e-4)
    emf = np.cross(last[line].velocities[0], field) @ (end - start)
    assert last[current].emf == approx(emf, rel=1e-4)


def test_bending_acts_within_a_span():
    eyelet, cable = fr.Sheave((2, 0, 0)), rope(1, ei=1000)
    model = rigged(cable, (0, 0, 0), fr.PointMass(0.01, (2, 0, -0.05)), eyelet, segments=(40, 1))
    sag = -fr.equilibrium(model)["line"].nodes[20, 2]
    assert sag == approx(5 * G * 2**4 / (384 * 1000), rel=0.005)


def test_a_release_lets_the_rope_run_out(tmp_path):
    model = atwood(cable=rope(1), radius=0.01)
    model["line"].start = model.add(fr.Release(model["first"], time=0.2))
    result = fr.simulate(model, 0.8, save_every=0.1)
    before = result.at(0.2)["sheave"]
    # The rope and the second mass, 15 kg, are then drawn by that mass and by the longer side.
    offset, rate = 2.5 + (5 + 0.005 * np.pi - before.length), np.sqrt(2 * G / (15 + 0.01 * np.pi))
    speed = offset * rate * np.sinh(0.6 * rate) + before.speed * np.cosh(0.6 * rate)
    assert result["sheave"].speed[-1] == approx(speed, rel=2e-3)
    again = fr.simulate(model, 0.4, start=result.at(0.4))
    assert again["sheave"].speed[-1] == approx(speed, rel=2e-3)


def test_a_sheave_may_ride_on_another_line_and_a_load_on_the_end_of_its_own():
    model = fr.Model()
    span = model.add(fr.Tether(rope(), (-4, 0, 0), (4, 0, 0), length=10, segments=2))
    path, sheave = [(-3, 0, -7), (0, 0, -3), (0, 0, -6)], fr.Sheave(span.node(1))
    line = model.add(fr.Tether(rope(), path[0], path=path, sheaves=[sheave]))
    model.add(fr.Force(line.node(-1), (0, 0, -1000)))
    rest = fr.equilibrium(model)
    assert rest[sheave].force == approx((-600, 0, -1800), rel=2e-3, abs=1e-6)
    assert rest[span].start_force + rest[span].end_force == approx(rest[sheave].force, abs=0.2)


def test_the_axis_turns_with_a_driven_body():
    jib = fr.DrivenBody((0, 0, 0), angles=(0, 0, np.pi / 2 * ramp(4)))
    load, sheave = fr.PointMass(10, (0, 0, -5)), fr.Sheave(jib.point((-0.2, 0, 0)), 0.2, OVER)
    last = from_rest(rigged(rope(), jib.point((-3, 0, 0.2)), load, sheave), 4).at(4)[sheave]
    assert last.axis == approx((-1, 0, 0), abs=1e-9)
    assert last.force == approx((0, -10 * G, -10 * G), abs=0.2)


def hung_from(attachment):
    sheave = fr.Sheave(attachment, 0.1, OVER, name="sheave")
    winch = fr.Winch((1.9, 0, -3), capacity=10, speed=0)
    return rigged(rope(1e-6), winch, fr.PointMass(100, (2.1, 0, -3)), sheave, gravity=10)


def test_a_sheave_bends_a_flexible_body_as_its_force_would():
    beam = fr.FlexibleBody(bar((6, 1, 1)), *STEEL, modes=3, position=(1, 0, 0))
    tip, found = beam.interface("+x"), []
    for model in hung_from(tip.point()), fr.Model((0, 0, -10)):
        model.add(fr.Weld(fr.WORLD, beam.interface("-x")))
        if found:
            model.add(fr.Force(tip.point(), found[0]["sheave"].force))
        found.append(fr.equilibrium(model))
    assert found[0]["sheave"].force[2] < -1900
    assert found[0][tip].position == approx(found[1][tip].position, abs=1e-9)


def with_friction():
    model = tackle((1, 0.3, 0), rope(0.5, 5e6, diameter=0.01), {"segments": 200}, speed=-ramp(1))
    model["top"].friction = 0.1
    return model


@pytest.mark.parametrize(
    "make",
    [with_friction, lambda: atwood(3, 7, friction=0.3), lambda: tackle((1, 0, 0), tension=2400)],
    ids=["slides", "sticks", "pulled"],
)
def test_a_run_in_two_halves_matches_the_whole(make, tmp_path):
    whole = fr.simulate(make(), 1, save_every=0.1)
    stored = fr.load_result(whole.save(tmp_path / "whole.h5"))
    model = pickle.loads(pickle.dumps(make()))
    for time in 0.5, 0.55:
        half = fr.simulate(model, 1 - time, start=stored.at(time))
        assert_allclose(half["line"].nodes[-1], whole["line"].nodes[-1], atol=5e-5)
    first = fr.Simulation(model, start=stored.at(0.5)).state
    assert_allclose(first["line"].tension, whole["line"].tension[5], rtol=1e-6)
    for duration in 0.5, 1:
        resumed = fr.simulate(
            model, duration, save_every=0.1, output=tmp_path / "a.h5", resume=True
        )
    assert_array_equal(resumed["line"].nodes, whole["line"].nodes)


def test_the_state_of_a_run_in_short_calls_is_its_last_frame():
    run = fr.Simulation(with_friction(), save_every=0.01)
    for _ in range(20):
        run.advance(0.01)
    for name in "line", "left", "top", "winch":
        for field in run.state[name]._exported():
            expected = getattr(run.result[name], field)[-1]
            assert_allclose(getattr(run.state[name], field), expected, rtol=1e-12, atol=1e-12)


def test_between_frames_the_nodes_stay_on_their_span():
    result = from_rest(tackle(speed=-2 * ramp(2)), 4, save_every=1)
    line = result.at(3.25)["line"]
    assert_allclose(
        np.diff(line.nodes[:6, 2]), (line.nodes[5, 2] - line.nodes[0, 2]) / 5, rtol=1e-3
    )
    assert_allclose(line.velocities[:6, 2], 2, rtol=5e-3)


@pytest.mark.filterwarnings("ignore:The starting state")
def test_a_state_with_other_sheaves_is_refused():
    start = fr.equilibrium(tackle())
    for change, words in [
        (lambda m: setattr(m["top"], "radius", 0.1), "no such sheave, with this radius"),
        (lambda m: setattr(m["line"], "segments", 8), "The starting state has 20"),
        (lambda m: setattr(m["line"], "sheaves", m["line"].sheaves[::-1]), "not in the order"),
    ]:
        change(model := tackle())
        with pytest.raises(fr.ModelError, match=words):
            fr.Simulation(model, start=start)


def pull_at_rest(radius):
    sheave = fr.Sheave(fr.PointMass(10, (0, 0, -3)), radius, UNDER)
    model = rigged(rope(1e-6), (-radius, 0, 0), (radius, 0, 0), sheave)
    return fr.equilibrium(model)[sheave].tension[0]


def test_a_sweep():
    assert fr.sweep(pull_at_rest, [0.1, 0.2], workers=1) == approx([5 * G] * 2, rel=1e-5)


def test_four_falls_give_the_stiffness_and_the_sensitivity_of_their_rope():
    def build(ea):
        return tackle(cable=rope(ea=ea), line={"segments": 4})

    stiffness = 16 * 5e6 / (40 + 0.6 * np.pi)
    assert fr.stiffness(build(5e6), "block")[2, 2] == approx(stiffness, rel=1e-3)
    found = fr.sensitivity(build, {"ea": 5e6}, lambda rest: rest["block"].position[2])
    assert found.derivatives["ea"] == approx(1000 * G / stiffness / 5e6, rel=1e-3)


def test_the_linear_model_of_a_tackle_lifts_a_quarter_of_what_is_reeled_in():
    command = fr.Input(0)
    model = tackle(line={"segments": 4}, speed=command)
    plant = fr.linearize(model, [command], [("block", "position", 2)], state=fr.equilibrium(model))
    s = 0.5j
    gain = plant.C @ np.linalg.solve(s * np.eye(len(plant.A)) - plant.A, plant.B) + plant.D
    assert gain[0, 0] * s**2 == approx(-0.25, rel=2e-3)


def test_the_stress_of_a_carrier_has_the_force_of_its_sheave():
    beam = fr.RigidBody.from_mesh(bar((6, 1, 1)), 7850, position=(1, 0, 0))
    tip, root = beam.point((1, 0, 0)), fr.Weld(fr.WORLD, beam)
    model = hung_from(tip)
    model["line"].start.at = beam.point((0, 0, 0.1))
    model.add(root)
    rest = fr.equilibrium(model)
    pulls = [fr.Force(tip, rest["sheave"].force)]
    pulls.append(fr.Force(model["line"].start.at, rest["line"].start_force))
    plain = fr.equilibrium(model_of(root, *pulls))
    expected = fr.stress(plain, beam, *STEEL[1:]).von_mises
    with pytest.warns(fr.FemrigidWarning, match="may also bear a load of Tether 'line'"):
        found = fr.stress(rest, beam, *STEEL[1:]).von_mises
    assert_allclose(found, expected, atol=1e-5 * expected.max())
