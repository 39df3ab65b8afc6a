"""[part] sections, material variants, and models that are fitted to a size."""

import contextlib
import signal

import numpy as np
import pytest

from geometry import assert_near
from gltf_writer import Gltf, unlit
from harness import decode, render, run, wait_until
from pixel_scene import (BLUE, GREEN, ORTHO, RED, WHITE, assert_picture, card, painted, save_image,
                         section, to_linear)
from supervisor import Supervisor

GREY, YELLOW = (64, 64, 64), (255, 255, 0)
SIZE = "--set=display.size=96x64"
DARK = float(to_linear(64))


def tile(file, column, material):
    """A quad of 8 by 8 pixels, in a row along the top of the picture."""
    return file.quad(10 * column, -8, 8, 8, material=material)


def tiles(*colors):
    return painted(*((10 * column, 0, 8, 8, color) for column, color in enumerate(colors) if color))


def arm_file(path, hand="hand"):
    """Five tiles in one draw call. The base has two, and the rest hang from a group."""
    file = Gltf()
    steel = file.add("materials", name="steel", **unlit(DARK, DARK, DARK))
    paint = file.add("materials", name="paint", **unlit(0, 0, 1))
    base = file.node("base", mesh=file.mesh(tile(file, 0, steel), tile(file, 1, paint)))
    limb = file.node("limb", base)
    upper = file.node("upper", limb, mesh=file.mesh(tile(file, 2, paint)))
    palm = file.node(hand, upper, mesh=file.mesh(tile(file, 3, steel)))
    file.node("tool/tip", palm, mesh=file.mesh(tile(file, 4, steel)))
    return file.save(path)


PLAIN = tiles(GREY, BLUE, BLUE, GREY, GREY)


@pytest.fixture
def arm(tmp_path):
    return ORTHO + section("node arm", model=arm_file(tmp_path / "arm.glb"))


def drawn(daemon):
    daemon.picture()
    status = daemon.ask("status")
    return status["draw_calls"], status["triangles"]


@pytest.mark.parametrize("name, expected", [
    ("hand", tiles(GREY, BLUE, BLUE, RED, GREY)),
    ("base", tiles(RED, RED, BLUE, GREY, GREY)),
    ("limb", tiles(GREY, BLUE, RED, RED, RED)),
    ("tool/tip", tiles(GREY, BLUE, BLUE, GREY, RED)),
    ("steel", tiles(RED, BLUE, BLUE, RED, RED)),
    ("material:paint", tiles(GREY, RED, RED, GREY, GREY)),
])
def test_a_part_replaces_the_colour_of_what_its_name_covers(show, arm, name, expected):
    daemon = show(arm + section(f"part arm/{name}", color="#f00"))
    assert_picture(daemon.picture(), expected)
    assert drawn(daemon) == (2, 10)


def test_a_part_comes_and_goes_live_and_leaves_other_nodes_alone(show, arm):
    daemon = show(arm + card("later", 50, 0, 8, 8, color="#0f0"))
    daemon.set("part arm/upper", color="#f00")
    daemon.set("node later", color="#ff0")
    assert_picture(daemon.picture(), tiles(GREY, BLUE, RED, GREY, GREY, YELLOW))
    daemon.ask("remove", section="part arm/upper")
    daemon.set("node later", color="#fff")
    assert_picture(daemon.picture(), tiles(GREY, BLUE, BLUE, GREY, GREY, WHITE))
    assert drawn(daemon) == (2, 12)


def test_the_command_line_sets_a_part(tmp_path, arm):
    (tmp_path / "scene.ini").write_text(arm)
    assert_picture(render("--config", tmp_path / "scene.ini", SIZE,
                          "--set=part arm/paint.visible=false"),
                   tiles(GREY, None, None, GREY, GREY))


@pytest.mark.parametrize("order", [1, -1])
def test_the_narrower_part_wins_key_by_key_in_any_order(show, arm, order):
    parts = [section("part arm/steel", color="#f00", opacity=0.5),
             section("part arm/limb", color="#0f0", visible=False),
             section("part arm/hand", visible=True)]
    assert_picture(show(arm + "".join(parts[::order])).picture(),
                   tiles((128, 0, 0), BLUE, None, (0, 128, 0), None), 1)


