"""glTF, GLB and VRM: small generated files, and the corpus against its reference values."""

import ctypes
import json
import struct
from collections import Counter

import numpy as np
import pytest

from geometry import assert_near, euler, in_memory_order, move, stretch, turn
from gltf_writer import Gltf, data_uri, unlit
from harness import run
from pixel_scene import (BLACK, BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, painted,
                         save_image, section, to_srgb, tone_mapped)

QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
NEAREST = {"magFilter": 9728, "minFilter": 9728}
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
SQUARE = 0, -32, 32, 32  # the top left pixels of the easel
HALF = np.sqrt(0.5)


def figure(path):
    return ORTHO + section("figure it", model=f'"{path}"', scale=1, up="y")


@pytest.fixture
def view(show, tmp_path):
    """Shows a file as the figure `it`, on the easel."""
    def view_file(file, more="", name="model.glb"):
        return show(figure(file.save(tmp_path / name)) + more)

    return view_file


def with_square(file, material, node=None, **members):
    """Adds the usual square, in a material of these members."""
    square = file.quad(*SQUARE, material=file.add("materials", **material), **members)
    file.node("square", mesh=file.mesh(square), **(node or {}))
    return file


def tiles(rows):
    """The usual square, divided into these colours."""
    height, width = 32 // len(rows), 32 // len(rows[0])
    return painted(*((x * width, y * height, width, height, color)
                     for y, row in enumerate(rows) for x, color in enumerate(row)))


def morphs(daemon):
    return daemon.ask("list", figure="it")["morphs"]


def box_of(points):
    return np.array([np.min(points, axis=0), np.max(points, axis=0)])


def warnings_of(path):
    config = path.with_name("check.ini")
    config.write_text(figure(path))
    return run("ringside", "check", "--config", config).stderr


# Nodes


@pytest.mark.parametrize("name", ["model.glb", "model.gltf", "MODEL ü.VRM"])
def test_nodes_keep_their_names_and_transforms(view, name):
    sheared = move(0, 0, 3) @ euler([10, 20, 30]) @ stretch(1, 2, 3) @ turn("x", 40)
    file = Gltf(nodes=[
        {"name": "tip of the arm", "translation": [1, 1, 1]},
        {"children": [0], "matrix": in_memory_order(sheared)},
        {"name": "肩", "children": [1], "translation": [1, 2, 3], "rotation": [0, 0, HALF, HALF],
         "scale": [2, 2, -2]}])
    daemon = view(file, name=name)

    shoulder = move(1, 2, 3) @ turn("z", 90) @ stretch(2, 2, -2)
    assert list(daemon.positions("it")) == ["肩", "node_1", "tip of the arm"]
    assert_near(daemon.matrix("it/tip of the arm"), shoulder @ sheared @ move(1, 1, 1), 1e-4)


