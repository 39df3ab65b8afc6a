"""`pick` and `subscribe`."""

import json
import subprocess
import sys

import numpy as np
import pytest

from geometry import assert_near
from harness import BUILD, ROOT, environment, wait_until
from pixel_scene import ORTHO, card, section


def test_pick_names_the_nearest_node_its_point_and_its_triangle(show):
    daemon = show(ORTHO + card("near", 10, 10, 20, 20, 8) + card("far", 0, 0, 40, 40, 5))
    hits = [daemon.ask("pick", pixel=pixel) for pixel in ([27, 25], [12, 14], [35, 2], [60, 5])]

    assert [(hit["node"], hit["triangle"]) for hit in hits] == [("near", 0), ("near", 1),
                                                                ("far", 1), (None, None)]
    assert_near(hits[0]["position"], [27.5, -25.5, 8], 1e-3)
    assert daemon.ctl("pick", "60,5").stdout == "the background\n"


@pytest.mark.parametrize("settings, node", [
    ({"deg": (0, 180, 0)}, "far"),
    ({"deg": (0, 180, 0), "cull": "none"}, "near"),
    ({"cull": "front"}, "far"),
    ({"scale": (-1, 1, 1)}, "near"),
    ({"visible": False}, "far"),
    ({"position": (5, -5, 200.05)}, "far"),
])
def test_pick_sees_what_is_drawn(show, settings, node):
    daemon = show(ORTHO + card("near", 0, 0, 10, 10, 8, color="#f00", **settings) +
                  card("far", 0, 0, 10, 10, color="#00f"))
    assert daemon.ask("pick", pixel=[5, 5])["node"] == node
    assert daemon.picture()[5, 5].argmax() == {"near": 0, "far": 2}[node]


def test_pick_agrees_with_the_picture_of_a_posed_figure(show):
    daemon = show(
        section("render", background="#00f", antialias="off") +
        section("camera", position=(0.4, 1, 3.2)) + section("figure red", lit=False, color="#f00"))
    daemon.hold("red", 0.62, clip="jab")
    daemon.pose({"red/left_shoulder": {"deg": [0, 0, 0]}})
    drawn = (daemon.picture() != [0, 0, 255]).any(axis=2)
    picked = np.array([[daemon.ask("pick", pixel=[x, y])["node"] for x in range(24, 72, 2)]
                       for y in range(0, 64, 2)])

    assert (picked.astype(bool) != drawn[::2, 24:72:2]).sum() <= 1
    assert {"red/head", "red/left_glove", "red/right_knee"} <= set(picked.ravel())


@pytest.fixture
def listen(start):
    def daemon_and_listener(text, *events):
        daemon = start(text, size="32x18")
        listener = daemon.connect()
        listener.ask("subscribe", events=events)
        clients.append(listener)
        return daemon, listener

    clients = []
    yield daemon_and_listener
    for client in clients:
        client.close()


def test_a_clips_end_is_told_once_with_its_exact_time(listen):
    daemon, listener = listen("[figure red]\n[node other]", "clip_end")
    began = daemon.ask("clock", speed=0)["time"]
    daemon.ask("play", figure="red", clip="jab", time=1.5, speed=2)
    daemon.ask("clock", speed=1)
    event = listener.receive()

    assert (event["event"], event["figure"], event["clip"]) == ("clip_end", "red", "jab")
    assert_near(event["time"], began + 0.25, 1e-6)
    daemon.ask("play", figure="red", clip="jab")
    daemon.ask("stop", figure="red")
    assert "event" not in listener.ask("clock")


def test_a_display_change_is_told(listen):
    daemon, listener = listen("", "display")
    daemon.set("display", size="50x40")
    output = listener.receive()["output"]
    assert (output["state"], output["width"], output["height"]) == ("headless", 50, 40)


def test_contact_comes_when_the_surfaces_meet_with_the_speed_of_approach(listen):
    """Two balls of radius 0.1, on a circle of radius 1, meet 11.48 degrees apart."""
    daemon, listener = listen(
        section("node hub") +
        section("node ball", parent="hub", shape="sphere", size=0.2, position=(1, 0, 0)) +
        section("node post", shape="sphere", size=0.2, position=(np.sqrt(0.5), np.sqrt(0.5), 0)) +
        section("contact bump", nodes="ball", against="post"), "contact")
    began = daemon.ask("clock", speed=0)["time"]
    daemon.set("node hub", spin=[0, 0, 90])
    daemon.ask("clock", speed=4)
    first, second = listener.receive(), listener.receive()

    assert (first["name"], first["node"], first["against"]) == ("bump", "ball", "post")
    assert_near(first["time"] - began, (45 - 11.48) / 90, 0.012)
    assert_near(first["speed"], np.pi / 2, 0.01)
    assert_near(first["position"], [0.77, 0.63, 0], 0.03)
    assert_near(second["time"] - first["time"], 4, 0.012)


def test_a_pose_alone_makes_contact_and_staying_there_makes_no_more(listen):
    daemon, listener = listen(
        section("node a", shape="box") + section("node b", shape="box", position=(5, 0, 0)),
        "contact")
    daemon.set("contact c", nodes="a", against="b")
    daemon.pose({"a": {"position": [4.1, 0, 0]}})
    assert listener.receive()["event"] == "contact"

    daemon.pose({"a": {"position": [4.2, 0, 0]}})
    daemon.ask("reload")
    then = daemon.ask("clock")["time"]
    wait_until(lambda: daemon.ask("clock")["time"] > then + 0.1)
    assert "event" not in listener.ask("clock")


def test_mistyped_events_and_nodes_are_refused(show):
    daemon = show("[figure red]")
    assert "did you mean 'contact'" in daemon.refusal("subscribe", events=["contakt"])["message"]
    assert "did you mean 'head'" in daemon.refusal(
        "set", section="contact c", values={"nodes": "red", "against": "red/haed"})["message"]


def test_ringctl_prints_events(start):
    daemon = start("[figure red]")
    with subprocess.Popen(
        [BUILD / "ringctl", "--socket", daemon.path, "subscribe", "contact", "clip_end"],
            stdout=subprocess.PIPE, env=environment()) as listener:
        wait_until(lambda: daemon.ask("status")["clients"] == 2)
        daemon.ask("play", figure="red", clip="jab", time=1.5)
        assert json.loads(listener.stdout.readline())["clip"] == "jab"
        listener.kill()


def test_the_example_keeps_score(start):
    daemon = start("include = boxing\n[figure red]\nidle = hook\n[figure blue]\nidle = duck",
                   size="64x36")

    def scoreboard():
        return daemon.picture(size="320x180")[166:174, 112:140]

    before = scoreboard()
    with subprocess.Popen([sys.executable, ROOT / "examples/score.py"], stdout=subprocess.PIPE,
                          text=True, env=environment(RINGSIDE_SOCKET=daemon.path)) as scorer:
        assert scorer.stdout.readline().startswith("red/left_glove lands at ")
        wait_until(lambda: (scoreboard() != before).any())
        scorer.kill()
