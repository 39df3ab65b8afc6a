"""Rigs as Blender exports them, held to Blender's own reading of each bone."""

import json
import os
import subprocess

import numpy as np
import pytest

from geometry import assert_near, degrees_between, degrees_apart, rotation_of
from harness import ROOT, run
from mocap import LIMB_BONES, SIDES, boxer_points, limb_directions
from scenes import section

pytestmark = pytest.mark.skipif(not os.environ.get("RINGSIDE_BLENDER"),
                                reason="RINGSIDE_BLENDER is not set")

BONES = {"pelvis": "spine", "neck": "spine.004", "head": "spine.006", "upperChest": "spine.003", **{
    f"{side}_{part}": f"{bone}.{side[0].upper()}" for side in SIDES for part, bone in
    zip("shoulder elbow wrist hip knee ankle".split(),
        "upper_arm forearm hand thigh shin foot".split())}}
FIGURES = ["rigify-rest.glb", "rigify-controls.glb", "rigify-posed.glb", "rigify-posed.fbx",
           "plain-rest.glb", "plain-posed.glb", "plain-posed.fbx", "plain-scaled.glb",
           "plain-scaled.fbx"]
CLIPS = [f"{rig}-clip.{ending}" for rig in ("rigify", "plain") for ending in ("glb", "fbx")]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blender")
    subprocess.run(["blender", "--background", "--factory-startup", "--python-exit-code", "1",
                    "--python", ROOT / "tests/blender/export_rigs.py", "--", folder],
                   check=True, capture_output=True)
    return folder


def blenders_reading(exports, file):
    """Each time, with the deforming bones' places and their turns from rest."""
    for time, bones in json.loads((exports / f"{file.split('-')[0]}.json").read_text()).items():
        yield float(time), bones


def bone_of(file, part):
    return "DEF-" * file.startswith("rigify") + BONES[part]


def figure(exports, file):
    """A `scale` multiplies the file's own numbers, and an FBX file's are centimetres."""
    return section("figure it", model=exports / file,
                   scale=(100 if "scaled" in file else 1) / (100 if "fbx" in file else 1))


def assert_in_place(daemon, bones, tolerance):
    places = daemon.positions("it")
    assert_near([places[name] for name in bones], [bone["position"] for bone in bones.values()],
                tolerance)


@pytest.mark.parametrize("file", FIGURES + CLIPS)
def test_its_own_clip_puts_every_bone_where_blender_does(show, exports, file):
    daemon = show(figure(exports, file))
    for time, bones in blenders_reading(exports, file):
        daemon.hold("it", time, clip=0)
        assert_in_place(daemon, bones, 1e-3)


@pytest.mark.parametrize("clip", CLIPS)
def test_a_clip_without_its_mesh_plays_on_its_rig_as_it_is(show, exports, clip):
    daemon = show(figure(exports, f"{clip.split('-')[0]}-rest.glb"))
    for time, bones in blenders_reading(exports, clip):
        daemon.hold("it", time, payload=(exports / clip).read_bytes())
        assert_in_place(daemon, bones, 1e-3)


@pytest.mark.parametrize("file", FIGURES + CLIPS)
def test_the_boxer_performs_it(show, exports, file):
    """Only an FBX file of a clip alone has no bind pose."""
    daemon = show("[figure red]")
    limit = 15 if file.endswith("clip.fbx") else 3
    for time, bones in blenders_reading(exports, file):
        daemon.hold("red", time, payload=(exports / file).read_bytes())
        points = {part: np.array(bones[bone_of(file, part)]["position"])
                  for part in sum(LIMB_BONES, ())}
        assert degrees_between(limb_directions([boxer_points(daemon)]),
                               limb_directions([points])).max() < 5
        for part in "pelvis", "head", "left_ankle", "right_ankle":
            assert degrees_apart(rotation_of(daemon.matrix(f"red/{part}")),
                                 np.array(bones[bone_of(file, part)]["turn"])) < limit, part


@pytest.mark.parametrize("file", FIGURES)
@pytest.mark.parametrize("part, moved, still", [
    ("left_elbow", ["hand.L", "palm.01.L", "f_pinky.03.L"], ["upper_arm.L", "hand.R"]),
    ("left_knee", ["foot.L", "toe.L"], ["thigh.L", "foot.R"]),
    ("chest", ["hand.R", "shoulder.L", "breast.L", "nose"], ["thigh.L", "pelvis.L"]),
    ("head", ["nose", "chin", "ear.L", "tongue"], ["shoulder.L", "spine.004"]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_part_turns_all_that_it_carries(show, exports, file, part, moved, still):
    def rotations(degrees):
        daemon.pose({part: {"deg": [degrees, 0, 0]}}, figure="it")
        return [rotation_of(daemon.matrix(f"it/{'DEF-' * file.startswith('rigify')}{name}"))
                for name in moved + still]

    daemon = show(figure(exports, file))
    assert_near(list(map(degrees_apart, rotations(0), rotations(60))),
                [60] * len(moved) + [0] * len(still), 2)


@pytest.mark.parametrize("file", FIGURES)
def test_inspect_finds_no_fault(exports, file):
    report = run("ringside", "inspect", exports / file).stdout
    assert "neutral pose: the skin's bind pose\nmap: each joint moves its own skin" in report
