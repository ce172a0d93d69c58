"""Coulomb friction that sticks and slips, for floors and contacts.

A touching point has a *friction state*: its friction force as a fraction of the most that it can
carry. While it sticks, the friction state grows with the slip, as a stiff spring beside a damper.
It is cut back to a length of one when the point slides.
"""

import math
from typing import Any

from femrigid._numba.jit import inline
from femrigid._numba.simd import Mat, Vec, dot, eye, norm, outer
from femrigid.engine.system import System

# Friction is left out, follows the slip since the start of a static solution, or is in motion.
NO_FRICTION, AT_REST, IN_MOTION = 0, 1, 2
MODES = {"rest": NO_FRICTION, "rest with friction": AT_REST, "motion": IN_MOTION}

_STICK = 5e-5  # m: the slip that the spring takes up
_DAMPER = 4e-3  # s: about critical for a thing that is pressed on by its own weight


def with_friction(batch: Any) -> str:
    """For `Element.implicit_only`."""
    return "friction" if batch.friction else ""


@inline
def lag(system: System) -> float:
    """The time in s over which the spring takes up the present velocity.

    The slip since the start of the step would still point ahead when a long step has already
    turned the motion back. This is most of the step, and the same in each of its stages, so that
    one tangent serves them all.
    """
    return max(4.0 * system.damping_weight, 0.9 * system.step) if system.step > 0.0 else 0.0


@inline
def trial_state(
    system: System, mode: int, state: Vec, slip: Vec, velocity: Vec
) -> tuple[Vec, float]:
    """The friction state if the point were to stick, and the weight of a further motion in the
    tangent."""
    if mode == AT_REST and system.step == 0.0:
        return state + slip * (1.0 / _STICK), system.stiffness_weight / _STICK
    gain = (lag(system) + _DAMPER) / _STICK
    return state + gain * velocity, gain * system.damping_weight


@inline
def limited(trial: Vec) -> Vec:
    squared = dot(trial, trial)
    return trial * (1.0 / math.sqrt(squared)) if squared > 1.0 else trial


@inline
def next_state(system: System, state: Vec, last_trial: Vec, velocity: Vec) -> Vec:
    """The spring's part of the friction state after an accepted step, or a static solution."""
    if system.step == 0.0:
        return (1.0 - 1e-9) * limited(last_trial)
    return limited(state + (lag(system) / _STICK) * velocity)


@inline
def state_derivative(trial: Vec, last_trial: Vec, last_guess: Vec) -> tuple[Mat, Vec]:
    """The derivative of `limited`, and the friction state that the last tangent foresaw.

    With the plain derivative, Newton's method jumps to and fro across the narrow zone of sticking.
    This is the primal-dual derivative of Chan, Golub and Mulet, which equals it at convergence.
    """
    size, last = norm(trial), norm(last_trial)
    guess = trial
    if last > 1.0:
        guess = (trial - last_guess * (dot(last_trial, trial) / last - last)) * (1.0 / last)
    guess = limited(guess)
    if size <= 1.0:
        return eye(1.0), guess
    return (eye(1.0) - outer(guess, trial * (1.0 / size))) * (1.0 / size), guess
