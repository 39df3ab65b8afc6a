"""A test case for `ringside test` that draws the fullest materials in all kinds of surroundings."""

import itertools
import random
from operator import itemgetter

from PIL import Image

import fullest_materials
import sweep
from sweep import MOST_LIGHTS, Lighting, change

SCENE = """
[display]
size = 16x16
[render]
frustum_cull = false
[camera]
position = 0 1 5
[figure subject]
visible = false
[node catcher]
shape = box
shadow_only = true
""" + "".join(f"[node caster{index}]\nshape = triangle\nlit = false\nfog = false\nclip = false\n"
              for index in range(3))

# The first of each is the one that asks the most of a shader.
CHOICES = {
    "material": [*fullest_materials.MATERIALS, "boxer"],
    "lighting": [Lighting(0, MOST_LIGHTS - 1, "lamp", True), Lighting(MOST_LIGHTS, 0, "sun"),
                 Lighting(1, 2, "lamp", True), Lighting(1, 0, "sun", True), Lighting(0, 0, None)],
    "environment": ["sky.png", "auto", "none"],
    "environment_deg": [30, 0],
    "tone_mapping": ["neutral", "auto", "none"],
    "shadows": ["on", "auto", "off"],
    "faded_casters": [2, 1, 0],
    "fog": sweep.FOGS[::-1],
    "planes": [4, 0],
    "opacity": [0.5, 1],
    "color": [None, "#ff8000"],
    "skinned": [True, False],
    "uniform": [False, True],
    "shader": [None, "two_varyings.glsl"],
    "shading": ["full", "auto", "simple"],
    "background_image": [None, "star.png", "environment"],
    "catcher": [False, True],
}
FULLEST = {name: values[0] for name, values in CHOICES.items()}


def pairs_in(variant):
    return set(itertools.combinations(variant.items(), 2))


def random_variants(seed):
    generator = random.Random(seed)
    while True:
        yield {name: generator.choice(values) for name, values in CHOICES.items()}


def fullest_variants():
    """A user's shader takes registers, but it also makes the renderer leave some things out."""
    return [{**FULLEST, "material": material, "shader": shader}
            for material in CHOICES["material"] for shader in CHOICES["shader"]]


def covering_variants():
    """The fullest variants, and enough others for every two choices to meet."""
    chosen, pool = fullest_variants(), list(itertools.islice(random_variants(0), 1000))
    pairs = list(map(pairs_in, pool))
    missing = set().union(*pairs).difference(*map(pairs_in, chosen))
    while missing:
        best = max(range(len(pool)), key=lambda index: len(pairs[index] & missing))
        chosen.append(pool[best])
        missing -= pairs[best]
    return chosen


def many_variants():
    return [*covering_variants(), *itertools.islice(random_variants(1), 500)]


def model_name(material, skinned, uniform):
    return material if material == "boxer" else f"{material}-{skinned:d}{uniform:d}.glb"


def requests(variant):
    def chosen(*names):
        return {name: variant[name] for name in names}

    yield from sweep.light_requests(variant["lighting"])
    yield change("fog", mode=variant["fog"])
    yield change("render", clip_planes=[[0, 1, 0, 9]] * variant["planes"] or None,
                 **chosen("environment", "environment_deg", "tone_mapping", "shadows", "shading",
                          "background_image"))
    yield change("node catcher", visible=variant["catcher"])
    for index, opacity in enumerate([0.5, 0.3], 1):
        yield change(f"node caster{index}", opacity=opacity,
                     visible=index <= variant["faded_casters"])
    yield change("figure subject", model=model_name(**chosen("material", "skinned", "uniform")),
                 visible=True, **chosen("opacity", "color", "shader"))


def write_case(folder, variants):
    """The order spares the emulator from importing the same files again and again."""
    ordered = sorted(variants, key=itemgetter("environment", "material", "skinned", "uniform"))
    sweep.write_case(folder, map(requests, ordered), SCENE)
    Image.new("RGB", (16, 8), "skyblue").save(folder / "sky.png")
    (folder / "two_varyings.glsl").write_text(fullest_materials.TWO_VARYINGS)
    for kind in itertools.product(fullest_materials.MATERIALS, [False, True], [False, True]):
        fullest_materials.write_model(folder / model_name(*kind), *kind)
    return folder
