"""The loop's work stays in proportion to the job. Each test compares CPU time with a control."""

import time
from pathlib import Path

import numpy as np

from pixel_scene import section
from geometry import assert_near
from gltf_writer import Gltf
from harness import wait_until


def loop_seconds(daemon):
    """The CPU time of the daemon's main thread, which is up to date once that thread sleeps."""
    thread = Path(f"/proc/{daemon.process.pid}/task/{daemon.process.pid}")
    wait_until(lambda: ") S " in (thread / "stat").read_text())
    return int((thread / "schedstat").read_text().split()[0]) / 1e9


def let_ticks_fall_due(daemon):
    """Ten seconds of them, which nothing runs until the next request."""
    wait_until(lambda: daemon.ask("status")["frames"])
    daemon.ask("clock", speed=100)
    time.sleep(0.1)


def cost(daemon, requests):
    before = loop_seconds(daemon)
    for request in requests:
        daemon.ask(**request)
    return loop_seconds(daemon) - before


def save_ball(path, rings):
    """It has a radius of 1, and about twice `rings` squared triangles."""
    up, around = np.meshgrid(*np.linspace(0, (np.pi, 2 * np.pi), rings).T, indexing="ij")
    points = np.stack([np.sin(up) * np.cos(around), np.cos(up), np.sin(up) * np.sin(around)], -1)
    points = points.reshape(-1, 3)
    corners = (np.arange(rings - 1)[:, None] * rings + np.arange(rings - 1)).reshape(-1, 1)
    file = Gltf()
    file.node("ball", mesh=file.mesh(file.primitive(
        points, corners + [0, 1, rings, 1, rings + 1, rings], NORMAL=points)))
    return file.save(path)


def test_a_contact_with_a_dense_prop_costs_the_same_and_comes_at_its_surface(start, tmp_path):
    """A point circles inside the prop's bounds and outside the prop, and then moves in."""
    costs = []
    for rings in 39, 317:
        daemon = start(
            section("node prop", model=save_ball(tmp_path / f"{rings}.glb", rings), visible=False)
            + section("node hub", spin=(0, 90, 0))
            + section("node tip", parent="hub", position=(0.8, 0.7, 0))
            + section("contact touch", nodes="tip", against="prop"), "display.refresh=0.01")
        let_ticks_fall_due(daemon)
        costs.append(cost(daemon, [{"cmd": "clock", "speed": 1}]))
    assert costs[1] < 6 * costs[0] + 0.002

    daemon.ask("subscribe", events=["contact"])
    daemon.send("pose", joints={"tip": {"position": [0.7, 0.7, 0]}}, over=0.2)
    assert_near(np.linalg.norm(daemon.receive()["position"]), 0.995, 0.007)


def test_ticks_that_cannot_keep_up_do_not_hold_up_requests(start):
    """Without a bound, each request would find all 1,200 ticks of the trail due."""
    daemon = start("".join(section(f"figure f{i}", idle="jab", visible=False) for i in range(200))
                   + section("node tip", trail=10), "display.refresh=0.01")
    let_ticks_fall_due(daemon)
    one_request = cost(daemon, [{"cmd": "clock"}])
    assert cost(daemon, [{"cmd": "clock"}] * 30) < 15 * one_request


def test_adding_and_removing_figures_one_at_a_time_is_linear(start):
    """Eight times the figures would cost 64 times as much if it were quadratic."""
    daemon = start(section("camera", position=(0, 0, 9)), "display.refresh=0.01")
    costs = [[cost(daemon, [{"cmd": cmd, "section": f"figure f{i}"} for i in range(count)])
              for cmd in ("set", "remove")] for count in (1, 100, 800)]

    assert np.all(np.divide(costs[2], costs[1]) < 24)
    assert daemon.ask("status")["nodes"] == 1
