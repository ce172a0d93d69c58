"""The cards of a Nastran deck: its bulk section, its includes, and continuations far apart."""

import re
from collections.abc import Iterator
from itertools import accumulate, repeat
from operator import itemgetter

from femrigid._text import decoded
from femrigid.mesh.formats.includes import Includes
from femrigid.mesh.formats.nastran_lines import Card, adjacent_cards
from femrigid.mesh.formats.nastran_replication import replicated
from femrigid.mesh.source import Source, shown

_BEGIN_BULK = re.compile(rb"(?im)^[ \t]*BEGIN[ \t]+BULK[ \t]*(?:\$.*)?$")
_INCLUDE = re.compile(rb"""(?i)\s*INCLUDE\s*(?:'([^']*)'|"([^"]*)"|([^\s$]+))""")
# OptiStruct's comments start with # or //.
_COMMENTS = (b"#", b"//")
_NO_CARDS = (b"INCLUDE", b"ENDDATA", b"BEGIN", *_COMMENTS)


class Bulk:
    """The cards of a deck.

    `opened` tells whether there is a BEGIN BULK. After the cards are read, `closed` tells whether
    there was an ENDDATA.
    """

    def __init__(self, deck: Source) -> None:
        self._deck, self._includes = deck, Includes(deck)
        begin = _BEGIN_BULK.search(deck.data)
        self._start = begin.end() if begin else 0
        self.opened, self.closed = bool(begin), False

    def cards(self) -> Iterator[Card]:
        card = None
        # Sorted decks put a continuation anywhere after the card that bears its mark.
        waiting: dict[bytes, Card] = {}
        for part in replicated(adjacent_cards(self._lines([self._deck], self._start))):
            label = part.name[1:] if part.name.startswith(b"+") else None
            if card and label is not None and (label == card.mark[1:] or label not in waiting):
                card.extend(part.fields, part.mark)
                continue
            if card and card.mark and card.mark[1:] and card.mark[1:] not in waiting:
                waiting[card.mark[1:]] = card
            elif card:
                yield card
            if label is None:
                card = part
            elif card := waiting.pop(label, None):
                card.extend(part.fields, part.mark)
        yield from filter(None, (*waiting.values(), card))

    def _lines(self, chain: list[Source], at: int) -> Iterator[tuple[Source, int, bytes]]:
        """The lines without comments, with their positions."""
        source, skip_to = chain[-1], 0
        for piece in map(bytes.upper, source.pieces(at, len(source.data))):
            lines = piece.splitlines(keepends=True)
            if at >= skip_to and not any(word in piece for word in (b"$", *_NO_CARDS)):
                # Most pieces hold cards alone, and need no loop in Python.
                starts = accumulate(map(len, lines), initial=at)
                yield from filter(
                    itemgetter(2), zip(repeat(source), starts, map(bytes.rstrip, lines))
                )
                at += len(piece)
                continue
            for whole in lines:
                start, at = at, at + len(whole)
                line = whole.partition(b"$")[0].rstrip()
                if not line or start < skip_to:
                    continue
                if not line.lstrip().startswith(_NO_CARDS):
                    yield source, start, line
                elif line.lstrip().startswith(_COMMENTS):
                    continue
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
