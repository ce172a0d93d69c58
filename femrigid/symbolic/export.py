"""Expressions and matrices as LaTeX, as C and as NumPy functions."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy.printing.c import C99CodePrinter
from sympy.printing.numpy import NumPyPrinter

from femrigid.errors import ModelError
from femrigid.symbolic.factored import Factored
from femrigid.symbolic.geometry import names_in
from femrigid.symbolic.program import (
    RESERVED,
    Program,
    default_arguments,
    entries_as_symbols,
    expression_or_matrix,
    program,
)

C_HEADER = "#include <math.h>\n"


def to_latex(x: Any, *, definitions: bool = False) -> str:
    """LaTeX for an expression or a matrix, without dollars, and with common factors in front.

    With `definitions`, lines follow that define the geometry's names, such as V and J.
    """
    value = expression_or_matrix(x, "to_latex")
    formula = sp.latex(Factored(value) if value.is_Matrix else value)
    layers = names_in(value.flat() if value.is_Matrix else [value]) if definitions else []
    lines = [f"{sp.latex(n)} &= {sp.latex(n.definition)}" for layer in layers for n in layer]
    if not lines:
        return formula
    return "\\begin{aligned}\n" + " \\\\\n".join([f"& {formula}", *lines]) + "\n\\end{aligned}"


def to_c(x: Any, name: str, arguments: Iterable[Any] | None = None) -> str:
    """The source of a C99 function for an expression or a matrix.

    An expression gives `double name(double a, …)`. A matrix gives
    `void name(double a, …, double *out)`, which fills `out` row by row. The arguments are the
    symbols in `arguments`; by default all free symbols, x0, y0, z0, x1, … and then the others by
    name. A symbol that C would not accept is respelled.
    """
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)):
        raise ModelError(f"to_c: {name!r} is no C identifier. Use letters, digits and underscores.")
    if name in RESERVED or name in {"y0", "y1", "yn", "j0", "j1", "jn", "gamma"}:
        raise ModelError(f"to_c: the name {name!r} is reserved. Choose another.")
    value = expression_or_matrix(x, "to_c")
    symbols = default_arguments(value) if arguments is None else _flat(_groups(arguments))
    return f"{C_HEADER}\n{c_function(program(value, symbols, 'to_c'), name)}"


def to_numpy(x: Any, arguments: Iterable[Any]) -> Callable[..., Any]:
    """A function that evaluates an expression or a matrix in floating point.

    It takes one value for each of `arguments`: a number for a symbol, and an array for a list or
    matrix of symbols, such as `tet.nodes`. Values with further leading axes are broadcast, and
    those axes lead the result: corners of shape (m, 4, 3) give m matrices.
    """
    groups = _groups(arguments)
    code = program(expression_or_matrix(x, "to_numpy"), _flat(groups), "to_numpy")
    namespace: dict[str, Any] = {}
    exec(numpy_module({"evaluate": code}), namespace)

    def function(*values: Any) -> Any:
        if len(values) != len(groups):
            wanted = ", ".join(str(group.tolist()) for group in groups)
            raise TypeError(f"Expected {len(groups)} values ({wanted}), but got {len(values)}.")
        return namespace["evaluate"](
            *(part for pair in map(_parts, groups, values) for part in pair)
        )

    return function


def c_function(code: Program, name: str) -> str:
    show = _shower(_CPrinter({"strict": True, "math_macros": {}}), "to_c", "C")
    parameters = [f"double {argument}" for argument in code.arguments]
    expressions = [*(value for _, value in code.steps), *code.results]
    used = set().union(*(expression.free_symbols for expression in expressions))
    lines = [f"(void){argument};" for argument in code.arguments if argument not in used]
    lines += [f"const double {symbol} = {show(value)};" for symbol, value in code.steps]
    if code.shape:
        head = f"/* Fills out with a {code.shape[0]} x {code.shape[1]} matrix, row by row. */\n"
        head += f"void {name}({', '.join([*parameters, 'double *out'])})"
        lines += [f"out[{index}] = {show(value)};" for index, value in enumerate(code.results)]
    else:
        head = f"double {name}({', '.join(parameters) or 'void'})"
        lines.append(f"return {show(code.results[0])};")
    return f"{head}\n{{\n{_indented(lines)}}}\n"


def numpy_module(functions: dict[str, Program]) -> str:
    printer = _NumPyPrinter({"strict": True})
    show = _shower(printer, "to_numpy", "NumPy")
    blocks = []
    for name, code in functions.items():
        signature = ", ".join(map(str, code.arguments))
        lines = [f"{a} = numpy.asarray({a}, dtype=float)" for a in code.arguments]
        batch = f"numpy.broadcast_shapes({', '.join(f'{a}.shape' for a in code.arguments)})"
        lines.append(f"out = numpy.zeros({batch} + {code.shape})")
        lines += [f"{symbol} = {show(value)}" for symbol, value in code.steps]
        for index, value in zip(np.ndindex(code.shape), code.results, strict=True):
            if value != 0:
                lines.append(f"out[{', '.join(['...', *map(str, index)])}] = {show(value)}")
        lines.append("return out" if code.shape else "return out[()]")
        blocks.append(f"def {name}({signature}):\n{_indented(lines)}")
    imports = "".join(f"import {module}\n" for module in sorted({"numpy", *printer.module_imports}))
    return "\n\n".join([imports, *blocks])


class _Doubles:
    """Exact numbers as literals that neither overflow an integer nor divide as integers."""

    def _print_Integer(self, number: sp.Integer) -> str:
        return str(number.p) if abs(number.p) < 2**31 else repr(float(number))

    def _print_Rational(self, number: sp.Rational) -> str:
        if max(abs(number.p), number.q) < 2**31:
            return f"{number.p}.0/{number.q}.0"
        return repr(float(number))

    def _print_Float(self, number: sp.Expr) -> str:
        return repr(float(number))

    _print_NumberSymbol = _print_Pi = _print_Exp1 = _print_Float


class _CPrinter(_Doubles, C99CodePrinter):
    def _print_Pow(self, power: sp.Pow) -> str:
        if power.exp == 2 and power.base.is_Symbol:
            return f"({power.base}*{power.base})"
        return super()._print_Pow(power)

    def _print_Integer(self, number: sp.Integer) -> str:
        # A branch or a sign may be all integers, and C would then divide as integers.
        return repr(float(number))


class _NumPyPrinter(_Doubles, NumPyPrinter):
    pass


def _shower(printer: Any, caller: str, language: str) -> Callable[[sp.Expr], str]:
    def show(expression: sp.Expr) -> str:
        try:
            return printer.doprint(expression)
        except (NotImplementedError, ValueError) as error:
            raise ModelError(
                f"{caller}: {expression} cannot be written in {language}. Replace undefined "
                "functions, work out integrals and derivatives with doit(), and end a Piecewise "
                "with the condition True."
            ) from error

    return show


def _indented(lines: Iterable[str]) -> str:
    return "".join(f"    {line}\n" for line in lines)


def _groups(arguments: Any) -> list[np.ndarray]:
    """Each argument as an array of symbols, which has no axes for a lone symbol."""
    lone = isinstance(arguments, str) or not np.iterable(arguments)
    if isinstance(arguments, set | frozenset):
        raise ModelError("The arguments are a set, which has no order. Give a list of symbols.")
    return [np.array(each, dtype=object) for each in ([arguments] if lone else arguments)]


def _flat(groups: Sequence[np.ndarray]) -> list[Any]:
    return [entries_as_symbols(symbol) for group in groups for symbol in group.flat]


def _parts(group: np.ndarray, value: Any) -> list[np.ndarray]:
    """The value of each symbol in a group."""
    numbers = np.asarray(value, dtype=float)
    for shape in (group.shape, (group.size,)):
        leading = numbers.ndim - len(shape)
        if leading >= 0 and numbers.shape[leading:] == shape:
            return list(np.moveaxis(numbers.reshape(*numbers.shape[:leading], group.size), -1, 0))
    raise ModelError(
        f"The value for {group.tolist()} has shape {numbers.shape}. Give shape {group.shape}."
    )
