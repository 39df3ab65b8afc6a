"""An independent reading of BVH files, and measurements of a figure that performs one."""

import numpy as np

from geometry import degrees_between, move, product, turn, unit
from scenes import SHARP, covered, section

SIDES = "left", "right"
LIMB_BONES = [(f"{side}_{top}", f"{side}_{end}") for side in SIDES for top, end in
              [("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle")]]
ARM_BONES = LIMB_BONES[:2] + LIMB_BONES[4:6]
Z_UP_TO_Y_UP = turn("x", -90)

# The camera stands on the floor, which therefore runs along the picture's middle.
METRES_A_PIXEL = 0.004
BOXER = (SHARP + "shadows = off\n[figure red]\nlit = false\n"
         + section("camera", position="0 0 200", hfov=np.degrees(600 * METRES_A_PIXEL / 200)))


class Bvh:
    """Position channels replace OFFSET."""

    def __init__(self, text):
        hierarchy, motion = text.split("MOTION")
        self.joints, stack = [], [None]
        for keyword, *rest in filter(None, map(str.split, hierarchy.splitlines())):
            if keyword in ("ROOT", "JOINT", "End"):
                stack.append({"name": " ".join(rest), "parent": stack[-1], "channels": []})
                self.joints.append(stack[-1])
            elif keyword == "OFFSET":
                stack[-1]["offset"] = [float(number) for number in rest]
            elif keyword == "CHANNELS":
                stack[-1]["channels"] = [channel.lower() for channel in rest[1:]]
            elif keyword == "}":
                stack.pop()
        frame_time, *self.rows = motion.split("Frame Time:")[1].strip().splitlines()
        self.frame_time = float(frame_time)

    def positions(self, frame):
        values, worlds = map(float, self.rows[frame].split()), {None: np.eye(4)}
        for joint in self.joints:
            offset, turns = list(joint["offset"]), []
            for channel in joint["channels"]:
                if channel.endswith("position"):
                    offset["xyz".index(channel[0])] = next(values)
                else:
                    turns.append(turn(channel[0], next(values)))
            parent = worlds[joint["parent"] and joint["parent"]["name"]]
            worlds[joint["name"]] = parent @ move(*offset) @ product(reversed(turns))
        return {name: world[:3, 3] for name, world in worlds.items()}


def boxer_points(daemon):
    """By the humanoid names."""
    return {name.replace("glove", "wrist").replace("heel", "ankle"): position
            for name, position in daemon.positions("red").items()}


def limb_directions(poses, bones=LIMB_BONES):
    return unit(np.array([pose[end] - pose[top] for pose in poses for top, end in bones]))


def worst_limb_angle(poses, wanted_poses, bones=LIMB_BONES):
    """After the one turn about the vertical that fits all the poses best."""
    actual, wanted = limb_directions(poses, bones), limb_directions(wanted_poses, bones)
    heading = np.angle(np.vdot(wanted[:, 2] + 1j * wanted[:, 0], actual[:, 2] + 1j * actual[:, 0]))
    return degrees_between(actual, wanted @ turn("y", np.degrees(heading))[:3, :3].T).max()


def sole_height(daemon):
    """Of the lowest drawn point in the scene BOXER, up to a quarter of a metre from the floor."""
    daemon.pose({"camera": {"position": [daemon.position("red/pelvis")[0], 0, 200]}})
    rows = np.flatnonzero(covered(daemon.picture(size="600x128")).any(axis=1))
    return (63 - max(rows, default=-1)) * METRES_A_PIXEL
