"""Models whose materials ask for all that they can, and a user's shader with two varyings."""

import numpy as np

from gltf_writer import Gltf

# It turns the green channel fully on.
TWO_VARYINGS = """varying vec4 first, second;
#ifdef VERTEX
void vertex(inout vec3 at, inout vec3 normal, inout vec2 uv)
{
    first = vec4(at, uv.x);
    second = vec4(normal, uv.y);
}
#else
void fragment(inout vec4 color, vec2 uv) { color += vec4(0, 1, 0, 0) + 1e-4 * first * second; }
#endif
"""


class Maps:
    """Gives each slot a texture of its own. If `varied`, each also has a transform, and they take
    turns with the two UV sets."""

    def __init__(self, file, varied):
        self.file, self.varied = file, varied

    def next(self):
        turn = len(self.file.json.get("textures", []))
        info = {"index": self.file.texture([[(200, 160 + turn, 220, 200), (160, 200, 240, 250)]])}
        transform = {"KHR_texture_transform": {"rotation": 0.1 + turn, "offset": (0.1, 0.2)}}
        return {**info, "texCoord": turn % 2, "extensions": transform} if self.varied else info

    def __call__(self, names):
        return {f"{name}Texture": self.next() for name in names.split()}


def core(maps):
    return {"pbrMetallicRoughness": maps("baseColor metallicRoughness"),
            "emissiveFactor": (0.2, 0.2, 0.2), **maps("emissive normal occlusion")}


def masked(maps):
    return {**core(maps), "alphaMode": "MASK", "doubleSided": True}


def layered(maps, **extensions):
    return {**masked(maps), "extensions": {
        "KHR_materials_specular": {"specularFactor": 0.8, **maps("specular specularColor")},
        "KHR_materials_sheen": {"sheenColorFactor": (1, 0.5, 0), "sheenRoughnessFactor": 0.5,
                                **maps("sheenColor sheenRoughness")},
        "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.5,
                                    **maps("clearcoat clearcoatRoughness clearcoatNormal")},
        **extensions}}


def glass(maps):
    return layered(maps, KHR_materials_transmission={"transmissionFactor": 0.5,
                                                     **maps("transmission")})


def mtoon(maps):
    return {**masked(maps), "extensions": {"VRMC_materials_mtoon": {
        "specVersion": "1.0", "shadeColorFactor": (0.5, 0.4, 0.4),
        "parametricRimColorFactor": (0, 0, 0.5), "outlineWidthMode": "worldCoordinates",
        "outlineWidthFactor": 0.01, "uvAnimationRotationSpeedFactor": 1,
        **maps("shadeMultiply shadingShift matcap rimMultiply uvAnimationMask")}}}


MATERIALS = {"core": core, "layered": layered, "glass": glass, "mtoon": mtoon}


def write_model(path, material, skinned=False, uniform=True):
    """A quad from (0, 0) to (1, 1). Unless it is `uniform`, its colour and alpha vary by vertex."""
    file = Gltf()
    members = MATERIALS[material](Maps(file, varied=material != "core"))
    attributes = {"NORMAL": [(0, 0.6, 0.8), (0, 0, 1)] * 2, "TEXCOORD_1": np.eye(4, 2)}
    node = {}
    if not uniform:
        attributes["COLOR_0"] = 1 - np.eye(4) / 8
    if not uniform and material == "mtoon":  # It ignores COLOR_0, but bakes this into the vertices.
        members["extensions"]["VRMC_materials_mtoon"]["outlineWidthMultiplyTexture"] = {
            "index": file.texture([[(0, 0, 0), (255, 255, 255)]], wrapS=33071)}
    if skinned:
        attributes.update(JOINTS_0=np.arange(16).reshape(4, 4), WEIGHTS_0=np.full((4, 4), 0.25))
        node["skin"] = file.skin([file.node() for _ in range(16)], [np.eye(4)] * 16)
    quad = file.quad(0, 0, 1, 1, material=file.add("materials", **members), **attributes)
    file.node(mesh=file.mesh(quad), **node)
    return file.save(path)
