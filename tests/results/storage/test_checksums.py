"""Damage raises an error, and is never read as data."""

import zlib

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import femrigid as fr
from tests.stored.models import model_of

POSITION = "components/load/fields/position"


def hoist():
    winch = fr.Winch((0, 0, 0), capacity=2.2, speed=0.5)
    load = fr.PointMass(5, (0.1, 0, -2), name="load")
    return model_of(
        fr.Tether(fr.Cable(1e5, 0.1, axial_damping=50), winch, load, segments=3, name="line")
    )


@pytest.fixture(params=["saved", "resumed"])
def run(request, tmp_path):
    path = tmp_path / "run.h5"
    with pytest.warns(fr.FemrigidWarning):
        result = fr.simulate(hoist(), 1, save_every=0.05)
        if request.param == "resumed":
            for duration in 0.25, 1:
                fr.simulate(hoist(), duration, save_every=0.05, output=path, resume=True)
    return result, (path if request.param == "resumed" else result.save(path))


def flip(path, value):
    """One bit, wherever the file has these numbers."""
    right, content = np.asarray(value).tobytes(), path.read_bytes()
    assert right in content
    path.write_bytes(content.replace(right, bytes([right[0] ^ 1]) + right[1:]))


def test_plain_h5py_reads_the_frames_and_can_check_them(run):
    result, path = run
    with h5py.File(path) as file:
        assert_array_equal(dataset := file[POSITION], result["load"].position)
        expected = [zlib.crc32(frame.tobytes()) for frame in result["load"].position]
        assert file["checksums"][:, dataset.attrs["checksum_column"]].tolist() == expected


def test_damaged_frames_are_named_and_the_others_can_be_read(run, tmp_path):
    result, path = run
    for frame in 7, 8, 9, 15:
        flip(path, result["load"].position[frame])
    stored = fr.load_result(path)
    for read in lambda: stored["load"].position, lambda: stored.to_csv(tmp_path / "all.csv"):
        with pytest.raises(fr.ModelError, match=r"run\.h5' is damaged: .* frames 7 to 9, 15\."):
            read()
    for frames in slice(7), slice(10, 15), slice(None, None, 6), 20:
        assert_array_equal(
            stored["load"].fields["position"][frames], result["load"].position[frames]
        )
    assert_array_equal(stored["line"].tension, result["line"].tension)
    assert len(stored.to_csv(tmp_path / "some.csv", end=0.3).read_text().splitlines()) == 8


def test_a_chunk_of_zeros_is_damage(run):
    with h5py.File(path := run[1]) as file:
        chunks = [file[key].id.get_chunk_info(0) for key in (POSITION, "checksums")]
    with path.open("r+b") as file:
        for chunk in chunks:
            file.seek(chunk.byte_offset)
            file.write(bytes(chunk.size))
    with pytest.raises(fr.ModelError, match="frames 0 to"):
        _ = fr.load_result(path)["load"].position


@pytest.mark.parametrize("part", ["peak_tension", "events"])
def test_a_damaged_constant_or_event_is_named(run, part):
    stored = fr.load_result(path := run[1])
    flip(path, stored.events[0].time if part == "events" else stored["line"].peak_tension)
    with pytest.raises(fr.ModelError, match=f"{part} does not match its checksum"):
        fr.load_result(path)
    with h5py.File(path, "r+") as file:
        del file["checksums"]
    assert_array_equal(fr.load_result(path)["load"].position, run[0]["load"].position)


def test_a_damaged_rule_of_interpolation_is_noticed(run):
    (path := run[1]).write_bytes(path.read_bytes().replace(b"linear", b"lineas"))
    with pytest.raises(fr.ModelError, match=r"/components/\w+ does not match its checksum"):
        fr.load_result(path)
