"""The command line, a thin layer over the public API.

A sub-command is a function `_add_NAME`, listed in `_parser`, that declares its arguments and
the function that runs it. That function imports what it needs, so `--help` stays quick.
"""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from femrigid import __version__
from femrigid.errors import FemrigidError, FemrigidWarning

# Few bodies are longer than this in metres, and few parts are shorter in millimetres.
_SUSPICIOUS_LENGTH = 10.0


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status: 0, or 2 after one line on standard error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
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
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    runs = _add_simulate, _add_view, _add_report, _add_export
    for add in (_add_demo, _add_inertia, _add_derive, *runs):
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


def _add_demo(commands: Any) -> None:
    from femrigid import demos

    parser = _command(commands, "demo", _demo)
    known = f"one of: {', '.join(demos.names())} (default: %(default)s)"
    parser.add_argument("name", nargs="?", default=demos.DEFAULT, metavar="NAME", help=known)
    parser.add_argument(
        "--output", type=Path, default="output", metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace NAME.png and NAME.gif")


def _demo(arguments: argparse.Namespace) -> None:
    """Run a bundled model, print its figures and write pictures."""
    from femrigid import demos

    demos.run(arguments.name, arguments.output, arguments.overwrite)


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
    from femrigid.mesh.load import declares_unit, load_mesh

    words, mass = arguments.density or [], arguments.mass
    if arguments.file is None and len(words) < 2:
        arguments.refuse("the following arguments are required: FILE")
    # --density takes every word after it, so also a file that comes last.
    file = words.pop() if arguments.file is None else arguments.file
    if mass is not None and not 0 < mass < float("inf"):
        raise FemrigidError(f"--mass is {mass:g}. Give a positive number of kilograms.")
    density = _density(words)
    mesh = load_mesh(file, arguments.scale)
    if mass is not None:
        density = mass / mass_properties(mesh, 1.0).volume
    _write(REPORTS[arguments.format](mesh, mass_properties(mesh, density)))
    length = (mesh.bounds[1] - mesh.bounds[0]).max()
    if arguments.scale is None and not declares_unit(file) and length > _SUSPICIOUS_LENGTH:
        doubt = f"the part is {length:.4g} m long. If the file is in millimetres, add --scale 0.001"
        if arguments.format == "text":
            _write(f"\nWarning: {doubt}\n")
        else:
            warnings.warn(doubt, FemrigidWarning, stacklevel=1)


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


def _add_simulate(commands: Any) -> None:
    add = (parser := _command(commands, "simulate", _simulate)).add_argument
    add("file", type=Path, metavar="FILE", help="a .py script with `model`, URDF, or MoorDyn's")
    add("--duration", type=float, required=True, metavar="T", help="s")
    add("--output", type=Path, metavar="RUN.h5", help="store the frames as they come")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on with the run in RUN.h5")
    existing.add_argument("--overwrite", action="store_true", help="replace RUN.h5")
    add("--save-every", type=float, metavar="DT", help="s between frames (default: T / 200)")
    add("--settle", action="store_true", help="start from the equilibrium")
    add("--depth", type=float, metavar="D", help="m of water, for a MoorDyn file")
    add("--method", default="auto", help="auto, implicit or explicit")
    add("--step", type=float, metavar="DT", help="s; fixes the step")
    add("--tolerance", type=float, metavar="TOL", help="relative; smaller is more exact")


def _simulate(arguments: argparse.Namespace) -> None:
    """Run a model from a Python script, a URDF file or a MoorDyn file."""
    import femrigid as fr
    from femrigid.importers.script import load_script
    from femrigid.results.files import require_free
    from femrigid.results.summary import summary

    file, output = arguments.file, arguments.output
    if output is None and (arguments.resume or arguments.overwrite):
        arguments.refuse("--resume and --overwrite need --output")
    if output is not None and output.exists() and file.exists() and output.samefile(file):
        arguments.refuse("--output is FILE itself")
    if output is not None and not (arguments.resume or arguments.overwrite):
        require_free(output, "Add --resume to go on with it, or --overwrite to replace it.")
    loader = {".py": load_script, ".urdf": fr.load_urdf, ".xacro": fr.load_urdf}.get(
        file.suffix.lower()
    )
    if loader is None:
        model = fr.load_moordyn(file, depth=arguments.depth)
    elif arguments.depth is None:
        model = loader(file)
    else:
        arguments.refuse("--depth is only for a MoorDyn file")
    names = "output", "resume", "overwrite", "save_every", "method", "step", "tolerance"
    options = {name: getattr(arguments, name) for name in names}
    start = fr.equilibrium(model) if arguments.settle else None
    _write(summary(fr.simulate(model, arguments.duration, start=start, **options)))
    if output is not None:
        _write(f"Wrote {output}\n")


def _add_stored_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="RUN.h5", help="a stored run, finished or not")
    parser.add_argument("--start", type=float, metavar="T", help="s; leave out earlier frames")
    parser.add_argument("--end", type=float, metavar="T", help="s; leave out later frames")
    parser.add_argument("--overwrite", action="store_true", help="replace the default output")


