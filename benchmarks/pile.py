"""A rope lowered into a pile, beside MuJoCo: python -m benchmarks.pile."""

import numpy as np

import femrigid as fr

DIAMETER, DENSITY, SEGMENT, FRICTION = 0.01, 0.1, 0.02, 0.5
DURATION, FRAME = 5.0, 0.02
LIFT = 0.1  # m: the height of the rope's tip at the start, and of its top at the end


def top(t: np.ndarray, length: float) -> np.ndarray:
    """Where the rope is held: it circles and sinks, until all of it is down."""
    t = np.minimum(t, length)
    circle = 0.05 * np.exp(2j * np.pi * t)
    return np.stack([circle.real, circle.imag, length + LIFT - t], axis=-1)


def pile(kind: type = fr.Tether, segments: int = 200) -> fr.Model:
    length = segments * SEGMENT
    times = np.linspace(0, length, 2 * segments + 1)
    model = fr.Model(gravity=(0, 0, -9.81))
    model.add(fr.Floor(0, friction=FRICTION))
    cable = fr.Cable(1e5, DENSITY, axial_damping=50, diameter=DIAMETER)
    path = [(0.05, 0, length + LIFT), (0.05, 0, LIFT)]
    hand = fr.DrivenPoint(fr.Table(times, top(times, length)))
    rope = kind(cable, hand, path=path, segments=segments, name="rope")
    model.add(fr.Contact(rope, rope, friction=FRICTION, name="contact"))
    return model


def deepest_overlap(nodes: np.ndarray, others: np.ndarray | None = None) -> float:
    """Of a rope's capsules with each other, or with those of another rope, over frames; in m."""
    least = DIAMETER
    for first, second in zip(nodes, nodes if others is None else others, strict=True):
        u, v = np.diff(first, axis=0), np.diff(second, axis=0)
        near = np.linalg.norm(first[:-1, None] - second[:-1], axis=2) < (
            np.linalg.norm(u, axis=1)[:, None] + np.linalg.norm(v, axis=1) + DIAMETER
        )
        i, j = np.nonzero(np.triu(near, 2) if others is None else near)
        least = _distances(first[i] - second[j], u[i], v[j]).min(initial=least)
    return float(DIAMETER - least)


def _distances(offset: np.ndarray, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """The least length of offset + s u - t v, for s and t from 0 to 1."""
    uu, uv, vv = np.vecdot(u, u) + 1e-30, np.vecdot(u, v), np.vecdot(v, v) + 1e-30
    ou, ov = np.vecdot(offset, u), np.vecdot(offset, v)
    s = np.clip((uv * ov - vv * ou) / np.maximum(uu * vv - uv**2, 1e-30), 0, 1)
    t = np.clip((ov + s * uv) / vv, 0, 1)
    s = np.clip((t * uv - ou) / uu, 0, 1)
    return np.linalg.norm(offset + s[:, None] * u - t[:, None] * v, axis=1)
