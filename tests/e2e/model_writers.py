"""Writes small files in the formats other than glTF and URDF. Each function returns bytes."""

import base64
import io
import struct

import numpy as np
from PIL import Image

FBX_SECOND = 46186158000


def numbers(values, between=" "):
    return between.join(f"{value:.17g}" for value in np.ravel(values))


def picture(rows, kind="PNG"):
    out = io.BytesIO()
    Image.fromarray(np.asarray(rows, np.uint8)).save(out, kind)
    return out.getvalue()


def rectangle(left, top, width, height):
    """On the easel's pixels, counter-clockwise from the bottom left."""
    return np.array([(left, -top - height, 0), (left + width, -top - height, 0),
                     (left + width, -top, 0), (left, -top, 0)], float)


def obj(polygon, materials=None):
    """A polygon of four corners is textured. Its material is called "paint"."""
    uvs = len(polygon) == 4
    return "".join([
        f"mtllib {materials}\nusemtl paint\n" if materials else "",
        *(f"v {numbers(point)}\n" for point in polygon),
        "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n" * uvs,
        "f", *(f" {i}/{i}" if uvs else f" {i}" for i in range(1, len(polygon) + 1)), "\n"]).encode()


def mtl(**values):
    return ("newmtl paint\n" + "".join(f"{key} {values[key]}\n" for key in values)).encode()


def halves(quad):
    return np.asarray(quad)[[[0, 1, 2], [0, 2, 3]]]


def text_stl(triangles):
    facets = ("facet normal 0 0 0\n outer loop\n" + "".join(
        f"  vertex {numbers(point)}\n" for point in triangle) + " endloop\nendfacet\n"
        for triangle in triangles)
    return f"solid part\n{''.join(facets)}endsolid part\n".encode()


def binary_stl(triangles):
    """It begins like the text form, as SolidWorks's do."""
    return b"solid part".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(
        struct.pack("<12fH", 0, 0, 0, *np.ravel(triangle), 0) for triangle in triangles)


