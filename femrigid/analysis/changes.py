"""Notice a setting that changes while a `Simulation` runs, which has read them all already."""

from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.base import Attachment, Component


class ChangeWatch:
    """The settings of a model and of all that it holds, as they were when last looked at."""

    def __init__(self, model: checks.Settings) -> None:
        self._stamp = checks.last_change()
        self._seen: dict[int, tuple[checks.Settings, dict[str, Any]]] = {}
        pending: list[Any] = [model]
        while pending:
            if isinstance(item := pending.pop(), tuple):
                pending += item
            elif isinstance(item, checks.Settings) and id(item) not in self._seen:
                self._seen[id(item)] = item, (settings := item._settings_now())
                pending += settings.values()

    def check(self) -> None:
        """Warn of each change since the last call. It costs nothing unless something was set."""
        if self._stamp is checks.last_change():
            return
        self._stamp, changes = checks.last_change(), []
        for owner, before in self._seen.values():
            now, label = owner._settings_now(), getattr(owner, "label", type(owner).__name__)
            changes += [f"{label}: {key}" for key in before if not _same(before[key], now.get(key))]
            before.update(now)
        if changes:
            listed = "; ".join(changes[:6]) + "; and more" * (len(changes) > 6)
            checks.warn(
                f"A Simulation does not see a change to its model, and goes on with the old "
                f"value of {listed}. Give a signal as an Input, and set the Input's value. For "
                "anything else, make a new Simulation with start=run.state."
            )


def _same(old: Any, new: Any) -> bool:
    if old is new or type(old) is not type(new):
        return old is new
    if isinstance(old, tuple):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, Attachment) and not isinstance(old, Component):
        return _same((*vars(old).values(),), (*vars(new).values(),))
    return np.array_equal(old, new) if isinstance(old, np.ndarray) else bool(old == new)
