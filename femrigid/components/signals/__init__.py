"""Values that change with time.

- signals: `Table`, `Input` and the checks
- symbols: an `Input` within a SymPy expression
- splines: a table's pieces
- kernels: the bytecode's interpreter
- inputs: the kernel that takes in their values
- compiler: from signals to that bytecode
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
