"""Sparse solvers on the stiffness matrix of a cube: python -m benchmarks.factoring [nx ny nz].

Each runs in a process of its own, and those that are not installed are skipped.
"""

import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import sparse


def rslab(matrix):
    import rslab

    rslab.set_threads(1)
    lower = sparse.tril(matrix, format="csc")
    rslab.analyze(lower, path="ldlt", ordering="metis").factor(lower)


def scipy(matrix):
    sparse.linalg.splu(matrix, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})


def cvxopt(matrix):
    from cvxopt import cholmod, spmatrix

    lower = sparse.tril(matrix, format="coo")
    lower = spmatrix(lower.data, lower.row.astype(np.int64), lower.col.astype(np.int64))
    cholmod.numeric(lower, cholmod.symbolic(lower))


def cholespy(matrix):
    from cholespy import CholeskySolverD, MatrixType

    starts, rows = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
    CholeskySolverD(matrix.shape[0], starts, rows, matrix.data, MatrixType.CSC)


def qdldl(matrix):
    from qdldl import Solver

    Solver(matrix)


SOLVERS = {solver.__name__: solver for solver in (rslab, scipy, cvxopt, cholespy, qdldl)}


def compare(divisions: list[int]) -> None:
    import femrigid as fr

    mesh = fr.Mesh.box(0.1 * np.array(divisions), divisions=divisions).quadratic()
    free = np.flatnonzero(np.repeat(mesh.points[:, 0] > mesh.bounds[0, 0], 3))
    matrix = fr.fem.stiffness_matrix(mesh, 2.1e11, 0.3)[free][:, free].tocsc()
    print(f"| {len(mesh.tets):,} tets | s | GB |\n|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(path := f"{folder}/matrix.npz", matrix, compressed=False)
        for name in filter(find_spec, SOLVERS):
            subprocess.run([sys.executable, "-m", "benchmarks.factoring", name, path], check=False)


def _time(name: str, path: str) -> None:
    matrix, start = sparse.load_npz(path), time.process_time()
    SOLVERS[name](matrix)
    seconds, status = time.process_time() - start, Path("/proc/self/status").read_text().split()
    print(
        f"| {name} | {seconds:.1f} | {int(status[status.index('VmHWM:') + 1]) * 1024 / 1e9:.2f} |"
    )


if __name__ == "__main__":
    if len(sys.argv) == 3:
        _time(*sys.argv[1:])
    else:
        compare([int(count) for count in sys.argv[1:]] or [12, 12, 12])
