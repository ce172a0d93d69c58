"""The formats that meshio reads from text or plain binary data.

Its readers expect tidy text, and some take a part of a file for the whole. So each is handed a
tidy copy, and what it would misread is mended or refused first.
"""

import gzip
import io
import re
from collections.abc import Callable
from typing import Any

import meshio
import numpy as np
from meshio.flac3d._flac3d import read_buffer as read_flac3d
from meshio.ugrid._ugrid import determine_file_type
from meshio.ugrid._ugrid import read_buffer as read_ugrid

from femrigid._text import decoded
from femrigid.mesh.contents import Contents
from femrigid.mesh.endings import check_last_node
from femrigid.mesh.formats.from_meshio import checked_contents_of, contents_of
from femrigid.mesh.formats.libraries import guarded, scratch_copy, teach_meshio, tidy_text, watched
from femrigid.mesh.formats.markup import parse_xml
from femrigid.mesh.numbering import Numbering
from femrigid.mesh.source import CUT_OFF, MOST_BYTES, Source, plain

teach_meshio()

_NETGEN_SECTIONS = ("mesh3d", "dimension", "points", "volumeel", "surfaceel", "materials", "bcn")
_KRATOS_BLOCK = re.compile(r"(?ms)^Begin (Nodes|Elements)\b([^\n]*)\n(.*?)(^End \1\b|\Z)")
_KRATOS_SOLIDS = {4: "Tetrahedra3D4", 10: "Tetrahedra3D10", 6: "Prism3D6", 8: "Hexahedra3D8"}
_KRATOS_SOLIDS |= {20: "Hexahedra3D20", 27: "Hexahedra3D27"}
_KRATOS_FLAT = re.compile(r"2D|Line|Triangle|Quadrilateral|Shell|Membrane|Beam|Truss|3D[123]N?$")
_TECPLOT_EXTRAS = re.compile(
    r"(?im)\b(?:STRANDID|SOLUTIONTIME|C) ?= ?[^\s,]+,?|\bDT ?= ?\([^)]*\),?|^\w*AUXDATA\b.*"
)
_WKT_POINT = r" ?[-+]?[\d.]++(?: [-+]?[\d.]++){2,3} ?"
_WKT = re.compile(rf"TIN ?\((?: ?\( ?\({_WKT_POINT}(?:,{_WKT_POINT}){{3}}\) ?\) ?,?)*+ ?\)")


def read(source: Source) -> Contents:
    name, reader = _FORMATS[source.suffix.removesuffix(".gz")]
    with guarded(source, name):
        if source.suffix.endswith(".gz"):
            source.data = plain(gzip.GzipFile(fileobj=io.BytesIO(source.data)).read(MOST_BYTES + 1))
            if len(source.data) > MOST_BYTES:
                raise source.error(f"it unpacks to over {MOST_BYTES:,} bytes. Use a coarser mesh.")
        return reader(source)


def _parsed(reader: Callable[[Any], Any], text: str, binary: bool = False) -> meshio.Mesh:
    with scratch_copy(text.encode(), "mesh") as path, watched(path, binary) as file:
        return reader(file)


def _through(reader: Callable[[Any], Any], source: Source, text: str) -> Contents:
    return checked_contents_of(source, _parsed(reader, text))


def _ending_in_a_cell(source: Source, contents: Contents) -> Contents:
    """For a file that counts its nodes from 1, and may end within the last one of a cell."""
    for nodes in contents.blocks[-1:]:
        check_last_node(source, nodes + 1)
    return contents


def _avs(source: Source) -> Contents:
    return _through(meshio.avsucd.read, source, tidy_text(source, "#"))


def _netgen(source: Source) -> Contents:
    """Each release adds sections, and meshio refuses those that it does not know."""
    sections = re.split(r"(?m)^(?=[A-Za-z])", tidy_text(source, "#"))
    last = next((i for i, section in enumerate(sections) if section.startswith("endmesh")), None)
    kept = [section for section in sections[:last] if section.startswith(_NETGEN_SECTIONS)]
    return _through(meshio.netgen.read, source, "".join(kept))


