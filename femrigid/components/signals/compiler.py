"""Turn a model's signals into the program that the solver runs."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.signals.kernels import SIGNALS, Op, Program, drive
from femrigid.components.signals.signals import Column, Input, Signal, Table
from femrigid.engine.builder import SystemBuilder
from femrigid.engine.system import System


class SignalCompiler:
    """Collects signals, and feeds the program its inputs."""

    def __init__(self) -> None:
        self.program = Program()
        self._registers = [0.0, 0.0, 1.0]  # the time, a zero and a one
        self._code: list[tuple[int, ...]] = []
        self._pieces = [np.zeros((0, 6))]
        self._results: list[tuple[int, ...]] = []
        # Angles whose whole turns are unknown. Their next value is reached by the short way.
        self.wrapped: set[Any] = set()
        self._inputs: list[tuple[Input, int, int, bool]] = []

    def add(self, signal: Signal, row: int, moves: bool = False) -> None:
        """Have a signal fill a row of `System.signals`. `moves` marks a position or an angle."""
        first = len(self._registers)
        if not isinstance(signal, Column):
            from femrigid.symbolic.codegen.bytecode import bytecode

            line = bytecode(signal)
            self._registers += line.registers
            self._code += [(Op[op], *(r and first + r for r in rest)) for op, *rest in line.code]
            results = [r and first + r for r in line.results]
        elif isinstance(signal.source, Table):
            start = sum(map(len, self._pieces))
            self._pieces.append(signal.source._pieces(signal.column))
            op = Op.CURVE if signal.source.smooth else Op.POLYLINE
            self._code.append((op, first, start, start + len(self._pieces[-1]), 0))
            self._registers += [0.0] * 3
            results = [first, first + 1, first + 2]
        else:
            # value = goal + rate * (time - arrival)
            goal, rate, minus_arrival, value = range(first, first + 4)
            self._registers += [_reading(signal.source, signal.column), 0.0, 0.0, 0.0]
            self._code += [
                (Op.MULADD, value, 0, 2, minus_arrival),
                (Op.MULADD, value, value, rate, goal),
            ]
            self._inputs.append((signal.source, signal.column, first, moves))
            results = [value, rate, 1]
        self._results.append((row, *results))

    def install(self, builder: SystemBuilder) -> None:
        """Add the program to a builder, ahead of every batch that reads it."""
        if self._results:
            self._load()
            builder.add(SIGNALS, np.zeros((1, 0)), batch=self.program)
            builder.batches = {self.program: builder.batches[self.program], **builder.batches}

    @property
    def has_inputs(self) -> bool:
        return bool(self._inputs)

    @property
    def is_steered(self) -> bool:
        """Whether an input moves anything. Its speed is unknown until the run goes on."""
        return any(moves for *_, moves in self._inputs)

    def changed_inputs(self) -> list[tuple[Input, bool]]:
        """Each input whose value is not the one last read, and whether it moves anything."""
        changed = []
        for source, column, first, moves in self._inputs:
            gap = _reading(source, column) - (goal := self.program.registers[first])
            if (source, column) in self.wrapped:
                gap = np.remainder(gap + np.pi, 2 * np.pi) - np.pi
            if abs(gap) > 1e-12 * (abs(goal) + moves):
                changed.append((source, moves))
        return changed

    def read_inputs(self, start: float, end: float) -> bool:
        """Take the inputs' values for a run between these times. True if anything jumps."""
        jumps, registers = False, self.program.registers
        for source, column, first, moves in self._inputs:
            value, (goal, rate) = _reading(source, column), registers[first : first + 2]
            if (source, column) in self.wrapped:
                goal += 2 * np.pi * round((value - goal) / (2 * np.pi))
            new_rate = (value - goal) / (end - start) if moves else 0.0
            jumps |= new_rate != rate if moves else value != goal
            registers[first : first + 3] = value, new_rate, -end
        self.wrapped.clear()
        return jumps

    def _load(self) -> None:
        self.program.set(
            registers=self._registers,
            code=np.reshape(self._code, (-1, 5)),
            results=self._results,
            pieces=np.concatenate(self._pieces),
        )


def sample(signals: tuple[Signal, ...], time: float, what: str) -> np.ndarray:
    """The values and the rates `(2, signals)` at one time."""
    compiler, system = SignalCompiler(), System(time=time, signals=np.zeros((len(signals), 4)))
    for k, signal in enumerate(signals):
        if isinstance(signal, float):
            system.signals[k, 0] = signal
        else:
            compiler.add(signal, k)
    if compiler._results:
        compiler._load()
        drive(system, compiler.program)
    found = system.signals[:, :2].T
    if not np.isfinite(found[0]).all():
        raise checks.refuse(f"{what} at t = {time:g} s", found[0], "Give a signal that is finite.")
    return found


def _reading(source: Input, column: int) -> float:
    value = source.value
    return checks.number(value if isinstance(value, float) else value[column], "Input: value")
