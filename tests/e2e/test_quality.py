"""What a screen gives up when time or GPU memory is short, against the fake libdrm."""

import contextlib
import re
import time

import numpy as np
import pytest
from PIL import Image

from fake_kms import Hardware
from harness import run, wait_until
from on_screen import SCENE, bring_green, output
from scenes import CAMERA, GREEN, card, centre, section

PI_3 = {"gpu": "VC4 V3D 2.1", "scales": 1}

# Each frame takes over three refreshes, however quick the machine.
SLOW_CARD = {"has_blanks": 1, "pixel_us": 20, "modes": "96x64@25"}


def spin(daemon):
    daemon.set("node red", spin=[0, 0, 30])


def buffers(hardware):
    return [entry["buffer"] for entry in hardware.trace("modeset")]


def test_a_slow_screen_loses_what_is_auto_with_no_blank_and_gets_it_back(boot):
    daemon, hardware = boot({**SLOW_CARD, "scales": 1})
    daemon.set("render", antialias="auto", shadows="on")
    spin(daemon)
    wait_until(lambda: set(buffers(hardware)) & {"72x48", "48x32"})
    assert "to keep up, with no antialiasing" in daemon.log()
    assert " resolution" in daemon.log() and "no shadows" not in daemon.log()

    status = daemon.ask("status")
    assert status["missed"] > 0 and status["output"]["width"] == 96
    assert daemon.picture().shape == (64, 96, 3)

    daemon.set("render", antialias="on")
    daemon.set("display", size="96x64")
    wait_until(lambda: output(daemon)["reduced"] is None)
    hardware.wait_for(buffer="96x64")
    assert {entry.get("color") for entry in hardware.trace()} == {"#ff0000"}


def test_a_slow_screen_that_cannot_scale_keeps_its_picture(boot):
    daemon, hardware = boot(SLOW_CARD)
    daemon.set("render", antialias="off", shadows="off")
    spin(daemon)
    wait_until(lambda: " resolution" in daemon.log())
    bring_green(daemon)
    hardware.wait_for(color="#00ff00")
    assert output(daemon)["reduced"] is None
    assert {entry.get("buffer") for entry in hardware.trace()} == {"96x64"}


def test_a_slow_display_without_blanks_keeps_its_quality(boot):
    daemon, _ = boot({**SLOW_CARD, "has_blanks": 0, "pixel_us": 8, "scales": 1})
    spin(daemon)
    wait_until(lambda: daemon.ask("status")["frames"] > 15)
    assert "to keep up" not in daemon.log() and daemon.ask("status")["missed"] == 0


def test_status_tells_how_long_a_pose_took_to_show(boot):
    daemon, hardware = boot(SLOW_CARD)
    wait_until(lambda: daemon.ask("status")["frames"])
    assert "latency_ms" not in daemon.ask("status")["timings"]
    began = time.monotonic()
    bring_green(daemon)
    latency = wait_until(lambda: daemon.ask("status")["timings"].get("latency_ms"))
    assert 96 * 64 * 20 / 1000 <= latency <= 1000 * (time.monotonic() - began)


def test_a_still_scene_that_could_not_be_drawn_is_drawn_again(boot):
    daemon, hardware = boot({"out_of_memory": 1})
    wait_until(lambda: "cannot draw" in daemon.log())
    hardware.change(out_of_memory=0)
    hardware.wait_for(color="#ff0000")


def test_a_pi_starts_with_a_cheaper_picture_and_times_a_still_scene(boot):
    daemon, hardware = boot({**PI_3, "modes": "1920x1080@60"}, scene=CAMERA + card("red", 2))
    wait_until(lambda: len(hardware.trace()) >= 12)
    assert buffers(hardware) == ["1440x810"]
    assert output(daemon)["reduced"] == "no antialiasing, no shadows, 3/4 resolution"
    time.sleep(0.2)
    assert daemon.ask("status")["frames"] <= 14


# At 720p a Pi 3 starts with each step up to shadows, and nothing proves that it needs fewer.
PI_3_AT_720P = {**PI_3, "modes": "1280x720@60"}


def ball(**keys):
    return CAMERA + section("node ball", shape="sphere", position="0 0 -1", **keys)


