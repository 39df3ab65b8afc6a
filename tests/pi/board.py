"""The real daemon on a Pi's GPU driver, with a fake screen: it swaps and flips as on the board."""

import itertools
import os
import subprocess
import tempfile
import time
from pathlib import Path

from arm import PATIENCE, probe_command
from events import Events
from fake_kms import Hardware
from harness import Client

MIB = 1 << 20
SCREEN = {"modes": "1920x1080@60 1280x720@60", "scales": 1}


class Pi(Client):
    """A daemon and a connection to it. `config` is a file or a built-in scene, `cap` is in MiB, and
    `card` changes the screen as fake_kms.py describes. The scene's clock starts paused, and
    frames are drawn whole."""

    def __init__(self, board, config="boxing", *overrides, cap=None, card=None, **variables):
        self._runtime = tempfile.TemporaryDirectory(prefix="ringside-")
        self.folder = folder = Path(self._runtime.name)
        self.hardware = Hardware(folder / "kms", {**SCREEN, **(card or {})})
        self._events, self._shades = Events(folder), itertools.cycle(["#202020", "#212121"])
        self.cap(cap)
        self._write_config(config)

        settings = [f"--set={setting}" for setting in
                    ("display.output=kms", "render.partial_redraw=false", *overrides)]
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen(
                probe_command(board, "--config", "scene.ini", "--socket", "control", *settings,
                              preload=["tests/libfake_cards.so"]),
                cwd=folder, stderr=log, env={**os.environ, **variables, "FAKE_KMS": folder / "kms",
                                             "PROBE_MEMORY_CAP": folder / "cap"})
        self._log, self._unread = open(folder / "log", errors="replace"), ""
        try:
            self.wait_until(self._connect)
            self.socket.settimeout(PATIENCE)
            self.ask("clock", speed=0)
        except BaseException as failure:
            self.process.kill()
            failure.add_note("\n".join(self.events.faults))
            raise

    def _connect(self):
        try:
            super().__init__(self.folder / "control")
        except (FileNotFoundError, ConnectionRefusedError):
            self.socket.close()
            return False
        return True

    def _write_config(self, config):
        name = Path(config).resolve() if Path(config).is_file() else config
        (self.folder / "scene.ini").write_text(f"include = {name}\n")

    @property
    def events(self):
        """All that the probe has seen so far."""
        *lines, self._unread = (self._unread + self._log.read()).split("\n")
        for line in lines:
            self._events.read(line)
        return self._events

    def wait_until(self, condition, seconds=600):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert self.process.poll() is None, (self.process.returncode, self.events.faults)
            assert time.monotonic() < deadline, self.events.faults
            time.sleep(0.01)
        return result

    def cap(self, mib):
        """From now on, allocations that would take GPU memory past this fail. None lifts it."""
        (self.folder / "draft").write_text(str(round((mib or 4096) * MIB)))
        (self.folder / "draft").rename(self.folder / "cap")

    def show(self, config):
        self._write_config(config)
        self.ask("reload")
        self.ask("clock", speed=0)

    def redraw(self):
        self.set("render", background=next(self._shades))

    def frame(self):
        """Has a frame drawn, and returns it. It fails at the first fault since the last call."""
        drawn = len(self.events.frames)
        self.redraw()
        self.wait_until(lambda: len(self.events.frames) > drawn or self.events.faults)
        faults = self.take_faults()
        assert not faults, "\n".join(faults)
        return self.events.frames[-1]

    def steady_frame(self):
        """A frame after those that compile, upload and allocate."""
        return [self.frame() for _ in range(4)][-1]

    def take_faults(self):
        faults, self._events.faults = self.events.faults, []
        return faults

    def close(self):
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0, self.events.faults
        finally:
            self.process.kill()
            super().close()
            self._log.close()
            self.hardware.close()
            self._runtime.cleanup()
