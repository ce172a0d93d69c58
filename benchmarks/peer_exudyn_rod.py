"""Exudyn on the dropped arm, with its fastest known settings."""

import sys
from itertools import pairwise

import numpy as np

sys.exudynFast = True  # selects the fast build; must precede the import
import exudyn as exu
from exudyn import itemInterface as item

from benchmarks.peer_exudyn_solver import solve
from benchmarks.rods import TIMES

GRAVITY = np.array([0, 0, -9.81])
LENGTH, EA, EI, GJ, MASS_PER_LENGTH, DIAMETER = 2.0, 1e6, 20.0, 15.0, 0.5, 0.02
BODY_MASS, BODY_MOMENT, OFFSET = 1.0, 0.01, np.array([0, 0.3, 0])


def frame(mbs, position):
    return mbs.AddNode(item.NodeRigidBodyRotVecLG(referenceCoordinates=[*position, 0, 0, 0]))


def weigh(mbs, body):
    mbs.AddLoad(
        item.LoadMassProportional(
            markerNumber=mbs.AddMarker(item.MarkerBodyMass(bodyNumber=body)), loadVector=GRAVITY
        )
    )


def track(elements, step, radius=0.8, tolerance=1e-2):
    container = exu.SystemContainer()
    mbs = container.AddSystem()
    section = exu.BeamSection()
    section.stiffnessMatrix = np.diag([EA, EA, EA, GJ, EI, EI])
    section.inertia = MASS_PER_LENGTH * DIAMETER**2 / 16 * np.diag([2.0, 1, 1])
    section.massPerLength = MASS_PER_LENGTH

    nodes = [frame(mbs, (x, 0, 0)) for x in np.linspace(0, LENGTH, elements + 1)]
    for ends in pairwise(nodes):
        weigh(
            mbs,
            mbs.AddObject(
                item.ObjectBeamGeometricallyExact(
                    nodeNumbers=list(ends), length=LENGTH / elements, sectionData=section
                )
            ),
        )
    ground = mbs.AddMarker(item.MarkerBodyRigid(bodyNumber=mbs.AddObject(item.ObjectGround())))
    root = mbs.AddMarker(item.MarkerNodeRigid(nodeNumber=nodes[0]))
    mbs.AddObject(item.ObjectJointGeneric(markerNumbers=[ground, root]))

    # The body shares the rod's last node, so its inertia is taken about that node.
    inertia = (BODY_MOMENT + BODY_MASS * OFFSET @ OFFSET) * np.eye(3) - BODY_MASS * np.outer(
        OFFSET, OFFSET
    )
    body = mbs.AddObject(
        item.ObjectRigidBody(
            nodeNumber=nodes[-1],
            mass=BODY_MASS,
            centerOfMass=OFFSET,
            inertia=inertia[[0, 1, 2, 1, 0, 0], [0, 1, 2, 2, 2, 1]],
        )
    )
    weigh(mbs, body)
    sensor = mbs.AddSensor(
        item.SensorBody(
            bodyNumber=body,
            localPosition=OFFSET,
            storeInternal=True,
            writeToFile=False,
            outputVariableType=exu.OutputVariableType.Position,
        )
    )
    mbs.Assemble()

    return solve(mbs, sensor, TIMES, step, radius, tolerance, sparse=True)
