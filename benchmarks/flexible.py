"""A flexible boom beside Exudyn, and statics beside scikit-fem: python -m benchmarks.flexible."""

import subprocess
import sys
from functools import partial

import numpy as np

import femrigid as fr
from benchmarks.measure import Row, in_turns, show, timed
from femrigid.fem.basis import reduce
from femrigid.fem.solid import Solid

SIZE, DIVISIONS, SLEW = np.array([6, 0.2, 0.3]), (30, 2, 2), 0.5
DENSITY, MODULUS, RATIO = 2700, 7e10, 0.0
LOAD_MASS, LOAD_POSITION, STIFFNESS = 200.0, (3, 1.2, -1.6), 5e4
TIMES = np.linspace(0.25, 2, 8)
# The tip, from Exudyn with 8 modes and steps of 0.25 ms. A geometrically exact beam comes within
# 0.2 mm of it.
REFERENCE = np.array(
    [
        (2.96246, 0.67015, -0.02113),
        (2.80633, 1.51214, -0.00862),
        (2.57212, 2.22520, -0.02148),
        (2.32725, 2.76052, -0.01858),
        (2.15673, 3.06727, 0.00672),
        (2.00403, 3.31054, -0.01350),
        (1.96460, 3.36938, -0.02764),
        (1.80440, 3.59412, -0.00789),
    ]
)
# 50,400 tets each. A cube fills its factors most; scikit-fem takes too long and too much for it.
BAR, CUBE = (105, 10, 8), (21, 20, 20)


def slewing_boom(divisions: tuple[int, int, int] = DIVISIONS) -> fr.Model:
    mesh, model = fr.Mesh.box(SIZE, divisions=divisions), fr.Model(gravity=(0, 0, -9.81))
    turning = {"velocity": (0, SLEW * SIZE[0] / 2, 0), "angular_velocity": (0, 0, SLEW)}
    boom = fr.FlexibleBody(mesh, DENSITY, MODULUS, RATIO, damping_ratio=0, name="boom", **turning)
    model.add(fr.Hinge(fr.WORLD, boom.interface("-x"), (-SIZE[0] / 2, 0, 0), (0, 0, 1)))
    tip = boom.interface("+x", name="tip")
    model.add(fr.Spring(tip.point(), fr.PointMass(LOAD_MASS, LOAD_POSITION), STIFFNESS))
    return model


def boom_error(tips: np.ndarray) -> float:
    return float(np.linalg.norm(tips - REFERENCE, axis=1).max())


def boom_rows() -> list[Row]:
    from benchmarks import peer_exudyn_boom as peer

    def basis() -> None:
        solid = Solid(fr.Mesh.box(SIZE, divisions=DIVISIONS), MODULUS, RATIO, DENSITY, "boom")
        reduce(solid, [solid.patch(end)[0] for end in ("-x", "+x")], 10)

    model, (solid, faces) = slewing_boom(), peer.assembled()
    (reducing, _), peer_reducing = in_turns(
        partial(timed, basis, 1), partial(timed, partial(peer.reduce, solid, faces), 1), 5
    )
    ours = partial(timed, partial(fr.simulate, model, 2, save_every=0.25), 1)
    theirs = partial(peer.track, peer_reducing[1], faces, 1 / 280)
    (seconds, result), (peer_seconds, tips) = in_turns(ours, theirs, 9)
    errors = boom_error(result["tip"].position[1:]), boom_error(tips), 1e-3
    return [
        Row("slewing boom, 2 s", "Exudyn, 2 modes, 1/280 s", seconds, peer_seconds, *errors, 3),
        Row("its basis", "Exudyn, Craig-Bampton", reducing, peer_reducing[0], *errors, 2),
    ]


def bent(divisions: tuple[int, int, int]) -> fr.Stress:
    """A steel block of 1 cm cells, fixed at one end, with 1 kN across the other."""
    mesh = fr.Mesh.box(0.01 * np.array(divisions), divisions=divisions)
    found = fr.fem.static(mesh, 2.1e11, 0.3, fixed=["-x"], forces={"+x": (0, 0, 1000)})
    assert found.von_mises.any()
    return found


def _bent_by_peer(divisions: tuple[int, int, int]) -> np.ndarray:
    """The displacement of the corner nodes, with four Gauss points and SuperLU at its best."""
    import skfem
    from scipy.sparse.linalg import splu
    from skfem.models.elasticity import lame_parameters, linear_elasticity

    box = fr.Mesh.box(0.01 * np.array(divisions), divisions=divisions)
    mesh, end = skfem.MeshTet(box.points.T.copy(), box.tets.T.copy()), box.bounds[1, 0]
    element = skfem.ElementVector(skfem.ElementTetP2())
    basis = skfem.Basis(mesh, element, intorder=2)
    stiffness = linear_elasticity(*lame_parameters(2.1e11, 0.3)).assemble(basis)
    face = skfem.FacetBasis(
        mesh, element, facets=mesh.facets_satisfying(lambda x: x[0] > end - 1e-9)
    )
    loads = skfem.LinearForm(lambda v, _: 1000 * v[2] / face.dx.sum()).assemble(face)
    held = basis.get_dofs(lambda x: x[0] < 1e-9 - end)

    def solve(matrix, right):
        return splu(matrix.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}).solve(
            right
        )

    return skfem.solve(*skfem.condense(stiffness, loads, D=held), solver=solve)[basis.nodal_dofs].T


def _gigabytes(divisions: tuple[int, int, int]) -> float:
    """The most memory of a process that runs `bent`."""
    code = f"""from benchmarks.flexible import bent
bent({divisions})
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))"""
    return int(subprocess.check_output([sys.executable, "-c", code])) * 1024 / 1e9


def static_rows() -> list[Row]:
    bent((2, 2, 2))
    (seconds, found), (peer_seconds, moved) = in_turns(
        partial(timed, lambda: bent(BAR), 1), partial(timed, lambda: _bent_by_peer(BAR), 1), 1
    )
    difference = abs(found.displacement[: len(moved)] - moved).max() / abs(moved).max()
    remark = f"{_gigabytes(BAR):.1f} GB, and {_gigabytes(CUBE):.1f} GB for a cube, of 4 allowed"
    work, peer = "fem.static, 50,400 tets", "scikit-fem and SuperLU"
    return [Row(work, peer, seconds, peer_seconds, difference, 0, 1e-6, 2, remark)]


def rows() -> list[Row]:
    return boom_rows() + static_rows()


def show_scaling() -> None:
    """The slewing boom, on its mesh and on one that has ten times the cells."""
    print(
        "| tets | first set-up, s | steps | the run, ms | µs for each step |\n" + "|---" * 5 + "|"
    )
    for divisions in DIVISIONS, (75, 4, 4):
        model = slewing_boom(divisions)
        setup, run = timed(lambda model=model: fr.Simulation(model, step=1e-3), 1)
        steps, _ = timed(lambda run=run: run.advance(1), 7)
        seconds, result = timed(lambda model=model: fr.simulate(model, 2, save_every=0.25), 7)
        print(
            f"| {6 * np.prod(divisions):,} | {setup:.2f} | {result.stats.steps} "
            f"| {1e3 * seconds:.0f} | {1e3 * steps:.0f} |"
        )


if __name__ == "__main__":
    show(rows())
    print()
    show_scaling()
