"""The rules of the package's layout, as docs/architecture.md states them."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "femrigid"
FILES = sorted(PACKAGE.rglob("*.py"))
FEATURES = (
    "bodies lines winch loads contact joints custom rods sheaves flexible gravity floor water "
    "members wind potential_flow air magnetism fused_tether"
)
# In these folders each group imports only from itself and the groups before it. A module that is
# not named, like those of any other folder, must only be in no circle.
ORDER = {
    (): "_pickles _blas errors _checks _digests _text|_numba|spatial|symbolic|generated|mesh|fem"
    "|engine|results|report|components|importers|analysis|demos cli _generate",
    ("engine",): "linalg|system builder assembly assembled frames|integrators|statics",
    ("results",): "state history|storage plotting export|result stored",
    ("components",): "signals|capabilities report|context|base|model|" + FEATURES.replace(" ", "|"),
}
PEERS = "moordyn", "exudyn", "mujoco", "skfem"


def name_of(path):
    return path.relative_to(PACKAGE).with_suffix("").parts


@cache
def import_statements(path):
    """All of them, and those at the top level."""
    tree, kinds = ast.parse(path.read_text("utf-8")), ast.Import | ast.ImportFrom
    return [[x for x in nodes if isinstance(x, kinds)] for nodes in (ast.walk(tree), tree.body)]


def imports(path, top_only=False):
    """Each imported name in full, also from inside functions and under TYPE_CHECKING."""
    for node in import_statements(path)[top_only]:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        else:
            assert node.level == 0, f"{path}: imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def own_imports(path, top_only=False):
    """The modules of the package that a file imports."""
    for name in imports(path, top_only):
        first, *parts = name.split(".")
        if first == "femrigid":
            while parts and not any(
                PACKAGE.joinpath(*parts).with_suffix(x).exists() for x in ("", ".py")
            ):
                parts.pop()
            yield (*parts, "__init__") if PACKAGE.joinpath(*parts).is_dir() else tuple(parts)


@cache
def graphs():
    """For each folder, which of its entries import which. A subfolder counts as one module."""
    found = defaultdict(lambda: defaultdict(set))
    for path in FILES:
        source = name_of(path)
        for target in own_imports(path):
            assert source != target, f"{path} imports itself"
            k = next(k for k, (a, b) in enumerate(zip(source, target, strict=False)) if a != b)
            found[source[:k]][source[k]].add(target[k])
    return {folder: dict(graph) for folder, graph in found.items()}


def test_no_folder_has_a_circle_of_imports():
    found = graphs()
    assert len(found) > 20
    for graph in found.values():
        TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("folder", ORDER, ids=lambda folder: "/".join(folder) or "top")
def test_imports_go_one_way(folder):
    ranks = {name: k for k, group in enumerate(ORDER[folder].split("|")) for name in group.split()}
    graph = graphs()[folder]
    edges = [(a, b) for a in graph for b in graph[a] if a in ranks and b in ranks]
    assert edges and [(a, b) for a, b in edges if ranks[b] > ranks[a]] == []
    if folder == ():
        assert set(graph) - set(ranks) == {"__init__"}
        assert {a for a in graph if "__init__" in graph[a]} <= {"demos", "cli"}


def test_the_engine_names_no_feature():
    words = (
        "tether|winch|drum|contact|friction|floor|water|wave|joint|hinge|chain|cable|segment|"
        "hull|obstacle|spring|line|orbit"
    )
    # A line search is a method, and not a line.
    feature = re.compile(rf"(?<![a-z])({words})(s|es)?(?![a-z]|.search)", re.IGNORECASE)
    found = []
    for path in sorted((PACKAGE / "engine").rglob("*.py")):
        tree = ast.parse(path.read_text("utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""  # a docstring may give an example
        found += [(path.name, match[0]) for match in feature.finditer(ast.unparse(tree))]
    assert found == []


def test_libraries_stay_where_they_belong():
    for path in FILES:
        packages = {name.partition(".")[0] for name in imports(path)}
        assert not packages & set(PEERS), path
        assert name_of(path)[0] == "_numba" or not packages & {"numba", "llvmlite"}, path
        assert name_of(path)[0] != "generated" or "sympy" not in packages, path


def test_a_feature_keeps_its_laws_and_its_kernels_apart():
    for path in FILES:
        own, targets = name_of(path), set(own_imports(path))
        if own[-1] not in ("laws", "_generate"):
            assert not [name for name in own_imports(path, True) if name[-1] == "laws"], path
        if own[0] != "components":
            continue
        if own[-1] == "__init__":
            assert targets <= {("_pickles",)}, path
        elif own[-1] == "laws":
            assert all(x[0] in ("symbolic", "errors") or x[-1] == "laws" for x in targets), path
        elif is_kernel(own):
            # It would be compiled again whenever a public class or a build step changed.
            below = "_numba", "engine", "generated"
            assert all(x[0] in below or is_kernel(x) for x in targets), path


@cache
def is_kernel(name):
    path = PACKAGE.joinpath(*name).with_suffix(".py")
    compiles = re.search(
        r"@(Compiled|inline|routine)|Element\.generated\(\w+\)$", path.read_text("utf-8"), re.M
    )
    return bool(compiles) and name[-1] != "custom"


def test_no_file_is_long():
    written = (path for path in FILES if name_of(path)[0] != "generated")
    assert [path for path in written if path.read_text("utf-8").count("\n") > 400] == []


def test_the_tests_mirror_the_package():
    tests = Path(__file__).parent
    folders = {path.parent.relative_to(tests) for path in tests.rglob("test_*.py")}
    assert {str(x) for x in folders if not (PACKAGE / x).is_dir()} == {"stored", "validation"}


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
