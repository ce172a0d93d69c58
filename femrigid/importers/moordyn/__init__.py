"""MoorDyn input files: `text` splits one, `tables` and `options` read it, `build` models it."""

from femrigid.importers.moordyn.build import load_moordyn

__all__ = ["load_moordyn"]
