"""`ringside bench`. No verdict here hangs on this machine's speed."""

import contextlib
import re

from fake_kms import Hardware
from harness import environment, run

HEADLESS = ("--set=display.output=headless", "--set=display.size=64x48")


def bench(*arguments, **options):
    return run("ringside", "bench", "--seconds=0", *arguments, **options)


def trials(report):
    """Each one's draw calls and triangles."""
    lines = re.findall(r"(?m)^(as configured|\+ \S+)(?: +[\d.]+){3} +(\d+) +(\d+)", report)
    return {label: (int(calls), int(triangles)) for label, calls, triangles in lines}


def test_with_no_rate_to_hold_it_only_measures():
    report = bench("--config=triangle", *HEADLESS, "--set=display.refresh=0").stdout
    assert report.startswith("64x48 headless") and "hold" not in report
    assert trials(report) == {"as configured": (1, 1)}


def test_it_turns_down_only_what_is_on_and_says_when_nothing_helps():
    """No processor draws the boxers at 720p in a millisecond."""
    report = bench("--config=boxing", "--set=display.output=headless", "--set=display.refresh=1000",
                   "--set=render.antialias=off", "--set=figure red.metalness=1",
                   env=environment(LIBGL_ALWAYS_SOFTWARE=1)).stdout
    counts = trials(report)
    assert list(counts) == ["as configured", "+ render.shading=simple", "+ render.shadows=off"]
    assert counts["+ render.shadows=off"] < counts["as configured"]
    assert "does not hold 1000 Hz" in report


def test_it_draws_on_the_screen(tmp_path):
    with contextlib.closing(Hardware(tmp_path / "kms", {})) as hardware:
        report = bench("--config=triangle", env=hardware.environment()).stdout
        assert report.startswith("96x64 on HDMI-A-1") and "60 Hz" in report
        assert hardware.trace() and not hardware.trace("fault")


def test_a_slow_screen_is_measured_as_configured_to_the_end(tmp_path):
    card = {"has_blanks": 1, "scales": 1, "pixel_us": 5}
    with contextlib.closing(Hardware(tmp_path / "kms", card)) as hardware:
        report = bench("--config=triangle", "--seconds=2.5", "--set=render.antialias=off",
                       "--set=render.shadows=off", env=hardware.environment()).stdout
        assert {entry["buffer"] for entry in hardware.trace("flip")} == {"96x64"}
    assert "does not hold 60 Hz" in report


def test_it_does_not_wait_for_a_screen(tmp_path):
    with contextlib.closing(Hardware(tmp_path / "kms", {"connectors": "off"})) as hardware:
        complaint = bench("--config=triangle", env=hardware.environment(), status=1).stderr
    assert "no screen is connected" in complaint and "display.output=headless" in complaint
