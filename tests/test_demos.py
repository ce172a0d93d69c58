import re

import pytest
from PIL import Image

import femrigid as fr
from femrigid import demos
from femrigid.cli import main


def test_the_default_demo_swings_the_payload_and_writes_its_pictures(tmp_path, capsys):
    assert main(["demo", "--output", str(tmp_path / "new")]) == 0
    text = capsys.readouterr().out
    mass = fr.mass_properties(fr.load_mesh(fr.sample_path("payload.msh")), 2700).mass
    assert f"{mass:.3f} kg" in text and "inertia" in text
    # At the bottom of a swing from 55°, a pendulum pulls with 3 - 2 cos 55° times its weight.
    peak = float(re.search(r"peak tension +(\d+) N", text)[1])
    assert peak == pytest.approx(1.853 * mass * 9.80665, rel=0.03)
    with Image.open(tmp_path / "new/payload.png") as plot:
        assert plot.width > 1000
    with Image.open(tmp_path / "new/payload.gif") as animation:
        assert animation.n_frames > 100


def test_an_unknown_demo_is_answered_with_the_known_ones(tmp_path):
    with pytest.raises(fr.FemrigidError, match=r"no demo 'os'. There are: .*payload"):
        demos.run("os", tmp_path)
