"""`ringctl compare`."""

import itertools
import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from pixel_scene import section
from harness import environment, json_lines, run

NOISE = np.random.default_rng(1).integers(0, 256, (9, 12, 3), dtype=np.uint8)
GREY = np.full((40, 60, 3), 100, np.uint8)


def save(path, pixels):
    Image.fromarray(pixels).save(path)
    return path


def compare(*arguments, status):
    return json.loads(run("ringctl", "--json", "compare", *arguments, status=status).stdout)


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    """Draws the default scene, with red's forearm at an angle."""
    folder = tmp_path_factory.mktemp("pictures")

    def draw_scene(*settings, elbow=-90, glove=1, driver=None):
        path = folder / f"{abs(hash((settings, elbow, glove, driver)))}.png"
        joints = {"left_elbow": {"deg": [0, elbow, 0]}, "right_glove": {"scale": glove}}
        if not path.exists():
            run("ringside", "render", "--set=display.size=640x360",
                *(f"--set={setting}" for setting in settings), "--script", "-", "-o", path,
                stdin=json_lines([{"cmd": "pose", "figure": "red", "joints": joints}]),
                env=environment(GALLIUM_DRIVER=driver))
        return path

    return draw_scene


def test_another_rasteriser_passes(draw):
    pair = draw("render.antialias=off"), draw("render.antialias=off", driver="softpipe")
    assert compare(*pair, status=0)["differing"] > 0
    compare(*pair, "--exact", status=1)


def test_a_rasteriser_that_does_not_antialias_passes_but_a_turned_forearm_does_not(draw):
    pair = draw(), draw(driver="softpipe")
    assert compare(*pair, status=0)["differing"] > 10000
    compare(*pair[::-1], status=0)
    compare(draw(elbow=-85), pair[1], status=1)


