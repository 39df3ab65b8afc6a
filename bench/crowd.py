"""The crowd, for Ringside and for its peers, and the rows that draw it."""

import math
import struct
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

import models
import table
from gltf import Array
from models import unit, words
from pictures import capture, png, stray_pixels
from timing import NO_RASTER, Daemon, Peer, race, request, write

WIDTH, HEIGHT, HFOV, NEAR, FAR = 1280, 720, 53, 0.5, 200
SPACING = 1.5
POSES = 8  # which take turns
SUNLIGHT = np.array([-0.4, -0.6, -0.7])
BACKGROUND = (0, 51, 102)
COUNTS = (2, 100, 1000)

SCENE = """
[display]
size = {width}x{height}
refresh = 0
[render]
background = #003366
antialias = off
shadows = off
[fog]
mode = linear
start = 5
end = 150
[camera]
position = {eye}
look_at = {target}
hfov = {hfov}
near = {near}
far = {far}
[light sun]
direction = {sunlight}
"""
FIGURE = "[figure f{index}]\nmodel = {model}\nscale = 1\nup = y\nposition = {place}\n"


def with_w(points: Array, w: float) -> Array:
    return np.concatenate([points, np.full((*points.shape[:-1], 1), w)], axis=-1)


class Crowd:
    """Figures on a square grid, nearest first, and all in view from above its front edge."""

    def __init__(self, count: int) -> None:
        self.count = count
        across = math.ceil(math.sqrt(count))
        row, column = np.divmod(np.arange(count), across)
        self.places = SPACING * np.stack([column - (across - 1) / 2, 0 * row, -row], -1)
        width = SPACING * across
        self.eye = np.array([0, 1 + 0.45 * width, 1.5 + width])
        self.target = np.array([0, 0.9, 0.4 * self.places[-1, 2]])

        random = np.random.default_rng(count)
        axes = unit(random.normal(size=(count, len(models.PARTS), 3)))
        phases = random.uniform(0, 2 * np.pi, (count, len(models.PARTS), 1))
        halves = 0.2 * np.sin(phases + np.linspace(0, 2 * np.pi, POSES, False)[:, None, None, None])
        self.poses = np.concatenate([axes * np.sin(halves), np.cos(halves)], -1).astype("<f4")

    def config(self, model: Callable[[], bytes] = models.rigid_glb) -> Path:
        path = write(f"{model.__name__}.glb", model())
        scene = SCENE.format(width=WIDTH, height=HEIGHT, hfov=HFOV, near=NEAR, far=FAR,
                             eye=words(self.eye), target=words(self.target),
                             sunlight=words(SUNLIGHT))
        return write(f"crowd-{self.count}-{path.stem}.ini", scene + "".join(
            FIGURE.format(index=index, model=path.name, place=words(place))
            for index, place in enumerate(self.places)))

    def bind(self, daemon: Daemon, figures: int | None = None, space: str = "local") -> list[bytes]:
        """The poses as packed messages, for all the figures or for the first few."""
        names = [f"f{index}/{name}" for index in range(self.count)[:figures]
                 for name in models.NAMES]
        layout = daemon.ask("bind", joints=names)["layout"]
        return [request("pose", pose[:figures].tobytes(), layout=layout, space=space)
                for pose in self.poses]

    def camera(self) -> tuple[Array, Array]:
        """The projection and the view."""
        back = unit(self.eye - self.target)
        right = unit(np.array([back[2], 0, -back[0]]))
        view = np.eye(4)
        view[:3, :3] = right, np.cross(back, right), back
        view[:3, 3] = -view[:3, :3] @ self.eye
        zoom = 1 / math.tan(math.radians(HFOV / 2))
        return np.array([[zoom, 0, 0, 0], [0, zoom * WIDTH / HEIGHT, 0, 0],
                         [0, 0, (FAR + NEAR) / (NEAR - FAR), 2 * FAR * NEAR / (NEAR - FAR)],
                         [0, 0, -1, 0]]), view

    def peer_file(self) -> Path:
        """As peers/crowd.h lays it out."""
        projection, view = self.camera()
        positions, normals, triangles = models.body()
        parts = np.arange(len(models.PARTS)).reshape(-1, 1, 1)
        fields = [
            (projection.T, "<f4"), (view.T, "<f4"), (view @ with_w(-unit(SUNLIGHT), 0), "<f4"),
            (with_w(np.array([part.offset for part in models.PARTS]), 1), "<f4"),
            (np.array(models.PARENTS), "<i4"),
            (np.concatenate([positions, normals, parts + 0 * normals[..., :1]], -1), "<f4"),
            (triangles + parts * positions.shape[1], "<u2")]
        return write(f"crowd-{self.count}.bin", b"".join([
            *(values.astype(dtype).tobytes() for values, dtype in fields),
            struct.pack("<ii8x", self.count, POSES),
            with_w(self.places, 1).astype("<f4").tobytes(), self.poses.tobytes()]))


