import pytest

import femrigid as fr


def test_an_energy_that_overflows_is_laid_to_the_component_that_has_it():
    model = fr.Model()
    model.add(fr.PointMass(1, (0, 0, 0)))
    model.add(fr.PointMass(1e200, (1, 0, 0), (1e60, 0, 0), name="bob"))
    with pytest.raises(fr.SolverError, match="energy of PointMass 'bob' is not finite"):
        fr.simulate(model, 1)
