import numpy as np
import pytest

import femrigid as fr
from benchmarks.pile import deepest_overlap, pile
from tests.components.contact.test_contact import KINDS, ROPE, blocks

G = 9.81


def assert_no_energy_gain(result, within):
    total = result.energy.total
    within((total - np.minimum.accumulate(total)).max() / result.energy.kinetic.max(), 1e-3)


def slope(degrees):
    tilt = np.radians(degrees)
    model = fr.Model(gravity=(G * np.sin(tilt), 0, -G * np.cos(tilt)))
    model.add(fr.Floor(0, friction=0.5))
    box = fr.RigidBody.from_mesh(fr.Mesh.box((0.6, 0.4, 0.2)), 500, position=(0, 0, 0.1))
    model.add(box)
    return fr.simulate(model, 10)[box]


def test_box_holds_on_a_slope_below_the_angle_of_friction(within):
    within(abs(slope(25).position[:, 0]).max(), 1e-3)


def test_box_slides_down_a_steeper_slope(within):
    expected = G * (np.sin(np.pi / 6) - 0.5 * np.cos(np.pi / 6))
    within(abs(slope(30).velocity[-1, 0] / 10 / expected - 1), 0.01)


def capstan(kind, ratio):
    """The heavier mass's velocity, and the whole run."""
    angles = np.linspace(0, np.pi, 100)
    arc = 0.1056 * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    path = np.vstack([(0.1056, 0, -0.5), arc, (-0.1056, 0, -0.5)])
    light, heavy = fr.PointMass(1, path[0]), fr.PointMass(ratio, path[-1])
    cable = fr.Cable(1e5, 1e-3, axial_damping=50, diameter=0.01)
    model = fr.Model(gravity=(0, 0, -G))
    drum = fr.Obstacle.cylinder(0.1, (0, -0.2, 0), (0, 0.2, 0))
    model.add(fr.Contact(kind(cable, light, heavy, path=path, segments=60), drum, friction=0.3))
    result = fr.simulate(model, 0.8, save_every=0.01)
    return result[heavy], result


@KINDS
def test_capstan_holds_below_eulers_ratio(kind, within):
    heavy, result = capstan(kind, 2.4)
    within(np.ptp(heavy.position[40:, 2]), 1e-4)
    # Sticking gives by 0.05 mm under the 14 N that it holds, and that energy is not in the total.
    total = result.energy.total
    within((total - np.minimum.accumulate(total)).max(), 1.4 * G * 5e-5 / 2)
    assert total[-1] < total[0]


@KINDS
def test_capstan_slips_above_eulers_ratio(kind, within):
    heavy, result = capstan(kind, 2.75)
    fall = -np.polyfit(result.time[20:], heavy.velocity[20:, 2], 1)[0]
    carried = 2.75 * (G - fall) / (G + fall)
    assert fall > 0.2
    within(abs(carried / np.exp(0.3 * np.pi) - 1), 0.02)
    assert_no_energy_gain(result, within)


@KINDS
def test_overhand_knot_stays_tied_under_load(kind, within):
    u = np.linspace(-2.1, 2.1, 300)
    loop = 0.02 * np.column_stack([(u**5 - 10 * u) / 4, u**3 - 3 * u, u**4 - 4 * u**2])
    path = np.vstack([loop[0] - (0.15, 0, 0), loop, loop[-1] + (0.15, 0, 0)])
    model, end = fr.Model(gravity=(0, 0, 0)), fr.PointMass(0.1, path[-1])
    line = kind(ROPE, path[0], end, path=path, segment_length=0.01)
    contact = model.add(fr.Contact(line, line, friction=0.3))
    model.add(fr.Force(end, fr.Table([0, 0.7, 1], [(x, 0, 0) for x in (0, 2, 100)], smooth=False)))
    result = fr.simulate(model, 1.1)
    shortfall = result[line].length[-1] - np.linalg.norm(result[end].position[-1] - path[0])
    assert 8 < shortfall / 0.01 < 20
    within(result[contact].overlap.max(), 1e-3)


