"""Materials, UV sets and tangents, as they are read from each format.

Most tests draw a material beside a plainer one, worked out by hand, that must look the same.
"""

import functools
import itertools

import numpy as np
import pytest

from gltf_writer import Gltf, unlit
from harness import decode, environment, run
from model_writers import Fbx, collada, mtl, numbers, obj, rectangle
from pixel_scene import (BLACK, BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, painted,
                         save_image, section, to_linear, to_srgb)

QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
NEAREST = {"magFilter": 9728, "minFilter": 9728}
SQUARE = 0, -32, 32, 32
UPRIGHT = [(0, 1), (1, 1), (1, 0), (0, 0)]
MIRRORED = [(1, 1), (0, 1), (0, 0), (1, 0)]
FACING = [(0, 0, 1)] * 4

EXACT = ORTHO.replace("[render]", "[render]\ntone_mapping = none\nenvironment = none")

# The usual sun gives the square a highlight. One at the side shows any tilt of its normal.
SUN = section("light sun", type="directional", direction=(-0.3, -0.15, -1), intensity=0.8)
SIDE_LIGHT = section("light sun", type="directional", direction=(-0.75, -0.3, -0.6), intensity=1)
FRONT_LIGHT = section("light sun", type="directional", direction=(0, 0, -1), intensity=1)

CLAY = 153, 102, 51
KD = " ".join(str(level / 255) for level in CLAY)
TILT_TEXEL = 204, 166, 223
TILT = np.array(TILT_TEXEL) / 127.5 - 1


@pytest.fixture
def draw(show, tmp_path):
    """Returns the picture of a Gltf, or of another format's bytes. Given `seconds`, it is drawn
    offline at that time, and without VC4's limits."""
    serial = itertools.count()

    def draw_model(model, ending="glb", light=SUN, seconds=None, **keys):
        path = tmp_path / f"{next(serial)}.{ending}"
        if isinstance(model, Gltf):
            model.save(path)
        else:
            path.write_bytes(model)
        scene = EXACT + light + section("figure it", model=f'"{path}"', scale=1, up="y", **keys)
        if seconds is None:
            return show(scene).picture()
        path.with_suffix(".ini").write_text(scene + section("display", size="96x64"))
        return decode(run("ringside", "render", "--config", path.with_suffix(".ini"), "--time",
                          seconds, "-o", "-", stdin=b"", env=environment(strict=False)).stdout)

    return draw_model


def square(material, file=None, **members):
    file = file or Gltf()
    index = file.add("materials", **material)
    file.node("square", mesh=file.mesh(file.quad(*SQUARE, material=index, **members)))
    return file


def pbr(roughness=0.5, metalness=0, color=CLAY, base=(), **members):
    """A material's members. Keywords that begin with a capital name KHR_materials extensions."""
    extensions = {f"KHR_materials_{name[0].lower()}{name[1:]}": members.pop(name)
                  for name in list(members) if name[0].isupper()}
    return {"pbrMetallicRoughness": {"baseColorFactor": [*to_linear(color), 1], **dict(base),
                                     "roughnessFactor": roughness, "metallicFactor": metalness},
            "extensions": extensions, **members}


def solid(file, *texel, **members):
    """A textureInfo of one colour."""
    return {"index": file.texture([[texel]]), **members}


def tiles(rows):
    return painted(*((16 * x, 16 * y, 16, 16, color)
                     for y, row in enumerate(rows) for x, color in enumerate(row)))


def assert_alike(draw, actual, expected, unlike):
    """`unlike` is what the picture would be if the property under test were ignored."""
    expected = draw(expected)
    assert np.abs(expected - draw(unlike)).max() > 6, "the property does not show in this scene"
    assert_picture(actual, expected, 2)


# glTF's properties

GREY = float(to_linear(128))
SHEEN = {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 1}
COAT = {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.4}
GLASS = {"transmissionFactor": 0.5}

