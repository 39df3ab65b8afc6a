"""A figure of 20 ellipsoids, as arrays and as model files."""

from dataclasses import dataclass

import numpy as np

import gltf
from gltf import Array, Json

Vector = tuple[float, float, float]


@dataclass
class Part:
    name: str
    parent: str | None
    offset: Vector  # of its joint, from its parent's
    centre: Vector  # from its joint
    radii: Vector


def limbs(side: str, x: float) -> list[Part]:
    return [
        Part(f"{side}_shoulder", "chest", (0.2 * x, 0.18, 0), (0, -0.14, 0), (0.055, 0.17, 0.055)),
        Part(f"{side}_elbow", f"{side}_shoulder", (0, -0.29, 0), (0, -0.13, 0), (0.04, 0.15, 0.04)),
        Part(f"{side}_wrist", f"{side}_elbow", (0, -0.26, 0), (0, -0.07, 0), (0.03, 0.09, 0.05)),
        Part(f"{side}_hip", "pelvis", (0.1 * x, -0.05, 0), (0, -0.21, 0), (0.08, 0.25, 0.08)),
        Part(f"{side}_knee", f"{side}_hip", (0, -0.43, 0), (0, -0.2, 0), (0.055, 0.23, 0.055)),
        Part(f"{side}_ankle", f"{side}_knee", (0, -0.42, 0), (0, -0.04, 0.04), (0.05, 0.04, 0.1)),
        Part(f"{side}_toe", f"{side}_ankle", (0, -0.05, 0.13), (0, 0, 0.03), (0.04, 0.03, 0.05)),
    ]


PARTS = [
    Part("pelvis", None, (0, 0.98, 0), (0, 0, 0), (0.17, 0.11, 0.11)),
    Part("spine", "pelvis", (0, 0.08, 0), (0, 0.08, 0), (0.15, 0.13, 0.1)),
    Part("chest", "spine", (0, 0.18, 0), (0, 0.1, 0), (0.19, 0.17, 0.12)),
    Part("neck", "chest", (0, 0.24, 0), (0, 0.04, 0), (0.05, 0.07, 0.05)),
    Part("head", "neck", (0, 0.09, 0), (0, 0.11, 0), (0.09, 0.12, 0.1)),
    Part("jaw", "head", (0, 0.05, 0.02), (0, -0.02, 0.03), (0.06, 0.04, 0.06)),
    *limbs("left", 1),
    *limbs("right", -1),
]
NAMES = [part.name for part in PARTS]
PARENTS = [NAMES.index(part.parent) if part.parent else -1 for part in PARTS]


def words(vector: Array) -> str:
    return " ".join(f"{value:.7g}" for value in vector)


def unit(vector: Array) -> Array:
    return np.asarray(vector / np.linalg.norm(vector, axis=-1, keepdims=True))


def sphere(around: int, rings: int) -> tuple[Array, Array]:
    """The points of a unit sphere, and its 2 × around × rings triangles."""
    down, turn = np.meshgrid(np.arange(1, rings + 1) * np.pi / (rings + 1),
                             np.arange(around) * 2 * np.pi / around, indexing="ij")
    belts = np.stack([np.sin(down) * np.sin(turn), np.cos(down), np.sin(down) * np.cos(turn)], -1)
    points = np.vstack([belts.reshape(-1, 3), [[0, 1, 0], [0, -1, 0]]])

    own = np.arange(rings * around).reshape(rings, around)
    beside, top = np.roll(own, -1, axis=1), np.full(around, own.size)
    corners = [(own[:-1], own[1:], beside[1:]), (own[:-1], beside[1:], beside[:-1]),
               (top, own[0], beside[0]), (top + 1, beside[-1], own[-1])]
    return points, np.vstack([np.stack(three, -1).reshape(-1, 3) for three in corners])


