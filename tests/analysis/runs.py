"""Runs with every kind of hidden state, for this process and for those that get killed."""

import signal
import sys
import time

import femrigid as fr
from benchmarks.wet_models import surging_mooring
from femrigid.analysis import stream
from tests.results import made


def hoist(kind=fr.Tether):
    """A winch lowers a box through waves, lays line on a rough floor, and reels in again."""
    model = fr.Model()
    model.add(fr.Water(waves=fr.Jonswap(0.5, 4), current=(0.3, 0, 0), name="sea"))
    model.add(fr.Floor(-4, friction=0.5))
    load = fr.RigidBody.from_mesh(fr.Mesh.box(0.2), mass=20, position=(0.5, 0.1, -2), name="load")
    speed = fr.Table([0, 1, 3, 4, 6], [0, 1.5, 1.5, -1.5, -1.5], smooth=False)
    winch = fr.Winch((0, 0, 1), capacity=12, speed=speed, max_tension=900, name="winch")
    cable = fr.Cable(1e5, 0.3, axial_damping=300, diameter=0.01)
    model.add(kind(cable, winch, load.point((0, 0, 0.1)), segments=8, name="line"))
    return model


def heap():
    """A rope drops over a bar and onto itself, and a box lands beside a ball."""
    model = fr.Model()
    model.add(fr.Floor(0, friction=0.4))
    cable = fr.Cable(1e4, 0.2, axial_damping=5, diameter=0.03)
    path = [(0, 0, 0.1), (0.05, 0.02, 0.6), (0.7, 0, 0.6), (0.1, 0.05, 0.9)]
    rope = fr.Tether(cable, path[0], path=path, segments=30)
    box = fr.RigidBody.from_mesh(fr.Mesh.box(0.2), mass=2, position=(1, 1, 0.5))
    ball = fr.PointMass(1, (1.03, 1.12, 0.1), radius=0.1)
    bar = fr.Obstacle.cylinder(0.1, (0.4, -1, 0.3), (0.4, 1, 0.3))
    for pair in (rope, rope), (rope, bar), (box, ball):
        model.add(fr.Contact(*pair, friction=0.3))
    return model


RUNS = {
    "heap": lambda **options: fr.simulate(heap(), 0.8, save_every=0.005, **options),
    "explicit": lambda **options: fr.simulate(made.pendulum(), 1, method="explicit", **options),
    "mooring": lambda **options: fr.simulate(surging_mooring(20), 60, **options),
    "hoist": lambda **options: fr.simulate(hoist(), 6, save_every=0.005, **options),
    "chain": lambda **options: fr.simulate(hoist(fr.LinkChain), 2, save_every=0.05, **options),
}


def hurry(limit=1000):
    """Commit every few steps, so that a kill often lands in a commit. Wait at `limit` frames."""
    offer = stream.Stream.offer

    def offer_slowly(self):
        self._stepper.budget, self._commit_due, self._checkpoint_due = 40, 0, 0
        offer(self)
        time.sleep(0.005 if self._recorder.count < limit else 60)

    stream.Stream.offer = offer_slowly


def main():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    RUNS[sys.argv[1]](output=sys.argv[2], resume=True)
