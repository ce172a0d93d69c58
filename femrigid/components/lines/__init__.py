"""Tethers and link chains.

- laws, kernels: segments, links and bending
- nonlinear: the kernels of table and viscoelastic segments
- trigger: the event functions of a release
- regularization: tangents that help the static solver
- cable: `Cable`
- sections: a line's sections, and their division into segments
- shapes: starting shapes
- parts: what a line is built into
- impulses: the warning for a rigid line that is jerked
- segments: the build step of a tether's segments, and of bending
- nodes: `line.node` and `line.junction`
- lines: `Tether`, `LinkChain`
- release: `Release`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
