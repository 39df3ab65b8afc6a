"""`landmarks`, on people made up of directions."""

import json
from math import nan

import numpy as np
import pytest

from geometry import assert_near, degrees_between, turn
from gltf_writer import Gltf
from harness import ROOT
from mocap import BOXER, sole_height
from performer import (COCO_OF_MEDIAPIPE, LIMB_POINTS, in_picture, limb_errors, person, rms,
                       world_landmarks)
from virtual import each_frame, feed, landmarks, looks

COCO_NAMES = ["nose"] + [f"{side}_{part}" for part in "eye ear shoulder elbow wrist hip knee ankle"
                         .split() for side in ("left", "right")]
BODY25_OF_MEDIAPIPE = [0, 0, 12, 14, 16, 11, 13, 15, 0, 24, 26, 28, 23, 25, 27, 5, 2, 8, 7,
                       31, 31, 29, 32, 32, 30]

PUNCH = person(left_shoulder=(0.2, 0, 1), left_elbow=(-0.3, 0.2, 1),
               right_shoulder=(-0.2, -1, 0.3), right_elbow=(0.2, 1, 0.5),
               left_hip=(0.1, -1, 0.5), left_knee=(0, -1, -0.2), right_knee=(0, -1, -0.4))
WAVE = person(left_shoulder=(1, 0.3, 0), left_elbow=(0.2, 1, 0), right_shoulder=(-0.5, -1, 0),
              right_elbow=(-0.4, -1, 0), left_hip=(0.2, -1, 0), left_knee=(0.2, -1, 0))
WORLD = world_landmarks(PUNCH).round(6)
COCO = in_picture(WAVE)[COCO_OF_MEDIAPIPE].round(3)


def scored(points, score=0.9):
    return np.c_[points, np.full(len(points), score)]


def shown(perform, points, layout="mediapipe33", **arguments):
    return perform([landmarks(0, points, layout, **arguments), *looks([0])], self_contact="off")


def test_limbs_point_as_the_persons_do_and_keep_their_own_lengths(perform):
    stretched = WORLD.copy()
    stretched[15] += WORLD[15] - WORLD[13]
    figure = shown(perform, stretched)

    assert limb_errors(figure, PUNCH).max() < 0.01
    assert_near(np.linalg.norm(figure["left_wrist"] - figure["left_elbow"]), 0.26)
    assert_near(figure["right_ankle"][0, 1], 0.085, 1e-3)


ARMS_UP = {f"{side}_{joint}": (0, 1, 0) for side in ("left", "right")
           for joint in ("shoulder", "elbow")}


@pytest.mark.parametrize("anchor", ["none", "auto", "pelvis"])
@pytest.mark.parametrize("arms", [ARMS_UP, {}], ids=["hands", "head"])
def test_upside_down_he_stands_on_his_hands_or_his_head(show, anchor, arms):
    daemon = show(BOXER)
    daemon.set("figure red", anchor=anchor, smoothing="off")
    daemon.ask("landmarks", figure="red", layout="mediapipe33",
               points=world_landmarks(person(**arms) * (-1, -1, 1)).tolist())

    assert_near(sole_height(daemon), 0, 0.01)
    assert daemon.position("red/left_ankle")[1] > 1.4
    assert daemon.matrix("red/left_ankle")[1, 1] < -0.9


@pytest.mark.parametrize("points", [
    scored(WORLD), WORLD.ravel(), scored(WORLD).ravel(), WORLD * 1000, WORLD + (0, -0.9, 0),
    [dict(zip("xyz", point), visibility=0.9, presence=0) for point in WORLD.tolist()],
    [WORLD.tolist()],
], ids=range(7))
def test_every_form_of_world_points_gives_the_same_pose(perform, points):
    assert_near(shown(perform, points).all(), shown(perform, WORLD).all(), 1e-4)


