"""Take the present values of inputs into the programs that read them."""

import math

from femrigid._numba.structs import Compiled, Floats, IntRows, Struct
from femrigid.engine.integrators.short_calls import RATE_JUMPS, VALUE_JUMPS
from femrigid.engine.system import FAILED, OK, System


class Feed(Struct):
    values: Floats  # of all inputs
    registers: Floats  # of one program
    # Its place in `values`; whether it is a position or an angle; and the registers of its rate, of
    # its goal and of minus the time of its arrival.
    uses: IntRows


@Compiled
def feed(system: System, inputs: Feed) -> int:
    """For a run from now up to `System.stop`."""
    values, registers, change = inputs.values, inputs.registers, OK
    for i in range(len(values)):
        if not math.isfinite(values[i]):
            return FAILED
    for i in range(len(inputs.uses)):
        use = inputs.uses[i]
        value, goal = values[use[0]], registers[use[3]]
        rate = (value - goal) / (system.stop - system.time) if use[1] else 0.0
        if rate != registers[use[2]] or not (use[1] or value == goal):
            change = max(change, RATE_JUMPS if use[1] else VALUE_JUMPS)
        registers[use[2]], registers[use[3]], registers[use[4]] = rate, value, -system.stop
    return change
