"""The scenes that every engine draws in the race."""

import functools
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

import samples
from gltf import Json
from models import Vector, words
from timing import REFRESH, WORK, write

WIDTH, HEIGHT = 1280, 720

# The engines have no tone mapping in common, so none is used.
CONFIG = """
[display]
size = {width}x{height}
refresh = 0
[render]
background = {background}
antialias = off
tone_mapping = none
[camera]
position = {eye}
look_at = {target}
vfov = {vfov}
near = {near}
far = {far}
"""
SUNLIT = """
[render]
shadows = on
environment = none
[light sun]
direction = {sunlight}
intensity = {sun}
[light sky]
type = ambient
intensity = {ambient}
[node floor]
shape = quad
size = {floor}
deg = -90 0 0
color = {floor_color}
cast_shadow = false
"""
STUDIO = """
[render]
shadows = off
shading = full
environment = {environment}
[light sun]
intensity = 0
"""
FIGURE = "[figure f{index}]\nmodel = {model}\nscale = 1\nup = y\nposition = {place}\n"


@dataclass(frozen=True)
class Scene:
    """Figures on a floor in the sun, or else lit by an environment alone. The peers read this."""

    model: str  # a file in WORK
    environment: str = ""  # likewise
    places: tuple[Vector, ...] = ((0, 0, 0),)
    eye: Vector = (0, 1.3, 3.6)
    target: Vector = (0, 0.9, 0)
    floor: float = 6
    shadow_reach: float = 1.5  # All shadows are within this distance of the origin.
    width: int = WIDTH
    height: int = HEIGHT
    vfov: float = 40
    near: float = 0.1
    far: float = 100
    background: str = "#203040"
    floor_color: str = "#808080"
    sunlight: Vector = (-0.4, -0.8, -0.45)
    sun: float = 0.8
    ambient: float = 0.3

    def config(self) -> Path:
        values: Json = {key: words(np.array(value)) if key in ("eye", "target", "sunlight")
                        else value for key, value in asdict(self).items()}
        stage = CONFIG + (STUDIO if self.environment else SUNLIT)
        return write(f"race-{Path(self.model).stem}-{len(self.places)}.ini", "".join([
            stage.format(**values),
            *(FIGURE.format(index=index, model=self.model, place=words(np.array(place)))
              for index, place in enumerate(self.places))]))

    def clip_times(self, frame: int) -> list[float]:
        """Each figure's time in its clip. No two have the same pose."""
        return [(frame / REFRESH + 0.37 * index) % samples.CLIP_SECONDS
                for index in range(len(self.places))]


@functools.cache
def prepare(name: str, convert: Callable[[Path], bytes], variable: str, sample: str) -> str:
    """Leaves a file alone if it is the same, since the engines' own imports go by its date."""
    contents = convert(samples.find(variable, sample))
    if not (WORK / name).exists() or (WORK / name).read_bytes() != contents:
        write(name, contents)
    return name


def avatar() -> Scene:
    return Scene(prepare("avatar.glb", samples.avatar,
                         "RINGSIDE_CORPUS", "gltf/VALID/Black_M_1_Casual.glb"))


def robot() -> Scene:
    return Scene(prepare("robot.glb", samples.robot, "RINGSIDE_G1", "g1.urdf"))


def twenty(scene: Scene) -> Scene:
    places = tuple((1.7 * (index % 5 - 2), 0, 1.5 * (index // 5 - 1.5)) for index in range(20))
    return replace(scene, places=places, eye=(0, 4.5, 8.5), floor=12, shadow_reach=5.5)


def morphing_avatar() -> Scene:
    return Scene(prepare("morphing.glb", samples.avatar,
                         "RINGSIDE_LOOKS", "models/ValidWebP/AIAN_F_1_Casual.glb"))


def bottle() -> Scene:
    return Scene(prepare("bottle.glb", samples.bottle,
                         "RINGSIDE_LOOKS", "models/WaterBottle/WaterBottle.gltf"),
                 prepare("studio.hdr", Path.read_bytes, "RINGSIDE_LOOKS", "studio.hdr"))


@dataclass(frozen=True)
class Case:
    title: str
    scene: Callable[[], Scene]
    target: float  # Ringside should be so many times as fast as the fastest peer.
    stride: int  # A peer redraws everything, so it is timed on only one frame in so many.


CASES = {
    "avatar": Case("One avatar", avatar, 2, 3),
    "robot": Case("A robot", robot, 5, 3),
    "twenty": Case("Twenty avatars", lambda: twenty(avatar()), 4, 9),
    "morphs": Case("Twenty avatars with morphs", lambda: twenty(morphing_avatar()), 4, 9),
    "bottle": Case("A physically based bottle on a turntable", bottle, 2, 3),
}
