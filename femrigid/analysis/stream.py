"""Move a run's frames into a file as it goes, with a checkpoint to resume from."""

import io
import json
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from femrigid.analysis.recorder import Recorder
from femrigid.engine.frames import Frames
from femrigid.engine.integrators.checkpoint import Checkpoints
from femrigid.engine.integrators.stepper import Stepper
from femrigid.results.files import CannotStore
from femrigid.results.history import History
from femrigid.results.result import Result
from femrigid.results.storage.journal import undisturbed
from femrigid.results.storage.reader import Source
from femrigid.results.storage.writer import Writer, save
from femrigid.results.stored import StoredResult

_PERIOD = 0.7  # s of wall time between commits; a slice and a commit come on top
_PENDING = 2**20  # bytes of frames that are worth a commit sooner
_PENDING_A_FIELD = 2**14  # each field costs a commit as much as this many bytes do
# A large model's checkpoint takes long to write, so it is written less often than its frames.
_CHECKPOINT_RATE = 4e6  # bytes for each second of the run


def stored_setup(path: Path) -> dict[str, Any]:
    """What the run in a file was started with."""
    source = Source(path)
    setup = source.read(lambda file: "restart" in file and json.loads(file["restart/setup"][()]))
    if not setup:
        raise source.refuse(
            "was written by Result.save, and holds no checkpoint to resume from. "
            "Go on from its last frame with start=result.at(result.time[-1])."
        )
    return setup


class Stream:
    """A run's file. `resumable` says whether the engine is just now in a state to go on from."""

    def __init__(
        self, path: Path, recorder: Recorder, stepper: Stepper, setup: dict[str, Any]
    ) -> None:
        self._path, self._recorder, self._stepper = path, recorder, stepper
        self._checkpoints = Checkpoints(stepper)
        self._setup = {**setup, "engine": self._checkpoints.signature()}
        self.resumable, self.carry = True, 0.0
        self._commit_due = self._checkpoint_due = monotonic()
        self.last_frame = stepper.assembled.system.time  # s: the last before the checkpoint
        self._most_pending = max(_PENDING, _PENDING_A_FIELD * recorder.field_count)
        self._repeats = False
        self._written: tuple[int, float, bool] | None = None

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

    def resume(self, end: float | None) -> Frames | None:
        """Go back to the file's checkpoint, for a run up to `end`, and give the state there."""
        self._writer = Writer(self._path)
        try:
            source = Source(self._path)
            self._compare(source, stored_setup(self._path))
            state, last = source.read(lambda file: (_unpacked(file), file["time"][-1:]))
            if (
                end is not None
                and (last > end + 1e-6 * self._setup["settings"]["save_every"]).any()
            ):
                raise source.refuse(
                    f"already reaches t = {last[0]:g} s, and this run would end at {end:g} s. "
                    "Give a longer duration, or read it with load_result."
                )
        except BaseException:
            self._writer.close()
            raise
        self._path = self._path.absolute()
        # A run comes to the frames past its checkpoint again; a controller might not.
        self._repeats = end is not None
        if not state:
            return None
        self._recorder.skip_to(frames := int(state.pop("frames")))
        self.last_frame = source.read(lambda file: file["time"][frames - 1])
        self.carry = float(state.pop("carry"))
        self._checkpoints.restore(state)
        return self._checkpoints.look()

    def offer(self) -> None:
        """Commit, if it is time."""
        recorder = self._recorder
        pending = (recorder.count - recorder.first) * recorder.frame_bytes
        if pending >= self._most_pending or monotonic() >= self._commit_due or not self._written:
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
                    complete=complete,
                    keep_later=self._repeats and not complete,
                )
            except OSError as error:
                raise self._give_up(part, error) from error
            recorder.skip_to(recorder.count)
            self._written = written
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
        np.savez(packed := io.BytesIO(), **state, frames=self._recorder.count, carry=self.carry)
        return packed.getvalue()

    def _compare(self, source: Source, stored: dict[str, Any]) -> None:
        old, new = stored["model"], self._setup["model"]
        changes = [f"{part} is missing" for part in old if part not in new]
        changes += [f"{part} is new" for part in new if part not in old]
        differ = [part for part in new if old.get(part, new[part]) != new[part]]
        # Components that come or go change the order too, which need not be said.
        changes += [
            f"{part} has changed" for part in differ if not (changes and "the order" in part[:9])
        ]
        for name, value in self._setup["settings"].items():
            if (before := stored["settings"].get(name)) != value:
                changes.append(f"{name} was {before!r} and is now {value!r}")
        if not changes and stored["engine"] != self._setup["engine"]:
            raise source.refuse(
                "cannot be resumed: the law of an element has changed, or the version of femrigid. "
                "Undo the change, or go on from its last frame in another file, with "
                "start=result.at(result.time[-1])."
            )
        if changes:
            listed = "; ".join(changes[:6]) + (
                f"; and {len(changes) - 6} more" * (len(changes) > 6)
            )
            raise source.refuse(
                f"holds a run of a different model, and cannot be resumed: {listed}. "
                "Undo the change, or start again in another file."
            )


def _unpacked(file: Any) -> dict[str, np.ndarray]:
    packed = file["restart/state"][:].tobytes()
    return dict(np.load(io.BytesIO(packed), allow_pickle=False)) if packed else {}
