"""Textures, transparency, emission and users' shaders, on pixels."""

import numpy as np
import pytest
from PIL import Image, ImageOps


from geometry import assert_near
from harness import ROOT, render, run
from pixel_scene import (BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, card, painted, save_image,
                         section, to_linear, to_srgb)

QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
TINT = "uniform vec3 u_tint;\nvoid fragment(inout vec4 color, vec2 uv) { color.rgb = u_tint; }\n"


def tiled(rows, size):
    return [(size * x, size * y, size, size, color)
            for y, row in enumerate(rows) for x, color in enumerate(row)]


@pytest.mark.parametrize("ending, tolerance", [("png", 0), ("bmp", 0), ("jpg", 3)])
def test_a_texture_is_upright_and_exact(show, tmp_path, ending, tolerance):
    greys = [[(20,) * 3, (90,) * 3], [(160,) * 3, (240,) * 3]]
    image = save_image(tmp_path / f"t.{ending}", np.repeat(np.repeat(greys, 16, 0), 16, 1))
    picture = show(ORTHO + card("c", 0, 0, 32, 32, texture=image)).picture()
    assert_picture(picture, painted(*tiled(greys, 16)), tolerance)


@pytest.mark.parametrize("byte_order", "<>")
def test_a_photo_stands_as_its_exif_tag_says(show, tmp_path, byte_order):
    stored = Image.fromarray(np.uint8(np.kron([[20, 60, 100], [140, 180, 220]], np.ones((8, 8)))))
    scene, expected = ORTHO, painted()
    for index, orientation in enumerate([0, 1, 2, 3, 5, 6, 7, 8, 4, 9]):  # 0 and 9 mean nothing
        exif, path = Image.Exif(), tmp_path / f"{orientation}.jpg"
        exif.endian, exif[0x100], exif[0x112] = byte_order, stored.width, orientation
        stored.save(path, exif=exif, quality=100)
        upright = np.asarray(ImageOps.exif_transpose(Image.open(path)))
        (height, width), x, y = upright.shape, index % 4 * 24, index // 4 * 24
        scene += section(f"overlay o{orientation}", image=path, position=(x, y))
        expected[y:y + height, x:x + width] = upright[..., None]
    assert_picture(show(scene).picture(), expected, 2)


def test_clear_texels_lend_no_colour_to_their_neighbours(show, tmp_path):
    image = save_image(tmp_path / "t.png", np.pad([[(*WHITE, 255)]], [(2, 2), (2, 2), (0, 0)]))
    picture = show(ORTHO + section("render", background="#fff") +
                   card("c", 0, 0, 40, 40, texture=image)).picture()
    assert picture.min() == 255


def test_a_picture_that_is_shown_once_keeps_its_edges(show, tmp_path):
    image = save_image(tmp_path / "t.png", QUARTERS)
    picture = show(ORTHO + card("c", 0, 0, 32, 32, texture=image)).picture()
    assert_near(picture[:32:31, :32:31], QUARTERS, 0)


def test_a_small_file_of_too_many_pixels_is_refused(tmp_path):
    Image.new("1", (8193, 8192)).save(tmp_path / "t.png")
    (tmp_path / "s.ini").write_text(section("overlay o", image="t.png"))
    assert "pixels in all" in run("ringside", "check", "-c", tmp_path / "s.ini", status=1).stderr


def test_a_shader_may_use_the_names_that_ours_would(show, tmp_path):
    (tmp_path / "s.glsl").write_text(
        "precision mediump float;\n#define SHADOW 0.2\n#define color c\nvarying vec2 v_uv;\n"
        "const float widen = 2.;\nvec3 to_linear(vec3 c) { return c * widen; }\n"
        "void fragment(inout vec4 c, vec2 uv) { c.rgb = to_linear(vec3(SHADOW)); }")
    picture = show(ORTHO + card("c", 0, 0, 8, 8, shader=tmp_path / "s.glsl") +
                   section("node l", shape="points", points=(20, -20, 0), width=4,
                           shader=tmp_path / "s.glsl")).picture()
    assert_picture(picture, painted((0, 0, 8, 8, (102,) * 3), (18, 18, 4, 4, (102,) * 3)), 1)


@pytest.mark.parametrize("wrap, rows", [
    ("repeat", [[RED, GREEN] * 2, [BLUE, WHITE] * 2] * 2),
    ("clamp", [[RED, GREEN, GREEN, GREEN]] * 3 + [[BLUE, WHITE, WHITE, WHITE]]),
    ("mirror", [[BLUE, WHITE, WHITE, BLUE], *[[RED, GREEN, GREEN, RED]] * 2,
                [BLUE, WHITE, WHITE, BLUE]])])
def test_wrap_modes(show, tmp_path, wrap, rows):
    scene = card("c", 0, 0, 32, 32, texture=save_image(tmp_path / "t.png", QUARTERS),
                 filter="nearest", wrap=wrap, texture_repeat=2)
    assert_picture(show(ORTHO + scene).picture(), painted(*tiled(rows, 8)))


