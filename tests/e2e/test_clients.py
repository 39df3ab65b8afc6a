"""Clients that misbehave, the stated limits, and a soak."""

import contextlib
import itertools
import os
import socket
import tempfile
import threading
from pathlib import Path

import pytest

from harness import Daemon, json_lines, run, wait_until

MIB = 1 << 20


def move(x):
    return json_lines([{"cmd": "pose", "joints": {"glove": {"position": [x, 0, 0]}}}]).encode()


@pytest.fixture
def daemon(start):
    return start("include = chain\n[node ring]\nspin = 0 9 0", "display.refresh=60")


def frames_go_on(daemon, count=5):
    frames = daemon.ask("status")["frames"]
    wait_until(lambda: daemon.ask("status")["frames"] >= frames + count)


def test_floods_hold_up_neither_frames_nor_others_and_the_newest_pose_wins(daemon):
    enough = threading.Event()

    def flood():
        with daemon.connect() as client:
            while not enough.is_set():
                client.socket.sendall(move(1) * 500)
            client.ask("clock")

    flooders = [threading.Thread(target=flood) for _ in range(8)]
    for flooder in flooders:
        flooder.start()
    try:
        wait_until(lambda: daemon.ask("status")["requests"] > 20_000)
        frames_go_on(daemon, 20)
    finally:
        enough.set()
        for flooder in flooders:
            flooder.join()

    daemon.socket.sendall(b"".join(map(move, range(5000))))
    assert daemon.matrix("glove", "local")[0, 3] == 4999


def test_a_client_that_reads_only_after_writing_never_blocks_and_loses_no_reply(show):
    """The ids are long, so that few requests leave 6 MB of replies unread."""
    daemon, ids = show("[node a]"), [f"{number:0>2000}" for number in range(3000)]
    requests = [{"cmd": "set", "section": "node a", "id": name} for name in ids]
    requests[1500] = {"cmd": "capture", "id": ids[1500]}
    with daemon.connect() as writer:
        writer.socket.sendall(json_lines(requests).encode())
        writer.send("pose", joints={"nobody": {}})
        writer.send("pose", joints={"a": {"position": [1, 0, 0]}})
        wait_until(lambda: daemon.position("a")[0] == 1)
        assert [writer.receive()["id"] for _ in ids] == ids
        assert writer.receive()["error"]["code"] == "unknown_node"


CAPTURE = {"cmd": "capture", "format": "rgb", "size": "1280x720"}  # 2.6 MiB
LAST_WORDS = {"cmd": "remove", "section": "node a"}


def captures(count):
    return [{**CAPTURE, "id": number} for number in range(count)]


@pytest.fixture
def diskless(boot, monkeypatch):
    """One client's share of the spool is then 32 MiB. The fake card's clock can skip."""
    monkeypatch.setenv("TMPDIR", "/nonexistent")
    return boot({}, scene="[node a]")


def test_requests_go_on_behind_unread_captures_and_a_late_reader_loses_no_reply(boot):
    daemon, hardware = boot({}, scene="[node a]")
    picture = daemon.ask(**CAPTURE)["payload"]
    files = daemon.spooled_files()
    sets = [{"cmd": "set", "section": "node a", "id": os.urandom(16).hex()} for _ in range(2000)]
    with daemon.connect() as writer:
        for request in [*captures(2), *sets, LAST_WORDS]:
            writer.send(**request)
        wait_until(lambda: "a" not in daemon.positions())
        hardware.skip(3600)
        assert daemon.spooled_files() > files

        assert [writer.receive()["payload"] == picture for _ in range(2)] == [True, True]
        assert [writer.receive()["id"] for _ in sets] == [request["id"] for request in sets]
        assert writer.receive()["ok"]
        wait_until(lambda: daemon.spooled_files() == files)


def test_past_its_share_a_client_that_never_reads_loses_only_its_own_replies(diskless):
    daemon, hardware = diskless
    with daemon.connect() as writer, daemon.connect() as late:
        late.socket.sendall(json_lines(captures(2)).encode())
        late.send("set", section="node b")
        wait_until(lambda: "b" in daemon.positions())
        writer.socket.sendall(json_lines([*captures(14), LAST_WORDS]).encode())
        wait_until(lambda: hardware.skip(1) or "a" not in daemon.positions())

        assert len(writer.replies.read()) < MIB
        assert [late.receive().get("id") for _ in range(3)] == [0, 1, None]
    assert daemon.log().count("does not read its replies") == 1


def test_past_its_share_a_client_that_reads_sets_the_pace(diskless):
    daemon, _ = diskless
    with daemon.connect() as reader:
        first, polls = daemon.ask("status")["requests"], itertools.count(1)
        reader.socket.sendall(json_lines([*captures(15), LAST_WORDS]).encode())
        wait_until(lambda: daemon.ask("status")["requests"] - next(polls) >= first + 13)
        assert "a" in daemon.positions()
        assert [reader.receive().get("id") for _ in range(16)] == [*range(15), None]


def test_a_sender_of_poses_is_kept_only_so_many_errors(daemon):
    with daemon.connect() as sender:
        sender.socket.sendall(b'{"cmd":"pose","joints":{"%s":{}}}\n' % (b"x" * 100) * 8000)
        wait_until(lambda: daemon.ask("status")["refused"] == 8000)
        sender.socket.shutdown(socket.SHUT_WR)
        assert MIB / 2 < len(sender.replies.read()) < MIB


