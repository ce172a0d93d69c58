import ctypes
import shutil
import subprocess

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

from femrigid import ModelError
from femrigid.symbolic import Tet4, Tet10, to_c, to_latex, to_numpy
from femrigid.symbolic.derivations import ELEMENTS, QUANTITIES, derivation

RHO, E, NU, X, Y = sp.symbols("rho E nu x y")
# Inside out, so that a lost absolute value shows.
CORNERS = np.array([(1, 0.1, 0), (0.1, 0, 0.2), (0.3, 2, 0.1), (0.2, 0.3, 1.5)])


@pytest.fixture
def run_c(tmp_path):
    """Compile a source with every warning an error, and call one of its functions."""
    if not (compiler := shutil.which("cc")):
        pytest.skip("needs a C compiler")

    def run(source, name, values, shape=()):
        library = tmp_path / f"{name}.so"
        flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        command = [compiler, *flags, "-x", "c", "-", "-o", library, "-lm"]
        subprocess.run(command, input=source.encode("ascii"), check=True)
        function, out = ctypes.CDLL(str(library))[name], np.full(shape, np.nan)
        function.restype = None if shape else ctypes.c_double
        result = function(*map(ctypes.c_double, values), *([out.ctypes] if shape else []))
        return out if shape else result

    return run


def assert_equal_to(actual, exact):
    expected = np.array(exact, dtype=float)
    assert actual.shape == expected.shape
    assert_allclose(actual, expected, rtol=0, atol=1e-14 * np.abs(expected).max())


@pytest.mark.parametrize("element", [Tet4, Tet10])
def test_compiled_c_equals_the_exact_stiffness(run_c, element):
    exact = element(CORNERS).stiffness_matrix(210e9, 0.3)
    source = to_c(element().stiffness_matrix(E, NU), "stiffness")
    assert source.count("fabs") == 1, "the volume is worked out once"
    assert_equal_to(run_c(source, "stiffness", [*CORNERS.flat, 210e9, 0.3], exact.shape), exact)


@pytest.mark.parametrize(
    "expression",
    [
        X / 3 + sp.Rational(1, 2),
        10**25 * X + sp.Rational(10**400 + 1, 10**399),
        sp.pi * sp.sqrt(2) * sp.sqrt(X) + sp.E,
        Y / X**2 - X ** sp.Rational(-1, 3),
        sp.Piecewise((1, X > 1), (3, True)) / sp.Piecewise((2, Y > 1), (4, True)),
        sp.Max(X, Y, 1) + sp.sign(X) * sp.Abs(X - Y) + sp.atan2(Y, X),
        sp.Float(0.1) * (X + Y) ** 2 + sp.sin(X + Y),
        sp.Integer(7),
    ],
)
def test_scalars_keep_their_value_in_c_and_numpy(run_c, expression):
    expected = pytest.approx(float(expression.subs({X: 2, Y: 3})), rel=1e-14)
    assert run_c(to_c(expression, "f", [Y, X]), "f", [3, 2]) == expected
    assert to_numpy(expression, [Y, X])(3, 2) == expected


def test_any_symbol_name_stays_a_name(run_c):
    names = ["ρ", "rho", r"\rho", "lambda", "double", "out", "t0", "V", "pow", "numpy", "M_PI", "1"]
    symbols = [*map(sp.Symbol, names), sp.Symbol("a); exit(1"), sp.Dummy("rho"), sp.Symbol("*/")]
    total = sum((n + 1) * symbol**3 for n, symbol in enumerate(symbols))
    matrix, values = sp.Matrix([total, 1 + total**2]), range(1, len(symbols) + 1)
    expected = matrix.subs(zip(symbols, values, strict=True))
    assert_equal_to(run_c(to_c(matrix, "f", symbols), "f", values, (2, 1)), expected)
    assert_equal_to(to_numpy(matrix, symbols)(*values), expected)


