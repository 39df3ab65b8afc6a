"""Models in a scene: props, morphs, robots' joints, humanoid maps, `inspect` and `show`."""

import json
import time

import numpy as np
import pytest

from geometry import assert_near, turn
from gltf_writer import Gltf, unlit
from harness import BUILD, decode, environment, json_lines, render, run, wait_until
from rigs import FRAME_TIME, Export
from scenes import BLUE, CAMERA, RED, WHITE, centre, section

ROBOT = """<robot name="crane">
  <link name="base"><visual><geometry><box size="0.2 0.4 0.6"/></geometry></visual></link>
  <link name="boom"/><link name="hook"/><link name="shadow"/>
  <joint name="swing" type="continuous"><parent link="base"/><child link="boom"/>
    <origin xyz="0 0 1"/><axis xyz="0 0 1"/></joint>
  <joint name="out" type="prismatic"><parent link="boom"/><child link="hook"/>
    <axis xyz="1 0 0"/><limit lower="0" upper="1"/></joint>
  <joint name="echo" type="prismatic"><parent link="base"/><child link="shadow"/>
    <axis xyz="0 1 0"/><mimic joint="out" multiplier="-2" offset="0.5"/></joint>
</robot>"""


@pytest.fixture
def faces(tmp_path):
    """Two cards that share the morph "up". The clip "nod" raises the first, "slide" moves it."""
    file = Gltf()
    for name, left in ("face", 0), ("teeth", 2):
        targets = [{"POSITION": [(0, 1, 0)] * 4}, {"POSITION": [(0, 0, 1)] * 4}]
        file.node(name, mesh=file.mesh(file.quad(left, 0, 1, 1, targets=targets),
                                       extras={"targetNames": ["up", f"{name}_out"]}))
    file.clip("nod", (0, "weights", [0, 1], [0, 0, 1, 0], "LINEAR"))
    file.clip("slide", (0, "translation", [0, 1], [(0, 0, 0), (-1, 0, 0)], "LINEAR"))
    return file.save(tmp_path / "faces.glb")


def morphs(daemon):
    return daemon.ask("list", figure="it")["morphs"]


def test_a_morphs_name_sets_it_in_every_mesh(show, faces):
    daemon = show(section("figure it", model=faces, scale=1))
    daemon.ask("pose", figure="it", morphs={"up": 0.5})
    assert_near(daemon.bounds("it"), [(0, 0.5, 0), (3, 1.5, 0)])
    daemon.ctl("pose", "it/teeth:up", "--value", 2, "it/face_out", "--value", -1)
    assert_near(daemon.bounds("it"), [(0, 0.5, -1), (3, 3, 0)])
    assert morphs(daemon) == {"up": 0.5, "face_out": -1, "teeth_out": 0}
    assert not any(":" in name for name in daemon.positions("it"))


def test_a_weight_leaves_a_clip_playing_and_outlasts_a_reload(show, faces):
    daemon = show(section("figure it", model=faces, scale=1))
    daemon.ask("pose", figure="it", morphs={"face_out": 1})
    daemon.hold("it", 0.5, clip="slide")
    daemon.ask("pose", figure="it", morphs={"up": 0.25})
    daemon.ask("reload")
    assert_near(daemon.bounds("it"), [(-0.5, 0.25, 0), (3, 1.25, 1)])
    daemon.ask("pose", figure="it", reset=True)
    assert_near(daemon.bounds("it"), [(0, 0, 0), (3, 1, 0)])


def test_a_weight_holds_over_a_clip_until_that_is_played_again(show, faces):
    daemon = show(section("figure it", model=faces))
    daemon.hold("it", 0.75, clip="nod")
    daemon.ask("pose", figure="it", morphs={"up": 0})
    assert morphs(daemon)["up"] == 0
    daemon.hold("it", 0.75, clip="nod")
    assert morphs(daemon)["up"] == 0.75


