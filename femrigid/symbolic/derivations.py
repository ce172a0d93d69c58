"""The derivations that `femrigid derive` prints."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from femrigid.errors import ModelError
from femrigid.symbolic.export import C_HEADER, c_function, numpy_module
from femrigid.symbolic.factored import Factored, split
from femrigid.symbolic.geometry import names_in
from femrigid.symbolic.program import program
from femrigid.symbolic.tets import Tet4, Tet10, Tetrahedron, isotropic_material

_DENSITY, _MODULUS, _RATIO = sp.symbols("rho E nu")
# Characters in a row, beyond which a matrix is listed entry by entry.
_WIDTH = 150


@dataclass(frozen=True)
class _Step:
    """One matrix of a derivation. With a `function` name, it is also printed as code."""

    remark: str
    letter: str
    matrix: sp.Matrix
    function: str = ""
    arguments: tuple[sp.Symbol, ...] = ()


def derivation(element: str, quantity: str, format: str = "text") -> str:
    """A derivation for symbolic corners, in ASCII, with a newline at its end.

    `element`, `quantity` and `format` are keys of `ELEMENTS`, `QUANTITIES` and `FORMATS`.
    """
    for what, choice, known in (
        ("element", element, ELEMENTS),
        ("quantity", quantity, QUANTITIES),
        ("format", format, FORMATS),
    ):
        if choice not in known:
            raise ModelError(f"derive: no {what} is called {choice!r}. Choose {', '.join(known)}.")
    return FORMATS[format](element, QUANTITIES[quantity](ELEMENTS[element]()))


def _shape(tet: Tetrahedron) -> list[_Step]:
    return [
        _Step(
            "The shape functions. Each is one at its own node and zero at the others.",
            "N",
            tet.shape_functions,
            "shape_functions",
            tet.coordinates,
        ),
        _Step(
            "Their gradients in x, y and z, with one row for each node.",
            "G",
            tet.gradients,
            "gradients",
            (*tet.nodes[:4, :], *(tet.coordinates if isinstance(tet, Tet10) else ())),
        ),
    ]


def _mass(tet: Tetrahedron) -> list[_Step]:
    arguments = (*tet.nodes[:4, :], _DENSITY)
    return [
        _Step("The shape functions.", "N", tet.shape_functions),
        _Step(
            "The consistent mass matrix: density times the integral of each product of two shape\n"
            "functions, once for each axis. Rows and columns run x0, y0, z0, x1, and so on.",
            "M",
            tet.mass_matrix(_DENSITY),
            "mass_matrix",
            arguments,
        ),
        _Step(
            "The lumped masses: that matrix's diagonal, scaled to the element's whole mass.",
            "m",
            tet.mass_matrix(_DENSITY, lumped=True).diagonal(),
        ),
    ]


def _stiffness(tet: Tetrahedron) -> list[_Step]:
    factor, material = isotropic_material(_MODULUS, _RATIO)
    return [
        _Step(
            "The strains xx, yy, zz, yz, xz, xy, with engineering shear, from the displacements\n"
            "x0, y0, z0, x1, and so on.",
            "B",
            tet.strain_matrix,
        ),
        _Step("The stresses from the strains, in an isotropic material.", "D", material * factor),
        _Step(
            "The stiffness matrix: the integral of B transposed, times D, times B.",
            "K",
            tet.stiffness_matrix(_MODULUS, _RATIO),
            "stiffness_matrix",
            (*tet.nodes[:4, :], _MODULUS, _RATIO),
        ),
    ]


def _rigid(tet: Tetrahedron) -> list[_Step]:
    corners = tuple(tet.nodes[:4, :])
    origin = (0, 0, 0)
    return [
        _Step(
            "The rigid map: from a translation and a small turn about the origin to the motion of\n"
            "each node. For another point, measure the corners from that point.",
            "T",
            tet.rigid_map(origin),
            "rigid_map",
            corners,
        ),
        _Step("The consistent mass matrix.", "M", tet.mass_matrix(_DENSITY)),
        _Step(
            "The rigid mass matrix: T transposed, times M, times T. Its diagonal blocks are the\n"
            "mass and the inertia tensor about the origin. The others hold the first moments.",
            "R",
            tet.rigid_mass_matrix(_DENSITY, origin),
            "rigid_mass_matrix",
            (*corners, _DENSITY),
        ),
    ]


def _text(_: str, steps: list[_Step]) -> str:
    blocks = []
    for step in steps:
        factor, rest = split(step.matrix, for_reading=True)
        scale = "" if factor == 1 else f"{factor} * "
        if (rows := _rows(rest)) is not None:
            blocks.append(f"{step.remark}\n\n{step.letter} = {scale}".rstrip() + f"\n{rows}")
            continue
        letter = step.letter.lower()
        lines = [f"  {letter}[{i}, {j}] = {rest[i, j]}" for i, j in _listed(rest)]
        head = f"{step.letter} = {scale}{letter}, {_listing(rest)}"
        blocks.append("\n".join([step.remark, "", head, *lines]))
    lines = [f"  {name} = {name.definition}" for name in _names(steps)]
    return "\n\n".join([*blocks, _GEOMETRY, "\n".join(lines)]) + "\n"


def _latex(_: str, steps: list[_Step]) -> str:
    lines = ["% Needs \\usepackage{amsmath}.", "\\allowdisplaybreaks"]
    for step in steps:
        factor, rest = split(step.matrix, for_reading=True)
        lines += ["", step.remark]
        if _rows(rest) is not None:
            lines.append(f"\\[ {step.letter} = {sp.latex(Factored(step.matrix))} \\]")
            continue
        letter = step.letter.lower()
        scale = "" if factor == 1 else f"{sp.latex(factor)} \\, "
        lines += [f"\\[ {step.letter} = {scale}{letter}, \\]", _listing(rest)]
        lines.append(_aligned({f"{letter}_{{{i},{j}}}": rest[i, j] for i, j in _listed(rest)}))
    definitions = {sp.latex(name): name.definition for name in _names(steps)}
    return "\n".join([*lines, "", _GEOMETRY, _aligned(definitions)]) + "\n"


def _c(element: str, steps: list[_Step]) -> str:
    functions = [
        c_function(program(step.matrix, step.arguments, "derive"), f"{element}_{step.function}")
        for step in steps
        if step.function
    ]
    return "\n".join([C_HEADER, *functions])


def _numpy(element: str, steps: list[_Step]) -> str:
    return numpy_module(
        {
            f"{element}_{step.function}": program(step.matrix, step.arguments, "derive")
            for step in steps
            if step.function
        }
    )


def _rows(matrix: sp.Matrix) -> str | None:
    """A matrix as aligned rows, unless those are too wide to read."""
    cells = [[str(entry) for entry in row] for row in matrix.tolist()]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if sum(widths) + 2 * len(widths) > _WIDTH:
        return None
    return "\n".join(f"  [{'  '.join(map(str.rjust, row, widths))}]" for row in cells)


def _listed(matrix: sp.Matrix) -> list[tuple[int, int]]:
    symmetric = matrix == matrix.T
    return sorted((i, j) for i, j in matrix.todok() if i <= j or not symmetric)


def _listing(matrix: sp.Matrix) -> str:
    symmetric = matrix == matrix.T
    kind, part = (" and symmetric", " of its upper triangle") if symmetric else ("", "")
    return f"which is {matrix.rows} by {matrix.cols}{kind}. The non-zero entries{part} are"


def _names(steps: list[_Step]) -> list[sp.Expr]:
    layers = names_in(entry for step in steps for entry in step.matrix.flat())
    return sorted((name for layer in layers for name in layer), key=str)


def _aligned(equations: dict[str, sp.Expr]) -> str:
    body = " \\\\\n".join(f"{left} &= {sp.latex(right)}" for left, right in equations.items())
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


_GEOMETRY = "The geometry, from the four corners. J is six times the signed volume."

ELEMENTS: dict[str, type[Tetrahedron]] = {"tet4": Tet4, "tet10": Tet10}
QUANTITIES = {"shape": _shape, "mass": _mass, "stiffness": _stiffness, "rigid": _rigid}
FORMATS: dict[str, Callable[[str, list[_Step]], str]] = {
    "text": _text,
    "latex": _latex,
    "c": _c,
    "numpy": _numpy,
}
