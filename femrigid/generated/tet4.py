# Generated from symbolic.codegen.tet_kernels.tet4. Change that and run `make generate`.
from femrigid._numba.jit import inline

# The mean of Na Nb over the element.
MASS = (
    (1/10, 1/20, 1/20, 1/20),
    (1/20, 1/10, 1/20, 1/20),
    (1/20, 1/20, 1/10, 1/20),
    (1/20, 1/20, 1/20, 1/10),
)

# For a <= b, rows (a, b, k, m, the mean of dNa/dLk dNb/dLm).
DERIVATIVE_PRODUCTS = (
    (0, 0, 0, 0, 1),
    (0, 1, 0, 1, 1),
    (0, 2, 0, 2, 1),
    (0, 3, 0, 3, 1),
    (1, 1, 1, 1, 1),
    (1, 2, 1, 2, 1),
    (1, 3, 1, 3, 1),
    (2, 2, 2, 2, 1),
    (2, 3, 2, 3, 1),
    (3, 3, 3, 3, 1),
)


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


@inline
def gradients(x0: float, y0: float, z0: float, x1: float, y1: float, z1: float, x2: float, y2: float, z2: float, x3: float, y3: float, z3: float) -> tuple[float, ...]:
    """The signed volume, and then the x, y and z derivatives of L0, L1, L2 and L3 in turn."""
    t0 = -x0 + x1
    t1 = -y2
    t2 = -t1 - y0
    t3 = -z3
    t4 = -t3 - z0
    t5 = -y3
    t6 = -t5 - y0
    t7 = -z2
    t8 = -t7 - z0
    t9 = t2*t4 - t6*t8
    t10 = -y0 + y1
    t11 = -x2
    t12 = -t11 - x0
    t13 = -x3
    t14 = -t13 - x0
    t15 = -t12*t4 + t14*t8
    t16 = -z0 + z1
    t17 = t12*t6 - t14*t2
    t18 = -t1 - y1
    t19 = -t3 - z1
    t20 = -t5 - y1
    t21 = -t7 - z1
    t22 = -t11 - x1
    t23 = -t13 - x1
    J = t0*t9 + t10*t15 + t16*t17
    b0 = -t18*t19 + t20*t21
    b1 = t9
    b2 = -t10*t4 + t16*t6
    b3 = t10*t8 - t16*t2
    c0 = t19*t22 - t21*t23
    c1 = t15
    c2 = t0*t4 - t14*t16
    c3 = -t0*t8 + t12*t16
    d0 = t18*t23 - t20*t22
    d1 = t17
    d2 = -t0*t6 + t10*t14
    d3 = t0*t2 - t10*t12
    scale = 1/J
    return (
        (1/6)*J,
        b0*scale,
        c0*scale,
        d0*scale,
        b1*scale,
        c1*scale,
        d1*scale,
        b2*scale,
        c2*scale,
        d2*scale,
        b3*scale,
        c3*scale,
        d3*scale,
    )


@inline
def stiffness_block(gxx: float, gxy: float, gxz: float, gyx: float, gyy: float, gyz: float, gzx: float, gzy: float, gzz: float, lame: float, shear: float) -> tuple[float, ...]:
    """∫ Baᵀ D Bb dV by rows, from gij = ∫ dNa/di dNb/dj dV and Lamé's constants."""
    return (
        gxx*(lame + 2*shear) + shear*(gyy + gzz),
        gxy*lame + gyx*shear,
        gxz*lame + gzx*shear,
        gxy*shear + gyx*lame,
        gyy*(lame + 2*shear) + shear*(gxx + gzz),
        gyz*lame + gzy*shear,
        gxz*shear + gzx*lame,
        gyz*shear + gzy*lame,
        gzz*(lame + 2*shear) + shear*(gxx + gyy),
    )
