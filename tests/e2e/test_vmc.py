"""`ringctl vmc`, fed with datagrams on a loopback port of its own choosing."""

import contextlib
import math
import random
import socket
import struct
import subprocess

import numpy as np
import pytest

from geometry import apply, assert_near, degrees_between, move, turn
from gltf_writer import Gltf
from harness import BUILD, PATIENCE, Daemon, environment, wait_until

BOXER = "[figure one]\n"
BONE, ROOT, WEIGHT = "/VMC/Ext/Bone/Pos", "/VMC/Ext/Root/Pos", "/VMC/Ext/Blend/Val"


def padded(text):
    return text.encode() + bytes(4 - len(text.encode()) % 4)


def osc(address, *arguments):
    kinds = "".join({str: "s", float: "f", int: "i"}[type(argument)] for argument in arguments)
    return padded(address) + padded("," + kinds) + b"".join(
        padded(argument) if kind == "s" else struct.pack(">" + kind, argument)
        for kind, argument in zip(kinds, arguments))


def bundle(*packets):
    """Dated far in the future, as from a sender whose clock is wrong."""
    return b"#bundle\0" + b"\xff" * 8 + b"".join(
        struct.pack(">i", len(packet)) + packet for packet in packets)


def bone(name, axis="x", degrees=0, at=(0, 0, 0), address=BONE, extra=()):
    """In Unity's terms: the figure's left is -X, and a positive turn is clockwise."""
    half = math.radians(degrees) / 2
    return osc(address, name, *map(float, at), *(math.sin(half) * (axis == one) for one in "xyz"),
               math.cos(half), *extra)


APPLY = osc("/VMC/Ext/Blend/Apply")
LEFT_ARM_UP = bone("LeftUpperArm", "z", -90)
RIGHT_FOREARM_FORWARD = bone("RightLowerArm", "y", -90)


class Bridge:
    def __init__(self, daemon):
        self.process = subprocess.Popen(
            [BUILD / "ringctl", "--socket", daemon.path, "vmc", "one", "--port", "0"],
            stderr=subprocess.PIPE, text=True, env=environment())
        self.greeting = self.process.stderr.readline()
        assert "listening" in self.greeting
        self.port = int(self.greeting.split()[-1])
        self.udp = socket.socket(type=socket.SOCK_DGRAM)

    def until(self, condition, *packets):
        """Sends them again and again, as senders do, because a full socket drops datagrams."""
        def attempt():
            for packet in packets:
                self.udp.sendto(packet, ("127.0.0.1", self.port))
            assert self.process.poll() is None, self.process.stderr.read()
            return condition()
        wait_until(attempt)

    def close(self):
        self.udp.close()
        self.process.terminate()
        self.log = self.process.communicate(timeout=PATIENCE)[1]
        assert self.process.returncode == 0, self.log


@pytest.fixture
def bridge_to(start):
    with contextlib.ExitStack() as bridges:
        yield lambda daemon: bridges.enter_context(contextlib.closing(Bridge(daemon)))


def points(daemon, joint, tip, direction):
    limb = daemon.position(f"one/{tip}") - daemon.position(f"one/{joint}")
    return degrees_between(limb, np.array(direction, float)) < 0.5


def left_arm_is_up(daemon):
    return points(daemon, "left_shoulder", "left_elbow", (0, 1, 0))


def is_at(daemon, node, place):
    return np.allclose(daemon.position(node), place, atol=1e-4)


