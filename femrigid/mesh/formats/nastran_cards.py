"""Split Nastran bulk data into cards: small, large or free field, with continuations."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from operator import itemgetter

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.formats.includes import Includes
from femrigid.mesh.source import CUT_OFF, Source, shown

_BEGIN_BULK = re.compile(rb"(?im)^[ \t]*BEGIN[ \t]+BULK[ \t]*(?:\$.*)?$")
_INCLUDE = re.compile(rb"""(?i)\s*INCLUDE\s*(?:'([^']*)'|"([^"]*)"|([^\s$]+))""")
_SMALL_FIELDS = itemgetter(*(slice(start, start + 8) for start in range(8, 72, 8)))
_LARGE_FIELDS = itemgetter(*(slice(start, start + 16) for start in range(8, 72, 16)))


@dataclass(slots=True)
class Card:
    """A name in upper case and the fields after it. `mark` promises a continuation."""

    name: bytes
    fields: list[bytes]
    mark: bytes
    source: Source
    at: int

    def error(self, cause: str) -> MeshError:
        return self.source.error(cause, self.at)


class Bulk:
    """The cards of a deck. After they are read, `closed` tells whether there was an ENDDATA."""

    def __init__(self, deck: Source) -> None:
        self._deck, self._includes = deck, Includes(deck)
        self.closed = False

    def cards(self, wanted: Container[bytes]) -> Iterator[Card]:
        begin = _BEGIN_BULK.search(self._deck.data)
        card = None
        # Sorted decks put a continuation anywhere after the card that bears its mark.
        waiting: dict[bytes, Card] = {}
        for source, at, line in self._lines([self._deck], begin.end() if begin else 0):
            head, fields, mark = _split(line)
            continues = not head or head[0] in b"+*"
            label = head[1:].strip()
            if continues and card and (label == card.mark[1:] or label not in waiting):
                if len(fields) > 4:
                    card.fields += [b""] * (-len(card.fields) % 8)
                card.fields += fields
                card.mark = mark
                continue
            if card and card.mark[1:] and card.mark[1:] not in waiting:
                waiting[card.mark[1:]] = card
            elif card and card.name in wanted:
                yield card
            if not continues:
                card = Card(head.rstrip(b"* "), fields, mark, source, at)
                if card.name not in wanted and card.name.split()[0] in wanted:
                    raise _misaligned(source, at, line)
            elif card := waiting.pop(label, None):
                card.fields += fields
                card.mark = mark
        yield from (last for last in (*waiting.values(), card) if last and last.name in wanted)
        if not self.closed and (begin or self._deck.data.startswith(b"$ Created by Gmsh")):
            raise self._deck.error(f"there is no ENDDATA. {CUT_OFF}", len(self._deck.data) - 1)

    def _lines(self, chain: list[Source], at: int) -> Iterator[tuple[Source, int, bytes]]:
        """The lines without comments, with their positions."""
        source, skip_to = chain[-1], 0
        for piece in source.pieces(at, len(source.data)):
            for whole in piece.upper().splitlines(keepends=True):
                start, at = at, at + len(whole)
                line = whole.partition(b"$")[0].rstrip()
                if not line or start < skip_to:
                    continue
                if not line.lstrip().startswith((b"INCLUDE", b"ENDDATA", b"BEGIN")):
                    yield source, start, line
                elif include := _INCLUDE.match(source.data, start):
                    skip_to = include.end()
                    name = re.sub(rb"\s*\n\s*", b"", include[include.lastindex or 0]).strip()
                    included = self._includes.open(decoded(name), chain, start)
                    yield from self._lines([*chain, included], 0)
                elif b"ENDDATA" in line:
                    self.closed = True
                    return
                elif not _BEGIN_BULK.match(line):
                    cause = f"{shown(line)} is not supported. Export the mesh as one bulk section."
                    raise source.error(cause, start)


def _split(line: bytes) -> tuple[bytes, list[bytes], bytes]:
    """The first field, the data fields, and the mark of a continuation."""
    if b"," in line[:72]:
        head, *fields = (word.strip() for word in line.split(b","))
        width, mark = 4 if b"*" in head else 8, b""
        last = fields[-1]
        in_last_field = len(fields) == width + 1 and not last.isdigit()
        if in_last_field or (last[:1] in (b"+", b"*") and not re.match(rb"\+[\d.]", last)):
            mark = fields.pop()
        return head, fields + [b""] * (width - len(fields)), mark
    line = line.expandtabs(8)
    head = line[:8].strip()
    mark = line[72:80].strip()
    # Columns 73 to 80 may hold a sequence number in place of a mark.
    mark = mark if mark[:1] in b"+*" else b""
    return head, list((_LARGE_FIELDS if b"*" in head else _SMALL_FIELDS)(line)), mark


def _misaligned(source: Source, at: int, line: bytes) -> MeshError:
    return source.error(
        f"the fields of {shown(line)} are not in columns of 8. Align them, or put commas between "
        "them.",
        at,
    )
