"""Check a law that a user wrote, print its kernels, and keep them on disk by content."""

import hashlib
import inspect
import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import sympy as sp

from femrigid._numba.cache import remember
from femrigid.errors import ModelError
from femrigid.symbolic.codegen.autodiff import Trace
from femrigid.symbolic.codegen.printer import kernels
from femrigid.symbolic.law import FullLaw, Inputs, Law, Port, t


def checked(law: Any, inputs: Inputs, ports: list[Port]) -> tuple[FullLaw, list[sp.Expr]]:
    """The law in plain SymPy, and the parts that depend on time alone, made into signals.

    As signals, their jumps and pulses steer the step.
    """
    if not isinstance(law, Law):
        raise ModelError(f"its function returns {type(law).__name__}. Return a femrigid.Law.")
    timed: dict[sp.Expr, sp.Symbol] = {}
    known = set(inputs.code) - set(inputs.gravity)

    def lift(e: Any) -> Any:
        if isinstance(e, sp.Expr) and e.free_symbols == {t}:
            if e not in timed:
                timed[e] = inputs.signal(f"timed{len(timed)}")
            return timed[e]
        return e.func(*map(lift, e.args)) if e.has(t) else e

    def scalars(value: Any, what: str, count: int | None) -> list[sp.Expr]:
        try:
            parts = [sp.sympify(part, strict=True) for part in _flat(value)]
        except sp.SympifyError:
            parts = [None]
        if count not in (None, len(parts)) or not all(isinstance(x, sp.Expr) for x in parts):
            wanted = {1: "one expression", 3: "three expressions"}.get(count or 0, "expressions")
            hint = ", which are held at zero" if count is None else ""
            is_matrix = isinstance(value, sp.MatrixBase)
            shown = f"a {value.rows} × {value.cols} matrix" if is_matrix else f"{value!r:.80}"
            raise ModelError(f"{what} is {shown}. Give {wanted}{hint}.")
        for part in parts:
            for symbol in sorted(part.free_symbols - known, key=str):
                if str(symbol) != "t":
                    raise ModelError(
                        f"{what} holds the symbol {symbol}, which is not a parameter. "
                        f"Make it a keyword argument: def law(..., *, {symbol})."
                    )
        return [lift(x.xreplace({s: t for s in x.free_symbols if str(s) == "t"})) for x in parts]

    def loads(given: Any, what: str) -> dict[Port, list[sp.Expr]]:
        if given is not None and not (
            isinstance(given, Mapping) and all(port in ports for port in given)
        ):
            raise ModelError(f"{what} must be a dict from the function's attachments to vectors.")
        return {p: scalars(x, f"{what}[{p.name}]", 3) for p, x in (given or {}).items()}

    full = FullLaw(
        scalars(law.energy, "energy", 1)[0],
        scalars(law.dissipation, "dissipation", 1)[0],
        loads(law.forces, "forces"),
        scalars(law.constraints, "constraints", None),
        torques=loads(law.torques, "torques"),
    )
    for port in full.torques or ():
        _ = port.rotation  # asks for the node that the torque acts on
    _check_dependence(full, inputs)
    return full, list(timed)


def _flat(value: Any) -> list[Any]:
    if isinstance(value, sp.MatrixBase) or (
        isinstance(value, Iterable) and not isinstance(value, str)
    ):
        return [part for item in value for part in _flat(item)]
    return [value]


def _check_dependence(law: FullLaw, inputs: Inputs) -> None:
    positions = {x for node in inputs.nodes for x in node.q}
    velocities = {x for node in inputs.nodes for x in node.v}
    accelerations = {x for node in inputs.nodes for x in node.a}
    if sp.Tuple(law.energy, law.dissipation, *law.constraints).free_symbols & accelerations:
        raise ModelError("only forces and torques may depend on an acceleration.")
    if law.dissipation != 0 and not law.dissipation.free_symbols & velocities:
        raise ModelError("dissipation depends on no velocity, so it gives no force. Use energy.")
    if law.energy == law.dissipation == 0 and not (law.forces or law.torques or law.constraints):
        raise ModelError("its Law does nothing. Give energy, dissipation, forces or constraints.")
    if law.energy.free_symbols & velocities:
        raise ModelError("energy depends on a velocity. Put that part in dissipation or forces.")
    for k, constraint in enumerate(law.constraints):
        if constraint.free_symbols & velocities or not constraint.free_symbols & positions:
            raise ModelError(f"constraints[{k}] must depend on positions, and on no velocity.")
    for what, potential in ("energy", law.energy), *(("a constraint", g) for g in law.constraints):
        if step := _jump(potential, positions):
            raise ModelError(
                f"{what} cannot be differentiated, because it jumps with {step.func.__name__}. "
                "Make it continuous, as with Max(0, x)**2, or give the force itself in forces."
            )


