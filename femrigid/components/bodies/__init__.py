"""Point masses and bodies, free or driven.

- laws, kernels: inertia, weight and prescribed motion
- points: `PointMass`, `DrivenPoint`
- rao: `Rao`
- inertia, driven: the check of a tensor; the nodes of a driven body
- bodies: `RigidBody`, `DrivenBody`, `WORLD`
- pivot, massless: a body without mass, for the links of a robot
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
