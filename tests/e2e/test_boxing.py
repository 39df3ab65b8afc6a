"""The default scene: what it holds, how it looks, and that the sparring is physically sound."""

import itertools

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from geometry import apply, assert_near, degrees_between
from harness import Daemon
from lettering import DEFAULT
from scenes import outline, section

CLIPS = ["guard", "footwork", "jab", "cross", "hook", "slip", "block", "duck"]

# Each sign's shape, a camera that faces it, and the most width and height of its lettering.
SIGNS = {
    "canvas": ("boxing_ring", {"position": "0 1 0", "deg": "-90 0 0", "width": 3}, (2.3, 1.1)),
    "apron": ("boxing_ring", {"position": "0 -0.45 4", "width": 6.6}, (6, 0.5)),
    "banner": ("stands", {"position": "0 4.33 -13", "width": 5}, (3.975, 0.56)),
}
SIDE = 600


@pytest.fixture(scope="module")
def bout():
    with Daemon("boxing", "display.refresh=1", size="32x18") as daemon:
        daemon.ask("clock", speed=0)
        yield daemon


def track(daemon, clip, step=1 / 30):
    """Each joint of red through a clip, as arrays of world positions."""
    duration = daemon.hold("red", 0, clip=clip)["duration"]
    frames = []
    for seconds in np.linspace(0, duration, round(duration / step) + 1):
        daemon.hold("red", seconds, clip=clip)
        frames.append(daemon.positions("red"))
    return {joint: np.array([frame[joint] for frame in frames]) for joint in frames[0]}


def elbow_bend(joints, side):
    shoulder, elbow, glove = (joints[f"{side}_{part}"] for part in ("shoulder", "elbow", "glove"))
    return degrees_between(elbow - shoulder, glove - elbow)


def test_the_boxer_has_his_clips(bout):
    assert bout.ask("list", figure="red")["clips"] == CLIPS


@pytest.mark.parametrize("clip", CLIPS)
def test_no_forearm_passes_through_the_chest(bout, clip):
    """The chest reaches about 12 cm in front of the spine."""
    joints = track(bout, clip, step=0.1)
    spine = joints["neck"] - joints["spine"]
    spine /= np.linalg.norm(spine, axis=1, keepdims=True)
    for side in "left", "right":
        forearm = (joints[f"{side}_elbow"] + joints[f"{side}_glove"]) / 2 - joints["spine"]
        assert np.linalg.norm(np.cross(forearm, spine), axis=1).min() > 0.13


@pytest.mark.parametrize("clip", CLIPS)
def test_a_clip_joins_any_other_and_keeps_a_foot_planted(bout, clip):
    joints = track(bout, clip)
    bout.hold("red", 0, clip="guard")
    for joint, position in bout.positions("red").items():
        assert_near(joints[joint][[0, -1]], [position, position], 1e-3)

    toes = np.stack([joints["left_toe"], joints["right_toe"]])
    assert toes[..., 1].min() > 0.019
    assert toes[..., 1].min(axis=0).max() < 0.023

    down = toes[..., 1] < 0.0201
    travel = np.linalg.norm(np.diff(toes, axis=1), axis=-1)
    assert travel[down[:, 1:] & down[:, :-1]].max() < 0.001


@pytest.mark.parametrize("clip, side, least, most", [
    ("jab", "left", 0, 25), ("cross", "right", 0, 25), ("hook", "left", 60, 100)])
def test_a_punch_lands_at_head_height_with_the_right_arm_bend(bout, clip, side, least, most):
    joints = track(bout, clip)
    glove = joints[f"{side}_glove"]
    landing = glove[:, 0].argmax()

    assert glove[landing, 0] > glove[0, 0] + 0.3
    assert 1.35 < glove[landing, 1] < 1.65
    assert least <= elbow_bend(joints, side)[landing] <= most


@pytest.mark.parametrize("clip, axis", [("slip", 2), ("duck", 1)])
def test_a_defence_takes_the_head_off_the_line(bout, clip, axis):
    head = track(bout, clip)["head"][:, axis]
    assert np.abs(head - head[0]).max() > 0.2


def solid_parts(daemon, figure):
    """Balls that fit inside his gloves and head."""
    return [(apply(daemon.matrix(f"{figure}/{joint}"), centre), radius)
            for joint, centre, radius in [("left_glove", [0.11, 0, 0], 0.06),
                                          ("right_glove", [-0.11, 0, 0], 0.06),
                                          ("head", [0, 0.08, 0.01], 0.08)]]


@pytest.mark.parametrize("attack, defence", [("jab", "block"), ("cross", "slip"), ("hook", "duck")])
def test_an_exchange_comes_close_and_nothing_passes_through_anything(bout, attack, defence):
    gaps = []
    for seconds in np.arange(0.4, 1.5, 0.02):
        bout.hold("red", seconds, clip=attack)
        bout.hold("blue", seconds, clip=defence)
        pairs = itertools.product(solid_parts(bout, "red"), solid_parts(bout, "blue"))
        gaps += [np.linalg.norm(a - b) - a_radius - b_radius
                 for (a, a_radius), (b, b_radius) in pairs]
    assert 0 < min(gaps) < 0.08


