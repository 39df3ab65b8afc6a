"""Small scenes for picture tests, and ways to read their 96x64 pictures."""

import numpy as np

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
BACKGROUND = (0x00, 0x33, 0x66)

# At a distance d, one metre is 48 / d pixels.
CAMERA = "[camera]\nposition = 0 0 0\nhfov = 90\n"
SHARP = "[render]\nantialias = off\n"


def section(title, **keys):
    return f"[{title}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


def card(name, distance, color="#ff0000", **keys):
    """An unlit quad in front of CAMERA, 48 pixels square unless `size` is given."""
    return section(f"node {name}", **{"shape": "quad", "size": distance, "lit": "false",
                                      "position": f"0 0 {-distance}", "color": color, **keys})


def centre(picture):
    return tuple(picture[len(picture) // 2, picture.shape[1] // 2])


def colors(picture):
    return set(map(tuple, picture.reshape(-1, 3).tolist()))


def covered(picture):
    return (picture != BACKGROUND).any(axis=2)


def outline(mask):
    """The left, top, right and bottom edges of what is set, in pixels."""
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
