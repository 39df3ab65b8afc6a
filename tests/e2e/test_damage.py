"""A frame that redraws only its damage has the pixels of one that is drawn whole."""

import os

import numpy as np
import pytest

from harness import Daemon
from random_scenes import GALLERY, RandomScene, write_flag
from scenes import CAMERA, GREEN, SHARP, card, centre, section

SIZE = "320x200"
SEEDS, ROUNDS = (12, 20) if os.environ.get("RINGSIDE_SOAK") == "1" else (4, 6)


def redrawn(daemon):
    """Has the last requests drawn, and returns the share of the pixels that this took."""
    daemon.ask("capture")
    return daemon.ask("status")["redrawn"]


def assert_whole(daemon, why=None):
    """A capture with a size is drawn on a new surface, with new shadow maps."""
    differing = np.argwhere((daemon.picture() != daemon.picture(size=SIZE)).any(axis=2))
    assert not len(differing), (len(differing), differing.min(axis=0), differing.max(axis=0), why)


def still(start, text, *overrides, **options):
    daemon = start(text, "display.refresh=0", *overrides, size=SIZE, **options)
    daemon.ask("clock", speed=0)
    daemon.ask("capture")
    return daemon


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_changes(start, tmp_path, seed):
    scene = RandomScene(3 * seed, tmp_path)
    daemon = still(start, scene.config(), f"render.antialias={'on' if seed % 4 == 3 else 'off'}",
                   strict=seed % 4 == 1)
    shares = []
    for turn in range(ROUNDS):
        requests = [scene.sweeping_change()] * (turn % 5 == 4) + [scene.change() for _ in range(3)]
        for cmd, arguments in requests:
            daemon.ask(cmd, **arguments)
            shares.append(redrawn(daemon))
        assert_whole(daemon, requests)
    assert np.median(shares) < (0.8 if seed % 4 == 3 else 0.7)  # MSAA has larger tiles.


@pytest.mark.parametrize("buffers, rotate", [(2, 0), (3, 90), (5, 0)])
def test_a_screens_older_buffers_catch_up(boot, tmp_path, buffers, rotate):
    """The fake uses its buffers in turn, so their age is their number. Past 4, they start anew."""
    scene = RandomScene(buffers, tmp_path)
    daemon, _ = boot({"modes": f"{SIZE}@60", "buffers": buffers, "has_buffer_age": 1},
                     scene=scene.config().replace("[render]", SHARP), rotate=rotate, refresh=60)
    daemon.ask("clock", speed=0)
    shares = []
    for turn in range(16):
        prop = f"n{turn % 7}"
        daemon.pose({prop: {"position": [-2 + turn / 4, 1, 1]}})
        picture = daemon.picture()
        shares.append(daemon.ask("status")["redrawn"])
        if turn % 8 == 7:
            daemon.set("render", partial_redraw=False)
            assert (picture == daemon.picture()).all()
            daemon.set("render", partial_redraw=True)
    assert (min(shares) < 0.7) == (buffers < 5)


def test_the_boxers_as_they_fight():
    with Daemon("boxing", "display.refresh=0", "render.antialias=off", size=SIZE) as daemon:
        daemon.ask("clock", speed=0)
        for frame in range(12):
            for figure in "red", "blue":
                daemon.hold(figure, frame / 20, clip="hook")
            share = redrawn(daemon)
            if frame % 4 == 3:
                assert share < 0.7
                assert_whole(daemon)


@pytest.mark.parametrize("keys", [
    {"shader": GALLERY / "stripes.glsl", "u_stripe": "#00ff00"},
    {"trail": 9, "spin": "0 0 90", "trail_width": 20, "parent": "arm"},
    {"shader": GALLERY / "turn.glsl", "u_angle": 80, "spin": "0 0 90"}], ids=str)
def test_what_changes_with_time(start, keys):
    daemon = still(start, CAMERA + SHARP + section("node arm", position="0 0.3 0", spin="0 0 200")
                   + card("thing", 4, size="2 0.3", **keys))
    first = daemon.picture()
    daemon.ask("clock", speed=3)
    while daemon.ask("clock")["time"] < 0.7:
        daemon.ask("capture")
    daemon.ask("clock", speed=0)
    assert (daemon.picture() != first).any()
    assert_whole(daemon)


def test_a_number_in_an_overlay_costs_little():
    with Daemon("boxing", "display.refresh=0", "render.antialias=off", size="640x360") as daemon:
        daemon.ask("clock", speed=0)
        daemon.ask("capture")
        daemon.set("overlay red", text="RED  1")
        assert redrawn(daemon) < 0.03


def test_a_waving_hand_leaves_the_rest_of_its_figure(start):
    daemon = still(start, SHARP + section("camera", position="0 1 2", look_at="0 1 0")
                   + section("figure red", idle="none"), "render.shadows=off")
    daemon.pose({"red": {"position": [0.01, 0, 0]}})
    body = redrawn(daemon)
    daemon.pose({"red/left_glove": {"deg": [0, 0, 20]}})
    assert redrawn(daemon) < body / 2


