"""Runs inside Blender: `blender -b -P export_rigs.py -- FOLDER`. It makes Rigify's human and a
plain game rig, animates them, exports them in many ways, and writes what it has itself worked out
for each bone to RIG.json."""

import json
import math
import sys
from pathlib import Path

import addon_utils
import bmesh
import bpy
import numpy
from mathutils import Euler, Matrix, Vector

numpy.bool = bool  # Blender 3.4's glTF exporter uses this name, which NumPy 1.24 dropped.

FOLDER = Path(sys.argv[-1])
FRAMES, SHOWN_FRAME, MEASURED_FRAMES = 25, 17, (1, 9, 21)
Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X")

# Rigify's FK controls, the metarig's bones, and their turns in degrees at the middle of the clip.
TURNS = [
    ("torso", "spine", (0, 15, 0)), ("chest", "spine.002", (15, 20, 5)),
    ("head", "spine.006", (-20, 35, 10)),
    ("upper_arm_fk.L", "upper_arm.L", (40, 20, -20)), ("forearm_fk.L", "forearm.L", (70, 0, 0)),
    ("hand_fk.L", "hand.L", (30, 25, 10)), ("upper_arm_fk.R", "upper_arm.R", (-10, 0, -35)),
    ("forearm_fk.R", "forearm.R", (40, 0, 0)), ("hand_fk.R", "hand.R", (-25, -20, 0)),
    ("thigh_fk.R", "thigh.R", (-55, 0, 8)), ("shin_fk.R", "shin.R", (75, 0, 0)),
    ("foot_fk.R", "foot.R", (30, 0, 0)), ("f_index.01.L", "f_index.01.L", (50, 0, 0)),
]
CONTROL, PLAIN = 0, 1


def make_rig(kind):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    if kind == PLAIN:
        return metarig

    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(metarig)
    rig = bpy.data.objects["rig"]
    for bone in rig.pose.bones:
        if "IK_FK" in bone:
            bone["IK_FK"] = 1.0
    return rig


def add_skin(rig):
    """Each deforming bone gets a box."""
    body = bpy.data.objects.new("body", bpy.data.meshes.new("body"))
    bpy.context.scene.collection.objects.link(body)
    mesh = bmesh.new()
    weights = mesh.verts.layers.deform.verify()
    for bone in rig.data.bones:
        if bone.use_deform:
            group, length = body.vertex_groups.new(name=bone.name).index, bone.length
            width = min(length / 2, 0.07)
            place = (bone.matrix_local @ Matrix.Translation((0, length / 2, 0))
                     @ Matrix.Diagonal((width, length, width, 1)))
            for vertex in bmesh.ops.create_cube(mesh, size=1, matrix=place)["verts"]:
                vertex[weights][group] = 1
    mesh.to_mesh(body.data)
    body.parent = rig
    body.modifiers.new("skin", "ARMATURE").object = rig
    return body


def animate(rig, kind):
    """It stands for four frames, and then lifts its right leg and waves."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end, scene.render.fps = 0, FRAMES, 25
    for *names, degrees in TURNS:
        bone = rig.pose.bones[names[kind]]
        bone.rotation_mode = "QUATERNION"
        for frame, share in (0, 0.05), (4, 0.05), (14, 1), (FRAMES, 0.6):
            angles = Euler(share * Vector(map(math.radians, degrees)))
            bone.rotation_quaternion = angles.to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame)


def measure(rig):
    """For each time and deforming bone: its place, and its rotation from rest, with Y up."""
    samples = {}
    for frame in MEASURED_FRAMES:
        bpy.context.scene.frame_set(frame)
        samples[frame / 25] = {
            bone.name: {"position": list(Y_UP @ bone.head), "turn": list(map(list, (
                Y_UP.to_quaternion() @ bone.matrix.to_quaternion()
                @ (Y_UP @ bone.bone.matrix_local).to_quaternion().inverted()).to_matrix()))}
            for bone in rig.pose.bones if bone.bone.use_deform}
    return samples


def export(name, objects, deform_only, posed):
    bpy.context.scene.frame_set(SHOWN_FRAME)
    for each in bpy.context.view_layer.objects:
        each.select_set(each in objects)
    path = str(FOLDER / name)
    if name.endswith(".glb"):
        bpy.ops.export_scene.gltf(filepath=path, use_selection=True, export_def_bones=deform_only,
                                  export_current_frame=posed)
    else:
        bpy.ops.export_scene.fbx(filepath=path, use_selection=True, add_leaf_bones=posed,
                                 use_armature_deform_only=deform_only, bake_anim_simplify_factor=0,
                                 bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)


def export_all(name, kind):
    rig = make_rig(kind)
    body = add_skin(rig)
    animate(rig, kind)
    (FOLDER / f"{name}.json").write_text(json.dumps(measure(rig)))

    export(f"{name}-rest.glb", [rig, body], True, False)
    for ending in "glb", "fbx":
        export(f"{name}-posed.{ending}", [rig, body], True, True)
        export(f"{name}-clip.{ending}", [rig], True, True)
    if kind == CONTROL:
        export(f"{name}-controls.glb", [rig, body], False, False)
    else:
        rig.scale = 0.01, 0.01, 0.01
        for ending in "glb", "fbx":
            export(f"{name}-scaled.{ending}", [rig, body], True, True)


export_all("rigify", CONTROL)
export_all("plain", PLAIN)