@pytest.mark.parametrize("members, names", [
    ({"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 2]}]}, ["root", "b", "c"]),
    ({"scenes": [{"nodes": [0, 2]}, {"nodes": [1]}]}, ["root", "a", "c"]),
    ({"scenes": None}, ["root", "a", "b", "c"])])
def test_only_the_default_scene_is_shown(view, members, names):
    file = Gltf(nodes=[{"name": name} for name in "abc"], **members)
    assert list(view(file).positions("it")) == names


def test_a_mesh_is_drawn_for_each_node_and_keeps_its_front_when_mirrored(view):
    file = Gltf()
    mesh = file.mesh(file.quad(0, -8, 8, 8, material=file.add("materials", **unlit())))
    file.node("plain", mesh=mesh)
    file.node("mirrored", mesh=mesh, translation=[40, 0, 0], scale=[-2, 1, 1])
    file.node("turned away", mesh=mesh, translation=[60, 0, 0], rotation=[0, 1, 0, 0])
    skinned = file.quad(0, -8, 8, 8, material=0, JOINTS_0=[(0, 0, 0, 0)] * 4,
                        WEIGHTS_0=[(1, 0, 0, 0)] * 4)
    bone = file.node("mirrored bone", translation=[80, 0, 0], scale=[-1, 1, 1])
    file.node(parent=bone, mesh=file.mesh(skinned), skin=file.add("skins", joints=[bone]))
    assert_picture(view(file).picture(),
                   painted((0, 0, 8, 8, WHITE), (24, 0, 16, 8, WHITE), (72, 0, 8, 8, WHITE)))


# Buffers and accessors


def test_files_beside_it_are_found_by_escaped_names(view, tmp_path):
    file = Gltf(images=[{"uri": "my%20maps/100%25%20%C3%BC.png"}], samplers=[NEAREST],
                textures=[{"source": 0, "sampler": 0}])
    with_square(file, unlit(texture={"index": 0}))
    file.json["buffers"] = [{"uri": "50% ❤.bin", "byteLength": len(file.data)}]
    (tmp_path / "50% ❤.bin").write_bytes(file.data)
    (tmp_path / "my maps").mkdir()
    save_image(tmp_path / "my maps/100% ü.png", QUARTERS)
    assert_picture(view(file, name="model.gltf").picture(), tiles(QUARTERS))


def test_an_image_may_be_a_data_uri(view, tmp_path):
    png = save_image(tmp_path / "image.png", QUARTERS).read_bytes()
    file = Gltf(images=[{"uri": data_uri(png)}], samplers=[NEAREST],
                textures=[{"source": 0, "sampler": 0}])
    assert_picture(view(with_square(file, unlit(texture={"index": 0}))).picture(), tiles(QUARTERS))


def test_text_saved_by_notepad_is_read(show, tmp_path):
    path = with_square(Gltf(), unlit()).save(tmp_path / "model.gltf")
    text = json.dumps(json.loads(path.read_text()), indent=1).replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert_picture(show(figure(path)).picture(), tiles([[WHITE]]))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantized_positions_with_a_stride_and_offsets(view, dtype, normalized):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    points = np.array([(least, 0, 1), (most, 20, 2), (0, 100, 3)])
    file = Gltf(extensionsRequired=["KHR_mesh_quantization"])
    file.view(b"something else")
    size = np.dtype(dtype).itemsize
    padded = np.pad(points, ((0, 0), (4, 1)), constant_values=77)
    positions = file.accessor(padded[:, :3], dtype, normalized=normalized, byteOffset=4 * size,
                              bufferView=file.view(padded.astype(dtype).tobytes(),
                                                   byteStride=8 * size))
    file.node(mesh=file.mesh(file.primitive(positions)))

    expected = np.maximum(points / most, -1) if normalized else points
    assert_near(view(file).bounds("it"), box_of(expected), 1e-6 * np.abs(expected).max())


def sparse(file, rows, values):
    return {"count": len(rows),
            "indices": {"bufferView": file.view(bytes(rows)), "componentType": 5121},
            "values": {"bufferView": file.view(np.float32(values).tobytes())}}


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_values_lie_over_the_data_or_over_zeros(view, has_base):
    file = Gltf()
    positions = file.accessor([(-1, -2, -3), (9, 9, 9), (-9, -9, -9)],
                              sparse=sparse(file, [1, 2], [(4, 1, 1), (1, 5, 6)]))
    if not has_base:
        del file.json["accessors"][positions]["bufferView"]
    file.node(mesh=file.mesh(file.primitive(positions)))
    assert_near(view(file).bounds("it"), [(-1, -2, -3) if has_base else (0, 0, 0), (4, 5, 6)])


def meshopt_encode(name, *arguments):
    """By meshoptimizer's own encoder."""
    encode = getattr(ctypes.CDLL("libmeshoptimizer.so"), f"meshopt_encode{name}")
    out = ctypes.create_string_buffer(4096)
    size = encode(out, *(ctypes.c_size_t(argument) if isinstance(argument, int) else argument
                         for argument in (len(out), *arguments)))
    return out.raw[:size]


def compress(file, accessor, packed, **members):
    file.json["extensionsRequired"] = ["EXT_meshopt_compression"]
    stored = file.json["bufferViews"][file.view(packed)]
    file.json["bufferViews"][file.json["accessors"][accessor]["bufferView"]] = {
        "buffer": 1, "byteLength": members["count"] * members["byteStride"],
        "extensions": {"EXT_meshopt_compression": {**stored, **members}}}


@pytest.mark.parametrize("mode, encoder", [("TRIANGLES", "IndexBuffer"),
                                           ("INDICES", "IndexSequence")])
def test_meshopt_compression(view, mode, encoder):
    file = with_square(Gltf(), unlit())
    square = file.json["meshes"][0]["primitives"][0]
    mantissas = np.int32([(0, -8, 0), (8, -8, 0), (8, 0, 0), (0, 0, 0)])
    times_four = (mantissas & 0xffffff | 2 << 24).astype("uint32")
    compress(file, square["attributes"]["POSITION"],
             meshopt_encode("VertexBuffer", times_four.tobytes(), 4, 12),
             mode="ATTRIBUTES", filter="EXPONENTIAL", count=4, byteStride=12)
    compress(file, square["indices"],
             meshopt_encode(encoder, np.uint32([0, 1, 2, 0, 2, 3]).tobytes(), 6),
             mode=mode, count=6, byteStride=4)
    assert_picture(view(file).picture(), tiles([[WHITE]]))


# Primitives


@pytest.mark.parametrize("mode, order", [
    (4, [0, 1, 4, 0, 4, 5, 1, 2, 3, 1, 3, 4]), (5, [5, 0, 4, 1, 3, 2]), (6, [1, 2, 3, 4, 5, 0])])
@pytest.mark.parametrize("indexed", [True, False])
def test_lists_strips_and_fans_all_face_the_front(view, mode, order, indexed):
    rim = np.array([(0, -32, 0), (16, -32, 0), (32, -32, 0), (32, 0, 0), (16, 0, 0), (0, 0, 0)])
    file = Gltf(materials=[unlit()])
    corners = (rim, order) if indexed else (rim[order],)
    file.node(mesh=file.mesh(file.primitive(*corners, mode=mode, material=0)))
    assert_picture(view(file).picture(), tiles([[WHITE]]))


@pytest.mark.parametrize("mode, sides", [(0, ""), (1, "top bottom"), (2, "top right bottom left"),
                                         (3, "top right bottom")])
def test_points_and_lines_without_normals_are_unlit(view, mode, sides):
    file = Gltf()
    corners = [(10.5, -10.5, 0), (40.5, -10.5, 0), (40.5, -40.5, 0), (10.5, -40.5, 0)]
    file.node(mesh=file.mesh(file.primitive(corners, mode=mode)))
    white = view(file).picture().min(axis=2) == 255

    middles = {"top": (10, 25), "right": (25, 40), "bottom": (40, 25), "left": (25, 10)}
    assert [side for side, pixel in middles.items() if white[pixel]] == sides.split()
    assert white[9:12, 9:12].any() and white[39:42, 39:42].any() and not white[25, 25]


@pytest.mark.parametrize("normal, brightness", [(None, 1), ((0.8, 0, 0.6), 0.6)])
def test_normals_are_the_files_or_flat(view, normal, brightness):
    grey = {"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0}}
    file = with_square(Gltf(), grey, **({"NORMAL": [normal] * 4} if normal else {}))
    sun = section("light sun", type="directional", direction=(0, 0, -1))
    assert_near(view(file, sun).picture()[16, 16], [to_srgb(0.5 * brightness)] * 3, 3)


# Materials


@pytest.mark.parametrize("row, dtype", [((0.2, 1, 0.6), "float32"), ((51, 255, 153, 0), "uint8")])
def test_vertex_colours_multiply_the_base_colour_in_linear_light(view, row, dtype):
    file = Gltf()
    colors = file.accessor([row] * 4, dtype, normalized=dtype == "uint8")
    picture = view(with_square(file, unlit(1, 0.5, 0.5), COLOR_0=colors)).picture()
    assert_picture(picture, tiles([[to_srgb(np.array([0.2, 0.5, 0.3])).round()]]), 2)


@pytest.mark.parametrize("info, transform, sampler, expected", [
    ({}, {}, {}, QUARTERS),
    ({"texCoord": 1}, {}, {}, [[GREEN]]),
    ({}, {"texCoord": 1}, {}, [[GREEN]]),
    ({}, {"offset": [0, 0.5], "scale": [1, 0.5]}, {}, [[BLUE, WHITE]]),
    ({}, {"offset": [0, 1], "rotation": np.pi / 2}, {"wrapS": 33071, "wrapT": 33071},
     [[BLUE, RED], [WHITE, GREEN]]),
    ({}, {"scale": [2, 0.5]}, {}, [[RED, GREEN, RED, GREEN]]),
    ({}, {"scale": [2, 2]}, {"wrapS": 33648, "wrapT": 33071},
     [[RED, GREEN, GREEN, RED]] + 3 * [[BLUE, WHITE, WHITE, BLUE]])])
def test_textures_with_their_coordinates_transforms_and_samplers(
        view, info, transform, sampler, expected):
    file = Gltf()
    texture = {"index": file.texture(QUARTERS, **NEAREST, **sampler), **info,
               "extensions": {"KHR_texture_transform": transform}}
    with_square(file, unlit(texture=texture), TEXCOORD_1=[(0.75, 0.25)] * 4)
    assert_picture(view(file).picture(), tiles(expected))


@pytest.mark.parametrize("members, expected", [
    ({}, [RED, RED, RED, RED]),
    ({"alphaMode": "MASK"}, [BLACK, BLACK, RED, RED]),
    ({"alphaMode": "MASK", "alphaCutoff": 0.25}, [BLACK, RED, RED, RED]),
    ({"alphaMode": "BLEND"}, [BLACK, (80, 0, 0), (160, 0, 0), (204, 0, 0)])])
def test_alpha_modes(view, members, expected):
    file = Gltf()
    texture = file.texture([[(*RED, alpha) for alpha in (0, 100, 200, 255)]], **NEAREST)
    with_square(file, unlit(alpha=0.8, texture={"index": texture}, **members))
    assert_picture(view(file).picture(), tiles([expected]), 1)


@pytest.mark.parametrize("double_sided, color", [(False, BLACK), (True, WHITE)])
def test_only_a_double_sided_face_has_a_back(view, double_sided, color):
    turned = {"translation": [32, 0, 0], "rotation": [0, 1, 0, 0]}
    file = with_square(Gltf(), unlit(doubleSided=double_sided), turned)
    assert_picture(view(file).picture(), tiles([[color]]))


DARKNESS = section("light dark", type="ambient", intensity=0)


def test_emission_with_its_strength_and_texture(view):
    file = Gltf()
    with_square(file, {
        "emissiveFactor": [0.25, 0.5, 0],
        "emissiveTexture": {"index": file.texture(QUARTERS, **NEAREST)},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}}})
    expected = [[(188, 0, 0), tone_mapped(GREEN)], [BLACK, tone_mapped((188, 255, 0))]]
    assert_picture(view(file, DARKNESS).picture(), tiles(expected), 2)


def test_an_unlit_material_has_no_emission(view):
    file = with_square(Gltf(), unlit(1, 0, 0, emissiveFactor=[0, 1, 0]))
    assert_picture(view(file).picture(), tiles([[RED]]))


def test_specular_glossiness_gives_its_diffuse_colour(view):
    file = Gltf(extensionsRequired=["KHR_materials_pbrSpecularGlossiness"])
    material = unlit(0, 0, 0)
    material["extensions"]["KHR_materials_pbrSpecularGlossiness"] = {
        "diffuseFactor": [1, 0, 1, 1],
        "diffuseTexture": {"index": file.texture(QUARTERS, **NEAREST)}}
    assert_picture(view(with_square(file, material)).picture(),
                   tiles([[RED, BLACK], [BLUE, (255, 0, 255)]]))


def test_a_smooth_surface_has_a_highlight_and_a_rough_one_none(view):
    def lit(roughness):
        black = {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": roughness}
        file = with_square(Gltf(), {"pbrMetallicRoughness": black})
        sun = section("light sun", type="directional", direction=(0, 0, -1))
        return view(file, sun, f"{roughness}.glb").picture()[16, 16, 0]

    assert lit(1) == 0 and lit(0.3) > 50


@pytest.mark.parametrize("of_file, of_material", [
    ({"VRM": {"materialProperties": [{"shader": "VRM/MToon",
                                      "vectorProperties": {"_Color": [1, 0, 0, 1]}}]}}, {}),
    ({}, {"VRMC_materials_mtoon": {}})])
def test_mtoon_ignores_vertex_colours(view, of_file, of_material):
    material = {**unlit(1, 0, 0), "extensions": of_material}
    file = with_square(Gltf(extensions=of_file), material, COLOR_0=[(0, 0, 0)] * 4)
    assert_picture(view(file, section("light sky", type="ambient")).picture(), tiles([[RED]]))


def test_a_missing_texture_is_named_and_the_rest_is_shown(view, tmp_path):
    file = Gltf(images=[{"uri": "lost%20skin.png"}], textures=[{"source": 0}])
    with_square(file, unlit(1, 0, 0, texture={"index": 0}))
    assert_picture(view(file).picture(), tiles([[RED]]))
    assert "lost skin.png" in warnings_of(tmp_path / "model.glb")


def test_an_animated_material_is_warned_of(tmp_path):
    file = with_square(Gltf(), unlit())
    file.clip("fade", (None, "pointer", [0], [1], "STEP"))
    spoil(file.json, "animations/0/channels/0/target/extensions", {"KHR_animation_pointer": {}})
    assert "KHR_animation_pointer" in warnings_of(file.save(tmp_path / "model.glb"))


# Skins and morphs


def test_each_node_bends_a_shared_mesh_by_its_own_skin_and_not_by_its_transform(view):
    file = Gltf()
    mesh = file.mesh(file.primitive(TRIANGLE, JOINTS_0=[(1, 0, 0, 0)] * 3,
                                    WEIGHTS_0=[(1, 0, 0, 0), (0.5, 0.5, 0, 0), (1, 0, 0, 0)]))
    still, up, back = (file.node(translation=place) for place in ([0, 0, 0], [0, 8, 0], [0, 0, -4]))
    file.node(mesh=mesh, skin=file.skin([still, up], [np.eye(4), move(0, 2, 0)]), scale=[9, 9, 9])
    file.node(mesh=mesh, skin=file.add("skins", joints=[back, back]), translation=[50, 0, 0])
    assert_near(view(file).bounds("it"), [(0, 0, -4), (1, 7, 0)], 0.02)


def test_a_bone_keeps_a_name_that_it_shares_with_its_mesh(view):
    file = Gltf()
    file.node("Head", skin=file.add("skins", joints=[1]), mesh=file.mesh(
        file.primitive(TRIANGLE, JOINTS_0=[(0, 0, 0, 0)] * 3, WEIGHTS_0=[(1, 0, 0, 0)] * 3)))
    file.node("Head")
    daemon = view(file)
    daemon.pose({"it/Head": {"position": [5, 0, 0]}})
    assert_near(daemon.bounds("it"), [(5, 0, 0), (6, 1, 0)])


def test_the_strongest_four_of_eight_weights_are_kept(view):
    file = Gltf()
    joints = [file.node(translation=[2 ** i, 0, 0]) for i in range(8)]
    weights = np.array([0.01, 0.4, 0.02, 0.1, 0.03, 0.2, 0.04, 0.2])
    file.node(skin=file.add("skins", joints=joints), mesh=file.mesh(file.primitive(
        TRIANGLE, JOINTS_0=[range(4)] * 3, JOINTS_1=[range(4, 8)] * 3,
        WEIGHTS_0=[weights[:4]] * 3, WEIGHTS_1=[weights[4:]] * 3)))
    shift = np.average([2, 8, 32, 128], weights=weights[1::2])
    assert_near(view(file).bounds("it")[:, 0], [shift, shift + 1], 0.5)


def face(file, node=None, **members):
    """Two triangles. One morph moves the first right by 1; another the second up by 1."""
    still, right, up = ({"POSITION": [step] * 3} for step in ((0, 0, 0), (1, 0, 0), (0, 1, 0)))
    mesh = file.mesh(file.primitive(TRIANGLE, targets=[right, still]),
                     file.primitive(TRIANGLE, targets=[still, up]), **members)
    file.node("face", mesh=mesh, **(node or {}))
    return file


NAMED = {"targetNames": ["wide", "tall"]}


def test_morphs_are_set_by_name(view):
    daemon = view(face(Gltf(), extras=NAMED, weights=[0.5, 0.25]))
    assert morphs(daemon) == {"wide": 0.5, "tall": 0.25}
    assert_near(daemon.bounds("it")[1], (1.5, 1.25, 0))
    daemon.ask("pose", figure="it", morphs={"face:tall": 1})
    assert_near(daemon.bounds("it")[1], (1.5, 2, 0))


def test_primitives_share_their_vertices_and_sparse_morphs(view):
    file = Gltf()
    positions = file.accessor(TRIANGLE * 2)
    target = {"POSITION": file.add("accessors", componentType=5126, type="VEC3", count=6,
                                   sparse=sparse(file, [1, 5], [(2, 0, 0), (0, 4, 0)]))}
    file.node(mesh=file.mesh(file.primitive(positions, [0, 1, 2], [target]),
                             file.primitive(positions, [5, 3, 4], [target]), weights=[0.5]))
    assert_near(view(file).bounds("it"), [(0, 0, 0), (2, 3, 0)])


def test_nameless_morphs_are_numbered_and_a_nodes_weights_win(view):
    daemon = view(face(Gltf(), {"weights": [0, 0.75]}, weights=[0.5, 0.25]))
    assert morphs(daemon) == {"0": 0, "1": 0.75}


# Clips


@pytest.mark.parametrize("interpolation, values, expected", [
    ("STEP", [2, 6], [2, 2, 6]),
    ("LINEAR", [2, 6], [2, 3, 6]),
    # Hermite's weights at a quarter are 54, 9, 10 and -3 64ths; slopes count for the 2 seconds.
    ("CUBICSPLINE", [99, 2, 1, 5, 6, 99], [2, (54 * 2 + 9 * 2 + 10 * 6 - 3 * 10) / 64, 6])])
def test_keys_of_places_scales_and_weights(view, interpolation, values, expected):
    file = face(Gltf())
    spread = np.outer(values, [1, 2, 3])
    file.clip(None, (0, "translation", [1, 3], spread, interpolation),
              (0, "scale", [1, 3], spread, interpolation),
              (0, "weights", [1, 3], spread[:, :2].ravel() / 100, interpolation))
    daemon = view(file)

    assert daemon.ask("list", figure="it")["clips"] == ["0"]
    for seconds, value in zip([0.5, 1.5, 3], expected):
        daemon.hold("it", seconds, clip="0")
        vector = value * np.array([1, 2, 3])
        assert_near(daemon.matrix("it/face"), move(*vector) @ stretch(*vector))
        assert_near(list(morphs(daemon).values()), vector[:2] / 100)


def test_normalized_rotations_turn_the_short_way(view):
    file = face(Gltf())
    keys = file.accessor([(0, 0, 0, 32767), (0, 0, -23170, -23170)], "int16", normalized=True)
    file.clip("nod", (0, "rotation", [0, 3], keys, "LINEAR"))
    daemon = view(file)
    daemon.hold("it", 1, clip="nod")
    assert_near(daemon.matrix("it/face"), turn("z", 30), 1e-4)


# VRM


def vrm0(bones=(), groups=()):
    return {"VRM": {
        "humanoid": {"humanBones": [{"bone": bone, "node": node} for bone, node in bones]},
        "blendShapeMaster": {"blendShapeGroups": list(groups)}}}


EXPRESSIONS = {
    "joy": vrm0(groups=[
        {"name": "Big Smile", "presetName": "joy", "binds": [
            {"mesh": 0, "index": 0, "weight": 50}, {"mesh": 0, "index": 1, "weight": 100},
            {"mesh": 0, "index": -1, "weight": 100}]},
        {"name": "wide", "presetName": "unknown",
         "binds": [{"mesh": 0, "index": 0, "weight": 100}]}]),
    "happy": {"VRMC_vrm": {"expressions": {
        "preset": {"happy": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 0.5},
                                                  {"node": 0, "index": 1, "weight": 1}]}},
        "custom": {"wide": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}]}}}}}}