@pytest.mark.parametrize("layout, points, arguments", [
    ("coco17", scored(COCO), {}),
    ("coco17", COCO.ravel(), {"scores": [0.9] * 17}),
    ("coco17", scored(COCO).ravel(), {}),
    ("coco17", {name: {"x": x, "y": y} for name, (x, y) in zip(COCO_NAMES, COCO)}, {}),
    ("coco17", {name.title().replace("_", ""): list(point)
                for name, point in zip(COCO_NAMES, COCO)}, {}),
    ("coco17", {"keypoints": [{"name": name, "x": x, "y": y, "score": 0.9}
                              for name, (x, y) in zip(COCO_NAMES, COCO)][::-1]}, {}),
    ("coco17", COCO / (640, 480), {"size": [640, 480]}),
    ("coco17", (COCO - (200, 50)) / (300, 400), {"box": [200, 50, 300, 400]}),
    ("coco17", COCO / (640, 480), {}),
    ("coco17", COCO / (1280, 720), {}),
    ("coco17", COCO / (720, 1280), {}),
    ("movenet17", scored(COCO[:, ::-1] / 640)[None, None], {}),
    ("mediapipe33", np.c_[in_picture(WAVE), np.ones(33)], {}),
    ("body25", {"people": [{"pose_keypoints_2d": scored(points).ravel().tolist()} for points in (
        in_picture(PUNCH, 40)[BODY25_OF_MEDIAPIPE], in_picture(WAVE)[BODY25_OF_MEDIAPIPE])]}, {}),
], ids=range(14))
def test_every_form_of_a_picture_matches_it_from_the_front(perform, layout, points, arguments):
    figure = shown(perform, points, layout, **arguments)
    assert limb_errors(figure, WAVE, (1, 1, 0)).max() < 0.1
    assert limb_errors(figure, WAVE).max() < 3


def test_bones_that_look_short_lean_the_way_that_bodies_bend(perform):
    truth = person(left_shoulder=(0.1, -0.3, 1), left_elbow=(0, 0.4, 1),
                   left_hip=(0, -0.5, 1), left_knee=(0, -1, -1.2))
    figure = shown(perform, in_picture(truth)[COCO_OF_MEDIAPIPE], "coco17")
    assert limb_errors(figure, truth).max() < 12


def test_a_hand_over_the_chest_is_in_front_of_it(perform):
    flat = person(left_elbow=(-1, 1, 0))
    figure = shown(perform, in_picture(flat)[COCO_OF_MEDIAPIPE], "coco17")
    assert figure["left_wrist"][0, 2] > 0.17
    assert limb_errors(figure, flat, (1, 1, 0)).max() < 0.1


@pytest.mark.parametrize("degrees", [-90, -55, 60, 140, 180])
def test_a_person_in_a_picture_can_face_any_way(perform, degrees):
    truth = person(left_elbow=(0, -1, 1)) @ turn("y", degrees)[:3, :3].T
    figure = shown(perform, in_picture(truth)[COCO_OF_MEDIAPIPE], "coco17")
    left = figure["left_shoulder"] - figure["right_shoulder"]
    assert degrees_between(left, truth[11] - truth[12]) < 35


def test_a_mirror_swaps_the_sides(perform):
    real, mirrored = shown(perform, WORLD), shown(perform, WORLD, mirror=True)
    for joint in "elbow", "wrist", "knee", "toe":
        assert_near(mirrored[f"right_{joint}"], real[f"left_{joint}"] * (-1, 1, 1))


def axes_of(outcome):
    return np.reshape(outcome.replies[-1]["world"], (4, 4))[:3, :3]


def test_head_hands_and_feet_turn(perform):
    points = person(head=turn("y", 40), left_shoulder=(1, 0, 0), left_elbow=(1, 0, 0),
                    right_hip=(0, -1, 1.5))
    points[[17, 19]] = points[15] + [(0.08, -0.025, 0), (0.08, 0.025, 0)]  # thumb up
    points[32] = points[30] + (0, -0.1, 0.15)

    def axes(joint):
        return axes_of(perform([landmarks(0, world_landmarks(points)),
                                {"at": 0, "cmd": "get", "node": f"red/{joint}"}]))

    assert_near(axes("head"), turn("y", 40)[:3, :3].T, 0.02)
    assert_near(axes("left_wrist"), turn("x", -90)[:3, :3].T, 1e-3)
    assert degrees_between(axes("right_ankle")[2], np.array([0, -0.1, 0.15])) < 0.1


