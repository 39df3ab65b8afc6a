"""Recordings and dumps, drawn again offline or replayed live."""

import contextlib
import json
import random
import signal
import subprocess

import numpy as np
import pytest

from geometry import assert_near
from harness import BUILD, PATIENCE, ROOT, Daemon, decode, environment, run, wait_until
from random_requests import SWING, send_random_requests
from supervisor import Supervisor

SIZE = "240x135"


@pytest.fixture
def daemon():
    with Daemon("boxing", size=SIZE) as running:
        yield running


@contextlib.contextmanager
def recording(socket, path):
    with subprocess.Popen([BUILD / "ringctl", "--socket", socket, "record", path],
                          env=environment()) as recorder:
        try:
            wait_until(path.exists)
            yield recorder
        finally:
            recorder.send_signal(signal.SIGINT)
        assert recorder.wait(PATIENCE) == 0


def drawn(script, *arguments):
    return decode(run("ringside", "render", "--script", script, *arguments, "-o", "-",
                      stdin=b"").stdout)


def requests(path):
    found = []
    with path.open("rb") as file:
        for line in file:
            found.append(json.loads(line))
            file.read(found[-1].get("bytes", 0))
    return found


def test_two_clients_posing_both_boxers_replay_to_the_same_pixels(daemon, tmp_path):
    path = tmp_path / "bout.jsonl"
    with recording(daemon.path, path), daemon.connect() as one, daemon.connect() as other:
        for step in range(40):
            one.pose({"left_elbow": {"deg": [0, -2 * step, 0]}}, figure="red")
            other.pose({"left_knee": {"deg": [step, 0, 0]}}, figure="blue", over=0.5)
        captured = daemon.picture()

    first, *rest = requests(path)
    assert (first["at"], first["cmd"], first["version"]) == (0, "restore", 3)
    assert [request["cmd"] for request in rest] == ["pose"] * 80 + ["capture"]
    assert np.array_equal(drawn(path), captured)
    assert not np.array_equal(drawn(path, "--time", 0), captured)


@pytest.mark.parametrize("seed", range(4))
def test_a_recording_begun_in_mid_motion_draws_every_capture_again(daemon, tmp_path, seed):
    path = tmp_path / "bout.jsonl"
    captures = []
    with daemon.connect() as other:
        send_random_requests([daemon, other], seed, 40)
        daemon.ask("clock", speed=1)
        with recording(daemon.path, path):
            for round_ in range(3):
                captures.append(daemon.picture())
                daemon.ask("clock", speed=1)
                send_random_requests([daemon, other], 100 * seed + round_, 6)

    moments = [request["at"] for request in requests(path) if request["cmd"] == "capture"]
    assert len(moments) == 3
    for moment, captured in zip(moments, captures):
        assert np.array_equal(drawn(path, "--time", f"{moment:.9f}"), captured)


def test_a_dump_shows_what_the_screen_showed(daemon, tmp_path):
    send_random_requests([daemon], 7, 50)
    earlier = daemon.picture()
    send_random_requests([daemon], 8, 10)
    daemon.ask("clock", speed=0)
    daemon.refusal("pose", joints={"nobody": {}})
    daemon.ctl("dump", tmp_path / "dump.jsonl")

    dumped = requests(tmp_path / "dump.jsonl")
    moment = next(request["at"] for request in dumped if request["cmd"] == "capture")
    assert np.array_equal(drawn(tmp_path / "dump.jsonl", "--time", f"{moment:.9f}"), earlier)
    assert np.array_equal(drawn(tmp_path / "dump.jsonl"), daemon.picture())


def test_history_is_bounded_and_still_ends_in_the_present(daemon, tmp_path):
    daemon.ask("clock", speed=0)
    padding = " " * 100_000
    for step in range(400):
        pose = {"cmd": "pose", "joints": {"red/head": {"deg": [step / 10, 0, 0]}}}
        daemon.socket.sendall(f"{json.dumps(pose)}{padding}\n".encode())
    captured = daemon.picture()
    assert "only the last" in daemon.ctl("dump", tmp_path / "dump.jsonl").stderr

    poses = sum(request["cmd"] == "pose" for request in requests(tmp_path / "dump.jsonl"))
    assert 12e6 < poses * len(padding) < 19e6
    assert np.array_equal(drawn(tmp_path / "dump.jsonl"), captured)


def test_a_replay_brings_another_daemon_to_the_same_picture(daemon, tmp_path):
    path = tmp_path / "bout.jsonl"
    daemon.ask("clock", speed=0)
    daemon.ask("set", section="figure crane", values={"model": "a.bvh"}, payload=SWING)
    daemon.ask("remove", section="node stands")
    with recording(daemon.path, path):
        daemon.hold("crane", 0.5, payload=SWING)
        daemon.pose({"red/left_knee": {"deg": [30, 0, 0]}})

    with Daemon("boxing", size=SIZE) as second:
        second.set("node stray", shape="box")
        second.ctl("replay", path)
        assert np.array_equal(second.picture(), daemon.picture())


