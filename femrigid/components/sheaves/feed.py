"""A winch as the start of a line with sheaves. It feeds the first span, whose nodes all stay."""

from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from femrigid._numba.structs import Compiled
from femrigid.components.context import BuildContext
from femrigid.components.sheaves.initial import Start
from femrigid.components.sheaves.kernels import (
    OUTLET,
    RUNNING_SEGMENT,
    STOWED_ROPE,
    TANGENT_SEGMENT,
)
from femrigid.components.sheaves.outlet import Outlet, look_again
from femrigid.components.sheaves.rope import BEHIND, OfRope, Rope
from femrigid.components.winch.build import add_drum, control
from femrigid.components.winch.events import WinchEvents
from femrigid.components.winch.initial import PaidOut
from femrigid.components.winch.kernels import DRUM, RESTING_DRUM
from femrigid.engine.assembled import AssembledSystem
from femrigid.engine.builder import Instances, SystemBuilder
from femrigid.engine.frames import Frames
from femrigid.engine.system import GROUND, Batch

# `OUTLET` has the drum's forces.
_DRUM, _RESTING_DRUM = replace(DRUM, load=None), replace(RESTING_DRUM, load=None)


class SpanDrum(WinchEvents):
    """To this drum, all that is paid out is one root, which has no chord and never splits."""

    def _move_root(self, assembled: AssembledSystem, index: int) -> None:
        pass

    def _blend(self, assembled: AssembledSystem, rest: float, rate: float) -> None:
        pass

    def _change_speed(self, assembled: AssembledSystem, speed: float) -> None:
        """A jump: the rope keeps its momentum, so the nodes take the jump along it."""
        system, node, change = assembled.system, self.node, speed - self.speed
        if self.at_rest or not change:
            return
        assembled.measure()
        energy, free = system.kinetic, assembled.free[node]
        before = assembled.assemble(place=False).copy()
        system.a[node, 0] += change
        impulses = (assembled.assemble(place=False) - before)[:, :3]
        system.a[node, 0] -= change
        self.speed = system.v[node, 0] = speed
        self.fastest = max(self.fastest, abs(speed))
        assembled.free[node] = False
        struck = np.flatnonzero(assembled.coordinates & impulses.any(axis=1))
        assembled.apply_impulses(dict(zip(struck.tolist(), impulses[struck], strict=True)))
        assembled.free[node] = free
        assembled.build_pattern()
        assembled.assemble()
        assembled.measure()
        self.work += system.kinetic - energy


@dataclass
class Feed:
    """See `lines.parts.FeederParts`."""

    mount: int
    stowed: int
    drum_node: int
    drum: SpanDrum
    tensions: Instances = field(init=False)  # those of `ROPE`, which is added later
    root: int = -1

    def springs(self, builder: SystemBuilder) -> tuple[Instances, None]:
        return self.tensions, None

    def slip_at_rest(self, assembled: AssembledSystem) -> bool:
        return self.drum.slip_at_rest(assembled)

    def keep_out(self, index: int, label: str) -> None:
        """Only the far end can be held, and no winch reaches that."""

    def read(self, frames: Frames) -> dict[str, np.ndarray]:
        return {"stowed": np.zeros(len(frames.time))}


def add_feed(context: BuildContext, winch: Any, rope: Rope, start: Start) -> Feed:
    """Add a winch's elements, after the segments of its line."""
    builder, node = context.builder, int(rope.spans[0, BEHIND])
    mount = builder.dependent(context.parts(winch))
    rope.stowed, ratio = builder.signal_rows([winch.capacity - start.length, 1.0]).tolist()
    rope.capacity, outlet = winch.capacity, Outlet(rope=rope, stowed=OfRope(rope=rope))
    builder.add(STOWED_ROPE, [mount, node], [winch.capacity, rope.density], batch=outlet.stowed)
    outlet.stowed_load = cast(Compiled, STOWED_ROPE.load).address
    for name, element in ("running", RUNNING_SEGMENT), ("tangent", TANGENT_SEGMENT):
        for part in builder.batches.get(getattr(rope, name), (None, ()))[1][:1]:
            rows = int(np.count_nonzero(part.signals[:, 0] < start.counts[0]))
            address = cast(Compiled, element.load).address
            outlet.set(**{f"{name}_rows": rows, f"{name}_load": address})

    with builder.owned_by(context.label(winch)):
        outlet.drum = drum = SpanDrum(builder.owner, None, line=[mount, mount], mount=mount)
        drum.set(root=outlet, root_load=look_again.address, pieces=Batch(), ratio=ratio)
        drum.set(rest=start.length, density=rope.density, capacity=winch.capacity)
        ends = start.positions[[0, -1]], start.velocities[[0, -1]]
        control(context, winch, drum, PaidOut(start.length, *ends, start.speed))
        builder.range_of(node).v[0, 0] = drum.speed
        builder.add(OUTLET, [node, GROUND, GROUND, GROUND], batch=outlet)
        add_drum(context, winch, drum, node, _RESTING_DRUM if drum.at_rest else _DRUM)
    return Feed(mount, rope.stowed, node, drum)
