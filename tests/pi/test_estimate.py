"""What the default scene starts with on each board, on a 1080p screen at 60 Hz."""

import pytest

from board import Pi
from estimate import COUNTING, estimate

LEAST_FREE_CMA = 81  # MiB, on a Zero 2

# As docs/quality.md lists them: the surface's size, MSAA, full shading, and shadows.
STARTS = {"pi3": (1440, 810, False, False, False), "pi4": (1920, 1080, False, False, False),
          "pi5": (1920, 1080, True, True, True)}


@pytest.mark.parametrize("board", STARTS)
def test_each_board_starts_with_what_it_should_hold(board):
    with Pi(board, "boxing", cap=LEAST_FREE_CMA if board == "pi3" else None, **COUNTING) as pi:
        frame = pi.steady_frame()
        first = pi.events.frames[0]

    for each in first, frame:
        used = [any(program.defines[macro] for program in each.programs)
                for macro in ("PBR", "SHADOW")]
        assert (each.width, each.height, each.samples > 1, *used) == STARTS[board]
    assert estimate(board, frame).ms < 1000 / 60
