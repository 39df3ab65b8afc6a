"""Writes one short performance as BVH, under the joint names and habits of many exporters."""

import numpy as np

from geometry import apply, euler, move, turn
from mocap import SIDES, Z_UP_TO_Y_UP

FRAMES, FRAME_TIME, JUMP_FRAME, JUMP_HEIGHT = 24, 0.05, 20, 0.15

# Each place's parent and its offset from that, in metres, in a T-pose. Limbs are the left ones.
TRUNK = {
    "pelvis": (None, (0, 0.9, 0)), "waist": ("pelvis", (0, 0.1, 0)),
    "ribs": ("waist", (0, 0.1, 0)), "chest": ("ribs", (0, 0.12, 0)),
    "neck": ("chest", (0, 0.2, 0)), "nape": ("neck", (0, 0.05, 0)), "head": ("nape", (0, 0.05, 0)),
}
LIMBS = {
    "collar": ("chest", (0.03, 0.15, 0)), "shoulder": ("collar", (0.14, 0, 0)),
    "biceps": ("shoulder", (0.15, 0, 0)), "elbow": ("biceps", (0.15, 0, 0)),
    "forearm": ("elbow", (0.11, 0, 0)), "wrist": ("forearm", (0.11, 0, 0)),
    "finger": ("wrist", (0.08, 0, 0)),
    "hip": ("pelvis", (0.1, -0.04, 0)), "thigh": ("hip", (0, -0.2, 0)),
    "knee": ("thigh", (0, -0.2, 0)), "shin": ("knee", (0, -0.19, 0)),
    "ankle": ("shin", (0, -0.19, 0)), "spur": ("ankle", (0, 0.01, -0.04)),
    "toe": ("ankle", (0, -0.06, 0.13)),
}

# Degrees about Z on the left side. A folded rest gives every joint axes of its own.
RESTS = {"t": {}, "a": {"shoulder": -45, "hip": 8, "ankle": -8}, "splayed": {"hip": 20},
         "folded": {}}

