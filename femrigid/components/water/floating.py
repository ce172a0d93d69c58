"""The batches for one mesh in water, and what changes in them when a hold floods."""

import math
from typing import Any

import numpy as np

from femrigid import _checks as checks
from femrigid.components.capabilities import Hull
from femrigid.components.context import BuildContext
from femrigid.components.water.cells import cell_size, cells_of, cut
from femrigid.components.water.flooding import RIMS, Rims
from femrigid.components.water.flow import Probes
from femrigid.components.water.holds import find_holds
from femrigid.components.water.hull_mesh import expose, outer_surface, pressed
from femrigid.components.water.hull_pressure import HULL
from femrigid.components.water.surfaces import lanes
from femrigid.components.water.wave_kinematics import Sea
from femrigid.components.water.wet_volume import (
    CELLS,
    FLOODED,
    MEASURED_CELLS,
    MOMENTS,
    ORIGIN,
    SCALES,
)
from femrigid.engine.assembled import AssembledSystem
from femrigid.results.fields import HISTORY

_BAND = 1e-4  # of a hull's radius: how closely the flooding of a hold is found
_NEGLIGIBLE = 1e-5  # of a cell's radius


class FloatingMesh:
    """A dry hold counts as part of the hull: it has a lid to press on, and cells of its own."""

    def __init__(
        self, context: BuildContext, body: Any, item: Hull, water: Any, probes: Probes, still: bool
    ) -> None:
        """With `still`, the waves do not press on it."""
        self._context, self._body, self._water, self._site = context, body, water, item.site
        origin, gravity = np.negative(item.site.offset), -context.builder.gravity[0, 2]
        vertices, triangles = outer_surface(item.mesh, origin, item.center_of_buoyancy)
        self._holds = holds = find_holds(vertices, triangles)
        solid = vertices[triangles]
        size = cell_size(solid, item, probes)
        groups = [cut(corners, size) for corners in (solid, *(hold.air for hold in holds))]
        self.cells = cells_of([part for group in groups for part in group])
        # The hold of each cell, of each face and of each triangle of a lid; -1 for none.
        self._cell_holds = np.repeat(np.arange(-1, len(holds)), [len(x) for x in groups])
        self._face_holds = np.full(len(triangles), -1)
        self._lid_holds = np.repeat(np.arange(len(holds)), [len(hold.lid) for hold in holds])
        for k, hold in enumerate(holds):
            self._face_holds[hold.faces] = k
        lids = np.concatenate([solid[:0], *(hold.lid for hold in holds)]).reshape(-1, 3)
        triangles = np.vstack([triangles, len(vertices) + np.arange(len(lids)).reshape(-1, 3)])
        sea = Sea() if still else probes.sea
        self._hull = pressed(np.vstack([vertices, lids]), triangles, sea, gravity)
        self._rims = Rims(self._flood)
        self._rims.flooded = self._flooded_before()

    def install(self, offsets: np.ndarray, loaded: bool, shared: dict[str, Any]) -> None:
        """Add the batches. `offsets` are those of its probes; `loaded` cells take forces."""
        builder, hull, cells = self._context.builder, self._hull.batch, self.cells
        hull.set(density=self._water.density, **shared)
        cells.set(offsets=offsets, grid=hull.grid, time=math.nan, **shared)
        wet = cells.wet
        wet[:, ORIGIN] = offsets[:] = cells.origins
        wet[:, SCALES, 1], wet[:, SCALES, 2] = hull.grid.sea.crest > 0, _NEGLIGIBLE * cells.radii
        self._apply_flooding()
        with builder.owned_by(self._context.label(self._body)):
            builder.add(HULL, self._site[:2], batch=hull)
            builder.add(CELLS if loaded else MEASURED_CELLS, self._site[:2], batch=cells)
            if self._holds:
                self._add_rims(shared)

    def _flooded_before(self) -> np.ndarray:
        context, count = self._context, len(self._holds)
        water, body = context.records.get(self._water), context.records.get(self._body)
        # The first release, whose records lack these two, took every hold as flooded.
        marks = {*water.constants, *body.fields} if water is not None and body is not None else None
        if marks is not None and not marks & {"superpose", "flooded"}:
            return np.ones(count)
        return context.history(self._body, "flooded", count)

    def _add_rims(self, shared: dict[str, Any]) -> None:
        context, rims, hull, count = self._context, self._rims, self._hull.batch, len(self._holds)
        outlines = [self._along(hold.lid[:, 0], hold.lid[:, 1]) for hold in self._holds]
        rims.set(vertices=lanes(np.vstack(outlines)), starts=np.cumsum([0, *map(len, outlines)]))
        rims.set(band=_BAND * hull.radius, grid=hull.grid, **shared)
        added = context.builder.add(RIMS, [self._site[:2]] * count, batch=rims, history=count)
        context.add_fields(
            self._body, lambda frames: {"flooded": frames.history(added)}, {"flooded": HISTORY}
        )
        context.afterwards.append(self._start)
        context.at_rest.append(self._flood_sunk_rims)

    def _start(self, assembled: AssembledSystem) -> None:
        assembled.place()
        # A body that starts under water never was dry.
        sunk = self._heights(assembled, self._hull.batch.vertices).max() < 0
        self._flood_sunk_rims(assembled, quiet=sunk)

    def _along(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Points on these edges, so close that no crest passes between them."""
        spacing = self._hull.batch.grid.spacing or math.inf
        counts = np.clip(np.ceil(np.linalg.norm(ends - starts, axis=1) / spacing), 1, 256)
        edges = zip(starts, ends, counts.astype(int), strict=True)
        return np.vstack([np.linspace(a, b, count, endpoint=False) for a, b, count in edges])

    def _flood_sunk_rims(self, assembled: AssembledSystem, quiet: bool = False) -> bool:
        """Where no event can. Tells whether any hold flooded."""
        assert RIMS.event is not None
        RIMS.event(assembled.system, self._rims)
        sunk = np.flatnonzero(self._rims.events[:, 0] > 0).tolist()
        for row in sunk:
            self._flood(assembled, row, quiet)
        return bool(sunk)

    def _flood(self, assembled: AssembledSystem, row: int, quiet: bool = False) -> str | None:
        self._rims.flooded[row], hold = 1, self._holds[row]
        self._apply_flooding()
        bottom, sill = (self._heights(assembled, x).min() for x in (hold.air, hold.rim))
        # A hollow that opens sideways or downward has kept no water out.
        if quiet or bottom > sill - 10 * self._rims.band:
            return None
        time = assembled.system.time
        when = f"at t = {time:.6g} s" if self._context.regime == "motion" else "at rest"
        checks.warn(
            f"{self._context.label(self._body)}: the rim of a hold is under water {when}, so the "
            "hold floods, and lifts no more. To keep it dry, give it more freeboard or a deck."
        )
        return "flooded"

    def _heights(self, assembled: AssembledSystem, points: np.ndarray) -> np.ndarray:
        """m over the still surface, of points in body axes."""
        system, site = assembled.system, self._site
        height = system.q[site.point, 2] - self._rims.surface
        return height + points[..., :3] @ system.rotation[site.rotation, :, 2]

    def _apply_flooding(self) -> None:
        flooded, cells = self._rims.flooded > 0, self.cells
        exposed = np.append(flooded, True)[self._face_holds]
        expose(self._hull, np.append(exposed, ~flooded[self._lid_holds]))
        gone = np.append(flooded, False)[self._cell_holds]
        cells.states[gone], cells.wet[gone, MOMENTS:] = FLOODED, 0.0
        cells.wet[:, SCALES, 0] = 1 / cells.wholes[~gone, 3, 3].sum()
