"""The words by which a MoorDyn file says what holds a thing, and what a line ends on."""

import re
from typing import Literal, NamedTuple

from femrigid import _checks as checks
from femrigid.importers.moordyn.text import Row

Kind = Literal["point", "body", "rod"]

_COUPLED = "coupled|cpld|vessel|ves"
_HOLDERS = {
    "free": re.compile(r"free|connect|con|point|p|rod|r"),
    "world": re.compile(r"(?:fixed|fix|anchor)\d*"),
    "coupled": re.compile(rf"(?:{_COUPLED}|fairlead)\d*"),
    "body": re.compile(r"(?:body|b)(\d{1,9})", re.ASCII),
    "turbine": re.compile(r"(?:turbine|t)(\d{1,9})", re.ASCII),
}
_PINNED = re.compile(r"(.*?)pin(?:ned)?\d*")
_POINT = re.compile(r"(?:point|p|con|c)?(\d{1,9})(?:\.0*)?", re.ASCII)
_ROD_END = re.compile(r"(?:rod|r)(\d{1,9})([ab])", re.ASCII)
_OBJECTS: dict[Kind, re.Pattern[str]] = {
    "point": re.compile(r"(?:point|p|con|c)(\d{1,9})", re.ASCII),
    "body": _HOLDERS["body"],
    "rod": re.compile(r"(?:rod|r)(\d{1,9})", re.ASCII),
}


class Holder(NamedTuple):
    """What a thing is fixed to. The file gives its place in that frame."""

    kind: str  # a key of `_HOLDERS`
    number: int = 0  # of the body or the turbine, from 1
    pinned: bool = False

    @property
    def moves_alone(self) -> bool:
        """Whether it has degrees of freedom of its own."""
        return self.pinned or self.kind == "free"


class Place(NamedTuple):
    """A point, a body, a rod, or an end of a rod."""

    kind: Kind
    number: int
    end: str = ""  # "a" or "b"

    @property
    def name(self) -> str:
        return f"{self.kind}{self.number}"


def holder(row: Row, kind: Kind, bodies: int) -> Holder:
    """That of a row with an `Attachment`, in a file of this many bodies."""
    given = row.word("Attachment")
    word, pinned = given.lower(), kind != "point" and _PINNED.fullmatch(given.lower())
    if pinned:
        word = pinned[1] or "fixed"
    for name, pattern in _HOLDERS.items():
        found = pattern.fullmatch(word)
        number = int(found[1]) if found and found.lastindex else 0
        if not found or (pinned and name == "free") or (kind == "body" and word == "fairlead"):
            continue
        if {"body": 1 <= number <= bodies, "turbine": number >= 1}.get(name, True):
            return Holder(name, number, bool(pinned))
    if kind == "body":
        checks.warn(
            f"{row.place}: Attachment is {given[:60]!r}, which is not Fixed, Coupled, "
            "CoupledPinned or Free. The body is taken as free, as in MoorDyn."
        )
        return Holder("free")
    words = "Fixed, Coupled, Pinned or Free" if kind == "rod" else "Fixed, Coupled or Free"
    choices = f"or Body1 to Body{bodies}" if bodies else "as the file has no bodies"
    raise row.error(f"Attachment is {given[:60]!r}. Give {words}, {choices}.")


def find_end(word: str, counts: dict[Kind, int]) -> Place | None:
    """The point or the end of a rod that a word names, if the file has it."""
    word, place = word.lower().rstrip(","), None
    if found := _POINT.fullmatch(word):
        place = Place("point", int(found[1]))
    elif found := _ROD_END.fullmatch(word):
        place = Place("rod", int(found[1]), found[2])
    return place if place and 1 <= place.number <= counts[place.kind] else None


def line_end(row: Row, column: str, counts: dict[Kind, int]) -> Place:
    if place := find_end(row.word(column), counts):
        return place
    points, rods = counts["point"], counts["rod"]
    choices = [f"the ID of a point, from 1 to {points}"] * bool(points)
    choices += [f"the end of a rod, from R1A to R{rods}B"] * bool(rods)
    remedy = f"Give {', or '.join(choices)}." if choices else "The file has no points and no rods."
    raise row.error(f"{column} is {row.word(column)[:60]!r}. {remedy}")


def loaded_object(row: Row, counts: dict[Kind, int]) -> Place:
    for kind, pattern in _OBJECTS.items():
        found = pattern.fullmatch(row.word("Object").lower())
        if found and 1 <= int(found[1]) <= counts[kind]:
            return Place(kind, int(found[1]))
    known = ", ".join(f"{x.title()}1 to {x.title()}{n}" for x, n in counts.items() if n)
    raise row.error(f"Object is {row.word('Object')[:60]!r}. The file has {known}.")
