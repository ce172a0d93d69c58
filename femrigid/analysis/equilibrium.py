"""The state in which a model stays still."""

import numpy as np

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid.analysis.continuation import Softening
from femrigid.analysis.setup import prepare, state_of
from femrigid.components.context import Regime, Scene
from femrigid.components.joints.kernels import ROD
from femrigid.components.lines.kernels import LINK
from femrigid.components.model import Model
from femrigid.engine.builder import POINT
from femrigid.engine.statics import Escape, Search
from femrigid.errors import SolverError
from femrigid.results.state import State


def equilibrium(model: Model) -> State:
    """A stable equilibrium at t = 0, found from the model's start, which may be a poor guess.

    Signals are held at their first values, speed-driven winches are locked, a current acts and
    waves do not. Friction is left out wherever an equilibrium exists without it. The state's
    `residual` is the largest unbalanced force, as a share of the largest force in the model.

    Raises
    ------
    SolverError : if there is none. It names the component that will not stay.
    """
    scene, residual = settled(model)
    return state_of(scene, residual=residual)


def settled(model: Model) -> tuple[Scene, float]:
    """The model's scene at equilibrium, and the residual."""
    try:
        return _settle(model, "rest")
    except SolverError:
        if not any(getattr(component, "friction", 0) for component in model):
            raise
    return _settle(model, "rest with friction")


def _settle(model: Model, regime: Regime) -> tuple[Scene, float]:
    softening = Softening()
    scene = prepare(model, regime=regime, extend=softening.install)
    machine = scene.machine
    if not machine.coordinates.any():
        return scene, 0.0
    with announcing(), np.errstate(all="ignore"):
        batches = scene.layout.batches.items()
        search = Search(machine, [batch for batch, (kind, _) in batches if kind in (LINK, ROD)])
        try:
            found = _find(search, softening)
        except Escape:
            node = int(abs(machine.system.q - search.start).max(axis=1).argmax())
            raise SolverError(
                f"There is no equilibrium: nothing holds {_mover(search, node)} against the forces "
                "on it. Attach it, or balance them."
            ) from None
        softening.remove()
        machine.assemble()
        imbalance = np.nan_to_num(search.imbalance(), nan=1.0)
    if not found:
        raise SolverError(
            f"No equilibrium was found: the forces on {machine.owner(int(imbalance.argmax()))} "
            f"stay out of balance, by {imbalance.max():.2g} of the largest force. Check that "
            "something resists every load on it."
        )
    if machine.system.loops:
        _note_locking(search)
    return scene, float(imbalance.max())


def _note_locking(search: Search) -> None:
    """Rigid parts in a straight line carry a load across it only with an infinite force."""
    machine, system = search.machine, search.machine.system
    forces = abs(machine.assemble()).max(axis=1) * (machine.kinds == POINT)
    held, system.a[system.multipliers] = system.a[system.multipliers], 0.0
    loads = (abs(machine.assemble()).max(axis=1) / search.arms)[machine.coordinates].sum()
    system.a[system.multipliers] = held
    followers = system.followers[:, 0]
    if forces.max() > 1e4 * max(loads, search.weight):
        checks.warn(
            f"{machine.owner(followers[forces[followers].argmax()])} carries {forces.max():.3g} N, "
            f"though all loads together are {loads:.3g} N. Rigid parts that are pulled straight "
            "have no finite answer: give them some slack, or use a Tether or a Spring."
        )


def _find(search: Search, softening: Softening) -> bool:
    if len(search.machine.system.checks):
        # Only motion in time is sure to stop at an obstacle.
        softening.relax(search, 400)
        search.stride = 1e-3
    else:
        softening.approach(search)
    rng = np.random.default_rng(0)
    for _ in range(6):
        if not _converge(search, softening):
            return False
        if not search.topple(rng):
            return True
    found = _converge(search, softening)
    checks.warn("The equilibrium may be unstable: a small disturbance could grow.")
    return found


def _converge(search: Search, softening: Softening) -> bool:
    if not _balance(search, softening):
        return False
    if not search.machine.system.loops:
        return True
    search.unstress(softening.links)
    return _balance(search, softening)


def _balance(search: Search, softening: Softening) -> bool:
    if search.run(100) or search.dash(200):
        return True
    softening.relax(search, 200, work=3e7)
    return search.run(600)


def _mover(search: Search, node: int) -> str:
    """What carries a node that has run off."""
    sites = search.machine.layout.sites
    return search.machine.owner(sites[node].point if node in sites else node)