def test_unset_keys_follow_the_figure_and_then_the_file(show, arm):
    daemon = show(arm + section("part arm/hand", color="#f00")
                  + section("part arm/base", opacity=1))
    daemon.set("node arm", color="#0ff", opacity=0.5)
    assert_picture(daemon.picture(),
                   tiles((0, 64, 64), BLUE, (0, 0, 128), (128, 0, 0), (0, 32, 32)), 1)
    daemon.set("node arm", visible=False)
    assert_picture(daemon.picture(), tiles())


def test_setting_a_key_to_its_default_redraws(show, arm):
    daemon = show(arm + "opacity = 0\n" + section("part arm/hand"))
    assert_picture(daemon.picture(), tiles())
    frames = daemon.ask("status")["frames"]
    daemon.set("part arm/hand", opacity=1)
    wait_until(lambda: daemon.ask("status")["frames"] > frames)
    assert_picture(daemon.picture(), tiles(None, None, None, GREY))


def test_a_texture_multiplies_the_parts_colour(show, arm, tmp_path):
    image = save_image(tmp_path / "halves.png", [[WHITE, GREEN]])
    daemon = show(arm + section("part arm/hand", color="#ff0", texture=image, filter="nearest"))
    expected = PLAIN.copy()
    expected[:8, 30:34], expected[:8, 34:38] = YELLOW, GREEN
    assert_picture(daemon.picture(), expected)


def test_a_part_sets_a_uniform_of_its_figures_shader(show, arm, tmp_path):
    (tmp_path / "flat.glsl").write_text(
        "uniform float u_red, u_green;\n"
        "void fragment(inout vec4 color, vec2 uv) { color = vec4(u_red, u_green, 0.0, 1.0); }\n")
    daemon = show(arm + section("node arm", shader=tmp_path / "flat.glsl", u_red=1)
                  + section("part arm/hand", u_green=1)
                  + section("part arm/base", shader="none"))
    assert_picture(daemon.picture(), tiles(GREY, BLUE, RED, YELLOW, RED))


def test_pick_names_the_material_and_passes_through_a_hidden_part(show, arm):
    daemon = show(arm + card("wall", 0, 0, 96, 64, z=-5))

    def picked(x):
        reply = daemon.ask("pick", pixel=[x, 4])
        return reply["node"], reply["material"]

    assert [picked(4), picked(14), picked(34)] == [
        ("arm/base", "steel"), ("arm/base", "paint"), ("arm/hand", "steel")]
    daemon.set("part arm/hand", visible=False)
    assert [picked(14), picked(34), picked(44)] == [
        ("arm/base", "paint"), ("wall", None), ("arm/tool/tip", "steel")]
    daemon.ask("remove", section="part arm/hand")


def test_a_hidden_part_casts_no_shadow(show, arm):
    scene = (arm.replace("shadows = off", "shadows = on") + "position = 0 0 20\n"
             + section("light sun", direction=(0, -1, -1)) + card("wall", 0, 0, 96, 64, lit=True))

    def shadows(text):
        return [bool(value < 10) for value in show(text).picture()[24, 4:50:10, 0]]

    assert shadows(scene) == [True] * 5
    scene += section("part arm/hand", visible=False) + section("part arm/base", cast_shadow=False)
    assert shadows(scene) == [False, False, True, False, True]


@pytest.mark.parametrize("name, columns", [("hand", [3]), ("steel", [0, 3, 4])])
def test_an_outline_goes_round_its_part_alone(show, arm, name, columns):
    daemon = show(arm + section(f"part arm/{name}", outline=1, outline_color="#ff0"))
    beside = daemon.picture()[4, 8:50:10]
    assert list(np.flatnonzero((beside == YELLOW).all(axis=1))) == columns


def color_after(config, seconds, *script):
    """Of the hand, at that time."""
    return render("--config", config, SIZE, f"--time={seconds}", script=script)[4, 34]


