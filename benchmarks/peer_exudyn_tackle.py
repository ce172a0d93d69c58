"""Exudyn's massless reeving system on the swinging hoist, with its fastest known settings."""

import sys

import numpy as np

sys.exudynFast = True  # selects the fast build; must precede the import
import exudyn as exu
from exudyn import itemInterface as item

from benchmarks.peer_exudyn_solver import solve
from benchmarks.sheaves import BA, CENTRE, EA, MASS, MOMENT, RADIUS, SPEED, TIMES, VELOCITY


def _route(mbs, block):
    """The markers of the rope's two ends and three sheaves, then of the lengths fed at its ends."""
    ground = mbs.AddObject(item.ObjectGround())
    places = (-0.6, 0, 0), (-0.4, 0, 1), (0, 0, 0), (0.4, 0, 1), (0.6, 0, 0)
    markers = [
        item.MarkerBodyRigid(bodyNumber=block if k % 2 else ground, localPosition=place)
        for k, place in enumerate(places)
    ]
    # A coordinate too heavy to be slowed is the winch, and needs no call into Python.
    drum = mbs.AddNode(item.Node1D(referenceCoordinates=[0], initialVelocities=[SPEED]))
    mbs.AddObject(item.ObjectMass1D(nodeNumber=drum, mass=1e12))
    for node in drum, mbs.AddNode(item.NodePointGround()):
        markers.append(item.MarkerNodeCoordinate(nodeNumber=node, coordinate=0))
    return [mbs.AddMarker(marker) for marker in markers]


def track(step, radius=0.6, tolerance=1e-4):
    """The CPU seconds of the stepping, and the block's centre at `TIMES`."""
    container = exu.SystemContainer()
    mbs = container.AddSystem()
    node = mbs.AddNode(
        item.NodeRigidBodyRotVecLG(
            referenceCoordinates=[*CENTRE, 0, 0, 0], initialVelocities=[*VELOCITY, 0, 0, 0]
        )
    )
    inertia = [MOMENT] * 3 + [0] * 3
    block = mbs.AddObject(item.ObjectRigidBody(nodeNumber=node, mass=MASS, inertia=inertia))
    centre = mbs.AddMarker(item.MarkerNodePosition(nodeNumber=node))
    mbs.AddLoad(item.LoadForceVector(markerNumber=centre, loadVector=[0, 0, -9.81 * MASS]))
    mbs.AddObject(
        item.ObjectConnectorReevingSystemSprings(
            markerNumbers=_route(mbs, block),
            hasCoordinateMarkers=True,
            stiffnessPerLength=EA,
            dampingPerLength=BA,
            referenceLength=40 + 3 * np.pi * RADIUS,
            regularizationForce=-1,
            sheavesAxes=exu.Vector3DList([[0, y, 0] for y in (1, -1, 1, -1, 1)]),
            sheavesRadii=[0, RADIUS, RADIUS, RADIUS, 0],
        )
    )
    position = exu.OutputVariableType.Position
    sensor = mbs.AddSensor(
        item.SensorNode(
            nodeNumber=node, storeInternal=True, writeToFile=False, outputVariableType=position
        )
    )
    mbs.Assemble()

    return solve(mbs, sensor, TIMES, step, radius, tolerance)
