import math
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.components.context import BuildContext
from tests.tangents import assert_tangents_match

t = fr.t


@fr.element
def Pull(a, b, *, k, rest=1):
    """A linear spring."""
    return fr.Law(energy=k * ((b.position - a.position).norm() - rest) ** 2 / 2)


def model_of(*components, gravity=0):
    model = fr.Model(gravity=(0, 0, -gravity))
    for component in components:
        model.add(component)
    return model


def body_at(x, **options):
    return fr.RigidBody(2, (1, 1.5, 2), position=(x, 0.2, 0), **options)


def test_an_own_spring_between_spinning_bodies_moves_them_as_the_built_in_one_does():
    a, b = body_at(0, angular_velocity=(1, 2, 0)), body_at(2, orientation=(1, 1, 0, 0))
    ends = a.point((0.3, 0, 0.1)), b.point((0, -0.2, 0.4))
    own, built = Pull(*ends, k=30), fr.Spring(*ends, 30, length=1)
    ours, theirs = (fr.simulate(model_of(x), 2, tolerance=1e-8) for x in (own, built))
    assert_allclose(ours[b].orientation, theirs[b].orientation, atol=1e-6)
    assert_allclose(ours[own].force, theirs[built].force, atol=1e-4)
    assert_allclose(ours[own].forces.sum(axis=1), 0, atol=1e-12)
    assert_allclose(ours.energy.potential, theirs.energy.potential, atol=1e-5)


def test_instances_share_one_batch_whatever_they_hold_and_whatever_their_signals():
    stiffnesses = 5, 7 + t, fr.Table((0, 1), (11, 0)), fr.Input(13)
    ends = fr.PointMass(1, (2, 0, 0)), body_at(0).point((2, -0.2, 0)), fr.DrivenPoint((2, 0, 0))
    pulls = [Pull((0, 0, 0), end, k=k) for end in ends for k in stiffnesses]
    model = model_of(*pulls)
    assert [kind.name for kind, _ in BuildContext(model).builder.batches.values()].count("law") == 1
    state = fr.Simulation(model).state
    assert [-state[pull].force[0] for pull in pulls] == approx([5, 7, 11, 13] * 3)


def test_a_far_origin_costs_an_own_spring_no_digits():
    far = np.array([4e6, -7e6, 0])
    bob = fr.PointMass(1, far + np.array([0, 0, -1]))
    state = fr.equilibrium(model_of(Pull(far, bob, k=1e11), gravity=10))
    assert state["pull1"].force[2] == approx(10, rel=1e-4)


def test_vector_parameters_and_pulses_in_the_law_itself():
    @fr.element
    def Blow(a, *, push):
        return fr.Law(forces={a: push * sp.Piecewise((1, abs(t - 70) < 5e-4), (0, True))})

    pushes = (1, 2, 3), np.array([1, 2, 3]), sp.Matrix([t / 70, 2, 3]), fr.Input((1, 2, 3))
    pucks = [fr.PointMass(1e-3, (0, 0, 0)) for _ in pushes]
    blows = [Blow(puck, push=push) for puck, push in zip(pucks, pushes, strict=True)]
    result = fr.simulate(model_of(*blows), 100)
    for puck in pucks:
        assert_allclose(result[puck].velocity[-1], (1, 2, 3), rtol=1e-6)


def test_rotations_spins_and_torques():
    @fr.element
    def Coil(a, b, *, k, c, drive):
        turn, slip = a.rotation.T @ b.rotation, b.angular_velocity - a.angular_velocity
        return fr.Law(
            energy=k * sp.atan2(turn[1, 0], turn[0, 0]) ** 2 / 2,
            dissipation=c * slip.dot(slip) / 2,
            torques={b: drive * b.rotation[:, 2]},
        )

    wheel = body_at(0)
    coil = Coil(fr.WORLD.point(), wheel.point(), k=50, c=12, drive=25)
    result = fr.simulate(model_of(coil), 2)
    # 2 θ'' + 12 θ' + 50 θ = 25
    x = result.time
    angle = 0.5 - 0.5 * np.exp(-3 * x) * (np.cos(4 * x) + 0.75 * np.sin(4 * x))
    assert_allclose(2 * np.arcsin(result[wheel].orientation[:, 3]), angle, atol=1e-4)
    other = body_at(1, orientation=(1, 0.2, 0.3, 0.1), angular_velocity=(1, 2, 3))
    pair = Coil(other.point((1, 0, 0)), wheel.point((0, 1, 0)), k=5, c=2, drive=3)
    assert_tangents_match(model_of(pair), shake=0.1)


def test_a_constraint_over_many_points_makes_an_atwood_machine():
    @fr.element
    def Pulley(*hangers, total):
        return fr.Law(constraints=[sum(x.position[2] for x in hangers) + total])

    light, heavy = fr.PointMass(1, (0, 0, -1)), fr.PointMass(3, (1, 0, -1))
    rope = Pulley(light, heavy, total=2 + t**2)
    model = model_of(rope, gravity=10)
    state = fr.simulate(model, 1).at(1)
    # T / 1 + T / 3 - 2 g = -2
    assert_allclose(state[rope].forces, [(0, 0, 13.5)] * 2, atol=1e-6)
    assert state[light].position[2] == approx(-1 + 3.5 / 2)


