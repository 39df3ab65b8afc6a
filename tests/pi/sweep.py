"""Test cases for `ringside test` that walk through the shaders' variants."""

import itertools
import json
import re
import shutil
from typing import NamedTuple

import numpy as np

from arm import ROOT
from gltf_writer import Gltf

MOST_LIGHTS = int(re.search(r"LIMIT_LIGHTS = (\d+)", (ROOT / "src/base/limit.h").read_text())[1])
UNORDERED_LIGHTS = 3  # the most that the shader leaves the compiler to work on at once
MESHES = ["node rigid", "figure few_bones", "figure many_bones", "figure blended"]
LIGHT_TYPES = {"sun": "directional", "lamp": "spot", "sky": "ambient", "off": "directional"}
FOGS = ["off", "linear", "exp", "exp2"]
OPACITIES = [1, 0.5]  # VC4 blends in the shader
POINTS = [[index % 4, index // 4, index % 3] for index in range(48)]
HOOK = "void vertex(inout vec3 at, inout vec3 normal, inout vec2 uv) { at += normal * sin(uv.x); }"
SCENE = """
[display]
size = 16x16
[render]
frustum_cull = false
[camera]
position = 0 1 5
[node caster]
shape = triangle
lit = false
fog = false
[node rigid]
shape = box
[figure few_bones]
model = 20.bvh
[figure many_bones]
model = 200.bvh
[figure blended]
[figure model]
model = model.glb
visible = false
"""


class Lighting(NamedTuple):
    suns: int
    lamps: int
    shadow: str | None
    ambient: bool = False


class Variant(NamedTuple):
    lighting: Lighting | None
    mesh: str
    fog: str
    opacity: float


def lightings(count):
    for suns in range(count + 1):
        lamps = count - suns
        for shadow in [None, *["sun"] * (suns > 0), *["lamp"] * (lamps > 0)]:
            yield Lighting(suns, lamps, shadow)


LIGHTINGS = [lighting for count in range(MOST_LIGHTS + 1) for lighting in lightings(count)]
SURFACES = list(itertools.product(MESHES, FOGS, OPACITIES))


def every_variant():
    return [Variant(lighting, *surface) for lighting in [None, *LIGHTINGS] for surface in SURFACES]


def covering_variants():
    """A quarter of them: each lighting with each fog and blending, and each on every mesh."""
    lit = [Variant(lighting, MESHES[(turn + FOGS.index(fog)) % len(MESHES)], fog, opacity)
           for turn, lighting in enumerate(LIGHTINGS) for fog in FOGS for opacity in OPACITIES]
    return [Variant(None, *surface) for surface in SURFACES] + lit


def change(section, **values):
    return {"cmd": "set", "section": section, "values": values}


def light_requests(lighting):
    kinds = ["sun"] * lighting.suns + ["lamp"] * lighting.lamps + ["sky"] * lighting.ambient
    for index, kind in enumerate(kinds + ["off"] * (MOST_LIGHTS - len(kinds))):
        yield change(f"light l{index}", type=LIGHT_TYPES[kind],
                     visible=kind != "off", cast_shadow=kind == lighting.shadow,
                     position=[0, 1, 4])


def variant_requests(variant):
    yield from light_requests(variant.lighting or Lighting(0, 0, None))
    yield change("fog", mode=variant.fog)
    for mesh in MESHES:
        yield change(mesh, visible=mesh == variant.mesh, lit=variant.lighting is not None,
                     opacity=variant.opacity)


def switches(reference):
    """(section, key, values) for each key in `ringside keys` that is a choice or a share."""
    for heading, table in re.findall(r"^## (.*)\n\n((?:\|.*\n)+)", reference, re.MULTILINE):
        sections = [name.replace("node NAME", MESHES[0]).replace("figure NAME", MESHES[-1])
                    for name in re.findall(r"\[(.*?)\]", heading)]
        for section, (key, kind) in itertools.product(
                sections, re.findall(r"^\| `(\w+)` \| (.*?) \|", table, re.MULTILINE)):
            if section == "display" or "NAME" in section:
                continue
            if re.fullmatch(r"\w+(, \w+)+", kind):
                yield section, key, kind.split(", ")
            elif kind == "0 to 1":
                yield section, key, ["0", "0.5", "1"]


def switch_steps(reference):
    """Each value of each switch in turn, under the most lights, so new keys are tried unasked."""
    half = MOST_LIGHTS // 2
    lights = list(light_requests(Lighting(half, MOST_LIGHTS - half, "lamp")))
    yield [*lights, *(change(mesh, visible=False) for mesh in MESHES[1:-1])]
    for section, key, values in switches(reference):
        for value in [*values, None]:
            points = {"points": POINTS[:46 if value == "curve" else 48]} if key == "shape" else {}
            yield [change("fog", mode=FOGS[-1]), change(section, **{key: value}, **points)]
    yield from fullest_steps()


def fullest_steps():
    """Everything that a surface can have at once, which no single switch reaches."""
    yield [change("render", clip_planes=[[0, 1, 0, 9]] * 4), change("fog", mode=FOGS[-1])]
    yield [change("render", shadows="on"), change(MESHES[-1], visible=False),
           change(MESHES[0], texture="star.png", cutout=0.5, opacity=0.5, gloss=1),
           change("figure model", visible=True, opacity=0.4), change("node caster", opacity=0.3)]
    for lighting in [*lightings(UNORDERED_LIGHTS), *lightings(MOST_LIGHTS)]:
        yield list(light_requests(lighting))
    # A user's vertex() leaves four weights to the shader, even on VC4.
    yield [change("figure model", shader="hook.glsl")]


def write_model(path):
    """All that a file can ask for at once."""
    file = Gltf()
    texture = {"index": file.texture([[(255, 0, 0, 128)]])}
    material = file.add(
        "materials", emissiveFactor=(1, 1, 1), emissiveTexture=texture, alphaMode="MASK",
        doubleSided=True, pbrMetallicRoughness={
            "baseColorTexture": texture, "baseColorFactor": (1, 1, 1, 0.9), "roughnessFactor": 0.2})
    skin = file.skin([file.node() for _ in range(64)], [np.eye(4)] * 64)
    file.node(skin=skin, mesh=file.mesh(*(
        file.quad(0, 0, 1, 1, material=material, targets=[{"POSITION": np.eye(4, 3)}], mode=mode,
                  JOINTS_0=np.arange(16).reshape(4, 4) + first, WEIGHTS_0=np.full((4, 4), 0.25))
        for mode in (4, 1) for first in range(0, 64, 16)), weights=[1]))
    file.save(path)


def skeleton(joints):
    joint = "{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    return (f"HIERARCHY\nROOT j0\n{joint}"
            + "".join(f"JOINT j{index}\n{joint}" for index in range(1, joints))
            + "End Site\n{\nOFFSET 0 1 0\n}\n" + "}\n" * joints
            + "MOTION\nFrames: 1\nFrame Time: 0.1\n" + "0 0 0 " * joints + "\n")


def write_case(folder, steps, scene=SCENE):
    """Each step is some requests, after which a picture is drawn."""
    folder.mkdir(parents=True)
    (folder / "scene.ini").write_text(scene)
    shutil.copy(ROOT / "config/gallery/star.png", folder)
    write_model(folder / "model.glb")
    (folder / "hook.glsl").write_text(HOOK)
    for joints in 20, 200:
        (folder / f"{joints}.bvh").write_text(skeleton(joints))
    with open(folder / "script.jsonl", "w") as script:
        for number, requests in enumerate(steps):
            for request in [*requests, {"cmd": "capture", "name": f"step{number}"}]:
                print(json.dumps(request), file=script)
    return folder
