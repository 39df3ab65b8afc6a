"""Strokes, curves, trails, blur, stencil, clipping and the further cameras, on pixels."""

import random

import numpy as np
import pytest

from geometry import assert_near
from harness import render
from pixel_scene import (BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, card, extent, painted,
                         section)


def flat(*pixels):
    return [(x, -y, 0) for x, y in pixels]


def offline(tmp_path, scene, *arguments, script=()):
    (tmp_path / "scene.ini").write_text(ORTHO + section("display", size="96x64") + scene)
    return render("--config", tmp_path / "scene.ini", *arguments, script=script)


def test_points_and_lines_have_their_width_in_pixels(show):
    scene = (section("node dots", shape="points", points=flat((10, 10), (30, 10)), width=6)
             + section("node bars", shape="lines", width=4, color="#f00",
                       points=flat((10, 30), (50, 30), (70, 50), (70, 20))))
    assert_picture(show(ORTHO + scene).picture(), painted(
        (7, 7, 6, 6, WHITE), (27, 7, 6, 6, WHITE), (10, 28, 40, 4, RED), (68, 20, 4, 30, RED)))


def test_a_line_keeps_its_width_into_the_distance_and_past_the_camera(show):
    picture = show(
        section("render", background="#000", antialias="off") +
        section("camera", position=(0, 1, 0)) +
        section("node rail", shape="polyline", points=(0, 0, 50, 0, 0, -500), width=4)).picture()
    assert extent(picture[..., 0] > 0) == (46, 32, 4, 32)


def bezier(controls, t):
    weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3], axis=-1)
    return weights @ np.asarray(controls, float)


@pytest.mark.parametrize("thickness", [{"width": 6}, {"radius": 3}])
def test_a_curve_and_a_tube_follow_the_bezier(show, thickness):
    controls = [(10, 50), (20, -10), (70, 90), (85, 10)]
    drawn = show(ORTHO + section("node c", shape="curve", points=flat(*controls), lit=False,
                                 **thickness)).picture()[..., 0] > 0
    path = bezier(controls, np.linspace(0, 1, 400))
    centres = np.stack(np.meshgrid(np.arange(96), np.arange(64)), axis=-1) + 0.5
    distances = np.linalg.norm(centres[:, :, None] - path, axis=-1)
    between_the_ends = (distances.argmin(axis=2) % 399) > 0

    assert drawn[(distances.min(axis=2) < 2.7) & between_the_ends].all()
    assert not drawn[distances.min(axis=2) > 3.4].any()


def test_a_patch_bulges_as_its_polynomial_says(show):
    heights = np.array([[0, 0, 0, 0], [0, 30, 9, 0], [0, 12, 21, 0], [0, 0, 6, 0]])
    points = [(30 * column, 20 * row - 60, heights[row, column]) for row in range(4)
              for column in range(4)]
    daemon = show(ORTHO + section("node p", shape="patch", points=points, lit=False))
    assert_picture(daemon.picture(), painted((0, 0, 90, 60, WHITE)))

    for x, y in (22, 40), (45, 30), (70, 9):
        expected = bezier(bezier(heights, np.array(1 - (y + 0.5) / 60)), np.array((x + 0.5) / 90))
        assert_near(
            daemon.ask("pick", pixel=[x, y])["position"], [x + 0.5, -y - 0.5, expected], 0.1)


def test_triangles_get_normals_from_their_winding(show):
    slope = [(0, -60, 0), (90, -60, 0), (0, 0, -60 * np.sqrt(3))]
    scene = section("light sun") + section("node t", shape="triangles", points=slope)
    assert_near(show(ORTHO + scene).picture()[50, 10], [188] * 3, 1)  # cos 60 degrees, in sRGB


def test_points_that_do_not_suit_the_shape_are_refused(show):
    values = {"shape": "curve", "points": [[0, 0, 0]] * 5}
    error = show(ORTHO).refusal("set", section="node c", values=values)
    assert "three more for each further span" in error["message"]


def test_a_trail_fades_along_the_path_and_then_is_gone(tmp_path):
    scene = (section("node hub", position=(48, -32, 0), spin=(0, 0, 90))
             + section("node tip", parent="hub", position=(25, 0, 0), trail=2, trail_width=4))
    picture = offline(tmp_path, scene, "--time", 4003)[..., 0]

    for degrees, brightness in (225, 0.75), (180, 0.5), (135, 0.25), (45, 0), (315, 0):
        x, y = 48 + 25 * np.cos(np.radians(degrees)), 32 - 25 * np.sin(np.radians(degrees))
        assert_near(picture[int(y), int(x)], 255 * brightness, 6)
    stop = [{"at": 3, "cmd": "set", "section": "node hub", "values": {"spin": [0, 0, 0]}}]
    assert not offline(tmp_path, scene, "--time", 5.1, script=stop).any()


