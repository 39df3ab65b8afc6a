"""`bind` and packed poses."""

import json
import struct

import numpy as np
import pytest

from geometry import assert_near
from harness import Daemon, wait_until
from test_recording import drawn, recording, requests

SCENE = """
[node card]
shape = quad
spin = 0 0 40
[node tag]
parent = card
position = 1 0 0
[figure red]
anchor = left_heel
[figure blue]
position = 1 0 0
deg = 0 70 0
idle = jab
[figure green]
smoothing = on
anchor = auto
"""
NAMES = ["blue/right_wrist", "tag", "red/left_knee", "blue", "green/left_hip", "red/left_elbow",
         "blue/pelvis", "card", "red/left_shoulder", "blue/spine", "green/left_knee"]
QUARTER_ABOUT_Z = [0, 0, 1, 1]


def pack(*rotations):
    return b"".join(struct.pack("<4f", *rotation) for rotation in rotations)


def bind(client, *names, **arguments):
    return client.ask("bind", joints=names, **arguments)["layout"]


def test_a_packed_rotation_is_xyzw_of_any_length(show):
    daemon = show("[node arm]\n[node hand]\nparent = arm\nposition = 2 0 0")
    daemon.send("pose", layout=bind(daemon, "hand", "arm"),
                payload=pack([0, 0, 0, 1e-3], QUARTER_ABOUT_Z))
    assert_near(daemon.position("hand"), [0, 2, 0])


@pytest.mark.parametrize("arguments", [
    {}, {"space": "rest"}, {"space": "world"}, {"over": 1}, {"over": 0}, {"reset": True}])
def test_it_means_what_the_json_pose_means(tmp_path, arguments):
    (tmp_path / "scene.ini").write_text(SCENE)
    poses = np.random.default_rng(1).normal(size=(3, len(NAMES), 4))
    packed = json.dumps({"cmd": "bind", "joints": NAMES}).encode() + b"\n"
    plain = b""
    for step, pose in enumerate(poses):
        head = {"at": 0.3 * (step + 1), "cmd": "pose", **arguments}
        joints = {name: {"xyzw": list(rotation)} for name, rotation in zip(NAMES, pose)}
        plain += json.dumps({**head, "joints": joints}).encode() + b"\n"
        packed += json.dumps({**head, "layout": 1, "bytes": 16 * len(NAMES)}).encode() + b"\n"
        packed += pack(*pose)

    pictures = []
    for script in b"", plain, packed:
        (tmp_path / "script").write_bytes(script)
        pictures.append(drawn(tmp_path / "script", "--config", tmp_path / "scene.ini",
                              "--set=display.size=200x150", "--time=0.93"))
    untouched, expected, actual = pictures
    assert np.any(abs(expected - untouched) > 16, axis=2).sum() > 500
    assert np.any(abs(expected - actual) > 16, axis=2).sum() <= 2


@pytest.mark.parametrize("payload, words", [
    (pack(QUARTER_ABOUT_Z, [0, 0, 0, 0]), "b: 0, 0, 0, 0 is no rotation: it is a zero"),
    (pack(QUARTER_ABOUT_Z, [0, np.nan, 0, 1]), "finite"),
    (pack(QUARTER_ABOUT_Z, [np.inf, 0, 0, 1]), "finite"),
    (pack(QUARTER_ABOUT_Z, [3e38, 0, 0, 1]), "finite"),
    (pack(QUARTER_ABOUT_Z), "32 bytes, not 16"),
    (pack(QUARTER_ABOUT_Z, QUARTER_ABOUT_Z) + b"\n", "32 bytes, not 33"),
    (b"", "not 0"), (None, "not 0")])
def test_a_bad_pose_changes_nothing(show, payload, words):
    daemon = show("[node a]\n[node b]")
    error = daemon.refusal("pose", layout=bind(daemon, "a", "b"), payload=payload)
    assert error["code"] == "bad_value" and words in error["message"]
    assert_near(daemon.matrix("a"), np.eye(4))


