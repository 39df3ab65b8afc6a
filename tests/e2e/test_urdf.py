"""URDF robots: small ones written here, and the corpus's against forward kinematics."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

from geometry import apply, assert_near, euler, move, stretch
from gltf_writer import Gltf, unlit
from harness import environment, run
from pixel_scene import (BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, khronos_neutral, painted,
                         save_image, section, to_linear, to_srgb, tone_mapped)

DAYLIGHT = section("light sky", type="ambient", intensity=1)
WEDGE = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 3)])


def figure(path):
    """In the file's own axes."""
    return ORTHO + DAYLIGHT + section("figure it", model=f'"{path}"', scale=1, up="y")


def save_robot(path, *parts):
    """Part N is in line N + 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(['<robot name="test">', *parts, "</robot>"]))
    return path


@pytest.fixture
def view(show, tmp_path):
    return lambda *parts, name="robot.urdf": show(figure(save_robot(tmp_path / name, *parts)))


def link(name, *visuals):
    return f'<link name="{name}">{"".join(visuals)}</link>'


def visual(shape, xyz="0 0 0", rpy="0 0 0", material=""):
    return (f'<visual><origin xyz="{xyz}" rpy="{rpy}"/><geometry>{shape}</geometry>{material}'
            "</visual>")


def joint(name, kind, parent, child, more=""):
    return (f'<joint name="{name}" type="{kind}"><parent link="{parent}"/>'
            f'<child link="{child}"/>{more}</joint>')


def save_stl(path, *triangles):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("solid s\n" + "".join(
        "facet normal 0 0 0\nouter loop\n" + "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners)
        + "endloop\nendfacet\n" for corners in triangles) + "endsolid s\n")


# Kinematics


def vector(element, attribute, default):
    text = default if element is None else element.get(attribute, default)
    return np.array(text.split(), float)


def motion(element, value):
    axis = vector(element.find("axis"), "xyz", "1 0 0")
    if element.get("type") == "fixed":
        return np.eye(4)
    axis /= np.linalg.norm(axis)
    if element.get("type") == "prismatic":
        return move(*axis * value)
    cross = np.pad(np.cross(np.eye(3), axis), (0, 1))
    return np.eye(4) + np.sin(value) * cross + (1 - np.cos(value)) * cross @ cross


def forward_kinematics(path, values):
    """The world matrix of each joint's child link, by the joint's name."""
    joints = ElementTree.parse(path).findall("joint")
    above = {element.find("child").get("link"): element for element in joints}

    def world(element):
        if element is None:
            return np.eye(4)
        origin = element.find("origin")
        return (world(above.get(element.find("parent").get("link")))
                @ move(*vector(origin, "xyz", "0 0 0"))
                @ euler(np.degrees(vector(origin, "rpy", "0 0 0")))
                @ motion(element, values.get(element.get("name"), 0)))

    return {element.get("name"): world(element) for element in joints}


def drive(daemon, **values):
    daemon.pose({name: {"value": value} for name, value in values.items()}, figure="it")


def assert_kinematics(daemon, path, values):
    for name, matrix in forward_kinematics(path, values).items():
        assert_near(daemon.matrix(f"it/{name}"), matrix)


def test_each_kind_of_joint_in_any_order(view, tmp_path):
    origin = '<origin xyz="0.1 0.2 0.3" rpy="0.4 -0.5 0.6"/>'
    daemon = view(
        joint("slide", "prismatic", "c", "d", origin + '<axis xyz="0 3 4"/>'),
        joint("weld", "fixed", "d", "e", origin + '<axis xyz="0 0 0"/>'),
        *map(link, "edcba"),
        joint("hinge", "revolute", "a", "b", origin + '<axis xyz="0 0 -2"/><limit upper="1"/>'),
        joint("wheel", "continuous", "b", "c", origin),
        '<transmission><joint name="hinge"/></transmission>')

    assert list(daemon.positions("it")) == "a hinge b wheel c slide d weld e".split()
    assert_kinematics(daemon, tmp_path / "robot.urdf", {})
    values = {"hinge": 2, "wheel": -7, "slide": 0.25}
    drive(daemon, **values)
    assert_kinematics(daemon, tmp_path / "robot.urdf", values)
    assert_near(daemon.matrix("it/e"), daemon.matrix("it/weld"))


def test_a_chain_of_mimics_follows_its_first_leader(view):
    daemon = view(
        *map(link, "abcd"),
        joint("third", "prismatic", "a", "d", '<mimic joint="second" multiplier="3" offset="10"/>'),
        joint("second", "prismatic", "a", "c", '<mimic joint="first" multiplier="-2" offset="1"/>'),
        joint("first", "revolute", "a", "b"))
    drive(daemon, first=0.75)
    assert_near([daemon.position("it/c")[0], daemon.position("it/d")[0]], [-0.5, 8.5])


@pytest.mark.parametrize("kind", ["floating", "planar"])
def test_a_free_joint_takes_a_whole_transform(view, kind):
    daemon = view(link("a"), link("b"), joint("free", kind, "a", "b"))
    daemon.pose({"it/free": {"position": [1, 2, 0], "deg": [0, 0, 30]}})
    assert_near(daemon.matrix("it/b"), move(1, 2, 0) @ euler([0, 0, 30]))


def test_in_a_clash_the_joint_keeps_the_name(view):
    daemon = view(link("arm"), link("arm_link"), joint("arm", "prismatic", "arm", "arm_link"))
    drive(daemon, arm=2)
    assert {name: place[0] for name, place in daemon.positions("it").items()} == {
        "arm_link_link": 0, "arm": 2, "arm_link": 2}


def test_a_file_as_people_save_it(show, tmp_path):
    path = tmp_path / "ROBOT.URDF"
    path.write_bytes(
        b'\xef\xbb\xbf\r\n<?xml version="1.0"?>\r\n<!-- 90\xb0 -->\r\n'
        b'<robot xmlns:xacro="http://www.ros.org/wiki/xacro">'
        + (link("a") + link("b")
           + joint("j", "fixed", "a", "b", '<origin xyz=" 1.\t-.5\r\n 2E-1 "/>')).encode()
        + b"</robot>")
    assert_near(show(figure(path)).position("it/b"), (1, -0.5, 0.2))


# Visuals


@pytest.mark.parametrize("shape, half", [
    ('<box size="1 2 3"/>', (0.5, 1, 1.5)), ('<sphere radius="2"/>', (2, 2, 2)),
    ('<cylinder radius="1" length="5"/>', (1, 1, 2.5)),
    ('<capsule radius="1" length="5"/>', (1, 1, 3.5))])
def test_shapes_and_their_origins(view, shape, half):
    collision = '<collision><geometry><sphere radius="50"/></geometry></collision>'
    daemon = view(link("a", visual(shape, "10 20 30", f"0 {np.pi / 2} 0"), collision))
    assert_near(daemon.bounds("it"), np.outer([-1, 1], half[::-1]) + (10, 20, 30), 0.02)


def tile(column, material):
    return visual('<box size="16 16 1"/>', f"{8 + 16 * column} -8 0", material=material)


def material(name, rgba):
    return f'<material name="{name}"><color rgba="{rgba}"/></material>'


def test_materials_by_name_inline_and_see_through(view, tmp_path):
    save_image(tmp_path / "paint.png", [[BLUE]])
    daemon = view(
        link("a", tile(0, '<material name="late"/>'), tile(1, '<material name="inline"/>'),
             tile(2, material("inline", "0 1 0 1")), tile(3, material("", "1 0 0 0.4")),
             tile(4, '<material name="t"><texture filename="paint.png"/></material>')),
        material("late", "1 0.4 0.2 1"))
    # A robot's paint reflects about 2.5% of the light.
    colors = [np.round(to_srgb(khronos_neutral(0.975 * to_linear(color) + 0.025)))
              for color in [(255, 102, 51), GREEN, GREEN, RED, BLUE]]
    colors[3] *= 0.4
    assert_picture(daemon.picture(),
                   painted(*((16 * i, 0, 16, 16, color) for i, color in enumerate(colors))), 2)


@pytest.mark.parametrize("reference", ["package://arm/meshes/part.STL", "../meshes/part.STL",
                                       "file://{}/arm/meshes/part.STL"])
def test_a_mesh_is_found_scaled_and_placed(view, tmp_path, reference):
    save_stl(tmp_path / "arm/meshes/part.STL", WEDGE)
    mesh = f'<mesh filename="{reference.format(tmp_path)}" scale="2 3 4"/>'
    daemon = view(link("a", visual(mesh, "1 1 1", "0.1 0.2 0.3")), name="arm/urdf/arm.urdf")

    frame = move(1, 1, 1) @ euler(np.degrees([0.1, 0.2, 0.3])) @ stretch(2, 3, 4)
    points = [apply(frame, point) for point in WEDGE]
    assert_near(daemon.bounds("it"), [np.min(points, axis=0), np.max(points, axis=0)])


COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>{up}</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="f" count="9">0 0 0 100 0 0 0 200 300</float_array>
<technique_common><accessor source="#f" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><translate>500 0 0</translate>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


@pytest.mark.parametrize("up", ["Y_UP", "Z_UP"])
def test_collada_has_its_units_but_is_not_turned(view, tmp_path, up):
    (tmp_path / "part.dae").write_text(COLLADA.format(up=up))
    assert_near(view(link("a", visual('<mesh filename="part.dae"/>'))).bounds("it"),
                [(5, 0, 0), (6, 2, 3)])


def test_obj_is_in_metres_and_not_turned(view, tmp_path):
    (tmp_path / "part.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3\n")
    assert_near(view(link("a", visual('<mesh filename="part.obj"/>'))).bounds("it"),
                [(0, 0, 0), (1, 2, 3)])


@pytest.mark.parametrize("colors, expected", [([RED, GREEN], [RED, GREEN]),
                                              ([WHITE, WHITE], [tone_mapped(BLUE)] * 2)])
def test_a_mirrored_gltf_mesh_stands_on_z_and_is_painted_only_if_plain(
        view, tmp_path, colors, expected):
    file = Gltf(materials=[unlit(*np.divide(color, 255)) for color in colors])
    file.node(mesh=file.mesh(file.quad(-16, -16, 16, 16, material=0),
                             file.quad(-32, -16, 16, 16, material=1)))
    file.save(tmp_path / "part.glb")
    daemon = view(link("a", visual('<mesh filename="part.glb" scale="-1 1 1"/>',
                                   rpy=f"{-np.pi / 2} 0 0", material=material("m", "0 0 1 1"))))
    assert_picture(daemon.picture(),
                   painted((0, 0, 16, 16, expected[0]), (16, 0, 16, 16, expected[1])), 1)


def test_what_is_missing_from_a_material_is_named(tmp_path):
    path = save_robot(tmp_path / "robot.urdf", link(
        "a", tile(0, '<material name="mauve"/>'),
        tile(1, '<material name="t"><texture filename="lost.png"/></material>')))
    (tmp_path / "scene.ini").write_text(figure(path))
    warnings = run("ringside", "check", "--config", tmp_path / "scene.ini").stderr
    assert "'mauve' is not defined" in warnings and "lost.png" in warnings


def test_a_flawed_robot_shows_the_rest_with_a_warning_for_each_flaw(view, tmp_path):
    (tmp_path / "torn.glb").write_bytes(b"glTF")
    daemon = view(
        link("a", visual('<box size="1 2 3"/>'),
             visual('<mesh filename="package://lidar/l.stl"/>')),
        link("b", visual('<mesh filename="torn.glb"/>')), *map(link, "cd"),
        joint("j", "prismatic", "a", "b", '<mimic joint="renamed" offset="5"/>'),
        joint("k", "prismatic", "a", "c", '<mimic joint="j" multiplier="2"/><limit upper="x"/>'),
        joint("loop", "prismatic", "a", "d", '<mimic joint="loop"/>'))
    drive(daemon, j=1, loop=3)

    assert_near(daemon.bounds("it"), [(-0.5, -1, -1.5), (0.5, 1, 1.5)])
    assert_near([daemon.position(f"it/{name}")[0] for name in "bcd"], [1, 2, 3])
    for words in ("robot.urdf:2: cannot find 'package://lidar/l.stl'", "robot.urdf:3: torn.glb",
                  "robot.urdf:6: there is no joint named 'renamed'", "form a loop",
                  "limits are left out"):
        assert words in daemon.log()


def test_a_flawed_visual_costs_only_itself_and_a_flawed_colour_not_even_that(view):
    flaws = [visual(""), "<visual/>", visual('<mesh filename=""/>'), visual("<torus/>"),
             visual('<mesh filename="a.stl" scale="1"/>'), visual('<sphere radius="-9"/>'),
             visual('<box size="9 9 9"/>', xyz="1 2"),
             visual('<box size="1 2 3"/>', material=material("m", "1 0 0"))]
    daemon = view('<link name="a">', *flaws, "</link>")

    assert_near(daemon.bounds("it"), [(-0.5, -1, -1.5), (0.5, 1, 1.5)])
    for line in range(3, 3 + len(flaws)):
        assert f"robot.urdf:{line}: " in daemon.log()


def test_a_robot_without_visuals_shows_its_collision_shapes(view):
    daemon = view(link("a", visual('<box size="1 2 3"/>', "5 0 0").replace("visual", "collision"),
                       "<collision/>"))
    assert_near(daemon.bounds("it"), [(4.5, -1, -1.5), (5.5, 1, 1.5)])


# Packages

PACKAGED = link("a", visual('<mesh filename="package://gripper/meshes/part.stl"/>'))


def test_packages_are_found_by_ros_paths_and_asset_folders(start, tmp_path):
    places = {"one": "ros/src/repo/one", "two": "ament/share/two", "three": "assets/three-main"}
    for size, (name, place) in enumerate(places.items(), 1):
        save_stl(tmp_path / place / "part.stl", WEDGE * size)
        save_robot(tmp_path / f"robots/{name}.urdf",
                   link("a", visual(f'<mesh filename="package://{name}/part.stl"/>')))
    (tmp_path / places["three"] / "package.xml").write_text("<package><name>three</name></package>")
    save_stl(tmp_path / "robots/part.stl", WEDGE * 9)  # The named package outranks a guess.

    daemon = start(
        section("assets", folders="assets") + "".join(
            section(f"figure {name}", model=f"robots/{name}.urdf", scale=1, up="y")
            for name in places),
        env={"ROS_PACKAGE_PATH": f"{tmp_path}/none::{tmp_path}/ros",
             "AMENT_PREFIX_PATH": tmp_path / "ament"})
    assert_near([daemon.bounds(name)[1, 0] for name in places], [1, 2, 3])

    daemon.config.write_text(section("assets", folders="assets")
                             + figure(save_robot(tmp_path / "lost/lost.urdf", PACKAGED)))
    message = daemon.refusal("reload")["message"]
    for place in "lost,", "none,", "ros,", "ament/share,", "assets)":
        assert f"{tmp_path}/{place}" in message


@pytest.mark.parametrize("place", ["urdf/arm.urdf", "arm.urdf"])
def test_a_renamed_package_serves_its_own_meshes_and_no_other_packages(start, tmp_path, place):
    save_stl(tmp_path / "arm-main/meshes/part.stl", WEDGE)
    (tmp_path / "arm-main/package.xml").write_text("<package><name>arm</name></package>")
    robot = save_robot(tmp_path / "arm-main" / place, link(
        "a", visual('<mesh filename="package://gripper/meshes/part.stl" scale="9 9 9"/>'),
        visual('<mesh filename="package://arm/meshes/part.stl"/>')))

    daemon = start(figure(robot))
    assert_near(daemon.bounds("it")[1], (1, 2, 3))
    assert "cannot find 'package://gripper/meshes/part.stl'" in daemon.log()

    # The upload holds the arm's mesh, and the daemon's own folder is yet another package.
    (tmp_path / "package.xml").write_text("<package><name>kiosk</name></package>")
    daemon.ctl("set", "figure", "sent", f"model={robot}", "scale=1", "up=y")
    assert_near(daemon.bounds("sent")[1], (1, 2, 3))


def test_a_packaged_mesh_finds_its_own_files_and_they_are_uploaded(show, tmp_path):
    meshes = tmp_path / "ros/gripper/meshes"
    meshes.mkdir(parents=True)
    (meshes / "part.obj").write_text(
        "mtllib part.mtl\nusemtl m\nv 0 0 0\nv 0 -16 0\nv 16 0 0\nf 1 2 3\n")
    (meshes / "part.mtl").write_text("newmtl m\nKd 0 1 0\n")
    robot = save_robot(tmp_path / "robot.urdf", PACKAGED.replace(".stl", ".obj"))

    daemon = show(ORTHO + DAYLIGHT)
    daemon.ctl("set", "figure", "it", f"model={robot}", "scale=1", "up=y",
               env=environment(ROS_PACKAGE_PATH=tmp_path / "ros"))
    assert_near(daemon.picture()[3, 3], tone_mapped(GREEN), 2)


def test_a_client_gets_packages_from_its_own_path_and_not_the_daemons(start, tmp_path,
                                                                      tmp_path_factory):
    private, own = tmp_path_factory.mktemp("private"), tmp_path_factory.mktemp("own")
    save_stl(private / "gripper/meshes/part.stl", WEDGE)
    robot = save_robot(own / "robot.urdf", PACKAGED)
    daemon = start("", env={"ROS_PACKAGE_PATH": private})
    upload = "set", "figure", "it", f"model={robot}", "scale=1", "up=y"

    refusal = daemon.ctl(*upload, status=1).stderr
    assert "among the files sent" in refusal and str(private) not in refusal
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/gripper").symlink_to(private / "gripper")
    daemon.ctl(*upload, status=1)

    daemon.ctl(*upload, env=environment(ROS_PACKAGE_PATH=private))
    assert_near(daemon.bounds("it")[1], (1, 2, 3))
    save_stl(tmp_path / "arms/gripper/meshes/part.stl", WEDGE * 2)
    daemon.ctl(*upload)
    assert_near(daemon.bounds("it")[1], (2, 4, 6))


# Bad files

AB = link("a") + link("b")


@pytest.mark.parametrize("before, fault, words", [
    (AB, "<link name=c/>", "the XML is damaged"),
    (AB, '<xacro:include filename="arm.xacro"/>', "is xacro; expand it first"),
    (AB, link("${side}_arm"), "'${side}_arm' is xacro; expand it first"),
    (AB, "<link/>", "<link> has no 'name'"),
    (AB, link("a"), "there is already a link named 'a'"),
    (link("a"), link("b"), "no joint ties 'b' to 'a'"),
    (AB, joint("j", "fixed", "a", "c"), "there is no link named 'c'"),
    (AB, '<joint name="j" type="fixed"/>', "needs a <parent> and a <child>"),
    (AB, joint("j", "revolve", "a", "b"), "'revolve' is not one of revolute"),
    (AB + joint("j", "fixed", "a", "b"), joint("k", "fixed", "a", "b"), "already hangs from"),
    (link("a"), link("b") + joint("j", "fixed", "b", "b"), "form a loop"),
    (AB, joint("j", "revolute", "a", "b", '<axis xyz="0 0 0"/>'), "has no direction"),
    (AB, joint("j", "fixed", "a", "b", '<origin xyz="1 2"/>'), "<origin> xyz: needs 3 numbers"),
    (AB, joint("j", "fixed", "a", "b", '<origin rpy="0,5 0 0"/>'), "decimal comma"),
    (AB, joint("j", "fixed", "a", "b", '<origin xyz="0 nan 0"/>'), "'nan' is not a number"),
    ("", link("a", visual("")), "<visual> has no <geometry>"),
    ("", link("a", visual("<torus/>")), "<torus> is not a box"),
    ("", link("a", visual('<cylinder radius="1"/>')), "<cylinder> has no 'length'"),
    ("", link("a", visual('<sphere radius="-1"/>')), "negative radius"),
    ("", link("a", visual('<mesh filename="package://arm/lost.stl"/>')), "lost.stl"),
    ("", link("a", visual('<mesh filename="bad.urdf"/>')), "a part cannot have parts")])
def test_a_fault_is_named_with_its_line(show, tmp_path, before, fault, words):
    daemon = show("")
    daemon.config.write_text(figure(save_robot(tmp_path / "bad.urdf", before, fault)))
    message = daemon.refusal("reload")["message"]
    assert f"{tmp_path}/bad.urdf:3: " in message and words in message


# The corpus


@pytest.mark.parametrize("name, count", [("so100/so100.urdf", 6),
                                         ("urdf_tutorial/urdf/06-flexible.urdf", 8)])
def test_a_real_robot_lands_where_forward_kinematics_puts_it(show, corpus, name, count):
    path = corpus / "urdf" / name
    moving = [element.get("name") for element in ElementTree.parse(path).findall("joint")
              if element.get("type") != "fixed"]
    assert len(moving) == count
    daemon, random = show(figure(path)), np.random.default_rng(6)

    assert_kinematics(daemon, path, {})
    for _ in range(5):
        values = dict(zip(moving, random.uniform(-2, 2, count)))
        drive(daemon, **values)
        assert_kinematics(daemon, path, values)


def stl_points(path):
    facet = np.dtype([("normal", "3f4"), ("corners", "(3,3)f4"), ("spare", "u2")])
    return np.frombuffer(path.read_bytes(), facet, offset=84)["corners"].reshape(-1, 3)


def test_the_so100s_jaw_and_meshes_follow_its_joints(show, corpus):
    path = corpus / "urdf/so100/so100.urdf"
    values = {"shoulder_lift": 2.5, "elbow_flex": -2.5, "gripper": -0.2}
    daemon = show(figure(path))
    drive(daemon, **values)

    worlds = forward_kinematics(path, values)
    robot = ElementTree.parse(path)
    above = {element.find("child").get("link"): worlds[element.get("name")]
             for element in robot.findall("joint")}
    points = np.concatenate([
        stl_points(path.parent / mesh.get("filename")) @ world[:3, :3].T + world[:3, 3]
        for element in robot.findall("link") for mesh in element.findall("visual/geometry/mesh")
        for world in [above.get(element.get("name"), np.eye(4))]])
    assert_near(daemon.bounds("it"), [points.min(axis=0), points.max(axis=0)], 1e-4)
    assert_near(daemon.matrix("it/jaw"), worlds["gripper"])
