"""Water.

- laws: buoyancy and Morison's equation
- wave_kinematics, flow: the water's motion
- morison: loads on lines
- pressure_grid, hull_pressure, hull_mesh: the pressure on a mesh
- kernels: loads on points and bodies
- build: the batches for a model
- waves, water: `RegularWave`, `Jonswap`, `Water`
"""

from femrigid._pickles import moved

__getattr__ = moved(__name__)
