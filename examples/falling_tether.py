"""Three kilometres of Kevlar are released level, with a mass at the tip, and whip round."""

import numpy as np

import femrigid as fr

kevlar = fr.Cable.from_material(diameter=3e-3, youngs_modulus=83e9, density=1440)

model = fr.Model()
tip = fr.PointMass(10, position=(3000, 0, 0), name="tip")
tether = model.add(fr.Tether(kevlar, (0, 0, 0), tip, segments=50, name="tether"))

result = fr.simulate(model, duration=60, save_every=0.1)

energy = result.energy
print(f"top speed of the tip  {np.linalg.norm(result[tip].velocity, axis=1).max():.0f} m/s")
print(f"peak tension          {result[tether].peak_tension.max():.0f} N")
print(f"drift of the energy   {np.ptp(energy.total) / energy.kinetic.max():.3%} of the kinetic")

result.plot("output/falling_tether.png")
result.animate("output/falling_tether.gif", speed=12)
print("Wrote falling_tether.png and falling_tether.gif into output.")
