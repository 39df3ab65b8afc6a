"""Motion captures from many exporters, on the boxer and on their own skeletons."""

import numpy as np
import pytest

from geometry import assert_near, degrees_between, move, turn, unit
from mocap import BOXER, LIMB_BONES, SIDES, boxer_points, limb_directions, sole_height
from rigs import (FRAME_TIME, FRAMES, JUMP_FRAME, JUMP_HEIGHT, RIGS, Export, performance,
                  performed_points)

ALL_ORDERS = "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"
HABITS = [
    *({"rig": rig} for rig in RIGS if rig != "biped"),
    {"rig": "biped", "z_up": True, "unit": 0.0254, "positions": "replace"},
    {"unit": 1}, {"unit": 0.001}, {"z_up": True}, {"floor": 2}, {"floor": -0.3},
    {"heading": 180}, {"heading": 55, "z_up": True},
    {"rest": "a"}, {"rest": "a", "rig": "unreal", "z_up": True},
    {"rest": "folded"}, {"rest": "folded", "z_up": True}, {"rest": "folded", "calibration": 1},
    {"orders": ALL_ORDERS},
    {"positions": "replace"}, {"positions": "add"}, {"positions": "root add"},
    {"positions": "add", "rig": "character creator", "z_up": True},
    {"calibration": 1}, {"calibration": 40, "rig": "asf", "rest": "splayed"},
]
every_habit = pytest.mark.parametrize(
    "habits", HABITS, ids=lambda habits: " ".join(f"{k}={v}" for k, v in habits.items()))


def leg_length(points):
    return sum(np.linalg.norm(points[end] - points[top]) for top, end in LIMB_BONES[2:4])


def hips(points):
    return (points["left_hip"] + points["right_hip"]) / 2


def assert_performs(points, frame):
    """The performance opens facing +Z at the origin, as a fitted clip does."""
    wanted = performed_points(frame)
    assert degrees_between(limb_directions([points]), limb_directions([wanted])).max() < 0.1
    scale = leg_length(points) / leg_length(wanted)
    assert_near(hips(points)[::2], scale * hips(wanted)[::2], 0.01)


@every_habit
def test_the_boxer_performs_it_with_his_feet_on_the_floor(show, habits):
    daemon, clip = show(BOXER), Export(**habits).text().encode()
    daemon.ask("play", figure="red", payload=clip)
    assert_performs(boxer_points(daemon), 0)

    for frame in 7, JUMP_FRAME, FRAMES - 1:
        daemon.hold("red", (habits.get("calibration", 0) + frame) * FRAME_TIME, payload=clip)
        points = boxer_points(daemon)
        assert_performs(points, frame)
        for joint in "chest", "neck", "head", "left_ankle":
            assert_near(daemon.matrix(f"red/{joint}")[:3, :3], performance(frame)[joint][:3, :3],
                        0.01)
        jump = JUMP_HEIGHT * leg_length(points) / leg_length(performed_points(frame))
        assert_near(sole_height(daemon), jump * (frame == JUMP_FRAME), 0.01)


def test_he_stands_on_the_canvas_wherever_an_uneven_floor_was_and_still_jumps(show):
    export, leap = Export(), [0.3 - 4.9 * (step * FRAME_TIME) ** 2 for step in range(-4, 5)]
    heights = [0.12] * 10 + [0] * 10 + leap + [0] * 10
    export.frames = [{name: move(0, height, 0) @ world for name, world in performance(0).items()}
                     for height in heights]
    daemon = show(BOXER)
    for frame in 0, 4, 15, 38:
        daemon.hold("red", frame * FRAME_TIME, payload=export.text().encode())
        assert_near(sole_height(daemon), 0, 0.01)
    daemon.hold("red", 24 * FRAME_TIME, payload=export.text().encode())
    assert sole_height(daemon) > 0.25


def shown_heights(show, levels, frames_each):
    """The boxer's, above where he stands on the floor, as the performer stands on each level."""
    export, pose = Export(), performance(0)
    export.frames = [{name: move(0, level, 0) @ world for name, world in pose.items()}
                     for level in levels for _ in range(frames_each)]
    daemon, clip, heights = show(BOXER), export.text().encode(), []
    daemon.ask("play", figure="red", payload=Export().text().encode(), speed=0, fade=0)
    standing = boxer_points(daemon)
    for index in range(len(levels)):
        daemon.hold("red", (index + 0.5) * frames_each * FRAME_TIME, payload=clip)
        heights.append(boxer_points(daemon)["pelvis"][1] - standing["pelvis"][1])
    return np.array(heights) * leg_length(performed_points(0)) / leg_length(standing)


