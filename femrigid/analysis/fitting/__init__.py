"""How results depend on parameters, and the parameters that fit measurements.

- step_log, replay: a run that takes the steps of another
- at_rest: the equilibrium of a nearby model, by the implicit function theorem
- study: a measure as a function of the parameters, and its differences
- sensitivity, fit: the public functions
"""
