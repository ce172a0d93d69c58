"""Linear wave theory, and the shapes and models that the tests of water share."""

import numpy as np

import femrigid as fr

RHO, G = 1025, 9.80665


def in_water(*components, gravity=(0, 0, -G), **options):
    model = fr.Model(gravity)
    for component in fr.Water(**options), *components:
        model.add(component)
    return model


def airy(waves, depth, position, time, carrier=0.0):
    """The velocity, its rate at a fixed point, and its gradient, on a current along x.

    `waves` has rows of amplitude, kx, ky, frequency and phase.
    """
    amplitude, kx, ky, omega, phase = waves.T
    k, (x, y, z) = np.hypot(kx, ky), position
    swing = (
        amplitude * (omega - kx * carrier) * np.exp(1j * (kx * x + ky * y - omega * time + phase))
    )
    cosh, sinh = (swing * f(k * (z + depth)) / np.sinh(k * depth) for f in (np.cosh, np.sinh))
    velocity = np.array([kx / k * cosh, ky / k * cosh, -1j * sinh])
    by_z = np.array([kx * sinh, ky * sinh, -1j * k * cosh])
    gradient = np.column_stack([velocity @ (1j * kx), velocity @ (1j * ky), by_z.sum(axis=1)])
    return velocity.sum(axis=1).real, (velocity @ (-1j * omega)).real, gradient.real


def blocks(filled, edges=None):
    """A mesh of the boxes where `filled` is true, between `edges`; by default of unit cubes."""
    cube = fr.Mesh.box((1, 1, 1))
    places = np.concatenate([(cube.points > 0) + place for place in np.argwhere(filled)])
    tets = np.concatenate([cube.tets + len(cube.points) * k for k in range(filled.sum())])
    places, numbers = np.unique(places, axis=0, return_inverse=True)
    edges = edges or [np.arange(count + 1) - 0.5 for count in filled.shape]
    points = np.column_stack([np.take(x, i) for x, i in zip(edges, places.T, strict=True)])
    return fr.Mesh(points, numbers.ravel()[tets])
