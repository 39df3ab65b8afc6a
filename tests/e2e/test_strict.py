"""The strict mode, which holds the software renderer to VC4's limits."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness import PATIENCE, ROOT, decode, environment, run

STRICT = environment(strict=True)


def trial(statement, env):
    return subprocess.run([sys.executable, Path(__file__).with_name("gl_trial.py"), statement],
                          env=env, capture_output=True, text=True, timeout=PATIENCE)


def test_the_golden_pictures_pass(tmp_path):
    result = run("ringside", "test", ROOT / "tests/pictures", "--report", tmp_path / "report.html",
                 env=STRICT)
    assert result.stdout.endswith(f"1..{len(list(ROOT.glob('tests/pictures/**/*.png')))}\n")


@pytest.mark.parametrize("config", sorted(ROOT.glob("config/**/*.ini")), ids=lambda path: path.stem)
def test_each_config_draws_as_it_does_without(config):
    """The boxers are skinned on the CPU in one, and by the shader in the other."""
    def picture(env):
        return decode(run("ringside", "render", "--config", config, "--set", "display.size=160x90",
                          "--set", "render.shadows=on", "-o", "-", stdin=b"", env=env).stdout)

    differences = abs(picture(STRICT) - picture(environment(strict=False))).max(axis=2)
    assert (differences > 1).sum() <= 10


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