def save_avatar(path, version, expressions=()):
    """A VRM with legs of 0.8 m, under a node that scales centimetres. Version 0 faces -Z."""
    file, ahead = Gltf(), 1 if version else -1
    nodes = {None: file.node("rig", scale=[0.01] * 3, translation=[0, 0.1, 0])}

    def add(name, parent, x, y, z=0):
        nodes[name] = file.node(f"b{len(nodes)}", nodes[parent],
                                translation=[ahead * x, y, ahead * z])

    add("hips", None, 0, 90)
    for name, parent in ("spine", "hips"), ("chest", "spine"), ("neck", "chest"), ("head", "neck"):
        add(name, parent, 0, 14)
    for name, x in ("jaw", 0), ("leftEye", 3), ("rightEye", -3):
        add(name, "head", x, 5, 5)
    file.node("tail", nodes["hips"], translation=[0, 0, -10 * ahead])
    for side, x in ("left", 1), ("right", -1):
        chains = {"chest": {"Shoulder": (3 * x, 10), "UpperArm": (12 * x, 0),
                            "LowerArm": (25 * x, 0), "Hand": (25 * x, 0),
                            "ThumbMetacarpal" if version else "ThumbProximal": (2 * x, 0),
                            "ThumbProximal" if version else "ThumbIntermediate": (3 * x, 0)},
                  side + "Hand": {"LittleProximal": (8 * x, 0), "LittleIntermediate": (2 * x, 0)},
                  "hips": {"UpperLeg": (9 * x, -10), "LowerLeg": (0, -40), "Foot": (0, -40),
                           "Toes": (0, -10, 10)}}
        for parent, chain in chains.items():
            for name, offset in chain.items():
                add(side + name, parent, *offset)
                parent = side + name
    del nodes[None]

    targets = [{"POSITION": [(0, 0, 1)] * 4}] * max(1, len(expressions))
    mesh = file.mesh(file.quad(-20, -100, 40, 170, targets=targets))
    face = file.node("face", nodes["hips"], mesh=mesh)
    if version:
        presets = {name: {"morphTargetBinds": [{"node": face, "index": index, "weight": 1}]}
                   for index, name in enumerate(expressions)}
        file.json["extensions"] = {"VRMC_vrm": {
            "specVersion": "1.0", "expressions": {"preset": presets},
            "humanoid": {"humanBones": {name: {"node": node} for name, node in nodes.items()}}}}
    else:
        groups = [{"name": name, "presetName": name.lower(),
                   "binds": [{"mesh": mesh, "index": index, "weight": 100}]}
                  for index, name in enumerate(expressions)]
        file.json["extensions"] = {"VRM": {
            "blendShapeMaster": {"blendShapeGroups": groups},
            "humanoid": {"humanBones": [{"bone": name, "node": node}
                                        for name, node in nodes.items()]}}}
    file.json["extensionsUsed"] = list(file.json["extensions"])
    file.save(path)
    return f"[figure one]\nmodel = {path.name}\n"


def test_it_listens_on_loopback_alone(start, bridge_to):
    bridge = bridge_to(start(BOXER))
    with open("/proc/net/udp") as sockets:
        addresses = [line.split()[1] for line in sockets]
    assert f"0100007F:{bridge.port:04X}" in addresses
    assert f"00000000:{bridge.port:04X}" not in addresses


@pytest.mark.parametrize("version, up, ahead", [
    (None, "auto", 1), (0, "auto", 1), (1, "auto", 1), (0, "y", -1)])
def test_bones_turn_alike_on_every_humanoid(start, bridge_to, tmp_path, version, up, ahead):
    scene = BOXER if version is None else save_avatar(tmp_path / "one.vrm", version)
    daemon = start(f"{scene}up = {up}")
    knee_up = bone("LeftUpperLeg", "x", -90, extra=("more", 7))

    bridge_to(daemon).until(
        lambda: left_arm_is_up(daemon) and points(daemon, "left_hip", "left_knee", (0, 0, ahead))
        and points(daemon, "right_elbow", "right_wrist", (0, 0, ahead)),
        LEFT_ARM_UP, bundle(bone("Tail"), bundle(RIGHT_FOREARM_FORWARD), knee_up))
    assert points(daemon, "right_shoulder", "right_elbow", (-ahead, 0, 0))
    assert daemon.ask("status")["refused"] == 0


def test_a_child_makes_the_turn_of_a_bone_that_the_figure_lacks(start, bridge_to):
    daemon = start(BOXER)
    bridge_to(daemon).until(lambda: left_arm_is_up(daemon), bundle(
        bone("UpperChest", "z", -20), bone("LeftShoulder", "z", -30),
        bone("LeftUpperArm", "z", -40)))


@pytest.mark.parametrize("version", [0, 1])
def test_unitys_first_thumb_bone_is_the_metacarpal(start, bridge_to, tmp_path, version):
    daemon = start(save_avatar(tmp_path / "one.vrm", version))
    bridge_to(daemon).until(
        lambda: points(daemon, "leftThumbMetacarpal", "leftThumbProximal", (0, 1, 0)),
        bone("LeftThumbProximal", "z", -90))