def _jump(potential: sp.Expr, positions: set[sp.Symbol]) -> Any:
    """A step in a potential. Its force would be an impulse, and would be silently lost."""

    def sides(switch: Any, edge: sp.Expr, *values: Any) -> list[sp.Expr]:
        """The potential where `edge` is zero, for each value of the switch."""
        term = next(x for x in sp.Add.make_args(edge) if x.free_symbols & positions)
        factor, core = term.as_coeff_Mul()
        there = (term - edge) / factor
        return [potential.xreplace({switch: sp.S(x)}).subs(core, there) for x in values]

    for step in potential.atoms(sp.sign, sp.Heaviside):
        if step.free_symbols & positions:
            on, off = sides(step, step.args[0], 1, 0)
            if on != off and sp.expand(on - off) != 0:
                return step
    for step in potential.atoms(sp.Piecewise):
        flat = not any(piece.expr.free_symbols & positions for piece in step.args)
        if flat and step.free_symbols & positions and step in sp.Add.make_args(potential):
            return step
        for test in step.atoms(sp.Gt, sp.Ge, sp.Lt, sp.Le):
            if (edge := test.lhs - test.rhs).free_symbols & positions:
                on, off = sides(test, edge, True, False)
                # Where the two hold parameters, their values may close the gap.
                plain = on.is_number and off.is_number and (on - off).is_real
                if plain and abs(on - off) > 1e-3 * (abs(on) + abs(off)) + 1e-12:
                    return step
    return None


def terms(inputs: Inputs, law: FullLaw, *timed: sp.Expr) -> str:
    """All that a law says, as text that is the same in any process."""
    places: dict[Any, int] = {node: k for k, node in enumerate(inputs.nodes)}
    loads = [
        [(places.get(port.point or port.turn), x) for port, x in (given or {}).items()]
        for given in (law.forces, law.torques)
    ]
    parts = law.energy, law.dissipation, law.constraints, law.kinetic, law.stored, law.outputs
    return sp.srepr([*parts, loads, [node.kind for node in inputs.nodes], timed])


def generated(inputs: Inputs, law: FullLaw) -> ModuleType:
    """The module with a law's kernels. Equal laws give the same module, in any process."""
    content = terms(inputs, law) + sp.srepr([*inputs.code.items()])
    name = "femrigid_law_" + hashlib.sha256(_printer() + content.encode()).hexdigest()[:24]
    if name not in sys.modules:
        path = _folder() / f"{name}.py"
        if not (text := _whole_text(path)):
            text = kernels("law", inputs, law)
            _write(path, text := text + _seal(text))
        # From here on the file only tells numba where to keep the compiled code.
        remember(path, text)
        module = ModuleType(name)
        module.__file__ = str(path)
        exec(compile(text, path, "exec"), vars(module))
        sys.modules[name] = module
    return sys.modules[name]


def _seal(text: str) -> str:
    return f"# {hashlib.sha256(text.encode()).hexdigest()}\n"


def _whole_text(path: Path) -> str | None:
    """A file that was cut short could still run, and give only part of the force."""
    with suppress(OSError, ValueError):
        text = path.read_text(encoding="utf-8")
        if text.endswith(_seal(text[: -len(_seal(""))])):
            return text
    return None


@cache
def _printer() -> bytes:
    """The source of all that decides a kernel's text."""
    files = (inspect.getfile(part) for part in (kernels, Inputs, Trace))
    return b"".join(Path(file).read_bytes() for file in files)


def _folder() -> Path:
    with suppress(OSError, RuntimeError):
        base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(os.environ.get("FEMRIGID_CACHE") or Path(base, "femrigid"))
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder.absolute()
    return Path(os.devnull)  # no file can be read from under it, or written


def _write(path: Path, text: str) -> None:
    """Whole or not at all, and with one date, because several processes may do this at once."""
    with suppress(OSError):
        handle, draft = tempfile.mkstemp(dir=path.parent)
        try:
            with open(handle, "w", encoding="utf-8") as file:
                file.write(text)
            os.utime(draft, (1e9, 1e9))
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
