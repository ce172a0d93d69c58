"""The element types of Ansys Mechanical, such as SOLID185."""

from dataclasses import dataclass

import numpy as np

_TETS = {72, 87, 92, 98, 119, 123, 127, 148, 168, 187, 217, 221, 227, 232, 237, 240, 285, 291}
_BRICKS = {5, 30, 45, 46, 62, 64, 65, 69, 70, 73, 80, 86, 89, 90, 95, 96, 97, 107, 117, 120, 122}
_BRICKS |= {128, 147, 164, 185, 186, 190, 191, 215, 216, 220, 225, 226, 231, 236, 239, 278, 279}
# MESH200 is never solved. Its first key option gives its shape: these are the corners of solids.
_MESH_ONLY, _MESH_ONLY_CORNERS = 200, {8: 4, 9: 4, 10: 8, 11: 8}
# Springs, contact and target faces, surface loads, pretension and constraints.
_MASSLESS = {7, 12, 14, 19, 22, 26, 37, 39, 48, 49, 52, 159, 179, 184, 201, 214, 250, 251, 252}
_MASSLESS |= {_MESH_ONLY, *range(151, 157), *range(169, 179)}
_FAMILIES = {
    "MASS": (21, 71, 166),
    "LINK": (1, 8, 10, 11, 160, 167, 180),
    "BEAM": (3, 4, 23, 24, 44, 54, 161, 188, 189),
    "PIPE": (16, 17, 18, 20, 59, 60, 288, 289),
    "SHELL": (28, 41, 43, 51, 57, 61, 63, 91, 93, 99, 131, 132, 143, 157, 163, 181, 208, 209, 281),
    "PLANE": (2, 13, 25, 42, 55, 77, 82, 83, 182, 183),
}


@dataclass(frozen=True)
class ElementType:
    """The number in an element's name, and its first key option."""

    number: int
    option: int = 0

    @property
    def name(self) -> str:
        families = (family for family, numbers in _FAMILIES.items() if self.number in numbers)
        return f"{next(families, 'of type ')}{self.number}"

    @property
    def is_mesh_only(self) -> bool:
        return self.number == _MESH_ONLY

    @property
    def has_mass(self) -> bool:
        return self.number not in _MASSLESS

    @property
    def corners(self) -> int:
        """4 for a tet, 8 for a brick, and 0 for a type that is not known to be a solid."""
        if self.is_mesh_only:
            return _MESH_ONLY_CORNERS.get(self.option, 0)
        return 4 if self.number in _TETS else 8 if self.number in _BRICKS else 0

    def size(self, nodes: np.ndarray) -> int:
        """How many nodes cells (m, k) of this type have in full, or 0 if k fits none.

        The last mid-side nodes may be left out. Some programs write a tet as a collapsed brick, or
        give a brick's type to four nodes.
        """
        count = nodes.shape[1]
        if count in (4, 20):
            return count
        collapsed = count == 8 and (nodes[:, 2] == nodes[:, 3]).all()
        if self.corners == 4 and not collapsed:
            return 10 if 4 < count <= 10 else 0
        return 8 if count == 8 else 20 if 8 < count < 20 else 0
