"""The stored form of a state: what format 3 promises, and that format 2 opens whole.

recording-2.jsonl was written by the release that stored format 2, and recording-2-answers.json is
what that release answered to `observe`. Neither must ever be made again: users have such files.
"""

import copy
import json
import random

import numpy as np
import pytest

from geometry import assert_near
from harness import BUILD, ROOT, environment, json_lines, run

CONFIG = """
[figure red]
anchor = auto
self_contact = off
[figure blue]
position = 1.5 0 0
[figure worn]
position = -1.5 0 0
anchor = left_heel
[node gone]
"""
MOMENTS = 0, 0.3, 1.1, 4
MORPHS = [f"{figure}/head:{morph}" for figure in ("face", "mask")
          for morph in ("smile", "blink", "frown", "puff")]

# Red is tracked, blue fades into a clip, and worn has sensors. The face, the mask and the robot
# were uploaded. The face fades between clips, and the mask has a real joint called rig:jaw.
FIRST_LINE, _, TAIL = (ROOT / "tests/e2e/recording-2.jsonl").read_bytes().partition(b"\n")
OLD = json.loads(FIRST_LINE)
FILES = TAIL[:OLD["bytes"]]
LATER = [json.loads(line) for line in TAIL[OLD["bytes"]:].splitlines()]


@pytest.fixture
def answer(tmp_path):
    """Returns the replies to a script on a virtual clock. A `restore` is sent with FILES."""
    def answer_script(requests):
        (tmp_path / "scene.ini").write_text(CONFIG)
        script = b"".join(json_lines([request]).encode() + FILES * ("bytes" in request)
                          for request in sorted(requests, key=lambda request: request["at"]))
        lines = run("tests/virtual_clock", tmp_path / "scene.ini", stdin=script,
                    env=environment(RINGSIDE_IMPORTER=BUILD / "ringside-import")).stdout
        return [reply for reply in map(json.loads, lines.splitlines()) if "event" not in reply]

    return answer_script


@pytest.fixture
def new(answer):
    """The same state, as this build stores it."""
    stored = answer([OLD, {"at": 0, "cmd": "record"}])[-1]["restore"]
    return {**stored, "at": 0, "bytes": len(FILES)}


def observe(answer, restore, later=LATER):
    """Returns each node's position and each morph's weight, at each of the MOMENTS."""
    queries = [{"cmd": "list"}] + [{"cmd": "get", "node": morph} for morph in MORPHS]
    replies = answer([restore, *later, *({"at": at, **ask} for at in MOMENTS for ask in queries)])
    assert all(reply["ok"] for reply in replies), replies[0]

    seen = {}
    for reply in replies:
        for node in reply.get("nodes", []):
            seen.setdefault(node["name"], []).append(node["position"])
        if "value" in reply:
            seen.setdefault(reply["name"], []).append(reply["value"])

    # That release framed the scene only at rest, so its camera stood nearer.
    del seen["camera"]
    return seen


def test_format_2_moves_as_it_did_in_the_release_that_wrote_it(answer):
    expected = json.loads((ROOT / "tests/e2e/recording-2-answers.json").read_text())
    seen = observe(answer, OLD)
    assert seen.keys() == expected.keys()
    # That release's jab held the rear arm inside the chest.
    for name in expected.keys() - {"blue/right_elbow", "blue/right_glove"}:
        assert np.abs(np.subtract(seen[name], expected[name])).max() < 2e-4, name


def test_storing_it_again_in_format_3_loses_nothing(answer, new):
    assert (OLD["version"], new["version"]) == (2, 3)
    assert observe(answer, new) == observe(answer, OLD)


