"""`imu`, `zero` and `reach`, and feeds that go stale."""

import numpy as np
import pytest

from geometry import assert_near, degrees_between, euler, turn
from harness import render
from scenes import section
from virtual import looks

# From ROS's axes, with Z up, to the figure's.
FROM_Z_UP = np.eye(4)[[1, 2, 0, 3]]
CROUCH = {"chest": turn("x", 30), "left_shoulder": turn("y", 40) @ turn("z", -80),
          "right_shoulder": turn("z", 85), "left_hip": turn("x", -50), "left_knee": turn("x", 25)}
DANCE = {joint: euler(angles) for joint, angles in
         zip(CROUCH, np.random.default_rng(1).uniform(-60, 60, (len(CROUCH), 3)))}
T_POSE = dict.fromkeys(CROUCH, np.eye(4))


def xyzw(matrix):
    """The axis is what the rotation leaves alone."""
    values, vectors = np.linalg.eig(matrix[:3, :3])
    axis = vectors[:, np.abs(values - 1).argmin()].real
    skew = matrix[[2, 0, 1], [1, 2, 0]] - matrix[[1, 2, 0], [2, 0, 1]]
    half = np.arctan2(skew @ axis, np.trace(matrix[:3, :3]) - 1) / 2
    return [*(axis * np.sin(half)), np.cos(half)]


def imu(turns, headings, up="z"):
    """Each sensor is strapped on at an angle of its own."""
    axes = FROM_Z_UP if up == "z" else np.eye(4)
    mountings = map(euler, np.random.default_rng(2).uniform(-180, 180, (len(turns), 3)))
    return {"at": 0, "cmd": "imu", "figure": "red", "up": up, "joints": {
        joint: {"xyzw": xyzw(axes.T @ turn("y", heading) @ turns[joint] @ mounting @ axes)}
        for joint, heading, mounting in zip(turns, headings, mountings)}}


def zero(stance=None):
    return {"at": 0, "cmd": "zero", "figure": "red", "stance": stance}


def assert_dances(perform, script, **keys):
    gets = [{"at": 0, "cmd": "get", "node": f"red/{joint}"} for joint in DANCE]
    replies = perform(script + gets, deg="0 90 0", **keys).replies[-len(DANCE):]
    for reply, wanted in zip(replies, DANCE.values()):
        assert_near(np.reshape(reply["world"], (4, 4)).T[:3, :3], (turn("y", 90) @ wanted)[:3, :3],
                    1e-4)


@pytest.mark.parametrize("up, anchor", [("z", "none"), ("y", "left_heel"), ("z", "auto")])
def test_a_t_pose_cancels_how_sensors_are_mounted(perform, up, anchor):
    assert_dances(perform, [imu(T_POSE, [0] * 5, up), zero(), imu(DANCE, [0] * 5, up)],
                  anchor=anchor)


def test_a_crouch_finds_each_heading_and_later_t_poses_follow_their_drift(perform):
    headings, drifted = [10, -170, 95, 200, -40], [30, -175, 60, 260, 100]
    calibration = [imu(T_POSE, headings), zero(), imu(CROUCH, headings), zero("crouch")]
    state = perform(calibration + [{"at": 0, "cmd": "record"}]).replies[-1]["restore"]

    assert_dances(perform, [{"at": 0, **state}, imu(DANCE, headings)])
    assert_dances(perform, calibration + [imu(T_POSE, drifted), zero(), imu(DANCE, drifted)])


def test_a_sensor_that_did_not_tilt_shares_the_others_north(perform):
    upright = {**CROUCH, "left_knee": np.eye(4)}
    assert_dances(perform, [imu(T_POSE, [70] * 5), zero(), imu(upright, [70] * 5), zero("crouch"),
                            imu(DANCE, [70] * 5)])


def test_ringctl_steers_and_says_what_is_wrong(show):
    daemon = show("[figure red]\nanchor = left_heel\n")

    def refusal(*words):
        return daemon.ctl(*words, status=1).stderr

    assert "send imu first" in refusal("zero", "red")
    assert "only a rotation" in refusal("imu", "red", "head", "--position", "0,1,0")
    daemon.ctl("imu", "red", "left_shoulder", "--deg", "0,0,20")
    assert "T-pose" in refusal("zero", "red", "crouch")
    assert "left_shoulder" in daemon.ctl("zero", "red").stdout
    assert "tilted" in refusal("zero", "red", "crouch")
    daemon.ctl("imu", "red", "left_shoulder", "--deg", "0,0,-70")
    assert_near(daemon.position("red/left_wrist"), (0.195, 1.44, 0.55))

    assert "miss: 0.45" in daemon.ctl("reach", "red/right_wrist", "-0.195,1.44,1").stdout
    assert "wrist or ankle" in refusal("reach", "red/head", "0,0,0")
    assert "anchor" in refusal("reach", "red/left_ankle", "0,0,0")
    assert "[X, Y, Z]" in refusal("reach", "red/left_wrist", "0,0")


