"""Opacity between 1 and 0: a figure fades as one thing, with its shadow and its outline."""

import numpy as np
import pytest

from gltf_writer import Gltf, unlit
from pixel_scene import ORTHO, assert_picture, card, section, to_linear

SIZE = "120x160"
BOXER = (section("camera", position=(1.5, 1.5, 2), look_at=(0, 1, 0), hfov=30)
         + section("figure a", idle="guard", color="#d02020"))
NO_SHADOWS = section("render", shadows="off", antialias="off")


@pytest.fixture
def show(show):
    """Starts the boxer's clip, which would otherwise be wherever the daemon's clock was paused."""
    def show_at_clip_start(text):
        daemon = show(text)
        if BOXER in text:
            daemon.ask("play", figure="a", clip="guard", fade=0)
        return daemon

    return show_at_clip_start


def at_opacities(daemon, title, opacities, **capture):
    for opacity in opacities:
        daemon.set(title, opacity=opacity)
        yield daemon.picture(**capture)


@pytest.mark.parametrize("title, scene", [
    ("figure a", BOXER), ("figure a", BOXER + "outline = 4\n"),
    ("node it", section("node it", shape="torus", deg=(20, 80, 0), size=(1, 1, 0.4))),
], ids=["figure", "outlined", "torus"])
def test_a_faded_thing_is_its_solid_picture_mixed_with_what_is_behind(show, title, scene):
    opacities = [0.99, 0.6, 0.01]
    solid, gone, *faded = at_opacities(show(NO_SHADOWS + scene), title, [1, 0, *opacities],
                                       size=SIZE)
    assert (solid != gone).any(axis=2).sum() > 1000
    for opacity, picture in zip(opacities, faded):
        wrong = np.abs(picture - (gone + opacity * (solid - gone))).max(axis=2) > 2
        assert wrong.sum() <= 3  # Two faces can have the same depth where they cross.


def test_a_model_with_a_blended_texture_fades_as_one_thing(show, tmp_path):
    file = Gltf()
    texture = {"index": file.texture([[(255, 0, 0, 255)] * 31 + [(255, 0, 0, 0)]])}
    skin = file.add("materials", alphaMode="BLEND", extensions={"KHR_materials_unlit": {}},
                    pbrMetallicRoughness={"baseColorTexture": texture})
    inner = file.add("materials", **unlit(0, 1, 0))
    for material, z in (skin, 1), (inner, 0), (skin, -1):
        file.node(mesh=file.mesh(file.quad(0, -64, 96, 64, z=z, material=material)))
    daemon = show(ORTHO + section("node it", model=file.save(tmp_path / "it.glb"), opacity=0.6))
    assert_picture(daemon.picture()[:, 10:80], np.full((64, 70, 3), (153, 0, 0)), 1)


def test_a_faint_figure_does_not_hide_the_one_that_it_crossfades_with(show):
    other = section("figure b", position=(0.02, 0, 0.02), scale=0.95, idle="guard", opacity=0.98)
    alone, both = at_opacities(show(NO_SHADOWS + BOXER + other), "figure a", [0, 0.02], size=SIZE)
    assert 0 < np.abs(both - alone).max() <= 6


BLENDED = {
    "floor": section("node it", shape="quad", size=8, deg=(-90, 0, 0), position=(1, 0, 2),
                     opacity=0.8),
    "dome": section("node it", shape="sphere", size=6, position=(0.5, 1, 0.5), cull="front",
                    opacity=0.8),
    "wall": section("node it", shape="quad", size=(8, 5), position=(3, 1, -0.6), opacity=0.9),
    "case": section("node it", shape="box", size=(1.6, 2.2, 2), position=(-0.2, 1, -0.3),
                    opacity=0.3),
}


