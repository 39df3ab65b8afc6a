"""Arms on a body of other proportions: outside it, and touching what the performer's touched."""

import numpy as np
import pytest

from geometry import assert_near, degrees_between, turn, unit
from glb_skin import Skin, winding_number
from mocap import SIDES
from performer import person, world_landmarks
from rigs import Export, body_pose
from scenes import section
from tube_body import ARM_RADIUS, HAND_LENGTH, HAND_RADIUS, TubeBody
from virtual import Outcome, landmarks, looks

MIRROR = np.array([-1, 1, 1])
HANGING, OVERHEAD = [(0.1, -1, 0), (0, -1, 0.05)], [(0.1, 1, 0), (0, 1, 0.05)]
SPREAD = [(1, -0.3, 0.2), (0.5, 0.2, 1)]
either_source = pytest.mark.parametrize("source", ["clip", "landmarks"])


def aimed(direction, sign):
    """The shortest turn that points an arm's bone that way. The right side is the mirror image."""
    start, end = np.array([sign, 0, 0]), unit(np.multiply(direction, (sign, 1, 1)))
    cross = np.outer(end, start) - np.outer(start, end)
    matrix = np.eye(4)
    matrix[:3, :3] += cross + cross @ cross / (1 + start @ end)
    return matrix


def capture(*arms):
    """A BVH file, with the directions of the left upper arm and forearm in each frame."""
    export = Export()
    export.frames = [body_pose({
        f"{side}_{joint}": local for side, sign in zip(SIDES, (1, -1)) for joint, local in
        [("shoulder", aimed(upper, sign)), ("elbow", aimed(upper, sign).T @ aimed(lower, sign))]})
        for upper, lower in arms]
    return export.text()


def seen(upper, lower):
    return world_landmarks(person(left_shoulder=upper, right_shoulder=MIRROR * upper,
                                  left_elbow=lower, right_elbow=MIRROR * lower))


@pytest.fixture
def posed(show, tmp_path):
    """Returns the daemon, with both arms of a body aimed alike by a clip or by landmarks."""
    def pose_body(body, source, arms, **keys):
        daemon = show(section("figure red", model=body.save(tmp_path / "body.glb"), **keys))
        if source == "clip":
            daemon.hold("red", 0, payload=capture(arms, arms).encode(), fade=0)
        else:
            daemon.ask("landmarks", figure="red", layout="mediapipe33", points=seen(*arms).tolist())
        return daemon

    return pose_body


def arm_line(daemon, side):
    """Points along the middle of a forearm."""
    return np.linspace(*(daemon.position(f"red/{side}_{joint}") for joint in ("elbow", "wrist")), 9)


def hand_line(daemon, body, side):
    """Points along the middle of a hand, up to the centre of its rounded tip."""
    name = f"{side.title()}Hand"
    world = daemon.matrix(f"red/{name}")
    along = (world @ np.linalg.inv(body.worlds[name]))[:3, 0] * (1 if side == "left" else -1)
    return world[:3, 3] + np.linspace(0, HAND_LENGTH - HAND_RADIUS, 17)[:, None] * along


def from_spine(daemon, points):
    return np.linalg.norm((points - daemon.position("red/pelvis"))[:, ::2], axis=1).min()


@either_source
def test_arms_hang_against_a_wide_trunk_and_not_inside_it(posed, source):
    def gap(**keys):
        daemon = posed(TubeBody(trunk=0.24), source, HANGING, **keys)
        return [from_spine(daemon, arm_line(daemon, side)) - 0.24 - ARM_RADIUS for side in SIDES]

    assert max(gap(self_contact="off")) < -0.06
    assert_near(gap(), 0, 0.02)


def test_hands_hang_against_thick_thighs(posed):
    def gap(**keys):
        body = TubeBody(arm=0.36)
        body.tube("LeftUpLeg", (0.05, 0.9, 0), (0.05, 0.45, 0), [0.22] * 2)
        hand = hand_line(posed(body, "clip", HANGING, **keys), body, "left")
        return np.linalg.norm(hand[-1, ::2] - (0.05, 0)) - 0.22 - HAND_RADIUS

    assert gap(self_contact="off") < -0.06
    assert_near(gap(), 0, 0.025)


@either_source
def test_raised_arms_go_round_a_large_head(posed, source):
    def gap(**keys):
        body = TubeBody(head=0.24)
        daemon = posed(body, source, OVERHEAD, **keys)
        return (np.linalg.norm(arm_line(daemon, "left") - body.head_centre, axis=1).min()
                - 0.24 - ARM_RADIUS)

    assert gap(self_contact="off") < -0.07
    assert_near(gap(), 0, 0.02)


def assert_aimed(daemon, arms):
    shoulder, elbow, wrist = (daemon.position(f"red/left_{joint}")
                              for joint in ("shoulder", "elbow", "wrist"))
    assert degrees_between(np.array([elbow - shoulder, wrist - elbow]), np.array(arms)).max() < 0.01


@either_source
def test_arms_that_touch_nothing_point_as_the_performers_do(posed, source):
    assert_aimed(posed(TubeBody(trunk=0.24, head=0.24), source, SPREAD), SPREAD)


def test_unsmoothed_landmarks_are_shown_as_they_are_unless_it_is_on(posed):
    assert_aimed(posed(TubeBody(trunk=0.24), "landmarks", HANGING, smoothing="off"), HANGING)
    daemon = posed(TubeBody(trunk=0.24), "landmarks", HANGING, smoothing="off", self_contact="on")
    assert from_spine(daemon, arm_line(daemon, "left")) > 0.26