def test_an_elbow_is_a_hinge_and_a_knee_never_bends_backwards(perform):
    points = person(left_shoulder=(1, 0, 0), left_elbow=(0, 1, 0), left_knee=(0, -1, 1))
    figure = perform([landmarks(0, world_landmarks(points)), *looks([0]),
                      {"at": 0, "cmd": "get", "node": "red/left_elbow"}])

    assert_near(np.reshape(figure.replies[-1]["local"], (4, 4)).T[:3, :3],
                turn("y", -90)[:3, :3], 1e-3)
    assert degrees_between(figure["left_ankle"] - figure["left_knee"], np.array([0, -1, 0])) < 8


@pytest.mark.parametrize("missing", [None, [nan, nan, nan], [0.1, None, 0], [9, 9, 9, 0.1]])
def test_a_missing_point_holds_its_limb_then_relaxes_it_and_comes_back_gently(perform, missing):
    arm_up = world_landmarks(WAVE).tolist()
    hidden = [missing if index in (13, 15) else point for index, point in enumerate(arm_up)]
    figure = perform(feed([arm_up] * 15 + [hidden] * 60 + [arm_up] * 30, 30) + each_frame(3.5))
    wrist = figure["left_wrist"]

    assert_near(wrist[55], wrist[0], 1e-3)
    assert wrist[140, 1] < figure["pelvis"][140, 1]
    assert_near(wrist[-1], wrist[0], 1e-3)
    assert np.linalg.norm(np.diff(wrist, axis=0), axis=1).max() < 0.13
    assert_near(figure["right_wrist"], figure["right_wrist"][[0] * len(wrist)], 1e-3)


def test_someone_seen_from_the_waist_up_stands(perform):
    points = scored(COCO)
    points[11:] = 0
    figure = shown(perform, points, "coco17")

    assert limb_errors(figure, WAVE)[[0, 1, 4, 5]].max() < 3
    assert_near(figure["pelvis"][0, 1], 0.98, 0.01)


def test_the_figure_keeps_to_one_of_two_people(perform):
    ours, larger = COCO.tolist(), in_picture(PUNCH, 260, (900, 240))[COCO_OF_MEDIAPIPE].tolist()
    figure = perform(feed([[ours], [larger, ours], [ours, larger]] * 5, 30, "coco17")
                     + each_frame(0.5))
    assert limb_errors(figure, WAVE).max() < 3


def test_legs_that_are_swapped_for_a_frame_are_put_right(perform):
    stride = person(left_hip=(0, -1, 0.5), right_hip=(0, -1, -0.4), right_knee=(0, -1, -0.6))
    points = in_picture(stride @ turn("y", 80)[:3, :3].T)[COCO_OF_MEDIAPIPE]
    swapped = points[[*range(11), 12, 11, 14, 13, 16, 15]]
    figure = perform(feed([points] * 9 + [swapped] + [points] * 9, 30, "coco17") + each_frame(0.6))
    assert np.ptp(figure["left_ankle"], axis=0).max() < 0.06


def test_image_points_move_the_figure_sideways_nearer_and_into_the_air(perform):
    def seen_at(x, y, distance):
        return (in_picture(PUNCH + (x, y, 0), 1.2 * 720 / distance, (640, 360)) / (1280, 720))

    places = [(0, 0, 3)] * 5 + [(0.8, 0, 3)] * 30 + [(0.8, 0.5, 3)] * 5 + [(-0.5, 0, 2)] * 60
    figure = perform([landmarks(index / 30, WORLD, image_points=seen_at(*place))
                      for index, place in enumerate(places)] + looks([0, 1.1, 1.3, 3.3]))
    travel = figure["pelvis"][1:] - figure["pelvis"][0]
    assert_near(travel, [(0.8, 0, 0), (0.8, 0.5, 0), (-0.5, 0, 1)], 0.05)


