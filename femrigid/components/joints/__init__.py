"""Joints.

- laws, kernels: the constraints
- coupling: those of one joint
- turns, efforts: the kernels that count a hinge's turns, and that act along a joint's axis
- travel: their build step, and the results along the axis
- joints: the public classes
- redundancy: how redundant constraints divide a load
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
