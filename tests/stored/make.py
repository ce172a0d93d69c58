"""Write `format1/`. Only commit 41c3542 may do that: PYTHONPATH=ITS_CHECKOUT python make.py"""

import os
import pickle
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import models

import femrigid as fr

FOLDER = Path(__file__).with_name("format1")


def pickled():
    model = models.everything()
    result = fr.simulate(model, 0.02, save_every=0.01)
    return {
        "everything": model,
        "hoist": models.hoist(),
        "orbit": models.orbit(),
        "moored_body": models.moored_body(),
        "result": result,
        "state": result.at(0.01),
        "modes": fr.modes(models.spring()),
        "assembly": fr.assemble(models.spring()),
        "inertia": fr.mass_properties(fr.Mesh.box((1, 2, 3)), 10),
        "error": fr.SolverError("it failed", result),
        "names": {name: getattr(fr, name) for name in fr.__all__ if callable(getattr(fr, name))},
    }


def with_functions():
    fr.simulate(
        models.regulated(), models.STORED, save_every=models.FRAME, output=FOLDER / "regulated.h5"
    )
    with ThreadPoolExecutor(1) as threads, tempfile.TemporaryDirectory() as folder:
        fr.sweep(callable, models.cases_with_functions(), output=folder, executor=threads)
        for path in Path(folder).iterdir():  # without the addresses in the cases' text
            path.write_text(re.sub(r" at 0x\w+", "", path.read_text()))
        shutil.make_archive(FOLDER / "sweep_of_functions", "zip", folder)


if __name__ == "__main__":
    assert not hasattr(fr, "__version__"), "this is a later femrigid"
    FOLDER.mkdir()
    (FOLDER / "objects.pickle").write_bytes(pickle.dumps(pickled()))
    # By value, as from a script or a notebook, and without this machine's paths.
    cloudpickle.register_pickle_by_value(models)
    law = models.Duffing._law
    law.__code__ = law.__code__.replace(co_filename="models.py")
    models.__file__ = "models.py"
    (FOLDER / "own_element.pickle").write_bytes(cloudpickle.dumps(models.linkage()))
    fr.sweep(models.evaluate, models.cases(), output=FOLDER / "sweep", workers=1)
    shutil.make_archive(FOLDER / "sweep", "zip", FOLDER / "sweep")
    shutil.rmtree(FOLDER / "sweep")
    for name in models.RUNS:
        models.run(name, models.STORED, output=FOLDER / f"{name}.h5")
    with_functions()
    models.rough_mooring(models.STORED, output=FOLDER / "rough_mooring.h5")
    # Killed: its frames are in the file, and its checkpoint is older than the last of them.
    simulation = models.steer(models.STORED, output=FOLDER / "steered.h5")
    assert not simulation.result.complete
    os._exit(0)
