"""The segment of a tether that a winch feeds."""

from femrigid.symbolic.kernel import kernels
from femrigid.symbolic.mechanics import line_tension, strain_energy
from femrigid.symbolic.reeling import Root


def source() -> str:
    root = Root()
    ea, ba = root.inputs.parameters("ea ba")
    strain = (root.length - root.rest) / root.rest
    # Cable arrives with the strain that the root has, so steady paying out meets no damping.
    strain_rate = (root.rate - root.length * root.rest_rate / root.rest) / root.rest
    tension = line_tension(ea, ba, strain, strain_rate)
    law = root.law(tension, 0, stored=strain_energy(ea, root.rest, strain))
    return kernels("root segment", root.inputs, law)
