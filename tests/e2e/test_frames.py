"""When the daemon draws, its clock, `status` and `capture`."""

import contextlib
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from geometry import assert_near, turn
from harness import Daemon, decode, render, wait_until
from scenes import CAMERA, card

STILL = CAMERA + card("card", 2, position="0.5 0.2 -2", deg="0 0 20") + "[figure red]\n"
SPINNING = CAMERA + card("card", 2, spin="0 0 30")
STANDING = [[320, 60], [328, 52], [312, 52], [338, 58], [302, 58], [365, 120], [275, 120],
            [385, 190], [255, 190], [395, 255], [245, 255], [348, 260], [292, 260], [352, 360],
            [288, 360], [354, 455], [286, 455]]


def frames(daemon):
    return daemon.ask("status")["frames"]


def frames_after_chances_to_draw(daemon):
    """A capture is answered from a turn of the frame clock, in which a due frame is drawn."""
    for _ in range(3):
        daemon.picture()
    return frames(daemon)


def test_a_still_scene_is_drawn_once_and_then_only_for_changes(start):
    daemon = start(STILL, "display.refresh=60")
    assert frames_after_chances_to_draw(daemon) == 1

    daemon.ask("list")
    daemon.refusal("pose", joints={"nobody": {}})
    assert frames_after_chances_to_draw(daemon) == 1

    for _ in range(2):
        daemon.pose({"card": {"deg": [0, 0, 45]}})
        assert frames_after_chances_to_draw(daemon) == 2
    for _ in range(2):
        daemon.set("fog", mode="exp")
        assert frames_after_chances_to_draw(daemon) == 3


@pytest.mark.parametrize("cmd, arguments", [
    ("pose", {"joints": {"card": {"deg": [0, 0, 90]}}, "over": 0.1}),
    ("play", {"figure": "red", "clip": "jab", "speed": 20, "fade": 0}),
])
def test_drawing_stops_when_motion_does(start, cmd, arguments):
    daemon = start(STILL, "display.refresh=60")
    before = frames_after_chances_to_draw(daemon)
    daemon.ask(cmd, **arguments)
    wait_until(lambda: before < frames(daemon) == frames_after_chances_to_draw(daemon))


@pytest.mark.parametrize("refresh", [60, 0])
def test_a_moving_scene_draws_by_itself_until_the_clock_is_paused(start, refresh):
    daemon = start(SPINNING, f"display.refresh={refresh}")
    wait_until(lambda: frames(daemon) > 5)

    paused_at = daemon.ask("clock", speed=0)["time"]
    drawn = frames_after_chances_to_draw(daemon)
    assert frames_after_chances_to_draw(daemon) == drawn
    assert daemon.ask("clock")["time"] == daemon.ask("capture")["time"] == paused_at
    assert_near(daemon.matrix("card")[:3, :3], turn("z", 30 * paused_at)[:3, :3])

    assert daemon.ask("clock", speed=1)["time"] == paused_at
    wait_until(lambda: frames(daemon) > drawn + 5)


def test_status_describes_a_headless_output_of_the_default_size(start):
    status = start("", size=None).ask("status")
    output = status["output"]
    assert (output["state"], output["width"], output["height"]) == ("headless", 1280, 720)
    assert status["renderer"] and status["timings"]


@pytest.mark.parametrize("size, width, height", [(None, 96, 64), ("33x17", 33, 17), ([1, 1], 1, 1)])
def test_png_and_rgb_captures_hold_the_same_pixels(show, size, width, height):
    daemon = show(STILL)
    png, rgb = (daemon.ask("capture", size=size, format=name) for name in ("png", "rgb"))
    image = Image.open(io.BytesIO(png["payload"]))
    assert (png["width"], png["height"]) == (rgb["width"], rgb["height"]) == (width, height)
    assert (image.format, image.size) == ("PNG", (width, height))
    assert image.convert("RGB").tobytes() == rgb["payload"]


def test_a_sized_capture_leaves_the_screen_alone(show):
    daemon = show("[figure red]")
    picture, drawn = daemon.picture(), frames(daemon)
    daemon.picture(size="40x200")
    assert_near(daemon.picture(), picture, 0)
    assert frames(daemon) == drawn


def test_the_default_scene_spars_and_render_draws_what_the_daemon_does():
    with Daemon("boxing", size="160x90") as daemon:
        first = daemon.positions()
        for glove in "red/left_glove", "blue/left_glove":
            wait_until(lambda: np.linalg.norm(daemon.position(glove) - first[glove]) > 0.005)
        seconds = daemon.ask("clock", speed=0)["time"]
        assert_near(render("--set", "display.size=160x90", "--time", seconds), daemon.picture(), 0)


def alarm_is_set(daemon):
    """The loop keeps all its timers in one timerfd."""
    folder = Path("/proc", str(daemon.process.pid))
    for fd in (folder / "fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if "it_value" in (facts := fd.read_text()):
                return "it_value: (0, 0)" not in facts
    raise AssertionError("the daemon has no timerfd")


def test_a_still_scene_leaves_no_timer_to_wake_the_daemon(start):
    daemon = start(STILL, "display.refresh=60")
    daemon.ask("subscribe")
    wait_until(lambda: frames(daemon))  # a capture would join the history, which has a timer
    for _ in range(20):
        wait_until(lambda: not alarm_is_set(daemon))
        assert frames(daemon) == 1

    daemon.set("node card", spin=[0, 0, 30])
    wait_until(lambda: alarm_is_set(daemon))


def test_with_no_refresh_only_captures_are_drawn_and_no_timer_runs_between(start):
    daemon = start(SPINNING + "[figure red]\nidle = jab\n")
    first = daemon.position("red/left_glove")
    wait_until(lambda: np.linalg.norm(daemon.position("red/left_glove") - first) > 0.05)
    for _ in range(20):
        wait_until(lambda: not alarm_is_set(daemon))
        assert frames(daemon) == 0

    daemon.pose({"card": {"position": [0, 0, -3]}})
    capture = daemon.ask("capture")
    status = daemon.ask("status")
    assert status["frames"] == 1 and status["triangles"] and "latency_ms" not in status["timings"]
    script = [{"cmd": "pose", "joints": {"card": {"position": [0, 0, -3]}}}]
    assert_near(decode(capture["payload"]), render(
        "--config", daemon.config, "--set", "display.size=96x64", "--time", capture["time"],
        script=script), 0)

    daemon.set("display", refresh=60)
    wait_until(lambda: frames(daemon) > 5)
    daemon.set("display", refresh="auto")
    drawn = frames(daemon)
    assert frames_after_chances_to_draw(daemon) == drawn + 3


def test_with_no_refresh_a_trail_keeps_its_ticks_running_and_draws_nothing(start):
    daemon = start(SPINNING + "[node tip]\nparent = card\nposition = 1 0 0\ntrail = 1\n")
    status = Path("/proc", str(daemon.process.pid), "status")

    def sleeps():
        return int(status.read_text().split("\nvoluntary_ctxt_switches:")[1].split()[0])

    assert frames(daemon) == 0
    before = sleeps()
    wait_until(lambda: sleeps() > before + 10)
    assert frames(daemon) == 0


def test_with_no_refresh_a_paused_scene_still_sends_the_events_of_a_request(start):
    daemon = start(STILL)
    daemon.ask("clock", speed=0)
    with daemon.connect() as listener:
        listener.ask("subscribe", events=["found"])
        daemon.ask("landmarks", figure="red", layout="coco17", points=STANDING)
        assert listener.receive()["event"] == "found"
