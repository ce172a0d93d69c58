"""Events of elements that the package does not know."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid._numba.simd import norm
from femrigid._numba.structs import Compiled
from femrigid.components.base import Component
from femrigid.components.joints.kernels import DISTANCE
from femrigid.components.loads.kernels import SPRING
from femrigid.engine.system import OK, Batch, Element, System
from tests.extension import Built, model_of
from tests.results import made

G, MASS, STIFFNESS = 10.0, 2.0, 50.0
OMEGA, TIGHT = np.sqrt(STIFFNESS / MASS), {"tolerance": 1e-10}


class Breaking(Batch):
    limit: float

    def on_event(self, assembled, row, column):
        assembled.switch_off(self, row)
        return "break"


@Compiled
def overload(system: System, batch: Breaking) -> int:
    for i in range(batch.count):
        length = norm(system.q[batch.nodes[i, 1]] - system.q[batch.nodes[i, 0]])
        tension = batch.parameters[i, 1] * (length - batch.parameters[i, 0])
        batch.events[i, 0] = (tension / batch.limit - 1.0) / 1e-8
    return OK


BREAKING = replace(SPRING, event=overload, events=1, batch=Breaking)


class WeakSpring(Component):
    """From the origin to a mass, 1 m long. Each row of `parts` is a spring of its own."""

    def __init__(self, end, limit, parts=(STIFFNESS,)):
        super().__init__("spring")
        self.end, self.limit, self.parts = end, limit, parts

    def _build(self, context):
        builder, batch = context.builder, Breaking(limit=self.limit)
        nodes = [
            *builder.points([(0, 0, 0)], free=False),
            builder.dependent(context.site(self.end)),
        ]
        rows = [(1.0, stiffness, 0.0) for stiffness in self.parts]
        own = builder.add(BREAKING, [nodes] * len(rows), rows, batch=batch, switchable=True)
        if context.past_events(self):
            context.afterwards.append(lambda assembled: assembled.switch_off(batch))
        context.report(self, "own", lambda frames: {"tension": frames.output(own)[..., 0]})


def dropped(limit=30.0, **options):
    """Let go from the spring's rest length, its tension is m g (1 - cos ω t)."""
    return model_of(WeakSpring(fr.PointMass(MASS, (0, 0, -1), name="bob"), limit, **options))


def breaking_time(limit=30.0):
    return np.arccos(1 - limit / (MASS * G)) / OMEGA


@pytest.mark.parametrize("save_every", [1.0, 0.1, 0.0137, breaking_time(), 1e-3])
def test_a_spring_breaks_at_its_tension_and_the_mass_falls_freely(method, save_every):
    result = fr.simulate(dropped(), 1, save_every=save_every, method=method, **TIGHT)
    assert result.events == ((approx(breaking_time(), abs=1e-6), "spring", "break"),)
    since = result.time[result.time > breaking_time() + 1e-6] - breaking_time()
    speed = G / OMEGA * np.sin(OMEGA * breaking_time())
    expected = -1 - 30 / STIFFNESS - speed * since - G * since**2 / 2
    assert_allclose(result["bob"].position[-len(since) :, 2], expected, atol=1e-5)
    assert not result["spring"].tension[-len(since) :].any()
    lost = result.energy.total[0] - result.energy.total[-1]
    assert lost == approx(30**2 / (2 * STIFFNESS), rel=1e-5)


def test_a_peak_that_only_just_passes_the_limit_is_not_stepped_over(method):
    result = fr.simulate(dropped(39.9), 5, save_every=5, method=method)
    assert result.events[0].time == approx(breaking_time(39.9), abs=2e-3)
    assert not fr.simulate(dropped(40.1), 5, save_every=5, method=method).events


def test_one_instance_breaks_and_the_others_hold(method):
    result = fr.simulate(dropped(20, parts=(5, 40, 5)), 0.6, method=method, **TIGHT)
    assert [event.time for event in result.events] == approx([breaking_time(25)], abs=1e-6)
    stretch = -1 - result["bob"].position[-1, 2]
    assert result["spring"].tension[-1] == approx([5 * stretch, 0, 5 * stretch])


def test_it_breaks_once_through_a_resume_a_file_and_a_restart(method, tmp_path):
    settings = {"save_every": 0.1, "method": method, **TIGHT}
    whole = fr.simulate(dropped(), 1, **settings)
    for duration in 0.3, 0.6, 1:
        resumed = fr.simulate(
            dropped(), duration, output=tmp_path / "a.h5", resume=True, **settings
        )
    assert_allclose(resumed["bob"].position, whole["bob"].position, atol=1e-9)
    assert resumed.events == ((approx(whole.events[0].time, abs=1e-9), "spring", "break"),)
    made.assert_same(fr.load_result(whole.save(tmp_path / "b.h5")), whole)
    for start in 0.4, 0.5:
        assert len(whole.at(start).events) == (start > breaking_time())
        rest = fr.simulate(dropped(), 1 - start, start=resumed.at(start), **settings)
        assert [event.time for event in rest.events] == approx([breaking_time()], abs=1e-6)
        assert_allclose(rest["bob"].position[-1], whole["bob"].position[-1], atol=1e-6)


