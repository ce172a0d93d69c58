"""A model's linear equations about one state."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from femrigid import _checks as checks
from femrigid._numba.cache import announcing
from femrigid._pickles import public
from femrigid.analysis.linear.deviation import Deviation
from femrigid.analysis.linear.equations import MAX_STATES
from femrigid.analysis.linear.inputs import channels
from femrigid.analysis.linear.outputs import Outputs
from femrigid.analysis.linear.probe import Probe
from femrigid.analysis.linear.steady import unsteady
from femrigid.analysis.linear.tangent import Tangent
from femrigid.analysis.restart import stepped_to
from femrigid.components.model import Model
from femrigid.components.signals.signals import Input
from femrigid.errors import FemrigidError
from femrigid.results.state import State


def linearize(
    model: Model,
    inputs: Sequence[Input] = (),
    outputs: Sequence[tuple[Any, ...]] = (),
    *,
    state: State | None = None,
    spin: ArrayLike = (0, 0, 0),
) -> "LinearModel":
    """ẋ = A x + B u and y = C x + D u, for small deviations from a state.

    A stop that carries load, and a joint that sticks, are stiff springs. Quadratic drag gives no
    damping at rest.

    Parameters
    ----------
    inputs : `Input`s of the model, about their present values; one with three columns counts as
        three. One that prescribes a motion (a position, an `angle`, an `offset` or a winch's
        `speed`) enters as the acceleration of that motion, whose place and speed join x.
    outputs : each `(component, field)` or `(component, field, index)`, flattened in order: any
        result that is smooth there. An `orientation` gives a small turn about x, y and z.
    state : by default the model's start. It may be moving; one that is not steady earns a warning.
    spin : (3,), rad/s. Deviations are in axes that turn so about the origin, and lie along the
        world's at that instant. A circular orbit is steady in them.
    """
    turning = checks.vector(spin, "linearize: spin")
    with announcing():
        probe = Probe(model, stepped_to(model, state))
        given, read = channels(probe, inputs, turning), Outputs(probe, outputs)
        tangent = Tangent(probe, given, read, turning)
    if cause := unsteady(tangent, turning):
        checks.warn(
            f"linearize: the state is not steady, since {cause}. The linear model holds only for "
            "an instant. Give state=equilibrium(model), or the spin of axes in which it is steady."
        )
    return LinearModel(tangent, [channel.name for channel in given], read.names, turning, not cause)


@public
class LinearModel:
    """What `linearize` gives. The dense matrices are made when first asked for.

    x has two entries for each degree of freedom, in no particular basis, and one for each
    first-order state, as of a rope's creep. Outputs are in their fields' units.

    Attributes
    ----------
    inputs, outputs : the name of each, such as "rail_effort" or "load_position[2]".
    """

    def __init__(
        self,
        tangent: Tangent,
        inputs: list[str],
        outputs: list[str],
        spin: np.ndarray,
        steady: bool,
    ) -> None:
        self._tangent, self._equations = tangent, tangent.equations
        self._spin, self._steady = spin, steady
        self.inputs, self.outputs = _distinct(inputs), _distinct(outputs)

    @cached_property
    def _dense(self) -> list[np.ndarray]:
        unknowns, rates = self._equations.minimal()
        blocks = rates, self._equations.outputs @ unknowns
        return [x.copy() for block in blocks for x in np.hsplit(block, [len(rates)])]

    @property
    def A(self) -> np.ndarray:
        """The state matrix (states, states), of ẋ = A x + B u."""
        return self._dense[0]

    @property
    def B(self) -> np.ndarray:
        """The input matrix (states, inputs), of ẋ = A x + B u."""
        return self._dense[1]

    @property
    def C(self) -> np.ndarray:
        """The output matrix (outputs, states), of y = C x + D u."""
        return self._dense[2]

    @property
    def D(self) -> np.ndarray:
        """The feedthrough matrix (outputs, inputs), of y = C x + D u."""
        return self._dense[3]

    @cached_property
    def poles(self) -> np.ndarray:
        """Complex (states,), 1/s: the eigenvalues of A, from the smallest in size."""
        poles = np.linalg.eigvals(self.A).astype(complex)
        return poles[np.lexsort([poles.imag, abs(poles)])]

    def response(self, frequencies: ArrayLike) -> np.ndarray:
        """Complex (frequencies, outputs, inputs): C (2πi f - A)⁻¹ B + D, with f in Hz.

        It solves the sparse equations, so its cost is linear in the size of the model.
        """
        listed = [frequencies] if np.isscalar(frequencies) else frequencies
        remedy = "Give a list of finite numbers, in Hz."
        return self._equations.response(
            checks.array(listed, "response: frequencies", (-1,), remedy)
        )

    @cached_property
    def _deviation(self) -> Deviation:
        unknowns = self._equations.minimal()[0][:, : self._equations.order]
        return Deviation(self._tangent, unknowns, self._spin, self._steady)

    def deviation(self, state: State) -> np.ndarray:
        """x (states,) of a nearby state. A steady motion, and the `spin`, go on to its time."""
        return self._deviation(state)

    def to_scipy(self) -> Any:
        """A, B, C and D as a continuous-time `scipy.signal.StateSpace`."""
        from scipy.signal import StateSpace

        return StateSpace(*(matrix.copy() for matrix in self._dense))

    def to_control(self) -> Any:
        """A `control.StateSpace`, with the names of the inputs and the outputs."""
        try:
            from control import ss
        except ImportError as error:
            raise FemrigidError(
                'to_control needs python-control. Install it: pip install "femrigid[control]".'
            ) from error
        return ss(*self._dense, inputs=self.inputs, outputs=self.outputs)

    def __getstate__(self) -> dict[str, Any]:
        # The system cannot be pickled, so take what `deviation` needs of it.
        if self._equations.order <= MAX_STATES:
            _ = self._deviation
        return {**vars(self), "_tangent": None}

    def __repr__(self) -> str:
        counts = self._equations.order, len(self.inputs), len(self.outputs)
        return "<LinearModel of {} states, {} inputs and {} outputs>".format(*counts)


def _distinct(names: list[str]) -> list[str]:
    """And without a dot, which python-control keeps for itself."""
    seen: Counter[str] = Counter()
    found = []
    for name in (re.sub(r"[.\s]", "_", name) for name in names):
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return found