def test_two_elements_keep_their_own_volumes():
    first, second = Tet4(), Tet4(sp.Matrix(4, 3, sp.symbols("p:12")))
    ratio = to_numpy(first.volume / second.volume, [first.nodes, second.nodes])
    assert ratio(2 * CORNERS, CORNERS) == pytest.approx(8)


def test_numpy_takes_corners_singly_whole_or_in_batches():
    tet, exact = Tet4(), Tet4(CORNERS).stiffness_matrix(7, 0.3)
    stiffness = tet.stiffness_matrix(E, NU)
    assert_equal_to(to_numpy(stiffness, [*tet.nodes, E, NU])(*CORNERS.flat, 7, 0.3), exact)
    function = to_numpy(stiffness, [tet.nodes, E, NU])
    assert_equal_to(function(CORNERS, 7, 0.3), exact)
    assert_equal_to(function(CORNERS.ravel(), 7, 0.3), exact)
    batch = function([CORNERS, 2 * CORNERS], [7, 21], 0.3)
    assert_equal_to(batch, [exact.tolist(), (6 * exact).tolist()])


def test_material_may_stay_a_matrix_symbol():
    tet, material = Tet4(CORNERS), sp.MatrixSymbol("D", 6, 6)
    function = to_numpy(tet.stiffness_matrix(material), [material])
    assert_equal_to(function(np.diag([2, 2, 2, 1, 1, 1])), tet.stiffness_matrix(2, 0))


def test_numpy_does_not_compute_in_integers():
    assert to_numpy(X**5 + Y**-2, [X, Y])(np.array([10**5]), 2) == pytest.approx([1e25])


def test_argument_is_matched_by_name_when_only_its_assumptions_differ():
    assert to_numpy(2 * sp.Symbol("x", real=True), [X])(4) == 8


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: to_numpy(X + Y, [X]), "depends on y"),
        (lambda: to_numpy(X, [X, X]), "x is repeated"),
        (lambda: to_numpy(X, ["x"]), "'x' is not a SymPy symbol"),
        (lambda: to_numpy(X + Y, {X, Y}), "no order"),
        (lambda: to_numpy(X, [Tet10().nodes]), r"nodes\[:4, :\]"),
        (lambda: to_numpy(X + Y, [[X, Y]])([1, 2, 3]), r"shape \(3,\)"),
        (lambda: to_numpy(sp.Function("f")(X), [X]), "cannot be written in NumPy"),
        (lambda: to_c(sp.Function("f")(X), "g"), "cannot be written in C"),
        (lambda: to_c(sp.Piecewise((1, X > 0)), "g"), "cannot be written in C"),
        (lambda: to_c(X, "my name"), "no C identifier"),
        (lambda: to_c(X, "double"), "reserved"),
        (lambda: to_c(X, "sin"), "reserved"),
        (lambda: to_c("x + 1", "f"), "cannot export 'x"),
        (lambda: to_c([[X], [X, Y]], "f"), "rows differ"),
        (lambda: to_c(Tet4().stiffness_matrix(E, NU).subs(NU, 0.5), "f"), "Poisson"),
        (lambda: to_latex(None), "cannot export None"),
        (lambda: derivation("hex8", "mass"), "no element is called 'hex8'. Choose tet4, tet10"),
    ],
)
def test_what_cannot_be_exported_is_refused(call, message):
    with pytest.raises(ModelError, match=message):
        call()


def test_mass_matrix_reads_as_in_a_textbook():
    mass = Tet4().mass_matrix(RHO)
    assert str(mass).startswith("rho*V/20 * Matrix([")
    assert to_latex(mass).startswith(r"\frac{\rho V}{20} \left[\begin{array}")
    assert r"2 & 0 & 0 & 1 & 0 & 0 & 1" in to_latex(mass)
    assert to_latex(mass) in mass._repr_latex_()
    assert to_latex(sp.Matrix(mass)) == to_latex(mass)
    assert "───" in sp.pretty(mass, use_unicode=True, wrap_line=False)
    assert to_latex(Tet10().mass_matrix(RHO)).startswith(r"\frac{\rho V}{420}")
    assert r"V &= \frac{\left|{J}\right|}{6}" in to_latex(mass, definitions=True)