def body(detail: int = 1) -> tuple[Array, Array, Array]:
    """Positions and normals by part, and the 140 × detail² triangles that each part has."""
    points, triangles = sphere(10 * detail, 7 * detail)
    radii = np.array([[part.radii] for part in PARTS])
    return (points * radii + np.array([[part.centre] for part in PARTS]), unit(points / radii),
            triangles)


def rest_positions() -> Array:
    places = np.array([part.offset for part in PARTS])
    for index, parent in enumerate(PARENTS[1:], 1):
        places[index] += places[parent]
    return places


class Glb(gltf.Writer):
    """The figure's joints as a glTF file, to which meshes are added."""

    def __init__(self) -> None:
        self.nodes: list[Json] = [
            {"name": part.name, "translation": part.offset} for part in PARTS]
        for index, parent in enumerate(PARENTS[1:], 1):
            self.nodes[parent].setdefault("children", []).append(index)
        super().__init__(scenes=[{"nodes": [0]}], nodes=self.nodes,
                         materials=[gltf.matt([0.8, 0.5, 0.3, 1])])


def rigid_glb(detail: int = 1) -> bytes:
    glb = Glb()
    positions, normals, triangles = body(detail)
    for index, node in enumerate(glb.nodes):
        node["mesh"] = glb.mesh(positions[index], normals[index], triangles)
    return glb.file()


def whole_body(detail: int) -> tuple[Array, Array, Array]:
    """The figure at rest, as one mesh."""
    positions, normals, triangles = body(detail)
    firsts = np.arange(len(PARTS)).reshape(-1, 1, 1) * positions.shape[1]
    return ((positions + rest_positions()[:, None]).reshape(-1, 3), normals.reshape(-1, 3),
            (triangles + firsts).reshape(-1, 3))


def skinned_glb(detail: int = 1) -> bytes:
    """Each vertex follows its own joint, and that joint's parent the more the nearer it is."""
    glb = Glb()
    positions, normals, triangles = whole_body(detail)
    own = np.repeat(np.arange(len(PARTS)), len(positions) // len(PARTS))
    share = 0.5 * np.exp(-10 * np.linalg.norm(positions - rest_positions()[own], axis=1))
    share[own == 0] = 0
    joints = np.stack([own, np.maximum(PARENTS, 0)[own], 0 * own, 0 * own], -1)
    weights = np.stack([1 - share, share, 0 * share, 0 * share], -1)
    unbind = np.tile(np.eye(4), (len(PARTS), 1, 1))
    unbind[:, 3, :3] = -rest_positions()

    glb.json["skins"] = [{"joints": list(range(len(PARTS))),
                          "inverseBindMatrices": glb.accessor(unbind)}]
    glb.json["scenes"][0]["nodes"].append(len(glb.nodes))
    glb.nodes.append({"name": "skin", "skin": 0, "mesh": glb.mesh(
        positions, normals, triangles,
        JOINTS_0=glb.accessor(joints, "u1"), WEIGHTS_0=glb.accessor(weights))})
    return glb.file()


def morphing_glb(morphs: int) -> bytes:
    """Each morph swells one part."""
    glb = Glb()
    positions, normals, triangles = whole_body(2)
    owners = np.arange(len(positions))[:, None] * len(PARTS) // len(positions)
    glb.nodes[0]["mesh"] = glb.mesh(positions, normals, triangles)
    glb.json["meshes"][0]["primitives"][0]["targets"] = [
        {"POSITION": glb.accessor(0.01 * normals * (owners == index % len(PARTS)))}
        for index in range(morphs)]
    return glb.file()


def obj(detail: int = 1) -> bytes:
    positions, normals, triangles = whole_body(detail)
    lines = [*("v %.5f %.5f %.5f" % tuple(point) for point in positions.tolist()),
             *("vn %.4f %.4f %.4f" % tuple(normal) for normal in normals.tolist()),
             *(f"f {a}//{a} {b}//{b} {c}//{c}" for a, b, c in (triangles + 1).tolist())]
    return "\n".join(lines).encode() + b"\n"
