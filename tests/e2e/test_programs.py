"""The command lines of `ringctl` and `ringside`."""

import json
import re

import pytest

from geometry import assert_near, euler, move, stretch
from harness import decode, environment, json_lines, render, run
from scenes import BACKGROUND, BLUE, CAMERA, GREEN, RED, SHARP, card, centre, covered, outline

SCENE = CAMERA + SHARP + card("card", 2) + "[figure red]\nposition = 9 0 0\n"


def test_ringctl_pose_moves_several_nodes_and_prints_nothing(show):
    daemon = show(SCENE)
    result = daemon.ctl("pose", "red/left_elbow", "--deg", "0,-90,10", "--order=zyx",
                        "card", "--position", "-1 2 3", "--scale", "2")
    assert result.stdout == result.stderr == ""
    assert_near(daemon.matrix("red/left_elbow")[:3, :3], euler([0, -90, 10], "zyx")[:3, :3])
    assert_near(daemon.matrix("card"), move(-1, 2, 3) @ stretch(2, 2, 2))


@pytest.mark.parametrize("title", [["node", "card"], ["node card"]])
def test_ringctl_sets_and_removes_a_section(show, title):
    daemon = show(SCENE)
    daemon.ctl("set", *title, "color=#00ff00", "position=0,0,-3")
    assert centre(daemon.picture()) == GREEN
    daemon.ctl("remove", *title)
    assert centre(daemon.picture()) == BACKGROUND


@pytest.mark.parametrize("words, shown", [
    ("get red", ["9.0000", "chain"]), ("list red", ["red/left_glove", "jab"]),
    ("status", ["state: headless", "width: 96"]), ("clock", ["speed: 0"]),
])
def test_ringctl_prints_for_people(show, words, shown):
    output = show(SCENE).ctl(*words.split()).stdout
    assert all(text in output for text in shown) and "{" not in output


def test_ringctl_json_prints_the_reply_or_the_refusal(show):
    daemon = show(SCENE)
    assert json.loads(daemon.ctl("--json", "get", "card").stdout)["position"] == [0, 0, -2]
    refusal = json.loads(daemon.ctl("--json", "get", "crad", status=1).stdout)
    assert refusal["error"]["code"] == "unknown_node"


def test_ringctl_capture_writes_a_file_or_standard_output(show, tmp_path):
    daemon = show(SCENE)
    daemon.ctl("capture", "now.png", cwd=tmp_path)
    assert_near(decode((tmp_path / "now.png").read_bytes()), daemon.picture(), 0)
    raw = daemon.ctl("capture", "-", "--size", "2x1", "--format", "rgb", stdin=b"").stdout
    assert len(raw) == 6


def test_ringctl_streams_lines_and_goes_on_after_a_refusal(show):
    poses = [{"cmd": "pose", "joints": {"card": {"position": [x, 0, 0]}}} for x in range(3000)]
    lines = json_lines([*poses, {"cmd": "get", "node": "crad"}, {"cmd": "get", "node": "card"}])
    refusal, reply = map(json.loads, show(SCENE).ctl("--json", stdin=lines, status=1)
                         .stdout.splitlines())
    assert not refusal["ok"] and reply["position"] == [2999, 0, 0]


def test_ringctl_streams_more_replies_than_any_buffer_holds(show):
    output = show(SCENE).ctl("--json", "stream", stdin=json_lines([{"cmd": "list"}] * 1500)).stdout
    assert output.count("red/left_glove") == 1500


def test_ringctl_finds_the_socket_through_the_environment(shared_daemon):
    by_name = environment(RINGSIDE_SOCKET=shared_daemon.path)
    by_folder = environment(RINGSIDE_SOCKET=None, XDG_RUNTIME_DIR=shared_daemon.runtime.name)
    for variables in by_name, by_folder:
        assert "width: 96" in run("ringctl", "status", env=variables).stdout


@pytest.mark.parametrize("words, status, hint", [
    ("get crad", 1, "'card'"),
    ("pose red/left_elbo --deg 0,0,0", 1, "left_elbow"),
    ("play red missing.bvh", 1, "missing.bvh"),
    ("set fog densty=1", 1, "'density'"),
    ("capture missing/now.png", 1, "missing/now.png"),
    ("--socket missing status", 1, "start ringside"),
    ("staus", 2, "'status'"),
    ("get", 2, "Usage"),
    ("get a b", 2, "'b'"),
    ("pose card", 2, "Usage"),
    ("pose card --deg", 2, "value"),
    ("pose card --deg a,b,c", 2, "number"),
    ("pose card --dge 0,0,0", 2, "'deg'"),
    ("pose card tag --deg 0,0,0", 2, "card"),
    ("play red jab --sped 2", 2, "'speed'"),
    ("capture", 2, "file"),
])
def test_ringctl_exits_with_1_on_failure_and_2_on_wrong_usage(show, tmp_path, words, status, hint):
    result = show(SCENE).ctl(*words.split(), status=status, cwd=tmp_path)
    assert hint in result.stderr and result.stdout == ""


