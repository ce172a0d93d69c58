"""The further files that an input file names."""

import numpy as np
import pytest
from pytest import approx

import femrigid as fr
from tests.importers.moordyn.samples import V2, contents, load, load_noting

CHAIN = "chain 0.1 70 3e8 -0.8 0 1.3 0.9 0.2 0.5"
TABLE = "3 strand nylon\nStrain Tension\n(-) (N)\n0 0\n0.02 2e4\n0.1 2.8e5\n"
SEAFLOOR = "2 3\n-400 100\n-9 0 9\n" + "".join(
    f"{x} {y} {-70 + x / 10 + y}\n" for y in (9, -9, 0) for x in (-400, 100)
)
BATHYMETRY = "Title\nnGridX 2\nnGridY 3\n-400 100\n-9 119 69\n0 110 60\n9 101 51\n"
KINEMATICS = """\
Waves
--- WAVES ---
{waves} WaveKinMod - type
"sea state/record.txt" WaveKinFile
0.5 dtWave
90 WaveDir
--- CURRENT ---
{current} CurrentMod
2 - Z grid type
-600, 0, 50 - Z grid
z ux uy
(m) (m/s) (m/s)
0 1.5 0.5
-80 0.5 0
--- need this line ---
"""
TIMES = np.arange(0, 40.01, 0.125)
RECORD = "".join(f"{t} {np.sin(np.pi * t / 5) + 0.3 * np.cos(1.6 * np.pi * t)}\n" for t in TIMES)


def with_files(folder, text, **files):
    for name, content in files.items():
        path = folder / name.replace("__", "/").replace("_txt", ".txt")
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
    return load(folder, text)


def with_option(option):
    return V2.replace("9.81 g", option)


def test_an_included_file_may_include_another_from_its_own_folder(tmp_path):
    text = V2.replace(CHAIN, '@ "parts\\outer.txt" ! the chain')
    model = with_files(tmp_path, text, parts__outer_txt="@inner.txt", parts__inner_txt=CHAIN)
    assert contents(model) == contents(load(tmp_path, V2))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"a_txt": "@b.txt", "b_txt": "@./a.txt"},
            "b.txt, line 1: .* a.txt includes b.txt includes a",
        ),
        ({"a_txt": "@mooring.txt"}, "the includes form a loop"),
        ({"a_txt": "@b.txt\n" * 101, "b_txt": ""}, "the limit for includes is 100 files"),
        ({"a_txt": "\n" + CHAIN.replace("70", "x")}, "a.txt, line 2: Mass/m is 'x'"),
        ({}, "line 6: the file 'a.txt' is not found"),
    ],
)
def test_a_bad_include_is_refused(tmp_path, files, said):
    with pytest.raises(fr.ModelError, match=said):
        with_files(tmp_path, V2.replace(CHAIN, "@a.txt"), **files)


@pytest.mark.parametrize("name", ["ea.txt", "Mooring/lines/ea.txt", r"C:\\work\\ea.txt"])
@pytest.mark.parametrize("table", [TABLE, TABLE.replace("0 0\n", ""), TABLE[TABLE.index("0 0") :]])
def test_a_tension_table_is_found_and_damped_by_its_last_row(tmp_path, name, table):
    cable = with_files(tmp_path, V2.replace("3e8", name), ea_txt=table)["line1"].cable
    assert cable._table * (1, cable.ea) == approx(np.array([(0, 0), (0.02, 2e4), (0.1, 2.8e5)]))
    assert cable.axial_damping == approx(0.8 * 20 * np.sqrt(2.8e6 * 70))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("0.1 2.8e5", "0.01 2.8e5", "line 6: strain must rise"),
        ("0.1 2.8e5", "0.1 2e4", "line 6: tension must rise"),
        ("0 0\n", "0 5\n", "line 4: the tension must be 0"),
        ("0.02 2e4", "0,02 2e4", "line 5: strain is '0,02'"),
        ("0.02 2e4", "0.02", "line 5: it has 1 value.*strain, tension"),
        (TABLE, "Nylon", "has no rows of numbers"),
    ],
)
def test_a_bad_tension_table_is_refused_with_its_row(tmp_path, old, new, said):
    with pytest.raises(fr.ModelError, match=f"ea.txt.*{said}"):
        with_files(tmp_path, V2.replace("3e8", "ea.txt"), ea_txt=TABLE.replace(old, new))


def on_grid(folder, option, grid):
    text = V2.replace("0 -80", "0 seabed").replace("80 WtrDpth", f"bed.txt {option}")
    return with_files(folder, text, bed_txt=grid)


@pytest.mark.parametrize(("option", "grid"), [("SeafloorFile", SEAFLOOR), ("depth", BATHYMETRY)])
def test_both_forms_of_grid_give_one_seabed(tmp_path, option, grid):
    model = on_grid(tmp_path, option, grid)
    assert model["seabed"].height_at([-150, 50], [4, -3]) == approx([-81, -68])
    assert model["point1"].position == approx((-300, 0, -100))
    assert model.water.depth == approx(85)


