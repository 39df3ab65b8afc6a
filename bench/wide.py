"""Every feature through the interface that users call, on small, large and tenfold inputs."""

import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import models
import table
from crowd import Crowd
from gltf import Json
from imports import time_import
from models import words
from pictures import png
from timing import BUILD, NO_RASTER, WORK, Daemon, request, run, write

Results = Iterator[tuple[str, float]]  # what was done, and its CPU seconds

# Time may grow by this much more than the input, for caches that a larger one outgrows.
SLACK = 1.6
ROLLING_CAMERA = "camera.spin=0 0 1"
STANDING = [[320, 60], [328, 52], [312, 52], [338, 58], [302, 58], [365, 120], [275, 120],
            [385, 190], [255, 190], [395, 255], [245, 255], [348, 260], [292, 260], [352, 360],
            [288, 360], [354, 455], [286, 455]]


def typical(measure: Callable[[], float]) -> float:
    """The median of up to five results, or of fewer if they are slow."""
    results = [measure()]
    while len(results) < 5 and sum(results) < 0.5:
        results.append(measure())
    return statistics.median_low(results)


def ringside(*arguments: str | Path) -> float:
    return typical(partial(run, BUILD / "ringside", *arguments, env=NO_RASTER))


def answering(daemon: Daemon, cmd: str, payload: bytes = b"", **arguments: Any) -> float:
    daemon.settle()
    start = daemon.cpu()
    daemon.ask(cmd, payload, **arguments)
    return daemon.cpu() - start


def command(daemon: Daemon, cmd: str, payload: bytes = b"", **arguments: Any) -> float:
    return typical(partial(answering, daemon, cmd, payload, **arguments))


def unhurried(config: Path, *settings: str) -> Daemon:
    """A daemon that draws one frame and then none for 100 seconds, so that requests are alone."""
    daemon = Daemon(config, "display.refresh=0.01", *settings, env=NO_RASTER)
    daemon.ask("clock")
    return daemon


def frame(config: Path, *settings: str, rasterising: bool = False) -> float:
    """Of a scene that moves by itself, or else because its camera does."""
    with Daemon(config, "display.refresh=0", ROLLING_CAMERA, *settings,
                env={} if rasterising else NO_RASTER) as daemon:
        def frames_and_cpu(least: int, seconds: float) -> tuple[int, float]:
            while (frames := daemon.ask("status")["frames"]) < least or daemon.cpu() < seconds:
                time.sleep(0.02)
            return frames, daemon.cpu()

        frames, cpu = frames_and_cpu(3, 0)
        more_frames, more_cpu = frames_and_cpu(frames + 5, cpu + 0.2)
        return (more_cpu - cpu) / (more_frames - frames)


def sections(title: str, count: int, keys: Callable[[int], str]) -> str:
    across = math.ceil(math.sqrt(count))
    return "".join(f"[{title}{index}]\nposition = {index % across} 0 {-(index // across)}\n"
                   f"{keys(index)}\n" for index in range(count))


def set_each(daemon: Daemon, title: str, count: int, values: Json, **arguments: Any) -> float:
    start = daemon.cpu()
    for index in range(count):
        daemon.ask("set", section=f"{title}{index}", values=values, **arguments)
    return daemon.cpu() - start


def shapes_config(count: int) -> Path:
    return write("wide.ini", sections("node n", count, lambda index: (
        f"shape = {('box', 'sphere', 'capsule')[index % 3]}\nsize = 0.{index % 7 + 2}\n"
        f"color = #{index * 7919 % (1 << 24):06x}")))


def shapes(count: int) -> Results:
    config = shapes_config(count)
    yield "`ringside check`", ringside("check", "--config", config)
    yield "a frame", frame(config)
    with unhurried(config) as daemon:
        yield "`reload`", command(daemon, "reload")
        yield "`pose`", command(daemon, "pose", joints={"n1": {"deg": [0, 9, 0]}})
        yield "`get`", command(daemon, "get", node="n1")
        yield "`list`", command(daemon, "list")
        yield "`status`", command(daemon, "status")
        yield "`pick`", command(daemon, "pick", pixel=[640, 360])
        yield "`set` a colour", command(daemon, "set", section="node n1", values={"color": "#123"})
        yield "`set` a parent", answering(daemon, "set", section="node n1", values={"parent": "n0"})
        yield "`remove`", answering(daemon, "remove", section="node n2")
        yield "`pose` of all, eased, in the world", command(
            daemon, "pose", over=9, space="world",
            joints={f"n{index}": {"deg": [0, 9, 0]} for index in range(3, count)})
    with unhurried(write("empty.ini", "; It sets nothing.\n")) as daemon:
        yield "making each with `set`", set_each(daemon, "node n", count, {"shape": "box"})
        yield "easing each with `set`", set_each(daemon, "node n", count, {"gloss": 1}, over=99)
        yield "`dump`", command(daemon, "dump")
        yield "`reload`, which keeps them", command(daemon, "reload")


