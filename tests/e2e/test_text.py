"""How text is set: direction, shaping, wrapping, outlines and sheer size."""

import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageFont

from pixel_scene import ORTHO, extent
from geometry import assert_near
from harness import run
from lettering import (DEFAULT, DEJAVU, SCENE, assert_reads, ink, likeness, lines_of, noto,
                       picture_of)

LINE = 41  # The default font's ascender and descender at 40 pixels, each rounded outwards.


@pytest.fixture
def draw(show):
    daemon = show(SCENE)
    return lambda text, **keys: picture_of(daemon, text, **keys)


def reversed_(text):
    return text[::-1]


@pytest.mark.parametrize("text, left_to_right", [
    ("שלום 2027 עולם", reversed_("עולם") + " 2027 " + reversed_("שלום")),
    ("שלום (abc)!", "!(abc) " + reversed_("שלום")),
    ("abc שלום!", "abc " + reversed_("שלום") + "!"),
    # The initial, final, initial, medial and final forms of its letters.
    ("مرحبا", reversed_("\ufee3\ufeae\ufea3\ufe92\ufe8e")),
])
def test_right_to_left_text_is_ordered_and_joined(draw, text, left_to_right):
    ours = ink(draw(text, font=DEJAVU)[..., 0])
    assert_reads(ours, left_to_right, DEJAVU, shaped=False)
    assert likeness(ours, text, DEJAVU, shaped=False) < 0.8


def test_each_paragraph_has_its_own_direction(draw):
    first, second = lines_of(draw("abc!\nשלום!"), LINE)
    assert_reads(first, "abc!", DEFAULT, shaped=False)
    assert_reads(second, "!" + reversed_("שלום"), DEFAULT, shaped=False)


@pytest.mark.parametrize("by_fallback", [False, True])
@pytest.mark.parametrize("text, font", [("مرحبا", "SansArabic"), ("پژوهش", "SansArabic"),
                                        ("किताबस्वागत", "SansDevanagari"),
                                        ("ที่นี่น้ำ", "SansThai"), ("கொண்டு", "SansTamil")])
def test_scripts_are_shaped_in_their_own_font_or_an_installed_one(draw, text, font, by_fallback):
    font = noto(f"{font}-Regular")
    ours = ink(draw(text, font="auto" if by_fallback else font)[..., 0])
    assert_reads(ours, text, font)
    assert likeness(ours, text, font, shaped=False) < 0.8


def test_a_font_is_kerned(draw):
    ours = ink(draw("AVATAR To", font=noto("Sans-Regular"))[..., 0])
    assert_reads(ours, "AVATAR To", noto("Sans-Regular"))
    assert likeness(ours, "AVATAR To", noto("Sans-Regular"), features=["-kern"]) == 0


def test_the_default_font_keeps_the_box_and_the_baseline_of_the_first_release(draw):
    picture = draw("AT\nH", background="#00f")
    # Its A and T are 667 and 637 thousandths of an em wide, and its ascender is 860.
    assert extent(picture[..., 2] > 0) == (20, 20, 53, 2 * LINE)
    assert np.flatnonzero((picture[..., 0] > 127).any(axis=1))[-1] == 20 + LINE + 35 - 1


@pytest.mark.parametrize("font", ["auto", DEJAVU])
def test_decomposed_accents_look_composed(draw, font):
    assert np.array_equal(draw("Cafe\u0301 Mu\u0308ller Vie\u0323\u0302t", font=font),
                          draw("Café Müller Việt"))


def test_an_accent_with_no_composed_form_sits_above_its_letter(draw):
    left, top, width, _ = extent(draw("Q", anchor="bottom_left", position=[20, -20])[..., 0] > 40)
    plain = draw("QW")
    mark = extent((draw("Q\u0308W") - plain)[..., 0] > 40)
    assert_near(mark[0] + mark[2] / 2, left + width / 2, 1.5)
    assert mark[1] + mark[3] <= top


def test_vowel_points_keep_clear_of_the_next_line(draw):
    first, second = "קֻבְּקֻץ", "לללל"
    heights = [len(ink(draw(text)[..., 0])) for text in (first, second, f"{first}\n{second}")]
    assert heights[2] >= heights[0] + heights[1]


