"""A draw that is refused in the middle of a frame costs only its own item."""

import pytest

from harness import environment, run
from pixel_scene import ORTHO, card

RED, GREEN, BLUE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]
TINT = "void fragment(inout vec4 color, vec2 uv) { color.rgb = vec3(0, 1, 0); }\n"
# The check at load time has no lamp, so it passes this.
BROKEN_BY_A_LAMP = TINT.replace("{", "{ rs_for_each_punctual(undeclared)")
LAMP = "[light lamp]\ntype = point\n"
FAR_FOG = "[fog]\nmode = linear\nstart = 9000\nend = 9999\n"


def error_of(daemon):
    return daemon.ask("status")["output"]["error"]


def test_a_shader_that_does_not_build_for_the_scene_is_left_off_its_node(start, tmp_path):
    (tmp_path / "s.glsl").write_text(BROKEN_BY_A_LAMP)
    daemon = start(ORTHO + LAMP + card("c", 0, 0, 8, 8, color="#000", emission="#f00", lit="true",
                                       shader="s.glsl") + card("d", 8, 0, 8, 8, color="#00f"))
    for _ in range(2):
        daemon.set("node d", color="#00f")
        assert daemon.picture()[4, [4, 12]].tolist() == [RED, BLUE]
        assert error_of(daemon).startswith("c: ") and "s.glsl:1: " in error_of(daemon)

    daemon.ask("remove", section="light lamp")
    assert daemon.picture()[4, 4].tolist() == GREEN
    assert error_of(daemon) is None


@pytest.mark.parametrize("skipped, color", [("#define FOG 1", BLACK), ("#define SHADOW 1", RED)],
                         ids=["left out", "unshadowed"])
def test_a_refused_built_in_shader_spares_the_rest_of_the_frame(start, skipped, color):
    daemon = start(ORTHO + FAR_FOG + "[light sun]\n"
                   + card("c", 0, 0, 8, 8, color="#000", emission="#f00", lit="true")
                   + card("d", 8, 0, 8, 8, color="#00f", fog="false"),
                   "render.shadows=on", strict=True, env={"STRICT_SKIPS": skipped})
    assert daemon.picture()[4, [4, 12]].tolist() == [color, BLUE]
    assert error_of(daemon).startswith("c: the GPU's driver refuses a built-in shader")


def test_a_refused_material_gets_simple_shading_and_keeps_its_shadows(start):
    scene = (ORTHO + "[light sun]\ndirection = 1 0 -1\n"
             + card("c", 0, 0, 16, 8, color="#f80", lit="true", metalness=1, roughness=0.6)
             + "[node post]\nshape = box\nsize = 2\nposition = 4 -4 4\n")
    daemon = start(scene, "render.tone_mapping=neutral", "render.shadows=on", strict=True,
                   env={"STRICT_SKIPS": "#define PBR 1"})
    refused = daemon.picture()
    assert error_of(daemon).startswith("c: the GPU's driver refuses a built-in shader")

    daemon.set("render", shading="simple")
    assert (daemon.picture() == refused).all() and error_of(daemon) is None
    daemon.set("render", shadows="off")
    assert (daemon.picture() != refused).any()


def test_bench_does_not_time_a_frame_with_a_refused_draw(tmp_path):
    (tmp_path / "fog.ini").write_text(ORTHO + FAR_FOG + card("c", 0, 0, 8, 8))
    result = run("ringside", "bench", "--config", "fog.ini", "--set", "display.output=headless",
                 cwd=tmp_path, status=1, env=environment(strict=True, STRICT_SKIPS="#define FOG 1"))
    assert "c: the GPU's driver refuses" in result.stderr
