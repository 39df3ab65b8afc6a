"""Physically based and MToon shading, environments and backgrounds, on GLES 3 and as on VC4. The
expected values come from the published formulas, and from symmetry and conservation of energy."""

import numpy as np
import pytest
from PIL import Image

from geometry import assert_near
from gltf_writer import Gltf
from harness import NO_SETTINGS, Daemon, environment, run
from pixel_scene import (BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, card, extent,
                         khronos_neutral, painted, save_image, section, to_linear, to_srgb)

MIDDLE = 32, 48
CENTRE = 48, -32, 0
TOWARDS_EYE = np.array([0, 0, 1])
NEAREST = {"magFilter": 9728, "minFilter": 9728}
DARK = section("light off", intensity=0)


@pytest.fixture(scope="module", params=["gles3", "vc4"])
def gpu(request):
    return request.param


@pytest.fixture(scope="module")
def daemon(gpu, tmp_path_factory):
    config = tmp_path_factory.mktemp(gpu) / "scene.ini"
    config.touch()
    with Daemon(config, "display.refresh=0", strict=gpu == "vc4") as running:
        running.ask("clock", speed=0)
        yield running


@pytest.fixture
def draw(daemon):
    def picture_of(*sections, **render):
        daemon.rewrite(NO_SETTINGS)
        daemon.rewrite(ORTHO.replace("shadows = off", "") + section("render", **render) +
                       "".join(sections))
        return daemon.picture()

    return picture_of


@pytest.fixture
def plate(tmp_path):
    """Returns the section of a model: a square of 32 pixels in the middle, facing the camera."""
    def section_for(file, material, node=None, keys=None, **attributes):
        quad = file.quad(-16, -16, 32, 32, material=file.add("materials", **material),
                         NORMAL=[TOWARDS_EYE] * 4, **attributes)
        file.node("plate", mesh=file.mesh(quad), **(node or {}))
        path = file.save(tmp_path / f"{len(list(tmp_path.iterdir()))}.glb")
        return section("node plate", model=path, up="y", position=CENTRE, **(keys or {}))

    return section_for


def pbr(color=(1, 1, 1), metalness=0, roughness=1, **members):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": metalness,
                                     "roughnessFactor": roughness}, **members}


def mtoon(color=(1, 1, 1), **members):
    return pbr(color, extensions={"VRMC_materials_mtoon": {"specVersion": "1.0", **members}})


def ball(**keys):
    return section("node ball", shape="sphere", size=48, position=CENTRE, **keys)


def sun(to_light, name="sun", **keys):
    return section(f"light {name}", direction=-np.array(to_light), cast_shadow=False, **keys)


def leaning(degrees):
    """A direction that leans from the camera towards +X."""
    return np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])


def save_environment(path, radiance_from):
    """Writes a Radiance file of flat scanlines, from a function of the direction's x, y and z."""
    longitude, latitude = np.meshgrid(((np.arange(128) + 0.5) / 128 - 0.5) * 2 * np.pi,
                                      (0.5 - (np.arange(64) + 0.5) / 64) * np.pi)
    radiance = np.dstack([np.broadcast_to(channel, (64, 128)) for channel in radiance_from(
        np.cos(latitude) * np.cos(longitude), np.sin(latitude),
        np.cos(latitude) * np.sin(longitude))]).astype(float)
    exponent = np.frexp(radiance.max(axis=2, keepdims=True) + 1e-9)[1]
    pixels = np.dstack([radiance * 2.0 ** (8 - exponent), exponent + 128]).astype(np.uint8)
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 128\n" + pixels.tobytes())
    return path


@pytest.fixture(scope="module")
def axes(tmp_path_factory):
    """Red light comes from the whole side of +X, green from above and blue from +Z."""
    return save_environment(tmp_path_factory.mktemp("axes") / "axes.hdr",
                            lambda x, y, z: (0.5 * (x > 0), 0.5 * (y > 0), 0.5 * (z > 0)))


