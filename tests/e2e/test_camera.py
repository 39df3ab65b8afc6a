"""The projection, the framing camera and the spinning triangle, on rendered pixels."""

import numpy as np
import pytest

from geometry import apply, assert_near, move, project, turn
from harness import render
from scenes import (BACKGROUND, BLUE, CAMERA, RED, SHARP, card, centre, colors, covered, outline,
                    section)


@pytest.mark.parametrize("lens, width", [
    ("hfov = 90", 2), ("hfov = 53", 0.997), ("vfov = 90", 4),
])
def test_the_visible_width_at_a_distance_of_1(show, lens, width):
    daemon = show(SHARP + CAMERA + lens + "\n" + card("card", 1, size=width / 4))
    assert_near(outline(covered(daemon.picture(size="400x200"))), [150, 50, 250, 150], 0)


@pytest.mark.parametrize("width, height", [(200, 200), (200, 70), (200, 450), (201, 99)])
def test_a_sphere_is_round_on_every_screen(show, width, height):
    daemon = show(SHARP + CAMERA + card("ball", 4, shape="sphere", size=2))
    left, top, right, bottom = outline(covered(daemon.picture(size=[width, height])))
    assert_near([right - left, bottom - top], width * np.tan(np.arcsin(1 / 4)), 1.5)


@pytest.mark.parametrize("shape, size, area", [
    ("triangle", "2 1", 1), ("quad", "2 1", 2), ("disc", "2", np.pi), ("box", "2 1 3", 2),
    ("sphere", "2 1", np.pi / 2), ("cylinder", "1 2", 2), ("cone", "1 2", 1),
    ("capsule", "1 2", 1 + np.pi / 4),
])
def test_shapes_have_the_outline_of_their_size(show, shape, size, area):
    far_off = section("camera", position="0 0 500", hfov=2 * np.degrees(np.arctan(2 / 500)))
    daemon = show(SHARP + far_off + card("it", 0, shape=shape, size=size))
    assert covered(daemon.picture(size="200x200")).sum() / 50 ** 2 == pytest.approx(area, rel=0.02)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_pixel_is_where_the_node_is_in_the_upright_picture(start, rotate):
    daemon = start(CAMERA + SHARP + card("card", 4, size=1, position="2 1 -4"),
                   f"display.rotate={rotate}")
    assert_near(daemon.ask("get", node="card")["pixel"], [72, 20], 1e-3)
    assert_near(outline(covered(daemon.picture())), [66, 14, 78, 26], 0)


def assert_framed(picture):
    height, width = picture.shape[:2]
    left, top, right, bottom = outline(covered(picture))
    assert 0 < left and 0 < top and right < width and bottom < height
    assert max((right - left) / width, (bottom - top) / height) > 0.6


@pytest.mark.parametrize("subject", [
    card("it", 1, shape="box", size="1 2 1", position="30 -7 12"),
    card("it", 1, shape="box", size="5000 900 900"),
    card("it", 1, shape="box", size="0.002", position="0 0 0") + "[camera]\nnear = 0.0001",
    card("it", 1, shape="box") + "[camera]\ndeg = -30 40 0",
    "[figure it]",
], ids=["off centre", "huge", "tiny", "turned camera", "figure"])
def test_a_camera_with_no_position_frames_the_scene(show, subject):
    daemon = show(subject)
    for size in None, "60x150", "200x60":
        assert_framed(daemon.picture(size=size))


def test_framing_follows_a_resize_but_not_a_pose(start):
    daemon = start(card("it", 1, size="1 1"))
    daemon.set("display", size="200x40")
    assert daemon.picture().shape == (40, 200, 3)
    assert_framed(daemon.picture())

    camera = daemon.position("camera")
    daemon.pose({"it": {"position": [5, 0, 0]}})
    assert_near(daemon.position("camera"), camera, 0)


def spinning_triangle(seconds):
    return render("--config", "triangle", "--time", seconds, "--set", "display.size=320x240",
                  "--set", "render.antialias=off", "--set", "node triangle.size=0.8",
                  "--set", "node triangle.color=#ff0000",
                  "--set", "node triangle.back_color=#0000ff")


def edge_distances(corners):
    """How far inside the triangle each pixel's centre is, in pixels."""
    x, y = np.meshgrid(np.arange(320) + 0.5, np.arange(240) + 0.5)
    sides = np.array([((b - a)[0] * (y - a[1]) - (b - a)[1] * (x - a[0])) / np.linalg.norm(b - a)
                      for a, b in zip(corners, np.roll(corners, -1, axis=0))])
    return np.maximum(sides.min(axis=0), (-sides).min(axis=0))


@pytest.mark.parametrize("seconds, face", [(0, RED), (1, RED), (1200 / 60, BLUE),
                                           (86400 * 300 + 1, RED)])
def test_the_triangle_spins_30_degrees_a_second_base_away_first(seconds, face):
    seen = move(0, 0, -2) @ turn("x", 30 * seconds % 360)
    inside = edge_distances(np.array([project(apply(seen, corner), 53, 320, 240) for corner in
                                      [(-0.4, -0.4, 0), (0.4, -0.4, 0), (0, 0.4, 0)]]))
    picture = spinning_triangle(seconds)
    assert centre(picture) == face
    assert colors(picture[inside > 0.1]) == {face}
    assert colors(picture[inside < -0.1]) == {BACKGROUND}
