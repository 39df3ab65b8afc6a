"""Seeded requests of every kind that changes the default scene."""

import random

JOINTS = ["pelvis", "spine", "head", "left_shoulder", "left_elbow", "right_elbow", "left_knee",
          "left_hip", "right_hip"]

SWING = b"""HIERARCHY
ROOT post { OFFSET 0 0 0 CHANNELS 3 Zrotation Xrotation Yrotation
JOINT arm { OFFSET 0 1 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 1 0 0 } } }
MOTION
Frames: 3
Frame Time: 0.7
0 0 0 0 0 0
20 0 40 60 0 0
0 10 90 -30 0 0
"""


def change(dice):
    """A request as (cmd, arguments), which the scene accepts whatever came before it."""
    def triple(size):
        return [dice.uniform(-size, size) for _ in range(3)]

    figure = dice.choice(["red", "blue"])
    joints = {joint: {"deg": triple(40)} for joint in dice.sample(JOINTS, 3)}
    return dice.choice([
        ("pose", dict(figure=figure, joints=joints)),
        ("pose", dict(figure=figure, joints=joints, over=dice.uniform(0.01, 0.8))),
        ("pose", dict(figure=figure, joints=joints, space="world", reset=dice.random() < 0.5)),
        ("pose", dict(joints={figure: {"position": triple(0.5)}}, over=0.5)),
        ("play", dict(figure=figure, clip=dice.choice(["hook", "duck"]), loop=dice.random() < 0.5,
                      time=dice.uniform(0, 2), speed=dice.choice([-1, 0.5, 3]))),
        ("stop", dict(figure=figure)),
        ("clock", dict(speed=dice.choice([0, 1, 1, 2.5]))),
        ("set", dict(section="node prop", values=dict(
            parent=f"{figure}/head", shape="box", size=0.3, spin=triple(200), position=triple(0.4),
            trail=dice.choice([0, 0.5])))),
        ("set", dict(section="overlay round", over=dice.uniform(0, 0.5), values=dict(
            text=dice.randrange(99), position=triple(99)[:2], color=f"#{dice.randrange(999):03}"))),
        ("set", dict(section="camera", over=0.6, values=dict(
            hfov=dice.uniform(50, 90), look_at=triple(1)))),
        ("pose", dict(figure=figure, reset=True, over=0.7)),
        ("set", dict(section="fog", values=dict(density=dice.choice([None, 0.2])))),
        ("set", dict(section=f"figure {figure}", values=dict(
            anchor=dice.choice(["auto", "none", "right_heel"]),
            color=f"#{dice.randrange(999):03}"))),
        ("set", dict(section="node floor", values=dict(shape="disc", position=triple(1)))),
        ("set", dict(section="figure crane", values=dict(model="swing.bvh", idle="swing"),
                     payload=SWING)),
        ("remove", dict(section=dice.choice(["fog", "render"]))),
        ("reload", {}),
    ])


def send_random_requests(clients, seed, count):
    dice = random.Random(seed)
    for _ in range(count):
        cmd, arguments = change(dice)
        dice.choice(clients).ask(cmd, **arguments)
