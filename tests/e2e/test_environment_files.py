"""The files of `environment`, `background_image` and `normal_map`: loading, refusing, keeping."""

import contextlib
import io
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from harness import render, run, wait_until

SCENE = """
[render]
background = #000000
{}
[camera]
position = 0 0 3
[light off]
intensity = 0
"""
BALL = SCENE + "[node ball]\nshape = sphere\nsize = 1.5\nmetalness = 1\nroughness = 0.2\n"
SKY = SCENE.format("background_image = environment")

# These are RGBE pixels of 0.5 in one channel. Tone mapping leaves them alone, so they show as 188.
RED, GREEN, BLUE, YELLOW = [(128 * r, 128 * g, 128 * b, 128)
                            for r, g, b in [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)]]


def compass(width=64, height=32):
    """A panorama that is red towards +X, green to +Z, blue to -X and yellow to -Z."""
    quarters = (np.arange(width) * 8 // width + 1) // 2 % 4
    return np.tile(np.array([BLUE, YELLOW, RED, GREEN], np.uint8)[quarters], (height, 1, 1))


def hdr(pixels):
    return b"#?RADIANCE\n\n-Y %d +X %d\n" % pixels.shape[:2] + pixels.tobytes()


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.uint8(pixels)).save(file, "PNG")
    return file.getvalue()


def plain(*color):
    return png(np.full((4, 4, 3), color))