@pytest.mark.parametrize("scene, simplified", [
    (ball(metalness=1), True),
    (ball(normal_map="sky.png"), True),
    (ball() + section("render", environment="sky.png"), True),
    (ball(gloss=1), False),
    (ball(lit="false") + section("render", environment="sky.png"), False),
    (ball(metalness=1) + section("render", shading="full"), False),
    (ball(metalness=1) + section("render", shading="simple"), False),
], ids=["metal", "normal map", "environment", "shape", "unlit", "full", "simple"])
def test_shading_steps_down_only_if_it_is_auto_and_could_be_cheaper(
        boot, tmp_path, scene, simplified):
    Image.new("RGB", (16, 8), "skyblue").save(tmp_path / "sky.png")
    daemon, _ = boot(PI_3_AT_720P, scene=scene, size="1280x720", refresh=60)
    steps = ", ".join(["no antialiasing", *["simple shading"] * simplified, "no shadows"])
    assert wait_until(lambda: output(daemon)["reduced"]) == steps
    assert f"to keep up, with {steps}" in daemon.log()


def test_a_capture_has_the_screens_shading_unless_it_has_a_size(boot):
    daemon, _ = boot(PI_3_AT_720P, scene=ball(metalness=1, roughness=0.2) + section(
        "render", antialias="off", shadows="on"), size="1280x720", refresh=60)

    def pictures():
        return daemon.picture(), daemon.picture(size="128x72")

    automatic = pictures()
    assert output(daemon)["reduced"] == "simple shading"
    daemon.set("render", shading="simple")
    simple = pictures()
    daemon.set("render", shading="full")
    full = pictures()
    assert list(map(np.array_equal, automatic, simple)) == [True, False]
    assert list(map(np.array_equal, automatic, full)) == [False, True]


def frames_at_rest(daemon, hardware, seconds):
    """Skips that much time, and returns the number of frames once it has stopped growing."""
    hardware.skip(seconds)
    counts = [-1, daemon.ask("status")["frames"]]
    while counts[-1] != counts[-2]:
        time.sleep(0.4)
        counts.append(daemon.ask("status")["frames"])
    return counts[-1]


def test_a_slow_still_scene_keeps_its_picture_and_stops_drawing(boot):
    daemon, hardware = boot({**PI_3, "has_blanks": 1, "gpu_ms": 40, "modes": "1280x720@60"},
                            scene=CAMERA + card("red", 2))
    wait_until(lambda: len(hardware.trace("flip")) >= 6)
    daemon.set("render", background="#000040")
    frames = [frames_at_rest(daemon, hardware, seconds) for seconds in (0, 5, 600)]
    assert frames[0] < frames[1] == frames[2]
    assert output(daemon)["reduced"] == "no antialiasing, no shadows"


def test_a_scene_that_has_come_to_rest_gets_its_picture_back(boot):
    slow = {**SLOW_CARD, "scales": 1, "modes": "96x64@15", "pixel_us": 12, "gpu_ms": 1}
    daemon, hardware = boot(slow, scene=rendering(antialias="off", shadows="off"))
    spin(daemon)
    wait_until(lambda: output(daemon)["reduced"])
    daemon.set("node red", spin=[0, 0, 0])

    frames = frames_at_rest(daemon, hardware, 0)
    hardware.change(pixel_us=0)
    assert frames_at_rest(daemon, hardware, 1) == frames and output(daemon)["reduced"]
    hardware.skip(5)
    wait_until(lambda: output(daemon)["reduced"] is None)


def test_a_frame_of_over_a_second_is_waited_for_and_soon_gets_the_least_picture(boot):
    daemon, hardware = boot({"has_blanks": 1, "gpu_ms": 1100, "scales": 1})
    spin(daemon)
    wait_until(lambda: "48x32" in buffers(hardware))
    assert len(hardware.trace("flip")) <= 8 and "flip failed" not in daemon.log()
    assert "no shadows, 1/2 resolution, 1/2 frame rate" in daemon.log()


@pytest.mark.parametrize("mode, refresh, halved", [
    ("96x64@50", "auto", True), ("96x64@50", 50, False), ("96x64@30", "auto", False)])
