"""Which font draws a character: families, fallback, emoji, and what happens when none can."""

import contextlib
import os
import shutil
import signal

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pixel_scene import extent
from geometry import assert_near
from harness import decode, environment, render, run, wait_until
from lettering import (DEFAULT, DEJAVU, SCENE, SIZE, assert_reads, font_setup, ink, noto,
                       picture_of)
from supervisor import Supervisor

UNASSIGNED = "\U00050000"


@pytest.mark.parametrize("name, file", [
    ("Noto Sans", noto("Sans-Regular")), ("noto sans bold", noto("Sans-Bold")),
    ("Noto Serif Bold Italic", noto("Serif-BoldItalic")), ("NotoSans-Italic", noto("Sans-Italic")),
    ("DejaVu Sans", DEJAVU)])
def test_a_family_is_its_file_however_it_is_set(start, name, file):
    daemon = start(SCENE + f"text = Hamburg\nfont = {name}")
    from_config = daemon.picture(size=SIZE)
    assert_reads(ink(from_config[..., 0]), "Hamburg", file)

    assert np.array_equal(picture_of(daemon, "Hamburg", font=file), from_config)
    assert np.array_equal(picture_of(daemon, "Hamburg", font=name), from_config)
    daemon.set("overlay t", font=None)
    daemon.ctl("set", "overlay", "t", f"font={name}")
    assert np.array_equal(daemon.picture(size=SIZE), from_config)
    daemon.config.write_text(SCENE + "text = Hamburg")
    assert np.array_equal(render("--config", daemon.config, "--set", "display.size=640x240",
                                 "--set", f"overlay t.font={name}"), from_config)


@pytest.mark.parametrize("name, advice", [("Noto Snas", "did you mean 'Noto Sans'"),
                                          ("Noto Sans Wobbly", "Bold Italic"),
                                          ("Nonesuch Grotesk", "fc-list")])
def test_an_unknown_family_is_an_error(show, name, advice):
    daemon = show(SCENE)
    message = daemon.refusal("set", section="overlay t", values={"font": name})["message"]
    assert f"'{name}' is neither a file nor an installed font" in message and advice in message
    checked = run("ringside", "check", "--config", daemon.config, "--set", f"overlay t.font={name}",
                  status=1)
    assert checked.stderr.strip().endswith(f"[overlay t] font: {message}")


def test_a_file_outranks_a_family_and_a_missing_one_is_no_family(start, tmp_path):
    shutil.copy(DEJAVU, tmp_path / "Noto Sans")
    daemon = start(SCENE + "text = Hamburg\nfont = Noto Sans")
    assert_reads(ink(daemon.picture(size=SIZE)[..., 0]), "Hamburg", DEJAVU)
    assert_reads(ink(picture_of(daemon, "Hamburg", font="Noto Sans")[..., 0]), "Hamburg", DEJAVU)
    assert "no file 'a.ttf'" in daemon.refusal("set", section="overlay t",
                                               values={"font": "a.ttf"})["message"]


def test_a_bold_font_is_filled_in_with_a_bold_one(show):
    ours = ink(picture_of(show(SCENE), "مرحبا", font="Noto Sans Bold")[..., 0])
    assert_reads(ours, "مرحبا", noto("SansArabic-Bold"))


@pytest.mark.parametrize("font", ["Noto Serif Bold", DEJAVU])
def test_a_font_comes_back_in_a_recording_and_after_a_crash(tmp_path, font):
    (tmp_path / "scene.ini").write_text(SCENE)
    with contextlib.closing(Supervisor(tmp_path / "scene.ini")) as service:
        client = service.start()
        before = picture_of(client, "Hamburg किताब", font=font)
        (tmp_path / "dump.jsonl").write_bytes(client.ask("dump")["payload"])
        wait_until(lambda: any(b"Hamburg" in state for state in service.saved()))
        assert np.array_equal(service.restart(signal.SIGKILL).picture(size=SIZE), before)
    replayed = render("--config", tmp_path / "scene.ini", "--set", "display.size=640x240",
                      script=tmp_path / "dump.jsonl")
    assert np.array_equal(replayed, before)


