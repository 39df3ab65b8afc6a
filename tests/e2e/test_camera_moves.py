"""Eased cameras and lights, changes of orbit, and a framing camera among moving figures."""

import json

import numpy as np
import pytest

from pixel_scene import extent, section
from geometry import apply, assert_near, euler, turn, unit
from gltf_writer import Gltf, unlit
from harness import render
from virtual import Outcome

TARGET = np.array([0.5, 1.2, 0])


def put(at, title="camera", over=0, **values):
    return {"at": at, "cmd": "set", "section": title, "over": over,
            "values": {key: np.asarray(value).tolist() for key, value in values.items()}}


@pytest.fixture
def follow(tmp_path):
    """Returns a node's world matrices at some times of a script."""
    def matrices(scene, script, times, node="camera"):
        (tmp_path / "scene.ini").write_text(scene)
        gets = [{"at": round(float(time), 6), "cmd": "get", "node": node} for time in times]
        replies = Outcome(tmp_path / "scene.ini", script + gets).replies
        return np.array([np.reshape(reply["world"], (4, 4)).T
                         for reply in replies if "world" in reply])

    return matrices


def smoothstep(share):
    return share * share * (3 - 2 * share)


def assert_looks_at(matrices, targets):
    assert_near(-matrices[:, :3, 2], unit(targets - matrices[:, :3, 3]), 1e-4)


@pytest.mark.parametrize("title", ["camera", "light lamp"])
@pytest.mark.parametrize("goal", [None, (3, 0, -1)], ids=["same target", "new target"])
def test_an_ease_keeps_its_look_at_and_a_level_horizon(follow, title, goal):
    times = np.linspace(0, 2, 11)
    values = {"position": (-1.5, 2.5, -1.2), **({"look_at": goal} if goal else {})}
    path = follow(section(title, position=(1.5, 1.5, 2), look_at=TARGET),
                  [put(0, title, over=2, **values)], times, title.split()[-1])

    shares = smoothstep(times / 2)[:, None]
    assert_near(path[:, :3, 3], (1.5, 1.5, 2) + shares * (-3, 1, -3.2), 1e-4)
    assert_looks_at(path, TARGET + shares * (np.subtract(goal, TARGET) if goal else 0))
    assert_near(path[:, 1, 0], 0, 1e-4)


def test_the_look_at_holds_through_a_second_ease_and_a_rebuild(follow):
    script = [put(0, over=2, position=(-3, 1, 0)), put(0.7, over=1, position=(0, 3, -4)),
              put(1, "node b", parent="a")]
    path = follow(section("camera", position=(0, 1, 3), look_at=TARGET) + "[node a]\n[node b]\n",
                  script, np.linspace(0.1, 1.9, 10))
    assert_looks_at(path, TARGET)


@pytest.mark.parametrize("start, end", [((0, 5, 0), (3, 1, 0)), ((3, 1, 0), (0, 5, 0))])
def test_a_flight_to_or_from_straight_above_does_not_snap(follow, start, end):
    path = follow(section("camera", position=start, look_at=(0, 0, 0)),
                  [put(0.1, over=2, position=end)], np.arange(0, 2.3, 0.02))
    assert_looks_at(path, np.zeros(3))
    assert np.abs(np.diff(path[:, :3, :3], axis=0)).max() < 0.05


ORBITING = section("camera", position=(0, 1.2, 3), look_at=(0, 1, 0), orbit=10)


def assert_orbited(path, degrees, start=(0, 1.2, 3)):
    assert_near(path[:, :3, 3], [apply(turn("y", angle), start) for angle in degrees], 1e-4)


@pytest.mark.parametrize("rate, over, degrees", [
    (0, 0, [5999, 6000, 6000, 6000]), (-30, 0, [5999, 5970, 5940, 5700]),
    (0, 2, [5999, 6007.5, 6010, 6010]), (30, 2, [5999, 6015, 6040, 6280])])
def test_a_new_orbit_goes_on_from_the_angle_reached(follow, rate, over, degrees):
    rebuild = put(601.5, "node b", parent="a")
    assert_orbited(follow(ORBITING + "[node a]\n[node b]\n",
                          [put(600, over=over, orbit=rate), rebuild], [599.9, 601, 602, 610]),
                   degrees)


@pytest.mark.parametrize("move", [
    put(13, position=(0, 2, 5)), put(13, over=1, position=(0, 2, 5)),
    {"at": 13, "cmd": "pose", "joints": {"camera": {"position": [0, 2, 5]}}}])
def test_after_an_orbit_has_stopped_a_position_means_what_it_says(follow, move):
    before, after = follow(ORBITING, [put(12, orbit=0), move], [12.9, 15])
    assert_orbited(before[None], [120])
    assert_near(after[:3, 3], (0, 2, 5))


def test_an_orbit_does_not_jump_when_its_look_at_eases(follow):
    path = follow(ORBITING, [put(18, over=2, look_at=(2, 1, 0))], np.arange(17.9, 20.2, 0.05))
    assert np.linalg.norm(np.diff(path[:, :3, 3], axis=0), axis=1).max() < 0.2


def test_a_recording_keeps_the_angle_of_an_orbit_and_an_aimed_ease(start, tmp_path):
    daemon = start(ORBITING + "orbit = 4000\n" + section("node it", shape="box", size=(3, 1, 0.5)))
    daemon.ask("set", section="camera", over=1000, values={"orbit": 0, "look_at": [1, 0, 0]})
    daemon.ask("clock", speed=100)
    daemon.picture()
    daemon.ask("clock", speed=0)
    live = daemon.picture()

    with daemon.connect() as recorder:
        recorder.send("record")
        assert recorder.receive()["ok"]
        state = recorder.receive()
    assert state["cmd"] == "restore"
    assert np.array_equal(render("--config", daemon.config, script=[state]), live)


