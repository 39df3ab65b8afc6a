"""glTF as it is published: with Draco, instances and required extensions, and data in alpha."""

import io
import json
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from geometry import assert_near, move, stretch, turn, unit
from gltf_writer import COMPONENTS, TYPES, Gltf, unlit
from harness import run
from pixel_scene import BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, painted, section, to_srgb

DRACO, INSTANCING = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing"
NEAREST = {"magFilter": 9728, "minFilter": 9728}
CORNERS = [(0, -32, 0), (32, -32, 0), (32, 0, 0), (0, 0, 0)]


@pytest.fixture
def figure(tmp_path):
    """Saves a file, and returns the config that shows it as the figure `it` on the easel."""
    def config_of(file, more=""):
        path = file.save(tmp_path / f"{len(list(tmp_path.iterdir()))}.glb")
        return ORTHO + section("figure it", model=f'"{path}"', scale=1, up="y") + more

    return config_of


@pytest.fixture
def check(figure, tmp_path):
    """Returns what `ringside check` says of a file."""
    def check_file(file, more="", status=0):
        (tmp_path / "check.ini").write_text(figure(file, more))
        return run("ringside", "check", "--config", tmp_path / "check.ini", status=status).stderr

    return check_file


# Draco


@pytest.fixture
def encode(tmp_path):
    """Draco's own encoder compresses the square. Attribute 0 has the corners, and 1 four bytes."""
    def encode_square(*options, values=[(255, 0, 0, 255)] * 4):
        properties = [*(f"float {axis}" for axis in "xyz"),
                      *(f"uchar {channel}" for channel in ("red", "green", "blue", "alpha"))]
        (tmp_path / "in.ply").write_text("\n".join([
            "ply", "format ascii 1.0", "element vertex 4", *(f"property {p}" for p in properties),
            "element face 2", "property list uchar int vertex_indices", "end_header",
            *(" ".join(map(str, corner + value)) for corner, value in zip(CORNERS, values)),
            "3 0 1 2", "3 0 2 3", ""]))
        subprocess.run(["draco_encoder", "-i", "in.ply", "-o", "out.drc", *options], cwd=tmp_path,
                       check=True, capture_output=True)
        return (tmp_path / "out.drc").read_bytes()

    return encode_square


SEQUENTIAL = "-cl", "0"  # It keeps the order of the vertices.


def compressed(file, stream, second="COLOR_0", count=4, **members):
    """A primitive of such a stream, whose four bytes are the attribute `second`."""
    def empty(dtype, width, count, **more):
        return file.add("accessors", componentType=COMPONENTS[dtype], type=TYPES[width],
                        count=count, **more)

    file.json["extensionsRequired"] = [DRACO]
    return {"attributes": {"POSITION": empty("float32", 3, count),
                           second: empty("uint8", 4, count, normalized=second == "COLOR_0")},
            "indices": empty("uint16", 1, 6), "material": file.add("materials", **unlit()),
            "extensions": {DRACO: {"bufferView": file.view(stream),
                                   "attributes": {"POSITION": 0, second: 1}}}, **members}


def draco_file(stream, **members):
    file = Gltf()
    file.node(mesh=file.mesh(compressed(file, stream, **members)))
    return file


@pytest.mark.parametrize("options, members", [
    ((), {}), (SEQUENTIAL, {}), (("-cl", "10", "-qp", "0"), {}), ((), {"count": 3}),
    ((), {"count": 9}), ((), {"mode": 5}), ((), {"indices": None})])
def test_draco_gives_triangles_and_normalized_colours(show, figure, encode, options, members):
    file = draco_file(encode(*options, values=[(255, 51, 0, 255)] * 4), **members)
    expected = painted((0, 0, 32, 32, to_srgb(np.array([1, 0.2, 0])).round()))
    assert_picture(show(figure(file)).picture(), expected, 1)


def test_draco_primitives_may_share_accessors_and_nodes_a_mesh(show, figure, encode):
    file = Gltf()
    red, blue = (compressed(file, encode(values=[(*color, 255)] * 4)) for color in (RED, BLUE))
    blue["attributes"] = red["attributes"]
    twice = file.mesh(red)
    for i, mesh in enumerate([twice, file.mesh(blue), twice]):
        file.node(mesh=mesh, translation=[32 * i, 0, 0])
    assert_picture(show(figure(file)).picture(),
                   painted((0, 0, 96, 32, RED), (32, 0, 32, 32, BLUE)))