def swinging(times):
    return np.array([world_landmarks(person(left_shoulder=bone, left_elbow=bone)) for bone in
                     np.c_[np.ones(len(times)), np.sin(5 * times), np.zeros(len(times))]])


def test_timestamps_undo_the_jitter_of_delivery(perform):
    taken = np.arange(90) / 30
    arrival = np.maximum.accumulate(taken + np.random.default_rng(1).uniform(0, 0.06, 90))

    def wrist(times, stamps):
        return perform([landmarks(round(at, 6), points, time=stamp) for at, stamp, points in zip(
            times, stamps, swinging(taken))] + each_frame(2, start=0.8))["left_wrist"]

    steady, unstamped = wrist(taken, [None] * 90), wrist(arrival, [None] * 90)
    assert rms(wrist(arrival, 1.8e9 + taken) - steady) < 0.75 * rms(unstamped - steady)
    for unit in 1e-3, 60:  # not in seconds, so not used
        assert_near(wrist(arrival, taken / unit), unstamped)


def test_a_frame_older_than_the_last_is_dropped(perform):
    figure = perform([landmarks(0, WORLD, time=10), landmarks(0.1, world_landmarks(WAVE), time=9.9),
                      *looks([0.5])])
    assert limb_errors(figure, PUNCH).max() < 0.01


def test_a_sender_that_starts_its_clock_again_is_followed(perform):
    figure = perform([landmarks(0, world_landmarks(WAVE), time=0.2), landmarks(0.5, WORLD, time=0),
                      *looks([1])])
    assert limb_errors(figure, PUNCH).max() < 0.01


@pytest.mark.parametrize("rate", [10, 15, 30])
def test_a_leap_is_followed_at_once_and_without_a_bounce(perform, rate):
    frames = world_landmarks(np.array([person()] * rate + [WAVE] * rate))
    heights = perform(feed(frames, rate) + each_frame(0.9, start=1.035))["left_wrist"][:, 1]
    assert heights[-1] > 1.75
    assert heights.min() > 1.5


@pytest.mark.parametrize("wild", [5, 1e9])
def test_a_wild_point_is_soon_forgotten(perform, wild):
    glitch = WORLD.copy()
    glitch[15] = wild
    figure = perform(feed([WORLD] * 10 + [glitch] * 3 + [WORLD] * 20, 30) + looks([1]))
    assert limb_errors(figure, PUNCH).max() < 1


def test_a_shakier_tracker_is_smoothed_more(perform):
    frames = WORLD + np.random.default_rng(2).normal(0, 0.03, (150, 33, 3))
    smooth, raw = (rms(np.diff(perform(feed(frames, 30) + each_frame(2, start=3), smoothing=mode)
                               ["left_wrist"], axis=0)) for mode in ("auto", "off"))
    assert smooth < raw / 5


def test_frames_show_at_once_while_the_clock_stands_but_not_if_it_is_stepped(perform):
    def clock(at, speed):
        return {"at": at, "cmd": "clock", "speed": speed}

    wave = world_landmarks(WAVE)
    figure = perform([clock(1, 0), landmarks(2, wave), landmarks(3, WORLD), *looks([3]),
                      clock(4, 1), clock(4.03, 0), landmarks(5, wave), *looks([5])])
    assert limb_errors(figure, PUNCH)[:, 0].max() < 0.01
    assert limb_errors(figure, WAVE)[:, 1].max() > 10


def test_with_smoothing_off_a_frame_shows_at_once_even_in_a_fade(perform):
    off = {"at": 1.1, "cmd": "set", "section": "figure red", "values": {"smoothing": "off"}}
    figure = perform([landmarks(1, WORLD), off, landmarks(1.1, WORLD), *looks([1.1])])
    assert limb_errors(figure, PUNCH).max() < 0.01


def status(at):
    return {"at": at, "cmd": "status"}


