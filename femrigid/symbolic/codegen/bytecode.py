"""A SymPy expression in time, with its two derivatives, as a list of scalar instructions."""

from functools import lru_cache, reduce
from typing import Any, NamedTuple

import sympy as sp

from femrigid.errors import ModelError
from femrigid.symbolic.codegen.autodiff import FUNCTIONS, Derivative, Select, Trace
from femrigid.symbolic.law import t

_NAMES = {
    sp.Pow: "POW", Select: "SELECT", sp.exp: "EXP", sp.log: "LOG", sp.tanh: "TANH", sp.erf: "ERF",
    sp.atan2: "ATAN2", sp.floor: "FLOOR",
}  # fmt: skip
# The other functions, in terms of those.
_REWRITES: dict[Any, Any] = {
    sp.tan: lambda x: sp.sin(x) / sp.cos(x),
    sp.cot: lambda x: sp.cos(x) / sp.sin(x),
    sp.sec: lambda x: 1 / sp.cos(x),
    sp.csc: lambda x: 1 / sp.sin(x),
    sp.sinc: lambda x: Select(abs(x) - 1e-3, sp.sin(x) / x, 1 - x**2 / 6 + x**4 / 120),
    sp.asin: lambda x: sp.atan2(x, sp.sqrt(1 - x**2), evaluate=False),
    sp.acos: lambda x: sp.atan2(sp.sqrt(1 - x**2), x, evaluate=False),
    sp.atan: lambda x: sp.atan2(x, 1, evaluate=False),
    sp.sinh: lambda x: (sp.exp(x) - sp.exp(-x)) / 2,
    sp.cosh: lambda x: (sp.exp(x) + sp.exp(-x)) / 2,
    sp.sech: lambda x: 2 / (sp.exp(x) + sp.exp(-x)),
    sp.asinh: lambda x: sp.log(x + sp.sqrt(x**2 + 1)),
    sp.acosh: lambda x: sp.log(x + sp.sqrt(x**2 - 1)),
    sp.atanh: lambda x: sp.log((1 + x) / (1 - x)) / 2,
    sp.erfc: lambda x: 1 - sp.erf(x),
    sp.ceiling: lambda x: -sp.floor(-x),
    sp.frac: lambda x: x - sp.floor(x),
    sp.Mod: lambda x, y: x - y * sp.floor(x / y),
}


class Bytecode(NamedTuple):
    """Instructions (operation, target, x, y, z) on registers. Register 0 is the time."""

    registers: list[float]
    code: list[tuple[Any, ...]]
    results: list[int]  # the registers of the value and of its two derivatives


class _TimeTrace(Trace):
    functions = (*FUNCTIONS, sp.floor)

    def _break(self, e: sp.Expr) -> sp.Expr:
        if e.func in _REWRITES and not e.is_number:
            return self.value(_REWRITES[e.func](*map(self._symbol, e.args)))
        return super()._break(e)

    def derivatives(self, symbol: sp.Symbol) -> list[tuple[sp.Symbol, sp.Expr]]:
        return [] if isinstance(self.steps[symbol], sp.floor) else super().derivatives(symbol)


def argument(index: int, order: int = 0) -> sp.Symbol:
    """A further function of time that an expression may hold, or a derivative of that."""
    return sp.Symbol(f"argument{index}" + "_dot" * order, real=True)


@lru_cache(maxsize=256)
def bytecode(expression: sp.Expr, arguments: int = 0) -> Bytecode:
    """Translate a signal. A `ModelError` holds only the remedy.

    From 1 on, each `argument` has three registers to fill: its value and its two derivatives.
    """
    given = [argument(k, order) for k in range(arguments) for order in range(3)]
    times = expression.free_symbols - set(given)
    if strangers := sorted(str(x) for x in times if str(x) != "t"):
        raise ModelError(
            f"It may depend on femrigid.t alone: put a number for {strangers[0]}, or an Input."
        )
    trace = _TimeTrace()
    rate = Derivative(trace, {t: 1, **{x: given[k + 1] for k, x in enumerate(given) if k % 3 < 2}})

    def orders(x: sp.Expr) -> list[sp.Expr]:
        return [x, rate(x), rate(rate(x))]

    try:
        value = trace.value(expression.xreplace(dict.fromkeys(times, t)).doit())
    except ModelError as error:
        raise ModelError(f"Give a Table instead, or note that {error}") from None
    # A high power of a wave is a row of narrow pulses.
    powers = (abs(float(x.exp)) for x in expression.atoms(sp.Pow) if x.exp.is_number)
    sharpness, guards = max(1, round(max(powers, default=0) ** 0.5 / 1.5)), []
    for symbol in trace.needs([value], {t, *given}):
        step = trace.steps[symbol]
        if isinstance(step, sp.sin | sp.cos | sp.exp | sp.tanh | sp.erf | sp.atan2):
            kind = "WAVE" if isinstance(step, sp.sin | sp.cos) else "BELL"
            guards.append((kind, orders(step.args[0] * (sharpness if kind == "WAVE" else 1))))
        elif isinstance(step, Select) and not (derivative := rate(step.args[0])).is_number:
            # Between two turning points of its test, a branch cannot be left and entered again.
            guards.append(("SELECT", [derivative] * 3))

    writer = _Writer(trace, given)
    results = [writer.register(x) for x in orders(value)]
    for kind, operands in guards:
        writer.emit(kind, *map(writer.register, operands))
    return Bytecode(writer.registers, writer.code, results)


class _Writer:
    def __init__(self, trace: Trace, given: list[sp.Symbol]) -> None:
        self.registers, self.code = [0.0] * (1 + len(given)), list[tuple[Any, ...]]()
        self._trace, self._known = trace, {x: k for k, x in enumerate([t, *given])}

    def emit(self, operation: str, *operands: int) -> int:
        self.code.append((operation, len(self.registers), *operands, 0, 0)[:5])
        self.registers.append(0.0)
        return len(self.registers) - 1

    def register(self, e: sp.Expr) -> int:
        if e not in self._known:
            self._known[e] = self._translate(e)
        return self._known[e]

    def _translate(self, e: sp.Expr) -> int:
        if e.is_number:
            self.registers.append(float(e))
            return len(self.registers) - 1
        if e.is_Symbol:
            return self.register(self._trace.steps[e])
        if e.func in _REWRITES:
            return self.register(self._trace.value(e))
        if e.is_Add:
            return reduce(self._add, e.args[1:], self.register(e.args[0]))
        if e.is_Mul:
            return self._add(self.register(sp.S.Zero), e)
        if isinstance(e, sp.sin | sp.cos):
            sine = self.emit("SINCOS", self.register(angle := e.args[0]))
            self.registers.append(0.0)
            self._known.update({sp.sin(angle, evaluate=False): sine})
            self._known.update({sp.cos(angle, evaluate=False): sine + 1})
            return sine + isinstance(e, sp.cos)
        return self.emit(_NAMES[e.func], *map(self.register, e.args))

    def _add(self, total: int, term: sp.Expr) -> int:
        """A product that is not needed yet is multiplied and added in one instruction."""
        step = term if term in self._known else self._trace.steps.get(term, term)
        *factors, last = step.args if step.is_Mul else (sp.S.One, term)
        return self.emit("MULADD", self.register(sp.Mul(*factors)), self.register(last), total)
