"""Water.

- laws: its elements, from the equations in `symbolic.hydrodynamics`
- dispersion, wave_kinematics, flow: the water's motion
- response: what follows the waves linearly, for other features
- morison: loads on lines
- pressure_grid, heads, hull_pressure, hull_mesh: the pressure on a mesh
- surfaces, cells, wet_volume: the wet volume of a mesh, cell by cell
- holds, flooding: the hollows of a mesh that keep water out
- kernels: loads on points and bodies
- floating, build: the batches for a mesh, and for a model
- lowest, watch: warnings of what feels no water, or sinks through the bed
- waves, water: `RegularWave`, `Jonswap`, `Water`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
