"""From a model, and perhaps a state, to a system that is ready to run; and back to a state."""

from collections.abc import Callable

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid.components.base import Component
from femrigid.components.context import Regime, Scene
from femrigid.components.joints.redundancy import share_loads
from femrigid.components.model import Model
from femrigid.engine.assembled import Machine
from femrigid.engine.builder import ROTATION
from femrigid.engine.frames import Frames
from femrigid.engine.system import VELOCITY
from femrigid.errors import ModelError
from femrigid.results.state import Energy, Record, State


def prepare(
    model: Model,
    start: State | None = None,
    regime: Regime = "motion",
    extend: Callable[[Scene], None] | None = None,
) -> Scene:
    """Expand a model, and put it on its constraints."""
    checks.instance(Model, "a Model")(model, "model")
    if start is not None:
        checks.instance(State, "a State, such as result.at(t)")(start, "The starting state")
    with announcing():
        scene = Scene(
            model, *((start.time, _match(model, start)) if start else (0.0, {})), regime, extend
        )
        share_loads(scene)
        _check_forces(scene.machine)
        if len(scene.machine.system.multipliers):
            _close_constraints(scene.machine, quiet=start is not None)
            if start is None or not scene.clockwork.is_steered:
                _note_broken_velocities(scene.machine, quiet=start is not None)
    return scene


def state_of(scene: Scene, frames: Frames | None = None, residual: float | None = None) -> State:
    """The first of these frames, or else the scene as it is now."""
    frames = frames or Frames.now(scene.machine)
    records = {
        name: Record(
            report.kind,
            {key: values[0].copy() for key, values in report.read(frames).items()},
            report.constants,
        )
        for name, report in scene.reports.items()
    }
    energy = Energy(*frames.energy[0].tolist())
    return State(float(frames.time[0]), records, energy, dict(scene.model._names), residual)


def _match(model: Model, start: State) -> dict[Component, Record]:
    """Pair components with their values in a state: by identity, or else by name."""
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
    return {part: start[name] for part, name in pairs.items() if name in start}


def _check_forces(machine: Machine) -> None:
    force = machine.assemble(mass=1.0)
    massless = machine.coordinates & (machine.diagonal().min(axis=1) <= 0)
    if not np.isfinite(force).all():
        culprit = machine.non_finite_element() or "an element"
        raise ModelError(f"The force of {culprit} is not finite at the start. Check its values.")
    if massless.any():
        raise ModelError(
            f"{machine.owner(int(massless.argmax()))}: mass is 0, and no line ends on it. "
            "Give it a mass."
        )


def _misses(machine: Machine, force: np.ndarray) -> np.ndarray:
    """How far each constraint's residual is from zero, as a motion of what it holds."""
    from scipy.sparse import diags_array

    sizes = np.repeat(machine.sizes(), 3) * np.repeat(machine.coordinates, 3)
    reach = abs(machine.matrix() @ diags_array(sizes)).sum(axis=1).reshape(-1, 3)
    rows = machine.system.multipliers
    return (abs(force[rows, :3]) / np.where(reach[rows] > 0, reach[rows], 1.0)).max(axis=1)


def _owners(machine: Machine, chosen: np.ndarray) -> str:
    owners = dict.fromkeys(machine.owner(node) for node in machine.system.multipliers[chosen][:999])
    return ", ".join(list(owners)[:8])


def _close_constraints(machine: Machine, quiet: bool) -> None:
    """Move the nodes onto the constraints, by the least motion weighted with mass."""
    first = last = misses = _misses(machine, force := machine.assemble(mass=1.0))
    stride = 1 / 3  # of a node's size; it grows while whole strides lead the right way
    for _ in range(80):
        if not misses.max() > 1e-12:
            break
        machine.factor()
        shift = machine.solve(force * ~machine.coordinates[:, None])
        moves = abs(shift).max(axis=1) / machine.sizes() * machine.coordinates
        if not np.isfinite(moves).all():
            break
        turn = moves[machine.kinds == ROTATION].max()
        machine.move(shift / max(1.0, moves.max() / stride, 3 * turn))
        last, misses = misses, _misses(machine, force := machine.assemble(mass=1.0))
        stride = 2 * stride if misses.max() < last.max() < np.inf else 1 / 3
    if not misses.max() < 1e-8:
        involved = ~(misses < 1e-3 * misses.max()) | (first > 1e-8)
        raise ModelError(
            f"The constraints of {_owners(machine, involved)} "
            "contradict each other, or cannot be met from where the model starts. Check their "
            "lengths and positions, or remove one."
        )
    if first.max() > (1e-2 if quiet else 1e-6):
        checks.warn(
            f"The start does not fit {_owners(machine, first > 1e-6)}. What they hold was moved "
            "to fit."
        )


def _note_broken_velocities(machine: Machine, quiet: bool) -> None:
    """The stepper projects the velocities; the user should know when that changes them."""
    system = machine.system
    misses = _misses(machine, machine.assemble(mass=1.0, level=VELOCITY))
    sizes = machine.sizes()
    pace = (abs(system.v).max(axis=1) / sizes).max()
    # 1/s: what is left of the velocities of a model that stands still.
    tremor = 1e-8 + 1e-6 * np.sqrt(np.linalg.norm(system.gravity) / sizes.max())
    broken = misses > (1e-2 * pace + tremor if quiet else 1e-6 * pace)
    if broken.any():
        _check_rates(machine, misses.max())
        checks.warn(
            f"The starting velocities break {_owners(machine, broken)}. They were projected onto "
            "the constraints, as by an impulse."
        )


def _check_rates(machine: Machine, before: float) -> None:
    """Refuse drives whose speeds no motion can satisfy."""
    system, moving = machine.system, machine.coordinates[:, None]
    given, force = system.v.copy(), machine.assemble(mass=1.0, level=VELOCITY)
    for _ in range(20):
        machine.factor()
        system.v += machine.solve(force * ~moving) * moving
        misses = _misses(machine, force := machine.assemble(mass=1.0, level=VELOCITY))
        if misses.max() < 1e-3 * before:
            system.v[:] = given
            return
    raise ModelError(
        f"The constraints of {_owners(machine, ~(misses < 1e-3 * misses.max()))} contradict each "
        "other: no motion has the speeds that drive them. Check their signals, or remove one."
    )
