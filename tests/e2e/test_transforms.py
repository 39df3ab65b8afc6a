"""Plain nodes: transforms as written in poses and config files, and what `get` says of them."""

import numpy as np
import pytest

from geometry import (apply, assert_near, chain_product, euler, in_memory_order, move, product,
                      project, stretch, turn)

PAIR = """
[node child]
parent = base
position = 0 1 0
[node base]
position = 1 2 3
deg = 0 90 0
"""
BASE = move(1, 2, 3) @ turn("y", 90)
SHEARED = np.array([[1, 0.5, 0, 4], [0, 2, 0.25, 5], [0.3, 0, -1, 6], [0, 0, 0, 1]])
SIN_15, COS_15 = np.sin(np.radians(15)), np.cos(np.radians(15))

TRANSFORMS = [
    ({"position": [0.440625, -0.758333, 0]}, move(0.440625, -0.758333, 0)),
    ({"deg": [0, 30, 0]}, turn("y", 30)),
    ({"deg": [36030, 0, 0]}, turn("x", 30)),
    ({"deg": [10, 20, 30]}, turn("z", 30) @ turn("y", 20) @ turn("x", 10)),
    *(({"deg": [10, 20, 30], "order": order}, euler([10, 20, 30], order))
      for order in ("xzy", "yxz", "yzx", "zxy", "zyx")),
    ({"rad": [0, 0, np.pi / 6]}, turn("z", 30)),
    ({"xyzw": [SIN_15, 0, 0, COS_15]}, turn("x", 30)),
    ({"xyzw": [0, 3, 0, 3]}, turn("y", 90)),
    ({"wxyz": [COS_15, 0, SIN_15, 0]}, turn("y", 30)),
    ({"scale": 2}, stretch(2, 2, 2)),
    ({"scale": [1, -2, 3], "deg": [0, 0, 40], "position": [4, 5, 6]},
     move(4, 5, 6) @ turn("z", 40) @ stretch(1, -2, 3)),
    ({"matrix": in_memory_order(SHEARED)}, SHEARED),
]


@pytest.mark.parametrize("transform, expected", TRANSFORMS)
def test_a_transform_means_the_same_in_a_file_a_pose_and_a_set(show, transform, expected):
    keys = "".join(f"{key} = {' '.join(map(str, np.ravel(value)))}\n"
                   for key, value in transform.items())
    daemon = show(f"[node posed]\n[node written]\n{keys}")
    daemon.pose({"posed": transform})
    daemon.set("node made", **transform)
    for node in "written", "posed", "made":
        assert_near(daemon.matrix(node, "local"), expected)


def test_what_a_pose_leaves_out_stays(show):
    daemon = show(PAIR)
    daemon.pose({"base": {"scale": 2}})
    daemon.pose({"base": {"deg": [30, 0, 0]}})
    assert_near(daemon.matrix("base"), move(1, 2, 3) @ turn("x", 30) @ stretch(2, 2, 2))


def test_reset_starts_from_the_configured_transform(show):
    daemon = show(PAIR)
    daemon.pose({"base": {"position": [0, 0, 0], "deg": [5, 5, 5]}})
    daemon.pose({"base": {"scale": 2}}, reset=True)
    assert_near(daemon.matrix("base"), BASE @ stretch(2, 2, 2))


def test_a_parent_may_come_later_in_the_file(show):
    daemon = show(PAIR)
    assert_near(daemon.matrix("child", "local"), move(0, 1, 0))
    assert_near(daemon.matrix("child"), BASE @ move(0, 1, 0))
    assert_near(daemon.position("child"), [1, 3, 3])


def test_rest_space_turns_a_node_from_its_configured_rotation(show):
    daemon = show(PAIR)
    daemon.pose({"base": {"deg": [30, 0, 0]}}, space="rest")
    assert_near(daemon.matrix("base"), move(1, 2, 3) @ turn("x", 30) @ turn("y", 90))


def test_world_space_resolves_parents_first(show):
    daemon = show(PAIR)
    daemon.pose({"child": {"position": [7, 8, 9], "deg": [0, 0, 20]},
                 "base": {"position": [-1, 0, 0], "deg": [45, 0, 0]}}, space="world")
    assert_near(daemon.matrix("base"), move(-1, 0, 0) @ turn("x", 45))
    assert_near(daemon.matrix("child"), move(7, 8, 9) @ turn("z", 20))


def test_a_chain_of_seven_plain_nodes_multiplies_to_the_gloves_world(show):
    names = ["glove", "elbow", "shoulder", "hip", "knee", "heel", "ring"]
    numbers = np.random.default_rng(1).uniform(-1, 1, (7, 2, 3)) * [[1], [180]]
    daemon = show("include = chain")
    daemon.pose({name: {"position": list(offset), "deg": list(angles)}
                 for name, (offset, angles) in zip(names, numbers)})

    expected = product(move(*offset) @ euler(angles) for offset, angles in numbers)
    chain = daemon.ask("get", node="glove")["chain"]
    assert [link["name"] for link in chain] == names
    assert_near(chain_product(chain), expected)
    assert_near(daemon.matrix("glove"), expected)


def test_the_camera_is_a_node_and_pixel_projects_through_it(show):
    daemon = show(PAIR + "[camera]\nparent = base\nposition = 0.5 0 5\nhfov = 70")
    daemon.pose({"camera": {"deg": [10, 5, 20]}})
    camera = BASE @ move(0.5, 0, 5) @ euler([10, 5, 20])
    assert_near(daemon.ask("get", node="child")["pixel"],
                project(apply(np.linalg.inv(camera), [1, 3, 3]), 70, 96, 64), 1e-3)


def test_a_node_behind_the_camera_has_no_pixel(show):
    daemon = show(PAIR + "[camera]\nposition = 0 0 0")
    assert daemon.ask("get", node="base")["pixel"] is None


def test_look_at_points_minus_z_at_the_target_and_stays_level(show):
    camera = show("[camera]\nlook_at = 1 0 0\nposition = 3 3 6").matrix("camera")
    assert_near(camera[:3, 2], np.array([2, 3, 6]) / 7)
    assert_near(camera[1, 0], 0)


def test_list_gives_names_parents_and_world_positions(show):
    nodes = {node["name"]: node for node in show(PAIR).ask("list")["nodes"]}
    assert {name: node["parent"] for name, node in nodes.items()} == {
        "camera": None, "base": None, "child": "base"}
    assert_near(nodes["child"]["position"], [1, 3, 3])


def test_set_reparents_and_remove_takes_descendants_along(show):
    daemon = show(PAIR + "[node other]\n[node kept]")
    daemon.set("node other", parent="child")
    assert_near(daemon.position("other"), [1, 3, 3])
    daemon.ask("remove", section="node base")
    assert set(daemon.positions()) == {"camera", "kept"}
