"""The elastic catenary on a smooth, rigid floor, as an independent answer."""

import numpy as np
from scipy.optimize import brentq

import femrigid as fr

G, DENSITY = 9.80665, 1025


def weight(cable):
    """N/m in water."""
    return G * (cable.mass_per_length - DENSITY * np.pi / 4 * cable.diameter**2)


def reach(pieces, pull, lift):
    """The span and the height of the top, and the laid length, under its two forces.

    `pieces` go from the top to the anchor: `(cable, length)`, or a clump's weight in N.
    """
    x = z = laid = 0.0
    for piece in pieces:
        if np.isscalar(piece):
            lift = max(0.0, lift - piece)
            continue
        (cable, length), w = piece, weight(piece[0])
        low = max(0.0, lift - w * length)
        lies = length - (lift - low) / w
        x += lies + pull * length / cable.ea
        x += pull / w * (np.arcsinh(lift / pull) - np.arcsinh(low / pull))
        z += (np.hypot(pull, lift) - np.hypot(pull, low) + (lift**2 - low**2) / (2 * cable.ea)) / w
        lift, laid = low, laid + lies
    return np.array([x, z, laid])


def solved(pieces, pull, height):
    """The span, the laid length, and the top's stiffness in x, y and z."""
    lift = brentq(lambda lift: reach(pieces, pull, lift)[1] - height, 1e-3, 1e10, xtol=1e-10)
    span, _, laid = reach(pieces, pull, lift)
    forces = np.array([pull, lift])
    columns = [
        (reach(pieces, *forces + step) - reach(pieces, *forces - step))[:2] / (2 * step.sum())
        for step in np.diag(1e-5 * forces)
    ]
    stiffness = np.diag([0, pull / span, 0])
    stiffness[::2, ::2] = np.linalg.inv(np.transpose(columns))
    return span, laid, stiffness


def moored(sections, span, height, *, kind=fr.Tether, reverse=False, floor=None, **options):
    """A line from an anchor up to the point "top". `sections` go from the top."""
    model = fr.Model()
    model.add(fr.Water(surface=height + 1))
    model.add(floor or fr.Floor(0))
    top, anchor = fr.DrivenPoint((span, 0, height), name="top"), (0, 0, 0)
    ends, sections = ((top, anchor), sections) if reverse else ((anchor, top), sections[::-1])
    model.add(kind(sections, *ends, name="line", **options))
    return model


def mismatch(found, exact):
    """The largest error, each as a fraction of the diagonal entries of its row and column."""
    scale = np.sqrt(abs(np.diag(exact)))
    return abs((found - exact) / np.outer(scale, scale)).max()