@pytest.mark.parametrize("smile", EXPRESSIONS)
def test_an_expression_moves_its_morphs_once_even_if_named_after_one(view, smile):
    daemon = view(face(Gltf(extensions=EXPRESSIONS[smile]), extras=NAMED))
    daemon.ask("pose", figure="it", morphs={smile: 0.5})
    assert_near(daemon.bounds("it")[1], (1.25, 1.5, 0))
    daemon.ask("pose", figure="it", morphs={smile: 0, "wide": 1})
    assert_near(daemon.bounds("it")[1], (2, 1, 0))


def nameless_body(file, thumb):
    """A T-pose whose nodes only a map can tell apart. Returns their indices by bone."""
    nodes = {}

    def limb(parent, step, bones):
        for bone in bones:
            parent = nodes[bone] = file.node(parent=parent, translation=step)

    limb(None, [0, 0.3, 0], ["hips", "spine", "head"])
    for side, x in ("left", 0.2), ("right", -0.2):
        limb(nodes["spine"], [x, 0, 0],
             [side + bone for bone in ("UpperArm", "LowerArm", "Hand", *thumb)])
        limb(nodes["hips"], [x / 9, -0.3, 0],
             [side + bone for bone in ("UpperLeg", "LowerLeg", "Foot")])
    return nodes


