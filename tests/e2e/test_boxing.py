"""The default scene: what it holds, how it looks, and that the sparring is physically sound."""

import itertools

import numpy as np
import pytest

from geometry import apply, assert_near, degrees_between
from harness import Daemon

CLIPS = ["guard", "footwork", "jab", "cross", "hook", "slip", "block", "duck"]


@pytest.fixture(scope="module")
def bout():
    with Daemon("boxing", "display.refresh=1", size="32x18") as daemon:
        daemon.ask("clock", speed=0)
        yield daemon


def track(daemon, clip, step=1 / 30):
    """Each joint of red through a clip, as arrays of world positions."""
    duration = daemon.hold("red", 0, clip=clip)["duration"]
    frames = []
    for seconds in np.linspace(0, duration, round(duration / step) + 1):
        daemon.hold("red", seconds, clip=clip)
        frames.append(daemon.positions("red"))
    return {joint: np.array([frame[joint] for frame in frames]) for joint in frames[0]}


def elbow_bend(joints, side):
    shoulder, elbow, glove = (joints[f"{side}_{part}"] for part in ("shoulder", "elbow", "glove"))
    return degrees_between(elbow - shoulder, glove - elbow)


def test_the_boxer_has_his_clips(bout):
    assert bout.ask("list", figure="red")["clips"] == CLIPS


@pytest.mark.parametrize("clip", CLIPS)
def test_a_clip_joins_any_other_and_keeps_a_foot_planted(bout, clip):
    joints = track(bout, clip)
    bout.hold("red", 0, clip="guard")
    for joint, position in bout.positions("red").items():
        assert_near(joints[joint][[0, -1]], [position, position], 1e-3)

    toes = np.stack([joints["left_toe"], joints["right_toe"]])
    assert toes[..., 1].min() > 0.019
    assert toes[..., 1].min(axis=0).max() < 0.023

    down = toes[..., 1] < 0.0201
    travel = np.linalg.norm(np.diff(toes, axis=1), axis=-1)
    assert travel[down[:, 1:] & down[:, :-1]].max() < 0.001


@pytest.mark.parametrize("clip, side, least, most", [
    ("jab", "left", 0, 25), ("cross", "right", 0, 25), ("hook", "left", 60, 100)])
def test_a_punch_lands_at_head_height_with_the_right_arm_bend(bout, clip, side, least, most):
    joints = track(bout, clip)
    glove = joints[f"{side}_glove"]
    landing = glove[:, 0].argmax()

    assert glove[landing, 0] > glove[0, 0] + 0.3
    assert 1.35 < glove[landing, 1] < 1.65
    assert least <= elbow_bend(joints, side)[landing] <= most


@pytest.mark.parametrize("clip, axis", [("slip", 2), ("duck", 1)])
def test_a_defence_takes_the_head_off_the_line(bout, clip, axis):
    head = track(bout, clip)["head"][:, axis]
    assert np.abs(head - head[0]).max() > 0.2


def solid_parts(daemon, figure):
    """Balls that fit inside his gloves and head."""
    return [(apply(daemon.matrix(f"{figure}/{joint}"), centre), radius)
            for joint, centre, radius in [("left_glove", [0.11, 0, 0], 0.06),
                                          ("right_glove", [-0.11, 0, 0], 0.06),
                                          ("head", [0, 0.08, 0.01], 0.08)]]


@pytest.mark.parametrize("attack, defence", [("jab", "block"), ("cross", "slip"), ("hook", "duck")])
def test_an_exchange_comes_close_and_nothing_passes_through_anything(bout, attack, defence):
    gaps = []
    for seconds in np.arange(0.4, 1.5, 0.02):
        bout.hold("red", seconds, clip=attack)
        bout.hold("blue", seconds, clip=defence)
        pairs = itertools.product(solid_parts(bout, "red"), solid_parts(bout, "blue"))
        gaps += [np.linalg.norm(a - b) - a_radius - b_radius
                 for (a, a_radius), (b, b_radius) in pairs]
    assert 0 < min(gaps) < 0.08


def test_the_picture_shows_both_boxers_and_their_shadows(start):
    daemon = start("include = boxing", "display.refresh=0", size="320x180")
    daemon.ask("clock", speed=0)
    for figure in "red", "blue":
        daemon.hold(figure, 0, clip="guard")
    shaded = daemon.picture()

    for figure, channel in ("red", 0), ("blue", 2):
        x, y = np.int_(daemon.ask("get", node=f"{figure}/right_hip")["pixel"])
        trunks = shaded[y - 3:y + 4, x - 3:x + 4].mean(axis=(0, 1))
        assert trunks[channel] > 1.8 * np.delete(trunks, channel).max()

    daemon.set("render", shadows="off")
    darkened = (daemon.picture() - shaded).sum(axis=2) > 60
    for figure in "red", "blue":
        x, y = np.int_(daemon.ask("get", node=figure)["pixel"])
        assert darkened[y - 15:y + 5, x - 20:x + 20].mean() > 0.15