def test_draco_joints_go_with_plain_weights_and_morphs(show, figure, encode):
    file = Gltf()
    stream = encode(*SEQUENTIAL, values=[(0, 0, 0, 0)] * 2 + [(1, 0, 0, 0)] * 2)
    widen = file.accessors({"POSITION": [(0, 0, 0), (10, 0, 0), (0, 0, 0), (0, 0, 0)]})
    primitive = compressed(file, stream, "JOINTS_0", targets=[widen])
    primitive["attributes"]["WEIGHTS_0"] = file.accessor([(1, 0, 0, 0)] * 4)
    joints = file.node("low"), file.node("high", translation=[0, 5, 0])
    file.node(mesh=file.mesh(primitive, weights=[0.5]), skin=file.skin(joints, [np.eye(4)] * 2))
    assert_near(show(figure(file)).bounds("it"), [(0, -32, 0), (37, 5, 0)], 0.01)


@pytest.mark.parametrize("options", [("-point_cloud",), ("-point_cloud", *SEQUENTIAL), ()])
def test_draco_points_are_drawn_as_plain_ones(show, figure, encode, options):
    plain = Gltf()
    plain.node(mesh=plain.mesh(plain.primitive(CORNERS, mode=0, COLOR_0=[(1, 0, 0, 1)] * 4,
                                               material=plain.add("materials", **unlit()))))
    cloud = draco_file(encode(*options), mode=4 if options else 0)
    for file in plain, cloud:
        file.json["nodes"][0]["translation"] = [10.5, -10.5, 0]
    expected = show(figure(plain)).picture()
    assert tuple(expected[42, 42]) == RED
    assert_picture(show(figure(cloud)).picture(), expected)


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


@pytest.mark.parametrize("stream, words", [
    (b"DRACO\2\2\1\1\0\0\0" + varint(3) + varint(2 ** 30), "past the limit of 64 MiB"),
    (b"DRACO\2\2\1\0\0\0" + varint(1) + varint(2 ** 32 - 1), "past the limit of 64 MiB"),
    (b"DRACO\2\3\0\1\0\0" + struct.pack("<I", 10 ** 6), "a budget of 32 MiB"),
    (b"DRACO\2\2\1\1\0\0\0\4\2", "the Draco data is damaged"),
    (b"DRACO\1\3\1\1\0\0\0\4\2", "older than version 2.2"),
], ids=["triangles", "vertices", "points", "cut", "old"])
def test_a_draco_stream_is_judged_before_it_is_decoded(check, stream, words):
    message = check(draco_file(stream), section("assets", memory=32), status=1)
    assert f"primitives[0].extensions.{DRACO}: " in message and words in message


def test_draco_data_must_match_the_primitive(check, encode):
    file = draco_file(encode())
    [primitive] = file.json["meshes"][0]["primitives"]
    primitive["targets"] = [file.accessors({"POSITION": [(1, 0, 0)] * 5})]
    assert "targets[0].POSITION: needs 4 elements" in check(file, status=1)
    primitive["extensions"][DRACO]["attributes"]["COLOR_0"] = 7
    assert "COLOR_0: the Draco data has no attribute 7" in check(file, status=1)


def test_a_draco_file_is_sent_with_its_buffer(show, encode, tmp_path):
    file = draco_file(encode())
    document = json.loads(file.save(tmp_path / "square.gltf").read_text())
    document["buffers"][0]["uri"] = "square.bin"
    (tmp_path / "square.gltf").write_text(json.dumps(document))
    (tmp_path / "square.bin").write_bytes(file.data)
    daemon = show(ORTHO)
    daemon.ctl("set", "figure it", f"model={tmp_path}/square.gltf", "scale=1", "up=y")
    assert_picture(daemon.picture(), painted((0, 0, 32, 32, RED)))


# Instances


def instanced(file, mesh, node=None, **attributes):
    file.json["extensionsRequired"] = [INSTANCING]
    file.node(mesh=mesh, extensions={INSTANCING: {"attributes": file.accessors(attributes)}},
              **(node or {}))
    return file


def test_instances_are_placed_within_their_node_and_tinted(show, figure):
    file = Gltf()
    mesh = file.mesh(file.quad(0, 0, 4, 2, material=file.add("materials", **unlit())))
    quarter_turn = [0, 0, 23170, 23170]
    instanced(file, mesh, {"translation": [0, -40, 0], "scale": [2, 2, 2]},
              TRANSLATION=[(0, 0, 0), (20, 0, 0), (40, 0, 0)],
              ROTATION=file.accessor([[0, 0, 0, 32767], quarter_turn, [0, 0, 0, 32767]], "int16",
                                     normalized=True),
              SCALE=[(1, 1, 1), (2, 1, 1), (-1, 3, 1)], _COLOR_0=np.eye(3))
    assert_picture(show(figure(file)).picture(),
                   painted((0, 36, 8, 4, RED), (36, 24, 4, 16, GREEN), (72, 28, 8, 12, BLUE)))


