"""The rows that race Ringside against a build of an earlier commit."""

import shutil
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

import table
import wide
from timing import BUILD, NO_RASTER, REFRESH, ROOT, Daemon, race

COMMIT = "12e1cc2"
NAME = f"commit {COMMIT}"


def build() -> Path:
    """The folder of that commit's programs, which are compiled the first time."""
    source = BUILD / f"bench/baseline-{COMMIT}"
    programs = source / "build"
    if not (programs / "build.ninja").exists():
        archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], capture_output=True)
        if archive.returncode:
            raise RuntimeError(f"git cannot find {NAME}: {archive.stderr.decode().strip()}")
        shutil.rmtree(source, ignore_errors=True)
        source.mkdir()
        subprocess.run(["tar", "-xC", source], input=archive.stdout, check=True)
        subprocess.run(["meson", "setup", "-Dtests=disabled", programs, source],
                       stdout=sys.stderr, check=True)
    subprocess.run(["ninja", "--quiet", "-C", programs], stdout=sys.stderr, check=True)
    return programs


class Playback:
    """Plays a scene that moves by itself in turns, and pauses it in between.

    The daemon draws as fast as it can. Each turn corrects the scene's speed, so that a frame shows
    as much motion as it would on a screen, however long it takes to draw.
    """

    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        self.speed = 1.0
        self.pause()

    def pause(self) -> tuple[int, float, float]:
        """The frames, the scene's time and the CPU seconds so far."""
        now = self.daemon.ask("clock", speed=0)["time"]
        self.daemon.settle()
        return self.daemon.ask("status")["frames"], now, self.daemon.cpu()

    def time(self, frames: int) -> float:
        """The mean CPU seconds of at least so many frames in a row."""
        before = self.pause()
        self.daemon.ask("clock", speed=self.speed)
        self.daemon.wait_for_frames(before[0] + frames, poll=0.05)
        drawn, played, cpu = (end - start for start, end in zip(before, self.pause()))
        self.speed *= drawn / REFRESH / played
        return cpu / drawn


def race_playback(config: str | Path, frames: int, *settings: str,
                  env: dict[str, str] = {}) -> list[float]:
    settings = ("display.refresh=0", *settings)
    with (Daemon(config, *settings, env=env, build=build()) as old,
          Daemon(config, *settings, env=env) as new):
        return race(*(partial(Playback(daemon).time, frames) for daemon in (new, old)),
                    average=statistics.fmean)


def default_row() -> None:
    table.begin("CPU for a frame of the default scene, on llvmpipe", *table.RACE_COLUMNS)
    for case, antialias in ("with antialiasing", "on"), ("without", "off"):
        ours, theirs = race_playback("boxing", 30, f"render.antialias={antialias}")
        table.versus(case, ours, NAME, theirs, 2)


def shapes_row() -> None:
    table.begin("CPU for a frame of shapes, without rasterising", *table.RACE_COLUMNS)
    ours, theirs = race_playback(wide.shapes_config(1000), 100, wide.ROLLING_CAMERA, env=NO_RASTER)
    table.versus("1,000 shapes, from a moving camera", ours, NAME, theirs, 5)
