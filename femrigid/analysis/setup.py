"""From a model, and perhaps a state, to a system that is ready to run; and back to a state."""

from collections.abc import Callable

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid.analysis.body_loads import note_loads
from femrigid.analysis.size import check_segments
from femrigid.components.base import Component
from femrigid.components.context import BuildContext, Regime
from femrigid.components.fused_tether.build import fuse
from femrigid.components.joints.redundancy import share_loads
from femrigid.components.model import Model
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import ROTATION
from femrigid.engine.frames import Frames
from femrigid.engine.integrators.stepper import Stepper
from femrigid.engine.system import VELOCITY
from femrigid.errors import ModelError
from femrigid.results.state import Energy, Event, Record, State


def prepare(
    model: Model,
    start: State | None = None,
    regime: Regime = "motion",
    extend: Callable[[BuildContext], None] | None = None,
) -> BuildContext:
    """Build a model, and put it on its constraints."""
    checks.instance(Model, "a Model")(model, "model")
    check_segments(model)
    if start is not None:
        checks.instance(State, "a State, such as result.at(t)")(start, "The starting state")
    with announcing():
        time, records, past = (start.time, *_match(model, start)) if start else (0.0, {}, [])
        context = BuildContext(model, time, records, regime, extend, past)
        share_loads(context)
        note_loads(context)
        _check_forces(context.assembled)
        if len(context.assembled.system.multipliers):
            _close_constraints(context.assembled, quiet=start is not None)
            if start is None or not context.compiler.is_steered:
                _note_broken_velocities(context.assembled, quiet=start is not None)
    return context


def stepper_for(
    context: BuildContext, method: str, step: float | None = None, tolerance: float | None = None
) -> Stepper:
    return Stepper(context.assembled, method, step, tolerance, fuse=fuse)


def state_of(
    context: BuildContext, frames: Frames | None = None, residual: float | None = None
) -> State:
    """The first of these frames, or else the context as it is now."""
    frames = frames or Frames.now(context.assembled)
    records = {
        name: report.record({key: values[0].copy() for key, values in report.read(frames).items()})
        for name, report in context.reports.items()
    }
    time, energy = float(frames.time[0]), Energy(*frames.energy[0].tolist())
    past = [event for event in context.events() if event.time <= time]
    return State(time, records, energy, dict(context.model._names), residual, past)


def _match(model: Model, start: State) -> tuple[dict[Component, Record], list[Event]]:
    """Pair components with their values and events in a state: by identity, or else by name."""
    pairs = {part: start._names[part] for part in model if part in start._names}
    taken = set(pairs.values())
    missing = []
    for part, name in model._names.items():
        kind = part._starts_from
        unclaimed = part not in pairs and name in start and name not in taken
        if unclaimed and kind in (None, start[name].kind):
            pairs[part] = name
        if kind and part not in pairs:
            missing.append(part.label)
    if missing:
        checks.warn(
            f"The starting state has no values for {', '.join(missing)}, which will start as the "
            "model describes."
        )
    if unused := sorted(set(start) - set(pairs.values())):
        checks.warn(
            f"The starting state holds {', '.join(map(repr, unused))}, which the model lacks. "
            "The run goes on without."
        )
    names = {name: name for part, name in model._names.items() if part not in pairs}
    names |= {name: model._names[part] for part, name in pairs.items()}
    past = [x._replace(component=names[x.component]) for x in start.events if x.component in names]
    return {part: start[name] for part, name in pairs.items() if name in start}, past


def _check_forces(assembled: AssembledSystem) -> None:
    force = assembled.assemble(mass=1.0)
    massless = assembled.coordinates & (assembled.diagonal().min(axis=1) <= 0)
    if not np.isfinite(force).all():
        culprit = assembled.non_finite_element() or "an element"
        raise ModelError(f"The force of {culprit} is not finite at the start. Check its values.")
    if massless.any():
        raise ModelError(
            f"{assembled.owner(int(massless.argmax()))}: mass is 0, and no line ends on it. "
            "Give it a mass."
        )