@pytest.mark.parametrize(
    "entries",
    [[X + Y, 2 * X + 2 * Y], [X / Y, 1 / Y, X], [-X, -X * Y], [0, 0], [0.5 * X, X], [X / 2, Y / 3]],
)
def test_printed_factors_multiply_back_to_the_matrix(entries):
    matrix = type(Tet4().gradients)(entries)
    assert sp.simplify(sp.sympify(str(matrix)) - sp.Matrix(entries)).is_zero_matrix


def test_factored_matrix_computes_like_a_plain_one():
    mass = Tet4(CORNERS).mass_matrix(RHO)
    plain, other = sp.Matrix(mass), sp.Matrix(12, 12, lambda i, j: X * i + j)
    assert isinstance(mass, sp.Matrix)
    assert (mass * other).expand() == (plain * other).expand()
    assert (other @ mass).expand() == (other @ plain).expand()
    assert (other.as_immutable() * mass).expand() == (other * plain).expand()
    assert mass * mass.inv() == sp.eye(12)
    assert mass**2 == plain**2
    assert mass.eigenvals() == plain.eigenvals()
    assert mass.subs(RHO, 2) == plain.subs(RHO, 2)
    with pytest.raises(sp.ShapeError):
        mass * sp.eye(3)


@pytest.mark.parametrize("quantity", QUANTITIES)
@pytest.mark.parametrize("element", ELEMENTS)
def test_derived_code_runs_and_is_right(run_c, element, quantity):
    tet = ELEMENTS[element](CORNERS)
    place = (0.1, 0.2, 0.3)
    at_place = dict(zip(tet.coordinates, place, strict=True))
    name, values, exact = {
        "shape": ("gradients", place if element == "tet10" else (), tet.gradients.subs(at_place)),
        "mass": ("mass_matrix", (3,), tet.mass_matrix(3)),
        "stiffness": ("stiffness_matrix", (7, 0.3), tet.stiffness_matrix(7, 0.3)),
        "rigid": ("rigid_mass_matrix", (3,), tet.rigid_mass_matrix(3, (0, 0, 0))),
    }[quantity]
    name, values, namespace = f"{element}_{name}", [*CORNERS.flat, *values], {}
    exec(derivation(element, quantity, "numpy"), namespace)
    assert_equal_to(namespace[name](*values), exact)
    assert_equal_to(run_c(derivation(element, quantity, "c"), name, values, exact.shape), exact)


def test_printed_stiffness_can_be_followed_by_hand():
    lines = derivation("tet4", "stiffness").splitlines()
    known = {
        sp.Symbol("E"): 7,
        NU: 0.3,
        **dict(zip(map(str, Tet4().nodes), CORNERS.flat, strict=True)),
    }
    known = {str(name): value for name, value in known.items()}
    for line in lines[-14:]:
        name, definition = line.split(" = ")
        known[name.strip()] = sp.sympify(definition, known)
    factor = next(line for line in lines if line.startswith("K = "))[4:].split(" * k")[0]
    entry = next(line for line in lines if "k[3, 7]" in line).split(" = ")[1]
    exact = Tet4(CORNERS).stiffness_matrix(7, 0.3)[3, 7]
    assert float(sp.sympify(f"{factor} * ({entry})", known)) == pytest.approx(float(exact))


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_printed_latex_is_balanced_and_defines_its_names(quantity):
    text = derivation("tet4", quantity, "latex")
    assert text.isascii()
    for opening, closing in ("{}", (r"\begin", r"\end"), (r"\left", r"\right"), (r"\[", r"\]")):
        assert text.count(opening) == text.count(closing)
    assert "J &= " in text
