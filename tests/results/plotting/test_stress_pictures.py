"""Stress and deformed shapes in plots and animations."""

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb
from PIL import Image
from pytest import approx

import femrigid as fr
from femrigid.results import geometry, style
from tests.extension import model_of
from tests.fem.parts import DENSITY, MODULUS, WEIGHTLESS, bar
from tests.results.bent import MOST, SAG, bent_run


def texts(figure):
    pyplot.close(figure)
    titles = [axes.get_title("left") for axes in figure.axes]
    every = [*figure.axes, *(child for axes in figure.axes for child in axes.child_axes)]
    return titles + [text.get_text() for axes in every for text in axes.texts]


def colour_at(axes, fraction):
    """The mean hue of what is drawn at this fraction of its width, whatever its brightness."""
    pixels = np.asarray(axes.images[0].get_array())
    columns = np.flatnonzero((pixels[..., 3] == 255).any(axis=0))
    column = pixels[:, columns[round(fraction * (len(columns) - 1))]]
    rgb = column[column[:, 3] == 255, :3].mean(axis=0)
    return rgb / rgb.sum()


def hue(colour):
    return np.divide(to_rgb(colour), sum(to_rgb(colour)))


def test_a_pushed_bar_runs_through_the_colour_scale_from_end_to_end():
    found = fr.fem.static(bar(), MODULUS, 0, forces={"+x": (-12000, 0, 0)}, density=DENSITY)
    figure = found.plot()
    words = texts(figure)
    assert "von Mises stress, MPa" in words
    assert any(text.startswith("Peak 2 MPa at (1, ") for text in words)
    ends = sorted([colour_at(figure.axes[0], x) for x in (0.01, 0.99)], key=lambda rgb: rgb[0])
    assert ends[0] == approx(hue(style.TENSION[0]), abs=0.03)
    assert ends[1] == approx(hue(style.TENSION[-1]), abs=0.03)


def test_the_displacement_is_enlarged_by_a_stated_factor():
    found = fr.fem.static(bar(), MODULUS, 0.3, fixed="-x", forces={"+x": (0, 0, 1000)})
    assert "Displacement × 10" in texts(found.plot())  # 7 mm, on 2 m
    assert "Displacement × 0" in texts(found.plot(scale=0))
    with pytest.raises(fr.ModelError, match="plot: scale is -1"):
        found.plot(scale=-1)


def test_a_solid_without_load_can_be_drawn():
    assert "von Mises stress, Pa" in texts(fr.fem.static(bar((2, 1, 1)), 1, 0, fixed="-x").plot())


def test_a_flexible_body_is_drawn_deformed():
    body = bent_run().at(0)["bar"]
    assert geometry.surface(body).vertices[:, 2].min() == approx(-SAG - 0.03, rel=0.01)


def test_a_run_with_a_flexible_body_shows_its_stress_and_its_peak(tmp_path):
    result = bent_run()
    figure = result.plot()
    words = texts(figure)
    assert "von Mises stress, MPa" in words
    (peak,) = (text for text in words if text.startswith("Peak"))
    assert float(peak.split()[1]) == approx(MOST / 1e6, rel=0.03)
    assert " at (-1, " in peak and " m, t = " in peak
    (chart,) = (x for x in figure.axes if x.get_title("left") == "Greatest stress, MPa")
    assert chart.lines[0].get_ydata()[0] == approx(MOST / 1e6, rel=0.03)
    assert "von Mises stress, MPa" not in texts(result.plot(color="time"))
    with Image.open(result.animate(tmp_path / "a.gif", fps=1)) as pictures:
        red, green, blue = np.asarray(pictures.convert("RGB"), int)[100:480, 100:570].T
        assert ((red > 150) & (green < 100) & (blue > 60)).sum() > 300


def test_a_rigid_body_is_coloured_by_the_stress_that_is_given():
    body = fr.RigidBody.from_mesh(bar((4, 1, 1)), DENSITY)
    model = model_of(fr.Force(body.point("-x"), (12000, 0, 0)), **WEIGHTLESS)
    result = fr.simulate(model, 0.1)
    found = fr.stress(result, body, MODULUS, 0)
    assert any(text.startswith("Peak 2 MPa at (-1, ") for text in texts(result.plot(color=found)))
    with pytest.raises(fr.ModelError, match=r"no FlexibleBody\. Give color=stress\("):
        result.plot(color="stress")
    with pytest.raises(fr.ModelError, match="It is not from this run"):
        fr.simulate(model, 0.2).plot(color=found)


def test_a_picture_warns_of_what_its_stress_lacks(tmp_path):
    body = fr.FlexibleBody(bar((4, 1, 1)), 500, MODULUS, 0, modes=0, name="log")
    result = fr.simulate(model_of(body, fr.Water()), 0.01)
    with pytest.warns(fr.FemrigidWarning, match="plot: FlexibleBody 'log' .* water's pressure"):
        result.plot(tmp_path / "lacks.png")
    result.plot(tmp_path / "whole.png", color=fr.stress(result, body))


def test_a_mode_of_a_flexible_body_is_drawn_bent():
    body = fr.FlexibleBody(bar((10, 1, 1)), DENSITY, MODULUS, 0)
    figure = fr.modes(model_of(fr.Weld(fr.WORLD, body.interface("-x")), **WEIGHTLESS), 1).plot()
    pyplot.close(figure)
    *_, bent = (line for line in figure.axes[0].lines if len(line.get_data_3d()[0]) > 1)
    x, _, z = bent.get_data_3d()
    middle, tip = (np.mean([z[near].min(), z[near].max()]) for near in (abs(x) < 0.04, x > 0.95))
    assert middle / tip == approx(0.3395, abs=0.005)  # of a cantilever's first mode
