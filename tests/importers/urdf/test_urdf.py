import pickle

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from pytest import approx
from scipy.spatial.transform import Rotation

import femrigid as fr

G = 9.80665


def link(name, mass=None, at="0 0 0", inertia=(0.1, 0.1, 0.1, 0, 0, 0), rpy="0 0 0", more=""):
    entries = zip(("xx", "yy", "zz", "xy", "xz", "yz"), inertia, strict=True)
    tensor = " ".join(f'i{key}="{value}"' for key, value in entries)
    inertial = f'<origin xyz="{at}" rpy="{rpy}"/><mass value="{mass}"/><inertia {tensor}/>'
    inertial = "" if mass is None else f"<inertial>{inertial}</inertial>"
    return f'<link name="{name}">{inertial}{more}</link>'


def joint(name, kind, parent, child, at="0 0 0", axis="0 1 0", rpy="0 0 0", more=""):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{at}" rpy="{rpy}"/><axis xyz="{axis}"/>{more}</joint>'
    )


def collision(shape, origin=""):
    return f"<collision>{origin}<geometry>{shape}</geometry></collision>"


@pytest.fixture
def write(tmp_path):
    def written(*parts, name="robot.urdf"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "\n".join(['<?xml version="1.0"?>', '<robot name="r">', *parts, "</robot>"])
        )
        return path

    return written


def pendulum(more="", kind="revolute", **arm):
    arm = {"mass": 2, "at": "0.5 0 0", **arm}
    return link("base"), link("arm", **arm), joint("pin", kind, "base", "arm", more=more)


def random_arm(seed):
    rng = np.random.default_rng(seed)

    def three(size):
        return " ".join(map(str, rng.uniform(-size, size, 3)))

    parts = [link("l0", 1)]
    for k, kind in enumerate(["revolute", "prismatic", "fixed", "continuous", "revolute"], 1):
        inertia = *rng.uniform(0.02, 0.03, 3), *rng.uniform(-0.002, 0.002, 3)
        more = '<limit lower="-30" upper="30" effort="9" velocity="9"/><dynamics damping="0.05"/>'
        parent = f"l{k - 1 - (k == 5)}"
        parts.append(link(f"l{k}", rng.uniform(0.5, 2), three(0.2), inertia, three(3)))
        parts.append(joint(f"j{k}", kind, parent, f"l{k}", three(0.4), three(1), three(3), more))
    return parts


@pytest.mark.parametrize(("seed", "floating"), [(0, False), (1, False), (2, True)])
def test_an_arm_moves_as_it_does_in_mujoco(seed, floating, write, within):
    mujoco = pytest.importorskip("mujoco")
    pose, efforts = {"j1": 0.7, "j2": -0.2, "j4": 4.0, "j5": 0.0}, {"j1": 0.3, "j4": -0.05}
    model = fr.load_urdf(write(*random_arm(seed)), pose=pose, floating=floating)
    base = [link("world"), joint("free", "floating", "world", "l0")] * floating
    peer = mujoco.MjModel.from_xml_path(str(write(*base, *random_arm(seed), name="peer.urdf")))
    peer.opt.gravity, peer.opt.timestep, peer.opt.integrator = (0, 0, -G), 1e-3, 1
    data = mujoco.MjData(peer)
    for name, travel in pose.items():
        data.joint(name).qpos = travel
        data.joint(name).qfrc_applied = model[name].effort = efforts.get(name, 0.0)
    result = fr.simulate(model, 1, save_every=0.1)
    errors = []
    for k in range(1, 11):
        mujoco.mj_step(peer, data, 100)
        errors += [abs(result[name].travel[k] - data.joint(name).qpos[0]) for name in pose]
    within(max(errors), 1e-3)
    mujoco.mj_forward(peer, data)
    assert_allclose(result["l5"].position[-1], data.body("l5").xpos, atol=1e-3)


def test_frames_limits_and_dynamics_are_the_files(write):
    more = '<limit lower="-1" upper="2"/><dynamics damping="0.3" friction="0.4"/>'
    path = write(
        link("base"),
        link("arm", 2, "0.5 0 0", (1, 2, 2.5, 0, 0, 0), rpy=f"0 0 {np.pi / 2}"),
        link("tool"),
        joint("arm", "revolute", "base", "arm", "1 2 3", "0 0 2", "0.1 0.2 0.3", more),
        joint("mount", "fixed", "arm", "tool", "1 0 0"),
    )
    model = pickle.loads(pickle.dumps(fr.load_urdf(path, pose={"arm": 0.5})))
    hinge, turn = model["arm_joint"], Rotation.from_euler("ZYX", (0.3, 0.2, 0.1))
    assert (hinge.initial, hinge.limits, hinge.damping, hinge.friction) == (0.5, (-1, 2), 0.3, 0.4)
    assert_allclose(hinge.axis, turn.apply((0, 0, 1)))
    assert_allclose(model["arm"].inertia, np.diag((2, 1, 2.5)), atol=1e-12)
    assert_allclose(model["tool"].position - (1, 2, 3), turn.apply((np.cos(0.5), np.sin(0.5), 0)))
    assert [part.name for part in model] == [
        "base",
        "arm",
        "tool",
        "base_weld",
        "arm_joint",
        "mount",
    ]


