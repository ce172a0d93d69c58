"""How femrigid compiles. Nothing else imports numba or llvmlite.

- cache: the digest in each compiled name, and the compiler's lock
- ahead: compiling in a second process
- jit: the options, and the decorators
- simd: vectors and 3 × 3 matrices in registers
- structs: records that Python and compiled code share
- threads: the worker thread
- lanes: four vectors at once
- gather: four rows of an array at once
- elementary: sines and exponentials on lanes
"""
