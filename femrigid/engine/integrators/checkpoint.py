"""Copy all that has changed during a run, and put it into a fresh engine for the same model."""

import hashlib
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from femrigid._numba.cache import digest
from femrigid._numba.structs import Compiled, Struct, aligned
from femrigid._numba.threads import WorkerThread
from femrigid.engine.frames import Frames
from femrigid.engine.integrators.step_control import StepControl
from femrigid.engine.integrators.stepper import Stepper

# These serve one call from Python, which sets them again.
_PASSING = {"targets", "due", "end", "budget", "held_kernel"}
_PASSING |= {"frame", "frame_nodes", "frame_values", "frame_peaks"}


class Checkpoints:
    """Make it before the first step. Use it between slices.

    A checkpoint holds only the fields that differ from that start. This leaves out meshes and
    tables, and the addresses of kernels and batches, which hold only in one process.
    """

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._start = {key: _digest(values) for key, values in self._values()}

    def capture(self) -> dict[str, np.ndarray]:
        """The state by name. The arrays are the engine's own, not copies."""
        return {key: x for key, x in self._values() if _digest(x) != self._start.get(key)}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Bring an engine with the same `signature` from its start to a captured state."""
        left = dict(state)
        for key, owner, name in self._places():
            if key not in left:
                continue
            saved, present = left.pop(key), getattr(owner, name)
            if not isinstance(present, np.ndarray):
                setattr(owner, name, saved.item())
            elif present.shape == saved.shape and present.flags.writeable:
                present[...] = saved  # in place, because structs share arrays
            elif not np.array_equal(present, saved):
                fresh = aligned(*saved.shape).view(saved.dtype)
                fresh[...] = saved
                setattr(owner, name, fresh)
        if left:
            raise TypeError(f"a fresh engine has no place for {', '.join(left)}")

    def snapshot(self) -> dict[str, np.ndarray]:
        """A copy of the whole state, which holds only for this engine."""
        return {key: values.copy() for key, values in self._values()}

    def rewind(self, snapshot: Mapping[str, np.ndarray]) -> None:
        """Take this engine back to a snapshot of its own."""
        self.restore(snapshot)
        self._stepper._explicit = None  # it may have been set up for a later pattern

    def look(self) -> Frames:
        """The present frame, with no trace left in the work arrays."""
        before = self.snapshot()
        frames = Frames.now(self._stepper.assembled)
        self.restore(before)
        return frames

    def signature(self, *files: str) -> str:
        """A digest of the state's fields, and of the code that gives them meaning.

        That is the stepper, each batch's class and kernels, further `files`, and all they import.
        """
        sources = {inspect.getfile(Stepper), *files}
        for batch, (element, _) in self._stepper.assembled.builder.batches.items():
            kernels = (getattr(element, field.name) for field in fields(element))
            sources.update(kernel.file for kernel in kernels if isinstance(kernel, Compiled))
            sources.add(inspect.getfile(type(batch)))
        parts = [*self._start, digest(*sorted(sources))]
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()

    def _values(self) -> Iterator[tuple[str, np.ndarray]]:
        return ((key, np.asarray(getattr(owner, name))) for key, owner, name in self._places())

    def _places(self) -> Iterator[tuple[str, Any, str]]:
        """Each number or array of the state: its key, its owner, and its name there."""
        stepper, assembled = self._stepper, self._stepper.assembled
        yield "free", assembled, "free"
        structs: list[tuple[str, Struct]] = [("system", assembled.system)]
        structs += [(f"batch{k}", batch) for k, batch in enumerate(assembled.batches)]
        for name, value in sorted(vars(stepper).items()):
            if isinstance(value, Struct):
                structs.append((f"stepper.{name}", value))
            elif isinstance(value, str):
                yield f"stepper.{name}", stepper, name
        seen = {id(struct) for _, struct in structs}
        for prefix, struct in structs:  # which grows
            for name in struct.numba_type.fields:
                value = getattr(struct, name)
                if isinstance(value, Struct):
                    if id(value) not in seen and not isinstance(value, WorkerThread):
                        seen.add(id(value))
                        structs.append((f"{prefix}.{name}", value))
                elif not (value is None or (isinstance(struct, StepControl) and name in _PASSING)):
                    yield f"{prefix}.{name}", struct, name


def _digest(values: np.ndarray) -> tuple[Any, ...]:
    return values.shape, hashlib.sha256(values.reshape(-1).view(np.uint8).data).digest()
