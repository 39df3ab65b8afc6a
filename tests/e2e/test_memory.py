"""Memory follows what is shown: a content is loaded once, caches let go, and the budget holds."""

import contextlib
import io
import json
import os
import signal
import struct

import numpy as np
import pytest
from PIL import Image

from gltf_writer import Gltf, unlit
from harness import BUILD, Daemon, environment, render, run, wait_until
from pixel_scene import BLUE, GREEN, ORTHO, RED, assert_picture, card, painted, section
from random_requests import SWING
from rigs import Export
from supervisor import Supervisor

MIB = 1 << 20
FLAT = {"scale": 1, "up": "y"}
COUNTS = ["textures", "meshes", "models"]


def png(color, side=2, padding=0):
    """A picture of one colour. Bytes after its end make the file large at no cost to decode."""
    file = io.BytesIO()
    Image.new("RGB", (side, side), color).save(file, "PNG")
    return file.getvalue() + bytes(padding)


def banner(folder, color, triangles=2, texture_side=2, textures=1):
    """A model that fills the left half of the easel, with a morph that does not change that."""
    file, quads = Gltf(), []
    for index in range(textures):
        rows = np.full((texture_side, texture_side, 3), color)
        rows[0, 0, 0] ^= index  # The textures then differ, but not visibly.
        material = file.add("materials", **unlit(texture={"index": file.texture(rows)}))
        quads.append(file.quad(0, -64, 48, 64, material=material,
                               targets=[{"POSITION": [(0, 0, 1)] * 4}]))
    file.node("cloth", mesh=file.mesh(*quads, weights=[1]))
    if triangles > 2:
        corners = np.random.default_rng(sum(color)).random((3 * triangles, 3)) + (-9, 0, 0)
        file.node("ballast", mesh=file.mesh(file.primitive(corners)))
    return file.save(folder / "banner.glb").read_bytes()


def send(client, title, key, name, data, **values):
    client.ask("set", section=title, values={key: name, **values}, payload=data)


def memory(client):
    """What `status` says once a frame has been drawn."""
    client.picture()
    return client.ask("status")["memory"]


def counts(client):
    return [count for name, count in memory(client).items() if name in COUNTS]


# Caches

class Census:
    """The GL objects that a daemon has, as tests/gl_census.c counts them."""

    def __init__(self, folder):
        self.file = folder / "census"
        self.variables = {"GL_CENSUS": self.file, "LD_PRELOAD": " ".join(filter(None, [
            environment().get("LD_PRELOAD"), str(BUILD / "tests/libgl_census.so")]))}

    def read(self):
        return dict(zip(["textures", "buffers", "framebuffers", "programs"],
                        struct.unpack("4i", self.file.read_bytes())))


def fill(daemon, folder, number):
    """Adds one new thing to each cache, and draws them all."""
    color = (number, 200, 0)
    daemon.set("overlay caption", text=f"Round {number}")
    send(daemon, "node card", "texture", "card.png", png(color), shape="quad")
    daemon.set("node wire", shape="curve", points=[[0, 0, 0], [number, 1, 0], [2, 0, 0], [3, 1, 0]],
               trail=0.1)
    send(daemon, "figure banner", "model", "banner.glb", banner(folder, color), **FLAT)
    send(daemon, "figure mapped", "model", f"{number}.bvh", Export("mixamo").text().encode(),
         humanoid="left_wrist=mixamorig:LeftHand")
    daemon.ask("play", figure="mapped", clip=f"clip{number}.bvh",
               payload=Export("rigify").text().encode())
    daemon.ask("dump")  # The history takes a snapshot now.
    daemon.picture()


def empty(daemon):
    for title in "overlay caption", "node card", "node wire", "figure banner", "figure mapped":
        daemon.ask("remove", section=title)
    # Text and morphed vertices are kept for one picture more, in case they are wanted again.
    for opacity in 0.5, 1:
        daemon.set("overlay kept", opacity=opacity)
        daemon.picture()


def test_no_cache_keeps_what_has_left_the_scene(start, tmp_path):
    census = Census(tmp_path)
    daemon = start(ORTHO + section("overlay kept", text="Kept"), "display.refresh=0",
                   env=census.variables)

    def left_behind(number):
        fill(daemon, tmp_path, number)
        full = counts(daemon), census.read()
        empty(daemon)
        assert all(np.greater(full[0], counts(daemon)))
        assert all(full[1][kind] > census.read()[kind] for kind in ("textures", "buffers"))
        return counts(daemon), census.read(), daemon.ask("status")["nodes"]

    first = left_behind(0)
    # The caption is the only texture, its quad and the renderer's the only meshes, and no model.
    assert first[0] == [1, 2, 0] and (first[1]["textures"], first[1]["buffers"]) == (1, 4)
    for number in 1, 2, 3:
        assert left_behind(number) == first


