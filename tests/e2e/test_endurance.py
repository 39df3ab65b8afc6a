"""Seeded runs of careless requests and damaged files. They tell most under the sanitizers."""

import random

from rigs import Export
from scenes import CAMERA, RED, card, centre

NUMBERS = [0, 0, 1, -1, 0.5, 90, 1e-30, 1e-7, 1e9, -1e9]
SECTIONS = ["node a", "node b", "figure c", "figure d", "light e", "camera"]
NODES = ["a", "b", "c", "d", "e", "camera", "c/pelvis", "c/left_knee", "d/left_heel", "d/head"]
WORDS = {
    "parent": [*NODES, "none"], "shape": ["box", "capsule", "quad", "none"],
    "anchor": ["auto", "left_heel", "pelvis", "none"], "idle": ["jab hook", "none"],
    "type": ["spot", "point", "directional"], "visible": [True, False], "near": [1e-9, 1, 900],
    "hfov": [0.01, 179], "opacity": [0, 0.5, 1], "intensity": [0, 1e9],
}


def careless_request(dice):
    def numbers(count):
        return dice.choices(NUMBERS, k=count)

    figure, vector = dice.choice("cd"), dice.choice(["position", "scale", "deg"])
    key, config_vector = dice.choice(list(WORDS)), dice.choice(["spin", "size", "look_at", vector])
    transform = dice.choice([{vector: numbers(3)}, {"xyzw": numbers(4)}, {"matrix": [
        *numbers(3), 0, *numbers(3), 0, *numbers(3), 0, *numbers(3), 1]}])
    return dice.choice([
        {"cmd": "set", "section": dice.choice(SECTIONS), "values": {key: dice.choice(WORDS[key])}},
        {"cmd": "set", "section": dice.choice(SECTIONS), "values": {config_vector: numbers(3)}},
        *[{"cmd": "pose", "joints": {dice.choice(NODES): transform}, "reset": dice.random() < 0.2,
           "space": dice.choice(["local", "rest", "world"]), "over": dice.choice(NUMBERS)}] * 2,
        {"cmd": "play", "figure": figure, "clip": 1, "speed": dice.choice(NUMBERS),
         "time": dice.choice(NUMBERS), "loop": dice.random() < 0.5},
        {"cmd": "get", "node": dice.choice(NODES)},
        dice.choice([{"cmd": "stop", "figure": figure}, {"cmd": "reload"}, {"cmd": "capture"},
                     {"cmd": "remove", "section": dice.choice(SECTIONS)}]),
    ])


def assert_still_draws(daemon):
    daemon.ask("remove", section="camera")
    daemon.pose({"camera": {}}, reset=True)
    daemon.rewrite(CAMERA + card("proof", 2, depth_test="false"))
    for section in SECTIONS[:-1]:
        daemon.send("remove", section=section)
        daemon.receive()
    assert centre(daemon.picture()) == RED


def test_careless_requests_are_all_answered_and_do_no_lasting_harm(start):
    daemon, dice = start("[node a]\n[figure c]", "display.refresh=20"), random.Random(1)
    accepted = 0
    for number in range(900):
        daemon.send(**careless_request(dice), id=number)
        reply = daemon.receive()
        assert reply["id"] == number
        accepted += reply["ok"]
    assert accepted > 300
    assert_still_draws(daemon)


def damaged(dice, text):
    words = text.split(" ")
    for _ in range(dice.choice([1, 1, 3, 200])):
        place = dice.randrange(len(words) // dice.choice([1, 8]))
        if words[place].strip("-.0123456789") == "":
            words[place] = str(dice.choice(NUMBERS))
        elif dice.random() < 0.05:
            words[place] = dice.choice(words)
    return " ".join(words)[:dice.choice([None, None, dice.randrange(len(text))])].encode()


def test_a_damaged_capture_is_refused_or_gives_finite_positions(start):
    daemon, dice = start("[figure c]", "display.refresh=5"), random.Random(1)
    text, played = Export("rigify", positions="replace").text(), 0
    for _ in range(100):
        file = damaged(dice, text)
        daemon.send("set", section="figure d", values={"model": "damaged.bvh"}, payload=file)
        daemon.send("play", figure="c", payload=file, time=0.4, speed=0)
        played += [daemon.receive()["ok"], daemon.receive()["ok"]][1]
        assert all(None not in node["position"] for node in daemon.ask("list")["nodes"])
    assert 10 < played < 100
    assert_still_draws(daemon)
