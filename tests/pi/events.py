"""What the probe in tests/pi/probe saw, read from the lines that it writes to stderr."""

import functools
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

WARNING = 4  # as syslog numbers priorities


@dataclass
class Program:
    vertex: str
    fragment: str
    renderer: str
    drawn: bool = False
    notes: list = field(default_factory=list)  # from its draws: earlier counts are guesses

    @functools.cached_property
    def defines(self):
        """The features that it was built with. One that is not named is 0."""
        found = re.findall(r"^#define (\w+) ([1-9]\d*)$", self.vertex, re.MULTILINE)
        return Counter({name: int(value) for name, value in found})

    def instructions(self, *stages):
        """The stages' sum, as each was last compiled. It needs the driver's `shaderdb` option."""
        latest = dict(re.findall(r"MESA_SHADER_(\w+) shader: (\d+) inst", "\n".join(self.notes)))
        return sum(int(latest.get(stage, 0)) for stage in stages)

    def __str__(self):
        return " ".join(f"{name}={value}" for name, value in self.defines.items()) or "no features"


class Job(NamedTuple):
    """`loaded` and `stored` are the bytes that move between the tile buffer and memory."""
    width: int
    height: int
    tiles: int
    loaded: int
    stored: int


class Frame(NamedTuple):
    """All that the GPU was given between two swaps. Memory is in bytes."""
    jobs: list
    programs: list  # one for each draw call
    width: int
    height: int
    samples: int
    memory: int
    peak_memory: int

    @property
    def tiles(self):
        return sum(job.tiles for job in self.jobs)

    @property
    def moved(self):
        return sum(job.loaded + job.stored for job in self.jobs)


class Events:
    """`folder` is where the probe saves shaders."""

    def __init__(self, folder):
        self.folder = folder
        self.programs, self.frames, self.jobs = {}, [], []
        self.log = []  # the daemon's own lines
        self.faults = []  # its warnings, the kernel's refusals, and whatever Mesa prints
        self.denials = 0  # allocations past the cap
        self._program, self._jobs, self._draws, self._in_listing = None, [], [], False

    def read(self, line):
        if line.startswith("probe "):
            self._in_listing = False
            self._read_event(line.split(maxsplit=1)[1])
        elif logged := re.match(r"<(\d)>(.*)", line):
            self.log.append(logged[2])
            self.faults += [logged[2]] * (int(logged[1]) <= WARNING)
        elif line and not line.startswith("SHADER-DB"):
            self._complain(line)

    def _complain(self, text):
        """Mesa follows a failed register allocation with a listing, which is left out."""
        if not self._in_listing:
            self.faults.append(f"{text} (with {self._program})" if self._program else text)
        self._in_listing |= text.startswith("Failed to register allocate")

    def _read_event(self, event):
        match event.split():
            case ["link", serial, *renderer]:
                sources = [(self.folder / f"{serial}.{stage}").read_text()
                           for stage in ("vert", "frag")]
                self._program = self.programs[serial] = Program(*sources, " ".join(renderer))
            case ["draw", serial]:
                self._program = self.programs[serial]
                self._program.drawn = True
                self._draws.append(self._program)
            case ["note", *words]:
                if self._program.drawn:
                    self._program.notes.append(" ".join(words))
            case ["job", *numbers]:
                self._jobs.append(Job(*map(int, numbers)))
                self.jobs.append(self._jobs[-1])
            case ["swap", *numbers]:
                self.frames.append(Frame(self._jobs, self._draws, *map(int, numbers)))
                self._jobs, self._draws = [], []
            case ["denied", _]:
                self.denials += 1
            case _:
                self._complain(event)

    def drawn_programs(self):
        return [program for program in self.programs.values() if program.drawn]