EQUIVALENTS = {
    "default": (lambda f: {}, pbr(1, 1, WHITE), pbr(0.4, 1, WHITE)),
    "metallic-roughness map": (
        lambda f: pbr(0.8, 0.5, base={"metallicRoughnessTexture": solid(f, 0, 153, 204)}),
        pbr(0.48, 0.4), pbr(0.8, 0.5)),
    "ior": (lambda f: pbr(Ior={"ior": 3}),
            pbr(Specular={"specularColorFactor": [6.25] * 3}), pbr()),
    "specular maps": (
        lambda f: pbr(Ior={"ior": 3}, Specular={"specularColorTexture": solid(f, 255, 128, 0),
                                                "specularTexture": solid(f, 0, 0, 0, 153)}),
        pbr(Ior={"ior": 3}, Specular={"specularColorFactor": [1, GREY, 0], "specularFactor": 0.6}),
        pbr(Ior={"ior": 3})),
    "specular-glossiness": (
        lambda f: {"extensions": {"KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [*to_linear(CLAY), 1], "specularFactor": [0.25, 0.25, 0],
            "glossinessFactor": 0.75, "specularGlossinessTexture": solid(f, 255, 128, 255, 170)}}},
        pbr(0.5, Ior={"ior": 3}, Specular={"specularColorFactor": [1, GREY, 0]}),
        pbr(0.25, Ior={"ior": 3}, Specular={"specularColorFactor": [1, GREY, 0]})),
    "sheen maps": (
        lambda f: pbr(color=BLACK, Sheen={**SHEEN, "sheenColorTexture": solid(f, 0, 128, 255),
                                          "sheenRoughnessTexture": solid(f, 0, 0, 0, 230)}),
        pbr(color=BLACK, Sheen={"sheenColorFactor": [0, GREY, 1], "sheenRoughnessFactor": 0.9}),
        pbr(color=BLACK, Sheen=SHEEN)),
    "clearcoat maps": (
        lambda f: pbr(1, 0, BLACK, Clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 1,
                                              "clearcoatTexture": solid(f, 204, 0, 0),
                                              "clearcoatRoughnessTexture": solid(f, 0, 102, 0)}),
        pbr(1, 0, BLACK, Clearcoat={**COAT, "clearcoatFactor": 0.8}), pbr(1, 0, BLACK)),
    "transmission map": (
        lambda f: pbr(Transmission={"transmissionFactor": 1,
                                    "transmissionTexture": solid(f, 128, 0, 0)}),
        pbr(Transmission=GLASS), pbr()),
    "volume": (
        lambda f: pbr(color=WHITE, Transmission=GLASS, Volume={
            "thicknessFactor": 2, "attenuationDistance": 1, "attenuationColor": [1, 0.5, 0]}),
        pbr(color=to_srgb(np.array([1, 0.625, 0.5])), Transmission=GLASS),
        pbr(color=WHITE, Transmission=GLASS)),
}


@pytest.mark.parametrize("name", EQUIVALENTS)
def test_gltf_property(draw, name):
    make, same, other = EQUIVALENTS[name]
    if name in ("sheen maps", "clearcoat maps"):
        draw = functools.partial(draw, seconds=0)
    file = Gltf()
    assert_alike(draw, draw(square(make(file), file)), square(same), square(other))


def test_inspect_lists_shading_and_no_map_that_has_no_effect(tmp_path):
    file = Gltf()
    packed = solid(file, 9, 99, 199)
    square(pbr(1, 1, name="steel", base={"metallicRoughnessTexture": packed},
               occlusionTexture=packed), file)
    square(pbr(0, 0, name="plain", base={"metallicRoughnessTexture": solid(file, 1, 2, 3)},
               normalTexture=solid(file, 128, 128, 255), emissiveTexture=solid(file, 4, 5, 6),
               occlusionTexture=solid(file, 7, 8, 9, strength=0),
               Clearcoat={"clearcoatTexture": solid(file, 10, 11, 12)}), file)
    square(pbr(name="rubber"), file)
    report = run("ringside", "inspect", file.save(tmp_path / "model.glb")).stdout
    assert ("\nshading:\n  PBR\n    plain\n    rubber\n"
            "  PBR, metal; maps: roughness, metalness, occlusion\n    steel\n") in report
    assert "\ntextures: 1," in report


# UV sets and transforms


def glowing(file, color_info, emission_info):
    """Black but for its emission. The colour's texture only claims a UV set."""
    return pbr(1, 1, BLACK, {"baseColorTexture": solid(file, 9, 9, 9, **color_info)},
               emissiveFactor=[1, 1, 1],
               emissiveTexture={"index": file.texture(QUARTERS, **NEAREST), **emission_info})