def test_massless_links_carry_loads_and_weigh_nothing(write, tmp_path):
    model = fr.load_urdf(
        write(
            *map(link, ("base", "cross", "tool")),
            link("bob", 3, "0 0 -2", (0,) * 6),
            joint("pitch", "continuous", "base", "cross"),
            joint("roll", "continuous", "cross", "bob", axis="1 0 0"),
            joint("mount", "fixed", "bob", "tool", "0 0 -2", rpy="0 0 1"),
        )
    )
    assert fr.modes(model).frequencies == approx([np.sqrt(G / 2) / (2 * np.pi)] * 2, rel=1e-5)
    model.add(fr.Force(model["tool"].point(), (G, 0, 0)))
    state = fr.equilibrium(model)
    assert state["pitch"].travel == approx(-np.arctan(1 / 3)) and state["tool"].mass == 0
    assert state["base_weld"].force == approx([-G, 0, 3 * G], rel=1e-11, abs=1e-9)
    swing = fr.simulate(model, 2)
    assert np.ptp(swing.energy.total - G * swing["tool"].position[:, 0]) < 1e-3
    assert swing.stats.steps < 2000
    swing.to_html(tmp_path / "swing.html")
    half = fr.simulate(model, 1, start=swing.at(1))
    assert_allclose(half["tool"].position[-1], swing["tool"].position[-1], atol=1e-5)


def test_a_massless_foot_stands_on_a_floor_and_a_massless_flap_stays_put(write):
    foot = link("foot", more=collision('<box size="0.2 0.2 0.1"/>'))
    parts = link("body", 5), foot, link("flap"), joint("leg", "fixed", "body", "foot", "0 0 -0.1")
    with pytest.warns(fr.FemrigidWarning, match="nothing with mass is beyond 'idle'"):
        model = fr.load_urdf(
            write(*parts, joint("idle", "continuous", "body", "flap")), floating=True
        )
    model.add(fr.Floor(-0.2, friction=0.5))
    state = fr.simulate(model, 1).at(1)
    assert state["body"].position[2] == approx(-0.05, abs=2e-4)
    assert state["leg"].force[2] == approx(-5 * G, rel=1e-3) and abs(state["idle"].travel) < 1e-3


