"""No load may fall between the frames of a picture."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from PIL import Image
from pytest import approx

import femrigid as fr
from femrigid.results import envelopes, geometry, series, style
from femrigid.results.envelopes import Peak
from femrigid.results.quantities import TENSION
from femrigid.results.state import Record
from tests.results import made

STORED = Path(__file__).parents[1] / "stored" / "format1"


def chart_of(result, title, **options):
    pyplot.close(figure := result.plot(**options))
    return next(axes for axes in figure.axes if axes.get_title("left") == title)


def test_the_slack_drop_shows_its_snap_although_no_frame_has_it(tmp_path):
    model, rope = fr.Model(gravity=(0, 0, -9.81)), fr.Cable(1e4, 1e-6, axial_damping=0)
    model.add(fr.Tether(rope, (0, 0, 0), fr.PointMass(1, (0, 0, -0.5)), length=1, segments=1))
    run = fr.simulate(model, 0.5, save_every=0.25, output=tmp_path / "drop.h5")
    (line,) = envelopes.of_lines(run, TENSION)
    # It falls 0.5 m, and then takes a little over a quarter period to stop.
    when = np.sqrt(1 / 9.81) + (np.pi / 2 + np.arctan(0.0981 / np.sqrt(9.81))) / 100
    assert line.peak == (approx(323.17, rel=0.005), 0, 2, approx(when, abs=2e-3))
    assert not line.curves[0].values.any() and line.untimed is None
    assert_allclose(line.spikes.T, [(0.5, 0, 323.17)], rtol=0.005)


@pytest.mark.parametrize("block", [2**19, 30], ids=["whole", "in blocks"])
def test_a_window_has_the_steps_between_its_frames_and_no_other(block, monkeypatch):
    monkeypatch.setattr(series, "_BLOCK", block)
    windows = range(9), range(5, 7), range(6, 9), range(6)
    lines = [envelopes.of_lines(made.snapping(), TENSION, frames)[0] for frames in windows]
    peaks = (20e3, 1, 6, 0.7), (20e3, 1, 1, 0.7), (1308, 3, 2, 1.0), (1305, 3, 5, 0.625)
    assert [(line.peak, line.untimed) for line in lines] == [(peak, None) for peak in peaks]


@pytest.mark.parametrize(("count", "picture"), [(2, 1), (5, 3), (9, 6), (65, 45)])
def test_a_peak_colours_the_first_picture_after_it_and_no_other(count, picture):
    run = made.snapping()
    colours = envelopes.painted(run, "port", TENSION, series.snapshots(run, count))
    assert np.argwhere(colours > 1400).tolist() == [[picture, 1]] and colours.max() == 20e3


def test_a_segment_that_is_drawn_in_pieces_has_its_peak_in_each():
    run = made.snapping()
    states = series.snapshots(run, 2)
    for state in states:
        tension = state["port"].tension[segments := [0, 1, 1, 2, 3]]
        state.records["port"] = Record("line", {"tension": tension}, {"drawn_segments": segments})
    assert envelopes.painted(run, "port", TENSION, states)[1].tolist() == [
        1008,
        2e4,
        2e4,
        1208,
        1308,
    ]


def test_thinning_keeps_the_greatest_peak_of_a_long_run():
    time, values = np.arange(50_000.0), np.ones((50_000, 1))
    peaks = np.random.default_rng(0).uniform(1, 2, values.shape)
    peaks[31_415] = 9
    line = envelopes.envelope("", [envelopes.Samples(time, values, peaks, time - 0.5)], among=500)
    assert line.spikes.shape[1] < 210 and [31_415, 1, 9] in line.spikes.T.tolist()


def test_compression_is_a_load_too():
    run = made.fan(1)
    run["leg 0"].tension[1, 2] = -50
    (line,) = envelopes.of_lines(run, TENSION)
    assert line.peak == Peak(-50, 2, 1, 1.0) and envelopes.value_range([line]) == (-50, 10)
    assert [curve.values.tolist() for curve in line.curves] == [[10, 10, 10], [10, -50, 10]]
    colours = style.load_colours(-30, 10)
    assert (colours[0], colours[24]) == (style.COMPRESSION[0], style.TENSION[0])


def test_a_run_that_0_1_stored_shows_its_peak_without_a_time():
    run = fr.load_result(STORED / "mooring.h5")
    lines = envelopes.of_lines(run, TENSION)
    assert any(line.untimed for line in lines)
    for line in lines:
        assert line.high == approx(run[line.name].peak_tension.max(), rel=1e-6)
        assert line.peak.value == run[line.name].tension.max()


def test_the_plot_has_the_peaks_in_its_chart_and_its_colour_scale():
    chart = chart_of(made.snapping(), "Greatest tension, kN", color="tension")
    stems = [stem for stems in chart.collections for stem in stems.get_segments()]
    assert_allclose(stems, [[(0.75, 1.306), (0.75, 20)], [(0.375, 2.303), (0.375, 7)]])
    assert chart.get_ylim()[1] > 20 and chart.get_title("right") == "peak 20 at 0.7 s"
    assert chart.figure.axes[0].child_axes[0].get_xlim() == (0, 20)


def test_the_plot_dashes_a_peak_whose_time_is_unknown():
    chart = chart_of(made.snapping(timed=False), "Greatest tension, kN")
    assert [line.get_ydata()[0] for line in chart.lines if line.get_ls() == "--"] == [20, 7]
    assert chart.get_ylim()[1] > 20 and chart.get_title("right") == "peak 20, time unknown"


def test_one_picture_of_the_animation_has_the_colour_of_the_peak(tmp_path):
    top, counts = np.array([*bytes.fromhex(style.TENSION[-1][1:])]), []
    with Image.open(made.snapping().animate(tmp_path / "a.gif", fps=2, speed=0.5)) as pictures:
        for picture in range(pictures.n_frames):
            pictures.seek(picture)
            scene = np.asarray(pictures.convert("RGB"), int)[70:, :580]
            counts.append((abs(scene - top).max(axis=2) < 25).sum())
    assert [count > 20 for count in counts] == [False, False, False, True, False]


def test_the_chart_draws_all_of_twelve_lines_and_names_the_most_loaded():
    chart = chart_of(made.fan(12), "Greatest tension, N")
    assert [line.get_ydata()[0] for line in chart.lines[:12]] == [*range(10, 130, 10)]
    assert [to_hex(line.get_color()) for line in chart.lines[:4]] == [style.OTHERS] * 4
    names = [text.get_text() for text in chart.get_legend().get_texts()]
    assert names == [*(f"leg {n}" for n in range(4, 12)), "4 more"]


def test_two_satellites_with_no_line_are_followed():
    run = made.satellites(lambda time: 100)
    assert geometry.span(geometry.framing(series.snapshots(run, 7)).box) == approx(110, rel=0.01)


@pytest.mark.parametrize(
    ("times", "decimals"),
    [
        (np.arange(9) / 8, 3),
        (np.arange(3000) * 0.1, 1),
        (np.arange(5) * 10.0, 0),
        (np.arange(5) * 2.5e-7, 8),
        (1e5 + np.arange(5) / 64, 6),
        (np.array([0, 1, 2, 2.0625]), 4),
        (np.arange(4) / 3, 6),
        (np.array([0.0]), 0),
        (np.array([12.375]), 3),
    ],
)
def test_a_clock_has_the_decimals_that_its_times_need(times, decimals):
    assert series.decimals(times, 5) == decimals
