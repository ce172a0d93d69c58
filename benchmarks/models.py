"""The models that are both validated and timed, and their reference solutions."""

from pathlib import Path

import numpy as np

import femrigid as fr

REFERENCE = Path(__file__).parents[1] / "tests" / "validation" / "reference"
CHAIN_TIP = 8.8113, -4.7004  # (x, z) in m after 1 s, with 50 kg on the tip


def reference(name: str) -> np.ndarray:
    return np.loadtxt(REFERENCE / f"{name}.csv", delimiter=",", skiprows=1)


def falling_tether() -> fr.Model:
    """3 km of Kevlar, released level. Its last node weighs 10 kg in all."""
    kevlar = fr.Cable.from_material(diameter=3e-3, youngs_modulus=83e9, density=1440)
    model = fr.Model(gravity=(0, 0, -9.807))
    tip = fr.PointMass(10 - kevlar.mass_per_length * 30, (3000, 0, 0), name="tip")
    model.add(fr.Tether(kevlar, (0, 0, 0), tip, segments=50, name="line"))
    return model


def falling_tether_error(time: np.ndarray, tip: np.ndarray) -> float:
    """The tip's largest distance from the reference up to 40 s, in m, from frames every 0.5 s."""
    exact = reference("falling_tether")[:81]
    assert np.allclose(time[:81], exact[:, 0])
    return float(np.linalg.norm(tip[:81, ::2] - exact[:, 3:], axis=1).max())


def tethered_box(segments: int) -> fr.Model:
    """A 100 kg box, hung by a corner on 20 m of line, released 30° from straight down."""
    corner, end = np.array([0.3, 0.2, 0.1]), 20 * np.array([0.5, 0, -(0.75**0.5)])
    model = fr.Model(gravity=(0, 0, -9.81))
    box = fr.RigidBody.from_mesh(
        fr.Mesh.box(2 * corner), mass=100, position=end - corner, name="box"
    )
    cable = fr.Cable(4e6, 0.2, axial_damping=2e3)
    model.add(fr.Tether(cable, (0, 0, 0), box.point(corner), segments=segments, name="line"))
    return model


def tethered_box_errors(result: fr.Result, segments: int) -> np.ndarray:
    """The centre's distance from the reference, in m, from frames every 0.02 s."""
    exact = reference(f"tethered_box_{segments}")[: len(result.time)]
    assert np.allclose(result.time, exact[:, 0])
    return np.linalg.norm(result["box"].center_of_mass - exact[:, 1:4], axis=1)


def link_chain(links: int, tip_mass: float) -> fr.Model:
    """10 m of chain, released level."""
    model = fr.Model(gravity=(0, 0, -9.81))
    tip = fr.PointMass(tip_mass, (10, 0, 0), name="tip")
    cable = fr.Cable(1e7, 0.2, diameter=0.01)
    model.add(fr.LinkChain(cable, (0, 0, 0), tip, segments=links, name="line"))
    return model