def test_replaced_fonts_are_let_go(start):
    daemon = start(SCENE)

    def cycle(rounds):
        for step in range(rounds):
            for font in "Noto Sans Bold", "Noto Serif", DEJAVU:
                picture_of(daemon, f"किताब 🚀 {step}", font=font)
        for text in "abc":
            picture_of(daemon, text, font="auto")
        return daemon.ask("status")["memory"]

    before = cycle(1)
    assert cycle(15) == before
    # The default font stays, and so do the fallbacks: Devanagari in two weights, and emoji.
    # The history has the file of each round.
    wait_until(lambda: daemon.spooled_files() <= 4 + 16)


def test_a_fallback_font_stays_open_between_texts(start):
    daemon = start(SCENE)
    picture_of(daemon, "🚀")
    for text in "a", "b", "c", "😀":
        picture_of(daemon, text)
        assert daemon.spooled_files() == 2, "the default font and the emoji"


@pytest.mark.parametrize("font", ["auto", "DejaVu Sans"])
def test_an_installed_font_may_be_overwritten_and_a_reload_takes_it_up(start, tmp_path, font):
    variables = font_setup(tmp_path)
    installed = shutil.copyfile(DEJAVU, tmp_path / "fonts/a.ttf")
    daemon = start(SCENE + f"text = مرحبا\nfont = {font}", env=variables)
    assert_reads(ink(daemon.picture(size=SIZE)[..., 0]), "مرحبا", DEJAVU)

    installed.write_bytes(b"")
    daemon.set("overlay t", font_size=41)
    daemon.picture(size=SIZE)
    bold = DEJAVU.with_name("DejaVuSans-Bold.ttf")
    shutil.copyfile(bold, installed)
    daemon.ask("reload")
    assert_reads(ink(daemon.picture(size=SIZE)[..., 0]), "مرحبا", bold)


def test_a_reload_refuses_a_family_that_has_been_removed(start, tmp_path):
    daemon = start(SCENE + "text = Hamburg\nfont = DejaVu Sans", env=font_setup(tmp_path, DEJAVU))
    (tmp_path / "fonts" / DEJAVU.name).unlink()
    assert "is neither a file nor an installed font" in daemon.refusal("reload")["message"]
    assert_reads(ink(daemon.picture(size=SIZE)[..., 0]), "Hamburg", DEJAVU)


@pytest.mark.parametrize("emoji", ["🚀", "😀", "✅", "❤\ufe0f", "🇯🇵", "👍🏽",
                                   "👩\u200d🚀", "1\ufe0f\u20e3"])
def test_emoji_keep_their_colours_and_follow_the_opacity(show, emoji):
    theirs = Image.new("RGB", (300, 200))
    ImageDraw.Draw(theirs).text((20, 20), emoji, embedded_color=True,
                                font=ImageFont.truetype(str(noto("ColorEmoji")), 109))
    expected = np.asarray(theirs).sum(axis=(0, 1)) * (40 / 109) ** 2

    daemon = show(SCENE)
    picture = picture_of(daemon, emoji, color="#00ff00")
    assert_near(picture.sum(axis=(0, 1)) / expected, [1, 1, 1], 0.08)
    assert_near(np.array(ink(picture.max(axis=2)).shape) * 109 / 40,
                ink(np.asarray(theirs).max(axis=2)).shape, 6)
    faded = picture_of(daemon, emoji, color="#ff00ff", opacity=0.5)
    assert np.abs(faded - picture / 2).max() <= 1.5


def test_letters_beside_an_emoji_take_the_colour(show):
    daemon = show(SCENE)
    for color, expected in ("#00ff00", [0, 255, 0]), ("#ff00ff", [255, 0, 255]):
        assert_near(picture_of(daemon, "■🚀", color=color)[42, 40], expected, 0)
    assert not picture_of(daemon, "❤😀\ufe0e", color="#00ff00")[..., 0].any()


def test_a_glyph_that_no_font_has_is_reported_once_and_drawn_as_a_box(start):
    daemon = start(SCENE)
    for step in range(5):
        reply = daemon.ask("set", section="overlay t", values={"text": f"{UNASSIGNED}{step}"})
        assert reply["warning"].startswith("[overlay t] text: no installed font has U+50000,")
        daemon.picture()
    assert daemon.log().count("U+50000") == 1
    assert "U+50000" in daemon.ctl("set", "overlay", "t", f"text={UNASSIGNED}").stderr
    assert_reads(ink(daemon.picture(size=SIZE)[..., 0]), UNASSIGNED, DEFAULT)