def test_four_constraints_one_of_them_redundant_hold_a_point_on_a_path():
    @fr.element
    def Pin(a, *, where):
        miss = a.position - where
        return fr.Law(constraints=[miss, 1e3 * (miss[0] + miss[1])])

    bead = fr.PointMass(2, (1, 0, 0), velocity=(0, 3, 0))
    pin = Pin(bead, where=(sp.cos(3 * t), sp.sin(3 * t), 0))
    model = model_of(pin)
    result = fr.simulate(model, 2)
    assert_allclose(result[pin].force, -18 * result[bead].position, atol=1e-5)
    assert_tangents_match(model, shake=0.1)


def test_a_double_well_is_left_from_its_summit():
    @fr.element
    def Wells(a):
        x, y, z = a.position
        return fr.Law(energy=(x**2 - 1) ** 2 + y**2 + 9 * z**2)

    ball = fr.PointMass(2, (0, 0, 0))
    modes = fr.modes(model_of(Wells(ball)))
    assert_allclose(abs(modes.equilibrium[ball].position), (1, 0, 0), atol=1e-9)
    assert_allclose(2 * np.pi * modes.frequencies, (1, 2, 3))


def test_a_model_with_an_own_element_survives_pickling():
    model = model_of(Pull((0, 0, 0), fr.PointMass(1, (2, 0, 0)), k=3 + t, name="pull"))
    copy = pickle.loads(pickle.dumps(model))
    assert type(copy["pull"]) is Pull and Pull.__doc__ == "A linear spring."
    assert fr.Simulation(copy).state["pull"].force[0] == approx(-3)


SCRIPT = """
import femrigid as fr

@fr.element
def {name}({end}, *, k):
    return fr.Law(energy=k * {end}.position[0] ** {power})

{name}(fr.PointMass(1, (0, 0, 0)), k={k})
"""