@pytest.fixture(scope="module")
def furnace(tmp_path_factory):
    return save_environment(tmp_path_factory.mktemp("furnace") / "furnace.hdr",
                            lambda x, y, z: (0.5, 0.5, 0.5))


def gltf_brdf(color, metalness, roughness, to_light):
    """Appendix B of glTF's specification, times pi and the cosine, for a face seen head-on."""
    halfway = (to_light + TOWARDS_EYE) / np.linalg.norm(to_light + TOWARDS_EYE)
    square, cosine = roughness ** 4, to_light[2]
    distribution = square / (halfway[2] ** 2 * (square - 1) + 1) ** 2
    visibility = 0.5 / (cosine + np.sqrt(square + (1 - square) * cosine ** 2))
    f0 = np.array(color) * metalness + 0.04 * (1 - metalness)
    fresnel = f0 + (1 - f0) * (1 - halfway[2]) ** 5
    return cosine * (0.96 * np.array(color) * (1 - metalness) + fresnel * distribution * visibility)


@pytest.mark.parametrize("metalness, roughness, degrees", [
    (0, 0.3, 0), (0, 0.3, 20), (0, 0.6, 50), (1, 0.3, 25), (1, 0.4, 45), (0.5, 0.35, 30)])
def test_a_light_is_reflected_as_gltf_specifies(draw, plate, metalness, roughness, degrees):
    color = 0.8, 0.4, 0.1
    picture = draw(plate(Gltf(), pbr(color, metalness, roughness)),
                   sun(leaning(degrees), intensity=0.4), environment="none", tone_mapping="none")
    expected = 0.4 * gltf_brdf(color, metalness, roughness, leaning(degrees))
    assert_near(picture[MIDDLE], to_srgb(expected), 4)


@pytest.mark.parametrize("metalness", [0, 1])
@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_white_vanishes_in_a_furnace(draw, furnace, metalness, roughness):
    """With one bounce only, rough metal would lose over half of the light."""
    picture = draw(ball(metalness=metalness, roughness=roughness), DARK, environment=furnace,
                   background_image="environment", tone_mapping="none")
    assert_near(picture[12:52, 38:58], np.full((40, 20, 3), to_srgb(np.array(0.5))), 3)


@pytest.mark.parametrize("degrees, upper_right, lower_left", [
    (0, (1, 1, 1), (0, 0, 1)), (90, (0, 1, 1), (0, 0, 0)), (180, (0, 1, 0), (1, 0, 0))])
def test_a_mirror_shows_the_environment_where_it_is(draw, axes, degrees, upper_right, lower_left):
    """A quarter turn takes +Z to +X, and +X to -Z."""
    picture = draw(ball(metalness=1, roughness=0), DARK, environment=axes, environment_deg=degrees,
                   tone_mapping="none")
    assert_near(to_linear([picture[24, 56], picture[40, 40]]) * 2, [upper_right, lower_left], 0.05)


def test_an_environment_file_lights_plain_shapes(draw, axes):
    """A face gets (1 + cosine) / 2 of a lit hemisphere's radiance."""
    face = card("c", 16, 0, 64, 64, lit=True, deg=(0, 30, 0))
    picture = draw(face, DARK, environment=axes, tone_mapping="none", environment_intensity=1.5)
    assert_near(to_linear(picture[MIDDLE]), 0.75 * (1 + leaning(30)) / 2, 0.02)


@pytest.mark.parametrize("degrees, colors", [(0, [(0, 1, 0), (1, 0, 0)]),
                                             (180, [(1, 1, 1), (0, 0, 1)])])
def test_the_environment_as_background_lies_behind_the_camera_s_view(draw, axes, degrees, colors):
    picture = draw(environment=axes, background_image="environment", environment_deg=degrees)
    assert_near(to_linear([picture[8, 8], picture[56, 88]]) * 2, colors, 0.1)


