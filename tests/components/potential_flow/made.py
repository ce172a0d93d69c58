"""Data with a known transfer function, and the answers of the frequency domain."""

import numpy as np

import femrigid as fr
from femrigid.spatial import exponential_map, rigid_map, rotation_matrix

RHO, G = 1025, 9.80665
MASS, MOMENTS = 4.1e5, np.array([5e6, 8e6, 9e6])
CENTER, CENTER_OF_MASS = np.array([0.6, -0.4, -1.0]), np.array([0.2, 0.3, -1.5])
OMEGA, HEADINGS = np.arange(1, 41) / 10, np.radians(np.arange(0, 360, 30))
GYRATION = np.repeat([1, 4], 3)

LIMIT = MASS * np.diag([0.3, 0.6, 0.8, 3, 5, 4])
LIMIT[0, 4] = LIMIT[4, 0] = 0.4 * MASS
# The frequency, the damping ratio and the shape of each resonance of the water.
RESONANCES = [
    (1.3, 0.4, (0.7, 0, 0.1, 0, 0.4, 0)),
    (1.1, 0.5, (0, 0.8, 0, -0.3, 0, 0.2)),
    (0.9, 0.6, (0, 0, 0.7, 0.1, 0, 0)),
    (1.6, 0.3, (0, 0.1, 0, 0, 0.3, 0.6)),
]


def radiation(omega):
    """A + B / iω."""
    s, total = 1j * np.asarray(omega, float)[..., None, None], LIMIT
    for natural, ratio, shape in RESONANCES:
        strength = MASS * np.outer(shape * GYRATION, shape * GYRATION) * natural**2
        total = total + strength / (s**2 + 2 * ratio * natural * s + natural**2)
    return total


def excitation(omega, heading):
    omega, heading = (x[..., None] for x in np.broadcast_arrays(omega, heading))
    turns = np.arange(6)
    return MASS * GYRATION * (1 + 0.4 * np.cos(heading + turns)) * np.exp(1j * (turns - omega))


def drift(omega, heading):
    omega, heading = (x[..., None] for x in np.broadcast_arrays(omega, heading))
    return 1e4 * GYRATION * (omega - 0.9) * np.cos(heading + np.arange(6))


def stiffness():
    found = np.zeros((6, 6))
    found[2:5, 2:5] = RHO * G * np.array([(100, 20, -30), (20, 900, 50), (-30, 50, 1500)])
    return found


def data(**changes):
    periods, values, grid = 2 * np.pi / OMEGA, radiation(OMEGA), (OMEGA[:, None], HEADINGS)
    options = {
        "stiffness": stiffness(),
        "excitation": fr.Rao(periods, HEADINGS, excitation(*grid)),
        "center": CENTER,
        "volume": MASS / RHO,
        "center_of_buoyancy": (*CENTER_OF_MASS[:2], -2.0),
    }
    damping = -values.imag * OMEGA[:, None, None]
    return fr.HydroData(periods, values.real, damping, **(options | changes))


def drift_table():
    return fr.Rao(2 * np.pi / OMEGA, HEADINGS, drift(OMEGA[:, None], HEADINGS))


def body(**options):
    return fr.RigidBody(MASS, MOMENTS, **{"center_of_mass": CENTER_OF_MASS, **options}, name="hull")


def afloat(hull, found=None, waves=None, water=(), **options):
    model = fr.Model()
    model.add(fr.Water(waves=waves, **dict(water)))
    model.add(fr.PotentialFlow(hull, found or data(), name="flow", **options))
    return model


def own_matrices():
    """The body's mass matrix about `CENTER`, and the whole stiffness there."""
    lever, restoring = rigid_map(CENTER_OF_MASS - CENTER), stiffness()
    restoring[[3, 4], [3, 4]] -= MASS * G * (CENTER_OF_MASS - CENTER)[2]
    return MASS * lever.T @ lever + np.diag([0, 0, 0, *MOMENTS]), restoring


def motion(omega, heading):
    """Of `CENTER`, for each metre of amplitude."""
    mass, restoring = own_matrices()
    dynamic = restoring - omega**2 * (mass + radiation(omega).conj())
    return np.linalg.solve(dynamic, excitation(omega, heading))


def yawed(angle):
    return exponential_map((0, 0, angle))


def modal(record, point=(0, 0, 0), yaw=0.0):
    """`(frames, 6)`: a point's place and the body's small turn, along axes turned by `yaw`."""
    axes, rotation = rotation_matrix(yawed(yaw)), rotation_matrix(record.orientation)
    turn = axes.T @ rotation
    angles = (turn - turn.mT)[:, [2, 0, 1], [1, 2, 0]] / 2
    return np.hstack([(record.position + rotation @ point) @ axes, angles])


def harmonic(time, values, omega, periods=4):
    """The X of Re(X exp(-iωt)) over the last periods, beside any slow drift."""
    late = time >= time[-1] - periods * 2 * np.pi / omega
    t = time[late]
    columns = [np.cos(omega * t), np.sin(omega * t), *((t - t.mean()) ** k for k in range(3))]
    cosine, sine = np.linalg.lstsq(np.transpose(columns), values[late])[0][:2]
    return cosine + 1j * sine
