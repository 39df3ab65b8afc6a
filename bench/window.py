"""Runs a peer in a window on an X server of its own, and times all of its processes."""

import json
import os
import queue
import signal
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from browser import Server
from gltf import Array
from race_cases import HEIGHT, WIDTH
from timing import WORK, Process, cpu_seconds, thread_facts

PATIENCE = 120  # seconds


class Screen:
    """Xvfb keeps its pixels in a file. Its own CPU time is not counted."""

    def __init__(self, display: str, file: Path) -> None:
        self.file = file
        self.env = {"DISPLAY": display, "WAYLAND_DISPLAY": "", "HOME": str(WORK),
                    "XDG_CONFIG_HOME": str(WORK / "config"), "XDG_DATA_HOME": str(WORK / "data"),
                    "XDG_RUNTIME_DIR": str(file.parent), "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                    "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}

    def picture(self) -> Array:
        """The file is an XWD image, which has a header and a colour map before its pixels."""
        contents = self.file.read_bytes()
        header = struct.unpack_from(">25I", contents)
        pixels = np.frombuffer(contents, "u1", 4 * WIDTH * HEIGHT, header[0] + 12 * header[19])
        return pixels.reshape(HEIGHT, WIDTH, 4)[..., 2::-1]


@contextmanager
def open_screen() -> Iterator[Screen]:
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp",
             "-nocursor", "-noreset", "-fbdir", folder],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            if not (number := server.stdout and server.stdout.readline().strip()):
                raise RuntimeError("Xvfb did not start")
            yield Screen(f":{number}", Path(folder, "Xvfb_screen0"))
        finally:
            server.terminate()


class ProcessTree(Process):
    """A program with all its descendants."""

    def members(self) -> list[int]:
        pids = [self.process.pid]
        for pid in pids:
            for thread in Path(f"/proc/{pid}/task").glob("*"):
                with suppress(OSError):  # It has just ended.
                    pids += map(int, (thread / "children").read_text().split())
        return pids

    def __exit__(self, *exception: object) -> None:
        for pid in self.members():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        super().__exit__()

    def clocks(self) -> dict[int, float]:
        """The CPU seconds of each process so far."""
        clocks = {}
        for pid in self.members():
            with suppress(OSError):
                clocks[pid] = cpu_seconds(pid)
        return clocks

    def cpu(self) -> float:
        return sum(self.clocks().values())

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """`ready` should wait for a moment itself."""
        deadline = time.monotonic() + PATIENCE
        while not ready():
            if self.process.poll() is not None:
                raise self.failure("ended")
            if time.monotonic() > deadline:
                raise self.failure(f"was not ready in {PATIENCE} seconds")

    def is_idle(self) -> bool:
        """Timers may keep a toolkit from ever being quite still."""
        before = self.cpu()
        time.sleep(0.02)
        return self.cpu() - before < 0.001 and not any(
            "R" in thread_facts(pid, "State") for pid in self.members())


class Window(ProcessTree):
    """One of the peers/race.* programs.

    Whenever it has nothing to draw, it makes a POST, which is empty unless it reports an error. The
    answer is a list of frames to draw, each a list of the figures' clip times.
    """

    def __init__(self, *command: str | Path, env: Mapping[str, str], screen: Screen,
                 server: Server) -> None:
        super().__init__(*command, env={**screen.env, **env}, read_output=False)
        self.screen, self.server = screen, server

    def has_posted(self) -> bool:
        with suppress(queue.Empty):
            if error := self.server.posts.get(timeout=0.1):
                raise self.failure(f"reported {error.decode()!r}")
            return True
        return False

    def finish(self) -> None:
        self.wait_until(self.has_posted)
        self.wait_until(self.is_idle)

    def time_frames(self, frames: list[list[float]]) -> float:
        """The CPU seconds of one of them."""
        before = self.clocks()
        self.server.answers.put(json.dumps(frames).encode())
        self.finish()
        return sum(cpu - before.get(pid, 0) for pid, cpu in self.clocks().items()) / len(frames)

    def picture(self) -> Array:
        return self.screen.picture()
