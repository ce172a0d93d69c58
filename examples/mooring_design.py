"""The design check of a buoy's mooring: offsets, ten storms, the extreme tension and fatigue."""

import numpy as np

import femrigid as fr
from femrigid import report

DEPTH, RADIUS, LENGTH = 60, 330, 345  # m
STRENGTH = 3.0e6  # N, of 58 mm studless chain
CURVE = report.TNCurve(316, 3, breaking_strength=STRENGTH)
SAFETY = 1.67  # on the most probable maximum
STORM, WORKING = {"hs": 6, "tp": 10}, {"hs": 1.5, "tp": 7}
SETTLING, DURATION = 100, 600  # s; a real check takes three hours for each seed
LINES = "line1", "line2", "line3"


def moored(body, waves=None, current=0.0):
    """Three chains, of which the first leads into the weather."""
    model = fr.Model()
    model.add(fr.Water(waves=waves, current=(current, 0, 0)))
    model.add(fr.Floor(-DEPTH))
    chain = fr.Cable(2.9e8, 67, axial_damping=2e6, diameter=0.104, normal_drag=1.4, axial_drag=0.2)
    for name, heading in zip(LINES, np.radians([180, 60, -60]), strict=True):
        outward = np.array([np.cos(heading), np.sin(heading), 0])
        anchor, fairlead = RADIUS * outward - (0, 0, DEPTH), body.point(3 * outward - (0, 0, 2))
        model.add(fr.Tether(chain, anchor, fairlead, length=LENGTH, segments=30, name=name))
    return model


def run(sea, seed, **options):
    buoy = fr.RigidBody(
        80e3,
        (4e5, 4e5, 5e5),
        center_of_mass=(0, 0, -1.5),
        volume=180,
        center_of_buoyancy=(0, 0, 0),
        drag_area=(25, 25, 40),
        added_mass_coefficient=0.6,
        angular_drag=2000,
        name="buoy",
    )
    model = moored(buoy, fr.Jonswap(**sea, seed=seed, ramp=30), current=1.0)
    start = fr.equilibrium(model)
    result = fr.simulate(model, SETTLING + DURATION, save_every=0.1, start=start, **options)
    return result.window(start=SETTLING)


def storm(seed):
    """The greatest tension in N and offset in m, and the least length on the seabed."""
    result = run(STORM, seed)
    offset = np.hypot(*result["buoy"].position[:, :2].T).max()
    return result["line1"].peak_tension.max(), offset, result["line1"].laid_length.min()


if __name__ == "__main__":
    print("offset, m   restoring force, kN   stiffness, kN/m   line1 on the seabed, m")
    for offset in 0, 4, 8, 12:
        model = moored(held := fr.DrivenBody((offset, 0, 0)))
        rest = fr.equilibrium(model)
        force, surge = -rest[held].force[0], fr.stiffness(model, held, state=rest)[0, 0]
        laid = rest["line1"].laid_length
        print(f"{offset:9} {force / 1e3:z21.1f} {surge / 1e3:17.2f} {laid:24.1f}")

    # A failed seed is refused here. A second run of this script finds its cases in the folder.
    maxima = fr.sweep(storm, range(10), output="output/mooring_design")
    extremes = report.extreme(maxima)
    tension, offset, _ = extremes.most_probable
    verdict = "passes" if SAFETY * tension <= STRENGTH else "fails"
    print(f"\nIn ten storms of {DURATION} s:")
    print(f"most probable offset   {offset:.1f} m")
    print(f"most probable tension  {tension / 1e3:.0f} kN, which {verdict} a factor of {SAFETY}")
    print(f"90 % quantile          {extremes.quantile(0.9)[0] / 1e3:.0f} kN")
    print(f"least on the seabed    {np.min(maxima, axis=0)[2]:.0f} m")

    result = run(WORKING, 0, output="output/mooring_design.h5", overwrite=True)
    print("\nIn a working sea that never ends, with no safety factor:")
    for name in LINES:
        found = report.fatigue(result, name, CURVE)
        worst = found.life.argmin()
        print(f"{name} lasts {found.life[worst]:.3g} years, at {found.distance[worst]:.0f} m")

    result.statistics("line1").plot("output/mooring_design.png")
    report.to_html(result, "output/mooring_design.html")
    print("Wrote mooring_design.png, .html and .h5 into output.")
