"""A node whose parent is a grip sits alike in every humanoid's hand."""

import numpy as np
import pytest

import rigs
from geometry import apply, assert_near, turn, unit
from rigs import Export
from scenes import section

PROPS = "".join(section(f"node {side}", parent=f"me/{side}_grip", shape="box")
                for side in ("left", "right"))

# From the T-pose, this holds both hands out in front with the thumbs up.
HELD_OUT = {"left_shoulder": {"deg": [-90, -90, 0]}, "right_shoulder": {"deg": [-90, 90, 0]}}


def held_out(daemon):
    """Each prop's matrix, with its position counted from the wrist."""
    daemon.pose(HELD_OUT, figure="me", reset=True)
    for side in "left", "right":
        matrix = daemon.matrix(side)
        matrix[:3, 3] -= daemon.position(f"me/{side}_wrist")
        yield matrix


def test_the_boxer_holds_it_inside_his_glove(show):
    """His glove reaches 19.2 cm beyond the wrist, and half of that counts as palm. The handle lies
    three quarters along the palm, and 0.27 of its length out of it."""
    for matrix, inwards in zip(held_out(show("[figure me]\n" + PROPS)), (-1, 1)):
        assert_near(matrix[:3, :3], np.eye(3), 1e-3)
        assert_near(matrix[:3, 3], 0.096 * np.array([0.27 * inwards, 0, 0.75]), 0.002)


@pytest.fixture
def knuckles(monkeypatch):
    """Gives the Mixamo rig an index and a little finger, 10 cm from the wrist, rolled by 30°."""
    across = apply(turn("x", 30), np.array([0, 0, 0.03]))
    monkeypatch.setitem(rigs.LIMBS, "finger", ("wrist", [0.1, 0, 0] + across))
    monkeypatch.setitem(rigs.LIMBS, "pinky", ("wrist", [0.1, 0, 0] - across))
    monkeypatch.setitem(rigs.LIMBS, "index2", ("finger", (0.04, 0, 0)))
    monkeypatch.setitem(rigs.LIMBS, "pinky2", ("pinky", (0.03, 0, 0)))
    monkeypatch.setitem(rigs.RIGS, "mixamo", rigs.RIGS["mixamo"] + """;
        mixamorig:{Side}HandIndex1 mixamorig:{Side}HandIndex2=index2;
        mixamorig:{Side}Hand mixamorig:{Side}HandPinky1=pinky mixamorig:{Side}HandPinky2=pinky2""")


@pytest.mark.parametrize("habits, size", [
    ({}, 1), ({"rest": "a", "z_up": True, "unit": 0.0254}, 2),
    ({"rest": "folded", "calibration": 1, "unit": 1}, 0.5)], ids=str)
def test_it_follows_the_knuckles_whatever_the_axes_and_units(show, tmp_path, knuckles, habits,
                                                             size):
    export = Export(**habits)
    (tmp_path / "me.bvh").write_text(export.text())
    daemon = show(section("figure me", model=tmp_path / "me.bvh", scale=size * export.unit) + PROPS)
    for matrix, side, inwards in zip(held_out(daemon), ("left", "right"), (-1, 1)):
        index, little = (daemon.position(f"me/{side}{finger}Proximal")
                         - daemon.position(f"me/{side}_wrist") for finger in ("Index", "Little"))
        y, z = unit(index - little), unit(index + little)
        axes = np.transpose([np.cross(y, z), y, z])
        assert_near(matrix[:3, :3], axes, 1e-3)
        assert_near(matrix[:3, 3], axes @ [0.027 * inwards, 0, 0.075] * size, 1e-3)


def test_a_skeleton_that_its_file_scales_leaves_the_prop_in_metres(show, corpus):
    daemon = show(section("figure me", model=corpus / "gltf/VALID/Black_M_1_Casual.glb") + PROPS)
    for matrix in held_out(daemon):
        assert_near(matrix[:3, :3].T @ matrix[:3, :3], np.eye(3), 1e-3)
        assert matrix.diagonal().min() > 0.9 and 0.05 < matrix[2, 3] < 0.1


def test_a_grip_comes_with_its_first_child_and_goes_with_its_last(show):
    daemon = show("[figure me]\n[overlay label]\ntext = sword\nparent = me/right_grip")
    assert "only while" in daemon.refusal("get", node="me/right_grip")["message"]
    for name in "blade", "hilt":
        daemon.set(f"node {name}", parent="me/right_grip")
    daemon.ask("reload")
    daemon.ask("remove", section="node blade")
    assert daemon.ask("get", node="hilt")["parent"] == "me/right_grip"
    assert daemon.ask("get", node="me/right_grip")["parent"] == "me/right_glove"
    daemon.ask("remove", section="node hilt")
    assert "me/right_grip" not in daemon.positions()
    daemon.ask("reload")


def test_it_goes_with_its_figure_and_waits_while_that_has_no_hands(show):
    daemon = show("")
    daemon.set("figure me")
    daemon.set("node sword", parent="me/left_grip")
    post = (b"HIERARCHY\nROOT post { OFFSET 0 0 0 CHANNELS 1 Xrotation End Site { OFFSET 0 1 0 } }"
            b"\nMOTION\nFrames: 1\nFrame Time: 1\n0\n")
    daemon.ask("set", section="figure me", values={"model": "post.bvh"}, payload=post)
    assert daemon.ask("status")["orphans"] == ["node sword"]
    error = daemon.refusal("set", section="node axe", values={"parent": "me/left_grip"})
    assert "only a humanoid has grips" in error["message"]

    daemon.set("figure me", model=None)
    assert daemon.ask("get", node="sword")["parent"] == "me/left_grip"
    daemon.ask("remove", section="figure me")
    assert list(daemon.positions()) == ["camera"]
