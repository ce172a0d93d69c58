"""All of a model's signals as one small program, so that a new signal compiles nothing.

The program also keeps the stepper from passing over what a signal does: it stops the step at
every jump and corner, and keeps it short beside a wave or a narrow pulse.
"""

import math
from enum import IntEnum

import numpy as np

from femrigid._jit import inline, routine
from femrigid.engine.structs import Compiled, FloatRows, Floats, IntRows
from femrigid.engine.system import OK, Batch, Element, System
from femrigid.engine.vectors import vec


class Op(IntEnum):
    """An instruction is (operation, target, x, y, z), where the last four are registers."""

    ADD = 0
    MUL = 1
    SELECT = 2  # y if x >= 0, else z
    SIN = 3
    COS = 4
    POW = 5
    EXP = 6
    LOG = 7
    TANH = 8
    ERF = 9
    ATAN2 = 10
    FLOOR = 11
    CURVE = 12  # pieces x to y; fills three registers with the value and its derivatives
    POLYLINE = 13  # the same, with a corner at each knot
    # x is the argument of a function, and y and z are its derivatives.
    WAVE = 14  # the function is periodic
    BELL = 15  # it changes only near x = 0


class Program(Batch):
    code: IntRows
    registers: Floats  # register 0 is the time
    results: IntRows  # a row of `System.signals`, and its three registers
    pieces: FloatRows  # start time, a cubic's coefficients from the highest, the longest step
    pace: float  # the longest step from the time of the last evaluation


@routine
def _evaluate(program: Program, time: float) -> int:
    """Run the program. The result changes whenever it takes another branch."""
    r = program.registers
    r[0], program.pace, branches = time, math.inf, 0
    for i in range(len(program.code)):
        line = program.code[i]
        op, target, branch = line[0], line[1], 0
        if op == Op.CURVE or op == Op.POLYLINE:
            piece = _look_up(program, time, line[2], line[3], target)
            branch = (
                piece if op == Op.POLYLINE else int(piece > line[2]) + int(piece == line[3] - 1)
            )
        elif op >= Op.WAVE:
            _limit_pace(program, op == Op.WAVE, r[line[2]], r[line[3]], r[line[4]])
        else:
            x = r[line[2]]
            r[target] = _calculate(op, x, r[line[3]], r[line[4]])
            if op == Op.SELECT:
                branch = int(x >= 0)
            elif op == Op.FLOOR and abs(x) < 1e15:
                branch = int(r[target])
        branches = (branches * 1_000_003 + branch) & (2**40 - 1)
    return branches


@inline
def _calculate(op: int, x: float, y: float, z: float) -> float:
    if op == Op.MUL:
        return x * y
    if op == Op.ADD:
        return x + y
    if op == Op.SELECT:
        return z if x < 0 else y
    if op == Op.SIN:
        return np.sin(x)
    if op == Op.COS:
        return np.cos(x)
    if op == Op.POW:
        return x**y
    if op == Op.EXP:
        return np.exp(x)
    if op == Op.LOG:
        return np.log(x)
    if op == Op.TANH:
        return math.tanh(x)
    if op == Op.ERF:
        return math.erf(x)
    return math.atan2(x, y) if op == Op.ATAN2 else np.floor(x)


@inline
def _look_up(program: Program, time: float, first: int, end: int, target: int) -> int:
    while end - first > 1:
        middle = (first + end) // 2
        first, end = (middle, end) if program.pieces[middle, 0] <= time else (first, middle)
    piece, r = program.pieces[first], program.registers
    x = time - piece[0]
    r[target] = ((piece[1] * x + piece[2]) * x + piece[3]) * x + piece[4]
    r[target + 1] = (3 * piece[1] * x + 2 * piece[2]) * x + piece[3]
    r[target + 2] = 6 * piece[1] * x + 2 * piece[2]
    program.pace = min(program.pace, piece[5] - time)
    return first


@inline
def _limit_pace(program: Program, periodic: bool, x: float, rate: float, bend: float) -> None:
    if periodic or abs(x) < 30 or x * rate < 0:
        change = 1.0 if periodic else max(1.0, abs(x) / 2)
        pace = 2 * change / (abs(rate) + math.sqrt(rate * rate + 2 * abs(bend) * change) + 1e-300)
        if pace < program.pace:
            program.pace = pace


@Compiled
def drive(system: System, program: Program) -> int:
    _evaluate(program, system.time)
    r = program.registers
    for i in range(len(program.results)):
        row = program.results[i]
        system.signals[row[0]] = vec(r[row[1]], r[row[2]], r[row[3]])
    return OK


@Compiled
def _bound(system: System, program: Program) -> int:
    branches = _evaluate(program, system.time)
    # The floor lets a step pass a pole that lies in a branch not taken.
    system.reach = min(system.reach, max(program.pace, 1e-9 * abs(system.time)))
    before, after = system.time, min(system.stop, system.time + 2 * system.reach)
    if _evaluate(program, after) != branches:
        for _ in range(64):
            middle = (before + after) / 2
            if not before < middle < after:
                break
            same = _evaluate(program, middle) == branches
            before, after = (middle, after) if same else (before, middle)
        system.stop, system.resume = before, after
    return OK


SIGNALS = Element("signals", drive=drive, bound=_bound, batch=Program)
