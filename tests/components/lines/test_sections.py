"""Lines in sections."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.components.lines.sections import shared_out
from tests.extension import model_of
from tests.tangents import assert_tangents_match

G = 9.80665
HEAVY, LIGHT = fr.Cable(1e6, 3, axial_damping=2e3, diameter=0.03), fr.Cable(2e5, 1, diameter=0.05)


def hanging(sections=((HEAVY, 4), (LIGHT, 6)), kind=fr.Tether, **options):
    return kind(sections, (0, 0, 0), path=[(0, 0, 0), (0, 0, -10)], name="line", **options)


@pytest.mark.parametrize(
    ("sections", "options", "rests"),
    [
        ([(HEAVY, 4), (LIGHT, 6)], {}, [0.5] * 20),
        ([(HEAVY, 4), (LIGHT, 6)], {"segments": 5}, [2] * 5),
        ([(HEAVY, 0.1), (LIGHT, 9.9)], {"segments": 4}, [0.1, 3.3, 3.3, 3.3]),
        ([(HEAVY, 4), (LIGHT, 6)], {"segments": 1}, [4, 6]),
        ([(HEAVY, 4, 1), (LIGHT, 6)], {"segments": 3}, [4, 2, 2, 2]),
        ([(HEAVY, 4), (LIGHT, 6)], {"segment_length": 2.5}, [2] * 5),
        ([(HEAVY, 4), (LIGHT, 6, 1)], {"segment_length": 2.5}, [2, 2, 6]),
    ],
)
@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_segments_are_shared_by_length(kind, sections, options, rests):
    line = fr.simulate(model_of(hanging(sections, kind, **options)), 1e-3)["line"]
    assert line.rest_lengths[-1] == approx(rests) and line.length[0] == approx(10)
    assert -np.diff(line.nodes[0, :, 2]) == approx(rests)
    assert line.peak_tension.shape == line.diameter.shape == (len(rests),)


def test_every_segment_is_shared_out():
    rng = np.random.default_rng(0)
    for _ in range(200):
        lengths, total = 10 ** rng.uniform(-2, 3, rng.integers(2, 6)), int(rng.integers(1, 300))
        counts = shared_out(total, lengths)
        assert min(counts) >= 1 and sum(counts) == max(total, len(lengths))


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_each_section_has_its_own_weight_and_stretch(kind):
    line = hanging(kind=kind)
    model = model_of(line, fr.Force(line.junction(0), (0, 0, -50)), gravity=(0, 0, -G))
    state = fr.equilibrium(model)["line"]
    assert state.start_force[2] == approx(-18 * G - 50)
    stretch = 4 * (12 * G + 50) / 1e6 + 6 * 3 * G / 2e5
    assert -state.nodes[-1, 2] - 10 == approx(stretch * (kind is fr.Tether), abs=1e-9)


def test_sections_that_stretch_alike_keep_their_own_drag(method):
    smooth, rough = (
        fr.Cable(1e5, 2, axial_damping=300, diameter=0.02, normal_drag=x) for x in (0, 2)
    )
    line = fr.Tether([(smooth, 5), (rough, 5)], (0, 0, -10), (0, 10.1, -10))
    model = model_of(line, fr.Water(current=(0.5, 0, 0)), gravity=(0, 0, 0))
    state = fr.simulate(model, 10, method=method).at(10)[line]
    drag = 0.5 * 1025 * 2 * 0.02 * 5 * 0.5**2
    assert [state.start_force[0], state.end_force[0]] == approx([drag / 4, 3 * drag / 4], rel=0.02)


def test_a_junction_is_a_hinge_if_one_side_does_not_resist_bending():
    stiff = fr.Cable(1e6, 1, ei=1e5)
    line = fr.Tether([(stiff, 5), (LIGHT, 7)], (0, 0, 0), (10, 0, 0), segment_length=0.5)
    curvature = fr.equilibrium(model_of(line))[line].curvature
    assert curvature[:10].max() < 1e-3 and curvature[10] > 0.05


def test_sections_rest_on_a_floor_and_touch_each_other():
    """Folded back, one section lies on the other, and the floor carries both."""
    path = [(0, 0, 0), (1, 0, 0), (1, 0.3, 0), (0.5, 0.3, 0.06), (0.5, -0.3, 0.06)]
    line = fr.Tether([(HEAVY, 1.3), (LIGHT, 1.11)], (0, 0, 0), path=path, segment_length=0.05)
    touch = fr.Contact(line, line, friction=0.3)
    result = fr.simulate(model_of(line, touch, fr.Floor(0, friction=0.3)), 1)
    _, y, z = result[line].nodes[-1, :-11:-1].T
    assert np.interp(0, y, z) == approx(0.04, abs=0.004)
    assert result[touch].force[-1, 2] > 0 and result[touch].overlap.max() < 0.004


def test_sections_orbit_as_the_uncut_line_does():
    ends = []
    for cable, length in (LIGHT, 100), ([(LIGHT, 40), (LIGHT, 60)], None):
        rate = np.sqrt(3.986e14 / 7e6**3)
        low, high = (fr.PointMass(50, (r, 0, 0), (0, rate * r, 0)) for r in (7e6, 7e6 + 100))
        line = fr.Tether(cable, low, high, length=length, segments=5)
        model = model_of(line, gravity=fr.CentralGravity(3.986e14))
        first = fr.simulate(model, 5)
        ends.append(fr.simulate(model, 5, start=first.at(5))[line].relative_nodes[-1])
    assert_allclose(ends[0], ends[1], atol=1e-8)


def test_sections_go_through_a_file_a_pickle_and_the_pictures(tmp_path):
    line = hanging([(HEAVY, 4, 3), (LIGHT, 6, 9)])
    model = model_of(line, fr.Force(line.junction(0), (20, 0, 0)))
    whole = fr.simulate(model, 0.4, save_every=0.1)
    for duration in 0.2, 0.4:
        copy = pickle.loads(pickle.dumps(model))
        run = fr.simulate(copy, duration, save_every=0.1, output=tmp_path / "a.h5", resume=True)
    assert_allclose(run["line"].nodes, whole["line"].nodes, atol=1e-9)
    assert_allclose(run["line"].peak_tension, whole["line"].peak_tension)
    run.plot(tmp_path / "a.png")
    assert run.to_html(tmp_path / "a.html").exists() and run.to_paraview(tmp_path).exists()


def test_the_tangent_spans_a_junction():
    stiff = [fr.Cable(1e4, 1, ei=ei, axial_damping=10) for ei in (5, 20)]
    line = fr.Tether([(stiff[0], 1, 2), (stiff[1], 1, 3)], (0, 0, 0), (2.1, 0, 0))
    assert_tangents_match(model_of(line), shake=0.005)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hanging(length=10), "length is 10.0. Its sections give its length"),
        (lambda: hanging([]), r"Give a Cable, or a list of \(cable, length\)"),
        (lambda: hanging([HEAVY, LIGHT]), r"cable\[0\] is <Cable.*Give \(cable, length\)"),
        (lambda: hanging([(4, HEAVY)]), "Give a Cable, and then its length"),
        (lambda: hanging([(HEAVY, 4), (LIGHT, 0)]), r"cable\[1\]: length is 0"),
        (lambda: hanging([(HEAVY, 10, 2.5)]), "segments is 2.5"),
        (lambda: hanging([(HEAVY, 5, 600_000)] * 2), "The limit is 1,000,000"),
        (lambda: hanging().junction(1), "junction is 1. Its 2 sections have the junctions 0 to 0"),
        (lambda: hanging(HEAVY).junction(0), "It has one section"),
        (lambda: hanging(fr.Cable(1, 1, ei=(1, 2))), "Only a Rod bends about two axes"),
        (
            lambda: fr.Tether([(HEAVY, 4)], fr.Winch((0, 0, 0), capacity=9, speed=0), (0, 0, -4)),
            "a Winch cannot feed a line of sections",
        ),
    ],
)
def test_bad_sections_are_refused(make, message):
    with pytest.raises(fr.ModelError, match=message):
        make()
