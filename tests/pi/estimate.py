"""Estimates the GPU's time for the default scene from the probe's counts, as docs/quality.md says.
`PYTHONPATH=tests/e2e python3 tests/pi/estimate.py` prints that page's table of steps."""

import itertools
from statistics import mean
from typing import NamedTuple

from board import Pi

COUNTING = {"VC4_DEBUG": "shaderdb", "V3D_DEBUG": "shaderdb"}
SIZES = "1920x1080", "1440x810", "960x540"
STEPS = {"MSAA, shadows": ("auto", "auto"), "shadows": ("off", "auto"), "neither": ("off", "off")}
SHADOW_TEXELS = 1024 * 1024
TRIANGLES = {"picture": 43_378, "shadow": 28_818}


class Rates(NamedTuple):
    instructions: float  # a second: QPUs, times four pixels or vertices each clock
    bytes: float


RATES = {"pi3": Rates(12 * 4 * 300e6, 2e9), "pi4": Rates(8 * 4 * 500e6, 4e9),
         "pi5": Rates(12 * 4 * 800e6, 8e9)}

# The share of the screen that each kind of program shades, and how to tell it by its features.
SHARES = [
    (0.18, lambda has: has["GLOSSY"]),  # the boxers, ropes and posts
    (0.41, lambda has: has["VERTEX_LIGHTING"]),  # the canvas and the floor
    (0.39, lambda has: has["VERTEX_SHADING"] and has["FOG"] and not has["LIT"]),  # the stands
    (0.02, lambda has: has["VERTEX_SHADING"] and not has["FOG"]),  # the overlays' backgrounds
    (0.02, lambda has: has["TEXTURE_ALPHA"]),  # their text
]


class Estimate(NamedTuple):
    instructions: float
    shading_ms: float
    traffic_ms: float

    @property
    def ms(self):
        """Shading and traffic are taken not to overlap."""
        return self.shading_ms + self.traffic_ms


def instructions_of(programs, *stages):
    return mean(program.instructions(*stages) for program in programs)


def estimate(board, frame):
    """`frame` is of the default scene, from a daemon that has the variables in COUNTING."""
    def drawn(test):
        return [program for program in frame.programs if test(program.defines)]

    corner = "VERTEX", "COORD", "VERTEX_BIN"  # a vertex is shaded for binning, and again to draw
    total = frame.width * frame.height * sum(
        share * instructions_of(drawn(test), "FRAGMENT") for share, test in SHARES)
    total += TRIANGLES["picture"] * instructions_of(drawn(lambda has: has["LIT"]), *corner)
    if casters := drawn(lambda has: has["FLAT_COLOR"]):
        total += TRIANGLES["shadow"] * instructions_of(casters, *corner)
        total += SHADOW_TEXELS * instructions_of(casters, "FRAGMENT")
    return Estimate(total, 1e3 * total / RATES[board].instructions,
                    1e3 * frame.moved / RATES[board].bytes)


def cells_of(board):
    """The screen is so slow that `auto` gives nothing up."""
    screen = {"modes": " ".join(f"{size}@5" for size in SIZES)}
    with Pi(board, "boxing", card=screen, **COUNTING) as pi:
        for size, (antialias, shadows) in itertools.product(SIZES, STEPS.values()):
            pi.set("display", size=size)
            pi.set("render", antialias=antialias, shadows=shadows)
            frame = pi.steady_frame()
            cost = estimate(board, frame)
            yield f"{frame.moved / 1e6:.1f}, {cost.instructions / 1e6:.0f}: {cost.ms:.1f}"


if __name__ == "__main__":
    for row, *cells in zip(itertools.product(SIZES, STEPS), *map(list, map(cells_of, RATES))):
        print("|", " | ".join([*row, *cells]), "|")
