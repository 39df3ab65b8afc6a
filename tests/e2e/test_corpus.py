"""Real motion captures. RINGSIDE_CORPUS names the folder that holds them, under bvh/."""

import json

import numpy as np
import pytest

from captures import FILES, Capture
from geometry import degrees_between
from mocap import (ARM_BONES, BOXER, SIDES, boxer_points, limb_directions, sole_height,
                   worst_limb_angle)


def on_boxer(show, capture):
    """His gloves may enter his body, so that his limbs can be compared with the performer's."""
    daemon = show(f"{BOXER}[clip take]\nfile = {capture.path}")
    daemon.set("figure red", self_contact="off")
    return daemon


def hold(daemon, capture, frame):
    daemon.hold("red", frame * capture.bvh.frame_time, clip="take")
    return daemon


@pytest.fixture(scope="module", params=FILES)
def capture(corpus, request):
    return Capture(corpus, request.param)


def test_every_capture_in_the_corpus_is_tested(corpus):
    assert {path.stem for path in corpus.glob("bvh/*.bvh")} == set(FILES)


def test_its_own_skeleton_matches_the_reference_values(show, capture, record_property):
    daemon = show(f"[figure it]\nmodel = {capture.path}\nscale = 1\nup = y")
    errors = []
    for sample in json.loads(capture.path.with_suffix(".bvh.expected.json").read_text())["samples"]:
        daemon.hold("it", sample["time"], clip=sample["clip"])
        positions, expected = daemon.positions("it"), sample["world"]
        size = np.ptp(list(expected.values()), axis=0).max()
        errors += [np.linalg.norm(positions[name] - expected[name]) / size for name in expected]
    record_property("worst share of its size", float(max(errors)))
    assert max(errors) < 0.001


def test_the_boxers_limbs_point_as_the_performers_do(show, capture, record_property):
    daemon, frames = on_boxer(show, capture), capture.frames(100)
    shown = [boxer_points(hold(daemon, capture, frame)) for frame in frames]
    wanted = [capture.points(frame) for frame in frames]
    arms, angle = worst_limb_angle(shown, wanted, ARM_BONES), worst_limb_angle(shown, wanted)
    record_property("worst degrees", float(angle))

    # Pinning may shorten a straight leg by 2 cm, which turns each of its bones by 12 degrees.
    assert arms < 5 and angle < 15


def shin_length(pose):
    return np.linalg.norm(pose["left_knee"] - pose["left_ankle"])


def performers_clearance(poses):
    """How far the feet are above their usual lowest, in lengths of a shin."""
    heights = np.array([[min(pose[f"{side}_{part}"][1] for side in SIDES)
                         for part in ("ankle", "toe")] for pose in poses])
    return (heights - np.percentile(heights, 10, axis=0)).min(axis=1) / shin_length(poses[0])


def stands_still(capture, frame):
    """Whether both ankles keep within 1% of a shin for a tenth of a second each way."""
    reach = round(0.1 / capture.bvh.frame_time)
    if not capture.first_frame + reach <= frame < len(capture.bvh.rows) - reach:
        return False
    poses = [capture.points(frame + step) for step in (-reach, 0, reach)]
    ankles = [[pose[f"{side}_ankle"] for side in SIDES] for pose in poses]
    return np.ptp(ankles, axis=0).max() < 0.01 * shin_length(poses[0])


def test_his_soles_are_on_the_canvas_when_the_performers_are(show, capture, record_property):
    daemon, frames = on_boxer(show, capture), capture.frames(30)
    planted = performers_clearance([capture.points(frame) for frame in frames]) < 0.04
    planted |= [stands_still(capture, frame) for frame in frames]
    soles = np.array([sole_height(hold(daemon, capture, frame)) for frame in frames])
    record_property("lowest, highest planted, highest",
                    np.array([soles.min(), soles[planted].max(), soles.max()]).tolist())
    assert soles.min() > -0.01 and soles[planted].max() < 0.01


def test_ringctl_play_opens_on_the_first_real_frame(show, capture):
    daemon = show("[figure red]\nself_contact = off")
    daemon.ctl("play", "red", capture.path)
    poses = [boxer_points(daemon)], [capture.points(capture.first_frame)]
    assert worst_limb_angle(*poses, ARM_BONES) < 0.5 and worst_limb_angle(*poses) < 5


def test_the_calibration_pose_is_not_shown_even_at_time_0(show, corpus):
    capture = Capture(corpus, "13_17")
    t_pose, opening = capture.points(0), capture.points(1)
    assert degrees_between(limb_directions([t_pose]), limb_directions([opening])).max() > 45
    daemon = hold(on_boxer(show, capture), capture, 0)
    assert worst_limb_angle([boxer_points(daemon)], [opening]) < 1
