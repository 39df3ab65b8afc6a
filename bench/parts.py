"""The rows that each time one part of Ringside."""

import json
import re
import socket
import struct
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np

import models
import table
from crowd import POSES, Crowd, with_w
from gltf import Json
from pictures import capture
from timing import BUILD, NO_RASTER, REFRESH, ROUNDS, Daemon, Peer, race, request, write

JOINTS = len(models.PARTS)


def chain_row() -> None:
    table.begin("Local transforms to world matrices, for one joint", *table.RACE_COLUMNS)
    random = np.random.default_rng(1)
    figures = [parent + first if parent >= 0 else -1
               for first in range(0, 1000 * JOINTS, JOINTS) for parent in models.PARENTS]
    trees = [("a random tree of 2,000", [-1, *random.integers(np.arange(1, 2000))], 2),
             ("one chain of 64", list(range(-1, 63)), 2),
             ("1 figure", figures[:JOINTS], 2),
             ("100 figures", figures[:100 * JOINTS], 3.3),
             ("1,000 figures", figures, 3.3)]
    for case, parents, target in trees:
        file = write("parents.bin", np.array(parents, "i4").tobytes())
        with Peer("chain", "ringside", file) as ringside, Peer("chain", "cglm", file) as cglm:
            ours, theirs = race(*(partial(peer.time, 4_000_000 // len(parents))
                                  for peer in (ringside, cglm)))
        table.versus(case, ours / len(parents), "cglm", theirs / len(parents), target)


def osc_message(address: str, numbers: list[float]) -> bytes:
    texts = (text.encode() for text in (address, "," + "f" * len(numbers)))
    return (b"".join(text + bytes(4 - len(text) % 4) for text in texts)
            + struct.pack(f">{len(numbers)}f", *numbers))


def poses_row() -> None:
    table.begin("Poses in, for one joint", *table.RACE_COLUMNS)
    crowd = Crowd(100)
    lines = [request("pose", figure="f0", space="local", joints={
        name: {"xyzw": [round(value, 6) for value in xyzw]}
        for name, xyzw in zip(models.NAMES, pose[0].tolist())}) for pose in crowd.poses]
    datagram = osc_message("/f0", crowd.poses[0, 0].ravel().tolist())

    with (Daemon(crowd.config(), "display.refresh=1", env=NO_RASTER) as daemon,
          Peer("decode", "osc", write("pose.osc", datagram)) as liblo,
          Peer("decode", "json", write("pose.json", lines[0])) as json_c):
        def stream(messages: list[bytes], laps: int, figures: int) -> float:
            return daemon.time_stream(laps * b"".join(messages)) / (laps * POSES * figures)

        whole, rest, single, text, osc, parsing = (seconds / JOINTS for seconds in race(
            partial(stream, crowd.bind(daemon), 200, crowd.count),
            partial(stream, crowd.bind(daemon, space="rest"), 20, crowd.count),
            partial(stream, crowd.bind(daemon, 1), 2000, 1), partial(stream, lines, 250, 1),
            partial(liblo.time, 100_000), partial(json_c.time, 2000)))
    table.versus("packed, a message for 100 figures", whole, "liblo, decoding only", osc, 2)
    table.versus("the same in the space `rest`", rest, "liblo, decoding only", osc)
    table.versus("packed, a message a figure", single, "liblo, decoding only", osc, 1)
    table.versus("JSON, a message a figure", text, "json-c, parsing only", parsing, 1 / 1.3)


def png_row() -> None:
    table.begin("A 1080p picture as a PNG", *table.RACE_COLUMNS)
    scenes = {"the default scene": "boxing", "100 figures": str(Crowd(100).config())}
    for case, config in scenes.items():
        with Daemon(config, "display.size=1920x1080", "display.refresh=1") as daemon:
            rgb = capture(daemon)
        rgba = with_w(rgb[::-1], 255).astype("u1")
        file = write("picture.rgba", rgba.tobytes())
        with Peer("encode", "ringside", file) as ringside, Peer("encode", "libpng", file) as libpng:
            sizes = [f"{int(peer.read()) // 1000} kB" for peer in (ringside, libpng)]
            ours, theirs = race(partial(ringside.time, 4), partial(libpng.time, 1))
        table.versus(f"{case}: {sizes[0]}", ours, f"libpng's defaults: {sizes[1]}", theirs, 4)


def start_daemon(config: str | Path) -> tuple[float, float, float]:
    """Seconds by the clock and of CPU until the first frame is finished, and the peak memory."""
    start = time.monotonic()
    with Daemon(config, "display.refresh=0.01") as daemon:
        daemon.wait_for_frames(1)
        return daemon.settle() - start, daemon.cpu(), daemon.peak_bytes()


def start_bare(file: Path) -> tuple[float, float, float]:
    start = time.monotonic()
    with Peer("bare", file) as bare:
        bare.time(1)
        return time.monotonic() - start, bare.cpu(), bare.peak_bytes()


def start_row() -> None:
    table.begin("From the start to the first frame, with warm caches", *table.RACE_COLUMNS)
    crowd, peer = Crowd(2), "bare EGL, two figures"
    file, config = crowd.peer_file(), crowd.config()
    rounds = [(start_bare(file), start_daemon("boxing"), start_daemon(config))
              for _ in range(1 + ROUNDS)]
    (bare_wall, bare_cpu, bare_memory), *ours = np.median(rounds[1:], axis=0)

    for case, (wall, cpu, memory) in zip(["the default scene", "the same two figures"], ours):
        judged, more = "default" in case, (memory - bare_memory) / 1e6
        table.versus(f"{case}, by the clock", wall, peer, bare_wall, 0.5 if judged else None)
        table.versus(f"{case}, CPU", cpu, peer, bare_cpu)
        table.line(f"{case}, peak memory", f"{memory / 1e6:.0f} MB", peer,
                   f"{bare_memory / 1e6:.0f} MB", f"{more:+.0f} MB",
                   table.verdict("+20 MB", more <= 20) if judged else "")


def still_row() -> None:
    table.begin("A still scene, for five seconds", "Case", "Frames", "Wake-ups", "Target")
    crowd = Crowd(2)
    with Daemon(crowd.config(), "display.refresh=60") as daemon:
        daemon.socket.sendall(crowd.bind(daemon)[0])
        time.sleep(3)  # The snapshot for crash recovery follows a change.
        frames = daemon.ask("status")["frames"]
        daemon.settle()
        before = sum(map(int, daemon.thread_facts("voluntary_ctxt_switches")))
        time.sleep(5)
        wakes = sum(map(int, daemon.thread_facts("voluntary_ctxt_switches"))) - before
        frames = daemon.ask("status")["frames"] - frames
    table.line("two posed figures, a client connected", frames, wakes,
               table.verdict("none", frames == wakes == 0))


def latency_row() -> None:
    """It is simulated, so the figures are those that the pacer's unit test prints first."""
    table.begin("From a pose to the blank that shows it, in refreshes, on a simulated screen",
                "Case", "Ringside", "Missed", "Drawing at once", "Target")
    printed = subprocess.run(BUILD / "tests/test_pacer", capture_output=True, text=True).stdout
    outcomes = re.findall(r"(\S+) refreshes, (\S+)% missed; the baseline has (\S+)", printed)
    for index, case in enumerate(["a light scene, 500 poses a second", "the same, 30 a second"]):
        ours, missed, baseline = map(float, outcomes[index])
        table.line(case, f"{ours:.2f}", f"{missed:.3f}%", f"{baseline:.2f}",
                   table.verdict("half, and under 0.1%", ours <= baseline / 2 and missed < 0.1))


def longest_waits(daemon: Daemon, seconds: float) -> tuple[float, float]:
    """The longest wait for a reply and for a frame, by the clock, over so many seconds."""
    replies, frames = [time.monotonic()], dict[int, float]()
    while len(replies) < 3 or replies[-2] < replies[0] + seconds:
        time.sleep(0.001)
        count = daemon.ask("status")["frames"]
        replies.append(time.monotonic())
        frames.setdefault(count, replies[-1])
    return max(np.diff(replies)), max(np.diff([replies[0], *frames.values(), replies[-1]]))


def time_stall(section: str, values: Json) -> tuple[float, float]:
    """The picture is small, so that rasterising leaves most of each refresh free."""
    config = write("stall.ini", "[node box]\nshape = box\nspin = 0 90 0\n")
    with (Daemon(config, f"display.refresh={REFRESH}", "display.size=160x90",
                 env={"MESA_SHADER_CACHE_DISABLE": "true"}) as daemon,
          socket.socket(socket.AF_UNIX) as client):
        daemon.wait_for_frames(70)
        client.connect(daemon.path)
        client.sendall(request("set", section=section, values=values))
        waits = longest_waits(daemon, 0.6)
        if not json.loads(client.makefile().readline())["ok"]:
            raise RuntimeError(f"the daemon refused {values}")
        return waits


def stall_row() -> None:
    table.begin("A new shader variant at 60 Hz, by the clock, with Mesa's shader cache off",
                "Change", "Longest stall of the loop", "Longest gap between frames", "Target")
    changes: dict[str, tuple[str, Json]] = {
        "a colour, which needs no new shader": ("node box", {"color": "#123"}),
        "fog": ("fog", {"mode": "exp"}),
        "a glossy sphere": ("node ball", {"shape": "sphere", "size": 1.2, "gloss": 1}),
        "the box becomes metal": ("node box", {"metalness": 1}),
        "a boxer": ("figure one", {"idle": "jab"})}
    for case, change in changes.items():
        stall, gap = np.median([time_stall(*change) for _ in range(min(ROUNDS, 3))], axis=0)
        table.line(case, table.duration(stall), table.duration(gap),
                   table.verdict("no missed frame", gap < 2 / REFRESH))