def centre(picture):
    return picture[picture.shape[0] // 2, picture.shape[1] // 2]


def upload(daemon, name, data):
    daemon.ask("set", section="render", values={"environment": name}, payload=data)


@pytest.mark.parametrize("name, data", [("sky.hdr", hdr(compass())),
                                        ("sky.png", png((compass()[..., :3] > 0) * 188))],
                         ids=["hdr", "png"])
def test_a_panorama_lies_on_the_documented_axes(start, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    daemon = start(SKY, f"render.environment={tmp_path / name}")
    for target, color in [([1, 0, 3], RED), ([0, 0, 4], GREEN), ([-1, 0, 3], BLUE),
                          ([0, 0, 0], YELLOW)]:
        daemon.set("camera", look_at=target)
        assert abs(centre(daemon.picture()) - np.sign(color[:3]) * 188).max() <= 2
    assert "twice as wide" not in daemon.log()


def test_a_change_of_word_is_noticed_by_set_and_by_a_reload(start):
    daemon = start(BALL.format("").replace("intensity = 0", "type = ambient"))
    studio = daemon.picture()
    daemon.set("render", environment="None")
    without = daemon.picture()
    assert abs(studio - without).max() > 20
    daemon.set("render", environment="AUTO", background_image="environment")
    assert daemon.picture()[0, 0].min() > 50

    daemon = start(BALL.format("environment = auto").replace("intensity = 0", "type = ambient"))
    daemon.rewrite(daemon.config.read_text().replace("auto", "none"))
    assert (daemon.picture() == without).all()


def test_uploads_replay_from_a_dump_and_from_a_snapshot(start, tmp_path):
    files = {"environment": hdr(compass()), "background_image": plain(200, 0, 200),
             "texture": plain(255, 255, 128), "normal_map": plain(220, 128, 215)}
    words = {}
    for key, data in files.items():
        (tmp_path / f"{key}.bin").write_bytes(data)
        words[key] = f"{key}={tmp_path / key}.bin"
    daemon = start(BALL.format(""))

    daemon.ctl("set", "render", words["environment"], words["background_image"])
    daemon.ctl("set", "node", "ball", words["texture"])
    smooth = daemon.picture()
    daemon.ctl("set", "node", "ball", words["texture"], words["normal_map"])
    shown = daemon.picture()
    assert tuple(shown[0, 0]) == (200, 0, 200)
    assert centre(smooth).argmax() == 1 and centre(shown).argmax() != 1

    for key in files:
        (tmp_path / f"{key}.bin").unlink()
    daemon.ctl("dump", tmp_path / "dump.jsonl")
    with daemon.connect() as recorder:
        recorder.ask("record")
        line = recorder.replies.readline()
        size = int(re.search(rb'"bytes": ?(\d+)', line)[1])
        (tmp_path / "snapshot.jsonl").write_bytes(line + recorder.replies.read(size))
    for script in "dump.jsonl", "snapshot.jsonl":
        assert (render("--config", daemon.config, script=tmp_path / script) == shown).all()


def test_a_client_may_name_a_file_beside_the_config_and_no_other(start, tmp_path):
    (tmp_path / "sky.hdr").write_bytes(hdr(compass()))
    daemon = start(SKY)
    daemon.set("render", environment="sky.hdr")
    assert centre(daemon.picture())[2] == 0
    with tempfile.NamedTemporaryFile(suffix=".hdr") as elsewhere:
        refusal = daemon.refusal("set", section="render", values={"environment": elsewhere.name})
    assert refusal["code"] == "forbidden"


@pytest.mark.parametrize("name, data, words", [
    ("sky.exr", b"v/1\x01" + bytes(100000), "oiiotool 'sky.exr'"),
    ("sky.hdr", hdr(compass())[:-9], "sky.hdr: it is cut short in scanline 32 of 32"),
    ("sky.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n" + bytes(1000000), "32-bit_rle_xyze"),
    ("sky.hdr", b"<html>Not found</html>", "does not begin with #?RADIANCE"),
    ("sky.png", plain(1, 2, 3)[:40], "sky.png"),
], ids=["exr", "short", "xyze", "html", "png"])
def test_a_bad_file_is_refused_by_its_cause(show, name, data, words):
    daemon = show(SKY)
    before = daemon.picture()
    refusal = daemon.refusal("set", section="render", values={"environment": name}, payload=data)
    assert refusal["code"] == "bad_file" and words in refusal["message"]
    assert (daemon.picture() == before).all()


def test_a_picture_of_another_shape_gets_a_warning(start):
    daemon = start(SKY)
    upload(daemon, "square.hdr", hdr(compass(32, 32)))
    assert "square.hdr: it is 32x32, but an equirectangular panorama is twice" in daemon.log()


def test_an_environment_is_shared_and_freed(start, tmp_path):
    (tmp_path / "sky.hdr").write_bytes(hdr(compass()))
    daemon = start(SCENE.format("environment = sky.hdr"))
    upload(daemon, "same.hdr", hdr(compass()))
    assert daemon.ask("status")["memory"]["textures"] == 1
    upload(daemon, "other.hdr", hdr(compass(128, 64)))
    assert daemon.ask("status")["memory"]["textures"] == 2
    daemon.set("render", environment="none")
    assert daemon.ask("status")["memory"]["textures"] == 1


def test_an_environment_counts_against_the_budget(start, tmp_path):
    """With no disk to keep it on, a panorama of 576 KiB fits in 1 MiB, but not beside its light."""
    daemon = start(SKY + "[assets]\nmemory = 1",
                   env={"TMPDIR": "/nonexistent", "CACHE_DIRECTORY": "/dev/null"})
    upload(daemon, "small.hdr", hdr(compass()))
    refusal = daemon.refusal("set", section="render", values={"environment": "large.hdr"},
                             payload=hdr(compass(576, 256)))
    assert refusal["code"] == "limit"


def test_a_second_start_reads_the_cache(start, tmp_path):
    (tmp_path / "sky.hdr").write_bytes(hdr(compass()))
    scene, cache = BALL.format("environment = sky.hdr"), {"CACHE_DIRECTORY": tmp_path / "cache"}
    first = start(scene, env=cache).picture()
    [entry] = (tmp_path / "cache/models").iterdir()
    inode = entry.stat().st_ino
    assert (start(scene, env=cache).picture() == first).all()
    assert entry.stat().st_ino == inode


def test_the_config_may_name_a_file_past_the_limit_of_uploads(start, tmp_path):
    """Its pixels are followed by a hole, which takes no room on the disk."""
    with (tmp_path / "sky.hdr").open("wb") as file:
        file.write(hdr(compass()))
        file.truncate(65 << 20)
    daemon = start(SKY, f"render.environment={tmp_path}/sky.hdr")
    assert centre(daemon.picture())[2] == 0

    with (tmp_path / "sky.hdr").open("wb") as file:
        file.truncate(513 << 20)
    assert "past the limit of 512 MiB" in daemon.refusal("reload")["message"]


def is_in_use(process, path):
    """Returns whether the process has the file open or mapped."""
    folder = Path(f"/proc/{process.pid}")
    with contextlib.suppress(FileNotFoundError):
        return (str(path) in (folder / "maps").read_text()
                or any(fd.readlink() == path for fd in (folder / "fd").iterdir()))


def test_a_large_file_may_be_truncated_while_it_is_read(start, tmp_path):
    sky = tmp_path / "sky.hdr"
    sky.write_bytes(hdr(compass()))
    daemon = start(SKY, f"render.environment={sky}")
    os.truncate(sky, 500 << 20)
    daemon.send("reload")
    wait_until(lambda: is_in_use(daemon.process, sky))
    os.truncate(sky, 0)
    assert "sky.hdr: it was cut short meanwhile" in str(daemon.receive())
    assert centre(daemon.picture())[2] == 0


def test_a_normal_map_keeps_the_colours_of_its_transparent_texels(show):
    daemon, pictures = show(BALL.format("").replace("intensity = 0", "type = ambient")), []
    for alpha in 255, 0:
        daemon.ask("set", section="node ball", values={"normal_map": "bump.png"},
                   payload=png([[(128, 128, 255, 255), (220, 128, 215, alpha)] * 2] * 4))
        pictures.append(daemon.picture())
    assert (pictures[0] == pictures[1]).all()


def test_the_doctor_looks_at_each_file():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        files = {"sky.hdr": hdr(compass()), "wall.png": plain(1, 2, 3), "bump.png": plain(4, 5, 6)}
        for file, data in files.items():
            Path(name, file).write_bytes(data)
        Path(name, "scene.ini").write_text(
            BALL.format("environment = sky.hdr\nbackground_image = wall.png")
            + "normal_map = bump.png\n[display]\noutput = headless")
        report = run("ringside", "doctor", "--config", Path(name, "scene.ini"),
                     status=1).stdout
    for file in files:
        assert f"cannot read {name}/{file}: its sandbox hides" in report
