"""The progress bar of a run or a sweep."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The runs of a sweep share its terminal, and keep quiet unless asked.
in_sweep = ContextVar("in_sweep", default=False)


@contextmanager
def progress_bar(
    wanted: bool | None, total: float, done: float, layout: str
) -> Iterator[Callable[[float], object]]:
    """A function that shows how much is done. By default it shows only on a terminal."""
    terminal = sys.stderr is not None and sys.stderr.isatty() and not in_sweep.get()
    if not (terminal if wanted is None else wanted):
        yield lambda _: None
        return
    from tqdm import tqdm

    delay = 0 if wanted else 0.5
    with tqdm(total=total, initial=min(done, total), bar_format=layout, delay=delay) as bar:
        yield lambda done: bar.update(min(done, total) - bar.n)
