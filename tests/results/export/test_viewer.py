"""What the viewer shows."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.results.export import viewer
from tests.browsers import DESKTOP, PHONE, both_sizes, rgb
from tests.results import made
from tests.results.export import viewing as see
from tests.results.export.viewing import READY, curves, frame, places, reading, scrub, table, trace


@pytest.fixture
def view(visit, tmp_path):
    def view(result, size=DESKTOP, **options):
        return visit(result.to_html(tmp_path / "run.html", **options), size, READY)

    return view


def legend(page):
    return " ".join(see.settled(page).inner_text("#legend").split())


@pytest.mark.slow
def test_the_scene_has_every_kind_of_thing_to_scale(view):
    page = view(made.harbour())
    body, water, floor = map(len, places(page, see.body, see.water, see.floor))
    assert body > 50 and water > 1000 and floor > 1000

    scrub(page, 4)
    assert trace(page, "lines")["line"]["color"][::3] == [402, 403, 404, 405, 15]
    box, sea = trace(page, "surfaces"), trace(page, "water")
    assert_allclose([(min(box[k]), max(box[k])) for k in "xy"], [(5.6, 6.4), (2.4, 3.6)], atol=1e-5)
    x, y, z = (np.array(sea[k]) for k in "xyz")
    assert_allclose(z, 0.5 * np.cos(0.6 * x - 4) + 0.2 * np.cos(0.9 * y - 5), atol=1e-5)
    layout = page.evaluate("scene.layout.scene")
    scales = [layout["aspectratio"][k] / np.ptp(layout[f"{k}axis"]["range"]) for k in "xyz"]
    assert_allclose(scales, scales[0])

    page.select_option("#focus", label="box")
    scrub(page, 2)
    (close,) = places(page, see.body)
    assert len(close) > 10 * body
    page.mouse.move(*close[close[:, 0].argsort()[-len(close) // 10]] + 0.5)
    assert reading(page) == ["box"]


@both_sizes
def test_peaks_between_frames_are_in_the_scale_the_chart_and_the_table(view, size):
    page = view(made.snapping(), size)
    assert legend(page) == "Peak tension, kN 0 5 10 15 20"
    paths = page.evaluate("chart.layout.shapes.map(shape => shape.path)")
    stems = np.array([re.split("[ML,]", path)[1:] for path in paths], float)
    assert_allclose(stems, [(0.75, 1.306, 0.75, 20), (0.375, 2.303, 0.375, 7)], rtol=1e-6)
    assert page.evaluate("chart.layout.yaxis.range[1]") > 20
    assert not len(places(page, see.greatest)[0]) and not page.is_visible("#untimed")

    page.click("text=Go to the peak: 20.00 kN in port at 0.7 s")
    assert frame(page) == 6 and page.inner_text("#clock") == "0.750 s"
    words = ["segment 1, at 0.750 s", "tension 1.106 kN", "peak 20.00 kN since 0.625 s"]
    assert reading(page) == ["port", *words]
    assert table(page) == [
        ["port", "1.306", "3", "20.00 seg. 1", "20.00 0.7 s"],
        ["aft", "2.306", "3", "2.306", "7.000 0.3 s"],
        [made.LONG_NAME, "3.306", "3", "3.306", "3.308 1 s"],
    ]
    ring = see.within(page, "#ring")
    assert places(page, see.greatest)[0].mean(axis=0) == approx(ring, abs=4)
    cursor, mark = see.within(page, "#cursor"), see.within(page, "#chart .point")
    assert cursor[0] == approx(mark[0], abs=1)
    assert see.within(page, "#chart .shapelayer path", down=0) == approx(mark, abs=2)

    page.uncheck("#between")
    assert max(trace(page, "lines")["line"]["color"]) == approx(3.306)
    assert legend(page) == "Tension, kN 0 5 10 15 20"
    page.click("td >> text=7.000")
    assert frame(page) == 3 and reading(page)[:2] == ["aft", "segment 2, at 0.375 s"]


@pytest.mark.slow
def test_a_peak_whose_time_was_not_stored_is_shown_as_such(view):
    page = view(made.snapping(timed=False), PHONE)
    assert legend(page) == "Tension, kN 0 5 10 15 20"
    assert curves(page, "untimed") == [[(0, 20), (1, 20)], [(0, 7), (1, 7)]]
    assert page.inner_text("#untimed").startswith("port reached 20.00 kN in the whole run")
    assert table(page)[0] == ["port", "1.300", "3", "20.00 seg. 1", "1.308 1 s"]
    assert page.inner_text("#peak").startswith("Go to the greatest timed: 3.308 kN")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.slow
def test_the_frames_that_a_long_run_loses_leave_their_peaks(view, monkeypatch):
    monkeypatch.setattr(viewer, "_MOST_FRAMES", 3)
    page = view(made.snapping())
    assert page.inner_text("#remark") == "one in 4 of 9 frames"
    assert page.evaluate("run.time") == [0, 0.5, 0.75, 1]
    page.click("td >> text=7.000")
    assert table(page)[1] == ["aft", "2.304", "3", "7.000 seg. 2", "7.000 0.3 s"]


def test_a_long_run_is_thinned_and_says_so(tmp_path):
    def data(**window):
        text = made.harbour(4004).to_html(tmp_path / "a.html", **window).read_text("utf-8")
        return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])

    whole, part = data(), data(start=1.99)
    assert whole["remark"] == "one in 3 of 4,004 frames" and whole["time"][-1] == 2
    assert part["remark"] == "21 frames" and len(part["time"]) == 21


@pytest.mark.slow
def test_every_line_is_in_the_chart_and_the_table(view):
    page = view(made.fan(20))
    drawn = curves(page, "frames")
    assert sorted({y for curve in drawn for _, y in curve}) == [*range(10, 210, 10)]
    assert len(drawn) == 17 and "4 least loaded of 20 are grey" in page.inner_text("#key")
    assert [row[0] for row in table(page)] == [f"leg {n}" for n in range(20)]
    page.get_by_role("button", name="leg 1", exact=True).click()
    assert curves(page, "frames")[-1] == [(0, 20), (1, 20), (2, 20)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("gap", "look_at"),
    [(lambda time: 100, "the whole scene"), (lambda time: 0.5 + time**2, "all that moves")],
    ids=["in formation", "parting"],
)
def test_two_satellites_with_no_line_are_two_dots(view, gap, look_at):
    page = view(made.satellites(gap))
    page.select_option("#focus", label=look_at)
    dots = trace(page, "dots")
    assert np.hypot(np.ptp(dots["x"]), np.ptp(dots["y"])) == approx(gap(0), rel=1e-4)
    (pixels,) = places(page, see.point_mass)
    ends, names = pixels[[0, -1]], set()
    assert np.linalg.norm(ends[1] - ends[0]) > 100
    for end in ends:
        page.mouse.move(*end)
        names.update(reading(page))
    assert names == {"chaser", "target"}


def test_names_stay_text_also_inside_a_notebook(visit, tmp_path):
    result, name = made.awkward(), made.AWKWARD[4]
    result[name].tension[1, 0] = result[name].peak_tension[0] = 999
    result.records[name + "!"] = made.body(np.zeros((3, 3)), np.eye(4)[[0, 0, 0]])
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{result._repr_html_()}", "utf-8")
    page = visit(tmp_path / "notebook.html", DESKTOP, READY).frames[-1]
    assert page.locator("tbody th").all_text_contents() == made.AWKWARD
    assert page.locator("#focus optgroup *").all_text_contents() == [name + "!", *made.AWKWARD]
    assert name[:39] in page.text_content("#peak")
    page.click("#peak")
    assert reading(page)[0] == name
    page.hover("#chart .point", force=True)
    assert page.text_content("#sample") == f"{name}999.0 N at 1 s"
    assert page.evaluate("[window.broken ?? 0, document.images.length]") == [0, 0]


@pytest.mark.slow
def test_one_frame_of_one_body_far_from_the_origin_is_shown(view):
    box = made.body(np.array([[7e6, 0, 0]]), np.eye(4)[:1], (0.3, 0.2, 0.1))
    page = view(made.result_of({"box": box}, np.zeros(1)))
    assert np.ptp(trace(page, "surfaces")["x"]) == approx(0.3)
    assert len(places(page, see.body)[0]) > 3000 and not page.is_visible("#legend")


@pytest.mark.slow
def test_a_floor_of_heights_is_drawn_with_its_slopes(view):
    model = fr.Model()
    model.add(fr.Floor.from_grid([-9, 0, 9], [-9, 9], [[-6, -6], [-3, -3], [-6, -6]]))
    model.add(fr.Tether(fr.Cable(1e4, 1), (-4, 0, 0), (4, 0, 0)))
    page = view(fr.simulate(model, 0.01, save_every=0.01))
    floor = trace(page, "floor")
    x, z = np.array([floor["x"], floor["z"]])
    assert_allclose(z, -3 - abs(x) / 3, atol=0.05)
    assert np.ptp(floor["intensity"]) > 0.1


@pytest.mark.slow
def test_a_rod_can_be_coloured_by_its_curvature_and_its_torque(view):
    # A moment at the tip winds it into a helix with a curvature of 8 / EI and a torque of -6 N·m.
    tip = fr.RigidBody(0.01, (1e-4,) * 3, position=(1, 0, 0), name="tip")
    strip, model = fr.Cable(1e6, 1, ei=2, gj=1.5), fr.Model(gravity=(0, 0, 0))
    model.add(fr.Rod(strip, fr.Clamp((0, 0, 0)), fr.Clamp(tip.point()), segments=20, name="rod"))
    model.add(fr.Torque(tip, (-6, 0, 8)))
    with pytest.warns(fr.FemrigidWarning, match="flutters"):
        rest = fr.equilibrium(model)
    page = view(fr.simulate(model, 0.002, save_every=0.001, start=rest), color="curvature")
    assert page.locator("#colour option").all_text_contents() == ["curvature", "tension", "torque"]
    for name, unit, value in ("curvature", "1/m", 4), ("torque", "N·m", -6):
        page.select_option("#colour", label=name)
        assert legend(page).startswith(f"{name.title()}, {unit}")
        line = trace(page, "lines")["line"]
        assert line["color"] == approx([value] * 60, rel=0.02)
        assert [line["cmin"], line["cmax"]] == approx(sorted([0, value]), rel=0.02)
        assert curves(page, "frames")[0][0][1] == approx(value, rel=0.02)
        assert len(places(page, see.greatest if value > 0 else see.least)[0]) > 300
        assert float(table(page)[0][1]) == approx(value, rel=0.02)
        assert page.locator("caption").last.inner_text().startswith("Tension")
        page.click("#peak")
        assert re.fullmatch(rf"{name} \S+ {unit}", reading(page)[2])


@pytest.mark.slow
def test_a_body_is_coloured_by_its_stress_beside_the_table_of_tension(view):
    model, mesh = fr.Model(), fr.Mesh.box((0.3, 0.2, 0.1))
    bob = fr.RigidBody.from_mesh(mesh, mass=20, position=(0, 0, -1), name="bob")
    model.add(fr.Spring((0, 0, 0), bob.point((0, 0, 0.05)), 2e3, name="rope"))
    run = fr.simulate(model, 0.5, save_every=0.02)
    stress = fr.stress(run, bob, 7e10, 0.3)
    page = view(run, color=stress)
    page.select_option("#focus", label="bob")
    page.click("#peak")
    assert run.time[frame(page)] == stress.peak_time
    assert reading(page)[0] == "bob" and page.is_visible("#ring")
    unit = page.inner_text("#legend figcaption").removeprefix("von Mises stress, ")
    peak = stress.peak.max() / {"Pa": 1, "kPa": 1e3, "MPa": 1e6}[unit]
    assert max(trace(page, "stress")["intensity"]) == approx(peak)
    assert float(table(page)[0][1]) == approx(peak, rel=1e-3) and table(page, 1)[0][0] == "rope"
    page.mouse.move(*see.within(page, "#stage"))
    assert re.fullmatch(rf"bob von Mises stress \S+ {unit} at \S+ s", " ".join(reading(page)))
    page.select_option("#colour", label="tension")
    assert trace(page, "stress") is None and "in rope" in page.inner_text("#peak")


@pytest.mark.slow
def test_the_page_draws_and_answers_in_firefox(firefox, tmp_path):
    firefox.visit(made.snapping().to_html(tmp_path / "run.html"), READY)
    firefox.click("#peak")
    firefox.wait_for(f"{READY}[data-frame='6']")
    box = firefox.evaluate("stage.getBoundingClientRect()")
    picture = rgb(firefox.screenshot())[int(box["top"]) : int(box["bottom"]), : int(box["right"])].T
    assert see.greatest(*picture).sum() > 30 and see.slight(*picture).sum() > 300
    assert see.water(*picture).sum() > 1000 and see.floor(*picture).sum() > 1000
    assert "peak 20.00 kN" in firefox.evaluate("byId('reading').textContent")
    assert firefox.evaluate("chart.querySelectorAll('.js-line').length") == 3

    # The space bar must not also press the button that was clicked last.
    firefox.click("#back")
    firefox.press(" ")
    assert firefox.evaluate("byId('play').textContent") == "Pause"
