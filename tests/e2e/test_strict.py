"""The strict mode, which holds the software renderer to VC4's limits."""

import subprocess
import sys
from pathlib import Path

import pytest

from fullest_materials import TWO_VARYINGS, write_model
from harness import PATIENCE, ROOT, decode, environment, run
from scenes import section

STRICT = environment(strict=True)

# GLES 2 filters a model's texels before it decodes them from sRGB, and GLES 3 after.
UNFILTERED = {"model": ["node lantern.filter=nearest", "node tinted.filter=nearest"]}


def trial(statement, env):
    return subprocess.run([sys.executable, Path(__file__).with_name("gl_trial.py"), statement],
                          env=env, capture_output=True, text=True, timeout=PATIENCE)


def test_the_golden_pictures_pass(tmp_path):
    """They are drawn in GLES 3. Here their automatic shadows get GLES 2's four-texel filter."""
    result = run("ringside", "test", ROOT / "tests/pictures", "--report", tmp_path / "report.html",
                 env=STRICT)
    assert result.stdout.endswith(f"1..{len(list(ROOT.glob('tests/pictures/**/*.png')))}\n")


def differences(config, *settings):
    """For each pixel, how far the strict mode's picture, in GLES 2, is from that in GLES 3."""
    def picture(env):
        return decode(run("ringside", "render", "--config", config, "--set=display.size=160x90",
                          *(f"--set={setting}" for setting in settings), "-o", "-", stdin=b"",
                          env=env).stdout)

    return abs(picture(STRICT) - picture(environment(strict=False))).max(axis=2)


@pytest.mark.parametrize("config", sorted(ROOT.glob("config/**/*.ini")), ids=lambda path: path.stem)
def test_each_config_draws_as_it_does_without(config):
    """The strict mode skins the boxers on the CPU, and weights nine shadow texels itself. Its
    environment has 8 bits, so reflections may be a few levels off. A figure that the CPU skins has
    no coarser shadow caster, so detail levels are off."""
    off = differences(config, "render.shadows=on", "render.lod=off",
                      *UNFILTERED.get(config.stem, []))
    assert (off > 4).sum() <= 10 and (off > 1).mean() < 0.01


@pytest.mark.parametrize("material", ["core", "mtoon"])
def test_a_models_textures_are_decoded_in_the_shader_as_the_gpu_does_it(tmp_path, material):
    """Only models' textures are sRGB ones in GLES 3, so the golden pictures cannot show this."""
    (tmp_path / "scene.ini").write_text(
        section("camera", position="0.5 0.5 0.5") + section("render", shadows="off")
        + section("node model", model=write_model(tmp_path / "m.glb", material), up="y"))
    assert differences(tmp_path / "scene.ini").max() <= 3


@pytest.mark.parametrize("uniform", [True, False], ids=["one colour", "vertex colours"])
@pytest.mark.parametrize("material", ["glass", "mtoon"])
def test_a_users_shader_has_two_varyings_beside_the_fullest_material(tmp_path, material, uniform):
    """The strict mode ends a program that links a ninth varying."""
    (tmp_path / "s.glsl").write_text(TWO_VARYINGS)
    (tmp_path / "scene.ini").write_text(
        section("display", size="16x16") + section("camera", position="0.5 0.5 1")
        + section("render", shadows="on", clip_planes="0 1 0 9")
        + section("fog", mode="linear", start=90, end=99)
        + section("light lamp", type="spot", position="0.5 0.5 2", direction="0 0 -1")
        + section("node model", model=write_model(tmp_path / "m.glb", material, uniform=uniform),
                  up="y", shader="s.glsl"))
    picture = decode(run("ringside", "render", "--config", tmp_path / "scene.ini", "-o", "-",
                         stdin=b"", env=STRICT).stdout)
    assert picture[8, 8, 1] == 255


def test_ringside_is_told_the_limit_of_a_picture(tmp_path):
    result = run("ringside", "render", "--config", "triangle", "--set", "display.size=2049x16",
                 "-o", tmp_path / "wide.png", env=STRICT, status=1)
    assert "2048" in result.stderr


def test_all_that_vc4_can_do_is_allowed():
    result = trial("attributes(8); varyings(8); texture(2048); shade('sin');"
                   "gl.glDrawElements(TRIANGLES, 0, SHORT, None)", STRICT)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("statement, complaint", [
    ("gl.glDrawElements(TRIANGLES, 0, INT, None)", "32-bit indices"),
    ("texture(2049)", "2048 pixels"),
    ("gl.glRenderbufferStorage(RENDERBUFFER, RGB565, 1, 2049)", "2048 pixels"),
    ("attributes(9)", "ninth attribute"),
    ("gl.glEnableVertexAttribArray(8)", "ninth attribute"),
    ("varyings(9)", "ninth varying"),
    ("gl.glDrawArraysInstanced(TRIANGLES, 0, 0, 1)", "instancing"),
    ("gl.eglGetProcAddress(b'glDrawArraysInstancedEXT')(TRIANGLES, 0, 0, 1)", "instancing"),
    ("shade('dFdx')", "do not link"),
])
def test_what_vc4_cannot_do_fails_in_strict_mode_alone(statement, complaint):
    assert trial(statement, environment(strict=False)).returncode == 0
    result = trial(statement, STRICT)
    assert result.returncode != 0
    assert complaint in result.stderr