def test_the_figure_fades_from_idle_and_back_when_nobody_is_seen(perform):
    script = feed([WORLD] * 31 + [[]] * 30, 30, start=1) + [landmarks(4, WORLD)] + each_frame(4.5)
    figure, idle = perform(script, idle="guard"), perform(each_frame(4.5), idle="guard")

    assert figure.events == [("found", 1), ("lost", 3), ("found", 4)]
    assert limb_errors(figure, PUNCH)[:, [*range(85, 180), 269]].max() < 0.01
    assert_near(figure.all()[205:240], idle.all()[205:240])
    assert np.linalg.norm(np.diff(figure.all(), axis=0), axis=-1).max() < 0.05


@pytest.mark.parametrize("timeout, events", [(1, 2), ("never", 1)])
def test_with_no_idle_clip_it_holds_and_asks_for_no_more_frames(perform, timeout, events):
    figure = perform([landmarks(1, WORLD), status(1.5), status(3), *looks([9])], timeout=timeout)
    assert [reply["live"] for reply in figure.replies[:2]] == [True, False]
    assert len(figure.events) == events
    assert limb_errors(figure, PUNCH).max() < 0.01


@pytest.mark.parametrize("taker, driver", [({"cmd": "play", "clip": "jab"}, "clip"),
                                           ({"cmd": "stop"}, "idle"),
                                           ({"cmd": "pose", "joints": {"head": {}}}, "pose")])
def test_other_commands_take_the_figure_over_from_where_it_is(perform, taker, driver):
    get = {"cmd": "get", "node": "red"}
    figure = perform([landmarks(0, WORLD), {"at": 0.1, **get},
                      {"at": 0.5, "figure": "red", **taker}, *looks([0.5]), {"at": 0.5, **get}])
    assert [reply["driver"] for reply in figure.replies if "driver" in reply] == ["landmarks",
                                                                                  driver]
    assert figure.events == [("found", 0), ("lost", 0.5)]
    assert limb_errors(figure, PUNCH).max() < 0.01


@pytest.mark.parametrize("moment", [0.7, 1.51, 2.8])
@pytest.mark.parametrize("layout", ["mediapipe33", "coco17"])
def test_a_snapshot_a_reload_and_the_frames_drawn_change_nothing(perform, layout, moment):
    frames = swinging(np.arange(40) / 20) + np.random.default_rng(3).normal(0, 0.01, (40, 33, 3))
    frames = frames if layout == "mediapipe33" else frames[:, COCO_OF_MEDIAPIPE, :2] * 200 + 300
    frames[18:24, -4:] = nan
    script = [{**request, "time": 1.8e9 + request["at"] * 0.99}
              for request in feed(frames, 20, layout, start=0.5)] + looks([moment + 0.1, 3.6])
    keys = {"anchor": "auto", "idle": "guard", "stale_after": 0.5}
    whole = perform(script, **keys)

    state = perform(script + [{"at": moment, "cmd": "record"}], **keys).replies[0]["restore"]
    rest = [{**request, "at": round(request["at"] - moment, 6)}
            for request in script if request["at"] > moment]
    assert_near(perform([{"at": 0, **state}, *rest], **keys).all(), whole.all(), 0)

    busy = perform(script + [{"at": moment, "cmd": "reload"}]
                   + [status(at / 50) for at in range(180)], **keys)
    assert_near(busy.all(), whole.all(), 0)
    assert busy.events == whole.events


@pytest.mark.parametrize("arguments, words", [
    ({"layout": "coco"}, "coco17"),
    ({"points": COCO[:16].tolist()}, "17 points, not 16"),
    ({"points": [1] * 50}, "50 numbers"),
    ({"points": [[1, 2, 3, 4]] * 17}, "nose: needs x, y and perhaps a score"),
    ({"points": {"left_wirst": [1, 2]}}, "left_wrist"),
    ({"points": {"nose": [1, "2"]}}, "nose: needs a number"),
    ({"points": {"nose": [1, float("inf")]}}, "finite"),
    ({"points": [COCO.tolist()] * 65}, "64 people"),
    ({"scores": [1] * 3}, "scores: coco17 has 17 points"),
    ({"box": [0, 0, 0, 1]}, "box"),
    ({"time": nan}, "time"),
])
def test_bad_landmarks_are_refused_by_name(show, arguments, words):
    daemon = show("[figure red]\n")
    request = {"figure": "red", "layout": "coco17", "points": COCO.tolist(), **arguments}
    assert words in daemon.refusal("landmarks", **request)["message"]
    assert daemon.ask("get", node="red")["driver"] != "landmarks"


