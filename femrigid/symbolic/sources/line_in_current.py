"""A segment of a line in still water, or in a current that is the same everywhere."""

from femrigid.symbolic.immersion import segment_law, uniform_flow
from femrigid.symbolic.kernel import kernels


def source() -> str:
    return kernels("water on segment", *segment_law(uniform_flow))