def setting(at, title, over, **values):
    return {"at": at, "cmd": "set", "section": title, "values": values, "over": over}


def test_a_new_part_eases_from_what_is_shown_and_back(tmp_path, arm):
    config = tmp_path / "scene.ini"
    config.write_text(arm)
    flash = setting(0, "part arm/hand", 2, color="#ff0000")
    back = setting(3, "part arm/hand", 2, color=None)
    halfway = (np.array(GREY) + RED) / 2
    assert_near(color_after(config, 1, flash), halfway, 1)
    assert_near(color_after(config, 4, flash, back), halfway, 1)
    assert_near(color_after(config, 6, flash, back), GREY, 0)


@pytest.mark.parametrize("part, given, halfway", [
    ("", {"emission": "#00f", "color": "#f00"}, {"emission": "#000080", "color": "#ff8080"}),
    (section("part plate/plate", fog=False), {"metalness": 0, "roughness": 0.8},
     {"metalness": 0.5, "roughness": 0.6})], ids=["whole", "with a part"])
def test_a_figure_eases_from_its_files_values_and_back(tmp_path, part, given, halfway):
    file = Gltf()
    steel = file.add("materials", pbrMetallicRoughness={
        "baseColorFactor": (0.3, 0.3, 0.3, 1), "metallicFactor": 1, "roughnessFactor": 0.4})
    file.node("plate", mesh=file.mesh(tile(file, 3, steel)))
    config = tmp_path / "scene.ini"
    config.write_text(ORTHO + section("node plate", model=file.save(tmp_path / "p.glb")) + part)

    expected = color_after(config, 0, setting(0, "node plate", 0, **halfway))
    there = setting(0, "node plate", 2, **given)
    back = setting(3, "node plate", 2, **dict.fromkeys(given))
    assert_near(color_after(config, 1, there), expected, 1)
    assert_near(color_after(config, 4, there, back), expected, 1)
    assert_near(color_after(config, 6, there, back), color_after(config, 0), 0)


def test_a_figure_and_its_part_ease_at_once(tmp_path, arm):
    config = tmp_path / "scene.ini"
    config.write_text(arm + section("part arm/hand", color="#000"))
    assert_near(color_after(config, 1, setting(0, "part arm/hand", 2, color="#fff"),
                            setting(0, "node arm", 2, opacity=0)), [64, 64, 64], 1)


@pytest.mark.parametrize("title, message", [
    ("part arm/hnad", "did you mean 'hand'?"),
    ("part arm/stele", "did you mean 'steel'?"),
    ("part arn/hand", "no figure 'arn'; did you mean 'arm'?"),
    ("part camera/hand", "'camera' has no model"),
    ("part arm", "[part FIGURE/NAME]"),
    ("part arm/", "[part FIGURE/NAME]"),
])
def test_a_wrong_name_is_refused_and_changes_nothing(show, arm, tmp_path, title, message):
    daemon = show(arm)
    assert message in daemon.refusal("set", section=title, values={"color": "#f00"})["message"]
    assert_picture(daemon.picture(), PLAIN)

    config = tmp_path / "bad.ini"
    config.write_text(arm + f"[{title}]\n")
    error = run("ringside", "check", "--config", config, status=1).stderr
    assert message in error and f"bad.ini:{arm.count(chr(10)) + 1}:" in error


def test_list_gives_names_that_tell_a_node_from_a_material(show, tmp_path):
    scene = ORTHO + section("node arm", model=arm_file(tmp_path / "twin.glb", hand="paint"))
    daemon = show(scene + section("part arm/paint", color="#f00")
                  + section("part arm/material:paint", color="#0f0"))
    assert daemon.ask("list", figure="arm")["parts"] == [
        "base", "upper", "paint", "tool/tip", "steel", "material:paint"]
    assert "parts: base, upper, paint, tool/tip," in daemon.ctl("list", "arm").stdout
    assert_picture(daemon.picture(), tiles(GREY, GREEN, GREEN, RED, GREY))