def test_another_pattern_of_samples_passes(draw, tmp_path):
    fine = np.asarray(Image.open(draw("render.antialias=off", "display.size=1920x1080")), int)
    pair = [save(tmp_path / f"{columns[0]}.png", np.uint8(
        sum(fine[row::4, column::4] for row, column in enumerate(columns)) // 4))
        for columns in [(1, 3, 0, 2), (2, 0, 3, 1)]]
    assert compare(*pair, status=0)["largest"] > 64


@pytest.mark.parametrize("drawn, status", [(np.s_[5:120], 0), (np.s_[0:0], 1)])
def test_without_antialiasing_a_thin_line_may_have_gaps_but_not_vanish(tmp_path, drawn, status):
    smooth = np.zeros((40, 400), np.uint8)
    smooth[:10] = 200
    aliased = smooth.copy()
    smooth[10], smooth[20, 5:140], aliased[20, drawn] = 100, 128, 255
    compare(save(tmp_path / "a.png", smooth), save(tmp_path / "b.png", aliased), status=status)


def test_a_shaded_figure_alone_passes_without_antialiasing(tmp_path):
    """Its shading makes blends of many pixels in both pictures."""
    (tmp_path / "a.ini").write_text("[display]\nsize = 480x270\n[figure red]\n")
    for driver in "llvmpipe", "softpipe":
        run("ringside", "render", "--config", tmp_path / "a.ini", "-o", tmp_path / f"{driver}.png",
            env=environment(GALLIUM_DRIVER=driver))
    assert compare(tmp_path / "llvmpipe.png", tmp_path / "softpipe.png", status=0)["largest"] > 32


def draw_readings(folder, readings, **keys):
    (folder / "a.ini").write_text("[display]\nsize = 320x96\n"
                                  + section("overlay v", position=(10, 10), **keys))
    run("ringside", "render", "--config", folder / "a.ini", "--script", "-", "--fps", 1,
        "--until", len(readings) - 1, "-o", folder / "%d.png", stdin=json_lines([
            {"at": at, "cmd": "set", "section": "overlay v", "values": {"text": f"{reading} V"}}
            for at, reading in enumerate(readings)]))
    return [folder / f"{at}.png" for at in range(len(readings))]


@pytest.mark.parametrize("keys", [
    {"font_size": 12}, {"font_size": 18},
    {"font_size": 14, "color": "#777777", "background": "#ffffff"}], ids=str)
def test_small_digits_that_look_alike_are_told_apart(tmp_path, keys):
    pictures = draw_readings(tmp_path, [f"2{digit}.8" for digit in "35689"], **keys)
    for pair in itertools.combinations(pictures, 2):
        compare(*pair, status=1)


def test_a_reshaped_detail_is_located_and_options_can_forgive_it(tmp_path):
    pair = draw_readings(tmp_path, ["25.8", "26.8"], font_size=12)
    said = run("ringctl", "compare", *pair, status=1).stdout
    x, y, width, height = map(int, said.split("changed its shape at ")[1].split(","))
    assert width <= 16 and height <= 16
    for options in ["--ignore", f"{x},{y},{width},{height}"], ["--allow", 9], ["--shift", 2]:
        compare(*pair, *options, status=0)


@pytest.mark.parametrize("halves", [1, 2])
def test_small_text_may_move_by_up_to_a_pixel(tmp_path, halves):
    still, = draw_readings(tmp_path, ["26.8"], font_size=12)
    pixels = np.asarray(Image.open(still), int)
    moved = (np.roll(pixels, 1, axis=1) * halves + pixels * (2 - halves)) // 2
    compare(still, save(tmp_path / "moved.png", np.uint8(moved)), status=0)


@pytest.mark.parametrize("pixels, status", [(1, 0), (3, 1)])
def test_edges_may_move_by_a_pixel(draw, tmp_path, pixels, status):
    picture = np.asarray(Image.open(draw()))
    moved = save(tmp_path / "moved.png", picture[pixels:, pixels:])
    compare(save(tmp_path / "still.png", picture[:-pixels, :-pixels]), moved, status=status)


@pytest.mark.parametrize("settings, pose", [
    ((), {"elbow": -85}), ((), {"glove": 0}), (("fog.mode=off",), {})])
def test_a_turned_forearm_a_missing_glove_and_lost_fog_fail(draw, settings, pose):
    assert not compare(draw(), draw(*settings, **pose), status=1)["same"]


@pytest.fixture
def patched(tmp_path):
    """A flat picture, and the same with 5 by 4 pixels at (10, 2) redder by 30."""
    changed = GREY.copy()
    changed[2:6, 10:15, 0] += 30
    return save(tmp_path / "a.png", GREY), save(tmp_path / "b.png", changed)


def test_it_says_how_many_differ_and_by_how_much_and_draws_where(patched, tmp_path):
    said = run("ringctl", "compare", *patched, "--diff", tmp_path / "diff.png", status=1).stdout
    assert said.startswith("different: 20 of 2400 pixels differ, by 30.0 on average and 30 at most")

    red = (np.asarray(Image.open(tmp_path / "diff.png")) == [255, 0, 0]).all(axis=2)
    assert red[2:6, 10:15].all() and red.sum() == 20


@pytest.mark.parametrize("options, status", [
    (["--threshold", 30], 0), (["--threshold", 29], 1), (["--allow", 20], 0), (["--allow", 19], 1),
    (["--allow", "0.84%"], 0), (["--allow", "0.83%"], 1), (["--ignore", "10,2,5,4"], 0),
    (["--ignore", "10,3,5,4"], 1), (["--ignore", "0,0,12,99", "--ignore", "12,0,999,6"], 0)])
def test_thresholds_and_ignored_regions(patched, options, status):
    assert compare(*patched, *options, status=status)["same"] == (status == 0)


PANEL = """[display]
size = 1920x1080
[overlay reading]
text = Tank 27.5 l
position = 900 500
[overlay lamp]
size = 14
color = #30b030
position = 860 510
"""


def test_a_changed_digit_and_a_small_lamp_fail_at_1080p(tmp_path):
    (tmp_path / "panel.ini").write_text(PANEL)
    changes = [("reading", {}), ("reading", {"text": "Tank 17.5 l"}),
               ("reading", {"text": "Tank 27.5 l"}), ("lamp", {"color": "#c03030"}),
               ("lamp", {"visible": "false"})]
    run("ringside", "render", "--config", tmp_path / "panel.ini", "--set=render.antialias=off",
        "--script", "-", "--fps", 1, "--until", 4, "-o", tmp_path / "%d.png", stdin=json_lines([
            {"at": at, "cmd": "set", "section": f"overlay {name}", "values": values}
            for at, (name, values) in enumerate(changes)]))

    for frame, status in [(1, 1), (2, 0), (3, 1), (4, 1)]:
        compare(tmp_path / "0.png", tmp_path / f"{frame}.png", status=status)


@pytest.mark.parametrize("where, by, options, weight, status", [
    (np.s_[31:33, 47:49], 155, [], 4 * 147, 1),  # astride any grid of 16
    (np.s_[31:33, 47:49], 155, ["--allow", 4], 4 * 147, 0),
    (np.s_[31:33, 47:49], 155, ["--threshold", 27], 4 * 128, 0),
    (np.s_[-2:, -3:], 155, ["--shift", 0], 6 * 147, 1),
    (np.s_[20:23, 20:31], 10, [], 33 * 16, 1), (np.s_[20:24, 20:28], 10, [], 32 * 16, 0),
    (np.s_[8:100:16, 8:70:16], 155, [], 147, 0)])
def test_pixels_may_be_scattered_but_not_clustered(tmp_path, where, by, options, weight, status):
    flat = np.full((500, 800), 100, np.uint8)
    changed = flat.copy()
    changed[where] += by
    verdict = compare(save(tmp_path / "a.png", flat), save(tmp_path / "b.png", changed), *options,
                      status=status)
    assert verdict["cluster"] == weight and verdict["beyond"] <= verdict["allowed"]


def test_the_square_that_is_named_holds_the_cluster(tmp_path):
    changed = GREY.copy()
    changed[9:25, 30:46] = 0
    pair = save(tmp_path / "a.png", GREY), save(tmp_path / "b.png", changed)
    assert run("ringctl", "compare", *pair, status=1).stdout.endswith("cluster at 30,9,16,16\n")


def test_a_thin_line_cannot_vanish_or_appear(tmp_path):
    lined = GREY.copy()
    lined[20, 5:55] = 255
    pair = save(tmp_path / "a.png", GREY), save(tmp_path / "b.png", lined)
    assert compare(*pair, status=1)["beyond"] == compare(*pair[::-1], status=1)["beyond"] == 50


@pytest.mark.parametrize("mode", ["P", "L", "LA", "RGBA", "1"])
def test_any_kind_of_png_is_read(tmp_path, mode):
    picture = Image.fromarray(NOISE).convert(mode)
    picture.save(tmp_path / "odd.png")
    picture.convert("RGB").save(tmp_path / "plain.png")
    assert compare(tmp_path / "odd.png", tmp_path / "plain.png", status=0)["differing"] == 0


def test_a_16_bit_interlaced_png_is_read(tmp_path):
    def chunk(kind, data):
        return struct.pack(f">I4s{len(data)}sI", len(data), kind, data, zlib.crc32(kind + data))

    wide = (NOISE.astype(int) * 257).astype(">u2")
    passes = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2),
              (1, 2, 0, 1)]
    rows = [b"\0" + row.tobytes() for y, dy, x, dx in passes for row in wide[y::dy, x::dx]]
    (tmp_path / "deep.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 12, 9, 16, 2, 0, 0, 1))
        + chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b""))
    plain = save(tmp_path / "plain.png", NOISE)
    assert compare(tmp_path / "deep.png", plain, status=0)["differing"] == 0