def test_bad_layouts_are_refused_by_name(show):
    daemon = show("[figure red]")
    turn = pack(QUARTER_ABOUT_Z)
    layout = bind(daemon, "red/head")
    for joints, words in [
            (["red/haed"], "head"), ([], "1 to"), (["red/head", 3], "full name"),
            (["red/left_wrist", "red/left_glove"], "same node")]:
        assert words in daemon.refusal("bind", joints=joints, reset=True)["message"]
    assert "whole" in daemon.refusal("pose", layout=layout + 0.5, payload=turn)["message"]
    assert "or else" in daemon.refusal("pose", layout=layout, joints={}, payload=turn)["message"]
    assert "or else" in daemon.refusal("pose", joints={}, payload=turn)["message"]
    with daemon.connect() as other:
        assert "bind" in other.refusal("pose", layout=layout, payload=turn)["message"]
    daemon.ask("pose", layout=layout, payload=turn)


def test_a_layout_follows_its_names_through_reloads(show):
    arm = "[node arm]\n[node hand]\nparent = arm\nposition = 2 0 0\n"
    daemon = show(arm)
    layout = bind(daemon, "arm")
    daemon.rewrite("[node other]")
    turn = {"layout": layout, "payload": pack(QUARTER_ABOUT_Z)}
    assert daemon.refusal("pose", **turn)["code"] == "unknown_node"
    daemon.rewrite("[figure red]\n" + arm)
    daemon.ask("pose", **turn)
    assert_near(daemon.position("hand"), [0, 2, 0])


def test_a_connection_has_only_so_many_layouts(show):
    with show("[node a]").connect() as client:
        assert [bind(client, "a") for _ in range(4096)] == list(range(1, 4097))
        assert client.refusal("bind", joints=["a"])["code"] == "limit"
        assert bind(client, "a", layout=7) == 7
        assert bind(client, "a", reset=True) == 1
        assert client.refusal("pose", layout=7, payload=pack(QUARTER_ABOUT_Z))


def test_two_clients_with_the_same_number_are_recorded_dumped_and_replayed(tmp_path):
    tape, dump = tmp_path / "tape", tmp_path / "dump"
    with Daemon("boxing", size="240x135") as daemon, daemon.connect() as other:
        assert bind(daemon, "red/left_shoulder") == bind(other, "blue/spine", "blue/left_hip") == 1
        with recording(daemon.path, tape):
            for angle in 0.2, 0.5:
                daemon.ask("pose", layout=1, payload=pack([0, 0, angle, 1]))
                other.ask("pose", layout=1, payload=pack([angle, 0, 0, 1], [-angle, 0, 0, 1]))
            captured = daemon.picture()
        daemon.ctl("dump", dump)
        turned = daemon.matrix("blue/left_hip", "local")

    for path in tape, dump:
        assert [request["cmd"] for request in requests(path)][1:7] == [
            "bind", "pose", "bind", "pose", "pose", "pose"]
        assert np.array_equal(drawn(path), captured)
    with Daemon("boxing") as fresh:
        fresh.ctl("replay", tape)
        assert_near(fresh.matrix("blue/left_hip", "local"), turned)


def test_a_dump_of_more_layouts_than_a_connection_has_still_plays(start, tmp_path):
    daemon = start("[node a]\nshape = quad\n[node b]\nshape = triangle\nposition = 1 0 0")
    first = bind(daemon, "a")
    daemon.ask("pose", layout=first, payload=pack(QUARTER_ABOUT_Z))
    for _ in range(4100):
        daemon.send("pose", layout=bind(daemon, "b", layout=2), payload=pack(QUARTER_ABOUT_Z))
    daemon.ask("pose", layout=first, payload=pack([0, 0, 0.3, 1]))
    daemon.ctl("dump", tmp_path / "dump")
    assert np.array_equal(drawn(tmp_path / "dump", "--config", daemon.config), daemon.picture())


def about_z(degrees):
    return pack([0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)])


