"""All of a model's signals as one small program, so that a new signal compiles nothing.

The program also keeps the stepper from passing over what a signal does: it stops the step at
every jump and corner, and keeps it short beside a wave or a narrow pulse.
"""

import math
from enum import IntEnum

import numpy as np

from femrigid._numba.jit import inline, routine, select
from femrigid._numba.simd import vec
from femrigid._numba.structs import Compiled, FloatRows, Floats, IntRows
from femrigid.engine.system import OK, Batch, Element, System


class Op(IntEnum):
    """An instruction is (operation, target, x, y, z), where the last four are registers."""

    MULADD = 0  # x y + z
    SELECT = 1  # y if x >= 0, else z
    SINCOS = 2  # fills two registers
    POW = 3
    EXP = 4
    LOG = 5
    TANH = 6
    ERF = 7
    ATAN2 = 8
    FLOOR = 9
    CURVE = 10  # pieces x to y; fills three registers with the value and its derivatives
    POLYLINE = 11  # the same, with a corner at each knot
    # x is the argument of a function, and y and z are its derivatives.
    WAVE = 12  # the function is periodic
    BELL = 13  # it changes only near x = 0


class Program(Batch):
    code: IntRows
    registers: Floats  # register 0 is the time
    results: IntRows  # a row of `System.signals`, and its three registers
    pieces: FloatRows  # start time, a cubic's coefficients from the highest, the longest step


@routine
def _evaluate(program: Program, time: float) -> None:
    r, code = program.registers, program.code
    r[0] = time
    for i in range(len(code)):
        op, target, x, y, z = code[i, 0], code[i, 1], code[i, 2], code[i, 3], code[i, 4]
        if op == Op.MULADD:
            r[target] = r[x] * r[y] + r[z]
        elif op == Op.SELECT:
            r[target] = select(r[x], r[y], r[z])
        elif op == Op.SINCOS:
            r[target], r[target + 1] = np.sin(r[x]), np.cos(r[x])
        elif op < Op.CURVE:
            r[target] = _calculate(op, r[x], r[y])
        elif op < Op.WAVE:
            piece = program.pieces[_find_piece(program, time, x, y)]
            since = time - piece[0]
            r[target] = ((piece[1] * since + piece[2]) * since + piece[3]) * since + piece[4]
            r[target + 1] = (3 * piece[1] * since + 2 * piece[2]) * since + piece[3]
            r[target + 2] = 6 * piece[1] * since + 2 * piece[2]


@routine
def _survey(program: Program, time: float) -> tuple[int, float]:
    """A number that changes whenever the program takes another branch, and the longest step."""
    _evaluate(program, time)
    r, code, branches, pace = program.registers, program.code, 0, math.inf
    for i in range(len(code)):
        op, target, x, y, z = code[i, 0], code[i, 1], code[i, 2], code[i, 3], code[i, 4]
        if op == Op.SELECT:
            branch = int(r[x] >= 0)
        elif op < Op.FLOOR:
            continue
        elif op == Op.FLOOR:
            branch = int(r[target]) if abs(r[x]) < 1e15 else 0
        elif op < Op.WAVE:
            piece = _find_piece(program, time, x, y)
            branch = piece if op == Op.POLYLINE else int(piece > x) + int(piece == y - 1)
            pace = min(pace, program.pieces[piece, 5] - time)
        else:
            pace = _slowed(pace, op == Op.WAVE, r[x], r[y], r[z])
            continue
        branches = (branches * 1_000_003 + branch) & (2**40 - 1)
    return branches, pace


@inline
def _calculate(op: int, x: float, y: float) -> float:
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
def _find_piece(program: Program, time: float, first: int, end: int) -> int:
    while end - first > 1:
        middle = (first + end) // 2
        first, end = (middle, end) if program.pieces[middle, 0] <= time else (first, middle)
    return first


@inline
def _slowed(pace: float, periodic: bool, x: float, rate: float, bend: float) -> float:
    if periodic or abs(x) < 30 or x * rate < 0:
        change = 1.0 if periodic else max(1.0, abs(x) / 2)
        own = 2 * change / (abs(rate) + math.sqrt(rate * rate + 2 * abs(bend) * change) + 1e-300)
        if own < pace:
            return own
    return pace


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
    branches, pace = _survey(program, system.time)
    # The floor lets a step pass a pole that lies in a branch not taken.
    system.reach = min(system.reach, max(pace, 1e-9 * abs(system.time)))
    before, after = system.time, min(system.stop, system.time + 2 * system.reach)
    if _survey(program, after)[0] != branches:
        for _ in range(64):
            middle = (before + after) / 2
            if not before < middle < after:
                break
            same = _survey(program, middle)[0] == branches
            before, after = (middle, after) if same else (before, middle)
        system.stop, system.resume = before, after
    return OK


SIGNALS = Element("signals", drive=drive, bound=_bound, batch=Program)