@pytest.mark.parametrize("reloads", [False, True])
@pytest.mark.parametrize("requests, weights", [
    # Smoothstep is 5/32 at a quarter of the way, and 27/32 at three quarters.
    ([{"at": 1, "cmd": "pose", "morphs": {"up": 1}, "over": 1}], [5 / 32, 27 / 32, 1]),
    ([{"at": 0, "cmd": "pose", "morphs": {"up": 1}},
      {"at": 1, "cmd": "pose", "reset": True, "over": 1}], [27 / 32, 5 / 32, 0]),
    ([{"at": 0.5, "cmd": "pose", "morphs": {"up": 1}, "over": 1},
      {"at": 1, "cmd": "pose", "morphs": {"up": 0}, "over": 1}], [0.375, 0.125, 0]),
    ([{"at": 0, "cmd": "play", "clip": "nod", "time": 1, "speed": 0},
      {"at": 1, "cmd": "play", "clip": "slide", "speed": 0, "fade": 1}], [27 / 32, 5 / 32, 0]),
    ([{"at": 0.5, "cmd": "play", "clip": "nod", "fade": 0},
      {"at": 1, "cmd": "pose", "morphs": {"up": -0.5}, "over": 1}], [11 / 32, -11 / 32, -0.5]),
], ids=["ease", "reset", "second_ease", "cross_fade", "ease_from_a_clip"])
def test_a_weight_changes_smoothly(faces, tmp_path, requests, weights, reloads):
    (tmp_path / "scene.ini").write_text(section("figure it", model=faces))
    script = [{"figure": "it", **request} for request in requests]
    script += [{"at": 1.1, "cmd": "reload"}] * reloads
    script += [{"at": at, "cmd": "get", "node": "it/up"} for at in (1.25, 1.75, 3)]
    lines = run("tests/virtual_clock", tmp_path / "scene.ini", stdin=json_lines(script).encode(),
                env=environment(RINGSIDE_IMPORTER=BUILD / "ringside-import")).stdout
    replies = [json.loads(line) for line in lines.splitlines()]
    assert_near([reply["value"] for reply in replies if "value" in reply], weights)


def test_a_change_of_weight_alone_is_drawn_once(show, faces):
    def frames():
        return daemon.ask("status")["frames"]

    daemon = show(section("camera", position="0 0 9") + section("figure it", model=faces))
    daemon.picture()
    before = frames()
    daemon.ask("pose", figure="it", morphs={"up": 0.5})
    wait_until(lambda: frames() == before + 1)
    daemon.ask("pose", figure="it", morphs={"up": 0.5})
    time.sleep(0.1)
    assert frames() == before + 1


def test_each_figure_keeps_its_weights_when_another_is_removed(show, faces):
    daemon = show("[figure red]")
    for name, weight in ("first", 0.25), ("it", 0.5), ("last", 1):
        daemon.ctl("set", f"figure {name}", f"model={faces}", "scale=1")
        daemon.ask("pose", figure=name, morphs={"up": weight})
    daemon.ask("remove", section="figure first")
    assert_near(daemon.bounds("it"), [(0, 0.5, 0), (3, 1.5, 0)])
    assert_near(daemon.bounds("last"), [(0, 1, 0), (3, 2, 0)])
    assert daemon.ask("status")["nodes"] == len(daemon.positions())

    reply = daemon.ask("get", node="last/teeth_out")
    assert (reply["name"], reply["parent"]) == ("last/teeth:teeth_out", "last/teeth")


@pytest.mark.parametrize("arguments, complaint", [
    ({"morphs": {"up": 1, "upp": 1}}, "no morph 'upp'; did you mean 'up'"),
    ({"morphs": {"up": float("nan")}}, "up: "),
    ({"joints": {"up": {"deg": [0, 0, 0]}}}, "takes one number"),
    ({"joints": {"face": {"value": 1}}, "morphs": {"up": 1}}, "only a robot's moving joint"),
])
def test_a_bad_weight_changes_nothing(show, faces, arguments, complaint):
    daemon = show(section("figure it", model=faces))
    assert complaint in daemon.refusal("pose", figure="it", **arguments)["message"]
    assert morphs(daemon)["up"] == 0


