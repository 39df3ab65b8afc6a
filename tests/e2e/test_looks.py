"""Real models, held to the pictures that three.js draws of them.

RINGSIDE_LOOKS names the folder that holds the models and those pictures. Each NAME.json there has
a model's view and pass marks, and its judge.py applies them. `pytest -s` shows the scores.
"""

import importlib
import json
import os
from pathlib import Path

import pytest

from harness import environment, run
from scenes import section

if not os.environ.get("RINGSIDE_LOOKS"):
    pytest.skip("RINGSIDE_LOOKS does not name a folder of models and their reference pictures",
                allow_module_level=True)

LOOKS = Path(os.environ["RINGSIDE_LOOKS"]).resolve()
NAMES = sorted(path.stem for path in LOOKS.glob("*.json"))
assert NAMES, f"RINGSIDE_LOOKS names {LOOKS}, which holds no NAME.json"


@pytest.fixture
def judge(monkeypatch):
    monkeypatch.syspath_prepend(LOOKS)
    return importlib.import_module("judge").judge


def numbers(values):
    return " ".join(map(str, values))


def lighting(light):
    """The keys of [render] and of the scene's one light."""
    if light["type"] == "environment":
        return {"environment": LOOKS / light["file"], "tone_mapping": "neutral"}, {"intensity": 0}
    return {"environment": "none", "tone_mapping": "none"}, {"direction": numbers(light["travels"])}


def config(look):
    camera = look["camera"]
    render_keys, light_keys = lighting(look["light"])
    return "".join([
        section("display", size="{}x{}".format(*look["size"])),
        section("render", background="#808080", shadows="off", **render_keys),
        section("camera", position=numbers(camera["position"]), look_at=numbers(camera["look_at"]),
                hfov=camera["hfov_deg"], near=camera["near"], far=camera["far"]),
        section("light sun", **light_keys),
        section("node model", model=LOOKS / look["file"], up="y",
                deg=numbers([0, look["model_yaw_deg"], 0]))])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("gpu", ["gles3", "vc4"])
def test_look(gpu, name, judge, tmp_path):
    """VC4 may leave out sheen, clearcoat and the like. The picture stays in tmp_path."""
    look = json.loads((LOOKS / f"{name}.json").read_text())
    scene, picture = tmp_path / f"{name}.ini", tmp_path / f"{name}.png"
    scene.write_text(config(look))
    full = gpu == "gles3"
    env = environment(strict=not full)
    run("ringside", "render", "--config", scene, "-o", picture, env=env)

    scores, reference, missed = judge(LOOKS, look, picture, full)
    summary = "  ".join(f"{mark} {score:.2f}" for mark, score in scores.items())
    print(f"\n{gpu:6}{reference:36}{summary}")
    assert not missed, f"{picture} has {summary} against {reference}; the marks are {look['pass']}"