def first_picture(peer: Peer) -> Array:
    return np.frombuffer(peer.read(4 * WIDTH * HEIGHT), "u1").reshape(HEIGHT, WIDTH, 4)[::-1, :, :3]


def posed_picture(daemon: Daemon, pose: bytes, name: str) -> Array:
    daemon.socket.sendall(pose)
    picture = capture(daemon)
    write(f"{name}.png", png(picture))
    return picture


def likeness(picture: Array, reference: Array) -> tuple[float, float]:
    """The share of pixels that stray, and the change in the figures' area."""
    areas = [np.any(one != BACKGROUND, axis=-1).sum() for one in (picture, reference)]
    return float(stray_pixels(picture, reference).mean()), float(areas[0] / areas[1] - 1)


def cpu_row() -> None:
    table.begin("CPU for a frame of the crowd, without rasterising", *table.RACE_COLUMNS)
    for count in COUNTS:
        crowd = Crowd(count)
        file, laps = crowd.peer_file(), 5 if count > 100 else 40
        with (Daemon(crowd.config(), env=NO_RASTER) as daemon,
              Peer("osg", file, "tree", env=NO_RASTER) as tree,
              Peer("osg", file, "batched", env=NO_RASTER) as batched,
              Peer("bare", file, env=NO_RASTER) as bare):
            for peer in (tree, batched):
                first_picture(peer)
            ours, *theirs = race(
                partial(daemon.time_frames, laps * crowd.bind(daemon), False),
                partial(tree.time_frames, 2 * laps), partial(batched.time_frames, POSES * laps),
                partial(bare.time_frames, POSES * laps))

        case, judged = f"{count:,} figures", count >= 100
        table.versus(case, ours, "OpenSceneGraph, tree", theirs[0], 15 if judged else None)
        table.versus(case, ours, "OpenSceneGraph, batched", theirs[1], 2 if judged else None)
        table.versus(case, ours, "a bare GLES 2 loop", theirs[2])


def race_frames(count: int) -> list[tuple[object, ...]]:
    """Prints the times, and returns the lines about the pictures."""
    crowd = Crowd(count)
    frames, case = {2: 8, 100: 4, 1000: 2}[count], f"{count:,} figures"
    with ExitStack() as stack:
        daemons = [stack.enter_context(Daemon(crowd.config(), f"render.lod={lod}"))
                   for lod in ("auto", "off")]
        file = crowd.peer_file()
        peers = [stack.enter_context(Peer("osg", file, way)) for way in ("batched", "tree")]
        with Peer("bare", file, "picture") as bare:
            theirs = [first_picture(peer) for peer in (*peers, bare)]
        poses = [crowd.bind(daemon) for daemon in daemons]
        auto, full = (posed_picture(daemon, messages[0], f"crowd-{count}-lod-{lod}")
                      for daemon, messages, lod in zip(daemons, poses, ("auto", "off")))
        triangles = [daemon.ask("status")["triangles"] for daemon in daemons]
        times = race(*(partial(daemon.time_frames, messages[1:1 + frames], True)
                       for daemon, messages in zip(daemons, poses)),
                     *(partial(peer.time, frames) for peer in peers))

    table.versus(f"{case}, `lod = auto`: {triangles[0]:,} triangles", times[0],
                 "OpenSceneGraph, batched", times[2], {100: 2, 1000: 3}.get(count))
    table.versus(f"{case}, `lod = off`: {triangles[1]:,} triangles", times[1],
                 "OpenSceneGraph, batched", times[2], 1 if count >= 100 else None)
    table.versus(f"{case}, `lod = off`", times[1], "OpenSceneGraph, tree", times[3])
    worst = max(theirs, key=lambda picture: likeness(picture, full))
    return [picture_line(case, "the least alike of the three peers'", worst, full, 0.0001, 0.001),
            picture_line(case, "`lod = auto`", auto, full, 0.0125, 0.05)]


def picture_line(case: str, name: str, picture: Array, reference: Array, most_strays: float,
                 most_growth: float) -> tuple[object, ...]:
    strays, growth = likeness(picture, reference)
    return (case, name, f"{strays:.3%}", f"{growth:+.2%}", table.verdict(
        f"{most_strays:.2%} and {most_growth:.1%}",
        strays <= most_strays and abs(growth) <= most_growth))


def frame_row() -> None:
    table.begin("CPU for a whole frame of the crowd, on llvmpipe", *table.RACE_COLUMNS)
    pictures = [cells for count in COUNTS for cells in race_frames(count)]
    table.begin("Those pictures, against Ringside's with `lod = off`",
                "Case", "Picture", "Stray pixels", "Figures' area", "Limits")
    for cells in pictures:
        table.line(*cells)