@pytest.mark.parametrize("words, status, hint", [
    ("chek", 2, "'check'"),
    ("check --bogus", 2, "--bogus"),
    ("check scene.ini", 2, "--config"),
    ("render", 2, "-o"),
    ("render -o a.png --time -1", 2, "--time"),
    ("check --config missing.ini", 1, "missing.ini"),
    ("check --config chain --set fog", 1, "SECTION.KEY=VALUE"),
    ("check --config chain --set fog.densty=1", 1, "'density'"),
    ("render --config chain -o a.png --script missing.jsonl", 1, "missing.jsonl"),
    ("render --config chain -o missing/a.png --set display.size=8x8", 1, "missing/a.png"),
    ("--config missing.ini --set display.output=headless --socket control", 1, "missing.ini"),
])
def test_ringside_exits_with_1_on_failure_and_2_on_wrong_usage(tmp_path, words, status, hint):
    assert hint in run("ringside", *words.split(), status=status, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("program", ["ringside", "ringctl"])
def test_help_goes_to_standard_output(program):
    assert run(program, "--help").stdout.startswith(f"Usage: {program}")


@pytest.mark.parametrize("program", ["ringside", "ringctl"])
def test_a_commands_help_is_about_that_command(program):
    names = re.findall(r"^  (\w+)", run(program, "--help").stdout, re.MULTILINE)
    assert len(names) >= 8
    for name in names:
        text = run(program, name, "--help").stdout
        assert text.startswith(f"Usage: {program} {name}") and len(text.splitlines()) < 10
        assert set(re.findall(rf"{program} (\w+)", text)) == {name}
    assert "nonsense" in run(program, "nonsense", "--help", status=2).stderr


@pytest.mark.parametrize("setting, ending", [
    ("node a.rotation=1", "did you mean 'deg'?"), ("node a.rotate=1", "did you mean 'deg'?"),
    ("display.rotation=90", "did you mean 'rotate'?"), ("fog.gripper=1", "no key 'gripper'"),
    ("figure a.animation=jab", "did you mean 'idle'?"), ("node a.name=b", "no key 'name'"),
    ("render.background_colour=red", "did you mean 'background'?"),
    ("overlay a.font_colour=red", "did you mean 'color'?"),
    ("overlay a.text_size=9", "did you mean 'font_size'?"),
    ("node a.shape=plane", "did you mean 'quad'?")])
def test_a_key_or_value_is_suggested_only_if_it_is_close(setting, ending):
    said = run("ringside", "check", "--config", "triangle", "--set", setting, status=1).stderr
    assert said.rstrip().endswith(ending)


def test_a_second_daemon_leaves_a_busy_socket_alone(shared_daemon):
    result = run("ringside", "--config", "chain", "--set", "display.output=headless",
                 "--socket", shared_daemon.path, status=1)
    assert str(shared_daemon.path) in result.stderr
    with shared_daemon.connect() as client:
        assert client.ask("status")["output"]["width"] == 96


def paint(color, **moment):
    return {"cmd": "set", "section": "node card", "values": {"color": color}, **moment}


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene.ini").write_text(SCENE + "[display]\nsize = 96x64")
    return "--config", tmp_path / "scene.ini"


@pytest.mark.parametrize("time, color", [
    ([], BLUE), (["--time", 0.5], RED), (["--time", 1], GREEN),
])
def test_render_draws_the_last_lines_moment_or_the_given_time(scene, time, color):
    script = [paint("#ffffff", at=1), paint("#00ff00"), paint("#0000ff", at=2)]
    assert centre(render(*scene, *time, script=script)) == color


def test_render_shows_an_ease_half_way(scene):
    script = [{"at": 1, "cmd": "pose", "joints": {"card": {"position": [1, 0, -2]}}, "over": 2}]
    assert_near(outline(covered(render(*scene, "--time", 2, script=script))), [36, 8, 84, 56], 0)


@pytest.mark.parametrize("line, hint", [(paint("#00ff00", at=0.5), "earlier"),
                                        (paint("green"), "colour")])
def test_render_names_the_bad_line_of_a_script(scene, tmp_path, line, hint):
    (tmp_path / "script.jsonl").write_text(json_lines([paint("#ffffff", at=1), line]))
    message = run("ringside", "render", *scene, "--script", "script.jsonl", "-o", "out.png",
                  status=1, cwd=tmp_path).stderr
    assert message.startswith("script.jsonl:2: ") and hint in message
    assert not (tmp_path / "out.png").exists()