def test_a_morph_takes_no_packed_rotation(show, faces):
    daemon = show(section("figure it", model=faces))
    error = daemon.refusal("bind", joints=["it/face", "it/up"])
    assert "it/up: 'up' is a morph" in error["message"]


@pytest.mark.parametrize("title, key", [("node hat", "parent"), ("camera", "follow"),
                                        ("overlay tag", "parent")])
def test_nothing_hangs_from_a_morph(show, faces, title, key):
    daemon = show(section("figure it", model=faces))
    error = daemon.refusal("set", section=title, values={key: "it/up"})
    assert "it/up: 'up' is a morph, which has no place" in error["message"]


def test_a_prop_keeps_its_origin_and_follows_its_parent(show, faces):
    daemon = show("[figure red]\n" + section("node it", model=faces, parent="red/pelvis", scale=2))
    daemon.pose({"red/pelvis": {"deg": [0, 0, 90]}})
    assert_near(daemon.bounds("it") - daemon.position("red/pelvis"), [(-2, 0, 0), (0, 6, 0)])
    assert "not both" in daemon.refusal("set", section="node it",
                                        values={"shape": "box"})["message"]
    daemon.set("node it", model="none", shape="box")
    assert_near(np.ptp(daemon.bounds("it"), axis=0), 2)


def test_a_prop_keeps_its_size_on_a_skeleton_in_centimetres(show, tmp_path):
    file = Gltf()
    hips = file.node("Hips", file.node("Armature", scale=[0.01] * 3), translation=(0, 90, 0))
    chest = file.node("Chest", hips, translation=(0, 50, 0))
    for side, x in ("Left", 1), ("Right", -1):
        for joint, names, step in ((chest, "Arm ForeArm Hand", (20 * x, 0, 0)),
                                   (hips, "UpLeg Leg Foot", (3 * x, -30, 0))):
            for name in names.split():
                joint = file.node(side + name, joint, translation=step)
    daemon = show(section("figure me", model=file.save(tmp_path / "me.glb"), scale=1)
                  + section("node a", parent="me/left_wrist", shape="box", size=0.2))
    daemon.set("node b", parent="me/LeftHand", shape="box", size=0.2, position=[0, 0, 1])

    assert_near(daemon.bounds("a"), [(0.5, 1.3, -0.1), (0.7, 1.5, 0.1)])
    assert_near(daemon.bounds("b"), [(0.5, 1.3, 0.9), (0.7, 1.5, 1.1)])
    daemon.pose({"me/LeftHand": {"scale": 2}})
    daemon.ask("reload")
    assert_near(daemon.position("b"), (0.6, 1.4, 2))
    daemon.ask("remove", section="figure me")
    assert list(daemon.positions()) == ["camera"]


@pytest.fixture
def crane(show, tmp_path):
    (tmp_path / "crane.urdf").write_text(ROBOT)
    return show(section("figure it", model=tmp_path / "crane.urdf"))


def test_a_robot_stands_on_the_floor_facing_forward(crane):
    assert_near(crane.bounds("it"), [(-0.2, 0, -0.1), (0.2, 0.6, 0.1)])
    crane.pose({"out": 3}, figure="it")
    assert_near(crane.position("it/hook"), (0, 1.3, 3))


@pytest.mark.parametrize("quarter", [np.pi / 2, {"value": np.pi / 2}, {"deg": 90}, {"deg": [90]},
                                     {"rad": np.pi / 2}, {"value": np.pi * (2e7 + 0.5)}], ids=str)
def test_a_hinge_takes_one_number_in_any_form(crane, quarter):
    crane.pose({"swing": quarter, "out": {"value": 1}}, figure="it")
    assert_near(crane.position("it/hook"), (1, 1.3, 0))
    assert_near(crane.ask("get", node="it/swing")["value"] % (2 * np.pi), np.pi / 2)


