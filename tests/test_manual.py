"""Every example, and every Python block of the manual, runs as a user would run it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code_of(path):
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        return text
    return "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


@pytest.mark.manual
@pytest.mark.parametrize(
    "path",
    [path for path in (*PAGES, *sorted(ROOT.glob("examples/*.py"))) if code_of(path)],
    ids=lambda path: path.name,
)
def test_it_runs(path, tmp_path):
    for folder in "meshes", "examples":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    script = path if path.suffix == ".py" else tmp_path / "page.py"
    if script != path:
        script.write_text(code_of(path), "utf-8")
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "MPLBACKEND": "Agg"}
    command = [sys.executable, str(script)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`|\$\$.*?\$\$", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_matches_the_docstrings():
    from docs.make_reference import PAGE, text

    assert PAGE.read_text("utf-8") == text(), "stale: run `make generate`"
