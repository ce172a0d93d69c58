"""Add the elements of the spans and the wraps, and fill their tables. See `kernels` for those."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from femrigid.components.lines.kernels import BEND
from femrigid.components.sheaves import kernels
from femrigid.components.sheaves.rope import (
    BEHIND,
    CENTRE,
    COUNT,
    FIRST,
    MEETS,
    NODE,
    TURN,
    OfRope,
    Rope,
)
from femrigid.engine.builder import Instances, SystemBuilder
from femrigid.engine.system import GROUND, UPRIGHT, Element


class Layout:
    """The points and the grooves that the laws take for the nodes of one line."""

    def __init__(self, builder: SystemBuilder, rope: Rope) -> None:
        self._builder, self._rope = builder, rope
        radii, sheaves, count = rope.radii, rope.sheaves, len(rope.kept)
        inverse = (radii > 0) / (radii + (radii == 0))
        self._grooves = np.column_stack([radii, inverse, rope.planes[..., :3].reshape(-1, 6)])
        self._ends = ends = sheaves[:, MEETS, None] + (0, 1)
        # By node: a point and a rotation; and a groove, with whether it is one.
        self._frames, self._on = np.full((count, 2), UPRIGHT), np.zeros((count, 10))
        self._frames[:, 0] = np.arange(count) + rope.first
        self._frames[ends] = sheaves[:, None, [CENTRE, TURN]]
        self._on[ends, :8], self._on[ends, 8] = self._grooves[:, None], radii[:, None] > 0

    def add_spans(self, aims: np.ndarray) -> None:
        """`aims` are those of `route.Route`."""
        rope, spans = self._rope, self._rope.spans
        span = np.repeat(np.arange(len(spans)), spans[:, COUNT])
        index = np.arange(len(span)) + span
        place = index - spans[span, FIRST]
        nexts = np.where(place + 1 < spans[span, COUNT], rope.first + index + 1, GROUND)
        rows = np.column_stack([rope.first + index, nexts, spans[span, BEHIND:], span, place])
        rows = rows[place > 0]
        self._builder.add(kernels.LOADS, rows[:, :4], signals=rows[:, 4:], batch=OfRope(rope=rope))

        self._on[self._ends, 9], pairs = aims == 1, index[:, None] + (0, 1)
        tangent = self._on[pairs, 0].any(axis=1)
        rope.running = self._add_chords(kernels.RUNNING_SEGMENT, span[~tangent], pairs[~tangent])
        rope.tangent = self._add_chords(kernels.TANGENT_SEGMENT, span[tangent], pairs[tangent])
        if aims.max() > 1:
            j, side = np.nonzero(aims > 1)
            last = self._ends[j, side] + side * aims[j, side]
            pairs = np.column_stack([last - aims[j, side], last])
            self._add_chords(kernels.TANGENCY, j + side, pairs, side[:, None] == (1, 0))

    def add_wraps(self, inertias: list[float], guarded: np.ndarray) -> Instances:
        """For the sheaves that have a radius. Returns their guards."""
        rope, add, wide = self._rope, self._builder.add, self._rope.radii > 0
        stops = self._frames[[0, *self._ends[:, 0], -1], 0]
        fars = np.where(guarded, np.column_stack([stops[:-2], stops[2:]]), GROUND)
        rows = np.hstack([rope.sheaves[:, [CENTRE, TURN, NODE]], fars])[wide]
        own, loads = np.column_stack([self._grooves, inertias, guarded])[wide], np.flatnonzero(wide)
        loads = len(self._frames) + loads[:, None]
        add(kernels.WRAP, rows[:, :3], own[:, :9], loads, batch=OfRope(rope=rope))
        return add(kernels.GUARD, rows, np.delete(own, 8, axis=1), batch=OfRope(rope=rope))

    def add_bending(self, nodes: np.ndarray, rests: np.ndarray) -> None:
        rope = self._rope
        for (first, count), least in zip(rope.spans[:, [FIRST, COUNT]], rope.least, strict=True):
            if count > 1:
                corners = sliding_window_view(nodes[first : first + count + 1], 3)
                pairs = sliding_window_view(rests[first : first + count], 2)
                self._builder.add(BEND, corners, [rope.ei, least / count], pairs)

    def _add_chords(
        self, element: Element, span: np.ndarray, pairs: np.ndarray, holds: Any = None
    ) -> OfRope:
        """Between pairs of the line's nodes, each within a span."""
        rope, batch = self._rope, OfRope(rope=self._rope)
        if not len(pairs):
            return batch
        spans, points = rope.spans[span], self._frames[pairs]
        fractions = (pairs - spans[:, FIRST, None]) / spans[:, COUNT, None]
        share = (pairs[:, 1] - pairs[:, 0]) / spans[:, COUNT]
        factors = rope.factors[span, :, :2].reshape(-1, 4)
        parameters = [rope.origin * (span == 0), factors, fractions, share]
        if element is kernels.RUNNING_SEGMENT:
            points = points[..., 0]
        else:
            grooves = self._on[pairs]
            if holds is not None:
                grooves[..., 9] = holds
            parameters.append(grooves.reshape(-1, 20))
        rows = np.hstack([points.reshape(len(pairs), -1), spans[:, BEHIND:]])
        self._builder.add(element, rows, np.column_stack(parameters), pairs, batch=batch)
        return batch
