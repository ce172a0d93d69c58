"""Nastran's replication: cards that are written as changes to the one before.

`=` copies a field and `==` the rest; `*x` or `*(x)` adds to it, and `%(x)` steps toward a last
value; `=n` or `=(n)` in the first field does it all n times.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from femrigid.mesh.formats.nastran_lines import Card
from femrigid.mesh.source import real

_MOST_COPIES = 2_000_000
_LINE = 8
_REPEAT = re.compile(rb"=\(?(\d+)\)?")
_STEP = re.compile(rb"([*%])\(?([-+]?[\d.][\d.ED+-]*)\)?")
_NUMBERED_MARK = re.compile(rb"(\+\w+-)(\d+)")


def replicated(cards: Iterator[Card]) -> Iterator[Card]:
    """The cards, with every copy written out."""
    before, copies = None, 0
    pattern: list[bytes] = []
    unchanged = [b"=="]
    for card in cards:
        if not card.replicates or before is None:
            before, pattern = card, unchanged
            yield card
            continue
        words = [word.strip() for word in card.fields]
        repeat = _REPEAT.fullmatch(card.name)
        count = int(repeat[1]) if repeat else 1
        if (copies := copies + count) > _MOST_COPIES:
            raise card.error(f"replication makes over {_MOST_COPIES:,} cards. Write them out.")
        if any(words) or not repeat:
            pattern = words
        if card.name[:1] != b"=" and not any(map(_is_operator, words[:_LINE])):
            # Only later lines replicate, each from the line before it. So does an =n that follows.
            for i in range(_LINE, len(words), _LINE):
                words[i : i + _LINE] = _line(words[i : i + _LINE], words[i - _LINE : i])
            last = (len(words) - 1) // _LINE * _LINE
            pattern = [word.strip() for word in card.fields[last:]]
            yield replace(card, fields=words)
            before = replace(card, name=b"+", fields=words[last:])
            continue
        if any(word[:1] == b"%" for word in pattern):
            pattern = _with_equal_steps(pattern, before.fields, count)
        for _ in range(count):
            name = _next_mark(before.name, before.name) if card.name[:1] == b"=" else card.name
            mark = card.mark if card.mark[1:] else _next_mark(before.mark, b"")
            fields = _applied(pattern, before.fields)
            yield (before := Card(name, fields, mark, card.source, card.at))


def _is_operator(word: bytes) -> bool:
    return word in (b"=", b"==") or bool(_STEP.fullmatch(word))


def _line(pattern: list[bytes], earlier: list[bytes]) -> list[bytes]:
    return _applied(pattern, earlier)[:_LINE]


def _applied(pattern: list[bytes], earlier: list[bytes]) -> list[bytes]:
    """An operator that cannot act stays as it is, for the reader of the card to refuse."""
    fields: list[bytes] = []
    earlier = earlier + [b""] * (len(pattern) - len(earlier))
    for i, word in enumerate(pattern):
        if word == b"==":
            # It reaches to the end of its line, and of the card if no line of the pattern follows.
            end = (i // _LINE + 1) * _LINE
            if len(pattern) <= end:
                return fields + earlier[i:]
            return fields + earlier[i:end] + _applied(pattern[end:], earlier[end:])
        if word == b"=":
            word = earlier[i]
        elif step := _STEP.fullmatch(word):
            with suppress(ValueError):
                word = _sum(earlier[i].strip() or b"0", step[2])
        fields.append(word)
    return fields


def _sum(first: bytes, second: bytes) -> bytes:
    if b"." in first + second:
        return repr(real(first) + real(second)).encode()
    return b"%d" % (int(first) + int(second))


def _with_equal_steps(pattern: list[bytes], earlier: list[bytes], count: int) -> list[bytes]:
    """Each last value as the step that reaches it in `count` cards."""
    steps = list(pattern)
    for i, (word, start) in enumerate(zip(pattern, earlier, strict=False)):
        if (step := _STEP.fullmatch(word)) and step[1] == b"%":
            size = (real(step[2]) - real(start.strip() or b"0")) / max(count, 1)
            whole = b"." not in step[2] + start and size.is_integer()
            steps[i] = b"*%d" % size if whole else b"*%.17E" % size
    return steps


def _next_mark(mark: bytes, otherwise: bytes) -> bytes:
    """A mark such as +A-1 counts on, so that copies of a card meet copies of its continuation."""
    numbered = _NUMBERED_MARK.fullmatch(mark)
    return numbered[1] + b"%d" % (int(numbered[2]) + 1) if numbered else otherwise