@pytest.mark.parametrize("light", [(0.05, 0.02, 0.01), (0.5, 0.3, 0.1), (2, 1, 0.5), (9, 0, 0)])
def test_neutral_tone_mapping_and_exposure(draw, light):
    brightest = max(light)
    color = "#%02x%02x%02x" % tuple(np.round(to_srgb(np.array(light) / brightest)).astype(int))
    picture = draw(card("c", 0, 0, 96, 64, lit=True, color=color), sun(TOWARDS_EYE, intensity=0.5),
                   tone_mapping="neutral", exposure=2 * brightest)
    assert_near(picture[MIDDLE], to_srgb(khronos_neutral(light)), 2)


def test_unlit_colours_stay_exact_whatever_the_light(draw, axes):
    picture = draw(card("c", 0, 0, 8, 8, color="#ff1008"), environment=axes, exposure=3,
                   tone_mapping="neutral")
    assert_picture(picture, painted((0, 0, 8, 8, (255, 16, 8))))


def test_the_studio_makes_metal_bright_and_follows_the_lights(draw):
    def chrome(*lights, **render):
        return to_linear(draw(ball(metalness=1, roughness=0.1), *lights, **render)[16:48, 32:64])

    assert np.median(chrome()) > 0.2 and chrome().std() > 0.1
    assert np.median(chrome(sun(TOWARDS_EYE), environment="none")) < 0.01
    assert chrome(DARK).max() == 0
    red, _, blue = np.median(chrome(sun(TOWARDS_EYE, color="#ff0000")), axis=(0, 1))
    assert red > 0.15 and blue < 0.01


def tilted_texel(x, y):
    return np.round(127.5 + 127.5 * np.array([x, y, np.sqrt(1 - x * x - y * y)]))


def normal_seen(draw, scene):
    """Red light comes from +X, green from +Y and blue from the camera, over an even grey."""
    lights = [sun(axis, name, color=color, intensity=0.4) + sun(
        -np.array(axis), f"not_{name}", color=color, intensity=0.1) for axis, name, color in [
        ((1, 0, 0), "x", "#f00"), ((0, 1, 0), "y", "#0f0")]]
    seen = to_linear(draw(scene, *lights, sun(TOWARDS_EYE, color="#00f", intensity=0.4),
                          tone_mapping="none")[MIDDLE])
    return seen / 0.4


def test_a_shape_s_normal_map_has_x_right_and_y_up(draw, tmp_path):
    bumps = save_image(tmp_path / "n.png", [[tilted_texel(0.6, 0.3)]])
    assert_near(normal_seen(draw, card("c", 0, 0, 96, 64, lit=True, normal_map=bumps)),
                (0.6, 0.3, 0.74), 0.02)


@pytest.mark.parametrize("node, expected", [
    ({}, (0.6, 0.3)),
    ({"scale": (-1, 1, 1)}, (0.6 / 4, 0.3)),
    ({"rotation": (0, 0, np.sqrt(0.5), np.sqrt(0.5))}, (0.3 / 4, 0.6)),
    ({"rotation": (0, 1, 0, 0)}, (0.6, 0.3 / 4))], ids=["plain", "mirrored", "turned", "back"])
@pytest.mark.parametrize("skinned", [False, True])
def test_bumps_follow_their_surface(draw, plate, node, expected, skinned):
    """The lights from -X and -Y are a quarter as bright. From behind, a bump is a dent."""
    file = Gltf()
    material = pbr(doubleSided=True,
                   normalTexture={"index": file.texture([[tilted_texel(0.6, 0.3)]])})
    if skinned:
        skin = file.skin([file.node(**node), file.node(**node)], [np.eye(4)] * 2)
        scene = plate(file, material, {"skin": skin}, JOINTS_0=[(0, 1, 0, 0)] * 4,
                      WEIGHTS_0=[(0.5, 0.5, 0, 0)] * 4)
    else:
        scene = plate(file, material, node)
    assert_near(normal_seen(draw, scene), (*expected, 0.74), 0.02)


