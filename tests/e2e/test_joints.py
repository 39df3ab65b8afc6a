"""The values of a robot's joints: limits, eases, staleness, and what a recording keeps."""

import json
import re

import numpy as np
import pytest

from geometry import assert_near
from harness import ROOT, run
from scenes import section

JOINTS = {
    "elbow": ("revolute", '<limit lower="-3" upper="3"/>'),
    "twin": ("revolute", '<limit lower="-5" upper="5"/><mimic joint="elbow" multiplier="1.5"/>'),
    "wrist": ("revolute", '<limit upper="6"/>'),
    "wheel": ("continuous", '<limit lower="-1" upper="1"/>'),
    "gear": ("continuous", '<mimic joint="wheel" multiplier="20"/>'),
    "lift": ("prismatic", '<limit lower="0" upper="0.4"/>'),
    "camera": ("fixed", ""),
}
MORE_JOINTS = {
    "pan": ("revolute", '<limit lower="-6.2832" upper="6.2832"/>'),
    "half": ("revolute", '<mimic joint="pan" multiplier="0.5" offset="0.3"/>'),
    "jack": ("prismatic", '<mimic joint="lift" multiplier="2"/>'),
}


def describe(joints):
    """Every joint turns about Z, or slides along it, and has a tip one metre along its X."""
    return '<robot name="r"><link name="base"/>' + "".join(
        f'<link name="{name}_arm"/><link name="{name}_tip"/>'
        f'<joint name="{name}" type="{kind}"><parent link="base"/><child link="{name}_arm"/>'
        f'<axis xyz="0 0 1"/>{more}</joint><joint name="{name}_end" type="fixed">'
        f'<parent link="{name}_arm"/><child link="{name}_tip"/><origin xyz="1 0 0"/></joint>'
        for name, (kind, more) in joints.items()) + "</robot>"


ROBOT = describe(JOINTS | MORE_JOINTS)


@pytest.fixture
def keys(tmp_path):
    (tmp_path / "robot.urdf").write_text(ROBOT)
    return {"model": tmp_path / "robot.urdf", "scale": 1, "up": "y"}


@pytest.fixture
def robot(show, keys):
    return show(section("figure red", **keys))


def pose(at, **arguments):
    return {"at": at, "cmd": "pose", "figure": "red", **arguments}


def tip(angle):
    return np.cos(angle), np.sin(angle), 0


def value(daemon, name):
    return daemon.ask("get", node=f"red/{name}")["value"]


def test_list_gives_types_limits_and_values(robot):
    robot.pose({"elbow": 1}, figure="red")
    nodes = {node["name"][4:]: [node.get(key) for key in ("type", "limits", "value", "mimics")]
             for node in robot.ask("list", figure="red")["nodes"]}
    assert {name: nodes[name] for name in ["base", *JOINTS]} == {
        "base": [None] * 4, "elbow": ["revolute", [-3, 3], 1, None],
        "twin": ["revolute", [-5, 5], 1.5, "red/elbow"], "wrist": ["revolute", [0, 6], 0, None],
        "wheel": ["continuous", None, 0, None], "gear": ["continuous", None, 0, "red/wheel"],
        "lift": ["prismatic", [0, 0.4], 0, None], "camera": ["fixed", None, None, None]}


def test_get_returns_the_value_that_was_sent_even_after_a_reload(robot):
    sent = {"elbow": -4.1, "wrist": 5 + 1 / 3, "wheel": 123456.789, "lift": 0.1}
    robot.pose(sent, figure="red")
    robot.ask("reload")
    assert {name: value(robot, name) for name in sent} == sent

    robot.pose({"wrist": {"rad": [0, 0, 4]}}, figure="red")
    assert_near(value(robot, "wrist"), 4)
    robot.ask("pose", figure="red", reset=True)
    assert [value(robot, name) for name in sent] == [0] * 4


