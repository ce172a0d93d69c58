"""Input files, against MoorDyn-C 2.7.2, MoorDyn-F of OpenFAST 5.0.0, and theory.

Each entry of an `expected.json` names its source. The public files are in ../shared.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

import femrigid as fr
from femrigid.analysis import fingerprint

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(has no use for|taken as still|under the seabed|which replaces|starts stretched)"
)

OWN = Path(__file__).parent / "reference/moordyn"
PUBLIC = Path(__file__).resolve().parents[3] / "shared/moorings"


def entries():
    for folder in OWN, PUBLIC, PUBLIC / "more":
        if not folder.is_dir():
            skip = pytest.mark.skip(reason="needs the third-party files in ../shared")
            yield pytest.param(None, None, id=folder.name, marks=skip)
            continue
        for entry in json.loads((folder / "expected.json").read_text()):
            if not entry["file"].startswith("made/"):  # those are among our own
                yield pytest.param(folder, entry, id=entry["file"])


EACH = pytest.mark.parametrize(("folder", "entry"), list(entries()))


def ramp(t, period):
    return sp.Piecewise(((1 - sp.cos(sp.pi * t / period)) / 2, t < period), (1, True))


def load(folder, entry, **options):
    if "motion" in entry:
        names = {"t": fr.t, "ramp": ramp}
        options["motion"] = [sp.sympify(text, names) for text in entry["motion"]]
    if "platform" in entry:
        options["platform"] = [
            fr.DrivenBody((x, y, 0), angles=(0, 0, np.radians(yaw)))
            for x, y, yaw in entry["platform"]
        ]
    return fr.load_moordyn(folder / entry["file"], depth=entry["depth"], **options)


def refused(entry):
    return entry.get("may_refuse") in ("vortex-induced vibration", "Syrope")


def end_forces(records, count):
    return np.linalg.norm([records[f"line{k + 1}"].end_force for k in range(count)], axis=-1)


def read(model, state, value):
    if value["field"] == "elevation":
        return model.water.elevation(*value["at"], value["time"])
    record = state[value["of"]]
    if value["field"] not in ("axis", "pitch"):
        return getattr(record, value["field"])
    axis = fr.spatial.rotation_matrix(record.orientation)[:, 2]
    return axis if value["field"] == "axis" else np.degrees(np.arctan2(axis[0], axis[2]))


@EACH
def test_a_file_gives_what_moordyn_does(folder, entry, within):
    if refused(entry):
        with pytest.raises(fr.ModelError, match=f"does not support .*{entry['may_refuse']}"):
            load(folder, entry)
        return
    model, values = load(folder, entry), entry.get("values", [])
    # MoorDyn's friction holds nothing at rest.
    rest = None if entry.get("start") == "file" else fr.equilibrium(model, friction=False)
    if forces := entry.get("end_b_force"):
        within(abs(end_forces(rest, len(forces)) / forces - 1).max(), entry["rtol"])
    times = [x.get("time", 0) for x in values if x["field"] != "elevation"]
    duration = max(0.1, entry.get("runs", 0), *entry.get("window", ()), *times)
    result = fr.simulate(model, duration, start=rest, save_every=0.05)
    for value in values:
        state = result.at(min(value["time"], duration)) if "time" in value else rest
        within(np.abs(read(model, state, value) - value["value"]).max(), value["atol"])
    if ranges := entry.get("end_b_range"):
        sizes = end_forces(result, len(ranges))[:, result.time >= entry["window"][0]]
        found = np.column_stack([sizes.min(axis=1), sizes.max(axis=1)])
        within(abs(found / ranges - 1).max(), entry["range_rtol"])


@EACH
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_that_windows_saved_give_the_same_model(folder, entry, encoding, tmp_path):
    if refused(entry):
        return
    source = (folder / entry["file"]).parent
    shutil.copytree(source, copy := tmp_path / "Möoring files", ignore=lambda *_: ["more"])
    for file in filter(Path.is_file, copy.rglob("*")):
        file.write_text(file.read_text("utf-8", "replace"), encoding, "replace", newline="\r\n")
    saved = load(copy, {**entry, "file": Path(entry["file"]).name})
    assert fingerprint.of_model(saved) == fingerprint.of_model(load(folder, entry))


@pytest.mark.parametrize("motion", [None, (0,) * 6], ids=["held", "on a platform"])
@pytest.mark.parametrize(
    "name", ["chain_50m.txt", "mhk_rm1.dat", "moorpy_semitaut.dat", "wecsim_rm3_v2.txt"]
)
@pytest.mark.explicit_refuses("friction of Floor", name="chain_50m.txt")
def test_lines_stay_at_rest_under_both_methods(shared, name, motion, method, within):
    entry = next(x for x in json.loads((PUBLIC / "expected.json").read_text()) if x["file"] == name)
    model, forces = load(PUBLIC, entry, motion=motion), entry["end_b_force"]
    rest = fr.equilibrium(model, friction=False)
    result = fr.simulate(model, 5, start=rest, save_every=1, method=method)
    within(abs(end_forces(result, len(forces)).T / forces - 1).max(), entry["rtol"])


def test_a_file_moors_a_platform_of_the_users_own(shared, within):
    hull = fr.RigidBody(2e7, (4e10, 4e10, 2e10), volume=2e4)
    model = fr.load_moordyn(PUBLIC / "volturnus_v2.dat", depth=200, platform=hull)
    model.add(fr.Slider(fr.WORLD, hull, (0, 0, 0), (1, 0, 0)))
    model.add(fr.Force(hull.point(), (2e6, 0, 0)))
    within(abs(fr.equilibrium(model)[hull].position[0] / 20.53 - 1), 0.005)  # MoorPy
