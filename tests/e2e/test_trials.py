"""The trial of each new program, with real pixels. The strict mode skips draws as VC4 does."""

import pytest

from harness import environment, run
from pixel_scene import ORTHO, card

TINT = "void fragment(inout vec4 color, vec2 uv) { color.rgb = vec3(0, 1, 0); }\n"
GREEN, BLACK = [0, 255, 0], [0, 0, 0]
DISCARDING = """#ifdef FRAGMENT
void fragment(inout vec4 color, vec2 uv) { if (uv.x < 0.75) discard; else color = color.grba; }
#endif
"""
COLLAPSING = "void vertex(inout vec3 at, inout vec3 normal, inout vec2 uv) { at *= 0.; }"


def test_a_skipped_shader_is_refused_by_its_file_and_the_last_good_one_stays(start, tmp_path):
    (tmp_path / "good.glsl").write_text(TINT)
    (tmp_path / "bad.glsl").write_text(TINT + "// too large\n")
    daemon = start(ORTHO + card("c", 0, 0, 8, 8, shader="good.glsl"), strict=True,
                   env={"STRICT_SKIPS": "too large"})

    error = daemon.refusal("set", section="node c", values={"shader": "bad.glsl"})
    assert "bad.glsl: the GPU's driver refuses" in error["message"]
    assert daemon.picture()[4, 4].tolist() == GREEN


def test_a_skipped_variant_fails_the_frame(tmp_path):
    (tmp_path / "fog.ini").write_text(ORTHO + card("misty", 0, 0, 8, 8) + "[fog]\nmode = linear\n")
    result = run("ringside", "render", "--config", "fog.ini", "-o", "o.png", cwd=tmp_path, status=1,
                 env=environment(strict=True, STRICT_SKIPS="#define FOG 1"))
    assert "misty: the GPU's driver refuses a built-in shader" in result.stderr


@pytest.mark.parametrize("shader, right_edge", [(DISCARDING, GREEN), (COLLAPSING, BLACK)],
                         ids=["discard", "vertex"])
def test_a_shader_that_leaves_a_pixel_bare_is_not_refused(start, tmp_path, shader, right_edge):
    (tmp_path / "s.glsl").write_text(shader)
    daemon = start(ORTHO + card("c", 0, 0, 8, 8, color="#f00", shader="s.glsl"), strict=True)
    assert daemon.picture()[4, [3, 7]].tolist() == [BLACK, right_edge]
