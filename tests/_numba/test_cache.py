import pytest

from femrigid._numba import cache


@pytest.fixture
def digest_of(tmp_path, monkeypatch):
    """The digest of femrigid/top.py, in a package that has these files."""
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path / "femrigid")
    monkeypatch.setattr(cache, "_HERE", tmp_path / "femrigid")

    def forget():
        for function in cache.digest, cache._read, cache._file:
            function.cache_clear()

    def find(**files):
        for name, text in {"__init__": "", "jit": "", **files}.items():
            path = tmp_path / "femrigid" / f"{name.replace('_in_', '/')}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        forget()
        return cache.digest(str(tmp_path / "femrigid" / "top.py"))

    yield find
    forget()


@pytest.mark.parametrize(
    "statement",
    [
        "from femrigid.sub.far import x",
        "from femrigid.sub import (\n    other,\n    far as near,\n)",
        "from femrigid.sub import x",
        "import os, femrigid.sub.far",
        "from .sub.far import x",
        "def f():\n    if f:\n        pass\n    else:\n        from femrigid.sub.far import x",
    ],
)
def test_an_edit_two_imports_away_changes_the_digest(digest_of, statement):
    through = "from femrigid.sub.far import x" * (statement == "from femrigid.sub import x")
    files = {
        "top": "from femrigid.middle import y",
        "middle": statement,
        "sub_in___init__": through,
    }
    before = digest_of(**files, sub_in_far="x = 1", unused="x = 1")
    assert digest_of(**files, sub_in_far="x = 1", unused="x = 2") == before
    assert digest_of(**files, sub_in_far="x = 2") != before


def test_the_compile_options_are_in_every_digest(digest_of):
    assert digest_of(top="", jit="OPTIONS = 1") != digest_of(top="", jit="OPTIONS = 2")


def test_an_import_that_is_not_found_is_an_error(digest_of):
    with pytest.raises(ImportError, match=r"top\.py imports femrigid\.moved"):
        digest_of(top="import numpy\nfrom femrigid.moved import x")
