"""HDF5, as MED, XDMF and Exodus files use it."""

import io
from typing import Any

import numpy as np

from femrigid._text import decoded
from femrigid.mesh.source import CUT_OFF, MOST_BYTES, Source

# Deflate cannot pack data more tightly than this.
_BEST_COMPRESSION = 1100


def open_hdf(source: Source) -> Any:
    import h5py

    try:
        return h5py.File(io.BytesIO(source.data), "r")
    except OSError:
        raise source.error(f"this is not a whole HDF5 file. {CUT_OFF}") from None


def stored(source: Source, dataset: Any) -> np.ndarray:
    """The values of a dataset, unless the file is too small to hold them."""
    _require_room(source, dataset)
    return dataset[()]


def require_stored(source: Source, group: Any) -> None:
    """Refuse a group with a dataset that the file is too small to hold."""
    group.visititems(
        lambda _, item: _require_room(source, item) if hasattr(item, "nbytes") else None
    )


def _require_room(source: Source, dataset: Any) -> None:
    room = dataset.id.get_storage_size() * (_BEST_COMPRESSION if dataset.chunks else 1)
    if dataset.nbytes > min(room, _BEST_COMPRESSION * len(source.data), MOST_BYTES):
        cause = f"{dataset.name!r} promises {dataset.size} values, which the file does not hold."
        raise source.error(f"{cause} {CUT_OFF}")


def padded_names(characters: np.ndarray, width: int) -> list[str]:
    """Names that are stored side by side, `width` bytes each."""
    raw = characters.tobytes()
    rows = (raw[start : start + width] for start in range(0, len(raw), width))
    return [decoded(row.partition(b"\0")[0]).strip() for row in rows]
