"""A seeded scene with every kind of thing that is drawn, and small random changes to it.

A feature that changes pixels belongs here, so that test_damage.py holds it to whole frames.
"""

import random

import numpy as np

from fullest_materials import write_model
from gltf_writer import Gltf
from harness import ROOT
from scenes import section

GALLERY = ROOT / "config/gallery"
SHAPES = "box sphere torus cone quad capsule".split()
JOINTS = "spine head left_shoulder left_elbow right_elbow left_knee right_hip".split()
NODES = [f"n{i}" for i in range(7)]
CROWD = [f"c{i}" for i in range(40)]  # enough for hardware instancing


def write_flag(path):
    """A fine grid that two bones bend, with morphs that push a corner out and that turn normals."""
    file, side = Gltf(), 24
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, side + 1)] * 2))
    corners = np.array([i for i in range(side * (side + 1)) if i % (side + 1) < side])
    weights = np.clip(3 * y - 1, 0, 1)
    flag = file.primitive(
        np.c_[x, y, 0 * x], corners[:, None] + [0, 1, side + 2, 0, side + 2, side + 1],
        [{"POSITION": np.outer((x > 0.8) & (y < 0.2), (0.5, -0.3, 0.4))},
         {"NORMAL": np.outer(x < 0.2, (1, 0, 0))}],
        NORMAL=np.tile([0, 0, 1], (len(x), 1)),
        JOINTS_0=np.tile([0, 1, 0, 0], (len(x), 1)),
        WEIGHTS_0=np.c_[1 - weights, weights, 0 * x, 0 * x],
        material=file.add("materials", doubleSided=True))
    foot = file.node("foot")
    skin = file.skin([foot, file.node("top", foot)], [np.eye(4)] * 2)
    file.node(mesh=file.mesh(flag, extras={"targetNames": ["push", "crease"]}), skin=skin)
    return file.save(path)


class RandomScene:
    def __init__(self, seed, folder):
        self.dice = random.Random(seed)
        self.seed = seed
        self.flag = write_flag(folder / "flag.glb")
        self.models = [write_model(folder / f"{name}.glb", name) for name in ("glass", "mtoon")]

    def numbers(self, size, count=3):
        return [round(self.dice.uniform(-size, size), 3) for _ in range(count)]

    def place(self):
        x, y, z = self.numbers(1)
        return [2.5 * x, 0.8 + 0.7 * y, 1.5 * z]

    def color(self):
        return f"#{self.dice.randrange(1 << 24):06x}"

    def config(self):
        """The seed's low bits choose the light, the camera and the background."""
        light = ({"type": "spot", "position": "2 6 3", "look_at": "0 0 0", "angle": 40,
                  "intensity": 40} if self.seed & 1 else {"direction": "-0.5 -0.8 -0.3"})
        camera = {"projection": "orthographic", "width": 8} if self.seed % 4 == 2 else {}
        render = [{}, {"background_image": GALLERY / "tiles.png"}, {"viewport": "20 10 270 170"},
                  {"clip_planes": "1 0 0 2", "depth_clear": 0.999}][self.seed // 2 % 4]
        return "".join([
            section("assets", folders=GALLERY),
            section("render", background="0.3 0.5 0.1", **render),
            section("camera", position="0.5 2.5 5", look_at="0 0.7 0", **camera),
            section("light key", **light), section("light sky", type="ambient", intensity=0.3),
            section("node floor", shape="box", size="7 0.1 5", position="0 -0.05 0"),
            section("node wall", shape="quad", size="4 2.5", position="-1 1.2 -2.2"),
            section("figure red", position="1 0 0", idle="none"),
            section("figure flag", model=self.flag, scale=1.5, position="-2 0.3 0.5"),
            *(section(f"node {model.stem}", model=model, position=f"{2 * i - 1} 0.1 1.4")
              for i, model in enumerate(self.models)),
            section("node path", shape="polyline", points="0 0 0  0.5 0.5 0  1 0 0", width=14,
                    opacity=0.5),
            *(section(f"node {name}", shape=self.dice.choice(SHAPES), size=0.5, color=self.color(),
                      position=" ".join(map(str, self.place()))) for name in NODES),
            *(section(f"node {name}", shape=SHAPES[i % 2], size=0.2, color=self.color(),
                      position=" ".join(map(str, self.place()))) for i, name in enumerate(CROWD)),
            section("overlay score", text=0, anchor="top_left", font_size=18),
            section("overlay tag", text="tag", parent="red/head", font_size=12)])

    def look(self):
        """Some keys of a node's material. None brings a key's default back."""
        dice = self.dice
        return dice.choice([
            {"color": self.color()}, {"opacity": dice.choice([1, 1, 0.6, 0.3])},
            {"visible": dice.random() < 0.6}, {"outline": dice.choice([0, 3, 20])},
            {"blend": dice.choice(["auto", "add", "multiply"])},
            {"texture": dice.choice([None, str(GALLERY / "star.png"), str(GALLERY / "tiles.png")]),
             "cutout": dice.choice([0, 0.5])},
            {"texture_offset": self.numbers(1, 2)}, {"cast_shadow": dice.random() < 0.5},
            {"depth_test": dice.choice(["auto", "auto", "off"])},
            {"stencil_write": dice.choice([0, 3]), "color_write": dice.random() < 0.7},
            {"stencil_test": dice.choice(["auto", "equal", "notequal"]), "stencil_ref": 3},
            {"shader": str(GALLERY / "stripes.glsl"), "u_stripe": self.color()}])

    def change(self):
        """A request as (cmd, arguments), which the scene accepts whatever came before it."""
        dice = self.dice
        node = dice.choice(NODES)
        prop = dice.choice([*NODES, *CROWD[::10], "glass", "mtoon", "path"])
        return dice.choice([
            ("pose", dict(figure="red", joints={dice.choice(JOINTS): {"deg": self.numbers(70)}})),
            ("pose", dict(figure="red", joints={dice.choice(JOINTS): {"deg": self.numbers(5)}})),
            ("pose", dict(figure="flag", joints={"top": {"deg": self.numbers(40)}})),
            ("pose", dict(figure="flag", joints={},
                          morphs={dice.choice(["push", "crease"]): dice.uniform(-1, 1)})),
            ("pose", dict(joints={prop: {"position": self.place(), "deg": self.numbers(60)}})),
            ("pose", dict(joints={prop: {"deg": self.numbers(30)}})),
            ("set", dict(section=f"node {node}", values=self.look())),
            ("set", dict(section=f"node {prop}", values=self.look())),
            ("set", dict(section=f"node {node}", values={"shape": dice.choice(SHAPES)})),
            ("set", dict(section=f"node {dice.choice(CROWD)}", values={"color": self.color()})),
            ("set", dict(section="figure red", values=self.look())),
            ("set", dict(section="overlay score", values=dice.choice([
                {"text": dice.randrange(999)}, {"color": self.color()},
                {"position": self.numbers(40, 2), "deg": dice.choice([0, 30])}]))),
        ])

    def sweeping_change(self):
        """A request that may change any pixel."""
        dice = self.dice
        name, values = dice.choice([
            ("light key", {"color": self.color()}), ("light sky", {"intensity": dice.random()}),
            ("camera", {"look_at": self.numbers(0.5)}), ("render", {"exposure": 1 + dice.random()}),
            ("fog", {"mode": "exp", "density": dice.random() / 9})])
        return "set", dict(section=name, values=values)