def reach(joint, position, at=0, **arguments):
    return {"at": at, "cmd": "reach", "node": f"red/{joint}", "position": list(position),
            **arguments}


@pytest.mark.parametrize("model", ["boxer", "gltf/VALID/Black_M_1_Casual.glb",
                                   "gltf/Quaternius/AnimationLibrary_Godot_Standard.gltf"])
def test_hands_and_feet_come_to_their_targets(perform, request, model):
    targets = {"left_wrist": (1.3, 1.3, -0.1), "right_wrist": (1.1, 1.7, 0.3),
               "left_ankle": (1.3, 0.4, -0.1)}
    if model != "boxer":
        model = request.getfixturevalue("corpus") / model
    figure = perform(looks([0]) + [reach(*target, over=1) for target in targets.items()]
                     + looks([1]), model=model, position="1 0 0", deg="0 90 0", anchor="auto")
    before, after = figure.pose(0), figure.pose(1)

    for joint, target in targets.items():
        assert_near(after[joint], target, 1e-3)
    assert_near(after["right_ankle"], before["right_ankle"], 1e-4)
    assert after["left_elbow"][1] < 1.3
    assert after["left_knee"][0] > 1.3


def test_an_elbow_points_at_its_pole(perform):
    figure = perform([reach("left_wrist", (0.195, 1.44, 0.3), pole=[2, 1.44, 0]), *looks([0])])
    assert_near(figure["left_wrist"][0], (0.195, 1.44, 0.3), 1e-4)
    out = (figure["left_elbow"][0] - (0.195, 1.44, 0)) * (1, 1, 0)
    assert degrees_between(out, np.array([1, 0, 0])) < 0.1


def pose(at):
    return {"at": at, "cmd": "pose", "joints": {"red/head": {"deg": [0, 0, 0]}}}


def test_a_feed_is_stale_before_it_starts_and_after_it_stops(perform):
    asks = [{"at": at, **ask} for at in (0.5, 2.9, 3.1, 50)
            for ask in ({"cmd": "status"}, {"cmd": "get", "node": "red"})]
    figure = perform([pose(1), pose(2), pose(40), pose(49.5), *asks], stale_after=1.05)

    assert figure.events == [("fresh", 1), ("stale", 3.05), ("fresh", 40), ("stale", 41.05),
                             ("fresh", 49.5)]
    assert [(status["stale"], status["live"]) for status in figure.replies[::2]] == [
        (["red"], False), ([], True), (["red"], False), ([], True)]
    assert [(get["stale"], get["data_age"]) for get in figure.replies[1::2]] == [
        (True, None), (False, 0.9), (True, 1.1), (False, 0.5)]


def test_a_stale_figure_pales_and_wears_its_label(tmp_path):
    config = tmp_path / "scene.ini"
    config.write_text("[display]\nsize = 240x240\n[render]\nbackground = #000\n"
                      + section("figure red", stale_after=1))
    fresh, stale, again = (render("--config", config, "--time", time, script=[pose(0), pose(2)])
                           for time in (0.9, 1.1, 2))

    def label(picture):
        return (np.abs(picture - (204, 26, 26)).max(axis=2) < 3).sum()

    assert label(fresh) == 0 < 300 < label(stale)
    assert stale[170:].sum() < 0.7 * fresh[170:].sum()
    assert (again == fresh).all()


def test_the_daemon_notices_by_itself_and_tells_subscribers(start):
    daemon = start(section("figure red", stale_after=0.05, timeout=0.02))
    with daemon.connect() as listener:
        listener.ask("subscribe", events=["found", "lost", "stale", "fresh"])
        daemon.send("landmarks", figure="red", layout="coco17", points={
            "left_shoulder": [60, 10], "right_shoulder": [20, 10], "left_elbow": [70, 40]})
        events = [listener.receive() for _ in range(4)]

    assert [(event["event"], event["figure"]) for event in events] == [
        ("fresh", "red"), ("found", "red"), ("lost", "red"), ("stale", "red")]
    assert_near(events[3]["time"] - events[0]["time"], 0.05)
