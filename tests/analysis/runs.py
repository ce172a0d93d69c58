"""Runs with every kind of hidden state, for this process and for those that get killed."""

import signal
import sys
import time

import femrigid as fr
from femrigid.analysis import stream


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


RUNS = {
    "hoist": lambda **options: fr.simulate(hoist(), 6, save_every=0.005, **options),
    "chain": lambda **options: fr.simulate(hoist(fr.LinkChain), 2, save_every=0.05, **options),
}


def hurry():
    """Commit after every few steps, so that a kill often lands in a commit."""
    offer = stream.Stream.offer

    def offer_slowly(self):
        self._stepper._budget, self._checkpoint_due = 15, 0
        offer(self)
        time.sleep(0.005)

    stream._PERIOD, stream.Stream.offer = 0, offer_slowly


def main():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    RUNS[sys.argv[1]](output=sys.argv[2], resume=True)
