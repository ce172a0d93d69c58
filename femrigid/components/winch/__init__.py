"""The winch.

- laws: the root segment, whose length changes
- drum, kernels: the drum's forces, and its event function
- events: what it does between steps
- initial: what is paid out at the start
- build: the nodes and elements of a winched line
- winch: `Winch`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