def test_a_byte_at_a_time_is_one_request(daemon):
    with daemon.connect() as slow:
        for byte in move(7):
            assert daemon.matrix("glove", "local")[0, 3] == 0
            slow.socket.sendall(bytes([byte]))
        assert slow.matrix("glove", "local")[0, 3] == 7


@pytest.mark.parametrize("last_words", [
    b'{"cmd":"capture","size":"900x900"}\n', b'{"cmd":"capture"}\n' * 3, b'{"cmd":"dump"}\n',
    b'{"cmd":"record"}\n', b'{"cmd":"reload"}\n', b'{"cmd":"play","figure":"red","bytes":99}\nHI',
    b'{"cmd":"po'])
def test_a_client_that_vanishes_leaves_nothing_behind(daemon, last_words):
    with daemon.connect() as client:
        client.ask("clock")
        client.socket.sendall(last_words)
    wait_until(lambda: daemon.ask("status")["clients"] == 1)
    frames_go_on(daemon)


def test_an_overlong_line_is_refused_before_it_ends(daemon):
    daemon.socket.sendall(b" " * (4 * MIB) + b"x" * 100)
    assert daemon.receive()["error"]["code"] == "limit"
    daemon.socket.sendall(b"x" * MIB + b"\n")
    assert daemon.ask("status")["refused"] == 1


def test_an_oversized_upload_is_refused_before_it_begins(daemon):
    daemon.send("play", figure="red", bytes=64 * MIB + 1)
    assert daemon.receive()["error"]["code"] == "limit"
    daemon.socket.sendall(b"\n{" * (32 * MIB) + b"x")
    assert daemon.ask("status")["refused"] == 1


def test_a_client_too_many_is_told_so_and_gets_in_later(daemon):
    with contextlib.ExitStack() as clients:
        for _ in range(255):
            clients.enter_context(daemon.connect())
        assert "limit of 256 clients" in daemon.ctl("status", status=1).stderr
    wait_until(lambda: daemon.ask("status")["clients"] == 1)
    daemon.ctl("status")


def test_the_tree_has_a_greatest_depth(start):
    daemon = start("[node n1]")
    for depth in range(2, 513):
        daemon.set(f"node n{depth}", parent=f"n{depth - 1}")
    assert daemon.refusal("set", section="node x", values={"parent": "n512"})["code"] == "limit"
    daemon.set("node top")
    assert daemon.refusal("set", section="node n1", values={"parent": "top"})["code"] == "limit"


def test_the_scene_has_a_greatest_size(tmp_path):
    crowd = tmp_path / "crowd.ini"
    crowd.write_text("".join(f"[figure f{index}]\n" for index in range(4999)))
    assert "99981 nodes" in run("ringside", "check", "--config", crowd).stdout
    assert "limit of 100000 nodes" in run(
        "ringside", "check", "--config", crowd, "--set", "figure more.lit=no", status=1).stderr


def test_a_stale_socket_does_not_stop_a_start():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "control")
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(path))
        with Daemon("chain", path=path) as daemon:
            assert daemon.ask("status")["clients"] == 1


def test_names_stay_plain_text_in_logs_and_replies(daemon):
    message = daemon.refusal("get", node="a\n<3>b\x1b[2J%s%n\u009b")["message"]
    assert "no node 'a?<3>b?[2J%s%n" in message and message.isprintable()
    assert daemon.log().splitlines()[-1] == f"refused a request: {message}"
    assert "printable" in daemon.refusal("set", section="node a\nb")["message"]


def test_refusals_are_logged_at_a_limited_rate(daemon):
    daemon.socket.sendall(b'{"cmd":"pose","joints":{"nobody":{}}}\n' * 3000)
    with daemon.connect() as other:
        wait_until(lambda: other.ask("status")["refused"] == 3000)
    assert 5 <= daemon.log().count("refused a request") < 50


def resources(daemon):
    """Resident kilobytes and open descriptors."""
    process = Path(f"/proc/{daemon.process.pid}")
    resident = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 1024
    return resident, len(list((process / "fd").iterdir()))


@pytest.mark.skipif(not os.environ.get("RINGSIDE_SOAK"), reason="RINGSIDE_SOAK is not set")
def test_a_million_poses_with_reloads_and_captures_leave_memory_flat(start):
    daemon = start("include = boxing", "display.refresh=60", size="160x90")
    poses = json_lines({"cmd": "pose", "figure": ("red", "blue")[step % 2], "over": step % 3 / 10,
                        "joints": {"left_knee": {"deg": [step % 40, 0, 0]},
                                   "right_elbow": {"deg": [0, step % 90, 0]}}}
                       for step in range(1000)).encode()
    samples = []
    for _ in range(1000):
        daemon.socket.sendall(poses)
        daemon.ask("reload")
        with daemon.connect() as client:
            client.picture()
        wait_until(lambda: daemon.ask("status")["clients"] == 1)
        samples.append(resources(daemon))

    # The last minute's history is full well before the 300th round.
    early, late = max(samples[200:400]), max(samples[800:])
    print(f"resident kB and descriptors: {early} early, {late} late")
    assert daemon.ask("status")["refused"] == 0
    assert late[0] < early[0] + 4096
    assert late[1] == early[1]
