import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from femrigid.components.contact.broad_phase import STATE, ContactBatch
from femrigid.components.context import BuildContext
from femrigid.engine.builder import POINT
from femrigid.engine.frames import Frames
from femrigid.spatial import exponential_map, rotation_matrix
from tests.tangents import assert_tangents_match

KINDS = pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
ROPE = fr.Cable(1e5, 0.1, axial_damping=50, diameter=0.01)
G = 9.80665


def crate(position, size=(0.4, 0.4, 0.4), mass=10, **options):
    return fr.RigidBody.from_mesh(fr.Mesh.box(size), mass=mass, position=position, **options)


def blocks(*boxes):
    """One mesh of boxes (size, centre) that share their corners where they meet."""
    meshes = [(fr.Mesh.box(size), centre) for size, centre in boxes]
    points = np.vstack([mesh.points + centre for mesh, centre in meshes])
    points, index = np.unique(points.round(12), axis=0, return_inverse=True)
    return fr.Mesh(points, index[np.vstack([m.tets + 8 * k for k, (m, _) in enumerate(meshes)])])


# Each has its top at z = 0, above the origin.
TOPS = {
    "box": lambda: fr.Obstacle.box((1, 1, 1), (0, 0, -0.5)),
    "sphere": lambda: fr.Obstacle.sphere(1, (0, 0, -1)),
    "cylinder": lambda: fr.Obstacle.cylinder(0.5, (0, -1, -0.5), (0, 1, -0.5)),
    "post": lambda: fr.Obstacle.cylinder(0.1, (0, 0, -1), (0, 0, 0)),
    "driven": lambda: fr.DrivenBody((0, 0, -0.5), mesh=fr.Mesh.box((1, 1, 1))),
}
SUPPORTS = pytest.mark.parametrize("support", TOPS)


@SUPPORTS
def test_dropped_crate_rests_on_it_with_its_weight(support):
    model = fr.Model()
    body = crate((0, 0, 0.3))
    contact = model.add(fr.Contact(body, TOPS[support](), friction=0.6))
    result = fr.simulate(model, 1)
    assert result[body].position[-1] == approx((0, 0, 0.2), abs=5e-4)
    assert result[contact].force[-1] == approx((0, 0, -10 * G), abs=0.1)
    assert np.diff(result.energy.total).max() < 1e-5 * 10 * G * 0.1


@SUPPORTS
@KINDS
def test_dropped_rope_lies_on_it(kind, support):
    model = fr.Model()
    start = fr.PointMass(0, (-0.08, 0, 0.006))
    line = kind(ROPE, start, path=[(-0.08, 0, 0.006), (0.08, 0, 0.006)], segments=8)
    contact = model.add(fr.Contact(TOPS[support](), line, friction=0.6))
    result = fr.simulate(model, 1)
    assert result[line].nodes[-1, 4] == approx((0, 0, 0.005), abs=5e-4)
    assert result[contact].force[100:].mean(axis=0) == approx((0, 0, 0.016 * G), abs=2e-3)


@pytest.mark.parametrize("far", [0, 1e6])
def test_stack_of_crates_stands_on_the_floor(far):
    model = fr.Model()
    model.add(fr.Floor(far, friction=0.5))
    stack = [crate((far, 0, far + 0.2 + 0.4 * k)) for k in range(3)]
    below, above = (model.add(fr.Contact(*stack[k : k + 2], friction=0.5)) for k in range(2))
    result = fr.simulate(model, 2)
    assert result[stack[2]].position[-1] - (far, 0, far) == approx((0, 0, 1), abs=1e-3)
    assert result[below].force[-1, 2] == approx(20 * G, rel=1e-3)
    assert result[above].force[-1, 2] == approx(10 * G, rel=1e-3)


@pytest.mark.parametrize("friction", [0, 0.5])
def test_colliding_bodies_keep_their_momentum_and_gain_no_energy(friction):
    model = fr.Model(gravity=(0, 0, 0))
    a = crate((0, 0, 0), velocity=(3, 0, 0), angular_velocity=(1, 2, 3))
    b = crate((1, 0.1, 0.2), (0.2, 0.5, 0.3), 4, orientation=(3, 1, 2, 0))
    model.add(fr.Contact(a, b, friction=friction))
    result = fr.simulate(model, 1)
    linear = angular = 0
    for body in a, b:
        x, turn = result[body], rotation_matrix(result[body].orientation)
        spin = (turn @ body.inertia @ turn.mT @ x.angular_velocity[..., None])[..., 0]
        linear += body.mass * x.velocity
        angular += spin + body.mass * np.cross(x.position, x.velocity)
    assert result[b].velocity[-1, 0] > 1
    assert abs(linear - linear[0]).max() < 1e-6
    # Friction acts on the two cores, 3.5 mm apart, with an impulse of about 4 kg × 3 m/s.
    assert abs(angular - angular[0]).max() < 1e-3 + friction * 3.5e-3 * 4 * 3
    assert np.diff(result.energy.total).max() < 1e-4 * result.energy.total[0]


