"""`femrigid report`, and its page in real browsers."""

import shutil

import numpy as np
import pytest
import sympy as sp
from bs4 import BeautifulSoup

import femrigid as fr
from femrigid import report
from femrigid.cli import main
from femrigid.report import page as pages
from femrigid.results import style
from tests.analysis.test_interval_peaks import SNAP, SNAP_TIME, slack_drop
from tests.browsers import both_sizes, rgb
from tests.results import made
from tests.stored import models
from tests.stored.test_format1 import FOLDER

DRAWN = "[...document.images].map(image => image.complete && image.naturalWidth > 0)"


def read(path):
    """The page's text, and the cells of its tables by the heading of each row."""
    soup = BeautifulSoup(path.read_text("utf-8"), "lxml")
    rows = {x.th.text: [cell.text for cell in x("td")] for x in soup.select("tbody tr")}
    return soup.body.text, rows


def share_of(colour, png):
    return (abs(rgb(png) - list(bytes.fromhex(colour[1:]))).max(axis=2) < 40).mean()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """One snap between two frames, and a ship that heaves and pitches. The last frame is early."""
    model, wave = slack_drop(), lambda period: sp.sin(2 * sp.pi * fr.t / period)
    model.add(fr.DrivenBody((5, 0, 2 * wave(0.32)), angles=(0, 0.1 * wave(0.16), 0), name="ship"))
    model.add(fr.DrivenPoint((9, 0, 0), name="post"))
    path = tmp_path_factory.mktemp("report") / "run.h5"
    fr.simulate(model, 0.65, save_every=0.02, output=path)
    return path


@pytest.fixture(scope="module")
def page(run):
    assert main(["report", str(run)]) == 0
    return run.with_name("run_report.html")


def test_it_has_each_peak_with_its_time_and_each_motion_with_its_period(page):
    text, rows = read(page)
    peak, time, distance, least = map(float, rows["line"])
    assert peak == pytest.approx(SNAP, rel=5e-3) and time == pytest.approx(SNAP_TIME, abs=1e-3)
    assert (distance, least) == (0.5, 0) and "do not move: post." in text
    first = BeautifulSoup(page.read_text("utf-8"), "lxml").select("section.cards")[0]
    ship = {x.th.text[:-3]: [cell.text for cell in x("td")] for x in first.select("tbody tr")}
    assert first.h3.text == "ship" and ship["surge"] == ["5.000"] * 3 + ["0.000", "–"]
    for motion, size, period in ("heave", 2, 0.32), ("pitch", np.degrees(0.1), 0.16):
        exact = [-size, 0, size, size / np.sqrt(2), period]
        assert list(map(float, ship[motion])) == pytest.approx(exact, rel=0.04, abs=0.02 * size)


def test_start_and_end_leave_a_peak_out_and_no_file_is_replaced_unasked(run, page, capsys):
    part = run.with_name("part.html")
    assert main(["report", str(run), "--start", "0.4", "--output", str(part)]) == 0
    text, rows = read(part)
    assert rows["line"][0] == "0" and "from 0.4 to 0.65 s" in text and "too few" in text
    for words, message in [
        ([], "already exists. Add --overwrite"),
        (["--output", str(run)], "It is an HDF5 file"),
        (["--start", "9", "--overwrite"], "no frame lies from 9"),
    ]:
        assert main(["report", str(run), *words]) == 2 and message in capsys.readouterr().err
    assert "323." in page.read_text("utf-8")


@pytest.mark.parametrize("name", models.RUNS)
def test_a_run_of_the_first_release_has_a_page_with_its_whole_peaks(name, tmp_path):
    path = shutil.copy(FOLDER / f"{name}.h5", tmp_path)
    assert main(["report", path]) == 0
    (text, rows), old = read(tmp_path / f"{name}_report.html"), fr.load_result(path)
    assert ("did not reach its end" in text) != old.complete
    for line in (x for x in old if old[x].kind == "line"):
        powers = np.log10(old[line].peak_tension.max() / float(rows[line][0]))
        assert powers == pytest.approx(3 * round(powers / 3), abs=3e-4) and "femrigid 0.1" in text


def test_it_says_which_charts_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "_MOST_CHARTS", 1)
    text, rows = read(report.to_html(made.awkward(), tmp_path / "a.html"))
    assert "Of 14 lines, the 1 most loaded" in text and len(rows) == 14


@both_sizes
def test_chromium_draws_it_to_fit_the_screen(page, visit, size):
    shown = visit(page, size)
    assert shown.evaluate(DRAWN) == [True] * 4
    assert shown.evaluate("document.documentElement.scrollWidth") <= size["viewport"]["width"]
    assert shown.evaluate(
        "[...document.querySelectorAll('.scroll')].every(x => x.scrollWidth <= x.clientWidth)"
    )
    for image in shown.locator("img").all():
        assert 340 < image.bounding_box()["width"] < 420
    assert share_of(style.CURVES[2], shown.locator("img").nth(1).screenshot()) > 1e-3
    link = shown.get_by_role("link", name="line")
    assert link.bounding_box()["height"] >= (44 if size.get("is_mobile") else 24)
    link.press("Enter")
    assert shown.locator(":target h3").inner_text() == "line"


@both_sizes
def test_names_stay_text(tmp_path, visit, size, monkeypatch):
    monkeypatch.setattr(pages, "_MOST_CHARTS", 2)
    result, title = made.awkward(), made.AWKWARD[4]
    place = np.outer(result.time, (1, 0, 0))
    result.records[title + "'"] = made.body(place, np.tile([1.0, 0, 0, 0], (3, 1)))
    shown = visit(report.to_html(result, tmp_path / "a.html", title=title), size)
    names = shown.locator("table").first.locator("tbody th").all_text_contents()
    assert names == [style.printable(name) for name in made.AWKWARD]
    assert shown.title() == title and shown.locator("h3").last.text_content() == title + "'"
    assert shown.locator("img").count() == 2 and shown.locator("script, b").count() == 0
    assert shown.evaluate("document.documentElement.scrollWidth") <= size["viewport"]["width"]


@pytest.mark.slow
def test_firefox_draws_it(page, firefox):
    firefox.visit(page, "img")
    assert firefox.evaluate(DRAWN) == [True] * 4
    firefox.evaluate("document.images[1].scrollIntoView()")
    assert share_of(style.CURVES[2], firefox.screenshot()) > 1e-4
