"""Tables and shape functions of the quadratic tetrahedron."""

from femrigid.symbolic.scalar_code import kernel, tables
from femrigid.symbolic.tets import EDGES, Tet10


def source() -> str:
    tet = Tet10()
    shapes, place = tet.shape_functions, tet.coordinates
    slopes = shapes.jacobian(place).flat()
    return (
        f"\n# The corners between which nodes 4 to 9 lie.\nEDGES = {EDGES}\n"
        + tables(tet)
        + kernel("shapes", "The ten shape functions.", place, [], shapes.flat(), compiled=False)
        + kernel("slopes", "dNa/d(xi, eta, zeta), node by node.", place, [], slopes, compiled=False)
    )
