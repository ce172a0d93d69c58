"""The level floor.

- kernels: its force on single points
- floor: `Floor`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
