"""The boxer's joints, anchors and chains."""

import numpy as np
import pytest

from geometry import assert_near, chain_product, euler, move, turn, unit

SCENE = """
[node ring]
position = 0.5 0.25 -1
[figure red]
parent = ring
anchor = %s
"""
PLACED = "position = 1 0 2\ndeg = 0 70 0\n"
LIMB_JOINTS = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"]
BENT_KNEE = {"left_knee": {"deg": [30, 0, 0]}}


def about(point, rotation):
    return move(*point) @ rotation @ move(*-point)


def worlds(daemon, figure="red"):
    return {joint: daemon.matrix(f"{figure}/{joint}") for joint in daemon.positions(figure)}


def test_the_boxer_rests_in_a_t_pose_facing_plus_z(show):
    daemon = show("[figure red]")
    for side, outwards in ("left", 1), ("right", -1):
        at = {joint: daemon.position(f"red/{side}_{joint}") for joint in LIMB_JOINTS}
        assert_near(unit(at["wrist"] - at["shoulder"]), [outwards, 0, 0])
        assert_near(unit(at["ankle"] - at["hip"]), [0, -1, 0])
        assert at["toe"][2] > at["ankle"][2] and 0 <= at["toe"][1] < 0.05
        assert_near(daemon.position(f"red/{side}_glove"), at["wrist"], 0)
        assert_near(daemon.position(f"red/{side}_heel"), at["ankle"], 0)
    heights = [daemon.position(f"red/{joint}")[1]
               for joint in ("pelvis", "spine", "chest", "neck", "head")]
    assert heights == sorted(heights) and 1.5 < heights[-1] < 1.8


@pytest.mark.parametrize("space", [None, "local", "rest"])
def test_turning_the_elbow_swings_only_the_forearm(show, space):
    daemon = show(SCENE % "none" + "[figure blue]")
    before = daemon.positions()
    daemon.pose({"left_elbow": {"deg": [0, -90, 0]}}, figure="red", space=space)

    elbow = before["red/left_elbow"]
    before["red/left_glove"] = elbow + [0, 0, (before["red/left_glove"] - elbow)[0]]
    for name, position in daemon.positions().items():
        assert_near(position, before[name])


def test_a_bent_knee_tips_all_above_it_back_about_an_anchored_heel(show):
    daemon = show(SCENE % "left_heel")
    before, tip = worlds(daemon), about(daemon.position("red/left_knee"), turn("x", -30))
    daemon.pose(BENT_KNEE, figure="red")

    for joint, world in worlds(daemon).items():
        stays = joint in ("left_knee", "left_heel", "left_toe")
        assert_near(world, before[joint] if stays else tip @ before[joint])
    assert_near(daemon.matrix("red/left_knee", "local")[:3, :3], turn("x", 30)[:3, :3])
    assert daemon.ask("get", node="red/left_knee")["parent"] == "red/left_hip"


def test_without_an_anchor_a_bent_knee_moves_the_heel(show):
    daemon = show(SCENE % "none")
    before, swing = worlds(daemon), about(daemon.position("red/left_knee"), turn("x", 30))
    daemon.pose(BENT_KNEE, figure="red")
    assert_near(daemon.matrix("red/left_heel"), swing @ before["left_heel"])
    assert_near(daemon.matrix("red/pelvis"), before["pelvis"])


@pytest.mark.parametrize("anchor, leg", [
    ("none", []),
    ("left_heel", ["left_hip", "left_knee", "left_heel"]),
    ("left_ankle", ["left_hip", "left_knee", "left_heel"]),
    ("auto", ["right_hip", "right_knee", "right_heel"]),
])
def test_the_chain_runs_from_glove_to_ring_through_the_anchor(show, anchor, leg):
    daemon = show(SCENE % anchor + PLACED)
    daemon.pose({**BENT_KNEE, "right_elbow": {"deg": [10, 80, 0]}, "spine": {"deg": [5, 20, 9]}},
                figure="red")
    chain = daemon.ask("get", node="red/right_glove")["chain"]
    joints = ["right_glove", "right_elbow", "right_shoulder", "chest", "spine", "pelvis", *leg]
    assert [link["name"] for link in chain] == [f"red/{name}" for name in joints] + ["red", "ring"]

    for joint, world in worlds(daemon).items():
        assert_near(chain_product(daemon.ask("get", node=f"red/{joint}")["chain"]), world)


def test_a_node_on_a_glove_follows_it_and_shares_its_chain(show):
    daemon = show("[node torch]\nparent = red/left_wrist\nposition = 0.1 0 0" + SCENE % "left_heel")
    daemon.pose(BENT_KNEE, figure="red")
    expected = daemon.matrix("red/left_glove") @ move(0.1, 0, 0)
    chain = daemon.ask("get", node="torch")["chain"]
    assert_near(daemon.matrix("torch"), expected)
    assert_near(chain_product(chain), expected)
    assert chain[-3]["name"] == "red/left_heel"


