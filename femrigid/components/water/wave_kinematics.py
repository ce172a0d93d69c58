"""Linear waves, summed four at a time.

All is in the sea's own axes, with x along the heading of its longest wave and z up from the still
level. A long-crested sea then has no terms in y.
"""

import math
from typing import Any

import numpy as np

from femrigid._numba.elementary import cosine_and_sine, decay
from femrigid._numba.jit import inline, routine
from femrigid._numba.lanes import lane_sum
from femrigid._numba.simd import Mat, Vec, mat, vec, vec4, zero
from femrigid._numba.structs import Mats, Struct, VecRows, aligned

_FAINT = 1e-5  # of the speed at the surface: waves that add less at a depth are left out there
_DEAD = 16.0  # factors of e, beyond which a wave does not feel the bed
_INTERVAL = 0.2, 0.8  # rad of the highest wave and of the shortest
_GENTLE_RAMP = 20  # intervals

# The columns of `Sea.waves`. OMEGA is at a fixed point, and σ = ω - k·current is the intrinsic
# frequency. SPEED is a σ / (1 - exp(-2 k depth)), and CELERITY σ / k. A ramp's angle starts at
# RAMP_START and rises to π. Below CUTOFF, neither these waves nor shorter ones count.
AMPLITUDE, K, OMEGA, PHASE, SPEED, CELERITY, KX, KY, COS, SIN = range(10)
RAMP_START, RAMP_RATE, CUTOFF = range(10, 13)


