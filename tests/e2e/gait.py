"""A walk whose planted feet are exactly still, and bodies of odd proportions to play it on."""

import numpy as np

from geometry import apply, move, turn, unit
from mocap import SIDES
from rigs import FRAME_TIME, Export, body_pose

CYCLE, STRIDE, SECONDS = 1.6, 0.72, 4.8
THIGH, SHIN, HEEL, BALL = 0.4, 0.38, np.array([0, -0.08, 0]), np.array([0, -0.06, 0.13])

# The fractions of a cycle at which a foot has come down flat, begins to pivot, begins to roll off
# its toes, and lifts.
FLAT, PIVOT, ROLL, LIFT = 0.125, 0.3125, 0.4375, 0.625


def ease(phase, start, end):
    t = np.clip((phase - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def foot_angles(phase, sign):
    """The degrees by which the toes are up, the foot has turned out, and the heel is up."""
    swing = ease(phase, LIFT, 1)
    return (25 * (1 - ease(phase, 0, FLAT) + swing), 30 * sign * (ease(phase, PIVOT, ROLL) - swing),
            35 * (ease(phase, ROLL, LIFT) - swing))


def about(point, rotation):
    return move(*point) @ rotation @ move(*-point)


def phase_of(side, seconds):
    """The number of the foot's step, and how far through it the foot is."""
    return np.divmod(np.round(seconds / CYCLE + 0.5 * (side == "right"), 9), 1)


def leg_turns(side, seconds, pelvis):
    sign, (step, phase) = 1 if side == "left" else -1, phase_of(side, seconds)
    strike, pivot, roll = foot_angles(phase, sign)
    ahead = STRIDE * (step + ease(phase, LIFT, 1) - 0.5 * (side == "right") + 0.28)
    lift = 0.07 * np.sin(np.pi * ease(phase, LIFT, 1)) ** 2
    foot = (move(0.1 * sign, 0.08 + lift, ahead) @ about(HEEL, turn("x", -strike))
            @ about(BALL, turn("y", pivot) @ turn("x", roll)))

    reach = foot[:3, 3] - apply(pelvis, [0.1 * sign, -0.04, 0])
    length, aim = np.linalg.norm(reach), np.eye(4)
    across = unit(np.cross(-reach, [0, 0, 1]))
    aim[:3, :3] = np.transpose([across, -reach / length, np.cross(across, -reach / length)])
    thigh, shin = (
        aim @ turn("x", way * np.degrees(np.arccos((a * a + length**2 - b * b) / (2 * a * length))))
        for way, a, b in ((-1, THIGH, SHIN), (1, SHIN, THIGH)))
    pelvis, foot = (move(*-matrix[:3, 3]) @ matrix for matrix in (pelvis, foot))
    return {f"{side}_hip": pelvis.T @ thigh, f"{side}_knee": thigh.T @ shin,
            f"{side}_ankle": shin.T @ foot, f"{side}_toe": turn("x", -roll)}


def walker(seconds, travels=True):
    """Every place's world matrix. The hips sway and turn, and are square at the start."""
    wave = np.sin(2 * np.pi * seconds / CYCLE)
    pelvis = move(0.03 * wave, 0.84, STRIDE * seconds / CYCLE) @ turn("y", 15 * wave)
    turns = {"pelvis": move(0, -0.9, 0) @ pelvis}
    for side in SIDES:
        turns |= leg_turns(side, seconds, pelvis)
    belt = move(0, 0, 0 if travels else -pelvis[2, 3])
    return {name: belt @ world for name, world in body_pose(turns).items()}


def walk_text(travels=True):
    export = Export()
    export.frames = [walker(frame * FRAME_TIME, travels)
                     for frame in range(round(SECONDS / FRAME_TIME) + 1)]
    return export.text()


def body_text(**factors):
    """A skeleton in metres, with the offsets of some places from their parents multiplied."""
    export = Export("smpl", unit=1)
    export.frames = [body_pose({})]
    for name, (_, place) in export.joints.items():
        export.offsets[name] = export.offsets[name] * factors.get(place.split("_")[-1], 1)
    return export.text()
