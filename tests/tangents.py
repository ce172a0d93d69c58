"""Check the tangent of a whole model against central differences of its force."""

import numpy as np

from femrigid.analysis.assembly import tangents
from femrigid.components.context import BuildContext


def assert_tangents_match(model, *, shake=0.0, step=1e-6, rtol=1e-6):
    """Compare K, C and M, in a state moved by `shake` and given random rates and multipliers."""
    assembled = BuildContext(model).assembled
    system, rng = assembled.system, np.random.default_rng(0)
    noise = rng.normal(size=(3, *system.q.shape)) * (1, 1, 1, 0) * assembled.free[:, None]
    assembled.move(shake * noise[0])
    system.v += shake * noise[1] * assembled.coordinates[:, None]
    system.a += noise[2]
    assembled.place()
    while assembled.bound() > 1:
        assembled.rebuild()

    mass, damping, stiffness = (matrix.toarray() for matrix in tangents(assembled))
    rows = np.repeat(assembled.free, 3)
    coordinates = np.repeat(assembled.coordinates, 3)
    # The rows of constraints hold dg/dq in the mass matrix.
    stiffness[~coordinates], mass[~coordinates] = mass[~coordinates], 0.0

    def force(values, column, change):
        before = values.copy()
        shift = np.zeros_like(values)
        shift[column // 3, column % 3] = change
        if values is system.q:
            assembled.move(shift)
        else:
            values += shift
        found = assembled.assemble()[:, :3].flatten()
        values[:] = before
        return found

    for name, matrix, values, columns in [
        ("stiffness", stiffness, system.q, coordinates),
        ("damping", damping, system.v, coordinates),
        ("mass", mass, system.a, rows),
    ]:
        size = 1.0 if name == "mass" else step
        derivatives = [
            (force(values, j, -size) - force(values, j, size)) / (2 * size)
            for j in np.flatnonzero(columns)
        ]
        expected = np.transpose(derivatives)[rows]
        rounding = 1e-14 * abs(assembled.assemble()).max() / size
        np.testing.assert_allclose(
            matrix[rows][:, columns],
            expected,
            rtol=rtol,
            atol=0.01 * rtol * abs(expected).max() + rounding,
            err_msg=name,
        )