@pytest.mark.parametrize("first, second, halfway", [
    ({"elbow": -2.9}, {"joints": {"elbow": 2.5}}, {"elbow": -0.2, "twin": -0.3}),
    ({"elbow": -2.9}, {"joints": {"elbow": {"rad": [0, 0, 2.5]}}}, {"elbow": -0.2, "twin": -0.3}),
    ({"pan": 3.1}, {"joints": {"pan": {"rad": [0, 0, 3.3]}}}, {"pan": 3.2, "half": 1.9}),
    ({"pan": 6}, {"joints": {"pan": {"rad": [0, 0, 0.4]}}}, {"pan": 3.2}),
    ({"pan": -6}, {"joints": {"pan": {"deg": [0, 0, 0]}}}, {"pan": -3 - np.pi}),
    ({"wrist": 5}, {"reset": True}, {"wrist": 2.5}),
    ({"wheel": 0}, {"joints": {"wheel": 0.5}}, {"wheel": 0.25, "gear": 5}),
    ({"wheel": 3}, {"joints": {"wheel": -3}}, {"wheel": -np.pi, "gear": -20 * np.pi})],
    ids=["value", "rotation", "past_half_a_turn", "at_the_stop", "to_a_whole_turn", "reset",
         "geared", "continuous"])
def test_only_a_continuous_hinge_eases_the_short_way(perform, keys, first, second, halfway):
    outcome = perform([pose(0, joints=first), pose(1, over=2, **second),
                       {"at": 1.5, "cmd": "reload"}, {"at": 2, "cmd": "list"}], **keys)
    nodes = {node["name"]: node for node in outcome.replies[-1]["nodes"]}
    for name, angle in halfway.items():
        assert_near(nodes[f"red/{name}"]["value"], angle, 1e-4)
        assert_near(nodes[f"red/{name}_tip"]["position"], tip(angle), 1e-4)


QUARTER = [0, 0, 0.7071, 0.7071]


@pytest.mark.parametrize("space, turn", [
    ("local", {"deg": [0, 0, 90]}), ("rest", {"xyzw": QUARTER}), ("world", {"xyzw": QUARTER}),
    ("local", {"deg": [20, 0, 90]})])
def test_mimics_follow_a_leader_that_is_posed_by_a_transform(robot, space, turn):
    robot.pose({"pan": turn, "lift": {"position": [0, 0, 0.1]}}, figure="red", space=space)
    leader = robot.matrix("red/pan")
    for _ in "before a reload", "after it":
        assert_near([value(robot, "half"), value(robot, "jack")], [1.0854, 0.2], 1e-4)
        assert_near(robot.position("red/half_tip"), tip(1.0854), 1e-4)
        assert_near(robot.matrix("red/pan"), leader)
        robot.ask("reload")


def test_mimics_follow_a_packed_pose_unless_it_names_them(robot):
    layout = robot.ask("bind", joints=["red/pan", "red/elbow", "red/twin"])["layout"]
    robot.ask("pose", layout=layout, payload=np.array(QUARTER * 3, "<f4").tobytes())
    assert_near([value(robot, "half"), value(robot, "twin")], [1.0854, np.pi / 2], 1e-4)

    robot.pose({"twin": 1, "elbow": {"deg": [0, 0, 10]}}, figure="red")
    assert value(robot, "twin") == 1


@pytest.mark.parametrize("joints", [{}, {"elbow": {}}])
def test_an_empty_pose_leaves_a_figure_stale(perform, keys, joints):
    outcome = perform([pose(0, joints={"elbow": 1}), pose(2, joints=joints), pose(3, reset=True),
                       {"at": 3, "cmd": "list"}], stale_after=1, **keys)
    assert outcome.events == [("fresh", 0), ("stale", 1), ("fresh", 3)]


def test_an_empty_imu_leaves_a_figure_stale_and_idle(perform):
    outcome = perform([{"at": 1, "cmd": "imu", "figure": "red", "joints": {}},
                       {"at": 1, "cmd": "get", "node": "red"}], stale_after=1, idle="jab")
    assert (outcome.replies[-1]["stale"], outcome.replies[-1]["driver"]) == (True, "idle")