@pytest.mark.parametrize("speed", [1, 30, 1000])
@pytest.mark.parametrize("step", [None, 0.01])
@pytest.mark.parametrize("thing", ["plate", "ball", fr.Tether, fr.LinkChain])
def test_nothing_passes_through_a_thin_wall(thing, speed, step):
    model, velocity = fr.Model(gravity=(0, 0, 0)), (speed, 0, 0)
    if thing == "plate":
        item = crate((-1, 0, 0), (0.01, 0.3, 0.3), 1, velocity=velocity)
    elif thing == "ball":
        item = fr.PointMass(1, (-1, 0, 0), velocity, radius=0.005)
    else:
        start = fr.PointMass(0, (-1, 0, 0), velocity)
        item = thing(ROPE, start, path=[(-1, 0, 0), (-1, 0.3, 0)], segments=5)
    model.add(fr.Contact(item, fr.Obstacle.box((0.002, 4, 4))))
    result = fr.simulate(model, 2 / speed, step=step)
    record = result[item]
    assert result.energy.total.max() <= result.energy.total[0] * (1 + 1e-6)
    x = (record.nodes if record.kind == "line" else record.position)[..., 0]
    assert x.max() < 0
    assert step or x.max() > -0.01


def test_ball_rests_in_the_corner_of_a_concave_mesh():
    step = blocks(*(((1, 1, 1), at) for at in [(0.5, 0, -0.5), (-0.5, 0, -0.5), (-0.5, 0, 0.5)]))
    model = fr.Model(gravity=(-3, 0, -4))
    ball = fr.PointMass(2, (0.3, 0, 0.4), radius=0.1)
    contact = model.add(fr.Contact(ball, fr.Obstacle(step)))
    result = fr.simulate(model, 2)
    assert result[ball].position[-1] == approx((0.1, 0, 0.1), abs=1e-4)
    assert result[contact].force[-1] == approx((-6, 0, -8), abs=1e-3)


def test_crate_slides_over_a_flat_mesh_without_tripping_on_its_triangles():
    road = blocks(*(((1, 1, 1), (x, 0, -0.5)) for x in range(5)))
    model = fr.Model()
    body = crate((0, 0, 0.2), velocity=(2, 0, 0))
    model.add(fr.Contact(body, fr.Obstacle(road)))
    assert fr.simulate(model, 2)[body].velocity[-1] == approx((2, 0, 0), abs=1e-6)


def test_moving_deck_carries_a_crate_along():
    model = fr.Model()
    deck = fr.DrivenBody((fr.t**2 / 2, 0, -0.5), mesh=fr.Mesh.box((1, 1, 1)))
    body = crate((0, 0, 0.2))
    model.add(fr.Contact(deck, body, friction=0.3))
    assert fr.simulate(model, 2)[body].position[-1] == approx((2, 0, 0.2), abs=1e-3)


def test_body_without_a_mesh_rests_on_its_centre_of_mass():
    model = fr.Model()
    model.add(fr.Floor(0))
    body = model.add(fr.RigidBody(5, (1, 1, 1), position=(0, 0, 1), center_of_mass=(0, 0, 0.2)))
    assert fr.simulate(model, 1)[body].center_of_mass[-1, 2] == approx(0, abs=1e-4)


@KINDS
@pytest.mark.parametrize("at", [(0, 0, 0.2), (0.2, 0.2, 0.2), (0, 0, 0)])
def test_line_does_not_fight_the_body_that_it_holds(kind, at):
    def swing(touching):
        model, body = fr.Model(), crate((0.5, 0, -2))
        line = model.add(kind(ROPE, (0, 0, 0), body.point(at)))
        if touching:
            model.add(fr.Contact(line, body, friction=0.5))
        return fr.simulate(model, 0.3)[body].position

    assert swing(True) == approx(swing(False), abs=1e-4)


@KINDS
def test_lines_that_are_tied_together_do_not_fight(kind):
    model, knot = fr.Model(), fr.PointMass(1, (0, 0, -1))
    legs = [kind(ROPE, (x, 0, 0), knot, segments=10) for x in (-0.5, 0.5)]
    contact = model.add(fr.Contact(*legs))
    assert not fr.simulate(model, 0.2)[contact].force.any()


def test_segments_shorter_than_the_diameter_do_not_touch_their_neighbours():
    model = fr.Model()
    line = fr.Tether(ROPE, (0, 0, 0), path=[(0, 0, 0), (0, 0, -0.2)], segments=100)
    contact = model.add(fr.Contact(line, line))
    assert not fr.simulate(model, 0.1)[contact].overlap.any()


