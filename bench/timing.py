"""Starts the contenders, and times them in turns by the kernel's CPU clocks."""

import json
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from gltf import Json

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ["RINGSIDE_BUILD"])
WORK = BUILD / "bench/work"  # generated inputs and pictures, which stay for a profiler
NO_RASTER = {"GALLIUM_NOOP": "1", "GALLIUM_THREAD": "0"}
ROUNDS = int(os.environ.get("ROUNDS", 7))
REFRESH = 60  # of the screen that moving scenes are stepped for

Self = TypeVar("Self", bound="Process")


def environment(changes: Mapping[str, str] = {}) -> dict[str, str]:
    return {**os.environ, "LIBGL_ALWAYS_SOFTWARE": "1", "XDG_CACHE_HOME": str(WORK / "cache"),
            **changes}


def write(name: str, contents: bytes | str) -> Path:
    path = WORK / name
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def race(*contenders: Callable[[], float],
         average: Callable[[Iterable[float]], float] = statistics.median) -> list[float]:
    """The average of each one's results, over rounds in which they take turns, after a warm-up."""
    rounds = [[contender() for contender in contenders] for _ in range(1 + ROUNDS)]
    return [average(results) for results in zip(*rounds[1:])]


def run(*command: str | Path, env: Mapping[str, str] = {}) -> float:
    """The CPU seconds of a program that runs to its end, with those of its children."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment(env))
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{command[0]} failed: {log.read()}")
    return float(usage.ru_utime + usage.ru_stime)


def cpu_seconds(pid: int) -> float:
    """So far, in all threads, with the kernel's share. See clock_getcpuclockid(3)."""
    return time.clock_gettime(~pid << 3 | 2)


def thread_facts(pid: int, key: str) -> list[str]:
    """One line of each thread's status."""
    facts = []
    for thread in Path(f"/proc/{pid}/task").glob("*"):
        with suppress(OSError):  # It has just ended.
            facts.append((thread / "status").read_text().split(f"\n{key}:")[1].split()[0])
    return facts


class Process:
    """A program that stays for all the rounds."""

    def __init__(self, *command: str | Path, env: Mapping[str, str] = {},
                 read_output: bool = True) -> None:
        self.log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=self.log,
                                        stdout=subprocess.PIPE if read_output else self.log,
                                        env=environment(env))
        self.name = Path(command[0]).name
        self.folder = Path("/proc", str(self.process.pid))

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.communicate()
        self.log.close()

    def failure(self, what: str = "ended") -> RuntimeError:
        self.log.seek(0)
        return RuntimeError(f"{self.name} {what}: {self.log.read()}")

    def cpu(self) -> float:
        return cpu_seconds(self.process.pid)

    def thread_facts(self, key: str) -> list[str]:
        return thread_facts(self.process.pid, key)

    def peak_bytes(self) -> int:
        return 1024 * int(self.thread_facts("VmHWM")[0])

    def settle(self) -> float:
        """Waits until it has nothing left to do, and returns when that was first seen."""
        cpu, seen = -1.0, 0.0
        while cpu != (cpu := self.cpu()) or "R" in self.thread_facts("State"):
            seen = time.monotonic()
            time.sleep(0.003)
        return seen

    def time_wakings(self, send: Callable[[bytes], object], messages: list[bytes],
                     rasterising: bool) -> float:
        """The CPU seconds of handling the messages.

        Each is sent once the program sleeps again, so it pays for waking, as a daemon does.
        """
        self.settle()
        start = self.cpu()
        with (self.folder / "stat").open("rb", buffering=0) as stat:
            for message in messages:
                send(message)
                while not rasterising and b") R " in os.pread(stat.fileno(), 64, 0):
                    os.sched_yield()
                if rasterising:
                    self.settle()
        self.settle()
        return self.cpu() - start


class Peer(Process):
    """One of the programs in peers/."""

    def __init__(self, name: str, *arguments: str | Path, env: Mapping[str, str] = {}) -> None:
        super().__init__(BUILD / "bench" / name, *arguments, env=env)

    def read(self, size: int | None = None) -> bytes:
        """So many bytes of its output, or a line."""
        assert self.process.stdout
        if output := self.process.stdout.read(size) if size else self.process.stdout.readline():
            return output
        raise self.failure()

    def send(self, line: bytes) -> None:
        assert self.process.stdin
        os.write(self.process.stdin.fileno(), line)

    def time(self, repeats: int) -> float:
        """The CPU seconds of doing its work once."""
        start = self.cpu()
        self.send(b"%d\n" % repeats)
        self.read()
        return (self.cpu() - start) / repeats

    def time_frames(self, frames: int) -> float:
        """The CPU seconds of a frame that is not rasterised, when it sleeps before each."""
        return self.time_wakings(self.send, frames * [b"\n"], False) / frames


def request(cmd: str, payload: bytes = b"", **arguments: Any) -> bytes:
    message: Json = {"cmd": cmd, **arguments}
    if payload:
        message["bytes"] = len(payload)
    return json.dumps(message, separators=(",", ":")).encode() + b"\n" + payload


class Daemon(Process):
    """The real daemon, headless, and a connection to it."""

    def __init__(self, config: str | Path, *settings: str, env: Mapping[str, str] = {},
                 build: Path = BUILD) -> None:
        self.runtime = tempfile.TemporaryDirectory()
        self.path = f"{self.runtime.name}/control"
        super().__init__(build / "ringside", "--config", config, "--socket", self.path,
                         *(f"--set={line}" for line in ("display.output=headless", *settings)),
                         env=env)
        self.socket = socket.socket(socket.AF_UNIX)
        while self.socket.connect_ex(self.path):
            if self.process.poll() is not None:
                raise self.failure()
            time.sleep(0.001)
        self.replies = self.socket.makefile("rb")

    def __exit__(self, *exception: object) -> None:
        self.replies.close()
        self.socket.close()
        super().__exit__()
        self.runtime.cleanup()

    def ask(self, cmd: str, payload: bytes = b"", **arguments: Any) -> Json:
        """The reply, with any bytes as "payload". A refusal of an earlier pose fails here too."""
        self.socket.sendall(request(cmd, payload, id=0, **arguments))
        return self.read_reply()

    def read_reply(self) -> Json:
        if not (line := self.replies.readline()):
            raise self.failure()
        reply: Json = json.loads(line)
        if not reply["ok"]:
            raise RuntimeError(f"the daemon refused: {reply['error']['message']}")
        return {**reply, "payload": self.replies.read(reply.get("bytes", 0))}

    def wait_for_frames(self, count: int, poll: float = 0.001) -> None:
        """Returns once it has drawn so many since it started."""
        while self.ask("status")["frames"] < count:
            time.sleep(poll)

    def time_stream(self, messages: bytes) -> float:
        """The CPU seconds of requests that have no reply."""
        start = self.cpu()
        self.socket.sendall(messages)
        self.ask("clock")
        return self.cpu() - start

    def time_frames(self, messages: list[bytes], rasterising: bool, replies: int = 0) -> float:
        """The CPU seconds of a frame, with the message that causes it. It needs `refresh = 0`.

        Each message has so many replies, which are read afterwards.
        """
        frames: int = self.ask("status")["frames"]
        spent = self.time_wakings(self.socket.sendall, messages, rasterising)
        for _ in range(replies * len(messages)):
            self.read_reply()
        frames = self.ask("status")["frames"] - frames
        return spent / min(frames, len(messages))