def test_shader_programs_are_pruned(start, tmp_path):
    census = Census(tmp_path)
    daemon = start(ORTHO, "display.refresh=1", env=census.variables)
    for number in range(80):
        send(daemon, "node hidden", "shader", "s.glsl", visible=False, shape="quad",
             data=b"void fragment(inout vec4 c, vec2 uv) { c.r = 0.%d; }" % number)
    assert 0 < memory(daemon)["programs"] == census.read()["programs"] <= 64


def test_the_history_lets_go_of_files(start):
    """It holds 32 snapshots."""
    daemon = start(ORTHO, "display.refresh=1")
    send(daemon, "node a", "texture", "a.png", png(RED, padding=MIB), visible=False)
    daemon.ask("remove", section="node a")
    wait_until(lambda: daemon.spooled_files() == 1)
    for step in range(33):
        daemon.pose({"camera": {"deg": [0, 0, step]}})
        daemon.ask("dump")
    wait_until(lambda: daemon.spooled_files() == 0)


def test_hidden_pictures_leave_the_gpu_and_come_back(start, tmp_path):
    colors = [(40 * index, 0, 255) for index in range(6)]
    for index, color in enumerate(colors):
        (tmp_path / f"{index}.png").write_bytes(png(color, 2048))
    daemon = start(ORTHO + "".join(
        card(f"s{index}", 0, 0, 96, 64, texture=f"{index}.png", visible=False, filter="linear")
        for index in range(6)), "display.refresh=0")
    assert memory(daemon)["used"] < 1

    for index in 0, 1, 2, 3, 4, 5, 0:
        daemon.set(f"node s{index}", visible=True)
        assert_picture(daemon.picture(), painted(background=colors[index]))
        assert 16 <= memory(daemon)["used"] < 16 + 48 + 1
        daemon.set(f"node s{index}", visible=False)


# One copy

def test_a_content_is_loaded_once_however_it_arrives(start, tmp_path):
    model = banner(tmp_path, RED, triangles=2000)
    (tmp_path / "red.png").write_bytes(png(RED, 256))
    daemon = start(ORTHO + section("figure a", model="banner.glb", **FLAT)
                   + card("c", 48, 0, 48, 64, texture="red.png"))
    before = memory(daemon)

    daemon.set("figure b", model="banner.glb", **FLAT)
    send(daemon, "figure c2", "model", "copy.glb", model, **FLAT)
    daemon.ctl("set", "figure", "d", f"model={tmp_path}/banner.glb", "scale=1", "up=y")
    send(daemon, "node c", "texture", "other.png", png(RED, 256))
    daemon.ask("reload")
    send(daemon, "node c", "texture", "other.png", png(RED, 256))
    daemon.ctl("dump", tmp_path / "dump.jsonl")
    daemon.ctl("replay", "-", stdin=first_request(tmp_path / "dump.jsonl"))

    after = memory(daemon)
    assert [after[name] for name in COUNTS] == [before[name] for name in COUNTS]
    assert after["used"] < before["used"] + 0.05
    assert_picture(daemon.picture(), painted(background=RED))


def first_request(recording):
    return recording.read_bytes().split(b'{"at":', 2)[1].join([b'{"at":', b""])


def test_files_that_differ_only_in_what_they_refer_to_or_in_name_stay_apart(start, tmp_path):
    for name, color in ("red", RED), ("green", GREEN):
        file = Gltf(images=[{"uri": "map.png"}], textures=[{"source": 0}])
        material = file.add("materials", **unlit(texture={"index": 0}))
        file.node(mesh=file.mesh(file.quad(0, -64, 48, 64, material=material)))
        (tmp_path / name).mkdir()
        file.save(tmp_path / name / "card.gltf")
        (tmp_path / name / "map.png").write_bytes(png(color))
    daemon = start(ORTHO + section("figure a", model="red/card.gltf", **FLAT)
                   + section("figure b", model="green/card.gltf", position=(48, 0, 0), **FLAT))
    assert_picture(daemon.picture(), painted((0, 0, 48, 64, RED), background=GREEN))

    for name in "walk", "run":
        send(daemon, f"figure {name}", "model", f"{name}.bvh", SWING)
        assert daemon.ask("list", figure=name)["clips"] == [name]


# The budget

def test_the_budget_is_a_third_of_the_machine(start):
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / MIB
    assert machine / 3 - 16 < memory(start(""))["budget"] <= machine / 3


