"""The shaders on Mesa's compilers for the Pi: vc4 (Pi 3 and Zero 2) and v3d (Pi 4 and 5)."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import material_sweep
import sweep
from arm import BOARDS, ROOT, Run, cross_build
from looks import LOOKS, needs_looks

CORES = len(os.sched_getaffinity(0))
EVERY_VARIANT = os.environ.get("RINGSIDE_EVERY_VARIANT") == "1"
VARIANTS = sweep.every_variant() if EVERY_VARIANT else sweep.covering_variants()
VARIANTS_A_RUN = 128
NOT_ON_VC4 = "GLES3|CLEARCOAT|INSTANCED"
SHADOWS = [None, "sun", "lamp"]  # as the shaders number them


@pytest.fixture(scope="module", params=BOARDS if EVERY_VARIANT else ["pi3", "pi4"])
def board(request):
    """The Pi 5 has the Pi 4's compiler, and test_jobs.py draws every config on it."""
    return request.param


@pytest.fixture(scope="module")
def draw(board, tmp_path_factory):
    """Runs `ringside` once for each list of arguments, and returns all that it drew with."""
    def draw_all(commands, **variables):
        folders = [tmp_path_factory.mktemp(board) for _ in commands]
        with ThreadPoolExecutor(CORES) as pool:
            runs = list(pool.map(lambda folder, command: Run(board, folder, *command, **variables),
                                 folders, commands))
        faults = [fault for run in runs for fault in run.faults]
        assert not faults, "\n".join(faults)
        return [program for run in runs for program in run.drawn_programs()]

    return draw_all


def run_cases(folder):
    """With no pixels to compare, each picture is written as its own golden."""
    return ["test", folder, "--update"]


@pytest.fixture(scope="module")
def pictures(draw, tmp_path_factory):
    copy = shutil.copytree(ROOT, tmp_path_factory.mktemp("copy") / "ringside",
                           ignore=shutil.ignore_patterns("build", "build-*", ".*"))
    return draw([run_cases(copy / "tests/pictures")])


@pytest.fixture(scope="module")
def configs(draw):
    return draw([["render", "--config", config, "--set", "render.frustum_cull=false",
                  "--set", "display.size=128x72", "--until", "30", "--sheet", "2x2", "-o", "o.png"]
                 for config in sorted(ROOT.glob("config/**/*.ini"))])


