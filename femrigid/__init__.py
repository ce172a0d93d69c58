"""Multibody dynamics in the style of finite elements."""

import lazy_loader

from femrigid import _pickles

__version__ = "0.2.0"

# The public names are in __init__.pyi. Each loads when first used, so that nobody waits for SymPy
# who does not need it, and the kernels can be generated before they exist.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_pickles.install()
