#!/usr/bin/env python3
"""A figure mirrors whoever stands before a Raspberry Pi AI Camera, which finds the pose itself.

Needs `apt install imx500-all python3-picamera2 python3-opencv python3-munkres`.
"""
import argparse
from collections.abc import Iterable

from picamera2 import Picamera2
from picamera2.devices import IMX500
from picamera2.devices.imx500.postprocess_highernet import postprocess_higherhrnet

from client import Json, ask

WIDTH, HEIGHT = 640, 480


def landmarks(figure: str, people: Iterable[Iterable[float]], taken: float) -> Json:
    """Each person is x, y and a score for 17 points, as NumPy's floats. Ringside keeps to one."""
    return {"cmd": "landmarks", "figure": figure, "layout": "coco17", "mirror": True,
            "points": [[float(number) for number in person] for person in people],
            "size": [WIDTH, HEIGHT], "time": taken}


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--figure", default="red")
parser.add_argument("--fps", type=float, default=10)
parser.add_argument("--model",
                    default="/usr/share/imx500-models/imx500_network_higherhrnet_coco.rpk")
arguments = parser.parse_args()

sensor = IMX500(arguments.model)  # before the camera is opened
camera = Picamera2(sensor.camera_num)
sensor.show_network_fw_progress_bar()
camera.start(camera.create_preview_configuration(controls={"FrameRate": arguments.fps}))
sensor.set_auto_aspect_ratio()

while True:
    metadata = camera.capture_metadata()
    if (tensors := sensor.get_outputs(metadata, add_batch=True)) is not None:
        people, _, _ = postprocess_higherhrnet(tensors, img_size=(HEIGHT, WIDTH), img_w_pad=(0, 0),
                                               img_h_pad=(0, 0), network_postprocess=True)
        ask(landmarks(arguments.figure, people, metadata["SensorTimestamp"] / 1e9))