def stripes(side):
    """Columns of one pixel that are black and white in turn, so that any halving gives grey."""
    file = io.BytesIO()
    Image.fromarray(np.tile(np.uint8([0, 255]), (side, side // 2))).save(file, "PNG")
    return file.getvalue()


def is_sharp(daemon):
    """Node `c` shows 96 of its texture's columns, one to a pixel."""
    row = daemon.picture()[0, :, 0]
    assert set(row) in ({0, 255}, {127}, {128})
    return set(row) == {0, 255}


STRIPED = ORTHO + card("c", 0, 0, 1024, 1024, texture="stripes.png", filter="nearest")


def test_textures_shrink_to_fit_and_grow_again(start, tmp_path):
    (tmp_path / "stripes.png").write_bytes(stripes(1024))
    daemon = start(STRIPED + section("assets", memory=6))
    assert is_sharp(daemon) and memory(daemon)["used"] == pytest.approx(4, abs=0.01)
    assert "scaled down" not in daemon.log()

    send(daemon, "overlay o", "image", "o.png", png(BLUE, 900), position=[0, 32], size=[900, 900])
    assert not is_sharp(daemon) and tuple(daemon.picture()[40, 0]) == BLUE
    assert memory(daemon)["used"] == pytest.approx(1 + 900 * 900 * 4 / MIB, abs=0.02)
    assert memory(daemon)["budget"] == 6
    assert daemon.log().count("need 7.1 MiB of memory and have 6.0, so 1 of them is scaled") == 1

    daemon.set("overlay o", visible=False)
    assert is_sharp(daemon) and memory(daemon)["used"] <= 6


@pytest.mark.parametrize("side, sharp", [(1024, True), (512, False)])
def test_max_texture_limits_what_the_config_and_clients_load(start, tmp_path, side, sharp):
    (tmp_path / "stripes.png").write_bytes(stripes(1024))
    daemon = start(STRIPED)
    daemon.ask("remove", section="node c")
    send(daemon, "node c", "texture", "sent.png", stripes(1024), shape="quad", size=1024,
         lit=False, position=[512, -512, 0], filter="nearest")
    daemon.rewrite(ORTHO + section("assets", max_texture=side))
    assert is_sharp(daemon) == sharp
    daemon.rewrite(STRIPED + section("assets", max_texture=side))
    assert is_sharp(daemon) == sharp
    assert memory(daemon)["used"] == pytest.approx(side * side * 4 / MIB, abs=0.02)


def test_a_texture_past_the_gpus_limit_is_scaled_down_to_it(start, tmp_path):
    (tmp_path / "stripes.png").write_bytes(stripes(4096))
    scene = STRIPED.replace("1024", "4096").replace("512.0", "2048") + "[assets]\nmax_texture=4096"
    assert is_sharp(start(scene, strict=False)) and not is_sharp(start(scene, strict=True))


def test_the_importer_keeps_a_models_textures_within_the_budget(start, tmp_path):
    daemon = start(ORTHO + section("assets", memory=2))
    send(daemon, "figure f", "model", "f.glb", banner(tmp_path, RED, texture_side=512, textures=4),
         **FLAT)
    assert_picture(daemon.picture()[1:, 1:], painted((0, 0, 48, 64, RED))[1:, 1:], 1)
    assert "f.glb: its textures are scaled down to fit" in daemon.log()
    assert memory(daemon)["used"] == pytest.approx(4 / 3, abs=0.02)


def test_what_cannot_fit_is_refused_and_a_swap_needs_no_room_for_both(start, tmp_path):
    """A vertex takes 64 bytes and an index 2, on the CPU and again on the GPU."""
    red, green = (banner(tmp_path, color, triangles=8000) for color in (RED, (0, 254, 0)))
    daemon = start(ORTHO + section("assets", memory=4), "render.partial_redraw=false")
    send(daemon, "figure a", "model", "red.glb", red, **FLAT)
    before = memory(daemon)
    assert before["used"] == pytest.approx(8000 * 3 * 66 * 2 / MIB, rel=0.2)

    error = daemon.refusal("set", section="figure b", values={"model": "green.glb"}, payload=green)
    assert error["code"] == "limit" and "green.glb" in error["message"]
    assert "budget of 4 MiB" in error["message"] and "[assets] memory" in error["message"]
    assert memory(daemon) == before

    send(daemon, "figure a", "model", "green.glb", green)
    assert_picture(daemon.picture(), painted((0, 0, 48, 64, (0, 254, 0))))
    send(daemon, "figure b", "model", "green.glb", green)
    assert daemon.refusal("set", section="figure a", values={"model": "red.glb"},
                          payload=red)["code"] == "limit"


@pytest.fixture
def heavy(tmp_path):
    """Two models in the config's folder, of which a budget of 4 MiB holds one."""
    for name, color in ("red", RED), ("green", (0, 254, 0)):
        (tmp_path / f"{name}.glb").write_bytes(banner(tmp_path, color, triangles=8000))
    return ORTHO + section("assets", memory=4)


def test_the_configs_model_is_let_go_when_swapped_and_comes_back_with_a_state(start, heavy):
    daemon = start(heavy + section("figure a", model="red.glb", **FLAT))
    untouched = json.loads(daemon.ask("dump")["payload"].splitlines()[0])
    daemon.set("figure a", model="green.glb")
    assert memory(daemon)["models"] == 1

    daemon.ask(**untouched)
    assert_picture(daemon.picture(), painted((0, 0, 48, 64, RED)))
    daemon.ask("remove", section="figure a")
    assert (memory(daemon)["models"], memory(daemon)["used"]) == (0, 0)


def test_what_a_client_keeps_counts_at_a_reload_and_in_a_state(start, heavy):
    daemon = start(heavy + section("figure a", model="red.glb"))
    daemon.set("figure twin", model="red.glb")
    state = daemon.ask("dump")["payload"]
    daemon.config.write_text(heavy + section("figure a", model="green.glb"))
    assert daemon.refusal("reload")["code"] == "limit"

    daemon.ask("remove", section="figure twin")
    daemon.ask("reload")
    assert b"budget of 4 MiB" in daemon.ctl("replay", "-", stdin=state, status=1).stderr
    assert memory(daemon)["used"] < 3.5


def test_a_clip_may_replace_another_and_the_history_takes_none_of_the_budget(start):
    daemon = start("[assets]\nmemory = 1\n[figure f]\nmodel = boxer", "display.refresh=1")
    send(daemon, "figure f", "model", "swing.bvh", SWING)
    for number in range(20):
        send(daemon, "node n", "texture", "n.png", png((number, 0, 0), padding=60_000))
    for frames in 20_000, 20_001:
        daemon.ask("play", figure="f", payload=SWING + b"0 0 0 0 0 0\n" * frames)
    assert 20_000 * 2 * 16 / MIB < memory(daemon)["used"] < 7 / 8


def test_without_a_disk_pixels_count_against_the_budget(start):
    daemon = start("[assets]\nmemory = 3", env={"TMPDIR": "/nonexistent"})
    for name, color in ("a", RED), ("b", GREEN):
        send(daemon, f"node {name}", "texture", "t.png", png(color, 512))
    assert memory(daemon)["used"] == pytest.approx(2, abs=0.01)
    error = daemon.refusal("set", section="node c", values={"texture": "t.png"},
                           payload=png(BLUE, 512))
    assert error["code"] == "limit" and "no disk" in error["message"]
    assert daemon.log().count("/nonexistent is not a disk") == 1


def test_a_reload_is_judged_by_the_scene_that_it_gives(start, heavy):
    red, green = (section(f"figure {name}", model=f"{name}.glb") for name in ("red", "green"))
    daemon = start(heavy + red)
    daemon.rewrite(heavy + green)

    for figures, budget in (red + green, 4), (green + red, 4), (green, 2):
        daemon.config.write_text(section("assets", memory=budget) + figures)
        assert daemon.refusal("reload")["code"] == "limit"
    assert "green" in daemon.positions() and memory(daemon)["budget"] == 4


def test_a_long_capture_and_many_curves_are_refused_too(start):
    daemon = start("[assets]\nmemory = 1\n[figure f]\nvisible = false", "display.refresh=1")
    error = daemon.refusal("play", figure="f", payload=SWING + b"0 0 0 0 0 0\n" * 40_000)
    assert error["code"] == "limit" and "budget of 1 MiB" in error["message"]

    points = np.random.default_rng(1).random((3300, 3)).round(3).tolist()
    replies = []
    for index in range(4):
        daemon.send("set", section=f"node {index}", values={"shape": "triangles", "points": points})
        replies.append(daemon.receive().get("error", {}).get("code"))
    assert replies == [None, None, None, "limit"]


# History and saved state

def test_a_large_upload_leaves_the_history_whole(start, tmp_path):
    daemon = start(ORTHO + card("c", 0, 0, 8, 8))
    daemon.pose({"c": {"position": [12, -4, 0]}})
    for color in RED, GREEN:
        send(daemon, "node c", "texture", "c.png", png(color, padding=20 * MIB))
    assert memory(daemon)["used"] < 1

    dump = daemon.ask("dump")
    assert "warning" not in dump and b'"cmd":"pose"' in dump["payload"]
    (tmp_path / "dump.jsonl").write_bytes(dump["payload"])
    assert_picture(render("--config", daemon.config, "--set=display.size=96x64",
                          script=tmp_path / "dump.jsonl"), painted((8, 0, 8, 8, GREEN)))


def test_a_file_that_is_sent_again_is_held_once(start):
    """Forty of it would be past the history's limit."""
    daemon, data = start("", "display.refresh=1"), png(RED, padding=7 * MIB)
    for _ in range(40):
        send(daemon, "node n", "texture", "n.png", data)
    assert daemon.spooled_files() == 1
    daemon.send("dump")
    assert "warning" not in json.loads(daemon.replies.readline())


def test_a_state_past_the_sockets_limits_is_replayed(start, tmp_path):
    daemon = start(ORTHO, "display.refresh=1")
    for index, color in enumerate([RED, GREEN]):
        send(daemon, f"overlay o{index}", "image", "o.png", png(color, padding=33 * MIB),
             position=[8 * index, 0], size=[8, 8])
    for index in range(1100):
        daemon.send("set", section=f"overlay t{index}", values={"text": "x" * 4000, "opacity": 0})
    assert all(daemon.receive()["ok"] for _ in range(1100))

    with daemon.connect() as recorder:
        recorder.ask("record")
        line = recorder.replies.readline()
        files = recorder.replies.read(int(line.rsplit(b":", 1)[1].rstrip(b"}\n")))
    assert len(line) > 4 * MIB and len(files) > 64 * MIB
    (tmp_path / "state.jsonl").write_bytes(line + files)

    with Daemon(daemon.config) as other:
        other.ctl("replay", tmp_path / "state.jsonl")
        assert_picture(other.picture(), painted((0, 0, 8, 8, RED), (8, 0, 8, 8, GREEN)))


@pytest.fixture
def service(tmp_path):
    (tmp_path / "scene.ini").write_text(ORTHO + card("a", 0, 0, 8, 8) + card("b", 8, 0, 8, 8))
    with contextlib.closing(Supervisor(tmp_path / "scene.ini")) as supervisor:
        yield supervisor
        assert supervisor.end(signal.SIGTERM) == 0, supervisor.log()


def await_save(service, name):
    service.client.set(f"node {name}")
    wait_until(lambda: any(f'"node {name}"'.encode() in state for state in service.saved()))


def test_the_saved_state_holds_each_file_once_and_only_while_it_is_shown(service):
    def stored():
        return os.fstat(service.store["state-files"]).st_blocks * 512 / MIB

    client = service.start()
    for name in "ab":
        send(client, f"node {name}", "texture", "t.png", png(RED, padding=MIB))
    await_save(service, "first")
    written = os.fstat(service.store["state-files"]).st_mtime_ns
    await_save(service, "second")
    assert os.fstat(service.store["state-files"]).st_mtime_ns == written
    assert stored() == pytest.approx(1, abs=0.1)

    for number, color in enumerate([GREEN, BLUE]):
        send(service.client, "node b", "texture", "t.png", png(color, padding=2 * MIB))
        await_save(service, f"marker{number}")
        wait_until(lambda: stored() < 3.1)
        assert_picture(service.restart(signal.SIGKILL).picture(),
                       painted((0, 0, 8, 8, RED), (8, 0, 8, 8, color)))


@pytest.mark.parametrize("lack", ["disk", "room"])
def test_files_outlive_a_crash_without_the_disk(service, monkeypatch, lack):
    """With no room in the store, the files follow the state's line, as release 0.1.0 saved them."""
    if lack == "disk":
        monkeypatch.setenv("TMPDIR", "/nonexistent")
    else:
        service.store["state-files"] = os.open("/dev/full", os.O_RDWR)
    send(service.start(), "node a", "texture", "t.png", png(RED, padding=MIB))
    await_save(service, "marker")
    await_save(service, "later")  # So the save before it is whole.
    assert any(b"marker" in state and len(state) > MIB
               for state in service.saved()) == (lack == "room")
    assert_picture(service.restart(signal.SIGKILL).picture()[:8, :8], np.full((8, 8, 3), RED))


def test_check_refuses_a_config_that_is_past_its_budget(tmp_path):
    banner(tmp_path, RED, triangles=8000)
    (tmp_path / "s.ini").write_text("[assets]\nmemory = 1\n[figure f]\nmodel = banner.glb")
    result = run("ringside", "check", "--config", tmp_path / "s.ini", status=1)
    assert "s.ini:4: [figure f] model" in result.stderr and "budget of 1 MiB" in result.stderr
