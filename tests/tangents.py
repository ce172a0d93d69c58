"""Check the tangent of a whole model against central differences of its force."""

import numpy as np

from femrigid.analysis.assembly import tangents
from femrigid.components.context import Scene


def assert_tangents_match(model, *, shake=0.0, step=1e-6, rtol=1e-6):
    """Compare K, C and M, in a state moved by `shake` and given random rates and multipliers."""
    machine = Scene(model).machine
    system, rng = machine.system, np.random.default_rng(0)
    noise = rng.normal(size=(3, *system.q.shape)) * (1, 1, 1, 0) * machine.free[:, None]
    machine.move(shake * noise[0])
    system.v += shake * noise[1] * machine.coordinates[:, None]
    system.a += noise[2]
    machine.place()
    while machine.bound() > 1:
        machine.rewire()

    mass, damping, stiffness = (matrix.toarray() for matrix in tangents(machine))
    rows = np.repeat(machine.free, 3)
    coordinates = np.repeat(machine.coordinates, 3)
    # The rows of constraints hold dg/dq in the mass matrix.
    stiffness[~coordinates], mass[~coordinates] = mass[~coordinates], 0.0

    def force(values, column, change):
        before = values.copy()
        shift = np.zeros_like(values)
        shift[column // 3, column % 3] = change
        if values is system.q:
            machine.move(shift)
        else:
            values += shift
        found = machine.assemble()[:, :3].flatten()
        values[:] = before
        return found

    for name, matrix, values, columns in [
        ("stiffness", stiffness, system.q, coordinates),
        ("damping", damping, system.v, coordinates),
        ("mass", mass, system.a, rows),
    ]:
        size = 1.0 if name == "mass" else step
        slopes = [
            (force(values, j, -size) - force(values, j, size)) / (2 * size)
            for j in np.flatnonzero(columns)
        ]
        expected = np.transpose(slopes)[rows]
        rounding = 1e-14 * abs(machine.assemble()).max() / size
        np.testing.assert_allclose(
            matrix[rows][:, columns],
            expected,
            rtol=rtol,
            atol=0.01 * rtol * abs(expected).max() + rounding,
            err_msg=name,
        )