@pytest.mark.parametrize("anchor", ["auto", "left_heel"])
@pytest.mark.parametrize("layout, shape", [("mediapipe33", (33, 3)), ("body25", (25, 2))])
def test_any_numbers_at_all_give_a_whole_body(perform, layout, shape, anchor):
    random = np.random.default_rng(4)
    script = [landmarks(index // 2 / 20, (random.integers(-2, 3, shape) * size).tolist(), layout,
                        image_points=random.normal(0, size, (shape[0], 2)))
              for index, size in enumerate(10.0 ** random.choice([-30, -6, 0, 0, 0, 2, 8], 120))]
    figure = perform(script + each_frame(3), anchor=anchor)
    assert_near(np.linalg.norm(figure["left_knee"] - figure["left_hip"], axis=1), 0.42, 1e-3)
    assert np.abs(figure.all()).max() < 20


def test_ringctl_sends_a_file_or_numbers(show, tmp_path):
    daemon = show("[figure red]\n")
    (tmp_path / "frame.json").write_text("\ufeff" + json.dumps(WORLD.tolist(), indent=1))

    daemon.ctl("landmarks", "red", "mediapipe33", tmp_path / "frame.json", "--time", "1.8e9")
    assert daemon.position("red/left_wrist")[2] > 0.4
    daemon.ctl("landmarks", "red", "coco17", ",".join(map(str, COCO.ravel())), "--mirror")
    assert daemon.position("red/right_wrist")[1] > 1.6
    assert "landmarks" in daemon.ctl("get", "red").stdout
    assert "needs JSON" in daemon.ctl("landmarks", "red", "coco17", "absent.json", status=2).stderr
    daemon.ask("stop", figure="red")


def test_morphs_and_landmarks_leave_each_other_alone(perform, tmp_path):
    """The model is in centimetres under a scaled root, and rests with its arms half lowered."""
    file = Gltf()
    hips = file.node("Hips", file.node("Armature", scale=[0.01] * 3), translation=[0, 95, 0])
    chest = file.node("Chest", hips, translation=[0, 30, 0])
    file.node("Head", chest, translation=[0, 35, 0], mesh=file.mesh(
        file.quad(-9, 0, 18, 20, targets=[{"POSITION": [(0, 1, 0)] * 4}]),
        extras={"targetNames": ["smile"]}))
    for side, sign in ("Left", 1), ("Right", -1):
        for parent, limb in ((chest, {"Arm": (18, 20), "ForeArm": (20, -20), "Hand": (18, -18)}),
                             (hips, {"UpLeg": (9, -3), "Leg": (0, -42), "Foot": (0, -42)})):
            for name, (x, y) in limb.items():
                parent = file.node(side + name, parent, translation=[sign * x, y, 0])

    smile = {"at": 0.6, "cmd": "pose", "figure": "red", "morphs": {"smile": 1}, "over": 0.2}
    figure = perform(feed([WORLD] * 15, 30, start=0.5) + [smile] + looks([1])
                     + [{"at": at, "cmd": "list", "figure": "red"} for at in (0.7, 1)],
                     model=file.save(tmp_path / "person.glb"))
    assert [reply["morphs"]["smile"] for reply in figure.replies if "morphs" in reply] == [0.5, 1]
    assert figure.events == [("found", 0.5)]
    assert limb_errors(figure, PUNCH).max() < 0.01


def leg_to(side, ankle):
    """The bones that bring an ankle to a place from its hip, with the knee forwards."""
    half = np.array(ankle) / 2
    knee = np.cross(half, (1, 0, 0)) * np.sqrt(max(0.41 ** 2 / (half @ half) - 1, 0))
    return {f"{side}_hip": half + knee, f"{side}_knee": half - knee}


