"""A run of a tether's nodes as the explicit method keeps it: in groups of four SIMD lanes.

Lane i has node i and the segment that ends there. Group 0 and the last are spare, so that every
group has neighbours. `forces` and `steps` have the kernels.
"""

import math

import numpy as np

from femrigid._numba.jit import inline, routine
from femrigid._numba.lanes import Triple
from femrigid._numba.simd import Vec, lane_back, lane_on, put, vec
from femrigid._numba.structs import FloatRows, Ints, VecRows, Vecs, aligned
from femrigid._numba.threads import LARGE, Split
from femrigid.components.lines.kernels import is_undamped
from femrigid.components.lines.nonlinear import TableBatch
from femrigid.components.water.flow import Probes
from femrigid.engine.integrators.explicit_setup import FusedBatch
from femrigid.engine.system import System

# The columns of each table. A vector takes three. What one loop needs lies together, so a long
# fused tether streams from memory.
Q, V, A = 0, 3, 6  # `motion`
LIVE, INNER, LENGTH = 0, 1, 2  # `masks`: a lane has a segment; it has two; its fraction of them
ON_BEHIND, ON_OWN, WET_BEHIND, WET_OWN = 0, 3, 6, 7  # `water`: of each half of a segment
FLOW, DEPTH, FLOW_RATE = 0, 3, 4  # `flow`: the water's velocity, and its acceleration
FORCE, MASS = 0, 3  # `extras`: the mass is xx, yy, zz, xy, xz, yz
BY_BEHIND, BY_AHEAD = (
    0,
    3,
)  # `mobility_axes`: a node's inverse mass times the directions of its segments
# `axial`: those and `changes`, along the node's OWN segment and the NEXT
OWN_MOBILITY, NEXT_MOBILITY, OWN_CHANGE, NEXT_CHANGE = range(4)
# The rows of `rows`, for the tridiagonal system in the changes of tension.
# TRIAL, its ELASTIC part and the tension's MARGIN are measured from buckling.
TENSION, TRIAL, ELASTIC, TAUT, PIVOT, COUPLING, SOLUTION, GAINED, MARGIN = range(9)
ENERGY_DRIFT = 9  # of a `watched` fused tether: see `forces.load_segments`
REST, STIFFNESS = 10, 11  # of the spring that each segment is just now: see `springs`
PAD = 4  # lanes before the first node


class FusedTether(FusedBatch):
    """`outputs` is the tension of each segment, in the order that `backwards` says."""

    segments: int
    backwards: int
    masks: VecRows  # for a group inside, the first, the last, and one that is both
    motion: VecRows  # by group, as are the next six
    directions: VecRows
    water: VecRows
    extras: VecRows
    changes: VecRows  # of acceleration, without damping
    mobility_axes: VecRows  # unless the fused tether `is_plain`
    axial: VecRows
    rows: VecRows
    flat: FloatRows  # the same memory
    roughness: Vecs  # of each half: the largest square of a change in this macro step
    jumps: Vecs  # likewise, of the changes of tension
    gain: float  # tension for each unit of change in the acceleration of stretch
    slight: float  # a tension too small to tell taut from slack by
    snaps: int  # some segment may have come taut in this step
    misjudged: int  # some segment was guessed taut, and is slack; or the reverse
    watched: int  # it has next to no damping, so its steps may add energy
    first_accelerations: float  # see `energy`
    rest: float
    density: float  # kg/m
    per_mass: float  # 1/kg, of a node
    ea: float
    ba: float
    buckling: float
    # With another law than EA times the strain, `ea` is the steepest slope. Its kernels run before
    # the segments' forces and after them, on the element's own batch from `row` on.
    before: int
    after: int
    source: TableBatch
    row: int
    # In water, the diameter is not zero. The rest is a `hydrodynamics.Section`.
    diameter: float
    displaced: float
    normal_drag: float
    axial_drag: float
    normal_added: float
    axial_added: float
    surface: float
    current: VecRows
    # Unless that is all of the flow: the kernel that samples it, each node's probe, and by group
    # what it finds.
    sampler: int
    probes: Probes
    probe_rows: Ints
    flow: VecRows
    # Over a floor, the stiffness per length is not zero.
    floor: float
    floor_stiffness: float
    floor_damping: float

    def allocate(self) -> None:
        groups = self.segments // 4 + 3
        widths = dict(
            motion=9, directions=3, water=8, extras=9, changes=3, mobility_axes=6, axial=4
        )
        self.set(**{name: aligned(groups, width, 4) for name, width in widths.items()})
        self.rows, self.roughness = aligned(STIFFNESS + 1, groups, 4), aligned(2, 4)
        self.jumps = aligned(2, 4)
        self.flat = self.rows.reshape(len(self.rows), -1)
        self.per_mass = 1 / (self.density * self.rest)
        self.watched = is_undamped(self.ea, self.ba, self.density, self.rest)
        behind, ahead = np.ones((2, 4, 4))
        behind[1::2, 0] = behind[2:, self.segments % 4 + 1 :] = ahead[2:, self.segments % 4 :] = 0
        self.masks = np.stack([behind, behind * ahead, self.rest / 2 * (behind + ahead)], axis=1)


