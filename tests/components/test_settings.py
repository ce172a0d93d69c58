"""No setting is ignored, and no test of a symbol is silently false."""

import copy
import pickle
import shutil

import pytest
import sympy as sp
from pytest import approx

import femrigid as fr
from tests.stored import models
from tests.stored.models import model_of


@fr.element
def Anchor(point, *, k, bias=(0, 0, 0)):
    return fr.Law(energy=k * point.position.dot(point.position) / 2, forces={point: bias})


def sag(model):
    return -fr.equilibrium(model)["bob"].position[2]


def anchored(kind=Anchor, **parameters):
    bob = fr.PointMass(1, (0, 0, 0), name="bob")
    return model_of(kind(bob, name="anchor", **parameters), gravity=(0, 0, -10))


def test_every_public_object_refuses_a_name_that_nothing_reads():
    model, cable = models.everything(), fr.Cable(1e5, 0.1)
    others = [cable, fr.RegularWave(1, 5), fr.Jonswap(1, 5), fr.CentralGravity(4e14), fr.Input(0)]
    others += [fr.Table([0], [1]), model["a"].point(), model["tether1"].node(1), fr.Mesh.box(1)]
    others += [*anchored(k=1), *models.moored_body(), fr.Simulation(models.spring())]
    others += [others[-1].state["load"]]
    for item in model, *model, *others:
        with pytest.raises(fr.ModelError, match="has no setting 'colour'") as caught:
            item.colour = "red"
        assert isinstance(caught.value, AttributeError) and not hasattr(item, "colour")
        item._colour = "red"


@pytest.mark.parametrize(
    ("item", "name", "nearest"),
    [
        (fr.Cable(1e5, 0.1), "EA", "ea"),
        (fr.PointMass(1, (0, 0, 0)), "Mass", "mass"),
        (fr.Water(), "wave", "waves"),
        (fr.Model(), "g", "gravity"),
        (fr.Input(0), "values", "value"),
    ],
)
def test_the_nearest_name_is_suggested(item, name, nearest):
    with pytest.raises(AttributeError, match=f"no setting '{name}'. Did you mean '{nearest}'"):
        setattr(item, name, 2)


def test_a_users_subclass_takes_any_attribute_and_keeps_its_checks():
    class Buoy(fr.PointMass):
        pass

    class Mooring(Anchor):
        pass

    buoy, mooring = Buoy(1, (0, 0, 0)), Mooring((0, 0, 0), k=1)
    buoy.colour = mooring.colour = "red"
    assert (buoy.colour, mooring.colour) == ("red", "red")
    with pytest.raises(fr.ModelError, match="mass is -1"):
        buoy.mass = -1


def test_a_count_of_segments_replaces_a_segment_length():
    line = fr.Tether(fr.Cable(1e5, 0.1), (0, 0, 0), (4, 0, 0), segment_length=1)
    line.segments = 7
    assert fr.Simulation(model_of(line)).state[line].tension.shape == (7,)


def test_an_elements_parameters_are_attributes():
    model = anchored(k=100)
    twin = copy.copy(anchor := model["anchor"])
    anchor.k, anchor.bias = 2 * anchor.k, (0, 0, fr.Input(4))
    anchor.bias = anchor.bias
    assert sag(model) == approx(6 / 200) and twin.k == 100 and anchor.point is model["bob"]
    for value, message in ("stiff", "k is 'stiff'"), ((1, 2, 3), "Anchor 'anchor'"):
        with pytest.raises(fr.ModelError, match=message):
            anchor.k = value
    with pytest.raises(AttributeError, match="Did you mean 'k'"):
        anchor.K = 1
    assert sag(copy.deepcopy(model)) == approx(6 / 200)


def test_an_element_takes_other_data_as_they_are_when_it_is_made():
    data = {"k": 100}

    @fr.element
    def Fixed(point):
        return fr.Law(energy=data["k"] * point.position.dot(point.position) / 2)

    first = anchored(Fixed)
    data["k"] = 200
    second = anchored(Fixed)
    assert (sag(first), sag(second)) == approx((0.1, 0.05))


def test_a_law_runs_though_its_cache_is_deleted_or_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    for power, folder in (4, tmp_path / "laws"), (6, tmp_path / "file" / "laws"):
        monkeypatch.setenv("FEMRIGID_CACHE", str(folder))
        model = anchored(fr.element(lambda a: fr.Law(energy=a.position[2] ** power)))  # noqa: B023
        shutil.rmtree(folder, ignore_errors=True)
        model["bob"].position = 0, 0, 1
        result = fr.simulate(model, 0.01, output=tmp_path / f"{power}.h5")
        assert result["anchor"].force[0, 2] == approx(-power)


