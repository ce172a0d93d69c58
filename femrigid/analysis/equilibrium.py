"""The state in which a model stays still."""

from contextlib import suppress
from functools import partial

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid.analysis.continuation import Continuation
from femrigid.analysis.load_stepping import raise_torques, torque_rows
from femrigid.analysis.setup import prepare, state_of
from femrigid.analysis.vibration import has_follower_loads, lowest_modes
from femrigid.components.context import BuildContext, Regime
from femrigid.components.model import Model
from femrigid.components.rods.mixed import MixedRods
from femrigid.components.rods.rods import Rod
from femrigid.components.sheaves.sheave import Sheave
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import POINT
from femrigid.engine.statics import Escape, StaticSolver
from femrigid.errors import ModelError, SolverError
from femrigid.results.state import State

_MODES_CHECKED = 10  # for flutter
_SAME_PLACE = 1e-3  # in each component's size


def equilibrium(model: Model, *, friction: bool = True) -> State:
    """A stable equilibrium at t = 0, found from the model's start, which may be a poor guess.

    Signals are held at their first values, speed-driven winches are locked up to their
    `max_tension`, a current acts and waves do not. The state's `residual` is the largest
    unbalanced force, as a fraction of the largest force in the model.

    Parameters
    ----------
    friction : lay the model in its starting shape and load it slowly, so that what friction can
        hold stays. If False, friction is left out wherever an equilibrium exists without it.

    Raises
    ------
    SolverError : if there is none. It names the component that will not stay.
    """
    context, residual = at_equilibrium(model, friction, "equilibrium")
    state = state_of(context, residual=residual)
    if has_follower_loads(model) and context.assembled.dofs.any():
        with suppress(SolverError):
            lowest_modes(context, _MODES_CHECKED)
    return state


def at_equilibrium(
    model: Model, friction: bool, caller: str, known: State | None = None
) -> tuple[BuildContext, float]:
    """The model's context at equilibrium, and the residual. A `known` one is only checked."""
    checks.instance(Model, "a Model")(model, "model")
    checks.instance(bool | np.bool_, "True or False")(friction, f"{caller}: friction")
    rough = any(component._has_friction for component in model)
    if known is not None:
        checks.instance(State, "a State, such as equilibrium(model)")(known, f"{caller}: state")
        return _confirm(model, "rest with friction" if rough else "rest", known, caller)
    if not rough:
        return settled(model, "rest")
    if not friction:
        with suppress(SolverError):
            return settled(model, "rest")
    return settled(model, "rest with friction")


def _confirm(model: Model, regime: Regime, known: State, caller: str) -> tuple[BuildContext, float]:
    """A state lacks the forces of constraints, so the solver must go on from it."""
    context, residual = settled(model, regime, known)
    assembled, ranges = context.assembled, context.builder.ranges
    moves = abs(assembled.system.q - np.vstack([nodes.q for nodes in ranges])).max(axis=1)
    moves *= assembled.dofs[:, 0] / assembled.sizes()
    if moves.max() > _SAME_PLACE:
        raise ModelError(
            f"{caller}: state is no equilibrium of this model: {assembled.owner(moves.argmax())} "
            "would move on from it. Give equilibrium(model), or leave it out."
        )
    return context, residual


def settled(model: Model, regime: Regime, start: State | None = None) -> tuple[BuildContext, float]:
    """As `at_equilibrium`. A `start` is taken to be near it."""
    continuation = Continuation()
    context = prepare(model, start, regime, continuation.install)
    assembled = context.assembled
    if not assembled.coordinates.any():
        return context, 0.0
    with announcing(), np.errstate(all="ignore"):
        solver = StaticSolver(assembled, MixedRods(assembled) if context.all(Rod) else None)
        try:
            found = start is not None and solver.attempt(partial(solver.run, 30))
            found = found or _find_in_steps(solver, continuation) or _find(solver, continuation)
            while found and (_slip_brakes(assembled, continuation) or _revise(context)):
                # Rope that was held fast on a sheave at first may now slide far.
                slides = any(sheave.friction for sheave, _ in context.all(Sheave))
                found = _find(solver, continuation, approach=slides)
        except Escape:
            node = int(abs(assembled.system.q - solver.start).max(axis=1).argmax())
            raise SolverError(
                f"There is no equilibrium: nothing holds {_mover(solver, node)} against the forces "
                "on it. Attach it, or balance them."
            ) from None
        continuation.remove()
        assembled.assemble()
        imbalance = np.nan_to_num(solver.imbalance(), nan=1.0)
    if not found:
        raise SolverError(
            f"No equilibrium was found: the forces on {assembled.owner(int(imbalance.argmax()))} "
            f"stay out of balance, by {imbalance.max():.2g} of the largest force. Check that "
            "something resists every load on it."
        )
    if assembled.system.loops:
        _note_locking(solver)
    return context, float(imbalance.max())


