import shutil
import subprocess

import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from PIL import Image

import femrigid as fr
from femrigid.results import geometry, series
from femrigid.results.plotting.raster import Camera, Raster
from tests.results import made


def painted(axes):
    """The width and height, in m, of what is drawn in some axes."""
    (image,) = axes.images
    opaque, (left, right, low, high) = image.get_array()[..., 3] > 127, image.get_extent()
    pixel = (right - left) / opaque.shape[1], (high - low) / opaque.shape[0]
    return np.array([opaque.any(axis=0).sum(), opaque.any(axis=1).sum()]) * pixel


def yellow(picture):
    red, green, blue = np.asarray(picture.convert("RGB"), int).T
    return ((red > 140) & (green > 0.65 * red) & (blue < 0.4 * green)).T


def test_a_body_is_drawn_at_its_true_size_on_equal_axes(tmp_path):
    box = made.body(np.zeros((1, 3)), np.array([[1.0, 0, 0, 0]]), (3, 0.2, 1))
    axes = made.result_of({"box": box}, np.zeros(1)).plot(tmp_path / "box.png").axes[0]
    assert_allclose(painted(axes), (3, 1), atol=0.01)
    origin, corner = axes.transData.transform([(0, 0), (1, 1)])
    assert (corner - origin)[0] == pytest.approx((corner - origin)[1])


def test_the_nearer_surface_hides_the_farther_whatever_the_order():
    cube = geometry.Surface(*fr.Mesh.box((1, 1, 1)).surface())
    near = cube._replace(vertices=cube.vertices - (0, 2, 0))
    for order in 1, -1:
        raster = Raster(Camera(-90, 0), np.zeros(3), 10, (20, 20))
        for surface, colour in [(near, (1, 0, 0)), (cube, (0, 0, 1))][::order]:
            raster.solid(surface, colour)
        red, _, blue, alpha = raster.image()[10, 10]
        assert red > 200 and blue < 20 and alpha == 255


def test_the_charts_show_the_greatest_tension_and_the_energies():
    figure = made.harbour().plot()
    pyplot.close(figure)
    charts = {axes.get_title("left"): axes.lines for axes in figure.axes}
    assert_allclose(charts["Greatest tension, N"][0].get_ydata(), [5, 105, 205, 305, 405])
    kinetic, potential, total = (line.get_ydata() for line in charts["Energy, J"])
    assert_allclose([kinetic[-1], potential[-1], total[-1]], [4, -4, 0])


def test_half_a_metre_of_body_on_twenty_of_line_fills_its_close_up(tmp_path):
    time = np.linspace(0, 1, 11)
    path = 20 * np.column_stack([np.sin(time), 0 * time, -np.cos(time)])
    box = made.body(path, fr.spatial.exponential_map(path / 10), (0.5, 0.4, 0.3), mass=1)
    rope = made.line(np.zeros(3), path)
    rope.tension[:] = 0
    animation = made.result_of({"box": box, "rope": rope}, time).animate(tmp_path / "a.gif", fps=2)
    with Image.open(animation) as pictures:
        assert (pictures.n_frames, pictures.info["duration"]) == (7, 500)
        first = yellow(pictures)
        pictures.seek(6)
        last = yellow(pictures)
    assert first[:, 620:].sum() > 10_000 and last[:, 620:].sum() > 10_000
    assert np.nonzero(last[60:, :600])[1].mean() > np.nonzero(first[60:, :600])[1].mean() + 200


def test_a_body_without_a_mesh_is_the_box_of_its_inertia():
    sides, turn = np.array([3.0, 2, 1]), fr.spatial.exponential_map([0.3, 0.5, 0.1])
    inertia = np.diag((sides @ sides - sides**2) * 7 / 12)
    body = made.body(np.array([5.0, 6, 7]), turn, mass=7.0, inertia=inertia)
    vertices, triangles = geometry.surface(body)
    assert_allclose(
        abs((vertices - body.position) @ fr.spatial.rotation_matrix(turn)), [sides / 2] * 8
    )
    assert np.linalg.det(vertices[triangles]).sum() / 6 == pytest.approx(6)


