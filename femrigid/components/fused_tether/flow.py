"""Waves, and currents that are not uniform, at the nodes of a fused tether."""

from femrigid._numba.structs import Compiled
from femrigid._numba.threads import shared
from femrigid.components.fused_tether.data import FusedTether, Q, V, groups, read
from femrigid.components.water.flow import NOW, flow_now, knot_weights
from femrigid.components.water.morison import transposed
from femrigid.engine.system import OK, System


@Compiled
def sample_flow(system: System, s: FusedTether) -> int:
    _sample_groups(groups(system, s), system, s)
    return OK


@shared
def _sample_groups(first: int, end: int, system: System, s: FusedTether) -> None:
    probes, rows, last = s.probes, s.probe_rows, s.segments
    knots, samples = knot_weights(system, probes), probes.samples
    for group in range(first, end):
        node = 4 * group
        for i in range(node, min(node + 3, last) + 1):
            found = flow_now(
                system, probes, rows[i], read(s.motion, i, Q), read(s.motion, i, V), knots
            )
            samples[rows[i], NOW], samples[rows[i], NOW + 1] = found
        a, b = rows[node], rows[min(node + 1, last)]
        c, d = rows[min(node + 2, last)], rows[min(node + 3, last)]
        for k in range(2):
            row = NOW + k
            lanes = transposed(samples[a, row], samples[b, row], samples[c, row], samples[d, row])
            for j in range(4):
                s.flow[group + 1, 4 * k + j] = lanes[j]
