"""Runs pages with three.js in Chromium, from a web server on the loopback address."""

import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

THREE_VERSION = "0.188.0"


def install_three(prefix: Path) -> Path:
    prefix = prefix / f"three-{THREE_VERSION}"
    package = prefix / "node_modules/three"
    if not package.exists():
        subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", prefix,
                        f"three@{THREE_VERSION}"], check=True, stdout=sys.stderr)
    return package


def chromium(url: str, profile: Path, *options: str) -> list[str]:
    """The command for a browser that can resolve no host but this one."""
    return ["chromium", *options, "--disable-gpu-watchdog", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={profile}", url]


class Server(ThreadingHTTPServer):
    """Serves a folder. The body of a POST goes into `posts`, and it then waits for `answers`."""

    def __init__(self, folder: str) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts: queue.Queue[bytes] = queue.Queue()
        self.answers: queue.Queue[bytes] = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        self.server.posts.put(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answers.get()
        with suppress(ConnectionError):  # The client has been ended.
            self.send_response(200)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

    def log_message(self, *arguments: Any) -> None:
        pass


@contextmanager
def serve(site: Mapping[str, Path]) -> Iterator[Server]:
    """Serves each file or folder under its name."""
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        for name, target in site.items():
            Path(folder, name).symlink_to(target)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.answers.put(b"")
            server.shutdown()
