"""Joints.

- laws, kernels: the constraints
- joints: the public classes
- redundancy: how redundant constraints divide a load
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
