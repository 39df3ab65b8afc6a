"""Landmarks made from motion captures, whose truth is known, and those of real trackers.
Run it with -s to see the figures."""

import json
from functools import cache

import numpy as np
import pytest

from geometry import degrees_between
from mocap import LIMB_BONES, SIDES
from performer import (COCO_OF_MEDIAPIPE, at_times, in_picture, limb_errors, mediapipe_points,
                       one_euro, punch_lag, rms, world_landmarks)
from virtual import each_frame, feed, landmarks, looks

SKINNED = "gltf/VALID/Black_M_1_Casual.glb"
take_points = cache(mediapipe_points)


@pytest.fixture(params=["boxer", SKINNED])
def model(request, corpus):
    return request.param if request.param == "boxer" else corpus / request.param


def wrists(figure):
    hips = (figure["left_hip"] + figure["right_hip"]) / 2
    return np.stack([figure[f"{side}_wrist"] - hips for side in SIDES], axis=1)


@pytest.mark.parametrize("anchor", ["none", "auto"])
def test_clean_points_give_the_limbs_directions(perform, corpus, model, anchor):
    truth = take_points(corpus / "bvh/13_17.bvh")[::12]
    script = feed(world_landmarks(truth), 10) + each_frame(len(truth) / 10)[::6]
    errors = limb_errors(perform(script, model=model, anchor=anchor, smoothing="off"), truth)

    print(f"\nmean {errors.mean():.3f}, worst {errors.max():.2f} degrees")
    assert errors.mean() < (0.05 if anchor == "none" else 1)


def feed_wrists(perform, corpus, name, script, seconds, smoothing):
    return wrists(perform(script + each_frame(seconds), smoothing=smoothing, self_contact="off",
                          model=name if name == "boxer" else corpus / name))


TAKES = [("13_17", "boxer"), ("13_17", SKINNED), ("13_18", "boxer")]

# The ms by which the display's frames follow the samples; by which delivery varies; and whether
# the samples say when they were taken.
TIMINGS = [(0, 0, False), (4, 0, False), (8, 0, False), (12, 0, False), (0, 20, False),
           (0, 20, True)]