@pytest.mark.parametrize("cmd, setting, is_moved", [
    ("retarget", "auto", False), ("retarget", "on", True), ("pose", "on", False)])
def test_a_senders_own_angles_are_kept(show, tmp_path, cmd, setting, is_moved):
    daemon = show(section("figure red", model=TubeBody(trunk=0.24).save(tmp_path / "body.glb"),
                          self_contact=setting))
    member, joint = ("joints", "left_shoulder") if cmd == "pose" else ("bones", "leftUpperArm")
    daemon.ask(cmd, figure="red", **{member: {joint: {"deg": [0, 0, -90]}}})
    distance = from_spine(daemon, arm_line(daemon, "left"))
    assert_near(distance, *((0.28, 0.02) if is_moved else (0.18, 1e-4)))


# These bring the middles of the performers' hands 4 cm apart, in front of the chest.
CLAPS = {"clip": [(0, -0.6, 0.8), (-0.48, 0, 0.877)],
         "landmarks": [(0, -0.6, 0.8), (-0.43, 0, 0.9)]}


@either_source
@pytest.mark.parametrize("build", [{"shoulders": 0.3}, {"shoulders": 0.12, "arm": 0.4},
                                   {"shoulders": 0.3, "trunk": 0.3}], ids=str)
def test_hands_that_meet_do_so_on_any_shoulders(posed, source, build):
    def apart(**keys):
        body = TubeBody(**build)
        daemon = posed(body, source, CLAPS[source], **keys)
        return (hand_line(daemon, body, "left") - hand_line(daemon, body, "right"))[9, 0]

    assert abs(apart(self_contact="off") - 2 * HAND_RADIUS) > 0.15
    assert_near(apart(), 2 * HAND_RADIUS, 0.03)


@either_source
@pytest.mark.parametrize("build", [{"shoulders": 0.32}, {"shoulders": 0.3, "arm": 0.22}], ids=str)
def test_hands_on_the_cheeks_stay_there(posed, source, build):
    def gap(**keys):
        body = TubeBody(**build)
        daemon = posed(body, source, [(0.3, -0.3, 0.9), (-0.45, 0.65, -0.6)], **keys)
        return (np.linalg.norm(hand_line(daemon, body, "left") - body.head_centre, axis=1).min()
                - 0.1 - HAND_RADIUS)

    assert gap(self_contact="off") > 0.06
    assert_near(gap(), 0, 0.025)


@pytest.mark.parametrize("upper, longest_step", [
    ((0.1, -1, 0.6), 0.008), ((0.2, 0.9, 0.2), 0.004), ((0.1, -1, 0), 0.02),
], ids=["across the belly", "over the head", "through the spine"])
def test_an_arm_that_sweeps_across_the_body_never_jumps(tmp_path, upper, longest_step):
    """The performer's wrists move by 1 mm a step, and a flip to the far side would be 300."""
    sweep = [(upper, turn("y", -degrees)[:3, :3] @ (0, 0.1, 1)) for degrees in range(0, 161, 4)]
    (tmp_path / "sweep.bvh").write_text(capture(*sweep))
    script = [{"at": 0, "cmd": "play", "figure": "red", "clip": "sweep", "fade": 0},
              *looks(np.linspace(0, 1.95, 700))]
    model = TubeBody(trunk=0.2, head=0.18).save(tmp_path / "body.glb")

    def path(setting):
        (tmp_path / "scene.ini").write_text(section("figure red", model=model, self_contact=setting)
                                            + section("clip sweep", file="sweep.bvh"))
        return Outcome(tmp_path / "scene.ini", script).all()

    fitted = path("auto")
    assert np.abs(fitted - path("off")).max() > 0.1
    assert np.linalg.norm(np.diff(fitted, axis=0), axis=-1).max() < longest_step


def test_hands_meet_under_a_tracker_while_the_clock_runs(perform, tmp_path):
    figure = perform([*(landmarks(frame / 30, seen(*CLAPS["landmarks"])) for frame in range(20)),
                      *looks([0.65])], model=TubeBody(shoulders=0.3).save(tmp_path / "body.glb"))
    # The person's wrists are 12.5 cm apart, and these shoulders would add 26 cm.
    assert_near((figure["left_wrist"] - figure["right_wrist"])[0, 0], 0.125, 0.03)


def test_a_real_avatar_in_the_boxers_guard_has_no_forearm_in_its_chest(show, corpus):
    path = corpus / "gltf/VALID/Black_M_1_Casual.glb"
    skin, shares = Skin(path, "H_DDS_HighRes"), []
    daemon = show(section("figure red", model=path))
    arm = np.flatnonzero(skin.moved_most_by("RightForeArm", "RightHand"))
    body = skin.triangles[skin.moved_most_by("Hips", "Spine", "Neck", "Head", "Shoulder")
                          [skin.triangles].all(axis=1)]

    for setting in "off", "auto":
        daemon.set("figure red", self_contact=setting)
        daemon.hold("red", 1.3, clip="guard", fade=0)
        vertices = skin.vertices(daemon)
        triangles = vertices[body]
        shares.append(np.mean([winding_number(point, triangles) > 0.6
                               for point in vertices[arm[::len(arm) // 80]]]))
    print("\ninside the body: {:.0%} with off, and {:.0%} with auto".format(*shares))
    assert shares[0] > 0.3 and shares[1] < 0.06