# Paths down each tree, as JOINT=PLACE. All but the first start at a joint that is named before,
# and those with a {side} are there twice.
RIGS = {
    "mixamo": """
        mixamorig:Hips=pelvis mixamorig:Spine=waist mixamorig:Spine1=ribs mixamorig:Spine2=chest
            mixamorig:Neck=neck mixamorig:Head=head;
        mixamorig:Spine2 mixamorig:{Side}Shoulder=collar mixamorig:{Side}Arm=shoulder
            mixamorig:{Side}ForeArm=elbow mixamorig:{Side}Hand=wrist
            mixamorig:{Side}HandIndex1=finger;
        mixamorig:Hips mixamorig:{Side}UpLeg=hip mixamorig:{Side}Leg=knee mixamorig:{Side}Foot=ankle
            mixamorig:{Side}ToeBase=toe""",
    "rigify": """
        root=origin DEF-spine=pelvis DEF-spine.001=waist DEF-spine.002=ribs DEF-spine.003=chest;
        DEF-spine.003 DEF-breast.{S}=collar;
        DEF-spine.003 DEF-spine.004=neck DEF-spine.005=nape DEF-spine.006=head;
        DEF-spine.003 DEF-shoulder.{S}=collar DEF-upper_arm.{S}=shoulder
            DEF-upper_arm.{S}.001=biceps DEF-forearm.{S}=elbow DEF-forearm.{S}.001=forearm
            DEF-hand.{S}=wrist;
        DEF-spine DEF-pelvis.{S}=pelvis;
        DEF-spine DEF-thigh.{S}=hip DEF-thigh.{S}.001=thigh DEF-shin.{S}=knee DEF-shin.{S}.001=shin
            DEF-foot.{S}=ankle DEF-toe.{S}=toe""",
    "unreal": """
        root=origin ik_foot_root=origin; ik_foot_root ik_foot_{s}=origin;
        root pelvis=pelvis spine_01=waist spine_02=ribs spine_03=chest neck_01=neck neck_02=nape
            head=head;
        spine_03 clavicle_{s}=collar upperarm_{s}=shoulder upperarm_twist_01_{s}=biceps;
        upperarm_{s} lowerarm_{s}=elbow lowerarm_twist_01_{s}=forearm; lowerarm_{s} hand_{s}=wrist;
        pelvis thigh_{s}=hip thigh_twist_01_{s}=thigh;
        thigh_{s} calf_{s}=knee foot_{s}=ankle ankle_bck_{s}=spur; foot_{s} ball_{s}=toe;
        root ik_hand_root=origin; ik_hand_root ik_hand_{s}=origin""",
    "biped": """
        Bip01=pelvis Bip01~Footsteps=origin;
        Bip01 Bip01~Pelvis=pelvis Bip01~Spine=waist Bip01~Spine1=ribs Bip01~Spine2=chest
            Bip01~Neck=neck Bip01~Head=head;
        Bip01~Neck Bip01~{S}~Clavicle=collar Bip01~{S}~UpperArm=shoulder Bip01~{S}~Forearm=elbow
            Bip01~{S}~Hand=wrist;
        Bip01~Spine Bip01~{S}~Thigh=hip Bip01~{S}~Calf=knee Bip01~{S}~Foot=ankle
            Bip01~{S}~Toe0=toe""",
    "character creator": """
        CC_Base_BoneRoot=origin CC_Base_Hip=pelvis CC_Base_Pelvis=pelvis;
        CC_Base_Pelvis CC_Base_{S}_Thigh=hip CC_Base_{S}_Calf=knee CC_Base_{S}_Foot=ankle
            CC_Base_{S}_ToeBaseShareBone=toe;
        CC_Base_{S}_Foot CC_Base_{S}_ToeBase=toe; CC_Base_{S}_Calf CC_Base_{S}_KneeShareBone=knee;
        CC_Base_Hip CC_Base_Waist=waist CC_Base_Spine01=ribs CC_Base_Spine02=chest
            CC_Base_NeckTwist01=neck CC_Base_NeckTwist02=nape CC_Base_Head=head;
        CC_Base_Spine02 CC_Base_{S}_Clavicle=collar CC_Base_{S}_Upperarm=shoulder
            CC_Base_{S}_Forearm=elbow CC_Base_{S}_ForearmTwist01=elbow;
        CC_Base_{S}_Forearm CC_Base_{S}_Hand=wrist""",
    "vroid": """
        Root=origin J_Bip_C_Hips=pelvis J_Bip_C_Spine=waist J_Bip_C_Chest=ribs
            J_Bip_C_UpperChest=chest J_Bip_C_Neck=neck J_Bip_C_Head=head;
        J_Bip_C_UpperChest J_Bip_{S}_Shoulder=collar J_Bip_{S}_UpperArm=shoulder
            J_Bip_{S}_LowerArm=elbow J_Bip_{S}_Hand=wrist;
        J_Bip_C_Hips J_Bip_{S}_UpperLeg=hip J_Bip_{S}_LowerLeg=knee J_Bip_{S}_Foot=ankle
            J_Bip_{S}_ToeBase=toe""",
    "smpl": """
        pelvis=pelvis spine1=waist spine2=ribs spine3=chest neck=neck head=head;
        pelvis {side}_hip=hip {side}_knee=knee {side}_ankle=ankle {side}_foot=toe;
        spine3 {side}_collar=collar {side}_shoulder=shoulder {side}_elbow=elbow {side}_wrist=wrist
            {side}_hand=finger""",
    "asf": """
        root=pelvis lowerback=pelvis upperback=waist thorax=chest lowerneck=neck upperneck=nape
            head=head;
        root {s}hipjoint=pelvis {s}femur=hip {s}tibia=knee {s}foot=ankle {s}toes=toe;
        thorax {s}clavicle=collar {s}humerus=shoulder {s}radius=elbow {s}wrist=wrist
            {s}hand=finger""",
    "genesis": """
        hip=pelvis pelvis=pelvis;
        pelvis {s}ThighBend=hip {s}ThighTwist=thigh {s}Shin=knee {s}Foot=ankle {s}Metatarsals=spur;
        {s}Foot {s}Toe=toe;
        hip abdomenLower=waist abdomenUpper=ribs chestUpper=chest neckLower=neck neckUpper=nape
            head=head;
        chestUpper {s}Collar=collar {s}ShldrBend=shoulder {s}ShldrTwist=biceps {s}ForearmBend=elbow
            {s}ForearmTwist=forearm {s}Hand=wrist""",
    "kinect": """
        SpineBase=pelvis SpineMid=ribs SpineShoulder=chest Neck=neck Head=head;
        SpineShoulder Shoulder{Side}=shoulder Elbow{Side}=elbow Wrist{Side}=wrist Hand{Side}=finger;
        SpineBase Hip{Side}=hip Knee{Side}=knee Ankle{Side}=ankle Foot{Side}=toe""",
    "makehuman": """
        root=pelvis spine05=waist spine03=ribs spine01=chest neck01=neck neck02=nape head=head;
        spine01 clavicle.{S}=collar upperarm01.{S}=shoulder upperarm02.{S}=biceps
            lowerarm01.{S}=elbow lowerarm02.{S}=forearm wrist.{S}=wrist;
        root pelvis.{S}=pelvis upperleg01.{S}=hip upperleg02.{S}=thigh lowerleg01.{S}=knee
            lowerleg02.{S}=shin foot.{S}=ankle toe1-1.{S}=toe""",
    "mmd": """
        全ての親=origin センター=pelvis 上半身=waist 上半身2=chest 首=neck 頭=head;
        上半身2 {側}肩=collar {側}腕=shoulder {側}腕捩=biceps {側}ひじ=elbow {側}手捩=forearm
            {側}手首=wrist;
        センター 下半身=pelvis {側}足=hip {側}ひざ=knee {側}足首=ankle {側}つま先=toe;
        全ての親 {側}足ＩＫ=origin""",
    "mocopi": """
        root=pelvis torso_1=waist torso_2=ribs torso_3=chest neck_1=neck neck_2=nape head=head;
        torso_3 {s}_shoulder=collar {s}_up_arm=shoulder {s}_low_arm=elbow {s}_hand=wrist;
        root {s}_up_leg=hip {s}_low_leg=knee {s}_foot=ankle {s}_toes=toe""",
}