@pytest.mark.parametrize("other", BLENDED)
def test_a_fade_is_right_among_other_blended_things(show, other):
    opacities = [0.99, 0.6, 0.4, 0.05]
    daemon = show(NO_SHADOWS + BOXER + "position = 0 0.05 0\noutline = 3\n" + BLENDED[other])
    solid, gone, *faded = at_opacities(daemon, "figure a", [1, 0, *opacities], size=SIZE)
    for opacity, picture in zip(opacities, faded):
        assert (np.abs(picture - (gone + opacity * (solid - gone))).max(axis=2) > 3).sum() <= 3


def test_a_faint_figure_leaves_no_hole_in_a_faded_ring(show):
    ring = section("node ring", shape="boxing_ring", position=(0.5, 0, 1), opacity=0.45)
    alone, both = at_opacities(show(NO_SHADOWS + BOXER + ring), "figure a", [0, 0.02], size=SIZE)
    assert 0 < np.abs(both - alone).max() <= 6


# The sun is 45 degrees to the left, so a card at z = 30 shades the wall 30 pixels to its right.
WALL = (ORTHO + section("render", shadows="on") + section("light sun", direction=(1, 0, -1))
        + card("wall", 0, 0, 96, 64, lit=True, cast_shadow=False))


def shadow_depth(picture, top):
    zoom = len(picture) // 64
    patch = to_linear(picture[zoom * (top + 3):zoom * (top + 11), zoom * 43:zoom * 57, 0])
    return 1 - patch / to_linear(picture[1, -2, 0])


@pytest.mark.parametrize("opacity", [1, 0.99, 0.7, 0.3, 0.02])
def test_a_shadow_is_as_deep_as_its_caster_is_opaque(show, opacity):
    picture = show(WALL + card("c", 10, 10, 20, 14, z=30, opacity=opacity)).picture()
    assert shadow_depth(picture, 10) == pytest.approx(opacity, abs=0.012)


def test_two_opacities_give_even_shadows_and_further_ones_the_right_mean(show):
    opacities = {2: 0.3, 17: 0.9, 32: 0.15, 47: 0.6}
    picture = show(WALL + "".join(card(f"c{top}", 10, top, 20, 14, z=30, opacity=opacity)
                                  for top, opacity in opacities.items())).picture(size="672x448")
    for top, opacity in opacities.items():
        depth = shadow_depth(picture, top)
        assert depth.mean() == pytest.approx(opacity, abs=0.03)
        assert opacity < 0.5 or np.ptp(depth) < 0.01


def test_a_faded_caster_does_not_lighten_an_opaque_ones_shadow(show):
    picture = show(WALL + card("glass", 0, 10, 20, 14, z=40, opacity=0.1)
                   + card("board", 20, 10, 20, 14, z=20)).picture()
    assert shadow_depth(picture, 10) == pytest.approx(1)


@pytest.mark.parametrize("keys", [{"cast_shadow": False}, {"blend": "normal"}, {"blend": "add"}])
def test_a_thing_with_a_blend_mode_casts_no_shadow(show, keys):
    picture = show(WALL + card("c", 10, 10, 20, 14, z=30, opacity=0.5, **keys)).picture()
    assert shadow_depth(picture, 10) == pytest.approx(0)


def test_walls_whose_shadows_are_out_of_view_leave_a_shadow_sharp(show):
    scene = (BOXER + section("camera", position=(0, 2.5, 2), look_at=(0, 0, -0.5), hfov=50)
             + section("light sun", direction=(0.2, -1, -0.6))
             + section("node floor", shape="quad", size=70, deg=(-90, 0, 0)))
    walls = "".join(section(f"node wall{x}", shape="box", size=(0.2, 4, 30), position=(x, 2, 0))
                    for x in (-25, 25))
    difference = abs(show(scene + walls).picture(size=SIZE) - show(scene).picture(size=SIZE))
    # The walls deepen the map, which can flip a depth test where the light grazes the boxer.
    assert (difference.max(axis=2) > 1).sum() <= 5
