"""The row that times importing a model."""

import shutil
import time
from functools import partial
from pathlib import Path

import models
import table
from timing import BUILD, NO_RASTER, WORK, Daemon, race, run, write

CACHE = WORK / "model-cache"
OWN_CACHE = {"XDG_CACHE_HOME": str(CACHE)}


def config_showing(model: Path) -> Path:
    return write("import.ini", f"[figure one]\nmodel = {model}\n")


def time_import(model: Path, cached: bool) -> float:
    """The CPU seconds of the whole import, with the detail levels."""
    if not cached:
        shutil.rmtree(CACHE, ignore_errors=True)
    return run(BUILD / "ringside", "check", "--config", config_showing(model), env=OWN_CACHE)


def time_first_picture(model: Path, similar: Path) -> float:
    """Seconds by the clock. The daemon already shows a similar model, so it has the shaders."""
    shutil.rmtree(CACHE, ignore_errors=True)
    with Daemon(config_showing(similar), "display.refresh=0",
                env={**NO_RASTER, **OWN_CACHE}) as daemon:
        daemon.wait_for_frames(1)
        daemon.settle()
        frames, start = daemon.ask("status")["frames"], time.monotonic()
        daemon.ask("set", section="figure one", values={"model": model.name})
        daemon.wait_for_frames(frames + 1)
        return time.monotonic() - start


def time_assimp(model: Path) -> float:
    """Seconds by the clock."""
    start = time.monotonic()
    run(BUILD / "bench/assimp", model)
    return time.monotonic() - start


def import_row() -> None:
    table.begin("Importing a model", *table.RACE_COLUMNS)
    for name, make in [("rigid.glb", models.rigid_glb), ("skinned.glb", models.skinned_glb),
                       ("plain.obj", models.obj)]:
        similar = write(f"similar-{name}", make(2))
        for detail in (1, 6):
            model = write(name, make(detail))
            shown, their_wait, cold, cached, their_cpu = race(
                partial(time_first_picture, model, similar), partial(time_assimp, model),
                partial(time_import, model, False), partial(time_import, model, True),
                partial(run, BUILD / "bench/assimp", model))
            table.versus(f"{name}, {2800 * detail ** 2:,} triangles, to the first picture, by the "
                         "clock", shown, "assimp alone", their_wait, 1)
            table.versus("the whole import's CPU", cold, "assimp alone", their_cpu)
            table.versus("the same, cached", cached, "assimp alone", their_cpu)
