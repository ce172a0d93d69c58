"""A chain between two attachments starts from any rough path."""

import numpy as np
import pytest

import femrigid as fr

CABLE = fr.Cable(1e7, 1.0)


def start(path, length, segments=20):
    model = fr.Model()
    line = model.add(
        fr.LinkChain(CABLE, path[0], path[-1], path=path, length=length, segments=segments)
    )
    nodes = fr.Simulation(model).state[line].nodes
    np.testing.assert_allclose(np.linalg.norm(np.diff(nodes, axis=0), axis=1), length / segments)
    np.testing.assert_allclose(nodes[[0, -1]], [path[0], path[-1]], atol=1e-9)
    return nodes


@pytest.mark.parametrize("length", [8.01, 9, 10, 14, 40])
@pytest.mark.parametrize("segments", [2, 7, 100])
def test_a_rough_path_keeps_its_side(length, segments):
    nodes = start([(0, 0, 0), (4, 3, 0), (8, 0, 0)], length, segments)
    assert nodes[1:-1, 1].min() > 0
    assert abs(nodes[:, 2]).max() < 1e-9


def test_a_chain_as_long_as_its_gap_is_straight_whatever_the_path():
    assert abs(start([(0, 0, 0), (4, 3, 0), (8, 0, 0)], 8)[:, 1]).max() == 0


def test_a_long_chain_on_a_straight_path_hangs():
    with pytest.warns(UserWarning, match="hanging curve"):
        nodes = start([(0, 0, 0), (8, 0, 0)], 10, 100)
    assert nodes[:, 2].min() == pytest.approx(-2.6544, rel=1e-3)


def test_one_link_cannot_be_longer_than_its_gap():
    with pytest.raises(fr.ModelError, match=r"1 links of 10 m cannot join ends that are 8 m"):
        start([(0, 0, 0), (4, 3, 0), (8, 0, 0)], 10, 1)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
@pytest.mark.parametrize("span", [0, 3, 20, 31])
@pytest.mark.parametrize("segments", [10, 30, 1000])
def test_a_line_with_slack_to_spare_starts_on_the_floor_and_not_in_it(kind, span, segments):
    model, cable = fr.Model(), fr.Cable(1e9, 1, diameter=0.1)
    model.add(fr.Floor(-10))
    line = model.add(kind(cable, (0, 0, -10), (span, 0, 0), length=40, segments=segments))
    nodes = fr.Simulation(model).state[line].nodes
    assert nodes[:, 2].min() > -10.005
    assert np.linalg.norm(np.diff(nodes, axis=0), axis=1).max() < 40 / segments * (1 + 1e-9)
