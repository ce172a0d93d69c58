"""Units, axes and interpolation are declared, and a state holds all that a restart needs."""

import csv
import pickle

import h5py
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from pytest import approx
from scipy.spatial import Delaunay

import femrigid as fr
from femrigid.results.fields import UNDECLARED, FieldInfo
from tests.extension import Built, model_of
from tests.stored import models

ROPE = fr.Cable(1e5, 0.3, axial_damping=300, diameter=0.02)


def copies(result, folder):
    """As it is, from a file, and from a pickle of that."""
    stored = fr.load_result(result.save(folder / "run.h5"))
    return result, stored, pickle.loads(pickle.dumps(stored))


def test_a_hinge_angle_goes_the_short_way_between_frames(tmp_path):
    wheel = fr.RigidBody(1, (1, 1, 1), angular_velocity=(0, 0, 1))
    model = model_of(fr.Hinge(fr.WORLD, wheel, (0, 0, 0), (0, 0, 1), name="hinge"))
    for result in copies(fr.simulate(model, 4, save_every=0.5), tmp_path):
        assert result.at(3.25)["hinge"].angle == approx(3.25 - 2 * np.pi)
        assert result.at(3.1)["hinge"].angle == approx(3.1)


def header(result, folder):
    with result.to_csv(folder / "run.csv").open() as file:
        return next(csv.reader(file))


def test_three_rest_lengths_are_numbered(tmp_path):
    winch = fr.Winch((0, 0, 0), capacity=3, speed=0, name="winch")
    model = model_of(fr.Tether(ROPE, winch, fr.PointMass(1, (0, 0, -2)), segments=2, name="line"))
    for result in copies(fr.simulate(model, 0.1), tmp_path):
        names = header(result, tmp_path)
        assert [x for x in names if "rest_l" in x] == [f"line.rest_lengths[{k}]" for k in range(3)]
        assert "line.nodes[3].z" in names and not [x for x in names if "history" in x]


def test_a_new_field_brings_its_own_metadata(tmp_path):
    info = {
        "position": FieldInfo("V", "ab"),
        "gear": FieldInfo(interpolation="step"),
        "memory": FieldInfo(restart=True, internal=True),
    }

    def read(frames):
        return {
            "position": np.outer(frames.time, (1, 2)),
            "gear": frames.time,
            "memory": frames.time,
        }

    model = model_of(Built(lambda self, context: context.report(self, "own", read, info)))
    for result in copies(fr.simulate(model, 2, save_every=1), tmp_path):
        assert {name: result["own"].info(name) for name in info} == info
        assert (result.at(1.9)["own"].gear, result.at(1.9)["own"].memory) == (1, 1.9)
        assert header(result, tmp_path)[-3:] == ["own.position.a", "own.position.b", "own.gear"]
        assert dir(result["own"]) == ["gear", "position"]
    with h5py.File(tmp_path / "run.h5") as file:
        attributes = dict(file["components/own/fields/position"].attrs)
    del attributes["checksum_column"]
    assert attributes == {"units": "V", "axes": "ab", "interpolation": "linear"}


@pytest.mark.filterwarnings(models.DRY_LOAD)
@pytest.mark.parametrize(
    "build", [models.everything, models.orbit, models.linkage, models.moored_body]
)
def test_every_value_is_declared_and_the_table_for_old_files_agrees(build):
    for record in fr.simulate(build(), 0.01).records.values():
        # A joint's units depend on its kind. No file without declarations has these fields.
        newer = {"travel", "speed", "effort"} if "travel" in record.fields else set()
        for name in *record.fields, *record.constants:
            declared = record._declared[name]
            if name in newer:
                assert declared.unit
                continue
            assert declared.internal or declared[:3] == UNDECLARED.get(name, FieldInfo())[:3], name


def on_a_slope(*components):
    """Friction holds what lies on it."""
    return model_of(*components, gravity=(3, 1, -10))


def crate(**options):
    return fr.RigidBody.from_mesh(fr.Mesh.box(0.2), mass=2, position=(0, 0, 0.1), **options)