@KINDS
def test_lowered_rope_piles_up_and_comes_to_rest(kind, within):
    result = fr.simulate(pile(kind), 5, save_every=0.02)
    within(deepest_overlap(result["rope"].nodes), 1e-3)
    within(-result["rope"].nodes[..., 2].min(), 1e-3)
    # The few segments that still hang from the hand swing on, since nothing damps them.
    within(np.linalg.norm(result["rope"].velocities[-1, 10:], axis=1).mean(), 1e-3)
    assert (result["rope"].nodes[-1, 10:, 2] > 0.005).sum() > 10, "parts of it lie on others"


@KINDS
@pytest.mark.parametrize("speed", [10, 100])
@pytest.mark.filterwarnings("ignore:.*took an impulse")
def test_falling_rope_never_passes_through_a_taut_one(kind, speed, within):
    model = fr.Model(gravity=(0, 0, -G))
    taut = kind(ROPE, (-1, 0, 0), (1, 0, 0), length=1.99 if kind is fr.Tether else 2.002)
    weights = (fr.PointMass(1, (0.03, y, 0.3), (0, 0, -speed)) for y in (-0.52, 0.5))
    falling = kind(ROPE, *weights)
    contact = model.add(fr.Contact(taut, falling, friction=0.2))
    result = fr.simulate(model, 0.8 / speed)
    # Seen along the falling rope, its highest node stays above the taut one.
    for over, under in zip(result[falling].nodes, result[taut].nodes, strict=True):
        x, _, z = over[over[:, 2].argmax()]
        assert z > np.interp(x, under[:, 0], under[:, 2]) - 0.02
    assert result[contact].force[:, 2].max() > 10
    within(deepest_overlap(result[falling].nodes, result[taut].nodes), 1e-3)
    assert_no_energy_gain(result, within)


@KINDS
def test_cable_wraps_a_pile_and_holds_when_reeled_in(kind, within):
    times = np.linspace(0, 12, 49)
    turn = np.pi * (1 + times / 6)
    circle = np.column_stack([np.cos(turn), np.sin(turn), times / 40 - 5])
    model = fr.Model()
    model.add(fr.Water())
    vehicle = fr.PointMass(20, circle[0], volume=20 / 1025, drag_area=0.3)
    # A stiff autopilot takes it once round.
    model.add(
        fr.Spring(fr.DrivenPoint(fr.Table(times, circle)), vehicle, 500, length=0, damping=50)
    )
    speed = fr.Table([0, 1, 9, 10, 13, 14], [0, 0.4, 0.4, 0, 0, -0.5], smooth=False)
    winch = fr.Winch((-4, 0, -5), capacity=8, speed=speed, max_tension=100)
    cable = fr.Cable(1e5, 0.085, axial_damping=2e3, diameter=0.01)
    line = kind(cable, winch, vehicle, length=3.1, segments=20)
    model.add(fr.Contact(line, fr.Obstacle.cylinder(0.3, (0, 0, -10), (0, 0, 0)), friction=0.3))
    result = fr.simulate(model, 20)[line]
    x, y, _ = result.nodes.T
    within(abs(np.ptp(np.unwrap(np.arctan2(y[:, -1], x[:, -1]))) / (2 * np.pi) - 1), 0.05)
    assert np.hypot(x, y).min() > 0.304
    # It cannot be reeled in past two tangents and the arc between them.
    taut = sum(np.sqrt(r**2 - 0.305**2) - 0.305 * np.arccos(0.305 / r) for r in (4, 1))
    within(abs(result.length[-1] / (taut + 2 * np.pi * 0.305) - 1), 0.03)


@KINDS
def test_open_frame_lets_a_cable_through_its_opening(kind):
    ring = [(x, 0, z) for x in (-0.2, 0, 0.2) for z in (-0.2, 0, 0.2) if x or z]
    frame = fr.Obstacle(blocks(*(((0.2, 0.1, 0.2), at) for at in ring)))
    model, weight = fr.Model(gravity=(0, 0, -G)), fr.PointMass(0.2, (0, 0.6, 0))
    line = kind(ROPE, (0, -0.5, 0), weight, segments=40)
    contact = model.add(fr.Contact(line, frame, friction=0.3))
    result = fr.simulate(model, 1)
    assert not result[contact].force[:10].any()
    for _, y, z in result[line].nodes.mT:
        assert z[np.argmin(abs(y[:26]))] > -0.1
    assert result[contact].force[:, 2].min() < -0.2 * G
