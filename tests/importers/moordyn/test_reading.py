import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import femrigid as fr
from tests.importers.moordyn.samples import V1, V2, contents, load, load_noting, with_section

BODY = "1 Free 0 0 -9 0 0 0 500 0.5 80 1 2|3 1"
FULL = with_section(V2.replace("3 Vessel", "3 Body1"), "BODIES", BODY)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("moordyn")


def commas(row):
    return row[0] if " - " in row[0] else row[0].replace(" ", ",")


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "byte-order mark": lambda text: "\ufeff" + text[text.index("------ LINE") :],
    "UTF-16": lambda text: text.encode("utf-16"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "upper case": str.upper,
    "lower case": str.lower,
    "mixed case": lambda text: text.replace("2 Rope", "2 ROPE"),
    "blank rows": lambda text: text.replace("\n", "  \n\n "),
    "comments": lambda text: text.replace("\n", " # 1 2 3\n# --- RODS ---\n"),
    "commas": lambda text: re.sub(r"(?<=\d) (?=[-\d])", ", ", text),
    "comments of OpenFAST": lambda text: text.replace("\n", "!1 2\n% 3 4 5\n"),
    "commas for spaces": lambda text: re.sub(r"(?m)^(\w+ \S+ \S+ \S+ \S+ \S+.*)$", commas, text),
    "Fortran exponents": lambda text: text.replace("3e8", "3.D+08"),
    "minus signs": lambda text: re.sub(r" -(?=\d)", " \N{MINUS SIGN}", text),
    "dashes as flags": lambda text: text.replace(" -\n", " ---\n"),
    "dashes in remarks": lambda text: text.replace("water depth", "--- water depth"),
    "no flags": lambda text: text.replace(" tp\n", "\n"),
    "no units": lambda text: re.sub(r"\n\(.*", "", text),
    "no last line break": str.rstrip,
}


@pytest.mark.parametrize("text", [V1, V2, FULL], ids=["v1", "v2", "body"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_a_file_is_saved_changes_nothing(folder, text, way):
    assert contents(load(folder, SAVED_AS[way](text))) == contents(load(folder, text))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1 chain 1 2", "1 chain P1 Point2"),
        ("1 chain 1 2", "1 chain c1 Con2"),
        ("EI Cd Ca CdAx CaAx", "Can Cat Cdn Cdt"),
        ("0.2 0.5", "0.2 0.5 0"),
        ("0.2 0.5", "0.2 0.5 0 0.08 0.18"),
        ("2000 6 2.5", "2000 6 0 0 0 2.5"),
        ("80 WtrDpth", "80 WaterDepth"),
        ("0 -80", "0 SeaBed"),
        ("2 Free", "2 P"),
        ("3 Vessel", "3 Coupled12"),
        ("1 Fixed", "1 Fixed1"),
        ("LINE TYPES", "Line types for all lines"),
        ("(N-m²)", "(N-m²) at 20 C, 35 ppt, 1 bar, grade 3"),
        ("0.3 FrictionCoefficient", "0.3 MU_KT\n0.3 MU_KA"),
        ("------ OPTIONS", "--- RODS ---\nID Type\n(#) (-)\n--- CONTROL ---\n------ OPTIONS"),
    ],
)
def test_other_spellings_mean_the_same(folder, old, new):
    assert contents(load(folder, V2.replace(old, new))) == contents(load(folder, V2))


def test_type_names_that_differ_only_in_case_stay_apart(folder):
    model = load(folder, V2.replace("Rope", "Chain"))
    assert (model["line1"].cable.ea, model["line2"].cable.ea) == (3e8, 2.5e7)


