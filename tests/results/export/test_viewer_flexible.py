"""A flexible body in the viewer, in a real browser."""

import re

import numpy as np
from pytest import approx

from tests.browsers import DESKTOP
from tests.results.bent import MOST, SAG, bent_run
from tests.results.export import viewing as see


def test_it_is_deformed_and_coloured_by_its_stress(visit, tmp_path):
    """The bar lies along y."""
    page = visit(bent_run((1, 0, 0, 1)).to_html(tmp_path / "bar.html"), DESKTOP, see.READY)
    see.scrub(page, 0)
    shown = see.trace(page, "stress")
    y, z, values = (np.array(shown[key]) for key in ("y", "z", "intensity"))
    assert z[y < -0.99].mean() - z[y > 0.98].mean() == approx(SAG, rel=0.01)
    assert values[y < -0.99].max() == approx(MOST / 1e6, rel=0.03)
    assert values[y > 0.98].max() < 0.05 * MOST / 1e6
    assert page.inner_text("#legend figcaption") == "von Mises stress, MPa"
    assert all(len(pixels) > 50 for pixels in see.places(page, see.slight, see.greatest))
    see.scrub(page, 4)
    assert np.min(see.trace(page, "stress")["z"]) > z.min() + 0.1 * SAG
    page.click("#peak")
    assert re.search(r"Peak \S+ MPa at \(-1, .*\) m, t = \S+ s", " ".join(see.reading(page)))
