"""STL, as text or binary."""

import re

import numpy as np

from femrigid.mesh.contents import Contents
from femrigid.mesh.source import CUT_OFF, Source, finite

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
_ALL_BUT_COORDINATES = re.compile(rb"(?im)^[ \t]*(?:vertex(?=\s)|.*)")


def read(source: Source) -> Contents:
    # Binary files may start with "solid" too, but their count of facets holds a zero byte.
    points = _binary(source) if b"\0" in source.data[:134] else _text(source)
    triangles = np.arange(len(points)).reshape(-1, 3)
    return Contents(points, polygons=[triangles] if len(points) else [])


def _binary(source: Source) -> np.ndarray:
    source.order, source.at = "<", 80
    promised = source.number("u4")
    present = (len(source.data) - source.at) // _FACET.itemsize
    # Programs that stream their facets leave the count at zero.
    if promised > present or (
        promised and source.data[84 + 50 * promised :].strip(b"\0 \r\n")[49:]
    ):
        raise source.error(
            f"the header promises {promised} facets, but {present} follow. {CUT_OFF}"
        )
    points = source.records(promised or present, _FACET)["corners"].reshape(-1, 3).astype(float)
    return finite(points, lambda row, cause: source.error(cause, 84 + row // 3 * _FACET.itemsize))


def _text(source: Source) -> np.ndarray:
    text = source.data.lower()
    if b"facet" not in text:
        raise source.error("there are no facets, so this is no STL solid. Export the part again.")
    if not re.search(rb"end\s*solid", text[max(text.rfind(b"endfacet"), text.rfind(b"vertex ")) :]):
        raise source.error(f"there is no closing 'endsolid'. {CUT_OFF}", len(text) - 1)
    table = source.table(0, len(text), float, lambda lines: _ALL_BUT_COORDINATES.sub(b"", lines))
    facets = len(re.findall(rb"\n\s*endloop", text))
    if len(table) != 3 * facets:
        raise source.error(f"{facets} facets have {len(table)} vertices, not 3 each. {CUT_OFF}")
    return finite(table.columns(3), table.blame)
