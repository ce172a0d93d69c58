"""States and results, and what can be made of them.

- fields, state, interpolation, history: the data, and its metadata
- derived, touchdown, floors: the fields that are worked out when they are asked for
- files, geometry, quantities, wraps, series, style: what storage, pictures and exports share
- stress_history, stress_omissions, stress_colours: stress as data, what it lacks, and in pictures
- envelopes: the greatest loads along lines, with their peaks between frames
- window, along, statistics: a part of a run, and figures over its frames
- storage/, plotting/, export/, summary
- result, stored, modes, stress: what analyses return
"""
