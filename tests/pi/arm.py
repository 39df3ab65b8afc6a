"""The cross builds, and `ringside` drawing with the Pi's own drivers on no hardware."""

import fcntl
import functools
import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROBE = "tests/libshader_probe.so"
PATIENCE = 3600

# Counts, and the shims' lack of hardware to submit to or ask. Any other line is a complaint.
HARMLESS = re.compile(r"SHADER-DB|DRM_SHIM: unhandled driver DRM ioctl [02] "
                      r"|Draw call returned|Unknown DRM_IOCTL_V3D_GET_PARAM|$")


@functools.cache
def cross_build(architecture, *targets):
    """The build folder, brought up to date by one caller at a time."""
    with open(ROOT / "scripts/cross") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run([ROOT / "scripts/cross", architecture, *targets], check=True)
    return ROOT / f"build-{architecture}"


@dataclass
class Program:
    vertex: str
    fragment: str
    renderer: str
    drawn: bool = False
    notes: list = field(default_factory=list)  # from its draws: earlier counts are guesses
    complaints: list = field(default_factory=list)

    @functools.cached_property
    def defines(self):
        """The features that it was built with. One that is not named is 0."""
        found = re.findall(r"^#define (\w+) ([1-9]\d*)$", self.vertex, re.MULTILINE)
        return Counter({name: int(value) for name, value in found})

    def __str__(self):
        return " ".join(f"{name}={value}" for name, value in self.defines.items()) or "no features"


class Run:
    """One run of the arm64 `ringside` on `driver`. The shim draws no pixels, and VC4 skips a
    draw whose shader it cannot compile with no GL error, so only the output tells."""

    def __init__(self, driver, folder, *arguments, **variables):
        build = cross_build("arm64", "ringside", "ringside-import", PROBE)
        variables = {
            "MESA_LOADER_DRIVER_OVERRIDE": driver,
            "MESA_SHADER_CACHE_DISABLE": "true",
            **variables,
        }
        # The preloaded libraries are for the emulated program, not for the emulator.
        preload = ["-E", f"LD_PRELOAD=lib{driver}_noop_drm_shim.so {build}/{PROBE}"]
        self.driver, self.folder = driver, folder
        self.result = subprocess.run(
            [build / "emulate", *preload, build / "ringside", *arguments], cwd=folder,
            env={**os.environ, **variables}, capture_output=True, text=True, timeout=PATIENCE)
        self.programs, self.stray_complaints = {}, []
        self.read_events()

    def read_events(self):
        program = None
        for line in self.result.stderr.splitlines():
            match line.split(maxsplit=3):
                case ["probe", "link", serial, renderer]:
                    sources = [(self.folder / f"{serial}.{stage}").read_text()
                               for stage in ("vert", "frag")]
                    program = self.programs[serial] = Program(*sources, renderer)
                case ["probe", "draw", serial]:
                    program = self.programs[serial]
                    program.drawn = True
                case ["probe", "note", *words]:
                    if program.drawn:
                        program.notes.append(" ".join(words))
                case _ if not HARMLESS.match(line):
                    (program.complaints if program else self.stray_complaints).append(line)

    def faults(self):
        faults = [f"{program}: {program.complaints[0]}"
                  for program in self.programs.values() if program.complaints]
        if self.result.returncode:
            faults.append(f"exit status {self.result.returncode}: {self.result.stdout[-2000:]}")
        return faults + self.stray_complaints

    def drawn_programs(self):
        assert all(self.driver.upper() in program.renderer for program in self.programs.values())
        return [program for program in self.programs.values() if program.drawn]
