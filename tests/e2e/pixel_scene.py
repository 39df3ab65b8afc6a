"""A flat stage on which a metre is a pixel, so that what a picture must hold is plain to see."""

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 96, 64
BLACK, WHITE, RED, GREEN, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255)

# x runs right and -y down from the top left corner.
ORTHO = f"""
[render]
background = #000
antialias = off
shadows = off
[camera]
projection = orthographic
width = {WIDTH}
position = {WIDTH / 2} {-HEIGHT / 2} 200
"""


def section(title, **values):
    def written(value):
        return " ".join(map(str, np.ravel(value)))

    return f"[{title}]\n" + "".join(f"{key} = {written(value)}\n" for key, value in values.items())


def card(name, left, top, width, height, z=0, **values):
    """An unlit quad on exactly these pixels."""
    return section(f"node {name}", **{
        "shape": "quad", "size": (width, height), "lit": False,
        "position": (left + width / 2, -top - height / 2, z), **values})


def painted(*rectangles, background=BLACK):
    """The picture with each (left, top, width, height, colour) painted in turn."""
    picture = np.full((HEIGHT, WIDTH, 3), background)
    for left, top, width, height, color in rectangles:
        picture[top:top + height, left:left + width] = color
    return picture


def assert_picture(actual, expected, tolerance=0):
    wrong = np.argwhere(np.abs(actual - expected).max(axis=2) > tolerance)
    assert not len(wrong), (f"{len(wrong)} pixels are wrong, first (y, x) = {wrong[0]}: "
                            f"{actual[tuple(wrong[0])]} for {expected[tuple(wrong[0])]}")


def extent(mask):
    """(left, top, width, height) of what is true."""
    (top, left), (bottom, right) = np.argwhere(mask).min(axis=0), np.argwhere(mask).max(axis=0)
    return left, top, right - left + 1, bottom - top + 1


def save_image(path, rows):
    Image.fromarray(np.asarray(rows, np.uint8)).save(path)
    return path


def to_linear(srgb):
    c = np.asarray(srgb) / 255
    return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)


def to_srgb(linear):
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def khronos_neutral(color, toe=True):
    """Khronos PBR Neutral, as its specification gives it, in linear light."""
    color = np.asarray(color, float)
    least = color.min()
    color = color - toe * (least - 6.25 * least ** 2 if least < 0.08 else 0.04)
    peak = color.max()
    if peak < 0.76:
        return color
    new_peak = 1 - 0.24 ** 2 / (peak + 0.24 - 0.76)
    whitening = 1 - 1 / (0.15 * (peak - new_peak) + 1)
    return color * new_peak / peak * (1 - whitening) + new_peak * whitening


def tone_mapped(srgb):
    """What a matt model of this colour shows under a light of 1, which is not reflected."""
    return tuple(np.round(to_srgb(khronos_neutral(to_linear(srgb), toe=False))))
