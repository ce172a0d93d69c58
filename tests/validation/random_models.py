"""Random, sensible models, from centimetres to hundreds of metres. A seed gives one of a family."""

import numpy as np
import sympy as sp

import femrigid as fr
from femrigid.spatial import exponential_map, quaternion_product, rotation_matrix

G = 9.80665


class Sample:
    """`shift` in lengths and `yaw` in rad move the whole model; `reverse` turns its order round."""

    def __init__(self, family, seed, shift=(0, 0, 0), yaw=0.0, reverse=False):
        self.rng = np.random.default_rng(seed)
        self.length = self.spread(0.03, 300)
        self.time = np.sqrt(self.length / G)
        self.size = self.length * self.spread(0.01, 0.1)  # of a load
        self.mass = self.size**3 * self.spread(300, 8000)
        self.energy = self.mass * G * self.length
        self.origin, self.turn = (
            self.length * np.array(shift),
            exponential_map(np.array([0, 0, yaw])),
        )
        self.axes = rotation_matrix(self.turn)
        self.settled = False
        self.loads, self.lines, self.gravity = [], [], (0, 0, -G)
        parts = FAMILIES[family](self)
        self.model = fr.Model(self.gravity)
        for part in reversed(parts) if reverse else parts:
            self.model.add(part)

    def run(self, times, **options):
        """For this many of its own units of time."""
        if self.settled:
            options.setdefault("start", fr.equilibrium(self.model))
        return fr.simulate(self.model, times * self.time, **options)

    def spread(self, low, high):
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def either(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def place(self, point):
        return self.origin + self.axes @ np.multiply(point, self.length)

    def level(self, z):
        return self.place((0, 0, z))[2]

    def below(self, widest):
        """A unit vector within this angle of straight down."""
        tilt, turn = self.rng.uniform(0.1, widest), self.rng.uniform(0, 2 * np.pi)
        return np.array([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), -np.cos(tilt)])

    def load(self, point, pace=0.0, body=None, wet=False):
        """A ball or a box, and an attachment on it. `pace` is its speed in lengths per time."""
        velocity, spin = self.rng.normal(size=(2, 3)) @ self.axes.T * pace / self.time
        velocity, size = velocity * self.length, self.size
        water = {"drag_area": size**2, "added_mass_coefficient": 0.5} if wet else {}
        if self.either(True, False) if body is None else body:
            mesh = fr.Mesh.box(size * self.rng.uniform(0.6, 1.2, 3))
            turn = quaternion_product(self.turn, exponential_map(self.rng.normal(size=3)))
            motion = {"velocity": velocity, "orientation": turn, "angular_velocity": 3 * spin}
            load = fr.RigidBody.from_mesh(
                mesh, mass=self.mass, position=self.place(point), **motion, **water
            )
            self.loads.append(load)
            return load, load.point((0, 0, 0.3 * size))
        shape = {"radius": size / 2, "volume": wet * size**3 / 2}
        self.loads.append(fr.PointMass(self.mass, self.place(point), velocity, **shape, **water))
        return self.loads[-1], self.loads[-1]

    def cable(self, weight=(0.01, 1), bends=True):
        """The load stretches it by 0.01 to 1 %. Its weight is a fraction of the load's."""
        per_length, ea = (
            self.mass / self.length * self.spread(*weight),
            self.mass * G / self.spread(1e-4, 1e-2),
        )
        diameter = np.sqrt(per_length / self.spread(1500, 6000))
        ei = self.either(0, 0, bends * 1e-3 * per_length * G * self.length**3)
        damping = ea * self.time * self.spread(3e-4, 1e-2)
        return fr.Cable(ea, per_length, axial_damping=damping, diameter=diameter, ei=ei)

    def line(self, start, end, cable=None, kind=fr.Tether, **options):
        options.setdefault("segments", self.either(1, 4, 10, 20))
        self.lines.append(kind(cable or self.cable(), start, end, **options))
        return self.lines[-1]


def hung(s):
    _, hook = s.load(s.below(1.4))
    if s.either(True, False, False):
        return [s.line(s.origin, hook, s.cable(bends=False), fr.LinkChain, segments=s.either(1, 5))]
    return [s.line(s.origin, hook, length=s.length * s.either(1.05, 1.3), segments=s.either(4, 12))]


def free(s):
    s.gravity = (0, 0, 0)
    hooks = [s.load(point, 0.3)[1] for point in [(0, 0, 0), (1, 0, 0), (1, 1, 0.2)]]
    spring = fr.Spring(*hooks[1:], s.mass / s.time**2 * s.spread(1, 1e3))
    return [s.line(*hooks[:2]), spring]


def water(s):
    _, hook = s.load(s.below(1.4), wet=True)
    return [fr.Water(surface=s.level(s.either(-0.5, 3))), s.line(s.origin, hook)]


def linkage(s):
    parts, last, joint = [], fr.WORLD, np.zeros(3)
    for _ in range(s.either(1, 2, 3)):
        arm = s.below(2.0) / 3
        body, _ = s.load(joint + arm / 2, body=True)
        axis = s.axes @ s.rng.normal(size=3)
        ball, hinge = (fr.BallJoint, ()), (fr.Hinge, (axis,))
        kind, more = s.either(ball, hinge, hinge)
        parts.append(kind(last, body, s.place(joint), *more))
        last, joint = body, joint + arm
    return parts


def winch(s):
    speed = s.rng.uniform(-0.06, 0.2) * s.length / s.time * sp.sin(fr.t / s.time / 3) ** 2
    brake = {"speed": 0, "max_tension": s.mass * G * s.rng.uniform(1.2, 2.5)}
    drum = fr.Winch(s.origin, capacity=4 * s.length, **s.either({"speed": speed}, brake))
    _, hook = s.load(s.below(1.0))
    return [s.line(drum, hook, s.cable((0.003, 0.03)), segments=s.either(3, 8))]


def mooring(s):
    s.settled = True
    s.mass = s.size**3 * s.spread(3000, 8000)
    chain, reach = s.cable((0.3, 3), bends=False), s.rng.uniform(1.6, 1.8)
    surge = s.rng.uniform(0.01, 0.05) * s.length * (1 - sp.cos(fr.t / s.time))
    top = fr.DrivenPoint(tuple(s.place((reach, 0, -0.02)) + surge * s.axes[:, 0]))
    clump, _ = s.load((0.98, 0, s.size / s.length - 0.6), body=False, wet=True)
    options = {"length": s.length, "segments": s.either(6, 12)}
    return [
        fr.Water(surface=s.level(0)),
        fr.Floor(s.level(-0.6), friction=s.either(0, 0.5)),
        s.line(s.place((0, 0, -0.6)), clump, chain, **options),
        s.line(clump, top, chain, **options),
    ]


def landing(s):
    start, tied = s.below(1.4), s.either(True, True, False)
    start[2] = max(start[2], -0.5)
    load, hook = s.load(
        start / np.linalg.norm(start) if start[2] > -0.5 else start, 0.2 * (not tied)
    )
    surfaces = {"friction": s.either(0, 0.1, 0.6), "restitution": s.either(0, 0, 0.3, 0.8)}
    parts, height = [s.line(s.origin, hook) if tied else load], s.rng.uniform(-0.9, -0.65)
    if s.either(True, True, False):
        return [fr.Floor(s.level(height), **surfaces), *parts]
    slab = fr.Obstacle.box(s.length * np.array([40, 40, 1]), s.place((0, 0, height - 0.5)))
    return [*parts, fr.Contact(load, slab, **surfaces)]


FAMILIES = {f.__name__: f for f in (hung, free, water, linkage, winch, mooring, landing)}