def assert_blames(error, text, row):
    message = str(error)
    assert f"mooring.txt, line {row + 1}:" in message
    assert text.split("\n")[row].strip() in message


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("-30 2000", "-30 2,000", "Mass is '2,000'.*separator.*columns: ID, Attachment, X, Y, Z,"),
        ("2.5e7 4000", "2.5e7 4 000", "'4 000' may be one number or two"),
        ("0.08 6", "0,08 6", "Diam is '0,08'.*columns: TypeName, Diam, Mass/m, EA, BA, EI,"),
        ("1020 rho", "1,020 rho", "value is '1,020'"),
        ("1020 rho", "1 020 rho", "one value, then its name"),
        ("1020 rho", "rho 1020", "one value, then its name"),
        ("80 WtrDpth", "80 m WtrDpth", "'m' stands between"),
        ("80 WtrDpth", "WtrDpth", "one value, then its name"),
        ("80 WtrDpth", "-80 WtrDpth", "cannot be negative"),
        ("3e8", "nan", "EA is 'nan'"),
        ("3e8", "1e999", "EA is '1e999'"),
        ("3e8", "3_000", "EA is '3_000'"),
        ("3e8", "0", "EA is 0"),
        ("-0.8 0 1.3", "-0.8 1.3", "it has 9 values.*EI"),
        ("260 13", "260 13.5", "NumSegs is 13.5"),
        ("260 13", "260 1e9", "limit is 1,000,000"),
        ("260 13", "0 13", "UnstrLen is 0"),
        ("260 13", "1 260 13", "a value too many"),
        ("1 chain 1 2", "1 chain 1 4", "AttachB is '4'.*from 1 to 3"),
        ("1 chain 1 2", "1 wire 1 2", "'wire'. The file has the types 'chain', 'Rope'"),
        ("Rope 0.08", "chain 0.08", "line 6 has a type of that name"),
        ("2 Free", "3 Free", "ID is 3, not 2"),
        ("2 Free", "2 Fre", "Attachment is 'Fre'"),
        ("3 Body1", "3 Body2", "Attachment is 'Body2'.*Body1 to Body1"),
        ("3e8", "ea.txt", "'ea.txt' is neither a number nor a file"),
        ("3e8", "3e8|2e8", "dynamic_ea is .* more than the static"),
        ("3e8", "3e8|4e8|1|2", "EA has 4 values"),
        ("3e8 -0.8", "3e8|4e8 0|5", "the slow damping, which is not 0"),
        ("4000", "4000|9", "BA has two values, but EA has one"),
        ("1 chain 1 2", "1 chain R1A 2", "AttachA is 'R1A'. Give the ID of a point"),
        ("3 Body1 -5 2 -4", "3 Body1 -5 2 seabed", "the point is on a body"),
        ("3 Body1", "3 Turbine2", "list of 2 or more bodies as platform"),
        ("80 WtrDpth", "bed.txt WtrDpth", "'bed.txt' is neither a number nor a file"),
        ("0.5 80 1", "1|2 80 1", "CG has 2 values"),
        ("0.5 80 1", "0.5 1|1|9 1", "No body has the principal moments"),
    ],
)
def test_a_bad_row_is_quoted_with_its_place(folder, old, new, said):
    text = FULL.replace(old, new, 1)
    with pytest.raises(fr.ModelError, match=said) as caught:
        load(folder, text)
    assert_blames(caught.value, text, FULL[: FULL.index(old)].count("\n"))


