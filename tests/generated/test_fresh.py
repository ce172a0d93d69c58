import pytest

from femrigid import _generate as generate


@pytest.mark.parametrize("name", generate.laws())
def test_generated_kernels_match_their_derivation(name):
    committed = (generate.FOLDER / f"{name}.py").read_text(encoding="utf-8")
    assert committed == generate.text(name), "stale: run `make generate`"


def test_every_generated_file_has_a_derivation():
    generated = sorted(path.stem for path in generate.FOLDER.glob("[!_]*.py"))
    assert generated == sorted(generate.laws())