def test_stowed_cable_is_left_out():
    nodes, tension = geometry.paid_out(made.harbour().at(0)["hoist"])
    assert len(nodes) == 5 and tension.tolist() == [2, 3, 4, 5]


def test_a_tether_that_travels_far_is_followed():
    time = np.linspace(0, 1000, 20)
    path = 7e6 * np.column_stack([np.cos(time / 1e3), np.sin(time / 1e3), 0 * time])
    result = made.result_of({"tether": made.line(path, path + np.array([10, 0, 0]))}, time)
    result["tether"].velocities[:] = np.cross((0, 0, 1e-3), path)[:, None]
    assert geometry.span(geometry.framing(series.snapshots(result, 5)).box) == pytest.approx(11)


def test_thinning_a_long_history_keeps_a_spike_of_one_frame():
    values = np.zeros(100_003)
    values[[777, 100_001]] = 9, -4
    thin = series.curve("", np.arange(len(values)), values)
    assert len(thin.time) < 4100
    assert (thin.time[thin.values.argmax()], thin.time[thin.values.argmin()]) == (777, 100_001)


@pytest.mark.parametrize("make", [made.harbour, made.awkward, lambda: made.harbour(1)])
def test_every_kind_and_name_can_be_drawn(make, tmp_path):
    make().plot(tmp_path / "new folder" / "a.svg")
    with Image.open(make().animate(tmp_path / "a.gif", fps=1)) as animation:
        assert len(animation.getcolors()) > 30
    assert b"<svg" in (tmp_path / "new folder" / "a.svg").read_bytes()


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
def test_an_mp4_lasts_as_long_as_the_speed_says(tmp_path):
    animation = made.harbour().animate(tmp_path / "-a: b.mp4", fps=5, speed=2)
    ask = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0"]
    assert float(subprocess.check_output([*ask, animation])) == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.animate("a.avi"), "End it in .gif"),
        (lambda r: r.animate("a.gif", speed=1e-4), "the limit is 3,000"),
        (lambda r: r.animate("a.gif", fps=0), "fps is 0"),
        (lambda r: r.plot("a.docx"), "End it in .png"),
        (lambda r: r.plot(7), "Give a path"),
    ],
)
def test_bad_requests_write_nothing(call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(fr.ModelError, match=message):
        call(made.harbour())
    assert not list(tmp_path.iterdir())


def test_lines_are_coloured_by_curvature_or_torque(tmp_path):
    model, cable = fr.Model(gravity=(0, 0, 0)), fr.Cable(1e6, 1, ei=20, gj=15)
    model.add(fr.Rod(cable, fr.Clamp((0, 0, 0)), fr.Clamp((2, 0, 0)), twist=-2))
    model.add(fr.Spring((0, 1, 0), (1, 1, 0), 5))
    model.add(
        fr.Tether(fr.Cable(1e3, 1), (0, 2, 0), path=[(0, 2, 0), (1, 2, 0), (1, 3, 0)], segments=2)
    )
    result = fr.simulate(model, 0.1, save_every=0.05)
    for color, unit, expected in (
        ("torque", "N·m", [-15, 0, 0]),
        ("curvature", "1/m", [0, 0, np.pi / 2]),
    ):
        figure = result.plot(tmp_path / "a.png", color=color)
        (chart,) = (x for x in figure.axes if x.get_title("left") == f"Greatest {color}, {unit}")
        *curves, _ = chart.lines  # the last is the ring on the peak
        assert [line.get_ydata()[-1] for line in curves] == pytest.approx(expected, abs=1e-6)
    assert result.animate(tmp_path / "a.gif", fps=1, color="torque").exists()
    with pytest.raises(fr.ModelError, match=r"plot: color is 'red'. Give 'time' or 'tension' or"):
        result.plot(color="red")