def test_parts_wait_through_a_change_of_model_and_go_with_their_figure(start, arm, tmp_path):
    arm_file(tmp_path / "claw.glb", hand="claw")
    daemon = start(arm + section("part arm/hand", color="#f00"))
    daemon.set("part arm/upper", color="#0f0")

    daemon.set("node arm", model="claw.glb")
    assert_picture(daemon.picture(), tiles(GREY, BLUE, GREEN, GREY, GREY))
    assert daemon.ask("status")["orphans"] == ["part arm/hand"]
    daemon.ask("reload")
    assert_picture(daemon.picture(), tiles(GREY, BLUE, GREEN, RED, GREY))

    daemon.rewrite(ORTHO)
    assert daemon.ask("status")["orphans"] == ["part arm/upper"]
    daemon.set("node arm", model="arm.glb")
    assert_picture(daemon.picture(), tiles(GREY, BLUE, GREEN, GREY, GREY))
    assert daemon.ask("status")["orphans"] == []

    daemon.ask("remove", section="node arm")
    daemon.set("node arm", model="arm.glb")
    assert_picture(daemon.picture(), PLAIN)


def test_parts_come_back_after_a_crash_and_in_a_recording(arm, tmp_path):
    config = tmp_path / "scene.ini"
    config.write_text(arm + section("part arm/base", visible=False))
    image = save_image(tmp_path / "green.png", [[GREEN]]).read_bytes()
    expected = tiles(GREY, BLUE, RED, GREEN, GREY)
    with contextlib.closing(Supervisor(config)) as service:
        service.start()
        service.client.ask("remove", section="part arm/base")
        service.client.ask("set", section="part arm/hand", payload=image,
                           values={"color": "#fff", "texture": "sent.png"})
        service.client.set("part arm/upper", color="#f00")
        wait_until(lambda: any(b"arm/upper" in state and state.endswith(b"\n")
                               for state in service.saved()))
        client = service.restart(signal.SIGKILL)
        assert_picture(client.picture(size="96x64"), expected)
        recording = client.ask("dump")["payload"]
    assert_picture(decode(run("ringside", "render", "--config", config, SIZE, "--script",
                              "-", "-o", "-", stdin=recording).stdout), expected)


def test_a_bone_covers_the_triangles_that_it_moves_most_and_they_still_deform(show, tmp_path):
    """A strip of four squares. The tip's weight rises from left to right, and a morph lowers it."""
    file = Gltf()
    root = file.node("root")
    tip = file.node("tip", root)
    shares = np.repeat([0, 0, 0.4, 1, 1], 2)
    strip = file.primitive(
        [(8 * column, y, 0) for column in range(5) for y in (0, -8)],
        [np.add([0, 1, 3, 0, 3, 2], 2 * column) for column in range(4)],
        JOINTS_0=[(0, 1, 0, 0)] * 10, WEIGHTS_0=[(1 - share, share, 0, 0) for share in shares],
        targets=[{"POSITION": [(0, -10, 0)] * 10}], material=file.add("materials", **unlit()))
    file.node("skin", mesh=file.mesh(strip), skin=file.skin([root, tip], [np.eye(4)] * 2))
    daemon = show(ORTHO + section("node strip", model=file.save(tmp_path / "strip.glb"))
                  + section("part strip/skin", color="#00f")
                  + section("part strip/tip", color="#f00"))
    assert_picture(daemon.picture(), painted((0, 0, 16, 8, BLUE), (16, 0, 16, 8, RED)))
    daemon.ask("pose", figure="strip", joints={"tip": {"position": [10, 0, 0]}}, morphs={"0": 1})
    assert_picture(daemon.picture(), painted((0, 10, 20, 8, BLUE), (20, 10, 22, 8, RED)))


def test_a_joint_of_the_boxer_is_a_part(show):
    daemon = show(section("figure red", lit=False) + section("render", antialias="off"))
    before = daemon.picture(size="384x256")
    daemon.set("part red/left_elbow", color="#00ff00")
    after = daemon.picture(size="384x256")
    changed = (before != after).any(axis=2)
    assert changed.sum() > 50 and (after[changed] == GREEN).all()

    elbow, wrist = (daemon.ask("get", node=f"red/left_{name}")["pixel"][0]
                    for name in ("elbow", "wrist"))
    assert elbow < np.argwhere(changed)[:, 1].mean() / 4 < wrist


