"""Turns published models into plain .glb files that every engine reads, each with one clip."""

import copy
import os
import xml.etree.ElementTree as xml
from pathlib import Path

import numpy as np

import gltf
import pictures
from gltf import Array, Json
from models import unit

CLIP, CLIP_SECONDS = "move", 2
KEY_TIMES = np.linspace(0, CLIP_SECONDS, 31)
WAVE = np.sin(2 * np.pi * KEY_TIMES / CLIP_SECONDS)
X, Y, Z = np.eye(3)
NO_ROTATION = [0.0, 0.0, 0.0, 1.0]

# Each joint swings about one of the figure's axes: the middle and the amplitude, in radians.
SWINGS = {
    "Hips": (Y, 0, 0.2), "Spine": (Z, 0, 0.08), "Spine1": (Y, 0, 0.2),
    "Neck": (X, 0, 0.1), "Head": (Y, 0, 0.3),
    "LeftArm": (Z, -0.2, 0.6), "LeftForeArm": (Y, -0.6, 0.5), "LeftHand": (Z, 0, 0.3),
    "RightArm": (Z, 0.2, 0.6), "RightForeArm": (Y, 0.6, 0.5), "RightHand": (Z, 0, 0.3),
    "LeftUpLeg": (X, -0.2, 0.2), "LeftLeg": (X, 0.3, -0.3),
    "RightUpLeg": (X, -0.2, -0.2), "RightLeg": (X, 0.3, 0.3)}


def find(variable: str, name: str) -> Path:
    """A file in the folder that an environment variable names."""
    if variable not in os.environ:
        raise RuntimeError(f"set {variable} to a folder with {name}; see bench/README.md")
    path = Path(os.environ[variable], name).resolve()
    if not path.is_file():
        raise RuntimeError(f"{variable} has no {name}; see bench/README.md")
    return path


def turn(axis: Array, angle: float) -> Array:
    return np.append(unit(axis) * np.sin(angle / 2), np.cos(angle / 2))


def product(first: Array, *others: Array) -> Array:
    """The product of quaternions, whose w is last."""
    if not others:
        return first
    a, b = first, product(*others)
    return np.append(a[3] * b[:3] + b[3] * a[:3] + np.cross(a[:3], b[:3]),
                     a[3] * b[3] - a[:3] @ b[:3])


def animated(glb: gltf.Writer, rotations: dict[int, list[Array]]) -> bytes:
    """The file, with a clip in which each of these nodes has a rotation for each key."""
    times = glb.accessor(KEY_TIMES)
    glb.append("animations", {
        "name": CLIP,
        "samplers": [{"input": times, "output": glb.accessor(np.array(keys)),
                      "interpolation": "LINEAR"} for keys in rotations.values()],
        "channels": [{"sampler": index, "target": {"node": node, "path": "rotation"}}
                     for index, node in enumerate(rotations)]})
    return glb.file()


def mount(glb: gltf.Writer, height: float, scale: float, rotation: list[float]) -> int:
    """Puts the first node on a new root, which brings it to an avatar's size and place."""
    root = glb.append("nodes", {"name": "mount", "children": [0], "rotation": rotation,
                                "translation": [0, height, 0], "scale": 3 * [scale]})
    glb.json["scenes"] = [{"nodes": [root]}]
    return root


def copy_texture(source: gltf.Reader, glb: gltf.Writer, index: int) -> int:
    texture = source.json["textures"][index]
    texture = texture.get("extensions", {}).get("EXT_texture_webp", texture)
    png = pictures.png(pictures.decode(source.image(texture["source"])))
    image = glb.append("images", {"mimeType": "image/png", "bufferView": glb.view(png)})
    return glb.append("textures", {"source": image, "sampler": 0})


def plain_copy(source: gltf.Reader) -> gltf.Writer:
    """A copy with no compression, quantisation or textures."""
    glb = gltf.Writer(samplers=[{"magFilter": 9729, "minFilter": 9987}], **{
        key: copy.deepcopy(source.json[key])
        for key in ("scenes", "nodes", "meshes", "skins", "materials") if key in source.json})

    def copy_accessor(owner: Json, key: str) -> None:
        rows = source.accessor(owner[key])
        owner[key] = glb.accessor(rows, rows.dtype)

    for skin in glb.json.get("skins", []):
        copy_accessor(skin, "inverseBindMatrices")
    for mesh in glb.json["meshes"]:
        for primitive in mesh["primitives"]:
            copy_accessor(primitive, "indices")
            for attributes in primitive["attributes"], *primitive.get("targets", []):
                for name in attributes:
                    copy_accessor(attributes, name)
    return glb