@pytest.mark.parametrize(
    ("text", "feature"),
    [
        (V2.replace("3e8", "SYROPE:curve.dat|1e8|20"), "Syrope"),
        (with_section(V2, "SYROPE IC", "1 3e6 1e6"), "Syrope"),
        (V2.replace("4000 0", "damping.txt 0"), "nonlinear tables for BA or EI"),
        (V2.replace("4000 0", "4000 tables/bend"), "nonlinear tables for BA or EI"),
        (V2.replace("0.2 0.5", "0.2 0.5 0.8"), "vortex-induced vibration"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_missing_feature_is_refused_by_name(folder, text, feature):
    with pytest.raises(fr.ModelError, match=f"line \\d+: .*does not support .*{feature}"):
        load(folder, text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (V2.replace("OPTIONS", "OPTONS"), "line 20: this looks like data.*'OPTONS'"),
        (V2.replace("2 Rope", "-----\n2 Rope"), "line 19: this looks like data"),
        (V2.replace("LINE TYPES", "TYPES"), "has no line types"),
        (V1.replace("2 Rope 62.5 5 2 3 tp\n", ""), "line 16: the table has 1 row"),
        ("", "not a MoorDyn input file"),
        (bytes(range(256)), "not a MoorDyn input file"),
    ],
    ids=["misspelt", "divided", "no types", "miscounted", "empty", "binary"],
)
def test_no_row_is_lost(folder, text, said):
    with pytest.raises(fr.ModelError, match=said):
        load(folder, text)


def test_a_path_that_is_no_file_is_named(folder):
    for path in folder / "absent.txt", folder:
        with pytest.raises(fr.ModelError, match=re.escape(f"{path} cannot be read")):
            fr.load_moordyn(path)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (V2.replace("9.81 g", "0.001 dtM\nRK4 tScheme"), "no use for the options dtM, tScheme"),
        (V2.replace("9.81 g", "3 WaveKin"), "wave_elevation.txt is not found, so the water is"),
        (V2.replace("9.81 g", "5 WaveKin"), "does not read that kind, so the water is taken as"),
        (V1.replace("3 tp", "3 tp 1"), "line 20: line control .* keep the lengths"),
        (with_section(V2, "CONTROL", "1 1,2"), "line 22: line control .* keep the lengths"),
        ("@someone\n" + V2, "line 1: the file 'someone' is not found"),
        (V2.replace("9.81 g", "1 Currents"), "taken as still"),
        (V2.replace("9.81 g", "sea.dat WaterKin"), "taken as still"),
        (V2.replace("9.81 g", "9.81 gravty"), "'gravty' is unknown.*Is it gravity"),
        (V2.replace("9.81 g", "1000 rhoW"), "1000, which replaces the 1020 of line 21"),
        (FULL.replace("1 Free", "1 Floating"), "'Floating'.*taken as free"),
        (V2[: V2.index("9.81 g")], "cut short"),
        (V2 + "3 chain 1 3 400 20 -\n", "what follows the closing row"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_what_is_ignored_gets_a_warning(folder, text, said):
    (warning,) = load_noting(folder, text)[1]
    assert re.search(said, warning)


@st.composite
def numbers_in_files(draw):
    """A file as rows of words, and the row and column of one of its numbers."""
    rows = [row.split() for row in draw(st.sampled_from([V1, V2, FULL])).split("\n")]
    places = [
        (i, j)
        for i, row in enumerate(rows)
        for j, word in enumerate(row)
        if re.fullmatch(r"-?[\d.e|]+", word)
    ]
    return rows, *draw(st.sampled_from(places))


def joined(rows):
    return "\n".join(map(" ".join, rows))


NO_NUMBERS = [
    "2,000",
    "1,5",
    "1.2.3",
    "12m",
    "1e",
    "--1",
    "nan",
    "inf",
    "0x10",
    "1_0",
    "?",
    "\u0663",
]


@settings(max_examples=300)
@given(numbers_in_files(), st.sampled_from(NO_NUMBERS))
def test_a_spoilt_number_is_always_found(folder, place, word):
    rows, i, j = place
    rows[i][j] = word
    with pytest.raises(fr.ModelError, match="Expected the columns") as caught:
        load(folder, joined(rows))
    assert_blames(caught.value, joined(rows), i)


@settings(max_examples=300)
@given(numbers_in_files(), st.sampled_from([0, 2]))
def test_a_lost_or_doubled_value_never_shifts_the_columns(folder, place, copies):
    rows, i, j = place
    rows[i][j : j + 1] = [rows[i][j]] * copies
    with pytest.raises(fr.ModelError) as caught:
        load(folder, joined(rows))
    assert_blames(caught.value, joined(rows), i)


@settings(max_examples=200)
@given(st.sampled_from([V1, V2, FULL]), st.data())
def test_a_file_cut_short_never_passes_in_silence(folder, text, data):
    try:
        model, warned = load_noting(folder, text[: data.draw(st.integers(0, len(text)))])
    except fr.ModelError as error:
        assert "mooring.txt" in str(error)
    else:
        assert warned or contents(model) == contents(load(folder, text))


@settings(max_examples=500)
@given(st.sampled_from([V1, V2, FULL]), st.data())
def test_any_damage_gives_a_model_or_an_error_that_names_the_file(folder, text, data):
    damaged = bytearray(text.encode())
    scraps = st.binary(max_size=3) | st.text("0123456789e-.,|# \n", max_size=4).map(str.encode)
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(damaged)))
        damaged[start : start + data.draw(st.integers(0, 6))] = data.draw(scraps)
    try:
        assert "line1" in load_noting(folder, bytes(damaged))[0]
    except fr.ModelError as error:
        assert "mooring.txt" in str(error)
