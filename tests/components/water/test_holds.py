import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.components.water.holds import find_holds
from femrigid.components.water.surfaces import cones
from femrigid.spatial import rotation_matrix
from tests.components.water.theory import RHO, G, blocks, in_water

FLOODS = "RigidBody 'boat': the rim of a hold is under water"


def open_box(wall=0.02, bulkhead=False):
    """2 × 1 × 0.5 m, with its keel at z = 0."""
    along = (-1, wall - 1, *(-0.01, 0.01) * bulkhead, 1 - wall, 1)
    filled = np.ones((len(along) - 1, 3, 2), bool)
    filled[1::2, 1, 1] = False
    return blocks(filled, [along, (-0.5, wall - 0.5, 0.5 - wall, 0.5), (0, 0.02, 0.5)])


def boat(mass=260, mesh=None, **options):
    return fr.RigidBody.from_mesh(mesh or open_box(), mass=mass, name="boat", **options)


@pytest.mark.parametrize("turn", [(1, 0, 0, 0), (0, 1, 0, 0), (0.8, 0.2, -0.4, 0.4)])
def test_an_open_boat_floats_on_its_outside_however_its_mesh_lies(turn):
    mesh, (w, *vector) = open_box(), turn
    turned = fr.Mesh(mesh.points @ rotation_matrix(np.array(turn)), mesh.tets)
    body = boat(mesh=turned, orientation=(w, *vector), position=(0, 0, 1))
    modes = fr.modes(model := in_water(body))
    assert fr.equilibrium(model)[body].position[2] == approx(-260 / (2 * RHO))
    assert np.isclose((2 * np.pi * modes.frequencies) ** 2, 2 * RHO * G / 260).any()


def test_a_dry_hold_counts_in_the_added_mass_and_the_energy(method):
    body = boat(position=(0, 0, -0.2), added_mass_coefficient=1)
    model = in_water(body)
    assert fr.assemble(model).mass[2, 2] == approx(260 + 0.4 * RHO)
    energy = fr.simulate(model, 2, method=method, tolerance=1e-8).energy
    assert np.ptp(energy.total) < 1e-3 * energy.kinetic.max()


def test_a_boat_stays_dry_in_waves():
    body = boat(position=(0, 0, -0.127), drag_area=0.5, added_mass_coefficient=0.5, angular_drag=1)
    result = fr.simulate(model := in_water(body, waves=fr.RegularWave(2, 7, ramp=7)), 14)
    x, y, z = result[body].position.T
    assert_allclose(model.water.elevation(x, y, result.time) - z, 0.127, atol=0.02)


def test_a_wide_side_deck_may_go_under_while_the_hold_stays_dry():
    def lift(heel):
        turn = np.cos(heel / 2), np.sin(heel / 2), 0, 0
        body = boat(mesh=open_box(0.3), orientation=turn, position=(0, 0, -0.4 * np.cos(heel)))
        return fr.assemble(in_water(body)).force[2] / G + 260

    # The waterline runs through the centreline at 0.4 m, and over 0.1 m of the deck.
    assert lift(np.arctan(0.25)) == approx(2 * RHO * (0.4 - 0.1 * 0.025 / 2))
    with pytest.warns(fr.FemrigidWarning, match=FLOODS):
        assert lift(np.arctan(0.55)) < 0.7 * RHO


def test_an_overloaded_boat_floods_when_its_rim_goes_under_and_stays_flooded(method):
    body = boat(800)
    with pytest.warns(fr.FemrigidWarning, match=FLOODS) as warnings:
        result = fr.simulate(model := in_water(body), 1, save_every=0.1, method=method)
    draft = 800 / (2 * RHO)
    (event,) = result.events
    assert (len(warnings), event.component) == (1, "boat")
    assert event.time == approx(np.arccos(1 - 0.5 / draft) / np.sqrt(G / draft), abs=2e-4)
    solid = 1 - 1.96 * 0.96 * 0.48
    assert np.diff(result[body].velocity[-2:, 2]) / 0.1 == approx(G * (RHO * solid / 800 - 1))
    dry = result.at(0.1)
    with pytest.warns(fr.FemrigidWarning, match=FLOODS):
        again = fr.simulate(model, 0.9, start=dry, method=method)
    assert again[body].position[-1] == approx(result[body].position[-1], abs=1e-3)


def test_a_swamped_boat_that_comes_up_again_is_still_flooded_after_a_restart(tmp_path):
    def run(duration, **options):
        body = boat(50, position=(0, 0, -0.6), drag_area=1)
        return fr.simulate(in_water(body), duration, save_every=0.25, **options)

    whole = run(1.5)
    assert whole["boat"].position[4, 2] > -0.45
    run(1, output=(path := tmp_path / "run.h5"))
    for result in run(0.5, start=whole.at(1)), run(1.5, output=path, resume=True):
        assert result["boat"].position[-1] == approx(whole["boat"].position[-1], abs=1e-4)


def test_each_hold_floods_alone():
    heel = -0.05
    turn = np.cos(heel / 2), 0, np.sin(heel / 2), 0
    body = boat(mesh=open_box(bulkhead=True), orientation=turn, position=(0, 0, -0.47))
    with pytest.warns(fr.FemrigidWarning, match=FLOODS) as warnings:
        state = fr.Simulation(in_water(body)).state
    assert len(warnings) == 1 and sorted(state[body].flooded) == [0, 1]


def test_a_hold_floods_at_an_equilibrium_that_has_its_rim_under():
    body = boat(1100)
    spring = fr.Spring((0, 0, 9), body.point((0, 0, 0.5)), 500)
    with pytest.warns(fr.FemrigidWarning, match=FLOODS + " at rest"):
        state = fr.equilibrium(in_water(spring))
    solid = 1 - 1.96 * 0.96 * 0.48
    assert state[body].position[2] == approx(-G * (1100 - RHO * solid) / 500)


def volumes(mesh):
    return [cones(hold.air).sum() for hold in find_holds(*mesh.surface())]


def test_holds_are_found_by_their_shape():
    ring, twin, masted = (
        np.ones((3, 3, 1), bool),
        np.ones((3, 1, 2), bool),
        np.ones((5, 5, 5), bool),
    )
    ring[1, 1], twin[1, 0, 0] = False, False
    masted[1:4, 1:4, 1:], masted[:, :, 3:], masted[2, 2] = False, False, True
    assert volumes(blocks(ring)) == volumes(blocks(twin)) == volumes(fr.Mesh.box(1)) == []
    assert volumes(blocks(masted)) == approx([9 * 2 - 4])


def test_the_walls_above_the_lowest_point_of_a_rim_belong_to_the_hold():
    filled = np.ones((8, 3, 4), bool)
    filled[1:-1, 1, 1:] = False
    mesh = blocks(filled)
    x, y, z = mesh.points.T
    sheered = np.column_stack([x, y, z * (1 + 0.01 * (x - 3.5) ** 2)])
    (hold,) = find_holds(*fr.Mesh(sheered, mesh.tets).surface())
    assert_allclose(hold.rim[:, 2], 3.5 * (1 + 0.01 * (hold.rim[:, 0] - 3.5) ** 2))
