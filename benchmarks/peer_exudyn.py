"""Exudyn on the tethered box, with its fastest known settings."""

import sys

import numpy as np

sys.exudynFast = True  # selects the fast build; must precede the import
import itertools

import exudyn as exu
from exudyn import itemInterface as item
from exudyn.utilities import CreateSymbolicUserFunction

from benchmarks import models
from benchmarks.peer_exudyn_solver import solve

GRAVITY = np.array([0, 0, -9.81])
LENGTH, EA, BA, MASS_PER_LENGTH = 20.0, 4e6, 2e3, 0.2
DIRECTION = np.array([np.sin(np.pi / 6), 0, -np.cos(np.pi / 6)])
BOX_MASS, BOX_SIZE = 100.0, np.array([0.6, 0.4, 0.2])
CORNER = BOX_SIZE / 2


def tension(mbs, t, itemNumber, deltaL, deltaL_t, stiffness, damping, force):
    return exu.symbolic.max(stiffness * deltaL + damping * deltaL_t, 0.0)


def point_inertia(mass, r):
    return mass * (r @ r * np.eye(3) - np.outer(r, r))


def add_box(mbs, end_mass):
    """The box and the tether's last half segment as one body: (corner marker, centre sensor)."""
    mass = BOX_MASS + end_mass
    shift = CORNER * end_mass / mass  # from the box centre to the common centre of mass
    inertia = np.diag(BOX_MASS / 12 * (BOX_SIZE @ BOX_SIZE - BOX_SIZE**2))
    inertia += point_inertia(BOX_MASS, shift) + point_inertia(end_mass, CORNER - shift)
    position = LENGTH * DIRECTION - CORNER + shift
    node = mbs.AddNode(item.NodeRigidBodyRotVecLG(referenceCoordinates=[*position, 0, 0, 0]))
    six = inertia[[0, 1, 2, 1, 0, 0], [0, 1, 2, 2, 2, 1]]
    body = mbs.AddObject(item.ObjectRigidBody(nodeNumber=node, mass=mass, inertia=six))
    centre = mbs.AddMarker(item.MarkerNodePosition(nodeNumber=node))
    mbs.AddLoad(item.LoadForceVector(markerNumber=centre, loadVector=mass * GRAVITY))
    corner = mbs.AddMarker(item.MarkerBodyPosition(bodyNumber=body, localPosition=CORNER - shift))
    sensor = mbs.AddSensor(
        item.SensorBody(
            bodyNumber=body,
            localPosition=-shift,
            storeInternal=True,
            writeToFile=False,
            outputVariableType=exu.OutputVariableType.Position,
        )
    )
    return corner, sensor


def run(segments, step):
    """CPU seconds of the stepping, and the centre's largest error in m."""
    reference = models.reference(f"tethered_box_{segments}")
    container = exu.SystemContainer()
    mbs = container.AddSystem()
    length = LENGTH / segments
    mass = MASS_PER_LENGTH * length

    anchor = mbs.AddNode(item.NodePointGround())
    markers = [mbs.AddMarker(item.MarkerNodePosition(nodeNumber=anchor))]
    for i in range(1, segments):
        node = mbs.AddNode(item.NodePoint(referenceCoordinates=i * length * DIRECTION))
        mbs.AddObject(item.ObjectMassPoint(nodeNumber=node, mass=mass))
        markers.append(mbs.AddMarker(item.MarkerNodePosition(nodeNumber=node)))
        mbs.AddLoad(item.LoadForceVector(markerNumber=markers[-1], loadVector=mass * GRAVITY))
    corner, sensor = add_box(mbs, mass / 2)
    markers.append(corner)

    law = CreateSymbolicUserFunction(
        mbs, tension, "springForceUserFunction", itemTypeName="ObjectConnectorSpringDamper"
    )
    for ends in itertools.pairwise(markers):
        mbs.AddObject(
            item.ObjectConnectorSpringDamper(
                markerNumbers=list(ends),
                referenceLength=length,
                stiffness=EA / length,
                damping=BA / length,
                springForceUserFunction=law,
            )
        )
    mbs.Assemble()

    cpu, centres = solve(mbs, sensor, reference[:, 0], step, 0.95, 1e-4, sparse=True)
    return cpu, float(np.linalg.norm(centres - reference[:, 1:4], axis=1).max())
