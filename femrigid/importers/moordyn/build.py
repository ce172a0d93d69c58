"""From a MoorDyn file to a model."""

import os
from typing import Any

from femrigid import _checks as checks
from femrigid.components.base import Component
from femrigid.components.model import Model
from femrigid.errors import ModelError
from femrigid.importers.moordyn.environment import Environment
from femrigid.importers.moordyn.frames import outer_frames, platforms_of
from femrigid.importers.moordyn.mooring import Mooring
from femrigid.importers.moordyn.options import read_options
from femrigid.importers.moordyn.sections import read_sections
from femrigid.importers.moordyn.tables import read_tables


def load_moordyn(
    path: str | os.PathLike[str],
    *,
    depth: float | None = None,
    motion: Any = None,
    platform: Any = None,
    model: Model | None = None,
    prefix: str = "",
) -> Model:
    """A model of an input file of MoorDyn v1 or v2, in MoorDyn-C's form or OpenFAST's.

    Its components are named `line1`, `point1`, `rod1`, `body1` and so on, as the file numbers them,
    with `water` and `seabed`. A line starts at its end A. Nothing is settled: to begin as MoorDyn
    does, give `simulate` the start `equilibrium(model)`.

    Parameters
    ----------
    path : the file. Those that it names are sought from its folder.
    depth : m, in place of the file's.
    motion : signals (x, y, z) in m, or (x, y, z, roll, pitch, yaw) in m and rad. They move a
        `DrivenBody` named `platform`, which carries all that is coupled. When they are zero, its
        frame is the world's.
    platform : in place of `motion`, a body of your own, free or driven. All that is coupled is
        fixed to it, with the file's coordinates read in its frame. A list of bodies serves
        `Turbine1`, `Turbine2` and so on.
    model : a `Model` to add to, which is returned. Its gravity, water and floor stand, and the
        file's fill in only a missing water or floor. After an error it is as it was.
    prefix : text to put before each name.

    Raises
    ------
    ModelError : for a row that cannot be read, or a feature that femrigid lacks.
    """
    checks.instance(str | os.PathLike, "the path of a MoorDyn file")(path, "load_moordyn: path")
    depth = checks.optional(checks.positive)(depth, "load_moordyn: depth")
    checks.instance(Model | None, "a Model, or None")(model, "load_moordyn: model")
    checks.instance(str, "some text")(prefix, "load_moordyn: prefix")
    platforms = platforms_of(platform, motion, f"{prefix}platform")
    file, sections = os.fspath(path), read_sections(path)
    tables = read_tables(file, sections)
    options = read_options(sections["options"], tables.version)
    if model is None:
        model = Model(gravity=(0, 0, -options.gravity))

    mooring = Mooring(tables, outer_frames(file, tables, platforms, motion is not None), prefix)
    heights = mooring.places()[:, 2]
    sea = Environment(file, options, model, depth, tables.points, heights, prefix)
    mooring.finish(sea.ground, wet=bool(model.water or options.density))
    sea.note_buried(mooring.places())
    _add_all(file, model, [*sea.components, *platforms * (motion is None), *mooring.components])
    return model


def _add_all(file: str, model: Model, components: list[Component]) -> None:
    for component in components:
        if component._named and component not in model and component.name in model:
            raise ModelError(
                f"{file}: the model already has a component named {component.name!r}. Give "
                "load_moordyn a prefix for this file's names, and each platform its own name."
            )
    before = set(model)
    try:
        for component in components:
            model.add(component)
    except ModelError:
        for component in [part for part in model if part not in before][::-1]:
            model.remove(component)
        raise
