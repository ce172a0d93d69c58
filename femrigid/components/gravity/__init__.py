"""Central gravity.

- laws, kernels: the pull, and the reference point's orbit
- gravity: `CentralGravity`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
