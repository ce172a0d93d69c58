"""What `HydroData` and `PotentialFlow` refuse, and what they warn of."""

import numpy as np
import pytest

import femrigid as fr
from tests.components.potential_flow import made
from tests.components.potential_flow.made import MASS, RHO, afloat
from tests.components.potential_flow.test_potential_flow import pair

ZEROS = np.zeros((2, 6, 6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"periods": [5, 5]}, "periods is .* different periods above zero"),
        ({"periods": [5, -1]}, "different periods above zero"),
        ({"periods": [5, 6, 7]}, r"added_mass has the shape \(2, 6, 6\), for 3 periods"),
        ({"added_mass": np.zeros((2, 5, 5))}, r"\(2, 5, 5\)\. Give .* \(periods, 6n, 6n\)"),
        ({"damping": ZEROS + np.nan}, "damping is .* finite numbers"),
        ({"damping": ZEROS + 1j}, "damping is"),
        ({"stiffness": np.eye(12)}, r"stiffness has the shape \(12, 12\).* Give \(6, 6\)"),
        ({"excitation": ZEROS}, "excitation is .* Give a Rao or None"),
        ({"motion": fr.Rao([5], [0], np.ones((1, 1, 12)))}, "motion has 12 modes"),
        ({"drift": fr.Rao([5], [0], 1j * ZEROS[:1, :1] + 1j)}, "drift has complex values"),
        ({"volume": -1}, "volume is -1"),
        ({"volume": [1, 2]}, r"volume is \[1.0, 2.0\]\. Give just one"),
        ({"center": (0, 0)}, "center is"),
        ({"density": 0}, "density is 0"),
    ],
)
def test_bad_data_are_refused(options, message):
    with pytest.raises(fr.ModelError, match=f"HydroData.*{message}"):
        fr.HydroData(**({"periods": [5, 6], "added_mass": ZEROS, "damping": ZEROS} | options))


def test_the_centre_of_buoyancy_is_the_center_until_it_is_set():
    data = fr.HydroData([5, 6], ZEROS, ZEROS, center=(1, 2, 3))
    data.center = 0, 0, -2
    assert data.center_of_buoyancy.tolist() == [0, 0, -2]
    with pytest.raises(fr.ModelError, match="Did you mean 'volume'"):
        data.volumes = 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"body": fr.PointMass(1, (0, 0, 0))}, "Give a RigidBody or a DrivenBody"),
        ({"body": []}, "Give a RigidBody or a DrivenBody"),
        ({"body": [made.body()] * 2}, "List each body once"),
        ({"body": [made.body(), made.body()]}, "6 modes, but it is given 2 bodies"),
        ({"data": pair()}, "12 modes, but it is given 1 body"),
        ({"data": "hull.1"}, "data is 'hull.1'. Give a HydroData, from load_hydro"),
        ({"origin": np.zeros((2, 3))}, "origin is .* Give just one"),
        ({"follow": True}, "follow is True"),
        ({"follow": 0}, "follow is 0"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(fr.ModelError, match=message):
        fr.PotentialFlow(**({"body": made.body(), "data": made.data()} | options))


@pytest.mark.parametrize("analysis", [fr.equilibrium, fr.modes, fr.Simulation])
def test_a_missing_volume_is_refused(analysis):
    with pytest.raises(fr.ModelError, match=r"'flow': the data have no volume.* 'hull'.* set data"):
        analysis(afloat(made.body(), made.data(volume=None)))


def test_a_model_that_cannot_float_it_is_refused():
    (dry := fr.Model()).add(fr.PotentialFlow(made.body(), made.data()))
    tilted, twice, changed = (afloat(made.body()) for _ in range(3))
    tilted.gravity = 0, 1, -9
    twice.add(fr.PotentialFlow(twice["hull"], made.data()))
    changed["flow"].data.stiffness = np.eye(12)
    for model, message in [
        (dry, "no water. Add a Water"),
        (tilted, "gravity that points along -z"),
        (twice, "both act on RigidBody 'hull'"),
        (changed, "'flow': data: stiffness has the shape"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            fr.Simulation(model)


NONE = np.zeros((0, 6, 6))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (made.data(stiffness=None), "no hydrostatic stiffness for RigidBody 'hull'"),
        (made.data(excitation=None), "no excitation, so the waves do not shake the hull"),
        (made.data(stiffness=made.stiffness() + np.diag([1e5, 0, 0, 0, 0, 0])), r"term \(1, 1\)"),
    ],
)
def test_what_the_data_lack_earns_a_warning(data, message):
    with pytest.warns(fr.FemrigidWarning, match=message):
        fr.Simulation(afloat(made.body(), data, fr.RegularWave(1, 8)))


def test_data_without_radiation_and_another_gravity_earn_warnings():
    data = fr.HydroData([], NONE, NONE, stiffness=made.stiffness(), volume=400)
    with pytest.warns(fr.FemrigidWarning, match="no added mass and no damping"):
        fr.Simulation(afloat(made.body(), data))
    (model := afloat(made.body())).gravity = 0, 0, -3.7
    with pytest.warns(fr.FemrigidWarning, match=r"gravity is 3\.7"):
        fr.Simulation(model)


def test_coupled_bodies_that_do_not_lie_as_in_the_data_earn_a_warning():
    other = fr.RigidBody(MASS, made.MOMENTS, position=(30, 0, 0))
    with pytest.warns(fr.FemrigidWarning, match="30 m and 0° apart.* a row for each body"):
        fr.Simulation(afloat([made.body(), other], pair()))


def test_a_hull_far_from_its_level_pose_earns_one_warning():
    model = afloat(made.body(), made.data(volume=MASS / RHO / 4))
    with pytest.warns(fr.FemrigidWarning, match=r"at rest RigidBody 'hull' lies .* m below"):
        fr.equilibrium(model)
    for hull, what in [
        (made.body(position=(0, 0, 20)), r"at t = 0 s .* lies 20 m above"),
        (made.body(center_of_mass=(0.2, 0.4, 4)), r"at t = .* s .* tilts by [6-9]"),
    ]:
        with pytest.warns(fr.FemrigidWarning, match=what) as caught:
            fr.simulate(afloat(hull), 20)
        assert len(caught) == 1
