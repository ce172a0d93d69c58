"""An aluminium instrument frame, read from a tet mesh, swings and spins on a tether."""

from pathlib import Path

import numpy as np

import femrigid as fr
from femrigid.demos import write_pictures


def run(output: Path) -> None:
    mesh = fr.load_mesh(fr.sample_path("payload.msh"))
    rope = fr.Cable(ea=1e5, mass_per_length=0.05, axial_damping=1e3, diameter=0.008)

    # It starts 55 degrees out, in line with the rope, and spins about that line.
    tilt = fr.spatial.exponential_map((0, -np.radians(55), 0))
    up = fr.spatial.rotation_matrix(tilt)[:, 2]
    payload = fr.RigidBody.from_mesh(
        mesh, 2700, position=-5.2 * up, orientation=tilt, angular_velocity=2 * up, name="payload"
    )
    model = fr.Model()
    tether = model.add(fr.Tether(rope, (0, 0, 0), payload.point("lug"), name="tether"))

    print(f"{'mesh':16}payload.msh, {mesh.census()}")
    print(f"{'mass':16}{payload.mass:.3f} kg")
    print(f"{'inertia':16}about the centre of mass, in kg m^2")
    for row in np.round(payload.inertia, 4) + 0.0:
        print(" " * 14, *(f"{entry:7.4f}" for entry in row), flush=True)

    result = fr.simulate(model, duration=7, save_every=0.01)
    peak = result[tether].peak_tension.max()
    weight = payload.mass * np.linalg.norm(model.gravity)
    print(f"{'peak tension':16}{peak:.0f} N, {peak / weight:.2f} times the payload's weight")
    write_pictures(result, output, "payload")
