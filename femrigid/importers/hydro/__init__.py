"""Hydrodynamic coefficients, from files or from a mesh.

- rows, wamit: WAMIT's text files
- netcdf, capytaine: Capytaine's files
- load: `load_hydro`
- panels, boundary_elements, solve: `solve_hydro`
"""
