"""Small models with sheaves, which several tests share."""

import numpy as np
import sympy as sp

import femrigid as fr

G = 9.81
OVER, UNDER = (0, 1, 0), (0, -1, 0)


def rope(mass_per_length=0.001, ea=1e7, **options):
    return fr.Cable(ea, mass_per_length, **{"axial_damping": 1e4, **options})


def ramp(period):
    return sp.Piecewise(((1 - sp.cos(sp.pi * fr.t / period)) / 2, fr.t < period), (1, True))


def rigged(cable, start, end, *sheaves, gravity=G, **options):
    """A model whose one line is named "line"."""
    model = fr.Model((0, 0, -gravity))
    model.add(fr.Tether(cable, start, end, sheaves=sheaves, name="line", **options))
    return model


def atwood(first=3, second=5, cable=None, *, radius=0.2, drops=(5, 5), line=None, **options):
    """Two masses, either side of a sheave at the origin."""
    sheave = fr.Sheave((0, 0, 0), radius, OVER, name="sheave", **options)
    start = fr.PointMass(first, (-radius, 0, -drops[0]), name="first")
    end = fr.PointMass(second, (radius, 0, -drops[1]), name="second")
    return rigged(cable or rope(), start, end, sheave, **(line or {}))


def tackle(velocity=(0, 0, 0), cable=None, line=None, **control):
    """A block of 1000 kg on four falls."""
    block = fr.RigidBody(1000, [100] * 3, position=(0, 0, -11), velocity=velocity, name="block")
    winch = fr.Winch((-0.6, 0, 0), capacity=60, name="winch", **(control or {"speed": 0}))
    sheaves = (
        fr.Sheave(block.point((-0.4, 0, 1)), 0.2, UNDER, name="left"),
        fr.Sheave((0, 0, 0), 0.2, OVER, name="top"),
        fr.Sheave(block.point((0.4, 0, 1)), 0.2, UNDER, name="right"),
    )
    return rigged(cable or rope(ea=5e6), winch, (0.6, 0, 0), *sheaves, **(line or {}))


def from_rest(model, duration, **options):
    return fr.simulate(model, duration, start=fr.equilibrium(model), **options)


def crossings(times, values):
    """The times at which the values rise through zero."""
    k = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return times[k] - values[k] * (times[k + 1] - times[k]) / (values[k + 1] - values[k])