def test_a_replay_keeps_time_and_reports_refusals_by_line(daemon, tmp_path):
    path = tmp_path / "script.jsonl"
    path.write_text('{"cmd":"stop","figure":"green"}\n'
                    '{"at":0.4,"cmd":"set","section":"node late"}\n')
    before = daemon.ask("clock")["time"]

    assert "script.jsonl:1: no figure 'green'" in daemon.ctl("replay", path, status=1).stderr
    assert "late" in daemon.positions()
    assert daemon.ask("clock")["time"] >= before + 0.4


@pytest.mark.parametrize("last", [dict(cmd="stop", figure="red"),
                                  dict(cmd="play", figure="crane", payload=SWING)])
def test_a_recording_cut_off_plays_up_to_there(daemon, tmp_path, last):
    path = tmp_path / "bout.jsonl"
    daemon.ask("set", section="figure crane", values={"model": "a.bvh"}, payload=SWING)
    with recording(daemon.path, path):
        daemon.pose({"red/left_knee": {"deg": [30, 0, 0]}})
        captured = daemon.picture()
        daemon.ask(**last)
    whole = path.read_bytes()
    path.write_bytes(whole[:whole.rindex(b'{"at"') - 9])

    result = run("ringside", "render", "--script", path, "-o", "-", stdin=b"")
    assert b"cut off" in result.stderr
    assert np.array_equal(decode(result.stdout), captured)


def test_a_recording_lasts_until_it_is_stopped(daemon, tmp_path):
    with recording(daemon.path, tmp_path / "bout.jsonl"):
        then = daemon.ask("clock")["time"]
        wait_until(lambda: daemon.ask("status")["time"] > then + 0.3)
    *_, asked, end = requests(tmp_path / "bout.jsonl")
    assert end["at"] > asked["at"] + 0.25


def test_a_dump_stands_alone_though_files_and_nodes_have_gone(start, tmp_path):
    (tmp_path / "swing.bvh").write_bytes(SWING)
    daemon = start("[node lamp]\n[camera]\nposition = 0 1 5")
    daemon.ask("clock", speed=0)
    daemon.pose({"lamp": {"position": [0, 2, 0]}})
    daemon.set("figure crane", model="swing.bvh")
    daemon.hold("crane", 0.9, clip="swing.bvh")
    daemon.rewrite("[camera]\nposition = 0 1 5")
    (tmp_path / "swing.bvh").unlink()

    daemon.ctl("dump", tmp_path / "dump.jsonl")
    assert np.array_equal(drawn(tmp_path / "dump.jsonl", "--config", daemon.config),
                          daemon.picture())


def test_an_eased_reset_survives_a_reload(daemon):
    daemon.ask("clock", speed=0)
    daemon.ask("pose", figure="red", reset=True, over=5)
    before = daemon.position("red/right_glove")
    daemon.ask("reload")
    assert_near(daemon.position("red/right_glove"), before)


def test_a_recording_runs_on_across_a_restart(tmp_path):
    path = tmp_path / "bout.jsonl"
    with contextlib.closing(Supervisor("boxing")) as service:
        service.start()
        with recording(service.path, path):
            client = service.restart(signal.SIGKILL)
            wait_until(lambda: path.read_bytes().count(b'"restore"') == 2)
            client.pose({"red/left_knee": {"deg": [30, 0, 0]}})
            captured = client.picture()
    assert np.array_equal(drawn(path), captured)


def leaves(value, path=()):
    children = value.items() if isinstance(value, dict) else ()
    yield from [(*path, key) for key, _ in children]
    for key, child in children:
        yield from leaves(child, (*path, key))


def test_a_damaged_state_is_refused_or_harmless(daemon, tmp_path):
    daemon.set("display", refresh=0, size="16x9")
    daemon.ask("play", figure="red", clip="jab", fade=9)
    daemon.pose({"blue/head": {"deg": [9, 0, 0]}}, over=9)
    with recording(daemon.path, tmp_path / "state.jsonl"):
        pass
    text = json.dumps(requests(tmp_path / "state.jsonl")[0]["state"])
    dice = random.Random(3)

    refusals = 0
    for *parents, key in leaves(json.loads(text)):
        state = member = json.loads(text)
        for parent in parents:
            member = member[parent]
        member[key] = dice.choice([None, -1, 2 ** 62, 1e300, "x", [], {}, [0] * 13, True, 2])
        daemon.send("restore", version=3, state=state)
        refusals += not daemon.receive()["ok"]
        daemon.positions()
    assert refusals > 20


def test_a_recording_in_format_1_still_opens(start):
    """The file must never be made again: users have ones like it."""
    daemon = start("[figure red]\nanchor = left_heel\n[node gone]\n[node card]\nposition = 1 0 0")
    daemon.ctl("replay", ROOT / "tests/e2e/recording-1.jsonl")

    assert daemon.ask("clock")["speed"] == 0
    nodes = daemon.positions()
    assert "gone" not in nodes
    assert_near(nodes["card"], [0, 5, 0])
    assert_near(nodes["hat"] - nodes["card"], [0, 0, 2])
    assert_near(nodes["red/left_heel"], [0.09, 0.085, 0])
    assert_near(nodes["red/left_hip"] - nodes["red/left_knee"], [0, 0.42 * 0.8660254, -0.21])
    assert_near(nodes["crane/arm"], [-np.sin(np.radians(20)), np.cos(np.radians(20)), 0])
