"""Draws that a Pi's driver refuses with no GL error: the probe and Ringside notice them."""

import pytest

from arm import Run
from board import Pi

# The kernel's validator takes any lookup after an indexed uniform for another such read.
INDEXING = "uniform vec4 places[40];\nuniform sampler2D map;\n"
LOOKUP = "texture2D(map, places[int(gl_FragCoord.x)].xy)"

# Both stages must be in one dialect, and on V3D the vertex shader is in this one.
GLSL_300 = ("#version 300 es\n#define texture2D texture\n#define gl_FragColor color\n"
            "out highp vec4 color;\n")


def oversized(values=96):
    """Statements that need every value twice, the second time after a sum of them all."""
    names = [f"x{index}" for index in range(values)]
    return ("float sum = gl_FragCoord.x; "
            + "".join(f"float {name} = fract(sum * sum); sum += {name}; " for name in names)
            + "".join(f"sum = fract(sum * {name}) + 0.5; " for name in reversed(names)))


def faults_of_a_triangle(board, folder, declarations, statements):
    """Every program has this fragment shader, so that Ringside's trials can tell nothing."""
    shader = (GLSL_300 * (board != "pi3")
              + f"precision highp float;\n{declarations}void main() {{ {statements} }}")
    run = Run(board, folder, "render", "--config", "triangle", "--set", "display.size=16x16",
              "-o", "o.png", PROBE_FRAGMENT_SHADER=shader)
    return "\n".join(run.faults)


def test_the_probe_notices_a_shader_that_runs_out_of_registers(tmp_path):
    faults = faults_of_a_triangle("pi3", tmp_path, "", oversized() + "gl_FragColor = vec4(sum);")
    assert "Failed to register allocate" in faults and "exit status" not in faults


def test_the_probe_notices_a_job_that_fails_validation(tmp_path):
    faults = faults_of_a_triangle("pi3", tmp_path, INDEXING, f"gl_FragColor = {LOOKUP};")
    assert "kernel UBO clamp" in faults and "Draw call returned" in faults


def test_the_probe_notices_too_many_textures_on_v3d(tmp_path):
    """V3D spills registers to memory, so size alone does not stop it."""
    lookups = "+".join(f"texture2D(maps[{index}], gl_FragCoord.xy)" for index in range(25))
    assert "Too many fragment shader texture samplers" in faults_of_a_triangle(
        "pi4", tmp_path, "uniform sampler2D maps[25];", f"gl_FragColor = {lookups};")


def hook(statements, declarations=""):
    return (f"#ifdef FRAGMENT\n{declarations}"
            f"void fragment(inout vec4 color, vec2 uv) {{ {statements} }}\n#endif\n")


TOO_MUCH_FOR_VC4 = {"registers": hook(oversized() + "color *= sum;"),
                    "validation": hook(f"color *= {LOOKUP};", INDEXING)}


@pytest.mark.parametrize("cause", TOO_MUCH_FOR_VC4)
def test_a_users_shader_is_refused_by_name_where_the_driver_refuses_it(cause):
    change = {"section": "node box", "values": {"shape": "box", "shader": "mine.glsl"}}
    with Pi("pi3", "triangle") as pi3, Pi("pi4", "triangle") as pi4:
        for pi in pi3, pi4:
            (pi.folder / "mine.glsl").write_text(TOO_MUCH_FOR_VC4[cause])
        assert "mine.glsl: the GPU's driver refuses" in pi3.refusal("set", **change)["message"]
        assert pi3.take_faults() and pi3.frame().jobs

        pi4.ask("set", **change)
        assert any(program.defines["FRAGMENT_HOOK"] for program in pi4.frame().programs)


def test_a_refusal_at_draw_time_costs_only_that_shader(tmp_path):
    """The shader is too large only under a lamp, which the check at load time lacks."""
    (tmp_path / "mine.glsl").write_text(
        hook("rs_for_each_punctual(swell)",
             f"#define swell(i) {{ {oversized()} color *= sum; }}\n"))
    (tmp_path / "boot.ini").write_text(
        "[light lamp]\ntype = point\nposition = 0 3 3\n[node ball]\nshape = sphere\n"
        "[node box]\nshape = box\nshader = mine.glsl\n")
    with Pi("pi3", tmp_path / "boot.ini") as pi:
        pi.wait_until(lambda: pi.events.frames)
        error = pi.ask("status")["output"]["error"]
        assert error.startswith("box: ") and "mine.glsl: the GPU's driver refuses" in error
        assert pi.events.faults and pi.take_faults()

        # These frames would have faults if the trial were repeated.
        assert pi.steady_frame().jobs and pi.picture().size
        assert pi.ask("status")["output"]["error"] == error
        assert sum(error in line for line in pi.events.log) == 1

        pi.ask("remove", section="light lamp")
        assert any(program.defines["FRAGMENT_HOOK"] for program in pi.steady_frame().programs)
        assert pi.ask("status")["output"]["error"] is None
