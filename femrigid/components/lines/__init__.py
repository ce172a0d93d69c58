"""Tethers and link chains.

- laws, kernels: segments, links and bending
- regularization: tangents that help the static solver
- cable: `Cable`
- shapes: starting shapes
- parts: what a line is built into
- impulses: the warning for a rigid line that is jerked
- lines: `Tether`, `LinkChain`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
