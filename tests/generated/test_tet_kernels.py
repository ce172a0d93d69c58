import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from femrigid import _generate as generate
from femrigid.generated import tet4


@pytest.mark.parametrize("sign", [1, -1])
def test_rigid_mass_of_a_right_angled_tet_is_signed_with_its_orientation(sign):
    a, b, c = sides = np.array([2.0, 3.0, 5.0 * sign])
    volume = a * b * c / 6
    squares = np.array([b * b + c * c, a * a + c * c, a * a + b * b])
    expected = volume * np.array(
        [1, *sides / 4, *squares / 10, *-np.array([a * b, a * c, b * c]) / 20]
    )
    assert_allclose(tet4.rigid_mass.py_func(0, 0, 0, a, 0, 0, 0, b, 0, 0, 0, c), expected)


@pytest.mark.parametrize("seed", ["1", "2"])
def test_generating_does_not_depend_on_the_hash_seed(seed):
    script = "from femrigid._generate import text; print(text('tet4') + text('tet10'), end='')"
    environment = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONUTF8": "1"}
    generated = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert (
        generated.decode().splitlines()
        == (generate.text("tet4") + generate.text("tet10")).splitlines()
    )
