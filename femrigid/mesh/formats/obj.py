"""Wavefront OBJ: vertices and polygons. Normals, textures and groups play no part."""

import re

import numpy as np

from femrigid.mesh.arrays import groups, windows
from femrigid.mesh.contents import Contents
from femrigid.mesh.numbering import require_known, through
from femrigid.mesh.source import CUT_OFF, Source, finite

_ALL_BUT_VERTICES = re.compile(rb"(?m)^[ \t]*(?:v(?=[ \t])|.*)|#.*")
_ALL_BUT_FACES = re.compile(rb"(?m)^[ \t]*(?:f(?=[ \t])|.*)|#.*|/\S*")
_CONTINUED = re.compile(rb"(?m)^[ \t]*[vf][ \t](?:.*\\[ \t]*\n)+.*")


def read(source: Source) -> Contents:
    if b"\\" in source.data:
        source.data = _CONTINUED.sub(_on_one_line, source.data)
    if b"surf" in source.data and (curved := re.search(rb"(?m)^[ \t]*surf[ \t]", source.data)):
        raise source.error("free-form surfaces are not supported. Export polygons.", curved.start())
    end = len(source.data)
    vertices = source.table(0, end, float, lambda lines: _ALL_BUT_VERTICES.sub(b"", lines))
    faces = source.table(0, end, np.int64, lambda lines: _ALL_BUT_FACES.sub(b"", lines))
    contents = Contents(finite(vertices.columns(3), vertices.blame))
    so_far, starts = np.searchsorted(vertices.lines, faces.lines), faces.starts
    for sides, rows in groups(faces.lengths):
        blame = through(rows, faces.blame)
        if sides < 3:
            raise blame(0, f"a face has {sides} corners, but needs at least 3. {CUT_OFF}")
        ids = windows(faces.values, starts[rows], sides)
        indices = np.where(ids < 0, so_far[rows, None] + ids, ids - 1)
        require_known(ids, (indices >= 0) & (indices < len(vertices)), blame)
        contents.polygons.append(indices)
    return contents


def _on_one_line(match: re.Match[bytes]) -> bytes:
    """Join continued lines, and keep the numbers of the lines after them."""
    return match[0].replace(b"\\", b" ").replace(b"\n", b" ") + b"\n" * match[0].count(b"\n")
