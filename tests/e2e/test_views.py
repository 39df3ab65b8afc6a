"""A capture of another size is a view of its own: it is what a screen of that size would show,
and it leaves the screen's view alone."""

import numpy as np
import pytest
from PIL import Image

from harness import json_lines, run
from pixel_scene import assert_picture, extent, section

SUBJECT = (section("node bar", shape="box", size=(3, 0.3, 0.3), color="#e04020", trail=0.3)
           + section("overlay tag", parent="bar", text="bar", font_size=12)
           + section("overlay corner", anchor="bottom_right", size=(9, 5)))
ON_THE_CAMERA = (section("light lamp", type="point", parent="camera", intensity=20)
                 + section("node sight", parent="camera", shape="disc", size=0.1, lit=False,
                           position=(0.1, 0.2, -1)))


def captured(folder, scene, display, requests):
    """Runs a script on a display of that size, and returns its capture named `last`."""
    folder.mkdir()
    (folder / "scene.ini").write_text(scene + section("display", size=display))
    (folder / "script.jsonl").write_text(json_lines(requests))
    run("ringside", "test", folder, "--update")
    return np.asarray(Image.open(folder / "last.png").convert("RGB")).astype(int)


@pytest.mark.parametrize("camera", [
    "", section("camera", orbit=40), section("camera", projection="orthographic"),
    section("render", motion_blur=0.1), section("figure a", idle="jab")])
def test_a_sized_capture_is_what_a_screen_of_its_size_shows(tmp_path, camera):
    scene, last = SUBJECT + ON_THE_CAMERA + camera, {"at": 0.7, "cmd": "capture", "name": "last"}
    sized = captured(tmp_path / "wide", scene, "160x60", [{**last, "size": [60, 120]}])
    whole = captured(tmp_path / "tall", scene, "60x120", [last])

    assert len(np.unique(whole.reshape(-1, 3), axis=0)) > 10
    assert (np.abs(sized - whole).max(axis=2) > 1).sum() <= 3


def test_a_sized_capture_does_not_end_the_cameras_ease(tmp_path):
    ease = {"at": 0, "cmd": "set", "section": "camera", "values": {"deg": [0, 80, 0]}, "over": 2}
    other = {"at": 0.5, "cmd": "capture", "name": "other", "size": [40, 120]}
    last = {"at": 1, "cmd": "capture", "name": "last"}

    assert_picture(captured(tmp_path / "disturbed", SUBJECT, "160x60", [ease, other, last]),
                   captured(tmp_path / "alone", SUBJECT, "160x60", [ease, last]))


@pytest.mark.parametrize("at", [0.1, 1, 1.8])
def test_a_sized_capture_keeps_the_subject_while_the_camera_eases(tmp_path, at):
    ease = {"at": 0, "cmd": "set", "section": "camera", "values": {"deg": [0, 90, 0]}, "over": 2}
    picture = captured(tmp_path / "case", section("render", background="#000000")
                       + section("node bar", shape="box", size=(3, 0.5, 1), lit=False), "160x60",
                       [ease, {"at": at, "cmd": "capture", "name": "last", "size": [60, 120]}])

    left, _, width, _ = extent(picture.any(axis=2))
    assert left > 0 and left + width < 60 and width > 30