@pytest.mark.parametrize("font", ["auto", noto("Sans-Regular")])
def test_invisible_characters_leave_no_trace(show, font):
    daemon = show(SCENE)
    plain = picture_of(daemon, "HH", font=font, background="#00f")
    for hidden in "\xad\u200b\u200c\u200d\u200e\u2060\ufe00\ufe0e\ufeff\U000e0101\x01\x1b\x7f\x9f":
        for text in f"H{hidden}H", f"{hidden}HH":
            assert "warning" not in daemon.ask("set", section="overlay t", values={"text": text})
            assert np.array_equal(picture_of(daemon, text), plain), ascii(text)


@pytest.mark.parametrize("text, plain", [("a\tb", "a b"), ("a\r\nb\r", "a\nb"), ("a\rb", "a\nb"),
                                         ("a\u2028b\x85c", "a\nb\nc")])
def test_tabs_and_line_ends_of_every_kind(draw, text, plain):
    assert np.array_equal(draw(text, background="#00f"), draw(plain))


def test_text_is_never_markup(draw):
    text = "<b>x</b> &amp; _a"
    assert_reads(ink(draw(text)[..., 0]), text, DEFAULT, shaped=False)


@pytest.mark.parametrize("text, width, lines", [
    ("one two three four", 200, "one two\nthree four"),
    ("吾輩は猫である", 130, "吾輩は\n猫であ\nる"),
    ("吾輩猫。名前", 130, "吾輩\n猫。名\n前"),  # A full stop begins no line.
    ("Donau\xaddampf\xadschiff", 160, "Donau-\ndampf-\nschiff"),
    ("ab\u200bHHHH", 120, "ab\nHHHH"),
    ("to 10\xa0km", 130, "to\n10\xa0km"),
    ("ยินดีต้อนรับ", 150, "ยินดี\nต้อนรับ"),
    ("שלום עולם", 120, "שלום\nעולם"),
])
@pytest.mark.parametrize("align", ["left", "center", "right"])
def test_text_wraps_at_the_width_less_the_padding(draw, text, width, lines, align):
    wrapped = draw(text, size=[width + 30, 200], padding=15, align=align)
    by_hand = draw(lines.replace("-", "\u2010"), size=[width + 30, 200], padding=0)
    shift = {"left": 15, "center": 0, "right": -15}[align]
    assert np.array_equal(wrapped, np.roll(by_hand, shift, axis=1))


def test_text_that_is_too_tall_shrinks_no_more_than_it_must(draw):
    # At 30 pixels a line is 31 high. At 31 it is 32, and three no longer fit.
    shrunk = draw("吾輩は猫である名前は", size=[125, 95])
    assert np.array_equal(shrunk, draw("吾輩は猫\nである名\n前は", font_size=30))


@pytest.mark.parametrize("text, keys, width", [
    ("12345.67", {"size": [130, 80], "font_size": 32}, 130),
    ("STOP", {"size": [200, 200], "font_size": 80, "padding": 10}, 180)])
def test_a_word_shrinks_rather_than_being_cut(draw, text, keys, width):
    face = ImageFont.truetype(str(DEFAULT), 1000)
    pixels = int((width + 1) * 1000 / sum(map(face.getlength, text)))
    assert pixels < keys["font_size"]
    shrunk = draw(text, **{"padding": 0, **keys})
    assert np.array_equal(ink(shrunk[..., 0]),
                          ink(draw(text, size="auto", font_size=pixels)[..., 0]))


def test_a_word_is_cut_only_at_half_size(draw):
    cut = draw("H" * 10, size=[60, 200], padding=0)
    assert np.array_equal(cut, draw("HHHH\nHHHH\nHH", font_size=20))


def test_long_thai_breaks_only_between_words(show):
    lines = ["ยินดี", "ต้อนรับ"] * 20
    daemon = show(SCENE + "font_size = 20\nsize = 80 1200\npadding = 0")
    pictures = []
    for separator in "", "\n":
        daemon.set("overlay t", text=separator.join(lines))
        pictures.append(daemon.picture(size="120x1240"))
    assert np.array_equal(*pictures)


def test_a_line_that_is_taller_than_its_box_keeps_its_size(draw):
    boxed, free = (ink(draw("Hg", size=size)[..., 0]) for size in ([200, 10], "auto"))
    assert np.array_equal(boxed, free)


