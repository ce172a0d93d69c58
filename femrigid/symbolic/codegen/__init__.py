"""From SymPy to code.

- autodiff: expressions as small steps, and their derivatives
- printer: the kernels of a law
- vectorized: the same, for four instances at a time
- user_laws: the checks and the cache of a user's law
- bytecode: a signal as instructions
- scalar_code, tet_kernels: the kernels of the tetrahedra
"""
