"""From a law to the source of its kernels: residual, tangent, energies and outputs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import sympy as sp

from femrigid.symbolic.codegen.autodiff import Derivative, Select, Trace, code
from femrigid.symbolic.law import FullLaw, Inputs, Node

_AXES = [sp.eye(3)[:, k] for k in range(3)]
# What generated code may use, by module.
_NAMES = {
    "_numba": ["elementary"],
    "_numba.gather": ["four_from", "scatter", "scatter_add", "scatter_blocks"],
    "_numba.jit": ["inline", "select"],
    "_numba.lanes": ["lane_sum"],
    "_numba.simd": ["mat", "splat", "vec"],
}
_STEP = re.compile(r"\bs\d+\b")
_LOOP = """

def {name}(system: Any, batch: Any) -> int:
    q, v, a, force, blocks = system.q, system.v, system.a, system.force, system.matrix.blocks
    for i in range(batch.skip, batch.count):
        nodes, slots, parameters = batch.nodes[i], batch.slots[i], batch.parameters[i]
        {nodes} = {reads}
{body}
    return 1
"""


def kernels(name: str, inputs: Inputs, law: FullLaw) -> str:
    """A module with the `load` and `measure` kernels of an element, for `Element.generated`."""
    return module(Printer(inputs, law).text(name))


def lane_kernels(name: str, inputs: Inputs, law: FullLaw, where: sp.Expr = sp.S.One) -> str:
    """The same for a long law without constraints: its tangent takes a third of the code.

    The derivatives along the three axes of a node are found together, one in each SIMD lane.
    `load` skips the instances for which the input `where` is zero.
    """
    return module(_LanePrinter(inputs, law, where).text(name))


def function(name: str, arguments: Sequence[sp.Symbol], results: Sequence[Any]) -> str:
    """For `module`: an inlined function of numbers, or of SIMD lanes, that returns a tuple."""
    trace = Trace()
    values = [trace.value(result) for result in results]
    steps = trace.needs(values, set(arguments))
    lines = [*(f"{s} = {code(trace.steps[s])}" for s in steps), f"return {_tuple(values)}"]
    head = f"def {name}({', '.join(f'{argument}: Any' for argument in arguments)}) -> Any:"
    return "\n\n@inline\n" + "\n    ".join([head, *_folded(lines)]) + "\n"


def module(*parts: str) -> str:
    """Generated code, under the imports that it needs."""
    text = "".join(parts)
    words = set(re.findall(r"\w+(?=[(.])|(?<=@)\w+", text))
    ours = "".join(
        f"from femrigid.{source} import {', '.join(used)}\n"
        for source, names in _NAMES.items()
        if (used := [name for name in names if name in words])
    )
    standard = "import math\n" * ("math" in words) + "from typing import Any\n"
    return standard + "\n" * bool(ours) + ours + text


def _folded(lines: Iterable[str]) -> list[str]:
    """Write short steps that are used once into their user: fewer names compile faster."""
    lines = list(lines)
    mentions = Counter(name for line in lines for name in _STEP.findall(line))
    waiting: dict[str, str] = {}
    kept = []
    for line in lines:
        line = _STEP.sub(lambda found: waiting.pop(found[0], found[0]), line)
        name, _, value = line.strip().partition(" = ")
        if mentions[name] == 2 and len(value) < 32:
            waiting[name] = f"({value})"
        else:
            kept.append(line)
    return kept


def _tuple(values: Sequence[sp.Expr]) -> str:
    return f"({', '.join(map(code, values))}{',' * (len(values) == 1)})"


class Printer:
    """Writes kernels that take one instance at a time, in scalars."""

    loop = _LOOP

    def __init__(self, inputs: Inputs, law: FullLaw) -> None:
        self.inputs, self.law, self.trace = inputs, law, Trace()
        self.rate = Derivative(self.trace, inputs.rates)
        self.weights = [
            inputs.symbol(f"{kind}_weight", f"system.{kind}_weight")
            for kind in ("stiffness", "damping", "mass")
        ]
        self.state_weight = inputs.symbol("state_weight", "system.state_weight")
        self.constraints = [self.trace.value(g) for g in law.constraints]
        self.multipliers = [inputs.multiplier(k) for k in range(len(self.constraints))]
        self.width = len(inputs.nodes) + (len(self.constraints) + 2) // 3
        # gradients[node][axis][constraint]
        self.gradients: list[list[list[sp.Expr]]] = []
        self.forces = [self._forces(node) for node in inputs.nodes]

    def text(self, name: str) -> str:
        law = self.law
        text = f'\nNAME = "{name}"\nOUTPUTS = {len(self._outputs())}\n'
        text += self.load("load")
        energies = {"kinetic": law.kinetic, "potential": law.energy + law.stored}
        if any(energy != 0 for energy in energies.values()):
            text += self._loop("measure", self._measure(energies))
        return text

    def load(self, name: str) -> str:
        """The `load` kernel alone, under this name."""
        return self._loop(name, self._load(self._outputs()))

    def _outputs(self) -> list[sp.Expr]:
        law = self.law
        outputs = [self.trace.value(output) for output in law.outputs]
        if law.reaction and law.reaction.turn:
            outputs += self.forces[self.inputs.nodes.index(law.reaction.turn)]
        return outputs

    def _along(self, node: Node, axis: int, q: Any = 0, v: Any = 0, a: Any = 0) -> Derivative:
        """The derivative along one axis of a node, with these weights on q, v and a."""
        if node.turns:
            turned = sp.Matrix.hstack(*(_AXES[axis].cross(node.q[:, j]) for j in range(3)))
            seeds = dict(zip(node.q, q * turned, strict=True))
        else:
            seeds = {node.q[axis]: q}
        return Derivative(self.trace, {**seeds, node.v[axis]: v, node.a[axis]: a})

    def _forces(self, node: Node) -> list[sp.Expr]:
        law, value = self.law, self.trace.value
        applied: Mapping[Any, Any] = (law.torques if node.turns else law.forces) or {}
        given = [[*sp.Matrix(f), 0, 0] for p, f in applied.items() if node in (p.point, p.turn)]
        self.gradients.append([])
        forces = []
        for axis in range(3):
            by_position, by_velocity = self._along(node, axis, q=1), self._along(node, axis, v=1)
            gradients = [by_position(g) for g in self.constraints]
            self.gradients[-1].append(gradients)
            force = (
                sum(vector[axis] for vector in given)
                - by_position(value(law.energy))
                - by_velocity(value(law.dissipation))
                - sum(m * g for m, g in zip(self.multipliers, gradients, strict=True))
            )
            if node.kind == "states":
                force = sum(vector[axis] for vector in given)
            elif node.kind == "coordinates":
                force += by_position(value(law.kinetic))  # Lagrange's equation has this too
            forces.append(value(value(force) - self.rate(by_velocity(value(law.kinetic)))))
        return forces

    def _tangent(self) -> Iterator[tuple[int, int, list[list[sp.Expr]]]]:
        """Row node, column node, and the block's three columns."""
        nodes, mass = self.inputs.nodes, self.weights[2]
        for j in range(self.width):
            first = 3 * (j - len(nodes))
            if j < len(nodes):
                weights = (
                    (self.state_weight, 0, mass) if nodes[j].kind == "states" else self.weights
                )
                columns = [self._along(nodes[j], axis, *weights) for axis in range(3)]
            else:
                seeds = [{m: mass} for m in self.multipliers[first : first + 3]] + [{}, {}]
                columns = [Derivative(self.trace, seed) for seed in seeds[:3]]
            for i, forces in enumerate(self.forces):
                yield i, j, [[-column(force) for force in forces] for column in columns]
            if j < len(nodes):
                rows = [self._in_threes([mass * g for g in axis]) for axis in self.gradients[j]]
                for i, block in enumerate(zip(*rows, strict=True)):
                    yield len(nodes) + i, j, list(block)
            else:
                # Rows that pad a multiplier to three get a pivot.
                unused = [-mass * int(first + k >= len(self.constraints)) for k in range(3)]
                yield j, j, sp.diag(*unused).tolist()

    def _in_threes(self, values: Sequence[Any]) -> list[list[sp.Expr]]:
        padded = [self.trace.value(value) for value in (*values, 0, 0)]
        return [padded[k : k + 3] for k in range(0, len(values), 3)]

    def _load(self, outputs: list[sp.Expr]) -> Iterator[str]:
        known: set[sp.Symbol] = set()
        for i, forces in enumerate(self.forces):
            if any(forces):
                yield from self._steps(forces, known)
                yield self._add_vector(f"force[n{i}]", forces)
        yield from self._steps(outputs, known)
        yield from (self._set_output(k, x) for k, x in enumerate(outputs))

        residuals = self.constraints
        scale = self.inputs.symbol("constraint_scale", "system.constraint_scale")
        for test in ("if system.level == 0:", "elif system.level == 1:", "else:"):
            if residuals:
                yield test
                inner = set(known)
                for k, rows in enumerate(self._in_threes([scale * g for g in residuals])):
                    yield from (f"    {line}" for line in self._steps(rows, inner))
                    yield "    " + self._add_vector(f"force[n{len(self.forces) + k}]", rows, "-")
            residuals = [self.rate(g) for g in residuals]

        if lines := list(self._blocks(known)):
            yield "if system.linearize:"
            yield from (f"    {line}" for line in lines)

    def _blocks(self, known: set[sp.Symbol]) -> Iterator[str]:
        names: dict[tuple[sp.Expr, ...], str] = {}
        for i, j, columns in self._tangent():
            values = tuple(value for column in columns for value in column)
            if not any(values):
                continue
            opposite = tuple(-value for value in values)
            if values not in names and opposite not in names:
                names[values] = f"block{len(names)}"
                yield from self._steps(values, known)
                yield f"{names[values]} = {', '.join(map(self._column, columns))}"
            change = ("+", names[values]) if values in names else ("-", names[opposite])
            yield self._add_block(f"blocks[slots[{i * self.width + j}]]", *change)

    def _column(self, values: Sequence[sp.Expr]) -> str:
        return _tuple(values)

    def _add_vector(self, target: str, values: Sequence[sp.Expr], sign: str = "+") -> str:
        return f"{target} {sign}= {_tuple(values)}"

    def _add_block(self, target: str, sign: str, name: str) -> str:
        return f"{target} {sign}= {name}"

    def _add_energy(self, kind: str, value: sp.Expr) -> str:
        return f"system.{kind} += {code(value)}"

    def _set_output(self, column: int, value: sp.Expr) -> str:
        return f"batch.outputs[i, {column}] = {code(value)}"

    def _measure(self, energies: Mapping[str, Any]) -> Iterator[str]:
        known: set[sp.Symbol] = set()
        for kind, energy in energies.items():
            if value := self.trace.value(energy):
                yield from self._steps([value], known)
                yield self._add_energy(kind, value)

    def _steps(self, values: Sequence[sp.Expr], known: set[sp.Symbol]) -> Iterator[str]:
        for symbol in self.trace.needs(values, known):
            step = self.trace.steps.get(symbol)
            yield f"{symbol} = {self.inputs.code[symbol] if step is None else code(step)}"

    def _loop(self, name: str, body: Iterator[str]) -> str:
        return self.loop.format(
            name=name,
            nodes=", ".join(f"n{k}" for k in range(self.width)),
            reads=", ".join(f"nodes[{k}]" for k in range(self.width)),
            body="\n".join(f"        {line}" for line in _folded(body)),
        )


