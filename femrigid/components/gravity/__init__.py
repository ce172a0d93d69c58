"""Central gravity.

- laws, kernels: the pull, and the reference point's orbit round a sphere
- reference: that orbit where it is perturbed, and the lowest that anything gets
- gravity: `CentralGravity`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