@pytest.mark.parametrize("extension", ["VRM", "VRMC_vrm", "VRMC_vrm_animation"])
def test_the_humanoid_map_is_read_in_vrm_1s_spelling(view, extension):
    thumb = ["ThumbMetacarpal", "ThumbProximal", "ThumbDistal"]
    expected = nameless_body(Gltf(), thumb)
    file = Gltf()
    if extension == "VRM":
        nodes = nameless_body(file, ["ThumbProximal", "ThumbIntermediate", "ThumbDistal"])
        file.json["extensions"] = vrm0([*nodes.items(), ("jaw", -1)])
    else:
        bones = {bone: {"node": node} for bone, node in nameless_body(file, thumb).items()}
        file.json["extensions"] = {extension: {"humanoid": {"humanBones": bones}}}

    found = view(file).ask("list", figure="it")["humanoid"]
    assert found == {bone: f"node_{node}" for bone, node in expected.items()}


# Bad files


def sound_file():
    """With a little of everything to spoil."""
    file = Gltf(materials=[unlit()], scenes=[{"nodes": [0]}])
    positions = file.accessor(TRIANGLE, sparse=sparse(file, [2], [(0, 2, 0)]))
    mesh = file.mesh(file.primitive(
        positions, [0, 1, 2], [{"POSITION": TRIANGLE}], material=0, NORMAL=[(0, 0, 1)] * 3,
        JOINTS_0=[(0, 1, 0, 0)] * 3, WEIGHTS_0=[(0.5, 0.5, 0, 0)] * 3))
    file.node("a", mesh=mesh, skin=file.skin([0, 1], [np.eye(4)] * 2))
    file.node("b", parent=0)
    file.node("outside")
    file.clip("go", (1, "translation", [0, 1], TRIANGLE[:2], "LINEAR"))
    file.accessor([5, 4, 3])
    return file


