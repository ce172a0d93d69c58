"""Every example, and every Python block of the manual, runs in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.make_gallery import code_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = sorted(ROOT.glob("examples/*.py"))


@pytest.mark.manual
@pytest.mark.parametrize(
    "path",
    [*filter(code_of, PAGES), *EXAMPLES],
    ids=lambda path: path.name,
)
def test_it_runs(path, tmp_path):
    script = path if path.suffix == ".py" else tmp_path / "page.py"
    if script != path:
        script.write_text(code_of(path), "utf-8")
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "MPLBACKEND": "Agg"}
    command = [sys.executable, str(script)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert script != path or (tmp_path / "output" / f"{path.stem}.png").is_file(), "for the gallery"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`|\$\$.*?\$\$", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page_in_the_order_of_the_site():
    table = PAGES[0].read_text("utf-8").partition("## Manual")[2]
    listed = list(dict.fromkeys(re.findall(r"\(docs/([\w-]+\.md)\)", table)))
    assert sorted(listed) == sorted(page.name for page in PAGES[1:])
    order = re.findall(r"[\w-]+\.md", (ROOT / "mkdocs.yml").read_text("utf-8"))
    assert listed == [name for name in order if name not in ("index.md", "changelog.md")]


def test_the_gallery_has_a_small_picture_of_each_example():
    names, pictures = [path.stem for path in EXAMPLES], sorted(ROOT.glob("docs/gallery/*"))
    assert {path.name for path in pictures} == {f"{x}.png" for x in names}, "run `make gallery`"
    page = (ROOT / "docs/gallery.md").read_text("utf-8")
    for name in names:
        assert f"(gallery/{name}.png)" in page and f"(../examples/{name}.py)" in page
    assert [path.name for path in pictures if not 2000 < path.stat().st_size < 100_000] == []


def test_limits_stand_on_one_page():
    heading = re.compile(r"^#+ Limits$", re.MULTILINE)
    assert [x.name for x in PAGES if heading.search(x.read_text("utf-8"))] == ["limits.md"]


def test_the_architecture_names_every_folder():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    folders = (path.parent.name for path in ROOT.glob("femrigid/*/**/__init__.py"))
    assert [name for name in folders if f"`{name}/`" not in page] == []


def test_no_entry_of_the_reference_is_empty():
    from docs.make_reference import text

    entries = re.findall(r"^####? (.*)\n((?:(?!#).*\n)*)", text(), re.MULTILINE)
    assert len(entries) > 150
    # A line that is all code is the signature.
    words = {name: re.sub(r"(?m)^`[^`]*`$", "", body).split() for name, body in entries}
    assert [name for name in words if len(words[name]) < 6] == []


def test_the_reference_matches_the_docstrings():
    from docs.make_reference import PAGE, text

    assert PAGE.read_text("utf-8") == text(), "stale: run `make generate`"
