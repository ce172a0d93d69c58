"""How the tests use the viewer, and what they see in it."""

import numpy as np

from tests.browsers import rgb

READY = "body[data-frame]:not([data-busy])"


def settled(page):
    page.wait_for_selector(READY)
    return page


def frame(page):
    return int(settled(page).get_attribute("body", "data-frame"))


def scrub(page, number):
    page.fill("#scrub", str(number))
    assert frame(page) == number


def trace(page, name):
    return settled(page).evaluate("name => scene.data.find(trace => trace.name == name)", name)


def curves(page, name):
    """The points of the chart's traces of this name, as a list of (x, y) for each."""
    found = settled(page).evaluate("name => chart.data.filter(trace => trace.name == name)", name)
    pairs = (zip(trace["x"], trace["y"], strict=True) for trace in found)
    return [[(x, y) for x, y in points if x is not None] for points in pairs]


def camera(page):
    """The eye, and the point that it looks at."""
    view = settled(page).evaluate("scene._fullLayout.scene._scene.getCamera()")
    return np.array([[view[point][axis] for axis in "xyz"] for point in ("eye", "center")])


def table(page, number=0):
    rows = settled(page).locator("table").nth(number).locator("tbody tr").all()
    return [[x.strip() for x in row.locator("th, td").all_text_contents()] for row in rows]


def reading(page):
    box = settled(page).locator("#reading")
    return box.inner_text().splitlines() if box.is_visible() else None


def within(page, selector, across=0.5, down=0.5):
    box = page.locator(selector).first.bounding_box()
    return np.array([box["x"] + across * box["width"], box["y"] + down * box["height"]])


def places(page, *colours):
    """For each test of a colour, the (x, y) of the scene's pixels that pass it."""
    box = settled(page).locator("#stage").bounding_box()
    picture, corner = rgb(page.screenshot(clip=box)).T, np.array([box["x"], box["y"]], float)
    return [np.argwhere(colour(*picture)) + corner for colour in colours]


def body(red, green, blue):
    return (red > 140) & (green > 0.65 * red) & (blue < 0.4 * green)


def water(red, green, blue):
    return (blue > red + 30) & (green > 170)


def floor(red, green, blue):
    return (red > blue + 20) & (blue > 170)


def slight(red, green, blue):
    """Zero on the colour scale, also through water."""
    return (blue > green + 45) & (green < 120)


def greatest(red, green, blue):
    """Its high end."""
    return (red > 180) & (red > blue + 70) & (green > 140)


def least(red, green, blue):
    """The end of the scale below zero."""
    return (green > red + 70) & (green > blue + 70)


def point_mass(red, green, blue):
    return (abs(red - 0x46) < 4) & (abs(green - 0x52) < 4) & (abs(blue - 0x5F) < 4)
