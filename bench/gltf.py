"""Reads and writes glTF files, as far as the benchmark's models need."""

import ctypes
import ctypes.util
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def key_of(table: dict[Any, Any], value: Any) -> Any:
    return next(key for key in table if table[key] == value)


def decode_meshopt(view: Json, encoded: bytes) -> bytes:
    """Decodes a buffer view of EXT_meshopt_compression, with meshoptimizer's library."""
    library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
    codec = {"ATTRIBUTES": "VertexBuffer", "TRIANGLES": "IndexBuffer", "INDICES": "IndexSequence"}
    filters = {"OCTAHEDRAL": "Oct", "QUATERNION": "Quat", "EXPONENTIAL": "Exp"}
    decoded = ctypes.create_string_buffer(view["count"] * view["byteStride"])
    target = decoded, ctypes.c_size_t(view["count"]), ctypes.c_size_t(view["byteStride"])

    if library[f"meshopt_decode{codec[view['mode']]}"](*target, encoded,
                                                       ctypes.c_size_t(len(encoded))):
        raise RuntimeError("a compressed buffer view is damaged")
    if name := filters.get(view.get("filter", "")):
        library[f"meshopt_decodeFilter{name}"](*target)
    return decoded.raw


class Reader:
    """A .glb or .gltf file with one buffer and no sparse accessors."""

    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        contents = path.read_bytes()
        if contents.startswith(b"glTF"):
            end = 20 + struct.unpack_from("<I", contents, 12)[0]
            self.json: Json = json.loads(contents[20:end])
            self.binary = contents[end + 8:]
        else:
            self.json = json.loads(contents)
            self.binary = (self.folder / self.json["buffers"][0]["uri"]).read_bytes()
        self.views = [self.read_view(view) for view in self.json["bufferViews"]]

    def read_view(self, view: Json) -> bytes:
        compressed = view.get("extensions", {}).get("EXT_meshopt_compression")
        stored = compressed or view
        contents = self.binary[stored.get("byteOffset", 0):][:stored["byteLength"]]
        return decode_meshopt(compressed, contents) if compressed else contents

    def accessor(self, index: int) -> Array:
        """Its rows, with normalised integers turned into floats."""
        accessor = self.json["accessors"][index]
        dtype, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        view = accessor["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride", width * dtype.itemsize)
        rows: Array = np.ndarray((accessor["count"], width), dtype, self.views[view],
                                 accessor.get("byteOffset", 0), (stride, dtype.itemsize))
        if accessor.get("normalized"):
            return np.asarray(np.maximum(rows / np.iinfo(dtype).max, -1), "<f4")
        return rows

    def image(self, index: int) -> bytes:
        image = self.json["images"][index]
        if "uri" in image:
            return Path(self.folder, image["uri"]).read_bytes()
        return self.views[int(image["bufferView"])]


class Writer:
    """A .glb file, which starts with these members and no data."""

    def __init__(self, **members: Any) -> None:
        self.binary = bytearray()
        self.json: Json = {"asset": {"version": "2.0"}, "scene": 0, "meshes": [], **members,
                           "accessors": [], "bufferViews": []}

    def append(self, kind: str, item: Json) -> int:
        """Returns the item's index."""
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, contents: bytes) -> int:
        start = len(self.binary)
        self.binary += contents + bytes(-len(contents) % 4)
        return self.append("bufferViews",
                           {"buffer": 0, "byteOffset": start, "byteLength": len(contents)})

    def accessor(self, values: Array, dtype: Any = "<f4") -> int:
        rows = values.astype(dtype).reshape(len(values), -1)
        return self.append("accessors", {
            "bufferView": self.view(rows.tobytes()), "count": len(rows),
            "componentType": key_of(COMPONENTS, rows.dtype), "type": key_of(WIDTHS, rows.shape[1]),
            "min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()})

    def mesh(self, positions: Array, normals: Array, triangles: Array, material: int = 0,
             **more: int) -> int:
        attributes = {"POSITION": self.accessor(positions), "NORMAL": self.accessor(normals)}
        return self.append("meshes", {"primitives": [{
            "attributes": {**attributes, **more}, "material": material,
            "indices": self.accessor(triangles.ravel(), "<u4")}]})

    def file(self) -> bytes:
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.binary)}]}).encode()
        chunks = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in
                          [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN", bytes(self.binary))])
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def matt(color: list[float]) -> Json:
    return {"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0,
                                     "roughnessFactor": 1}}
