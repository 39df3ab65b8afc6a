"""Retargeted feet stay where they are while the performer's are planted."""

import numpy as np
import pytest

from captures import Capture
from gait import FLAT, LIFT, PIVOT, SECONDS, body_text, foot_angles, phase_of, walk_text, walker
from geometry import assert_near, degrees_between
from mocap import SIDES, limb_directions
from rigs import FRAME_TIME
from scenes import section
from virtual import Outcome, looks

BODIES = {
    "short legs": {"knee": 0.55, "ankle": 0.55, "toe": (1, 1.5, 1)},
    "wide hips": {"hip": (2.2, 1, 1)},
    "long feet": {"toe": (1, 1, 1.8)},
    "long shins": {"knee": 0.7, "ankle": 1.35},
    "long thighs": {"knee": 1.3, "ankle": 0.7},
}
TIMES = np.arange(round(SECONDS * 60)) / 60


def play(folder, model, clip, script):
    config = folder / "scene.ini"
    config.write_text(section("figure red", model=model) + section("clip take", file=clip))
    return Outcome(config, script)


def start(**arguments):
    return {"at": 0, "cmd": "play", "figure": "red", "clip": "take", "fade": 0, **arguments}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gait")
    (folder / "walk.bvh").write_text(walk_text())
    (folder / "treadmill.bvh").write_text(walk_text(travels=False))
    for name, factors in BODIES.items():
        (folder / f"{name}.bvh").write_text(body_text(**factors))
    return folder


@pytest.fixture(scope="module")
def performer():
    poses = [walker(time) for time in TIMES]
    return {name: np.array([pose[name][:3, 3] for pose in poses]) for name in poses[0]}


@pytest.fixture(scope="module", params=BODIES)
def figure(folder, request):
    return play(folder, f"{request.param}.bvh", "walk.bvh", [start(), *looks(TIMES)])


def stances(side, first, last):
    """For each step, the looks between two phases of it."""
    steps, phases = phase_of(side, TIMES)
    within = (first <= phases) & (phases <= last)
    return [within & (steps == step) for step in np.unique(steps[within])]


def spread(points):
    return np.linalg.norm(points[:, None] - points, axis=-1).max()


def test_the_ball_stays_through_a_pivot_and_the_roll_off(figure):
    for side in SIDES:
        for stance in stances(side, FLAT, LIFT):
            assert spread(figure[f"{side}_toe"][stance][:, ::2]) < 0.005


def test_the_heel_stays_from_its_strike_until_the_pivot(figure):
    for side in SIDES:
        ankle = figure[f"{side}_ankle"]
        height = ankle[stances(side, FLAT, PIVOT)[0], 1].mean()
        strike = np.radians(foot_angles(phase_of(side, TIMES)[1], 1)[0])
        heel = ankle + np.outer(height * np.sin(strike), [0, 0, 1])
        for stance in stances(side, 0, PIVOT):
            assert spread(heel[stance][:, ::2]) < 0.01


def test_a_planted_foot_keeps_its_height_while_the_other_lands_and_lifts(figure):
    heights = np.concatenate([figure[f"{side}_toe"][stance, 1] for side in SIDES
                              for stance in stances(side, FLAT, LIFT)])
    assert np.ptp(heights) < 0.01


def knee_bend(paths, side):
    hip, knee, ankle = (paths[f"{side}_{joint}"] for joint in ("hip", "knee", "ankle"))
    return degrees_between(knee - hip, ankle - knee)


def jolt(path):
    """The greatest change of velocity from one frame to the next."""
    return np.linalg.norm(np.diff(path, 2, axis=0).reshape(len(path) - 2, -1), axis=1).max()


def test_nothing_pops_and_no_knee_snaps_straight(figure, performer):
    for side in SIDES:
        bend, performed = knee_bend(figure, side), knee_bend(performer, side)
        assert (bend > 0.65 * performed).all()
        assert jolt(bend) < 6
        assert jolt(figure[f"{side}_ankle"]) < 0.015
    assert jolt(figure["pelvis"]) < 0.01


def test_a_moment_is_the_same_however_it_is_reached(folder):
    times = TIMES[5::20]
    script = [start(), *looks(times), start(at=5, time=SECONDS, speed=-1),
              *looks(5 + SECONDS - times), start(at=10, time=times[4], speed=0), *looks([10])]
    poses = play(folder, "wide hips.bvh", "walk.bvh", script).all()
    forwards = poses[:len(times)]
    assert_near(poses[len(times):], [*forwards[::-1], forwards[4]], 1e-4)


def test_a_walk_on_the_spot_keeps_the_performers_angles(folder):
    times = np.arange(32) * FRAME_TIME
    figure = play(folder, "long shins.bvh", "treadmill.bvh", [start(), *looks(times)])
    wanted = [{name: world[:3, 3] for name, world in walker(time).items()} for time in times]
    shown = [figure.pose(look) for look in range(len(times))]
    legs = [(f"{side}_{top}", f"{side}_{end}") for side in SIDES
            for top, end in (("hip", "knee"), ("knee", "ankle"))]
    assert degrees_between(limb_directions(shown, legs), limb_directions(wanted, legs)).max() < 0.1


def test_the_boxers_own_clips_are_pinned_on_another_body(perform, folder):
    script = [start(clip="duck"), *looks(TIMES[:120])]
    for figure in perform(script), perform(script, model=folder / "long shins.bvh"):
        assert max(spread(figure[f"{side}_toe"]) for side in SIDES) < 0.005


@pytest.mark.parametrize("model", ["gltf/VALID/Black_M_1_Casual.glb", "gltf/vrm/cryptovoxels.vrm"])
def test_a_real_walk_is_pinned_on_real_bodies(corpus, tmp_path, model):
    capture = Capture(corpus, "cmu_12_01_walk")
    frames = np.arange(capture.first_frame, len(capture.bvh.rows), 6)
    poses = [capture.points(frame) for frame in frames]
    shin = np.linalg.norm(poses[0]["left_knee"] - poses[0]["left_ankle"])
    figure = play(tmp_path, corpus / model, capture.path,
                  [start(time=0), *looks(frames * capture.bvh.frame_time)])

    slides = []
    for toe in "left_toe", "right_toe":
        steps = np.linalg.norm(np.diff([pose[toe] for pose in poses], axis=0), axis=1)
        edges = np.flatnonzero(np.diff(np.r_[0, steps < 0.015 * shin, 0])).reshape(-1, 2)
        slides += [spread(figure[toe][a:b + 1, ::2]) for a, b in edges if b - a > 3]
    print(f"\na planted toe slides by at most {1000 * max(slides):.0f} mm")
    assert len(slides) >= 5 and max(slides) < 0.01
