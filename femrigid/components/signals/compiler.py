"""Turn a model's signals into the program that the solver runs."""

from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from femrigid import _checks as checks
from femrigid.components.signals.inputs import Feed, feed
from femrigid.components.signals.kernels import SIGNALS, Op, Program, drive
from femrigid.components.signals.signals import Column, Input, Signal, Table, inputs_of
from femrigid.engine.builder import SystemBuilder
from femrigid.engine.system import OK, System

# The registers of an input, after those of its value and its two derivatives. The value is
# GOAL + rate * (time - arrival).
RATE, GAIN, GOAL, MINUS_ARRIVAL = range(1, 5)


class Use(NamedTuple):
    """One place where a program reads a column of an input."""

    source: Input
    column: int
    moves: bool  # whether the signal is a position or an angle
    name: str  # of the component and the setting
    program: Program
    places: tuple[int, ...]  # in its registers: see `GOAL`

    def get(self, register: int) -> float:
        return float(self.program.registers[self.places[register]])

    def set(self, register: int, value: float) -> None:
        self.program.registers[self.places[register]] = value


class Feeds(NamedTuple):
    values: np.ndarray
    places: list[tuple[Input, Any]]  # where each input's value goes in those
    programs: list[Feed]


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
        self.uses: list[Use] = []

    def add(self, signal: Signal, row: int, moves: bool = False, name: str = "") -> None:
        """Have a signal fill a row of `System.signals`. `moves` marks a position or an angle."""
        first, columns = len(self._registers), inputs_of(signal)
        if not isinstance(signal, Column):
            from femrigid.symbolic.codegen.bytecode import bytecode

            line = bytecode(signal.expression if columns else signal, len(columns))
            self._registers += line.registers
            for k, column in enumerate(columns):
                self._read(column, first + 1 + 3 * k, moves, name)
            self._code += [(Op[op], *(r and first + r for r in rest)) for op, *rest in line.code]
            results = [r and first + r for r in line.results]
        else:
            self._registers += [0.0] * 3
            results = [first, first + 1, first + 2]
            if isinstance(signal.source, Table):
                start = sum(map(len, self._pieces))
                self._pieces.append(signal.source._pieces(signal.column))
                op = Op.CURVE if signal.source.smooth else Op.POLYLINE
                self._code.append((op, first, start, start + len(self._pieces[-1]), 0))
            else:
                self._read(signal, first, moves, name)
        self._results.append((row, *results))

    def _read(self, column: Column, value: int, moves: bool, name: str) -> None:
        """Have an input fill three registers from this one on."""
        (source, index), goal = column, len(self._registers)
        assert isinstance(source, Input)
        self._registers += [_reading(source, index), 0.0]
        self._code += [
            (Op.MULADD, value, 0, 2, goal + 1),
            (Op.MULADD, value, value, value + 1, goal),
        ]
        places = value, value + 1, value + 2, goal, goal + 1
        self.uses.append(Use(source, index, moves, name, self.program, places))

    def apart(self, signal: Signal) -> Program:
        """A program of its own that puts a signal into row 0. Its inputs are fed with these."""
        compiler = SignalCompiler()
        compiler.add(signal, 0)
        compiler._load()
        self.uses += compiler.uses
        return compiler.program

    def install(self, builder: SystemBuilder) -> None:
        """Add the program to a builder, ahead of every batch that reads it."""
        if self._results:
            self._load()
            builder.add(SIGNALS, np.zeros((1, 0)), batch=self.program)
            builder.batches = {self.program: builder.batches[self.program], **builder.batches}

    @property
    def is_steered(self) -> bool:
        """Whether an input moves anything. Its speed is unknown until the run goes on."""
        return any(use.moves for use in self.uses)

    def changed_inputs(self) -> list[tuple[Input, bool]]:
        """Each input whose value is not the one last read, and whether it moves anything."""
        changed = []
        for use in self.uses:
            gap = _reading(use.source, use.column) - (goal := use.get(GOAL))
            if (use.source, use.column) in self.wrapped:
                gap = np.remainder(gap + np.pi, 2 * np.pi) - np.pi
            if abs(gap) > 1e-12 * (abs(goal) + use.moves):
                changed.append((use.source, use.moves))
        return changed

    def read_inputs(self, start: float, end: float) -> bool:
        """Take the inputs' values for a run between these times. True if anything jumps."""
        self.check_inputs()
        self.unwrap()
        for source, place in self.feeds.places:
            self.feeds.values[place] = source.value
        system = System(time=start, stop=end)
        return max((feed(system, x) for x in self.feeds.programs), default=OK) > OK

    def check_inputs(self) -> None:
        """A vector may have been changed in place."""
        for use in self.uses:
            _reading(use.source, use.column)

    def unwrap(self) -> None:
        """Give each `wrapped` angle the whole turns that bring it nearest to its next value."""
        for use in self.uses:
            if (use.source, use.column) in self.wrapped:
                turns = round((_reading(use.source, use.column) - use.get(GOAL)) / (2 * np.pi))
                use.set(GOAL, use.get(GOAL) + 2 * np.pi * turns)
        self.wrapped.clear()

    @cached_property
    def feeds(self) -> "Feeds":
        """Ask only once the model is built."""
        firsts = {x: 3 * k for k, x in enumerate(dict.fromkeys(use.source for use in self.uses))}
        values, rows = np.zeros(3 * len(firsts)), defaultdict(list)
        for use in self.uses:
            registers = (use.places[k] for k in (RATE, GOAL, MINUS_ARRIVAL))
            rows[use.program].append((firsts[use.source] + use.column, use.moves, *registers))
        places = [(x, slice(k, k + 3) if x._vector else k) for x, k in firsts.items()]
        feeds = [Feed(values=values, registers=x.registers, uses=uses) for x, uses in rows.items()]
        return Feeds(values, places, feeds)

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
