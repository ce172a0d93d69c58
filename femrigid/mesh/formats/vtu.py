"""VTK's XML unstructured grids, in any number of pieces or files."""

import base64
import lzma
import re
import zlib
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

import lz4.block
import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.markup import parse_xml
from femrigid.mesh.formats.vtk_cells import add_cells
from femrigid.mesh.source import CUT_OFF, MOST_BYTES, Source, finite, parsed

_APPENDED = re.compile(rb"<AppendedData([^>]*)>\s*_")


def _streamed(unpacker: Any, packed: memoryview, most: int) -> bytes:
    block = unpacker.decompress(packed, most + 1)
    if not unpacker.eof:
        raise EOFError("a packed block is incomplete")
    return bytes(block)


# Each unpacks a block to at most so many bytes.
_UNPACKERS: dict[str, Callable[[memoryview, int], bytes]] = {
    "vtkZLibDataCompressor": lambda *block: _streamed(zlib.decompressobj(), *block),
    "vtkLZMADataCompressor": lambda *block: _streamed(lzma.LZMADecompressor(), *block),
    # LZ4 allocates what it is told, and packs no tighter than 255 to 1.
    "vtkLZ4DataCompressor": lambda packed, most: lz4.block.decompress(
        packed, min(most, 255 * len(packed))
    ),
}


def read(source: Source) -> Contents:
    files = [_File(source)]
    if parts := files[0].root.findall("PUnstructuredGrid/Piece"):
        files = [_File(Source(source.beside(part.get("Source", "")))) for part in parts]
    pieces = [(file, piece) for file in files for piece in file.pieces()]
    contents = Contents()
    arrays = [found for file, piece in pieces if (found := file.add(piece, contents)) is not None]
    shared = [name for name in (arrays or [{}])[0] if all(name in found for found in arrays)]
    contents.add_cell_arrays({name: np.concatenate([a[name] for a in arrays]) for name in shared})
    if len(pieces) > 1:
        contents.weld()
    return contents


class _File:
    def __init__(self, source: Source) -> None:
        self.source, text = source.require_content(), source.data
        self.appended, self.raw = b"", False
        if opening := _APPENDED.search(text):
            if (end := text.rfind(b"</AppendedData>")) < 0:
                raise source.error(f"<AppendedData> is not closed. {CUT_OFF}", opening.start())
            self.appended, self.raw = text[opening.end() : end], b"raw" in opening[1]
            text = text[: opening.start()] + b"</VTKFile>"
        self.root = parse_xml(source, text)
        self.order: Any = ">" if self.root.get("byte_order") == "BigEndian" else "<"
        self.header = self._type(self.root.get("header_type", "UInt32"))

    def pieces(self) -> list[Element]:
        if self.root.find("UnstructuredGrid") is None:
            raise self.source.error("there is no <UnstructuredGrid>. Save the mesh as one.")
        return self.root.findall("UnstructuredGrid/Piece")

    def add(self, piece: Element, contents: Contents) -> dict[str, np.ndarray] | None:
        """Add a piece. Returns the arrays with one value for each solid cell, if it has any."""
        count, nodes = int(piece.get("NumberOfCells", 0)), int(piece.get("NumberOfPoints", 0))
        if not count:
            return None
        points = self._named(piece, "Points/DataArray", 3 * nodes).reshape(-1, 3).astype(float)
        ends, types = (
            self._named(piece, f"Cells/DataArray[@Name='{name}']", count).astype(np.int64)
            for name in ("offsets", "types")
        )
        lengths = np.diff(ends, prepend=0)
        if (lengths < 0).any():
            raise self.source.error(f"the offsets of the cells do not grow. {CUT_OFF}")
        ids = self._named(piece, "Cells/DataArray[@Name='connectivity']", int(ends[-1]))
        finite(points, lambda row, cause: self.source.error(f"point {row}: {cause}"))
        rows = add_cells(contents, points, (ids, ends - lengths, lengths), types, self._blame)
        if not len(rows):
            return None
        return {
            array.get("Name", ""): self._values(array, count)[rows]
            for array in piece.findall("CellData/DataArray")
            if int(array.get("NumberOfComponents") or 1) == 1
            and array.get("type") not in ("String", "Bit")
            and array.get("Name") != "vtkGhostType"
        }

    def _blame(self, row: int, cause: str) -> MeshError:
        return self.source.error(f"cell {row}: {cause}")

    def _type(self, name: str) -> np.dtype:
        return np.dtype(name.lower()).newbyteorder(self.order)

    def _named(self, piece: Element, path: str, count: int) -> np.ndarray:
        if (array := piece.find(path)) is None:
            raise self.source.error(f"a piece has no {path}. {CUT_OFF}")
        return self._values(array, count)

    def _values(self, array: Element, count: int) -> np.ndarray:
        name, dtype = array.get("Name", "Points"), self._type(array.get("type", ""))
        text = "".join([array.text or "", *(child.tail or "" for child in array)]).encode()
        if array.get("format", "ascii") == "ascii":
            values = self._from_text(text, float if dtype.kind == "f" else np.int64, name)
        else:
            values = np.frombuffer(self._unpacked(self._stored(array, text), name), dtype)
        if len(values) != count:
            cause = f"the header promises {count} values in {name!r}, but it holds {len(values)}."
            raise self.source.error(f"{cause} {CUT_OFF}")
        return values

    def _from_text(self, text: bytes, dtype: type, name: str) -> np.ndarray:
        def blame(word: int, cause: str) -> MeshError:
            start = self.source.data.find(text)
            if start < 0:
                return self.source.error(f"in {name!r}, {cause}")
            return self.source.blame(start, 1)(done + word, cause)

        parts: list[np.ndarray] = [np.empty(0, dtype)]
        done = 0
        for piece in re.finditer(rb"(?s).{1,200000}\S*", text):
            parts.append(parsed(piece[0], dtype, blame))
            done += len(parts[-1])
        return np.concatenate(parts)

    def _stored(self, array: Element, text: bytes) -> memoryview:
        if array.get("format") == "appended":
            start = int(array.get("offset", 0))
            if self.raw:
                return memoryview(self.appended)[start:]
            offsets = (int(other.get("offset", 0)) for other in self.root.iter("DataArray"))
            text = self.appended[start : min((o for o in offsets if o > start), default=None)]
        # The header and the data may be encoded apart, each with its own padding.
        return memoryview(b"".join(map(base64.b64decode, re.findall(rb"[^=]+=*", text.strip()))))

    def _unpacked(self, stored: memoryview, name: str) -> bytes | memoryview:
        step, compressor = self.header.itemsize, self.root.get("compressor")
        first = int(np.frombuffer(stored, self.header, 1)[0])
        if not compressor:
            return stored[step : step + first]
        if compressor not in _UNPACKERS:
            raise self.source.error(f"{compressor!r} is not supported. Save with zlib.")
        _, block, _, *sizes = np.frombuffer(stored, self.header, 3 + first).tolist()
        if first * block > MOST_BYTES:
            cause = (
                f"{name!r} would unpack to {first * block:,} bytes; the limit is {MOST_BYTES:,}."
            )
            raise self.source.error(f"{cause} {CUT_OFF}")
        at, parts = step * (3 + first), []
        for size in sizes:
            try:
                parts.append(_UNPACKERS[compressor](stored[at : at + size], block))
            except (EOFError, zlib.error, lzma.LZMAError, lz4.block.LZ4BlockError):
                cause = f"a packed block of {name!r} is incomplete. {CUT_OFF}"
                raise self.source.error(cause) from None
            at += size
        return b"".join(parts)
