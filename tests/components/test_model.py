"""Putting a model together, and all that is refused before a step."""

import pickle

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr

ROPE, ORIGIN, BELOW = fr.Cable(1e6, 0.5), (0, 0, 0), (0, 0, -2)
NAN = float("nan")


def model_of(*components):
    model = fr.Model(gravity=(0, 0, -10))
    for component in components:
        model.add(component)
    return model


def body(**options):
    return fr.RigidBody(**{"mass": 1, "inertia": (1, 1, 1), "name": "b", **options})


def line(**options):
    return fr.Tether(**{"cable": ROPE, "start": ORIGIN, "end": BELOW, "name": "l", **options})


def run(*components, duration=1, **options):
    return fr.simulate(model_of(*components), duration, **options)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fr.Model(gravity=9.81), "Model: gravity is 9.81. Give three finite numbers"),
        (lambda: fr.Model().add(ROPE), "Add a component"),
        (lambda: fr.PointMass(-1, ORIGIN, name="p"), "PointMass 'p': mass is -1. .*not negative"),
        (lambda: fr.PointMass(1, (0, NAN, 0)), r"position is \(0, nan, 0\)"),
        (lambda: fr.PointMass(1, (0, 0)), "three finite numbers"),
        (lambda: fr.PointMass(1, (0, 0, 1j)), "three finite numbers"),
        (lambda: fr.PointMass("1", ORIGIN), "mass is '1'"),
        (lambda: fr.PointMass(np.complex128(1j), ORIGIN), "finite number"),
        (lambda: fr.PointMass(10**400, ORIGIN), "finite number"),
        (lambda: fr.PointMass(1, ORIGIN, name=""), "Give some text"),
        (lambda: run(fr.PointMass(0, ORIGIN, name="p")), "PointMass 'p': mass is 0"),
        (lambda: body(mass=0), "RigidBody 'b': mass is 0. Give a number above zero"),
        (lambda: body(inertia=(1, 1, 3)), "inertia is .*at most the sum"),
        (lambda: body(inertia=(1, 1, 0)), "above zero"),
        (lambda: body(inertia=(-1, -1, -1)), "above zero"),
        (lambda: body(inertia=[[1, 1, 0], [0, 1, 0], [0, 0, 1]]), "symmetric"),
        (lambda: body(inertia=[[1, 2, 0], [2, 1, 0], [0, 0, 1]]), "No body has"),
        (lambda: body(orientation=(0, 0, 0, 0)), "RigidBody 'b': orientation is .*not zero"),
        (lambda: body(orientation=(0, 0, 1)), r"quaternion \(w, x, y, z\)"),
        (lambda: body(angular_velocity=(np.inf, 0, 0)), "angular_velocity is"),
        (lambda: body().point("lug"), "without a mesh"),
        (lambda: setattr(body(), "mass", NAN), "mass is nan"),
        (lambda: fr.RigidBody.from_mesh(fr.Mesh.box((1, 1, 1))), "Give exactly one"),
        (lambda: fr.RigidBody.from_mesh(fr.Mesh.box((1, 1, 1)), -5), "density is -5"),
        (lambda: fr.Cable(0, 1), "Cable: ea is 0"),
        (lambda: fr.Cable(1, 1, axial_damping=-1), "axial_damping is -1"),
        (lambda: fr.Cable.from_material(NAN, 1, 1), "diameter is nan"),
        (lambda: line(segments=0), "Tether 'l': segments is 0. Give a whole number"),
        (lambda: line(segments=10**7), "limit is 1,000,000"),
        (lambda: run(line(segment_length=1e-12)), "limit is 1,000,000"),
        (lambda: line(end=None), "no end and no path"),
        (lambda: line(end=body()), r"Say where on it, with \.point"),
        (lambda: line().node(21), "Give 0 to 20"),
        (lambda: run(line(end=ORIGIN)), "same place"),
        (lambda: model_of(body(), line(name="b")), "Tether 'b': the model already has a RigidBody"),
        (lambda: model_of(line(name="b", end=body().point())), "already has"),
        (lambda: fr.Spring(ORIGIN, BELOW, -1), "stiffness is -1"),
        (lambda: run(fr.Spring(ORIGIN, body().point(), 1, length=1)), "no direction"),
        (lambda: fr.Force(ORIGIN, ORIGIN, frame="local"), "'world' or 'body'"),
        (lambda: run(fr.Force(fr.PointMass(1, ORIGIN), BELOW, frame="body")), "not on a body"),
        (lambda: fr.Torque(fr.PointMass(1, ORIGIN), BELOW), "Give a RigidBody"),
        (lambda: fr.simulate(body(), 1), "Give a Model"),
        (lambda: run(body(), duration=0), "duration is 0"),
        (lambda: run(body(), save_every=-1), "save_every is -1"),
        (lambda: run(body(), duration=1e9, save_every=1e-3), "frames"),
        (lambda: run(body(), method="rk4"), "'auto' or 'implicit' or 'explicit'"),
        (lambda: run(body(), tolerance=0), "tolerance is 0"),
        (lambda: run(body(), start=run(body())), r"result\.at\(t\)"),
        (lambda: run(body()).at(2), "frames cover 0 to 1 s"),
        (lambda: run(body()).at(NAN), "t is nan"),
        (lambda: fr.Simulation(model_of(body())).advance(-1), "dt is -1"),
    ],
)
def test_bad_input_is_named_with_its_remedy(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()


def test_a_missing_mesh_file_is_named(tmp_path):
    with pytest.raises(fr.MeshError, match=r"nowhere\.msh"):
        fr.RigidBody.from_mesh(tmp_path / "nowhere.msh", 1)


def test_a_refused_component_leaves_the_model_as_it_was():
    model = model_of(body())
    with pytest.raises(fr.ModelError):
        model.add(line(name="b", end=fr.PointMass(1, BELOW)))
    assert [part.name for part in model] == ["b"]


def test_adding_brings_what_is_attached_once_and_names_it():
    bob = fr.PointMass(1, BELOW)
    first = line(end=bob, name=None)
    model = model_of(fr.PointMass(1, ORIGIN, name="point_mass1"), first, first, bob)
    assert [part.name for part in model] == ["point_mass1", "point_mass2", "tether1"]
    assert model["point_mass2"] is bob
    with pytest.raises(KeyError, match=r"no component 'rope'.*'tether1'"):
        model["rope"]


def test_a_component_keeps_its_own_copy_of_an_array():
    place = np.array([1.0, 2, 3])
    bob = fr.PointMass(1, place)
    place[0] = 9
    assert bob.position[0] == 1


def test_a_sympy_column_of_numbers_is_a_vector():
    assert_allclose(fr.PointMass(1, sp.Matrix([1, 2, sp.pi])).position, (1, 2, np.pi))


def test_running_leaves_the_model_unchanged():
    model = model_of(line(end=body(position=(1, 0, -1)).point((0, 0.1, 0))))
    before = pickle.dumps(model)
    fr.modes(model)
    fr.simulate(model, 0.1)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    "parts",
    [
        list,
        lambda: [fr.DrivenBody((fr.t, 0, 0))],
        lambda: [fr.Force(ORIGIN, BELOW)],
        lambda: [fr.Spring(ORIGIN, BELOW, 1)],
        lambda: [line(segments=1)],
    ],
)
def test_a_model_with_nothing_free_runs_and_assembles(parts, method):
    model = model_of(*parts())
    result = fr.simulate(model, 1, method=method)
    assert result.time[-1] == 1 and np.isfinite(result.energy.total).all()
    assert fr.assemble(model).mass.shape == (0, 0)
    assert len(fr.modes(model).frequencies) == 0


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_branches_and_loops_put_all_their_weight_on_the_anchors(kind):
    knot = fr.PointMass(0, (0, 0, -3))
    arms = [kind(ROPE, (x, 0, 0), knot, length=5, segments=6) for x in (-4, 4)]
    loop = kind(ROPE, arms[0].node(3), arms[1].node(3), length=6, segments=8)
    tail = kind(ROPE, loop.node(4), fr.PointMass(7, (0, 1, -6)), length=5, segments=5)
    model = model_of(tail)
    state = fr.equilibrium(model)
    total = state[arms[0]].start_force + state[arms[1]].start_force
    assert_allclose(total, (0, 0, -10 * (7 + 0.5 * 21)), atol=1e-6)
    energy = fr.simulate(model, 0.3).energy
    assert np.diff(energy.total).max() < 1e-3 * energy.kinetic.max()


