"""Impacts lose what the restitution says, and never make energy."""

import numpy as np
import pytest
import sympy as sp

import femrigid as fr

G = 9.80665


def dropped(height, shape, ground, restitution):
    model, place = fr.Model(), (0, 0, height + 0.1)
    load = fr.PointMass(10, place, radius=0.1, name="load")
    if shape == "box":
        load = fr.RigidBody.from_mesh(fr.Mesh.box(0.2), mass=3, position=place, name="load")
    if ground == "floor":
        model.add(fr.Floor(0, restitution=restitution))
    else:
        slab = fr.Obstacle.box((9, 9, 1), (0, 0, -0.5))
        model.add(fr.Contact(load, slab, restitution=restitution))
    model.add(load)
    return model


def gain(result):
    total = result.energy.total
    return (total - np.minimum.accumulate(total)).max()


@pytest.mark.parametrize("ground", ["floor", "obstacle"])
@pytest.mark.parametrize("shape", ["ball", "box"])
@pytest.mark.parametrize("restitution", [0, 0.3, 0.9, 1])
def test_the_rebound_is_the_square_of_the_restitution(restitution, shape, ground):
    for height, tolerance in (0.04, None), (1.74, None), (30, None), (1, 1e-2), (1, 1e-9):
        duration = np.sqrt(2 * height / G) * (1.05 + 1.5 * restitution)
        model = dropped(height, shape, ground, restitution)
        load = fr.simulate(model, duration, tolerance=tolerance)["load"]
        top = load.position[-1, 2] - 0.1 + load.velocity[-1, 2] ** 2 / (2 * G)
        assert top / height == pytest.approx(restitution**2, abs=0.01)


@pytest.mark.parametrize("options", [{}, {"method": "explicit"}, {"step": 0.01}], ids=str)
def test_bouncing_ends_when_the_series_does(options):
    result = fr.simulate(dropped(1, "ball", "floor", 0.8), 6, save_every=0.01, **options)
    moving = result.time[abs(result["load"].velocity[:, 2]) > 1e-3]
    assert moving[-1] == pytest.approx(np.sqrt(2 / G) * 1.8 / 0.2, abs=0.06)


def test_two_balls_part_by_newtons_law():
    light, heavy = (
        fr.PointMass(1, (0, 0, 0), (4, 0, 0), radius=0.1),
        fr.PointMass(3, (1, 0, 0), radius=0.1),
    )
    model = fr.Model(gravity=(0, 0, 0))
    model.add(fr.Contact(light, heavy, restitution=0.5))
    result = fr.simulate(model, 1)
    assert [result[x].velocity[-1, 0] for x in (light, heavy)] == pytest.approx(
        [-0.5, 1.5], abs=0.01
    )


@pytest.mark.parametrize("value", [-0.1, 1.1, np.nan, "1"])
def test_a_restitution_beyond_zero_to_one_is_refused(value):
    with pytest.raises(fr.ModelError, match="restitution"):
        fr.Floor(0, restitution=value)


@pytest.mark.parametrize("ground", ["floor", "rough", "obstacle"])
def test_a_bob_that_touches_the_ground_is_not_thrown_up(ground):
    for x in np.arange(8.5, 9.5, 0.125):
        model, bob = fr.Model(), fr.PointMass(10, (x, 0, -4), radius=0.2)
        model.add(fr.Tether(fr.Cable(1e5, 0.1, axial_damping=100), (0, 0, 0), bob, segments=6))
        slab = fr.Contact(bob, fr.Obstacle.box((40, 40, 1), (0, 0, -9.7)))
        model.add(
            slab if ground == "obstacle" else fr.Floor(-9.2, friction=0.1 * (ground == "rough"))
        )
        assert gain(fr.simulate(model, 20)) < 1e-3 * 10 * G * 5


@pytest.mark.parametrize(("velocity", "spin"), [((0, 0, 0), (-2, 0, -2)), ((3, 0, 0), (0, 2, 2))])
def test_no_frame_of_a_tumbling_box_holds_more_than_the_drop_gave(velocity, spin):
    model, motion = fr.Model(), {"velocity": velocity, "angular_velocity": spin}
    model.add(fr.Floor(0))
    model.add(fr.RigidBody.from_mesh(fr.Mesh.box(0.4), mass=10, position=(0, 0, 10), **motion))
    assert gain(fr.simulate(model, 20)) < 1e-3 * 10 * G * 10


def test_explicit_steps_go_on_after_a_landing_that_blew_one_up():
    model, chain = fr.Model(), fr.Cable(5e7, 12, axial_damping=1e5, diameter=0.044)
    model.add(fr.Water())
    model.add(fr.Floor(-30))
    clump = fr.PointMass(2000, (50, 0, -29.5), radius=0.4, volume=0.27, drag_area=0.5)
    fairlead = fr.DrivenPoint((92 - 2 * sp.cos(0.6 * fr.t), 0, -1))
    model.add(fr.Tether(chain, (0, 0, -30), clump, length=52, segments=10))
    upper = model.add(fr.Tether(chain, clump, fairlead, length=50, segments=10))
    explicit, implicit = (
        fr.simulate(model, 30, start=fr.equilibrium(model), method=method)[upper].peak_tension.max()
        for method in ("explicit", "implicit")
    )
    assert explicit == pytest.approx(implicit, rel=0.03)


def test_the_matrix_is_planned_as_often_for_many_contacts_as_for_few(monkeypatch):
    from femrigid.engine.assembled import AssembledSystem

    plans, plan = [], AssembledSystem.build_pattern
    monkeypatch.setattr(AssembledSystem, "build_pattern", lambda x: (plans.append(x), plan(x)))
    counts = []
    for count in 2, 8:
        model = fr.Model()
        balls = [fr.PointMass(1, (k, 0, 0), radius=0.1) for k in range(count)]
        for k, ball in enumerate(balls):
            for other in balls[:k]:
                model.add(fr.Contact(ball, other))
        plans.clear()
        fr.Simulation(model)
        counts.append(len(plans))
    assert counts[0] == counts[1]
