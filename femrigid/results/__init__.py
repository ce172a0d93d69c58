"""States and results, and what can be made of them.

- fields, state, interpolation, history: the data, and its metadata
- files, geometry, quantities, series, style: what storage, pictures and exports share
- stress_history, stress_colours: the stress in a mesh as data, and as the pictures show it
- storage/, plotting/, export/, summary
- result, stored, modes, stress: what analyses return
"""