@pytest.mark.parametrize("color_set, emission_set", [(0, 1), (1, 0), (0, 2), (1, 1)])
def test_each_texture_has_its_own_uv_set(draw, color_set, emission_set):
    file = Gltf()
    uvs = {f"TEXCOORD_{n}": MIRRORED if n == emission_set else UPRIGHT for n in range(3)}
    square(glowing(file, {"texCoord": color_set}, {"texCoord": emission_set}), file, **uvs)
    assert_picture(draw(file), tiles([[GREEN, RED], [WHITE, BLUE]]), 1)


@pytest.mark.parametrize("shared", [True, False])
def test_each_texture_has_its_own_transform(draw, shared):
    """By the extension's matrix, a quarter turn and this offset sample (v + 0.5, 1 - u)."""
    file = Gltf()
    turned = {"extensions": {"KHR_texture_transform": {"rotation": np.pi / 2, "offset": [0.5, 1]}}}
    square(glowing(file, turned if shared else {}, turned), file)
    assert_picture(draw(file), tiles([[WHITE, GREEN], [BLUE, RED]]), 1)


def test_a_third_uv_set_is_warned_of(tmp_path):
    file = Gltf()
    material = glowing(file, {}, {"texCoord": 1})
    square({**material, "occlusionTexture": solid(file, 1, 2, 3, texCoord=2)}, file)
    result = run("ringside", "inspect", file.save(tmp_path / "model.glb"))
    assert "UV set 2 is left out" in result.stderr and "maps: color, emission\n" in result.stdout


# Tangents


def tilted(along_u, along_v, scale=1):
    """The plain square whose normal is TILT, if U and V run in these directions."""
    normal = [*(scale * (TILT[0] * np.array(along_u) + TILT[1] * np.array(along_v))), TILT[2]]
    return square(pbr(1), NORMAL=[normal / np.linalg.norm(normal)] * 4)


TURNED = {"KHR_texture_transform": {"rotation": np.pi / 2}}


@pytest.mark.parametrize("info, attributes, expected", [
    ({}, {}, [(1, 0), (0, 1)]),
    ({"scale": 0.5}, {"NORMAL": FACING}, [(1, 0), (0, 1), 0.5]),
    ({}, {"TEXCOORD_0": MIRRORED}, [(-1, 0), (0, 1)]),
    ({"texCoord": 1}, {"TEXCOORD_1": MIRRORED}, [(-1, 0), (0, 1)]),
    ({"extensions": TURNED}, {}, [(0, -1), (1, 0)]),
    ({}, {"NORMAL": FACING, "TANGENT": [(0, 1, 0, -1)] * 4}, [(0, 1), (1, 0)]),
    ({}, {"TANGENT": [(0, 1, 0, -1)] * 4}, [(1, 0), (0, 1)]),
    ({}, {"NORMAL": FACING, "TANGENT": [(np.nan, 0, 0, 1)] * 4}, [(1, 0), (0, 1)]),
], ids=["flat", "scale", "mirrored", "second set", "turned", "given", "no normals", "NaN"])
def test_a_normal_map_follows_its_tangents(draw, info, attributes, expected):
    draw = functools.partial(draw, light=SIDE_LIGHT)
    file = Gltf()
    material = pbr(1, base={"baseColorTexture": solid(file, *WHITE)},
                   normalTexture=solid(file, *TILT_TEXEL, **info))
    assert_alike(draw, draw(square(material, file, **attributes)), tilted(*expected),
                 square(pbr(1)))


def test_tangents_follow_a_normal_map_that_only_a_variant_has(draw):
    draw = functools.partial(draw, light=SIDE_LIGHT)
    file = Gltf(extensions={"KHR_materials_variants": {"variants": [{"name": "bumpy"}]}})
    bumpy = file.add("materials", **pbr(1, normalTexture=solid(file, *TILT_TEXEL, texCoord=1)))
    square(pbr(1), file, TEXCOORD_1=MIRRORED, extensions={
        "KHR_materials_variants": {"mappings": [{"material": bumpy, "variants": [0]}]}})
    assert_alike(draw, draw(file, variant="bumpy"), tilted((-1, 0), (0, 1)), tilted((1, 0), (0, 1)))