ARM = """<robot name="arm">
<link name="base"><visual><geometry><box size="0.2 0.2 0.1"/></geometry></visual></link>
<link name="boom"><visual><origin xyz="0 0.5 0"/><geometry><box size="0.08 1 0.08"/></geometry>
</visual></link>
<link name="tip"><visual><geometry><box size="0.1 0.1 0.1"/></geometry></visual></link>
<joint name="lift" type="revolute"><parent link="base"/><child link="boom"/><axis xyz="1 0 0"/>
<limit lower="0" upper="3"/></joint>
<joint name="slide" type="prismatic"><parent link="boom"/><child link="tip"/>
<origin xyz="0 1 0"/><axis xyz="0 1 0"/><limit lower="0" upper="1"/></joint>
</robot>"""
BLACK = section("render", background="#000", shadows="off") + section("display", size="160x90")


def margins(picture):
    """Returns the empty pixels to the left of the scene, above, to the right and below."""
    left, top, width, height = extent(picture.any(axis=2))
    return np.array([left, top, picture.shape[1] - left - width, len(picture) - top - height])


@pytest.fixture
def arm(tmp_path):
    (tmp_path / "arm.urdf").write_text(ARM)
    return BLACK + section("figure it", model="arm.urdf")


def pose(at, **joints):
    return {"at": at, "cmd": "pose", "figure": "it", "joints": joints}


@pytest.mark.parametrize("lens", ["perspective", "orthographic"])
@pytest.mark.parametrize("slide", [0, 1])
def test_a_framing_camera_keeps_a_raised_arm_in_view(show, arm, tmp_path, lens, slide):
    daemon = show(arm.replace("arm.urdf", str(tmp_path / "arm.urdf"))
                  + section("camera", projection=lens))
    daemon.pose({"lift": {"value": np.pi / 2}, "slide": {"value": slide}}, figure="it")
    picture = daemon.picture(size="160x90")
    assert margins(picture).min() > 0 and margins(picture)[1] < 4


def test_a_framing_camera_stays_back_when_the_arm_comes_down(follow, arm):
    script = [pose(1, lift={"value": 1.5}), pose(2, lift={"value": 0}),
              pose(3, lift={"value": 1.2}), {"at": 5, "cmd": "reload"}, pose(4, lift={"value": 0})]
    at_rest, raised, lowered, again, reloaded = follow(arm, script, [0, 1.5, 2.5, 3.5, 6])
    assert raised[2, 3] > 2 * at_rest[2, 3]
    assert_near([lowered, again], [raised, raised])
    assert_near(reloaded, at_rest)


def test_a_framing_camera_holds_still_for_a_jab_and_backs_away_from_raised_gloves(follow, tmp_path):
    scene = BLACK + section("figure it", idle="jab")
    path = follow(scene, [], np.arange(0, 2, 0.1))
    assert_near(path, [path[0]] * len(path), 0)

    gloves = pose(0, left_shoulder={"deg": [0, 0, 90]}, right_shoulder={"deg": [0, 0, -90]})
    picture = render("--config", tmp_path / "scene.ini", script=[{**gloves, "reset": True}])
    assert 0 < margins(picture)[1] < 4


@pytest.mark.parametrize("side", [0.02, 50])
@pytest.mark.parametrize("scene", ["", "[figure it]\nscale = 1\n"], ids=["first", "swapped"])
def test_a_framing_camera_frames_a_model_that_set_brings(tmp_path, scene, side):
    file = Gltf()
    white = file.add("materials", **unlit())
    file.node(mesh=file.mesh(file.quad(0, 0, side, side, material=white)))
    file.save(tmp_path / "card.glb")
    (tmp_path / "scene.ini").write_text(BLACK + scene)

    picture = render("--config", tmp_path / "scene.ini",
                     script=[put(0, "figure it", model="card.glb", scale=1)])
    assert_near(margins(picture), [41, 6, 41, 6], 1)


def test_a_framing_camera_does_not_chase_a_figure_that_set_moves(follow):
    script = [put(1, "figure it", over=2, position=(4, 0, 0)), pose(4, head={"deg": [9, 0, 0]}),
              put(5, "figure other", position=(40, 0, 0)), pose(6, head={"deg": [0, 0, 0]})]
    path = follow("[figure it]\n", script, [0, 1.1, 4.5, 7])
    assert_near(path, [path[0]] * 4, 0)


def test_a_framing_camera_eases_to_a_new_angle(follow):
    scene = section("node it", shape="box", position=TARGET)
    path = follow(scene, [put(1, over=2, deg=(-30, 60, 0))], np.arange(0.9, 3.2, 0.1))
    assert_looks_at(path, TARGET)
    assert_near(path[-1, :3, :3], euler((-30, 60, 0))[:3, :3])
    assert np.abs(np.diff(path[:, :3, :3], axis=0)).max() < 0.15


def test_a_state_with_an_absurd_orbit_is_refused(show):
    daemon = show(ORBITING)
    request = json.loads(daemon.ask("dump")["payload"].splitlines()[0])
    state = {**request["state"], "orbit_extra_rate": 1e308, "orbit_ease_seconds": 1000}
    assert "orbit_extra_rate" in daemon.refusal("restore", version=2, state=state)["message"]
