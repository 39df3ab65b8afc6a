"""Skeletons are read rightly, whatever their rest poses, axes, scales, names and trees."""

import numpy as np
import pytest

from geometry import (assert_near, degrees_apart, degrees_between, euler, move, rotation_of,
                      stretch, turn)
from harness import run
from mocap import SIDES, boxer_points, limb_directions
from rig_files import (T_POSE, RigFile, any_rotation, bent_at_random, performed, staged,
                       with_extra_bones)
from rigs import FRAME_TIME, Export, body_pose, performance, performed_points, rig_joints
from scenes import section

PARTS = ["pelvis", "neck", "head", *(f"{side}_{joint}" for side in SIDES for joint in
                                     ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"))]
NAMINGS = ["mixamo", "rigify", "unreal", "character creator", "vroid", "genesis", "makehuman",
           "mmd"]
A_POSE = body_pose({"left_shoulder": turn("z", -45), "right_shoulder": turn("z", 45)})
BOXER = "[figure red]\n"


def worst_part(rotations, pose):
    return max((degrees_apart(rotations(part), pose[part]), part) for part in PARTS)


def boxer_error(daemon, pose):
    return worst_part(lambda part: daemon.matrix(f"red/{part}"), pose)


def joint_of(daemon, part):
    return daemon.ask("get", node=f"it/{part}")["name"].removeprefix("it/")


@pytest.mark.parametrize("seed", range(16))
def test_a_scrambled_rig_gives_and_takes_a_performance(show, tmp_path, seed):
    random = np.random.default_rng(seed)
    joints = with_extra_bones(rig_joints(NAMINGS[seed % len(NAMINGS)]), random, 6)
    rig = RigFile(joints, {name: any_rotation(random) for name in joints},
                  10 ** random.uniform(-2, 2), any_rotation(random))
    mesh_axes = turn("x", 90 * random.integers(4)) @ stretch(*[10.0 ** (seed % 3 - 1)] * 3)
    file = rig.save(tmp_path / "rig.glb", bent_at_random(random), performed(),
                    [T_POSE, A_POSE][seed // 8], mesh_axes)
    daemon = show(BOXER + section("figure it", model=file))

    def skins_rotation(part):
        """An upper arm's whole roll reaches only the twist bone that is nearest its elbow."""
        biceps = part.replace("shoulder", "biceps") if "shoulder" in part else None
        name = next((name for name, (_, place) in joints.items() if place == biceps),
                    joint_of(daemon, part))
        return rotation_of(daemon.matrix(f"it/{name}") @ np.linalg.inv(rig.axes[name]))

    daemon.hold("red", 15 * FRAME_TIME, clip="take")
    daemon.hold("it", 15 * FRAME_TIME, payload=Export("mocopi").text().encode())
    assert boxer_error(daemon, performance(15))[0] < 5
    assert worst_part(skins_rotation, performance(15))[0] < 5


def bone_axes(joints):
    """As Blender and Mixamo have them: Y runs along each bone."""
    along = {"shoulder": turn("z", -90), "elbow": turn("z", -90), "wrist": turn("z", -90),
             "finger": turn("z", -90), "collar": turn("z", -90), "hip": turn("z", 180),
             "knee": turn("z", 180), "ankle": turn("x", 115), "toe": turn("x", 90)}
    axes = {}
    for name, (_, place) in joints.items():
        side, _, kind = place.rpartition("_")
        own = along.get(kind, np.eye(4))
        axes[name] = stretch(-1, 1, 1) @ own @ stretch(-1, 1, 1) if side == "right" else own
    return axes


@pytest.mark.parametrize("seed", range(4))
def test_without_a_bind_pose_the_neutral_pose_is_guessed_and_it_says_so(show, tmp_path, seed):
    joints = rig_joints("mixamo")
    rig = RigFile(joints, bone_axes(joints) if seed % 2 else {}, 0.01, turn("x", 90))
    file = rig.save(tmp_path / "clip.glb", bent_at_random(np.random.default_rng(seed)), performed())
    daemon = show(BOXER + section("clip c", file=file))
    daemon.hold("red", 15 * FRAME_TIME, clip="c")

    assert boxer_error(daemon, performance(15))[0] < 5
    assert f"{file}: it has no bind pose" in daemon.log()
    assert "neutral pose: guessed" in run("ringside", "inspect", file).stdout


def test_a_figure_of_the_same_make_lends_its_neutral_pose(show, tmp_path):
    """No clip can show that this rig's hands rest 25 degrees off their forearms' axes."""
    joints = rig_joints("mixamo")
    axes = bone_axes(joints)
    axes["mixamorig:LeftHand"] = axes["mixamorig:LeftHand"] @ turn("x", 25)
    clip = RigFile(joints, axes).save(tmp_path / "c.glb", performance(9), performed()[5:])
    tall = {name: stretch(1, 1.2, 1) @ world @ stretch(1, 1 / 1.2, 1)
            for name, world in T_POSE.items()}
    figure = RigFile(joints, axes).save(tmp_path / "f.glb", tall, bind=tall)
    daemon = show(BOXER + section("figure it", model=figure) + section("clip c", file=clip))
    for name in "it", "red":
        daemon.hold(name, 10 * FRAME_TIME, clip="c")

    wanted = performance(15)["left_wrist"]
    assert degrees_apart(daemon.matrix("it/left_wrist"), wanted @ axes["mixamorig:LeftHand"]) < 1
    assert degrees_apart(daemon.matrix("red/left_wrist"), wanted) > 20


def test_a_skin_with_no_mesh_gives_its_bind_pose(show, tmp_path):
    random = np.random.default_rng(1)
    rig = RigFile(axes={name: any_rotation(random) for name in rig_joints("mixamo")})
    file = rig.save(tmp_path / "clip.glb", bent_at_random(random), performed(), T_POSE, skinned=[])
    daemon = show(BOXER)
    daemon.hold("red", 9 * FRAME_TIME, payload=file.read_bytes())
    assert boxer_error(daemon, performance(9))[0] < 1


def test_a_rest_pose_in_which_only_the_head_is_turned(show, tmp_path):
    turned = body_pose({"head": turn("y", 60)})
    daemon = show(BOXER)
    daemon.hold("red", FRAME_TIME, payload=RigFile().save(tmp_path / "a.glb", turned,
                                                          [turned, T_POSE]).read_bytes())
    assert boxer_error(daemon, T_POSE)[0] < 1


def test_a_clip_that_rests_on_all_fours_is_a_persons(show, tmp_path):
    crawl = body_pose({"waist": turn("x", 100), "left_shoulder": turn("y", -90),
                       "right_shoulder": turn("y", 90)})
    daemon = show(BOXER)
    daemon.hold("red", FRAME_TIME, payload=RigFile().save(tmp_path / "a.glb", crawl,
                                                          [crawl, T_POSE]).read_bytes())
    assert boxer_error(daemon, T_POSE)[0] < 1


def test_a_capture_whose_zero_pose_is_no_body_and_which_opens_on_tiptoe(show):
    export = Export(rest="folded")
    export.axes = {name: turn("x", 180 * ("Leg" in name or "Foot" in name or "Toe" in name))
                   for name in export.joints}
    export.offsets = {name: local[:3, 3] for name, local in export._locals(T_POSE).items()}
    export.frames = [body_pose({"right_ankle": turn("x", max(50 - 5 * frame, 0))})
                     for frame in range(30)]
    daemon = show(BOXER)
    for frame in 0, 25:
        daemon.hold("red", frame * FRAME_TIME, payload=export.text().encode())
        for foot in "left_ankle", "right_ankle":
            assert degrees_apart(daemon.matrix(f"red/{foot}"), export.frames[frame][foot]) < 1


@pytest.mark.parametrize("unit, carrier", [(1, np.eye(4)), (0.01, turn("x", 90))])
def test_a_clip_for_the_same_bones_plays_as_it_is(show, tmp_path, unit, carrier):
    """No guess could find these axes, and retargeting would put the raised feet on the floor."""
    random = np.random.default_rng(3)
    axes = {name: any_rotation(random) for name in rig_joints("mixamo")}
    frames = [bent_at_random(random) for _ in range(3)]
    clip = RigFile("mixamo", axes, unit, carrier).save(tmp_path / "c.glb", frames[0], frames)
    rig = RigFile(axes=axes)
    daemon = show(section("figure it", model=rig.save(tmp_path / "f.glb", bind=T_POSE), scale=1))

    daemon.hold("it", 2 * FRAME_TIME, payload=clip.read_bytes())
    for name in rig.joints:
        assert_near(daemon.matrix(f"it/{name}"), rig.world(name, frames[2]), 1e-4)


def test_an_animals_clip_plays_on_its_bones_whatever_its_rest_pose(show, tmp_path):
    joints = {f"tail{i}": (f"tail{i - 1}" if i else None, place)
              for i, place in enumerate(["pelvis", "waist", "ribs", "chest"])}
    bent = body_pose({"waist": turn("z", 30), "ribs": turn("x", 40)})
    rig = RigFile(joints)
    daemon = show(section("figure it", model=rig.save(tmp_path / "f.glb", bind=T_POSE), scale=1))
    daemon.hold("it", 0, payload=rig.save(tmp_path / "c.glb", bent, [bent, T_POSE]).read_bytes())
    assert_near(daemon.matrix("it/tail3"), bent["chest"], 1e-5)


def loosened(joints, *names):
    return {name: (None if name in names else parent, place)
            for name, (parent, place) in joints.items()}


def with_controls():
    """Rigify's controls have the names that Ringside gives the parts."""
    joints = rig_joints("rigify")
    controls = {f"ORG-{name[4:]}": (parent and parent.replace("DEF-", "ORG-"), place)
                for name, (parent, place) in joints.items() if name != "root"}
    tops = {f"DEF-{bone}.{side}": (f"ORG-{parent}", joints[f"DEF-{bone}.{side}"][1])
            for side in "LR" for bone, parent in
            [("thigh", "spine"), ("shoulder", "spine.003"), ("upper_arm", f"shoulder.{side}")]}
    return {"root": joints["root"], **controls, "head": ("ORG-spine.005", "head"),
            "chest": ("ORG-spine", "ribs"), **joints, **tops}


RIGIFY = rig_joints("rigify")
TREES = {
    "controls": with_controls(),
    "loose chains": loosened(RIGIFY, *(f"DEF-{bone}.{side}" for side in "LR" for bone in
                                       ("thigh", "shoulder", "upper_arm", "breast", "pelvis"))),
    "flat": loosened(dict(reversed(RIGIFY.items())), *RIGIFY),
    "IK feet": {"root": RIGIFY["root"], "DEF-foot.L": ("root", "left_ankle"),
                **{name: joint for name, joint in loosened(RIGIFY, "DEF-foot.R").items()
                   if name != "DEF-foot.L"}},
}


@pytest.mark.parametrize("tree", TREES)
def test_bones_that_do_not_hang_from_each_other(show, tmp_path, tree):
    rig = RigFile(TREES[tree])
    skinned = [name for name in rig.joints if name.startswith("DEF-")]
    file = rig.save(tmp_path / "rig.glb", frames=performed(), bind=T_POSE, skinned=skinned)
    daemon = show(BOXER + section("figure it", model=file, scale=1))

    turns = {"left_elbow": (0, -60, 0), "left_knee": (60, 0, 0), "chest": (0, 0, 60),
             "head": (0, 60, 0)}
    daemon.pose({part: {"deg": degrees} for part, degrees in turns.items()}, figure="it")
    posed = body_pose({part.replace("chest", "ribs"): euler(degrees)
                       for part, degrees in turns.items()})
    for name in skinned:
        assert_near(daemon.matrix(f"it/{name}"), rig.world(name, posed), 1e-5)

    for figure in "it", "red":
        daemon.hold(figure, 11 * FRAME_TIME, clip="take")
    for name in rig.joints.keys() - {"head", "chest"}:
        assert_near(daemon.matrix(f"it/{name}"), rig.world(name, performance(11)), 1e-5)
    assert boxer_error(daemon, performance(11))[0] < 5


def hand_and_face(*paths):
    """A BVH body with more joints. A path is a parent and then NAME:X, with X the offset."""
    export = Export()
    for parent, *chain in map(str.split, paths):
        for name, _, offset in (word.rpartition(":") for word in chain):
            export.joints[name] = (parent, export.joints[parent][1])
            export.orders[name], export.axes[name] = "ZXY", np.eye(4)
            export.offsets[name], parent = np.array([float(offset), 0, 0]), name
    return export.text()


@pytest.mark.parametrize("paths, wanted", [
    (["mixamorig:LeftHand LeftInHandRing:4 LeftHandRing1:4 LeftHandRing2:3 LeftHandRing3:2"],
     {"leftRingProximal": "LeftHandRing1", "leftRingDistal": "LeftHandRing3"}),
    (["mixamorig:LeftHand ring0:2 ring1:6 ring2:3 ring3:2"], {"leftRingProximal": "ring1"}),
    (["mixamorig:LeftHand ring1:8 ring2:4 ring3:3 ring4:2"], {"leftRingProximal": "ring1"}),
    ([f"mixamorig:RightHand finger{n}-1:-8 finger{n}-2:-3" for n in (1, 5, 4, 2, 3)],
     {"rightThumbMetacarpal": "finger1-1", "rightRingProximal": "finger4-1"}),
    (["mixamorig:LeftHand 左薬指１:8 左薬指２:3", "mixamorig:Head 両目:1", "mixamorig:Head 左目:3"],
     {"leftRingProximal": "左薬指１", "leftEye": "左目"}),
    (["mixamorig:Head UpperJaw:1", "mixamorig:Head JawRoot:1", "mixamorig:Head Eyelid_R:1",
      "mixamorig:Head Eye_R:-3"], {"jaw": "JawRoot", "rightEye": "Eye_R"}),
], ids=["in hand", "unnamed palm", "finger tip", "numbered", "mmd", "face"])
def test_fingers_eyes_and_jaw(show, tmp_path, paths, wanted):
    (tmp_path / "body.bvh").write_text(hand_and_face(*paths))
    daemon = show(section("figure it", model=tmp_path / "body.bvh"))
    assert {part: joint_of(daemon, part) for part in wanted} == wanted


def test_a_calibration_frame_is_skipped_in_gltf_too(show, tmp_path):
    file = RigFile().save(tmp_path / "a.glb", frames=[T_POSE, *performed(turn("y", 180))])
    daemon = show(BOXER)
    for time, frame in (0, 0), (11 * FRAME_TIME, 10):
        daemon.hold("red", time, payload=file.read_bytes())
        assert degrees_between(limb_directions([boxer_points(daemon)]),
                               limb_directions([performed_points(frame)])).max() < 5


@pytest.mark.parametrize("rest, lift, wanted",
                         [(0, 0.5, 0.5), (0, 0.03, 0), (0.5, 0.5, 0), (-0.9, 0, 0)],
                         ids=["airborne", "uneven floor", "on a stage", "resting at its hips"])
def test_a_clip_that_is_airborne_throughout_stays_in_the_air(show, tmp_path, rest, lift, wanted):
    file = RigFile().save(tmp_path / "a.glb", staged(T_POSE, move(0, rest, 0)),
                          [staged(A_POSE, move(0, lift, 0))] * 20)
    daemon = show(BOXER)
    daemon.hold("red", 0.5, payload=file.read_bytes())
    points = boxer_points(daemon)
    leg = np.linalg.norm(points["left_hip"] - points["left_ankle"])
    assert daemon.bounds("red")[0, 1] == pytest.approx(wanted * leg / 0.78, abs=0.01)


@pytest.mark.parametrize("format", ["glb", "bvh"])
def test_a_strafe_travels_sideways(show, tmp_path, format):
    """The hips turn towards the way of travel, and the chest turns back."""
    frames = [staged(body_pose({"pelvis": turn("y", 85), "waist": turn("y", -70)}),
                     move(step / 10, 0, 0)) for step in range(20)]
    export = Export()
    export.frames = [staged(pose, turn("y", 130)) for pose in frames]
    clip = (export.text().encode() if format == "bvh"
            else RigFile().save(tmp_path / "a.glb", frames[0], frames).read_bytes())
    daemon = show(BOXER)
    daemon.hold("red", 19 * FRAME_TIME, payload=clip)
    assert degrees_between(daemon.position("red/pelvis") * (1, 0, 1), np.array([1, 0, 0])) < 2


@pytest.mark.parametrize("unit", [0.01, 100])
def test_a_mannequin_has_its_size_whatever_the_nodes_scale(show, tmp_path, unit):
    daemon = show(section("figure f0", model=RigFile().save(tmp_path / "0.glb"))
                  + section("figure f1", model=RigFile(unit=unit).save(tmp_path / "1.glb")))
    assert_near(daemon.bounds("f1"), daemon.bounds("f0"), 1e-3)


def inspected(tmp_path, joints, *settings, **keys):
    file = RigFile(joints).save(tmp_path / "rig.glb", bind=T_POSE, **keys)
    options = [f"--set=figure model.{line}" for line in settings]
    return run("ringside", "inspect", file, *options).stdout


def test_inspect_checks_its_map_against_the_skin(tmp_path):
    skinned = [name for name in TREES["controls"] if name.startswith("DEF-")]
    assert "moves its own skin" in inspected(tmp_path, TREES["controls"], skinned=skinned)

    wrong = ", ".join(f"{side}_{part}=ORG-{bone}.{side[0].upper()}" for side in SIDES
                      for part, bone in (("wrist", "hand"), ("ankle", "foot")))
    assert ("warning: left_elbow is ORG-forearm.L, which moves little of the skin"
            in inspected(tmp_path, TREES["controls"], f"humanoid={wrong}", skinned=skinned))


def test_inspect_sees_swapped_sides_and_a_joint_that_is_one_out(tmp_path):
    swap = {"Left": "Right", "Right": "Left"}
    swapped = {name: (parent, place.replace(side.lower(), swap[side].lower()) if side else place)
               for name, (parent, place) in rig_joints("mixamo").items()
               for side in [next((side for side in swap if side in name), None)]}
    assert "left and right may be swapped" in inspected(tmp_path, swapped)
    assert "left_knee is far from the middle" in inspected(
        tmp_path, "makehuman", "humanoid=left_knee=lowerleg02.L")
    assert "left_shoulder is far from the trunk" in inspected(
        tmp_path, "makehuman", "humanoid=left_shoulder=lowerarm01.L, left_elbow=lowerarm02.L")


def test_a_pose_that_was_stored_in_the_files_tree_keeps_its_place(show, tmp_path):
    """A release that left the foot hanging from the root stored this, and had the toe here."""
    rig = RigFile(TREES["IK feet"]).save(tmp_path / "rig.glb", bind=T_POSE)
    daemon = show(section("figure it", model=rig, scale=2))
    daemon.ask("restore", version=3, state={
        "width": 96, "height": 64, "files": [], "sections": {},
        "figures": {"it": {"skeleton": 723951724, "scale": 2, "driver": "pose"}},
        "nodes": {
            "it/DEF-foot.L": {"posed": ["position", "rotation"], "local": {
                "rotation": [0, 0.3420201, 0, 0.9396926], "position": [0.2, 0.3, 0.1]}},
            "it/DEF-shin.L": {"posed": ["rotation"], "local": {
                "rotation": [0.258819, 0, 0, 0.9659258], "position": [0, -0.4, 0]}}}})
    assert_near(daemon.matrix("it/DEF-toe.L"), move(0.36712, 0.18, 0.29917) @ turn("y", 40), 1e-4)


def test_a_biped_turns_its_pelvis_though_its_legs_hang_from_the_spine(show, tmp_path):
    file = RigFile("biped").save(tmp_path / "rig.glb", bind=T_POSE)
    daemon = show(section("figure it", model=file))
    daemon.hold("it", 20 * FRAME_TIME, payload=Export().text().encode())

    assert degrees_apart(daemon.matrix("it/Bip01 Pelvis"), performance(20)["pelvis"]) < 1


def test_a_helper_that_is_named_after_a_joint_takes_no_limb(show, tmp_path):
    """A kneecap and an elbow's corrective bone hang beside the bones that bend."""
    joints = {}
    for name, (parent, place) in rig_joints("unreal").items():
        if place.endswith(("knee", "elbow")):
            joints[f"{place.partition('_')[2]}_{place[0]}"] = parent, place
        joints[name] = parent, place
    daemon = show(section("figure it", model=RigFile(joints).save(tmp_path / "a.glb", bind=T_POSE)))

    assert joint_of(daemon, "left_knee") == "calf_l"
    assert joint_of(daemon, "right_elbow") == "lowerarm_r"


@pytest.mark.parametrize("tree", ["whole", "controls"])
def test_a_second_character_in_the_same_place_keeps_its_own_bones(show, tmp_path, tree):
    first = {"rig": (None, "origin")} | {
        name: (parent or "rig", place)
        for name, (parent, place) in TREES.get(tree, rig_joints("mixamo")).items()}
    second = {f"{name}_2": (parent and f"{parent}_2", place)
              for name, (parent, place) in first.items()}
    file = RigFile(first | second).save(tmp_path / "two.glb", bind=T_POSE)
    daemon = show(section("figure it", model=file, anchor="pelvis"))
    before = daemon.positions("it")
    daemon.pose({f"it/{part}": {"deg": [30, 30, 30]} for part in PARTS[1:]})
    after = daemon.positions("it")

    assert not [name for name in second if np.linalg.norm(after[name] - before[name]) > 1e-4]
    assert not joint_of(daemon, "head").endswith("_2")


def test_a_zero_pose_whose_arms_and_collar_bones_run_up_the_spine_is_not_neutral(show, tmp_path):
    """Every bone lies along its own Y, and only the hips are turned round."""
    export = Export()
    for name, (_, place) in export.joints.items():
        side, _, kind = place.rpartition("_")
        if kind in ("collar", "shoulder", "elbow", "wrist", "finger"):
            export.axes[name] = turn("z", -90 if side == "left" else 90)
    export.offsets = {name: local[:3, 3] for name, local in export._locals(T_POSE).items()}
    daemon = show(section("figure it", model=RigFile().save(tmp_path / "a.glb", bind=T_POSE)))
    daemon.hold("it", 0, payload=export.text().encode())

    assert degrees_apart(daemon.matrix("it/leftShoulder"), np.eye(4)) < 5


def test_an_arm_with_no_wrist_has_no_grip(show, tmp_path):
    joints = {name: joint for name, joint in rig_joints("vroid").items()
              if joint[1] != "left_wrist"}
    daemon = show(section("figure it", model=RigFile(joints).save(tmp_path / "a.glb", bind=T_POSE)))

    daemon.refusal("set", section="node sword", values={"parent": "it/left_grip"})
    daemon.set("node sword", parent="it/right_grip")