def _misses(assembled: AssembledSystem, force: np.ndarray) -> np.ndarray:
    """How far each constraint's residual is from zero, as a motion of what it holds."""
    sizes = np.repeat(assembled.sizes() * assembled.coordinates, 3)
    rows, columns, values = assembled.entries()
    reach = np.bincount(rows, abs(values) * sizes[columns], len(sizes)).reshape(-1, 3)
    rows = assembled.system.multipliers
    return (abs(force[rows, :3]) / np.where(reach[rows] > 0, reach[rows], 1.0)).max(axis=1)


def _owners(assembled: AssembledSystem, chosen: np.ndarray) -> str:
    owners = dict.fromkeys(
        assembled.owner(node) for node in assembled.system.multipliers[chosen][:999]
    )
    return ", ".join(list(owners)[:8])


def _close_constraints(assembled: AssembledSystem, quiet: bool) -> None:
    """Move the nodes onto the constraints, by the least motion weighted with mass."""
    first = last = misses = _misses(assembled, force := assembled.assemble(mass=1.0))
    stride = 1 / 3  # of a node's size; it grows while whole strides lead the right way
    for _ in range(80):
        if not misses.max() > 1e-12:
            break
        assembled.factor()
        shift = assembled.solve(force * ~assembled.coordinates[:, None])
        moves = abs(shift).max(axis=1) / assembled.sizes() * assembled.coordinates
        if not np.isfinite(moves).all():
            break
        turn = moves[assembled.kinds == ROTATION].max()
        assembled.move(shift / max(1.0, moves.max() / stride, 3 * turn))
        last, misses = misses, _misses(assembled, force := assembled.assemble(mass=1.0))
        stride = 2 * stride if misses.max() < last.max() < np.inf else 1 / 3
    if not misses.max() < 1e-8:
        involved = ~(misses < 1e-3 * misses.max()) | (first > 1e-8)
        raise ModelError(
            f"The constraints of {_owners(assembled, involved)} "
            "contradict each other, or cannot be met from where the model starts. Check their "
            "lengths and positions, or remove one."
        )
    if first.max() > (1e-2 if quiet else 1e-6):
        checks.warn(
            f"The start does not fit {_owners(assembled, first > 1e-6)}. What they hold was moved "
            "to fit."
        )


def _note_broken_velocities(assembled: AssembledSystem, quiet: bool) -> None:
    """The stepper projects the velocities; the user should know when that changes them."""
    system = assembled.system
    misses = _misses(assembled, assembled.assemble(mass=1.0, level=VELOCITY))
    sizes = assembled.sizes()
    pace = (abs(system.v).max(axis=1) / sizes).max()
    # 1/s: what is left of the velocities of a model that stands still.
    tremor = 1e-8 + 1e-6 * np.sqrt(np.linalg.norm(system.gravity) / sizes.max())
    broken = misses > (1e-2 * pace + tremor if quiet else 1e-6 * pace)
    if broken.any():
        _check_rates(assembled, misses.max())
        checks.warn(
            f"The starting velocities break {_owners(assembled, broken)}. They were projected onto "
            "the constraints, as by an impulse."
        )


def _check_rates(assembled: AssembledSystem, before: float) -> None:
    """Refuse drives whose speeds no motion can satisfy."""
    system, moving = assembled.system, assembled.coordinates[:, None]
    given, force = system.v.copy(), assembled.assemble(mass=1.0, level=VELOCITY)
    for _ in range(20):
        assembled.factor()
        system.v += assembled.solve(force * ~moving) * moving
        misses = _misses(assembled, force := assembled.assemble(mass=1.0, level=VELOCITY))
        if misses.max() < 1e-3 * before:
            system.v[:] = given
            return
    raise ModelError(
        f"The constraints of {_owners(assembled, ~(misses < 1e-3 * misses.max()))} contradict each "
        "other: no motion has the speeds that drive them. Check their signals, or remove one."
    )
