"""Natural frequencies and their shapes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import ModelError
from femrigid.results import style
from femrigid.results.files import PathLike, as_path, replacing
from femrigid.results.state import Record, Records, State
from femrigid.spatial import exponential_map, rotation_matrix

MOTIONS = "surge", "sway", "heave", "roll", "pitch", "yaw"


class Modes(Records):
    """`modes[component]` gives displacements with modes first: a line's `nodes`, a point's or a
    body's `position`, and a body's `turn` or a rod's `turns`, rotation vectors. All are in world
    axes. A flexible body also has its `amplitudes`.

    Attributes
    ----------
    frequencies : (modes,), Hz, ascending.
    labels : for each mode, the name of the component with most of its kinetic energy. A body or a
        point adds its chief motion in world axes, as in "buoy heave". `print(modes)` lists them.
    shapes : (modes, n), in the coordinates of `assemble`, scaled to a modal mass of 1.
    equilibrium : the `State` that they are about.
    """

    def __init__(
        self,
        frequencies: np.ndarray,
        shapes: np.ndarray,
        equilibrium: State,
        records: Mapping[str, Record],
        names: Mapping[Any, str],
        labels: Sequence[str],
    ) -> None:
        super().__init__(records, names)
        self.frequencies, self.shapes, self.equilibrium = frequencies, shapes, equilibrium
        self.labels = list(labels)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Modes that 0.1 pickled have no labels.
        super().__setstate__({"labels": [""] * len(state["frequencies"]), **state})

    @property
    def periods(self) -> np.ndarray:
        """(modes,), s: one over each frequency, so the longest is first."""
        return 1 / self.frequencies

    def __str__(self) -> str:
        columns = {
            "mode": np.arange(len(self.frequencies)) + 1,
            "period, s": self.periods,
            "frequency, Hz": self.frequencies,
            "": [style.printable(label) for label in self.labels],
        }
        return style.table(columns, digits=5)

    def __repr__(self) -> str:
        return f"<Modes at {np.array2string(self.frequencies, precision=4, threshold=12)} Hz>"

    def plot(self, path: PathLike | None = None, *, count: int = 6) -> Any:
        """Draw the first `count` shapes over the equilibrium. Returns the matplotlib figure.

        With `path` (.png, .pdf, .svg) it is written there; without, `pyplot.show()` shows it.
        """
        from matplotlib import pyplot as plt
        from matplotlib.figure import Figure

        path = None if path is None else as_path(path, "Modes.plot: path")
        if path and path.suffix.lower() not in (".png", ".pdf", ".svg", ".jpg", ".jpeg", ".eps"):
            raise checks.refuse("Modes.plot: path", str(path), "End it in .png, .pdf or .svg.")
        shown = min(checks.count(count, "Modes.plot: count"), len(self.frequencies))
        if shown < 1:
            raise ModelError("Modes.plot: the model has 0 modes to draw.")
        still = self._curves(0, 0.0)
        points = np.concatenate(still)
        size = np.ptp(points, axis=0).max() or 1.0
        columns = min(shown, 3)
        rows = -(-shown // columns)
        figure = (Figure if path else plt.figure)(
            figsize=(4 * columns, 3.8 * rows), layout="constrained"
        )
        for k in range(shown):
            axes = figure.add_subplot(rows, columns, k + 1, projection="3d")
            for curves, colour in (still, "0.7"), (self._curves(k, self._gain(k, size)), "C0"):
                for curve in curves:
                    axes.plot(*curve.T, color=colour, marker="o" if len(curve) == 1 else "")
            centre = (points.min(axis=0) + points.max(axis=0)) / 2
            for axis, middle in zip("xyz", centre, strict=True):
                limits = middle - 0.6 * size, middle + 0.6 * size
                axes.set(**{f"{axis}lim": limits, f"{axis}label": f"{axis} (m)"})
            axes.locator_params(nbins=4)
            axes.set_box_aspect((1, 1, 1), zoom=0.85)
            title = f"Mode {k + 1}: {self.frequencies[k]:.4g} Hz\n{style.shown(self.labels[k])}"
            axes.set_title(title.strip(), parse_math=False)
        if path is not None:
            with replacing(path) as draft:
                figure.savefig(draft, dpi=110, format=path.suffix[1:].lower())
        return figure

    def _gain(self, mode: int, size: float) -> float:
        """The factor that moves something by a tenth of the model, or turns it by half a radian."""
        moves = [
            abs(values[mode]).max() / (0.5 if field.startswith("turn") else 0.1 * size)
            for record in self.records.values()
            for field, values in record.fields.items()
        ]
        return 1 / max(moves)

    def _curves(self, mode: int, gain: float) -> list[np.ndarray]:
        """Lines and springs as they are, points as dots, and bodies as the edges of a box."""
        curves = []
        for name, shape in self.records.items():
            rest = self.equilibrium[name]
            if "nodes" in shape.fields:
                curves.append(rest.nodes + gain * shape.nodes[mode])
                continue
            position = rest.position + gain * shape.position[mode]
            box = _outline(rest) if rest.kind == "body" else None
            if box is not None and "amplitudes" in shape.fields:
                # To first order, so that turn and deformation still cancel where it is held.
                arms = _bent(rest, box, rest.amplitudes + gain * shape.amplitudes[mode])
                curves.append(position + arms[1] + np.cross(gain * shape.turn[mode], arms[0]))
            elif box is not None:
                turn = rotation_matrix(exponential_map(gain * shape.turn[mode]))
                curves.append(position + box @ (turn @ rotation_matrix(rest.orientation)).T)
            else:
                curves.append(position[None])
        return curves


def _bent(body: Record, path: np.ndarray, amplitudes: np.ndarray) -> np.ndarray:
    """A path through the nodes of a flexible body that are nearest to another.

    It is (2, points, 3), from the body's origin in world axes: undeformed, and deformed.
    """
    from scipy.spatial import KDTree

    samples = np.linspace(path[:-1], path[1:], 60, axis=1).reshape(-1, 3)
    nodes = body.vertex_nodes[KDTree(body.vertices).query(samples)[1]]
    places, moved = body.points[nodes], np.tensordot(amplitudes, body.shapes[:, nodes], 1)
    return np.array([places, places + moved]) @ rotation_matrix(body.orientation).T


def _outline(body: Record) -> np.ndarray | None:
    """A path along the edges of a box, in the body's frame: the mesh's, or one of equal inertia."""
    if drawn := [body.constants[x] for x in ("vertices", "member_vertices") if x in body.constants]:
        low, high = np.vstack(drawn).min(axis=0), np.vstack(drawn).max(axis=0)
    elif "inertia" in body.constants:
        moments = np.diag(body.inertia)
        half = np.sqrt(np.maximum(1.5 * (moments.sum() - 2 * moments) / body.mass, 0))
        centre = (body.center_of_mass - body.position) @ rotation_matrix(body.orientation)
        low, high = centre - half, centre + half
    else:
        return None
    tour = np.array([0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4])
    return np.where(tour[:, None] >> np.arange(3) & 1, high, low)
