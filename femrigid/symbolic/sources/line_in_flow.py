"""A segment of a line in waves, or in a current that varies with depth."""

from femrigid.symbolic.immersion import sampled_flow, segment_law
from femrigid.symbolic.kernel import kernels


def source() -> str:
    return kernels("water on segment", *segment_law(sampled_flow))