CHANGES = {
    "Force 'force1': value": lambda m: setattr(m["force1"], "value", (1, 0, 0)),
    "Cable: ea": lambda m: setattr(m["tether1"].cable, "ea", 2e5),
    "RegularWave: height": lambda m: setattr(m.water.waves, "height", 1),
    "Table: values": lambda m: setattr(m["winch1"].speed.source, "values", [0, 1]),
    "BodyPoint: offset": lambda m: setattr(m["tether1"].end, "offset", (0, 0, 0)),
    "Anchor 'anchor1': k": lambda m: setattr(m["anchor1"], "k", 2),
    "Model: gravity": lambda m: setattr(m, "gravity", (0, 0, -1)),
    "Model: components": lambda m: m.add(fr.PointMass(1, (0, 0, 0))),
}


@pytest.fixture
def hoist():
    box = fr.RigidBody(20, (1, 1, 1), position=(0, 0, -2), volume=0.01)
    winch = fr.Winch((0, 0, 1), capacity=5, speed=fr.Table([0, 1], [0, 0.1]))
    return model_of(
        fr.Water(waves=fr.RegularWave(0.5, 4)),
        fr.Tether(fr.Cable(**models.ROPE), winch, box.point((0, 0, 0.1)), segments=3),
        fr.Force(box.point(), (0, 0, fr.Input(0))),
        Anchor(box.point(), k=1),
    )


@pytest.mark.parametrize("what", CHANGES)
def test_a_change_during_a_simulation_warns_once_and_points_to_input(what, hoist):
    run = fr.Simulation(hoist)
    CHANGES[what](hoist)
    with pytest.warns(fr.FemrigidWarning, match=f"old value of {what}. Give a signal as an Input"):
        run.advance(0.01)
    fr.Cable(1, 1)
    run.advance(0.01)


def test_an_input_the_same_value_or_another_model_is_no_change(hoist):
    run = fr.Simulation(hoist)
    hoist["force1"].value[2].source.value = 5
    hoist.gravity, hoist["winch1"].at = (0, 0, -9.80665), (0, 0, 1)
    pickle.loads(pickle.dumps(hoist["tether1"].cable)).ea = 1
    run.advance(0.01)
    assert run.state["force1"].force[2] == 5


TESTS = {
    "a sum": lambda x, y: x - 1 == 1,
    "not equal": lambda x, y: 2 * x != 4,
    "two symbols": lambda x, y: x == y,
    "a number first": lambda x, y: sp.Integer(2) == x + y,
    "a float first": lambda x, y: sp.Float(2) != x + y,
    "a function": lambda x, y: sp.sign(x) == 1,
    "a vector": lambda x, y: sp.Matrix([x, y]) == sp.zeros(2, 1),
    "membership": lambda x, y: x + 1 in (1, 2),
    "truth": lambda x, y: bool(x - 1),
    "time": lambda x, y: sp.floor(fr.t) == 1,
}


@pytest.mark.parametrize("kind", TESTS)
def test_a_python_test_of_a_symbol_is_refused_in_every_law(kind):
    def law(x, y):
        return sp.Piecewise((10, TESTS[kind](x, y)), (0, True))

    Thruster = fr.element(lambda a, *, x, y: fr.Law(forces={a: (law(x, y), 0, 0)}))
    with pytest.raises(fr.ModelError, match=r"sympy\.Eq, sympy\.Ne"):
        Thruster((0, 0, 0), x=2, y=2)
    with pytest.raises(fr.ModelError, match="Eq and Ne"):
        fr.Winch((0, 0, 0), capacity=1, tension=law)
    assert TESTS[kind](*sp.symbols("x y")) in (True, False)  # SymPy is as it was


@pytest.mark.parametrize(("gear", "speed"), [(2, 10), (3, 0)])
def test_eq_tests_a_value(gear, speed):
    @fr.element
    def Thruster(point, *, gear):
        push = sp.Piecewise((10, sp.Eq(gear - 1, 1)), (0, True))
        return fr.Law(forces={point: (push, 0, 0)})

    assert fr.simulate(anchored(Thruster, gear=gear), 1)["bob"].velocity[-1, 0] == approx(speed)
