"""A satellite lowers a 20 kg probe toward the Earth, on 2 km of tether.

Nothing drives the drum. The tide draws the probe away, and a brake with a tension law brings it to
rest near the chosen length, and takes the swing out on the way.
"""

import numpy as np

import femrigid as fr

MU, RADIUS = 3.986004418e14, 6.878e6  # m³/s², m
RATE = np.sqrt(MU / RADIUS**3)  # rad/s
GOAL, START, PROBE, SATELLITE = 2000.0, 50.0, 20.0, 500.0  # m, m, kg, kg

cord = fr.Cable(ea=2e4, mass_per_length=2e-4, axial_damping=200, diameter=5e-4)
satellite = fr.PointMass(SATELLITE, (RADIUS, 0, 0), (0, RATE * RADIUS, 0), name="satellite")
# A spring has pushed the probe off at 0.5 m/s.
probe = fr.PointMass(
    PROBE, (RADIUS - START, 0, 0), (-0.5, RATE * (RADIUS - START), 0), name="probe"
)
reduced = PROBE * SATELLITE / (PROBE + SATELLITE)


def brake(length, speed):
    """At rest the tide pulls with 3 m RATE² length. The other terms are a spring and a damper."""
    return reduced * RATE * (RATE * (3 * length + 2 * (length - GOAL)) + 4 * speed)


winch = fr.Winch(satellite, capacity=2500, tension=brake, name="winch")
model = fr.Model(gravity=fr.CentralGravity(MU))
tether = model.add(fr.Tether(cord, winch, probe, segment_length=100, name="tether"))

period = 2 * np.pi / RATE
result = fr.simulate(model, duration=1.5 * period, save_every=period / 120)

up = result[satellite].position
chord = up - result[probe].position
lean = np.degrees(np.arctan2(np.cross(up, chord)[:, 2], np.sum(up * chord, axis=1)))
print("orbits  length, m  speed, m/s  tension, N  lean from the vertical")
for k in range(0, len(result.time), 20):
    reel = result[winch]
    print(
        f"{result.time[k] / period:6.2f}  {reel.length[k]:9.1f}  {reel.speed[k]:10.3f}  "
        f"{reel.tension[k]:10.4f}  {lean[k]:7.1f} deg"
    )
print(f"The brake took {-result.energy.work[-1]:.0f} J.")

result.plot("output/satellite_tether.png")
result.animate("output/satellite_tether.gif")
print("Wrote satellite_tether.png and satellite_tether.gif into output.")