@pytest.mark.parametrize("version", [0, 1])
def test_the_root_moves_the_body_in_proportion_to_its_legs(start, bridge_to, tmp_path, version):
    daemon = start(save_avatar(tmp_path / "one.vrm", version) + "position = 5 0 0\ndeg = 0 90 0")
    stand = move(5, 0, 0) @ turn("y", 90)
    legs = [bone(side + name, at=offset) for side, x in (("Left", -1), ("Right", 1))
            for name, offset in [("UpperLeg", (0.05 * x, -0.02, 0)), ("LowerLeg", (0, -0.2, 0)),
                                 ("Foot", (0, -0.2, 0))]]

    # The sender is half the size. It goes 1 m to its right and faces that way, and leans 0.1 m on.
    bridge_to(daemon).until(
        lambda: is_at(daemon, "one/pelvis", apply(stand, (-2.2, 2 * 0.38 + 0.1, 0))),
        bundle(bone("root", "y", 90, (1, 0, 0), ROOT), bone("Hips", at=(0, 0.4, 0.1)), *legs))
    assert points(daemon, "left_shoulder", "left_elbow", stand[:3, :3] @ (0, 0, 1))
    assert_near(daemon.matrix("one"), stand)


def test_a_sender_of_rotations_alone_leaves_the_figure_standing(start, bridge_to):
    daemon = start(BOXER)
    pelvis = daemon.position("one/pelvis")
    bridge_to(daemon).until(lambda: left_arm_is_up(daemon), bundle(bone("Hips"), LEFT_ARM_UP))
    assert is_at(daemon, "one/pelvis", pelvis)


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("sent", [("Joy", "A", "Blink_L"), ("happy", "aa", "blinkLeft")])
def test_expressions_go_by_either_versions_names(start, bridge_to, tmp_path, version, sent):
    names = ("happy", "aa", "blinkLeft") if version else ("Joy", "A", "Blink_L")
    daemon = start(save_avatar(tmp_path / "one.vrm", version, names))
    bridge = bridge_to(daemon)

    def weights():
        morphs = daemon.ask("list", figure="one")["morphs"]
        return [morphs[name if version else name.lower()] for name in names]

    values = [osc(WEIGHT, name, weight) for name, weight in zip((*sent, "Wag"), (0.25, 0.5, 3, 1))]
    bridge.until(lambda: left_arm_is_up(daemon), bundle(*values, LEFT_ARM_UP))
    assert weights() == [0, 0, 0]
    bridge.until(lambda: weights() == [0.25, 0.5, 1], APPLY)
    assert daemon.ask("status")["refused"] == 0


def test_bones_that_take_a_figure_over_leave_its_expressions(start, tmp_path):
    daemon = start(save_avatar(tmp_path / "one.vrm", 1, ["happy"]))
    daemon.ask("retarget", figure="one", expressions={"happy": 0.75})
    daemon.ask("retarget", figure="one", bones={"head": {"deg": [0, 9, 0]}})
    assert daemon.ask("list", figure="one")["morphs"]["happy"] == 0.75


def test_a_bone_named_root_is_not_the_root(start, bridge_to):
    daemon = start(BOXER)
    bridge_to(daemon).until(lambda: left_arm_is_up(daemon),
                            bundle(bone("Root", at=(3, 0, 0)), LEFT_ARM_UP))
    assert abs(daemon.ask("get", node="one/pelvis")["world"][12]) < 0.1


@pytest.mark.parametrize("version", [0, 1])
def test_each_bone_turns_from_its_parent(start, tmp_path, version):
    """The avatar's rotations are zero at rest, so each local rotation is the one that was sent. A
    turn about Y leaves no roll for a forearm to share."""
    daemon = start(save_avatar(tmp_path / "one.vrm", version))
    joints = daemon.ask("list", figure="one")["humanoid"]
    angles = {name: 10 + 2 * index for index, name in enumerate(joints)}
    assert {"jaw", "rightEye", "rightLittleIntermediate"} <= set(angles)

    daemon.ask("retarget", figure="one",
               bones={name: {"deg": [0, angle, 0]} for name, angle in angles.items()})
    for name, angle in angles.items():
        assert_near(daemon.matrix(f"one/{joints[name]}", "local")[:3, :3], turn("y", angle)[:3, :3])


def test_other_joints_keep_the_poses_of_other_clients(start, tmp_path):
    daemon = start(save_avatar(tmp_path / "one.vrm", 1))
    daemon.ask("retarget", figure="one", bones={"hips": {}})
    daemon.pose({"one/tail": {"deg": [30, 0, 0]}})
    daemon.ask("retarget", figure="one", bones={"leftUpperArm": {"deg": [0, 0, 90]}})
    assert left_arm_is_up(daemon)
    assert_near(daemon.matrix("one/tail", "local")[:3, :3], turn("x", 30)[:3, :3])


def test_only_bones_take_a_figure_over(start, tmp_path):
    daemon = start(save_avatar(tmp_path / "one.vrm", 1, ["happy"]))
    daemon.ask("retarget", figure="one", bones={}, expressions={"JOY": 0.5})
    assert daemon.ask("list", figure="one")["morphs"]["happy"] == 0.5
    assert daemon.ask("get", node="one")["driver"] == "idle"
    daemon.ask("retarget", figure="one", bones={"head": {}})
    assert daemon.ask("get", node="one")["driver"] == "pose"