def test_each_texture_has_its_own_coordinates(draw, plate):
    """The colour's stripes run across. The emission's are on the second set, twice as dense."""
    file = Gltf()
    material = pbr(emissiveFactor=(1, 1, 1), emissiveTexture={
        "index": file.texture([[BLUE, (0, 0, 0)]], **NEAREST), "texCoord": 1,
        "extensions": {"KHR_texture_transform": {"scale": (2, 1)}}})
    material["pbrMetallicRoughness"]["baseColorTexture"] = {
        "index": file.texture([[RED, GREEN]], **NEAREST)}
    material["occlusionTexture"] = {"index": file.texture([[WHITE]]), "texCoord": 1}
    scene = plate(file, material, TEXCOORD_1=[(1, 0), (1, 1), (0, 1), (0, 0)])
    picture = draw(scene, sun(TOWARDS_EYE), tone_mapping="none")
    assert (picture[20:48:8, 40:64:16] > 127).tolist() == [
        [[True, False, blue], [False, True, blue]] for blue in (True, False, True, False)]


def test_occlusion_dims_ambient_light_alone(draw, plate):
    file = Gltf()
    scene = plate(file, pbr((0.1, 0.1, 0.1), occlusionTexture={
        "index": file.texture([[(0, 255, 255)]]), "strength": 0.75}))
    picture = draw(scene, section("light sky", type="ambient", color="#f00", intensity=4),
                   sun(TOWARDS_EYE, color="#00f", intensity=4))
    assert_near(to_linear(picture[MIDDLE]), (0.11, 0, 0.4), 0.01)


def test_config_keys_replace_a_model_s_finish(draw, plate, axes):
    def drawn(material, **keys):
        return draw(plate(Gltf(), material, keys=keys), sun(leaning(30)), environment=axes)

    gold = 1, 0.7, 0.3
    assert_picture(drawn(pbr(gold), metalness=1, roughness=0.4), drawn(pbr(gold, 1, 0.4)), 1)
    assert_picture(drawn(pbr(gold, 1, 0.2), metalness=0, roughness=1), drawn(pbr(gold)), 1)


def test_sheen_shows_and_so_does_clearcoat_except_on_vc4(draw, plate, furnace, gpu):
    def added(extension, **factors):
        def drawn(**members):
            scene = plate(Gltf(), pbr((0, 0, 0), 1, **members), keys={"deg": (0, 60, 0)})
            return to_linear(draw(scene, DARK, environment=furnace, tone_mapping="none")[MIDDLE])

        return (drawn(extensions={f"KHR_materials_{extension}": factors}) - drawn()) / 0.5

    # Integrating Charlie's BRDF at 60 degrees gives 0.28, and Schlick's formula there 0.07.
    assert_near(added("sheen", sheenColorFactor=(0, 0, 1), sheenRoughnessFactor=1),
                (0, 0, 0.28), 0.03)
    assert_near(added("clearcoat", clearcoatFactor=1), [0.07 * (gpu == "gles3")] * 3, 0.01)


@pytest.mark.parametrize("shading", ["full", "simple"])
def test_black_velvet_has_the_colour_of_its_sheen_map(draw, plate, shading):
    """Seen from 60 degrees, the fibres reflect 0.28 of an even light."""
    file = Gltf()
    velvet = pbr((0, 0, 0), extensions={"KHR_materials_sheen": {
        "sheenColorFactor": (1, 1, 1), "sheenRoughnessFactor": 1,
        "sheenColorTexture": {"index": file.texture([[BLUE]])}}})
    scene = plate(file, velvet, keys={"deg": (0, 60, 0)})

    def blueness(light):
        red, _, blue = to_linear(draw(scene, light, shading=shading, tone_mapping="none")[MIDDLE])
        return blue - red

    assert_near(blueness(section("light sky", type="ambient", intensity=1)), 0.28, 0.03)
    assert 0.15 < blueness(sun(leaning(60))) < 0.32


