"""Estimates the GPU's time for the default scene from the probe's counts, as docs/quality.md says.
`PYTHONPATH=tests/e2e python3 tests/pi/estimate.py` prints each step's counts and time."""

import itertools
from statistics import mean
from typing import NamedTuple

from board import Pi

COUNTING = {"VC4_DEBUG": "shaderdb", "V3D_DEBUG": "shaderdb"}
SIZES = "1920x1080", "1440x810", "960x540"
STEPS = {  # antialias, shading and shadows
    "everything": ("auto", "full", "auto"),
    "no antialiasing": ("off", "full", "auto"),
    "and simple shading": ("off", "simple", "auto"),
    "and no shadows": ("off", "simple", "off"),
    "full shading alone": ("off", "full", "off"),
}
SHADOW_TEXELS = 1024 * 1024
TRIANGLES = {"picture": 45_658, "shadow": 31_098}


class Rates(NamedTuple):
    instructions: float  # a second: QPUs, times four pixels or vertices each clock
    bytes: float


RATES = {"pi3": Rates(12 * 4 * 300e6, 2e9), "pi4": Rates(8 * 4 * 500e6, 4e9),
         "pi5": Rates(12 * 4 * 800e6, 8e9)}

# The share of the screen that each kind of program shades, and how to tell it by its features.
SHARES = [
    (0.18, lambda has: has["PBR"] or has["GLOSSY"]),  # the boxers, ropes and posts
    (0.41, lambda has: has["VERTEX_LIGHTING"]),  # the canvas and the floor
    (0.39, lambda has: has["VERTEX_SHADING"] and has["FOG"] and not has["LIT"]),  # the stands
    (0.02, lambda has: has["VERTEX_SHADING"] and not has["FOG"]),  # the overlays' backgrounds
    (0.02, lambda has: has["TEXTURE_ALPHA"]),  # their text
]


class Estimate(NamedTuple):
    per_pixel: float  # instructions
    per_frame: float  # further instructions, for the vertices and the shadow map
    ms: float


def instructions_of(programs, *stages):
    return mean(program.instructions(*stages) for program in programs)


def estimate(board, frame):
    """`frame` is of the default scene, from a daemon that has the variables in COUNTING.
    Shading and traffic are taken not to overlap."""
    def drawn(test):
        return [program for program in frame.programs if test(program.defines)]

    corner = "VERTEX", "COORD", "VERTEX_BIN"  # a vertex is shaded for binning, and again to draw
    per_pixel = sum(share * instructions_of(drawn(test), "FRAGMENT") for share, test in SHARES)
    per_frame = TRIANGLES["picture"] * instructions_of(drawn(lambda has: has["LIT"]), *corner)
    if casters := drawn(lambda has: has["FLAT_COLOR"]):
        per_frame += TRIANGLES["shadow"] * instructions_of(casters, *corner)
        per_frame += SHADOW_TEXELS * instructions_of(casters, "FRAGMENT")

    instructions = frame.width * frame.height * per_pixel + per_frame
    seconds = instructions / RATES[board].instructions + frame.moved / RATES[board].bytes
    return Estimate(per_pixel, per_frame, 1e3 * seconds)


def cells_of(board):
    """The screen is so slow that `auto` gives nothing up."""
    screen = {"modes": " ".join(f"{size}@5" for size in SIZES)}
    with Pi(board, "boxing", card=screen, **COUNTING) as pi:
        for size, (antialias, shading, shadows) in itertools.product(SIZES, STEPS.values()):
            pi.set("display", size=size)
            pi.set("render", antialias=antialias, shading=shading, shadows=shadows)
            cost = estimate(board, pi.steady_frame())
            yield f"{cost.per_pixel:.0f} a pixel + {cost.per_frame / 1e6:.0f} M: {cost.ms:.1f} ms"


if __name__ == "__main__":
    for row, *cells in zip(itertools.product(SIZES, STEPS), *map(list, map(cells_of, RATES))):
        print("|", " | ".join([*row, *cells]), "|")
