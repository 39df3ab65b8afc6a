"""Pictures are decoded in the importer and scaled down there. Pillow is the reference."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from pixel_scene import HEIGHT, ORTHO, WIDTH, assert_picture, painted, section


def artwork(width, height, mode="RGB"):
    """Smooth colours with a few sharp blocks, which give coefficients of every size."""
    dice = np.random.default_rng(width)
    image = Image.fromarray(dice.integers(0, 256, (5, 7, 3), np.uint8))
    image = image.resize((width, height), Image.BICUBIC)
    image.paste((255, 255, 255), (width // 4, height // 4, width // 2, height // 2))
    image.paste((0, 0, 0), (width // 3, height // 3, width * 3 // 4, height * 3 // 4))
    return image.convert(mode)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def adam7(pixels):
    """An interlaced PNG, which Pillow cannot write."""
    def chunk(kind, data):
        return (struct.pack(">I", len(data)) + kind + data
                + struct.pack(">I", zlib.crc32(kind + data)))

    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2),
              (1, 0, 2, 1)]
    rows = b"".join(b"\0" + row.tobytes() for y, x, down, across in passes
                    for row in pixels[y::down, x::across] if row.size)
    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 1)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows))
            + chunk(b"IEND", b""))


def area_mean(pixels, width, height):
    """Repeating each pixel makes every block of the result a whole number of them."""
    for axis, count in enumerate((height, width)):
        repeated = np.moveaxis(np.repeat(pixels, count, axis), axis, 0)
        pixels = np.moveaxis(repeated.reshape(count, -1, *repeated.shape[1:]).mean(1), 0, axis)
    return pixels


def shown(show, data, size):
    """The texture, a texel to a pixel, with no side over the easel's width."""
    daemon = show(ORTHO + section("assets", max_texture=WIDTH) + section("overlay o", size=size))
    daemon.ask("set", section="overlay o", values={"image": "picture"}, payload=data)
    return daemon.picture()[:size[1], :size[0]]


@pytest.mark.parametrize("mode, options", [
    ("RGB", {}), ("RGB", {"subsampling": 0, "quality": 100}), ("L", {}), ("CMYK", {})])
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_has_the_pixels_that_pillow_finds(show, mode, options, progressive):
    data = saved(artwork(93, 61, mode), "JPEG", progressive=progressive, **options)
    expected = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
    assert_picture(shown(show, data, (93, 61)), expected, mode == "CMYK")


@pytest.mark.parametrize("width", [111, 300, 1002])
@pytest.mark.parametrize("write", [
    adam7, lambda pixels: saved(Image.fromarray(pixels), "PNG"),
    lambda pixels: saved(Image.fromarray(pixels), "BMP")], ids=["interlaced", "png", "bmp"])
def test_a_large_picture_becomes_the_mean_of_each_area(show, write, width):
    pixels = np.random.default_rng(1).integers(0, 256, (width // 3, width, 3), np.uint8)
    assert_picture(shown(show, write(pixels), (WIDTH, 32)), area_mean(pixels, WIDTH, 32), 0.51)


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (9, 5)])
def test_a_small_interlaced_png_has_empty_passes(show, size):
    pixels = np.random.default_rng(1).integers(0, 256, (size[1], size[0], 3), np.uint8)
    assert_picture(shown(show, adam7(pixels), size), pixels)


