"""The manual as a site: it builds without a broken link, and works from disk with no network."""

import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from tests.browsers import PHONE

ROOT = Path(__file__).parents[1]


def build(root, folder):
    for module in "material", "latex2mathml":
        pytest.importorskip(module, reason="needs the extra `docs`")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", str(folder)]
    return subprocess.run(command, cwd=root, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    done = build(ROOT, folder := tmp_path_factory.mktemp("site"))
    assert done.returncode == 0, done.stderr
    return folder


def test_every_link_picture_and_script_is_on_the_site(site):
    paths = [path for path in site.rglob("*.html") if path.name != "404.html"]
    pages = {path: BeautifulSoup(path.read_text("utf-8"), "lxml") for path in paths}
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    assert len(pages) > 50
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            url = urlsplit(tag.get("href") or tag["src"])
            if url.scheme:
                assert tag.name == "a", f"{path.name} fetches {url.geturl()}"
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            assert target.is_file(), (path.name, url.geturl())
            assert not url.fragment or url.fragment in anchors[target], (path.name, url.geturl())


def test_no_markup_is_left_unread(site):
    for path in site.glob("*.html"):
        article = BeautifulSoup(path.read_text("utf-8"), "lxml").article
        assert "\\|" not in article.text, path.name
        for code in article.select("code"):
            code.decompose()
        marks = "\\", "$", "`", "](", "|---", "**", "\n- "
        assert [mark for mark in marks if mark in article.text] == [], path.name


@pytest.mark.slow
def test_a_broken_link_or_anchor_fails_the_build(tmp_path):
    for name in "docs", "examples":
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in "README.md", "CHANGELOG.md", "mkdocs.yml":
        shutil.copy(ROOT / name, tmp_path)
    with (tmp_path / "docs/air.md").open("a") as page:
        page.write("\n[a](water.md#nowhere) [b](../examples/nothing.py)\n")
    done = build(tmp_path, tmp_path / "site")
    assert done.returncode != 0 and "#nowhere" in done.stderr and "nothing.py" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "target"),
    [("load_mesh", "reference.html#load_mesh"), ("slamming", "members.html")],
)
def test_search_works_from_disk(site, visit, query, target):
    page = visit(site / "index.html")
    page.locator("input[name=query]").press_sequentially(query)
    name, _, anchor = target.partition("#")
    link = f'.md-search-result a[href*="{name}"]' + (f'[href$="#{anchor}"]' if anchor else "")
    page.locator(link).first.click()
    page.wait_for_url(f"**/{name}*")


@pytest.mark.slow
def test_pages_fit_a_phone(site, visit):
    for name in "index", "gallery", "theory", "reference":
        page = visit(site / f"{name}.html", PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