def test_the_debug_view_draws_bones_axes_and_names_over_everything(show):
    daemon = show(ORTHO + card("wall", 0, 0, 96, 64, 50, color="#00f", position=(48, -32, 50)) +
                  section("node a", position=(10, -20, 0)) +
                  section("node b", parent="a", position=(30, 0, 0)))
    daemon.set("render", debug="skeletons")
    assert_picture(daemon.picture(), painted((10, 19, 30, 2, (255, 255, 0)), background=BLUE))

    daemon.set("render", debug=["names"])
    assert daemon.picture()[23:38, 13:22, 0].max() > 150
    daemon.set("render", debug="axes")
    daemon.set("camera", width=0.96, position=[10, -20, 200])
    picture = daemon.picture()
    assert extent((picture == RED).all(axis=2))[2] in (9, 10)
    assert picture[24, 48].tolist() == list(GREEN)


def test_motion_blur_shows_where_a_thing_was_while_the_shutter_was_open(tmp_path):
    scene = (section("render", motion_blur=0.2) + card("c", 10, 0, 20, 8) +
             card("still", 0, 20, 8, 8, color="#4080c0"))
    jump = [{"at": 1, "cmd": "pose", "joints": {"c": {"position": [60, -4, 0]}}}]
    picture = offline(tmp_path, scene, "--time", 1.1, script=jump)

    assert_near(picture[4, [20, 40, 60], 0], [127.5, 0, 127.5], 2)  # four exposures of eight each
    assert picture[24, 4].tolist() == [0x40, 0x80, 0xc0]
    assert_near(offline(tmp_path, scene, "--time", 1.3, script=jump)[4, [20, 60], 0], [0, 255], 0)


@pytest.mark.parametrize("covered", [0.25, 0.5, 0.8125])
def test_jittered_samples_measure_how_much_of_a_pixel_is_covered(show, covered):
    picture = show(ORTHO + section("render", samples=16) +
                   card("c", 0, 0, 10 + covered, 10 + covered)).picture()
    assert_near([picture[5, 10, 0], picture[10, 5, 0], picture[5, 5, 0]],
                [255 * covered] * 2 + [255], 3)


@pytest.mark.parametrize("antialias, edge", [("on", 255 / 4), ("off", 0)])
def test_motion_blur_is_antialiased_by_its_exposures(show, antialias, edge):
    daemon = show(ORTHO + section("render", motion_blur=0.1, antialias=antialias) +
                  card("c", 0, 0, 10.25, 10.25))
    picture = daemon.picture()
    assert_near([picture[5, 10, 0], picture[10, 5, 0]], [edge] * 2, 3)


@pytest.mark.parametrize("test, expected", [
    ("equal", painted((20, 20, 10, 10, RED))),
    ("notequal", painted((20, 20, 30, 30, RED), (20, 20, 10, 10, (0, 0, 0))))])
def test_a_stencil_mask(show, test, expected):
    scene = (card("mask", 10, 10, 20, 20, 9, stencil_write=3, color_write=False)
             + card("c", 20, 20, 30, 30, color="#f00", stencil_test=test, stencil_ref=3))
    assert_picture(show(ORTHO + scene).picture(), expected)


