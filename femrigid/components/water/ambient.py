"""A model's water as one build sees it, for the water's own elements and for other features."""

from functools import cached_property
from typing import Any

import numpy as np

from femrigid.components.context import BuildContext
from femrigid.components.signals.signals import Table
from femrigid.components.water.current import Current
from femrigid.components.water.dispersion import SeaState
from femrigid.components.water.wave_kinematics import Sea


class Ambient:
    """SI units and world axes. `waves` has no rows at rest, and phases at the world's origin.

    `sea` and `current` are for kernels, and measure from the system's reference. The first
    component with a place may move that, so ask for them only once one is built.
    """

    def __init__(self, context: BuildContext, water: Any, state: SeaState) -> None:
        self._context, self._water, self._state = context, water, state
        self.density, self.surface, self.depth = water.density, water.surface, state.depth
        self.waves, self.ramps = state.waves, state.ramps

    @cached_property
    def sea(self) -> Sea:
        state, waves = self._state, self.waves.copy()
        waves[:, 4] += waves[:, 1:3] @ self._context.builder.reference[0, :2]
        return Sea.of(waves, self.ramps, self.depth, state.current, state.superposed)

    @cached_property
    def current(self) -> Current:
        context, given = self._context, self._water.current
        heights, profile, signals = np.zeros(1), np.zeros((1, 4)), (0.0, 0.0, 0.0)
        if isinstance(given, Table):
            heights, profile = given.times, np.pad(given.values, ((0, 0), (0, 1)))
        elif isinstance(given, tuple):
            signals = given
        else:
            profile[0, :3] = given
        current = Current(heights=heights - context.builder.reference[0, 2], profile=profile)
        scale = self._water.current_scale
        with context.builder.owned_by(context.label(self._water)):
            if context.regime == "motion" and not all(type(x) is float for x in (*signals, scale)):
                rows = context.signals(signals, "current")
                current.signals = rows + context.signals([scale], "current_scale")
            else:
                profile[:, :3] += context.sample(signals, "current")[0]
                current.profile = profile * context.sample([scale], "current_scale")[0]
        return current


def ambient(context: BuildContext) -> Ambient | None:
    """That of the model's water, if it has any. This builds no component."""
    water = next((part for part in context.model if getattr(part, "_is_water", False)), None)
    return water and context.shared(Ambient, lambda: water._ambient(context))


def bodies_with(context: BuildContext, method: str) -> set[Any]:
    """The bodies that any component gives from this method.

    A component's `_diffracting` bodies have their wave forces and added mass from it, and keep only
    their drag and their buoyancy in still water. Its `_wetted` ones feel the water through it.
    """
    return {body for part in context.model for body in getattr(part, method, tuple)()}
