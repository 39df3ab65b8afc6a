"""Saves and compares pictures, which are arrays of RGB bytes with the top row first."""

import importlib
import io

import numpy as np

from gltf import Array
from timing import Daemon

# Debian 12's Pillow has no annotations, so it is kept from the type checker.
Image = importlib.import_module("PIL.Image")

TOLERANCE = 16  # of 255


def decode(file: bytes) -> Array:
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))


def png(picture: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG", compress_level=1)
    return file.getvalue()


def capture(daemon: Daemon) -> Array:
    reply = daemon.ask("capture", format="rgb")
    return np.frombuffer(reply["payload"], "u1").reshape(reply["height"], reply["width"], 3)


def difference(picture: Array, other: Array) -> Array:
    """For each pixel, that of the channel which differs most."""
    return np.asarray(np.abs(picture.astype(np.int16) - other).max(axis=-1))


def unmatched(picture: Array, other: Array) -> Array:
    """The pixels that differ from the other picture's pixel and all its neighbours."""
    height, width, _ = picture.shape
    padded = np.pad(other, ((1, 1), (1, 1), (0, 0)), "edge")
    return np.asarray(np.all([difference(picture, padded[y:y + height, x:x + width]) > TOLERANCE
                              for y in range(3) for x in range(3)], axis=0))


def stray_pixels(picture: Array, other: Array) -> Array:
    """Those that are unmatched in either picture. An edge that moves by one pixel has none."""
    return np.asarray(unmatched(picture, other) | unmatched(other, picture))
