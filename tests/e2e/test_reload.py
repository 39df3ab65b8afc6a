"""Reloading the config file under a running scene."""

import signal

import pytest

from geometry import assert_near
from harness import render, wait_until
from scenes import BACKGROUND, BLUE, CAMERA, GREEN, RED, card, centre

FIGURE = "[figure red]\nposition = 9 0 0\nanchor = left_heel\n"
SCENE = CAMERA + FIGURE + card("card", 2)
RECOLOURED = SCENE + "color = #00ff00\n"

TRIGGERS = {
    "command": lambda daemon: daemon.ask("reload"),
    "ringctl": lambda daemon: daemon.ctl("reload"),
    "sighup": lambda daemon: daemon.process.send_signal(signal.SIGHUP),
}


@pytest.mark.parametrize("trigger", TRIGGERS)
def test_a_reload_keeps_poses_and_clients_nodes_and_shows_no_gap(start, trigger):
    daemon = start(SCENE)
    daemon.pose({"red/left_knee": {"deg": [30, 0, 0]}, "card": {"position": [0.1, 0, -2]}})
    daemon.set("node torch", parent="red/left_glove", position=[0, 1, 0])
    before = daemon.positions()

    daemon.config.write_text(RECOLOURED)
    TRIGGERS[trigger](daemon)
    assert wait_until(lambda: {centre(daemon.picture())} - {RED}) == {GREEN}
    for name, position in before.items():
        assert_near(daemon.position(name), position)

    daemon.pose({"red/left_knee": {"deg": [60, 0, 0]}})
    assert_near(daemon.position("red/left_heel"), before["red/left_heel"])


def test_a_bad_file_leaves_the_scene_alone_and_says_why(start):
    daemon = start(SCENE)
    daemon.config.write_text("[render]\nbackground = #00ff00\n[fog]\ndensty = 1\n" + RECOLOURED)
    message = daemon.refusal("reload")["message"]
    assert message.startswith(f"{daemon.config}:4: ") and "'density'" in message

    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: daemon.log().count(message) == 2)
    picture = daemon.picture()
    assert centre(picture) == RED and tuple(picture[0, 0]) == BACKGROUND

    daemon.config.unlink()
    assert "scene.ini" in daemon.refusal("reload")["message"]
    daemon.rewrite(RECOLOURED)
    assert centre(daemon.picture()) == GREEN


def test_a_reload_undoes_what_the_socket_did_to_the_files_sections(show):
    daemon = show(SCENE)
    daemon.set("node card", color="#0000ff", position=[0, 0, -3])
    daemon.set("fog", mode="exp", density=1)
    daemon.ask("remove", section="figure red")
    daemon.ask("reload")
    assert centre(daemon.picture()) == RED
    assert_near(daemon.position("card"), [0, 0, -2])
    assert_near(daemon.position("red"), [9, 0, 0])


def test_the_file_moves_what_no_pose_has_moved(show):
    daemon = show("[node a]\n[node gone]")
    daemon.pose({"a": {"scale": 2}, "gone": {"scale": 3}})
    daemon.rewrite("[node a]\nposition = 1 2 3\nscale = 5")
    assert_near(daemon.matrix("a")[:3], [[2, 0, 0, 1], [0, 2, 0, 2], [0, 0, 2, 3]])
    assert "gone" not in daemon.positions()


def test_a_clients_node_waits_unseen_for_a_parent_that_a_reload_took(show):
    daemon = show(SCENE)
    daemon.set("node badge", parent="card", shape="box", lit=False, color="#0000ff",
               position=[0, 0, -1], size=[1, 1, 3])
    assert centre(daemon.picture()) == BLUE
    daemon.rewrite(CAMERA + "position = 0 0 5")
    assert centre(daemon.picture()) == BACKGROUND
    assert daemon.ask("status")["orphans"] == ["node badge"]
    daemon.rewrite(SCENE)
    assert centre(daemon.picture()) == BLUE
    assert daemon.ask("status")["orphans"] == []