@pytest.mark.parametrize(
    ("option", "grid", "said"),
    [
        ("SeafloorFile", SEAFLOOR[: SEAFLOOR.rindex("100 0")], "8 rows, not 9.*cut short"),
        (
            "SeafloorFile",
            SEAFLOOR.replace("\n100 0 ", "\n100 9 "),
            "line 9: this point comes twice",
        ),
        ("SeafloorFile", SEAFLOOR.replace("\n100 0 ", "\n90 0 "), "line 9: x is not among"),
        ("SeafloorFile", SEAFLOOR.replace("-9 0 9", "-9 0"), "line 3: .* the 3 values of y"),
        ("SeafloorFile", "1 1\n0\n0\n0 0 80", "Give heights, which are negative"),
        ("SeafloorFile", BATHYMETRY, "line 1: it has 1 value.*nx, ny"),
        ("depth", BATHYMETRY.replace("110 60", "110"), "line 6: .* y and 2 depths"),
        ("depth", BATHYMETRY + "20 5 5", "line 8: the file should have ended"),
        ("depth", BATHYMETRY.replace("-400", "100"), "line 4: a value of x comes twice"),
        ("depth", "T\nnGridX 1\nnGridY 1\n0\n0 -80", "Give them as positive numbers"),
        ("depth", SEAFLOOR, "line 2: expected nGridX"),
        ("depth", "", "0 rows, not 3"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_bad_grid_is_refused_with_its_row(tmp_path, option, grid, said):
    with pytest.raises(fr.ModelError, match=f"bed.txt.*{said}"):
        on_grid(tmp_path, option, grid)


def test_a_current_profile_may_leave_out_columns(tmp_path):
    profile = "Currents\nSteady\nz ux uy uz\n-80 0.2\n-40 0.4 0.1\n0 1 0.2 0.05\n"
    current = with_files(
        tmp_path, with_option("1 Currents"), current_profile_txt=profile
    ).water.current
    assert current.times.tolist() == [-80, -40, 0]
    assert current.values.tolist() == [[0.2, 0, 0], [0.4, 0.1, 0], [1, 0.2, 0.05]]


@pytest.mark.parametrize("kind", [2, 7])
def test_wave_components_take_moordyns_phase(tmp_path, kind):
    rows = "0 5 5\n0.2 0 0\n0.4 0.3 0.1 0.5\n0.8 0 -0.2 0.5\n"
    water = with_files(tmp_path, with_option(f"{kind} WaveKin"), wave_frequencies_txt=rows).water
    terms = {0.4: 0.3 + 0.1j, 0.8: -0.2j} | ({0.6: 0.15 - 0.05j} if kind == 2 else {})
    times = np.linspace(0, 30, 7)
    total = sum(c * np.exp(1j * omega * times) for omega, c in terms.items())
    assert water.elevation(0, 0, times) == approx(total.real if kind == 2 else total.imag)
    assert [wave.heading for wave in water.waves] == approx([0.5] * len(terms))


def test_a_record_loses_what_is_above_half_a_hertz(tmp_path):
    water = with_files(tmp_path, with_option("3 WaveKin"), wave_elevation_txt=RECORD).water
    assert water.elevation(0, 0, TIMES) == approx(np.sin(np.pi * TIMES / 5), abs=1e-9)


def test_openfasts_file_gives_waves_and_a_current(tmp_path):
    (tmp_path / "sea state").mkdir()
    (tmp_path / "sea state/record.txt").write_text("A record\nTime Elev\n" + RECORD)
    kinematics = KINEMATICS.format(waves=1, current=1)
    water = with_files(tmp_path, with_option("kin.txt WaterKin"), kin_txt=kinematics).water
    assert water.waves.heading == approx(np.pi / 2)
    assert water.elevation(30, 0, TIMES) == approx(np.sin(np.pi * TIMES / 5), abs=1e-9)
    assert water.current.values.tolist() == [[0.5, 0, 0], [1.5, 0.5, 0]]


@pytest.mark.parametrize(("waves", "current"), [(2, 0), (0, 2), (1, 0)])
def test_a_part_of_it_that_cannot_be_read_gets_a_warning(tmp_path, waves, current):
    (tmp_path / "kin.txt").write_text(KINEMATICS.format(waves=waves, current=current))
    model, (warning,) = load_noting(tmp_path, with_option("kin.txt WaterKin"))
    assert "kin.txt, line" in warning and "taken as still" in warning and not model.water.waves


@pytest.mark.parametrize(
    ("option", "files", "said"),
    [
        ("1 Currents", {"current_profile_txt": "a\nb\nc\n-9 1\n-9 2\n0 3"}, "line 5: z must rise"),
        ("7 WaveKin", {"wave_frequencies_txt": "0.5 1"}, "line 1: it has 2 values"),
        ("2 WaveKin", {"wave_frequencies_txt": "0 0 0\n1e-9 1 0\n1 1 0"}, "line 2: steps as small"),
        ("3 WaveKin", {"wave_elevation_txt": "0 0\n0.1 1"}, "lasts 0.1 s"),
        ("3 WaveKin\n0 dtWave", {"wave_elevation_txt": RECORD}, "line 23: dtWave is 0 s"),
        ("k.txt WaterKin", {"k_txt": "0 WaveKinMod"}, "no row with a value and then CurrentMod"),
    ],
    ids=lambda value: "" if isinstance(value, dict) else value,
)
def test_a_bad_file_of_waves_or_current_is_refused(tmp_path, option, files, said):
    with pytest.raises(fr.ModelError, match=said):
        with_files(tmp_path, with_option(option), **files)
