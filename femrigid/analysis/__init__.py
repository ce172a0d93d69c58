"""What can be asked of a model.

- size, setup, restart: from a model and a state to a system, and back
- simulation, driver, present, until, recorder, progress, changes: motion in time
- first_run: compiling on a second core
- stream, resume, fingerprint: a run in a file, and how it goes on
- equilibrium, continuation, modes, vibration, assembly: rest, vibration and the matrices
- stiffness, catenary, refinement: the condensed tangent, corrected where lines leave the floor
- stress, body_loads, pressure, static_stress: the stress in a body of a run, or in a mesh by itself
- linear/, fitting/: linear models; sensitivities, and parameters from measurements
- sweep, workers, sweep_cache: many cases
"""
