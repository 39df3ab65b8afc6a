#!/usr/bin/env python3
"""Plays saved landmarks on a figure: a JSON list of frames, or OpenPose's folder of them."""
import argparse
import json
import re
import time
from pathlib import Path
from typing import Any

from client import ask


def read_frames(path: Path) -> list[Any]:
    if not path.is_dir():
        return list(json.loads(path.read_bytes()))
    files = [file for file in path.iterdir() if file.suffix.lower() == ".json"]
    files.sort(key=lambda file: [int(digits) for digits in re.findall(r"\d+", file.name)])
    return [json.loads(file.read_bytes()) for file in files]


def guess_layout(frames: list[Any]) -> str | None:
    if any("people" in frame for frame in frames if frame):
        return "body25"
    counts = [len(frame) for frame in frames if frame]
    return {17: "coco17", 25: "body25", 33: "mediapipe33"}.get(max(counts, default=0))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("path", type=Path)
parser.add_argument("--image-points", type=Path, help="the same frames in the picture, for travel")
parser.add_argument("--figure", default="red")
parser.add_argument("--fps", type=float, default=30)
parser.add_argument("--layout", help="by default, it goes by the number of points")
arguments = parser.parse_args()

try:
    frames = read_frames(arguments.path)
    pictures = read_frames(arguments.image_points) if arguments.image_points else []
    layout = arguments.layout or guess_layout(frames)
except (OSError, TypeError, ValueError) as error:
    raise SystemExit(f"cannot read the frames: {error}")
if not layout:
    parser.error("the frames do not have 17, 25 or 33 points; name their --layout")

start = time.monotonic()
for index, points in enumerate(frames):
    due = start + index / arguments.fps
    time.sleep(max(0, due - time.monotonic()))
    if not ask({"cmd": "landmarks", "figure": arguments.figure, "layout": layout, "time": due,
                "points": points or [],
                "image_points": pictures[index] if index < len(pictures) else None}):
        raise SystemExit(1)