def _su2(source: Source) -> Contents:
    text = re.sub(r" ?= ?", "= ", tidy_text(source, "%"))
    counts = re.findall(r"(?m)^NELEM= (\d+)", text)
    if len(counts) > 1:
        raise source.error(f"it has {len(counts)} zones. Export the mesh as one.")
    contents = _through(meshio.su2.read, source, text)
    if contents.blocks and contents.cell_count != int(counts[0]):
        cause = f"NELEM promises {counts[0]} cells, but {contents.cell_count} follow. {CUT_OFF}"
        raise source.error(cause)
    return contents


def _ugrid(source: Source) -> Contents:
    form, data = determine_file_type(source.path.name.lower()), source.data
    if form["type"] == "ascii":
        # meshio would round text to single precision.
        form, data = form | {"float_type": "f8"}, tidy_text(source).encode()
    with scratch_copy(data, "mesh") as path, path.open("rb") as file:
        return checked_contents_of(source, read_ugrid(file, form))


def _flac3d(source: Source) -> Contents:
    if b"\0" in source.data[:8]:
        with scratch_copy(source.data, "mesh") as path:
            return checked_contents_of(source, meshio.flac3d.read(path))
    text = re.sub(r'(?m)^([ZF]GROUP ["\'].*["\'])$', r"\1 SLOT 1", tidy_text(source))
    contents = _through(lambda file: read_flac3d(file, False), source, text)
    if source.data.rstrip().rpartition(b"\n")[2].lstrip().startswith(b"Z "):
        contents.unterminated = "* GROUPS"
        _ending_in_a_cell(source, contents)
    return contents


def _permas(source: Source) -> Contents:
    text = tidy_text(source, "!")
    if not re.search(r"(?im)^\$(?:END STRUCTURE|EXIT|FIN)", text):
        raise source.error(f"there is no $END STRUCTURE. {CUT_OFF}", len(source.data) - 1)
    # meshio keeps only the last list of nodes, and continues a line only after "!".
    text = re.sub(r" ?= ?", "=", text).replace("\n&", "")
    sections = re.split(r"(?m)^(?=\$)", text)
    nodes = [part.partition("\n")[2] for part in sections if part.upper().startswith("$COOR")]
    if re.search(r"(?im)^\$COOR.*\b(?:CYL|SPH|RSYS)", text):
        raise source.error("it has nodes in a local system. Export them in global coordinates.")
    cells = [
        re.sub(r"(?i)\A.*?(TYPE=\S+).*", r"$ELEMENT \1", part)
        for part in sections
        if part.upper().startswith("$ELEMENT")
    ]
    return _through(meshio.permas.read, source, "".join(["$COOR\n", *nodes, *cells, "$FIN\n"]))


def _kratos(source: Source) -> Contents:
    """meshio takes a node's id for its place in the list, and knows few of Kratos's elements."""
    nodes, cells, properties, flat = "", "", [], []
    for kind, name, rows, end in _KRATOS_BLOCK.findall(tidy_text(source, "//")):
        size = len(rows.partition("\n")[0].split()) - 2
        if not end:
            raise source.error(f"Begin {kind} has no End {kind}. {CUT_OFF}", len(source.data) - 1)
        if kind == "Nodes":
            nodes += rows
        elif rows and size in _KRATOS_SOLIDS and not _KRATOS_FLAT.search(name):
            cells += f"Begin Elements {_KRATOS_SOLIDS[size]}\n{rows}End Elements\n"
            properties += re.findall(r"(?m)^\S+ (\S+)", rows)
        elif rows and not re.match(r" ?(?:Line|Triangle|Quadrilateral|Point)", name):
            flat += [name.strip()] * rows.count("\n")
    text = f"Begin Nodes\n{nodes}End Nodes\n{cells}"
    contents = contents_of(_parsed(meshio.mdpa.read, text, binary=True), str(source.path))
    ids = np.array(re.findall(r"(?m)^\S+", nodes), np.int64)

    def blame(_: int, cause: str) -> Any:
        return source.error(cause)

    numbering = Numbering.of_nodes(ids, contents.points, blame)
    contents.blocks = [numbering.indices(block + 1, blame) for block in contents.blocks]
    contents.add_numbered_regions(np.arange(contents.cell_count), np.array(properties, np.int64))
    contents.left_out.update(flat)
    return contents


