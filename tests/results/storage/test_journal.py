import errno
import os
from itertools import count

import h5py
import pytest

import femrigid as fr
from femrigid.results.storage import journal
from femrigid.results.storage.writer import Writer, save
from tests.results import made


class Killed(BaseException):
    pass


@pytest.mark.parametrize("fault", [Killed(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_commit_cut_off_in_any_write_leaves_the_old_frames_or_the_new(
    fault, tmp_path, monkeypatch
):
    whole = made.harbour(9)
    whole.records.pop("new"), whole.records.pop("rock")
    old, new, put = whole._excerpt(slice(3)), whole._excerpt(slice(3, 9)), journal.Overlay._put
    save(old, tmp_path / "start.h5", overwrite=False)
    start, outcomes = (tmp_path / "start.h5").read_bytes(), set()
    for fatal in count():
        writes = count()

        def torn(self, offset, content, writes=writes, fatal=fatal):
            if next(writes) != fatal:
                return put(self, offset, content)
            put(self, offset, content[: len(content) // 2])
            raise fault

        (path := tmp_path / f"{fatal}.h5").write_bytes(start)
        writer = Writer(path)
        with monkeypatch.context() as patch:
            patch.setattr(journal.Overlay, "_put", torn)
            try:
                writer.put(new, 3)
                break
            except type(fault):
                pass
            finally:
                writer.close()
        outcomes.add(frames := len((found := fr.load_result(path)).time))
        made.assert_same(found, whole if frames == 9 else old)
        # The next writer finishes what is in the journal.
        writer = Writer(path)
        writer.put(new, 3)
        writer.close()
        with h5py.File(path) as file:
            assert file["components/hoist/fields/tension"][8, 5] == 805
    assert outcomes == {3, 9} and fatal > 5


def test_ctrl_c_waits_for_the_end_of_a_commit():
    steps = []
    with pytest.raises(KeyboardInterrupt), journal.undisturbed():
        os.kill(os.getpid(), 2)
        steps += ["went on"]
    assert steps