@pytest.mark.parametrize("has_map, vertices", [(True, 8), (False, 6)])
def test_a_mirrored_seam_is_split_only_for_a_normal_map(draw, tmp_path, has_map, vertices):
    draw = functools.partial(draw, light=SIDE_LIGHT)
    file = Gltf()
    maps = {"normalTexture": solid(file, *TILT_TEXEL)} if has_map else {}
    corners = [(x, y) for y in (-32, 0) for x in (0, 16, 32)]
    unwelded = [corners[i] for i in (0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4)]
    file.node(mesh=file.mesh(file.primitive(
        [(x, y, 0) for x, y in unwelded], material=file.add("materials", **pbr(1, **maps)),
        TEXCOORD_0=[(x == 16, -y / 32) for x, y in unwelded])))
    report = run("ringside", "inspect", file.save(tmp_path / "seam.glb")).stdout
    assert f"\nvertices: {vertices}\n" in report
    if has_map:
        picture = draw(file)
        assert_picture(picture[:, :16], draw(tilted((1, 0), (0, 1)))[:, :16], 2)
        assert_picture(picture[:, 16:], draw(tilted((-1, 0), (0, 1)))[:, 16:], 2)


@pytest.mark.parametrize("keys", [
    {"shape": "quad"}, {"shape": "disc"}, {"shape": "box", "size": (32, 32, 1)},
    {"shape": "sphere", "size": (32, 32, 32)}, {"model": "square.glb", "up": "y"}], ids=str)
def test_shapes_and_plain_models_have_tangents(show, tmp_path, keys):
    """Each faces +Z with its texture upright at its middle, where Lambert's law gives its shade."""
    if "model" in keys:
        keys = {**keys, "model": square(pbr(1, color=WHITE)).save(tmp_path / keys["model"])}
    else:
        keys = {"size": (32, 32), "position": (16.5, -16.5, 0), "color": "#fff", **keys}
    normal_map = save_image(tmp_path / "tilt.png", [[TILT_TEXEL]])

    def shade(to_light):
        sun = section("light sun", type="directional", direction=np.negative(to_light), intensity=1)
        scene = EXACT + sun + section("node it", normal_map=normal_map, **keys)
        return to_linear(show(scene).picture()[16, 16, 1])

    for to_light in (0.8, 0, 0.6), (0, -0.8, 0.6):
        assert shade(to_light) == pytest.approx(np.dot(TILT, to_light), abs=0.04)


# MToon


def vrm1(file=None, color=WHITE, texture=None, **mtoon):
    material = unlit(*to_linear(color), texture=texture)
    material["extensions"]["VRMC_materials_mtoon"] = mtoon
    return square(material, file, NORMAL=FACING, COLOR_0=[(0, 0, 0)] * 4)


def vrm0(file=None, shader="VRM/MToon", floats=(), vectors=(), textures=(), **members):
    file = square(unlit(1, 0, 1), file, NORMAL=FACING)
    file.json["extensions"] = {"VRM": {"materialProperties": [{
        "shader": shader, "floatProperties": dict(floats), "vectorProperties": dict(vectors),
        "textureProperties": dict(textures), **members}]}}
    return file


@pytest.mark.parametrize("file, lit", [
    # The ramp is linearstep(toony - 1, 1 - toony, cosine + shift).
    (vrm1(color=RED, shadeColorFactor=[0, 0, 0.5 ** 2.2], shadingToonyFactor=0.5,
          shadingShiftFactor=-0.4), 0.7),
    # In VRM 0 it runs from the shift up to lerp(1, shift, toony).
    (vrm0(floats={"_ShadeShift": 0.2, "_ShadeToony": 0.25},
          vectors={"_Color": [1, 0, 0, 1], "_ShadeColor": [0, 0, 0.5, 1]}), 2 / 3)], ids=["1", "0"])
def test_mtoon_shade(draw, file, lit):
    sun = section("light sun", type="directional", direction=(-0.8, 0, -0.6), intensity=1)
    expected = to_srgb(np.array([lit, 0, (1 - lit) * 0.5 ** 2.2]))
    assert draw(file, light=sun)[16, 16] == pytest.approx(expected, abs=2)


