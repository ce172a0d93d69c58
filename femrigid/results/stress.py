"""The stress in a mesh, with all that can be made of it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from femrigid import _checks as checks
from femrigid._pickles import public
from femrigid.errors import ModelError
from femrigid.fem.recovery import Recovery
from femrigid.results import series
from femrigid.results.files import PathLike, as_path
from femrigid.results.stress_history import StressHistory

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@public
class Stress(StressHistory):
    """What `stress` and `fem.static` give. All is in the axes of `mesh`, which has n Tet10 nodes.

    From a `Result`, `displacement`, `tensor`, `von_mises` and `probe` have frames first, at `time`
    in s, and are computed when read. The memory of `peak` does not grow with the frames.

    Next to a load at a point, and in a sharp inner corner, stress rises without limit as the mesh
    is refined. Read it a few cells away.
    """

    @classmethod
    def _of(
        cls, recovery: Recovery, displacement: np.ndarray, time: Any = None, name: str | None = None
    ) -> "Stress":
        """That of one displacement (n, 3)."""
        return cls(recovery, displacement[None], _one, time, name)

    def at(self, t: float) -> "Stress":
        """The `Stress` of the one frame that is nearest to the time `t`, in s."""
        if not self._has_frames:
            raise ModelError("Stress.at: this stress is that of one instant, and has no frames.")
        first, last = self.time[[0, -1]]
        margin = 1e-9 * max(abs(first), abs(last))
        if not first - margin <= checks.number(t, "Stress.at: t") <= last + margin:
            raise checks.refuse("Stress.at: t", t, f"The frames cover {first:g} to {last:g} s.")
        k = int(abs(self.time - t).argmin())
        moved = self._displacements(slice(k, k + 1))[0]
        return self._of(self._recovery, moved, float(self.time[k]), self._name)

    def plot(self, path: PathLike | None = None, *, scale: float | None = None) -> "Figure":
        """Draw the deformed solid in the colours of its von Mises stress, at the time of the peak.

        With `path` (.png, .pdf, .svg) it is written there; without, `pyplot.show()` shows it.
        `scale` multiplies the displacement; by default, so that it can be seen.
        """
        from femrigid.results.plotting.stress import plot

        scale = checks.optional(checks.non_negative)(scale, "plot: scale")
        return plot(self, None if path is None else as_path(path, "plot: path"), scale)

    def to_paraview(
        self,
        folder: PathLike,
        *,
        start: float | None = None,
        end: float | None = None,
        every: int = 1,
        overwrite: bool = False,
    ) -> Path:
        """Write VTU files, and return the path of `stress.pvd`, which ParaView opens.

        The mesh is undeformed, for Warp By Vector, and `tensor` is in ParaView's order: xx, yy, zz,
        xy, yz, xz. The other arguments are those of `Result.to_paraview`.
        """
        from femrigid.results.export.paraview import write_stress

        frames = (
            series.chosen(self, start, end, every, "to_paraview") if self._has_frames else range(1)
        )
        return write_stress(self, as_path(folder, "to_paraview: folder"), frames, overwrite)

    def __repr__(self) -> str:
        frames = f" in {self._count} frames" * self._has_frames
        return f"<Stress at {len(self.mesh.points)} points{frames}>"


def _one(_: slice) -> np.ndarray:
    return np.ones((1, 1))
