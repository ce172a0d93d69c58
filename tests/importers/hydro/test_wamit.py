import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

import femrigid as fr
from femrigid.importers.hydro import rows
from tests.components.potential_flow import made
from tests.importers.hydro import files
from tests.importers.hydro.files import OMEGA, PERIODS, wamit, write

TEXTS = wamit()


def assert_close(found, exact):
    assert_allclose(found, exact, rtol=1e-5, atol=1e-6 * abs(exact).max())


def assert_is_whole(data):
    """The periods rise."""
    for table in data, data.excitation, data.drift, data.motion:
        assert_close(table.periods[::-1], PERIODS)
    assert_close(data.added_mass[::-1], files.ADDED)
    assert_close(data.damping[::-1], files.DAMPING)
    assert_close(data.added_mass_infinite, made.LIMIT)
    assert_close(data.stiffness, made.stiffness())
    assert_close(data.excitation.values[::-1], files.EXCITATION)
    assert_close(data.excitation.headings, files.GRID[1])
    assert_close(data.motion.values[::-1], files.MOTION)
    assert_close(data.drift.values[::-1], files.DRIFT)


@pytest.mark.parametrize("length", [1, 7.5])
@pytest.mark.parametrize("name", ["hull.1", "hull.hst", "hull.12d", "hull"])
def test_any_file_of_a_stem_brings_all_in_si_units(name, length, tmp_path):
    write(tmp_path, wamit(length))
    assert_is_whole(fr.load_hydro(tmp_path / name, length=length))


def test_the_first_column_may_be_omega_and_the_density_scales_loads(tmp_path):
    path = write(tmp_path, wamit(first=OMEGA))
    assert_is_whole(fr.load_hydro(path, first_column="omega"))
    fresh = fr.load_hydro(path, first_column="omega", density=1000)
    assert fresh.density == 1000 and fresh.stiffness[2, 2] == approx(1e5 * made.G)
    assert_close(fresh.motion.values[::-1], files.MOTION)


FORMS = {
    "Windows": (lambda x: x.replace("\n", "\r\n"), "ascii"),
    "Notepad": (lambda x: "Rumpf für Ø 5 m\r\n" + x.replace("\n", "\r\n").rstrip(), "utf-8-sig"),
    "PowerShell": (lambda x: x.replace("\n", "\r\n"), "utf-16"),
    "a title": (lambda x: " Sortie numérique -- hull.1  05-Dec-2016  12:18:57\n" + x, "cp1252"),
    "tabs": (lambda x: re.sub(" +", "\t", x), "ascii"),
    "empty rows": (lambda x: "\n" + x.replace("\n", "\n \n") + "\x1a", "ascii"),
    "double precision": (lambda x: x.replace("E", "D"), "ascii"),
    "full columns": (lambda x: re.sub(r"(E[+-]\d\d) -", r"\1-", x), "ascii"),
    "reversed": (lambda x: "".join(x.splitlines(True)[::-1]), "ascii"),
    "a sparse stiffness": (lambda x: re.sub(r"(?m)^ +\d +\d +0\.0+E\+00\n", "", x), "ascii"),
}


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_give_the_same_data(form, tmp_path):
    change, encoding = FORMS[form]
    texts = {ending.upper(): change(text) for ending, text in TEXTS.items()}
    assert_is_whole(fr.load_hydro(write(tmp_path, texts, encoding=encoding)))


def test_periods_may_be_rounded_otherwise_and_the_limits_be_absent(tmp_path):
    texts = TEXTS | {".1": "".join(wamit(first=PERIODS.round(4))[".1"].splitlines(True)[72:])}
    data = fr.load_hydro(write(tmp_path, texts), volume=400)
    assert data.added_mass_infinite is None
    fr.Simulation(made.afloat(fr.DrivenBody((0, 0, 0)), data, fr.RegularWave(0.1, 3.1415)))