@pytest.mark.parametrize("scene, owner, commands", [
    ("[overlay a]\nvisible = no\ntext = {}", "[overlay a] text", ["check", "render"]),
    ("[figure a]\nstale_after = 1\nstale_text = {}", "[figure a] stale_text", ["check", "render"]),
    ("[render]\ndebug = names\n[node {}]", "the text", ["render"])])
def test_check_and_render_name_a_missing_glyph(tmp_path, scene, owner, commands):
    (tmp_path / "scene.ini").write_text("[display]\nsize = 64x64\n" + scene.format(UNASSIGNED))
    for command in commands:
        output = ["-o", tmp_path / "out.png"] * (command == "render")
        line, = run("ringside", command, "--config", tmp_path / "scene.ini",
                    *output).stderr.splitlines()
        assert line.startswith(owner) and "U+50000" in line


def test_a_reload_finds_a_font_that_was_installed_since(start, tmp_path):
    daemon = start(SCENE + "text = ที่นี่", env=font_setup(tmp_path))
    assert "U+0E17" in daemon.log()
    daemon.picture(size=SIZE)
    font_setup(tmp_path, noto("SansThai-Regular"))
    daemon.ask("reload")
    assert_reads(ink(daemon.picture(size=SIZE)[..., 0]), "ที่นี่", noto("SansThai-Regular"))


def test_fontconfig_is_left_alone_until_a_glyph_is_missing(start, tmp_path):
    daemon = start(SCENE + "text = Cafe\u0301 猫\u200b שלום", env=font_setup(tmp_path, DEJAVU))
    picture_of(daemon, "x", font=noto("Sans-Regular"))
    assert not (tmp_path / "cache").exists()
    assert_reads(ink(picture_of(daemon, "مرحبا")[..., 0]), "مرحبا", DEJAVU)
    assert (tmp_path / "cache").exists()


def test_frames_go_on_while_the_fonts_are_listed(start, tmp_path):
    """Fontconfig's config is a pipe, so the listing lasts until the test has written to it."""
    variables = font_setup(tmp_path, DEJAVU)
    config = variables["FONTCONFIG_FILE"]
    text = config.read_text()
    config.unlink()
    os.mkfifo(config)

    daemon = start(SCENE + "text = x", env=variables)
    with daemon.connect() as other:
        other.send("set", section="overlay t", values={"text": "مرحبا"})
        with config.open("w") as pipe:
            assert_reads(ink(daemon.picture(size=SIZE)[..., 0]), "x", DEFAULT)
            pipe.write(text)
        assert other.receive() == {"ok": True}


def test_the_default_font_has_the_same_pixels_whatever_the_machine_prefers(tmp_path):
    edits = {"hintstyle": "<const>hintfull</const>", "antialias": "<bool>false</bool>",
             "embolden": "<bool>true</bool>", "family": "<string>DejaVu Sans</string>"}
    rules = "".join(f'<match target="{target}"><edit name="{name}" binding="strong">{value}</edit>'
                    "</match>" for name, value in edits.items() for target in ("pattern", "font"))
    odd = environment(**font_setup(tmp_path, DEJAVU, noto("SansArabic-Regular"), rules=rules),
                      LC_ALL="tr_TR.UTF-8", LANGUAGE="zh_CN:sr", PANGO_LANGUAGE="ar:zh",
                      FC_LANG="ko", PANGOCAIRO_BACKEND="none",
                      FREETYPE_PROPERTIES="truetype:interpreter-version=35 "
                                          "autofitter:no-stem-darkening=0")
    (tmp_path / "scene.ini").write_text(
        SCENE + "text = fi İı бг 骨直 123 שלום مرحبا\nsize = 400 200")
    usual, other = (run("ringside", "render", "--config", tmp_path / "scene.ini", "--set",
                        "display.size=640x240", "-o", "-", stdin=b"", env=variables)
                    for variables in (environment(), odd))
    assert np.array_equal(decode(usual.stdout), decode(other.stdout))
    assert extent(decode(usual.stdout)[..., 0] > 0)[2] > 300 and not usual.stderr + other.stderr