def test_mtoon_rim_matcap_and_emission(draw):
    new, old = Gltf(), Gltf()
    vrm1(new, BLACK, parametricRimColorFactor=[1, 0, 0], parametricRimLiftFactor=0.5,
         parametricRimFresnelPowerFactor=2, matcapTexture=solid(new, 0, 128, 0))
    new.json["materials"][0]["emissiveFactor"] = [0, 0, 0.5 ** 2.2]
    vrm0(old, floats={"_RimLift": 0.5, "_RimFresnelPower": 2},
         vectors={"_Color": [0, 0, 0, 1], "_ShadeColor": [0, 0, 0, 1], "_RimColor": [1, 0, 0, 1],
                  "_EmissionColor": [0, 0, 0.5, 1]},
         textures={"_SphereAdd": old.texture([[(0, 128, 0)]])})
    for file in new, old:
        assert draw(file, light=FRONT_LIGHT)[16, 16] == pytest.approx(
            to_srgb(np.array([0.25, GREY, 0.5 ** 2.2])), abs=2)


@pytest.mark.parametrize("version, mode, width, pixels", [
    (1, "worldCoordinates", 8, 8), (1, "screenCoordinates", 0.25, 8), (1, "none", 8, 0),
    (0, 1, 800, 8), (0, 2, 25, 8)])
