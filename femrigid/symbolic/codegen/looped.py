"""Kernels for a long law on many nodes: one directional derivative serves every node in turn."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.autodiff import Derivative, code
from femrigid.symbolic.codegen.printer import _LanePrinter, module
from femrigid.symbolic.law import FullLaw, Inputs


def looped_kernels(
    name: str, inputs: Inputs, law: FullLaw, counted: Any = 0, where: sp.Expr = sp.S.One
) -> str:
    """As `lane_kernels`, with a loop over the nodes, so the code does not grow with their number.

    `counted` is kinetic energy whose forces are in the law's `forces` already. Where the
    expression `where` is zero, `load` gives no force, and outputs of zero.
    """
    printer = _LoopPrinter(inputs, law, where)
    printer.law = replace(law, kinetic=law.kinetic + counted)
    return module(printer.text(name))


class _LoopPrinter(_LanePrinter):
    def _load(self, outputs: list[sp.Expr]) -> Iterator[str]:
        if self.where != 1:
            yield from self._steps([test := self.trace.value(self.where)], set())
            yield f"if {code(test)} == 0.0:"
            yield from (f"    batch.outputs[i, {k}] = 0.0" for k in range(len(outputs)))
            yield "    continue"
        yield from super()._load(outputs)

    def _blocks(self, known: set[sp.Symbol]) -> Iterator[str]:
        seeds: dict[sp.Symbol, Any] = {}
        for j, node in enumerate(self.inputs.nodes):
            chosen = self.inputs.symbol(f"chosen{j}", f"1.0 if j == {j} else 0.0")
            q, v, a = (weight * chosen * self.axis for weight in self.weights)
            if node.turns:
                q = sp.Matrix.hstack(*(q.cross(node.q[:, k]) for k in range(3)))
            seeds.update(zip([*node.q, *node.v, *node.a], [*q, *v, *a], strict=True))
        derivative = Derivative(self.trace, seeds)
        yield f"for j in range({self.width}):"
        # Slot 0 is the bin, which takes the blocks of a node that cannot move.
        yield from (f"    if slots[{self.width + 1} * j] == 0:", "        continue")
        for i, forces in enumerate(self.forces):
            if any(rows := [derivative(force) for force in forces]):
                yield from (f"    {line}" for line in self._steps(rows, known))
                listed = ", ".join(code(row) if row else "splat(0.0)" for row in rows)
                yield f"    blocks[slots[{i * self.width} + j]] -= mat({listed}).T"
