"""The result file.

- schema: its paths
- locks, journal: commits that outlive a kill
- writer, reader
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
