"""Time stepping.

- step_control: what both methods keep, and the rules that they share
- events: finding the zeros of event functions
- dense_output: frames that lie within a step
- newton, contraction, step_size, implicit: the implicit method
- semi_implicit, explicit_step, explicit, explicit_setup: the explicit method
- switching: which of the two steps
- stepper: the loop in Python
- short_calls: a call of a controller as one compiled call
- diagnosis: why a run stopped
- checkpoint: a copy of all that has changed
"""
