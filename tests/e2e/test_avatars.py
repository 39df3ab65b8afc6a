"""Any motion on any humanoid, with the corpus's real characters."""

import numpy as np
import pytest

from captures import Capture
from geometry import degrees_between, unit
from mocap import ARM_BONES, LIMB_BONES, SIDES, boxer_points, limb_directions, worst_limb_angle
from scenes import section

MANNEQUIN = "gltf/Quaternius/AnimationLibrary_Godot_Standard.gltf"
CESIUM_MAP = ("left_wrist=Skeleton_arm_joint_L__2_, right_wrist=Skeleton_arm_joint_R__3_, "
              "left_ankle=leg_joint_L_3, right_ankle=leg_joint_R_3")
AVATARS = {
    "VALID": ("gltf/VALID/Black_M_1_Casual.glb", "auto"),
    "mannequin": (MANNEQUIN, "auto"),
    "cryptovoxels": ("gltf/vrm/cryptovoxels.vrm", "auto"),
    "CesiumMan": ("gltf/CesiumMan/CesiumMan.glb", CESIUM_MAP),
}
LIMB_JOINTS = sorted({joint for bone in LIMB_BONES for joint in bone})


def worlds(daemon):
    return {joint: daemon.matrix(f"it/{joint}") for joint in LIMB_JOINTS}


def points(pose):
    return {joint: world[:3, 3] for joint, world in pose.items()}


def hinge_axis(pose, rest, top, middle, end):
    """The axis that a limb is bent about, where the upper bone would have it in `rest`."""
    at = points(pose)
    axis = np.cross(unit(at[middle] - at[top]), unit(at[end] - at[middle]))
    return rest[top][:3, :3] @ np.linalg.solve(pose[top][:3, :3], axis)


def twist(pose, rest, upper, lower):
    """Degrees that a joint is wrung against its parent, about the bone between them."""
    turn = np.linalg.solve(pose[upper][:3, :3] @ np.linalg.inv(rest[upper][:3, :3]),
                           pose[lower][:3, :3] @ np.linalg.inv(rest[lower][:3, :3]))
    sines = np.array([turn[2, 1] - turn[1, 2], turn[0, 2] - turn[2, 0], turn[1, 0] - turn[0, 1]])
    bone = unit(rest[lower][:3, 3] - rest[upper][:3, 3])
    return abs(np.degrees(2 * np.arctan2(sines @ bone, 1 + np.trace(turn))))


@pytest.mark.parametrize("avatar", AVATARS)
def test_a_boxing_capture_plays_on_it(show, corpus, avatar, record_property):
    capture, (model, humanoid) = Capture(corpus, "13_17"), AVATARS[avatar]
    daemon = show(section("figure it", model=corpus / model, humanoid=humanoid, self_contact="off")
                  + section("clip take", file=capture.path))
    daemon.ask("pose", figure="it", reset=True, joints={"pelvis": {"deg": [0, 0, 0]}})
    rest, frames, poses, soles = worlds(daemon), capture.frames(60), [], []
    for frame in frames:
        daemon.hold("it", frame * capture.bvh.frame_time, clip="take")
        poses.append(worlds(daemon))
        soles.append(daemon.ask("get", node="it")["bounds"]["min"][1])

    shown, wanted = [*map(points, poses)], [*map(capture.points, frames)]
    angle = worst_limb_angle(shown, wanted, ARM_BONES)
    assert worst_limb_angle(shown, wanted) < 20  # Legs bend to keep their feet planted.
    wrung = max(twist(pose, rest, *bone) for pose in poses for bone in LIMB_BONES)
    record_property("limb degrees, twist, lowest sole", [*map(float, (angle, wrung, min(soles)))])
    assert angle < 5 and wrung < 60
    assert -0.02 < min(soles) and np.median(soles) < 0.01

    # From the T-pose, elbows bend forwards and knees backwards.
    for side, sign in zip(SIDES, (1, -1)):
        for limb, wanted in ("shoulder elbow wrist", (0, -sign, 0)), ("hip knee ankle", (1, 0, 0)):
            axes = [hinge_axis(pose, rest, *(f"{side}_{joint}" for joint in limb.split()))
                    for pose in poses]
            assert degrees_between(unit(np.mean(axes, axis=0)), np.array(wanted)) < 35


def test_the_mannequins_jab_plays_on_the_boxer(show, corpus):
    daemon = show(section("figure red", self_contact="off")
                  + section("figure it", model=corpus / MANNEQUIN))
    reaches = []
    for seconds in np.linspace(0, 0.8, 17):
        for figure in "red", "it":
            daemon.hold(figure, seconds, clip="Punch_Jab")
        boxer = boxer_points(daemon)
        assert degrees_between(limb_directions([boxer]),
                               limb_directions([points(worlds(daemon))])).max() < 0.5
        assert abs(daemon.ask("get", node="red")["bounds"]["min"][1]) < 0.02
        reaches.append(boxer["left_wrist"][2] - boxer["left_shoulder"][2])
    assert max(reaches) > 0.45 and reaches[0] < 0.35


def test_a_fist_is_carried_over_to_another_hand(show, corpus):
    daemon = show(section("figure it", model=corpus / AVATARS["VALID"][0])
                  + section("clip Punch_Jab", file=corpus / MANNEQUIN))

    def finger_to_wrist():
        return np.linalg.norm(daemon.position("it/leftMiddleDistal")
                              - daemon.position("it/left_wrist"))

    flat = finger_to_wrist()
    daemon.hold("it", 0.3, clip="Punch_Jab")
    assert finger_to_wrist() < 0.7 * flat
