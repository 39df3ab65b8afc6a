"""Colours with alpha."""

import numpy as np
import pytest

from geometry import assert_near
from harness import render
from pixel_scene import ORTHO, assert_picture, card, painted, section

# 0x66 is 0.4, so red over blue comes to this.
MIXED = (102, 0, 153)
BLUE_EASEL = ORTHO + "[render]\nbackground = #00f\n"


@pytest.mark.parametrize("color", ["#ff000066", "#F006", "1 0 0 0.4", "1, 0, 0, .4"])
@pytest.mark.parametrize("key", ["color", "background"])
def test_an_overlay_is_translucent(show, key, color):
    picture = show(BLUE_EASEL + section("overlay o", size=10, **{key: color})).picture()
    assert_picture(picture, painted((0, 0, 10, 10, MIXED), background=(0, 0, 255)), 1)


def test_a_nodes_alpha_multiplies_its_opacity(show):
    picture = show(BLUE_EASEL + card("a", 0, 0, 10, 10, color="#ff0000cc", opacity=0.5)).picture()
    assert_picture(picture, painted((0, 0, 10, 10, MIXED), background=(0, 0, 255)), 1)


def test_a_figures_alpha_does_too(show):
    by_alpha, by_opacity = (show(f"[figure a]\n{keys}").picture()
                            for keys in ("color = 1 0 0 0.5", "color = #f00\nopacity = 0.5"))
    assert np.array_equal(by_alpha, by_opacity)
    assert not np.array_equal(by_alpha, show("[figure a]\ncolor = #f00").picture())


def drawn(tmp_path, scene, script, time):
    (tmp_path / "scene.ini").write_text(scene)
    return render("--config", tmp_path / "scene.ini", "--set", "display.size=96x64", "--time", time,
                  script=script)


def test_a_trail_is_translucent(tmp_path):
    move = [{"cmd": "pose", "joints": {"a": {"position": [90, -30, 0]}}, "over": 1}]
    solid, faint = (drawn(tmp_path, ORTHO + section("node a", position=(5, -30, 0), trail=2,
                                                    trail_width=8, trail_color=color), move, 1)
                    for color in ("#fff", "#fff6"))
    assert solid[30, 60, 0] > 100
    assert_near(faint[30, 20:80], 0.4 * solid[30, 20:80], 1.5)


@pytest.mark.parametrize("title, key, scene", [
    ("overlay o", "color", section("overlay o", size=10, color="#f00")),
    ("overlay o", "background", section("overlay o", size=10, background="#f00")),
    ("node a", "color", card("a", 0, 0, 10, 10, color="#f00"))])
def test_alpha_eases(tmp_path, title, key, scene):
    fade = [{"cmd": "set", "section": title, "values": {key: [1, 0, 0, 0.2]}, "over": 2}]
    assert_near(drawn(tmp_path, ORTHO + scene, fade, 1)[5, 5], [0.6 * 255, 0, 0], 1)


def test_a_stored_ease_of_three_numbers_goes_on(tmp_path):
    """Format 1 knew no alpha."""
    scene = ORTHO + section("overlay o", size=10)
    state = {"time_ns": 10 ** 9, "width": 96, "height": 64, "framed_box": [0, 0, 0, 1, 1, 1],
             "sections": {"overlay o": {"values": {"color": "#00f"}}}, "figures": {}, "nodes": {},
             "eases": [{"section": "overlay o", "key": "color", "count": 3, "from": [1] + [0] * 15,
                        "ease_ns": 2 * 10 ** 9}]}
    for version in 1, 2:
        restore = {"cmd": "restore", "version": version, "state": state}
        assert_near(drawn(tmp_path, scene, [restore], 0)[5, 5], [127.5, 0, 127.5], 1)


@pytest.mark.parametrize("title, key", [("render", "background"), ("fog", "color"),
                                        ("light l", "color"), ("node a", "emission"),
                                        ("node a", "outline_color"), ("figure f", "skin_color")])
def test_alpha_is_refused_where_it_means_nothing(show, title, key):
    daemon = show(ORTHO)
    error = daemon.refusal("set", section=title, values={key: "#ff000080"})
    assert f"[{title}] {key}: '#ff000080' has an alpha" in error["message"]
    daemon.set(title, **{key: "#ff0000ff"})


@pytest.mark.parametrize("color", ["#ff000", "#ff00000", "#ff0000000", "#ff0000ff00", "#",
                                   "1 0 0 2", "1 0 0 1 1"])
def test_what_is_no_colour_is_refused(show, color):
    error = show(ORTHO).refusal("set", section="overlay o", values={"color": color})
    assert "is not a colour" in error["message"]
