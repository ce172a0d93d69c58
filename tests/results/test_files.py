"""No file is replaced unasked, and one that is replaced keeps its permissions."""

import os
import stat

import pytest

from femrigid.cli import main
from femrigid.results.files import replacing
from tests.results import made

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    ("command", "default"),
    [
        ("view tank.h5", "tank.html"),
        ("export tank.h5 --format csv", "tank.csv"),
        ("export tank.h5 --format paraview", "tank_paraview/result.pvd"),
    ],
)
def test_a_default_output_is_replaced_only_with_overwrite(
    command, default, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    made.harbour().save("tank.h5")
    (measured := tmp_path / default).parent.mkdir(exist_ok=True)
    measured.write_text("measured")
    assert main(command.split()) == 2 and measured.read_text() == "measured"
    assert "already exists. Add --overwrite" in capsys.readouterr().err
    assert main([*command.split(), "--overwrite"]) == 0 and measured.read_text() != "measured"
    assert main([*command.split(), "--output", default.split("/")[0]]) == 0


def test_a_demo_replaces_its_pictures_only_with_overwrite(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("femrigid.demos.payload.run", lambda output: print("it ran"))
    (tmp_path / "payload.gif").write_text("mine")
    assert main(command := ["demo", "--output", str(tmp_path)]) == 2
    assert "payload.gif' already exists" in (said := capsys.readouterr()).err and not said.out
    assert main([*command, "--overwrite"]) == 0 and capsys.readouterr().out == "it ran\n"


def test_another_programs_collection_is_kept(tmp_path):
    (theirs := tmp_path / "result.pvd").write_text("<VTKFile/>")
    with pytest.raises(FileExistsError, match="femrigid did not write it"):
        made.harbour().to_paraview(tmp_path)
    assert [*tmp_path.iterdir()] == [theirs] and theirs.read_text() == "<VTKFile/>"


@posix
@pytest.mark.parametrize("permissions", [0o600, 0o664])
def test_replaced_files_keep_their_permissions(permissions, tmp_path):
    def write(result):
        result.to_csv(tmp_path / "run.csv")
        result.save(tmp_path / "run.h5", overwrite=True)
        result.to_paraview(tmp_path)
        return [path for path in tmp_path.rglob("*") if path.is_file()]

    for path in write(made.harbour()):
        path.chmod(permissions)
    assert set(map(mode, write(made.harbour()))) == {permissions}


@posix
def test_the_draft_of_a_private_file_is_private_and_a_new_file_is_ordinary(tmp_path):
    (private := tmp_path / "private").touch(0o600)
    (ordinary := tmp_path / "ordinary").touch()
    with replacing(private) as draft, replacing(tmp_path / "new"):
        assert mode(draft) == 0o600
    assert mode(tmp_path / "new") == mode(ordinary)