def boxers(count: int) -> Results:
    config = write("wide.ini", sections("figure f", count, lambda _: "idle = jab hook"))
    yield "`ringside check`", ringside("check", "--config", config)
    yield "a frame of clips", frame(config, "render.shadows=off")
    yield "the same with shadows", frame(config)
    with unhurried(config) as daemon:
        yield "`reload`", command(daemon, "reload")
        yield "`play`", command(daemon, "play", figure="f0", clip="hook")
        yield "`stop`", command(daemon, "stop", figure="f0")
        yield "`pose`, in the world", command(daemon, "pose", space="world",
                                              joints={"f1/head": {"deg": [0, 9, 0]}})
        yield "`reach`", command(daemon, "reach", node="f0/left_wrist", position=[0.2, 1.4, 0.3])
        yield "`imu`", command(daemon, "imu", figure="f0", joints={"chest": {"wxyz": [1, 0, 0, 0]}})
        yield "`get`", command(daemon, "get", node="f1/head")
        yield "`pick`", command(daemon, "pick", pixel=[640, 360])
        yield "`bind` of every head", command(
            daemon, "bind", joints=[f"f{index}/head" for index in range(count)])
        yield "`landmarks` for each", typical(partial(daemon.time_stream, b"".join(
            request("landmarks", figure=f"f{index}", layout="coco17", points=STANDING)
            for index in range(count))))
    with unhurried(write("empty.ini", "; It sets nothing.\n")) as daemon:
        yield "making each with `set`", set_each(daemon, "figure f", count, {"idle": "jab"})


def skinned(count: int) -> Results:
    crowd = Crowd(count)
    with Daemon(crowd.config(models.skinned_glb), env=NO_RASTER) as daemon:
        yield "a frame of packed poses", typical(
            partial(daemon.time_frames, crowd.bind(daemon), False))
        yield "`pick`", command(daemon, "pick", pixel=[640, 400])


