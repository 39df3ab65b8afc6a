"""The daemon on the Pi's drivers, while GPU memory is capped.

RINGSIDE_EVERY_CAP=1 tries every MiB where these tests otherwise try a few."""

import os

import pytest
from PIL import Image

from arm import BOARDS
from board import MIB, Pi

EVERY_BOARD = pytest.mark.parametrize("board", BOARDS)
FULLEST = ["render.antialias=on", "render.shading=full", "render.shadows=on",
           "display.size=1920x1080"]
PICTURE = 1920 * 1080 * 4

# The least picture of the default scene fits in this many MiB: three buffers of 960x540 take 6, the
# meshes and the driver 5, and 5 must be free. VC4 also has a binner pool of 16.
LEAST = {"pi3": 32, "pi4": 16, "pi5": 16}
# MSAA at 1080p takes 80, the shadow map 4, and the old picture 8 while the surface changes.
MOST = {board: least + 90 for board, least in LEAST.items()}


def caps(board, usual_step):
    step = 1 if os.environ.get("RINGSIDE_EVERY_CAP") == "1" else usual_step
    return range(LEAST[board], MOST[board], step)


def output(pi):
    return pi.ask("status")["output"]


def draw_frames(pi):
    """The second frame allocates the second buffer."""
    for _ in range(3):
        frames = pi.ask("status")["frames"]
        pi.redraw()
        pi.wait_until(lambda: pi.ask("status")["frames"] > frames, seconds=120)
    assert output(pi)["error"] is None
    expected = ("GPU memory", "scaled down to fit", "Failed to allocate device memory")
    assert not [fault for fault in pi.take_faults() if not any(map(fault.count, expected))]


def try_captures(pi):
    """A capture may be refused, but only for its true cause."""
    for size in {}, {"size": "1920x1080"}:
        pi.send("capture", format="rgb", **size)
        reply = pi.receive()
        assert reply["ok"] or "out of GPU memory" in reply["error"]["message"]


@pytest.fixture
def textured(tmp_path):
    """The default scene, and textures that take over 40 MiB with their mipmaps."""
    text = "include = boxing\n"
    for index, size in enumerate([(2048, 2048), (1100, 1100), (2048, 1030)]):
        Image.new("RGB", size, (50 * index, 0, 0)).save(tmp_path / f"{index}.png")
        text += f"[node wall{index}]\nshape = quad\nposition = {index} 1 0\ntexture = {index}.png\n"
    (tmp_path / "textured.ini").write_text(text)
    return tmp_path / "textured.ini"


@EVERY_BOARD
def test_it_starts_wherever_the_least_picture_fits(board):
    for cap in caps(board, 40):
        with Pi(board, "boxing", *FULLEST, cap=cap) as pi:
            draw_frames(pi)
            assert output(pi)["low_gpu_memory"] or pi.events.frames[-1].samples == 4
            try_captures(pi)
            draw_frames(pi)
            assert not pi.hardware.trace("blank")


@EVERY_BOARD
def test_a_change_of_scene_loses_no_frame(board, textured):
    with Pi(board, "triangle", *FULLEST, cap=LEAST[board] + 1) as pi:
        for cap in caps(board, 30):
            pi.cap(cap + 1)
            for scene in "boxing", textured:
                pi.show(scene)
                draw_frames(pi)
            try_captures(pi)
            pi.show("triangle")
            draw_frames(pi)


@EVERY_BOARD
def test_too_little_memory_is_an_error_and_all_comes_back_with_more(board, textured):
    with Pi(board, textured, *FULLEST, cap=LEAST[board] - 5) as pi:
        assert "out of GPU memory" in pi.wait_until(lambda: output(pi)["error"])
        pi.cap(None)
        pi.wait_until(lambda: pi.events.frames and pi.events.frames[-1].memory > (80 + 40) * MIB,
                      seconds=120)
        assert (output(pi)["error"], output(pi)["low_gpu_memory"]) == (None, False)


@EVERY_BOARD
@pytest.mark.parametrize("settings, size", [
    (FULLEST, {}), (FULLEST, {"size": "1920x1080"}), (FULLEST, {"size": "2048x2048"}),
    ([*FULLEST, "display.output=headless", "display.refresh=0"], {}),
], ids=["presented", "sized", "largest", "headless"])
def test_a_capture_needs_at_most_one_more_picture(board, settings, size):
    with Pi(board, "boxing", *settings) as pi:
        steady = pi.steady_frame()
        pi.cap((steady.memory + PICTURE) / MIB)
        first = len(pi.events.frames)
        pi.ask("capture", format="rgb", **size)
        assert {frame.samples for frame in pi.events.frames[first:]} == {4}
        draw_frames(pi)
        assert not output(pi)["low_gpu_memory"]


def test_the_full_capture_of_a_scaled_screen_needs_no_more():
    with Pi("pi3", "boxing") as pi:
        steady = pi.steady_frame()
        assert steady.width == 1440
        pi.cap((steady.memory + PICTURE) / MIB)
        assert pi.ask("capture", format="rgb")["width"] == 1920


@EVERY_BOARD
def test_work_between_a_frame_and_its_flip_allocates_no_third_buffer(board):
    with Pi(board, "triangle", *FULLEST, card={"has_blanks": 1, "gpu_ms": 300}) as pi:
        (pi.folder / "red.glsl").write_text("void fragment(inout vec4 c, vec2 uv) { c.r = 1.0; }")
        steady = pi.steady_frame()
        pi.ask("capture", size="64x64", format="rgb")
        pi.frame()
        pi.set("node ball", shape="sphere", shader="red.glsl")
        assert pi.steady_frame().memory < steady.memory + PICTURE * 0.9