def spoil(document, path, value):
    *way, last = [int(step) if step.isdigit() else step for step in path.split("/")]
    for step in way:
        document = document[step]
    document[last] = value


PRIMITIVE, SAMPLER = "meshes/0/primitives/0", "animations/0/samplers/0"
DESCENDING = len(sound_file().json["accessors"]) - 1


@pytest.mark.parametrize("path, value, words", [
    ("asset/version", "1.0", "it is glTF 1.0"),
    ("asset", None, "it is not glTF"),
    ("extensionsRequired", ["KHR_texture_basisu"], "KHR_texture_basisu, which is not supported; "
     "convert it with 'gltf-transform ktxdecompress IN.glb OUT.glb'"),
    ("extensionsRequired", ["EXT_texture_avif"], "'gltf-transform png --formats avif IN.glb"),
    ("extensionsRequired", ["KHR_materials_unlit", "ACME_fur"], "the extension ACME_fur"),
    ("scene", 1, "scene: there is no scenes[1]"),
    ("scenes/0/nodes", [], "scenes[0]: there are no nodes"),
    ("nodes", [{}] * 2049, "past the limit of 2048 joints"),
    ("nodes/1/children", [0], "it is its own ancestor"),
    ("nodes/2/children", [2], "nodes[2]: it is its own ancestor"),
    ("nodes/2/children", [1], "nodes[2].children: nodes[1] is already a child of nodes[0]"),
    ("nodes/1/children", [7], "nodes[1].children[0]: there is no nodes[7]"),
    ("nodes/1/children", {}, "nodes[1].children: needs an array, not {}"),
    ("nodes/1/mesh", -1, "nodes[1].mesh: needs a whole number"),
    ("nodes/1/scale", [1, 1], "nodes[1].scale: needs 3 numbers"),
    ("nodes/1/scale", [1, 1, float("nan")], "nodes[1].scale[2]: needs a finite number"),
    ("buffers", [{"uri": "lost.bin"}], "lost.bin"),
    ("bufferViews/2/byteOffset", 2 ** 31 - 1, "bufferViews[2]: it ends at byte 2147483683 of"),
    ("bufferViews/2/byteStride", 4, "accessors[0]: its elements of 12 bytes are only 4 apart"),
    ("bufferViews/2/extensions", {"EXT_meshopt_compression": {
        "buffer": 0, "byteLength": 40, "mode": "ATTRIBUTES", "count": 3, "byteStride": 12}},
     "the compressed data is damaged"),
    ("accessors/0/count", 4, "accessors[0]: it ends at byte 48 of a bufferView that has only 36"),
    ("accessors/0/count", 2 ** 31 - 1, "accessors[0]: decoded, it is past the limit"),
    ("accessors/0/count", None, "accessors[0]: 'count' is missing"),
    ("accessors/0/count", 2, "accessors[0].sparse.indices: there is no element 2 among 2"),
    ("accessors/0/componentType", 5124, "accessors[0].componentType: glTF has no type 5124"),
    ("accessors/0/type", "VEC2", "POSITION: needs 3 numbers an element, but accessors[0] has 2"),
    ("accessors/1/count", 2, "NORMAL: needs 3 elements, but accessors[1] has 2"),
    (f"{PRIMITIVE}/indices", DESCENDING, "primitives[0].indices: there is no vertex 5 among 3"),
    (f"{PRIMITIVE}/mode", 7, "meshes[0].primitives[0]: glTF has no mode 7"),
    (f"{PRIMITIVE}/material", 1, "material: there is no materials[1]"),
    ("materials/0/alphaMode", "GLASS", "materials[0].alphaMode: 'GLASS' is not one of"),
    ("skins/0/joints", [0], "JOINTS_0: there is no joint 1 among the skin's 1"),
    ("skins/0/joints", [0, 2], "skins[0].joints: joint 1 is not in the scene"),
    ("skins/0/joints", [0, 1, 1], "skins[0].inverseBindMatrices: needs 3 elements"),
    ("animations/0/channels/0/sampler", 1, "channels[0]: there is no samplers[1]"),
    (f"{SAMPLER}/input", DESCENDING, "samplers[0].input: key 1 is earlier"),
    (f"{SAMPLER}/interpolation", "CUBICSPLINE", "samplers[0].output: needs 6 elements")])
