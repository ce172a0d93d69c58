"""Attachments at the nodes of a line."""

import operator
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.base import Attachment
from femrigid.components.context import BuildContext
from femrigid.engine.builder import Site


class LineNode(Attachment):
    index: int
    _call = "node"

    def __init__(self, line: Any, index: int) -> None:
        try:
            self._owner, self.index = line, operator.index(index)
        except TypeError:
            what = f"{line.label}: {self._call}"
            raise checks.refuse(what, index, "Give a whole number.") from None
        if line._length is not None or line.segment_length is None:
            self._node(line._length or 0.0)

    def __repr__(self) -> str:
        return f"{self._owner!r}.{self._call}({self.index})"

    def _node(self, length: float) -> int:
        """Its number from the start, in a line of this length in m."""
        if self._owner.sheaves:
            if self.index not in (0, -1):
                remedy = "Over sheaves, only the ends are fixed in the rope: give 0 or -1."
                raise checks.refuse(f"{self._owner.label}: node", self.index, remedy)
            return self.index
        segments = self._owner._count(length)
        if not -segments - 1 <= self.index <= segments:
            remedy = f"Give 0 to {segments}, or count back from -1."
            raise checks.refuse(f"{self._owner.label}: node", self.index, remedy)
        return self.index % (segments + 1)

    def _site(self, context: BuildContext) -> Site:
        parts = context.parts(self._owner)
        index = self._node(parts.length)
        if parts.winch and index >= 0:
            if index == 0:
                return Site(parts.winch.mount)
            index += len(parts.rests) - self._owner._count(parts.length)
            parts.winch.keep_out(index, context.builder.owner)
        return Site(int(parts.nodes[index]))

    def _described(self, context: BuildContext) -> np.ndarray:
        length, points = self._owner._shape(context, self._owner._described_ends(context))
        return points[self._node(length)] + context.builder.reference[0, :3]


class Junction(LineNode):
    _call = "junction"

    def _node(self, length: float) -> int:
        counts = self._owner._divide(length).counts
        if not 0 <= self.index < len(counts) - 1:
            remedy = (
                f"Its {len(counts)} sections have the junctions 0 to {len(counts) - 2}."
                if len(counts) > 1
                else "It has one section, and so no junction. Use node(i)."
            )
            raise checks.refuse(f"{self._owner.label}: junction", self.index, remedy)
        return sum(counts[: self.index + 1])