@pytest.mark.parametrize("take, name", TAKES)
def test_smoothing_beats_a_one_euro_filter_with_little_lag(perform, corpus, take, name):
    clean = world_landmarks(take_points(corpus / f"bvh/{take}.bvh"))
    random, figures = np.random.default_rng(1), []

    def play(script, smoothing):
        return feed_wrists(perform, corpus, name, script, len(clean) // 2 / 60, smoothing)

    truth = play(feed(clean[::2], 60), "off")
    for phase, spread, stamped in TIMINGS:
        taken = np.maximum(np.arange(len(clean) // 8) / 15 - phase / 1000, 0)
        noisy = at_times(clean, taken) + random.normal(0, 0.01, (len(taken), 33, 3))
        arrivals = taken + random.uniform(0, spread / 1000, len(taken)) * (taken > 0)
        shown, held = (
            play([landmarks(round(at, 6), points, time=time if stamped else None)
                  for at, time, points in zip(arrivals, taken, frames)], smoothing)
            for frames, smoothing in ((noisy, "auto"), (one_euro(noisy, 15), "off")))

        figures.append((rms(shown - truth) / rms(held - truth), punch_lag(shown, truth),
                        rms(np.diff(shown, 2, axis=0)) / rms(np.diff(truth, 2, axis=0))))
        print("\n{}: error {:.3f}, lag {} ms, acceleration {:.2f}".format(
            (phase, spread, stamped), *figures[-1]), end="")
    assert (np.array(figures) <= (0.85, 40, 3.5)).all()


@pytest.mark.parametrize("take, name", TAKES)
def test_smoothing_steadies_a_frozen_pose(perform, corpus, take, name):
    """Three times: a second of boxing, and then two in which it is frozen."""
    clean = world_landmarks(take_points(corpus / f"bvh/{take}.bvh"))
    frozen = clean[np.r_[tuple(np.minimum(np.arange(end - 120, end + 240, 8), end)
                               for end in (800, 1600, 2400))]]
    frozen += np.random.default_rng(1).normal(0, 0.01, frozen.shape)
    settled = np.arange(1, 540) % 180 > 120

    for phase in 0, 4, 8, 12:
        script = feed(frozen, 15, start=(1 / 60 - phase / 1000) % (1 / 60))
        smooth, raw = (
            rms(np.diff(feed_wrists(perform, corpus, name, script, 9, mode), axis=0)[settled])
            for mode in ("auto", "off"))
        print(f"\n{phase} ms: frozen step {smooth / raw:.3f}", end="")
        assert smooth / raw <= 0.2


def test_a_picture_of_boxing_matches_from_the_front_and_is_near_in_depth(perform, corpus):
    truth = take_points(corpus / "bvh/13_17.bvh")[::8]
    script = feed(in_picture(truth, middle=(640, 480))[:, COCO_OF_MEDIAPIPE], 15, "coco17")
    figure = perform(script + each_frame(len(truth) / 15)[::4], smoothing="off")
    front, whole = limb_errors(figure, truth, (1, 1, 0)), limb_errors(figure, truth)

    print(f"\nfrom the front {front.mean():.2f}, in depth too {whole.mean():.1f} degrees")
    assert front.mean() < 1
    assert whole.mean() < 20


def recording(corpus, name, rate=30):
    def read(path):
        return json.loads((corpus / "landmarks" / path).read_text())

    if name == "walk":
        return feed([read(f"openpose_27/{index:03}.json") for index in range(90)], rate, "body25")
    if name == "arms":
        return feed(read("tfjs/pose_1.json"), rate, "coco17")
    world, pixels = read("tfjs/pose_squats_3d.full.json"), read("tfjs/pose_squats.full.json")
    return [landmarks(round(index / rate, 6), pixels[index] if name == "flat squats" else points,
                      image_points=pixels[index] if name == "placed squats" else None)
            for index, points in enumerate(world)]


@pytest.mark.parametrize("name, rate, smoothing", [
    ("squats", 30, "off"), ("squats", 10, "auto"), ("placed squats", 15, "auto")])
def test_both_heels_stay_through_real_squats(perform, corpus, model, name, rate, smoothing):
    figure = perform(recording(corpus, name, rate) + each_frame(65 / rate), model=model,
                     anchor="auto", smoothing=smoothing)
    moved = max(np.linalg.norm(np.ptp(figure[f"{side}_ankle"][6:], axis=0)) for side in SIDES)

    print(f"\nheels move {1000 * moved:.2f} mm")
    assert moved < 0.002
    assert np.ptp(figure["pelvis"][:, 1]) > 0.3


@pytest.mark.parametrize("name, rate", [("placed squats", 15), ("flat squats", 15), ("arms", 30),
                                        ("walk", 30)])
def test_real_recordings_play_with_no_flip_and_no_jump(perform, corpus, name, rate):
    script = recording(corpus, name, rate)
    seconds = len(script) / rate
    figure = perform(script + each_frame(seconds) + [
        {"at": look["at"], "cmd": "get", "node": f"red/{joint}"}
        for joint, _ in LIMB_BONES for look in each_frame(seconds)], anchor="auto")
    axes = np.reshape([reply["world"] for reply in figure.replies if "world" in reply],
                      (-1, len(LIMB_BONES), 4, 4))[..., :3, :3]
    turned = degrees_between(axes[1:], axes[:-1]).max()
    moved = np.linalg.norm(np.diff(figure["pelvis"], axis=0), axis=-1).max()

    print(f"\nin one frame, a bone turns {turned:.0f} degrees and the pelvis moves {moved:.3f} m")
    assert turned < 50
    assert moved < 0.15  # in the squats, the hips move by 0.23 m from one sample to the next
    assert (figure["head"][:, 1] > figure["pelvis"][:, 1] + 0.35).all()
    assert np.minimum(figure["left_ankle"], figure["right_ankle"])[:, 1].max() < 0.1


def test_the_treadmill_walker_stays_within_20_cm_of_the_person(perform, corpus):
    """With no anchor, the figure goes where the picture has the person."""
    script = recording(corpus, "walk") + each_frame(3)
    planted, free = (perform(script, anchor=anchor) for anchor in ("auto", "none"))
    stray = abs(sum(planted[f"{side}_hip"] - free[f"{side}_hip"] for side in SIDES) / 2).max(axis=0)

    print(f"\nit strays {stray[0]:.3f} m sideways and {stray[2]:.3f} m in depth")
    assert stray[0] < 0.2 and stray[2] < 0.6


def test_posing_the_pelvis_frees_the_anchor_whatever_lies_above_it(perform, corpus):
    lift = {"at": 0, "cmd": "pose", "figure": "red", "space": "world",
            "joints": {"pelvis": {"position": [0, 2, 0]}}}
    figure = perform([lift, *looks([0])], model=corpus / SKINNED, anchor="left_ankle")
    assert figure["left_ankle"][0, 1] > 1