@pytest.mark.parametrize("overlap", [1e-4, 2e-3, 1.2e-2])
def test_slight_overlap_of_bodies_is_pushed_out_without_a_kick(overlap):
    model = fr.Model()
    body = crate((0, 0, 0.2 - overlap))
    model.add(fr.Contact(body, TOPS["box"](), friction=0.5))
    record = fr.simulate(model, 1)[body]
    assert abs(record.velocity).max() < 0.05
    assert record.position[-1, 2] == approx(0.2, abs=1e-4)


@KINDS
@pytest.mark.parametrize("height", [0.004, 0.0])
def test_slight_overlap_of_a_rope_is_pushed_out_without_a_kick(kind, height):
    model, path = fr.Model(), [(-0.2, 0, height), (0.2, 0, height)]
    line = kind(ROPE, fr.PointMass(0, path[0]), path=path)
    model.add(fr.Contact(line, TOPS["box"]()))
    record = fr.simulate(model, 1)[line]
    assert abs(record.velocities).max() < 0.05
    assert record.nodes[-1, :, 2] == approx(0.005, abs=2e-4)


def test_run_goes_on_from_the_middle_of_depenetration_without_a_kick():
    model = fr.Model()
    body = crate((0, 0, 0.198))
    model.add(fr.Contact(body, TOPS["box"]()))
    later = fr.simulate(model, 1, start=fr.simulate(model, 0.1).at(0.1))
    assert abs(later[body].velocity).max() < 0.05


def rope_through(z=0.0, y=0.0):
    return fr.Tether(ROPE, (-2, y, z), (2, -y, z), name="rope")


@pytest.mark.parametrize(
    "pair",
    [
        lambda: (rope_through(-0.2), TOPS["box"]()),
        lambda: (rope_through(-0.2), TOPS["sphere"]()),
        lambda: (rope_through(-0.2), TOPS["cylinder"]()),
        lambda: (rope_through(), fr.Obstacle.box(10)),
        lambda: (rope_through(), fr.Tether(ROPE, (0.1, -1, 0), (0.1, 1, 0))),
        lambda: (crate((0, 0, 0.1)), TOPS["box"]()),
        lambda: (crate((0, 0, -0.5)), TOPS["box"]()),
        lambda: (crate((0, 0, 0)), fr.Obstacle.sphere(0.05)),
        lambda: (crate((0, 0, 0)), crate((0, 0, 0))),
    ],
)
def test_shapes_that_start_deep_inside_each_other_are_refused_by_name(pair):
    model = fr.Model()
    contact = model.add(fr.Contact(*pair()))
    with pytest.raises(fr.ModelError, match="starts deep inside") as refusal:
        fr.simulate(model, 1)
    assert all(repr(item.name) in str(refusal.value) for item in (contact.a, contact.b))


def test_body_deep_in_the_floor_is_refused():
    model = fr.Model()
    model.add(fr.Floor(0, name="bed"))
    model.add(crate((0, 0, -5), name="crate"))
    with pytest.raises(fr.ModelError, match="'crate' starts deep inside Floor 'bed'"):
        fr.simulate(model, 1)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda: fr.Contact(
                fr.Tether(fr.Cable(1, 1), (0, 0, 0), (1, 0, 0), name="thin"), TOPS["box"]()
            ),
            "'thin'.*diameter is 0",
        ),
        (lambda: fr.Contact(fr.RigidBody(1, (1, 1, 1)), TOPS["box"]()), "Give it a mesh"),
        (lambda: fr.Contact(fr.PointMass(1, (0, 0, 0)), TOPS["box"]()), "radius is 0"),
        (lambda: fr.Contact(rope_through(), fr.Floor(0)), "without a Contact"),
        (lambda: fr.Contact(*[crate((0, 0, 0))] * 2), "Only a line can touch itself"),
        (lambda: fr.Contact(TOPS["box"](), TOPS["driven"]()), "can give way"),
        (lambda: fr.Contact(rope_through(), TOPS["box"](), friction=-1), "friction is -1"),
        (lambda: fr.Obstacle.box((1, 0, 1)), "size is"),
        (lambda: fr.Obstacle.sphere(0), "radius is 0"),
        (lambda: fr.Obstacle.cylinder(1, (0, 0, 1), (0, 0, 1)), "start and end are both"),
        (lambda: fr.Obstacle(3), "mesh is 3"),
    ],
)
def test_bad_input_is_refused(build, message):
    with pytest.raises(fr.ModelError, match=message):
        build()


def test_second_contact_of_one_pair_is_refused():
    model, line, box = fr.Model(), rope_through(1), TOPS["box"]()
    model.add(fr.Contact(line, box, name="first"))
    with pytest.raises(fr.ModelError, match="'first' already keeps"):
        model.add(fr.Contact(box, line))


