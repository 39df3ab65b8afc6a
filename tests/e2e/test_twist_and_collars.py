"""The joints that a source does not drive: twist bones, and collar bones."""

import numpy as np
import pytest

from geometry import assert_near, degrees_between, turn
from performer import person, world_landmarks
from rigs import Export, body_pose
from scenes import section
from tube_body import SHOULDER_HEIGHT, TubeBody

every_twist = pytest.mark.parametrize("twist, second", [("chain", ".001"), ("leaf", "_b")])


def play(daemon, turns):
    """The pose is held for long enough that its feet are pinned, which also turns the legs."""
    export = Export()
    export.frames = [body_pose(turns)] * 6
    daemon.hold("red", 0, payload=export.text().encode(), fade=0)


def turned(daemon, body, joint):
    """The joint's rotation from the T-pose."""
    return (daemon.matrix(f"red/{joint}") @ np.linalg.inv(body.worlds[joint]))[:3, :3]


def roll(daemon, body, joint, axis):
    """Its degrees about the axis, by where it has turned +Z."""
    x, y, z = turned(daemon, body, joint)[:, 2]
    return np.degrees(np.arctan2(-y if axis == "x" else x, z))


# The sleeves' middles are at a quarter and at three quarters of each bone. The one at the elbow or
# the knee is the hinge's, so the other lies two thirds of the way from it to the bone's far end.
@every_twist
@pytest.mark.parametrize("place, axis, bone, end, rolls", [
    ("left_wrist", "x", "LeftForeArm", "LeftHand", (0, 60)),
    ("right_elbow", "x", "RightForeArm", "RightHand", (0, 60)),
    ("left_shoulder", "x", "LeftArm", "LeftHand", (30, 90)),
    ("right_hip", "y", "RightUpLeg", "RightFoot", (30, 90)),
    ("left_ankle", "y", "LeftLeg", "LeftFoot", (0, 60)),
])
def test_a_quarter_turn_is_spread_along_the_bone(show, tmp_path, twist, second, place, axis, bone,
                                                 end, rolls):
    body = TubeBody(twist=twist)
    daemon = show(section("figure red", model=body.save(tmp_path / "body.glb")))
    play(daemon, {place: turn(axis, 90)})

    assert_near([roll(daemon, body, joint, axis) for joint in (bone, bone + second)], rolls, 2)
    assert_near(turned(daemon, body, f"{bone}_pad"), turned(daemon, body, bone), 1e-4)
    assert_near(turned(daemon, body, end), turn(axis, 90)[:3, :3], 1e-3)
    assert_near(daemon.position(f"red/{end}") - daemon.position("red/Hips"),
                body.worlds[end][:3, 3] - body.worlds["Hips"][:3, 3], 1e-4)


@every_twist
def test_a_retarget_request_rolls_them_and_a_pose_does_not(show, tmp_path, twist, second):
    body = TubeBody(twist=twist)
    daemon = show(section("figure red", model=body.save(tmp_path / "body.glb")))
    hand = {"leftHand": {"deg": [90, 0, 0]}}

    daemon.pose(hand, figure="red")
    assert_near(roll(daemon, body, f"LeftForeArm{second}", "x"), 0, 0.01)
    daemon.ask("retarget", figure="red", bones=hand)
    assert_near(roll(daemon, body, f"LeftForeArm{second}", "x"), 60, 2)


def collar(daemon, side):
    """Its degrees upwards and forwards."""
    x, y, z = daemon.position(f"red/{side}Arm") - daemon.position(f"red/{side}Shoulder")
    return np.degrees([np.arctan2(y, np.hypot(x, z)), np.arctan2(z, abs(x))])


@pytest.mark.parametrize("source", ["clip", "landmarks"])
def test_collar_bones_rise_and_come_forward_with_their_arms(show, tmp_path, source):
    daemon = show(section("figure red", model=TubeBody().save(tmp_path / "body.glb"),
                          self_contact="off"))
    if source == "clip":
        play(daemon, {"left_shoulder": turn("z", 90), "right_shoulder": turn("y", 90)})
    else:
        points = person(left_shoulder=(0, 1, 0), left_elbow=(0, 1, 0), right_shoulder=(0, 0, 1),
                        right_elbow=(0, 0, 1))
        daemon.ask("landmarks", figure="red", layout="mediapipe33",
                   points=world_landmarks(points).tolist())

    assert_near(collar(daemon, "Left"), (30, 0), 5)
    assert_near(collar(daemon, "Right"), (0, 15), 5)
    assert daemon.position("red/LeftArm")[1] > SHOULDER_HEIGHT + 0.06
    for side, wanted in ("Left", (0, 1, 0)), ("Right", (0, 0, 1)):
        arm = daemon.position(f"red/{side}Hand") - daemon.position(f"red/{side}Arm")
        assert degrees_between(arm, np.array(wanted)) < 0.01


def test_a_clip_that_moves_its_collar_bones_keeps_them(show, tmp_path):
    daemon = show(section("figure red", model=TubeBody().save(tmp_path / "body.glb")))
    play(daemon, {"left_collar": turn("z", 8), "left_shoulder": turn("z", 60),
                  "right_shoulder": turn("z", -60)})
    assert_near([collar(daemon, "Left"), collar(daemon, "Right")], [(8, 0), (0, 0)], 0.01)
