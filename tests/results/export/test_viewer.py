import io
import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from tests.browsers import rgb
from tests.results import made

READY = "body[data-frame='0']"


@pytest.fixture
def visit(visit):
    return lambda path: visit(path, {"viewport": {"width": 900, "height": 640}}, READY)


def scrub(page, frame):
    page.fill("#scrub", str(frame))
    page.wait_for_selector(f"body[data-frame='{frame}']")


def trace(page, name):
    return page.evaluate("name => scene.data.find(trace => trace.name == name)", name)


def camera(page):
    view = page.evaluate("scene._fullLayout.scene._scene.getCamera()")
    return np.array([view["eye"][axis] - view["center"][axis] for axis in "xyz"])


def pixels(page):
    """How many pixels of the scene have the colour of the body, of the water and of the floor."""
    picture = Image.open(io.BytesIO(page.locator("#view").screenshot())).convert("RGB")
    red, green, blue = np.asarray(picture, int)[:, :780].T
    body = (red > 140) & (green > 0.65 * red) & (blue < 0.4 * green)
    return (
        body.sum(),
        ((blue > red + 30) & (green > 170)).sum(),
        ((red > blue + 20) & (blue > 170)).sum(),
    )


def test_the_page_shows_the_scene_and_links_it_to_the_chart(visit, tmp_path):
    page = visit(made.harbour().to_html(tmp_path / "harbour.html"))
    body, water, floor = pixels(page)
    assert body > 50 and water > 1000 and floor > 1000
    assert page.inner_text("#legend").split() == ["Tension,", "N", "0", "100", "200", "300", "400"]

    scrub(page, 4)
    assert page.inner_text("#clock") == "2.0 s"
    assert page.evaluate("chart.layout.shapes[0].x0") == 2
    assert trace(page, "lines")["line"]["color"][::3] == [402, 403, 404, 405, 15]
    box, sea = trace(page, "surfaces"), trace(page, "water")
    assert_allclose([(min(box[k]), max(box[k])) for k in "xy"], [(5.6, 6.4), (2.4, 3.6)], atol=1e-5)
    x, y, z = (np.array(sea[k]) for k in "xyz")
    assert_allclose(z, 0.5 * np.cos(0.6 * x - 4) + 0.2 * np.cos(0.9 * y - 5), atol=1e-5)
    layout = page.evaluate("scene.layout.scene")
    scales = [layout["aspectratio"][k] / np.ptp(layout[f"{k}axis"]["range"]) for k in "xyz"]
    assert_allclose(scales, scales[0])

    area = page.locator("#chart .nsewdrag").bounding_box()
    page.mouse.click(area["x"] + area["width"] / 4, area["y"] + area["height"] / 2, delay=100)
    page.wait_for_selector("body[data-frame='1']")
    page.select_option("#focus", label="box")
    scrub(page, 2)
    assert pixels(page)[0] > 10 * body


def test_the_page_plays_and_keeps_an_orbit_and_a_zoom(visit, tmp_path):
    page = visit(made.harbour().to_html(tmp_path / "harbour.html"))
    first = camera(page)
    page.mouse.move(450, 250)
    page.mouse.down()
    # The camera drops moves that come faster than a slow machine draws.
    for x in range(470, 850, 20):
        page.mouse.move(x, 250)
        if abs(np.arctan2(*camera(page)[:2]) - np.arctan2(*first[:2])) > 0.4:
            break
    page.mouse.up()
    page.mouse.wheel(0, -300)
    page.wait_for_function(
        "far => { const { eye, center } = scene._fullLayout.scene._scene.getCamera();"
        " return Math.hypot(...[...'xyz'].map(k => eye[k] - center[k])) < far }",
        arg=0.98 * np.linalg.norm(first),
    )
    # The play loops, and a poll can fall between its last frames every time.
    page.evaluate(
        "new MutationObserver(() => (window.ended ||= document.body.dataset.frame == 4))"
        ".observe(document.body, { attributes: true })"
    )
    page.click("#play")
    page.wait_for_function("() => window.ended")
    page.click("text=Pause")
    now = camera(page)
    assert np.linalg.norm(now) < 0.98 * np.linalg.norm(first)
    assert abs(np.arctan2(*now[:2]) - np.arctan2(*first[:2])) > 0.2


def test_names_stay_text_also_inside_a_notebook(visit, tmp_path):
    result = made.awkward()
    result.records[made.AWKWARD[4] + "!"] = made.body(np.zeros((3, 3)), np.eye(4)[[0, 0, 0]])
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{result._repr_html_()}", "utf-8")
    frame = visit(tmp_path / "notebook.html").frames[-1]
    assert frame.locator(".legendtext").all_text_contents()[:7] == made.AWKWARD[:7]
    assert frame.locator("#focus option").last.text_content() == made.AWKWARD[4] + "!"
    assert frame.evaluate("[window.broken ?? 0, document.images.length]") == [0, 0]


def test_one_frame_of_one_body_far_from_the_origin_is_shown(visit, tmp_path):
    box = made.body(np.array([[7e6, 0, 0]]), np.eye(4)[:1], (0.3, 0.2, 0.1))
    page = visit(made.result_of({"box": box}, np.zeros(1)).to_html(tmp_path / "far.html"))
    assert np.ptp(trace(page, "surfaces")["x"]) == pytest.approx(0.3)
    assert pixels(page)[0] > 3000 and not page.is_visible("#legend")


def test_a_long_run_is_thinned_and_says_so(tmp_path):
    def data(**window):
        text = made.harbour(4004).to_html(tmp_path / "a.html", **window).read_text("utf-8")
        return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])

    whole, part = data(), data(start=1.99)
    assert whole["remark"] == "one in 3 of 4,004 frames" and whole["time"][-1] == 2
    assert (
        part["remark"] == "21 frames" and part["quantities"][0]["curves"][0]["time"] == part["time"]
    )


def test_the_page_draws_in_firefox(firefox, tmp_path):
    firefox.visit(made.harbour().to_html(tmp_path / "harbour.html"), READY)
    red, green, blue = rgb(firefox.screenshot())[60:480, :1000].T
    assert ((red > 140) & (green > 0.65 * red) & (blue < 0.4 * green)).sum() > 50