def body_places():
    places = dict(TRUNK)
    for side, outwards in zip(SIDES, (1, -1)):
        for name, (parent, (x, y, z)) in LIMBS.items():
            places[f"{side}_{name}"] = (parent if parent in TRUNK else f"{side}_{parent}",
                                        (outwards * x, y, z))
    return places


def body_pose(turns):
    """Every place's world matrix, given the turns of some relative to their parents."""
    worlds = {None: np.eye(4), "origin": np.eye(4)}
    for name, (parent, offset) in body_places().items():
        worlds[name] = worlds[parent] @ move(*offset) @ turns.get(name, np.eye(4))
    del worlds[None]
    return worlds


def performance(frame):
    """From standing, a walk of sorts on flat feet along +Z, with waving arms and one jump."""
    t = frame / FRAMES
    turns = {"pelvis": turn("y", 100 * t), "chest": euler([25 * t, -40 * t, 10 * t]),
             "neck": turn("x", -20 * t), "head": turn("y", 50 * t)}
    for side, sign in zip(SIDES, (1, -1)):
        bend = 20 * t + 15 * sign * np.sin(7 * t) * t
        turns |= {f"{side}_shoulder": euler([40 * t, -sign * 70 * t, -sign * (50 - 60 * t) + 10]),
                  f"{side}_elbow": turn("y", -sign * (60 + 30 * sign * np.sin(9 * t))),
                  f"{side}_hip": turn("x", -bend), f"{side}_knee": turn("x", 2 * bend),
                  f"{side}_ankle": turn("x", -bend)}
    worlds = body_pose(turns)
    sink = min(worlds[f"{side}_ankle"][1, 3] for side in SIDES) - 0.08
    travel = move(0, JUMP_HEIGHT * (frame == JUMP_FRAME) - sink, t)
    return {name: world if name == "origin" else travel @ world for name, world in worlds.items()}


def performed_points(frame):
    return {name: world[:3, 3] for name, world in performance(frame).items()}


def rig_joints(rig):
    """Each joint's parent and place, by its name."""
    joints = {}
    for path in RIGS[rig].split(";"):
        for side in SIDES:
            words = path.format(side=side, Side=side.title(), s=side[0], S=side[0].upper(),
                                側="左右"[SIDES.index(side)]).split()
            parent = None
            for name, _, place in (word.replace("~", " ").partition("=") for word in words):
                joints.setdefault(name, (parent, f"{side}_{place}" if place in LIMBS else place))
                parent = name
    return joints


def channel_angles(matrix, order):
    """The degrees for channels in this order, of which the first stands leftmost."""
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1 if (j - i) % 3 == 1 else -1
    return np.degrees([np.arctan2(-sign * matrix[j, k], matrix[k, k]),
                       np.arcsin(np.clip(sign * matrix[i, k], -1, 1)),
                       np.arctan2(-sign * matrix[i, j], matrix[i, i])])


