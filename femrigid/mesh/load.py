"""`load_mesh`: from a file to a `Mesh`."""

import os
import re
from importlib import import_module
from numbers import Real
from pathlib import Path

import numpy as np

from femrigid._checks import warn
from femrigid.errors import MeshError
from femrigid.mesh.contents import Contents
from femrigid.mesh.endings import check_ending
from femrigid.mesh.mesh import Mesh
from femrigid.mesh.repair import add_missing_nodes
from femrigid.mesh.source import CUT_OFF, MOST_CELLS, Source, summary

# The module in `formats` that reads each extension.
_READERS = {
    "gmsh": ".msh .msh2 .msh4 .gmsh",
    "abaqus": ".inp",
    "nastran": ".bdf .nas .fem .dat .blk .bulk",
    "vtk": ".vtk",
    "vtu": ".vtu .pvtu",
    "medit": ".mesh .meshb",
    "xdmf": ".xdmf .xmf",
    "exodus": ".exo .e .ex2 .exii .g .gen",
    "tetgen": ".node .ele",
    "apdl": ".cdb",
    "stl": ".stl",
    "obj": ".obj",
    "ply": ".ply",
    "cad": ".step .stp .iges .igs",
    "meshio_hdf": ".med .rmed .h5m .hmf .cgns",
    "meshio_text": ".vol .vol.gz .ugrid .su2 .mdpa .avs .tec .f3grid .post .post.gz .dato "
    ".dato.gz .xml .wkt",
    "scenes": ".dae .gltf .glb .3mf .off",
}
_WITH_UNIT = f"{_READERS['cad']} .dae .gltf .glb .3mf".split()
_TECPLOT = re.compile(rb"(?ims)^\s*VARIABLES\s*=.*^\s*ZONE\b")


def load_mesh(path: str | os.PathLike[str], scale: float | None = None) -> Mesh:
    """Read a volume mesh, a closed surface or a CAD part. The extension tells the format.

    Nodes that no cell and no node set uses are left out. So are a deck's masses, shells and
    beams, with a warning. A file that cannot be read right raises `MeshError`. The limits are
    4 GiB and 50 million cells.

    Parameters
    ----------
    path : the file.
    scale : metres for each unit of the numbers in the file, such as 1e-3 for millimetres. By
        default, the unit that a STEP, IGES, 3MF, DAE or glTF file declares, and otherwise 1.
    """
    if not isinstance(path, str | os.PathLike):
        raise MeshError(f"load_mesh takes the path of a file, not {path!r:.60}.")
    file = Path(os.path.expanduser(path))
    is_length = isinstance(scale, Real) and 0 < float(scale) < np.inf
    if scale is not None and (isinstance(scale, bool) or not is_length):
        raise MeshError(
            f"{file}: scale is {scale!r:.60}. Give the length of the file's unit in metres, such "
            "as 0.001 for millimetres."
        )
    # Damaged numbers may overflow on the way; `Mesh` refuses what is not finite.
    with np.errstate(all="ignore"):
        contents = _read(Source(file).require_content())
        if scale is not None and not contents.own_numbers:
            raise MeshError(
                f"{file}: its unit of length is mixed or unusual, so no scale fits its numbers. "
                "Leave scale out, and the declared units are used."
            )
        points = add_missing_nodes(contents.points, contents.blocks, contents.kinds)
        contents.points = points * float(contents.unit if scale is None else scale)
    left_out = ", ".join(f"{count} {name}" for name, count in (+contents.left_out).items())
    if left_out and not contents.blocks:
        raise MeshError(
            f"{file}: the mesh has no volume: there are no solid cells, only {left_out:.200}. "
            "Mesh the part in 3-D."
        )
    stray = _drop_unused_nodes(contents)
    mesh = Mesh._from_contents(contents, str(file))
    if contents.unterminated:
        only_tets = list(mesh.cells) in (["tetra"], ["tetra10"])
        tets = mesh.tets[: None if only_tets else 0, :4]
        check_ending(mesh.label, tets, len(mesh.points), stray, contents.unterminated)
    if left_out:
        warn(
            f"{file}: these elements are left out, and add no mass: {left_out}. Only solid cells "
            "count. Mesh them as solids, or add their mass to the body yourself."
        )
    return mesh


def declares_unit(path: str | os.PathLike[str]) -> bool:
    """Whether a file's format tells its unit of length."""
    return Path(path).suffix.lower() in _WITH_UNIT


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
        raise source.error(f"the file cannot be read ({summary(error)}). {CUT_OFF}") from error
    if contents.blocks:
        contents.polygons = []
    count = contents.cell_count + sum(map(len, contents.polygons))
    if count > MOST_CELLS:
        raise source.error(f"it has {count:,} cells; the limit is {MOST_CELLS:,}. Coarsen it.")
    return contents


def _format(source: Source) -> str:
    suffix = source.suffix
    if suffix == ".msh" and source.peek().startswith(b"("):
        return "fluent"
    if suffix in (".dat", ".inp") and re.search(rb"(?i)\nnblock,", source.data):
        return "apdl"
    if suffix == ".dat" and _TECPLOT.search(source.data, 0, 10_000):
        return "meshio_text"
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
