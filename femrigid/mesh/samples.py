"""The sample meshes, which come with the package."""

from pathlib import Path

from femrigid.errors import MeshError

_HERE = Path(__file__).parent
# A wheel holds a copy of the checkout's meshes/: see pyproject.toml.
_FOLDERS = _HERE / "data", _HERE.parents[1] / "meshes"
NAMES = "payload.msh", "platform.msh", "vehicle.msh"


def sample_path(name: str) -> Path:
    """The path of a sample mesh, for `load_mesh`. All are of tetrahedra, in m, with z up.

    Parameters
    ----------
    name : "payload.msh", an instrument frame with the node set "lug"; "vehicle.msh", an ROV with
        +x forward and the node set "tether"; or "platform.msh", a semi-submersible that floats at
        z = 0, with the node set "deck".
    """
    if not isinstance(name, str) or name not in NAMES:
        raise MeshError(
            f"There is no sample mesh {name!r:.60}. Choose from {', '.join(map(repr, NAMES))}."
        )
    for folder in _FOLDERS:
        if (folder / name).is_file():
            return folder / name
    raise MeshError(f"The sample mesh {name!r} is missing from {_FOLDERS[0]}. Reinstall femrigid.")