def leaves(value, path=()):
    """Yields the path to each member that is neither an object nor an array of objects."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        yield path
        return
    for key, member in value.items():
        yield from leaves(member, (*path, key))


def member_at(value, path):
    for key in path:
        value = value[key]
    return value


def put(restore, path, value):
    changed = copy.deepcopy(restore)
    member_at(changed["state"], path[:-1])[path[-1]] = value
    return changed


def test_migration_gives_every_number_of_the_filter_its_name(new):
    """Some members, such as the noise, move the joints too little for `observe` to tell."""
    old, tracking = (OLD["state"]["figures"]["red"]["follower"],
                     new["state"]["figures"]["red"]["tracking"])
    for key, part in (("spans", "bones"), ("travel", "travel"), ("noise", "noise"),
                      ("depth", "depth"), ("view", "image_scale")):
        stored = {**tracking, **tracking["filter"]}[part]
        numbers = np.hstack([member_at(stored, path) for path in leaves(stored)])
        assert list(numbers[numbers != 0]) == [number for number in old[key] if number]


def test_format_3_has_names_for_enums_and_plain_numbers_for_weights(new):
    figures, nodes = new["state"]["figures"], new["state"]["nodes"]
    assert (figures["red"]["driver"], figures["red"]["anchor"]["mode"]) == ("landmarks",
                                                                            "lower_foot")
    assert nodes["robot/elbow"] == {"value_source": "sent", "value": 1}
    assert nodes["mask/rig:jaw"] == {"posed": ["scale"], "local": {"scale": [2, 1, 1]}}

    assert not set(nodes) & set(MORPHS)
    assert set(figures["mask"]["morphs"]) == {"head:smile", "head:frown"}
    assert figures["mask"]["morphs"]["head:smile"] == {"posed": True, "weight": 0.25}
    assert_near(figures["face"]["morphs"]["head:frown"]["fade_from"], 0.8)
    assert len(figures["face"]["fade_from"]) == 3


def test_a_skeletons_hash_leaves_its_morphs_out(new):
    expected = 2166136261
    for name, parent in ("head", -1), ("rig:jaw", 0), ("chin", 1):
        for number in *name.encode(), 0, parent:
            expected = (expected ^ number) * 16777619 % 2 ** 32
    assert new["state"]["figures"]["face"]["skeleton"] == expected


@pytest.mark.parametrize("block", [None, {"tag": "from-the-future", "bones": "anything"}])
def test_without_a_filter_that_it_knows_tracking_starts_from_the_stored_pose(answer, new, block):
    def red(restore, later):
        seen = observe(answer, restore, later)
        return np.array([path for name, path in seen.items() if name.startswith("red/")])

    bare = put(new, ("figures", "red", "tracking", "filter"), block)
    held, followed, whole = red(bare, []), red(bare, LATER), red(new, LATER)
    assert_near(held[:, 0], whole[:, 0], 1e-4)
    assert_near(followed[:, 2], whole[:, 2], 0.02)
    assert np.abs(held[:, 2] - whole[:, 2]).max() > 0.15


@pytest.mark.parametrize("version, path, value, words", [
    (3, ("figures", "red", "driver"), 3, "state: red: 'driver' cannot be 3"),
    (3, ("figures", "red", "tracking", "filter", "bones", "spine", "mean"), [1],
     "red: filter: bones: spine: 'mean' cannot be [1]"),
    (3, ("figures", "mask", "morphs", "head:smile", "weight"), "x",
     "mask: head:smile: 'weight' cannot be \"x\""),
    (3, ("nodes", "ball", "posed"), ["size"], "ball: 'posed' cannot be [\"size\"]"),
    (3, ("figures", "blue", "fade_from", 2, "rotation"), [0, 0, 0, 2], "'rotation' cannot be"),
    (2, ("figures", "red", "driver"), 4, "state: red: 'driver' cannot be 4"),
    (2, ("figures", "blue", "fade_from"), [0] * 14, "blue: fade_from: 'item' cannot be 0"),
    (2, ("figures", "red", "follower", "spans"), [1, 2], "red: filter: 'bones' cannot be [1,2]")])
def test_a_refusal_says_where_the_damage_is(answer, new, version, path, value, words):
    assert words in answer([put({2: OLD, 3: new}[version], path, value)])[0]["error"]["message"]


@pytest.mark.parametrize("version", [2, 3])
def test_damage_is_refused_or_harmless(answer, new, version):
    sound, dice, script = {2: OLD, 3: new}[version], random.Random(5), []
    paths = {path[:dice.randint(1, len(path))] for path in leaves(sound["state"])}
    for path in dice.sample(sorted(paths, key=str), 60):
        wrong = dice.choice([None, -1, 2 ** 62, 1e300, "x", [], {}, [0] * 13, [{}], True, 2])
        script += [put(sound, path, wrong), {"at": 0, "cmd": "list", "id": "look"}]
    replies = answer(script)
    assert sum(not reply["ok"] for reply in replies) > 15
    assert sum(reply["ok"] for reply in replies if "id" in reply) == 60