def test_a_robots_link_draws_itself_and_its_joint_covers_all_beyond(show, tmp_path):
    def link(name, column):
        return (f'<link name="{name}"><visual><origin xyz="{10 * column + 4} -4 0"/>'
                '<geometry><box size="8 8 1"/></geometry>'
                '<material name="dark"><color rgba="0 0 1 1"/></material></visual></link>')

    def joint(name, parent, child):
        return (f'<joint name="{name}" type="fixed"><parent link="{parent}"/>'
                f'<child link="{child}"/></joint>')

    (tmp_path / "arm.urdf").write_text(
        f'<robot name="arm">{link("a", 0)}{link("b", 1)}{link("c", 2)}'
        f'{joint("ab", "a", "b")}{joint("bc", "b", "c")}</robot>')
    scene = ORTHO + section("figure arm", model=tmp_path / "arm.urdf", scale=1, up="y", lit=False)
    for name, expected in (("b", (BLUE, RED, BLUE)), ("ab", (BLUE, RED, RED)), ("dark", [RED] * 3)):
        assert_picture(show(scene + section(f"part arm/{name}", color="#f00")).picture(),
                       tiles(*expected))


def sheet(file, left, material, cells=16):
    """A finely divided square of 32 pixels, which has LOD levels."""
    side = cells + 1
    points = [(left + 32 * x / cells, -32 * y / cells, 0) for y in range(side) for x in range(side)]
    squares = [np.add([0, side, side + 1, 0, side + 1, 1], y * side + x)
               for y in range(cells) for x in range(cells)]
    return file.primitive(np.array(points) / 1000, squares, NORMAL=[(0, 0, 1)] * side ** 2,
                          material=material)


def test_parts_keep_lod_levels_and_their_border_between_equal_materials(show, tmp_path):
    file = Gltf()
    file.node(mesh=file.mesh(*(sheet(file, left, file.add("materials", name=name, **unlit()))
                               for left, name in ((0, "left"), (32, "right")))))
    scene = (ORTHO + section("camera", width=0.096, position=(0.048, -0.032, 1))
             + section("render", lod="on")
             + section("node sheets", model=file.save(tmp_path / "a.glb")))
    _, triangles = drawn(show(scene))
    assert triangles < 1024

    daemon = show(scene + section("part sheets/right", color="#f00"))
    assert_picture(daemon.picture(), painted((0, 0, 32, 32, WHITE), (32, 0, 32, 32, RED)))
    assert drawn(daemon) == (2, triangles)


def test_figures_with_the_same_parts_share_their_meshes(start, tmp_path):
    file = Gltf()
    material = file.add("materials", **unlit())
    for name, left in ("a", 0), ("b", 40):
        file.node(name, mesh=file.mesh(sheet(file, left, material, cells=100)))
    file.save(tmp_path / "sheets.glb")
    daemon = start("".join(section(f"node n{i}", model="sheets.glb") for i in range(3)))

    def memory():
        daemon.picture()
        return daemon.ask("status")["memory"]["used"]

    whole = memory()
    daemon.set("part n0/a", color="#f00")
    split = memory()
    assert whole < split < 1.7 * whole
    daemon.set("part n1/a", color="#0f0")
    daemon.set("part n2/a", visible=False)
    assert memory() == split
    for i in range(3):
        daemon.ask("remove", section=f"part n{i}/a")
    assert memory() == whole


