"""After a crash the daemon returns with what its clients had done."""

import contextlib
import os
import signal
import subprocess

import numpy as np
import pytest

from geometry import assert_near
from harness import BUILD, PATIENCE, environment, json_lines, wait_until
from random_requests import SWING, send_random_requests
from supervisor import Supervisor


@pytest.fixture
def service(tmp_path):
    (tmp_path / "scene.ini").write_text("include = boxing")
    with contextlib.closing(Supervisor(tmp_path / "scene.ini")) as supervisor:
        supervisor.start()
        yield supervisor
        assert supervisor.end(signal.SIGTERM) == 0, supervisor.log()


def save(service, name="marker"):
    """Adds a node, and waits until that and so all before it has been saved."""
    service.client.set(f"node {name}", position=[1, 2, 3])
    wait_until(lambda: any(name.encode() in state and state.endswith(b"\n")
                           for state in service.saved()))


@pytest.mark.parametrize("seed, death", [(1, signal.SIGKILL), (2, signal.SIGABRT)])
def test_the_same_picture_comes_back(service, seed, death):
    send_random_requests([service.client], seed, 60)
    paused_at = service.client.ask("clock", speed=0)["time"]
    save(service)
    before = service.client.picture(size="240x135")

    client = service.restart(death)
    assert client.ask("clock")["time"] == paused_at
    assert np.array_equal(client.picture(size="240x135"), before)


def test_an_uploaded_clip_goes_on_playing(service):
    service.client.ask("set", section="figure crane", values={"model": "a.bvh"}, payload=SWING)
    service.client.ask("play", figure="crane", loop=True, payload=SWING)
    save(service)
    time_before = service.client.ask("clock")["time"]

    client = service.restart(signal.SIGKILL)
    assert client.ask("clock")["time"] > time_before
    first = client.position("crane/arm")
    wait_until(lambda: np.abs(client.position("crane/arm") - first).max() > 0.05)


def test_twenty_kills_lose_nothing_and_store_nothing_more(service):
    save(service)
    stored = len(service.store)
    for _ in range(20):
        client = service.restart(signal.SIGKILL)
    assert_near(client.position("marker"), [1, 2, 3])
    assert len(service.store) == stored


def test_a_clean_stop_forgets(service):
    save(service)
    assert "marker" not in service.restart(signal.SIGTERM).positions()


def test_a_state_that_keeps_crashing_the_daemon_is_dropped(service):
    save(service)
    survived = ["marker" in service.restart(signal.SIGSEGV).positions() for _ in range(3)]
    assert survived == [True, True, False]
    assert "dropped the saved state" in service.log()


def test_a_save_torn_by_the_crash_gives_way_to_the_one_before(service):
    save(service, "older")
    save(service, "newer")
    service.end(signal.SIGKILL)
    for fd in service.store.values():
        if b"newer" in os.pread(fd, 1 << 20, 0):
            os.ftruncate(fd, 100)

    nodes = service.start().positions()
    assert "older" in nodes and "newer" not in nodes


def test_a_state_that_cannot_be_loaded_is_dropped(service):
    save(service)
    service.end(signal.SIGKILL)
    for fd in service.store.values():
        os.pwrite(fd, os.pread(fd, 1 << 20, 0).replace(b'"version":3', b'"version":9'), 0)

    assert "marker" not in service.start().positions()
    assert "format 9" in service.log()


def test_the_state_lies_over_a_config_that_was_edited_meanwhile(service):
    service.client.pose({"blue": {"position": [2, 0, 0]}, "red/head": {"deg": [9, 0, 0]}})
    service.client.set("node ring", color="#fff")
    save(service)
    service.config.write_text("[figure blue]\n[node added]")

    nodes = service.restart(signal.SIGKILL).positions()
    assert {"added", "marker"} <= set(nodes) and "ring" not in nodes
    assert_near(nodes["blue"], [2, 0, 0])


def test_a_state_that_stops_the_daemon_from_starting_is_dropped(service, tmp_path):
    shader = tmp_path / "s.glsl"
    shader.write_text("void fragment(inout vec4 c, vec2 uv) {\n#ifdef BROKEN\n@\n#endif\n}")
    service.config.write_text("[node a]\nshape = box")
    service.restart(signal.SIGTERM)
    service.client.set("node a", keywords="BROKEN")
    save(service)
    service.end(signal.SIGKILL)
    service.config.write_text("[node a]\nshape = box\nshader = s.glsl")

    for _ in range(2):
        service.launch()
        assert service.process.wait(PATIENCE) == 1
    assert "marker" not in service.start().positions()


def test_a_stream_reconnects_and_drops_only_the_torn_line(service):
    def move(x):
        return json_lines([{"cmd": "pose", "joints": {"red": {"position": [x, 0, 0]}}}]).encode()

    with subprocess.Popen([BUILD / "ringctl", "--socket", service.path, "stream"], bufsize=0,
                          stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                          env=environment()) as stream:
        stream.stdin.write(move(1) + move(2)[:20])
        wait_until(lambda: service.client.position("red")[0] == 1)
        client = service.restart(signal.SIGKILL)
        _, messages = stream.communicate(move(2)[20:] + move(3), PATIENCE)

    assert stream.returncode == 0 and b"waiting for it" in messages
    assert client.position("red")[0] == 3
    assert client.ask("status")["refused"] == 0
