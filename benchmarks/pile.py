"""A rope lowered into a pile, beside MuJoCo: python -m benchmarks.pile."""

from functools import partial

import numpy as np

import femrigid as fr
from benchmarks.measure import Row, show, timed

DIAMETER, DENSITY, SEGMENT, FRICTION = 0.01, 0.1, 0.02, 0.5
DURATION, FRAME, ALLOWED = 5.0, 0.02, 1e-3
LIFT = 0.1  # m: the height of the rope's tip at the start, and of its top at the end


def top(t: np.ndarray, length: float) -> np.ndarray:
    """Where the rope is held: it circles and sinks, and stops dead when all of it is down."""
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


def mujoco_pile(step: float) -> np.ndarray:
    """The nodes at each frame. A flex of point masses is MuJoCo's fastest rope.

    Capsules tied by `connect` diverge or take over twice as long. Stiffer contacts overlap more.
    """
    import mujoco

    count = 200
    length = count * SEGMENT
    slides = "".join(f'<joint type="slide" axis="{axis}"/>' for axis in ("1 0 0", "0 1 0", "0 0 1"))
    nodes = "".join(
        f'<body name="{i}" pos="0.05 0 {length + LIFT - i * SEGMENT}">{slides}'
        f'<inertial pos="0 0 0" mass="{DENSITY * SEGMENT}" diaginertia="1e-6 1e-6 1e-6"/></body>'
        for i in range(1, count + 1)
    )
    touch = f'friction="{FRICTION} 0 0" solref="{2 * step} 1" solimp="0.95 0.99 0.001"'
    model = mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <size memory="50M"/>
      <option timestep="{step}" gravity="0 0 -9.81" jacobian="sparse" solver="Newton"
              iterations="20" tolerance="1e-6"/>
      <worldbody>
        <geom type="plane" size="1 1 1" pos="0 0 {-DIAMETER / 2}" {touch}/>
        <body name="0" mocap="true" pos="0.05 0 {length + LIFT}"/>{nodes}
      </worldbody>
      <deformable>
        <flex name="rope" dim="1" radius="{DIAMETER / 2}"
              body="{" ".join(map(str, range(count + 1)))}"
              element="{" ".join(f"{i} {i + 1}" for i in range(count))}">
          <contact selfcollide="auto" {touch}/>
        </flex>
      </deformable>
      <equality><flex flex="rope" solref="{2 * step} 1" solimp="0.999 0.999 0.001"/></equality>
    </mujoco>""")
    data, frames, stride = mujoco.MjData(model), [], round(FRAME / step)
    for k, place in enumerate(top(np.arange(1, round(DURATION / step) + 1) * step, length), 1):
        data.mocap_pos[0] = place
        mujoco.mj_step(model, data)
        if k % stride == 0:
            frames.append(data.xpos[1:].copy())
    return np.array(frames)


def rows() -> list[Row]:
    fr.simulate(pile(), 1e-3)
    seconds, result = timed(lambda: fr.simulate(pile(), DURATION, save_every=FRAME), 2)
    # The longest step that keeps the overlap.
    for steps_in_frame in range(16, 41, 4):
        peer_seconds, nodes = timed(partial(mujoco_pile, FRAME / steps_in_frame), 1)
        if (peer_error := deepest_overlap(nodes)) <= ALLOWED:
            break
    error = deepest_overlap(result["rope"].nodes)
    peer = f"MuJoCo, {1e3 * FRAME / steps_in_frame:.2g} ms"
    return [Row("pile", peer, seconds, peer_seconds, error, peer_error, ALLOWED, 5)]


def coil(segments: int) -> fr.Model:
    """Tight turns that lie on their side, so that a segment has as many neighbours in any coil."""
    angles = np.linspace(0, 2 * np.pi * 0.06 * segments, 10 * segments)
    path = np.column_stack([0.0102 * angles / (2 * np.pi), np.cos(angles), np.sin(angles)])
    path = path * (1, 0.053, 0.053) + (0, 0, 0.06)
    model = fr.Model(gravity=(0, 0, -9.81))
    model.add(fr.Floor(0, friction=FRICTION))
    cable = fr.Cable(1e5, DENSITY, axial_damping=50, diameter=DIAMETER)
    rope = fr.Tether(cable, fr.PointMass(0, path[0]), path=path, segments=segments)
    model.add(fr.Contact(rope, rope, friction=FRICTION))
    return model


def cost_of_a_step(model: fr.Model, duration: float) -> tuple[float, float]:
    """CPU seconds for each step that is tried, and for each Newton iteration."""
    seconds, result = timed(lambda: fr.simulate(model, duration, save_every=FRAME), 1)
    stats = result.stats
    return seconds / (stats.steps + stats.rejected_steps), seconds / stats.iterations


if __name__ == "__main__":
    show(rows())
    for segments in 200, 2000:
        for name, model, duration in (
            ("pile", pile(segments=segments), 1.5),
            ("coil", coil(segments), 0.1),
        ):
            step, iteration = cost_of_a_step(model, duration)
            costs = f"{1e3 * step:.2f} ms a step, {1e6 * iteration:.0f} µs an iteration"
            print(f"{name} of {segments} segments: {costs}")
