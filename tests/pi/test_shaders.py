"""The shaders on Mesa's compilers for the Pi: vc4 (Pi 3 and Zero 2) and v3d (Pi 4 and 5)."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import sweep
from arm import BOARDS, ROOT, Run, cross_build

CORES = len(os.sched_getaffinity(0))
EVERY_VARIANT = os.environ.get("RINGSIDE_EVERY_VARIANT") == "1"
VARIANTS = sweep.every_variant() if EVERY_VARIANT else sweep.covering_variants()
VARIANTS_A_RUN = 128
SHADOWS = [None, "sun", "lamp"]  # as the shaders number them


@pytest.fixture(scope="module", params=BOARDS)
def board(request):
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
        for suns, lamps, shadow in sweep.LIGHTINGS}
    assert len(seen(lit, "BONES", "INFLUENCES", "GLOSSY", "FOG", "SHADOW")) == (
        len(sweep.MESHES) * len(sweep.FOGS) * len(SHADOWS))


def test_each_switch_compiles_under_the_most_lights(switches):
    assert len(seen(switches, "FOG")) == len(sweep.FOGS)
    assert sweep.MOST_LIGHTS in map(sum, seen(switches, "DIRECTIONALS", "PUNCTUALS"))


def test_four_weights_compile_in_the_shader_with_all_else(switches):
    assert (64, 4, 1, 1) in seen(switches, "BONES", "INFLUENCES", "EMISSION_TEXTURE", "TWO_SIDED")


def with_markers(path):
    """The file with its own place written at its start and in each conditional branch."""
    lines = [f"@{path.name}:1@\n"]
    for number, line in enumerate(path.read_text().splitlines(keepends=True), 1):
        opens_branch = re.match(r"\s*#\s*(if|elif|else)", line)
        lines.append(f"{line}@{path.name}:{number}@\n" if opens_branch else line)
    return "".join(lines)


def markers(text):
    return set(re.findall(r"@(\S+)@", text))


def branches_left_out(programs):
    files = {path.read_text(): with_markers(path) for path in ROOT.glob("shaders/**/*.*")}
    missing = markers("".join(files.values()))
    sources = {source for each in programs for source in (each.vertex, each.fragment)}
    while missing and sources:
        source = sources.pop()
        for text, marked in files.items():
            source = source.replace(text, marked)
        source = re.sub(r"#\s*(version|extension).*", "", source)
        missing -= markers(subprocess.check_output(["cpp", "-P", "-DGL_ES"], input=source,
                                                   text=True))
    return sorted(missing)


def test_no_branch_of_a_shader_is_left_out(pictures, configs, variants, switches):
    missing = branches_left_out(pictures + configs + variants + switches)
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