class _LanePrinter(Printer):
    def __init__(self, inputs: Inputs, law: FullLaw, where: sp.Expr) -> None:
        super().__init__(inputs, law)
        self.where = where
        self.axis = sp.Matrix(
            [inputs.symbol(f"lane{k}", f"vec{_tuple(axis)}") for k, axis in enumerate(_AXES)]
        )
        self.in_lanes = set(self.axis)

    def _load(self, outputs: list[sp.Expr]) -> Iterator[str]:
        if self.where in self.inputs.code:
            yield from (f"if {self.inputs.code[self.where]} == 0.0:", "    continue")
        yield from super()._load(outputs)

    def _blocks(self, known: set[sp.Symbol]) -> Iterator[str]:
        for j, node in enumerate(self.inputs.nodes):
            q, v, a = (weight * self.axis for weight in self.weights)
            if node.turns:
                q = sp.Matrix.hstack(*(q.cross(node.q[:, k]) for k in range(3)))
            seeds = zip([*node.q, *node.v, *node.a], [*q, *v, *a], strict=True)
            derivative = Derivative(self.trace, dict(seeds))
            for i, forces in enumerate(self.forces):
                if any(rows := [derivative(force) for force in forces]):
                    yield from self._steps(rows, known)
                    listed = ", ".join(code(row) if row else "splat(0.0)" for row in rows)
                    yield f"blocks[slots[{i * self.width + j}]] -= mat({listed}).T"

    def _steps(self, values: Sequence[sp.Expr], known: set[sp.Symbol]) -> Iterator[str]:
        for symbol in self.trace.needs(values, known):
            step = self.trace.steps.get(symbol)
            text = self.inputs.code[symbol] if step is None else code(step)
            if step is not None and step.free_symbols & self.in_lanes:
                self.in_lanes.add(symbol)
                if isinstance(step, Select):
                    test, ahead, behind = map(code, step.args)
                    text = f"select(splat({test}), {ahead}, {behind})"
            yield f"{symbol} = {text}"
