"""Text, images and rectangles on top of the picture."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from geometry import assert_near
from pixel_scene import (BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, card, extent, painted,
                         save_image, section)

FONTS = Path("/usr/share/fonts/truetype/vlgothic")


@pytest.mark.parametrize("anchor, left, top", [("top_left", 3, 2), ("top", 41, 2),
                                               ("right", 79, 29), ("center", 41, 29),
                                               ("bottom_right", 79, 56)])
def test_a_rectangle_keeps_to_its_anchor(show, anchor, left, top):
    scene = section("overlay o", size=(20, 10), anchor=anchor, position=(3, 2), color="#f00")
    assert_picture(show(ORTHO + scene).picture(), painted((left, top, 20, 10, RED)))


def test_an_overlay_turns_counter_clockwise_and_scales_about_its_anchor(show):
    scene = section("overlay o", size=(10, 4), position=(30, 40), deg=90, scale=2)
    assert_picture(show(ORTHO + scene).picture(), painted((30, 20, 8, 20, WHITE)))


@pytest.mark.parametrize("clockwise, expected", [(30, (7.098, 6.294)), (60, (9.294, 1.902))])
def test_the_point_3_9_turned_clockwise(show, tmp_path, clockwise, expected):
    dot = np.zeros((20, 20, 3))
    dot[0:2, 12:14] = 255  # about (3, 9) from the middle, with y up
    scene = section("overlay o", image=save_image(tmp_path / "dot.png", dot), anchor="center",
                    deg=-clockwise, scale=3)
    weights = show(ORTHO + scene).picture()[..., 0]
    y, x = (np.average(axis + 0.5, weights=weights) for axis in np.indices(weights.shape))
    assert_near([(x - 48) / 3, (32 - y) / 3], expected, 0.08)


def test_an_image_is_upright_and_exact_and_later_overlays_cover_it(show, tmp_path):
    image = save_image(tmp_path / "i.png", [[(*RED, 255), (*GREEN, 255)],
                                            [(*WHITE, 0), (*WHITE, 102)]])
    scene = (section("render", background="#00f") +
             section("overlay logo", image=image, position=(5, 6)) +
             section("overlay cover", size=1, position=(6, 6), opacity=0.4))
    assert_picture(
        show(ORTHO + scene).picture(),
        painted((5, 6, 1, 1, RED), (6, 6, 1, 1, (102, 255, 102)), (6, 7, 1, 1, (102, 102, 255)),
                background=BLUE), 1)


def test_an_overlay_keeps_to_a_node_and_goes_with_it(show):
    daemon = show(ORTHO + section("node a", position=(30, -40, 0)) +
                  section("overlay tag", parent="a", anchor="bottom", offset=(0, 5, 0),
                          size=(10, 4)))
    assert_picture(daemon.picture(), painted((25, 31, 10, 4, WHITE)))
    daemon.pose({"a": {"position": [30, -40, 500]}})
    assert not daemon.picture().any(), "it is behind the camera"
    daemon.pose({"a": {}}, reset=True)
    daemon.ask("remove", section="node a")
    assert daemon.refusal("remove", section="overlay tag")["code"] == "unknown_section"


def test_fit_scales_an_overlay_with_the_picture(show):
    daemon = show(ORTHO + section("overlay o", size=(40, 20), position=(8, 4), fit="192x128"))
    assert_picture(daemon.picture(), painted((4, 2, 20, 10, WHITE)))
    assert extent(daemon.picture(size="384x256")[..., 0] > 0) == (16, 8, 80, 40)


def ink(coverage):
    left, top, width, height = extent(coverage > 40)
    return coverage[top:top + height, left:left + width]


@pytest.mark.parametrize("text", ["Ag7", "拳闘"])
@pytest.mark.parametrize("font", ["auto", FONTS / "VL-Gothic-Regular.ttf"])
def test_text_has_the_shapes_that_another_typesetter_gives_it(show, text, font):
    ours = ink(
        show(ORTHO + section("overlay t", text=text, font=font, font_size=40)).picture()[..., 0])

    # Far larger and then scaled down, so that hinting plays no part.
    large = Image.new("L", (1000, 700))
    face = ImageFont.truetype(str(FONTS / "VL-PGothic-Regular.ttf" if font == "auto" else font),
                              400)
    ImageDraw.Draw(large).text((20, 20), text, 255, face)
    theirs = Image.fromarray(ink(np.asarray(large)))

    assert_near(ours.shape[::-1], np.array(theirs.size) / 10, 2)
    scaled = np.asarray(theirs.resize(ours.shape[::-1], Image.BOX))
    assert np.corrcoef(ours.ravel(), scaled.ravel())[0, 1] > 0.8


def test_lines_align_in_their_box(show):
    daemon = show(ORTHO +
                  section("overlay t", text="MMMM\\nM", font_size=16, size=(90, 60), padding=5))
    for align, edge in ("left", 5), ("center", 45), ("right", 85):
        daemon.set("overlay t", align=align)
        for half in np.split(daemon.picture()[:60, :, 0], 2):
            left, _, width, _ = extent(half > 40)
            edges = {"left": left, "center": left + width / 2, "right": left + width}
            assert_near(edges[align], edge, 2.5)


def test_text_is_only_text_and_may_change_every_frame(show):
    daemon = show(ORTHO + card("c", 0, 0, 1, 1) + section("overlay t", text=0, font_size=20))
    pictures = []
    for text in [*range(30), "%s%n ; #\\", "", 0]:
        daemon.set("overlay t", text=text)
        pictures.append(daemon.picture().tobytes())
    assert len(set(pictures)) == len(pictures) - 1 and pictures[0] == pictures[-1]


def test_a_file_that_is_no_font_is_named(show):
    error = show(ORTHO).refusal("set", section="overlay t", values={"font": "f.ttf"}, payload=b"no")
    assert "f.ttf is not a scalable font" in error["message"]


def test_an_image_that_is_scaled_down_keeps_its_size(show, tmp_path):
    image = save_image(tmp_path / "i.png", np.full((400, 4000, 3), 255))
    picture = show(ORTHO + section("overlay o", image=image, scale=0.02)).picture()
    assert extent(picture[..., 0] > 0) == (0, 0, 80, 8)


def test_text_wider_than_a_texture_keeps_its_end(show):
    inks = [show(ORTHO + section("overlay t", text=start + "　　　■", anchor="right")).picture()
            for start in ("x", "x" * 300)]
    assert_near(*(extent(picture[..., 0] > 127) for picture in inks), 2)
