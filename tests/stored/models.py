"""What the files in `format1/` were made from. It uses only names that 41c3542 has."""

import math
from pathlib import Path

import sympy as sp

import femrigid as fr

ROPE = {"ea": 1e5, "mass_per_length": 0.3, "axial_damping": 300, "diameter": 0.02}
FRAME, STORED, WHOLE = 0.05, 0.5, 1.0  # s: between frames; in the file; of the whole run
# A filter for the warning that `everything` earns: it has a point without a volume in its water.
DRY_LOAD = "ignore:PointMass 'load' is in the water, but feels none"


def model_of(*components, **options):
    model = fr.Model(**options)
    for component in components:
        model.add(component)
    return model


@fr.element
def Duffing(a, b, *, k):
    stretch = (b.position - a.position).norm() - 1
    return fr.Law(energy=k * (stretch**2 + stretch**4))


def hoist():
    box = fr.RigidBody.from_mesh(fr.Mesh.box(0.2), mass=20, position=(0.5, 0.1, -2), name="load")
    winch = fr.Winch((0, 0, 1), capacity=5, speed=fr.Table([0, 0.3], [0, 1.5], smooth=False))
    return model_of(
        fr.Water(waves=fr.RegularWave(0.5, 4), current=(0.3, 0, 0)),
        fr.Tether(fr.Cable(**ROPE), winch, box.point((0, 0, 0.1)), segments=6, name="line"),
    )


def mooring():
    top = fr.DrivenPoint((1 - sp.cos(2 * fr.t), 0, 0))
    load = fr.PointMass(30, (-4, 0, -4), volume=0.01, name="load")
    return model_of(
        fr.Water(),
        fr.Floor(-10),
        fr.Tether(fr.Cable(**ROPE), (-20, 0, -10), load, length=19, segments=9),
        fr.Tether(fr.Cable(**ROPE), load, top, length=6, segments=3),
    )


def linkage():
    arm = fr.RigidBody(2, (0.1, 0.2, 0.2), position=(0.5, 0, 0))
    load = fr.PointMass(1, (1, 0.6, -0.8), name="load")
    return model_of(
        fr.Hinge(fr.WORLD, arm, (0, 0, 0), (0, 1, 0)),
        fr.LinkChain(fr.Cable(**ROPE), arm.point((0.5, 0, 0)), load, segments=3),
        Duffing((1, 0.6, 0.3), load, k=40),
    )


def slide():
    box = fr.RigidBody.from_mesh(
        fr.Mesh.box(0.2), mass=2, position=(0, 0, 0.1), velocity=(4, 0, 0), name="load"
    )
    ball = fr.PointMass(1, (0, 1, 0.3), radius=0.1)
    step = fr.Obstacle.box((1, 1, 0.2), (0, 1, 0.1))
    return model_of(fr.Floor(0, friction=0.3), box, fr.Contact(ball, step, friction=0.5))


def orbit():
    mu, radius = 3.986004418e14, 7e6
    rate = math.sqrt(mu / radius**3)
    low, high = (
        fr.PointMass(50, (r, 0, 0), (0, rate * r, 0), name=name)
        for name, r in (("load", radius), ("top", radius + 100))
    )
    line = fr.Tether(fr.Cable(**ROPE), low, high, segments=4)
    return model_of(line, gravity=fr.CentralGravity(mu))


RUNS = {
    "hoist": lambda: (hoist(), {}),
    "mooring": lambda: (model := mooring(), {"start": fr.equilibrium(model), "method": "explicit"}),
    "linkage": lambda: (linkage(), {}),
    "slide": lambda: (slide(), {}),
    "orbit": lambda: (orbit(), {}),
}


def run(name, duration, **options):
    model, settings = RUNS[name]()
    return fr.simulate(model, duration, save_every=FRAME, **settings, **options)


def rough_mooring(duration, **options):
    """41c3542 left friction out of the equilibrium that it starts from."""
    model = mooring()
    model["floor1"].friction, model["tether1"].length = 0.5, 21
    model.water.current, model.water.density = (0, 0.1, 0), 500
    return fr.simulate(model, duration, save_every=FRAME, start=fr.equilibrium(model), **options)