class Sea(Struct):
    """Waves in order of wave number. Places are measured from the system's reference."""

    waves: VecRows  # a row for each four
    axes: Mats  # (1,): from its own axes to the world's
    short_crested: int  # whether any wave has another heading than x
    depth: float  # infinite in deep water
    ramp: float  # s, the longest
    crest: float  # m: the surface is never farther from its still level
    current_x: float  # m/s, of the current that carries the waves
    current_y: float
    superposed: int  # whether all terms of second order in the flow are left out
    # From the time `settled` on, a cubic through instants this far apart follows the waves.
    interval: float
    settled: float

    @classmethod
    def of(
        cls, waves: np.ndarray, ramps: np.ndarray, depth: float, current: Any, superposed: bool
    ) -> "Sea":
        """From rows of amplitude, kx, ky, angular frequency and phase, in world axes."""
        sea = cls(depth=depth, superposed=superposed, axes=[np.eye(3, 4)])
        if not len(waves):
            return sea
        order = np.argsort(np.hypot(waves[:, 1], waves[:, 2]), kind="stable")
        table = np.pad(
            np.column_stack([waves, ramps])[order], ((0, -len(waves) % 4), (0, 0)), "edge"
        )
        table[len(waves) :, 0] = 0.0
        amplitude, *_, omega, phase, ramp = table.T
        k = np.hypot(table[:, 1], table[:, 2])
        cos, sin = table[0, 1:3] / k[0]
        sea.axes[0, :2, :2] = turn = np.array([(cos, sin), (-sin, cos)])
        kx, ky = turn @ table[:, 1:3].T
        sea.current_x, sea.current_y = turn @ current[:2]
        intrinsic = omega - table[:, 1:3] @ current[:2]
        speed = -amplitude / np.expm1(-2 * k * depth) * intrinsic
        rest = np.cumsum(speed[::-1])[::-1] + 1e-300
        columns = [amplitude, k, omega, phase, speed, intrinsic / k, kx, ky, kx / k, ky / k]
        columns += [np.pi * (ramp == 0), np.pi / np.where(ramp, ramp, np.inf)]
        columns += [np.log(_FAINT * np.linalg.norm(amplitude * intrinsic) / rest) / k]
        sea.waves = aligned(len(table) // 4, len(columns), 4)
        sea.waves[:] = np.column_stack(columns).reshape(-1, 4, len(columns)).mT
        sea.set(short_crested=bool((abs(ky) > 1e-12 * k).any()), crest=amplitude.sum())
        sea.ramp = ramp.max()
        sea.interval = min(_INTERVAL / np.array([omega[amplitude.argmax()], omega.max()]))
        abrupt = ramp[(ramp > 0) & (ramp < _GENTLE_RAMP * sea.interval)]
        sea.settled = abrupt.max(initial=-np.inf) + 2 * sea.interval
        return sea

    def length(self, of_highest: float, of_shortest: float) -> float:
        """m: the shorter of these phases, in rad, of the highest wave and of the shortest."""
        if not len(self.waves):
            return math.inf
        amplitude, k = self.waves[:, AMPLITUDE].ravel(), self.waves[:, K].ravel()
        return min(of_highest / k[amplitude.argmax()], of_shortest / k.max())


@inline
def growth(start: Vec, rate: Vec, time: float) -> tuple[Vec, Vec]:
    """The fraction of their height that four waves have reached, and its rate."""
    cosine, sine = cosine_and_sine(min(start + rate * max(time, 0.0), math.pi))
    return 0.5 - 0.5 * cosine, 0.5 * rate * sine


@inline
def _phasor(sea: Sea, j: int, place: Vec, time: float, growing: bool) -> tuple[Vec, Vec]:
    wave = sea.waves[j]
    angle = wave[KX] * place[0] + wave[KY] * place[1] + (wave[PHASE] - wave[OMEGA] * time)
    cosine, sine = cosine_and_sine(angle)
    if time >= sea.ramp or sea.ramp == 0.0:
        return cosine, sine
    grown, rate = growth(wave[RAMP_START], wave[RAMP_RATE], time)
    factor = rate if growing else grown
    return factor * cosine, factor * sine


@inline
def instants(sea: Sea, time: float) -> tuple[int, Vec]:
    """The first of the four multiples of `interval` about a time, and their Lagrange weights."""
    before = math.floor(time / sea.interval)
    x = time / sea.interval - before
    outer, inner = x * (x - 1.0) / 6, (x + 1.0) * (x - 2.0) / 2
    return before - 1, vec4(outer * (2.0 - x), inner * (x - 1.0), -inner * x, outer * (x + 1.0))


@inline
def _sums(x: Vec, y: Vec, z: Vec) -> Vec:
    return vec(lane_sum(x), lane_sum(y), lane_sum(z))


@inline
def _harmonic(of_x: Vec, of_y: Vec) -> Mat:
    """The gradient of a field with neither curl nor divergence, from its first two columns."""
    return mat(of_x, of_y, vec(of_x[2], of_y[2], -of_x[0] - of_y[1]))


@routine
def elevation(sea: Sea, place: Vec, time: float) -> tuple[Vec, Vec]:
    """The surface's (height, d/dx, d/dy), and its curvatures (xx, xy, yy)."""
    height = x = y = xx = xy = yy = zero()
    for j in range(len(sea.waves)):
        wave = sea.waves[j]
        cosine, sine = _phasor(sea, j, place, time, False)
        cosine, sine, kx, ky = wave[AMPLITUDE] * cosine, wave[AMPLITUDE] * sine, wave[KX], wave[KY]
        height, x, xx = height + cosine, x - kx * sine, xx - kx * (kx * cosine)
        y, xy, yy = y - ky * sine, xy - ky * (kx * cosine), yy - ky * (ky * cosine)
    return _sums(height, x, y), _sums(xx, xy, yy)


@routine
def kinematics(
    sea: Sea, place: Vec, time: float, growing: bool
) -> tuple[Vec, Mat, Vec, Mat, Mat, Mat, float]:
    """The waves at a place between the bed and the still level.

    Gives the velocity and its gradient; the rates of both at a fixed point, less what a ramp adds;
    the gradient's derivatives by x and by y; and the linear pressure over density. With `growing`,
    which needs a ramp under way, the first two are what that adds to the rates.
    """
    # Each sum is named for the derivative of the potential that it is.
    x = z = xx = xz = xt = zt = xxt = xzt = xxx = xxz = pressure = zero()
    y = xy = yy = yz = yt = xyt = yyt = yzt = xxy = xyy = yyy = xyz = yyz = zero()
    for j in range(len(sea.waves)):
        wave = sea.waves[j]
        if place[2] < wave[CUTOFF][0]:
            break
        k, kx, omega, speed = wave[K], wave[KX], wave[OMEGA], wave[SPEED]
        cosine, sine = _phasor(sea, j, place, time, growing)
        cosh = sinh = speed * decay(k * place[2])
        if k[0] * (place[2] + 2 * sea.depth) < _DEAD:
            mirrored = speed * decay(k * -(place[2] + 2 * sea.depth))
            cosh, sinh = cosh + mirrored, sinh - mirrored
        cc, cs, sc, ss = cosh * cosine, cosh * sine, sinh * cosine, sinh * sine
        u, lag = wave[COS] * cc, wave[COS] * cs
        x, z, xx, xz = x + u, z + ss, xx - kx * lag, xz + kx * sc
        xt, zt, pressure = xt + omega * lag, zt - omega * sc, pressure + wave[CELERITY] * cc
        ku, kw = kx * u, kx * ss
        xxt, xzt, xxx, xxz = xxt + omega * ku, xzt + omega * kw, xxx - kx * ku, xxz - kx * kw
        if sea.short_crested:
            ky, v, late = wave[KY], wave[SIN] * cc, wave[SIN] * cs
            y, xy, yy, yz = y + v, xy - ky * lag, yy - ky * late, yz + ky * sc
            ku, kv, kw = ky * u, ky * v, ky * ss
            yt, xyt = yt + omega * late, xyt + omega * ku
            yyt, yzt = yyt + omega * kv, yzt + omega * kw
            xxy, xyy, yyy = xxy - kx * ku, xyy - ky * ku, yyy - ky * kv
            xyz, yyz = xyz - kx * kw, yyz - ky * kw
    mixed = _sums(xxy, xyy, xyz)
    return (
        _sums(x, y, z),
        _harmonic(_sums(xx, xy, xz), _sums(xy, yy, yz)),
        _sums(xt, yt, zt),
        _harmonic(_sums(xxt, xyt, xzt), _sums(xyt, yyt, yzt)),
        _harmonic(_sums(xxx, xxy, xxz), mixed),
        _harmonic(mixed, _sums(xyy, yyy, yyz)),
        lane_sum(pressure),
    )


@inline
def gradient_along(by_x: Mat, by_y: Mat, way: Vec) -> Mat:
    """The derivative of the velocity's gradient along a vector, from those by x and by y."""
    return _harmonic(by_x @ way, by_y @ way)


@inline
def accelerated(sea: Sea, found: Any) -> tuple[Vec, Mat]:
    """From `kinematics`: the acceleration in the current that carries them, and its gradient."""
    velocity, gradient, rate, rate_gradient, by_x, by_y, _ = found
    if sea.superposed:
        return rate, rate_gradient
    total = velocity + vec(sea.current_x, sea.current_y, 0.0)
    rate_gradient += gradient_along(by_x, by_y, total) + gradient @ gradient
    return rate + gradient @ total, rate_gradient
