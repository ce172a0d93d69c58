"""Exudyn on the slewing boom, with its fastest known settings. It has no geometric stiffness."""

import sys

import numpy as np
import skfem
from skfem.helpers import dot
from skfem.models.elasticity import lame_parameters, linear_elasticity

sys.exudynFast = True  # selects the fast build; must precede the import
import exudyn as exu
from exudyn import FEM
from exudyn import itemInterface as item

from benchmarks import flexible as case
from benchmarks.peer_exudyn_solver import solve

GRAVITY, HALF = np.array([0, 0, -9.81]), case.SIZE[0] / 2


def assembled():
    """The solid with its matrices, and the nodes of its two end faces."""
    sides = zip(case.SIZE, case.DIVISIONS, strict=True)
    mesh = skfem.MeshTet.init_tensor(*(np.linspace(-s / 2, s / 2, n + 1) for s, n in sides))
    places = skfem.Basis(mesh, skfem.ElementTetP2()).doflocs
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP2()))
    solid = FEM.FEMinterface()
    solid.nodes = {"Position": places.T}
    elasticity = linear_elasticity(*lame_parameters(case.MODULUS, case.RATIO))
    solid.stiffnessMatrix = elasticity.assemble(basis)
    solid.massMatrix = skfem.BilinearForm(lambda u, v, _: case.DENSITY * dot(u, v)).assemble(basis)
    return solid, [np.flatnonzero(np.isclose(places[0], x)).tolist() for x in (-HALF, HALF)]


def reduce(solid, faces):
    """Craig and Bampton's basis, with two fixed-interface modes."""
    solid.ComputeHurtyCraigBamptonModes(faces, 2)
    return FEM.ObjectFFRFreducedOrderInterface(solid)


def track(boom, faces, step):
    """The CPU seconds of the stepping, and the tip at the times of the reference."""
    container = exu.SystemContainer()
    mbs = container.AddSystem()
    body = boom.AddObjectFFRFreducedOrder(
        mbs,
        initialVelocity=[0, case.SLEW * HALF, 0],
        initialAngularVelocity=[0, 0, case.SLEW],
        gravity=GRAVITY,
    )["oFFRFreducedOrder"]
    heel, tip = (
        {"bodyNumber": body, "meshNodeNumbers": x, "weightingFactors": np.full(len(x), 1 / len(x))}
        for x in faces
    )
    world = mbs.AddObject(item.ObjectGround())
    ground = mbs.AddMarker(item.MarkerBodyRigid(bodyNumber=world, localPosition=[-HALF, 0, 0]))
    markers = [ground, mbs.AddMarker(item.MarkerSuperElementRigid(**heel))]
    mbs.AddObject(item.ObjectJointGeneric(markerNumbers=markers, constrainedAxes=[1] * 5 + [0]))

    node = mbs.AddNode(item.NodePoint(referenceCoordinates=case.LOAD_POSITION))
    mbs.AddObject(item.ObjectMassPoint(nodeNumber=node, mass=case.LOAD_MASS))
    load = mbs.AddMarker(item.MarkerNodePosition(nodeNumber=node))
    mbs.AddLoad(item.LoadForceVector(markerNumber=load, loadVector=case.LOAD_MASS * GRAVITY))
    hook = mbs.AddMarker(item.MarkerSuperElementPosition(**tip))
    mbs.AddObject(
        item.ObjectConnectorSpringDamper(
            markerNumbers=[hook, load], referenceLength=2, stiffness=case.STIFFNESS
        )
    )
    sensor = mbs.AddSensor(
        item.SensorMarker(
            markerNumber=hook,
            storeInternal=True,
            writeToFile=False,
            outputVariableType=exu.OutputVariableType.Position,
        )
    )
    mbs.Assemble()

    return solve(mbs, sensor, case.TIMES, step, 0.95, 1e-3)