def test_it_can_be_turned_off(start):
    daemon = still(start, CAMERA + card("thing", 9, size=1))
    for key, most in (True, 0.1), (False, 1):
        daemon.set("render", partial_redraw=key)
        daemon.ask("capture")
        daemon.set("node thing", color="#00ff00" if key else "#0000ff")
        assert most - 0.1 < redrawn(daemon) <= most


def test_programs_that_partial_frames_have_added_are_kept(start, tmp_path):
    """The first frame needs next to no programs, and so only 64 would be kept."""
    shader = tmp_path / "plain.glsl"
    shader.write_text("void fragment(inout vec4 color, vec2 uv) { }\n")
    cards = [card(f"n{i}", 9, size=1, parent="all", shader=shader, keywords=f"K{i // 4}",
                  back_color=("none", "#fff")[i % 2], blend=("off", "add")[i // 2 % 2])
             for i in range(65)]
    daemon = still(start, CAMERA + SHARP + section("node all", visible="false") + "".join(cards))
    daemon.set("node all", visible=True)
    for step in range(3):
        daemon.pose({"all": {"position": [step / 10, 0, 0]}})
        share = redrawn(daemon)
    assert share < 0.1 and daemon.ask("status")["memory"]["programs"] > 65


def test_a_morph_that_only_turns_normals(start, tmp_path):
    flag = write_flag(tmp_path / "flag.glb")
    daemon = still(start, CAMERA + SHARP + section("light sun", direction="1 0 -1")
                   + section("figure flag", model=flag, scale=1, position="-0.5 -0.5 -1.5"))
    first = daemon.picture()
    daemon.pose({}, figure="flag", morphs={"crease": 0.3})
    assert (daemon.picture() != first).any()
    assert_whole(daemon)


def test_a_morph_at_rest_adds_no_damage(start, tmp_path):
    """The morph that pushes the flag's corner far out has no weight."""
    flag = write_flag(tmp_path / "flag.glb")
    daemon = still(start, CAMERA + SHARP + "shadows = off\n"
                   + section("figure flag", model=flag, scale=1, position="-0.5 -0.5 -1.5"))
    daemon.pose({}, figure="flag", morphs={"crease": 1})
    assert redrawn(daemon) < 0.26  # The flag touches tiles that span 128 by 128 pixels.


def test_a_morph_of_a_detail_level(start, tmp_path):
    """The card is drawn again where the morph has pushed the flag's corner in front of it."""
    flag = write_flag(tmp_path / "flag.glb")
    daemon = still(start, CAMERA + SHARP + card("other", 3, size=0.2, position="1.1 -0.85 -3")
                   + section("figure flag", model=flag, scale=1, position="-0.7 -0.3 -2.5"))
    daemon.pose({}, figure="flag", morphs={"push": 1})
    assert_whole(daemon)
    assert daemon.ask("status")["triangles"] < 2 * 2 * 24 * 24
    daemon.set("node other", color="#00ff00")
    assert_whole(daemon)


def test_a_shader_brings_a_node_out_from_behind_the_camera(start, tmp_path):
    shader = tmp_path / "ahead.glsl"
    shader.write_text("void vertex(inout vec3 position, inout vec3 normal, inout vec2 uv)\n"
                      "{ position.z -= 8.0; }\n")
    daemon = still(start, CAMERA + SHARP + card("other", 9, "#0000ff", size=1)
                   + card("thing", -4, size=1, shader=shader))
    for name in "other", "thing":
        daemon.set(f"node {name}", color="#00ff00")
        assert_whole(daemon, name)
    assert centre(daemon.picture()) == GREEN


def test_a_shadow_that_just_misses_an_antialiased_edge(start):
    """A pixel is shaded at its centre, which under MSAA may lie well beyond a slanting surface."""
    daemon = still(start, CAMERA + section("render", antialias="on")
                   + section("light spot", type="spot", position="0 30 -6", look_at="0 0 -6",
                             angle=8, intensity=900)
                   + section("node floor", shape="quad", size="4 2", position="0 -0.25 -5",
                             deg="-90 0 0", cast_shadow="false")
                   + section("node bar", shape="box", size="2 0.1 0.3", position="0 8 -8"))
    for z in np.arange(-6.5, -6, 0.05):
        daemon.pose({"bar": {"position": [0, 8, z]}})
        assert_whole(daemon, z)


def test_a_fade_leaves_no_marks_for_the_next_frame(start):
    """The path marks the stencil buffer, and the depth prepass that follows masks it."""
    daemon = still(start, CAMERA + SHARP
                   + section("node path", shape="polyline", points="-3 0 0  0 1 0  3 0 0", width=9,
                             opacity=0.5, position="0 0 -9")
                   + section("node ring", shape="torus", opacity=0.5, position="0 0 -3"),
                   "render.partial_redraw=false", "render.shadows=off")
    daemon.set("node ring", opacity=0.6)
    assert_whole(daemon)
