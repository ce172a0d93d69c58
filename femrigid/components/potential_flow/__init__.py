"""Large floating bodies, from the coefficients of linear potential flow.

- data: `HydroData`
- laws, kernels: hydrostatics, the loads of matrices, and the low-pass filter of a pose
- vector_fitting, passivity, radiation: from added mass and damping to a passive state space
- memory: those states within a step
- excitation: first-order wave loads, and slow drift
- build, wave_loads: the batches for a `PotentialFlow`
- potential_flow, matrices: `PotentialFlow`, `HydroMatrices`
"""