def test_the_picture_shows_both_boxers_and_their_shadows(start):
    daemon = start("include = boxing", "display.refresh=0", size="320x180")
    daemon.ask("clock", speed=0)
    for figure in "red", "blue":
        daemon.hold(figure, 0, clip="guard")
    shaded = daemon.picture()

    for figure, channel in ("red", 0), ("blue", 2):
        x, y = np.int_(daemon.ask("get", node=f"{figure}/right_hip")["pixel"])
        trunks = shaded[y - 3:y + 4, x - 3:x + 4].mean(axis=(0, 1))
        assert trunks[channel] > 1.8 * np.delete(trunks, channel).max()

    daemon.set("render", shadows="off")
    darkened = (daemon.picture() - shaded).sum(axis=2) > 60
    for figure in "red", "blue":
        x, y = np.int_(daemon.ask("get", node=figure)["pixel"])
        assert darkened[y - 15:y + 5, x - 20:x + 20].mean() > 0.15


def test_the_boxer_reflects_his_surroundings(show):
    daemon = show("[figure red]\nkit_color = #000000\nskin_color = #000000\n"
                  "[light sky]\ntype = ambient\nintensity = 4\n[render]\nbackground = #000000\n")
    x, y = np.int_(daemon.ask("get", node="red/chest")["pixel"])
    assert daemon.picture()[y, x].min() > 20


def test_pbr_makes_the_posts_reflect_and_leaves_the_canvas_alone(show):
    daemon = show("[node ring]\nshape = boxing_ring\ncolor = #808080\n"
                  "[light sky]\ntype = ambient\nintensity = 0.5\n"
                  "[camera]\nposition = 3.25 0.2 3.5\nlook_at = 3.25 0.15 3.25\nvfov = 15\n")
    painted = daemon.picture()[32, 28:68, 1]
    daemon.set("node ring", pbr=True)
    assert np.ptp(painted) <= 1 and np.ptp(daemon.picture()[32, 28:68, 1]) > 30

    daemon.set("camera", position=[2, 1, 2], look_at=[2, 0, 1.9])
    canvas = daemon.picture()
    daemon.set("node ring", pbr=False)
    assert np.abs(daemon.picture() - canvas).max() <= 1


class Sign:
    """Looks squarely at one of SIGNS, and finds its ink."""

    def __init__(self, show, name):
        shape, camera, self.room = SIGNS[name]
        self.pixels_a_metre = SIDE / camera["width"]
        self.daemon = show(section("camera", projection="orthographic", **camera)
                           + section("node it", shape=shape, lit="false", color="#000000", text=""))
        self.blank = self.picture()

    def picture(self):
        return self.daemon.picture(size=f"{SIDE}x{SIDE}")

    def ink(self, **values):
        self.daemon.set("node it", **values)
        return np.abs(self.picture() - self.blank).max(axis=2) > 90

    def assert_filled_by(self, ink):
        left, top, right, bottom = outline(ink)
        assert_near([left + right, top + bottom], [SIDE, SIDE], 3)
        spare = np.multiply(self.room, self.pixels_a_metre) - [right - left, bottom - top]
        assert abs(spare.min()) <= 3


def cropped(mask):
    left, top, right, bottom = outline(mask)
    return mask[top:bottom, left:right]


@pytest.mark.parametrize("name", SIGNS)
@pytest.mark.parametrize("text", ["Gym & Q8", "拳闘"])
def test_lettering_fills_its_sign_and_matches_pillows(show, name, text):
    sign = Sign(show, name)
    ink = sign.ink(text=text, font="VL PGothic")
    sign.assert_filled_by(ink)

    page = Image.new("L", (2000, 400))
    ImageDraw.Draw(page).text((20, 20), text, 255, ImageFont.truetype(str(DEFAULT), 256))
    ink = cropped(ink)
    drawn = Image.fromarray(cropped(np.asarray(page))).resize(ink.shape[::-1], Image.BOX)
    expected = np.asarray(drawn) > 127
    assert (ink & expected).sum() / (ink | expected).sum() > 0.8


def test_lettering_can_be_changed_blanked_and_reset(show):
    sign = Sign(show, "canvas")
    built_in = sign.ink(text=None)
    assert built_in.any()
    assert (sign.ink(text="Ab") != sign.ink(text="BA")).any()
    assert not sign.ink(text=" \n\t").any()
    assert (sign.ink(text=None) == built_in).all()


@pytest.mark.parametrize("text", ["鬱" * 100, "W\n" * 50, "a" + "\u0301" * 99, "." * 100],
                         ids=["intricate", "tall", "stacked", "dots"])
def test_the_longest_lettering_fits(show, text):
    sign = Sign(show, "canvas")
    left, top, right, bottom = outline(sign.ink(text=text))
    assert right - left <= 2.3 * sign.pixels_a_metre + 2
    assert bottom - top <= 1.1 * sign.pixels_a_metre + 2


def test_intricate_lettering_fits_the_stands_mesh(show):
    assert Sign(show, "banner").ink(text="鬱" * 100).any()


def test_lettering_that_cannot_be_shown_is_refused_or_warned_of(show):
    daemon = show(section("node it", shape="stands", text="ACME"))
    for values, words in [({"text": "x" * 101}, "limit of 100 characters"),
                          ({"shape": "box"}, "only boxing_ring and stands")]:
        assert words in daemon.refusal("set", section="node it", values=values)["message"]

    reply = daemon.ask("set", section="node it", values={"text": "\U0010FFFD"})
    assert "[node it] text: no installed font has U+10FFFD" in reply["warning"]
