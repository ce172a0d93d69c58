"""Results made by hand, whose every number is known."""

import numpy as np

import femrigid as fr
from femrigid.results.history import Stats
from femrigid.results.state import Energy, Record

AWKWARD = [
    "a/b",
    ".",
    "..",
    "a%2Fb",
    '</script><img src=x onerror="window.broken=1">',
    "<b>&amp;</b> ]]> <!-- %{y}",
    "=SUM(1,2)\"; 'x'",
    "two\nlines\r\ttab",
    "nul\0bell\a",
    "_$\\frac{$",
    "Träger 係留 🚢",
    "Line",
    "line",
    "long" * 100,
]
LONG_NAME = "the forward leg, " + "of studless chain and polyester rope, " * 2 + "to its end"


def result_of(records, time):
    energy = Energy(time**2, 5 - time**2, 0 * time)
    return fr.Result(time, records, energy, Stats("implicit", "made up", 4, 3, 2, 1), {})


def line(start, end, segments=4, **fields):
    """A straight line between ends `(frames, 3)`. Segment j of frame k has 100 k + j newtons."""
    nodes = np.linspace(*np.broadcast_arrays(start, end), segments + 1, axis=1)
    tension = 100.0 * np.arange(len(nodes))[:, None] + np.arange(segments)
    fields = {"nodes": nodes, "velocities": 2 * nodes, "tension": tension, **fields}
    return Record("line", fields, {"diameter": 0.01, "peak_tension": tension.max(axis=0) + 1})


def body(position, orientation, size=None, **constants):
    if size is not None:
        constants["vertices"], constants["triangles"] = fr.Mesh.box(size).surface()
    fields = {
        "position": position,
        "velocity": 0 * position + (1, 0, 0),
        "orientation": orientation,
        "angular_velocity": 0 * position,
        "center_of_mass": position,
    }
    return Record("body", fields, constants)


def harbour(frames=5):
    """One of every kind over 2 s. The box goes from x = 4 to 6 m, and turns 90° about z."""
    time = np.linspace(0, 2, frames)
    path = np.outer(time, (1, 0, 0)) + np.array([4, 3, -6])
    turn = fr.spatial.exponential_map(np.outer(time, (0, 0, np.pi / 4)))
    top, buoy = np.array([0.0, 0, 2]), 0 * path + (-3, 5, 0)
    hoist = line(top, path, segments=6, stowed=0 * time + 2)
    hoist.nodes[:, :2], hoist.nodes[:, 2:] = top, np.linspace(top, path, 5, axis=1)
    hoist.tension[:, :2] = 0
    vertices, triangles = fr.Mesh.box((2, 2, 2)).surface()
    waves = np.array([[0.5, 0.6, 0.0, 2.0, 0.0], [0.2, 0.0, 0.9, 3.0, 1.0]])
    spring = {"nodes": np.stack([buoy, buoy - (0, 0, 10)], axis=1), "tension": 10 * time - 5}
    records = {
        "box": body(path, turn, (1.2, 0.8, 0.4), mass=3.0, inertia=np.eye(3)),
        "hoist": hoist,
        "buoy": Record("point", {"position": buoy, "velocity": 0 * buoy}, {"radius": 0.4}),
        "spring": Record("strut", spring, {}),
        "sea": Record("water", {}, {"surface": 0.0, "waves": waves, "ramp": 1.0}),
        "bed": Record("floor", {}, {"height": -10.0}),
        "rock": Record(
            "obstacle", {}, {"vertices": np.add(vertices, (3, 0, -9)), "triangles": triangles}
        ),
        "new": Record(
            "novelty",
            {"grid": np.ones((frames, 2, 5)), "none": np.ones((frames, 0))},
            {"note": "é"},
        ),
    }
    return result_of(records, time)


def snapping(timed=True):
    """Three lines of four segments under water, in 9 frames that are 0.125 s apart.

    In frames, segment j of line n has 1000 (n + 1) + 100 j + the frame's number newtons. Between
    them, segment 1 of "port" has 20 kN at 0.7 s, and segment 2 of "aft" 7 kN at 0.3 s. Without
    `timed`, only `peak_tension` says so, as in the runs that 0.1 stored.
    """
    time = np.arange(9) / 8
    records = {
        "sea": Record("water", {}, {"surface": 0.0}),
        "bed": Record("floor", {}, {"height": -10.0}),
    }
    anchors = {"port": (-12, -6, -10), "aft": (10, 10, -10), LONG_NAME: (9, -11, -10)}
    snaps = {"port": (6, 1, 20e3, 0.7), "aft": (3, 2, 7e3, 0.3)}
    for n, (name, anchor) in enumerate(anchors.items()):
        tension = 1000.0 * (n + 1) + 100 * np.arange(4) + np.arange(9)[:, None]
        peaks, when = tension.copy(), time.copy()
        if name in snaps:
            frame, segment, peaks[frame, segment], when[frame] = snaps[name]
        between = {"interval_peak_tension": peaks, "interval_peak_tension_time": when}
        top = np.outer(time, (0.1, 0, 0))
        records[name] = line(np.array(anchor), top, tension=tension, **(between if timed else {}))
        records[name].constants["peak_tension"] = peaks.max(axis=0)
        records[name].velocities[:] = 0
    return result_of(records, time)


def fan(count):
    """Lines whose tension is 10 (n + 1) N, and so more in each than in the one before."""
    time, turns = np.arange(3.0), np.linspace(0, 6, count)
    ends = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns - 1])
    records = {f"leg {n}": line(np.zeros((3, 3)), end) for n, end in enumerate(ends)}
    for n, record in enumerate(records.values()):
        record.tension[:] = record.peak_tension[:] = 10 * (n + 1)
    return result_of(records, time)


def satellites(gap):
    """Two points on one orbit, `gap(t)` m apart, with no line."""
    time, records = np.linspace(0, 3000, 7), {}
    for name, ahead in ("chaser", 0), ("target", gap(time)):
        angle = time / 1e3 + ahead / 7e6
        path = 7e6 * np.column_stack([np.cos(angle), np.sin(angle), 0 * time])
        fields = {"position": path, "velocity": np.cross((0, 0, 1e-3), path)}
        records[name] = Record("point", fields, {})
    return result_of(records, time)


def awkward():
    time = np.arange(3.0)
    ends = {name: np.outer(time + 1, (1, 0, k)) for k, name in enumerate(AWKWARD)}
    return result_of({name: line(np.zeros(3), end) for name, end in ends.items()}, time)


def pendulum(segments=8, mass=2.0):
    model = fr.Model()
    bob = fr.RigidBody.from_mesh(
        fr.Mesh.box((0.3, 0.2, 0.1)), mass=mass, position=(2, 0, -1), name="bob"
    )
    rope = fr.Cable(ea=2e4, mass_per_length=0.1, axial_damping=5)
    model.add(fr.Tether(rope, (0, 0, 0), bob.point((0, 0.1, 0.05)), segments=segments, name="rope"))
    return model


def assert_same(found, expected):
    """Bit for bit."""
    assert list(found) == list(expected)
    assert (found.stats, found.events) == (expected.stats, expected.events)
    np.testing.assert_array_equal(found.time, expected.time)
    np.testing.assert_array_equal(tuple(found.energy), tuple(expected.energy))
    for name, record in expected.records.items():
        assert (found[name].kind, dir(found[name])) == (record.kind, dir(record))
        for field in *record.fields, *record.constants:
            np.testing.assert_array_equal(getattr(found[name], field), getattr(record, field))