def drum():
    angles = np.arange(48) * np.pi / 24
    rim = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) / 4
    points = np.vstack([rim, rim * 0.9 + (0, 0, 0.1), (0, 0, 0.05)])
    hull = Delaunay(points).convex_hull
    tets = np.column_stack([hull, np.full(len(hull), len(points) - 1)])
    return fr.RigidBody.from_mesh(fr.Mesh(points, tets), mass=5)


def lying(kind, height=0.0):
    return kind(ROPE, (0, 0, height), path=[(0, 0, height), (0, 1, height)], segments=5)


def hoist(kind, mass=10, capacity=6, **controls):
    winch = fr.Winch((0, 0, 0), capacity=capacity, **controls)
    return model_of(kind(ROPE, winch, fr.PointMass(mass, (0.6, 0, -2)), segments=4))


def block():
    return fr.Obstacle.box((9, 9, 1), (0, 0, -0.5))


def ball():
    return fr.PointMass(1, (0, 0, 0.1), radius=0.1)


STUCK = {
    "point on a floor": lambda: on_a_slope(fr.Floor(0, friction=0.6), ball()),
    "line on a floor": lambda: on_a_slope(fr.Floor(0, friction=0.6), lying(fr.Tether)),
    "box on a floor": lambda: on_a_slope(fr.Floor(0, friction=0.6), crate()),
    "drum on a floor": lambda: on_a_slope(fr.Floor(0, friction=0.6), drum()),
    "point in contact": lambda: on_a_slope(fr.Contact(ball(), block(), friction=0.6)),
    "box in contact": lambda: on_a_slope(fr.Contact(crate(), block(), friction=0.6)),
    "chain in contact": lambda: on_a_slope(
        fr.Contact(lying(fr.LinkChain, 0.01), block(), friction=0.6)
    ),
}
MOVING = {
    **{name: getattr(models, name) for name in ("hoist", "linkage", "slide", "orbit")},
    "mounted": models.moored_body,
    "reeling in": lambda: hoist(fr.Tether, speed=-sp.sin(2 * fr.t)),
    "reeling in a chain": lambda: hoist(fr.LinkChain, speed=-sp.sin(2 * fr.t)),
    "a brake that slips": lambda: hoist(fr.Tether, speed=0, max_tension=90),
    "a tension law": lambda: hoist(fr.Tether, tension=lambda length, speed: 40 * length),
    "all others": models.everything,
}


def halves(build, tolerance=1e-8):
    settings = {"save_every": 0.25, "tolerance": tolerance}
    whole = fr.simulate(build(), 1.5, **settings)
    return whole, fr.simulate(build(), 0.75, start=whole.at(0.75), **settings)


def assert_same_places(rest, whole, atol):
    for name, record in rest.records.items():
        for field in {"position", "nodes", "orientation", "length"} & record.fields.keys():
            expected = whole[name].fields[field][-4:]
            assert_allclose(record.fields[field], expected, 0, atol, err_msg=f"{name}.{field}")


@pytest.mark.parametrize("name", MOVING)
@pytest.mark.filterwarnings(models.DRY_LOAD)
def test_a_run_in_two_halves_is_the_whole_run(name):
    whole, rest = halves(MOVING[name], 1e-11)
    assert_same_places(rest, whole, 2e-5)


@pytest.mark.parametrize("name", STUCK)
def test_what_friction_holds_does_not_slip_at_a_restart(name):
    """Friction takes up 0.3 × 10 / 6 of 50 µm, which a restart without its state would slip
    again."""
    whole, rest = halves(STUCK[name])
    assert_same_places(rest, whole, 1e-6)


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_a_winch_that_has_stopped_stays_so_without_a_second_warning(kind):
    with pytest.warns(fr.FemrigidWarning, match="stopped") as warned:
        whole, rest = halves(lambda: hoist(kind, capacity=2.2, speed=sp.sin(fr.t)))
    assert len(warned) == 1 and rest.events == whole.events
    assert not rest["winch1"].speed.any()


def test_a_restart_during_depenetration_gives_no_kick():
    model = model_of(fr.Floor(0), fr.PointMass(1, (0, 0, 0.06), radius=0.1, name="ball"))
    rest = fr.simulate(model, 1, start=fr.simulate(model, 0.1).at(0.1))
    assert rest["ball"].position[:, 2].max() == approx(0.1, abs=1e-4)
