"""The elements of a line with sheaves.

`ROPE` loads first. Then come other features, and then the rest in the order of this file.
"""

from types import ModuleType

from femrigid._numba.structs import Compiled
from femrigid.components.sheaves.capstan import (
    Capstans,
    collect_tensions,
    commit_friction,
    rub,
    store_friction,
)
from femrigid.components.sheaves.convection import (
    begin_loads,
    convect,
    gather_loads,
    restore,
    store_flows,
)
from femrigid.components.sheaves.outlet import Outlet, balance
from femrigid.components.sheaves.rope import OfRope, Rope, bound
from femrigid.engine.system import Element, System
from femrigid.generated import guard, running_segment, stowed_rope, tangency, tangent_segment, wrap


def _generated(module: ModuleType) -> Element:
    load, measure = (Compiled(kernel, System, OfRope) for kernel in (module.load, module.measure))
    return Element(
        module.NAME, load, measure, outputs=module.OUTPUTS, batch=OfRope, loads_last=True
    )


# Its `measure` and `commit` come after those of the line's own elements.
ROPE = Element(
    "rope",
    load=begin_loads,
    measure=store_flows,
    bound=bound,
    commit=convect,
    outputs=1,
    batch=Rope,
    implicit_only=lambda batch: "sheaves",
)
# Nodes: an inner node of a span, the next one or GROUND, and the coordinates at the span's ends.
# Signals: the span, and the node's place in it.
LOADS = Element("loads on rope", load=gather_loads, batch=OfRope, loads_last=True)
# Nodes: two points, and the coordinates at the ends of the span. Parameters: `Rope.origin` or 0;
# the first two lanes of both `Rope.factors`; the fraction of the span at each point; and one over
# the span's count. Signals: the indices of the two points in the line.
RUNNING_SEGMENT = _generated(running_segment)
# The same, with a rotation after each point. For each, further parameters: those of its groove,
# whether it has one, and whether this chord is held tangent to it.
TANGENT_SEGMENT = _generated(tangent_segment)
TANGENCY = _generated(tangency)  # likewise
# Nodes: a sheave's centre, rotation and coordinates. Parameters: its groove, which is the radius,
# its inverse and `Rope.planes`; then the inertia. Signals: its row of `Rope.loads`.
WRAP = _generated(wrap)
# Nodes: the same, then the centres or ends before and after it. Parameters: its groove, and
# whether each side is guarded.
GUARD = _generated(guard)
# Nodes: a sheave's coordinates. Outputs: minus the wrap's length, and the two tensions.
TENSIONS = Element("sheave", load=collect_tensions, outputs=3, batch=OfRope, loads_last=True)
CAPSTAN = Element(
    "capstan",
    load=rub,
    measure=store_friction,
    commit=commit_friction,
    batch=Capstans,
    needs_step_ends=lambda batch: True,
    loads_last=True,
)
# Nodes: a winch's mount and drum. Parameters: capacity, mass per length.
STOWED_ROPE = _generated(stowed_rope)
OUTLET = Element("outlet", load=balance, outputs=4, batch=Outlet, loads_last=True)
# It is added after all other features, and gives the nodes their own velocities back.
RESTORE = Element("nodes of rope", measure=restore, commit=restore, batch=OfRope)
