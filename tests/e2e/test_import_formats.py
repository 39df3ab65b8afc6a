"""FBX, COLLADA, OBJ, STL, PLY and DXF, against pictures and positions worked out here."""

import struct

import numpy as np
import pytest

from geometry import apply, assert_near, euler, move, stretch
from harness import run
from model_writers import (Fbx, binary_stl, collada, dxf, halves, mtl, obj, picture, ply, rectangle,
                           text_stl)
from pixel_scene import BLACK, BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, painted, section

PLACE = (8, 4, 32, 16)
QUAD = rectangle(*PLACE)
GREY = (204, 204, 204)
QUARTERS = np.kron([[RED, GREEN], [BLUE, WHITE]], np.ones((8, 16, 1)))
QUARTERED = painted((8, 4, 16, 8, RED), (24, 4, 16, 8, GREEN), (8, 12, 16, 8, BLUE),
                    (24, 12, 16, 8, WHITE))


@pytest.fixture
def view(show, tmp_path):
    """Shows a file as the unlit figure "f", in its own numbers and axes."""
    def view_file(name, data, scene=ORTHO, **values):
        (tmp_path / name).write_bytes(data)
        return show(scene + section("figure f", **{
            "model": tmp_path / name, "scale": 1, "up": "y", "lit": False, **values}))

    return view_file


def fbx_card(corners=QUAD, material={}, **settings):
    file = Fbx(**settings)
    node = file.node("Card", kind="Mesh")
    file.geometry = file.quad(node, corners)
    file.material(node, **material)
    return file


TEXT_FILES = {
    "obj": (obj(QUAD), GREY),
    "stl": (text_stl(halves(QUAD)), GREY),
    "ply": (ply(QUAD, [range(4)], color=(10, 128, 250)), (10, 128, 250)),
    "dxf": (dxf(QUAD), RED),
    "dae": (collada(QUAD), RED),
    "fbx": (fbx_card().bytes(), RED),
}
SAVINGS = {
    "as it is": lambda data: data,
    "marked, with blanks and CRLF": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b" \r\n"),
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "CR, and no last line end": lambda data: data.rstrip().replace(b"\n", b"\r"),
}


@pytest.mark.parametrize("ending", TEXT_FILES)
def test_a_text_file_shows_however_it_was_saved_and_named(view, ending):
    data, color = TEXT_FILES[ending]
    names = [f"a.{ending}", f"Mein Stück 模型.{ending.upper()}", "no ending", f"100%20.{ending}"]
    for name, save in zip(names, SAVINGS.values()):
        assert_picture(view(name, save(data)).picture(), painted((*PLACE, color)), 1)


