"""What a winch refuses."""

import pytest
import sympy as sp

import femrigid as fr

CABLE, ORIGIN = fr.Cable(1e6, 0.2), (0, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "no speed and no tension"),
        ({"max_tension": 5}, "no speed and no tension"),
        ({"speed": 0, "tension": 5}, "both a speed and a tension"),
        ({"speed": 1, "capacity": 0}, "capacity is 0"),
        ({"speed": float("nan")}, "speed is nan"),
        ({"speed": fr.Input((1, 2, 3))}, "one column"),
        ({"speed": lambda length, speed: 1}, "speed is <function"),
        ({"tension": -1}, "tension is -1. A cable cannot push"),
        ({"speed": 0, "max_tension": fr.Table([0, 1], [1, -1])}, "cannot push"),
        ({"tension": lambda length: length}, "two SymPy symbols"),
        ({"tension": lambda length, speed: max(length, speed)}, "SymPy's Min, Max"),
        ({"tension": lambda length, speed: None}, "one expression"),
        ({"tension": lambda length, speed: "length"}, "one expression"),
        ({"tension": lambda length, speed: sp.Symbol("k") * length}, "a number for k"),
        ({"tension": lambda length, speed: sp.gamma(length)}, "uses gamma"),
    ],
)
def test_bad_controls_are_named(arguments, words):
    with pytest.raises(fr.ModelError, match=f"Winch 'crane': .*{words}"):
        fr.Winch(ORIGIN, name="crane", **{"capacity": 50, **arguments})


def test_a_line_longer_than_the_capacity_is_refused():
    words = "Tether 'tow': length is 80 m, but its winch holds 50 m. Raise capacity"
    winch = fr.Winch(ORIGIN, capacity=50, speed=1)
    with pytest.raises(fr.ModelError, match=words):
        fr.Tether(CABLE, winch, (0, 0, -80), length=80, name="tow")
    model = fr.Model()
    model.add(fr.Tether(CABLE, winch, (0, 0, -80), name="tow"))
    with pytest.raises(fr.ModelError, match=words):
        fr.simulate(model, 1)


def test_a_winch_is_the_start_of_exactly_one_line():
    winch, model = fr.Winch(ORIGIN, capacity=50, speed=1), fr.Model()
    with pytest.raises(fr.ModelError, match="only be the start"):
        fr.Tether(CABLE, (0, 0, -5), winch)
    model.add(winch)
    with pytest.raises(fr.ModelError, match="start of no line"):
        fr.simulate(model, 1)
    model.add(fr.Tether(CABLE, winch, (0, 0, -5)))
    model.add(fr.Force(winch, (1, 0, 0)))
    with pytest.raises(fr.ModelError, match=r"Force 'force1'.*only be the start"):
        fr.simulate(model, 1)
    model.add(fr.Tether(CABLE, winch, (0, 0, -5)))
    with pytest.raises(fr.ModelError, match="'tether1' and Tether 'tether2'"):
        fr.simulate(model, 1)


def test_a_control_set_later_is_checked_too():
    winch, model = fr.Winch(ORIGIN, capacity=50, speed=1), fr.Model()
    model.add(fr.Tether(CABLE, winch, (0, 0, -5)))
    winch.tension = 5
    with pytest.raises(fr.ModelError, match="both a speed and a tension"):
        fr.simulate(model, 1)


def test_a_capacity_of_too_many_segments_is_refused():
    model = fr.Model()
    model.add(fr.Tether(CABLE, fr.Winch(ORIGIN, capacity=1e6, speed=1), (0, 0, -1)))
    with pytest.raises(fr.ModelError, match=r"capacity over the length of a segment.*longer"):
        fr.simulate(model, 1)


def test_a_state_with_other_segments_is_refused():
    model = fr.Model()
    winch = fr.Winch(ORIGIN, capacity=50, speed=0)
    line = model.add(fr.Tether(CABLE, winch, fr.PointMass(1, (0, 0, -10)), segments=5))
    state = fr.equilibrium(model)
    line.segments = 10
    with pytest.raises(fr.ModelError, match="1 m long, but 2 m in the starting state"):
        fr.simulate(model, 1, start=state)
