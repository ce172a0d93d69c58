"""Lines that run over sheaves, in arbitrary Lagrangian-Eulerian spans.

- laws: the segment through which rope runs, the wrap and its guard, and the capstan
- rope: what the kernels of one line share, and where its rope is
- convection: how water, floor, contact and central gravity come to act on the moving rope
- capstan: the tensions at each sheave, and friction on one that does not turn
- outlet: where a winch's drum meets the first span
- kernels: the elements
- route: the starting shape
- initial: the coordinates and velocities at the start, from that shape or from a state
- segments: the tables of its spans and wraps
- feed: a winch as the start
- report: results and warnings
- build: the nodes and elements of the line
- sheave: `Sheave`
"""
