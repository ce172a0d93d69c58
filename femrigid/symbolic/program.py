"""Expressions as straight-line programs, with their common parts worked out once."""

import keyword
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.c import known_functions_C99, reserved_words, reserved_words_c99

from femrigid.errors import ModelError
from femrigid.symbolic.factored import split
from femrigid.symbolic.geometry import names_in

# Words that C, Python or the generated code itself has a use for.
RESERVED = frozenset(
    {*reserved_words, *reserved_words_c99, *keyword.kwlist}
    | {name for name in known_functions_C99.values() if isinstance(name, str)}
    | {"abs", "fabs", "fmax", "fmin", "fmod", "pow", "sqrt", "cbrt", "bool", "true", "false"}
    | {"asm", "typeof", "linux", "unix", "NAN", "INFINITY", "HUGE_VAL", "NULL", "main"}
    | {"out", "numpy", "math", "functools", "builtins", "float"}
)


@dataclass(frozen=True)
class Program:
    """Assignments that lead from `arguments` to `results`. Every symbol is a safe identifier."""

    arguments: list[sp.Symbol]
    steps: list[tuple[sp.Symbol, sp.Expr]]
    results: list[sp.Expr]
    shape: tuple[int, ...]


def expression_or_matrix(value: Any, caller: str) -> Any:
    """A SymPy expression or explicit matrix, from one of those or from lists of them."""
    if isinstance(value, sp.MatrixBase):
        return entries_as_symbols(value)
    if isinstance(value, sp.MatrixExpr):
        return entries_as_symbols(value.as_explicit())
    if isinstance(value, list | tuple) or getattr(value, "shape", None):
        rows = [expression_or_matrix(row, caller) for row in value]
        rows = [row.flat() if row.is_Matrix else [row] for row in rows]
        if len(set(map(len, rows))) > 1:
            raise ModelError(f"{caller}: the rows differ in length. Give a rectangular matrix.")
        return sp.Matrix(rows)
    try:
        # Strict, because SymPy would run a string as code.
        expression = sp.sympify(value, strict=True)
    except sp.SympifyError:
        expression = None
    if not isinstance(expression, sp.Expr):
        raise ModelError(f"{caller}: cannot export {value!r}. Give a SymPy expression or matrix.")
    return entries_as_symbols(expression)


def entries_as_symbols(value: Any) -> Any:
    """The value, with a plain symbol for each entry of a `MatrixSymbol`."""
    entries = value.atoms(MatrixElement) if hasattr(value, "atoms") else ()
    plain = {e: sp.Symbol(f"{e.parent}_{e.i},{e.j}") for e in entries if e.parent.is_symbol}
    return value.xreplace(plain) if plain else value


def default_arguments(value: Any) -> list[sp.Symbol]:
    """The free symbols: x0, y0, z0, x1, … first, and then the others by name."""

    def key(symbol: sp.Symbol) -> tuple[Any, ...]:
        corner = re.fullmatch(r"[xyz]([0-9]+)", symbol.name)
        return (0, int(corner[1]), symbol.name) if corner else (1, 0, symbol.name)

    return sorted(sp.ordered(value.free_symbols), key=key)


def program(value: Any, arguments: Sequence[Any], caller: str) -> Program:
    """The program for an expression or a matrix, whose results are its entries by rows."""
    if value.has(sp.nan, sp.zoo, sp.I):
        raise ModelError(
            f"{caller}: the expression holds NaN, a division by zero or an imaginary number. "
            "Check the values put into it, such as corners in one plane or Poisson's ratio at 0.5."
        )
    taken = set(RESERVED)
    inputs = _inputs(value, arguments, caller)
    safe = {argument: _identifier(argument.name, taken) for argument in arguments}
    symbols = {symbol: safe[argument] for symbol, argument in inputs.items()}
    factor, rest = split(value) if value.is_Matrix else (sp.S.One, sp.Matrix([value]))
    distinct = list(dict.fromkeys(rest.flat()))
    layers = names_in([factor, *distinct])
    for layer in layers:
        symbols |= {name: _identifier(name.symbol.name, taken) for name in layer}
    temporaries: Iterator[sp.Symbol] = (_identifier(f"t{n}", taken) for n in count())
    steps = []

    def reduced(expressions: list[sp.Expr]) -> list[sp.Expr]:
        renamed = [expression.xreplace(symbols) for expression in expressions]
        common, remainders = sp.cse(renamed, temporaries)
        steps.extend(common)
        return remainders

    for layer in layers:
        definitions = reduced([name.definition for name in layer])
        steps.extend(zip((symbols[name] for name in layer), definitions, strict=True))
    factor, *entries = reduced([factor, *distinct])
    if not factor.is_Atom:
        steps.append((scale := _identifier("scale", taken), factor))
        factor = scale
    results = {old: factor * new for old, new in zip(distinct, entries, strict=True)}
    flat = rest.flat()
    seen = set()
    for entry in flat:
        if entry in seen and not results[entry].is_Atom:
            steps.append((shared := next(temporaries), results[entry]))
            results[entry] = shared
        seen.add(entry)
    shape = value.shape if value.is_Matrix else ()
    return Program(list(safe.values()), steps, [results[entry] for entry in flat], shape)


def _inputs(value: Any, arguments: Sequence[Any], caller: str) -> dict[sp.Symbol, sp.Symbol]:
    """The argument that stands for each free symbol."""
    for index, argument in enumerate(arguments):
        if not isinstance(argument, sp.Symbol):
            raise ModelError(
                f"{caller}: the argument {argument!r} is not a SymPy symbol. Give symbols only; "
                "the corners of a Tet10 are nodes[:4, :]."
            )
        if argument in arguments[:index]:
            raise ModelError(f"{caller}: the argument {argument} is repeated. Give it once.")
    # Symbol("x0") is not the real symbol x0 to SymPy, but it is to the reader.
    free = default_arguments(value)
    spare = {argument.name: argument for argument in arguments if argument not in free}
    inputs = {s: s if s in arguments else spare.pop(s.name, None) for s in free}
    if missing := [symbol.name for symbol, argument in inputs.items() if argument is None]:
        raise ModelError(
            f"{caller}: the expression depends on {', '.join(missing)}, which the arguments lack. "
            "Add these to the arguments, or give them values with subs."
        )
    return inputs


def _identifier(name: str, taken: set[str]) -> sp.Symbol:
    """A new symbol whose name is close to `name`, and valid in both C and Python."""
    spelled = "".join(
        letter if letter.isascii() else unicodedata.name(letter, "_").split()[-1].lower()
        for letter in unicodedata.normalize("NFKC", name)
    )
    word = re.sub(r"[^A-Za-z0-9]+", "_", spelled).strip("_")
    # math.h has many macros that begin with M_ or FP_.
    if not word[:1].isalpha() or word.startswith(("M_", "FP_")):
        word = f"v_{word}"
    while word in taken:
        word += "_"
    taken.add(word)
    return sp.Symbol(word, real=True)
