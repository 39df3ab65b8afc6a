"""Changing the speed of a clip while it plays, and reading its time."""

import numpy as np
import pytest

from geometry import assert_near
from rigs import FRAME_TIME, FRAMES, Export
from scenes import section
from test_clips import ARM, hand_at
from virtual import Outcome, looks


def at(time, cmd, **arguments):
    return {"at": time, "cmd": cmd, "figure": "red", **arguments}


def get(time, node="red"):
    return {"at": time, "cmd": "get", "node": node}


@pytest.fixture
def arm(perform, tmp_path):
    (tmp_path / "arm.bvh").write_text(ARM)
    return lambda script: perform(script, model="arm.bvh", scale=1, up="y")


def assert_times(arm, script, times):
    """`times` maps the scene's time to the clip's, which both `get` and the pose must show."""
    outcome = arm(script + [get(time, node) for time in times for node in ("red", "red/hand")])
    replies = [reply for reply in outcome.replies if "chain" in reply]
    assert_near([reply["time"] for reply in replies[::2]], list(times.values()))
    assert_near([reply["position"] for reply in replies[1::2]], [*map(hand_at, times.values())])
    return outcome


def test_the_clip_goes_on_from_where_it_is_and_ends_when_it_gets_there(arm):
    script = [at(1, "play", fade=0), at(1.5, "speed", speed=0.25), at(3.5, "speed", speed=0),
              at(9, "speed", speed=-2), at(9.25, "speed", speed=3), *looks([20])]
    outcome = assert_times(arm, script, {1.5: 0.5, 2.5: 0.75, 8: 1, 9.1: 0.8, 9.5: 1.25})
    assert outcome.events == [("clip_end", 9.75)]


def test_a_reversed_clip_ends_at_its_start(arm):
    outcome = arm([at(0, "play"), at(1, "speed", speed=-0.5), get(9), get(9, "red/hand")])
    assert outcome.events == [("clip_end", 3)]
    assert "clip" not in outcome.replies[-2]
    assert_near(outcome.replies[-1]["position"], hand_at(0))


def test_a_loop_wraps_both_ways(arm):
    script = [at(0, "play", loop=True, fade=0), at(4.5, "speed", speed=-1),
              at(12, "speed", speed=2)]
    assert not assert_times(arm, script, {4.4: 0.4, 5.25: 1.75, 11.5: 1.5, 12.75: 0.5}).events


def test_a_fade_under_way_keeps_its_pace(perform):
    """Both runs reach 0.8 s of the clip at 0.8 s of a fade of one second."""
    play = at(0, "play", clip="hook", fade=1)
    changed = perform([play, at(0.2, "speed", speed=0), at(0.5, "speed", speed=2), *looks([0.8])])
    assert_near(changed.all(), perform([play, *looks([0.8])]).all())


def test_a_retargeted_loop_has_no_jump_at_a_change_or_at_its_seam(perform, tmp_path):
    """The clip ends a metre from its start. Each look is a fifth of a millisecond from its pair."""
    (tmp_path / "walk.bvh").write_text(Export().text())
    length = (FRAMES - 1) * FRAME_TIME
    changes = {length + 0.1: 0, 2: -1, 2.2 + length: 1}
    moments = np.array(sorted([*changes, 2.1, 2.1 + length, 2.3 + length]))
    figure = perform([at(0, "play", clip="walk.bvh", loop=True, fade=0),
                      *(at(time, "speed", speed=speed) for time, speed in changes.items()),
                      *looks(moments - 1e-4), *looks(moments + 1e-4)])
    assert_near(figure.all()[::2], figure.all()[1::2], 0.005)


def test_it_survives_a_reload_and_the_stored_state(arm):
    script = [at(0, "play", clip="arm", loop=True), at(2.5, "speed", speed=-0.25)]
    assert_times(arm, [*script, {"at": 3, "cmd": "reload"}], {3.5: 0.25, 5.5: 1.75})
    state = arm([*script, {"at": 3, "cmd": "record"}]).replies[-1]["restore"]
    assert_times(arm, [{"at": 0, **state}], {0.5: 0.25, 2.5: 1.75})


def test_get_names_an_idle_clip_as_the_config_does(tmp_path):
    (tmp_path / "walk.bvh").write_text(Export().text())
    (tmp_path / "scene.ini").write_text(section("figure red", idle="jab stroll")
                                        + section("clip stroll", file="walk.bvh"))
    replies = Outcome(tmp_path / "scene.ini", [get(0.5), get(2.25)]).replies
    assert [[reply[key] for key in ("clip", "time", "duration", "speed")] for reply in replies] == [
        ["jab", 0.5, pytest.approx(2), 1], ["stroll", pytest.approx(0.25), pytest.approx(1.15), 1]]


def test_ringctl_changes_it_and_a_figure_with_no_clip_is_refused(show):
    daemon = show("[figure red]\nidle = guard")
    assert "driver is idle" in daemon.ctl("speed", "red", 2, status=1).stderr
    daemon.ctl("play", "red", "jab", "--time", 0.75)
    assert "speed: -0.5" in daemon.ctl("speed", "red", -0.5).stdout
    assert "jab, at 0.750 of 2.000 s, speed -0.5" in daemon.ctl("get", "red").stdout
    assert "needs 'speed'" in daemon.refusal("speed", figure="red")["message"]
    assert "between -1000 and 1000" in daemon.refusal("speed", figure="red", speed=1e4)["message"]