def test_text_that_cannot_fit_is_all_drawn_and_reported(start):
    daemon = start(SCENE)
    reply = daemon.ask("set", section="overlay t", values={"text": "猫" * 12, "size": [45, 45]})
    assert "[overlay t] text: it runs out of its box" in reply["warning"]
    lines = lines_of(picture_of(daemon, "猫" * 12), 21)
    assert len(lines) == 6
    assert_reads(lines[5], "猫猫", DEFAULT, pixels=20)
    assert daemon.log().count("runs out of its box") == 1


def test_lines_break_alike_on_a_screen_of_another_size(show):
    daemon = show(SCENE + "text = one two three four\nsize = 200 200\nfit = 640x240")
    small, large = (ink(daemon.picture(size=size)[..., 0]) for size in ("320x120", "1280x480"))
    assert_near(np.array(large.shape) / 4, small.shape, 1.5)


@pytest.mark.parametrize("text, box, lines", [("Temperature", "136 60", 1),
                                              ("Temper ature", "143 60", 1),
                                              ("Thermostat Thermostat", "136 46", 2)])
def test_lines_keep_their_breaks_and_their_box_however_the_size_rounds(show, text, box, lines):
    daemon = show(ORTHO + f"[overlay t]\ntext = {text}\nfont_size = 22\nsize = {box}\n"
                  "padding = 0\nfit = 480x270\nbackground = #00f\nposition = 20 20")
    for width in range(192, 720, 16):
        picture = daemon.picture(size=[width, width * 9 // 16])
        letters = picture[..., 0] > 40
        assert np.count_nonzero(np.diff(letters.any(axis=1))) == 2 * lines, width
        assert extent(picture[..., 2] > 0) == extent((picture[..., 2] > 0) & ~letters), width


def dilated(mask, radius):
    reach = range(-int(radius), int(radius) + 1)
    return np.any([np.roll(mask, (y, x), (0, 1)) for y in reach for x in reach
                   if np.hypot(x, y) <= radius], axis=0)


@pytest.mark.parametrize("radius", [2, 5, 14])
def test_an_outline_is_that_wide_all_around_and_has_no_holes(draw, radius):
    letters = draw("o8e@")[..., 0]
    outlined = draw("o8e@", outline=radius, outline_color="#00f")
    assert np.abs(outlined[..., 0] - letters).max() <= 2
    assert outlined[..., 2][dilated(letters > 127, radius - 1)].min() > 250
    assert not outlined[~dilated(letters > 0, radius + 1)].any()


def test_an_outline_does_not_show_through_translucent_letters(draw):
    picture = draw("■", font_size=100, outline=6, color="#ff000066", outline_color="#00ff00",
                   opacity=0.5)
    left, top, width, height = extent(picture[..., 0] > 25)
    assert_near(picture[top + height // 2, left + width // 2], [51, 0, 0], 1)
    assert_near(picture[top + height // 2, left - 3], [0, 128, 0], 1)


def test_an_outlined_text_changes_colour_without_being_typeset_again(start):
    daemon = start(SCENE + "text = Round 12\nfont_size = 120\noutline = 32")
    stat = Path(f"/proc/{daemon.process.pid}/schedstat")

    def main_thread_time(key, values):
        began = int(stat.read_text().split()[0])
        for value in values:
            daemon.set("overlay t", **{key: value})
            daemon.picture()
        return int(stat.read_text().split()[0]) - began

    daemon.picture()
    typesetting = main_thread_time("text", [f"Round {10 + step}" for step in range(40)])
    for key, values in (("color", [[1, step / 40, 0, 0.5] for step in range(40)]),
                        ("outline_color", [[0, step / 40, 1] for step in range(40)]),
                        ("scale", [1 + step / 10000 for step in range(40)])):
        assert main_thread_time(key, values) < typesetting / 2, key


def test_a_recoloured_text_looks_like_a_new_one_and_leaves_its_twin_alone(show):
    twin = "[overlay twin]\ntext = o🚀\nfont_size = 40\noutline = 3\nposition = 200 20\n"
    daemon = show(twin + SCENE + "text = o🚀\noutline = 3")
    for color in "#f00", "#0f0", "#00ff0080":
        recoloured = picture_of(daemon, "o🚀", color=color, outline_color="#00f")
    fresh = show(SCENE + "text = o🚀\noutline = 3\ncolor = #00ff0080\noutline_color = #00f")
    assert np.array_equal(recoloured[:, :150], fresh.picture(size="640x240")[:, :150])
    assert np.array_equal(recoloured[:, 150:], show(ORTHO + twin).picture(size="640x240")[:, 150:])


def test_text_longer_than_a_texture_is_sharp_all_along(draw):
    # Each of these is an em wide, so the picture repeats every 40 pixels.
    short = draw("猫" * 20, position=[-40, 20])
    for x in -1760, -3800, -30000:
        assert np.array_equal(draw("猫" * 1000, position=[x, 20]), short)


def test_text_of_more_pixels_than_a_texture_still_shows(draw):
    picture = draw("\n".join(["■" * 30] * 30), font_size=200, anchor="bottom_right",
                   position=[0, 0])
    assert_near(extent(picture[-200:, -200:, 0] > 127),
                extent(draw("■")[-200:, -200:, 0] > 127), 3)


@pytest.mark.parametrize("text", ["W" * 4096, "a" + "\u0301" * 2047, "a" + "\u20dd" * 1365,
                                  "a\xad" * 1365, "a\n" * 2048, "aא" * 1365, "\ufdfd" * 1365,
                                  "🚀" * 1024, "กา" * 682], ids=lambda text: ascii(text[:2]))
def test_the_longest_texts_take_bounded_time_and_memory(start, text):
    daemon = start(SCENE)
    for keys in ({"font_size": 2048}, {"font_size": 32, "size": [5, 30000]},
                 {"font_size": 500, "size": [3000, 20000], "outline": 32}):
        began = time.monotonic()
        picture_of(daemon, text, **keys)
        assert time.monotonic() - began < 8
        # This text and the last are each 16 MiB at most, here and on the GPU.
        assert daemon.ask("status")["memory"]["used"] < 70
    assert "Pango" not in daemon.log()


FREE_TEXT = {
    "Room #3; open 9-5 = yes": "Room #3; open 9-5 = yes",
    "#1 of C# ;-) #": "#1 of C# ;-) #",
    "# of visitors": "# of visitors",
    '"Room # 3 ; a" ; note': "Room # 3 ; a",
    '"Hello" ;note': "Hello",
    '"Hello" #note': "Hello",
    "'Hello';note": "Hello",
    "Room #3": "Room #3",
    '"Stop" means "stop"': '"Stop" means "stop"',
    "'Tis": "'Tis",
    "Oui\xa0; non": "Oui\xa0; non",
}


@pytest.mark.parametrize("written", FREE_TEXT)
def test_a_config_loses_none_of_its_text(show, written):
    daemon = show(SCENE + f"text = {written}")
    assert np.array_equal(daemon.picture(size="640x240"), picture_of(daemon, FREE_TEXT[written]))
    assert run("ringside", "check", "--config", daemon.config).stderr == ""


@pytest.mark.parametrize("comment", ["  # note", " ; note", "\t; note"])
def test_a_spaced_comment_after_text_is_still_one_but_not_silently(show, comment):
    daemon = show(SCENE + f"text = Hello{comment}")
    assert np.array_equal(daemon.picture(size="640x240"), picture_of(daemon, "Hello"))
    assert (f"scene.ini:{SCENE.count(chr(10)) + 1}: '{comment.strip()}' is taken as a comment"
            in run("ringside", "check", "--config", daemon.config).stderr)


def test_a_no_break_space_in_a_config_holds_its_words_together(show):
    daemon = show(SCENE + "size\xa0=\xa0130\xa0200\ntext\xa0=\xa0to 10\xa0km")
    assert np.array_equal(daemon.picture(size="640x240"), picture_of(daemon, "to\n10\xa0km"))


def test_the_command_line_has_no_comments_in_text(start):
    daemon = start(SCENE, "overlay t.text=Room # 3 ; a")
    assert np.array_equal(daemon.picture(size="640x240"), picture_of(daemon, "Room # 3 ; a"))


def test_a_stale_label_is_free_text_in_any_script(show):
    daemon = show("[figure a]\nstale_after = 1\nstale_text = لا #3; x")
    written = daemon.picture(size="320x320")
    daemon.set("figure a", stale_text="لا #3; x")
    assert np.array_equal(daemon.picture(size="320x320"), written)
    daemon.set("figure a", stale_text="لا")
    assert not np.array_equal(daemon.picture(size="320x320"), written)