class Export:
    """
    unit: metres to one of the file's. floor: the floor's height. heading: of the performance.
    rest: one of RESTS. orders: of the rotation channels, for one joint after another.
    positions: "replace" or "add" for such channels on every joint; "root" or "root add" for fewer.
    calibration: how many frames of a T-pose, 7 cm too low, come first.
    """

    def __init__(self, rig="mixamo", unit=0.01, z_up=False, floor=0, heading=0, rest="t",
                 orders=("ZXY",), positions="root", calibration=0):
        self.joints = rig_joints(rig)
        self.unit, self.positions = unit, positions
        self.orders = {name: orders[i % len(orders)] for i, name in enumerate(self.joints)}
        self.to_file = Z_UP_TO_Y_UP.T if z_up else np.eye(4)

        self.rest = body_pose({f"{side}_{place}": turn("z", sign * degrees)
                               for place, degrees in RESTS[rest].items()
                               for side, sign in zip(SIDES, (1, -1))})
        angles = np.random.default_rng(2).uniform(-180, 180, (len(self.joints), 3))
        self.axes = dict(zip(self.joints, map(euler, angles * (rest == "folded"))))
        self.offsets = {name: local[:3, 3] for name, local in self._locals(self.rest).items()}

        stage = move(0.7, floor, -0.4) @ turn("y", heading)
        low_t_pose = {name: move(0, -0.07, 0) @ world for name, world in body_pose({}).items()}
        self.frames = [{name: stage @ world for name, world in pose.items()} for pose in
                       [low_t_pose] * calibration + [performance(i) for i in range(FRAMES)]]

    def _locals(self, pose):
        worlds = {None: np.eye(4)}
        for name, (_, place) in self.joints.items():
            unturn = np.linalg.inv(self.rest[place]) @ move(*self.rest[place][:3, 3])
            worlds[name] = self.to_file @ pose[place] @ unturn @ self.axes[name] @ self.to_file.T
            worlds[name][:3, 3] /= self.unit
        return {name: np.linalg.inv(worlds[parent]) @ worlds[name]
                for name, (parent, _) in self.joints.items()}

    def _children(self, parent):
        return [name for name, joint in self.joints.items() if joint[0] == parent]

    def _moves(self, name):
        return "root" not in self.positions or self.joints[name][1] in ("origin", "pelvis")

    def _end_site(self, name):
        place = self.joints[name][1]
        tip = {"head": (0, 0.2, 0), "left_toe": (0, 0, 0.06), "right_toe": (0, 0, 0.06)}
        offset = apply(self.to_file @ self.axes[name].T, np.array(tip.get(place, (0, 0, 0))))
        return ["End Site", "{", "OFFSET " + numbers(offset / self.unit), "}"]

    def _hierarchy(self, name, keyword):
        channels = ([f"{axis}position" for axis in "XYZ"] * self._moves(name)
                    + [f"{axis}rotation" for axis in self.orders[name]])
        below = [line for child in self._children(name) for line in self._hierarchy(child, "JOINT")]
        return [f"{keyword} {name}", "{", "OFFSET " + numbers(self.offsets[name]),
                f"CHANNELS {len(channels)} {' '.join(channels)}", *(below or self._end_site(name)),
                "}"]

    def _row(self, name, pose):
        position = pose[name][:3, 3] - self.offsets[name] * ("add" in self.positions)
        return [*(position if self._moves(name) else []),
                *channel_angles(pose[name], self.orders[name]),
                *(value for child in self._children(name) for value in self._row(child, pose))]

    def text(self):
        root, = self._children(None)
        rows = [numbers(self._row(root, self._locals(pose))) for pose in self.frames]
        return "\n".join(["HIERARCHY", *self._hierarchy(root, "ROOT"), "MOTION",
                          f"Frames: {len(rows)}", f"Frame Time: {FRAME_TIME}", *rows, ""])

    def file_positions(self, frame):
        """Where each joint is, in the file's own units and axes."""
        return {name: apply(self.to_file, self.frames[frame][place][:3, 3]) / self.unit
                for name, (_, place) in self.joints.items()}


def numbers(values):
    return " ".join(f"{value:.6f}" for value in values)
