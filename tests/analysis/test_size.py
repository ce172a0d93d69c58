"""Oversized input is refused before anything is built."""

import pytest

import femrigid as fr
from femrigid.analysis import setup
from femrigid.cli import main
from tests.stored.models import model_of

ROPE = fr.Cable(1e5, 0.1)
LINES = {
    "segments": lambda y: fr.Tether(ROPE, (0, y, 0), (100, y, 0), segments=10**6),
    "gap": lambda y: fr.LinkChain(
        ROPE,
        fr.DrivenBody((fr.t, y, 0)).point(),
        fr.RigidBody(1, (1, 1, 1), position=(99, y, 0)).point((1, 0, 0)),
        segment_length=1e-4,
    ),
    "path": lambda y: fr.Tether(
        ROPE, (0, y, 0), path=[(0, y, 0), (100, y, 0)], segment_length=1e-4
    ),
    "capacity": lambda y: fr.Tether(ROPE, fr.Winch((0, y, 0), capacity=5e4, speed=0), (1, y, 0)),
}


@pytest.mark.parametrize("kind", LINES)
@pytest.mark.parametrize("analysis", [fr.Simulation, fr.equilibrium, fr.modes, fr.assemble])
def test_lines_are_counted_together(kind, analysis, monkeypatch):
    monkeypatch.delattr(setup, "BuildContext")
    with pytest.raises(fr.ModelError, match=r"200 lines have 200,000,000 segments.*4,000,000"):
        analysis(model_of(*map(LINES[kind], range(200))))


def test_steps_are_counted():
    model = model_of(fr.PointMass(1, (0, 0, 0)))
    with pytest.raises(fr.ModelError, match=r"step is 1e-13. Then 1 s take 1e\+13 steps"):
        fr.simulate(model, 1, step=1e-13)
    with pytest.raises(fr.ModelError, match=r"take 2e\+13 steps"):
        fr.Simulation(model, step=1e-13).advance(2)


@pytest.mark.parametrize("name", ["lines.dat", "model.py"])
def test_a_huge_model_file_is_refused(name, tmp_path, capsys):
    with (tmp_path / name).open("wb") as file:
        file.truncate(65 * 2**20)
    assert main(["simulate", str(tmp_path / name), "--duration", "1"]) == 2
    assert f"{name} is larger than 64 MiB" in capsys.readouterr().err
