"""A short run of a cantilever that is let go, for the tests of pictures and exports."""

from functools import cache

import femrigid as fr
from tests.extension import model_of
from tests.fem.parts import DENSITY, MODULUS, MOMENT, WEIGHTLESS, bar

LOAD = 1e4
# At the start: the deflection of the tip, and the stress at the root.
SAG, MOST = LOAD * 2**3 / (3 * MODULUS * MOMENT), LOAD * 2 * 0.03 / MOMENT


@cache
def bent_run(orientation=(1, 0, 0, 0)):
    options = {"damping_ratio": 1, "orientation": orientation, "name": "bar"}
    body = fr.FlexibleBody(bar((20, 1, 2)), DENSITY, MODULUS, 0, **options)
    force = fr.Force(body.point("+x"), (0, 0, -LOAD))
    model = model_of(fr.Weld(fr.WORLD, body.interface("-x")), force, **WEIGHTLESS)
    rest, force.value = fr.equilibrium(model), (0, 0, 0)
    return fr.simulate(model, 0.02, save_every=0.005, start=rest)
