"""The viewer under a mouse, a keyboard and fingers."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from tests.browsers import DESKTOP, PHONE, swipe
from tests.results import made
from tests.results.export import viewing as see
from tests.results.export.viewing import READY, camera, frame, places, reading, scrub, within


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return made.snapping().to_html(tmp_path_factory.mktemp("viewer") / "run.html")


@pytest.fixture
def desktop(visit, path):
    return visit(path, DESKTOP, READY)


@pytest.fixture
def phone(visit, path):
    return visit(path, PHONE, READY)


def drag(page, start, shift, button="left"):
    page.mouse.move(*start)
    page.mouse.down(button=button)
    page.mouse.move(*start + shift, steps=2)
    page.mouse.up(button=button)


def distance(page):
    return np.linalg.norm(np.subtract(*camera(page)))


def chart_times(page):
    return see.settled(page).evaluate("chart.layout.xaxis.range")


def plays(page):
    return page.inner_text("#play") == "Pause"


@pytest.mark.slow
def test_a_line_is_read_from_some_pixels_away_whatever_lies_around_it(desktop):
    page, names = desktop, set()
    scrub(page, 6)
    # Over the floor, and then from above, through the water.
    for turn in (0, 0), (40, 150):
        drag(page, within(page, "#stage", 0.1, 0.2), turn)
        page.mouse.move(0, 0)
        page.keyboard.press("Escape")
        lines, snap = places(page, see.slight, see.greatest)
        for pixel in lines[:: len(lines) // 4]:
            page.mouse.move(*np.add(pixel, (4, -4)))
            name, segment, tension = reading(page)[:3]
            assert re.fullmatch(r"segment \d, at 0.750 s", segment)
            assert re.fullmatch(r"tension \d\.\d06 kN", tension)
            names.add(name)
        page.mouse.move(*snap.mean(axis=0) + np.array([0, 5]))
        assert reading(page)[:3] == ["port", "segment 1, at 0.750 s", "tension 1.106 kN"]
    assert names == {"port", "aft", made.LONG_NAME}

    page.keyboard.press("ArrowRight")
    assert reading(page) == ["port", "segment 1, at 0.875 s", "tension 1.107 kN"]
    page.mouse.move(*within(page, "#stage", 0.05, 0.1))
    assert reading(page) is None


@pytest.mark.slow
def test_look_at_and_reset_undo_a_pan_and_a_zoom(desktop):
    page, first = desktop, camera(desktop)

    def get_lost():
        drag(page, within(page, "#stage", 0.1), (600, 0), "right")
        page.mouse.wheel(0, -300)
        page.wait_for_function("() => camera.distance < 1")
        assert not len(places(page, see.slight)[0])

    get_lost()
    page.select_option("#focus", label="aft")
    assert len(places(page, see.slight)[0]) > 300
    box = page.evaluate("[...'xyz'].map(axis => scene.layout.scene[axis + 'axis'].range)")
    assert_allclose(box, [(-0.75, 10.75), (-0.75, 10.75), (-10.75, 0.75)], atol=1e-5)
    get_lost()
    page.click("#reset")
    assert_allclose(camera(page), first, atol=1e-6)
    assert page.locator("#focus option:checked").inner_text() == "the whole scene"


@pytest.mark.slow
def test_play_keeps_the_camera_and_shows_the_peaks_of_the_frames_that_it_skips(desktop):
    page, first = desktop, camera(desktop)
    drag(page, within(page, "#stage"), (100, 0))
    turned = camera(page)
    assert np.linalg.norm(turned[0] - first[0]) > 0.3
    page.evaluate(
        """new MutationObserver(() => {
          if (!window.ended) window.most = Math.max(window.most ?? 0, ...scene.data[0].line.color);
          window.ended ||= document.body.dataset.frame == 8;
        }).observe(document.body, { attributeFilter: ["data-frame"] })"""
    )
    page.select_option("#speed", label="10×")
    page.click("#play")
    page.wait_for_function("() => window.ended")
    page.click("text=Pause")
    assert page.evaluate("window.most") == 20
    assert_allclose(camera(page), turned, atol=1e-6)


@pytest.mark.slow
def test_the_keys_work_after_a_click_on_any_control(desktop):
    page, press = desktop, desktop.keyboard.press
    page.select_option("#speed", label="0.1×")
    for control in "#play", "#scrub", "#forward", "#between", "#peak", "#speed", "th button":
        page.click(control)
        if control == "#speed":
            press("Escape")  # its list is open
        press("Home")
        press("ArrowRight")
        assert (frame(page), page.inner_text("#clock")) == (1, "0.125 s"), control
        press("Space")
        assert plays(page), control
        press("Space")
        assert not plays(page), control
    assert page.input_value("#speed") == "0.1" and not page.is_checked("#between")


@pytest.mark.slow
def test_every_figure_can_be_read_with_the_keyboard_alone(desktop):
    page, press = desktop, desktop.keyboard.press
    name = page.get_by_role("rowheader", name="aft").get_by_role("button")
    for _ in range(20):
        if name.evaluate("name => name == document.activeElement"):
            break
        press("Tab")
    press("Space")
    assert reading(page) == ["aft", "segment 3, at 0.000 s", "tension 2.300 kN"] and not plays(page)
    for key in "ArrowUp", "ArrowUp", "End":
        press(key)
    assert reading(page) == ["aft", "segment 1, at 1.000 s", "tension 2.108 kN"]
    assert page.inner_text("caption") == "Tension at 1.000 s, kN"
    press("Tab")
    press("Enter")
    assert reading(page)[-1] == "peak 7.000 kN since 0.250 s"
    press("p")
    assert frame(page) == 6
    far = distance(page)
    press("+")
    assert distance(page) == approx(far / 1.4)


@pytest.mark.slow
def test_a_click_on_the_chart_changes_the_time_and_a_double_click_only_the_zoom(desktop):
    page = desktop

    def at(across):
        return within(page, "#chart .ygrid", across)

    page.mouse.click(*at(0.25))
    page.wait_for_selector("body[data-frame='2']")
    for is_slow in False, True:
        drag(page, at(0.2), at(0.6) - at(0.2))
        assert chart_times(page) == approx([0.2, 0.6], abs=0.005)
        for count in 1, 2:
            page.mouse.move(*at(0.9))
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            if is_slow and count == 1:
                page.wait_for_selector("body[data-frame='4']")
                page.wait_for_timeout(500)
        page.wait_for_timeout(400)  # a single click acts after 250 ms
        assert (chart_times(page), frame(page)) == ([0, 1], 2)


@pytest.mark.slow
def test_fingers_orbit_pinch_and_read(phone):
    page, far = phone, distance(phone)
    page.tap("#forward")
    page.tap("#forward")
    page.tap("#back")
    assert frame(page) == 1
    (lines,) = places(page, see.slight)
    page.touchscreen.tap(*np.add(lines[len(lines) // 8], (8, 8)))
    assert reading(page)[0] == "port"
    page.tap("#forward")
    assert reading(page) is None

    x, y = within(page, "#stage")
    swipe(page, [(x - 30, y), (x - 90, y)], [(x + 30, y), (x + 90, y)])
    assert distance(page) == approx(far / 3, rel=0.01)
    eye = camera(page)[0]
    swipe(page, [(x, y), (x + 100, y)])
    assert np.linalg.norm(camera(page)[0] - eye) > 0.1
    assert distance(page) == approx(far / 3, rel=0.01)

    page.locator("#history").scroll_into_view_if_needed()
    x, y = within(page, "#chart .ygrid")
    swipe(page, [(x - 30, y), (x - 60, y)], [(x + 30, y), (x + 60, y)])
    assert chart_times(page) == approx([0.25, 0.75], abs=0.01) and frame(page) == 2
    swipe(page, [(x - 60, y), (x, y)])
    assert frame(page) == 4 and page.evaluate("visualViewport.scale") == 1

    controls = page.locator("button, select, [type=range], label").filter(visible=True).all()
    boxes = [control.bounding_box() for control in controls]
    assert len(boxes) > 15 and min(min(box["width"], box["height"]) for box in boxes) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    # Nothing covers the scene or the chart.
    parts = "header", "#stage", "#scale", "nav", "#history", "#unzoom", "aside"
    edges = [within(page, part, down=down)[1] for part in parts for down in (0, 1)]
    assert np.diff(edges).min() > -0.1 and not page.locator("#chart .legend").count()
    page.tap("#unzoom")
    assert chart_times(page) == [0, 1] and frame(page) == 4
