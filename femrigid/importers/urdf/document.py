"""The XML of a URDF file, and the numbers in it. No entity is expanded, and nothing is fetched."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

import numpy as np
from scipy.spatial.transform import Rotation

from femrigid._text import decoded
from femrigid.errors import ModelError

MAX_BYTES = 64 * 2**20
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf)", re.ASCII | re.IGNORECASE)
_XACRO = "Expand it first, as with `xacro robot.urdf.xacro -o robot.urdf`."


@dataclass(eq=False)
class Tag:
    """An element. `item` names the link or the joint that it belongs to."""

    file: Path
    line: int
    item: str
    kind: str
    attributes: dict[str, str]
    children: list["Tag"] = field(default_factory=list)

    def about(self, text: str) -> str:
        return f"{self.file}, line {self.line}: {self.item}{': ' * bool(self.item)}{text}"

    def error(self, problem: str) -> ModelError:
        return ModelError(self.about(problem))

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a component's complaint as a fault of this element."""
        try:
            yield
        except ModelError as error:
            raise ModelError(f"{self.file}, line {self.line}: {error}") from None

    def all(self, kind: str) -> list["Tag"]:
        return [child for child in self.children if child.kind == kind]

    def find(self, kind: str) -> "Tag | None":
        if len(found := self.all(kind)) > 1:
            raise found[1].error(f"<{self.kind}> has a second <{kind}>. Keep only one.")
        return found[0] if found else None

    def one(self, kind: str) -> "Tag":
        if (found := self.find(kind)) is None:
            raise self.error(f"<{self.kind}> has no <{kind}>. Add one.")
        return found

    def optional(self, kind: str) -> "Tag":
        """The child, or an empty one."""
        return self.find(kind) or Tag(self.file, self.line, self.item, kind, {})

    def text(self, name: str) -> str:
        if not (value := self.attributes.get(name, "").strip()):
            raise self.error(f'<{self.kind}> has no {name}. Give it {name}="...".')
        return value

    def numbers(self, name: str, count: int, default: str = "", finite: bool = True) -> np.ndarray:
        text = default if default and name not in self.attributes else self.text(name)
        words = text.split()
        values = [float(word) for word in words if _NUMBER.fullmatch(word)]
        if not len(values) == len(words) == count or (
            finite and not all(map(math.isfinite, values))
        ):
            wanted = "a finite number" if count == 1 else f"{count} finite numbers, apart by spaces"
            remedy = f"Give {wanted}, with a point for decimals and no unit."
            raise self.error(f"<{self.kind}> has {name}={text!r:.80}. {remedy}")
        return np.array(values)

    def number(self, name: str, default: str = "", finite: bool = True) -> float:
        return float(self.numbers(name, 1, default, finite)[0])

    def origin(self) -> tuple[np.ndarray, Rotation]:
        """The pose that its <origin> gives, in the frame of its link or of its parent link."""
        origin = self.optional("origin")
        if strangers := set(origin.attributes) - {"xyz", "rpy", "quat_xyzw"}:
            raise origin.error(f"<origin> has {min(strangers)!r:.80}. It takes xyz and rpy.")
        place = origin.numbers("xyz", 3, "0 0 0")
        if "quat_xyzw" not in origin.attributes:
            return place, Rotation.from_euler("xyz", origin.numbers("rpy", 3, "0 0 0"))
        if "rpy" in origin.attributes or not (turn := origin.numbers("quat_xyzw", 4)).any():
            raise origin.error("<origin> must have either rpy, or a quat_xyzw that is not zero.")
        return place, Rotation.from_quat(turn)


def read_document(file: Path) -> Tag:
    """Its <robot>."""
    if not file.is_file():
        raise ModelError(f"There is no URDF file {str(file)!r}. Check the path.")
    if file.stat().st_size > MAX_BYTES:
        raise ModelError(f"{file} is larger than {MAX_BYTES // 2**20} MiB, the limit for a URDF.")
    try:
        text = decoded(file.read_bytes())
    except OSError as error:
        raise ModelError(f"{file} cannot be read: {error.strerror}.") from error
    # XML allows no blank line before its declaration, but editors leave them.
    blank = text[: len(text) - len(text.lstrip())].count("\n")
    parser, open_tags = expat.ParserCreate(), [Tag(file, 0, "", "", {})]

    def start(kind: str, attributes: dict[str, str]) -> None:
        item = open_tags[-1].item
        if len(open_tags) == 2 and kind in ("link", "joint"):
            item = f"{kind} {attributes.get('name', '')!r:.80}"
        tag = Tag(file, parser.CurrentLineNumber + blank, item, kind, attributes)
        macros = (x for x in attributes.values() if "${" in x or "$(" in x)
        # A simulator's own settings may keep their macros.
        if kind.startswith("xacro:") or (item and next(macros, None)):
            raise tag.error(f"<{kind:.80}> is xacro, not plain URDF. {_XACRO}")
        open_tags[-1].children.append(tag)
        open_tags.append(tag)

    def doctype(_: str, system: str | None, __: str | None, has_subset: int) -> None:
        if system or has_subset:
            raise ModelError(
                f"{file}, line {parser.CurrentLineNumber + blank}: its DOCTYPE could declare "
                "entities, which are never expanded. Write them out, and delete the DOCTYPE."
            )

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: open_tags.pop()
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        where, cause = f"{file}, line {error.lineno + blank}", expat.ErrorString(error.code)
        raise ModelError(f"{where}: it is not well-formed XML ({cause}). Mend it there.") from None
    (robot,) = open_tags[0].children
    if robot.kind != "robot":
        raise robot.error(f"it starts with <{robot.kind:.80}>, and a URDF file with <robot>.")
    return robot