def test_a_mimic_joint_follows_from_the_start(crane):
    assert_near(crane.position("it/shadow")[0], 0.5)
    crane.ctl("pose", "it/out", "--value", 0.75)
    assert_near(crane.position("it/shadow")[0], -1)
    assert "one number" in crane.refusal("pose", joints={"it/out": {"deg": 5}})["message"]


MAP = "left_wrist=lpaw, right_wrist=rpaw, left_ankle=lhoof, right_ankle = rhoof"


@pytest.fixture
def beast(tmp_path):
    """A capture whose joints no convention names."""
    text = Export().text()
    for side in "Left", "Right":
        for usual, odd in [("Hand", "paw"), ("Foot", "hoof"), ("ForeArm", "hock"),
                           ("UpLeg", "haunch"), ("Leg", "stifle")]:
            text = text.replace(f"mixamorig:{side}{usual}", side[0].lower() + odd)
    text = text.replace("mixamorig:Neck", "scruff").replace("mixamorig:Head", "skull")
    (tmp_path / "beast.bvh").write_text(text)
    return tmp_path / "beast.bvh"


def test_a_map_of_wrists_and_ankles_makes_a_humanoid(show, beast):
    daemon = show(section("figure it", model=beast) + "[figure red]\n"
                  + section("clip romp", file=beast, humanoid=MAP))
    assert "humanoid key" in daemon.refusal("play", figure="it", clip="jab")["message"]
    daemon.set("figure it", humanoid=MAP)
    for part, name in ("right_knee", "rstifle"), ("neck", "scruff"), ("head", "skull"):
        assert daemon.ask("get", node=f"it/{part}")["name"] == f"it/{name}"
    daemon.ask("play", figure="it", clip="jab")

    daemon.hold("red", 7 * FRAME_TIME, clip="romp")
    mapped = daemon.positions("red")
    daemon.hold("red", 7 * FRAME_TIME, payload=Export().text().encode())
    assert_near(list(mapped.values()), list(daemon.positions("red").values()), 1e-3)


@pytest.mark.parametrize("text, complaint", [
    ("left_wrist", "needs pairs"), ("left_wrst=lpaw", "did you mean 'left_wrist'"),
    ("left_wrist=lpow", "did you mean 'lpaw'"), ("left_wrist=lpaw", "no two arms and two legs"),
    (MAP + ", head=lpaw", "two parts"), (MAP + ", left_knee=rstifle", "must hang from"),
])
def test_a_wrong_map_is_blamed_by_its_line(tmp_path, beast, text, complaint):
    (tmp_path / "scene.ini").write_text(section("figure it", model=beast, humanoid=text))
    message = run("ringside", "check", "--config", tmp_path / "scene.ini", status=1).stderr
    assert "scene.ini:3: [figure it] humanoid" in message and complaint in message


def test_one_of_a_files_clips_is_chosen_by_take_or_by_name(show, faces):
    daemon = show(section("figure it", model=faces, scale=1) + section("clip slide", file=faces)
                  + section("clip second", file=faces, take=1))
    for choice in ({"clip": "slide"}, {"clip": "second"},
                   {"clip": "slide", "payload": faces.read_bytes()},
                   {"clip": "faces.glb", "take": "slide", "payload": faces.read_bytes()}):
        daemon.hold("it", 0, clip="nod")
        daemon.hold("it", 0.5, **choice)
        assert_near(daemon.position("it/face"), (-0.5, 0, 0))
    assert "did you mean 'nod'" in daemon.refusal("set", section="clip second",
                                                  values={"take": "nad"})["message"]


def test_inspect_reports_the_tree_the_clips_and_the_morphs(faces):
    report = [line.split() for line in run("ringside", "inspect", faces).stdout.splitlines()]
    for line in ("face", "teeth", "0 1.00 s nod", "1 1.00 s slide", "morphs: 3", "teeth_out",
                 "size: 3 m wide, 1 m high, 0 m deep", "triangles: 4",
                 "Pi 3 or Zero 2: light enough"):
        assert line.split() in report


