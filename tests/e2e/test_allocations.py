"""A steady frame asks for no heap memory, whatever moves in it."""

import struct
import subprocess
import time

import pytest

from gltf_writer import Gltf
from harness import BUILD, KEEP_LOADED, STRICT_VC4, wait_until
from pixel_scene import section
from rigs import Export

pytestmark = pytest.mark.skipif(KEEP_LOADED.exists(), reason="the sanitizers replace malloc")

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
SPINNER = section("node hub", spin=(0, 90, 0))
SCENES = {
    "the default scene": "include = boxing\n",
    "text and trails": SPINNER + section("render", debug="skeletons names")
    + section("node ball", parent="hub", position=(1, 0, 0), shape="sphere", trail=0.1, outline=2)
    + section("overlay label", parent="ball", text="Ball", outline=2),
    "much glass": SPINNER + section("render", shadows="off") + "".join(
        section(f"node pane{x}", parent="hub", position=(x / 50, 0, 0), shape="box", opacity=0.5)
        for x in range(100)),
    "a framed figure with motion blur": section("render", motion_blur=0.02, samples=2)
    + section("figure a", idle="jab", opacity=0.8),
    "morphs": SPINNER + section("node on", parent="hub", model="on.glb")
    + section("node off", parent="hub", model="off.glb"),
    "a retargeted clip": section("figure a", model="body.bvh", idle="footwork"),
}


class Census:
    def __init__(self, start, folder, scene, strict=False):
        for name, weight in ("on", 0.5), ("off", 0):
            file = Gltf()
            file.node(mesh=file.mesh(file.primitive(TRIANGLE, [0, 1, 2], [{"POSITION": TRIANGLE}]),
                                     weights=[weight]))
            file.save(folder / f"{name}.glb")
        (folder / "body.bvh").write_text(Export().text())
        self.path, self.seconds = folder / "census", 0.25
        preload = [BUILD / "tests/liballoc_census.so", *[STRICT_VC4] * strict]
        self.daemon = start(scene, "display.size=48x32", "display.refresh=60", env={
            "LD_PRELOAD": " ".join(map(str, preload)), "ALLOC_CENSUS": self.path})

    def read(self):
        """The count, and the offset of the last caller."""
        return struct.unpack("ii", self.path.read_bytes())

    def frames_pass_without_allocating(self):
        """Asking for the status allocates, so the counts are read between two requests."""
        first = self.daemon.ask("status")["frames"]
        time.sleep(self.seconds / 5)
        before, _ = self.read()
        time.sleep(self.seconds)
        after, self.caller = self.read()
        enough = self.daemon.ask("status")["frames"] >= first + 8
        self.seconds = min(self.seconds * (1 if enough else 2), 4)
        return enough and after == before


# VC4 skins on the CPU, and draws instances one by one.
@pytest.mark.parametrize("scene, strict", [
    *((scene, False) for scene in SCENES),
    *((scene, True) for scene in ("the default scene", "much glass", "morphs"))])
def test_a_steady_frame_allocates_nothing(start, tmp_path, scene, strict):
    census = Census(start, tmp_path, SCENES[scene], strict)
    if not any(census.frames_pass_without_allocating() for _ in range(20)):
        pytest.fail(subprocess.check_output(
            ["addr2line", "-fie", BUILD / "ringside", hex(census.caller)], text=True))


def test_the_census_sees_an_allocation(start, tmp_path):
    census = Census(start, tmp_path, section("node a"))
    before, _ = census.read()
    census.daemon.ask("list")
    wait_until(lambda: census.read()[0] > before)
