"""The jobs, traffic and memory of the daemon's frames on each Pi, at 1080p."""

import itertools
import math

import pytest

import sweep
from arm import BOARDS, ROOT
from board import MIB, Pi

SCENES = sorted([*ROOT.glob("config/**/*.ini"), *ROOT.glob("tests/pictures/**/scene.ini")])

# With these the governor has nothing to give up.
PINNED = ["display.size=1920x1080", "display.refresh=60", "render.shading=full",
          "render.shadows=on"]
PICTURE = 4 * 1920 * 1080
SHADOW_MAP = 4 * MIB
SUNS_MAP = {"pi3": 4 * MIB, "pi4": 2 * MIB, "pi5": 2 * MIB}  # VC4 has no 16-bit depths.
MSAA_TILES = (1920 // 32) * math.ceil(1080 / 32)
PLAIN_TILES = (1920 // 64) * math.ceil(1080 / 64)


@pytest.fixture(scope="module", params=BOARDS)
def board(request):
    return request.param


@pytest.fixture(scope="module")
def pi(board):
    """Showing a scene undoes what the last test set."""
    with Pi(board, "triangle", *PINNED, "render.antialias=on") as daemon:
        yield daemon


def shadow_jobs(frame):
    return [job for job in frame.jobs if (job.width, job.height) == (1024, 1024)]


def is_a_copy(program):
    """It draws each exposure and then their mean, and ends every frame with an empty draw."""
    return set(program.defines) == {"COLOR_MAP", "TEXTURE_UNITS", "PLAIN_TEXTURE"}


# Casters with an opacity below 1 take further maps.
SHADOW_MAPS = {"transparency": 2, "fades": 3}


def write_scene(folder, text):
    (folder / "scene.ini").write_text(text)
    return folder / "scene.ini"


def boxes(count):
    return "".join(f"[node box{index}]\nshape = box\nsize = 0.1\nposition = {index / 5} 0 0\n"
                   for index in range(count))


@pytest.mark.parametrize("scene", SCENES, ids=lambda path: str(path.relative_to(ROOT)))
def test_each_scene_takes_the_fewest_jobs(pi, board, scene):
    """An exposure is drawn, copied and blended. VC4 resolves MSAA in a job of its own."""
    pi.show(scene)
    frame = pi.steady_frame()
    shadows, exposures = len(shadow_jobs(frame)), sum(map(is_a_copy, frame.programs)) - 2

    assert shadows <= SHADOW_MAPS.get(scene.parent.name, SHADOW_MAPS.get(scene.stem, 1))
    assert (frame.samples > 1) == (exposures < 4)
    assert len(frame.jobs) - shadows == (3 * exposures + 1 if exposures > 0 else
                                         1 + (board == "pi3" and frame.samples > 1))


def test_without_msaa_a_frame_stores_its_picture_and_its_shadow_map_once(pi):
    pi.show("boxing")
    pi.set("render", antialias="off")
    assert pi.steady_frame().jobs == [(1024, 1024, 256, 0, SHADOW_MAP),
                                      (1920, 1080, PLAIN_TILES, 0, PICTURE)]


def test_with_msaa_a_frame_stores_no_depth(pi, board):
    """Mesa stores the samples whatever is discarded, and VC4 loads them again to resolve them."""
    pi.show("boxing")
    samples = MSAA_TILES * 32 * 32 * 4 * 4
    assert pi.steady_frame().jobs[1:] == (
        [(1920, 1080, MSAA_TILES, 0, samples), (1920, 1080, MSAA_TILES, samples, PICTURE)]
        if board == "pi3" else [(1920, 1080, MSAA_TILES, 0, 4 * PICTURE + PICTURE)])


def partial_frame(pi, change):
    """Returns a frame after every back buffer has caught up with the last whole one."""
    pi.set("render", partial_redraw=True)
    pi.steady_frame()
    for turn in range(1, 6):
        drawn = len(pi.events.frames)
        change(turn)
        pi.wait_until(lambda: len(pi.events.frames) > drawn)
    assert not pi.take_faults()
    return pi.events.frames[-1]


def test_a_changing_overlay_moves_only_its_own_tiles(pi):
    """The overlay is 198 by 66 pixels. No depth is loaded or stored, and no shadow is drawn."""
    pi.show("boxing")
    pi.set("render", antialias="off")
    frame = partial_frame(pi, lambda turn: pi.set("overlay red", text=turn))
    [(*_, tiles, loaded, stored)] = frame.jobs
    assert tiles <= 5 * 3
    assert loaded == stored <= tiles * 4 * 64 * 64


def test_moving_boxers_redraw_a_part_of_the_picture_and_of_the_shadow_map(pi):
    def advance(turn):
        pi.pose({"red": {"position": [-0.7 + turn / 100, 0, 0]},
                 "blue": {"position": [0.7 - turn / 100, 0, 0]}})

    pi.show("boxing")
    pi.set("render", antialias="off")
    shadow, picture = partial_frame(pi, advance).jobs
    assert shadow.tiles <= 256 / 8
    assert picture.tiles <= 0.6 * PLAIN_TILES
    pi.set("render", antialias="on")
    assert partial_frame(pi, advance).jobs[1].loaded == 0  # Loading the samples would cost more.
    pi.pose({"red": {}, "blue": {}}, reset=True)


@pytest.mark.parametrize("settings, maps", [({"samples": 1}, 1), ({"samples": 4}, 1),
                                            ({"samples": 4, "motion_blur": 0.1}, 4)])
def test_eight_casters_take_one_job_for_each_moment(pi, board, tmp_path, settings, maps):
    pi.show(write_scene(tmp_path, boxes(8) + "spin = 0 90 0\n"))
    pi.set("render", **settings)
    pi.ask("clock", speed=1)
    assert shadow_jobs(pi.steady_frame()) == [(1024, 1024, 256, 0, SUNS_MAP[board])] * maps


@pytest.mark.parametrize("settings, exposures", [({"samples": 4}, 4), ({"motion_blur": 0.1}, 8)])
def test_exposures_take_the_place_of_msaa(pi, settings, exposures):
    """Each is stored, copied, and blended into the mean, which is loaded and stored."""
    pi.show("triangle")
    pi.set("render", **settings)
    frame = pi.steady_frame()
    assert frame.samples <= 1
    assert frame.moved <= (5 * exposures + 1) * PICTURE


@pytest.mark.parametrize("suns", [0, 2, 7])
def test_eight_lights_with_a_lamps_shadow_are_drawn(pi, tmp_path, suns):
    kinds = ["spot"] + ["directional"] * suns + ["point"] * (7 - suns)
    pi.show(write_scene(tmp_path, "[figure a]\n" + "".join(
        f"[light l{index}]\ntype = {kind}\nposition = {index} 4 2\nlook_at = 0 0 0\n"
        for index, kind in enumerate(kinds))))
    assert any((has["DIRECTIONALS"], has["PUNCTUALS"], has["SHADOW"]) == (suns, 8 - suns, 2)
               for has in (program.defines for program in pi.steady_frame().programs))


@pytest.mark.parametrize("key, costly, cheap, least", [
    ("shadows", "on", "off", SHADOW_MAP), ("samples", 4, 1, 2 * PICTURE),
    ("antialias", "on", "off", 6 * PICTURE)])
def test_turning_a_feature_off_gives_its_memory_back(key, costly, cheap, least):
    """Only on VC4 can the probe tell what Mesa merely keeps in its cache."""
    with Pi("pi3", "chain", *PINNED, "render.antialias=off") as pi:
        pi.set("render", **{key: costly})
        before = pi.steady_frame().memory
        pi.set("render", **{key: cheap})
        assert before - pi.steady_frame().memory >= 0.95 * least


def test_a_hidden_figures_stream_is_freed_by_the_next_frame(tmp_path):
    """VC4 skins the boxer's 7,295 vertices on the CPU, into six floats each."""
    scene = write_scene(tmp_path, "[figure a]\n")
    with Pi("pi3", scene, *PINNED, "render.antialias=off", "render.shadows=off") as pi:
        before, drawn = pi.steady_frame().memory, len(pi.events.frames)
        pi.set("figure a", visible=False)
        pi.frame()
        first = next(frame for frame in pi.events.frames[drawn:]
                     if all(map(is_a_copy, frame.programs)))
        assert before - first.memory >= 7295 * 6 * 4


@pytest.mark.parametrize("section, values", [
    ("render", {"shadows": "on"}), ("render", {"samples": 4}), ("figure a", {})], ids=str)
def test_an_allocation_past_the_cap_fails_the_frame_and_no_more(section, values):
    with Pi("pi3", "chain", *PINNED, "render.antialias=off", "render.shadows=off") as pi:
        pi.cap(pi.steady_frame().memory / MIB + 0.2)
        pi.set(section, **values)
        pi.wait_until(lambda: any("GPU memory" in line for line in pi.events.log))
        assert pi.events.denials

        pi.cap(None)
        pi.ask("status")
        pi.take_faults()
        assert pi.steady_frame().jobs


def test_built_in_programs_are_pruned_but_those_in_use_are_not(tmp_path):
    def show(lighting, fog):
        for request in sweep.light_requests(lighting):
            pi.ask(**request)
        pi.set("fog", mode=fog)
        return pi.frame().programs[-2]

    looks = [(lighting, fog) for lighting in sweep.LIGHTINGS if not lighting.shadow
             for fog in sweep.FOGS[:2]]
    with Pi("pi4", write_scene(tmp_path, boxes(1)), *PINNED, "render.antialias=off") as pi:
        usual = [show(*look) for look in looks[:3]]
        for look, turn in zip(looks[3:], itertools.cycle(range(3))):
            show(*look)
            assert show(*looks[turn]) is usual[turn]
        assert pi.ask("status")["memory"]["programs"] <= 64 < len(pi.events.programs)
