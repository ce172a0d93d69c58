"""Solids with closed-form properties, and the comparison that the mesh tests share."""

import json
from pathlib import Path

import numpy as np

from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh
from femrigid.mesh.cells import corner_groups

CORPUS = Path(__file__).parent / "corpus"
ENTRIES = json.loads((CORPUS / "expected.json").read_text(encoding="utf-8"))
SOLIDS = [entry for entry in ENTRIES if "refuse" not in entry]
SAMPLES = Path(__file__).parent / "samples"
SAMPLE_ENTRIES = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))

# A unit cube in VTK's order, and its faces wound outward.
CUBE = np.array(corner_groups("000 100 110 010 001 101 111 011"))
QUADS = np.array(corner_groups("0321 4567 0154 1265 2376 3047"))


def boxes(*parts):
    """Mass, centre and inertia of boxes (low, high, density). A cavity has negative density."""
    mass, first, second = 0.0, np.zeros(3), np.zeros((3, 3))
    for low, high, density in parts:
        size, centre = np.subtract(high, low), np.add(high, low) / 2
        part = density * size.prod()
        mass, first = mass + part, first + part * centre
        second += part * (np.diag(size**2) / 12 + np.outer(centre, centre))
    second -= np.outer(first, first) / mass
    inertia = np.trace(second) * np.eye(3) - second
    return {"mass": mass, "center_of_mass": first / mass, "inertia": inertia}


def assert_matches(mesh, density, expected, rtol=1e-12):
    found, inertia = mass_properties(mesh, density), np.array(expected["inertia"])
    gyration = np.sqrt(np.trace(inertia) / (2 * expected["mass"]))
    errors = (
        abs(found.mass / expected["mass"] - 1),
        np.linalg.norm(found.center_of_mass - expected["center_of_mass"]) / gyration,
        np.linalg.norm(found.inertia - inertia) / np.linalg.norm(inertia),
    )
    assert max(errors) <= rtol, errors


def assert_entry(path, entry):
    assert_matches(load_mesh(path, entry["scale"]), entry["density"], entry, entry["rtol"])


def enclosed_volume(mesh):
    """The volume within the mesh's surface, which must be closed and wound one way."""
    vertices, triangles = mesh.surface()
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()
    assert sorted(edges) == sorted([b, a] for a, b in edges)
    return np.linalg.det((vertices - vertices[0])[triangles]).sum() / 6


def saved(folder, name, text):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def faces_of(low, high, diagonal=0):
    """Triangles (12, 3, 3) of a box, wound outward."""
    quads = np.roll(QUADS, diagonal, axis=1)
    return (low + CUBE * np.subtract(high, low))[quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]


def obj(polygons):
    lines = []
    for polygon in polygons:
        lines += ["v " + " ".join(map(str, point)) for point in polygon]
        lines.append("f " + " ".join(f"{i}//1" for i in range(-len(polygon), 0)))
    return "\n".join(lines)
