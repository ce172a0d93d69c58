"""Split lines of Nastran bulk data into fields: small, large or free."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

from femrigid.errors import MeshError
from femrigid.mesh.source import Source

_SMALL_FIELDS = itemgetter(*(slice(start, start + 8) for start in range(8, 72, 8)))
_LARGE_FIELDS = itemgetter(*(slice(start, start + 16) for start in range(8, 72, 16)))
_REPLICATION = re.compile(rb"=|[\s,][*%]\(?[-+]?[\d.]")
# Blanks part free fields too. A slash repeats the field before it, and n) goes to field n.
_FREE_WORD = re.compile(rb"\s*(?:(/)|(\d*)\)(?=\s*[^\s,])|([^\s,/]*))(?:\s*,)?")
_UNUSUAL = re.compile(rb"[^\s,][ \t]+[^\s,]|[/)]")


@dataclass(slots=True)
class Card:
    """A name in upper case and the fields after it, eight to a line.

    `mark` promises a continuation. A continuation that stands apart has its mark as its name.
    """

    name: bytes
    fields: list[bytes]
    mark: bytes
    source: Source
    at: int
    replicates: bool = False

    def error(self, cause: str) -> MeshError:
        return self.source.error(cause, self.at)

    def extend(self, fields: list[bytes], mark: bytes) -> None:
        if len(fields) > 4:
            self.fields += [b""] * (-len(self.fields) % 8)
        self.fields += fields
        self.mark = mark


def adjacent_cards(lines: Iterator[tuple[Source, int, bytes]]) -> Iterator[Card]:
    """Each line, with the continuations that directly follow it."""
    card = None
    for source, at, line in lines:
        head, fields, mark = _split(line)
        if head and head[0] not in b"+*)":
            if card:
                yield card
            card = Card(head.rstrip(b"* "), fields, mark, source, at)
        elif card and head[1:].strip() in (b"", card.mark[1:]):
            card.extend(fields, mark)
        else:
            if card:
                yield card
            card = Card(b"+" + head[1:].strip(), fields, mark, source, at)
        # 61, 42 and 37 are "=", "*" and "%"; a search for one byte is the quickest.
        if 61 in line or (42 in line and 42 not in head) or 37 in line:
            card.replicates |= bool(_REPLICATION.search(line, 0, 72))
    if card:
        yield card


def _split(line: bytes) -> tuple[bytes, list[bytes], bytes]:
    """The first field, the data fields, and the mark of a continuation."""
    if b"," in line[:72] or (line[0] == 61 and b" " in line[:8].strip()):
        return _split_free(line)
    line = line.expandtabs(8)
    head = line[:8].strip()
    mark = line[72:80].strip()
    # Columns 73 to 80 may hold a sequence number in place of a mark.
    mark = mark if mark[:1] in b"+*" else b""
    return head, list((_LARGE_FIELDS if b"*" in head else _SMALL_FIELDS)(line)), mark


def _split_free(line: bytes) -> tuple[bytes, list[bytes], bytes]:
    unusual = (32 in line or 9 in line or 41 in line or 47 in line) and _UNUSUAL.search(line)
    head, *fields = _free_words(line) if unusual else map(bytes.strip, line.split(b","))
    width, mark = 4 if b"*" in head else 8, b""
    last = fields[-1] if fields else b""
    in_last_field = len(fields) == width + 1 and not re.match(rb"\d+$|[*%]\(|==", last)
    if in_last_field or (last[:1] in (b"+", b"*") and not re.match(rb"\+[\d.]", last)):
        # A star and a number add to a field, unless they stand where only a mark can.
        adds = re.match(rb"\*\(?[-+]?[\d.]", last) and b"*" not in head and not in_last_field
        mark = b"" if adds else fields.pop()
    return head, fields + [b""] * (width - len(fields)), mark


def _free_words(line: bytes) -> list[bytes]:
    words: list[bytes] = []
    for match in _FREE_WORD.finditer(line):
        slash, number, word = match.groups()
        if slash:
            words += words[-1:]
        elif number is not None and words:
            words += [b""] * (min(int(number or 10), 10) - 1 - len(words))
        elif match[0]:
            words.append(word or b"")
    return words
