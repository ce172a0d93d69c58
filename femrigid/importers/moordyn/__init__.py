"""MoorDyn input files, of MoorDyn-C and of OpenFAST.

- text, sections: rows and their numbers; the sections of an input file
- files: the tension tables and the seabed grids that it names
- options, types, attachments, tables: what its sections say
- kinematics: its waves and its current
- mounted, rods, damper: the components that only MoorDyn's models have
- frames, environment, lines, mooring, build: the model
"""

from femrigid.importers.moordyn.build import load_moordyn

__all__ = ["load_moordyn"]
