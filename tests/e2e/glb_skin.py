"""An independent reading of a skinned mesh in a GLB file, as the figure red poses it."""

import json
import struct

import numpy as np

from geometry import unit


class Skin:
    """The first primitive of the named node."""

    def __init__(self, path, node_name):
        data = path.read_bytes()
        length, = struct.unpack_from("<I", data, 12)
        self.json, self.data = json.loads(data[20:20 + length]), data[28 + length:]
        node = next(node for node in self.json["nodes"] if node["name"] == node_name)
        skin, primitive = (self.json["skins"][node["skin"]],
                           self.json["meshes"][node["mesh"]]["primitives"][0])
        self.names = [self.json["nodes"][joint]["name"] for joint in skin["joints"]]
        self.binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        self.triangles = self.read(primitive["indices"]).reshape(-1, 3)
        self.points, self.joints, self.weights = (
            self.read(primitive["attributes"][name])
            for name in ("POSITION", "JOINTS_0", "WEIGHTS_0"))

    def read(self, index):
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind = np.dtype({5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}[accessor["componentType"]])
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        return np.ndarray((accessor["count"], width), kind, self.data,
                          view.get("byteOffset", 0) + accessor.get("byteOffset", 0),
                          (view.get("byteStride", kind.itemsize * width), kind.itemsize))

    def moved_most_by(self, *words):
        named = np.array([any(word in name for word in words) for name in self.names])
        return named[self.joints[np.arange(len(self.joints)), self.weights.argmax(axis=1)]]

    def vertices(self, daemon):
        palette = np.array([daemon.matrix(f"red/{name}") for name in self.names]) @ self.binds
        return np.einsum("vk,vkij,vj->vi", self.weights, palette[self.joints, :3],
                         np.c_[self.points, np.ones(len(self.points))])


def winding_number(point, triangles):
    """The solid angle of a surface, by Van Oosterom and Strackee: 1 inside it and 0 outside."""
    a, b, c = unit(triangles - point).transpose(1, 0, 2)
    return np.arctan2((a * np.cross(b, c)).sum(axis=1),
                      1 + (a * b + b * c + c * a).sum(axis=1)).sum() / (2 * np.pi)