def ply(points, faces, encoding="ascii", color=None, comment="made for a test"):
    colors = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue") if color)
    header = (f"ply\nformat {encoding} 1.0\ncomment {comment}\nelement vertex {len(points)}\n"
              f"property float x\nproperty float y\nproperty float z\n{colors}"
              f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n")
    rows = [("3f" + "3B" * bool(color), [*point, *(color or ())]) for point in points]
    rows += [(f"B{len(face)}i", [len(face), *face]) for face in faces]
    order = ">" if "big" in encoding else "<"
    return header.encode() + b"".join(
        f"{numbers(values)}\n".encode() if encoding == "ascii"
        else struct.pack(order + kinds, *values) for kinds, values in rows)


def dxf(quad, units=0, color=1):
    """Colour 1 is red."""
    corners = [(10 * (axis + 1) + i, point[axis]) for i, point in enumerate(quad)
               for axis in range(3)]
    pairs = [(0, "SECTION"), (2, "HEADER"), (9, "$INSUNITS"), (70, units), (0, "ENDSEC"),
             (0, "SECTION"), (2, "ENTITIES"), (0, "3DFACE"), (8, "0"), (62, color), *corners,
             (0, "ENDSEC"), (0, "EOF")]
    return "".join(f"{code:3}\n{value}\n" for code, value in pairs).encode()


def collada(quad, up="Y_UP", metres=1, count=12, channels=None,
            effect="<lambert><diffuse><color> 1 0 0 1 </color></diffuse></lambert>"):
    """A red quad on the node "Card", which slides along X while "Tag" slides along Y. `channels`
    replaces that, as target: (times, values, interpolations)."""
    def source(name, values, kind="float"):
        width = np.size(values[0])
        return (f'<source id="{name}"><{kind}_array id="{name}-a" count="{np.size(values)}">'
                f'{" ".join(map(str, np.ravel(values)))}</{kind}_array><technique_common>'
                f'<accessor source="#{name}-a" count="{len(values)}" stride="{width}">'
                + f'<param name="X" type="{kind}"/>' * width
                + '</accessor></technique_common></source>')

    def animation(name, target, times, values, interpolations):
        return (f'<animation>{source(name + "t", times)}{source(name + "v", values)}'
                f'{source(name + "i", interpolations.split(), "Name")}'
                f'<sampler id="{name}s"><input semantic="INPUT" source="#{name}t"/>'
                f'<input source="#{name}i" semantic="INTERPOLATION"/>'
                f'<input semantic="OUTPUT" source="#{name}v"/></sampler>'
                f'<channel source="#{name}s" target="{target}"/></animation>')

    channels = channels or {"n1/place.X": ([0, 1], [0, 10], "LINEAR LINEAR"),
                            "n2/place.Y": ([0, 2], [0, 10], "LINEAR LINEAR")}
    animations = "".join(animation(f"a{index}", target, *keys)
                         for index, (target, keys) in enumerate(channels.items()))
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{metres}"/><up_axis>{up}</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t">
{effect}</technique></profile_COMMON></effect>
</library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="pa" count="{count}">
  {numbers(quad)}
</float_array><technique_common><accessor source="#pa" count="4" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>4</vcount><p>0 1 2 3</p></polylist></mesh></geometry></library_geometries>
<library_animations>{animations}</library_animations>
<library_visual_scenes><visual_scene id="scene">
<node id="n1" name="Card"><translate sid="place">0 0 0</translate><instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="s" target="#m"/></technique_common>
</bind_material></instance_geometry></node>
<node id="n2" name="Tag"><translate sid="place">0 0 0</translate>
<rotate sid="turn">0 0 1 0</rotate></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>
""".encode()


class Fbx:
    """FBX 7.4 as text. Its objects are numbers, and 0 is the root."""

    def __init__(self, centimetres=100, up=1, creator="a test"):
        self.creator = creator
        self.settings = (f'P: "UpAxis", "int", "Integer", "",{up}\n'
                         f'P: "UnitScaleFactor", "double", "Number", "",{centimetres}\n')
        self.objects, self.links, self.layer = [], [], None

    @staticmethod
    def array(name, values):
        return f"{name}: *{np.size(values)} {{\na: {numbers(values, ',')}\n}}\n"

    @staticmethod
    def vectors(values):
        """A value may also be one number, and an int stays one."""
        kinds = {int: '"int", "Integer"', float: '"double", "Number"'}
        vector = '"Vector3D", "Vector"'
        return "Properties70: {\n" + "".join(
            f'P: "{name if "|" in name else name.replace("_", " ")}", '
            f'{kinds.get(type(value), vector)}, "",{numbers(value, ",")}\n'
            for name, value in values.items()) + "}\n"

    def add(self, kind, name, subkind, body, owner=None, slot=None):
        number = 1000 + len(self.objects)
        self.objects.append(f'{kind}: {number}, "{name}", "{subkind}" {{\n{body}}}\n')
        if owner is not None:
            self.link(number, owner, slot)
        return number

    def link(self, part, owner, slot=None):
        self.links.append(f'C: "OP",{part},{owner}, "{slot}"\n' if slot
                          else f'C: "OO",{part},{owner}\n')

    def node(self, name, parent=0, kind="LimbNode", **vectors):
        return self.add("Model", f"Model::{name}", kind, "Version: 232\n" + self.vectors(vectors),
                        parent)

    def quad(self, node, corners):
        """Returns the geometry."""
        def layer(kind, name, values, mapping="ByPolygonVertex", reference="Direct"):
            return (f'LayerElement{kind}: 0 {{\nName: ""\nMappingInformationType: "{mapping}"\n'
                    f'ReferenceInformationType: "{reference}"\n{self.array(name, values)}}}\n')

        return self.add("Geometry", "Geometry::", "Mesh", "".join([
            self.array("Vertices", corners), self.array("PolygonVertexIndex", [0, 1, 2, -4]),
            layer("Normal", "Normals", [0, 0, 1] * 4), layer("UV", "UV", [0, 0, 1, 0, 1, 1, 0, 1]),
            layer("Material", "Materials", [0], "AllSame", "IndexToDirect"), "Layer: 0 {\n",
            *(f'LayerElement: {{\nType: "LayerElement{kind}"\nTypedIndex: 0\n}}\n'
              for kind in ("Normal", "UV", "Material")), "}\n"]), node)

    def material(self, node, color=(1, 0, 0), path=None, embedded=None, slot="DiffuseColor",
                 **properties):
        body = 'ShadingModel: "phong"\n' + self.vectors({"DiffuseColor": color, **properties})
        material = self.add("Material", "Material::paint", "", body, node)
        names = f'FileName: "{path}"\nRelativeFilename: "{path}"\n'
        if path:
            texture = self.add("Texture", "Texture::t", "", names, material, slot)
        if embedded:
            self.add("Video", "Video::t", "Clip",
                     f'{names}Content: ,\n"{base64.b64encode(embedded).decode()}"\n', texture)

    def skin(self, geometry, *bones, mesh=np.eye(4)):
        """Each is its node, its world matrix when it was bound, and its corners."""
        skin = self.add("Deformer", "Deformer::", "Skin", "", geometry)
        for node, bound, corners in bones:
            self.link(node, self.add("Deformer", "SubDeformer::", "Cluster", "".join([
                self.array("Indexes", corners), self.array("Weights", [1] * len(corners)),
                self.array("Transform", (np.linalg.inv(bound) @ mesh).T),
                self.array("TransformLink", bound.T)]), skin))

    def shapes(self, geometry, **steps):
        """Each moves every corner alike. Returns their channels."""
        deformer = self.add("Deformer", "Deformer::face", "BlendShape", "", geometry)
        channels = [self.add("Deformer", f"SubDeformer::face.{name}", "BlendShapeChannel",
                             "DeformPercent: 0\n" + self.array("FullWeights", [100]), deformer)
                    for name in steps]
        for channel, name in zip(channels, steps):
            self.add("Geometry", f"Geometry::{name}", "Shape", "".join([
                self.array("Indexes", range(4)), self.array("Vertices", [steps[name]] * 4),
                self.array("Normals", [0] * 12)]), channel)
        return channels

    def take(self, name, start, stop):
        span = "".join(f'P: "Local{end}", "KTime", "Time", "",{int(seconds * FBX_SECOND)}\n'
                       for end, seconds in [("Start", start), ("Stop", stop)])
        stack = self.add("AnimationStack", f"AnimStack::{name}", "",
                         f"Properties70: {{\n{span}}}\n")
        self.layer = self.add("AnimationLayer", "AnimLayer::base", "", "", stack)

    def animate(self, target, slot, times, values):
        """In the last take. The values are vectors, or a shape's percentages."""
        values = np.reshape(values, (len(times), -1)).T
        node = self.add("AnimationCurveNode", "AnimCurveNode::", "", "Properties70: {\n}\n",
                        self.layer)
        self.link(node, target, slot)
        for part, keys in zip("XYZ" if len(values) == 3 else [slot], values):
            self.add("AnimationCurve", "AnimCurve::", "", "".join([
                self.array("KeyTime", [int(time * FBX_SECOND) for time in times]),
                self.array("KeyValueFloat", keys)]), node, f"d|{part}")

    def bytes(self):
        return (f"; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n"
                f'Creator: "{self.creator}"\n}}\n'
                f"GlobalSettings: {{\nProperties70: {{\n{self.settings}}}\n}}\n"
                f"Objects: {{\n{''.join(self.objects)}}}\n"
                f"Connections: {{\n{''.join(self.links)}}}\n").encode()
