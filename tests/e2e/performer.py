"""What a perfect tracker would see of a motion capture, and the measures of a good filter."""

import numpy as np

from geometry import degrees_between, unit
from mocap import LIMB_BONES, Bvh

CMU_METRES = 0.05644
CAMERA_AXES = np.array([1, -1, -1])  # MediaPipe's, to and from the figure's

# MediaPipe's points as (joint, metres from it in the T-pose), for the left side and then the right.
SIDED_POINTS = {(1, 4): ("Head", (0.02, 0.09, 0.09)), (2, 5): ("Head", (0.03, 0.09, 0.09)),
                (3, 6): ("Head", (0.04, 0.09, 0.09)), (7, 8): ("Head", (0.075, 0.08, 0)),
                (9, 10): ("Head", (0.025, 0.02, 0.09)), (11, 12): ("{}Arm", (0, 0, 0)),
                (13, 14): ("{}ForeArm", (0, 0, 0)), (15, 16): ("{}Hand", (0, 0, 0)),
                (17, 18): ("{}Hand", (0.08, 0, -0.025)), (19, 20): ("{}Hand", (0.08, 0, 0.025)),
                (21, 22): ("{}Hand", (0.03, 0, 0.04)), (23, 24): ("{}UpLeg", (0, 0, 0)),
                (25, 26): ("{}Leg", (0, 0, 0)), (27, 28): ("{}Foot", (0, 0, 0)),
                (29, 30): ("{}Foot", (0, -0.05, -0.04)), (31, 32): ("{}Foot", (0, -0.05, 0.14))}
NOSE = "Head", (0, 0.057, 0.11)
COCO_OF_MEDIAPIPE = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]


def joint_frames(bvh, rows):
    """Each joint's rotations and positions in all the rows at once."""
    columns = iter(np.array([row.split() for row in rows], float).T)
    frames = {None: (np.eye(3)[None], np.zeros((1, 3)))}
    for joint in bvh.joints:
        above, origin = frames[joint["parent"] and joint["parent"]["name"]]
        offset, rotation = np.tile(joint["offset"], (len(rows), 1)), above
        for channel in joint["channels"]:
            axis, values = "xyz".index(channel[0]), next(columns)
            if channel.endswith("position"):
                offset[:, axis] = values
                continue
            a, b = (axis + 1) % 3, (axis + 2) % 3
            turn = np.tile(np.eye(3), (len(rows), 1, 1))
            turn[:, a, a] = turn[:, b, b] = np.cos(np.radians(values))
            turn[:, b, a] = np.sin(np.radians(values))
            turn[:, a, b] = -turn[:, b, a]
            rotation = rotation @ turn
        frames[joint["name"]] = rotation, origin + (above @ offset[..., None])[..., 0] * CMU_METRES
    return frames


def mediapipe_points(path):
    """Of a CMU take at 120 Hz, less its T-pose: [frame, point, xyz] on the figure's axes."""
    bvh = Bvh(path.read_text())
    frames = joint_frames(bvh, bvh.rows)

    def carried(joint, offset):
        rotations, positions = frames[joint]
        return positions[1:] + rotations[1:] @ (rotations[0].T @ offset)

    points = {0: carried(*NOSE)}
    for (left, right), (joint, offset) in SIDED_POINTS.items():
        points[left] = carried(joint.format("Left"), offset)
        points[right] = carried(joint.format("Right"), np.multiply(offset, (-1, 1, 1)))
    return np.stack([points[index] for index in range(33)], axis=1)


def at_times(frames, times):
    """Between the frames of a take."""
    whole, part = np.divmod(np.clip(times * 120, 0, len(frames) - 1.001), 1)
    before, after = frames[whole.astype(int)], frames[whole.astype(int) + 1]
    return before + (after - before) * part[:, None, None]


def world_landmarks(points):
    return (points - points[..., 23:25, :].mean(axis=-2, keepdims=True)) * CAMERA_AXES


def one_euro(samples, rate, min_cutoff=0.1, beta=40, derivative_cutoff=1):
    """Casiez's filter on each number, with MediaPipe's settings for world landmarks."""
    def share(cutoff):
        return 1 / (1 + rate / (2 * np.pi * cutoff))

    filtered, speed = [samples[0]], 0
    for before, sample in zip(samples, samples[1:]):
        speed += share(derivative_cutoff) * ((sample - before) * rate - speed)
        filtered.append(filtered[-1] + share(min_cutoff + beta * abs(speed))
                        * (sample - filtered[-1]))
    return np.array(filtered)


def rms(vectors):
    return np.sqrt((vectors ** 2).sum(axis=-1).mean())


def punch_lag(shown, truth):
    """The delay in ms that fits best where a wrist passes 4 m/s. Both are [frame, wrist, xyz]."""
    frames, wrists = np.nonzero(np.linalg.norm(np.gradient(truth, axis=0), axis=-1) * 60 > 4)
    assert len(frames) > 20

    def misfit(delay):
        whole, part = divmod(delay * 60 / 1000, 1)
        later = np.minimum(frames + int(whole), len(shown) - 2)
        return rms(shown[later, wrists] * (1 - part) + shown[later + 1, wrists] * part
                   - truth[frames, wrists])

    return min(range(150), key=misfit)


LIMB_POINTS = {f"{side}_{joint}": left + (side == "right") for side in ("left", "right")
               for joint, left in {"shoulder": 11, "elbow": 13, "wrist": 15, "hip": 23, "knee": 25,
                                   "ankle": 27}.items()}
DOWN = (0, -1, 0)


def person(head=np.eye(4), **bones):
    """MediaPipe's points on the figure's axes, for someone whose hips are on the origin. Each of
    `bones`, such as left_elbow, gives the direction of the bone below that joint."""
    points = np.zeros((33, 3))
    points[0] = NOSE[1]
    for (left, right), (_, offset) in list(SIDED_POINTS.items())[:5]:
        points[left], points[right] = offset, np.multiply(offset, (-1, 1, 1))
    points[:11] = points[:11] @ head[:3, :3].T + (0, 0.62, 0)

    for odd, side, sign in (0, "left", 1), (1, "right", -1):
        points[11 + odd], points[23 + odd] = (0.17 * sign, 0.5, 0), (0.09 * sign, 0, 0)
        for joint, length in ("shoulder", 0.28), ("elbow", 0.25), ("hip", 0.41), ("knee", 0.41):
            top, bone = LIMB_POINTS[f"{side}_{joint}"], bones.get(f"{side}_{joint}", DOWN)
            points[top + 2] = points[top] + length * unit(np.array(bone, float))
        points[[17 + odd, 19 + odd, 21 + odd]] = points[15 + odd]
        points[[29 + odd, 31 + odd]] = points[27 + odd] + [(0, -0.05, -0.04), (0, -0.05, 0.14)]
    return points


def in_picture(points, pixels_a_metre=200, middle=(320, 240)):
    return points[..., :2] * (pixels_a_metre, -pixels_a_metre) + middle


def limb_errors(outcome, points, axes=(1, 1, 1)):
    """Degrees between the figure's bones and the person's, as [bone, look]."""
    return np.array([degrees_between(
        (outcome[end] - outcome[top]) * axes,
        (points[..., LIMB_POINTS[end], :] - points[..., LIMB_POINTS[top], :]) * axes)
        for top, end in LIMB_BONES])