def variants_file(path, variant=1):
    """The first two tiles share a material, but only the first has variants."""
    def varied(primitive, *mappings):
        return {**primitive, "extensions": {"KHR_materials_variants": {"mappings": [
            {"material": material, "variants": variants} for material, variants in mappings]}}}

    file = Gltf(extensions={"KHR_materials_variants": {"variants": [
        {"name": "Sun yellow"}, {"name": "glass"}, {"name": "unused"}]}})
    blue = file.add("materials", name="blue", **unlit(0, 0, 1))
    yellow = file.add("materials", name="yellow", **unlit(1, 1, 0))
    glass = file.add("materials", name="glass", **unlit(1, 1, 1, 0.5, alphaMode="BLEND"))
    green = file.add("materials", **unlit(texture={"index": file.texture([[GREEN]])}))
    half = file.quad(20, -8, 8, 8, material=blue, COLOR_0=[(DARK, 1, 1)] * 4)
    file.node("chair", mesh=file.mesh(
        varied(tile(file, 0, blue), (yellow, [0]), (glass, [variant])), tile(file, 1, blue),
        varied(half, (yellow, [1]), (green, [0]))))
    return file.save(path)


def test_a_variant_replaces_the_materials_of_its_primitives(show, tmp_path):
    daemon = show(ORTHO + section("node chair", model=variants_file(tmp_path / "chair.glb"),
                                  variant="Sun yellow"))
    assert_picture(daemon.picture(), tiles(YELLOW, BLUE, GREEN))
    assert daemon.ask("pick", pixel=[4, 4])["material"] == "yellow"
    daemon.set("node chair", variant="glass")
    assert_picture(daemon.picture(), tiles((128, 128, 128), BLUE, (64, 255, 0)), 1)
    for name in "unused", None:
        daemon.set("node chair", variant=name)
        assert_picture(daemon.picture(), tiles(BLUE, BLUE, BLUE))


def test_tints_and_parts_apply_to_the_variant_that_is_shown(show, tmp_path):
    daemon = show(ORTHO + section("node chair", model=variants_file(tmp_path / "chair.glb"),
                                  variant="Sun yellow", color="#808080")
                  + section("part chair/blue", color="#f00"))
    assert_picture(daemon.picture(), tiles((128, 128, 0), RED, (0, 128, 0)), 1)
    daemon.set("node chair", variant="none")
    assert_picture(daemon.picture(), tiles(RED, RED, RED))


def test_a_variant_is_lit_like_a_file_that_has_only_its_material(show, tmp_path):
    def picture(variant, chosen):
        file = Gltf(extensions={"KHR_materials_variants": {"variants": [{"name": "gold"}]}})
        for color, metal, rough in ([0.2, 0.2, 0.8, 1], 0, 1), ([1, 0.7, 0.2, 1], 1, 0.4):
            file.add("materials", pbrMetallicRoughness={
                "baseColorFactor": color, "metallicFactor": metal, "roughnessFactor": rough})
        mappings = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
        file.node(mesh=file.mesh(file.quad(
            0, -64, 96, 64, material=chosen, extensions=mappings if variant else {},
            NORMAL=[(-0.6, -0.6, 0.5), (0.6, -0.6, 0.5), (0.6, 0.6, 0.5), (-0.6, 0.6, 0.5)])))
        path = file.save(tmp_path / f"{variant}{chosen}.glb")
        return show(ORTHO + section("node a", model=path, variant=variant or "none")).picture()

    assert_picture(picture("gold", 0), picture(None, 1), 1)
    assert_picture(picture("none", 0), picture(None, 0), 1)


def test_a_wrong_variant_lists_the_names_but_does_not_block_another_model(start, tmp_path):
    variants_file(tmp_path / "chair.glb")
    arm_file(tmp_path / "arm.glb")
    daemon = start(ORTHO + section("node chair", model="chair.glb", variant="glass"))
    assert daemon.ask("list", figure="chair")["variants"] == ["Sun yellow", "glass", "unused"]
    error = daemon.refusal("set", section="node chair", values={"variant": "red"})
    assert "no variant 'red'; the model has 'Sun yellow', 'glass', 'unused'" in error["message"]
    daemon.set("node chair", model="arm.glb")
    assert_picture(daemon.picture(), PLAIN)


def test_inspect_lists_the_parts_and_the_variants(tmp_path):
    report = run("ringside", "inspect", variants_file(tmp_path / "chair.glb")).stdout
    assert "\nparts: 4\n  chair\n  blue\n  yellow\n  glass\n" in report
    assert "\nvariants: 3\n  Sun yellow\n  glass\n  unused\n" in report


