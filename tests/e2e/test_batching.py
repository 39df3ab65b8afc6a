"""Opaque things are sorted into batches and instanced, and their picture stays the same."""

import numpy as np
import pytest

from harness import ALL_STRICT
from scenes import BLUE, CAMERA, GREEN, RED, SHARP, card, centre, section

needs_gles3 = pytest.mark.skipif(ALL_STRICT, reason="GLES 2 has no instancing")


def grid(apart=False, **keys):
    """Boxes and spheres in turn. With `apart`, a key that draws nothing keeps them from sharing."""
    return CAMERA + SHARP + section("light sun", direction="-1 -0.3 -0.4") + "".join(
        section(f"node n{i}", shape=("box", "sphere")[i % 2], color=f"#{i * 654321 % 2 ** 24:06x}",
                position=f"{i % 8 - 3.5} {i // 8 - 2} -5", size="0.7 0.3 0.5", deg=f"{9 * i} 30 0",
                outline_color=f"#0000{i * apart:02x}", **keys) for i in range(40))


@needs_gles3
@pytest.mark.parametrize("keys", [{}, {"metalness": 1, "roughness": 0.4}, {"lit": "false"},
                                  {"cull": "front", "scale": "-1 1 1"}], ids=str)
def test_instances_look_as_they_do_alone(start, keys):
    daemon = start(grid(**keys), size="192x128")
    together, few = daemon.picture().astype(int), daemon.ask("status")["draw_calls"]
    daemon.rewrite(grid(apart=True, **keys))
    alone, many = daemon.picture().astype(int), daemon.ask("status")["draw_calls"]

    assert (few, many) == ((2, 40) if keys.get("lit") else (4, 80))
    assert np.abs(together - alone).max() <= 1


def test_tints_without_instancing(start):
    daemon = start(grid(), size="192x128", strict=True)
    together = daemon.picture()
    daemon.rewrite(grid(apart=True))
    assert (together == daemon.picture()).all()


@pytest.mark.parametrize("depth_func, winner", [("lequal", BLUE), ("less", GREEN)])
def test_a_tie_in_depth_goes_by_the_order_of_the_sections(show, depth_func, winner):
    """The last card could share the first one's draw, but it lies in the plane of the disc."""
    daemon = show(CAMERA + SHARP + f"depth_func = {depth_func}\n"
                  + card("aside", 2, position="9 0 -30")
                  + card("disc", 2, "#00ff00", shape="disc") + card("last", 2, "#0000ff"))
    assert centre(daemon.picture()) == winner


def test_nothing_passes_what_ignores_depth(show):
    daemon = show(CAMERA + SHARP + card("aside", 2, position="9 0 -30")
                  + card("over", 1, "#00ff00", shape="disc", depth_test="off") + card("last", 5))
    assert centre(daemon.picture()) == RED
