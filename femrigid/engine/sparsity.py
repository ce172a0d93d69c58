"""From which nodes are free and which elements join them, to the slots of one sparse matrix."""

from collections.abc import Sequence

import numpy as np

from femrigid._numba.structs import aligned
from femrigid.engine.builder import COORDINATES, MULTIPLIER, POINT, ROTATION, STATES
from femrigid.engine.linalg.ordering import plan
from femrigid.engine.system import GROUND, Batch, System


def build_pattern(
    system: System,
    batches: Sequence[Batch],
    kinds: np.ndarray,
    free: np.ndarray,
    static: bool = False,
) -> None:
    """Give the system a new matrix and its lists of free nodes, and each batch its slots.

    `static` is for the static solver, which reads the signs of the pivots.
    """
    nodes = np.flatnonzero(free)
    own = kinds[nodes]
    system.points = nodes[(own == POINT) | (own == COORDINATES)]
    system.states, system.rotations, system.multipliers = (
        nodes[own == kind] for kind in (STATES, ROTATION, MULTIPLIER)
    )
    tables = [batch.nodes[: batch.count] for batch in batches]
    none = np.zeros(0, np.int64)
    rows = np.concatenate([none, *(table.repeat(table.shape[1]) for table in tables)])
    columns = np.concatenate([none, *(x.repeat(x.shape[1], axis=0).ravel() for x in tables)])

    # What each node hands its loads to: a point or itself, and a rotation. GROUND is nothing.
    node, point, turn = system.dependents.T
    carriers = np.full((len(kinds), 2), GROUND)
    carriers[:, 0] = np.arange(len(kinds))
    carriers[node, 0], carriers[node, 1] = point, np.where(turn < 0, GROUND, turn)
    carriers[~free[carriers]] = GROUND
    lever = np.full(len(kinds), -1)
    lever[node] = np.where(carriers[node, 1] == GROUND, -1, np.arange(len(node)))

    # A pair with an arm goes to a scratch block, to be folded. Any other adds where it belongs.
    moves = carriers.max(axis=1) != GROUND
    folded = np.flatnonzero(
        (np.maximum(lever[rows], lever[columns]) >= 0) & moves[rows] & moves[columns]
    )
    twists = carriers[node, 1]
    all_rows = np.concatenate([carriers[rows, 0], carriers[rows[folded]].repeat(2), twists])
    all_columns = np.concatenate(
        [carriers[columns, 0], carriers[columns[folded]].repeat(2, axis=0).ravel(), twists]
    )
    matrix, all_slots = plan(free * (1 + (kinds == MULTIPLIER)), all_rows, all_columns, static)
    slots, end = all_slots[: len(rows)].copy(), len(all_rows) - len(node)
    targets, system.twists = all_slots[len(rows) : end], all_slots[end:]
    slots[folded] = matrix.used + np.arange(len(folded))
    system.folds = np.column_stack(
        [slots[folded], lever[rows[folded]], lever[columns[folded]], targets.reshape(-1, 4)]
    )
    matrix.blocks = aligned(matrix.used + len(folded), 3, 4)
    system.matrix, matrix.worker = matrix, system.worker

    first = 0
    for batch, table in zip(batches, tables, strict=True):
        count, width = table.shape
        batch.slots = slots[first : first + count * width**2].reshape(count, width**2)
        first += count * width**2
    _list_regularized(system, kinds, all_rows, all_columns, all_slots)


def _list_regularized(
    system: System, kinds: np.ndarray, rows: np.ndarray, columns: np.ndarray, slots: np.ndarray
) -> None:
    """For each regularized multiplier, find the blocks that say how mobile its nodes are."""
    regularized = system.multipliers[system.regularization_weights[system.multipliers] > 0]
    if len(regularized) == len(system.regularized) == 0:
        return
    diagonal = np.zeros(len(kinds), np.int64)
    diagonal[system.matrix.order] = 1 + np.arange(len(system.matrix.order))
    pairs = np.flatnonzero(
        (system.regularization_weights[rows] > 0) & (kinds[columns] != MULTIPLIER) & (slots > 0)
    )
    pairs = pairs[np.unique(slots[pairs], return_index=True)[1]]
    pairs = pairs[np.argsort(rows[pairs], kind="stable")]
    system.holds = np.column_stack([columns[pairs], slots[pairs], diagonal[columns[pairs]]])
    runs = [np.searchsorted(rows[pairs], regularized, side) for side in ("left", "right")]  # type: ignore[call-overload]
    system.regularized = np.column_stack([regularized, diagonal[regularized], *runs])