def test_glass_tints_what_is_behind_it(draw, plate):
    glass = pbr((1, 0.2, 0), 0, 0, extensions={"KHR_materials_transmission": {
        "transmissionFactor": 1}})
    picture = draw(plate(Gltf(), glass), card("white", 0, 0, 48, 64, z=-5), DARK)
    assert_near(picture[32, 40], to_srgb(0.96 * np.array([1, 0.2, 0])), 2)
    assert_near(picture[32, 56], (0, 0, 0), 0)


def test_simple_shading_keeps_a_metal_s_colour_and_reflects_nothing(draw):
    lights = sun(leaning(60), intensity=0.8)
    simple = draw(card("c", 0, 0, 96, 64, lit=True, color="#ffc040", metalness=1), lights,
                  shading="simple")
    assert_near(simple[MIDDLE], to_srgb(0.4 * to_linear((255, 192, 64))), 2)


@pytest.mark.parametrize("degrees, lit", [(0, 1), (60, 0.75), (90, 0.25), (150, 0)])
def test_mtoon_ramps_from_shade_to_lit(draw, plate, degrees, lit):
    """The ramp runs from a cosine of -0.25 to 0.75."""
    material = mtoon((1, 0, 0), shadeColorFactor=(0, 0, 1), shadingToonyFactor=0.5,
                     shadingShiftFactor=-0.25)
    picture = draw(plate(Gltf(), material), sun(leaning(degrees)))
    assert_near(picture[MIDDLE], to_srgb(np.array([lit, 0, 1 - lit])), 1)


def test_mtoon_s_shade_follows_a_new_texture(draw, plate, tmp_path):
    file = Gltf()
    old = {"index": file.texture([[RED]])}
    material = mtoon(shadeColorFactor=(0.5, 0.5, 0.5), shadeMultiplyTexture=old)
    material["pbrMetallicRoughness"]["baseColorTexture"] = old
    new = save_image(tmp_path / "new.png", [[GREEN, BLUE]])
    scene = plate(file, material, keys={"texture": new, "filter": "nearest"})
    assert_near(to_linear(draw(scene, sun(-TOWARDS_EYE))[32, 47:49]),
                [(0, 0.5, 0), (0, 0, 0.5)], 0.01)


@pytest.mark.parametrize("color, expected", [("#f00", (0.5, 0, 0)), ("#0ff", (0, 0.25, 0.5))])
def test_mtoon_s_shade_stays_the_same_share_of_a_part_s_colour(draw, plate, color, expected):
    """The file's colour has no blue, so that takes the share of red, its brightest."""
    scene = plate(Gltf(), mtoon((0.8, 0.4, 0), shadeColorFactor=(0.4, 0.1, 0)))
    picture = draw(scene, section("part plate/plate", color=color), sun(-TOWARDS_EYE))
    assert_near(to_linear(picture[MIDDLE]), expected, 0.01)


def test_several_lights_do_not_bleach_mtoon(draw, plate):
    scene = plate(Gltf(), mtoon((0.8, 0.5, 0.2), shadeColorFactor=(0.4, 0.2, 0.2)))
    picture = draw(scene, sun(TOWARDS_EYE, intensity=3), sun(-TOWARDS_EYE, "back"))
    assert_near(picture[MIDDLE], to_srgb(np.array([0.7, 0.425, 0.2])), 1)


def test_mtoon_s_rim_and_matcap(draw, plate):
    """The matcap is green on its right half alone, and the rim is 1 minus the cosine, squared."""
    file = Gltf()
    material = mtoon((0, 0, 0), parametricRimColorFactor=(1, 0, 0), rimLightingMixFactor=0,
                     parametricRimFresnelPowerFactor=2,
                     matcapTexture={"index": file.texture([[(0, 0, 0), GREEN]], **NEAREST)})
    for degrees, green in (60, 1), (-60, 0):
        picture = draw(plate(file, material, keys={"deg": (0, degrees, 0)}), DARK)
        assert_near(picture[MIDDLE], to_srgb(np.array([0.25, green, 0])), 1)
        file.json["nodes"].clear()