def test_linear_filtering_ramps_between_texels(show, tmp_path):
    image = save_image(tmp_path / "t.png", [[(0, 0, 0), WHITE]])
    row = show(ORTHO +
               card("c", 0, 0, 80, 8, texture=image, filter="linear", wrap="clamp")).picture()
    assert_near(row[4, :80, 0], np.clip((np.arange(80) + 0.5 - 20) / 40, 0, 1) * 255, 2)


@pytest.mark.parametrize("side, filter_, evened", [
    (256, "mipmap", True), (256, "nearest", False), (4096, "nearest", True)])
def test_fine_stripes_even_out_by_mipmaps_or_by_being_oversized(show, tmp_path, side, filter_,
                                                                evened):
    stripes = np.broadcast_to((np.arange(side) % 2 * 255)[None, :, None], (2, side, 3))
    scene = card("c", 0, 0, 50, 8, texture=save_image(tmp_path / "t.png", stripes), filter=filter_)
    assert (np.abs(show(ORTHO + scene).picture()[4, :50] - 127.5).max() < 2) == evened


def test_a_texture_multiplies_the_colour_in_linear_light(show, tmp_path):
    grey = save_image(tmp_path / "t.png", [[(200, 200, 200)]])
    scene = card("c", 0, 0, 8, 8, color="#80c0ff", texture=grey)
    expected = to_srgb(to_linear([128, 192, 255]) * to_linear(200))
    assert_near(show(ORTHO + scene).picture()[4, 4], expected, 1)


def test_emission_adds_to_the_lit_colour(show):
    scene = (section("light sky", type="ambient", intensity=0.2)
             + card("c", 0, 0, 8, 8, lit=True, emission="#804000"))
    assert_near(show(ORTHO + scene).picture()[4, 4], to_srgb(0.2 + to_linear([128, 64, 0])), 1)


@pytest.mark.parametrize("blend, mix", [
    ("normal", lambda under, over: over), ("add", lambda under, over: under + over),
    ("multiply", lambda under, over: under * over / 255),
    ("screen", lambda under, over: under + over - under * over / 255)])
@pytest.mark.parametrize("opacity", [1, 0.25])
def test_blend_modes_fade_with_the_opacity(show, blend, mix, opacity):
    under, over = np.array([100, 60, 20]), np.array([40, 130, 220])
    scene = (card("over", 0, 0, 8, 8, 1, color=over / 255, blend=blend, opacity=opacity)
             + card("under", 0, 0, 8, 8, color=under / 255))
    expected = under + opacity * (mix(under, over) - under)
    assert_near(show(ORTHO + scene).picture()[4, 4], expected, 1.5)


@pytest.mark.parametrize("cutout, reds", [(0, [0, 64, 191, 255]), (0.5, [0, 0, 255, 255])])
def test_texture_alpha_blends_or_cuts_out(show, tmp_path, cutout, reds):
    image = save_image(tmp_path / "t.png", [[(*RED, alpha) for alpha in (0, 64, 191, 255)]])
    daemon = show(ORTHO +
                  card("front", 0, 0, 32, 8, 1, texture=image, filter="nearest", cutout=cutout) +
                  card("behind", 0, 0, 32, 8, color="#00f"))
    assert_near(daemon.picture()[4, 4:32:8], [[red, 0, 255 - red] for red in reds], 1)
    assert daemon.ask("pick", pixel=[4, 4])["node"] == "behind"
    assert daemon.ask("pick", pixel=[28, 4])["node"] == "front"


def test_a_cutout_keeps_lines_that_its_mipmaps_fade(show, tmp_path):
    """Each wire is half a pixel wide, and crosses a pixel's middle."""
    row = [(*RED, 255 * (x % 32 in (1, 2))) for x in range(128)]
    image = save_image(tmp_path / "t.png", [row] * 32)
    picture = show(ORTHO + card("fence", 0, 0, 32, 8, texture=image, cutout=0.75)).picture()
    assert_picture(picture, painted(*((x, 0, 1, 8, RED) for x in range(0, 32, 8))))


def test_a_cutout_casts_the_shadow_of_its_shape(show, tmp_path):
    image = save_image(tmp_path / "t.png", [[(*RED, 255), (*RED, 0)]])
    picture = show(
        ORTHO + section("render", shadows="on") + section("light sun", direction=(0, -1, -1)) +
        card("wall", 0, 0, 96, 64, lit=True, cast_shadow=False) +
        card("leaf", 20, 4, 40, 12, 30, texture=image, filter="nearest", cutout=0.5)).picture()
    assert_near(picture[40, [30, 50], 0], [0, to_srgb(np.sqrt(0.5))], 1)


@pytest.mark.parametrize("axis", "XYZ")
@pytest.mark.parametrize("angle", [40, 140])
def test_the_shader_that_turns_matches_the_node_that_turns(axis, angle):
    options = "--config", ROOT / "config/gallery/shader.ini", "--set", "display.size=160x90"

    def card_with(**values):
        return render(*options, "--set", "render.shadows=off",
                      script=[{"cmd": "set", "section": "node card", "values": values}])

    by_shader = card_with(keywords=f"ABOUT_{axis}", u_angle=angle)
    by_node = card_with(shader="none", u_angle=None, deg=[angle * (axis == name) for name in "XYZ"])
    assert (np.abs(by_shader - by_node).max(axis=2) > 2).sum() <= 4
    assert (np.abs(by_shader - card_with(u_angle=0)).max(axis=2) > 2).sum() > 200


