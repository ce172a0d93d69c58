"""States and results, and what can be made of them.

- fields, state, interpolation, history: the data, and its metadata
- files, geometry, quantities, series, style: what storage, pictures and exports share
- storage/, plotting/, export/, summary
- result, stored, modes: what analyses return
"""
