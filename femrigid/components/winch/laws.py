"""The root of a winched line: the one segment whose length changes. And a winch's tension law.

Cable flows through the root's first end. There it has the velocity of the mount plus the speed of
the winch along the root, and along the root its velocity is linear. With the cable on the drum,
which moves with the mount, the momentum of this field is exactly the rate of the moment of mass.
"""

from collections.abc import Callable
from typing import Any

import sympy as sp

from femrigid.errors import ModelError
from femrigid.symbolic.codegen.autodiff import Derivative
from femrigid.symbolic.codegen.bytecode import Bytecode, _TimeTrace, _Writer
from femrigid.symbolic.codegen.printer import kernels
from femrigid.symbolic.comparisons import value_tests_refused
from femrigid.symbolic.law import FullLaw, Inputs, t
from femrigid.symbolic.mechanics import (
    kinetic_energy,
    line_tension,
    span,
    stage_time,
    strain_energy,
    weight_energy,
)


class Root:
    """What the roots of both kinds of line share.

    Nodes: the mount; the outlet, a second point in the same place, which gets the force of the
    paid-out line alone; the root's far end; and the drum, whose coordinate is the length paid out.
    """

    def __init__(self) -> None:
        self.inputs = inputs = Inputs()
        self.mount, self.outlet, self.end = (inputs.point() for _ in range(3))
        self.drum = drum = inputs.coordinates(1)
        whole, capacity, self.density = inputs.parameters("whole capacity density")
        # The root is this much shorter than its cable, for a while after it has cut a corner.
        self.ratio = inputs.signal("ratio")
        paid, self.speed = drum.value[0], drum.rate[0]
        self.cable, self.stowed = paid - whole, capacity - paid
        self.rest = self.ratio * self.cable
        self.rest_rate = self.ratio * self.speed + inputs.rates[self.ratio] * self.cable
        self.length, self.rate, self.direction = span(self.mount, self.end)

    def law(self, tension: Any, coupling: Any, stored: Any = 0, constraints: Any = ()) -> FullLaw:
        """`coupling` is the off-diagonal fraction of the root's mass: 0 if it is lumped.

        The outputs are the tension, the pull on the outlet along the root, the winch's power
        less what that pull takes, and the kinetic energy.
        """
        inputs, mount, end, drum = self.inputs, self.mount, self.end, self.drum
        mass, stowed_mass = self.density * self.cable, self.density * self.stowed
        chord, turnover = end.position - mount.position, self.speed / self.cable
        outflow = turnover * chord
        entry = mount.velocity + outflow
        shear = end.velocity - entry
        # The acceleration of the cable that is passing the outlet.
        gain = mount.acceleration + drum.acceleration[0] / self.cable * chord + 2 * turnover * shear
        shared = mass * coupling * (end.acceleration - gain)
        on_outlet = mass / 2 * (inputs.gravity - gain) - shared
        on_end = mass / 2 * (inputs.gravity - end.acceleration) + shared
        pull = tension * self.direction
        own_pull = on_outlet.dot(self.direction)
        thrust = self.density * self.speed * outflow
        # A slack root would leave the drum with no inertia.
        slack = self.density / 2 * sp.Max(0, self.cable - self.length)
        forces = {
            mount: stowed_mass * (inputs.gravity - mount.acceleration) - thrust,
            self.outlet: on_outlet + pull,
            end: on_end,
            self.drum: sp.Matrix([own_pull - slack * drum.acceleration[0]]),
        }
        if constraints:
            # The constraint pulls on the mount and the drum by itself.
            forces[mount] -= pull
            forces[self.drum] += sp.Matrix([(1 - self.ratio) * tension])
        else:
            forces[end] -= pull
            forces[self.drum] += sp.Matrix([tension])
        kinetic = mass * (
            (entry.dot(entry) + end.velocity.dot(end.velocity)) / 4
            - coupling * shear.dot(shear) / 2
        )
        power = (
            thrust.dot(outflow) / 2
            + stored * self.rest_rate / self.rest
            - tension * self.length * inputs.rates[self.ratio] / self.ratio
        )
        kinetic += kinetic_energy(mount, stowed_mass)
        weight = weight_energy(inputs, mount, stowed_mass + mass / 2)
        return FullLaw(
            forces=forces,
            constraints=constraints,
            stored=stored + weight + weight_energy(inputs, end, mass / 2),
            outputs=[tension, own_pull + tension, power, kinetic],
        )


def tension_law(function: Callable[..., Any]) -> Bytecode:
    """Translate `function(length, speed)`, whose arguments are in registers 1 and 2.

    The results are the tension and its derivatives by both. A `ModelError` holds only the remedy.
    """
    law, length, speed = tension_expression(function)
    trace = _TimeTrace()
    try:
        value = trace.value(law)
    except ModelError as error:
        raise ModelError(f"Note that {error}") from None
    writer = _Writer(trace, [length, speed])
    derivatives = [Derivative(trace, {x: 1})(value) for x in (length, speed)]
    results = [writer.register(x) for x in (value, *derivatives)]
    return Bytecode(writer.registers, writer.code, results)


def tension_expression(function: Callable[..., Any]) -> tuple[sp.Expr, sp.Symbol, sp.Symbol]:
    """What `function` gives, in N, and its symbols for the length in m and the speed in m/s."""
    length, speed = sp.symbols("length speed", real=True)
    try:
        with value_tests_refused():
            law = sp.sympify(function(length, speed), strict=True)
        if not isinstance(law, sp.Expr) or law.is_Matrix:
            raise TypeError(f"it returned {law}")
    except (TypeError, ValueError, AttributeError) as error:
        raise ModelError(
            "Give a function of two SymPy symbols, length and speed, that returns one expression; "
            f"use SymPy's Min, Max, Piecewise, Eq and Ne in place of Python's. ({error})"
        ) from error
    law = law.xreplace({x: t for x in law.free_symbols if str(x) == "t"})
    if strangers := sorted(map(str, law.free_symbols - {length, speed, t})):
        raise ModelError(
            f"It may depend on length, speed and femrigid.t alone: put a number for {strangers[0]}."
        )
    return law, length, speed


def root_segment() -> str:
    """The segment of a tether that a winch feeds."""
    root = Root()
    ea, ba, buckling = root.inputs.parameters("ea ba buckling")
    strain = (root.length - root.rest) / root.rest
    # Cable arrives with the strain that the root has, so steady paying out meets no damping.
    strain_rate = (root.rate - root.length * root.rest_rate / root.rest) / root.rest
    tension = line_tension(ea, ba, buckling, strain, strain_rate, stage_time(root.inputs))
    law = root.law(tension, 0, stored=strain_energy(ea, buckling, root.rest, strain))
    return kernels("root segment", root.inputs, law)


def root_link() -> str:
    """The link of a chain that a winch feeds: a solid cylinder of changing length."""
    root = Root()
    diameter = root.inputs.parameter("diameter")
    coupling = sp.Rational(1, 6) - (diameter / root.cable) ** 2 / 16
    law = root.law(root.inputs.multiplier(), coupling, constraints=[root.length - root.rest])
    return kernels("root link", root.inputs, law)


GENERATED = [root_segment, root_link]