def test_collision_shapes_make_one_mesh_in_the_links_frame(write, tmp_path):
    (tmp_path / "parts/meshes").mkdir(parents=True)
    trimesh.creation.box(bounds=[(0, 0, 0), (1000, 2000, 3000)]).export(
        tmp_path / "parts/meshes/a.stl"
    )
    names = (
        "package://parts/meshes/a.stl",
        "../meshes/a.stl",
        (tmp_path / "parts/meshes/a.stl").as_uri(),
    )
    turned = f'<origin xyz="1 0 0" rpy="0 {np.pi / 2} 0"/>'
    for shapes, volume, centre in [
        *(
            (collision(f'<mesh filename="{x}" scale="-1e-3 1e-3 1e-3"/>'), 6, (-0.5, 1, 1.5))
            for x in names
        ),
        (collision('<sphere radius="1"/>'), 4 / 3 * np.pi, (0, 0, 0)),
        (collision('<cylinder radius="1" length="3"/>', turned), 3 * np.pi, (1, 0, 0)),
        (
            collision('<box size="2 2 2"/>') + collision('<box size="1 1 4"/>', turned),
            10,
            (0.4, 0, 0),
        ),
    ]:
        model = fr.load_urdf(write(link("a", 1, more=shapes), name="parts/urdf/r.urdf"))
        found = fr.mass_properties(model["a"].mesh, 1)
        assert found.volume == approx(volume, rel=0.01)
        assert found.center_of_mass == approx(centre, abs=1e-6)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (pendulum('<mimic joint="other"/>'), "joint 'pin': its <mimic> of 'other' is left out"),
        (pendulum('<limit lower="0" upper="0"/>'), "joint 'pin': both its limits are 0"),
        *(
            (
                [link("a", 1, more=collision(shape))],
                f"link 'a': a collision shape is left out.*{why}",
            )
            for shape, why in [
                ('<mesh filename="none.stl"/>', "none.stl"),
                ('<mesh filename="package://gone/a.stl"/>', "no folder 'gone'"),
                ('<mesh filename="model://parts/a.stl"/>', "is not fetched"),
                ('<capsule radius="1" length="1"/>', "capsule"),
                ('<sphere radius="0"/>', "size of 0"),
            ]
        ),
    ],
)
def test_what_is_left_out_earns_a_warning(parts, message, write):
    with pytest.warns(fr.FemrigidWarning, match=message):
        assert all(getattr(part, "mesh", None) is None for part in fr.load_urdf(write(*parts)))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (pendulum(kind="planar"), "line 5: joint 'pin': its type is 'planar'"),
        (pendulum(kind="floating"), "pass floating=True"),
        (pendulum(inertia=(1, 1, 5, 0, 0, 0)), "line 4: .*'arm': inertia.*principal moments"),
        (pendulum(inertia=(0, 0, 5, 0, 0, 0)), "'arm': inertia"),
        (pendulum(inertia=(-1, 1, 1, 0, 0, 0)), "'arm': inertia"),
        (pendulum(mass=-1), "link 'arm': its mass is -1"),
        (pendulum(mass="2,5"), "link 'arm': <mass> has value='2,5'.*a point for decimals"),
        (pendulum(mass="nan"), "link 'arm': <mass> has value='nan'"),
        (pendulum(at="1 2"), "link 'arm': <origin> has xyz='1 2'. Give 3"),
        (pendulum(mass="${heavy}"), "link 'arm': <mass> is xacro"),
        (['<xacro:include filename="more.xacro"/>'], "is xacro, not plain URDF"),
        (pendulum(mass=None), "no link has a mass"),
        (pendulum('<limit lower="1" upper="2"/>'), r"'pin': it would start at 0.*\{'pin': 1.0\}"),
        (pendulum('<limit lower="3" upper="2"/>'), "'pin': its lower limit, 3, is above"),
        (pendulum('<dynamics damping="-1"/>'), "line 5: Hinge 'pin': damping is -1"),
        (pendulum('<axis xyz="1 0 0"/>'), "joint 'pin': <joint> has a second <axis>"),
        (
            [*pendulum()[:2], joint("pin", "revolute", "base", "arm", axis="0 0 0")],
            "'pin'.*is zero",
        ),
        ([*pendulum(), link("arm")], "link 'arm': the link on line 4 has that name too"),
        ([*pendulum(), link("loose")], "link 'loose': no joint joins it to link 'base'"),
        ([*pendulum(), joint("again", "fixed", "base", "arm")], "'again'.*already the child"),
        ([*pendulum(), joint("back", "fixed", "arm", "base")], "'pin'.*in a loop"),
        ([*pendulum(), joint("j", "fixed", "arm", "hand")], "joint 'j': its child is 'hand'"),
        (["<link>"], "line 4: it is not well-formed XML"),
        ([], "it has 0 links"),
    ],
)
def test_a_file_that_cannot_be_used_names_the_item(parts, message, write):
    with pytest.raises(fr.ModelError, match=message):
        fr.load_urdf(write(*parts))


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY a "1"><!ENTITY b "&a;&a;">]',
        '[<!ENTITY b SYSTEM "other.txt">]',
        'SYSTEM "other.txt"',
    ],
)
def test_no_entity_is_expanded(doctype, tmp_path):
    (tmp_path / "other.txt").write_text("1")
    (path := tmp_path / "r.urdf").write_text(
        f"<!DOCTYPE robot {doctype}><robot>{link('a', '&b;')}</robot>"
    )
    with pytest.raises(fr.ModelError, match="entities, which are never expanded"):
        fr.load_urdf(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_may_come_in_any_usual_encoding(encoding, write):
    path = write(link("träger", 2))
    path.write_bytes(("\r\n" + path.read_text()).encode(encoding))
    assert fr.load_urdf(path)["träger"].mass == 2


def test_bad_arguments_are_refused(write, tmp_path):
    path = write(*pendulum())
    for arguments, message in [
        ({"path": tmp_path}, "There is no URDF file"),
        ({"path": 3}, "path is 3"),
        ({"path": path, "pose": [1]}, "Give a dict"),
        ({"path": path, "pose": {"pine": 1}}, "'pine'. The joints that move are: 'pin'"),
        ({"path": path, "pose": {"pin": "up"}}, r"pose\['pin'\] is 'up'"),
    ]:
        with pytest.raises(fr.ModelError, match=message):
            fr.load_urdf(**arguments)