@pytest.fixture
def tinted(start, tmp_path):
    (tmp_path / "tint.glsl").write_text(TINT)
    return start(ORTHO + card("c", 0, 0, 8, 8, shader="tint.glsl", u_tint="#ff8000"))


def test_uniforms_come_from_the_config_and_the_socket(tinted):
    assert tinted.picture()[4, 4].tolist() == [255, 128, 0]
    tinted.set("node c", u_tint=[0, 0.2, 1])
    assert tinted.picture()[4, 4].tolist() == [0, 51, 255]
    error = tinted.refusal("set", section="node c", values={"u_tnit": 1})
    assert "no such uniform" in error["message"]


@pytest.mark.parametrize("text, line", [
    ("// one\r\n\r\n" + TINT.replace("= u_tint", "= nothing"), 4), (TINT + "\n#error stop", 4),
    ("\n" + TINT + "oops oops oops;", 4)])
def test_a_shader_that_does_not_compile_is_refused_by_file_and_line(tinted, tmp_path, text, line):
    (tmp_path / "tint.glsl").write_bytes(text.encode())
    messages = [tinted.refusal("reload")["message"],
                tinted.refusal("set", section="node c", values={"shader": "tint.glsl"})["message"],
                run("ringside", "check", "--config", tinted.config, status=1).stderr]

    assert all(f"tint.glsl:{line}: " in message for message in messages), messages
    assert tinted.picture()[4, 4].tolist() == [255, 128, 0]


def test_a_shader_with_u_time_moves_by_itself(start, tmp_path):
    (tmp_path / "t.glsl").write_text(
        "uniform float u_time; void fragment(inout vec4 c, vec2 uv) { c.rgb = vec3(u_time / 10.); }"
    )
    daemon = start(ORTHO + card("c", 0, 0, 8, 8, shader="t.glsl"), "display.refresh=60")
    assert render("--config", daemon.config, "--time", 4)[4, 4].tolist() == [102] * 3
    assert daemon.ask("status")["frames"] < (daemon.picture(), daemon.ask("status"))[1]["frames"]


def test_ringctl_uploads_a_texture_and_a_shader_together_and_a_dump_keeps_them(start, tmp_path):
    daemon = start(ORTHO + card("c", 0, 0, 16, 16, filter="nearest"))
    (tmp_path / "far").mkdir()
    save_image(tmp_path / "far/t.png", QUARTERS)
    (tmp_path / "far/s.glsl").write_text("void fragment(inout vec4 c, vec2 uv) { c = c.bgra; }")
    daemon.ctl("set", "node", "c", "shader=s.glsl", "texture=t.png", cwd=tmp_path / "far")

    expected = painted(*tiled([[BLUE, GREEN], [RED, WHITE]], 8))
    assert_picture(daemon.picture(), expected)
    daemon.ctl("dump", tmp_path / "dump.jsonl")
    assert_picture(render("--config", daemon.config, script=tmp_path / "dump.jsonl"), expected)


@pytest.mark.parametrize("key, payload, cause", [
    ("texture", b"GIF89a", "not a PNG, JPEG, WebP or BMP"), ("texture", b"\xff\xd8\xff", "damaged"),
    ("shader", b"void main() {}", "defines neither")])
def test_a_file_of_the_wrong_kind_is_named(show, key, payload, cause):
    error = show(ORTHO).refusal("set", section="node c", values={key: "f.x"}, payload=payload)
    assert "f.x" in error["message"] and cause in error["message"]


def test_a_shaders_time_never_jumps_and_stays_fine_for_months(tmp_path):
    (tmp_path / "wave.glsl").write_text(
        "uniform float u_time;\nvoid fragment(inout vec4 c, vec2 uv) {\n"
        "c.rgb = 0.5 + 0.5 * sin(u_time * vec3(0.37, 1.3, 40.0)); }\n")
    (tmp_path / "scene.ini").write_text(
        ORTHO + section("display", size="8x8") + card("c", 0, -20, 96, 104, shader="wave.glsl"))
    wave = np.array([0.37, 1.3, 40])

    def color(seconds):
        return render("--config", tmp_path / "scene.ini", "--time", seconds)[4, 4]

    def exact(seconds):
        return 127.5 + 127.5 * np.sin(seconds * wave)

    assert color(3600.5)[:2] == pytest.approx(exact(3600.5)[:2], abs=1)
    wrap = 4 * 3600
    for seconds, unwrapped in (0.01, 0.995), (1, 0.5), (2, 0):
        expected = unwrapped * exact(wrap + seconds) + (1 - unwrapped) * exact(seconds)
        assert color(wrap + seconds)[:2] == pytest.approx(expected[:2], abs=2)
    assert color(600 * wrap + 5.01) == pytest.approx(exact(5.01), abs=1)
