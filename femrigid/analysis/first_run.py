"""Shorten a first run: the explicit method compiles on a second core, where it may be needed."""

from contextlib import AbstractContextManager, nullcontext

from femrigid._numba.ahead import compiling_ahead
from femrigid.components.contact.contact import Contact
from femrigid.components.fused_tether.steps import FUSED_TETHER
from femrigid.components.joints.joints import DistanceJoint, Joint
from femrigid.components.lines.lines import LinkChain, Tether
from femrigid.components.model import Model
from femrigid.components.rods.rods import Rod
from femrigid.engine.integrators import explicit

_IMPLICIT_ONLY = Contact, DistanceJoint, Joint, LinkChain, Rod


def foreseeing(model: object, method: str) -> AbstractContextManager[None]:
    parts = list(model) if isinstance(model, Model) and method != "implicit" else []
    refused = any(isinstance(x, _IMPLICIT_ONLY) or x._has_friction for x in parts)
    if refused or not any(isinstance(part, Tether) for part in parts):
        return nullcontext()
    return compiling_ahead(compile_explicit)


def compile_explicit() -> None:
    # A run needs them in the other order, so the two seldom work on the same one.
    for kernel in explicit.advance, *FUSED_TETHER[::-1]:
        _ = kernel.address