def avatar(path: Path) -> bytes:
    """A VALID avatar that moves all its limbs. It is matt, and keeps only its colour textures."""
    source = gltf.Reader(path)
    glb = plain_copy(source)
    for material in glb.json["materials"]:
        material.pop("normalTexture", None)
        material["pbrMetallicRoughness"]["roughnessFactor"] = 1
        color = material["pbrMetallicRoughness"]["baseColorTexture"]
        color["index"] = copy_texture(source, glb, color["index"])

    nodes = glb.json["nodes"]
    parents = {child: index for index, node in enumerate(nodes)
               for child in node.get("children", [])}

    def local(node: int) -> Array:
        return np.array(nodes[node].get("rotation", NO_ROTATION))

    def world(node: int) -> Array:
        return product(world(parents[node]), local(node)) if node in parents else local(node)

    def swing(node: int, axis: Array, middle: float, amplitude: float) -> list[Array]:
        rest = world(node)
        return [product(local(node), rest * [-1, -1, -1, 1], turn(axis, angle), rest)
                for angle in middle + amplitude * WAVE]

    return animated(glb, {index: swing(index, *SWINGS[node["name"]])
                          for index, node in enumerate(nodes) if node["name"] in SWINGS})


def bottle(path: Path) -> bytes:
    """Khronos's WaterBottle with all its maps, on a turntable."""
    source = gltf.Reader(path)
    glb = plain_copy(source)
    for index in range(len(source.json["textures"])):
        copy_texture(source, glb, index)
    root = mount(glb, 0.9, 8, NO_ROTATION)
    return animated(glb, {root: [turn(Y, angle) for angle in 2 * np.pi * KEY_TIMES / CLIP_SECONDS]})


def read_stl(path: Path) -> tuple[Array, Array, Array]:
    """Positions, normals and indices. Corners are welded if their faces look along one axis."""
    layout = [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
    corners = np.frombuffer(path.read_bytes(), np.dtype(layout), offset=84)["corners"]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).astype(float)
    sides = np.hstack([faces, -faces]).argmax(axis=1)
    keys = np.column_stack([corners.reshape(-1, 3), sides.repeat(3)]).astype("<f4")
    _, firsts, indices = np.unique(keys.view("V16").ravel(), return_index=True, return_inverse=True)

    # Vertices stay in the order of their first use, as an exporter would leave them.
    order = np.argsort(firsts)
    indices = np.argsort(order)[indices]
    normals = np.full((len(firsts), 3), 1e-20)
    np.add.at(normals, indices, faces.repeat(3, axis=0))
    return keys[firsts[order], :3], unit(normals), indices


def attribute(element: xml.Element, child: str, name: str, default: str = "") -> str:
    found = element.find(child)
    return default if found is None else found.get(name, default)


def numbers(element: xml.Element, child: str, name: str) -> Array:
    return np.array(attribute(element, child, name, "0 0 0").split(), float)


def robot(path: Path) -> bytes:
    """Unitree's G1, with every joint swinging. Its meshes are at their links' origins."""
    urdf = xml.parse(path).getroot()
    paints = {paint.get("name"): gltf.matt(numbers(paint, "color", "rgba").tolist())
              for paint in urdf.findall("material")}
    glb = gltf.Writer(materials=list(paints.values()))
    links = {}
    for link in urdf.findall("link"):
        node: Json = {"name": link.get("name")}
        if mesh := attribute(link, "visual/geometry/mesh", "filename"):
            node["mesh"] = glb.mesh(*read_stl(path.parent / mesh),
                                    list(paints).index(attribute(link, "visual/material", "name")))
        links[node["name"]] = glb.append("nodes", node)

    nodes, rotations = glb.json["nodes"], {}
    for joint in urdf.findall("joint"):
        parent, child = (links[attribute(joint, end, "link")] for end in ("parent", "child"))
        roll, pitch, yaw = numbers(joint, "origin", "rpy")
        rest = product(turn(Z, yaw), turn(Y, pitch), turn(X, roll))
        nodes[parent].setdefault("children", []).append(child)
        nodes[child].update(translation=numbers(joint, "origin", "xyz").tolist(),
                            rotation=rest.tolist())
        if joint.get("type") == "revolute":
            in_arm = any(word in joint.attrib["name"] for word in ("shoulder", "elbow"))
            rotations[child] = [product(rest, turn(numbers(joint, "axis", "xyz"), angle))
                                for angle in (0.4 if in_arm else 0.1) * WAVE]
    mount(glb, 1.07, 1.35, [-0.5, -0.5, -0.5, 0.5])
    return animated(glb, rotations)
