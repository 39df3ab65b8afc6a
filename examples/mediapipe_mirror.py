#!/usr/bin/env python3
"""A figure mirrors whoever stands before a webcam. Needs `pip install mediapipe`."""
import argparse
import time
from typing import Any

import cv2
import mediapipe as mp

from client import Json, ask


def first_person(people: list[list[Any]]) -> list[list[float]]:
    return [[p.x, p.y, p.z, p.visibility] for p in people[0]] if people else []


def landmarks(figure: str, found: Any, size: tuple[int, int], taken: float) -> Json:
    return {"cmd": "landmarks", "figure": figure, "layout": "mediapipe33", "mirror": True,
            "points": first_person(found.pose_world_landmarks),
            "image_points": first_person(found.pose_landmarks), "size": size, "time": taken}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="MediaPipe's pose_landmarker_lite.task, or a larger one")
parser.add_argument("--figure", default="red")
parser.add_argument("--camera", type=int, default=0, help="N, of /dev/videoN")
arguments = parser.parse_args()

camera = cv2.VideoCapture(arguments.camera)
camera.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # or a slow tracker is handed old frames
options = mp.tasks.vision.PoseLandmarkerOptions(
    base_options=mp.tasks.BaseOptions(model_asset_path=arguments.model),
    running_mode=mp.tasks.vision.RunningMode.VIDEO)

with mp.tasks.vision.PoseLandmarker.create_from_options(options) as tracker:
    milliseconds = 0
    while (frame := camera.read()[1]) is not None:
        milliseconds = max(milliseconds + 1, time.monotonic_ns() // 1_000_000)  # it must rise
        image = mp.Image(image_format=mp.ImageFormat.SRGB,
                         data=cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
        found = tracker.detect_for_video(image, milliseconds)
        ask(landmarks(arguments.figure, found, (image.width, image.height), milliseconds / 1000))
raise SystemExit(f"camera {arguments.camera} gives no pictures")
