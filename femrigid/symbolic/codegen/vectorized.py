"""Kernels for a long law with many instances: they take four at a time, one in each SIMD lane."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.autodiff import Derivative, Select, code
from femrigid.symbolic.codegen.printer import Printer, module
from femrigid.symbolic.law import FullLaw, Inputs

_OF_INSTANCE = re.compile(r"\b(i|n\d+|parameters)\b")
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


def vectorized_kernels(
    name: str,
    inputs: Inputs,
    law: FullLaw,
    counted: Any = 0,
    where: sp.Expr = sp.S.One,
    compact: bool = True,
) -> str:
    """As `printer.kernels`, for a law without constraints or states.

    `counted` is kinetic energy whose forces are in the law's `forces` already. Where the expression
    `where` is zero, all forces and outputs must be. If `compact`, one directional derivative serves
    all nodes in turn: that is slower, but the code does not grow with their number.
    """
    printer = _Vectorized(inputs, law, where, compact)
    printer.law = replace(law, kinetic=law.kinetic + counted)
    return module(printer.text(name))


class _Vectorized(Printer):
    loop = _LOOP

    def __init__(self, inputs: Inputs, law: FullLaw, where: sp.Expr, compact: bool) -> None:
        super().__init__(inputs, law)
        self.where, self.compact = where, compact
        self.in_lanes = {x for x, text in inputs.code.items() if _OF_INSTANCE.search(text)}

    def _load(self, outputs: list[sp.Expr]) -> Iterator[str]:
        known: set[sp.Symbol] = set()
        yield from self._steps(outputs, known)
        yield from (
            f"scatter(batch.outputs[i], {k}, {self._wide(x)})" for k, x in enumerate(outputs)
        )
        if self.where != 1:
            yield from self._steps([test := self.trace.value(self.where)], known)
            yield from (f"if lane_sum(abs({code(test)})) == 0.0:", "    continue")
        for k, forces in enumerate(self.forces):
            yield from self._add(f"force[n{k}]", forces, known)
        yield "if system.linearize:"
        nodes = range(self.width)
        for some in [nodes] if self.compact else [nodes[j : j + 1] for j in nodes]:
            yield f"    for column in range({3 * some.start}, {3 * some.stop}):"
            yield from (f"        {line}" for line in self._blocks(some, set(known)))

    def _blocks(self, nodes: range, known: set[sp.Symbol]) -> Iterator[str]:
        seeds: dict[sp.Symbol, Any] = {}
        for j in nodes:
            choices = [(f"along{k}", f"-1.0 * (column == {k})") for k in range(3 * j, 3 * j + 3)]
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
            target = f"blocks[slots[{k * self.width} + j]][axis]"
            yield from self._add(target, [derivative(force) for force in forces], known)

    def _add(self, target: str, values: list[sp.Expr], known: set[sp.Symbol]) -> Iterator[str]:
        if any(values):
            yield from self._steps(values, known)
            listed = ", ".join(f"live * {code(x)}" if x else "splat(0.0)" for x in values)
            yield f"scatter_add({target}, {listed})"

    def _measure(self, energies: Mapping[str, Any]) -> Iterator[str]:
        known: set[sp.Symbol] = set()
        for kind, energy in energies.items():
            if value := self.trace.value(energy):
                yield from self._steps([value], known)
                yield f"system.{kind} += lane_sum(live * {code(value)})"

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