def test_a_file_that_names_a_missing_variant_is_refused(tmp_path):
    error = run("ringside", "inspect", variants_file(tmp_path / "bad.glb", variant=3), status=1)
    assert "mappings[1].variants: there is no variant 3 among 3" in error.stderr


def crate_file(path):
    """A slanted triangle in millimetres, far from its origin: 400 wide, 200 high and 100 deep."""
    file = Gltf()
    turn = np.sqrt(0.5)
    corners = np.array([(1000, 500, 0), (1400, 500, 100), (1200, 700, 50)])
    unturned = corners @ np.array([(turn, -turn, 0), (turn, turn, 0), (0, 0, 1)])
    file.node("crate", mesh=file.mesh(file.primitive(unturned)),
              rotation=[0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8)])
    return file.save(path)


@pytest.mark.parametrize("kind, keys, size", [
    ("node", {"fit": 2}, (2, 1, 0.5)),
    ("node", {"fit": (9, 0.5, 9)}, (1, 0.5, 0.25)),
    ("node", {"fit": 2, "up": "z"}, (2, 0.5, 1)),
    ("node", {"fit": 2, "scale": 3}, (6, 3, 1.5)),
    ("figure", {"fit": (9, 9, 1), "scale": 5}, (4, 2, 1)),
])
def test_a_fitted_model_stands_centred_on_its_node(show, tmp_path, kind, keys, size):
    daemon = show(section(f"{kind} crate", model=crate_file(tmp_path / "crate.glb"),
                          position=(10, 20, 30), **keys))
    width, height, depth = size
    assert_near(daemon.bounds("crate") - (10, 20, 30),
                [(-width / 2, 0, -depth / 2), (width / 2, height, depth / 2)], 1e-4)


def test_picking_and_contacts_meet_a_fitted_model_and_children_keep_their_size(start, tmp_path):
    daemon = start(ORTHO + section("node crate", model=crate_file(tmp_path / "crate.glb"), fit=40,
                                   position=(48, -40, 0))
                   + section("node ball", parent="crate", shape="box", size=2, position=(0, 30, 0))
                   + section("contact touch", nodes="ball", against="crate"))
    assert_near(daemon.bounds("ball"), [(47, -11, -1), (49, -9, 1)])
    assert [daemon.ask("pick", pixel=[48, y])["node"] for y in (18, 22, 38, 42)] == [
        None, "crate/crate", "crate/crate", None]
    with daemon.connect() as listener:
        listener.ask("subscribe", events=["contact"])
        daemon.set("node crate", fit=60)
        assert_near(listener.receive()["position"], (48, -10, 0), 1.5)


def test_the_camera_frames_a_model_anew_when_it_is_fitted(show, tmp_path):
    daemon = show(section("node crate", model=crate_file(tmp_path / "crate.glb"), fit=100))
    before = daemon.picture()
    daemon.set("node crate", fit=1)
    assert (np.abs(daemon.picture() - before) > 8).any(axis=2).mean() < 0.01


@pytest.mark.parametrize("values, message", [({"shape": "box", "fit": 1}, "a shape has a size"),
                                             ({"shape": "box", "variant": "a"}, "only a model"),
                                             ({"fit": [1, 0, 1]}, "each side must be")])
def test_a_fit_or_variant_that_cannot_work_is_refused(show, values, message):
    assert message in show("").refusal("set", section="node a", values=values)["message"]


def test_a_floor_that_only_catches_shadows_is_neither_framed_nor_picked(show):
    ball = section("node ball", shape="sphere")
    alone = show(ball).position("camera")
    daemon = show(ball + section("node screen", shape="quad", size=50, position=(0, 0, 0.6),
                                 shadow_only=True))
    assert_near(daemon.position("camera"), alone)
    assert daemon.ask("pick", pixel=[48, 32])["node"] == "ball"


def test_a_part_that_the_config_hides_is_not_framed(show, tmp_path):
    scene = section("node arm", model=arm_file(tmp_path / "arm.glb"))
    assert show(scene).position("camera")[0] == pytest.approx(24)
    assert show(scene + section("part arm/limb", visible=False)).position("camera")[0] == 9
