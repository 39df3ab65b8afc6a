"""Depth, culling, fog, opacity and antialiasing, on rendered pixels."""

import numpy as np
import pytest

from geometry import assert_near
from scenes import (BACKGROUND, BLUE, CAMERA, GREEN, RED, SHARP, card, centre, colors, covered,
                    section)

NEAR = card("near", 5, "#ff0000", shape="triangle")
FAR = card("far", 8, "#00ff00", shape="triangle")


def test_an_empty_scene_is_all_background(show):
    assert colors(show("").picture()) == {BACKGROUND}


def test_every_unlit_level_reaches_the_picture_exactly(show):
    levels = [(level, 255 - level, level * 7 % 256) for level in range(256)]
    tiles = "".join(
        card(f"tile{i}", 12, "#%02x%02x%02x" % rgb, size=1,
             position=f"{i % 16 - 7.5} {7.5 - i // 16} -12") for i, rgb in enumerate(levels))
    picture = show(CAMERA + tiles).picture()
    assert_near(picture[2::4, 18:80:4].reshape(-1, 3), levels, 0)


@pytest.mark.parametrize("cards, depth_test, winner", [
    (NEAR + FAR, "true", RED), (FAR + NEAR, "true", RED),
    (NEAR + FAR, "false", GREEN), (FAR + NEAR, "false", RED),
], ids=["near first", "far first", "near first, no test", "far first, no test"])
def test_near_hides_far_or_else_the_later_section_wins(show, cards, depth_test, winner):
    daemon = show(CAMERA + section("render", depth_test=depth_test) + cards)
    assert centre(daemon.picture()) == winner


@pytest.mark.parametrize("func, passes", [
    ("never", []), ("less", [4]), ("equal", [5]), ("lequal", [4, 5]), ("greater", [8]),
    ("notequal", [4, 8]), ("gequal", [5, 8]), ("always", [4, 5, 8]),
])
def test_depth_funcs_compare_with_a_card_at_distance_5(show, func, passes):
    for distance in 4, 5, 8:
        daemon = show(CAMERA + section("render", depth_func=func)
                      + card("stored", 5, depth_func="always") + card("new", distance, "#00ff00"))
        assert centre(daemon.picture()) == (GREEN if distance in passes else RED), distance


def test_greater_with_depth_cleared_to_0_shows_the_far_one(show):
    render = section("render", depth_func="greater", depth_clear=0)
    assert centre(show(CAMERA + render + FAR + NEAR).picture()) == GREEN


@pytest.mark.parametrize("keys", [section("render", depth_write="false"),
                                  section("node near", depth_write="false"),
                                  section("node far", depth_test="false")])
def test_depth_can_be_left_out_for_the_scene_or_one_node(show, keys):
    assert centre(show(CAMERA + NEAR + FAR + keys).picture()) == GREEN


@pytest.mark.parametrize("distance, shown", [(0.9, False), (1.1, True), (9, True), (11, False)])
def test_only_what_lies_between_near_and_far_is_drawn(show, distance, shown):
    daemon = show(CAMERA + "near = 1\nfar = 10\n" + card("card", distance))
    assert centre(daemon.picture()) == (RED if shown else BACKGROUND)


def both_faces(daemon):
    front = centre(daemon.picture())
    daemon.pose({"card": {"deg": [0, 180, 0]}})
    return front, centre(daemon.picture())


@pytest.mark.parametrize("where", ["render", "node card"])
@pytest.mark.parametrize("keys, faces", [
    ({"cull": "back"}, (RED, BACKGROUND)),
    ({"cull": "front"}, (BACKGROUND, BLUE)),
    ({"cull": "none"}, (RED, BLUE)),
    ({"cull": "auto"}, (RED, BLUE)),
    ({"cull": "back", "front_face": "cw"}, (BACKGROUND, RED)),
    ({"cull": "none", "front_face": "cw"}, (BLUE, RED)),
])
def test_culling_a_card_with_a_red_front_and_a_blue_back(show, where, keys, faces):
    daemon = show(CAMERA + card("card", 2, back_color="#0000ff"))
    daemon.set(where, **keys)
    assert both_faces(daemon) == faces


