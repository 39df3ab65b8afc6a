"""Runs the real programs: a headless daemon, its clients, and the one-shot commands."""

import io
import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / os.environ.get("RINGSIDE_BUILD", "build")).resolve()
PATIENCE = 60  # seconds; only a failing test waits this long
NO_SETTINGS = "; A reload refuses an empty file.\n"

# A sanitizer's report must not pass for an expected exit status of 1.
SANITIZER_STATUS = 99
KEEP_LOADED = BUILD / "tests/libkeep_loaded.so"  # only in sanitizer builds
STRICT_VC4 = BUILD / "tests/libstrict_vc4.so"
ALL_STRICT = os.environ.get("RINGSIDE_STRICT") == "1"
CACHE = tempfile.TemporaryDirectory(prefix="ringside-cache-")  # never the user's own


def environment(strict=ALL_STRICT, **changes):
    """The programs' environment. A value of None removes the variable."""
    preloaded = [KEEP_LOADED] * KEEP_LOADED.exists() + [STRICT_VC4] * strict
    variables = {
        **os.environ,
        # GCC 12's leak checker crashes on thread-local storage that happens to lie 16 bytes into
        # a page (google/sanitizers issue 1322).
        "ASAN_OPTIONS": "verify_asan_link_order=0:intercept_tls_get_addr=0:"
                        f"exitcode={SANITIZER_STATUS}",
        "LSAN_OPTIONS": f"suppressions={ROOT}/tests/lsan.supp:print_suppressions=0",
        "UBSAN_OPTIONS": f"halt_on_error=1:print_stacktrace=1:exitcode={SANITIZER_STATUS}",
        "LD_PRELOAD": " ".join(map(str, preloaded)) or None,
        "G_SLICE": "always-malloc",
        "CACHE_DIRECTORY": CACHE.name,
        # No test may reach a daemon or a service manager that it did not start.
        "RINGSIDE_SOCKET": "/nonexistent/control",
        "NOTIFY_SOCKET": None,
        "JOURNAL_STREAM": None,
        "ROS_PACKAGE_PATH": None,
        "AMENT_PREFIX_PATH": None,
        **changes,
    }
    return {name: str(value) for name, value in variables.items() if value is not None}


def run(program, *arguments, status=0, stdin="", cwd=None, env=None):
    """Runs `ringside` or `ringctl` to its end. Output is text if `stdin` is."""
    result = subprocess.run(
        [BUILD / program, *map(str, arguments)], input=stdin, text=isinstance(stdin, str),
        capture_output=True, cwd=cwd, env=env or environment(), timeout=PATIENCE)
    assert result.returncode == status, result.stderr
    return result


def json_lines(requests):
    return "".join(json.dumps(request) + "\n" for request in requests)


def decode(png):
    """A picture as signed integers, indexed [y, x, channel]."""
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def render(*arguments, script=()):
    """The picture of `ringside render`, after a script file or a list of requests."""
    lines = script.read_bytes() if isinstance(script, Path) else json_lines(script).encode()
    return decode(run("ringside", "render", *arguments, "--script", "-", "-o", "-",
                      stdin=lines).stdout)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


class Client:
    """One connection to a daemon."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.replies = self.socket.makefile("rb")

    def close(self):
        self.replies.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def send(self, cmd, payload=None, **arguments):
        if payload is not None:
            arguments["bytes"] = len(payload)
        self.socket.sendall(json_lines([{"cmd": cmd, **arguments}]).encode() + (payload or b""))

    def receive(self):
        """The next reply, with any bytes that follow it as "payload"."""
        line = self.replies.readline()
        assert line, "the daemon hung up"
        reply = json.loads(line)
        if "bytes" in reply:
            reply["payload"] = self.replies.read(reply["bytes"])
        return reply

    def ask(self, cmd, **arguments):
        """The reply to a request that must succeed."""
        self.send(cmd, **{"id": 0, **arguments})
        reply = self.receive()
        assert reply["ok"], reply
        return reply

    def refusal(self, cmd, **arguments):
        """The error of a request that must fail."""
        self.send(cmd, **{"id": 0, **arguments})
        reply = self.receive()
        assert not reply["ok"], reply
        return reply["error"]

    def set(self, section, **values):
        self.ask("set", section=section, values=values)

    def pose(self, joints, **arguments):
        self.ask("pose", joints=joints, **arguments)

    def hold(self, figure, seconds, **arguments):
        """Shows one moment of a clip."""
        return self.ask("play", figure=figure, time=seconds, speed=0, **arguments)

    def position(self, node):
        return np.array(self.ask("get", node=node)["position"])

    def matrix(self, node, which="world"):
        """As it is written on paper, for column vectors."""
        return np.reshape(self.ask("get", node=node)[which], (4, 4)).T

    def positions(self, figure=None):
        """World positions by name: of all nodes, or of a figure's joints without its prefix."""
        nodes = self.ask("list", figure=figure)["nodes"]
        prefix = f"{figure}/" if figure else ""
        return {node["name"][len(prefix):]: np.array(node["position"])
                for node in nodes if node["name"].startswith(prefix)}

    def bounds(self, figure):
        """The least and the greatest corner of its posed meshes."""
        box = self.ask("get", node=figure)["bounds"]
        return np.array([box["min"], box["max"]])

    def picture(self, **arguments):
        return decode(self.ask("capture", **arguments)["payload"])


class Daemon(Client):
    """A headless daemon, and a first connection to it. `config` is a file or a built-in scene."""

    def __init__(self, config, *overrides, size="96x64", path=None, strict=ALL_STRICT, env=None):
        self.config = config
        self.runtime = tempfile.TemporaryDirectory()  # short enough for a socket's path
        self.path = path or Path(self.runtime.name, "ringside", "control")
        self.log_path = Path(self.runtime.name, "log")

        settings = ["display.output=headless", *([f"display.size={size}"] if size else [])]
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                [BUILD / "ringside", "--config", config,
                 *(f"--set={setting}" for setting in (*settings, *overrides))],
                stderr=log, env=environment(strict, RINGSIDE_SOCKET=self.path, **(env or {})))
        try:
            wait_until(self._connect)
        except BaseException:
            self.process.kill()
            raise

    def _connect(self):
        assert self.process.poll() is None, self.log()
        try:
            super().__init__(self.path)
        except (FileNotFoundError, ConnectionRefusedError):
            self.socket.close()
            return False
        return True

    def log(self):
        return self.log_path.read_text()

    def spooled_files(self):
        """The kernel names a mapped file that has no name after its inode, with a #."""
        return Path(f"/proc/{self.process.pid}/maps").read_text().count("/#")

    def connect(self):
        return Client(self.path)

    def ctl(self, *arguments, **options):
        return run("ringctl", "--socket", self.path, *arguments, **options)

    def rewrite(self, text):
        """Replaces the config file and reloads it."""
        Path(self.config).write_text(text)
        self.ask("reload")

    def close(self):
        """Stops the daemon, which must exit cleanly: a sanitizer's report fails the test here."""
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0, self.log()
        finally:
            self.process.kill()
            super().close()
            self.runtime.cleanup()