def _note_locking(solver: StaticSolver) -> None:
    """Rigid parts in a straight line carry a load across it only with an infinite force."""
    assembled, system = solver.assembled, solver.assembled.system
    forces = abs(assembled.assemble()).max(axis=1) * (assembled.kinds == POINT)
    multipliers, system.a[system.multipliers] = system.a[system.multipliers], 0.0
    loads = (abs(assembled.assemble()).max(axis=1) / solver.arms)[assembled.coordinates].sum()
    system.a[system.multipliers] = multipliers
    dependents = system.dependents[:, 0]
    if forces.max() > 1e4 * max(loads, solver.weight):
        checks.warn(
            f"{assembled.owner(dependents[forces[dependents].argmax()])} carries "
            f"{forces.max():.3g} N, though all loads together are {loads:.3g} N. Rigid parts that "
            "are pulled straight have no finite answer: give them some slack, or use a Tether or "
            "a Spring."
        )


def _revise(context: BuildContext) -> bool:
    return sum(revise(context.assembled) for revise in context.at_rest) > 0


def _slip_brakes(assembled: AssembledSystem, continuation: Continuation) -> bool:
    assembled.assemble()
    return sum(winch.slip_at_rest(assembled) for winch in continuation.winches) > 0


def _find_in_steps(solver: StaticSolver, continuation: Continuation) -> bool:
    if not len(rows := torque_rows(solver.assembled)):
        return False
    unloaded = partial(_find, solver, continuation)
    if not solver.attempt(partial(raise_torques, solver, rows, unloaded)):
        return False

    def buckle() -> bool:
        """On a hinge a torque has a potential after all, and the path may have passed a
        bifurcation."""
        rng = np.random.default_rng(0)
        if not continuation.perturb(solver, rng):
            return False
        arrived = solver.run(100) or solver.run_without_line_search(100) or solver.run(300)
        return arrived and not continuation.perturb(solver, rng)

    solver.attempt(buckle)
    return True


def _find(solver: StaticSolver, continuation: Continuation, approach: bool = True) -> bool:
    if solver.assembled.system.nonsmooth:
        # Only motion in time is sure to stop at an obstacle.
        continuation.relax(solver, 400)
        solver.stride = 1e-3
    elif approach:
        continuation.approach(solver)
    rng = np.random.default_rng(0)
    for _ in range(6):
        if not _converge(solver, continuation):
            return False
        if not continuation.perturb(solver, rng):
            return True
    found = _converge(solver, continuation)
    checks.warn("The equilibrium may be unstable: a small disturbance could grow.")
    return found


def _converge(solver: StaticSolver, continuation: Continuation) -> bool:
    if not _balance(solver, continuation):
        return False
    if not solver.assembled.system.loops:
        return True
    solver.unstress(continuation.links)
    return _balance(solver, continuation)


def _balance(solver: StaticSolver, continuation: Continuation) -> bool:
    if solver.run(100) or solver.run_without_line_search(200):
        return True
    continuation.relax(solver, 200, work=3e7)
    if solver.assembled.system.nonsmooth and solver.run_without_line_search(50, descent=False):
        return True
    return solver.run(600)


def _mover(solver: StaticSolver, node: int) -> str:
    """What carries a node that has run off."""
    sites = solver.assembled.builder.sites
    return solver.assembled.owner(sites[node].point if node in sites else node)
