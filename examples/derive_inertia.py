"""From a tetrahedron's shape functions to the inertia tensor of a box, exactly."""

from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import sympy as sp
from matplotlib.figure import Figure

from femrigid import symbolic

rho, a, b, c = sp.symbols("rho a b c", positive=True)
origin = (0, 0, 0)


def show(title, value):
    print(f"\n{title}\n\n{sp.pretty(value, wrap_line=False)}")


tet = symbolic.Tet4()
show("The shape functions N are the barycentric coordinates:", tet.shape_functions.T)

mass = tet.mass_matrix(rho)
show("Integrating their products gives the mass matrix M:", mass)

rigid = tet.rigid_map(origin)
show("T moves the four corners as one rigid body:", rigid)

rigid_mass = rigid.T * mass * rigid
show("The first entry of T' M T is the mass:", rigid_mass[0, 0])
show("K T is zero, for any corners:", (tet.stiffness_matrix(*sp.symbols("E nu")) * rigid).norm())

# Each path along three edges, from one corner of a box to the opposite one, spans a tet.
start = -sp.Matrix([a, b, c]) / 2
box, tets = sp.zeros(6), []
for u, v, w in permutations(sp.diag(a, b, c).columnspace()):
    corners = sp.Matrix.hstack(start, start + u, start + u + v, start + u + v + w).T
    box += rigid_mass.subs(zip(tet.nodes, corners, strict=True)).expand()
    tets.append(np.array(corners.subs({a: 3, b: 2, c: 1.5}), float))
show(
    "Six such tets make a box with sides a, b and c. Its inertia tensor is:",
    box[3:, 3:].applyfunc(sp.factor),
)

figure = Figure(figsize=(8, 4), layout="constrained")
matrix, solid = figure.add_subplot(121), figure.add_subplot(122, projection="3d")
entries = np.array(20 * mass / (rho * tet.volume), int)
matrix.imshow(entries, cmap="Blues", vmax=4)
for (row, column), entry in np.ndenumerate(entries):
    matrix.text(column, row, entry or "", ha="center", va="center")
matrix.set(title="M, in units of ρV / 20", xticks=[], yticks=[])
for corners in tets:
    apart = corners + 0.8 * corners.mean(axis=0)
    solid.plot_trisurf(*apart.T, triangles=list(combinations(range(4), 3)), edgecolor="white")
solid.set(title="The six tets of a box", aspect="equal")
solid.set_axis_off()

output = Path("output")
output.mkdir(exist_ok=True)
(output / "tet4_mass.tex").write_text(symbolic.to_latex(mass, definitions=True))
(output / "tet4_rigid_mass.c").write_text(symbolic.to_c(rigid_mass, "tet4_rigid_mass"))
figure.savefig(output / "derive_inertia.png")
print(f"\nWrote derive_inertia.png, tet4_mass.tex and tet4_rigid_mass.c into {output}.")
