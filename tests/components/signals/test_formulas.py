import copy
import pickle

import numpy as np
import pytest
import sympy as sp
from pytest import approx

import femrigid as fr
from femrigid.analysis import fingerprint
from femrigid.engine.integrators.checkpoint import Checkpoints
from tests.extension import model_of

NONE = (0, 0, 0)


def mixed(lift, roll):
    masses = [fr.PointMass(2, (0, side, 0), name=name) for side, name in ((-1, "a"), (1, "b"))]
    pushes = sp.Max(0, lift - 2 * roll), np.float64(2) * roll + lift * fr.t
    forces = (fr.Force(mass, (0, 0, push)) for mass, push in zip(masses, pushes, strict=True))
    return model_of(*forces, gravity=NONE)


def test_two_motors_share_two_commands():
    lift, roll = fr.Input(4), fr.Input(1)
    run = fr.Simulation(mixed(lift, roll))
    run.advance(1)
    roll.value = 3
    run.advance(1)
    assert [run.state[name].velocity[2] for name in "ab"] == approx([1, (2 + 2 + 6 + 6) / 2])


def test_an_input_with_three_columns_is_a_column():
    command, mass = fr.Input((1, 2, 3)), fr.PointMass(1, NONE)
    mixer = np.array([[0, 1, 0], [1, 0, 1], [0, 0, -1]])
    values = mixer @ command, -2 * command, (command[2] ** 2, 1 / command[1], command[0])
    run = fr.Simulation(model_of(*(fr.Force(mass, value) for value in values), gravity=NONE))
    command.value = 2, 4, 1
    run.advance(1)
    assert run.state[mass].velocity == approx([4 - 4 + 1, 3 - 8 + 0.25, -1 - 2 + 2])


def test_a_position_follows_its_expression_while_the_input_moves_steadily():
    angle = fr.Input(0)
    point = fr.DrivenPoint((2 * sp.cos(angle), 2 * sp.sin(angle), fr.t * angle))
    run = fr.Simulation(model_of(fr.Spring(point, fr.PointMass(1, NONE), 1)), save_every=0.5)
    angle.value = 3
    run.advance(1)
    assert run.result[point].position[1] == approx([2 * np.cos(1.5), 2 * np.sin(1.5), 0.75])
    assert run.result[point].velocity[1] == approx([-6 * np.sin(1.5), 6 * np.cos(1.5), 3])


def test_a_winch_and_an_own_element_take_an_expression():
    @fr.element
    def Push(a, *, force):
        return fr.Law(forces={a: (force, 0, 0)})

    command, puck = fr.Input(0), fr.PointMass(1, NONE)
    winch = fr.Winch(NONE, capacity=20, speed=command * sp.sin(fr.t) ** 2)
    line = fr.Tether(fr.Cable(1e5, 0.1, axial_damping=100), winch, fr.PointMass(5, (0, 0, -5)))
    run = fr.Simulation(model_of(line, Push(puck, force=3 * command)))
    command.value = 2
    run.advance(np.pi)
    assert run.state[winch].length == approx(5 + np.pi)
    assert run.state[puck].velocity[0] == approx(6 * np.pi)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_keeps_its_own_inputs_and_its_fingerprint(clone):
    lift, roll = fr.Input(4), fr.Input(1)
    model, loose = mixed(lift, roll), lift - roll
    twin, (other, _), expression = clone((model, (lift, roll), loose))
    other.value = 10
    assert fr.simulate(twin, 1)["a"].velocity[-1, 2] == approx(4)
    assert fr.simulate(model, 1)["a"].velocity[-1, 2] == approx(1)
    assert (expression - other).free_symbols.isdisjoint(loose.free_symbols | {other + 0})
    again = mixed(fr.Input(0), fr.Input(0))
    assert fingerprint.of_model(model) == fingerprint.of_model(twin) == fingerprint.of_model(again)


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_steered_run_resumes_where_its_inputs_were(upgraded, tmp_path, monkeypatch):
    def rig():
        mean, gap = fr.Input(0), fr.Input(0)
        top = fr.DrivenPoint((mean + gap, mean - gap, 0), name="top")
        return model_of(fr.Spring(top, fr.PointMass(1, (0, 0, -1)), 50)), mean, gap

    model, mean, gap = rig()
    with fr.Simulation(model, output=tmp_path / "run.h5", save_every=0.5) as run:
        mean.value, gap.value = 2, 1
        run.advance(1)
    model, mean, gap = rig()
    if upgraded:
        monkeypatch.setattr(Checkpoints, "signature", lambda *_: "another")
    with pytest.warns(match="another version") if upgraded else np.errstate():
        run = fr.Simulation(model, output=tmp_path / "run.h5", save_every=0.5, resume=True)
    with run:
        run.advance(1)
    assert run.result["top"].position[2:, :2] == approx(np.outer([1, 0.5, 0], [3, 1]), abs=1e-9)


def test_what_cannot_hold_an_input_says_so():
    gain, mass = fr.Input(1), fr.PointMass(1, NONE)

    @fr.element
    def Well(a):
        return fr.Law(energy=gain * a.position[0] ** 2)

    with pytest.raises(fr.ModelError, match="holds the symbol Input, which is not a parameter"):
        Well(mass)
    with pytest.raises(fr.ModelError, match=r"mass is 2\*Input"):
        fr.PointMass(2 * gain, NONE)
    with pytest.raises(fr.ModelError, match="Give three signals"):
        fr.Force(mass, 2 * gain)
    with pytest.raises(fr.ModelError, match="one expression, not a matrix"):
        fr.Winch(NONE, capacity=1, speed=2 * fr.Input(NONE))