@pytest.mark.parametrize("name, data", [
    ("upload", binary_stl(halves(QUAD))),
    ("padded.stl", binary_stl(halves(QUAD)) + bytes(7)),
    ("capitals.stl", text_stl(halves(QUAD)).upper()),
    ("little", ply(QUAD, [range(4)], "binary_little_endian")),
    ("big.ply", ply(QUAD, [range(4)], "binary_big_endian")),
    ("backwards.obj", obj(QUAD[::-1])),
    ("backwards.stl", binary_stl(halves(QUAD[::-1]))),
    ("backwards.ply", ply(QUAD[::-1], [range(4)])),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_file_without_colours_is_grey_from_either_side(view, name, data):
    assert_picture(view(name, data).picture(), painted((*PLACE, GREY)), 1)


def test_binary_ply_may_begin_with_a_newline(view):
    [x] = struct.unpack("<f", b"\n\0\0\x41")
    data = ply([(x, -20, 0), *QUAD[1:]], [range(4)], "binary_little_endian")
    assert_picture(view("a.ply", data).picture(), painted((*PLACE, GREY)), 1)


def test_ply_without_faces_is_points(view):
    daemon = view("a.ply", ply([(10.5, -5.5, 0), (np.nan, 0, 0), (20.5, -7.5, 0)], [], color=RED))
    assert_near(daemon.bounds("f"), [(10.5, -7.5, 0), (20.5, -5.5, 0)])
    assert daemon.picture()[5, 10].tolist() == list(RED)


def test_ply_has_a_texture_as_meshlab_writes_it(view, tmp_path):
    (tmp_path / "my map.png").write_bytes(picture(QUARTERS))
    data = ply(QUAD, [range(4)], comment="TextureFile my map.png").replace(
        b"end_header", b"property list uchar float texcoord\nend_header") + b"8 0 0 1 0 1 1 0 1\n"
    assert_picture(view("a.ply", data).picture(), QUARTERED)


@pytest.mark.parametrize("start", range(0, 10, 3))
def test_a_polygon_may_be_concave_and_have_a_hole(view, start):
    rim, hole = rectangle(*PLACE), rectangle(16, 8, 16, 8)
    ring = np.roll([*rim, rim[0], hole[0], *hole[::-1]], start, axis=0)
    assert_picture(view("a.obj", obj(ring)).picture(),
                   painted((*PLACE, GREY), (16, 8, 16, 8, BLACK)), 1)


@pytest.mark.parametrize("degrees, smooth", [(10, True), (30, False)])
def test_faces_without_normals_are_smooth_up_to_a_crease(view, degrees, smooth):
    """A roof, lit from straight above its ridge: only if it is smooth does that face the light."""
    left, right = rectangle(8, 4, 32, 16), rectangle(40, 4, 32, 16)
    left[[0, 3], 2] = right[[1, 2], 2] = -32 * np.tan(np.radians(degrees))
    scene = ORTHO + section("light sun", direction=(0, 0, -1), intensity=0.5)
    daemon = view("a.stl", binary_stl([*halves(left), *halves(right)]), scene, lit=True)
    eaves, _, ridge = daemon.picture()[12, [8, 24, 39], 0]
    assert ridge > eaves if smooth else abs(ridge - eaves) <= 1


@pytest.mark.parametrize("material, expected", [
    ({"Kd": "0.2 0.4 0.6"}, painted((*PLACE, (51, 102, 153)))),
    ({"Kd": "0 0 0", "map_Kd": "-s 1 1 1 map.png"}, QUARTERED),
    ({"Kd": "1 0 1", "map_Kd": "map.tga"}, QUARTERED * (1, 0, 1)),
    ({"Kd": "1 1 1", "d": 0.5}, painted((*PLACE, (128, 128, 128)))),
    ({"Kd": "0 0 1", "map_d": "mask.png"}, painted((8, 4, 16, 16, BLUE))),
], ids=["colour", "texture", "tinted TGA", "opacity", "mask"])
def test_obj_materials(view, tmp_path, material, expected):
    (tmp_path / "map.png").write_bytes(picture(QUARTERS))
    (tmp_path / "map.tga").write_bytes(picture(QUARTERS, "TGA"))
    (tmp_path / "mask.png").write_bytes(picture(np.kron([[255, 0]], np.ones((16, 16)))))
    (tmp_path / "my paints.mtl").write_bytes(b"\xef\xbb\xbf" + mtl(**material))
    assert_picture(view("a.obj", obj(QUAD, "my paints.mtl")).picture(), expected, 1)


def test_more_parts_than_a_figure_has_joints_become_one(view):
    parts = "".join(f"g part{i}\nf 1 2 3 4\n" for i in range(2100)).encode()
    assert_picture(view("a.obj", obj(QUAD) + parts).picture(), painted((*PLACE, GREY)), 1)


UPRIGHT = np.array([(0, 0, 0), (200, 0, 0), (200, 0, 300), (0, 0, 300)])


@pytest.mark.parametrize("name, data, size", [
    ("a.fbx", fbx_card(UPRIGHT, centimetres=1, up=2).bytes(), (2, 3, 0)),
    ("a.fbx", fbx_card(UPRIGHT, centimetres=2.54).bytes(), (5.08, 0, 7.62)),
    ("a.dae", collada(UPRIGHT, "Z_UP", 0.01), (2, 3, 0)),
    ("a.dae", collada(UPRIGHT, "Y_UP", 0.1), (20, 0, 30)),
    ("a.dxf", dxf(UPRIGHT, units=4), (0.2, 0.3, 0)),
    ("a.dxf", dxf(UPRIGHT), (1.2, 1.8, 0)),
    ("a.stl", binary_stl(halves(UPRIGHT)), (1.2, 1.8, 0)),
], ids=lambda value: value if isinstance(value, str) else "")
def test_units_and_the_up_axis(view, name, data, size):
    low, high = view(name, data, scale="auto", up="auto").bounds("f")
    assert_near(high - low, size, 1e-4)


def test_collada_animations_play_as_one_clip(view):
    daemon = view("slide.dae", collada(QUAD))
    assert daemon.hold("f", 0.5, clip="slide")["duration"] == pytest.approx(2)
    assert_near([daemon.position("f/Card"), daemon.position("f/Tag")], [(5, 0, 0), (0, 2.5, 0)])


def test_collada_step_keys_hold_their_values_beside_linear_ones(view):
    daemon = view("a.dae", collada(QUAD, channels={
        "n1/place": ([0, 1, 2, 3], [(0, 0, 0), (4, 1, 0), (8, 1, 0), (0, 0, 2)],
                     "STEP LINEAR STEP STEP"),
        "n2/turn.ANGLE": ([0, 2], [0, 270], "STEP STEP"),
        "n2/place.Y": ([0, 1, 3], [0, 1, 3], "LINEAR LINEAR LINEAR")}))
    for time, card, degrees in [(0.5, (0, 0, 0), 0), (0.999, (0, 0, 0), 0), (1, (4, 1, 0), 0),
                                (1.5, (6, 1, 0), 0), (2, (8, 1, 0), 270), (2.9, (8, 1, 0), 270),
                                (3, (0, 0, 2), 270)]:
        assert daemon.hold("f", time, clip=0)["duration"] == pytest.approx(3)
        assert_near(daemon.position("f/Card"), card, 1e-3)
        assert_near(daemon.matrix("f/Tag"), move(0, time, 0) @ euler((0, 0, degrees)), 1e-3)


@pytest.mark.parametrize("interpolations, warns", [
    ("BEZIER BEZIER", True), ("HERMITE LINEAR", True), ("STEP STEP STEP", True),
    ("STEP BEZIER", False)])
def test_collada_keys_that_cannot_be_played_are_named(tmp_path, interpolations, warns):
    (tmp_path / "a.dae").write_bytes(
        collada(QUAD, channels={"n1/place.X": ([0, 1], [0, 10], interpolations)}))
    said = run("ringside", "inspect", tmp_path / "a.dae")
    assert (f"its {interpolations.split()[0]} keys" in said.stdout + said.stderr) == warns


def test_a_collada_angle_turns_the_long_way_if_its_keys_say_so(view):
    daemon = view("a.dae", collada(QUAD, channels={
        "n2/turn.ANGLE": ([0, 2], [0, 270], "LINEAR LINEAR")}))
    daemon.hold("f", 1, clip=0)
    assert_near(daemon.matrix("f/Tag"), euler((0, 0, 135)), 0.01)


def test_fbx_textures_may_be_embedded(view):
    file = fbx_card(material={"path": "../../home/app/skins.fbm/body.png",
                              "embedded": picture(QUARTERS)})
    assert_picture(view("a.fbx", file.bytes()).picture(), QUARTERED)


def mixamo(skin=True):
    """Joints turned by PreRotation, a skin bound in that pose, and an empty first take."""
    file = Fbx()
    hips = file.node("mixamorig:Hips", Lcl_Translation=(0, 100, 0), PreRotation=(0, 0, 30))
    arm = file.node("mixamorig:Arm", hips, Lcl_Translation=(20, 0, 0), PreRotation=(10, 20, 30))
    file.node("mixamorig:Hand", arm, Lcl_Translation=(0, 15, 0))
    file.hips = move(0, 100, 0) @ euler((0, 0, 30))
    file.arm = file.hips @ move(20, 0, 0) @ euler((10, 20, 30))
    if skin:
        file.skin(file.quad(file.node("Body", kind="Mesh"), QUAD),
                  (hips, file.hips, [0, 3]), (arm, file.arm, [1, 2]))
    file.take("Take 001", 0, 3)
    file.take("mixamo.com", 0, 1)
    file.animate(hips, "Lcl Translation", [0, 1], [(0, 100, 0), (40, 100, 0)])
    file.animate(arm, "Lcl Rotation", [0, 0.5, 1], [(0, 0, 0), (15, -25, 40), (0, 0, 0)])
    return file


def test_fbx_as_mixamo_exports_it(view):
    file = mixamo()
    daemon = view("a.fbx", file.bytes())
    assert set(daemon.positions("f")) == {
        "RootNode", "Body", "mixamorig:Hips", "mixamorig:Arm", "mixamorig:Hand"}
    assert_near(daemon.matrix("f/mixamorig:Arm"), file.arm, 1e-3)
    assert_near(daemon.bounds("f"), [QUAD.min(axis=0), QUAD.max(axis=0)], 1e-3)

    assert daemon.hold("f", 0.5, clip=0)["duration"] == pytest.approx(1)
    arm = move(20, 0, 0) @ file.arm @ euler((15, -25, 40))
    corners = [*(QUAD[[0, 3]] + (20, 0, 0)),
               *(apply(arm @ np.linalg.inv(file.arm), corner) for corner in QUAD[1:3])]
    assert_near(daemon.position("f/mixamorig:Hand"), apply(arm, (0, 15, 0)), 1e-3)
    assert_near(daemon.bounds("f"), [np.min(corners, axis=0), np.max(corners, axis=0)], 1e-3)


def test_an_fbx_without_skin_shows_and_plays(view, tmp_path):
    daemon = view("Walking.fbx", mixamo(skin=False).bytes())
    daemon.ctl("play", "f", tmp_path / "Walking.fbx", "--time=0.5", "--speed=0")
    assert_near(daemon.matrix("f/mixamorig:Arm"),
                move(20, 0, 0) @ mixamo().arm @ euler((15, -25, 40)), 1e-3)


def test_fbx_pivots_hold_at_rest_and_in_motion(view):
    def placed(degrees):
        return (move(1, 2, 3) @ move(0, 4, 0) @ move(10, 0, 0) @ euler((0, 30, 0)) @ euler(degrees)
                @ np.linalg.inv(euler((20, 0, 0))) @ move(-10, 0, 0) @ stretch(2, 2, 2))

    file = Fbx()
    door = file.node("Door", kind="Mesh", Lcl_Translation=(1, 2, 3), Lcl_Rotation=(0, 0, 10),
                     Lcl_Scaling=(2, 2, 2), RotationOffset=(0, 4, 0), RotationPivot=(10, 0, 0),
                     PreRotation=(0, 30, 0), PostRotation=(20, 0, 0),
                     GeometricTranslation=(0, 0, 5))
    file.quad(door, QUAD)
    file.node("Knob", door, "Null")
    file.take("swing", 2, 3)
    file.animate(door, "Lcl Rotation", [2, 3], [(0, 0, 0), (0, 0, 80)])
    daemon = view("a.fbx", file.bytes())

    def assert_turned(degrees):
        corners = [apply(placed((0, 0, degrees)), corner) for corner in QUAD + (0, 0, 5)]
        assert_near(daemon.matrix("f/Knob"), placed((0, 0, degrees)), 0.01)
        assert_near(daemon.bounds("f"), [np.min(corners, axis=0), np.max(corners, axis=0)], 0.01)

    assert_turned(10)
    for seconds in 0, 0.5, 1:
        daemon.hold("f", seconds, clip="swing")
        assert_turned(80 * seconds)


def test_an_fbx_skin_follows_joints_and_a_mesh_as_maya_places_them(view):
    file = Fbx()
    bone = file.node("Bone", Lcl_Translation=(0, 9, 0), PreRotation=(0, 0, 30),
                     PostRotation=(40, 0, 0))
    group = file.node("Group", kind="Null", Lcl_Scaling=(2, 2, 2))
    body = file.node("Body", group, "Mesh", Lcl_Translation=(3, 0, 0), PreRotation=(-90, 0, 0),
                     RotationPivot=(0, 5, 0), GeometricTranslation=(0, 0, 7))
    placed = stretch(2, 2, 2) @ move(3, 5, 0) @ euler((-90, 0, 0)) @ move(0, -5, 0)
    bound, bent = (move(0, 9, 0) @ euler((0, 0, 30)) @ euler((0, y, 0)) @ euler((-40, 0, 0))
                   for y in (0, 50))
    file.skin(file.quad(body, QUAD), (bone, bound, range(4)), mesh=placed)
    file.take("bend", 0, 1)
    file.animate(bone, "Lcl Rotation", [0, 1], [(0, 0, 0), (0, 50, 0)])
    daemon = view("a.fbx", file.bytes())

    for matrix in placed, bent @ np.linalg.inv(bound) @ placed:
        corners = [apply(matrix, corner) for corner in QUAD + (0, 0, 7)]
        assert_near(daemon.bounds("f"), [np.min(corners, axis=0), np.max(corners, axis=0)], 1e-3)
        daemon.hold("f", 1, clip="bend")


def test_fbx_blend_shapes_are_set_by_name_and_played(view):
    file = fbx_card()
    _, frown = file.shapes(file.geometry, smile=(8, 0, 0), frown=(0, -16, 0))
    file.take("sulk", 0, 1)
    file.animate(frown, "DeformPercent", [0, 1], [0, 100])
    daemon = view("a.fbx", file.bytes())
    assert_picture(daemon.picture(), painted((*PLACE, RED)))

    daemon.hold("f", 0.25, clip="sulk")
    daemon.ask("pose", figure="f", morphs={"smile": 0.5})
    assert_picture(daemon.picture(), painted((12, 8, 32, 16, RED)))


def test_names_are_made_unique_and_short(view):
    names = ["arm", "arm", "arm_2", "x" * 300]
    data = b"".join(text_stl(halves(QUAD)).replace(b"solid part", f"solid {name}".encode())
                    for name in names)
    assert set(view("a.stl", data).positions("f")) == {"root", "arm", "arm_3", "arm_2", "x" * 128}