def test_a_fault_is_named_with_its_place(show, tmp_path, path, value, words):
    file = sound_file()
    spoil(file.json, path, value)
    assert words in refusal(show, file.save(tmp_path / "bad.glb"))


def refusal(show, path):
    daemon = show("")
    daemon.config.write_text(figure(path))
    message = daemon.refusal("reload")["message"]
    assert path.name in message
    return message


@pytest.mark.parametrize("name, damage, words", [
    ("bad.glb", lambda data: data[:-1], "it is cut short after"),
    ("bad.glb", lambda data: data[:8], "it is cut short after 8 bytes"),
    ("bad.glb", lambda data: data[:4] + b"\1" + data[5:], "it is glTF 1,"),
    ("bad.glb", lambda data: data[:12] + struct.pack("<i", -8) + data[16:], "runs past the end"),
    ("bad.gltf", lambda data: b"\n\n" + data[:-9], "its JSON is damaged in line 3")])
def test_a_damaged_container_is_refused(show, tmp_path, name, damage, words):
    path = sound_file().save(tmp_path / name)
    assert "a" in show(figure(path)).positions("it")
    path.write_bytes(damage(path.read_bytes()))
    assert words in refusal(show, path)


# The corpus

SAMPLES = """
    AlphaBlendModeTest.glb AnimatedMorphCube.glb AnimationLibrary_Godot_Standard.gltf
    Black_M_1_Casual.glb BoxInterleaved.glb CesiumMan.glb Duck.glb Fox.glb Fox.gltf
    InterpolationTest.glb MeshPrimitiveModes.gltf NegativeScaleTest.glb OrientationTest.glb
    RecursiveSkeletons.glb RiggedFigure.gltf RiggedSimple.glb SimpleSkin.gltf
    SimpleSparseAccessor.gltf TextureCoordinateTest.glb Unicode❤♻Test.gltf VertexColorTest.glb
    VRMC_materials_mtoon_UV_Animation_Test.vrm cryptovoxels.vrm robot.glb""".split()


