"""Light and shadow on a matt white wall 4 m before the camera: 12 pixels a metre."""

import numpy as np
import pytest

from geometry import assert_near
from scenes import CAMERA, SHARP, card, centre, outline, section

WALL = CAMERA + SHARP + card("wall", 4, "#ffffff", size=10, lit="true")
X, Y = np.meshgrid((np.arange(96) - 47.5) / 12, (31.5 - np.arange(64)) / 12)


def srgb(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("lights, received", [
    (section("light a", type="ambient", intensity=0.25), 0.25),
    (section("light a", direction="0 0 -1"), 1),
    (section("light a", direction="3 0 -4", intensity=0.5), 0.4),
    (section("light a", deg="0 60 0"), 0.5),
    (section("light a", direction="0 0 1"), 0),
    (section("light a", intensity=0.2) + section("light b", type="ambient", intensity=0.3), 0.5),
    (section("light a", color="#ff0000", intensity=0.5), [0.5, 0, 0]),
], ids=["ambient", "head on", "slanted", "turned", "from behind", "two", "coloured"])
def test_lights_add_up_by_lamberts_law(show, lights, received):
    assert_near(centre(show(WALL + lights).picture()), srgb(np.ones(3) * received), 1)


def test_full_light_gives_a_surface_its_own_colour(show):
    daemon = show(WALL + "color = #c06020\n[light sun]")
    assert_near(centre(daemon.picture()), (0xc0, 0x60, 0x20), 1)


def test_a_scene_with_no_light_is_lit(show):
    assert min(centre(show(WALL).picture())) > 128


def test_a_lamp_near_one_large_quad_makes_a_pool_of_light(show):
    picture = show(WALL + section("light lamp", type="point", position="1 0.5 -3")).picture()
    distance = np.sqrt((X - 1) ** 2 + (Y - 0.5) ** 2 + 1)
    assert_near(picture[..., 0], srgb(1 / distance ** 3), 1.5)


def test_a_spot_lights_only_its_cone(show):
    spot = section("light spot", type="spot", position="0 0 -2", angle=45, softness=0, intensity=4)
    assert_near(outline(show(WALL + spot).picture()[..., 0] > 0), [24, 8, 72, 56], 1)


def test_a_light_follows_its_parent(show):
    daemon = show(WALL + "[node arm]\n[light sun]\nparent = arm")
    daemon.pose({"arm": {"deg": [60, 0, 0]}})
    assert_near(centre(daemon.picture()), srgb(np.full(3, 0.5)), 1)


# A red box fills x from -1.5 to -0.5, y from -0.5 to 0.5, and z from -2.1 to -2.
BLOCKER = card("blocker", 1, shape="box", size="1 1 0.1", position="-1 0 -2.05")
SUN = section("light sun", direction="1 0 -1")


def shadow(daemon):
    return daemon.picture()[..., 0] < 40


@pytest.mark.parametrize("light, left, right, top", [
    (SUN, 0.4, 1.5, 0.5),
    (section("light spot", type="spot", position="-2 0 0", angle=75, intensity=90),
     -2 + 0.5 * 4 / 2.1, 1, 1),
], ids=["sun", "spot"])
def test_a_shadow_falls_where_geometry_says(show, light, left, right, top):
    edges = outline(shadow(show(WALL + BLOCKER + light)))
    assert_near(edges, [48 + 12 * left, 32 - 12 * top, 48 + 12 * right, 32 + 12 * top], 1.5)


@pytest.mark.parametrize("where, key, value", [
    ("render", "shadows", "off"), ("node blocker", "cast_shadow", False),
    ("light sun", "cast_shadow", False), ("node blocker", "visible", False),
])
def test_shadows_can_be_switched_off(show, where, key, value):
    daemon = show(WALL + BLOCKER + SUN)
    assert shadow(daemon).any()
    daemon.set(where, **{key: value})
    assert not shadow(daemon).any()


def test_a_thing_out_of_view_still_casts_its_shadow(show):
    daemon = show(WALL + BLOCKER + "position = -5 0 0.95\n" + SUN)
    assert shadow(daemon)[32, 48]


def test_a_distant_caster_does_not_cost_a_near_shadow_its_precision(start):
    """The plate is 2 cm off the wall. Over 3 km, 16-bit depths would be 5 cm apart."""
    plate = card("plate", 1, shape="box", size="1 1 0.002", position="0 0 -3.98")
    daemon = start(WALL + plate + SUN + section("camera", hfov=2, position="0.5 0 0"))
    near = daemon.picture()
    daemon.set("node speck", shape="box", size=0.01, position=[-1500, 0, 1496])

    assert shadow(daemon).sum() == pytest.approx((near[..., 0] < 40).sum(), rel=0.15)
    assert 0.01 * 96 / 0.14 < shadow(daemon)[32].sum() < 0.03 * 96 / 0.14
    daemon.ask("remove", section="node speck")
    assert (daemon.picture() == near).all()
