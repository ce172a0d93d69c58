"""The segments of a tether, by the law of each section's cable, and the bending between them."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from femrigid import _checks as checks
from femrigid.components.context import BuildContext
from femrigid.components.lines import shapes
from femrigid.components.lines.cable import Cable
from femrigid.components.lines.kernels import BEND, SEGMENT, axial_law, is_undamped
from femrigid.components.lines.nonlinear import TABLE_SEGMENT, VISCOELASTIC_SEGMENT, TableBatch
from femrigid.components.lines.parts import LineParts, pairs_of
from femrigid.components.lines.sections import Division, in_series
from femrigid.engine.builder import Instances
from femrigid.engine.frames import Frames

# What the errors of a creep state are judged by: a strain of 1e-8 at the default tolerance.
_CREEP_SCALE = 10.0


def add_springs(
    context: BuildContext, line: Any, nodes: np.ndarray, division: Division
) -> list[Instances]:
    """One batch of rows for each section."""
    found = []
    for cable, span, rest in division:
        own = nodes[span.start : span.stop + 1]
        parameters = rest, cable.mass_per_length * rest, *axial_law(cable, rest)
        if cable._table is not None:
            segments = _add_table(context, cable, own, parameters)
        elif cable.dynamic_ea:
            stored = getattr(context.records.get(line), "creep_strain", None)
            if stored is not None:
                stored = context.start(line, "creep_strain", np.zeros(len(nodes) - 1))[span]
            segments = _add_viscoelastic(context, cable, own, parameters, stored)
        else:
            segments = context.builder.add(SEGMENT, pairs_of(own), parameters, monitored=own)
        segments.undamped = is_undamped(cable.ea, cable.axial_damping, cable.mass_per_length, rest)
        found.append(segments)
    return found


def creep_strain(parts: LineParts, division: Division, frames: Frames) -> np.ndarray:
    """`(frames, segments)`; zero in an elastic section."""
    sections = zip(parts.segments, division.cables, strict=True)
    return np.hstack([frames.output(x)[..., -1] * bool(cable.dynamic_ea) for x, cable in sections])


def add_bending(context: BuildContext, parts: LineParts, division: Division) -> None:
    """The moment acts at each inner node, so the ends stay pinned."""
    if len(parts.rests) < 2 or not any(cable.ei for cable in division.cables):
        return
    lengths = division.rests
    ei = in_series(lengths, division.each(lambda cable, _: float(cable.ei)))
    parameters = np.column_stack([ei, np.minimum(lengths[:-1], lengths[1:])])
    corners, rests = sliding_window_view(parts.nodes, 3), sliding_window_view(parts.rests, 2)
    if (stiff := ei > 0).any():
        context.builder.add(BEND, corners[stiff], parameters[stiff], rests[stiff])


def _add_table(
    context: BuildContext, cable: Cable, nodes: np.ndarray, parameters: tuple[float, ...]
) -> Instances:
    assert cable._table is not None
    strains, tensions = cable._table.T
    slopes = np.diff(tensions) / np.diff(strains)
    works = np.append(0, np.cumsum(np.diff(strains) * (tensions[:-1] + tensions[1:]) / 2))
    reach = tensions[:-1] / slopes
    pieces = np.column_stack([slopes, strains[:-1] - reach, works[:-1] - reach * tensions[:-1] / 2])
    batch = TableBatch(starts=[-math.inf, *strains[1:-1], math.inf], pieces=pieces)
    rows = [*parameters, *pieces[0], 0]
    segments = context.builder.add(
        TABLE_SEGMENT, pairs_of(nodes), rows, monitored=nodes, batch=batch
    )

    look = partial(_note_beyond_table, context, context.builder.owner, cable, segments)
    context.watchers.append(lambda _, peaks: look(peaks))
    context.at_rest.append(lambda assembled: look(assembled.outputs))
    return segments


def _note_beyond_table(
    context: BuildContext, label: str, cable: Cable, segments: Instances, outputs: np.ndarray
) -> bool:
    assert cable._table is not None
    strain, last = outputs[segments.outputs][1 :: segments.width].max(), cable._table[-1, 0]
    noted = context.shared(_note_beyond_table, set)
    if strain > last * (1 + 1e-6) and cable not in noted:
        noted.add(cable)
        checks.warn(
            f"{label} reaches a strain of {strain:.4g}, but the table of its cable ends at "
            f"{last:g}. The last slope goes on from there. Add rows, if the line can bear that."
        )
    return False


def _add_viscoelastic(
    context: BuildContext,
    cable: Cable,
    nodes: np.ndarray,
    parameters: tuple[float, ...],
    creep: np.ndarray | None,
) -> Instances:
    """`creep` is the slow pair's strain at the start. Without it, that pair starts relaxed."""
    builder, ratio, slope = context.builder, cable.dynamic_ea / cable.ea, cable.dynamic_ea_slope
    if creep is None:
        relaxed = shapes.chords(builder.starts(nodes)[0]) / parameters[0] - 1
        relaxed = relaxed.clip(-parameters[4] / cable.ea)
    else:
        # The root of creep = x (1 - 1 / (ratio + slope x)).
        gain = slope * creep.clip(0)
        linear = ratio - 1 - gain
        relaxed = 2 * ratio * creep / (linear + np.sqrt(linear**2 + 4 * ratio * gain))
    states = builder.states(relaxed[:, None], scale=_CREEP_SCALE)
    weight, rate = (
        1 / (1 + cable.axial_damping / cable.creep_damping),
        cable.ea / cable.creep_damping,
    )
    # At rest it relaxes, however slowly it creeps.
    law = ratio, slope, *((1.0, 1.0) if builder.static else (weight, rate))
    rows = np.column_stack([pairs_of(nodes), states])
    return builder.add(VISCOELASTIC_SEGMENT, rows, (*parameters, *law), monitored=nodes)