def stream(*poses, **arguments):
    """Poses with no id, which repeat their lines. Each is a layout and its payload."""
    return b"".join(
        json.dumps({"cmd": "pose", "layout": layout, "bytes": len(payload), **arguments}).encode()
        + b"\n" + payload for layout, payload in poses)


def degrees_of(daemon, node):
    x, y = daemon.matrix(node, "local")[:2, 0]
    return np.degrees(np.arctan2(y, x))


def test_a_stream_of_poses_is_checked_counted_and_recorded_one_by_one(start, tmp_path):
    daemon = start("[node a]\nshape = quad\n[node b]\nshape = triangle\nposition = 1 0 0")
    a, b = bind(daemon, "a"), bind(daemon, "b")
    good = [(layout, about_z(step / layout)) for step in range(81) for layout in (a, b)]
    tape, dump = tmp_path / "tape", tmp_path / "dump"
    with recording(daemon.path, tape):
        before = daemon.ask("status")["requests"]
        daemon.socket.sendall(stream(*good[:99], (b, pack([0, 0, 0, 0])), *good[99:]))
        assert "zero quaternion" in daemon.receive()["error"]["message"]
        assert daemon.ask("status")["requests"] == before + len(good) + 2
        captured = daemon.picture()
    daemon.ctl("dump", dump)

    assert_near([degrees_of(daemon, "a"), degrees_of(daemon, "b")], [80, 40], 1e-3)
    for path in tape, dump:
        assert [line["layout"] for line in requests(path) if line["cmd"] == "pose"] == [a, b] * 81
        assert np.array_equal(drawn(path, "--config", daemon.config), captured)


def test_a_repeated_line_keeps_its_arguments_and_follows_its_layout(show):
    scene = "[node a]\ndeg = 0 0 10\n[node b]\n"
    daemon = show(scene)
    layout = bind(daemon, "a")

    def send(degrees, **arguments):
        daemon.socket.sendall(stream(*[(layout, about_z(degrees))] * 3, **arguments))

    for degrees, arguments, expected in [
            (20, {}, 20), (20, {"space": "rest"}, 30), (40, {}, 40), (90, {"over": 9}, 40)]:
        send(degrees, **arguments)
        assert_near(degrees_of(daemon, "a"), expected, 1e-3)
    daemon.pose({"a": {"position": [1, 0, 0]}})
    send(50, reset=True)
    assert_near(daemon.position("a"), [0, 0, 0])

    bind(daemon, "b", layout=layout)
    daemon.rewrite("[figure red]\n" + scene)
    send(60)
    assert_near([degrees_of(daemon, "a"), degrees_of(daemon, "b")], [50, 60], 1e-3)

    bind(daemon, "a", "b", layout=layout)
    send(70)
    for _ in range(3):
        assert "32 bytes, not 16" in daemon.receive()["error"]["message"]


def test_repeated_poses_are_drawn_wherever_the_stream_is_cut(show):
    daemon = show("[node a]\nshape = quad")
    layout = bind(daemon, "a")
    for cut in range(len(stream((layout, about_z(0))))):
        frames, message = daemon.ask("status")["frames"], stream((layout, about_z(cut + 1)))
        daemon.socket.sendall(stream((layout, about_z(-cut - 1))) + message[:cut])
        with daemon.connect() as other:
            wait_until(lambda: other.ask("status")["frames"] > frames)
        daemon.socket.sendall(message[cut:])
        assert_near(degrees_of(daemon, "a"), cut + 1, 1e-3)


def test_a_stream_of_large_poses_is_dumped_unchanged(start, tmp_path):
    """Some lie whole in the daemon's buffer of 64 KiB, and the others straddle two reads."""
    names = [f"n{index}" for index in range(1500)]
    daemon = start("".join(f"[node {name}]\n" for name in names))
    layout = bind(daemon, *names)
    payloads = np.random.default_rng(1).normal(size=(30, len(names), 4)).astype("<f4")
    daemon.socket.sendall(stream(*((layout, pose.tobytes()) for pose in payloads)))
    dump = daemon.ask("dump")["payload"]
    places = [dump.index(pose.tobytes()) for pose in payloads]
    assert places == sorted(places)