def test_nothing_breaks_on_the_way_to_an_equilibrium():
    assert fr.equilibrium(dropped(15))["spring"].tension == approx([MASS * G])


class Timed(Batch):
    """Calls a function at a time."""

    time: float

    def on_event(self, assembled, row, column):
        self.time += self.period
        self.act(assembled)
        return "now"


@Compiled
def clock(system: System, batch: Timed) -> int:
    batch.events[0, 0] = (system.time - batch.time) / 1e-9
    return OK


def at(time, prepare, period=np.inf):
    """`prepare(context)` gives the handler."""

    def build(self, context):
        batch = Timed(time=time)
        batch.act, batch.period = prepare(context), period
        context.builder.add(Element("clock", event=clock, events=1), [0], batch=batch)

    return Built(build, f"at {time}")


def test_a_handler_prescribes_a_node_and_another_frees_it(method):
    bob = fr.PointMass(1, (0, 0, 0))
    stop = at(0.3, lambda context: lambda system: system.prescribe(context.parts(bob).point))
    free = at(0.7, lambda context: lambda system: system.release(context.parts(bob).point))
    result = fr.simulate(model_of(bob, stop, free), 1.2, save_every=0.6, method=method)
    assert result[bob].position[:, 2] == approx([0, -G * 0.3**2 / 2, -G * (0.3**2 + 0.5**2) / 2])


def test_a_handler_lets_a_dependent_node_leave_its_carrier(method, tmp_path):
    def model():
        wheel = fr.RigidBody(1e9, (1e9, 1e9, 1e9), angular_velocity=(0, 0, 2))
        drop = fr.PointMass(1, (1, 0, 0), name="drop")

        def prepare(context):
            node = context.parts(drop).point
            context.builder.attach(node, context.site(wheel.point((1, 0, 0))))
            return lambda system: system.release(node)

        return model_of(wheel, drop, at(np.pi / 4, prepare), gravity=(0, 0, 0))

    for duration in 1, 2:
        settings = {"output": tmp_path / "run.h5", "resume": True, "save_every": 0.5}
        result = fr.simulate(model(), duration, method=method, **settings)
    assert result["drop"].position[-1] == approx((-2 * (2 - np.pi / 4), 1, 0), abs=1e-6)


def test_an_impulse_on_an_arm_pushes_and_turns_a_body(method):
    body = fr.RigidBody(4, (2, 2, 2))

    def prepare(context):
        node = context.builder.dependent(context.site(body.point((0.5, 0, 0))))
        return lambda system: system.apply_impulses({node: (0, 8, 0)})

    result = fr.simulate(model_of(body, at(0.25, prepare), gravity=(0, 0, 0)), 1, method=method)
    assert result[body].position[-1] == approx((0, 2 * 0.75, 0), abs=1e-8)
    assert result[body].angular_velocity[-1] == approx((0, 0, 2))


def test_a_constraint_that_is_switched_off_lets_go():
    bob = fr.PointMass(1, (1, 0, 0), (0, 2, 0))

    def prepare(context):
        builder = context.builder
        nodes = 0, context.parts(bob).point, *builder.multipliers(redundant=False)
        batch = builder.add(DISTANCE, nodes, [1.0], switchable=True).batch
        return lambda system: system.switch_off(batch)

    result = fr.simulate(model_of(bob, at(np.pi / 4, prepare), gravity=(0, 0, 0)), 2, **TIGHT)
    assert result[bob].position[-1] == approx((-2 * (2 - np.pi / 4), 1, 0), abs=1e-5)


def test_an_event_that_never_ends_stops_the_run_by_name():
    model = model_of(fr.PointMass(1, (0, 0, 0)), at(0.5, lambda _: lambda _: None, period=0))
    with pytest.raises(fr.SolverError, match=r"t = 0\.5.*event of Built 'at 0\.5'") as caught:
        fr.simulate(model, 1, save_every=0.2)
    assert len(caught.value.result.time) == 3


@pytest.mark.parametrize("kind", [fr.Tether, fr.LinkChain])
def test_a_winch_lists_its_stop(kind):
    winch = fr.Winch((0, 0, 0), capacity=3, speed=0.5, name="winch")
    line = kind(
        fr.Cable(1e6, 0.1, axial_damping=1e3), winch, fr.PointMass(5, (0, 0, -2)), segments=4
    )
    with pytest.warns(fr.FemrigidWarning):
        events = fr.simulate(model_of(line), 3).events
    assert [event for event in events if event.kind == "stop"] == [
        (approx(2, abs=2e-6), "winch", "stop")
    ]
