"""Starts three.js, Godot and Qt Quick 3D on a scene of the race."""

import json
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from urllib.parse import quote

import browser
from race_cases import Scene
from timing import BUILD, ROOT, WORK, run
from window import ProcessTree, Screen, Window, open_screen

PEERS = ROOT / "bench/peers"
QT = Path("/usr/lib/qt6/bin")
QT_ON_X = {"QT_QPA_PLATFORM": "xcb"}

# An engine makes a scene, a screen and the driver's address into a command and its variables.
Launch = tuple[list[str | Path], dict[str, str]]
Engine = Callable[[Scene, Screen, str], Launch]


def job(scene: Scene, url: str, **more: str) -> str:
    return json.dumps({**asdict(scene), "url": url, **more})


def is_stale(copy: Path, original: Path) -> bool:
    return not copy.exists() or copy.stat().st_mtime < original.stat().st_mtime


def three(scene: Scene, screen: Screen, url: str) -> Launch:
    """ANGLE draws with Mesa, as the others do. With no window manager, the window loses a pixel."""
    return [*browser.chromium(
        f"{url}/race.html?{quote(job(scene, url))}", screen.file.parent / "profile",
        "--kiosk", "--test-type", "--disable-extensions", "--window-position=0,0",
        f"--window-size={scene.width + 1},{scene.height + 1}",
        "--use-gl=angle", "--use-angle=gl", "--ignore-gpu-blocklist")], {}


def godot_project(model: Path, screen: Screen) -> Path:
    """Godot 3 reads glTF only in its editor, which has no command to import and quit."""
    project = WORK / f"godot-{model.stem}"
    stamp = project / "imported"
    if is_stale(stamp, model):
        shutil.rmtree(project, ignore_errors=True)
        shutil.copytree(PEERS / "godot", project)
        shutil.copy(model, project)

        def imported() -> bool:
            time.sleep(0.2)
            return any(project.glob(".import/*.glb-*.md5"))

        with ProcessTree("godot3", "--path", project, "--editor", "--video-driver", "GLES2",
                         "--audio-driver", "Dummy", env=screen.env, read_output=False) as editor:
            editor.wait_until(imported)
        stamp.touch()
    shutil.copytree(PEERS / "godot", project, dirs_exist_ok=True)
    return project


def godot(driver: str, scene: Scene, screen: Screen, url: str) -> Launch:
    return (["godot3-runner", "--path", godot_project(WORK / scene.model, screen),
             "--video-driver", driver, "--audio-driver", "Dummy", "--position", "0,0",
             "--resolution", f"{scene.width}x{scene.height}"],
            {"JOB": job(scene, url, folder=str(WORK))})


def adapt_qml(text: str, matt: bool) -> str:
    """The race sets the clip's time. The converter writes linear colours where Qt reads sRGB."""
    def encode(color: re.Match[str]) -> str:
        return bytes(round(255 * (value / 255) ** (1 / 2.2))
                     for value in bytes.fromhex(color[0])).hex()

    text = re.sub(r'(?<=baseColor: "#ff)\w{6}', encode, text)
    text = text.replace("running: true", "running: false").replace(
        "\nNode {", "\nNode {\n    property alias milliseconds: timeline0.currentFrame")
    if matt:
        text = text.replace("PrincipledMaterial {", "PrincipledMaterial { specularAmount: 0")
    return text


def qt_component(model: Path, matt: bool) -> Path:
    """Qt's own converter makes the model into QML and meshes, which all figures then share."""
    component = WORK / f"qt-{model.stem}/{model.stem.capitalize()}.qml"
    if is_stale(component, model):
        run(QT / "balsam", "--outputPath", component.parent, "--generateMipMaps", model,
            env={"QT_QPA_PLATFORM": "offscreen"})
        component.write_text(adapt_qml(component.read_text(), matt))
    return component


def qt_light_probe(panorama: Path, screen: Screen) -> Path:
    """Qt takes most of a minute to filter a panorama, so the result is kept."""
    probe = WORK / f"qt-{panorama.stem}/{panorama.stem}.ktx"
    if is_stale(probe, panorama):
        probe.parent.mkdir(exist_ok=True)
        run(QT / "balsam", "--outputPath", probe.parent, panorama, env={**screen.env, **QT_ON_X})
    return probe


def qt(scene: Scene, screen: Screen, url: str) -> Launch:
    files = {"component": qt_component(WORK / scene.model, not scene.environment).as_uri()}
    if scene.environment:
        files["probe"] = qt_light_probe(WORK / scene.environment, screen).as_uri()
    return ([QT / "qml", PEERS / "race.qml", "--", job(scene, url, **files)],
            {"QSG_RENDER_LOOP": "basic", **QT_ON_X})


ENGINES: dict[str, Engine] = {
    "three.js": three,
    "Godot GLES2": partial(godot, "GLES2"),
    "Godot GLES3": partial(godot, "GLES3"),
    "Qt Quick 3D": qt,
}


@contextmanager
def start(engine: Engine, scene: Scene) -> Iterator[Window]:
    """The engine has loaded the scene, and waits for frames to draw."""
    site = {"race.html": PEERS / "race.html", "three": browser.install_three(BUILD / "bench"),
            **{name: WORK / name for name in (scene.model, scene.environment) if name}}
    with open_screen() as screen, browser.serve(site) as server:
        command, env = engine(scene, screen, server.url)
        with Window(*command, env=env, screen=screen, server=server) as window:
            window.finish()
            yield window