def test_mtoon_s_outline_is_a_hull_of_its_width(draw, tmp_path):
    file = Gltf()
    corners = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
    faces = [(0, 2, 4), (2, 1, 4), (1, 3, 4), (3, 0, 4), (2, 0, 5), (1, 2, 5), (3, 1, 5), (0, 3, 5)]
    material = file.add("materials", **mtoon(
        (0, 0, 1), outlineWidthMode="worldCoordinates", outlineWidthFactor=6,
        outlineColorFactor=(1, 0, 0), outlineLightingMixFactor=0))
    file.node(mesh=file.mesh(file.primitive(corners * 20.2, faces, NORMAL=corners,
                                            material=material)))
    picture = draw(section("node gem", model=file.save(tmp_path / "gem.glb"), position=CENTRE),
                   sun(TOWARDS_EYE))
    assert extent(picture[..., 2] > 0) == (28, 12, 40, 40)
    assert extent(picture[..., 0] > 0) == (22, 6, 52, 52)


def test_mtoon_s_textures_scroll_with_time(plate, gpu, tmp_path):
    file = Gltf()
    material = mtoon(uvAnimationScrollXSpeedFactor=0.25, uvAnimationScrollYSpeedFactor=0.125)
    material["pbrMetallicRoughness"]["baseColorTexture"] = {
        "index": file.texture([[RED, GREEN], [BLUE, WHITE]], **NEAREST)}
    (tmp_path / "s.ini").write_text(ORTHO + plate(file, material) + sun(TOWARDS_EYE))

    def at(seconds):
        run("ringside", "render", "-c", tmp_path / "s.ini", "--set", "display.size=96x64", "--time",
            str(seconds), "-o", tmp_path / "o.png", env=environment(strict=gpu == "vc4"))
        return np.array(Image.open(tmp_path / "o.png").convert("RGB"), int)[16:48, 32:64]

    for seconds in 1, 80001:
        assert_picture(at(seconds), np.roll(at(0), (-4, -8), (0, 1)))


def test_fine_detail_keeps_its_brightness_from_afar(draw, plate):
    """Half of the texels are black, and an average of their sRGB values would give 128."""
    file = Gltf()
    material = pbr()
    material["pbrMetallicRoughness"]["baseColorTexture"] = {
        "index": file.texture(np.tile([[WHITE, (0, 0, 0)]], (255, 128, 1)))}
    picture = draw(plate(file, material), sun(TOWARDS_EYE))
    assert_near(picture[MIDDLE], [to_srgb(np.array(0.5))] * 3, 2)


def test_a_background_picture_covers_the_view_without_stretching(draw, tmp_path):
    """The picture is 6 by 8, so its top and bottom quarters are cut off."""
    rows = [[WHITE] * 6] * 2 + [[RED] * 3 + [GREEN] * 3] * 2 + [[BLUE] * 6] * 2 + [[WHITE] * 6] * 2
    image = save_image(tmp_path / "b.png", np.kron(rows, np.ones((16, 16, 1))))
    picture = draw(card("c", 0, 0, 8, 8, z=-700), background_image=image)
    assert_picture(picture, painted((0, 0, 48, 32, RED), (48, 0, 48, 32, GREEN),
                                    (0, 32, 96, 32, BLUE), (0, 0, 8, 8, WHITE)))


@pytest.mark.parametrize("opacity, kept", [(1, 137), (0.5, 196)])
def test_a_floor_shows_only_its_shadows(draw, opacity, kept):
    """The sun gives three quarters of the light, and a quarter is 137 in sRGB."""
    picture = draw(card("floor", 0, 0, 96, 64, shadow_only=True, opacity=opacity),
                   card("caster", 8, 16, 24, 32, z=40, color="#00f"),
                   section("light sun", direction=(1, 0, -1), intensity=0.6 * np.sqrt(2)),
                   section("light sky", type="ambient", intensity=0.2), background="#ff0000")
    assert_near(picture[32, 4:96:18], [RED, BLUE, RED, (kept, 0, 0), RED, RED], 1)
