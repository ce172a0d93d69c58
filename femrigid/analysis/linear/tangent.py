"""From a system at one instant to its linear equations."""

from typing import Any

import numpy as np
from scipy import sparse

from femrigid import _checks as checks
from femrigid.analysis.assembly import constraint_rows, tangents
from femrigid.analysis.linear.constraints import Constraints, crossing
from femrigid.analysis.linear.equations import PARTS, Equations, Unknowns, picking, solve
from femrigid.analysis.linear.inputs import Channel
from femrigid.analysis.linear.outputs import Outputs
from femrigid.analysis.linear.probe import LONG, Probe
from femrigid.engine.builder import STATES
from femrigid.engine.system import ACCELERATION, POSITION, VELOCITY
from femrigid.errors import ModelError


class Tangent:
    """`lift` takes the unknowns of the `equations` to the probe's variables."""

    def __init__(
        self, probe: Probe, channels: list[Channel], outputs: Outputs, spin: np.ndarray
    ) -> None:
        self.probe, assembled = probe, probe.assembled
        mass, damping, stiffness = tangents(assembled)
        self.dofs = np.flatnonzero(assembled.dofs)
        self.mass = mass[self.dofs][:, self.dofs]
        self._held = Constraints(probe, constraint_rows(assembled, mass), self.dofs)
        by_nodes = sparse.hstack([stiffness, damping, mass]).tocsr()
        self._states = self._changing_states(by_nodes)
        self.rows = np.append(self.dofs, self._states)
        self._force = self._forces()
        self.magnitude = max(
            abs(assembled.assemble()[assembled.kinds != STATES]).max(), self._weight()
        )

        moves = np.array([len(channel.directions) == 3 for channel in channels], bool)
        self._motions = [channel for channel in channels if len(channel.directions) == 3]
        counts = dict.fromkeys(PARTS, self._held.gradient.shape[0])
        counts |= dict.fromkeys("qva", len(self.dofs)) | dict.fromkeys("pwb", int(moves.sum()))
        counts |= dict.fromkeys(("z", "z_rate"), len(self._states) + len(probe.at_own))
        self._x = x = Unknowns({**counts, "f": int((~moves).sum())})
        directions = [channel.directions[k] for k in range(3) for channel in self._motions]
        directions += [x.directions[0] for x in channels if len(x.directions) == 1]
        self.lift = self._lift(np.reshape(directions, (-1, probe.size)))

        dynamics, levels = self._residuals(by_nodes)
        g, turning = self._held.gradient, np.outer(probe.is_point | probe.is_rotation, spin)
        s, w = (
            crossing(turning, self.dofs),
            crossing(probe.v * probe.is_rotation[:, None], self.dofs),
        )
        rate = self._held.rate + g @ s
        normals = [g @ g.T @ x[nu] - g @ x[name] for nu, name in (("nu1", "q"), ("nu2", "v"))]
        self.equations = Equations(
            x,
            sparse.vstack([dynamics, self._own_rates(), levels[2], *normals]).tocsr(),
            levels[0],
            levels[1],
            (w - s) @ x["q"] + g.T @ x["mu1"] - rate.T @ x["nu1"],
            -s @ x["v"] + g.T @ x["mu2"] - rate.T @ x["nu2"],
            self._outputs(outputs),
            moves,
        )

    def _weight(self) -> float:
        heaviest = self.mass.diagonal()[self.probe.is_point[self.dofs // 3]].max(initial=0)
        return heaviest * float(np.linalg.norm(self.probe.system.gravity))

    def _changing_states(self, by_nodes: Any) -> np.ndarray:
        """A state whose rate depends on nothing, as that of a rope that never creeps, is none."""
        assembled = self.probe.assembled
        in_use = np.arange(3) < assembled.by_node("width")[:, None]
        rows = np.flatnonzero(in_use & (assembled.free & (assembled.kinds == STATES))[:, None])
        return rows[(by_nodes[rows] != 0).sum(axis=1) > 1]

    def _lift(self, inputs: np.ndarray) -> Any:
        probe, x, count = self.probe, self._x, len(self._states)
        q, v, a = (at.ravel() for at in (probe.at_q, probe.at_v, probe.at_a))
        variables = q[self.dofs], v[self.dofs], a[self.dofs], q[self._states], probe.at_own
        lift = picking(np.concatenate(variables), probe.size).T @ x["q", "v", "a", "z"]
        lift += picking(a[self._states], probe.size).T @ x["z_rate"][:count]
        lift += picking(a[self._held.rows], probe.size).T @ self._held.combination.T @ x["lam"]
        return sparse.csc_array(lift + sparse.csr_array(inputs).T @ x["p", "w", "b", "f"])

    def _forces(self) -> np.ndarray:
        """On the dofs and the states, and then the constraints at each level."""
        assembled, held = self.probe.assembled, self._held.rows
        first = assembled.assemble(level=POSITION)[:, :3].ravel()[np.append(self.rows, held)]
        levels = (VELOCITY, ACCELERATION) if len(held) else ()
        return np.concatenate(
            [first, *(assembled.assemble(level=x)[:, :3].ravel()[held] for x in levels)]
        )

    def force_change(self) -> np.ndarray:
        return self._forces() - self._force

    def _residuals(self, by_nodes: Any) -> tuple[Any, list[Any]]:
        """The elements give their tangents by the free nodes. The rest is found by differences."""
        probe, x, held, count = self.probe, self._x, self._held, len(self.rows)
        # What reads the forces of all other elements, as a winch does, has only its own tangent.
        late = [
            batch.nodes for batch, (e, _) in probe.assembled.builder.batches.items() if e.loads_last
        ]
        is_late = np.isin(self.dofs // 3, np.concatenate([[], *map(np.ravel, late)]))
        inputs, own = x.at("p", "w", "b", "f"), x.at("z")[len(self._states) :]
        columns = np.concatenate([inputs, own, *(x.at(name)[is_late] for name in "qva")])
        magnitude = np.where(
            np.arange(len(self._force)) < count, self.magnitude, abs(probe.q).max()
        )
        found = np.zeros((len(self._force), len(columns)))
        for k, column in enumerate(columns):
            direction = self.lift[:, [column]].toarray().ravel()
            found[:, k] = -probe.along(self.force_change, direction, magnitude, LONG).value

        exact = sparse.diags_array(~np.isin(np.arange(x.size), columns) * 1.0)
        dynamics = by_nodes[self.rows] @ self.lift[: by_nodes.shape[1]] @ exact
        dynamics += sparse.csr_array(found[:count]) @ picking(columns, x.size)
        if is_late.any():
            rows = np.flatnonzero(is_late)
            again = probe.jacobian(lambda: -self.force_change()[rows], self.lift, magnitude[rows])[
                0
            ]
            dynamics += picking(rows, count).T @ (again - dynamics[rows])
        by_inputs = np.split(found[count:, : len(inputs)], 3)
        self._check_agreement(by_inputs[0])
        levels = [
            sparse.csr_array(held.combination @ given) @ picking(inputs, x.size)
            + sparse.hstack(matrices) @ x["q", "v", "a"]
            for matrices, given in zip(held.levels, by_inputs, strict=True)
        ]
        return dynamics, [level.tocsr() for level in levels]

    def _check_agreement(self, gaps: np.ndarray) -> None:
        """Redundant constraints must allow the motion that each input prescribes."""
        held, gaps = self._held, gaps[:, : len(self._motions)]
        g = held.gradient
        left = held.whole @ (g.T @ solve(g @ g.T, held.combination @ gaps)) - gaps
        for channel, miss, gap in zip(self._motions, left.T, gaps.T, strict=True):
            if abs(miss).max(initial=0) > 1e-5 * abs(gap).max(initial=0):
                raise ModelError(
                    f"linearize: the input {channel.name} prescribes a motion that the other "
                    "constraints forbid. Let one Input drive all that must move together."
                )

    def _own_rates(self) -> Any:
        probe = self.probe

        def rates() -> np.ndarray:
            return np.concatenate([[], *(x.own_rates(probe.system) for x in probe.keepers)])

        base = rates()
        found = probe.jacobian(lambda: rates() - base, self.lift, abs(base))[0]
        return self._x["z_rate"][len(self._states) :] - found

    def _outputs(self, outputs: Outputs) -> Any:
        matrix, corners = self.probe.jacobian(outputs, self.lift, outputs.magnitude)
        if corners.any():
            checks.warn(
                f"linearize: the output {outputs.names[corners.argmax()]} has a corner in this "
                "state, as the tension of a line that is just taut has. C takes the mean slope."
            )
        return matrix