def test_a_reload_keeps_a_clip_where_it_is(show):
    daemon = show(SCENE)
    daemon.hold("red", 0.3, clip="jab")
    glove = daemon.matrix("red/left_glove")
    daemon.rewrite(RECOLOURED)
    assert_near(daemon.matrix("red/left_glove"), glove)


def test_a_storm_of_sighups_ends_on_the_last_file(start):
    daemon = start(SCENE)
    daemon.ask("status")
    for count in range(30):
        draft = daemon.config.with_suffix(".new")
        draft.write_text(SCENE + f"position = {count} 0 0")
        draft.replace(daemon.config)
        daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: daemon.position("card")[0] == 29)


def test_removing_nodes_one_by_one_leaves_what_a_file_without_them_has(start):
    def sections(numbers):
        return "[camera]\nposition = 0 0 9\n[render]\ndepth_test = false\ndebug = axes\n" + "".join(
            f"[node n{i}]\nshape = quad\ncolor = #{20 * i:02x}8040\nposition = {i / 4 - 2} 0 0\n"
            for i in numbers)

    daemon, expected = start(sections(range(12))), start("")
    left = list(range(12))
    layout = daemon.ask("bind", joints=["n5"])["layout"]
    daemon.pose({"n5": {"position": [0, 1, 0]}}, over=1000)
    for number in 5, 11, 0, 6, 3, 9, 1, 10, 2, 8:
        daemon.ask("remove", section=f"node n{number}")
        left.remove(number)
        expected.rewrite(sections(left))
        assert (daemon.picture() == expected.picture()).all()
        assert daemon.positions().keys() == expected.positions().keys()
        assert daemon.ask("status")["nodes"] == expected.ask("status")["nodes"]
        assert daemon.refusal("pose", layout=layout, payload=bytes(16))["code"] == "unknown_node"

        daemon.set(f"node n{left[-1]}", lit=True)
        daemon.set("node n5")
        assert list(daemon.position("n5")) == [0, 0, 0]
        daemon.ask("remove", section="node n5")


@pytest.mark.parametrize("removed", ["node card", "node holder"])
def test_a_section_that_is_made_again_has_no_ease_from_before(tmp_path, removed):
    def setting(section, over=None, **values):
        return {"cmd": "set", "section": section, "values": values, "over": over}

    (tmp_path / "scene.ini").write_text("[display]\nsize = 8x8\n[camera]\nposition = 0 0 1")
    quad = {"shape": "quad", "lit": False}
    picture = render("--config", tmp_path / "scene.ini", "--time=1", script=[
        setting("node holder"), setting("node card", **quad, parent="holder", color="#ff0000"),
        setting("node card", over=1000, color="#0000ff"), {"cmd": "remove", "section": removed},
        setting("node card", **quad, color="#00ff00")])
    assert tuple(picture[4, 4]) == (0, 255, 0)


@pytest.mark.parametrize("name", ["scene.ini", "part.ini"])
@pytest.mark.parametrize("text", ["", "\ufeff \r\n\t\n"])
def test_a_file_that_has_become_empty_is_refused(show, name, text):
    folder = show("").config.parent
    (folder / "part.ini").write_text("[node a]")
    (folder / "placeholder.ini").touch()
    daemon = show("include = part.ini\ninclude = placeholder.ini")
    daemon.pose({"a": {"position": [1, 2, 3]}})

    whole = (folder / name).read_text()
    (folder / name).write_text(text)
    assert f"{name} is empty" in daemon.refusal("reload")["message"]
    (folder / name).write_text(whole)
    daemon.ask("reload")
    assert_near(daemon.position("a"), [1, 2, 3])

    (folder / name).write_text("; nothing")
    daemon.ask("reload")
    assert "a" not in daemon.positions()
