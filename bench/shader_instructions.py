"""Counts the instructions of three.js's and Ringside's fragment shaders for one glTF model.

Both light the model by one environment alone, with Khronos PBR Neutral tone mapping. three.js
draws it in a headless Chromium, and peers/three.html reads each program's source and texture
formats from the WebGL context. peers/replay.c then draws with those on Mesa's v3d driver, under
the probe of tests/pi, where Ringside draws the same scene. Only what the compiler reports at a
draw is counted, because its report at link time is for a guessed state.

The ratio is of the two longest shaders. The first run installs three.js from npm and makes the
arm64 build. Each program's source stays in build-arm64/bench/shaders.
"""

import argparse
import importlib
import json
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import browser

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 600  # seconds

# The probe's modules have no annotations, so they are kept from the type checker.
sys.path.append(str(ROOT / "tests/pi"))
arm = importlib.import_module("arm")
events = importlib.import_module("events")


class Count(NamedTuple):
    instructions: int
    threads: int
    program: str


def three_programs(model: Path, environment: Path, three: Path) -> Any:
    site = {"three.html": ROOT / "bench/peers/three.html", "three": three, "model": model.parent,
            "environment.hdr": environment}
    with (browser.serve(site) as server,
          tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile):
        command = browser.chromium(
            f"{server.url}/three.html?model=model/{quote(quote(model.name))}", Path(profile),
            "--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as page:
            try:
                answer = json.loads(server.posts.get(timeout=PATIENCE))
            except queue.Empty:
                sys.exit(f"Chromium gave no answer in {PATIENCE} seconds")
            finally:
                os.killpg(page.pid, signal.SIGKILL)
    if "error" in answer:
        sys.exit(f"three.js failed: {answer['error']}")
    return answer["programs"]


def draw(board: str, folder: Path, *command: object) -> list[Any]:
    """Runs an arm64 program under the probe, and returns the GL programs that it drew with."""
    *emulator, _ringside = arm.probe_command(board)
    result = subprocess.run([*emulator, *map(str, command)], cwd=folder, capture_output=True,
                            text=True, env={**os.environ, "V3D_DEBUG": "shaderdb"})
    seen = events.Events(folder)
    for line in result.stderr.splitlines():
        seen.read(line)
    if result.returncode or seen.faults:
        sys.exit("\n".join([f"{command[0]} failed on {board}:", *seen.faults]))
    return list(seen.drawn_programs())


def count(program: Any, name: str) -> Count:
    """A program is compiled again for each new state, and the last is that of the scene's draw."""
    reports = re.findall(r"FRAGMENT shader: (\d+) inst, (\d+) threads", "\n".join(program.notes))
    if not reports:
        sys.exit(f"the compiler reported nothing at the draw with {name}")
    instructions, threads = reports[-1]
    return Count(int(instructions), int(threads), name)


def count_three(board: str, folder: Path, program: Any) -> Count:
    folder.mkdir(parents=True)
    for stage in "vertex", "fragment":
        (folder / stage).write_text(program[stage])
    replay = arm.cross_build("arm64", "bench/replay") / "bench/replay"
    samplers = [word for sampler in program["samplers"] for word in sampler]
    [drawn] = draw(board, folder, replay, "vertex", "fragment", *samplers)
    return count(drawn, program["name"])


def count_ringside(board: str, folder: Path, model: Path, environment: Path) -> list[Count]:
    folder.mkdir(parents=True)
    (folder / "scene.ini").write_text(
        "[display]\nsize = 64x64\n"
        f"[render]\nenvironment = {environment}\ntone_mapping = neutral\nshading = full\n"
        "shadows = off\nantialias = on\n"
        "[light sun]\nintensity = 0\n"
        f"[node model]\nmodel = {model}\nup = y\n")
    programs = draw(board, folder, arm.probe_build() / "ringside", "render",
                    "--config", "scene.ini", "-o", "scene.png")
    return [count(program, str(program)) for program in programs]


def print_counts(renderer: str, counts: list[Count]) -> None:
    for each in sorted(counts, reverse=True):
        print(f"| {renderer} | {each.instructions} | {each.threads} | {each.program} |", flush=True)


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/shader-instructions", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=existing_file, help="a .gltf or .glb file, uncompressed")
    parser.add_argument("environment", type=existing_file, help="an equirectangular .hdr file")
    parser.add_argument("--board", choices=["pi4", "pi5"], default="pi4")
    options = parser.parse_args()

    work = arm.probe_build() / "bench"
    shaders = work / "shaders"
    shutil.rmtree(shaders, ignore_errors=True)
    programs = three_programs(options.model, options.environment, browser.install_three(work))
    theirs = [count_three(options.board, shaders / f"three-{index}", program)
              for index, program in enumerate(programs)]
    print("| Renderer | Instructions | Threads | Program |\n|---|---|---|---|")
    print_counts(f"three.js {browser.THREE_VERSION}", theirs)
    ours = count_ringside(options.board, shaders / "ringside", options.model, options.environment)
    print_counts("Ringside", ours)
    print(f"\nOn {arm.BOARDS[options.board].renderer}, Ringside takes "
          f"{max(ours).instructions / max(theirs).instructions:.3f} of three.js's instructions.")


if __name__ == "__main__":
    main()