def test_a_transparent_golden_matches_nothing_opaque(tmp_path):
    clear = save(tmp_path / "clear.png", np.dstack([GREY, np.zeros((40, 60), np.uint8)]))
    assert compare(clear, save(tmp_path / "a.png", GREY), status=1)["beyond"] == 2400


def test_what_cannot_be_compared_is_named(patched, tmp_path):
    def complaint(*arguments, status=2):
        return run("ringctl", "compare", patched[0], *arguments, status=status).stderr

    (tmp_path / "short.png").write_bytes(patched[1].read_bytes()[:60])
    assert "expected 60x40, but the actual picture is 12x9" in complaint(
        save(tmp_path / "small.png", NOISE), status=1)
    assert "missing.png" in complaint(tmp_path / "missing.png")
    assert "/nonexistent/control" in complaint()
    assert "short.png: not a valid PNG" in complaint(tmp_path / "short.png")
    assert "nothing to compare" in complaint(patched[1], "--ignore", "0,0,60,40")


def test_one_file_is_compared_with_the_live_picture(start, tmp_path):
    daemon = start("include = chain")
    daemon.ctl("capture", tmp_path / "golden.png")
    assert daemon.ctl("compare", tmp_path / "golden.png").stdout.startswith("same: 0 of 6144")
    daemon.pose({"knee": {"deg": [0, 0, -30]}})
    daemon.ctl("compare", tmp_path / "golden.png", status=1)
