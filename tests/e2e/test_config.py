"""The config file: its syntax, its layers, and `ringside check`."""

import pytest

from geometry import assert_near
from harness import run
from scenes import BLUE, CAMERA, GREEN, RED, card, centre

TIDY = """[camera]
position = 0 0 3
[node card]
shape = quad
position = 0.5 -0.25 0
color = #ff8800
lit = false
"""

SPELLINGS = {
    "crlf": TIDY.replace("\n", "\r\n"),
    "cr": TIDY.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + TIDY,
    "utf-16": TIDY.encode("utf-16"),
    "no last newline": TIDY.rstrip(),
    "capitals": TIDY.upper().replace("CARD", "card"),
    "indented": TIDY.replace("\n", " \n\n\t").replace(" = ", "\t=\t"),
    "no-break spaces": TIDY.replace(" ", "\xa0"),
    "tight": TIDY.replace(" = ", "="),
    "roomy heading": TIDY.replace("[node card]", "[ node   card ]"),
    "commas": TIDY.replace("0.5 -0.25 0", "0.5, -0.25, 0").replace("0 0 3", "0,0,3"),
    "numbers": TIDY.replace("0.5 -0.25 0", "+.5 -2.5E-1 0."),
    "quotes": TIDY.replace("#ff8800", '"#ff8800"').replace("quad", "'quad' ; why"),
    "; comments": "; top\n" + TIDY.replace("\n", " ; it's [x] = 1\n"),
    "# comments": "# top\n" + TIDY.replace("\n", " # note\n"),
    "latin-1 comment": b"; caf\xe9\n" + TIDY.encode(),
    "short colour": TIDY.replace("#ff8800", "#f80"),
    "colour in numbers": TIDY.replace("#ff8800", "1 0.5333 0"),
    "reopened section": "[node card]\ncolor = #000000\n" + TIDY,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_files_are_read_as_people_save_them(show, spelling):
    daemon, saved = show(""), SPELLINGS[spelling]
    daemon.config.write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    daemon.ask("reload")
    assert_near(daemon.position("card"), [0.5, -0.25, 0])
    assert_near(daemon.position("camera"), [0, 0, 3])
    assert tuple(daemon.picture()[40, 64]) == (255, 0x88, 0)


def test_quotes_protect_comment_marks_in_a_name(show):
    daemon = show('[node a;b #é]\nposition = 1 2 3\n[node c]\nparent = "a;b #é" # note')
    assert_near(daemon.position("c"), [1, 2, 3])


MISTAKES = [
    ("[fgo]", 1, "'fog'"),
    ("[fog]\n\ndensty = 1", 3, "'density'"),
    ("[fog]\r\n\r\nmode = exp3\r\n", 3, "exp2"),
    ("[fog]\ndensity = -1", 2, "density"),
    ("[fog]\ndensity = 0,5", 2, "decimal comma"),
    ("[fog]\ndensity = nan", 2, "'nan'"),
    ("[fog]\ndensity =", 2, "missing"),
    ("[fog]\nmode exp", 2, "key = value"),
    ("[fog]\nmode = 'exp", 2, "quote"),
    ("[fog]\ncolor = #12345", 2, "#rrggbb"),
    ("[fog\n", 1, "']'"),
    ("mode = exp", 1, "outside"),
    ("[node]", 1, "needs a name"),
    ("[node a]\nposition = 1 2", 2, "3 numbers"),
    ("[node a]\nposition = 1 2 3m", 2, "'3m'"),
    ("[node a]\nlit = ture", 2, "'true'"),
    ("[node ring]\n[node a]\nparent = rign", 3, "'ring'"),
    ("[node a]\nparent = b\n[node b]\nparent = a", 4, "cycle"),
    ("[node a]\n[light a]", 2, "already"),
    ("[figure a]\n[node b]\nparent = a/left_glvoe", 3, "left_glove"),
    ("[figure a]\nanchor = left_hell", 2, "'left_heel'"),
    ("[figure a]\nidle = guard jba", 2, "'jab'"),
    ("[figure a]\nmodel = missing.bvh", 2, "missing.bvh"),
    ("[clip a]", 1, "file"),
    ("[camera]\nnear = 5\nfar = 2", 3, "near"),
    ("[light a]\ndirection = 0 0 0", 2, "zero"),
    ("[display]\nsize = big", 2, "1280x720"),
    ("[display]\nrotate = 45", 2, "270"),
    ("\ninclude = boxign", 2, "'boxing'"),
    ("include = scene.ini", 1, "itself"),
    ("".join(f"[light l{i}]\n" for i in range(9)), 9, "8 lights"),
]


@pytest.mark.parametrize("text, line, hint", MISTAKES, ids=[row[2] for row in MISTAKES])
def test_check_names_the_file_the_line_and_the_cure(tmp_path, text, line, hint):
    (tmp_path / "scene.ini").write_bytes(text.encode())
    message = run("ringside", "check", "--config", "scene.ini", status=1, cwd=tmp_path).stderr
    assert message.startswith(f"scene.ini:{line}: ") and hint in message


def test_an_error_in_an_included_file_names_that_file(tmp_path):
    (tmp_path / "scene.ini").write_text("include = part.ini")
    (tmp_path / "part.ini").write_text("[fog]\nmode = thick")
    result = run("ringside", "check", "--config", tmp_path / "scene.ini", status=1)
    assert result.stderr.startswith(f"{tmp_path}/part.ini:2: ")


@pytest.mark.parametrize("scene", ["boxing", "chain", "triangle"])
def test_check_passes_the_built_in_scenes(scene):
    assert "ok" in run("ringside", "check", "--config", scene).stdout


def test_includes_are_relative_to_their_file_and_later_keys_win(start, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/outer.ini").write_text("include = inner.ini\n[node a]\nposition = 2 0 0")
    (tmp_path / "parts/inner.ini").write_text("include = chain\n[node a]\nposition = 1 0 0")
    daemon = start("include = parts/outer.ini\n[node glove]\nparent = a\nposition = 0 3 0")
    assert_near(daemon.position("glove"), [2, 3, 0])
    assert "knee" in daemon.positions()


def test_the_socket_overrides_set_which_overrides_the_file(start):
    daemon = start(CAMERA + card("card", 2, "#ff0000"), "node card.color=#00ff00")
    assert centre(daemon.picture()) == GREEN
    daemon.set("node card", color="#0000ff")
    assert centre(daemon.picture()) == BLUE
    daemon.ask("reload")
    assert centre(daemon.picture()) == GREEN


@pytest.mark.parametrize("color", ["#ff0000", "1 0 0", [1, 0, 0]])
def test_set_takes_config_syntax_or_json(show, color):
    daemon = show(CAMERA)
    daemon.set("node card", shape="quad", position="0, 0, -2", lit=False, color=color)
    assert centre(daemon.picture()) == RED


def test_set_replaces_a_pose_only_in_the_parts_that_it_gives(show):
    daemon = show("[node a]")
    daemon.pose({"a": {"position": [1, 0, 0], "scale": 2}})
    daemon.set("node a", position=[0, 5, 0], color="#ff0000")
    assert_near(daemon.matrix("a")[:3], [[2, 0, 0, 0], [0, 2, 0, 5], [0, 0, 2, 0]])