def test_only_a_high_refresh_that_is_auto_is_halved(boot, mode, refresh, halved):
    daemon, hardware = boot({"has_blanks": 1, "gpu_ms": 35, "modes": mode},
                            scene=SCENE + section("render", shadows="off"), size="96x64",
                            refresh=refresh)
    spin(daemon)
    wait_until(lambda: output(daemon)["reduced"] or len(hardware.trace("flip")) > 12 + 99 * halved)
    assert output(daemon)["reduced"] == ("1/2 frame rate" if halved else None)


# A picture of 1024x512 takes 2 MiB. The screen needs three, or ten with MSAA. Shadows take 4 MiB,
# and 5 are left to the driver.
def pi_with(mib):
    return {**PI_3, "modes": "1024x512@24", "gpu_kib": round(mib * 1024)}


def rendering(**keys):
    return CAMERA + card("red", 2) + card("green", 3, "#00ff00") + section("render", **keys)


@pytest.mark.parametrize("mib, keys, buffer, reduced", [
    (30, {"antialias": "on", "shadows": "on"}, "1024x512", None),
    (28, {"antialias": "on", "shadows": "auto"}, "1024x512", "no shadows"),
    (22, {"antialias": "on", "shadows": "on"}, "768x384", "3/4 resolution"),
    (16, {"antialias": "auto", "shadows": "auto"}, "1024x512", "no antialiasing"),
    (7, {"antialias": "on", "shadows": "on"}, "512x256",
     "no antialiasing, no shadows, 1/2 resolution"),
])
def test_the_first_frame_fits_in_gpu_memory_and_what_is_auto_goes_first(
        boot, mib, keys, buffer, reduced):
    daemon, hardware = boot(pi_with(mib), scene=rendering(**keys))
    hardware.wait_for(color="#ff0000", buffer=buffer)
    facts = output(daemon)
    assert (facts["reduced"], facts["low_gpu_memory"]) == (reduced, bool(reduced))
    assert (f"to fit in GPU memory, with {reduced}" in daemon.log()) == bool(reduced)
    assert facts["error"] is None and len(buffers(hardware)) == 1


def test_shading_is_not_given_up_for_memory(boot):
    daemon, _ = boot(pi_with(7), scene=ball(metalness=1))
    assert wait_until(lambda: output(daemon)["reduced"]) == (
        "no antialiasing, no shadows, 1/2 resolution")


def test_a_new_surface_takes_the_old_ones_memory_with_no_blank(boot):
    daemon, hardware = boot(pi_with(28), scene=rendering(antialias="off", shadows="off"))
    hardware.wait_for(color="#ff0000")
    daemon.set("render", antialias="on")
    bring_green(daemon)
    hardware.wait_for(color="#00ff00", buffer="1024x512")
    assert output(daemon)["reduced"] is None and not hardware.trace("blank")


@pytest.mark.parametrize("mib, fits", [(7, True), (4, False)])
def test_the_old_picture_is_given_up_only_if_a_new_one_then_fits(boot, mib, fits):
    daemon, hardware = boot(pi_with(26), scene=rendering(antialias="off", shadows="off"))
    hardware.wait_for(color="#ff0000")
    hardware.change(**pi_with(mib))
    daemon.set("render", antialias="on")
    wait_until(lambda: output(daemon)["error"] or "512x256" in buffers(hardware))
    assert (len(hardware.trace("blank")), output(daemon)["error"] is None) == (fits, fits)


def test_a_small_picture_is_not_given_up_in_vain(boot):
    daemon, hardware = boot(pi_with(7), scene=rendering(antialias="off", shadows="off"))
    hardware.wait_for(buffer="512x256")
    hardware.change(**pi_with(6))
    daemon.set("render", antialias="on")
    wait_until(lambda: output(daemon)["error"])
    assert not hardware.trace("blank")


def test_another_gpu_steps_down_when_it_has_no_back_buffer(boot):
    daemon, hardware = boot({"gpu_kib": 100}, scene=rendering(antialias="on", shadows="on"))
    hardware.wait_for(color="#ff0000", tiled=1)
    assert output(daemon)["reduced"] == "no antialiasing"


