"""Requests in the world's terms, for things whose carriers have moved since the last frame."""

import pytest

from geometry import assert_near
from harness import wait_until

SCENE = """
[node table]
spin = 0 9000 0
[figure carrier]
parent = table
position = 1 0 0
idle = jab
[node tray]
parent = carrier/left_glove
[figure rider]
parent = tray
"""


@pytest.fixture
def daemon(start):
    """It draws no second frame, so nothing but the request brings the scene up to date."""
    daemon = start(SCENE, "display.refresh=0.01")
    wait_until(lambda: daemon.ask("status")["frames"])
    daemon.ask("clock", speed=0)
    return daemon


@pytest.mark.parametrize("node", ["tray", "rider", "rider/pelvis"])
def test_a_pose_in_the_world(daemon, node):
    daemon.pose({node: {"position": [1, 2, 3]}}, space="world")
    assert_near(daemon.position(node), [1, 2, 3], 1e-4)


def test_a_reach_knows_how_far_it_falls_short(daemon):
    miss = daemon.ask("reach", node="rider/left_wrist", position=[9, 2, 3])["miss"]
    assert_near(sum((daemon.position("rider/left_wrist") - [9, 2, 3]) ** 2) ** 0.5, miss, 1e-3)