def steer(until, **options):
    """A controller moves the top of a pendulum, and turns a wheel through more than a turn."""
    place, angle = fr.Input((0, 0, 0)), fr.Input(0)
    load = fr.PointMass(5, (0, 0, -2), name="load")
    wheel = fr.RigidBody(1, (1, 1, 1), name="wheel")
    model = model_of(
        fr.Tether(fr.Cable(**ROPE), fr.DrivenPoint(place), load, segments=3),
        fr.Hinge(fr.WORLD, wheel, (0, 0, 0), (0, 0, 1), angle=angle),
    )
    simulation = fr.Simulation(model, **options)
    while simulation.time < until - FRAME / 2:
        time = simulation.time + FRAME
        place.value, angle.value = (time**2, 0, 0), 15 * time
        simulation.advance(FRAME)
    return simulation


GAINS = {"tension": 50}


def regulated():
    """A winch's law reads a dict, an `Input` pushes, and 0.1 let this table overshoot."""
    sway = fr.Table((0, 0.4, 0.45, 0.7, 2), (0, 0, 0.01, 0.01, 0.01))
    top, load = fr.DrivenPoint((sway, 0, 0), name="top"), fr.PointMass(5, (0, 0, -2), name="load")
    winch = fr.Winch(top, capacity=5, tension=lambda length, speed: GAINS["tension"] + 40 * speed)
    line = fr.Tether(fr.Cable(**ROPE), winch, load, segments=3)
    return model_of(line, fr.Force(load, (0, fr.Input(3), 0), name="push"))


def cases_with_functions():
    return [regulated(), lambda x: GAINS["tension"] * x + FRAME, fr.Input(2)]


def everything():
    """Each class that a model can hold, but for central gravity and a user's element."""
    cable, mesh = fr.Cable(**ROPE), fr.Mesh.box(0.4)
    ship = fr.DrivenBody((0, 0, 2), angles=(0, 0, fr.t**2), mesh=mesh)
    a, b, c, d, e = (
        fr.RigidBody.from_mesh(mesh, 500, position=(2 * k, 3, 1), name=name)
        for k, name in enumerate("abcde")
    )
    bob = fr.PointMass(2, (0, 6, 0), radius=0.1, name="load")
    winch = fr.Winch(ship.point(), capacity=9, speed=fr.Table([0, 1], [0, 1]))
    line = fr.Tether(cable, winch, bob, segments=4)
    obstacles = (
        fr.Obstacle(fr.Mesh.box(0.1)),
        fr.Obstacle.sphere(1, (9, 9, 0)),
        fr.Obstacle.cylinder(1, (-9, 0, 0), (-9, 0, 1)),
    )
    return model_of(
        fr.Water(waves=fr.Jonswap(0.2, 5), current=fr.Table([-5, 0], [(0, 0, 0), (1, 0, 0)])),
        fr.Floor(-5, friction=0.2),
        fr.LinkChain(cable, fr.DrivenPoint(fr.Input((5, 6, 1))), path=[(5, 6, 1), (6, 6, 1)]),
        fr.Spring(line.node(2), (0, 3, 4), 10),
        fr.Force(bob, (1, fr.Input(2), 0)),
        fr.Torque(a, (0, 0, 1)),
        fr.BallJoint(fr.WORLD, a, (0, 3, 2)),
        fr.Hinge(a, b, (1, 3, 1), (0, 1, 0)),
        fr.Slider(b, c, (3, 3, 1), (1, 0, 0)),
        fr.UniversalJoint(c, d, (5, 3, 1), [(0, 1, 0), (0, 0, 1)]),
        fr.Weld(d, e),
        fr.DistanceJoint(e.point(), (8, 3, 3)),
        *(fr.Contact(bob, obstacle) for obstacle in obstacles),
    )


def moored_body():
    """It has a point and a body that are mounted on another."""
    return fr.load_moordyn(Path(__file__).with_name("mounted.txt"), motion=(fr.t**2, 0, 0))


def spring():
    return model_of(fr.Spring((0, 0, 0), fr.PointMass(2, (0, 0, -1), name="load"), 50))


def cases():
    rest = fr.Simulation(slide()).state
    return [2.5, {"cable": fr.Cable(**ROPE)}, fr.RegularWave(1, 5), spring(), hoist(), rest]


def evaluate(case):
    result = fr.simulate(spring(), 0.2, save_every=0.1)
    inertia = fr.mass_properties(fr.Mesh.box((1, 2, 3)), 10)
    return {"result": result, "state": result.at(0.1), "stats": result.stats, "inertia": inertia}
