"""Loads that follow the motion: free motions are no modes, and flutter earns a warning."""

import numpy as np
import pytest
import sympy as sp

import femrigid as fr

G = 9.80665


@pytest.mark.parametrize("segments", [0, 5, 70])
def test_a_hovering_craft_has_no_false_modes(segments):
    model, craft = fr.Model(), fr.RigidBody(1.5, (0.02, 0.02, 0.04), position=(0, 0, 2))
    ends, rope = (
        (craft.point((0, 0, -0.05)), fr.PointMass(0.5, (0, 0, 0.95))),
        1e-4 * bool(segments),
    )
    model.add(
        fr.Tether(fr.Cable(1e5, rope), *ends, segments=segments)
        if segments
        else fr.DistanceJoint(*ends)
    )
    model.add(fr.Force(craft.point(), (0, 0, (2 + rope) * G), frame="body"))
    swing = np.sqrt(0.5 * G * (1 / 0.5 + 1 / 1.5 + 0.05**2 / 0.02 + 0.05 / 0.02)) / (2 * np.pi)
    assert fr.modes(model, 2).frequencies == pytest.approx([swing, swing], rel=1e-3)


@fr.element
def Coil(a, b, *, k):
    turn = a.rotation.T @ b.rotation
    return fr.Law(energy=k * sp.atan2(turn[1, 0], turn[0, 0]) ** 2 / 2)


def zieglers_column(load):
    model = fr.Model(gravity=(0, 0, 0))
    a, b = (fr.RigidBody(1, (0.01, 1 / 12, 1 / 12), position=(x, 0, 0)) for x in (0.5, 1.5))
    model.add(fr.Hinge(fr.WORLD, a, (0, 0, 0), (0, 0, 1)))
    model.add(fr.Hinge(a, b, (1, 0, 0), (0, 0, 1)))
    model.add(Coil(fr.WORLD.point(), a.point(), k=1))
    model.add(Coil(a.point(), b.point(), k=1))
    model.add(fr.Force(b.point((0.5, 0, 0)), (-load, 0, 0), frame="body"))
    return model


@pytest.mark.parametrize("analysis", [fr.modes, fr.equilibrium])
def test_flutter_sets_in_at_zieglers_load(analysis):
    # det(K - λ M) = 7 λ² / 36 - (3 - 5 P / 6) λ + 1 has a double root there.
    critical = (3 - np.sqrt(7) / 3) * 6 / 5
    analysis(zieglers_column(0.99 * critical))
    with pytest.warns(fr.FemrigidWarning, match="unstable: it flutters") as said:
        analysis(zieglers_column(1.01 * critical))
    assert len(said) == 1
