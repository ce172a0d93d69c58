import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "femrigid"
LAYERS = [
    *(
        "errors",
        "_checks",
        "_text",
        "_jit",
        "spatial",
        "symbolic",
        "generated",
        "mesh",
        "fem",
        "engine",
        "elements",
    ),
    *("components", "results", "analysis", "__init__", "demos", "cli", "__main__"),
]


def layer_of(name):
    return LAYERS.index(name if name in LAYERS else "__init__")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("top", sorted(PACKAGE.glob("[a-z]*")), ids=lambda p: p.name)
def test_imports_go_one_way(top):
    for path in top.rglob("*.py") if top.is_dir() else [top]:
        for name in imports(path):
            first, second = f"{name}.".split(".")[:2]
            assert first != "femrigid" or layer_of(second) <= LAYERS.index(top.stem), (path, name)
            assert first not in ("moordyn", "exudyn", "mujoco", "trimesh", "skfem"), (path, name)
            assert top.name != "generated" or first != "sympy" != second != "symbolic", path


def test_a_run_needs_neither_sympy_nor_matplotlib():
    code = """
import sys, femrigid as fr
model = fr.Model()
box = fr.RigidBody.from_mesh(fr.Mesh.box((1, 1, 1)), 500, position=(3, 0, -4))
ship = fr.DrivenPoint(fr.Table([0, 1], [(0, 0, 0), (0, 0, 1)]))
model.add(fr.Tether(fr.Cable(2e6, 0.3), ship, box.point((0, 0, 0.5))))
fr.simulate(model, 0.1)
print(sorted({"sympy", "matplotlib"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "[]"
