"""A skinned humanoid of tubes and a ball, whose surface is known exactly, in any proportions."""

import numpy as np

from geometry import move, stretch, turn, unit
from gltf_writer import Gltf

ARM_RADIUS, HAND_RADIUS, HAND_LENGTH, SHOULDER_HEIGHT = 0.04, 0.02, 0.18, 1.42
SIDES_OF_A_TUBE = 24


def lathe(start, end, radii):
    """Returns the vertices and triangles of rings at even steps along a line."""
    axis = unit(end - start)
    first = unit(np.cross(axis, (0, 0, 1)))
    angles = np.linspace(0, 2 * np.pi, SIDES_OF_A_TUBE + 1)[:, None]
    ring = np.cos(angles) * first + np.sin(angles) * np.cross(axis, first)
    grid = np.arange(len(radii) * len(ring)).reshape(len(radii), -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return (np.concatenate([centre + radius * ring for centre, radius in
                            zip(np.linspace(start, end, len(radii)), radii)]),
            np.stack([a, b, c, a, c, d], axis=-1).ravel())


class TubeBody:
    """
    It stands in a T-pose, under a node that scales centimetres, and its joints have odd axes.
    trunk, head: radii. shoulders: half their width. arm: the length of each of its two bones.
    twist: "chain" cuts each limb bone in two, and "leaf" hangs its second sleeve on a leaf joint.
    Those are BONE.001 and BONE_b. Either adds BONE_pad, whose skin lies beside the sleeve.
    """

    def __init__(self, trunk=0.1, head=0.1, shoulders=0.18, arm=0.27, twist=None):
        self.file, self.twist, self.skin = Gltf(), twist, []
        self.worlds = {None: stretch(0.01, 0.01, 0.01)}
        self.nodes = {None: self.file.node("rig", scale=[0.01] * 3)}
        self.head_centre = np.array([0, 1.52 + head, 0])

        for name, parent, height in (("Hips", None, 0.95), ("Spine", "Hips", 1.1),
                                     ("Chest", "Spine", 1.25), ("Neck", "Chest", 1.46),
                                     ("Head", "Neck", 1.54)):
            self.joint(name, parent, (0, height, 0))
        for name, low, high in ("Hips", 0.7, 1.1), ("Spine", 1.1, 1.25), ("Chest", 1.25, 1.44):
            self.tube(name, (0, low, 0), (0, high, 0), [trunk] * 2)
        self.tube("Head", self.head_centre - (0, head, 0), self.head_centre + (0, head, 0),
                  head * np.sqrt(1 - np.linspace(-1, 1, 25) ** 2))
        for side, x in ("Left", 1), ("Right", -1):
            self.add_arm(side, [(x * (shoulders + along), SHOULDER_HEIGHT, 0)
                                for along in (0, arm, 2 * arm, 2 * arm + HAND_LENGTH)])
            self.add_leg(side, [(0.05 * x, height, 0) for height in (0.9, 0.49, 0.08, 0)])

    def add_arm(self, side, places):
        self.joint(f"{side}Shoulder", "Chest", (np.sign(places[0][0]) * 0.02, SHOULDER_HEIGHT, 0))
        above = self.bone(f"{side}Arm", f"{side}Shoulder", *places[:2])
        self.joint(f"{side}Hand", self.bone(f"{side}ForeArm", above, *places[1:3]), places[2])
        self.tube(f"{side}Hand", *places[2:], [HAND_RADIUS] * 2)

    def add_leg(self, side, places):
        above = self.bone(f"{side}UpLeg", "Hips", *places[:2])
        self.joint(f"{side}Foot", self.bone(f"{side}Leg", above, *places[1:3]), places[2])
        self.tube(f"{side}Foot", *places[2:], [0.05] * 2)

    def joint(self, name, parent, place):
        count = len(self.nodes)
        self.worlds[name] = (move(*place) @ turn("y", 50 * count) @ turn("x", 80 * count)
                             @ self.worlds[None])
        local = np.linalg.inv(self.worlds[parent]) @ self.worlds[name]
        self.nodes[name] = self.file.node(name, self.nodes[parent], matrix=local.T.ravel())

    def tube(self, joint, start, end, radii):
        self.skin.append((joint, *lathe(np.array(start, float), np.array(end, float), radii)))

    def bone(self, name, parent, start, end):
        """Returns the joint that the next bone hangs from."""
        middle, aside = np.add(start, end) / 2, np.array([0, 0, 0.06])
        self.joint(name, parent, start)
        self.tube(name, start, middle if self.twist else end, [ARM_RADIUS] * 2)
        if not self.twist:
            return name

        # Real rigs put such joints a little off the bone.
        second = f"{name}.001" if self.twist == "chain" else f"{name}_b"
        self.joint(second, name, middle + (0, 0, 0.01))
        self.tube(second, middle, end, [ARM_RADIUS] * 2)
        self.joint(f"{name}_pad", name, middle)
        self.tube(f"{name}_pad", middle + aside, end + aside, [0.02] * 2)
        return second if self.twist == "chain" else name

    def save(self, path):
        names = [name for name in self.nodes if name]
        primitives = [self.file.primitive(
            vertices, triangles, JOINTS_0=[[names.index(joint), 0, 0, 0]] * len(vertices),
            WEIGHTS_0=[[1, 0, 0, 0]] * len(vertices)) for joint, vertices, triangles in self.skin]
        self.file.node("skin", mesh=self.file.mesh(*primitives), skin=self.file.skin(
            [self.nodes[name] for name in names], [self.worlds[name] for name in names]))
        return self.file.save(path)