def test_inspect_says_what_is_too_heavy(tmp_path):
    file = Gltf()
    corners = np.random.default_rng(1).random((600, 3))
    file.node(mesh=file.mesh(file.primitive(
        corners, (np.arange(60000)[:, None] // [1, 600, 600] + [0, 1, 301]) % 600,
        NORMAL=[(0, 0, 1)] * 600)))
    report = run("ringside", "inspect", file.save(tmp_path / "heavy.glb")).stdout
    assert "Zero 2: too heavy" in report and "triangles, where about 50000 fit" in report
    assert "Pi 4 or 5: light enough" in report


@pytest.mark.parametrize("size", [0.002, 1, 5000])
def test_show_frames_a_model_of_any_size(tmp_path, size):
    file = Gltf()
    file.node(mesh=file.mesh(file.quad(size, size, size, size,
                                       material=file.add("materials", **unlit(1, 0, 0)))),
              matrix=turn("y", 20).T.ravel())
    picture = decode(run("ringside", "show", file.save(tmp_path / "card; #1.glb"), "-o", "-",
                         "--set", "display.size=96x64", stdin=b"").stdout)
    rows = (picture == (255, 0, 0)).all(axis=2).any(axis=1)
    assert rows.sum() > 36 and not rows[0] and not rows[-1]


def test_a_humanoid_takes_a_boxers_place_in_the_default_scene(show, tmp_path):
    (tmp_path / "body.bvh").write_text(Export().text())
    daemon = show("include = boxing\n" + section("figure red", model=tmp_path / "body.bvh"))
    assert daemon.ask("get", node="red/left_glove")["name"] == "red/mixamorig:LeftHand"


@pytest.fixture
def white_card(tmp_path):
    file = Gltf()
    file.node(mesh=file.mesh(file.quad(-1, -1, 2, 2, z=-2,
                                       material=file.add("materials", **unlit()))))
    return file.save(tmp_path / "white.glb")


def test_a_colour_tints_only_a_model_that_it_was_meant_for(show, white_card):
    tinted = section("node it", color="#ff0000", model=white_card)
    assert centre(show(CAMERA + tinted).picture()) == RED

    daemon = show(CAMERA + section("node it", color="#ff0000"))
    daemon.ctl("set", "node it", f"model={white_card}")
    assert centre(daemon.picture()) == WHITE
    daemon.set("node it", color="#0000ff")
    assert centre(daemon.picture()) == BLUE


@pytest.mark.parametrize("key, expected", [("color", RED), ("kit_color", WHITE)])
def test_a_tint_does_not_depend_on_the_file_that_holds_its_keys(show, tmp_path, white_card, key,
                                                                expected):
    color = section("figure it", **{key: "#ff0000"})
    model = section("figure it", model=white_card, scale=1)
    for first, second in (color, model), (model, color):
        (tmp_path / "base.ini").write_text(first)
        for scene in first + second, f"include = {tmp_path / 'base.ini'}\n" + second:
            assert centre(show(scene + CAMERA).picture()) == expected


def test_a_model_in_a_boxers_place_is_untinted_and_eases_from_its_own_colours(tmp_path, white_card):
    (tmp_path / "scene.ini").write_text(
        "include = boxing\n" + section("fog", mode="off")
        + section("figure red", model=white_card, scale=0.1, idle="none", anchor="none",
                  parent="camera", position="0 0 0", deg="0 0 0"))
    tint = {"at": 1, "cmd": "set", "section": "figure red", "values": {"color": "#00f"}, "over": 2}
    for seconds, expected in (0, WHITE), (2, (128, 128, 255)), (3, BLUE):
        picture = render("--config", tmp_path / "scene.ini", "--set", "display.size=32x32",
                         "--time", seconds, script=[tint])
        assert_near(centre(picture), expected, 1)