@inline
def safe_step(s: FusedTether) -> float:
    """In s: under 2 / ω_max, and well under it for a lightly damped line."""
    if s.segments == 1:
        return math.inf
    wave = 4 * s.ea / (s.density * s.rest * s.rest)
    # A segment that slackens and snaps within a few steps gains energy, unless damping takes it.
    damping = min(1.0, s.ba / s.ea * math.sqrt(wave))
    return (0.4 + 1.4 * damping) / math.sqrt(max(wave, 4 * s.floor_stiffness / s.density))


@inline
def axial_step(s: FusedTether) -> float:
    """In s: the longest safe step where the axial and the floor's stiffness are solved for."""
    if s.watched or s.before:
        return 0.0
    # Within a few time constants of its damper, a snap loses more energy than the step makes.
    step = 6 * s.ba / s.ea
    if s.floor_stiffness > 0.0:
        bounce = math.sqrt(s.density / s.floor_stiffness)
        step = min(step, max(0.9 * bounce, s.floor_damping / s.floor_stiffness))
    return step


@inline
def transverse_step(s: FusedTether, tension: float) -> float:
    """In s, at a Courant number of 0.4 for a tension that may yet rise toward its peak."""
    return 0.4 * s.rest * math.sqrt(s.density / (tension + 0.25 * s.peak[0] + 1e-300))


@inline
def last_group(s: FusedTether) -> int:
    """That of the last node."""
    return s.segments // 4 + 1


@inline
def groups(system: System, s: FusedTether) -> Split:
    """Those that have a node. A loop over `first` to `end` takes the groups one further on."""
    count = last_group(s)
    return system.worker, count // 2 if s.segments >= LARGE else 0, count


@inline
def mask(s: FusedTether, k: int, column: int) -> Vec:
    return s.masks[(k == 1) + 2 * (k == last_group(s)), column]


@inline
def is_plain(s: FusedTether) -> bool:
    """Whether its nodes have only their own mass, which is the same in every direction."""
    return s.diameter == 0.0 and s.floor_stiffness == 0.0 and len(s.inner) == 0


@inline
def plain_mobility(s: FusedTether, k: int) -> Vec:
    return mask(s, k, INNER) * s.per_mass


@inline
def get(table: VecRows, k: int, column: int) -> Triple:
    return table[k, column], table[k, column + 1], table[k, column + 2]


@inline
def store(table: VecRows, k: int, column: int, value: Triple) -> None:
    table[k, column], table[k, column + 1], table[k, column + 2] = value


@inline
def behind(table: VecRows, k: int, column: int) -> Vec:
    return lane_back(table[k - 1, column], table[k, column])


@inline
def ahead(table: VecRows, k: int, column: int) -> Vec:
    return lane_on(table[k, column], table[k + 1, column])


@inline
def all_behind(table: VecRows, k: int, column: int) -> Triple:
    return behind(table, k, column), behind(table, k, column + 1), behind(table, k, column + 2)


@inline
def all_ahead(table: VecRows, k: int, column: int) -> Triple:
    return ahead(table, k, column), ahead(table, k, column + 1), ahead(table, k, column + 2)


@inline
def read(table: VecRows, i: int, column: int) -> Vec:
    """The vector of node i."""
    row, lane = table[(PAD + i) >> 2], i & 3
    return vec(row[column][lane], row[column + 1][lane], row[column + 2][lane])


@inline
def poke(table: VecRows, i: int, column: int, value: float) -> None:
    table[(PAD + i) >> 2, column] = put(table[(PAD + i) >> 2, column], i & 3, value)


@inline
def write(table: VecRows, i: int, column: int, v: Vec) -> None:
    for axis in range(3):
        poke(table, i, column + axis, v[axis])


@routine
def take(system: System, s: FusedTether, i: int) -> None:
    write(s.motion, i, Q, system.q[s.first + i])
    write(s.motion, i, V, system.v[s.first + i])
    write(s.motion, i, A, system.a[s.first + i])