def _tecplot(source: Source) -> Contents:
    """meshio reads the first zone only, so it gets one at a time. Each is a region."""
    header, *zones = re.split(r"(?im)^(?=ZONE\b)", tidy_text(source, "#"))
    header = "".join(re.findall(r'(?im)^(?:VARIABLES|").*\n', header))
    # Names may carry a unit, as in "X [m]".
    header = re.sub(r'(?i)"(?:Coordinate)?([XYZ])(?: ?[(\[][^"]*)?"', r'"\1"', header)
    times = [re.findall(r"(?i)\bSOLUTIONTIME ?= ?([^\s,]+)", zone[:2000]) for zone in zones]
    contents = Contents()
    for number, (zone, time) in enumerate(zip(zones, times, strict=True), 1):
        if time and time != next(filter(None, times)):
            continue
        title = re.search(r'(?i)\bT ?= ?"([^"]*)"', zone[:2000])
        text = re.sub(
            r"\n\s*\n", "\n", _TECPLOT_EXTRAS.sub("", zone.replace(title[0], "") if title else zone)
        )
        piece = _through(meshio.tecplot.read, source, f"{header}ZONE {text[4:].upper()}")
        piece.regions = {}
        for name in filter(None, (title and title[1], str(number))):
            piece.add_region(name, np.arange(piece.cell_count))
        contents.add_piece(piece, contents.add_points(piece.points))
        if number == len(zones):
            _ending_in_a_cell(source, piece)
    if len(zones) > 1:
        contents.weld()
    return contents


def _dolfin(source: Source) -> Contents:
    root = parse_xml(source, source.data)
    if root.find("mesh/cells") is None:
        raise source.error("this is no DOLFIN mesh, which is what .xml stands for here.")
    for rows in root.findall("mesh/*[@size]"):
        # meshio leaves the rows that are missing as they happen to be in memory.
        if len({row.get("index") for row in rows}) != int(rows.get("size", 0)):
            raise source.error(f"<{rows.tag}> does not have the size that it promises. {CUT_OFF}")
    text = re.sub(r"<\?xml[^>]*>", "", decoded(source.data)).strip()
    with scratch_copy(text.encode(), "mesh.xml") as path:
        regions = source.path.with_name(f"{source.path.stem}_physical_region.xml")
        if regions.is_file():
            path.with_name("mesh_physical_region.xml").write_bytes(regions.read_bytes())
        return checked_contents_of(source, meshio.dolfin.read(str(path)))


def _wkt(source: Source) -> Contents:
    text = " ".join(tidy_text(source).split())
    text = re.sub(
        r"[\d.]+[eE][-+]?\d\d?\b", lambda n: np.format_float_positional(float(n[0])), text
    )
    # meshio's own pattern takes exponential time to fail.
    if not _WKT.fullmatch(text) or re.search(r"\.\d*\.|(?<!\d)\.(?!\d)", text):
        raise source.error(f"this is not a whole TIN of triangles in 3-D. {CUT_OFF}")
    return _through(meshio.wkt.read, source, text)


_FORMATS: dict[str, tuple[str, Callable[[Source], Contents]]] = {
    ".avs": ("AVS-UCD", _avs),
    ".vol": ("Netgen", _netgen),
    ".su2": ("SU2", _su2),
    ".ugrid": ("UGRID", _ugrid),
    ".f3grid": ("FLAC3D", _flac3d),
    ".post": ("PERMAS", _permas),
    ".dato": ("PERMAS", _permas),
    ".mdpa": ("Kratos", _kratos),
    ".tec": ("Tecplot", _tecplot),
    ".dat": ("Tecplot", _tecplot),
    ".xml": ("DOLFIN", _dolfin),
    ".wkt": ("WKT", _wkt),
}
