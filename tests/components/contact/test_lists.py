import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from tests.extension import model_of

CORD = fr.Cable(2e4, 0.05, axial_damping=5, diameter=0.01)


def net(side, segments=2):
    knots = {x: fr.PointMass(0.01, (x[0] / 2, x[1] / 2, 0)) for x in np.ndindex(side, side)}
    ends = [(x, other) for x in knots for other in ((x[0] + 1, x[1]), (x[0], x[1] + 1))]
    return [fr.Tether(CORD, knots[a], knots[b], segments=segments) for a, b in ends if b in knots]


def crossing():
    """Two taut lines, and two with weights that fall across them."""
    rails = [fr.Tether(CORD, (-1, y, 0), (1, y, 0), length=1.98, segments=5) for y in (-0.3, 0.3)]
    ends = [[fr.PointMass(0.1, (x, y, 0.03)) for y in (-0.5, 0.5)] for x in (-0.1, 0.45)]
    return rails, [fr.Tether(CORD, *pair, segments=7) for pair in ends]


def test_lists_act_as_the_contacts_of_all_their_pairs():
    rails, ropes = crossing()
    singles = [fr.Contact(a, b, friction=0.3) for a, b in itertools.product(rails, ropes)]
    expected = fr.simulate(model_of(*singles), 0.2)
    force = sum(expected[contact].force[-1] for contact in singles)
    assert force[2] > 1
    for sides in (rails, ropes), (rails + ropes[:1], ropes), (rails + ropes,) * 2:
        contact = fr.Contact(*sides, friction=0.3)
        result = fr.simulate(model_of(contact), 0.2)
        for rope in ropes:
            assert_allclose(result[rope].nodes[-1], expected[rope].nodes[-1], atol=2e-3)
        assert result[contact].force[-1] == approx(force, abs=0.1 * force[2])


@pytest.mark.parametrize("segments", [2, 60])
def test_a_net_is_one_batch_and_does_not_touch_itself_at_its_knots(segments):
    lines = net(3, segments)
    run = fr.Simulation(model_of(contact := fr.Contact(lines, lines), gravity=(0, 0, 0)))
    run.advance(0.01)
    assert (
        sum(element.name == "contact" for element, _ in run._context.builder.batches.values()) == 1
    )
    assert run.state[contact].overlap == 0


def test_a_list_may_mix_solids_and_lines_and_friction_survives_a_restart():
    rails, _ = crossing()
    box = fr.RigidBody.from_mesh(fr.Mesh.box((0.3, 0.8, 0.1)), mass=1, position=(0.05, 0, 0.056))
    ball = fr.PointMass(0.2, (0.05, 0, 0.16), radius=0.05)
    things = [*rails, box, ball, fr.Obstacle.box((1, 1, 0.1), (0, 0, -1))]
    model = model_of(fr.Contact(things, things, friction=0.5))
    whole = fr.simulate(model, 0.4, save_every=0.2)
    assert whole[ball].position[-1, 2] > whole[box].position[-1, 2] + 0.099 > 0.1
    half = fr.simulate(model, 0.2, start=whole.at(0.2))
    assert_allclose(half[box].position[-1], whole[box].position[-1], atol=1e-4)


def test_bad_lists_are_refused_by_name():
    rails, ropes = crossing()
    ball = fr.PointMass(1, (0, 0, 0), radius=0.1)
    model = model_of(fr.Contact(rails, ropes, name="first"))
    through = fr.Tether(CORD, (0.1, -1, 0), (0.1, 0, 0), name="through")
    crowd = [fr.PointMass(1, (k, 0, 0), radius=0.1) for k in range(400)]
    for make, message in [
        (lambda: fr.Contact([], ropes), "a is .*not empty"),
        (lambda: fr.Contact(rails, [ball, 3]), r"b\[1\] is 3"),
        (lambda: fr.Contact(set(rails), ropes), "Give several as a list"),
        (lambda: fr.Contact([ball], [ball, ball]), "Only a line can touch itself"),
        (lambda: model.add(fr.Contact(ropes[1], rails[0])), "'first' already keeps"),
        (lambda: model.add(fr.Contact([ball, ropes[0]], rails)), "'first' already keeps"),
        (lambda: model.remove(rails[0]), "attached to it: Contact 'first'"),
        (
            lambda: fr.Simulation(model_of(fr.Contact(*[[*rails, through]] * 2))),
            "Tether 'tether1' starts deep inside Tether 'through'",
        ),
        (lambda: fr.Simulation(model_of(fr.Contact(crowd, crowd))), "80,000 pairs"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            make()