def test_ringctl_and_inspect_print_types_and_limits(robot, keys):
    assert re.search(r"^red/twin .* in red/base +revolute, -5 to 5, mimics red/elbow$",
                     robot.ctl("list").stdout, re.M)
    assert re.search(r"^joint +prismatic, 0 to 0.4$", robot.ctl("get", "red/lift").stdout, re.M)

    tree = run("ringside", "inspect", keys["model"]).stdout
    for line in ("twin   turns about 0 0 1, with elbow (revolute, -5 to 5)",
                 "wheel   turns about 0 0 1 (continuous)", "camera   (fixed)"):
        assert f" {line}\n" in tree


def test_a_new_ease_starts_from_the_value_reached(perform, keys):
    outcome = perform([pose(0, joints={"wrist": 12}, over=2), pose(1, joints={"wrist": 1}, over=2),
                       {"at": 2, "cmd": "get", "node": "red/wrist_tip"}], **keys)
    assert_near(outcome.replies[-1]["position"], tip(3.5))


@pytest.mark.parametrize("node", ["red", "red/base"])
def test_odometry_does_not_keep_silent_joints_fresh(perform, keys, node):
    odometry = [{"at": at / 2, "cmd": "pose", "joints": {node: {"position": [at, 0, 0]}}}
                for at in range(9)]
    outcome = perform([pose(0, joints={"elbow": 1}), *odometry, pose(5, joints={"lift": 0}),
                       {"at": 5, "cmd": "list"}], stale_after=1, **keys)
    assert outcome.events == [("fresh", 0), ("stale", 1), ("fresh", 5)]


def test_a_rigid_figure_lives_by_the_poses_of_its_node(perform, tmp_path):
    (tmp_path / "drone.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3\n")
    outcome = perform([{"at": 1, "cmd": "pose", "joints": {"red": {"position": [1, 0, 0]}}},
                       {"at": 2.5, "cmd": "pose", "joints": {"red": {}}},
                       {"at": 3, "cmd": "list"}], stale_after=1, model="drone.obj")
    assert outcome.events == [("fresh", 1), ("stale", 2)]


def test_a_recorded_state_holds_values_so_a_changed_description_shows(robot, keys):
    robot.pose({"elbow": 1, "lift": 0.3}, figure="red")
    robot.pose({"wrist": 5}, figure="red", over=2)
    with robot.connect() as recorder:
        recorder.ask("record")
        state = recorder.receive()
    robot.ask("pose", figure="red", reset=True)

    keys["model"].write_text(ROBOT.replace("0 0 1", "0 0 -1").replace('"1.5"', '"2"'))
    robot.ask("reload")
    state["state"]["later_ns"] = 10 ** 9
    robot.ask("restore", version=state["version"], state=state["state"])

    places = robot.positions("red")
    assert_near([places[f"{name}_tip"] for name in ("elbow", "twin", "wrist", "lift")],
                [tip(-1), tip(-2), tip(-2.5), (1, 0, -0.3)])


def test_a_robots_state_in_format_1_still_opens(show, keys):
    """The file must never be made again: users have ones like it. It has elbow = 1, wrist = 5 and
    lift = 0.3, and the wheel has begun to ease from 0 to 1 over two seconds."""
    keys["model"].write_text(describe(JOINTS))
    robot = show(section("figure red", **keys))
    state = json.loads((ROOT / "tests/e2e/robot-1.json").read_text())
    state["state"]["later_ns"] = 10 ** 9
    robot.ask("restore", version=1, state=state["state"])

    places = robot.positions("red")
    assert_near([places[f"{name}_tip"] for name in ("elbow", "twin", "wrist", "wheel", "lift")],
                [tip(1), tip(1.5), tip(5), tip(0.5), (1, 0, 0.3)])
    assert_near([value(robot, name) for name in ("elbow", "wrist", "wheel", "lift")],
                [1, 5, 0.5, 0.3])
