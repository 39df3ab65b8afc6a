"""The way from a model file to the scene: referred files, the importer, the cache and uploads."""

import contextlib
import os
import random
import re
import shutil
import signal
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

from geometry import assert_near
from gltf_writer import Gltf
from harness import BUILD, KEEP_LOADED, PATIENCE, decode, environment, run, wait_until
from model_writers import Fbx, collada, mtl, obj, picture, ply, rectangle
from pixel_scene import BLUE, GREEN, ORTHO, RED, assert_picture, painted, section
from supervisor import Supervisor

PLACE = (8, 4, 32, 16)
QUAD = rectangle(*PLACE)
GREY = (204, 204, 204)
FLAT = {"scale": 1, "up": "y", "lit": False}
MIB = 1 << 20
unsanitized = pytest.mark.skipif(KEEP_LOADED.exists(), reason="the sanitizer keeps its own limit")


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def textured(folder, reference="map.png", color=RED):
    """Writes a model of three files, or of two if there is no colour. Returns the OBJ's path."""
    write(folder / "card.mtl", mtl(map_Kd=reference))
    if color:
        write(folder / "map.png", picture([[color]]))
    return write(folder / "card.obj", obj(QUAD, "card.mtl"))


def assert_shows(daemon, color):
    assert_picture(daemon.picture(), painted((*PLACE, color)), 1)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


# Referred files

@pytest.mark.parametrize("reference, place", [
    (r".\maps\skin.png", "model/maps/skin.png"),
    ("MAPS/Skin.PNG", "model/maps/skin.png"),
    ("../shared/my skin.png", "shared/my skin.png"),
    ("Ку́ртка Й.png", "model/ку́ртка и\u0306.png"),
    (r"C:\Users\Ann\Desktop\skin.png", "model/skin.png"),
    (r"C:\Users\Ann\card.fbm\skin.png", "model/card.fbm/skin.png"),
    ("/Users/ann/skin.png", "model/Textures/skin.png"),
    ("file:///home/ann/skin.png", "textures/skin.png"),
    ("package://arm/meshes/skin.png", "meshes/skin.png"),
    ("package://other/meshes/skin.png", "other/meshes/skin.png"),
])
def test_a_referred_file_is_found(show, tmp_path, reference, place):
    write(tmp_path / place, picture([[GREEN]]))
    model = textured(tmp_path / "model", reference, None)
    assert_shows(show(ORTHO + section("figure f", model=model, **FLAT)), GREEN)


def test_the_file_as_it_is_named_comes_before_any_guess(show, tmp_path):
    write(tmp_path / "paints/card.mtl", mtl(map_Kd="maps/Skin.png"))
    for path in "paints/maps/skin.png", "maps/Skin.png", "Skin.png", "textures/Skin.png":
        write(tmp_path / path, picture([[RED]]))
    write(tmp_path / "paints/maps/Skin.png", picture([[GREEN]]))
    model = write(tmp_path / "card.obj", obj(QUAD, r"paints\card.mtl"))
    assert_shows(show(ORTHO + section("figure f", model=model, **FLAT)), GREEN)


@pytest.mark.parametrize("spoil, warning", [
    (lambda folder: (folder / "map.png").unlink(), "a texture is left out: cannot find 'map.png'"),
    (lambda folder: write(folder / "map.png", b"\x89PNG"), "a texture is left out: map.png"),
    (lambda folder: (folder / "card.mtl").unlink(), "left out: cannot find 'card.mtl'"),
    (lambda folder: ((folder / "map.png").unlink(), os.mkfifo(folder / "map.png")), "'map.png'"),
], ids=["missing", "damaged", "no materials", "a pipe"])
def test_what_is_missing_is_named_and_the_model_still_shows(show, tmp_path, spoil, warning):
    model = textured(tmp_path)
    spoil(tmp_path)
    daemon = show(ORTHO + section("figure f", model=model, **FLAT))
    assert re.search(f"{re.escape(str(model))}: .*{warning}", daemon.log())
    assert daemon.picture()[8, 16].min() > 100


# The cache

class Kiosk:
    """Starts afresh for each picture, and counts how often it has had to import."""

    def __init__(self, folder):
        self.model, self.cache, self.tally = textured(folder), folder / "cache", folder / "tally"
        self.tally.touch()
        self.importer = script(folder / "importer",
                               f'echo >> "{self.tally}"; exec "{BUILD}/ringside-import" "$@"')
        self.config = write(folder / "scene.ini",
                            (ORTHO + section("figure f", model=self.model, **FLAT)).encode())

    def start(self, *arguments, **variables):
        variables = {"CACHE_DIRECTORY": self.cache, "RINGSIDE_IMPORTER": self.importer, **variables}
        return run("ringside", *(arguments or ["check"]), "--config", self.config, stdin=b"",
                   env=environment(**variables))

    def picture(self):
        return decode(self.start("render", "--set=display.size=96x64", "-o", "-").stdout)

    def imports(self):
        return len(self.tally.read_text())

    def entries(self):
        return list(self.cache.glob("models/*"))


