"""The command line, a thin layer over the public API.

A sub-command is a function `_add_NAME`, listed in `_parser`, that declares its arguments and
the function that runs it. That function imports what it needs, so `--help` stays quick.
"""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from femrigid.errors import FemrigidError

# Few bodies are longer than this in metres, and few parts are shorter in millimetres.
_SUSPICIOUS_LENGTH = 10.0


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status: 0, or 2 after one line on standard error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _say(f"notice: {message}")
            arguments = _parser().parse_args(argv)
            arguments.run(arguments)
            sys.stdout.flush()
    except SystemExit as stop:  # after --help
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (FemrigidError, OSError) as error:
        _say(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FemrigidError(f"{message}. See `{self.prog} --help`.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="femrigid", description="Mesh bodies on tethers and chains.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in (_add_inertia, _add_derive):
        add(commands)
    return parser


def _command(commands: Any, name: str, run: Any) -> argparse.ArgumentParser:
    """A sub-command whose help is the docstring of the function that runs it."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run, refuse=parser.error)
    return parser


def _say(message: str) -> None:
    print("femrigid:", *message.splitlines(), file=sys.stderr)


def _write(text: str) -> None:
    """Print text even where the terminal lacks a letter of it."""
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


def _add_inertia(commands: Any) -> None:
    parser = _command(commands, "inertia", _inertia)
    parser.usage = "%(prog)s FILE (--density D | --density REGION=D ... | --mass M) [options]"
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a mesh, closed surface or CAD part"
    )
    amount = parser.add_mutually_exclusive_group(required=True)
    amount.add_argument(
        "--density",
        nargs="+",
        action="extend",
        metavar="D",
        help="kg/m^3: one number, or REGION=D for each region",
    )
    amount.add_argument("--mass", type=float, metavar="M", help="kg, spread evenly")
    parser.add_argument(
        "--scale", type=float, metavar="S", help="metres for each unit of the file: 0.001 for mm"
    )
    parser.add_argument("--format", choices=("text", "json", "urdf", "mjcf"), default="text")


def _inertia(arguments: argparse.Namespace) -> None:
    """Print the mass, centre of mass and inertia of a mesh file."""
    from femrigid.fem.properties import mass_properties
    from femrigid.fem.reports import REPORTS
    from femrigid.mesh import load_mesh

    words, mass = arguments.density or [], arguments.mass
    if arguments.file is None and len(words) < 2:
        arguments.refuse("the following arguments are required: FILE")
    # --density takes every word after it, so also a file that comes last.
    file = words.pop() if arguments.file is None else arguments.file
    if mass is not None and not 0 < mass < float("inf"):
        raise FemrigidError(f"--mass is {mass:g}. Give a positive number of kilograms.")
    density = _density(words)
    mesh = load_mesh(file, 1.0 if arguments.scale is None else arguments.scale)
    if mass is not None:
        density = mass / mass_properties(mesh, 1.0).volume
    _write(REPORTS[arguments.format](mesh, mass_properties(mesh, density)))
    length = (mesh.bounds[1] - mesh.bounds[0]).max()
    if arguments.scale is None and length > _SUSPICIOUS_LENGTH:
        notice = (
            f"the part is {length:.4g} m long. If the file is in millimetres, add --scale 0.001"
        )
        if arguments.format == "text":
            _write(f"\nNotice: {notice}\n")
        else:
            warnings.warn(notice, stacklevel=1)


def _density(words: list[str]) -> float | dict[str, float]:
    densities: dict[str, float] = {}
    for word in words:
        region, _, number = word.rpartition("=")
        try:
            value = float(number)
        except ValueError:
            raise FemrigidError(
                f"--density is {word!r}. Give a number in kg/m^3, or REGION=NUMBER."
            ) from None
        if not region and len(words) > 1:
            raise FemrigidError(f"--density {word} names no region. Give it alone, or as REGION=D.")
        if densities.setdefault(region, value) is not value:
            raise FemrigidError(f"--density names the region {region!r} twice. Give it once.")
    return densities.get("", densities)


def _add_derive(commands: Any) -> None:
    parser = _command(commands, "derive", _derive)
    parser.add_argument("element", choices=("tet4", "tet10"))
    parser.add_argument("quantity", choices=("shape", "mass", "stiffness", "rigid"))
    parser.add_argument("--format", choices=("text", "latex", "c", "numpy"), default="text")


def _derive(arguments: argparse.Namespace) -> None:
    """Print a tetrahedron's shape functions or matrices, derived by SymPy."""
    from femrigid.symbolic.derivations import derivation

    _write(derivation(arguments.element, arguments.quantity, arguments.format))


if __name__ == "__main__":
    sys.exit(main())
