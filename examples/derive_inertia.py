"""From a tetrahedron's shape functions to the inertia tensor of a box, exactly."""

from itertools import permutations
from pathlib import Path

import sympy as sp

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
box = sp.zeros(6)
for u, v, w in permutations(sp.diag(a, b, c).columnspace()):
    corners = sp.Matrix.hstack(start, start + u, start + u + v, start + u + v + w).T
    box += rigid_mass.subs(zip(tet.nodes, corners, strict=True)).expand()
show(
    "Six such tets make a box with sides a, b and c. Its inertia tensor is:",
    box[3:, 3:].applyfunc(sp.factor),
)

output = Path("output")
output.mkdir(exist_ok=True)
(output / "tet4_mass.tex").write_text(symbolic.to_latex(mass, definitions=True))
(output / "tet4_rigid_mass.c").write_text(symbolic.to_c(rigid_mass, "tet4_rigid_mass"))
print(f"\nWrote tet4_mass.tex and tet4_rigid_mass.c into {output}.")
