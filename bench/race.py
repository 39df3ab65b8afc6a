"""The rows that race Ringside against three.js, Godot and Qt Quick 3D, on real models."""

import itertools
import statistics
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import engines
import pictures
import samples
import table
from gltf import Array
from race_cases import CASES, Case, Scene
from timing import BUILD, ROOT, WORK, Daemon, race, request, run, write
from window import Window

TURN = 18  # frames; seven turns cover the whole clip
COMPARED_FRAMES = (30, 60, 90, 120)  # The peers are judged by the first.
MOST_CHANGED = 0.005  # of the pixels, by detail levels
# Of the subject's pixels in a peer's picture. Softer shadows or highlights make up to 10% stray,
# and missing shadows over 18%.
MOST_STRAYS = 0.15


class Ringside:
    """The daemon, with the methods of a peer's window."""

    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon

    def time_frames(self, frames: list[list[float]]) -> float:
        return self.daemon.time_frames([b"".join(
            request("play", figure=f"f{index}", clip=samples.CLIP, time=time, speed=0)
            for index, time in enumerate(times)) for times in frames], True, replies=len(frames[0]))

    def picture(self) -> Array:
        return pictures.capture(self.daemon)


class Reference(NamedTuple):
    """Ringside's picture of a frame with `lod = off`."""

    times: list[float]
    picture: Array
    subject: Array  # The figures and their shadows cover these pixels.


def draw(contender: Ringside | Window, times: list[float]) -> Array:
    contender.time_frames([times])
    return contender.picture()


def draw_references(scene: Scene) -> list[Reference]:
    with Daemon(scene.config(), "render.lod=off") as daemon:
        drawn = [(times, draw(Ringside(daemon), times))
                 for times in map(scene.clip_times, COMPARED_FRAMES)]
        for index in range(len(scene.places)):
            daemon.ask("remove", section=f"figure f{index}")
        stage = pictures.capture(daemon)
    return [Reference(times, picture, pictures.difference(picture, stage) > pictures.TOLERANCE)
            for times, picture in drawn]


def take_turns(contender: Ringside | Window, scene: Scene, stride: int) -> Callable[[], float]:
    """Each call times the next stretch of the clip."""
    starts = itertools.count(0, TURN)

    def turn() -> float:
        start = next(starts)
        return contender.time_frames(
            [scene.clip_times(frame) for frame in range(start, start + TURN, stride)])

    return turn


def judge_detail(ringside: Ringside, references: list[Reference]) -> tuple[str, str]:
    """The cells that say how far the worst frame is from `lod = off`."""
    changes = [(pictures.difference(draw(ringside, times), picture) > pictures.TOLERANCE, subject)
               for times, picture, subject in references]
    share = max(changed.mean() for changed, _ in changes)
    own_share = max(changed.sum() / subject.sum() for changed, subject in changes)
    return (f"{share:.2%} of the pixels differ, which is {own_share:.1%} of the subject's",
            table.verdict(f"{MOST_CHANGED:.1%} of the pixels", share <= MOST_CHANGED))


def stray_share(picture: Array, reference: Reference) -> float:
    return float(pictures.stray_pixels(picture, reference.picture)[reference.subject].mean())


def save(name: str, picture: Array) -> Array:
    write(f"{name.lower().replace(' ', '-')}.png", pictures.png(picture))
    return picture


def print_peers(case: Case, ours: float, times: dict[str, float], strays: dict[str, float]) -> None:
    right = [name for name in times if strays[name] <= MOST_STRAYS]
    for name in sorted(times, key=times.__getitem__):
        ratio, verdict = times[name] / ours, ""
        if name not in right:
            verdict = "it draws wrongly, and does not count"
        elif name == min(right, key=times.__getitem__):
            verdict = table.verdict(f"{case.target:g}×", ratio >= case.target)
        table.line(name, table.duration(times[name]), f"{ratio:.2f}×",
                   f"{strays[name]:.1%} of the subject strays", verdict)
    if not right:
        raise RuntimeError(f"no peer's picture is like Ringside's; see the PNGs in {WORK}")


def case_row(row: str, case: Case) -> None:
    scene = case.scene()
    subprocess.run([ROOT / "scripts/packages", "install", "browser", "race"], stdout=sys.stderr,
                   check=True)
    run(BUILD / "ringside", "check", "--config", scene.config())  # This fills the model cache.
    references = draw_references(scene)
    shown = references[0]
    save(f"{row} lod off", shown.picture)

    with ExitStack() as stack:
        ringside = Ringside(stack.enter_context(Daemon(scene.config())))
        peers = {name: stack.enter_context(engines.start(engine, scene))
                 for name, engine in engines.ENGINES.items()}
        ours, *theirs = race(take_turns(ringside, scene, 1),
                             *(take_turns(peer, scene, case.stride) for peer in peers.values()),
                             average=statistics.fmean)
        detail = judge_detail(ringside, references)
        save(f"{row} Ringside", draw(ringside, shown.times))
        triangles = ringside.daemon.ask("status")["triangles"]
        strays = {name: stray_share(save(f"{row} {name}", draw(peer, shown.times)), shown)
                  for name, peer in peers.items()}

    table.begin(f"{case.title}, on llvmpipe",
                "Engine", "CPU a frame", "Ratio", "Against `lod = off`", "Target")
    table.line(f"Ringside, drawing {triangles:,} triangles", table.duration(ours), "", *detail)
    print_peers(case, ours, dict(zip(peers, theirs)), strays)


ROWS: dict[str, Callable[[], None]] = {
    f"race-{name}": partial(case_row, f"race-{name}", case) for name, case in CASES.items()}
