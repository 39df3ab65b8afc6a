"""Writes small glTF files. Keyword arguments are glTF's own members, and parts are indices.

    file = Gltf()
    red = file.add("materials", **unlit(1, 0, 0))
    file.node("card", mesh=file.mesh(file.quad(0, 0, 2, 1, material=red)))
    file.save(tmp_path / "card.glb")
"""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125,
              "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def unlit(red=1, green=1, blue=1, alpha=1, texture=None, **members):
    """A material's members. The colour is linear, and `texture` is a textureInfo."""
    base = {"baseColorFactor": [red, green, blue, alpha]}
    if texture:
        base["baseColorTexture"] = texture
    return {"pbrMetallicRoughness": base, "extensions": {"KHR_materials_unlit": {}}, **members}


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Gltf:
    def __init__(self, **members):
        self.json = {"asset": {"version": "2.0"}, **members}
        self.data = b""

    def add(self, kind, **members):
        self.json.setdefault(kind, []).append(members)
        return len(self.json[kind]) - 1

    def view(self, data, **members):
        offset = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **members)

    def accessor(self, rows, dtype="float32", **members):
        rows = np.asarray(rows, dtype).reshape(len(rows), -1)
        return self.add("accessors", **{
            "bufferView": self.view(rows.tobytes()), "componentType": COMPONENTS[dtype],
            "count": len(rows), "type": TYPES[rows.shape[1]], **members})

    def accessors(self, attributes):
        """Each is its rows, or an accessor already."""
        return {name: rows if isinstance(rows, int)
                else self.accessor(rows, "uint16" if name.startswith("JOINTS") else "float32")
                for name, rows in attributes.items()}

    def primitive(self, positions, indices=None, targets=(), **members):
        """Members in capitals are attributes. A target is a dictionary of them."""
        attributes = {name: members.pop(name) for name in list(members) if name.isupper()}
        members["attributes"] = self.accessors({"POSITION": positions, **attributes})
        if indices is not None:
            members["indices"] = self.accessor(np.ravel(indices), "uint32")
        if targets:
            members["targets"] = [self.accessors(target) for target in targets]
        return members

    def quad(self, left, bottom, width, height, z=0, **members):
        """Facing +Z, with a texture upright. Its corners run counter-clockwise from bottom left."""
        right, top = left + width, bottom + height
        return self.primitive(
            [(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)],
            [0, 1, 2, 0, 2, 3], **{"TEXCOORD_0": [(0, 1), (1, 1), (1, 0), (0, 0)], **members})

    def mesh(self, *primitives, **members):
        return self.add("meshes", primitives=list(primitives), **members)

    def node(self, name=None, parent=None, **members):
        index = self.add("nodes", **({"name": name} if name else {}), **members)
        if parent is not None:
            self.json["nodes"][parent].setdefault("children", []).append(index)
        return index

    def skin(self, joints, binds):
        """`binds` holds each joint's world matrix at binding, as it is written on paper."""
        inverses = [np.linalg.inv(bind).T for bind in binds]
        return self.add("skins", joints=list(joints), inverseBindMatrices=self.accessor(inverses))

    def texture(self, rows, **sampler):
        """From rows of RGB or RGBA pixels, top first."""
        png = io.BytesIO()
        Image.fromarray(np.asarray(rows, np.uint8)).save(png, "PNG")
        image = self.add("images", bufferView=self.view(png.getvalue()), mimeType="image/png")
        return self.add("textures", source=image, sampler=self.add("samplers", **sampler))

    def clip(self, name, *channels):
        """A channel is (node, path, times, values, interpolation); values may be an accessor."""
        return self.add(
            "animations", **({"name": name} if name else {}),
            channels=[{"sampler": i, "target": {"node": node, "path": path}}
                      for i, (node, path, *_) in enumerate(channels)],
            samplers=[{**self.accessors({"input": times, "output": values}), "interpolation": how}
                      for _, _, times, values, how in channels])

    def save(self, path):
        """As text with a data: URI if the ending is .gltf, else as GLB. Returns the path."""
        nodes = self.json.get("nodes", [])
        children = {child for node in nodes for child in node.get("children", [])}
        whole = {"scenes": [{"nodes": [i for i in range(len(nodes)) if i not in children]}]}
        is_text = path.suffix == ".gltf"
        if self.data:
            uri = {"uri": data_uri(self.data)} if is_text else {}
            whole["buffers"] = [{"byteLength": len(self.data), **uri}]
        text = json.dumps({**whole, **self.json}, default=lambda array: array.tolist()).encode()

        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.data)]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks if data)
        header = struct.pack("<4sII", b"glTF", 2, 12 + len(body))
        path.write_bytes(text if is_text else header + body)
        return path