def test_bench_goes_on_past_what_does_not_fit(tmp_path):
    with contextlib.closing(Hardware(tmp_path / "kms", {"gpu_kib": 100})) as hardware:
        report = run("ringside", "bench", "--config=triangle", "--seconds=0.1",
                     env=hardware.environment()).stdout
    assert re.search(r"as configured +out of GPU memory\n\+ render.antialias=off +\d", report)


def test_status_tells_of_a_frame_that_does_not_fit_and_all_comes_back_with_the_memory(boot):
    daemon, hardware = boot(pi_with(4), scene=rendering(antialias="on", shadows="on"))
    wait_until(lambda: output(daemon)["error"])
    assert output(daemon)["state"] == "active" and "out of GPU memory" in output(daemon)["error"]
    assert "out of GPU memory" in daemon.refusal("capture")["message"]

    with daemon.connect() as listener:
        listener.ask("subscribe", events=["display"])
        for mib, reduced in (7, "no antialiasing, no shadows, 1/2 resolution"), (40, None):
            hardware.change(**pi_with(mib))
            hardware.skip(60)
            daemon.ask("status")
            facts = listener.receive()["output"]
            assert (facts["error"], facts["reduced"]) == (None, reduced)
    hardware.wait_for(buffer="1024x512", color="#ff0000")
    assert daemon.log().count("cannot draw") == 1 and not hardware.trace("blank")


def test_any_frame_that_fails_is_in_the_status_until_one_is_drawn(start):
    daemon = start(SCENE, "display.refresh=60", strict=True)
    daemon.set("display", size="3000x10")
    assert "limit of 2048 pixels" in wait_until(lambda: output(daemon)["error"])
    assert "cannot draw: 3000x10" in daemon.log()
    daemon.set("display", size="96x64")
    wait_until(lambda: output(daemon)["error"] is None)


# Slanted edges, a gradient of light, a scissor and an overlay all cross the seams of the strips.
DETAILED = (section("camera", position="0 0 3") + section("node ball", shape="sphere", size=1.5)
            + section("node box", shape="box", position="1.5 0 0", deg="20 30 40", outline=3)
            + section("overlay note", text="Seams", position="20 40"))


@pytest.mark.parametrize("keys", [{"antialias": "off", "samples": 2},
                                  {"antialias": "on", "scissor": "100 70 700 300"}], ids=str)
def test_captures_on_a_pi_fit_beside_the_screen_and_have_its_pixels(boot, keys):
    scene = DETAILED + section("render", shadows="on", **keys)
    daemon, hardware = boot({**pi_with(35), "modes": "1024x500@24"}, scene=scene)
    presented, in_strips = daemon.picture(), daemon.picture(size="1024x500")

    assert output(daemon)["reduced"] is None and len(np.unique(presented)) > 50
    assert np.count_nonzero(np.abs(presented - in_strips).max(axis=2) > 1) <= 20


def test_a_capture_of_a_scaled_screen_is_whole_and_upright_even_in_the_least_strips(boot):
    scene = rendering(antialias="off", shadows="off") + section(
        "overlay corner", background="#0000ff", size="100 100", position="0 0")
    daemon, hardware = boot(pi_with(9.5), scene=scene)
    bring_green(daemon)
    hardware.wait_for(buffer="768x384", color="#00ff00")
    picture = daemon.picture()
    assert picture.shape == (512, 1024, 3) and centre(picture) == GREEN
    assert tuple(picture[50, 50]) == (0, 0, 255) != tuple(picture[-50, 50])
    assert np.array_equal(daemon.picture(size="1024x512"), picture)


def test_a_shader_that_reads_its_place_sees_the_whole_capture(boot, tmp_path):
    (tmp_path / "rows.glsl").write_text(
        "#ifdef FRAGMENT\n"
        "void fragment(inout vec4 color, vec2 uv) { color.r = step(256.0, gl_FragCoord.y); }\n"
        "#endif\n")
    scene = CAMERA + card("wall", 1, size=9, shader="rows.glsl") + section("render", antialias="on")
    daemon, _ = boot(pi_with(99), scene=scene)
    column = daemon.picture(size="1024x512")[:, 512, 0]
    assert list(column) == [255] * 256 + [0] * 256