def test_drift_comes_from_the_first_file_that_has_it_and_from_equal_periods(tmp_path):
    across = TEXTS[".12d"].splitlines(True)[0].replace("1.256637E+01", "9.000000E+00", 1)
    path = write(tmp_path, {".12d": across + TEXTS[".12d"]}, ".12d")
    assert_close(fr.load_hydro(path).drift.values[::-1], 2 * files.DRIFT)
    level = [x for x in TEXTS[".9"].splitlines(True) if x.split()[3] in "126"]
    write(tmp_path, {".8": "".join(level)})
    assert_close(fr.load_hydro(path).drift.values[::-1], files.DRIFT * (1, 1, 0, 0, 0, 1))
    write(tmp_path, {".7": TEXTS[".9"]})
    assert_close(fr.load_hydro(path).drift.values[::-1], files.DRIFT)


def test_modes_from_seven_on_are_another_bodys(tmp_path):
    text = "8 3 3 1 2\n8 3 9 3 4\n8 9 11 5 6\n"
    data = fr.load_hydro(write(tmp_path, {".1": text}), length=2, volume=(1, 2), density=1000)
    assert data.added_mass[0, [2, 2, 8, 8], [2, 8, 2, 10]] == approx([8e3, 24e3, 0, 80e3])
    assert data.center.shape == (2, 3)
    with pytest.raises(fr.ModelError, match=r"volume is 1\.0\. Give one for each of the 2 bodies"):
        fr.load_hydro(tmp_path / "hull.1", volume=1)


def test_a_named_weight_is_taken_out_of_the_stiffness(tmp_path):
    center, centre_of_mass = np.array([1, 0, -1]), np.array([1.5, 0.2, -4])
    both = made.stiffness() + files.weight_stiffness(3e5, centre_of_mass - center)
    path = write(tmp_path, wamit(stiffness=both))
    data = fr.load_hydro(path, center=center, mass=3e5, center_of_mass=centre_of_mass)
    assert_close(data.stiffness, made.stiffness())
    for half in {"mass": 3e5}, {"center_of_mass": centre_of_mass}:
        with pytest.raises(fr.ModelError, match="give both mass and center_of_mass"):
            fr.load_hydro(path, **half)


def test_mirror_reverses_sway_roll_and_yaw_at_the_new_headings(tmp_path):
    data = fr.load_hydro(path := write(tmp_path, TEXTS), mirror=True)
    for table in data.excitation, data.drift, data.motion:
        assert np.degrees(table.headings) == approx([-90, 0, 90, 180])
        assert_close(table.values[:, 0], table.values[:, 2] * (1, -1, 1, -1, 1, -1))
    with pytest.raises(fr.ModelError, match="center on the plane y = 0"):
        fr.load_hydro(path, mirror=True, center=(0, 1, 0))


@pytest.mark.parametrize("ending", TEXTS)
def test_a_file_that_is_cut_anywhere_in_its_last_rows_is_refused(ending, tmp_path):
    text = TEXTS[ending]
    for lost in *range(2, 90, 3), 3 * len(text.splitlines(True)[-1]):
        with pytest.raises(fr.ModelError, match=rf"hull\{ending}, row \d+: "):
            fr.load_hydro(write(tmp_path, {ending: text[:-lost]}, ending))


@pytest.mark.parametrize(("ending", "count"), [(".1", 36), (".3", 18)])
def test_a_file_that_is_cut_between_periods_is_refused_beside_the_other(ending, count, tmp_path):
    lines = TEXTS[ending].splitlines(True)[:-count]
    with pytest.raises(fr.ModelError, match=rf"hull\{ending}, row {len(lines)}: .* 6 of the 7"):
        fr.load_hydro(write(tmp_path, TEXTS | {ending: "".join(lines)}))


