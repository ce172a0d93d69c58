"""`load_mesh`: from a file to a `Mesh`."""

import os
import re
from importlib import import_module
from numbers import Real
from pathlib import Path

import numpy as np

from femrigid.errors import MeshError
from femrigid.mesh.contents import Contents
from femrigid.mesh.endings import check_ending
from femrigid.mesh.mesh import Mesh
from femrigid.mesh.repair import add_missing_nodes
from femrigid.mesh.source import CUT_OFF, MOST_CELLS, Source

# The module in `formats` that reads each extension.
_READERS = {
    "gmsh": ".msh .msh2 .msh4 .gmsh",
    "abaqus": ".inp",
    "nastran": ".bdf .nas .fem .dat .blk .bulk",
    "vtk": ".vtk",
    "vtu": ".vtu .pvtu",
    "medit": ".mesh .meshb",
    "med": ".med .rmed",
    "xdmf": ".xdmf .xmf",
    "exodus": ".exo .e .ex2 .exii .g .gen",
    "tetgen": ".node .ele",
    "apdl": ".cdb",
    "stl": ".stl",
    "obj": ".obj",
    "ply": ".ply",
    "cad": ".step .stp .iges .igs",
}


def load_mesh(path: str | os.PathLike[str], scale: float = 1.0) -> Mesh:
    """Read a volume mesh, a closed surface or a CAD part. The extension tells the format.

    Nodes that no cell and no node set uses are left out. A file that cannot be read right
    raises `MeshError`. The limits are 4 GiB and 50 million cells.

    Parameters
    ----------
    path : the file.
    scale : metres for each unit of the file, such as 1e-3 for millimetres.
    """
    if not isinstance(path, str | os.PathLike):
        raise MeshError(f"load_mesh takes the path of a file, not {path!r:.60}.")
    file = Path(os.path.expanduser(path))
    if isinstance(scale, bool) or not (isinstance(scale, Real) and 0 < float(scale) < np.inf):
        raise MeshError(
            f"{file}: scale is {scale!r:.60}. Give the length of the file's unit in metres, such "
            "as 0.001 for millimetres."
        )
    # Damaged numbers may overflow on the way; `Mesh` refuses what is not finite.
    with np.errstate(all="ignore"):
        contents = _read(Source(file).require_content())
        contents.points = add_missing_nodes(contents.points, contents.blocks) * float(scale)
    stray = _drop_unused_nodes(contents)
    mesh = Mesh._from_contents(contents, str(file))
    if contents.unterminated:
        surface = mesh.surface()[1] if list(mesh.cells) in (["tetra"], ["tetra10"]) else None
        check_ending(mesh.label, surface, len(mesh.points), stray, contents.unterminated)
    return mesh


def _read(source: Source) -> Contents:
    reader = import_module(f"femrigid.mesh.formats.{_format(source)}")
    try:
        contents: Contents = reader.read(source)
    except MeshError:
        raise
    except MemoryError:
        raise source.error("the mesh does not fit in memory. Use a coarser one.") from None
    except Exception as error:
        # The libraries beneath the readers raise errors of every class on a damaged file.
        detail = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise source.error(f"the file cannot be read ({detail}). {CUT_OFF}") from error
    count = contents.cell_count + sum(map(len, contents.polygons))
    if count > MOST_CELLS:
        raise source.error(f"it has {count:,} cells; the limit is {MOST_CELLS:,}. Coarsen it.")
    return contents


def _format(source: Source) -> str:
    suffix = source.path.suffix.lower()
    if suffix == ".msh" and source.peek().startswith(b"("):
        return "fluent"
    if suffix in (".dat", ".inp") and re.search(rb"(?i)\nnblock,", source.data):
        return "apdl"
    for name, suffixes in _READERS.items():
        if suffix in suffixes.split():
            return name
    known = " ".join(_READERS.values())
    raise source.error(f"the extension {suffix!r} names no known format. Use one of {known}.")


def _drop_unused_nodes(contents: Contents) -> int:
    """Returns how many nodes went. They would make finite-element matrices singular."""
    used = np.zeros(len(contents.points), bool)
    lists = [contents.blocks, contents.polygons, *contents.node_sets.values()]
    for arrays in lists:
        for nodes in arrays:
            used[nodes] = True
    if not used.all():
        contents.points, new_index = contents.points[used], np.cumsum(used) - 1
        for arrays in lists:
            arrays[:] = [new_index[nodes] for nodes in arrays]
    return len(used) - len(contents.points)