def walk(steps, lift, rate):
    """Each step takes 0.6 s and a pause of 0.4 s, and the left foot goes first."""
    frames = []
    for time in np.arange(-rate, steps * rate + 1) / rate:
        done = np.clip((time - np.arange(steps)) / 0.6, 0, 1)
        strides = (1 - np.cos(np.pi * done)) / 2 * np.where(np.arange(steps), 0.7, 0.35)
        feet = [np.array([0, lift * np.sin(np.pi * done[odd::2]).sum(), strides[odd::2].sum()])
                for odd in (0, 1)]
        hips = np.array([0, 0.79, (feet[0][2] + feet[1][2]) / 2])
        frames.append(person(**leg_to("left", feet[0] - hips), **leg_to("right", feet[1] - hips)))
    return world_landmarks(np.array(frames))


@pytest.mark.parametrize("smoothing, rate, lift, noise", [
    ("off", 30, 0.12, 0), ("auto", 30, 0.05, 0), ("auto", 15, 0.12, 0.01), ("auto", 10, 0.2, 0)])
def test_steps_carry_the_figure_and_the_planted_heel_stays(perform, smoothing, rate, lift, noise):
    frames = walk(3, lift, rate)
    frames += np.random.default_rng(5).normal(0, noise, frames.shape)
    figure = perform(feed(frames, rate) + each_frame(4), anchor="auto", smoothing=smoothing)

    for second, planted in (1, "right"), (2, "left"), (3, "right"):
        heel = figure[f"{planted}_ankle"][60 * second:60 * second + 60]
        assert np.ptp(heel, axis=0).max() < 0.002
        assert_near(heel[:, 1], 0.085, 0.002)
    assert figure["left_ankle"][:, 1].max() > 0.085 + 0.7 * lift
    assert_near(figure["pelvis"][-1] - figure["pelvis"][0], (0, 0, 0.9), 0.1)


def test_a_step_in_four_key_poses_leaves_each_heel_where_it_landed(perform):
    keys = [((0, -0.8, 0), (0, -0.8, 0)), ((0, -0.6, 0.2), (0, -0.8, 0)),
            ((0, -0.78, 0.2), (0, -0.78, -0.2)), ((0, -0.8, 0), (0, -0.6, -0.1))]
    frames = [world_landmarks(person(**leg_to("left", left), **leg_to("right", right)))
              for left, right in keys]
    figure = perform(feed(frames, 10) + looks(np.arange(4) / 10), anchor="auto", smoothing="off")

    assert_near(figure["right_ankle"][:3], [(-0.09, 0.085, 0)] * 3, 1e-3)
    assert_near(figure["left_ankle"][2:], [(0.09, 0.085, 0.41)] * 2, 5e-3)


def test_a_planted_foot_pivots_smoothly_under_someone_who_turns_round(perform):
    on_one_leg = person(**leg_to("left", (0, -0.6, 0)))
    frames = [on_one_leg @ turn("y", degrees)[:3, :3].T for degrees in range(0, 360, 6)]
    figure = perform(feed(world_landmarks(np.array(frames)), 30) + each_frame(2), anchor="auto")
    foot = figure["right_toe"] - figure["right_ankle"]

    assert np.ptp(figure["right_ankle"], axis=0).max() < 0.002
    assert degrees_between(foot[1:], foot[:-1]).max() < 10


def test_a_squat_that_the_picture_follows_is_no_jump(perform):
    frames = [in_picture(person(**leg_to("left", ankle), **leg_to("right", ankle)))
              for ankle in np.linspace((0, -0.81, 0), (0, -0.45, 0.15), 8)]
    figure = perform(feed(np.array(frames)[:, COCO_OF_MEDIAPIPE], 30, "coco17") + each_frame(0.5))
    assert_near(figure["left_ankle"][:, 1], 0.085, 1e-3)