@pytest.mark.parametrize(
    ("ending", "row", "content", "message"),
    [
        (".1", 80, "12.56637 2 2 NaN 1", "'NaN' is not a finite number"),
        (".1", 80, "12.56637 2 2 ******* 1", r"'\*+' is not a finite number"),
        (".1", 80, "12,56637 2 2 1,5 1", "Write decimal points"),
        (".1", 80, "12.56637 2 2 1.5", "it has no damping"),
        (".1", 80, "12.56637 2 2 1 2 3", "it has 6 values. Expected: period, mode"),
        (".1", 80, "12.56637 1 1 5 5", "an earlier row has other values"),
        (".1", 80, "12.56637 0 2 5 5", "a mode must be a whole number from 1 to 120"),
        (".1", 80, "12.56637 2 9999999 5 5", "a mode must be a whole number"),
        (".1", 80, "-3 2 2 5 5", "the period is negative"),
        (".hst", 1, "1 1 x", "'x' is not a finite number"),
        (".hst", 9, "2.5 3 1", "a mode must be a whole number"),
        (".3", 8, "12.56637 90 2 5 30 1 1", "do not match its real and imaginary parts"),
        (".3", 8, "12.56637 900 2 5 0 5 0", "its heading is beyond"),
        (".3", 8, "12.56637 90 8 5 0 5 0", r"a body that hull\.1 lacks"),
    ],
)
def test_an_inconsistent_row_is_named(ending, row, content, message, tmp_path):
    lines = TEXTS[ending].splitlines()
    lines[row - 1] = content
    path = write(tmp_path, TEXTS | {ending: "\r\n".join(lines) + "\r\n"})
    with pytest.raises(fr.ModelError, match=rf"hull\{ending}, row {row}: .*{message}"):
        fr.load_hydro(path)


def test_a_heading_that_one_period_lacks_is_refused(tmp_path):
    lines = TEXTS[".3"].splitlines(True)
    with pytest.raises(fr.ModelError, match=r"hull\.3, row 30: .* no row for the heading 90°"):
        fr.load_hydro(write(tmp_path, {".3": "".join(lines[:24] + lines[30:])}, ".3"))


def test_what_is_no_such_file_is_refused(tmp_path, monkeypatch):
    write(tmp_path, {".1": "", ".out": "text"})
    (tmp_path / "binary.3").write_bytes(np.random.default_rng(0).bytes(999))
    for name, message in [
        ("hull.1", "has no row of numbers"),
        ("hull.3", "there is no such file"),
        ("gone/hull.1", "there is no such file"),
        ("hull.out", "of no kind that load_hydro reads"),
        ("binary.3", "binary.3"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            fr.load_hydro(tmp_path / name)
    monkeypatch.setattr(rows, "MAX_BYTES", 100)
    with pytest.raises(fr.ModelError, match="the limit for a WAMIT file"):
        fr.load_hydro(write(tmp_path, TEXTS))


@pytest.mark.parametrize(
    "options",
    [
        {"length": 0},
        {"density": -1},
        {"center": (0, 0)},
        {"volume": "big"},
        {"first_column": "hertz"},
        {"mirror": "y"},
    ],
)
def test_a_bad_argument_is_named(options, tmp_path):
    with pytest.raises(fr.ModelError, match=f"load_hydro: {next(iter(options))} is"):
        fr.load_hydro(write(tmp_path, TEXTS), **options)


def test_a_floating_hull_without_stiffness_or_with_reversed_periods_earns_a_warning(tmp_path):
    """Long waves lift it by ρ g times its waterplane, in phase."""
    heave = 100 * np.exp(-((OMEGA / 2) ** 2) + 0.2j * OMEGA**3)
    text = "".join(
        f"{x} 0 3 {abs(z)} {np.angle(z, deg=True)} {z.real} {z.imag}\n"
        for x, z in zip(OMEGA, heave, strict=True)
    )
    with pytest.warns(fr.FemrigidWarning, match="Try first_column='omega'"):
        fr.load_hydro(write(tmp_path, {".3": text}, ".3"))
    with pytest.warns(fr.FemrigidWarning, match="stiffness is all zeros"):
        fr.load_hydro(write(tmp_path, {".hst": "3 3 0\n"}, ".hst"), first_column="omega")


def test_hams_and_capytaine_write_these_files_too(shared):
    with pytest.warns(fr.FemrigidWarning, match="stiffness is all zeros"):
        buoy = fr.load_hydro(shared / "hydro/buoy.1", first_column="omega")
    k = abs(buoy.periods - 2 * np.pi).argmin()
    heave = buoy.added_mass[k, 2, 2], buoy.damping[k, 2, 2], abs(buoy.excitation.values[k, 0, 2])
    assert heave == approx([100.77, 6.409, 3520], rel=2e-4)
    drift = fr.load_hydro(shared / "hydro/barge.8").drift
    beam = abs(drift.periods - np.pi).argmin(), abs(drift.headings - np.pi / 2).argmin(), 1
    assert drift.values[beam] == approx(186.8e3, rel=1e-3)