def test_a_pose_of_the_root_moves_the_body_and_the_anchor_holds_there(show):
    daemon = show(SCENE % "left_heel" + PLACED)
    daemon.pose({"pelvis": {"position": [1, 2, 3], "deg": [0, 40, 10]}, **BENT_KNEE}, figure="red")
    assert_near(daemon.matrix("red/pelvis", "local"), move(1, 2, 3) @ euler([0, 40, 10]))

    heel = daemon.matrix("red/left_heel")
    daemon.pose({"left_hip": {"deg": [-50, 10, 0]}}, figure="red")
    assert_near(daemon.matrix("red/left_heel"), heel)


def test_the_anchor_holds_where_a_clip_left_it(show):
    daemon = show(SCENE % "left_heel" + PLACED)
    daemon.hold("red", 0.3, clip="jab")
    heel = daemon.matrix("red/left_heel")
    daemon.pose({"left_knee": {"deg": [80, 0, 0]}}, figure="red")
    assert_near(daemon.matrix("red/left_heel"), heel)


def test_moving_the_figure_carries_its_anchor_along(show):
    daemon = show(SCENE % "left_heel")
    daemon.pose(BENT_KNEE, figure="red")
    heel = daemon.matrix("red/left_heel")
    daemon.pose({"red": {"position": [2, 0, 0]}, "red/left_hip": {"deg": [-20, 0, 0]}})
    assert_near(daemon.matrix("red/left_heel"), move(2, 0, 0) @ heel)


@pytest.mark.parametrize("anchor", ["none", "left_heel", "auto"])
def test_reset_forgets_earlier_poses(show, anchor):
    daemon = show(SCENE % anchor + PLACED)
    daemon.pose(BENT_KNEE, figure="red")
    expected = worlds(daemon)
    daemon.pose({"pelvis": {"position": [1, 2, 3]}, "chest": {"deg": [9, 9, 9]}}, figure="red")
    daemon.pose(BENT_KNEE, figure="red", reset=True)
    for joint, world in worlds(daemon).items():
        assert_near(world, expected[joint])


@pytest.mark.parametrize("planted, lifted", [("left", "right"), ("right", "left")])
def test_auto_plants_the_lower_foot_and_leaves_the_pelvis_to_the_pose(show, planted, lifted):
    daemon = show(SCENE % "auto")
    before = daemon.positions("red")
    daemon.pose({"pelvis": {"deg": [0, 20, 0]},
                 f"{planted}_hip": {"deg": [-30, 0, 0]}, f"{planted}_knee": {"deg": [50, 0, 0]},
                 f"{lifted}_hip": {"deg": [-80, 0, 0]}, f"{lifted}_knee": {"deg": [90, 0, 0]}},
                figure="red")
    after = daemon.positions("red")
    assert_near(after[f"{planted}_heel"], before[f"{planted}_heel"])
    assert after[f"{lifted}_heel"][1] > before[f"{lifted}_heel"][1] + 0.1
    assert_near(daemon.matrix("red/pelvis")[:3, :3], turn("y", 20)[:3, :3])


@pytest.mark.parametrize("anchor", ["none", "left_heel", "auto"])
def test_world_rotations_are_met_whatever_the_anchor(show, anchor):
    daemon = show(SCENE % anchor + PLACED)
    wanted = {"left_elbow": [10, 20, 30], "chest": [0, 50, 5], "left_knee": [25, 70, 0]}
    daemon.pose({joint: {"deg": deg} for joint, deg in wanted.items()}, figure="red", space="world")
    for joint, deg in wanted.items():
        assert_near(daemon.matrix(f"red/{joint}")[:3, :3], euler(deg)[:3, :3])


def test_a_world_position_is_met_while_the_anchor_moves_the_body(show):
    daemon = show(SCENE % "left_heel" + "[node torch]\nparent = red/left_glove")
    heel = daemon.position("red/left_heel")
    daemon.pose({"red/left_knee": {"deg": [30, 0, 0]}, "red/right_glove": {"position": [0, 1, 0]},
                 "torch": {"position": [1, 2, 3]}}, space="world")
    assert_near(daemon.position("red/left_heel"), heel)
    assert_near(daemon.position("red/right_glove"), [0, 1, 0])
    assert_near(daemon.position("torch"), [1, 2, 3])


def test_a_figure_costs_a_draw_call_or_two(show):
    calls = []
    for count in 1, 5:
        daemon = show("".join(f"[figure f{i}]\nposition = {2 * i} 0 0\n" for i in range(count)))
        daemon.picture()
        calls.append(daemon.ask("status")["draw_calls"])
    assert 1 <= calls[0] <= 2 and 4 <= calls[1] - calls[0] <= 8


def test_the_picture_shows_the_glove_where_get_says(show):
    daemon = show("[figure red]\nlit = false\ncolor = #ff0000\nanchor = left_heel")
    daemon.pose({"left_shoulder": {"deg": [0, 0, -50]}, "left_hip": {"deg": [0, 0, 10]}},
                figure="red")
    daemon.set("node knuckle", parent="red/left_glove", position=[0.08, 0, 0])
    daemon.set("render", background="#000000")
    x, y = np.int_(daemon.ask("get", node="knuckle")["pixel"])
    red, green, blue = daemon.picture()[y, x]
    assert red > 128 and red > 2 * max(green, blue)
