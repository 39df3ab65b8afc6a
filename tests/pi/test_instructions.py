"""The lengths of fragment shaders, as the Pi's compilers count them. `pytest -s` shows them."""

import pytest

from arm import Run
from estimate import COUNTING
from gltf_writer import Gltf
from looks import LOOKS, needs_looks
from scenes import section

# What these scenes took when all models were drawn by Lambert's law, plain and textured.
LAMBERT = {"pi3": (136, 164), "pi4": (85, 111), "pi5": (84, 104)}
# The tone curve takes this many more on VC4. On V3D, GLES 3's samplers make up for it.
TONE_CURVE = {"pi3": 28, "pi4": 0, "pi5": 0}
THREE_JS_WATER_BOTTLE = 396  # On a Pi 4, as scripts/shader-instructions counts it.


def lit_program(board, folder, scene):
    (folder / "scene.ini").write_text(section("display", size="64x64") + scene)
    run = Run(board, folder, "render", "--config", "scene.ini", "-o", "o.png", **COUNTING)
    assert not run.faults, "\n".join(run.faults)
    [program] = [program for program in run.drawn_programs() if program.defines["LIT"]]
    print(f"\n{board}: {program.instructions('FRAGMENT')} instructions with {program}")
    return program


def write_matt_model(path, textured):
    """Its normals differ, so it cannot be lit by vertex."""
    file = Gltf()
    color = {"baseColorTexture": {"index": file.texture([[(255, 0, 0), (0, 0, 255)]])}}
    material = file.add("materials", pbrMetallicRoughness={
        "baseColorFactor": (0.8, 0.6, 0.4, 1), "metallicFactor": 0, "roughnessFactor": 1,
        **(color if textured else {})})
    file.node(mesh=file.mesh(file.quad(0, 0, 1, 1, material=material,
                                       NORMAL=[(0, 0.6, 0.8), (0, 0, 1)] * 2)))
    return file.save(path)


@pytest.mark.parametrize("textured", [False, True], ids=["plain", "textured"])
@pytest.mark.parametrize("board", LAMBERT)
def test_a_matt_model_costs_only_lamberts_law_and_the_tone_curve(board, textured, tmp_path):
    model = write_matt_model(tmp_path / "matt.glb", textured)
    program = lit_program(board, tmp_path, section("node model", model=model, up="y"))
    assert program.defines["SHADOW"] and not program.defines["VERTEX_LIGHTING"]
    assert 0 < program.instructions("FRAGMENT") <= LAMBERT[board][textured] + TONE_CURVE[board]


@needs_looks
def test_the_water_bottle_takes_half_of_three_js_instructions_on_a_pi_4(tmp_path):
    program = lit_program("pi4", tmp_path, "".join([
        section("render", environment=LOOKS / "studio.hdr", tone_mapping="neutral"),
        section("light sun", intensity=0),
        section("node model", model=LOOKS / "models/WaterBottle/WaterBottle.gltf", up="y")]))
    assert program.defines["REFLECTS"] and program.defines["NORMAL_MAP"]
    assert 0 < program.instructions("FRAGMENT") <= THREE_JS_WATER_BOTTLE / 2
