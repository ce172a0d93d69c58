"""The result file.

- schema: its paths
- checksums: so that damage is not read as data
- locks, journal: commits that outlive a kill
- writer, reader
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