def test_mtoon_outline_width_and_its_map(draw, version, mode, width, pixels):
    """The square faces away, so only its outline shows, moved to the right along its normals. The
    map halves the width, and the picture is 64 pixels high. Its alpha means nothing."""
    file = Gltf()
    texel = (0, 128, 0, 0) if version else (128, 0, 0, 0)
    texture = file.texture([[texel, WHITE + (255,), texel]], wrapS=33071, **NEAREST)
    if version:
        vrm1(file, outlineWidthMode=mode, outlineWidthFactor=width, outlineColorFactor=[0, 1, 0],
             outlineLightingMixFactor=0, outlineWidthMultiplyTexture={"index": texture})
    else:
        vrm0(file, floats={"_OutlineWidthMode": mode, "_OutlineWidth": width},
             vectors={"_OutlineColor": [0, 1, 0, 1]},
             textures={"_OutlineWidthTexture": texture})
    primitive = file.json["meshes"][0]["primitives"][0]
    primitive["indices"] = file.accessor([0, 2, 1, 0, 3, 2], "uint32")
    primitive["attributes"]["NORMAL"] = file.accessor([(1, 0, 0)] * 4)
    assert_picture(draw(file), painted((pixels // 2, 0, 32 if pixels else 0, 32, GREEN)))


@pytest.mark.parametrize("key, speed, old_sign, expected", [
    ("ScrollX", 0.25, 1, [RED, GREEN, GREEN, RED]),
    ("ScrollY", -0.25, -1, [BLUE, BLUE, WHITE, WHITE]),
    ("Rotation", np.pi / 2, 1, [BLUE, BLUE, RED, RED])])
def test_mtoon_moves_its_uvs(draw, key, speed, old_sign, expected):
    """Checks four pixels along the top, a second later. VRM 1's V runs down, and VRM 0's up."""
    new, old = Gltf(), Gltf()
    vrm1(new, texture={"index": new.texture(QUARTERS, **NEAREST)},
         **{f"uvAnimation{key}SpeedFactor": speed})
    vrm0(old, floats={f"_UvAnim{key}": old_sign * speed},
         textures={"_MainTex": old.texture(QUARTERS, **NEAREST)})
    for file in new, old:
        picture = draw(file, light=FRONT_LIGHT, seconds=1)
        assert picture[4, 4:32:8] == pytest.approx(np.array(expected), abs=1)


def test_vrm0_tiles_its_textures_from_the_bottom_left(draw):
    file = Gltf()
    vrm0(file, "VRM/UnlitTexture", vectors={"_MainTex": [0.5, 0, 1, 0.5]},
         textures={"_MainTex": file.texture(QUARTERS, **NEAREST)})
    assert_picture(draw(file), tiles([[WHITE, BLUE], [WHITE, BLUE]]))


@pytest.mark.parametrize("members, level", [
    ({}, 255), ({"keywordMap": {"_ALPHABLEND_ON": True}}, 64),
    ({"keywordMap": {"_ALPHATEST_ON": True}}, 0), ({"floats": {"_BlendMode": 2}}, 64),
    ({"shader": "VRM/UnlitTransparent"}, 64), ({"shader": "VRM/UnlitCutout"}, 0)], ids=str)
def test_vrm0_blend_mode(draw, members, level):
    file = vrm0(vectors={"_Color": [1, 1, 1, 0.25]}, **members)
    assert draw(file, light=FRONT_LIGHT)[16, 16] == pytest.approx([level] * 3, abs=1)


# OBJ, FBX, COLLADA and URDF

QUAD = rectangle(0, 0, 32, 32)
BLENDER_OBJ = b"# Blender 3.4.1\n"
BLENDER_FBX = "Blender (stable FBX IO) - 3.4.1 - 4.37.2"


@pytest.fixture
def maps(tmp_path):
    save_image(tmp_path / "grey.png", [[(102,) * 3]])
    save_image(tmp_path / "tilt.png", [[TILT_TEXEL]])
    save_image(tmp_path / "quarters.png", np.kron(QUARTERS, np.ones((16, 16, 1))))


@pytest.fixture
def draw_obj(draw, maps, tmp_path):
    def draw_with(header=b"", light=SUN, **values):
        color = numbers(to_linear(CLAY)) if header == BLENDER_OBJ else KD
        (tmp_path / "paint.mtl").write_bytes(mtl(**{"Kd": color, **values}))
        return draw(header + obj(QUAD, "paint.mtl"), "obj", light)

    return draw_with


@pytest.mark.parametrize("values, same", [
    ({"Ks": "0.5 0.5 0.5", "Ns": 30}, pbr(0.5)),
    ({"Ks": "1 1 1", "Ns": 30, "Ka": "1 1 1", "illum": 3}, pbr(0.5)),
    ({"Ks": "0 0 0", "Ns": 30}, pbr(1)),
    ({"Ks": "0 0 1", "Ns": 30}, pbr(0.5, Specular={"specularColorFactor": [0, 0, 2]})),
    ({"map_Ks": "grey.png", "Ns": 30},
     pbr(0.5, Specular={"specularColorFactor": [2 * float(to_linear(102))] * 3})),
    ({"Ks": "1 1 1", "Ns": 30, "map_Ns": "grey.png"}, pbr(0.8)),
    ({"Pr": 0.6, "Pm": 0.8, "aniso": 0.0, "anisor": 0.0}, pbr(0.6, 0.8)),
    ({"map_Pr": "grey.png", "map_Pm": "grey.png"}, pbr(0.4, 0.4)),
    ({"Pr": 1, "Pc": 1, "Pcr": 0.4}, pbr(1, Clearcoat=COAT)),
    ({"header": BLENDER_OBJ, "Ks": "0.5 0.5 0.5", "Ns": 160, "Ka": "1 1 1", "illum": 2}, pbr(0.6)),
    ({"header": BLENDER_OBJ, "Ks": "0.5 0.5 0.5", "Ns": 160, "Ka": "0.8 0.8 0.8", "illum": 3},
     pbr(0.6, 0.8)),
    ({"header": BLENDER_OBJ, "Ks": "0.5 0.5 0.5", "map_Ns": "grey.png", "map_refl": "grey.png"},
     pbr(0.4, 0.4)),
], ids=lambda value: "" if "extensions" in value else " ".join(value))
def test_obj_finish(draw, draw_obj, values, same):
    assert_alike(draw, draw_obj(**values), square(same), square(pbr(0.3, 1)))


@pytest.mark.parametrize("key, options, scale",
                         [("norm", "", 1), ("bump", "", 1), ("map_Bump", "-bm 0.5 ", 0.5)])
def test_obj_normal_map(draw, draw_obj, key, options, scale):
    assert_alike(functools.partial(draw, light=SIDE_LIGHT),
                 draw_obj(light=SIDE_LIGHT, **{key: options + "tilt.png"}),
                 tilted((1, 0), (0, 1), scale), square(pbr(1)))


@pytest.mark.parametrize("alpha", [255, 0])
def test_obj_height_map_becomes_normals(draw, draw_obj, tmp_path, alpha):
    """White is 1/256 of the map's width above black, which here is one texel. The middle of the map
    rises by 15 levels for each texel, and its sides are flat."""
    ramp = np.clip(np.arange(256) * 15 - 1852, 0, 255)
    texels = np.tile(ramp[:, None], (256, 1, 4))
    texels[:, 1:, 3], texels[:, 0, 3] = alpha, 255
    save_image(tmp_path / "ramp.png", texels)
    picture = draw_obj(bump="-bm 10 ramp.png", light=SIDE_LIGHT)
    for x, slope in (16, 10 * 15 / 255), (6, 0):
        normal = np.array([-slope, 0, 1]) / np.hypot(slope, 1)
        expected = draw(square(pbr(1), NORMAL=[normal] * 4), light=SIDE_LIGHT)
        assert picture[16, x] == pytest.approx(expected[16, x], abs=4)


@pytest.mark.parametrize("options", ["-o 0.5 0 0 -s 1 0.5 1", "-s 1 0.5 -clamp off -o 0.5"])
def test_obj_texture_has_its_own_transform(draw_obj, options):
    picture = draw_obj(Kd="0 0 0", Pm=1, map_Ke=f"{options} quarters.png")
    assert picture[8:32:16, 8:32:16] == pytest.approx(np.array([[WHITE, BLUE]] * 2), abs=1)


PHONG = {"SpecularColor": (1, 1, 1), "SpecularFactor": 0.5, "ShininessExponent": 30.0}
PRINCIPLED = {"creator": BLENDER_FBX, "SpecularFactor": 0.25, "ShininessExponent": 16.0}
FBX_FINISHES = {
    "Phong": ({**PHONG, "ReflectionFactor": 1.0}, pbr(0.5)),
    "Phong's reflection map": ({**PHONG, "path": "grey.png", "slot": "ReflectionFactor"}, pbr(0.5)),
    "Lambert": ({}, pbr(1)),
    "Blender": ({**PRINCIPLED, "ReflectionFactor": 0.8}, pbr(0.6, 0.8)),
    "Blender's map": ({**PRINCIPLED, "path": "grey.png", "slot": "ShininessExponent"}, pbr(0.4)),
    "Max": ({"3dsMax|main|roughness": 0.6, "3dsMax|main|metalness": 0.8}, pbr(0.6, 0.8)),
    "Max's glossiness": ({"3dsMax|main|roughness": 0.0, "3dsMax|main|useGlossiness": 1,
                          "path": "grey.png", "slot": "3dsMax|main|roughness_map"}, pbr(0.6)),
    "Stingray": ({"Maya|roughness": 0.6, "Maya|metallic": 0.8}, pbr(0.6, 0.8)),
    "Arnold": ({"Maya|specularRoughness": 0.6, "Maya|metalness": 0.8}, pbr(0.6, 0.8)),
}


@pytest.mark.parametrize("name", FBX_FINISHES)
def test_fbx_finish(draw, maps, name):
    properties, same = dict(FBX_FINISHES[name][0]), FBX_FINISHES[name][1]
    file = Fbx(creator=properties.pop("creator", "FBX SDK"))
    node = file.node("card", kind="Mesh")
    file.quad(node, QUAD)
    color = to_linear(CLAY) if file.creator == BLENDER_FBX else np.divide(CLAY, 255)
    file.material(node, color, **properties)
    assert_alike(draw, draw(file.bytes(), "fbx"), square(same), square(pbr(0.3, 1)))


@pytest.mark.parametrize("tag, highlight, roughness", [
    ("lambert", "", 1),
    ("phong", "<specular><color>1 1 1 1</color></specular><shininess><float>30</float></shininess>"
              "<reflectivity><float>1</float></reflectivity>", 0.5)], ids=["lambert", "phong"])
def test_collada_finish(draw, tag, highlight, roughness):
    diffuse = f"<diffuse><color>{KD} 1</color></diffuse>"
    file = collada(QUAD, effect=f"<{tag}>{diffuse}{highlight}</{tag}>")
    assert_alike(draw, draw(file, "dae"), square(pbr(roughness)), square(pbr(0.64)))


def test_a_painted_urdf_mesh_keeps_its_finish_and_its_tangents(draw, tmp_path):
    """The mesh is mirrored in X, and turned back from Z-up."""
    file = Gltf()
    material = pbr(0.7, 0.8, GREEN, normalTexture=solid(file, *TILT_TEXEL))
    square(material, file, NORMAL=FACING, TANGENT=[(1, 0, 0, 1)] * 4).save(tmp_path / "part.glb")
    urdf = f"""<robot name="r"><link name="l"><visual><origin xyz="32 0 0" rpy="{-np.pi / 2} 0 0"/>
        <geometry><mesh filename="part.glb" scale="-1 1 1"/></geometry>
        <material name="clay"><color rgba="{KD} 1"/></material></visual></link></robot>"""
    normal = [TILT * (-1, 1, 1) / np.linalg.norm(TILT)] * 4
    assert_alike(draw, draw(urdf.encode(), "urdf"), square(pbr(0.7, 0.8), NORMAL=normal),
                 square(pbr(0.7), NORMAL=normal))
