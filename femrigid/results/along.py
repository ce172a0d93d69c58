"""Which fields of a line run along it, and where their entries lie."""

import numpy as np

from femrigid.results import series
from femrigid.results.derived import rest_lengths
from femrigid.results.state import Record


def axis(record: Record, field: str) -> str | None:
    """ "node" or "segment", if that is the axis after the frames."""
    if record.kind not in ("line", "strut") or "nodes" not in record.fields:
        return None
    shape, nodes = record._series(field).shape[1:], record.fields["nodes"].shape[1]
    if len(shape) != 1 + bool(record.info(field).axes):
        return None
    return {nodes: "node", nodes - 1: "segment"}.get(shape[0])


def distance(record: Record, field: str) -> np.ndarray | None:
    """Unstretched m from a line's start to each node or segment's middle, when it is longest."""
    if record.kind != "line" or not (kind := axis(record, field)):
        return None
    fields, frame, longest = record.fields, 0, -np.inf
    for frames, lengths in series.pieces(fields["length"]) if "stowed" in fields else ():
        if lengths.max() > longest:
            frame, longest = frames.start + int(lengths.argmax()), lengths.max()
    rests = rest_lengths(
        lambda x: fields[x][frame] if x in fields else None, fields["nodes"][frame]
    )
    nodes = np.append(0, np.cumsum(rests))
    return nodes if kind == "node" else nodes[1:] - rests / 2