def test_laws_are_kept_on_disk_by_content_and_a_damaged_one_is_generated_again(tmp_path):
    def run(*scripts):
        root = Path(fr.__file__).parents[1]
        environment = {**os.environ, "FEMRIGID_CACHE": str(tmp_path), "PYTHONPATH": str(root)}
        subprocess.run([sys.executable, "-c", "".join(scripts)], env=environment, check=True)
        return {path: path.read_text() for path in tmp_path.glob("*.py")}

    first = run(
        SCRIPT.format(name="One", end="a", power=2, k=1),
        SCRIPT.format(name="Two", end="a", power=4, k=1),
    )
    assert len(first) == 2
    for path, text in first.items():
        path.write_text(text[: len(text) // 2])
    assert first == run(
        SCRIPT.format(name="Three", end="b", power=4, k=5),
        SCRIPT.format(name="Four", end="c", power=2, k=6),
    )


def x(a):
    return a.position[0]


def branching(a):
    return fr.Law(energy=x(a) ** 2 if x(a) > 0 else 0)


@pytest.mark.parametrize(
    ("law", "message"),
    [
        (branching, "branching: a Python if.*Piecewise"),
        (lambda a: fr.Law(energy=max(x(a), 0) ** 2), "Python if, max or min"),
        (lambda a, k=1: fr.Law(energy=x(a) ** 2 if k else x(a)), "a Python if"),
        (lambda a, k=1: fr.Law(energy=x(a) ** 2 if k == 1 else x(a)), "a Python if"),
        (lambda a, k=1: fr.Law(energy=x(a) ** 2 if k != 1.0 else x(a)), "a Python if"),
        (lambda a, k=1: fr.Law(energy=x(a) ** 2 if k in (1, 2) else x(a)), "a Python if"),
        (lambda a, k=(0, 0, 1): fr.Law(energy=x(a) ** 2 if any(k) else x(a)), "a Python if"),
        (lambda a: fr.Law(energy=math.cos(x(a))), "Use SymPy's functions"),
        (lambda a: fr.Law(energy=np.cos(x(a))), "Use SymPy's functions"),
        (lambda a: fr.Law(energy=np.linalg.norm(a.position)), "Use SymPy's functions"),
        (lambda a: fr.Law(energy=sp.Symbol("k") * x(a)), "symbol k, which is not a parameter"),
        (lambda a: fr.Law(energy=sp.Symbol("gz", real=True) * x(a)), "symbol gz, which is not"),
        (lambda a: fr.Law(energy=sp.floor(x(a))), "cannot be differentiated.*floor"),
        (lambda a: fr.Law(energy=sp.Function("f")(x(a))), "cannot be differentiated.*uses f"),
        (lambda a: fr.Law(energy=sp.Heaviside(x(a))), "cannot be differentiated.*Heaviside"),
        (lambda a: fr.Law(energy=sp.sign(x(a) - 1) * x(a)), "cannot be differentiated.*sign"),
        (lambda a: fr.Law(energy=sp.Piecewise((1, x(a) > 0), (0, True))), "jumps with Piecewise"),
        (lambda a: fr.Law(energy=3 * sp.Piecewise((x(a), x(a) > 1), (0, True))), "jumps with"),
        (lambda a: fr.Law(energy=sp.Piecewise((x(a) ** 2, x(a) > 0))), "End it with"),
        (lambda a: fr.Law(energy=sp.I * x(a)), "real numbers"),
        (lambda a: fr.Law(energy=math.nan * x(a)), "finite"),
        (lambda a: fr.Law(energy=a.position), "energy is a 3 × 1 matrix. Give one expression"),
        (lambda a: fr.Law(energy="x**2"), "Give one expression"),
        (lambda a: fr.Law(energy=a.velocity[0] ** 2), "energy depends on a velocity"),
        (lambda a: fr.Law(dissipation=x(a) ** 2), "dissipation depends on no velocity"),
        (lambda a: fr.Law(energy=a.acceleration[0]), "acceleration"),
        (lambda a: fr.Law(constraints=[a.velocity[0]]), r"constraints\[0\] must depend on pos"),
        (lambda a: fr.Law(constraints=[sp.Eq(x(a), 1)]), "held at zero"),
        (lambda a: fr.Law(constraints=[x(a) == 1]), "held at zero"),
        (lambda a: fr.Law(forces={a: (1, 2)}), r"forces\[a\] is .*three expressions"),
        (lambda a: fr.Law(forces={"a": (1, 2, 3)}), "dict from the function's attachments"),
        (lambda a: fr.Law(forces=[1, 2, 3]), "dict from the function's attachments"),
        (lambda a: fr.Law(energy=a.rotation[0, 0]), r"a is not on a body.*body\.point"),
        (lambda a: fr.Law(torques={a: (0, 0, 1)}), "a is not on a body"),
        (lambda a: fr.Law(energy=a.mass), r"no \.mass; it has \.position"),
        (lambda a: x(a) ** 2, "returns Pow. Return a femrigid.Law"),
        (lambda a: fr.Law(), "does nothing"),
        (lambda a, *, k: fr.Law(), r"missing a required.*'k'"),
        (lambda a, *, name=1: fr.Law(energy=name * x(a)), "parameter is called name"),
    ],
)
def test_a_bad_law_is_refused_with_its_cause(law, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.element(law)(fr.PointMass(1, (0, 0, 0)))


@pytest.mark.parametrize(
    "energy",
    [
        lambda s: sp.Piecewise((s**2, s > 0), (0, True)),
        lambda s: sp.Piecewise((s**2 / 2, abs(s) < 0.1), (0.1 * abs(s) - 0.005, True)),
        lambda s: sp.Piecewise((0, s < 0), (s**2, s < 1), (2 * s - 1, True)),
        lambda s: sp.Heaviside(s - 1) * (s - 1) ** 2,
        lambda s: sp.sign(s) * s**3,
        lambda s: sp.Piecewise((s**2, t > 1), (0, True)),
    ],
)
def test_an_energy_with_corners_and_no_jump_is_taken(energy):
    @fr.element
    def Cornered(a, b, *, rest):
        return fr.Law(energy=energy((b.position - a.position).norm() - rest))

    assert Cornered((0, 0, 0), fr.PointMass(1, (1, 0, 0)), rest=1).parameters == {"rest": (1,)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda bob: Pull(bob, k=1), "missing a required argument: 'b'"),
        (lambda bob: Pull((0, 0, 0), bob, k=1, c=2), "unexpected keyword argument 'c'"),
        (lambda bob: Pull((0, 0, 0), bob, k=np.nan, name="p"), "Pull 'p': k is nan"),
        (lambda bob: Pull((0, 0, 0), bob, k=(1, 2)), "Pull: k is"),
        (lambda bob: Pull(body_at(0), bob, k=1), "Pull: a is .*Say where on it"),
        (lambda bob: fr.element(3), "above a def"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make(fr.PointMass(1, (1, 0, 0)))


def test_a_law_that_stops_being_finite_is_named_at_the_start_or_in_the_run():
    @fr.element
    def Root(a):
        return fr.Law(forces={a: (0, sp.sqrt(x(a)), 0)})

    def run(start):
        puck = fr.PointMass(1, (start, 0, 0), velocity=(-1, 0, 0))
        fr.simulate(model_of(Root(puck, name="root")), 2, save_every=0.3)

    with pytest.raises(fr.ModelError, match=r"Root 'root'.*not finite at the start"):
        run(-1)
    with pytest.raises(fr.SolverError, match=r"t = (1|0\.99).*Root 'root'") as caught:
        run(1)
    assert len(caught.value.result.time) == 4