def _output(arguments: argparse.Namespace, ending: str) -> Path:
    """The path that the user typed, or else one beside the run, which must be free."""
    from femrigid.results.files import require_free

    path = arguments.output or arguments.file.with_name(arguments.file.stem + ending)
    if not (arguments.output or arguments.overwrite):
        require_free(path.expanduser(), "Add --overwrite to replace it, or give --output.")
    return path


def _add_view(commands: Any) -> None:
    _add_stored_run(parser := _command(commands, "view", _view))
    default = "default: RUN.html, which a terminal also opens in the browser"
    parser.add_argument("--output", type=Path, metavar="PAGE.html", help=default)


def _view(arguments: argparse.Namespace) -> None:
    """Make a page with a 3D view of a stored run."""
    from femrigid.results.stored import load_result

    result = load_result(arguments.file)
    page = result.to_html(_output(arguments, ".html"), start=arguments.start, end=arguments.end)
    _show(page, arguments)


def _show(page: Path, arguments: argparse.Namespace) -> None:
    import webbrowser

    _write(f"Wrote {page}\n")
    if arguments.output is None and sys.stdout.isatty():
        webbrowser.open(page.absolute().as_uri())


def _add_report(commands: Any) -> None:
    _add_stored_run(parser := _command(commands, "report", _report))
    default = "default: RUN_report.html, which a terminal also opens in the browser"
    parser.add_argument("--output", type=Path, metavar="PAGE.html", help=default)


def _report(arguments: argparse.Namespace) -> None:
    """Make a page with the loads in a stored run's lines, and the motions of its bodies."""
    from femrigid.report import to_html
    from femrigid.results.stored import load_result

    result, path = load_result(arguments.file), _output(arguments, "_report.html")
    if (arguments.start, arguments.end) != (None, None):
        result = result.window(arguments.start, arguments.end)
    _show(to_html(result, path, title=arguments.file.name), arguments)


def _add_export(commands: Any) -> None:
    _add_stored_run(parser := _command(commands, "export", _export))
    add = parser.add_argument
    add("--format", choices=("csv", "paraview"), required=True)
    add("--output", type=Path, metavar="PATH", help="default: RUN.csv, or the folder RUN_paraview")
    add("--every", type=int, default=1, metavar="N", help="keep one frame in N")
    add("--component", action="append", metavar="NAME", help="csv: only this one; may be repeated")
    add("--field", action="append", metavar="NAME", help="csv: only this one; may be repeated")


def _export(arguments: argparse.Namespace) -> None:
    """Write a stored run as a CSV table, or for ParaView."""
    from femrigid.results.stored import load_result

    result = load_result(arguments.file)
    frames = {name: getattr(arguments, name) for name in ("start", "end", "every")}
    if arguments.format == "csv":
        columns = {"components": arguments.component, "fields": arguments.field}
        path = result.to_csv(_output(arguments, ".csv"), **columns, **frames)
    elif arguments.component or arguments.field:
        arguments.refuse("--component and --field are only for --format csv")
    else:
        folder = _output(arguments, "_paraview")
        path = result.to_paraview(folder, overwrite=arguments.overwrite, **frames)
    _write(f"Wrote {path}\n")


if __name__ == "__main__":
    sys.exit(main())
