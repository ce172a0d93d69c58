"""Perturbed orbits, the frequency response, and nets: python -m benchmarks.orbit_and_control."""

import tracemalloc

import numpy as np

import femrigid as fr
from benchmarks.measure import timed

R, DAY = 6778137, 86400


def _verdict(value: float, most: float) -> str:
    return f"{most:g}, {'met' if value <= most else 'MISSED'}"


def electrodynamic_tether(perturbed: bool) -> fr.Model:
    model = fr.Model(fr.CentralGravity.earth())
    rate = np.sqrt(model.gravity.mu / R**3)
    upper, lower = (
        fr.PointMass(mass, (r, 0, 0), (0, rate * r, 0), drag_area=area * perturbed)
        for mass, r, area in ((500, R, 5), (20, R - 2000, 0.3))
    )
    wire = fr.Cable(3e4, 1e-3, axial_damping=5e3, diameter=0.7e-3, normal_drag=2.2)
    model.add(fr.ElectricCurrent(fr.Tether(wire, lower, upper), 0.1))
    model.add(fr.MagneticDipole(g11=0, h11=0))
    if perturbed:
        model.add(fr.Atmosphere(3.725e-12, scale_height=58515, altitude=400e3))
    else:
        model.gravity.j2 = 0
    return model


def show_orbit() -> None:
    print("| a day of the electrodynamic tether | steps | s | times the steps | at most |")
    print("|---" * 5 + "|")
    plain = 0
    for label, perturbed in ("round a sphere", False), ("with J2 and air", True):
        model = electrodynamic_tether(perturbed)
        seconds, result = timed(lambda model=model: fr.simulate(model, DAY), 2)
        ratio = result.stats.steps / (plain := plain or result.stats.steps)
        verdict = f"{ratio:.2f} | {_verdict(ratio, 2)}" if perturbed else " | "
        print(f"| {label} | {result.stats.steps:,} | {seconds:.2f} | {verdict} |")


def show_response() -> None:
    """A load on 100 m of line, whose top heaves."""
    print("| segments | `linearize`, s | `response`, ms a frequency | MB | growth | at most |")
    print("|---" * 6 + "|")
    last, frequencies = 0.0, np.linspace(0.1, 5, 10)
    for segments in 100, 1000, 10_000:
        model, heave, load = fr.Model(), fr.Input(0), fr.PointMass(200, (0, 0, -100))
        top, cable = fr.DrivenPoint((0, 0, heave)), fr.Cable(1e6, 1, axial_damping=2e3)
        model.add(fr.Tether(cable, top, load, segments=segments))
        arguments, state = (model, [heave], [(load, "position", 2)]), fr.equilibrium(model)
        setup, plant = timed(lambda x=arguments, state=state: fr.linearize(*x, state=state))
        seconds = timed(lambda plant=plant: plant.response(frequencies))[0] / len(frequencies)
        tracemalloc.start()
        plant.response(frequencies)
        memory = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        growth = f"{seconds / last:.1f}× | {_verdict(seconds / last, 12)}" if last else " | "
        print(f"| {segments:,} | {setup:.2f} | {1e3 * seconds:.1f} | {memory:.1f} | {growth} |")
        last = seconds


def started_net(side: int) -> fr.Simulation:
    """From nothing to the end of its first step."""
    model, cord = fr.Model(), fr.Cable(2e4, 0.002, axial_damping=2, diameter=3e-3)
    knots = {(i, j): fr.PointMass(0.002, (i / 2, j / 2, 0)) for i, j in np.ndindex(side, side)}
    pairs = [((i, j), other) for i, j in knots for other in ((i + 1, j), (i, j + 1))]
    lines = [fr.Tether(cord, knots[a], knots[b], segments=2) for a, b in pairs if b in knots]
    model.add(fr.Contact(lines, lines))
    run = fr.Simulation(model)
    run.advance(1e-4)
    return run


def show_net() -> None:
    print("| knots of a net that touches itself | s to start | at most |\n|---|---|---|")
    for side in 7, 22:
        seconds = timed(lambda side=side: started_net(side))[0]
        print(f"| {side} × {side} | {seconds:.2f} | {_verdict(seconds, 2) * (side == 7)} |")


def show_all() -> None:
    for show_table in show_orbit, show_response, show_net:
        show_table()
        print()


if __name__ == "__main__":
    show_all()
