"""The floor: level, or a grid of heights.

- kernels: its force on single points
- build: what it carries, and how stiffly
- floor: `Floor`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
