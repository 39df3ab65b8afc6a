"""Writes the body and the performance of rigs.py as glTF, in the many ways that tools do."""

import itertools

import numpy as np

from geometry import apply, euler, move, quaternion_of, stretch, turn
from gltf_writer import Gltf
from rigs import FRAME_TIME, FRAMES, body_pose, performance, rig_joints

T_POSE = body_pose({})
CUBE = 0.02 * np.array(list(itertools.product((-1, 1), repeat=3)))
CUBE_FACES = [0, 1, 2, 1, 3, 2, 4, 6, 5, 5, 6, 7, 0, 4, 1, 1, 4, 5]


def any_rotation(random):
    return euler(random.uniform(-180, 180, 3))


class RigFile:
    """A pose is each place's world matrix, which has no rotation in the T-pose.

    joints: each one's parent and place, by its name. axes: their own, in the T-pose.
    unit: metres to one of a bone's. carrier: the rotation of the node that holds the skeleton.
    """

    def __init__(self, joints="mixamo", axes={}, unit=1, carrier=np.eye(4)):
        self.joints = rig_joints(joints) if isinstance(joints, str) else joints
        self.axes = {name: axes.get(name, np.eye(4)) @ stretch(unit, unit, unit)
                     for name in self.joints}
        self.carrier = carrier @ stretch(unit, unit, unit)

    def world(self, name, pose):
        return self.carrier if name is None else pose[self.joints[name][1]] @ self.axes[name]

    def local(self, name, pose):
        return np.linalg.inv(self.world(self.joints[name][0], pose)) @ self.world(name, pose)

    def _add_skin(self, file, nodes, bind, mesh_axes, skinned):
        """Each skinned joint gets a cube. `mesh_axes` takes the mesh's frame to the world."""
        binds = [np.linalg.inv(mesh_axes) @ self.world(name, bind) for name in nodes]
        skin = file.skin(nodes.values(), binds)
        bones = [list(nodes).index(name) for name in skinned]
        points = [apply(np.linalg.inv(mesh_axes) @ bind[self.joints[name][1]], corner)
                  for name in skinned for corner in CUBE]
        if skinned:
            file.node("body", skin=skin, mesh=file.mesh(file.primitive(
                points, np.add.outer(8 * np.arange(len(bones)), CUBE_FACES),
                JOINTS_0=[(bone, 0, 0, 0) for bone in bones for _ in CUBE],
                WEIGHTS_0=[(1, 0, 0, 0)] * len(points))))

    def save(self, path, rest=T_POSE, frames=(), bind=None, mesh_axes=np.eye(4), skinned=None):
        file = Gltf()
        nodes = {None: file.node("Armature", matrix=self.carrier.T.flatten())}
        for name, (parent, _) in self.joints.items():
            local = self.local(name, rest)
            nodes[name] = file.node(name, nodes[parent], translation=local[:3, 3],
                                    rotation=quaternion_of(local))
        del nodes[None]
        if bind:
            on_body = [name for name in nodes if self.joints[name][1] != "origin"]
            self._add_skin(file, nodes, bind, mesh_axes, on_body if skinned is None else skinned)
        if frames:
            times, channels = FRAME_TIME * np.arange(len(frames)), []
            for name, node in nodes.items():
                keys = [self.local(name, pose) for pose in frames]
                channels += [(node, "translation", times, [key[:3, 3] for key in keys], "LINEAR"),
                             (node, "rotation", times, list(map(quaternion_of, keys)), "LINEAR")]
            file.clip("take", *channels)
        return file.save(path)


def performed(stage=np.eye(4)):
    return [staged(performance(frame), stage) for frame in range(FRAMES)]


def staged(pose, stage):
    return {name: world if name == "origin" else stage @ world for name, world in pose.items()}


def bent_at_random(random):
    """A pose that no body stands in."""
    pose = body_pose({name: euler(random.uniform(-50, 50, 3)) for name in
                      ["pelvis", "chest", "neck", "head", *(
                          f"{side}_{place}" for side in ("left", "right") for place in
                          ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"))]})
    return staged(pose, move(*random.uniform(-0.3, 0.3, 3)) @ turn("y", random.uniform(-40, 40)))


def with_extra_bones(joints, random, count):
    """Each new bone hangs from a joint, or comes between that and its parent."""
    for index in range(count):
        names = list(joints)
        name = names[random.integers(1, len(names))]
        parent, place = joints[name]
        extra, items = f"extra{index}", list(joints.items())
        at = names.index(name)
        if random.random() < 0.5 or parent is None:
            items.insert(at + 1, (extra, (name, place)))
        else:
            items[at:at + 1] = (extra, (parent, joints[parent][1])), (name, (extra, place))
        joints = dict(items)
    return joints