def test_every_file_in_the_corpus_is_tested(corpus):
    found = [path.name for path in corpus.glob("gltf/*/*.expected.json")]
    assert sorted(found) == sorted(f"{name}.expected.json" for name in SAMPLES)


def joint_names(path):
    """By node index. A name's second use gets _2: bones first, then in the order of the tree."""
    data = path.read_bytes()
    is_glb = data.startswith(b"glTF")
    document = json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]] if is_glb else data)
    nodes, names, uses = document["nodes"], {}, Counter()
    bones = {joint for skin in document.get("skins", []) for joint in skin["joints"]}

    def walk(indices):
        return [node for i in indices for node in [i, *walk(nodes[i].get("children", []))]]

    for index in sorted(walk(document["scenes"][0]["nodes"]), key=lambda i: i not in bones):
        name = nodes[index].get("name") or f"node_{index}"
        uses[name] += 1
        names[str(index)] = name if uses[name] == 1 else f"{name}_{uses[name]}"
    return names


def assert_sample(daemon, sample, names, tolerance):
    positions = daemon.positions("it")
    expected = {**sample.get("world", {}),
                **{names[i]: place for i, place in sample.get("world_by_index", {}).items()}}
    assert_near([positions[name] for name in expected], list(expected.values()), tolerance)

    for index, numbers in sample.get("matrix_by_index", {}).items():
        assert_near(in_memory_order(daemon.matrix(f"it/{names[index]}")), numbers,
                    1e-3 * np.abs(numbers).max())
    for weights in sample.get("morph_weights", {}).values():
        assert_near(list(morphs(daemon).values()), weights, 1e-4)
    assert_near(daemon.bounds("it"), sample["bounds"], tolerance)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_matches_its_reference_values(show, corpus, name):
    path, = corpus.glob(f"gltf/*/{name}")
    reference = json.loads(path.with_name(f"{name}.expected.json").read_text())
    tolerance = 1e-3 * np.ptp(reference["rest"]["bounds"], axis=0).max()
    daemon, names = show(figure(path)), joint_names(path)

    assert_sample(daemon, reference["rest"], names, tolerance)
    for sample in reference.get("samples", []):
        daemon.hold("it", sample["time"], clip=sample["clip"], fade=0)
        assert_sample(daemon, sample, names, tolerance)


def test_the_fox_stays_on_its_four_feet(show, corpus):
    daemon = show(section("figure it", model=corpus / "gltf/Fox/Fox.glb"))
    reference = json.loads((corpus / "gltf/Fox/Fox.glb.expected.json").read_text())
    assert_near(np.ptp(daemon.bounds("it"), axis=0), np.ptp(reference["rest"]["bounds"], axis=0),
                0.2)
