"""Move a run's frames into a file as it goes, with a checkpoint to resume from."""

import inspect
import io
import json
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.analysis.recorder import Recorder
from femrigid.analysis.resume import require_same, stored_setup
from femrigid.components.context import Description
from femrigid.components.fused_tether.build import fuse
from femrigid.engine.frames import Frames
from femrigid.engine.integrators.checkpoint import Checkpoints
from femrigid.engine.integrators.stepper import Stepper
from femrigid.results.files import CannotStore
from femrigid.results.history import History
from femrigid.results.result import Result
from femrigid.results.state import State
from femrigid.results.storage.journal import undisturbed
from femrigid.results.storage.writer import Writer, save
from femrigid.results.stored import StoredResult

_PERIOD = 0.7  # s of wall time between commits; a slice and a commit come on top
_PENDING = 2**20  # bytes of frames that are worth a commit sooner
_PENDING_A_FIELD = 2**14  # each field costs a commit as much as this many bytes do
# A large model's checkpoint takes long to write, so it is written less often than its frames.
_CHECKPOINT_RATE = 4e6  # bytes for each second of the run


Engine = tuple[Stepper, Recorder]


class Stream:
    """A run's file. `resumable` says whether the engine is just now in a state to go on from."""

    def __init__(self, path: Path, engine: Engine, setup: dict[str, Any]) -> None:
        self._path, self._setup = path, dict(setup)
        self._follow(engine)
        self.resumable, self.carry = True, 0.0
        self._commit_due = self._checkpoint_due = monotonic()
        self.last_frame = self._stepper.assembled.system.time  # s: the last before the checkpoint
        self._most_pending = max(_PENDING, _PENDING_A_FIELD * self._recorder.field_count)
        self._repeats = self._new_setup = False
        self._written: tuple[int, float, bool] | None = None

    def _follow(self, engine: Engine) -> None:
        self._stepper, self._recorder = engine
        self._checkpoints = Checkpoints(self._stepper)
        self._setup["engine"] = self._checkpoints.signature(inspect.getfile(fuse))

    def create(self, frames: int, overwrite: bool) -> None:
        """Start a file for about this many frames."""
        empty = self._recorder.result()._excerpt(slice(0))
        try:
            save(empty, self._path, overwrite, json.dumps(self._setup), frames)
        except OSError as error:
            if not error.errno:
                raise
            raise CannotStore(
                f"{str(self._path)!r} cannot be written: {error.strerror}."
            ) from error
        self._writer = Writer(self._path)
        self._path = self._path.absolute()
        self.offer()

    def resume(
        self,
        end: float | None,
        model: Description,
        start: State,
        rebuild: Callable[[State], Engine],
    ) -> Frames | None:
        """Go on with the file's run, up to `end`, and give the frame to go on from, if any.

        The run began at `start`. `rebuild` makes a new engine that begins at a later state.
        """
        self._writer = Writer(self._path)
        try:
            stored, old = StoredResult(self._path, {}), stored_setup(self._path)
            require_same(stored, old, self._setup, model, start)
            last, margin = stored.time[-1:], 1e-6 * (self._setup["settings"]["save_every"] or 0)
            if end is not None and (last > end + margin).any():
                raise stored.source.refuse(
                    f"already reaches t = {last[0]:g} s, and this run would end at {end:g} s. "
                    "Give a longer duration, or read it with load_result."
                )
            self._path = self._path.absolute()
            if end is not None and stored.complete and (last >= end - margin).any():
                self.last_frame = end
                self._writer.close()
                return None
            # A checkpoint holds what has changed since its engine began.
            if (frame := old.get("begins_at")) is not None:
                self._begin_at(frame, stored, rebuild)
            if old["engine"] == self._setup["engine"]:
                # A run comes to the frames past its checkpoint again; a controller might not.
                self._repeats = end is not None
                return self._restore(stored)
            return self._replace_checkpoint(stored, rebuild)
        except BaseException:
            self._writer.close()
            raise

    def _begin_at(self, frame: int, stored: History, rebuild: Callable[[State], Engine]) -> None:
        self._setup["begins_at"] = frame
        self._follow(rebuild(stored._excerpt(slice(frame, frame + 1)).at(stored.time[frame])))

    def _restore(self, stored: StoredResult) -> Frames | None:
        if not (state := stored.source.read(_unpacked)):
            return None
        self._recorder.skip_to(frames := int(state.pop("frames")))
        self._recorder.recall(stored.events[: int(state.pop("events"))])
        self.last_frame, self.carry = stored.time[frames - 1], float(state.pop("carry"))
        self._checkpoints.restore(state)
        return self._checkpoints.look()

    def _replace_checkpoint(
        self, stored: History, rebuild: Callable[[State], Engine]
    ) -> Frames | None:
        """Other code wrote the checkpoint, so go on from the last frame, with a new one."""
        self._new_setup = True
        if not len(stored.time):
            return None
        self.last_frame = stored.time[-1]
        checks.warn(
            f"{str(self._path)!r} was written by another version of femrigid, so the run goes on "
            f"from its last frame, at t = {self.last_frame:g} s. From there it follows this "
            "version's laws: the changelog says where they differ."
        )
        self._begin_at(len(stored.time) - 1, stored, rebuild)
        self._recorder.carry_over(stored)
        self._commit(with_checkpoint=True, complete=False)
        return self._checkpoints.look()

    @property
    def due(self) -> bool:
        """Whether it is time for a commit."""
        recorder = self._recorder
        pending = (recorder.count - recorder.first) * recorder.frame_bytes
        return pending >= self._most_pending or monotonic() >= self._commit_due or not self._written

    def offer(self) -> None:
        """Commit, if it is time."""
        if self.due:
            self._commit(monotonic() >= self._checkpoint_due, complete=False)

    def result(self) -> Result:
        """All the frames so far."""
        if not self.closed:
            self._commit(with_checkpoint=False, complete=False)
        return StoredResult(self._path, self._recorder.names())

    def close(self, complete: bool) -> None:
        if not self.closed:
            try:
                self._commit(with_checkpoint=True, complete=complete and self.resumable)
            finally:
                self._writer.close()

    def abandon(self) -> None:
        """Close the file as it is."""
        self._writer.close()

    @property
    def closed(self) -> bool:
        return not self._writer.close.alive

    def _commit(self, with_checkpoint: bool, complete: bool) -> None:
        recorder, state = self._recorder, None
        written = recorder.count, self._stepper.assembled.system.time, complete
        if with_checkpoint and self.resumable:
            state = self._packed()
            self._checkpoint_due = monotonic() + max(0.5 * _PERIOD, len(state) / _CHECKPOINT_RATE)
        elif written == self._written:
            return
        began, part = monotonic(), recorder.result()
        with undisturbed():
            try:
                self._writer.put(
                    part,
                    recorder.first,
                    checkpoint=state,
                    setup=json.dumps(self._setup) if state and self._new_setup else None,
                    complete=complete,
                    keep_later=self._repeats and not complete,
                )
            except OSError as error:
                raise self._give_up(part, error) from error
            recorder.skip_to(recorder.count)
            self._written, self._new_setup = written, self._new_setup and not state
        # Even a model with thousands of fields spends most of its time on steps.
        self._commit_due = monotonic() + max(_PERIOD, 2 * (monotonic() - began))

    def _give_up(self, part: History, error: OSError) -> CannotStore:
        """Store as many frames as still fit, and close the file."""
        done, count = 0, len(part.time)
        while count := min(count // 2, len(part.time) - done):
            try:
                some = part._excerpt(slice(done, done + count))
                self._writer.put(some, self._recorder.first + done, keep_later=self._repeats)
                done += count
            except OSError:
                continue
        self._writer.close()
        result = self.result()
        failure = CannotStore(
            f"{str(self._path)!r} cannot be written: {error.strerror or error}. It holds the first "
            f"{len(result.time):,} frames. Make room on the disk, then resume the run.",
            result,
        )
        failure.errno = error.errno
        return failure

    def _packed(self) -> bytes:
        state: dict[str, Any] = self._checkpoints.capture()
        state.update(
            frames=self._recorder.count, events=self._recorder.event_count, carry=self.carry
        )
        np.savez(packed := io.BytesIO(), **state)
        return packed.getvalue()


def _unpacked(file: Any) -> dict[str, np.ndarray]:
    packed = file["restart/state"][:].tobytes()
    return dict(np.load(io.BytesIO(packed), allow_pickle=False)) if packed else {}
