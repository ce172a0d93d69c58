import errno
import sys

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from femrigid._numba import cache
from femrigid._numba.jit import cached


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
        "import os\n\n\ndef f():\n    pass\n\n\ndef g():\n    import femrigid.sub.far\n\n\nx = 1",
        "import femrigid.sub.far\ntext = '''\n\n\n'''",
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


@pytest.fixture
def doubled(tmp_path, monkeypatch):
    """Compile 2 x anew, as another process would, and say whether the cache had it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (source := tmp_path / "twice.py").write_text("def twice(x):\n    return 2 * x\n")

    def run(x=21):
        exec(compile(source.read_text(), source, "exec"), names := {"__name__": __name__})
        function = cached(names["twice"])
        assert function(x) == 2 * x
        return bool(function.stats.cache_hits)

    monkeypatch.setitem(sys.modules, __name__, sys.modules.get(__name__, cache))
    return run


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", ["emptied", "one bit", "deleted"])
def test_a_damaged_cache_is_compiled_again_and_mended(doubled, tmp_path, ending, damage):
    assert (doubled(), doubled()) == (False, True)
    content = bytearray((file := next(tmp_path.rglob(f"*.{ending}"))).read_bytes())
    content[len(content) // 2 if ending == "nbc" else 0] ^= 1
    file.unlink() if damage == "deleted" else file.write_bytes(content * (damage == "one bit"))
    assert (doubled(), doubled()) == (False, True)


def test_a_disk_that_fills_after_the_index_leaves_no_wrong_entry(doubled, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    doubled(21)
    next(tmp_path.rglob("*.nbi")).unlink()
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", full)
    assert (doubled(0.25), doubled(0.25)) == (False, False)


def test_with_no_folder_to_write_the_work_goes_on_and_names_the_remedy(
    doubled, tmp_path, monkeypatch, capsys
):
    for name in "cache", "__pycache__":
        (tmp_path / name).touch()
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    monkeypatch.setattr(cache._Announcer, "said", False)
    monkeypatch.setattr(cache._Announcer, "reusable", True)
    with cache.announcing():
        assert (doubled(), doubled()) == (False, False)
    assert "set NUMBA_CACHE_DIR" in capsys.readouterr().err