def test_a_thousand_lines_each_on_the_last_one():
    last = fr.Tether(ROPE, ORIGIN, path=[ORIGIN, (0, 0, -1)], segments=1, name="top")
    for k in range(1, 1000):
        last = fr.Tether(ROPE, last.node(-1), path=[(0, 0, -k), (0, 0, -k - 1)], segments=1)
    assert fr.equilibrium(model_of(last))["top"].start_force[2] == approx(-5000)


def test_a_spring_of_no_length_pulls_back_through_its_anchor():
    bob = fr.PointMass(1, ORIGIN, velocity=(2, 0, 0))
    result = run(fr.Spring(ORIGIN, bob, 4), duration=4)
    assert_allclose(result[bob].position[:, 0], np.sin(2 * result.time), atol=1e-3)
    assert_allclose(result[bob].position[:, 2], 2.5 * (np.cos(2 * result.time) - 1), atol=1e-3)


def test_the_inertia_of_a_mesh_follows_its_mass_until_it_is_set():
    box = fr.RigidBody.from_mesh(fr.Mesh.box((0.6, 0.4, 0.2)), mass=100)
    box.mass = 200
    assert box.inertia[2, 2] == pytest.approx(200 * (0.6**2 + 0.4**2) / 12)
    box.inertia = (1, 1, 1)
    box.mass = 300
    assert box.inertia[2, 2] == 1


def test_a_removed_line_no_longer_pulls():
    model, bob = fr.Model(), fr.PointMass(2, (0, 0, -1))
    left, right = (model.add(fr.Tether(fr.Cable(1e6, 1e-6), (x, 0, 0), bob)) for x in (-1, 1))
    model.remove(right)
    assert right not in model and bob in model
    assert fr.equilibrium(model)[left].start_force == pytest.approx([0, 0, -2 * 9.80665], abs=1e-3)
    model.remove(left.name)
    assert list(model) == [bob] and model.add(right) is model[right.name]


def test_remove_names_what_is_still_attached():
    model, box = fr.Model(), fr.RigidBody(1, (1, 1, 1), name="box")
    model.add(fr.Tether(fr.Cable(1e6, 1), (0, 0, 5), box.point(), name="wire"))
    model.add(fr.Torque(box, (0, 0, 1), name="spin"))
    with pytest.raises(fr.ModelError, match=r"'box' cannot be .* Tether 'wire', Torque 'spin'"):
        model.remove("box")
    with pytest.raises(fr.ModelError, match=r"no component 'rope'. It has: 'box', 'wire'"):
        model.remove("rope")
    with pytest.raises(fr.ModelError, match=r"Give a component of this model, or its name"):
        model.remove(fr.PointMass(1, (0, 0, 0)))
    assert len(list(model)) == 3
