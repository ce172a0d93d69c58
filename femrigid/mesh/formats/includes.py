"""Decks that include other files."""

from femrigid.mesh.source import MOST_BYTES, Source

_DEEPEST = 50
_MOST_FILES = 10_000


class Includes:
    """Opens included files, and keeps loops and endless repeats from hanging the reader."""

    def __init__(self, deck: Source) -> None:
        self._root, self._files, self._bytes = deck.path.parent, 0, len(deck.data)

    def open(self, name: str, chain: list[Source], at: int) -> Source:
        """The file that the last source of `chain` names at byte `at`."""
        parent = chain[-1]
        path = parent.beside(name, at, self._root)
        if any(path.samefile(source.path) for source in chain):
            loop = " → ".join([*(source.path.name for source in chain), path.name])
            raise parent.error(f"the includes form a loop: {loop}. Remove this one.", at)
        source = Source(path).require_content()
        self._files, self._bytes = self._files + 1, self._bytes + len(source.data)
        if len(chain) > _DEEPEST or self._files > _MOST_FILES or self._bytes > MOST_BYTES:
            raise parent.error(
                f"the includes go beyond {_DEEPEST} levels, {_MOST_FILES:,} files or "
                f"{MOST_BYTES:,} bytes. Write the mesh as one file.",
                at,
            )
        return source
