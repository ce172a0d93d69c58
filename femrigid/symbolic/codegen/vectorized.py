"""Kernels for a law with many instances: they take four at a time, one in each SIMD lane."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.autodiff import Derivative, Select, code
from femrigid.symbolic.codegen.printer import Printer, module
from femrigid.symbolic.law import FullLaw, Inputs

_OF_INSTANCE = re.compile(r"\b(i|live|n\d+|parameters)\b")
_LOOP = """

def {name}(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for first in range(batch.skip, batch.count, 4):
        i, live = four_from(first, batch.count)
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        {nodes} = {reads}
{body}
    return 1
"""


def vectorized_kernels(name: str, inputs: Inputs, law: FullLaw) -> str:
    """As `printer.kernels`. The module also has that one's `load`, for `Element.load_few`."""
    few = Printer(inputs, law).load("load_few")
    return module(_Vectorized(inputs, law).text(name), few)


def looped_kernels(
    name: str,
    inputs: Inputs,
    law: FullLaw,
    counted: Any = 0,
    where: Sequence[sp.Expr] = (),
    compact: bool = True,
) -> str:
    """The same for a long law without constraints or states: a loop finds the tangent's columns.

    `counted` is kinetic energy whose forces are in the law's `forces` already. Where any expression
    in `where` is zero, all forces and outputs must be. If `compact`, one loop serves all nodes:
    that is slower, but the code does not grow with their number.
    """
    printer = _Looped(inputs, law)
    printer.where, printer.compact = where, compact
    printer.law = replace(law, kinetic=law.kinetic + counted)
    return module(printer.text(name))


class _Vectorized(Printer):
    loop = _LOOP

    def __init__(self, inputs: Inputs, law: FullLaw) -> None:
        super().__init__(inputs, law)
        # The tangent is linear in these, so spare lanes add nothing to it.
        for weight in *self.weights, self.state_weight:
            inputs.code[weight] = f"live * {inputs.code[weight]}"
        self.in_lanes = {x for x, text in inputs.code.items() if _OF_INSTANCE.search(text)}

    def _column(self, values: Sequence[sp.Expr]) -> str:
        return f"({', '.join(map(self._wide, values))})"

    def _add_vector(self, target: str, values: Sequence[sp.Expr], sign: str = "+") -> str:
        return f"scatter_add({target}, {sign.strip('+')}live, {self._column(values)})"

    def _add_block(self, target: str, sign: str, name: str) -> str:
        return f"scatter_blocks({target}, {sign.strip('+')}1.0, {name})"

    def _add_energy(self, kind: str, value: sp.Expr) -> str:
        return f"system.{kind} += lane_sum(live * {code(value)})"

    def _set_output(self, column: int, value: sp.Expr) -> str:
        return f"scatter(batch.outputs[i], {column}, {self._wide(value)})"

    def _wide(self, value: sp.Expr) -> str:
        return code(value) if value.free_symbols & self.in_lanes else f"splat({code(value)})"

    def _steps(self, values: Sequence[sp.Expr], known: set[sp.Symbol]) -> Iterator[str]:
        for symbol in self.trace.needs(values, known):
            step = self.trace.steps.get(symbol)
            if step is None:
                text = self.inputs.code[symbol].replace("[i, ", "[i][")
            elif not step.free_symbols & self.in_lanes:
                text = code(step)
            else:
                self.in_lanes.add(symbol)
                text = re.sub(r"math\.(?!sqrt)", "elementary.", code(step))
                if isinstance(step, Select):
                    test, ahead, behind = step.args
                    text = f"select({self._wide(test)}, {code(ahead)}, {code(behind)})"
            yield f"{symbol} = {text}"


class _Looped(_Vectorized):
    where: Sequence[sp.Expr]
    compact: bool

    def _load(self, outputs: list[sp.Expr]) -> Iterator[str]:
        for test in map(self.trace.value, self.where):
            yield from self._steps([test], set())
            yield f"if lane_sum(abs({code(test)})) == 0.0:"
            yield from (f"    {self._set_output(k, sp.S.Zero)}" for k in range(len(outputs)))
            yield "    continue"
        yield from super()._load(outputs)

    def _blocks(self, known: set[sp.Symbol]) -> Iterator[str]:
        nodes = range(self.width)
        for some in [nodes] if self.compact else [nodes[j : j + 1] for j in nodes]:
            yield f"for column in range({3 * some.start}, {3 * some.stop}):"
            yield from (f"    {line}" for line in self._columns(some, set(known)))

    def _columns(self, nodes: range, known: set[sp.Symbol]) -> Iterator[str]:
        seeds: dict[sp.Symbol, Any] = {}
        for j in nodes:
            choices = [(f"along{k}", f"1.0 * (column == {k})") for k in range(3 * j, 3 * j + 3)]
            axis = sp.Matrix([self.inputs.symbol(*choice) for choice in choices])
            node, (q, v, a) = self.inputs.nodes[j], (weight * axis for weight in self.weights)
            if node.turns:
                q = sp.Matrix.hstack(*(q.cross(node.q[:, k]) for k in range(3)))
            seeds.update(zip([*node.q, *node.v, *node.a], [*q, *v, *a], strict=True))
        derivative = Derivative(self.trace, seeds)
        yield "j, axis = divmod(column, 3)"
        # Slot 0 is the bin, which takes the blocks of a node that cannot move.
        yield from (f"if slots[{self.width + 1} * j] == (0, 0, 0, 0):", "    continue")
        for k, forces in enumerate(self.forces):
            if any(rows := [derivative(force) for force in forces]):
                yield from self._steps(rows, known)
                target = f"blocks[slots[{k * self.width} + j]][axis]"
                yield f"scatter_add({target}, splat(-1.0), {self._column(rows)})"
