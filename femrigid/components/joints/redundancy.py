"""Let redundant constraints share their load.

Rigid parts do not say how the load divides. The solver takes the least forces in the constraints
that it may soften. Were that only the one that closes a loop, it would carry nothing, and the
answer would depend on the order in which the model was written.
"""

from collections import defaultdict

import numpy as np

from femrigid.components.context import Scene
from femrigid.components.joints.joints import DistanceJoint, Joint
from femrigid.components.lines.lines import LinkChain
from femrigid.engine.builder import MULTIPLIER


def share_loads(scene: Scene) -> None:
    """Soften every joint and chain that lies in a loop of constraints."""
    machine, system = scene.machine, scene.machine.system
    if not system.loops:
        return
    looped = _in_loops(_neighbours(scene))
    for component in scene.model:
        on_winch = isinstance(component, LinkChain) and scene.parts(component).spool
        if on_winch or not isinstance(component, Joint | DistanceJoint | LinkChain):
            looped.discard(scene.label(component))
    for run in scene.layout.runs:
        if run.kind == MULTIPLIER and run.owner in looped:
            system.softness[run.nodes[0]] = system.softness.max()
    machine.wire()


def _neighbours(scene: Scene) -> dict[str, set[str]]:
    """Which components a constraint joins. All that is held counts as one, the world."""
    machine, runs = scene.machine, scene.layout.runs
    owners = np.repeat(np.arange(len(runs)), [len(run.nodes) for run in runs])
    owners[~machine.free] = 0
    followers, carriers, _ = machine.system.followers.T
    owners[followers] = owners[carriers]
    neighbours = defaultdict(set)
    for part in machine.instances():
        if (machine.kinds[part.nodes] == MULTIPLIER).any():
            for other in {runs[k].owner for k in np.unique(owners[part.nodes])} - {part.owner}:
                neighbours[part.owner].add(other)
                neighbours[other].add(part.owner)
    return neighbours


def _in_loops(neighbours: dict[str, set[str]]) -> set[str]:
    """What is left once all loose ends are pruned."""
    ends = [name for name, others in neighbours.items() if len(others) == 1]
    while ends:
        end = ends.pop()
        for other in neighbours.pop(end):
            neighbours[other].remove(end)
            if len(neighbours[other]) == 1:
                ends.append(other)
    return set(neighbours)