@pytest.mark.parametrize("state", [None, 0, (0.3, 0.5, 0.2), (2, -1, 1)])
@pytest.mark.parametrize("pair", ["ropes", "rope on crate", "crates", "rim", "crate on cylinder"])
def test_tangent_matches_in_sticking_and_sliding(pair, state, monkeypatch):
    tilt = exponential_map(np.array([np.pi / 4, 0, 0]))
    roof = crate((0, 0, -0.2 * 2**0.5), orientation=tilt)
    path = np.array([(-0.1, -0.3, 0.005), (0.13, 0.4, 0.005)])
    rope = fr.Tether(ROPE, fr.PointMass(1, path[0]), path=path, length=0.7, segments=3)
    keel = crate(
        (0.02, 0.03, 0.2 * 2**0.5), orientation=exponential_map(np.array([0, np.pi / 4, 0]))
    )
    under = path[:, [1, 0, 2]] * (1, -1, -1)
    a, b = {
        "ropes": (
            rope,
            fr.Tether(ROPE, fr.PointMass(1, under[0]), path=under, length=0.7, segments=3),
        ),
        "rope on crate": (rope, roof),
        "crates": (keel, roof),
        "rim": (rope, fr.Obstacle.cylinder(0.1, (0, 0, -0.1 / 2**0.5), (0, 1, -1 - 0.1 / 2**0.5))),
        "crate on cylinder": (keel, fr.Obstacle.cylinder(0.1, (-1, 0.2, -0.1), (1, -0.2, -0.1))),
    }[pair]
    model = fr.Model()
    model.add(fr.Contact(a, b, friction=0 if state is None else 0.4))
    context = BuildContext(model)
    assembled = context.assembled
    shift = np.zeros_like(assembled.system.q)
    for run in context.builder.ranges:
        if run.kind == POINT and run.owner in map(context.label, [a, *a._needs()]):
            shift[run.nodes, 2] = -2e-5
    while context.reports["contact1"].read(Frames.now(assembled))["overlap"] < 1e-5:
        assembled.move(shift)
        assembled.place()
        while assembled.bound() > 1:
            assembled.rebuild()
    for batch in assembled.batches:
        if isinstance(batch, ContactBatch):
            batch.vectors[:, STATE, :3] = state or 0
    if state is None:
        points = assembled.system.points
        assembled.system.v[points, :3] = np.random.default_rng(0).normal(0, 2e-3, (len(points), 3))
    monkeypatch.setattr("tests.tangents.BuildContext", lambda _: context)
    assert_tangents_match(model, step=1e-8, rtol=1e-4)


@pytest.mark.parametrize("method", ["implicit", "explicit"])
def test_tumbling_crate_comes_to_lie_flat_on_the_floor(method):
    model = fr.Model()
    model.add(fr.Floor(0))
    body = crate((0, 0, 1), orientation=(9, 1, 2, 0))
    model.add(fr.Tether(fr.Cable(1e4, 1, axial_damping=50), (5, 0, 3), body.point(), length=8))
    heights = fr.simulate(model, 3, method=method)[body].position[:, 2]
    assert (heights.min(), heights[-1]) == approx((0.2, 0.2), abs=3e-4)


def test_stored_run_with_contacts_resumes_bit_for_bit(tmp_path):
    model = fr.Model()
    below = fr.Tether(ROPE, (-1, 0, 0), (1, 0, 0), length=1.99)
    above = fr.Tether(ROPE, *(fr.PointMass(1, (0.03, y, 0.02)) for y in (-0.52, 0.5)))
    model.add(fr.Contact(below, above, friction=0.3))
    options = {"save_every": 0.01, "output": tmp_path / "run.h5"}
    fr.simulate(model, 0.1, **options)
    resumed, whole = (
        fr.simulate(model, 0.2, resume=True, **options),
        fr.simulate(model, 0.2, save_every=0.01),
    )
    assert resumed["contact1"].overlap[10] > 0
    assert (resumed[above].nodes == whole[above].nodes).all()


@KINDS
def test_segment_at_a_winch_touches_nothing_as_the_line_runs_out(kind):
    model = fr.Model()
    winch = fr.Winch((0, 0, 0), capacity=2, speed=fr.Table([0, 0.2], [0, 0.5], smooth=False))
    line = kind(ROPE, winch, fr.PointMass(1, (0, 0, -1)), segments=5)
    contact = model.add(fr.Contact(line, fr.Obstacle.sphere(0.02, (0.01, 0, -0.05))))
    result = fr.simulate(model, 1.5)
    assert result[line].length[-1] > 1.5
    assert not result[contact].force.any()
