"""Let redundant constraints share their load.

Rigid parts do not say how the load divides. The solver takes the least forces in the constraints
that it may regularize. Were that only the one that closes a loop, it would carry nothing, and the
answer would depend on the order in which the model was written.
"""

from collections import defaultdict

import numpy as np

from femrigid.components.context import BuildContext
from femrigid.components.joints.joints import DistanceJoint, Joint
from femrigid.components.lines.lines import LinkChain
from femrigid.engine.builder import MULTIPLIER


def share_loads(context: BuildContext) -> None:
    """Regularize every joint and chain that lies in a loop of constraints."""
    assembled, system = context.assembled, context.assembled.system
    if not system.loops:
        return
    looped = _in_loops(_neighbours(context))
    for component in context.model:
        on_winch = isinstance(component, LinkChain) and context.parts(component).winch
        if on_winch or not isinstance(component, Joint | DistanceJoint | LinkChain):
            looped.discard(context.label(component))
    for node_range in context.builder.ranges:
        if node_range.kind == MULTIPLIER and node_range.owner in looped:
            system.regularization_weights[node_range.nodes[0]] = system.regularization_weights.max()
    assembled.build_pattern()


def _neighbours(context: BuildContext) -> dict[str, set[str]]:
    """Which components a constraint joins. All that is prescribed counts as one, the world."""
    assembled, ranges = context.assembled, context.builder.ranges
    owners = np.repeat(np.arange(len(ranges)), [len(node_range.nodes) for node_range in ranges])
    owners[~assembled.free] = 0
    dependents, carriers, _ = assembled.system.dependents.T
    owners[dependents] = owners[carriers]
    neighbours = defaultdict(set)
    for part in assembled.instances():
        if (assembled.kinds[part.nodes] == MULTIPLIER).any():
            for other in {ranges[k].owner for k in np.unique(owners[part.nodes])} - {part.owner}:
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
