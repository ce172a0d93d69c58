"""Split an Abaqus deck into keywords with their data lines, following its includes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from femrigid._text import decoded
from femrigid.errors import MeshError
from femrigid.mesh.formats.includes import Includes
from femrigid.mesh.numbering import joined
from femrigid.mesh.source import Source, Table

# A keyword's line goes on after a comma, if a parameter follows.
_STARRED = re.compile(
    rb"\*\*.*|\*(?:.*,[ \t]*\n\s*(?=[a-z][\w \t]*=|(?:gen|generate|internal|unsorted)\b))*.*",
    re.IGNORECASE,
)
_FIELD = re.compile(r'(?:"[^"]*"|[^,])+')
_BLANK_FIELD = re.compile(rb",(?=[ \t]*,[ \t,]*[^\s,])")
# The keywords that matter here, with their parameters. Abaqus takes any clear start of a name.
_PARAMETERS = {
    "node": "input nset system",
    "element": "type elset input file offset solidelementnumbering",
    "nset": "nset elset generate input instance internal unsorted",
    "elset": "elset generate input instance internal unsorted",
    "include": "input password",
    "system": "",
    "part": "name",
    "assembly": "name",
    "instance": "name part instance library",
    "endpart": "",
    "endassembly": "",
    "endinstance": "",
    "solidsection": "elset material",
    "shellsection": "elset",
    "membranesection": "elset",
}
_SHORTEST_KEYWORD = 4


@dataclass
class Keyword:
    """A name and parameter names in lower case without blanks, and where the data lines are."""

    name: str
    parameters: dict[str, str]
    source: Source
    at: int
    spans: list[tuple[Source, int, int]] = field(default_factory=list)
    ends_deck: bool = False

    def error(self, cause: str) -> MeshError:
        return self.source.error(cause, self.at)

    def required(self, parameter: str) -> str:
        if not self.parameters.get(parameter):
            raise self.error(f"*{self.name.upper()} needs {parameter.upper()}=. Add it.")
        return self.parameters[parameter]

    def table(self, dtype: type) -> Table:
        """The data lines as numbers. A blank field is zero."""
        spans = self.spans or [(self.source, self.at, self.at)]
        tables = [source.table(start, end, dtype, _spaced) for source, start, end in spans]
        if len(tables) == 1:
            return tables[0]
        return Table(
            np.concatenate([table.values for table in tables]),
            np.concatenate([table.lengths for table in tables]),
            np.concatenate([table.lines for table in tables]),
            joined(list(map(len, tables)), [table.blame for table in tables]),
        )

    def line_numbers(self) -> np.ndarray:
        """One number for each data line, counted from 0."""
        texts = (source.data[start:end] for source, start, end in self.spans)
        return np.arange(sum(len(re.findall(rb"\S.*", text)) for text in texts))

    def fields(self) -> list[str]:
        """The data lines as text, split at commas."""
        text = "\n".join(decoded(source.data[start:end]) for source, start, end in self.spans)
        return [word for line in text.split("\n") for word in _fields(line) if word]


def keywords(deck: Source) -> Iterator[Keyword]:
    current = None
    includes = Includes(deck)
    for item in _items([deck], includes):
        if isinstance(item, Keyword):
            if current:
                current.ends_deck = False
                yield current
            current = item
        elif current:
            current.ends_deck = item is not None
            if item:
                current.spans.append(item)
    if current:
        yield current


def _items(
    chain: list[Source], includes: Includes
) -> Iterator[Keyword | tuple[Source, int, int] | None]:
    """Keywords, runs of data lines and, as None, comments."""
    source, start = chain[-1], 0
    data = source.data
    for match in _STARRED.finditer(data):
        if data[data.rfind(b"\n", 0, match.start()) + 1 : match.start()].strip():
            continue  # a star within a line, as in a title
        if data[start : match.start()].strip():
            yield source, start, match.start()
        start = match.end()
        if match[0].startswith(b"**"):
            yield None
            continue
        keyword = _keyword(source, match)
        if keyword.name != "include":
            yield keyword
        if keyword.name in ("include", "node", "element", "nset", "elset") and (
            keyword.name == "include" or "input" in keyword.parameters
        ):
            included = includes.open(keyword.required("input"), chain, keyword.at)
            yield from _items([*chain, included], includes)
    if data[start:].strip():
        yield source, start, len(data)


def _keyword(source: Source, line: re.Match[bytes]) -> Keyword:
    """A keyword's line, with shortened names written out."""
    name, *pairs = _fields(decoded(line[0][1:]), unquote=False) or [""]
    name = _plain(name)
    if len(name) >= _SHORTEST_KEYWORD:
        name = next((full for full in _PARAMETERS if full.startswith(name)), name)
    keyword = Keyword(name, {}, source, line.start())
    for key, _, value in (pair.partition("=") for pair in pairs):
        key = _plain(key)
        meanings = [full for full in _PARAMETERS.get(name, "").split() if full.startswith(key)]
        if key and len(meanings) > 1:
            choices = " or ".join(map(str.upper, meanings))
            raise keyword.error(f"{key.upper()} could mean {choices}. Write it out.")
        keyword.parameters[meanings[0] if len(meanings) == 1 else key] = value.strip().strip('"')
    return keyword


def _fields(line: str, unquote: bool = True) -> list[str]:
    words = [word.strip() for word in _FIELD.findall(line)]
    return [word.replace('"', "") for word in words] if unquote else words


def _plain(word: str) -> str:
    return "".join(word.split()).lower()


def _spaced(lines: bytes) -> bytes:
    return _BLANK_FIELD.sub(b",0", lines).replace(b",", b" ")