@pytest.mark.parametrize("width", [144, 432, 1200])
def test_a_large_jpeg_is_scaled_in_the_decoder_to_nearly_the_same(show, width):
    image = artwork(width, width * HEIGHT // WIDTH)
    data = saved(image, "JPEG", quality=95, subsampling=0, progressive=True)
    error = shown(show, data, (WIDTH, HEIGHT)) - area_mean(np.asarray(image), WIDTH, HEIGHT)
    assert np.abs(error).mean() < 2


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_a_large_progressive_jpeg_has_the_pixels_of_a_sequential_one(show, mode):
    """Both hold the same coefficients, and only the progressive file's are packed meanwhile."""
    image = artwork(432, 432 * HEIGHT // WIDTH, mode)
    progressive, sequential = (
        shown(show, saved(image, "JPEG", quality=100, progressive=kind), (WIDTH, HEIGHT))
        for kind in (True, False))
    assert_picture(progressive, sequential)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_last_marker_but_not_its_pixels(show, progressive):
    data = saved(artwork(93, 61), "JPEG", progressive=progressive)
    assert_picture(shown(show, data[:-2], (93, 61)), shown(show, data, (93, 61)))

    error = show("").refusal("set", section="overlay o", values={"image": "a.jpg"},
                             payload=data[:-100])
    assert error["code"] == "bad_file" and error["message"].startswith("a.jpg: ")
    assert "cut short" in error["message"]


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_webp_has_the_pixels_that_pillow_finds(show, mode, lossless):
    image = artwork(93, 61, mode)
    if mode == "RGBA":
        image.putalpha(artwork(94, 61, "L").crop((0, 0, 93, 61)))
    data = saved(image, "WEBP", lossless=lossless)
    expected = np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"), float)
    assert_picture(shown(show, data, (93, 61)), expected[..., :3] * expected[..., 3:] / 255, 1)


@pytest.mark.parametrize("lossless", [False, True])
@pytest.mark.parametrize("alpha", [255, 128])
def test_a_large_webp_is_scaled_to_nearly_the_same(show, lossless, alpha):
    image = artwork(432, 432 * HEIGHT // WIDTH)
    expected = area_mean(np.asarray(image), WIDTH, HEIGHT) * alpha / 255
    image.putalpha(alpha)
    data = saved(image, "WEBP", lossless=lossless, quality=95, method=0)
    assert np.abs(shown(show, data, (WIDTH, HEIGHT)) - expected).mean() < 2


def lossless_webp_header(width, height):
    stream = b"\x2f" + struct.pack("<I", width - 1 | height - 1 << 14) + bytes(15)
    return struct.pack("<4sI8sI", b"RIFF", 12 + len(stream), b"WEBPVP8L", len(stream)) + stream


@pytest.mark.parametrize("data, code, words", [
    (saved(artwork(93, 61), "WEBP")[:-100], "bad_file", "a: the WebP is damaged or cut short"),
    (saved(artwork(8, 8), "WEBP", save_all=True, append_images=[Image.new("RGB", (8, 8))]),
     "bad_file", "a: the WebP is an animation"),
    (lossless_webp_header(4097, 4096), "limit", "a: 4097x4096 is past the limit of 16777216"),
    (b"\xabKTX 20\xbb\r\n\x1a\n", "bad_file", "a is KTX2, which is not read; convert it with 'ktx"),
    (b"\0\0\0\x1cftypavif", "bad_file", "a is AVIF, which is not read; convert it with 'avifdec"),
], ids=["cut", "animated", "huge", "ktx2", "avif"])
def test_a_picture_that_is_not_read_says_why(show, data, code, words):
    error = show("").refusal("set", section="overlay o", values={"image": "a"}, payload=data)
    assert error["code"] == code and words in error["message"]


def test_damaged_pictures_are_refused_or_shown(show):
    daemon, dice, refused = show(ORTHO), np.random.default_rng(1), 0
    image = artwork(120, 40)
    for sound in (saved(image, "JPEG", progressive=True), adam7(np.asarray(image)),
                  saved(image, "WEBP", lossless=True)):
        for _ in range(10):
            data = np.frombuffer(sound, np.uint8).copy()
            data[dice.integers(8, len(data), 4)] = dice.integers(0, 256, 4)
            daemon.send("set", section="node c", values={"texture": "a"}, payload=data.tobytes())
            message = daemon.receive().get("error", {}).get("message", "")
            assert "the importer" not in message
            refused += bool(message)
    assert 0 < refused < 30


def test_the_daemon_decodes_no_picture_itself(start):
    daemon = start(ORTHO, env={"RINGSIDE_IMPORTER": "/bin/false"})
    error = daemon.refusal("set", section="overlay o", values={"image": "a.png"},
                           payload=saved(artwork(8, 8), "PNG"))
    assert "a.png: the importer" in error["message"]
    assert_picture(daemon.picture(), painted())