def bvh(frames: int) -> bytes:
    def joint(index: int) -> str:
        part = models.PARTS[index]
        inside = "".join(f"JOINT {joint(child)}" for child, parent in enumerate(models.PARENTS)
                         if parent == index) or "End Site\n{\nOFFSET 0 -0.05 0\n}\n"
        channels = "3" if index else "6 Xposition Yposition Zposition"
        return (f"{part.name}\n{{\nOFFSET {words(np.array(part.offset))}\n"
                f"CHANNELS {channels} Zrotation Xrotation Yrotation\n{inside}}}\n")

    cycle = [f"0 0.98 0 {words(np.round(20 * np.sin(step * np.pi / 50 + np.arange(60)), 3))}\n"
             for step in range(100)]
    return (f"HIERARCHY\nROOT {joint(0)}MOTION\nFrames: {frames}\nFrame Time: 0.01\n"
            + "".join(cycle) * (frames // 100)).encode()


def mocap(frames: int) -> Results:
    clip = write("wide.bvh", bvh(frames))
    config = write("wide.ini", f"[clip take]\nfile = {clip.name}\n[figure one]\nidle = take\n")
    yield "a frame of it on the boxer", frame(config)
    with unhurried(write("wide.ini", "[figure one]")) as daemon:
        yield "`play`, with the upload", answering(daemon, "play", clip.read_bytes(), figure="one")


def model(triangles: int) -> Results:
    detail = round(math.sqrt(triangles / 2800))
    for name, make in [("skinned.glb", models.skinned_glb), ("plain.obj", models.obj)]:
        path = write(name, make(detail))
        yield f"importing {name}", typical(partial(time_import, path, False))
        yield "the same, cached", typical(partial(time_import, path, True))
    with unhurried(write("wide.ini", "[figure one]\nmodel = skinned.glb")) as daemon:
        yield "`pick`", command(daemon, "pick", pixel=[640, 250])


def robot_joints(count: int) -> Results:
    robot = write("robot.urdf", "<robot name='r'><link name='l0'/>" + "".join(
        f"<link name='l{index + 1}'><visual><geometry><box size='1 1 {1 + index}'/></geometry>"
        f"</visual></link><joint name='j{index}' type='continuous'><parent link='l{index // 2}'/>"
        f"<child link='l{index + 1}'/></joint>" for index in range(count)) + "</robot>")
    yield "importing its URDF file", typical(partial(time_import, robot, False))
    config = write("wide.ini", f"[figure one]\nmodel = {robot.name}")
    yield "a frame", frame(config)
    with unhurried(config) as daemon:
        yield "`pose` of all", command(daemon, "pose", figure="one", joints={
            f"j{index}": {"value": 1} for index in range(count)})
        yield "`list`", command(daemon, "list", figure="one")


def morphs(count: int) -> Results:
    model = write("morphs.glb", models.morphing_glb(count))
    yield "importing it", typical(partial(time_import, model, False))
    with Daemon(write("wide.ini", f"[figure one]\nmodel = {model.name}"), "display.refresh=0",
                env=NO_RASTER) as daemon:
        names = daemon.ask("list", figure="one")["morphs"]
        yield "`pose` of all, and its frame", typical(partial(daemon.time_frames, [
            request("pose", figure="one", morphs=dict.fromkeys(names, weight))
            for weight in (0.2, 0.4, 0.6)], False))


def text(letters: int) -> Results:
    lines = "".join(f"{index:<5}fox jumps over\n" for index in range(letters // 20))
    with Daemon(write("wide.ini", "[overlay note]\nfont_size = 9"), "display.refresh=0",
                env=NO_RASTER) as daemon:
        def change(lap: int) -> float:
            start = daemon.cpu()
            daemon.ask("set", section="overlay note", values={"text": f"{lap}{lines[1:]}"})
            daemon.settle()
            return daemon.cpu() - start

        yield "`set`, and its frame", statistics.median(map(change, range(9)))


def decorations(count: int) -> Results:
    labels = "".join(f"[overlay o{index}]\nparent = n{index}\ntext = Number {index}\n"
                     for index in range(count))
    yield "a frame with a label on each", frame(
        write("wide.ini", sections("node n", count, lambda _: "shape = box") + labels))
    yield "a frame with a trail on each", frame(write("wide.ini", sections(
        "node n", count, lambda _: "parent = hub\ntrail = 0.2") + "[node hub]\nspin = 0 90 0"))
    contacts = "".join(f"[contact c{index}]\nnodes = n{index}\nagainst = n{index - 1}\n"
                       for index in range(1, count))
    spinning = sections("node n", count, lambda _: "shape = box\nsize = 0.8\nspin = 0 90 0")
    with unhurried(write("wide.ini", spinning + contacts)) as daemon:
        yield "`reload`, with a contact on each", command(daemon, "reload")
    with unhurried(write("wide.ini", sections("node n", count, lambda _: ""))) as daemon:
        yield "making a label for each", set_each(daemon, "overlay o", count, {"text": "Hello"})


def script(poses: int) -> Results:
    file = write("wide.jsonl", b"".join(
        request("pose", at=index / 30, figure="red", over=0.1,
                joints={"left_elbow": {"deg": [0, -(index % 90), 0]}}) for index in range(poses)))
    yield "`ringside render`", ringside("render", "--script", file, "-o", WORK / "wide.png")


def pictures(pixels: int) -> Results:
    side = math.isqrt(pixels)
    size = f"display.size={side}x{side}"
    config = write("wide.ini", "include = boxing")
    yield "a frame of the default scene, on llvmpipe", frame(config, size, rasterising=True)
    yield "the same without shadows", frame(config, size, "render.shadows=off", rasterising=True)
    yield "`ringside render`, on llvmpipe", typical(partial(
        run, BUILD / "ringside", "render", "--set", size, "-o", WORK / "wide.png"))

    stripes = np.tile(np.arange(3 * side) // 3 * 40, (side, 1)).astype("u1").reshape(side, side, 3)
    files = [write(f"wide-{shift}.png", png(np.roll(stripes, shift, 1))) for shift in (0, 1)]
    yield "`ringctl compare`, all shifted", typical(partial(
        run, BUILD / "ringctl", "compare", *files, "--allow", "100%"))
    with unhurried(write("wide.ini", "[node card]\nshape = quad")) as daemon:
        yield "`set` a texture", command(daemon, "set", section="node card",
                                         values={"texture": files[0].name})


FAMILIES: list[tuple[str, Callable[[int], Results], tuple[int, int, int]]] = [
    ("Shapes", shapes, (10, 1000, 10_000)),
    ("Boxers", boxers, (2, 100, 1000)),
    ("Skinned figures", skinned, (2, 100, 1000)),
    ("Frames of BVH", mocap, (100, 10_000, 100_000)),
    ("Triangles in a model", model, (2800, 70_000, 716_800)),
    ("Joints of a robot", robot_joints, (6, 100, 1000)),
    ("Morphs of a model", morphs, (2, 25, 250)),
    ("Letters in an overlay", text, (20, 400, 4000)),
    ("Decorated nodes", decorations, (2, 100, 1000)),
    ("Poses in a script", script, (100, 10_000, 100_000)),
    ("Pixels", pictures, (10_000, 400_000, 4_000_000)),
]


def family_row(title: str, family: Callable[[int], Results], sizes: tuple[int, int, int]) -> None:
    table.begin(title, "CPU for", *(f"{size:,}" for size in sizes), "Last step")
    for (label, small), (_, large), (_, tenfold) in zip(*(list(family(size)) for size in sizes)):
        growth = f"{tenfold / large:.1f}×"
        steep = tenfold / large > SLACK * sizes[2] / sizes[1]
        table.line(label, *map(table.duration, (small, large, tenfold)),
                   f"**{growth}**" if steep else growth)


def client_row() -> None:
    table.begin("A whole run of ringctl", "Command", "CPU")
    with unhurried(write("wide.ini", "[figure one]")) as daemon:
        for line in ("--version", "status", "pose one/left_elbow --deg 0,-90,0"):
            table.line(f"`ringctl {line}`", table.duration(typical(
                partial(run, BUILD / "ringctl", "--socket", daemon.path, *line.split()))))


ROWS: dict[str, Callable[[], None]] = {
    **{f"wide-{family.__name__}": partial(family_row, title, family, sizes)
       for title, family, sizes in FAMILIES},
    "wide-ringctl": client_row,
}
