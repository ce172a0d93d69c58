"""Pictures and exports show sheaves, and the rope on them."""

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.results import geometry, series
from tests.browsers import DESKTOP
from tests.components.sheaves.rigs import OVER, UNDER, rigged, rope
from tests.results.export.viewing import READY, scrub


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """A stored run: a sheave on a body that yaws, a bollard with a turn more, and an eyelet."""
    boat = fr.DrivenBody((0, 0, 0), angles=(0, 0, 0.1 * fr.t**2))
    sheaves = (
        fr.Sheave(boat.point((0, 0, 0)), 0.5, OVER, name="block"),
        fr.Sheave((2, 0, -2), 0.4, UNDER, turns=1, name="bollard"),
        fr.Sheave((4, 0, 0), name="eyelet"),
    )
    model = rigged(
        rope(0.1), fr.PointMass(10, (-0.5, 0, -3)), fr.PointMass(12, (4, 0, -3)), *sheaves
    )
    run = fr.simulate(model, 1, save_every=0.25)
    return fr.load_result(run.save(tmp_path_factory.mktemp("wraps") / "run.h5"))


def test_each_wrap_is_an_arc_on_its_sheave_also_between_frames(result):
    for state in series.snapshots(result, 4):
        line, true = state["line"], result.at(state.time)
        chords = np.linalg.norm(np.diff(line.nodes, axis=0), axis=1)
        assert chords.sum() == approx(true["line"].length, rel=5e-3)
        assert_allclose(line.tension, true["line"].tension[line.drawn_segments])
        for sheave in true["block"], true["bollard"]:
            on = np.append(line.drawn_segments == sheave.meets, False)
            arms = line.nodes[on] - sheave.position
            assert_allclose(np.linalg.norm(arms, axis=1), sheave.radius, rtol=2e-3)
            assert_allclose(arms @ sheave.axis, 0, atol=2e-3)


def test_the_rope_on_a_wrap_moves_with_the_rim(result):
    line, sheave = series.snapshots(result, 2)[1]["line"], result.at(1)["bollard"]
    on = np.append(line.drawn_segments == sheave.meets, False)
    rim = np.cross(sheave.spin * sheave.axis, line.nodes[on] - sheave.position)
    assert abs(sheave.speed) > 0.5
    assert_allclose(line.velocities[on], rim, atol=0.02 * abs(sheave.speed))


def test_a_sheave_is_a_closed_disc_across_its_axis(result):
    state, sheave = series.snapshots(result, 2)[1], result.at(1)["block"]
    vertices, triangles = geometry.surface(state["block"])
    assert abs(vertices @ sheave.axis).max() == approx(0.05)
    volume = np.linalg.det(vertices[triangles] + 3).sum() / 6
    assert 0.7 < volume / (np.pi * 0.5**2 * 0.1) < 0.85
    assert state["eyelet"].kind == "point"


def test_paraview_has_the_discs_and_the_arcs(result, tmp_path):
    result.to_paraview(tmp_path)
    pieces = [meshio.read(path) for path in (tmp_path / "result_pieces").glob("*_000004.vtu")]
    (line,) = [piece for piece in pieces if "line" in piece.cells_dict]
    assert np.median(np.sort(line.point_data["curvature"])[-40:]) == approx(1 / 0.4, rel=0.01)
    assert sum("triangle" in piece.cells_dict for piece in pieces) == 2


def test_a_plot_fills_the_sheaves(result, tmp_path):
    image = result.plot(tmp_path / "plot.png").axes[0].images[0]
    (left, right, low, high), pixels = image.get_extent(), image.get_array()

    def is_drawn(x, z):
        row, column = (z - low) / (high - low), (x - left) / (right - left)
        return pixels[int(row * len(pixels)), int(column * pixels.shape[1]), 3] > 0

    assert is_drawn(0.2, 0.2) and is_drawn(2.2, -2.2) and not is_drawn(2, -3)


def test_the_viewer_has_them_too(result, visit, tmp_path):
    page = visit(result.to_html(tmp_path / "run.html"), DESKTOP, READY)
    scrub(page, 4)
    traces = page.evaluate(
        "scene.data.map(t => [t.type, t.mode, Array.from(t.x ?? []), Array.from(t.z ?? [])])"
    )

    def near_bollard(kind, mode, radius):
        found = [np.array(x[2:], float) for x in traces if x[:2] == [kind, mode]]
        return sum(np.count_nonzero(abs(np.hypot(x - 2, z + 2) - radius) < 1e-3) for x, z in found)

    assert near_bollard("scatter3d", "lines", 0.4) > 48
    assert near_bollard("mesh3d", None, 0.92 * 0.4) >= 64
