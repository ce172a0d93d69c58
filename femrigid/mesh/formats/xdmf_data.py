"""The elements of an XDMF document and the arrays that they stand for."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from lxml import etree

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.formats.hdf import open_hdf, stored
from femrigid.mesh.formats.includes import Includes
from femrigid.mesh.formats.markup import parse_xml, without_declaration
from femrigid.mesh.source import CUT_OFF, Source, parsed

_INCLUDE = re.compile(r"(?i)\{http://www\.w3\.org/200\d/XInclude\}include$")
_DEEPEST = 50
_MOST_VISITS = 1_000_000
# The kind of number, and its size in bytes unless there is a Precision.
_NUMBERS = {"float": ("f", 4), "int": ("i", 4), "uint": ("u", 4), "char": ("i", 1)}
_NUMBERS |= {"uchar": ("u", 1), "short": ("i", 2), "ushort": ("u", 2)}


def option(element: Any, *names: str, default: str = "") -> str:
    """The first of these attributes that an element has, in lower case. Case plays no part."""
    found = {key.lower(): value for key, value in element.attrib.items()}
    return next((found[name].strip().lower() for name in names if name in found), default)


class Document:
    """An XDMF file and those that it includes, which are opened when they are reached."""

    def __init__(self, source: Source) -> None:
        self._includes, self._visits = Includes(source), 0
        # For the root of each file, the files that led to it.
        self._chains: dict[Any, list[Source]] = {}
        self._roots: dict[Any, Any] = {}
        self.root = self._parsed([source])

    def error(self, element: Any, cause: str) -> MeshError:
        return self._chain(element)[-1].error(cause, 0, (element.sourceline or 1) - 1)

    def children(self, parent: Any, *tags: str) -> Iterator[Any]:
        """The children with these tags, in lower case, after includes and references."""
        for child in parent.iterchildren(etree.Element):
            for element in self._resolved(child, 0):
                if etree.QName(element).localname.lower() in tags:
                    yield element

    def array(self, item: Any, depth: int = 0) -> np.ndarray:
        """The values of a <DataItem>, in its shape."""
        kind = option(item, "itemtype", "type", default="uniform")
        if kind == "uniform":
            values = self._stored(item)
        elif kind == "hyperslab" and depth < _DEEPEST:
            slab, whole = (self.array(each, depth + 1) for each in self.children(item, "dataitem"))
            starts, strides, counts = slab.astype(np.int64).reshape(3, -1)
            whole = whole.ravel() if len(starts) == 1 else whole
            values = whole[tuple(map(slice, starts, starts + strides * counts, strides))]
        else:
            raise self.error(item, f"a <DataItem> of type {kind!r} is not supported. Store it.")
        shape = _shape(item) or values.shape
        if values.size != math.prod(shape):
            cause = f"a <DataItem> promises the shape {shape}, but holds {values.size} values."
            raise self.error(item, f"{cause} {CUT_OFF}")
        return values.reshape(shape)

    def _stored(self, item: Any) -> np.ndarray:
        source, text = self._chain(item)[-1], "".join(item.xpath("text()")).strip()
        kind, size = _NUMBERS[option(item, "numbertype", "datatype", default="float")]
        form = option(item, "format", default="xml")
        if form == "xml":
            dtype = float if kind == "f" else np.int64
            return parsed(text.encode(), dtype, lambda _, cause: self.error(item, cause))
        if form == "hdf":
            name, _, path = text.rpartition(":")
            heavy = Source(source.beside(name.strip()))
            with open_hdf(heavy) as file:
                return stored(heavy, file[path])
        order = ">" if option(item, "endian") == "big" else "<"
        size = size if size < 4 else int(option(item, "precision", default="4"))
        # Raw numbers may happen to look like text, so they do not go through `Source`.
        raw, count = source.beside(text), math.prod(_shape(item))
        start = int(option(item, "seek", default="0"))
        count = min(count, max(raw.stat().st_size - start, 0) // size)
        return np.fromfile(raw, f"{order}{kind}{size}", count, offset=start)

    def _resolved(self, element: Any, depth: int) -> Iterator[Any]:
        self._visits += 1
        if depth > _DEEPEST or self._visits > _MOST_VISITS:
            raise self.error(element, "includes or references form a loop. Remove this one.")
        if _INCLUDE.match(element.tag):
            root = self._included(element) if element.get("href") else _root_of(element)
            pointer = re.sub(r"^xpointer\((.*)\)$", r"\1", element.get("xpointer", "/*").strip())
            if steps := re.fullmatch(r"element\(([/\d]+)\)", pointer):
                pointer = re.sub(r"\d+", r"*[\g<0>]", steps[1])
        elif reference := element.get("Reference"):
            root = _root_of(element)
            pointer = (element.text or "" if reference.upper() == "XML" else reference).strip()
        else:
            yield element
            return
        if not (targets := root.xpath(pointer)):
            raise self.error(element, f"there is nothing at {pointer!r}. {CUT_OFF}")
        for target in targets[: 1 if element.get("Reference") else None]:
            yield from self._resolved(target, depth + 1)

    def _included(self, element: Any) -> Any:
        chain, name = self._chain(element), element.get("href")
        path = chain[-1].beside(name).resolve()
        if path not in self._roots:
            self._parsed([*chain, self._includes.open(str(path), chain, 0)])
        return self._roots[path]

    def _parsed(self, chain: list[Source]) -> Any:
        source = chain[-1]
        parser = etree.XMLParser(huge_tree=True, resolve_entities=False)
        try:
            root = etree.fromstring(decoded(without_declaration(source, source.data)), parser)
        except etree.XMLSyntaxError:
            parse_xml(source, source.data)  # for its message
            raise
        self._chains[root], self._roots[source.path.resolve()] = chain, root
        return root

    def _chain(self, element: Any) -> list[Source]:
        return self._chains[_root_of(element)]


def _root_of(element: Any) -> Any:
    return element.getroottree().getroot()


def _shape(item: Any) -> list[int]:
    return [int(word) for word in option(item, "dimensions").split()]
