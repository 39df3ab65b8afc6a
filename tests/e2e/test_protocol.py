"""The socket: replies, refusals, order and many clients."""

import json
import socket

import pytest

from geometry import assert_near
from harness import json_lines, wait_until
from scenes import BLUE, CAMERA, card, centre

SCENE = CAMERA + card("card", 2) + "[node tag]\nparent = card\n[figure red]\nposition = 0 -1 -3\n"
SHIFT = {"card": {"position": [0.5, 0, -2]}}
TRANSPOSED = [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


def pose_and(transform, **arguments):
    """A sound move first, which a refusal must not apply."""
    return {"cmd": "pose", "joints": {**SHIFT, "tag": transform}, **arguments}


def set_and(title="node card", **values):
    return {"cmd": "set", "section": title, "values": {"color": "#00ff00", **values}}


REFUSALS = [
    ({"cmd": "psoe"}, "unknown_command", "'pose'"),
    ({"cmd": 7}, "bad_request", "cmd"),
    ({"cmd": "get"}, "bad_request", "node"),
    ({"cmd": "get", "nod": "card"}, "bad_request", "'node'"),
    ({"cmd": "get", "node": 7}, "bad_value", "string"),
    ({"cmd": "get", "node": "card\0"}, "bad_value", "string"),
    ({"cmd": "get", "node": "crad"}, "unknown_node", "'card'"),
    ({"cmd": "get", "node": "red/left_elbo"}, "unknown_node", "left_elbow"),
    ({"cmd": "get", "node": "left_elbow"}, "unknown_node", "'red/left_elbow'"),
    ({"cmd": "list", "figure": "rde"}, "unknown_node", "'red'"),
    ({"cmd": "pose"}, "bad_request", "joints"),
    ({"cmd": "pose", "joints": {**SHIFT, "tga": {}}}, "unknown_node", "'tag'"),
    (pose_and([0, 0, 0]), "bad_value", "transform"),
    (pose_and({"dge": [0, 0, 0]}), "unknown_key", "'deg'"),
    (pose_and({"deg": [1, 2]}), "bad_value", "3 numbers"),
    (pose_and({"deg": [0, "9", 0]}), "bad_value", "number"),
    (pose_and({"deg": [0, float("nan"), 0]}), "bad_value", "finite"),
    (pose_and({"position": [float("inf"), 0, 0]}), "bad_value", "finite"),
    (pose_and({"deg": [0, 0, 0], "xyzw": [0, 0, 0, 1]}), "bad_value", "one rotation"),
    (pose_and({"deg": [0, 0, 0], "order": "xxz"}), "bad_value", "xyz"),
    (pose_and({"xyzw": [0, 0, 0, 0]}), "bad_value", "zero"),
    (pose_and({"matrix": TRANSPOSED}), "bad_value", "12, 13 and 14"),
    (pose_and({}, space="wrold"), "bad_value", "'world'"),
    (pose_and({}, over=-1), "bad_value", "over"),
    (set_and(opacity=2), "bad_value", "opacity"),
    (set_and(shap="box"), "unknown_key", "'shape'"),
    (set_and(parent="nowhere"), "unknown_node", "nowhere"),
    (set_and(parent="tag"), "parent_cycle", "cycle"),
    (set_and(parent="card"), "parent_cycle", "cycle"),
    (set_and("node new", shape="box", parent="nowhere"), "unknown_node", "nowhere"),
    (set_and("node red"), "bad_value", "already"),
    (set_and("node a/b"), "bad_value", "'/'"),
    (set_and("nod card"), "unknown_section", "'node'"),
    (set_and("fog", mode="linear", start=9, end=9), "bad_value", "start"),
    (set_and("figure red", anchor="left_hell"), "unknown_node", "'left_heel'"),
    (set_and("figure red", idle="jba"), "unknown_clip", "'jab'"),
    ({"cmd": "set", "section": "assets", "values": {"folders": "."}}, "forbidden", "assets"),
    ({"cmd": "remove", "section": "card"}, "unknown_section", "'node card'"),
    ({"cmd": "play", "figure": "card", "clip": "jab"}, "unknown_node", "figure"),
    ({"cmd": "play", "figure": "red", "clip": "jba"}, "unknown_clip", "'jab'"),
    ({"cmd": "play", "figure": "red", "clip": 999}, "unknown_clip", "999"),
    ({"cmd": "play", "figure": "red", "payload": b"hello"}, "bad_file", "BVH"),
    ({"cmd": "play", "figure": "red", "payload": b""}, "bad_file", "empty"),
    ({"cmd": "status", "payload": b'{"cmd":"reload"}\n'}, "bad_request", "bytes"),
    ({"cmd": "clock", "speed": -1}, "bad_value", "speed"),
    ({"cmd": "capture", "size": "0x10"}, "bad_value", "size"),
    ({"cmd": "capture", "size": [99999, 1]}, "limit", "4096"),
    ({"cmd": "capture", "format": "jpg"}, "bad_value", "png"),
]


@pytest.mark.parametrize("message, code, hint", REFUSALS, ids=[row[2] for row in REFUSALS])
def test_a_refusal_names_its_cause_and_changes_nothing(show, message, code, hint):
    daemon = show(SCENE)
    nodes, picture, status = daemon.ask("list"), daemon.picture(), daemon.ask("status")

    error = daemon.refusal(**message)
    assert error["code"] == code and hint in error["message"], error
    assert daemon.ask("list") == nodes
    assert_near(daemon.picture(), picture, 0)
    assert daemon.ask("status")["refused"] == status["refused"] + 1


@pytest.mark.parametrize("line, code", [
    (b"hello", "bad_json"), (b'{"cmd":"status"', "bad_json"), (b"[1]", "bad_json"),
    (b'{"cmd":"status"}{"cmd":"status"}', "bad_json"), (b'{"cmd":"get","node":"\xff"}', "bad_json"),
    (b"[" * 1000, "bad_json"), (b'{"cmd":"play","bytes":-1}', "bad_value"),
    (b"x" * (5 << 20), "limit"),
], ids=lambda value: str(value[:20]))
def test_the_connection_outlives_a_broken_line(shared_daemon, line, code):
    shared_daemon.socket.sendall(line + b"\n")
    assert shared_daemon.receive()["error"]["code"] == code
    assert shared_daemon.ask("status", id="next")["id"] == "next"


def test_status_gives_the_protocols_version(shared_daemon):
    assert shared_daemon.ask("status")["protocol"] == 1


@pytest.mark.parametrize("tag", [0, -7, 2 ** 53 + 1, 1.5, "naïve", [1, {"a": 2}], False])
def test_replies_carry_the_requests_id(shared_daemon, tag):
    for cmd in "status", "capture", "unknown":
        shared_daemon.send(cmd, id=tag)
        assert shared_daemon.receive()["id"] == tag


def test_a_pose_without_an_id_is_answered_only_if_it_fails(show):
    daemon = show(SCENE)
    daemon.send("pose", joints=SHIFT)
    daemon.send("pose", joints={"nobody": {}})
    daemon.send("get", node="card")
    assert daemon.receive()["error"]["code"] == "unknown_node"
    assert daemon.receive()["position"] == SHIFT["card"]["position"]


def test_requests_apply_in_order_and_a_capture_sees_only_earlier_ones(show):
    daemon = show(CAMERA + card("card", 2))
    requests = []
    for level in range(0, 250, 25):
        requests += [{"cmd": "reload"}, set_and(color=f"#{level:02x}0000"),
                     {"cmd": "capture", "format": "rgb"}]
    daemon.socket.sendall(json_lines(requests).encode())
    replies = [daemon.receive() for _ in requests]
    assert [reply["payload"][3 * (32 * 96 + 48)] for reply in replies[2::3]] == [*range(0, 250, 25)]


@pytest.mark.parametrize("replies_unread", [False, True])
def test_requests_apply_after_their_connection_closes(show, replies_unread):
    daemon = show(CAMERA + card("card", 2))
    with daemon.connect() as hasty:
        hasty.socket.sendall(json_lines(
            [{"cmd": "reload"}, {"cmd": "capture"}, *[{"cmd": "status"}] * 500,
             set_and(color="#0000ff")]).encode().rstrip())
        if replies_unread:  # then the daemon reads a reset, and no end of file
            assert hasty.socket.recv(1, socket.MSG_PEEK)
    assert wait_until(lambda: centre(daemon.picture()) == BLUE)


def test_a_half_closed_connection_gets_its_replies(shared_daemon):
    with shared_daemon.connect() as client:
        client.send("capture")
        client.socket.shutdown(socket.SHUT_WR)
        assert client.receive()["width"] == 96
        assert client.replies.read() == b""


def test_a_cut_off_upload_is_refused(show):
    with show(SCENE).connect() as client:
        client.socket.sendall(b'{"cmd":"play","figure":"red","bytes":100}\nHIERARCHY')
        client.socket.shutdown(socket.SHUT_WR)
        assert "9 of 100 bytes" in client.receive()["error"]["message"]


def test_a_sender_of_poses_need_never_read(start):
    daemon, count = start(SCENE), 20000
    with daemon.connect() as sender:
        sender.socket.sendall(json_lines([{"cmd": "pose", "joints": {"x": {}}}] * count).encode())
        sender.send("pose", joints=SHIFT)
        wait_until(lambda: daemon.position("card")[0] == 0.5)
    assert daemon.ask("status")["refused"] == count
    assert 1 <= daemon.log().count("no node 'x'") < 50


def test_a_client_that_stalls_holds_up_nobody_else(show):
    daemon = show(SCENE)
    with daemon.connect() as mid_line, daemon.connect() as not_reading:
        line = json.dumps({"cmd": "get", "node": "card"}).encode() + b"\n"
        mid_line.socket.sendall(line[:9])
        for _ in range(8):
            not_reading.send("capture", size="512x512", format="rgb")
        assert daemon.picture().shape == (64, 96, 3)

        mid_line.socket.sendall(line[9:])
        assert mid_line.receive()["name"] == "card"
        assert [len(not_reading.receive()["payload"]) for _ in range(8)] == [3 * 512 * 512] * 8


def test_many_clients_at_once_each_get_their_own_replies(show):
    daemon = show("")
    clients = [daemon.connect() for _ in range(100)]
    for i, client in enumerate(clients):
        client.send("set", section=f"node n{i}")
        client.send("pose", joints={f"n{i}": {"position": [i, 0, 0]}})
        client.send("capture")
        client.send("get", node=f"n{i}")
    for i, client in enumerate(clients):
        with client:
            replies = [client.receive() for _ in range(3)]
        assert all(reply["ok"] for reply in replies) and replies[2]["position"] == [i, 0, 0]
    wait_until(lambda: daemon.ask("status")["clients"] == 1)