def test_a_refused_request_changes_nothing(start):
    daemon = start(BOXER)
    arm = {"leftUpperArm": {"deg": [0, 0, 90]}}
    for arguments, cause in [({"bones": {**arm, "head": {"xyzw": [0, 0, 0, 0]}}}, "head"),
                             ({"bones": arm, "expressions": {"happy": "very"}}, "happy")]:
        assert cause in daemon.refusal("retarget", figure="one", **arguments)["message"]
    assert not left_arm_is_up(daemon)


def test_a_dump_plays_the_bridges_poses_again(start, bridge_to, tmp_path):
    daemon = start(BOXER)
    bridge_to(daemon).until(lambda: left_arm_is_up(daemon), LEFT_ARM_UP)
    daemon.ctl("dump", tmp_path / "show.jsonl")
    second = start(BOXER)
    second.ctl("replay", tmp_path / "show.jsonl")
    assert left_arm_is_up(second)


def test_junk_is_survived(start, bridge_to):
    daemon = start(BOXER)
    bridge = bridge_to(daemon)
    unsound = [bone("LeftUpperArm", degrees=math.nan), bone("Hips", at=(math.inf, 0, 0)),
               bone("Hips", at=(1e30, 0, 0)), osc(BONE, "LeftUpperArm", *[0.0] * 7), bone(""),
               osc(BONE, "LeftUpperArm", 1.0), osc(BONE, *["LeftUpperArm"] * 8), osc(BONE),
               osc(WEIGHT, "Joy", math.nan), bone("Neck").replace(b"ck", b"\xff\xff"),
               padded(BONE) + padded(",b") + b"\xff" * 8, APPLY]
    pelvis = daemon.position("one/pelvis")
    bridge.until(lambda: left_arm_is_up(daemon), b"", b"\xff", bundle(LEFT_ARM_UP, *unsound))
    assert is_at(daemon, "one/pelvis", pelvis)

    dice, whole = random.Random(1), bundle(bundle(bone("Neck")), osc(WEIGHT, "A", 1), APPLY)
    for _ in range(20):
        mangled = [bytes(dice.choice(b"\0\xff,bdhSTm#") if dice.random() < 0.02 else byte
                         for byte in whole[:dice.randrange(2 * len(whole))]) for _ in range(50)]
        bridge.until(lambda: daemon.ask("clock"), *mangled)
    bridge.until(lambda: points(daemon, "right_elbow", "right_wrist", (0, 0, 1)),
                 bundle(*(bone(f"Made{number}") for number in range(600))),
                 bundle(*(bone(f"Up{number}") for number in range(600))), RIGHT_FOREARM_FORWARD)
    assert daemon.ask("status")["refused"] == 0


def test_it_follows_a_figure_that_has_grown(start, bridge_to):
    daemon = start(BOXER + "scale = 1")
    bridge, pelvis = bridge_to(daemon), daemon.position("one/pelvis")
    bridge.until(lambda: left_arm_is_up(daemon), LEFT_ARM_UP)
    daemon.set("figure one", scale=2)
    step = bone("root", at=(-1, 0, 0), address=ROOT)
    bridge.until(lambda: is_at(daemon, "one/pelvis", 2 * pelvis + (1, 0, 0)), step)


def test_it_follows_a_new_model_and_a_new_daemon(tmp_path, bridge_to):
    config, path = tmp_path / "scene.ini", tmp_path / "socket"
    config.write_text(BOXER)
    with Daemon(config, path=path) as first:
        bridge = bridge_to(first)
        bridge.until(lambda: left_arm_is_up(first), LEFT_ARM_UP)
        first.rewrite(save_avatar(tmp_path / "one.vrm", 1))
        bridge.until(lambda: left_arm_is_up(first), LEFT_ARM_UP)
    with Daemon(config, path=path) as second:
        bridge.until(lambda: left_arm_is_up(second), LEFT_ARM_UP)


def test_it_names_what_keeps_it_from_starting(start, bridge_to):
    daemon = start(BOXER)
    taken = bridge_to(daemon).port
    for arguments, cause in [(("onw", "--port", 0), "no figure 'onw'"),
                             (("one", "--listen", "nowhere"), "--listen needs an address"),
                             (("one", "--port", taken), "already in use")]:
        assert cause in daemon.ctl("vmc", *arguments, status=1).stderr
