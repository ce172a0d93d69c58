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
_NUMBER_OR_OPERATOR = re.compile(rb"\d+$|[*%]\(|==")
_SIGNED_NUMBER, _INCREMENT = re.compile(rb"\+[\d.]"), re.compile(rb"\*\(?[-+]?[\d.]")
# A search for one byte, given as a number, is several times quicker than one for a string.
_EQUALS, _STAR, _PERCENT, _COMMA, _BLANK, _TAB, _BRACKET, _SLASH = b"=*%, \t)/"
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
        if _EQUALS in line or (_STAR in line and _STAR not in head) or _PERCENT in line:
            card.replicates |= bool(_REPLICATION.search(line, 0, 72))
    if card:
        yield card


def _split(line: bytes) -> tuple[bytes, list[bytes], bytes]:
    """The first field, the data fields, and the mark of a continuation."""
    if _COMMA in line[:72] or (line[0] == _EQUALS and _BLANK in line[:8].strip()):
        return _split_free(line)
    if _TAB in line:
        line = line.expandtabs(8)
    head, mark = line[:8].strip(), line[72:80].strip()
    # Columns 73 to 80 may hold a sequence number in place of a mark.
    if mark and mark[0] not in b"+*":
        mark = b""
    return head, [*(_LARGE_FIELDS if _STAR in head else _SMALL_FIELDS)(line)], mark


def _split_free(line: bytes) -> tuple[bytes, list[bytes], bytes]:
    if not (_BLANK in line or _TAB in line or _BRACKET in line or _SLASH in line):
        fields = line.split(b",")
    elif _UNUSUAL.search(line):
        fields = _free_words(line)
    else:
        fields = [*map(bytes.strip, line.split(b","))]
    head, last, mark = fields[0], fields[-1], b""
    del fields[0]
    width = 4 if _STAR in head else 8
    if len(fields) == width + 1 and not _NUMBER_OR_OPERATOR.match(last):
        mark = fields.pop()
    elif fields and last.startswith((b"+", b"*")) and not _SIGNED_NUMBER.match(last):
        # On a line of small fields, a star and a number add to a field.
        mark = b"" if width == 8 and _INCREMENT.match(last) else fields.pop()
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
