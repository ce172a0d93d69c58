"""Public input files, against the forces that MoorDyn 2.7.2 settles on."""

import json

import numpy as np
import pytest

import femrigid as fr

pytestmark = pytest.mark.filterwarnings("ignore:.*(has no use for|taken as still)")

LOADED = [
    "chain_50m.txt",
    "jumper_low_langley.txt",
    "mhk_rm1.dat",
    "moorpy_sample.txt",
    "oc3_hywind.txt",
    "volturnus_v1.dat",
    "volturnus_v2.dat",
    "wecsim_rm3_v1.txt",
    "wecsim_rm3_v2.txt",
]
REFUSED = ["cantilever.txt", "lazy_wave_riser.txt", "moorpy_semitaut.dat"]


@pytest.fixture(scope="module")
def expected(shared):
    entries = json.loads((shared / "moorings/expected.json").read_text())
    return {entry["file"]: entry for entry in entries}


def test_every_file_is_tried(expected):
    assert sorted(expected) == sorted(LOADED + REFUSED)


@pytest.mark.parametrize("motion", [None, (0,) * 6], ids=["held", "on a platform"])
@pytest.mark.parametrize("name", LOADED)
@pytest.mark.explicit_refuses("friction of Floor", name="chain_50m.txt")
def test_lines_pull_as_in_moordyn_and_stay_at_rest(shared, expected, name, motion, method, within):
    entry = expected[name]
    model = fr.load_moordyn(shared / "moorings" / name, depth=entry["depth"], motion=motion)
    rest = fr.equilibrium(model, friction=False)  # MoorDyn's friction holds nothing at rest
    result = fr.simulate(model, 5, start=rest, save_every=1, method=method)
    lines = range(1, len(entry["end_b_force"]) + 1)
    forces = np.linalg.norm([result[f"line{k}"].end_force for k in lines], axis=2)
    within(abs(forces.T / entry["end_b_force"] - 1).max(), entry["rtol"])


@pytest.mark.parametrize("name", REFUSED)
def test_a_missing_feature_is_refused_by_name(shared, expected, name):
    with pytest.raises(fr.ModelError, match=f"does not support {expected[name]['may_refuse']}"):
        fr.load_moordyn(shared / "moorings" / name)