@pytest.mark.parametrize("levels, wanted", [
    ([0, 0.17, 0.34, 0.51], [0, 0.17, 0.34, 0.51]), ([0.4, 0.2, 0], [0.4, 0.2, 0]),
    ([0, 0.08, 0.16, 0.24, 0.32], [0, 0.08, 0.16, 0.24, 0.32]),
    ([0.03, 0, 0.3, 0.02, 0.04], [0, 0, 0.3, 0, 0]), (np.arange(16) * 0.015, [0] * 16),
], ids=["stairs", "down", "slope", "box on an uneven floor", "slow drift"])
def test_he_climbs_what_the_performer_did_but_not_drift(show, levels, wanted):
    assert_near(shown_heights(show, levels, round(0.8 / FRAME_TIME)), wanted, 0.01)


def show_skeleton(show, tmp_path, export, keys=""):
    (tmp_path / "body.bvh").write_text(export.text())
    return show(f"[figure it]\nmodel = {tmp_path}/body.bvh\n{keys}")


@every_habit
def test_its_own_skeleton_plays_it_exactly(show, tmp_path, habits):
    export = Export(**habits)
    daemon = show_skeleton(show, tmp_path, export, "scale = 1\nup = y")
    for frame in 0, len(export.frames) - 1:
        daemon.hold("it", frame * FRAME_TIME, clip=0)
        positions = daemon.positions("it")
        for joint, expected in export.file_positions(frame).items():
            assert_near(positions[joint] * export.unit, expected * export.unit, 1e-4)


HUMAN_NAMES = ["neck", "head", *(f"{side}_{joint}" for side in SIDES for joint in
                                 ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"))]


def human_points(daemon):
    return {name: daemon.position(f"it/{name}") for name in HUMAN_NAMES}


@every_habit
def test_left_to_itself_it_is_upright_human_sized_and_on_the_floor(show, tmp_path, habits):
    daemon = show_skeleton(show, tmp_path, Export(**habits))
    daemon.ask("play", figure="it", clip="body")
    points = human_points(daemon)
    assert 1.45 < points["head"][1] < 1.7 and 0 <= points["left_toe"][1] < 0.06
    assert_near(hips(points)[::2], 0, 0.01)


@pytest.mark.parametrize("rig", RIGS)
def test_the_humanoid_names_find_the_joint_at_that_place(show, tmp_path, rig):
    export = Export(rig)
    daemon = show_skeleton(show, tmp_path, export)
    top = "upperChest" if "upperChest" in daemon.ask("list", figure="it")["humanoid"] else "chest"
    for name, place in (top, "chest"), *zip(HUMAN_NAMES, HUMAN_NAMES):
        joint = daemon.ask("get", node=f"it/{name}")["name"].removeprefix("it/")
        assert export.joints[joint][1] == place


@pytest.mark.parametrize("habits", [{}, {"rest": "a"}, {"rest": "a", "z_up": True},
                                    {"rest": "folded", "calibration": 1}], ids=str)
def test_one_message_poses_every_humanoid_like_the_boxer(show, tmp_path, habits):
    daemon = show_skeleton(show, tmp_path, Export(**habits), "[figure red]")
    joints = {"pelvis": {"deg": [0, 30, 0]}, "left_shoulder": {"deg": [10, -40, -60]},
              "left_elbow": {"deg": [0, -90, 0]}, "right_knee": {"deg": [50, 0, 0]}}
    for figure in "it", "red":
        daemon.pose(joints, figure=figure, reset=True)
    assert_near(limb_directions([human_points(daemon)]), limb_directions([boxer_points(daemon)]),
                1e-3)


def test_a_files_own_names_default_to_local_space(show, tmp_path):
    daemon = show_skeleton(show, tmp_path, Export(rest="a"))
    for name, expected in ("left_shoulder", 0), ("mixamorig:LeftArm", -45):
        daemon.pose({name: {"deg": [0, 0, 0]}}, figure="it")
        points = human_points(daemon)
        assert_near(unit(points["left_elbow"] - points["left_shoulder"]),
                    turn("z", expected)[:3, 0], 1e-4)


def test_a_fitted_clip_starts_at_the_figures_place_and_heading(show):
    daemon = show("[figure red]\nposition = 3 1 -2\ndeg = 0 90 0")
    daemon.hold("red", 12 * FRAME_TIME, payload=Export(heading=-120).text().encode())
    assert_performs({name: turn("y", -90)[:3, :3] @ (point - [3, 1, -2])
                     for name, point in boxer_points(daemon).items()}, 12)
