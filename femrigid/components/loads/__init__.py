"""Springs, forces and torques.

- laws, kernels
- loads: `Spring`, `Force`, `Torque`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