def test_each_of_many_things_has_its_own_outline(show):
    corners = [(4 + 15 * (index % 6), 4 + 15 * (index // 6)) for index in range(24)]
    picture = show(ORTHO + "".join(
        card(f"c{x}_{y}", x, y, 8, 8, color="#00f", outline=2, outline_color="#0f0")
        for x, y in corners)).picture()
    for x, y in corners:
        across = [(0, 0, 0), GREEN, GREEN, *[BLUE] * 8, GREEN, GREEN, (0, 0, 0)]
        assert_near([picture[y + 4, x - 3:x + 11], picture[y - 3:y + 11, x + 4]], [across] * 2, 0)


def test_the_scissor_cuts_the_scene_and_not_the_overlays(show):
    daemon = show(ORTHO + section("render", scissor=(10, 5, 30, 20)) +
                  card("c", 0, 0, 96, 64, color="#f00") +
                  section("overlay o", size=4, color="#0f0"))
    assert_picture(daemon.picture(), painted((10, 5, 30, 20, RED), (0, 0, 4, 4, GREEN)))
    assert [daemon.ask("pick", pixel=[x, 9])["node"]
            for x in (9, 10, 39, 40)] == [None, "c", "c", None]


def test_a_viewport_holds_the_whole_view_unstretched(show):
    daemon = show(ORTHO + section("render", viewport=(40, 4, 48, 48)) +
                  card("c", 28, 12, 40, 40, color="#f00") + card("beyond", 96, 0, 20, 64))
    assert_picture(daemon.picture(), painted((54, 18, 20, 20, RED)))
    assert_near(daemon.ask("get", node="c")["pixel"], [64, 28], 1e-3)
    assert_near(daemon.ask("pick", pixel=[54, 18])["position"], [29, -13, 0], 1e-3)


def test_clip_planes_cut_what_is_not_exempt(show):
    daemon = show(ORTHO + section("render", clip_planes=(1, 0, 0, -20, 0, 1, 0, 30)) +
                  card("c", 0, 0, 60, 50, color="#f00") + card("whole", 0, 55, 30, 5, clip=False))
    assert_picture(daemon.picture(), painted((20, 0, 40, 30, RED), (0, 55, 30, 5, WHITE)))
    assert [daemon.ask("pick", pixel=[x, 9])["node"] for x in (19, 20)] == [None, "c"]


def test_an_off_centre_view(show):
    picture = show(section("render", background="#000", antialias="off")
                   + section("camera", position=(0, 0, 100), near=1, frustum=(0, 0.96, -0.64, 0))
                   + card("c", 10, 20, 30, 15)).picture()
    assert_picture(picture, painted((10, 20, 30, 15, WHITE)))


def test_a_framing_orthographic_camera_sees_all(show):
    picture = show(
        section("render", background="#000") + section("camera", projection="orthographic") +
        card("c", 0, 0, 1000, 100)).picture()
    left, _, width, _ = extent(picture[..., 0] > 0)
    assert 0 < left < 12 and left + width < 96


def test_a_following_camera_keeps_its_node_in_place(show):
    daemon = show(ORTHO + section("camera", follow="c", position=(0, 0, 200)) +
                  card("c", 0, 0, 10, 10, color="#f00"))
    daemon.pose({"c": {"position": [500, 70, 0], "deg": [0, 0, 90]}})
    assert_picture(daemon.picture(), painted((43, 27, 10, 10, RED)))
    assert_near(daemon.matrix("camera", "local"), daemon.matrix("camera"))
    assert "still needed" in daemon.refusal("remove", section="node c")["message"]


def test_an_orbiting_camera_circles_what_it_looks_at(tmp_path):
    scene = (section("camera", position=(5, 0, 200), look_at=(5, 0, 0), orbit=45)
             + section("node c", shape="box", size=(10, 10, 20), position=(5, 0, -20), lit=False))
    assert_picture(offline(tmp_path, scene, "--time", 2), painted((58, 27, 20, 10, WHITE)))


@pytest.mark.parametrize("seconds, share", [(1, 0), (1.5, 0.15625), (2, 0.5), (3, 1)])
def test_set_eases_numbers_colours_and_places(tmp_path, seconds, share):
    script = [{"at": 1, "cmd": "set", "section": "node c", "over": 2,
               "values": {"color": "#ff0", "size": [74, 8], "position": [48, -36, 0]}},
              {"cmd": "set", "section": "node c", "values": {"gloss": 1}}]
    picture = offline(tmp_path, card("c", 43, 0, 10, 8, color="#f00"), "--time", seconds,
                      script=script)
    width = round(10 + 64 * share)
    assert_picture(picture,
                   painted((48 - width // 2, round(32 * share), width, 8, (255, 255 * share, 0))),
                   1)


def test_random_poses_look_the_same_with_frustum_culling_on_and_off(start):
    daemon = start(
        "include = boxing\n" + section("node cape", parent="red/chest", shape="box", size=0.4) +
        section("camera", hfov=30), "display.refresh=0", size="128x72")
    daemon.ask("clock", speed=0)
    dice, calls = random.Random(5), []

    def triple(size):
        return [dice.uniform(-size, size) for _ in range(3)]

    for _ in range(10):
        for figure in "red", "blue":
            daemon.pose({figure: {"position": triple(1.5)},
                         f"{figure}/pelvis": {"deg": triple(180)},
                         f"{figure}/left_shoulder": {"deg": triple(180), "scale": 2}})
        daemon.set("camera", look_at=triple(1))
        pictures = []
        for culling in True, False:
            daemon.set("render", frustum_cull=culling)
            pictures.append(daemon.picture())
            calls.append(daemon.ask("status")["draw_calls"])
        assert_picture(*pictures)
    assert sum(calls[::2]) < sum(calls[1::2])


def test_a_still_shadow_does_not_shimmer_while_another_caster_moves(show):
    daemon = show(ORTHO + section("render", shadows="on") +
                  section("light sun", direction=(0.2, -0.3, -1)) +
                  card("wall", 0, 0, 96, 64, lit=True, cast_shadow=False) +
                  card("still", 5, 5, 15, 15, 20, deg=(0, 0, 20)) + card("mover", 70, 30, 9, 9, 20))
    before = daemon.picture()[:, :40]
    assert len(np.unique(before)) > 4, "its edge is soft"
    for step in range(1, 4):
        daemon.pose({"mover": {"position": [74.5 + 0.37 * step, -34.5, 20]}})
        assert_picture(daemon.picture()[:, :40], before, 3)


def test_a_tube_keeps_its_width_up_to_a_sharp_corner(show):
    picture = show(ORTHO + section("node t", shape="polyline", radius=4, lit=False,
                                   points=(5, -10, 0, 85, -10, 0, 40, -55, 0))).picture()
    assert_near((picture[:20, 10:66, 0] > 0).sum(axis=0), [8] * 56, 0)


@pytest.mark.parametrize("extra", [
    card("wall", -5000, -5000, 10000, 10000, lit=True),
    card("wall", 0, 0, 96, 64, lit=True) + card("distant", 9000, 0, 5, 5, 20)])
def test_large_and_distant_things_leave_a_shadow_sharp(show, extra):
    picture = show(ORTHO + section("render", shadows="on") +
                   section("light sun", direction=(0, -1, -1)) + extra +
                   card("leaf", 20, 4, 40, 12, 30, color="#f00")).picture()
    assert_near(extent(picture[..., 0] < picture[0, 0, 0] / 2), (20, 34, 40, 12), 1)


@pytest.mark.parametrize("shape", ["points", "lines", "polyline", "curve", "patch", "triangles"])
def test_no_points_draw_nothing(show, shape):
    daemon = show(ORTHO + section("node it", shape=shape, points="", radius=1))
    points = [(i % 4 * 8, -(i // 4) * 8, 0) for i in range({"triangles": 6}.get(shape, 16))]
    for values, shows in (points, True), ([], False), (points, True), ("", False):
        daemon.set("node it", points=values, lit=False, cull="none")
        assert daemon.picture().any() == shows


def test_a_size_of_zero_is_an_empty_bar(show):
    daemon = show(ORTHO + section("node bar", shape="box", size="0 20 1", lit=False)
                  + section("overlay bar", size="0 20", background="#fff"))
    assert not daemon.picture().any()
    for shape in "sphere", "capsule":
        daemon.set("node bar", shape=shape, size=0)
        assert not daemon.picture().any()
    daemon.set("node bar", shape="box", size=[20, 20, 0])
    assert daemon.picture().any()
    assert "negative" in daemon.refusal("set", section="node bar", values={"size": -1})["message"]


def distances_to(path):
    """From each pixel's centre to a line through these pixels."""
    centres = np.stack(np.meshgrid(np.arange(96) + 0.5, np.arange(64) + 0.5), -1)[..., None, :]
    starts, steps = np.array(path[:-1], float), np.diff(path, axis=0)
    shares = np.clip(((centres - starts) * steps).sum(-1) / (steps * steps).sum(-1), 0, 1)
    return np.linalg.norm(centres - starts - shares[..., None] * steps, axis=-1).min(-1)


def test_a_wide_see_through_line_has_round_joins_and_one_colour(show):
    path = [(-20, 50), (20, 50), (30, 14), (40, 50), (60, 50), (60, 20), (120, 20)]
    picture = show(ORTHO + section("node line", shape="polyline", points=flat(*path), width=16,
                                   opacity=0.6)).picture()
    distances = distances_to(path)
    assert (picture[distances < 7.7] == 153).all() and not picture[distances > 8.1].any()


def test_a_wide_trail_fades_evenly_with_no_cracks(tmp_path):
    scene = (section("node hub", position=(48, -32, 0), spin=(0, 0, 270))
             + section("node tip", parent="hub", position=(18, 0, 0), trail=1, trail_width=20))
    picture = offline(tmp_path, scene, "--time", 4 / 3)[..., 0]

    # The tip is back on +X, and has come there counter-clockwise.
    angles = np.radians(np.arange(-270, 1))
    distances = distances_to(np.stack([48 + 18 * np.cos(angles), 32 - 18 * np.sin(angles)], -1))
    assert not picture[distances > 10.1].any()
    for radius in 12, 18, 26:
        along = picture[(32 - radius * np.sin(angles)).astype(int),
                        (48 + radius * np.cos(angles)).astype(int)][45:]
        assert along[0] > 30 and along[-1] > 245 and -3 <= np.diff(along).min() <= 0
        assert np.diff(along).max() < 12
