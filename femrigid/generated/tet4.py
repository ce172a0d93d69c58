# Printed from symbolic.sources.tet4. Change that and regenerate.
from femrigid._jit import inline


@inline
def rigid_mass(x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, x2: float, y2: float, z2: float, x3: float, y3: float, z3: float) -> tuple[float, ...]:
    """Tᵀ M T at unit density: V, Sx, Sy, Sz, Ixx, Iyy, Izz, Ixy, Ixz, Iyz, signed as the tet."""
    jacobian = (-x0 + x1)*((-y0 + y2)*(-z0 + z3) - (-y0 + y3)*(-z0 + z2)) + (-y0 + y1)*(-(-x0 + x2)*(-z0 + z3) + (-x0 + x3)*(-z0 + z2)) + (-z0 + z1)*((-x0 + x2)*(-y0 + y3) - (-x0 + x3)*(-y0 + y2))
    volume = (1/6)*jacobian
    sx = x0 + x1 + x2 + x3
    sy = y0 + y1 + y2 + y3
    sz = z0 + z1 + z2 + z3
    sxx = sx*sx + x0*x0 + x1*x1 + x2*x2 + x3*x3
    sxy = sx*sy + x0*y0 + x1*y1 + x2*y2 + x3*y3
    sxz = sx*sz + x0*z0 + x1*z1 + x2*z2 + x3*z3
    syy = sy*sy + y0*y0 + y1*y1 + y2*y2 + y3*y3
    syz = sy*sz + y0*z0 + y1*z1 + y2*z2 + y3*z3
    szz = sz*sz + z0*z0 + z1*z1 + z2*z2 + z3*z3
    return (
        volume,
        (1/4)*sx*volume,
        (1/4)*sy*volume,
        (1/4)*sz*volume,
        (1/20)*volume*(syy + szz),
        (1/20)*volume*(sxx + szz),
        (1/20)*volume*(sxx + syy),
        -(1/20)*sxy*volume,
        -(1/20)*sxz*volume,
        -(1/20)*syz*volume,
    )