@pytest.fixture
def kiosk(tmp_path):
    return Kiosk(tmp_path)


def test_a_second_start_does_not_import(kiosk):
    assert_shows(kiosk, RED)
    assert_shows(kiosk, RED)
    assert kiosk.imports() == 1


@pytest.mark.parametrize("name, data, color", [
    ("map.png", picture([[BLUE]]), BLUE),
    ("card.mtl", mtl(Kd="0 1 0"), GREEN),
    ("card.obj", obj(QUAD), GREY),
], ids=["texture", "materials", "model"])
def test_a_change_is_noticed_whatever_the_files_date(kiosk, tmp_path, name, data, color):
    kiosk.start()
    before = (tmp_path / name).stat()
    os.utime(write(tmp_path / name, data), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_shows(kiosk, color)


def test_warnings_are_repeated_until_the_missing_texture_comes(kiosk, tmp_path):
    (tmp_path / "map.png").unlink()
    first, second = kiosk.start().stderr, kiosk.start().stderr
    assert b"map.png" in first and first == second and kiosk.imports() == 1

    write(tmp_path / "textures/map.png", picture([[BLUE]]))
    assert_shows(kiosk, BLUE)
    assert not kiosk.start().stderr


def with_checksum(entry):
    return struct.pack("=I", zlib.crc32(entry[8:])) + entry[4:]


@pytest.mark.parametrize("damage", [
    lambda entry: b"",
    lambda entry: entry[:len(entry) // 2],
    lambda entry: entry.replace(bytes([*RED, 255]), bytes([*BLUE, 255])),
    lambda entry: with_checksum(entry.replace(b"ringside 0", b"ringside 9")),
    lambda entry: with_checksum(entry + b"\0"),
], ids=["emptied", "cut", "a texel", "another version", "too long"])
def test_a_damaged_entry_is_rebuilt(kiosk, damage):
    kiosk.start()
    [entry] = kiosk.entries()
    sound = entry.read_bytes()
    entry.write_bytes(damage(sound))
    assert not kiosk.start().stderr
    assert kiosk.imports() == 2 and entry.read_bytes() == sound


def test_a_new_importer_imports_again(kiosk):
    kiosk.start()
    os.utime(kiosk.importer, (1, 1))
    kiosk.start()
    assert kiosk.imports() == 2


def test_no_number_in_an_entry_is_trusted(start, tmp_path):
    """Each is damaged behind a good checksum, and then either drawn or rebuilt."""
    file = Fbx()
    bone, card = file.node("bone"), file.node("card", kind="Mesh")
    geometry = file.quad(card, QUAD)
    file.skin(geometry, (bone, np.eye(4), range(4)))
    file.shapes(geometry, smile=(1, 0, 0))
    file.material(card, path="a.png", embedded=picture([[RED]]))
    file.take("wave", 0, 1)
    file.animate(bone, "Lcl Rotation", [0, 1], [(0, 0, 0), (0, 0, 9)])
    model = write(tmp_path / "a.fbx", file.bytes())
    scene = ORTHO + section("figure f", model=model, **FLAT)
    daemon = start(scene, env={"CACHE_DIRECTORY": tmp_path / "cache"})
    [entry] = tmp_path.glob("cache/models/*")
    sound, chance, rebuilt = entry.read_bytes(), random.Random(1), 0

    for place in chance.sample(range(8, len(sound) - 4), 60):
        number = struct.pack("=i", chance.choice([-1, 300, 2**31 - 1]))
        damaged = with_checksum(sound[:place] + number + sound[place + 4:])
        entry.write_bytes(damaged)
        daemon.rewrite(ORTHO)  # A model that is still loaded would be used again.
        daemon.rewrite(scene)
        daemon.hold("f", 0.5, clip=0)
        daemon.picture()
        rebuilt += entry.read_bytes() == sound != damaged
    assert 0 < rebuilt < 60


def test_the_cache_is_bounded_and_keeps_what_was_used_last(kiosk):
    (kiosk.cache / "models").mkdir(parents=True)
    for age in range(6):
        with open(kiosk.cache / f"models/old{age}", "wb") as sparse:
            sparse.truncate(200 * MIB)
        os.utime(sparse.name, (1000 - age, 1000 - age))
    kiosk.start()
    assert len(kiosk.entries()) == 3
    assert {"old0", "old1"} < {entry.name for entry in kiosk.entries()}


def test_a_cache_that_cannot_be_written_is_harmless(kiosk):
    kiosk.cache.touch()
    assert not kiosk.start().stderr
    assert_shows(kiosk, RED)


def test_without_a_service_the_cache_is_the_users(kiosk, tmp_path):
    kiosk.start(CACHE_DIRECTORY=None, XDG_CACHE_HOME=tmp_path / "home")
    assert len(list(tmp_path.glob("home/ringside/models/*"))) == 1


def test_picture_tests_leave_no_cache(kiosk, tmp_path):
    write(tmp_path / "cases/card/scene.ini", kiosk.config.read_bytes() + b"[display]\nsize = 96x64")
    write(tmp_path / "cases/card/script.jsonl", b'{"cmd":"capture","name":"card"}\n')
    run("ringside", "test", tmp_path / "cases", "--update",
        env=environment(CACHE_DIRECTORY=None, XDG_CACHE_HOME=tmp_path / "home"))
    assert list(tmp_path.glob("cases/**/*.png")) and not (tmp_path / "home/ringside").exists()


# The importer's process

class Gate:
    """An importer that waits, until it is let through or killed."""

    def __init__(self, folder):
        self.fifo, self.note = folder / "gate", folder / "pid"
        os.mkfifo(self.fifo)
        self.variables = {"CACHE_DIRECTORY": "/dev/null", "RINGSIDE_IMPORTER": script(
            folder / "importer", f'echo $$ > "{self.note}"; read go < "{self.fifo}";'
                                 f'exec "{BUILD}/ringside-import" "$@"')}

    def pid(self):
        return int(wait_until(lambda: self.note.exists() and self.note.read_text()))

    def open(self):
        self.fifo.write_text("\n")


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


def test_frames_captures_and_reloads_go_on_during_an_import(start, gate, tmp_path):
    daemon = start(ORTHO, env=gate.variables)
    with daemon.connect() as importing:
        importing.send("set", section="figure f", values={"model": "a.obj", **FLAT}, id=1,
                       payload=obj(QUAD))
        gate.pid()
        daemon.rewrite(ORTHO.replace("#000", "#00f"))
        assert_picture(daemon.picture(), painted(background=BLUE))
        gate.open()
        assert importing.receive()["ok"]
    assert_picture(daemon.picture(), painted((*PLACE, GREY), background=BLUE), 1)


def test_the_importer_inherits_no_descriptor(tmp_path):
    listing = script(tmp_path / "importer",
                     f'exec find /proc/self/fd -fprintf "{tmp_path}/fds" %l,')
    with open(tmp_path / "secret", "w") as secret:
        write(tmp_path / "a.obj", obj(QUAD))
        subprocess.run([BUILD / "ringside", "inspect", tmp_path / "a.obj"], stdin=secret,
                       stdout=secret, stderr=secret, pass_fds=[secret.fileno()], timeout=PATIENCE,
                       env=environment(RINGSIDE_IMPORTER=listing))
    descriptors = (tmp_path / "fds").read_text()
    assert descriptors.count("pipe:") == 2 and "secret" not in descriptors


def test_a_stop_does_not_wait_for_an_import(start, gate):
    daemon = start("", env=gate.variables)
    daemon.send("set", section="figure f", values={"model": "a.obj"}, payload=obj(QUAD))
    importer = gate.pid()
    daemon.process.terminate()
    assert daemon.process.wait(PATIENCE) == 0
    assert not Path(f"/proc/{importer}").exists()


@pytest.mark.parametrize("fate, code, message", [
    ("kill -SEGV $$", "bad_file", "so it is probably damaged"),
    ("kill -XCPU $$", "limit", "past the limit of 60 seconds"),
    ("kill -KILL $$", "system", "perhaps for lack of memory"),
    ("exit 0", "bad_file", "no result"),
    ("exec yes", "bad_file", "makes no sense"),
    (None, "system", "cannot run"),
])
def test_an_importer_that_fails_gives_a_message(start, tmp_path, fate, code, message):
    if fate:
        script(tmp_path / "importer", f"ulimit -c 0; {fate}")
    daemon = start(ORTHO, env={"RINGSIDE_IMPORTER": tmp_path / "importer"})
    error = daemon.refusal("set", section="figure f", values={"model": "a.obj"},
                           payload=obj(QUAD) + b"#" * MIB)
    assert error["code"] == code and re.search(f"a.obj: .*{message}", error["message"])
    assert_picture(daemon.picture(), painted())


@unsanitized
def test_the_importer_limits_its_time_and_memory():
    with subprocess.Popen([BUILD / "ringside-import", "--import"], stdin=subprocess.PIPE,
                          env=environment()) as importer:
        limits = Path(f"/proc/{importer.pid}/limits")
        wait_until(lambda: re.search(r"Max cpu time +60 ", limits.read_text()))
        assert re.search(rf"Max data size +{1024 * MIB} ", limits.read_text())


@unsanitized
def test_a_file_that_asks_for_too_much_memory_is_refused(show):
    error = show("").refusal("set", section="figure f", values={"model": "a.dae"},
                             payload=collada(QUAD, count=500_000_000))
    assert error["code"] == "limit" and "1024 MiB" in error["message"]


def deep_fbx(depth):
    file, node = Fbx(), 0
    for level in range(depth):
        node = file.node(f"n{level}", node)
    return file.bytes()


@pytest.mark.parametrize("name, data, message", [
    ("a.obj", b"", "the file is empty"),
    ("notes.txt", b"Dear diary", "not a BVH, glTF, VRM, URDF, FBX"),
    ("a.3ds", b"MM\x10\0\0\0\x02\0\x0a\0\0\0\x03\0\0\0", "not a BVH"),
    ("a.obj", b"# nothing but this comment\n", "no shapes"),
    ("a.obj", obj(QUAD * np.nan), "not finite"),
    ("a.ply", ply(QUAD, [(0, 1, 4)]), "a vertex that the file lacks"),
    ("a.ply", ply(QUAD, [range(4)]).replace(b"\n40 ", b"\nforty "), "'forty' is not a number"),
    ("a.ply", ply(QUAD, [range(4)]).replace(b"float y", b"real y"), "says 'property real y'"),
    ("a.ply", ply(QUAD, [range(4)])[:-20], "cut short before its first face"),
    ("a.fbx", deep_fbx(600), "limit of 512 deep"),
    ("a.obj", b"ringside bundle 1\n99 a.obj\nv 0", "the bundle is damaged"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_file_is_refused_by_its_cause(show, name, data, message):
    error = show("").refusal("set", section="figure f", values={"model": name}, payload=data)
    assert name in error["message"] and message in error["message"]


def test_a_bare_skeleton_with_several_roots_and_odd_names_is_usable(show, tmp_path):
    file = Gltf()
    for index, name in enumerate(["a\nb", "root", "root"]):
        file.node(name, translation=(index, 0, 0))
    daemon = show(section("figure f", model=file.save(tmp_path / "a.glb"), **FLAT))
    assert len(daemon.positions("f")) == 4
    assert_near([daemon.position(f"f/{name}")[0] for name in ("a?b", "root")], [0, 1])


def test_each_corpus_model_cut_short_gives_an_error_or_a_part(start, corpus):
    endings = {".glb", ".gltf", ".vrm", ".urdf", ".fbx", ".dae", ".obj", ".stl", ".ply", ".dxf"}
    models = sorted(path for path in corpus.rglob("*") if path.suffix in endings)
    daemon = start(f"[assets]\nfolders = {corpus}", env={"CACHE_DIRECTORY": "/dev/null"})
    assert {path.suffix for path in models} == endings

    for path in models:
        data = path.read_bytes()
        for length in 100, len(data) // 3, len(data) - 9:
            daemon.send("set", section="figure f", values={"model": str(path)}, id=0,
                        payload=data[:length])
            reply = daemon.receive()
            assert reply["ok"] or reply["error"]["code"] == "bad_file", reply
            assert reply["ok"] or "the importer" not in reply["error"]["message"], reply
    daemon.picture()


# Clients

def bundle(**files):
    return b"ringside bundle 1\n" + b"".join(
        f"{len(data)} {name}\n".encode() + data for name, data in files.items())


@pytest.fixture
def elsewhere(tmp_path_factory):
    """A folder that the daemon's clients may not name."""
    return tmp_path_factory.mktemp("elsewhere")


@pytest.mark.parametrize("route", ["absolute", "upwards", "link"])
@pytest.mark.parametrize("sent", [False, True])
def test_a_clients_model_reaches_nothing_outside(start, tmp_path, elsewhere, route, sent):
    secret = write(elsewhere / "secret.png", picture([[RED]]))
    (tmp_path / "link.png").symlink_to(secret)
    reference = {"absolute": secret, "upwards": os.path.relpath(secret, tmp_path),
                 "link": "link.png"}[route]
    model = textured(tmp_path, reference, None)

    # The config's own may, and what it left in the cache must not serve the client.
    daemon = start(ORTHO + section("figure f", model=model, **FLAT))
    assert_shows(daemon, RED)
    daemon.ask("set", section="figure f", values={"model": str(model)},
               payload=model.read_bytes() if sent else None)
    assert_shows(daemon, GREY)


def test_a_clients_model_finds_its_files_in_the_asset_folder_that_holds_it(start, tmp_path,
                                                                           elsewhere):
    write(tmp_path / "props/map.png", picture([[RED]]))
    textured(elsewhere / "props", color=GREEN)
    daemon = start(f"{ORTHO}[assets]\nfolders = {elsewhere}")
    daemon.set("figure f", model="props/card.obj", **FLAT)
    assert_shows(daemon, GREEN)


def test_a_bundle_is_as_the_manual_says(show):
    daemon = show(ORTHO)
    daemon.ask("set", section="figure f", values={"model": "any", **FLAT}, payload=bundle(**{
        "card.obj": obj(QUAD, "card.mtl"), "card.mtl": mtl(map_Kd=r"..\Maps\a b.png"),
        "../maps/a b.png": picture([[BLUE]])}))
    assert_shows(daemon, BLUE)


def upload(daemon, folder, *settings):
    return daemon.ctl("set", "figure", "f", "model=./card.obj", "scale=1", "up=y", "lit=false",
                      *settings, cwd=folder)


def test_ringctl_sends_a_model_with_its_files_and_names_what_is_missing(show, elsewhere):
    daemon = show(ORTHO)
    textured(elsewhere, color=None)
    assert "cannot find 'map.png'" in upload(daemon, elsewhere).stderr
    textured(elsewhere, color=GREEN)
    assert not upload(daemon, elsewhere).stderr
    assert_shows(daemon, GREEN)


def test_ringctl_plays_a_clip_from_a_file_with_a_buffer_beside_it(show, elsewhere):
    file = Gltf()
    node = file.node("tip", file.node("base"))
    file.clip("slide", (node, "translation", [0, 2], [(0, 0, 0), (4, 0, 0)], "LINEAR"))
    daemon = show(section("figure f", model=file.save(elsewhere / "rest.glb"), **FLAT))
    write(elsewhere / "keys.bin", file.data)
    file.add("buffers", uri="keys.bin", byteLength=len(file.data))
    file.save(elsewhere / "slide.gltf")

    daemon.ctl("play", "f", elsewhere / "slide.gltf", "--time=0.5", "--speed=0")
    assert_near(daemon.position("f/tip"), (1, 0, 0))


@pytest.mark.parametrize("uploaded", [False, True])
def test_a_recording_holds_the_original_files(start, tmp_path, elsewhere, uploaded):
    folder = (elsewhere if uploaded else tmp_path) / "model"
    textured(folder, color=GREEN)
    daemon = start(ORTHO)
    if uploaded:
        upload(daemon, folder)
    else:
        daemon.set("figure f", model="model/card.obj", **FLAT)
    files = {name: (folder / name).read_bytes() for name in ("card.obj", "card.mtl", "map.png")}
    shutil.rmtree(folder)

    daemon.ctl("dump", tmp_path / "dump.jsonl")
    assert bundle(**files) in (tmp_path / "dump.jsonl").read_bytes()
    drawn = run("ringside", "render", "--config", daemon.config, "--script",
                tmp_path / "dump.jsonl", "-o", "-", stdin=b"",
                env=environment(CACHE_DIRECTORY="/dev/null"))
    assert_picture(decode(drawn.stdout), painted((*PLACE, GREEN)))


def test_a_clients_model_comes_back_after_a_crash_though_its_files_have_gone(tmp_path):
    textured(tmp_path / "model", color=GREEN)
    config = write(tmp_path / "scene.ini", ORTHO.encode())
    with contextlib.closing(Supervisor(config)) as service:
        service.start()
        service.client.set("figure f", model="model/card.obj", **FLAT)
        before = service.client.picture(size="96x64")
        wait_until(lambda: any(picture([[GREEN]]) in state for state in service.saved()))
        shutil.rmtree(tmp_path / "model")

        assert_picture(before, painted((*PLACE, GREEN)))
        assert_picture(service.restart(signal.SIGKILL).picture(size="96x64"), before)


def test_a_git_lfs_pointer_is_named_as_one(show):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"
    refusal = show("[figure red]").refusal("play", figure="red", payload=pointer)
    assert "is a Git LFS pointer" in refusal["message"]