@pytest.fixture(scope="module")
def variants(draw, tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    steps = list(map(sweep.variant_requests, VARIANTS))
    return draw([run_cases(sweep.write_case(folder / str(first), steps[first:][:VARIANTS_A_RUN]))
                 for first in range(0, len(steps), VARIANTS_A_RUN)])


@pytest.fixture(scope="module")
def switches(draw, tmp_path_factory):
    build = cross_build("arm64", "ringside")
    reference = subprocess.check_output([build / "emulate", build / "ringside", "keys"], text=True)
    case = tmp_path_factory.mktemp("switches") / "case"
    return draw([run_cases(sweep.write_case(case, sweep.switch_steps(reference)))])


@pytest.fixture(scope="module")
def materials(draw, tmp_path_factory):
    folder = tmp_path_factory.mktemp("materials")
    chosen = material_sweep.many_variants() if EVERY_VARIANT else material_sweep.covering_variants()
    return draw([run_cases(material_sweep.write_case(folder / str(first), chosen[first::CORES]))
                 for first in range(CORES)])


@pytest.fixture(scope="module")
def instances(draw, tmp_path_factory):
    """Batches of shapes, and a part whose colour replaces those of its vertices."""
    scene = tmp_path_factory.mktemp("instances") / "scene.ini"
    scene.write_text("[display]\nsize = 16x16\n[figure a]\n[part a/head]\ncolor = #f80\n" + "".join(
        f"[node n{i}]\nshape = sphere\nposition = {2 * i} 0 0\nmetalness = {i % 2}\n"
        for i in range(32)))
    return draw([["render", "--config", scene, "-o", "o.png"]])


def seen(programs, *macros):
    return {tuple(program.defines[macro] for macro in macros) for program in programs}


def test_the_picture_tests_compile(pictures):
    assert pictures


def test_the_configs_compile(configs):
    assert configs


def test_each_count_of_lights_compiles_on_each_kind_of_mesh(variants):
    lit = [program for program in variants if program.defines["LIT"]]
    assert seen(lit, "DIRECTIONALS", "PUNCTUALS", "SHADOW") == {
        (suns, lamps, SHADOWS.index(shadow))
        for suns, lamps, shadow, _ in sweep.LIGHTINGS}
    assert len(seen(lit, "BONES", "INFLUENCES", "PBR", "FOG", "SHADOW")) == (
        len(sweep.MESHES) * len(sweep.FOGS) * len(SHADOWS))


def test_each_switch_compiles_under_the_most_lights(switches):
    assert len(seen(switches, "FOG")) == len(sweep.FOGS)
    assert sweep.MOST_LIGHTS in map(sum, seen(switches, "DIRECTIONALS", "PUNCTUALS"))


def test_four_weights_compile_in_the_shader_with_all_else(switches):
    assert (64, 4, 1, 1) in seen(switches, "BONES", "INFLUENCES", "EMITS", "TWO_SIDED")


def test_the_fullest_materials_compile_with_all_else(board, materials):
    """VC4 has diffuse sheen, and no clearcoat."""
    fullest = [program for program in materials if all(program.defines[macro] for macro in [
        "IRRADIANCE", "SOFT_SHADOW", "PLANES", "FOG", "CUTOUT", "NORMAL_MAP", "EMISSION_MAP"])
        and (program.defines["PUNCTUALS"], program.defines["FADED_SHADOWS"]) == (7, 2)]
    layers = int(board != "pi3")

    assert (1, 1, 1, 1 + layers, layers) in seen(
        fullest, "PBR", "SPECULAR", "TRANSMISSIVE", "SHEEN", "CLEARCOAT")
    assert {(1, 1, 0), (1, 1, 1)} <= seen(fullest, "MTOON", "UV_ANIMATION", "HULL")


def test_each_feature_is_in_some_program(board, pictures, variants, switches, materials, instances):
    programs = pictures + variants + switches + materials + instances
    macros = set(re.findall(r"^#undef ([A-Z]\w+)$", programs[0].vertex, re.MULTILINE))
    unused = {macro for macro in macros if not any(each.defines[macro] for each in programs)}
    assert len(macros) > 60 and unused == {
        macro for macro in macros if board == "pi3" and re.match(NOT_ON_VC4, macro)}


@needs_looks
@pytest.mark.parametrize("board", ["pi3", "pi4"] if EVERY_VARIANT else ["pi3"], indirect=True)
def test_real_models_compile(draw, tmp_path):
    """Each is under the default lights and the studio."""
    commands = []
    for look in sorted(LOOKS.glob("*.json")):
        scene = tmp_path / f"{look.stem}.ini"
        model = LOOKS / json.loads(look.read_text())["file"]
        scene.write_text(f"[display]\nsize = 16x16\n[node model]\nmodel = {model}\n")
        commands.append(["render", "--config", scene, "-o", "o.png"])
    assert {(1, 0), (0, 1)} <= seen(draw(commands), "PBR", "MTOON")


def with_markers(path):
    """The file with its own place written at its start and in each conditional branch."""
    lines = [f"@{path.name}:1@\n"]
    for number, line in enumerate(path.read_text().splitlines(keepends=True), 1):
        opens_branch = re.match(r"\s*#\s*(if|elif|else)", line)
        lines.append(f"{line}@{path.name}:{number}@\n" if opens_branch else line)
    return "".join(lines)


def markers(text):
    return set(re.findall(r"@(\S+)@", text))


def branches_left_out(programs, excused=None):
    """A branch that needs only the `excused` macros to be on counts as drawn."""
    files = {path.read_text(): with_markers(path) for path in ROOT.glob("shaders/**/*.*")}
    missing = markers("".join(files.values()))
    sources = {source for each in programs for source in (each.vertex, each.fragment)}
    if excused:
        sources |= {re.sub(f"#define ({excused}) 0", r"#define \1 1", each) for each in sources}
    while missing and sources:
        source = sources.pop()
        for text, marked in files.items():
            source = source.replace(text, marked)
        source = re.sub(r"#\s*(version|extension).*", "", source)
        missing -= markers(subprocess.check_output(["cpp", "-P", "-DGL_ES"], input=source,
                                                   text=True))
    return sorted(missing)


def test_no_branch_of_a_shader_is_left_out(board, pictures, configs, variants, switches,
                                           materials, instances):
    missing = branches_left_out(pictures + configs + variants + switches + materials + instances,
                                NOT_ON_VC4 if board == "pi3" else None)
    assert not missing, "nothing draws with these; add a case to tests/pictures that does"
    assert branches_left_out(pictures[:1])


def test_the_compiler_counts_the_default_scene(board, draw):
    """`pytest -s` shows the counts."""
    programs = draw([["render", "-o", "o.png"]], VC4_DEBUG="shaderdb", V3D_DEBUG="shaderdb")
    assert programs
    for program in programs:
        counts = [note for note in program.notes if " inst," in note]
        print(f"\n{board} {program}", *counts, sep="\n  ")
    assert any(" inst," in note for program in programs for note in program.notes)


def test_a_skinned_vertex_counts_under_half_of_the_usual_shader_on_vc4(tmp_path):
    """Four weights from an array of mat4 take 6,325 cycles."""
    sweep.write_model(tmp_path / "model.glb")
    (tmp_path / "scene.ini").write_text("[figure model]\nmodel = model.glb\n")
    run = Run("pi3", tmp_path, "render", "--config", "scene.ini", "--set", "display.size=16x16",
              "-o", "o.png", VC4_DEBUG="shaderdb")
    cycles = [int(count) for program in run.drawn_programs() if program.defines["LIT"]
              for count in re.findall(r"VERTEX.* (\d+) estimated", "\n".join(program.notes))]
    print("\nvc4 cycles for a lit, morphed vertex with four weights:", *cycles)
    assert not run.faults and 0 < max(cycles) <= 6325 / 2
