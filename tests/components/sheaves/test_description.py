"""How a line with sheaves starts, and what is refused."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.components.sheaves.rigs import OVER, UNDER, atwood, rigged, rope, tackle

ENDS = (-4, 0, 0), (4, 0, 0)


def start_of(model):
    return fr.Simulation(model).state


def eyelet():
    return fr.Sheave((0, 0, 1), name="eye")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"radius": 0.2}, "radius is 0.2 m, but it has no axis"),
        ({"radius": -1, "axis": OVER}, "radius is -1"),
        ({"radius": 0.2, "axis": (0, 0, 0)}, "axis is"),
        ({"radius": 0.2, "axis": OVER, "inertia": 1, "friction": 0.2}, "Give only one"),
        ({"radius": 0.2, "axis": OVER, "inertia": 1, "friction": 0}, "Give only one"),
        ({"radius": 0.2, "axis": OVER, "turns": 1.5}, "turns is 1.5"),
        ({"inertia": 1}, "An eyelet has none"),
        ({"turns": 1}, "An eyelet has none"),
        ({"friction": np.nan}, "friction is nan"),
    ],
)
def test_a_bad_sheave_is_refused(options, words):
    with pytest.raises(fr.ModelError, match=f"Sheave 'top'.*{words}"):
        fr.Sheave((0, 0, 0), name="top", **options)


def test_a_setting_that_is_changed_later_is_checked_too():
    model = atwood(inertia=0.1)
    model["sheave"].friction = 0.2
    with pytest.raises(fr.ModelError, match="Give only one"):
        start_of(model)


@pytest.mark.parametrize(
    "carrier",
    [fr.Winch((0, 0, 0), capacity=1, speed=0), fr.Release((0, 0, 0)), fr.Clamp((0, 0, 0)), "top"],
    ids=type,
)
def test_not_everything_can_carry_a_sheave(carrier):
    with pytest.raises(fr.ModelError, match="Sheave: at is"):
        fr.Sheave(carrier)


def test_a_sheave_serves_one_line_once():
    sheave = eyelet()
    with pytest.raises(fr.ModelError, match="Sheave 'eye' is in it twice"):
        fr.Tether(rope(), *ENDS, sheaves=[sheave, fr.Sheave((1, 0, 2)), sheave])
    model = rigged(rope(), *ENDS, sheave)
    model.add(fr.Tether(rope(), *ENDS, sheaves=[sheave], name="second"))
    with pytest.raises(fr.ModelError, match="a sheave of Tether 'line' and Tether 'second'"):
        start_of(model)
    model = fr.Model()
    model.add(eyelet())
    with pytest.raises(fr.ModelError, match="a sheave of no line"):
        start_of(model)


@pytest.mark.parametrize(
    ("kind", "cable", "words"),
    [
        (fr.LinkChain, rope(), "Only a Tether takes sheaves"),
        (fr.Rod, rope(ei=1, gj=1), "Only a Tether takes sheaves"),
        (fr.Tether, [(rope(), 4), (rope(1), 5)], "a line of sections cannot run over Sheave"),
        (fr.Tether, fr.Cable.from_table([0, 0.1], [0, 1e3], 1), "table.* cannot run over Sheave"),
        (fr.Tether, rope(dynamic_ea=2e7, creep_damping=1e8), "visco.* cannot run over Sheave"),
    ],
)
def test_other_kinds_of_line_are_refused_by_name(kind, cable, words):
    with pytest.raises(fr.ModelError, match=words):
        kind(cable, *ENDS, sheaves=[eyelet()])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"segments": 1}, "It has 2 spans"),
        ({"segments": (1, 2, 3)}, "It has 2 spans"),
        ({"segments": (1, 0)}, r"segments\[1\] is 0"),
        ({"length": 7}, "length is 7 m, which is too short for its route of 8.246"),
        ({"path": [ENDS[0], (0, 0, -3), ENDS[1]]}, "Let it pass Sheave 'eye'"),
    ],
)
def test_a_bad_line_is_refused(options, words):
    with pytest.raises(fr.ModelError, match=f"Tether 'line'.*{words}"):
        start_of(rigged(rope(), *ENDS, eyelet(), **options))


def test_what_belongs_to_sheaves_is_refused_elsewhere():
    with pytest.raises(fr.ModelError, match="a count for each span is for a line with sheaves"):
        fr.Tether(rope(), *ENDS, segments=(2, 3))
    for sheaves in eyelet(), [(0, 0, 1)]:
        with pytest.raises(fr.ModelError, match="Give a list of Sheaves"):
            fr.Tether(rope(), *ENDS, sheaves=sheaves)
    with pytest.raises(fr.ModelError, match="only the ends are fixed in the rope"):
        atwood()["line"].node(3)
    with pytest.raises(fr.ModelError, match="'explicit', which cannot run the sheaves of Tether"):
        fr.simulate(atwood(), 1, method="explicit")


def test_a_route_needs_room():
    with pytest.raises(fr.ModelError, match="no room between its start and Sheave 'eye'"):
        start_of(rigged(rope(), (0, 0, 1), ENDS[1], eyelet()))
    with pytest.raises(fr.ModelError, match="no tangent to a radius of 5 m"):
        start_of(rigged(rope(), *ENDS, fr.Sheave((0, 0, 1), 5, OVER)))
    model = tackle()
    model["winch"].capacity = 40
    with pytest.raises(fr.ModelError, match=r"length is 41\.88.* but its winch holds 40"):
        start_of(model)


def test_a_length_that_leaves_out_the_wraps_earns_a_warning():
    with pytest.warns(fr.FemrigidWarning, match=r"add their 0\.628"):
        start_of(atwood(line={"length": 10}))


@pytest.mark.parametrize(("axis", "side"), [(OVER, 1), (UNDER, -1)])
@pytest.mark.parametrize("turns", [0, 2])
def test_the_axis_settles_the_side(axis, side, turns):
    state = start_of(rigged(rope(), *ENDS, fr.Sheave((0, 0, 0), 2, axis, turns=turns, name="s")))
    wrap = np.pi / 3 + 2 * np.pi * turns
    assert state["s"].wrap == approx(wrap)
    assert state["line"].length == approx(2 * 12**0.5 + 2 * wrap)
    assert state["s"].length == approx(state["line"].length / 2)
    assert state["line"].rest_lengths[10] == approx(2 * wrap)
    assert_allclose(state["line"].nodes[10:12], [(x, 0, side * 3**0.5) for x in (-1, 1)], atol=1e-9)


@pytest.mark.parametrize(
    ("options", "counts"),
    [({}, (5, 15)), ({"segments": (3, 4)}, (3, 4)), ({"segment_length": 0.5}, (5, 13))],
)
def test_segments_are_shared_among_the_spans(options, counts):
    line = start_of(atwood(drops=(2, 6), radius=0.01, line=options))["line"]
    assert tuple(line.span_segments) == counts
    assert len(line.tension) == sum(counts) + 1
    assert line.rest_lengths.sum() == approx(line.length)


def test_a_short_line_starts_evenly_stretched():
    route = 10 + 0.2 * np.pi
    tension = start_of(atwood(cable=rope(1e-9), line={"length": route / 1.01}))["line"].tension
    assert_allclose(tension, 1e5, rtol=1e-6)


@pytest.mark.parametrize("radius", [0, 0.3])
def test_a_long_line_starts_hanging(radius):
    state = start_of(rigged(rope(1), *ENDS, fr.Sheave((0, 0, 0), radius, OVER), length=10))
    nodes, rests = state["line"].nodes, state["line"].rest_lengths
    chords = np.linalg.norm(np.diff(nodes, axis=0), axis=1)
    assert_allclose(np.delete(chords, 10), np.delete(rests, 10), rtol=1e-6)
    assert nodes[5, 2] == approx(nodes[16, 2]) and nodes[5, 2] < -0.8


def test_a_path_is_cut_where_it_passes_each_sheave():
    path = [ENDS[0], (-4, 3, 0), (0, 3, 0), (0, 0, 0), ENDS[1]]
    state = start_of(rigged(rope(), *ENDS, fr.Sheave((0, 1, 0), name="s"), path=path, segments=14))
    assert state["s"].length == approx(9)
    assert_allclose(state["line"].nodes[[3, 7, 11]], path[1:4], atol=1e-9)


def test_rope_starts_at_the_speeds_that_stretch_no_span():
    state = start_of(tackle((0, 0, 0.25), speed=-1))
    assert [state[x].speed for x in ("left", "top", "right")] == approx([-0.75, -0.5, -0.25])
    assert state["top"].spin == approx(-2.5)
    assert abs(state["line"].tension).max() < 0.1
    assert_allclose(state["line"].velocities[:6], [(0, 0, 1)] * 6, atol=1e-9)
