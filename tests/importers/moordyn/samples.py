"""One mooring as a v1 and as a v2 file, and a way to compare the models that they give."""

import warnings

import numpy as np

import femrigid as fr

V2 = """\
------ A sample ------
FALSE Echo - echo the input
------ LINE TYPES ------
TypeName Diam Mass/m EA BA/-zeta EI Cd Ca CdAx CaAx
(name) (m) (kg/m) (N) (N-s/-) (N-m²) (-) (-) (-) (-)
chain 0.1 70 3e8 -0.8 0 1.3 0.9 0.2 0.5
Rope 0.08 6 2.5e7 4000 0 1.2 1.1 0.01 0.05
------ POINTS ------
ID Attachment X Y Z Mass Volume CdA Ca
(#) (-) (m) (m) (m) (kg) (m^3) (m^2) (-)
1 Fixed -300 0 -80 0 0 0 0
2 Free -60 1 -30 2000 6 2.5 0.6
3 Vessel -5 2 -4 0 0 0 0
------ LINES ------
ID LineType AttachA AttachB UnstrLen NumSegs Outputs
(#) (name) (#) (#) (m) (-) (-)
1 chain 1 2 260 13 -
2 Rope 2 3 62.5 5 tp
------ OPTIONS ------
80 WtrDpth water depth (m)
1020 rho
9.81 g
2e6 kBot
1e5 cBot
0.3 FrictionCoefficient
------ need this line ------
"""

V1 = """\
A sample
------ LINE DICTIONARY ------
2 NTypes - number of line types
LineType Diam MassDenInAir EA BA/-zeta Can Cat Cdn Cdt
(-) (m) (kg/m) (N) (Pa-s/-) (-) (-) (-) (-)
chain 0.1 70 3e8 -0.8 0.9 0.5 1.3 0.2
Rope 0.08 6 2.5e7 4000 1.1 0.05 1.2 0.01
------ CONNECTION PROPERTIES ------
3 NConnects - number of connections
Node Type X Y Z M V FX FY FZ CdA CA
(-) (-) (m) (m) (m) (kg) (m^3) (kN) (kN) (kN) (m^2) (-)
1 Fix -300 0 -80 0 0 0 0 0 0 0
2 Connect -60 1 -30 2000 6 0 0 0 2.5 0.6
3 Fairlead -5 2 -4 0 0 0 0 0 0 0
------ LINE PROPERTIES ------
2 NLines - number of lines
Line LineType UnstrLen NumSegs NodeAnch NodeFair Flags/Outputs
(-) (-) (m) (-) (-) (-) (-)
1 chain 260 13 1 2 -
2 Rope 62.5 5 2 3 tp
------ SOLVER OPTIONS ------
80 depth - water depth
1020 WtrDnsty
9.81 gravity
2e6 kb
1e5 cb
0.3 FrictionCoefficient
------ OUTPUTS ------
FairTen1 FairTen2
END
------ need this line ------
"""


def with_section(text, title, *rows):
    """The text with one more table, before its options."""
    table = "\n".join([f"--- {title} ---", "ID Attachment", "(#) (-)", *rows])
    return text.replace("------ OPTIONS", f"{table}\n------ OPTIONS")


def load(folder, text, **options):
    path = folder / "mooring.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return fr.load_moordyn(path, **options)


def load_noting(folder, text, **options):
    """The model, and the warnings that came with it."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        model = load(folder, text, **options)
    return model, [str(warning.message) for warning in warned]


def contents(model):
    """Every value of every component, in a form that compares."""

    def plain(value):
        if isinstance(value, fr.Cable):
            return {key: x for key, x in vars(value).items() if key != "name"}
        if isinstance(value, np.ndarray):
            return value.tolist()
        return value if isinstance(value, float | int | tuple) else repr(value)

    found = {part.name: {key: plain(x) for key, x in vars(part).items()} for part in model}
    return {**found, "gravity": model.gravity.tolist()}