def test_instances_are_lit_and_morphed_like_copies_made_by_hand(show, figure):
    positions = np.array([(0, 0, 0), (10, 0, 0), (0, 10, 4)])
    normals, deltas = unit(np.array([(1, 0, 1), (0, 1, 1), (-1, -1, 2)])), np.eye(3) * 8
    places, scales = [(10, -50, 0), (85, -40, 0)], [(2, 3, 1), (-2, 1, 4)]
    baked, by_hand = Gltf(), Gltf()

    def mesh(file, *primitives):
        material = file.add("materials", pbrMetallicRoughness={"metallicFactor": 0})
        return file.mesh(*({**p, "material": material} for p in primitives), weights=[1])

    def copy(place, scale):
        matrix = (move(*place) @ turn("z", 30) @ stretch(*scale))[:3]
        turned = (normals + deltas / 16) @ np.linalg.inv(matrix[:, :3])
        return by_hand.primitive((positions + deltas) @ matrix[:, :3].T + matrix[:, 3],
                                 [0, 1, 2] if scale[0] > 0 else [2, 1, 0], NORMAL=unit(turned))

    target = {"POSITION": deltas, "NORMAL": deltas / 16}
    instanced(baked, mesh(baked, baked.primitive(positions, [0, 1, 2], [target], NORMAL=normals)),
              TRANSLATION=places, SCALE=scales,
              ROTATION=[(0, 0, np.sin(np.pi / 12), np.cos(np.pi / 12))] * 2)
    by_hand.node(mesh=mesh(by_hand, *map(copy, places, scales)))

    light = section("light sun", direction=(1, -2, -2))
    expected = show(figure(by_hand, light)).picture()
    assert expected[:, :48].any() and expected[:, 48:].any()
    assert_picture(show(figure(baked, light)).picture(), expected, 2)


@pytest.mark.parametrize("count, memory, words", [
    (100_000, 32, "a budget of 32 MiB"), (5_000_000, 4096, "past the limit of 256 MiB")])
def test_too_many_instances_are_refused(check, count, memory, words):
    file = Gltf()
    zeros = file.add("accessors", componentType=5126, type="VEC3", count=count)
    instanced(file, file.mesh(file.quad(0, 0, 1, 1)), TRANSLATION=zeros)
    message = check(file, section("assets", memory=memory), status=1)
    assert f"nodes[0].extensions.{INSTANCING}: " in message and words in message


def test_the_attributes_of_instances_must_agree(check):
    file = Gltf()
    instanced(file, file.mesh(file.quad(0, 0, 1, 1)), TRANSLATION=np.eye(3), SCALE=[(1, 1, 1)])
    assert "SCALE: needs 3 elements" in check(file, status=1)


# Required extensions


def test_a_required_material_extension_is_drawn_or_warned_of(check):
    drawn = ["KHR_materials_sheen", "KHR_materials_variants", "VRMC_springBone", "KHR_xmp_json_ld"]
    warned = ["KHR_materials_volume", "ADOBE_materials_thin_transparency"]
    file = Gltf(extensionsRequired=drawn + warned)
    file.node(mesh=file.mesh(file.quad(0, 0, 1, 1)))
    message = check(file)
    assert [name for name in drawn + warned if name in message] == warned


# Textures


def textured(pixels, options={}, **material):
    data, file = io.BytesIO(), Gltf()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(data, "PNG", **options)
    texture = file.add("textures", source=file.add("images", bufferView=file.view(data.getvalue())),
                       sampler=file.add("samplers", **NEAREST))
    index = file.add("materials", **unlit(texture={"index": texture}, **material))
    file.node(mesh=file.mesh(file.quad(0, -64, 64, 64, material=index)))
    return file


@pytest.mark.parametrize("side", [64, 128])
def test_alpha_that_is_not_opacity_changes_no_colour(show, figure, side):
    dice = np.random.default_rng(1)
    pixels = dice.integers(0, 256, (side, side, 4))
    pixels[..., 3] *= dice.integers(0, 2, (side, side))
    means = pixels.reshape(64, side // 64, 64, side // 64, 4).mean((1, 3))[..., :3]
    daemon = show(figure(textured(pixels), section("assets", max_texture=64)))
    assert_picture(daemon.picture()[:, :64], means, 0.51)


def test_alpha_that_is_opacity_hides_its_colour_when_scaled(show, figure):
    pixels = np.tile([[(*WHITE, 255), (*RED, 0)]], (128, 64, 1))
    file = textured(pixels, alphaMode="MASK", alphaCutoff=0.1)
    daemon = show(figure(file, section("assets", max_texture=64)))
    assert_picture(daemon.picture(), painted((0, 0, 64, 64, WHITE)), 1)


def test_the_gamma_of_a_png_is_ignored(show, figure):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 100000))
    file = textured([[(40, 128, 200)]], options={"pnginfo": chunks})
    assert_picture(show(figure(file)).picture(), painted((0, 0, 64, 64, (40, 128, 200))))
