"""The corpus's motion captures, and where their performers' joints are."""

import numpy as np

from geometry import apply
from mocap import SIDES, Z_UP_TO_Y_UP, Bvh

PARTS = "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"
MOTION_BUILDER = "{Side}Arm {Side}ForeArm {Side}Hand {Side}UpLeg {Side}Leg {Side}Foot {Side}ToeBase"

# The joints for PARTS, the up axis, and the first frame after any calibration pose.
FILES = {
    "13_17": (MOTION_BUILDER, "y", 1),
    "13_18": (MOTION_BUILDER, "y", 1),
    "cmu_12_01_walk": (MOTION_BUILDER, "y", 1),
    "AV_8Walk_Meredith_HVHA_Rep1": (MOTION_BUILDER, "y", 0),
    "bvh_test1": (MOTION_BUILDER, "z", 0),
    "bvh_test2": ("{Side}Shoulder {Side}Elbow {Side}Wrist {Side}Hip {Side}Knee {Side}Ankle "
                  "{Side}Toe", "y", 0),
    "pirouette": ("{s}Shldr {s}ForeArm {s}Hand {s}Thigh {s}Shin {s}Foot {s}Foot", "y", 1),
    "blender_01_01": ("upperarm_{S} lowerarm_{S} hand_{S} thigh_{S} calf_{S} foot_{S} toes_{S}",
                      "z", 2),
}


class Capture:
    def __init__(self, corpus, name):
        self.path = corpus / "bvh" / f"{name}.bvh"
        self.bvh = Bvh(self.path.read_text())
        self.names, self.up, self.first_frame = FILES[name]

    def frames(self, count):
        return np.linspace(self.first_frame, len(self.bvh.rows) - 1, count).astype(int)

    def points(self, frame):
        """By the humanoid names, with Y up."""
        positions = self.bvh.positions(frame)
        upright = Z_UP_TO_Y_UP if self.up == "z" else np.eye(4)
        return {f"{side}_{part}": apply(upright, positions[name]) for side in SIDES
                for part, name in zip(PARTS, self.names.format(
                    Side=side.title(), s=side[0], S=side[0].upper()).split())}
