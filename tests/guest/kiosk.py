"""Ringside installed in a guest, as its administrator sees it."""

import json
import shlex

import numpy

from qemu import read_picture, wait_for

CONFIG = "/etc/ringside/ringside.ini"


class Kiosk:
    def __init__(self, guest, build, device, head):
        self.guest, self.build, self.device, self.head = guest, build, device, head
        self.run, self.attempt = guest.run, guest.attempt

    def install(self, environment=""):
        """Meson logs to the build folder, which is read-only here."""
        self.run(f"cd '{self.build}'; mount -t tmpfs logs meson-logs;"
                 f"{environment} meson install --no-rebuild; umount meson-logs")

    def write_config(self, text):
        self.run(f"printf %s {shlex.quote(text)} > {CONFIG}")

    def property(self, name):
        return self.run(f"systemctl show --value --property {name} ringside.service")

    def journal(self):
        """The daemon's entries, as (priority, message)."""
        lines = self.run("journalctl --sync; journalctl --output json --identifier ringside")
        entries = map(json.loads, lines.splitlines())
        return [(int(entry["PRIORITY"]), entry["MESSAGE"]) for entry in entries]

    def status(self):
        return json.loads(self.run("ringctl --json status"))

    def capture(self, options=""):
        path = self.guest.folder / "capture.png"
        self.run(f"ringctl capture '{path}' {options}")
        return read_picture(path)

    def screen(self):
        return self.guest.screendump(self.device, self.head)

    def wait_for_screen(self, picture):
        """A capture may be answered before its frame has been flipped."""
        wait_for(lambda: numpy.array_equal(self.screen(), picture),
                 f"screen.png to match the capture, in {self.guest.folder}", timeout=120)