@pytest.mark.parametrize("anchor", ["none", "auto", "left_heel"])
def test_a_squat_lowers_the_body_whatever_the_anchor(perform, anchor):
    frames = [world_landmarks(person(**leg_to("left", ankle), **leg_to("right", ankle)))
              for ankle in np.linspace((0, -0.81, 0), (0, -0.45, 0.15), 30)]
    figure = perform(feed(frames, 30) + each_frame(1.5), anchor=anchor)

    assert_near(figure["pelvis"][[0, -1], 1], [0.97, 0.6], 0.02)
    assert_near(figure["left_ankle"][:, 1], 0.085, 1e-3)
    assert (np.ptp(figure["left_ankle"][:, 2]) < 1e-3) == (anchor != "none")


def test_steps_on_a_treadmill_keep_the_figure_within_20_cm_of_the_person(perform):
    """The person is seen from the side, and with no anchor the figure is where the person is."""
    pictures = in_picture(walk(3, 0.12, 15) * (1, -1, -1) @ turn("y", 80)[:3, :3].T)
    script = feed(pictures[:, COCO_OF_MEDIAPIPE], 15, "coco17") + each_frame(4)
    planted, free = (perform(script, anchor=anchor)["pelvis"] for anchor in ("auto", "none"))
    assert 0.15 < abs(planted - free)[:, 0].max() < 0.2


STORED_AT = 1.42
STORED_STATE = ROOT / "tests/e2e/tracking-1.json"


def session():
    """Sensors are zeroed; someone walks across a picture, waving; and the sensors take over."""
    def imu(at, seed):
        angles = np.random.default_rng(seed).uniform(-60, 60, (len(LIMB_POINTS), 3)).tolist()
        return {"at": at, "cmd": "imu", "figure": "red",
                "joints": {joint: {"deg": deg} for joint, deg in zip(LIMB_POINTS, angles)}}

    zero = {"cmd": "zero", "figure": "red"}
    frames = walk(2, 0.12, 15)
    frames[:, 11:23] = swinging(np.arange(len(frames)) / 15)[:, 11:23]
    pictures = in_picture(frames * (1, -1, -1) @ turn("y", 50)[:3, :3].T) / (640, 480)
    return [imu(0, 1), {"at": 0, **zero}, imu(0, 2), {"at": 0, "stance": "crouch", **zero},
            *feed(pictures[:, COCO_OF_MEDIAPIPE], 15, "coco17"), *each_frame(1.5, start=STORED_AT),
            imu(3.1, 3), *looks([3.1])]


def test_tracking_that_was_stored_in_format_1_carries_on(perform):
    """The file is the state of `session` at STORED_AT. It must never be made again."""
    rest = [{**request, "at": round(request["at"] - STORED_AT, 6)}
            for request in session() if request["at"] >= STORED_AT]
    figure = perform([{"at": 0, **json.loads(STORED_STATE.read_text())}, *rest], anchor="auto")
    unbroken = perform(session(), anchor="auto").all()

    # The stored figure had strayed further from the person than one now may, and soon catches up.
    assert_near(figure.all(), unbroken, 0.03)
    assert_near(figure.all()[30:], unbroken[30:], 0.01)


@pytest.mark.parametrize("wrong", [3e38, -3e38, 1e19, -1, 0])
def test_damage_to_stored_tracking_leaves_every_joint_somewhere(perform, wrong):
    random, script = np.random.default_rng(6), []
    sound = json.loads(STORED_STATE.read_text())["state"]["figures"]["red"]
    for part in "follower", "sensors":
        for key in (key for key, value in sound[part].items() if isinstance(value, list)):
            for share in 0.3, 1:
                state = json.loads(STORED_STATE.read_text())
                state["state"]["figures"]["red"][part][key] = [
                    wrong if random.random() < share else number for number in sound[part][key]]
                at = len(script)
                script += [{"at": at, **state}, *looks([at, at + 0.15]),
                           *feed([COCO] * 3, 20, "coco17", start=at + 0.03),
                           {"at": at + 0.2, "cmd": "zero", "figure": "red"}, *looks([at + 0.2])]
    assert np.isfinite(perform(script, anchor="auto").all().astype(float)).all()