@pytest.mark.parametrize("scale, faces", [
    ("1", (RED, BACKGROUND)), ("-1 1 1", (RED, BACKGROUND)), ("-1 -1 1", (RED, BACKGROUND)),
    ("1 1 -1", (BACKGROUND, RED)),
])
def test_a_one_sided_card_keeps_its_front_in_a_mirror(show, scale, faces):
    assert both_faces(show(CAMERA + card("card", 2, scale=scale))) == faces


def test_a_mirrored_camera_still_sees_fronts(show):
    daemon = show(CAMERA + card("card", 2))
    daemon.pose({"camera": {"scale": [-1, 1, 1]}})
    assert centre(daemon.picture()) == RED


def test_frustum_culling_saves_draw_calls_and_changes_no_pixel(show):
    seen = ["2.4 0 -2", "-2.4 0 -2", "0 1.8 -2", "0 -1.8 -2"]
    unseen = ["2.6 0 -2", "0 -1.9 -2", "0 0 2", "0 0 -2000"]
    daemon = show(CAMERA + "".join(card(f"card{i}", 1, position=position, scale="-1 1 1")
                                   for i, position in enumerate(seen + unseen)))
    culled = daemon.picture()
    assert covered(culled).any()
    assert daemon.ask("status")["draw_calls"] == len(seen)

    daemon.set("render", frustum_cull=False)
    assert_near(daemon.picture(), culled, 0)
    status = daemon.ask("status")
    assert (status["draw_calls"], status["triangles"]) == (8, 16)


def test_hiding_a_node_hides_what_hangs_from_it(show):
    daemon = show(CAMERA + "[node base]\n" + card("card", 2, parent="base"))
    assert centre(daemon.picture()) == RED
    daemon.set("node base", visible=False)
    assert centre(daemon.picture()) == BACKGROUND


def mix(a, b, share_of_a):
    return share_of_a * np.array(a) + (1 - share_of_a) * np.array(b)


@pytest.mark.parametrize("keys, equation", [
    ({"mode": "off"}, lambda c: 1),
    ({"mode": "linear", "start": 4, "end": 20}, lambda c: (20 - c) / (20 - 4)),
    ({"mode": "exp", "density": 0.08}, lambda c: np.exp(-0.08 * c)),
    ({"mode": "exp2", "density": 0.08}, lambda c: np.exp(-(0.08 * c) ** 2)),
], ids=["off", "linear", "exp", "exp2"])
def test_fog_follows_its_equation_in_eye_depth(show, keys, equation):
    for depth in 2, 7, 15, 40:
        daemon = show(CAMERA + card("card", depth, "#ff8010")
                      + section("fog", color="#8090a0", **keys))
        picture = daemon.picture()
        expected = mix((255, 128, 16), (128, 144, 160), np.clip(equation(depth), 0, 1))
        assert_near([picture[32, 48], picture[10, 26]], [expected, expected], 1)
        assert tuple(picture[0, 0]) == BACKGROUND


def test_fog_takes_the_backgrounds_colour_and_spares_who_asks(show):
    daemon = show(CAMERA + card("card", 17.5) + section("fog", mode="linear"))
    assert_near(centre(daemon.picture()), mix(RED, BACKGROUND, 0.5), 1)
    daemon.set("node card", fog=False)
    assert centre(daemon.picture()) == RED


def test_clear_things_mix_far_to_near_after_solid_ones(show):
    daemon = show(CAMERA + card("near", 2, "#ff0000", opacity=0.25)
                  + card("middle", 3, "#00ff00", opacity=0.5) + card("solid", 4, "#0000ff"))
    assert_near(centre(daemon.picture()), mix(RED, mix(GREEN, BLUE, 0.5), 0.25), 1.5)


def test_a_solid_thing_hides_a_clear_one_behind_it(show):
    daemon = show(CAMERA + card("solid", 2) + card("clear", 3, "#00ff00", opacity=0.5))
    assert centre(daemon.picture()) == RED


def test_antialiasing_gives_edge_pixels_their_share(show):
    daemon = show(CAMERA + SHARP + "background = #000000\n" + card("card", 2, size=1, deg="0 0 20"))
    assert colors(daemon.picture()) == {RED, (0, 0, 0)}

    daemon.set("render", antialias="auto")
    red = daemon.picture()[..., 0] / 255
    assert ((0.1 < red) & (red < 0.9)).sum() > 48
    assert red.sum() == pytest.approx(24 * 24, rel=0.01)
