"""Detail levels: far fewer triangles, and all but the same picture."""

import itertools
import runpy

import numpy as np
import pytest

from pixel_scene import section
from gltf_writer import Gltf, unlit
from harness import ROOT
from model_writers import binary_stl

SCENE = """
[render]
background = #003366
antialias = off
shadows = off
[fog]
mode = linear
start = 5
end = 150
[light sun]
direction = -0.4 -0.6 -0.7
"""
AROUND = 10


def lathe(radii, heights):
    """The positions, normals and triangles of a shape turned about Y."""
    turn = np.linspace(0, 2 * np.pi, AROUND, endpoint=False)
    outwards = np.stack([np.sin(turn), 0 * turn, np.cos(turn)], -1)

    def swept(out, up):
        return (out[:, None, None] * outwards + up[:, None, None] * (0, 1, 0)).reshape(-1, 3)

    normals = swept(np.gradient(heights), -np.gradient(radii))
    own = np.arange(len(radii) * AROUND).reshape(-1, AROUND)
    next_to = np.roll(own, -1, axis=1)
    triangles = np.stack([own[:-1], next_to[:-1], next_to[1:], own[:-1], next_to[1:], own[1:]], -1)
    return swept(radii, heights), normals / np.linalg.norm(normals, axis=1)[:, None], triangles


@pytest.fixture
def doll(tmp_path, monkeypatch):
    """The benchmark's figure of twenty rigid parts, for which the limits are set."""
    monkeypatch.syspath_prepend(ROOT / "bench")
    (tmp_path / "doll.glb").write_bytes(runpy.run_path(ROOT / "bench/models.py")["rigid_glb"]())
    return tmp_path / "doll.glb"


def strays(picture, other):
    """The pixels that differ by over 16 from the other picture's pixel and all its neighbours."""
    height, width, _ = picture.shape
    padded = np.pad(other, ((1, 1), (1, 1), (0, 0)), "edge").astype(np.int16)
    return np.all([abs(padded[y:y + height, x:x + width] - picture.astype(np.int16)).max(2) > 16
                   for y in range(3) for x in range(3)], axis=0)


def both_ways(daemon):
    """The picture and its triangles with `lod = auto`, then with `lod = off`."""
    for lod in "auto", "off":
        daemon.set("render", lod=lod)
        yield daemon.picture()
        yield daemon.ask("status")["triangles"]


def assert_within_limits(coarse, full):
    areas = [(picture != (0, 51, 102)).any(axis=2).sum() for picture in (coarse, full)]
    assert (strays(coarse, full) | strays(full, coarse)).mean() <= 0.0125
    assert areas[0] == pytest.approx(areas[1], rel=0.05) and areas[1] > 1000


@pytest.mark.parametrize("across", [10, 32])
def test_a_crowd_keeps_its_picture_with_a_third_of_the_triangles(start, doll, across):
    width = 1.5 * across
    crowd = "".join(section(f"node n{x}_{z}", model=doll, position=(1.5 * x, 0, -1.5 * z))
                    for z in range(across) for x in range(across))
    camera = section("camera", position=(width / 2, 1 + 0.45 * width, 1.5 + width), hfov=53,
                     look_at=(width / 2, 0.9, -0.4 * width), far=200)
    coarse, few, full, many = both_ways(start(SCENE + camera + crowd, size="1280x720"))

    assert few < many / 3
    assert_within_limits(coarse, full)


def test_a_crowd_of_boxers_has_levels_too(start):
    crowd = "".join(section(f"figure f{i}", position=(i % 10 * 2, 0, i // 10 * -2), idle="none")
                    for i in range(100))
    camera = section("camera", position=(9, 10, 22), look_at=(9, 1, -8), hfov=53)
    coarse, few, full, many = both_ways(start(SCENE + camera + crowd, size="1280x720"))

    assert few < many / 4
    assert_within_limits(coarse, full)


def test_a_crowd_does_not_coarsen_a_figure_that_is_large_in_the_picture(start):
    crowd = "".join(section(f"figure f{i}", parent="crowd", idle="none") for i in range(96))
    daemon = start(SCENE + section("camera", position=(0, 1, 3.5), hfov=20)
                   + section("figure star", idle="none")
                   + section("node crowd", position=(0, 0, 90)) + crowd, size="160x260")
    among_others = daemon.picture()
    daemon.set("node crowd", visible=False)

    assert (daemon.picture() == among_others).all()


def test_a_model_close_by_or_much_enlarged_is_drawn_in_full(start, doll):
    model = section("node n", model=doll)
    daemon = start(SCENE + model + section("camera", position=(0, 1, 2)), size="640x480")
    _, near, _, full = both_ways(daemon)
    daemon.set("camera", position=[0, 1, 70])
    _, far, *_ = both_ways(daemon)
    daemon.pose({"n/head": {"scale": 30}})
    _, enlarged, *_ = both_ways(daemon)

    assert far < near == enlarged == full


@pytest.mark.parametrize("strict", [False, True])
def test_a_straight_limb_keeps_its_elbow(start, tmp_path, strict):
    heights = np.linspace(-1, 1, 81)
    positions, normals, triangles = lathe(np.full(81, 0.1), heights)
    upper = np.clip(0.5 + 5 * positions[:, 1], 0, 1)
    file = Gltf()
    skin = file.skin([file.node("arm"), file.node("elbow")], [np.eye(4)] * 2)
    file.node(skin=skin, mesh=file.mesh(file.primitive(
        positions, triangles, NORMAL=normals, JOINTS_0=[(0, 1, 0, 0)] * len(upper),
        WEIGHTS_0=np.stack([1 - upper, upper, 0 * upper, 0 * upper], -1))))
    daemon = start(SCENE + section("camera", position=(0, 0, 2.5), hfov=53)
                   + section("node n", model=file.save(tmp_path / "limb.glb")),
                   size="160x160", strict=strict)
    daemon.pose({"n/elbow": {"deg": [0, 0, 90]}})
    coarse, few, full, many = both_ways(daemon)

    assert few < many / 3
    assert_within_limits(coarse, full)


def test_a_robots_dome_meets_its_cylinder_in_a_clean_seam(start, tmp_path):
    (tmp_path / "can.urdf").write_text("""<robot name="can"><link name="body">
        <visual><geometry><cylinder radius="0.2" length="0.6"/></geometry>
                <material name="blue"><color rgba="0 0 1 1"/></material></visual>
        <visual><geometry><sphere radius="0.2"/></geometry><origin xyz="0 0 0.3"/></visual>
        </link></robot>""")
    automatic, _, full, _ = both_ways(start(
        SCENE + section("node n", model="can.urdf") + section("camera", position=(0, 0.3, 2)),
        size="200x200"))
    assert (automatic == full).all() and (full != full[0, 0]).any(axis=2).sum() > 1000


def rounded_box(half, radius, steps=6):
    """The triangles of a box with filleted edges, as a CAD program exports it."""
    slant = np.tan(np.linspace(0, np.pi / 4, steps))
    signs = np.repeat([-1, 1], steps)
    tilts = np.concatenate([-slant[::-1], slant])
    for axis, side in itertools.product(range(3), (-1, 1)):
        def corner(i, j):
            normal = np.roll([side, tilts[i], tilts[j]], axis)
            return (np.roll([side, signs[i], signs[j]], axis) * (np.array(half) - radius)
                    + radius * normal / np.linalg.norm(normal))

        for i, j in itertools.product(range(2 * steps - 1), repeat=2):
            quad = [corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)][::side]
            yield from (quad[:3], [quad[0], *quad[2:]])


@pytest.mark.parametrize("distance", [3, 6])
def test_a_flat_face_between_fillets_stays_flat(start, tmp_path, distance):
    block = np.round(list(rounded_box((0.5, 0.3, 0.1), 0.01)), 6) + 0.0
    (tmp_path / "block.stl").write_bytes(binary_stl(block))
    daemon = start(SCENE + section("fog", mode="off") + section("node n", model="block.stl", up="y")
                   + section("camera", position=(0, 0, distance), hfov=53), size="320x240")
    coarse, few, full, many = both_ways(daemon)

    half_width, half_height = (int(320 * half / distance) - 1 for half in (0.48, 0.28))
    face = np.s_[120 - half_height:120 + half_height, 160 - half_width:160 + half_width]
    assert few < many / 2
    assert np.abs(coarse[face] - full[face]).max() <= 1


def lumpy_ball(rows=60, columns=120):
    """The positions, normals and triangles of a closed ball with hills and hollows."""
    up, turn = np.meshgrid(np.linspace(0, np.pi, rows + 1),
                           np.linspace(0, 2 * np.pi, columns, endpoint=False), indexing="ij")
    ways = np.stack([np.sin(up) * np.sin(turn), -np.cos(up), np.sin(up) * np.cos(turn)], -1)
    ways = ways.round(6).reshape(-1, 3) + 0.0
    positions = ways * (0.5 + 0.06 * np.sin(6 * ways).prod(axis=1, keepdims=True))
    own = np.arange(len(ways)).reshape(-1, columns)
    next_to = np.roll(own, -1, axis=1)
    triangles = np.stack([own[:-1], next_to[:-1], next_to[1:], own[:-1], next_to[1:], own[1:]], -1)
    triangles = triangles.reshape(-1, 3)
    a, b, c = positions[triangles.T]
    normals = 1e-9 * ways
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return positions, normals / np.linalg.norm(normals, axis=1)[:, None], triangles


@pytest.fixture
def ball(tmp_path):
    """A scene of a lumpy ball. Its top follows the bone `lid`, and the morph `horn` raises one."""
    positions, normals, triangles = lumpy_ball()
    top = np.clip(0.5 + 4 * positions[:, 1], 0, 1)
    horn = np.maximum(0.2 - np.linalg.norm(positions - (0.5, 0, 0), axis=1), 0) ** 2
    file = Gltf()
    skin = file.skin([file.node("base"), file.node("lid")], [np.eye(4)] * 2)
    file.node(skin=skin, mesh=file.mesh(file.primitive(
        positions, triangles, [{"POSITION": horn[:, None] * (5, 0, 0)}], NORMAL=normals,
        JOINTS_0=[(0, 1, 0, 0)] * len(top),
        WEIGHTS_0=np.stack([1 - top, top, 0 * top, 0 * top], -1),
        material=file.add("materials", pbrMetallicRoughness={"metallicFactor": 0})),
        extras={"targetNames": ["horn"]}))
    return (SCENE + section("camera", position=(0, 0, 3), look_at=(0, 0, 0), hfov=40)
            + section("node n", model=file.save(tmp_path / "ball.glb")))


def share_that_differs(picture, other):
    """As a share of the pixels that the model covers."""
    covered = (other != (0, 51, 102)).any(axis=2).sum()
    assert covered > 500
    return (strays(picture, other) | strays(other, picture)).sum() / covered


@pytest.mark.parametrize("strict", [False, True])
def test_a_level_takes_its_meshs_morphs(start, ball, strict):
    daemon = start(ball, size="200x200", strict=strict)
    at_rest = daemon.picture()
    counts = []
    for weight in 0, 1, 3:
        daemon.ask("pose", figure="n", morphs={"horn": weight})
        coarse, few, full, many = both_ways(daemon)
        assert share_that_differs(coarse, full) < 0.005
        assert (share_that_differs(coarse, at_rest) > 0.005) == (weight > 0)
        counts.append(few)

    assert max(counts[:2]) < many / 2 and counts[2] > counts[1]


def test_a_part_on_a_bone_keeps_its_levels_with_no_gap(start, ball):
    daemon = start(ball + section("part n/lid", color="#f00"), size="200x200")
    daemon.pose({"n/lid": {"deg": [20, 0, 0]}})
    for distance in 2, 3, 5:
        daemon.set("camera", position=[0, distance / 2, distance])
        coarse, few, full, many = both_ways(daemon)

        assert few < many / 2 and share_that_differs(coarse, full) < 0.005
        assert (coarse[..., 0] > 2 * coarse[..., 1]).sum() > 500


def test_no_level_pops(start, ball):
    daemon = start(ball + section("camera", hfov=15), size="320x320")

    def view(distance):
        daemon.set("camera", position=[0, 0, distance])
        return daemon.picture(), daemon.ask("status")["triangles"]

    switches, near = 0, 0.7
    while (fine := view(near)[1]) != view(far := 30)[1]:
        while far / near > 1.002:
            middle = (near * far) ** 0.5
            near, far = (middle, far) if view(middle)[1] == fine else (near, middle)
        assert share_that_differs(view(near)[0], view(far)[0]) < 0.005
        switches, near = switches + 1, far
    assert switches >= 2


@pytest.mark.parametrize("layers", ["nodes", "one mesh", "mirrored", "inside out"])
def test_a_ball_does_not_show_through_its_label(start, tmp_path, layers):
    positions, normals, triangles = lumpy_ball()
    label = triangles[positions[triangles, 2].min(axis=1) > 0.2]
    raised = positions + 0.0003 * normals
    file = Gltf()
    white = file.add("materials", **unlit())
    # A cutout keeps the label out of the ball's batch, so each has levels of its own.
    red = file.add("materials", **unlit(1, 0, 0, doubleSided=layers == "inside out",
                                        alphaMode="MASK"))
    scale = (-10, 10, 10) if layers == "mirrored" else (1, 1, 1)
    winding = -1 if layers in ("mirrored", "inside out") else 1
    if layers == "one mesh":
        file.node(mesh=file.mesh(file.primitive(
            np.vstack([positions, raised]), np.vstack([triangles, label + len(positions)]),
            COLOR_0=np.repeat([(1, 1, 1), (1, 0, 0)], len(positions), axis=0), material=white,
            NORMAL=np.vstack([normals, normals]))))
    else:
        file.node(mesh=file.mesh(file.primitive(
            positions, triangles, NORMAL=normals, material=white)))
        file.node(scale=scale, mesh=file.mesh(file.primitive(
            raised / scale, label[:, ::winding], NORMAL=normals * np.sign(scale), material=red)))
    coarse, few, full, many = both_ways(start(
        SCENE + section("node n", model=file.save(tmp_path / "labelled.glb"))
        + section("camera", position=(0, 0, 3), look_at=(0, 0, 0), hfov=25), size="200x200"))

    assert (full[70:130, 70:130] == (255, 0, 0)).all()
    assert few < many * 0.6 and share_that_differs(coarse, full) < 0.001


@pytest.mark.parametrize("shape, slots, blends", [
    ("ball", ["occlusion"], False), ("terrain", ["occlusion"], True), ("box", ["occlusion"], True),
    ("ball", ["emissive"], True), ("ball", ["emissive", "occlusion"], True)])
def test_only_a_curved_meshs_data_maps_read_the_nearest_mipmap(start, tmp_path, shape, slots,
                                                               blends):
    """Mipmap 0 is stripes and the others are an even grey. A texel is 0.78 pixels wide, so the
    level is 0.36: the nearest mipmap keeps all of the contrast, and a blend keeps 64% of it."""
    positions, normals, triangles = lumpy_ball()
    if shape == "box":
        positions = positions / abs(positions).max(axis=1, keepdims=True) / 2
        normals = np.trunc(2 * positions)
    if shape == "terrain":
        positions = positions * (1, 1, 0.1)
        triangles = triangles[positions[triangles, 2].min(axis=1) > 0]
    file = Gltf()
    stripes = file.texture([[(0, 0, 0), (255, 255, 255)]] * 2)
    maps = {f"{slot}Texture": {"index": stripes} for slot in slots}
    if len(slots) > 1:  # Another UV set gives the same image a second texture unit.
        maps["occlusionTexture"]["texCoord"] = 1
    file.node(mesh=file.mesh(file.primitive(
        positions, triangles, NORMAL=normals, TEXCOORD_0=positions[:, :2] * 64,
        TEXCOORD_1=positions[:, :2] * 64, material=file.add(
            "materials", pbrMetallicRoughness={"metallicFactor": 0},
            emissiveFactor=[0.5 * ("emissive" in slots)] * 3, **maps))))
    daemon = start(SCENE + section("node n", model=file.save(tmp_path / "striped.glb"))
                   + section("fog", mode="off")
                   + section("light sun", type="ambient", intensity=0.3)
                   + section("camera", position=(0, 0, 100), look_at=(0, 0, 0), hfov=1.146),
                   size="200x200")
    auto, _, full, _ = both_ways(daemon)
    gain = auto[95:105, 75:125, 0].std() / full[95:105, 75:125, 0].std()

    assert gain == pytest.approx(1, abs=0.02) if blends else gain > 1.4


SHADOWS = (section("render", shadows="on") + section("light sun", direction=(-0.7, -0.5, -0.2))
           + section("node far", shape="box", position=(0, -4, -4), size=0.1))


def test_a_coarser_caster_leaves_no_acne(start, ball):
    daemon = start(ball + SHADOWS + section("camera", position=(0, 0, 1.2)), size="400x400")
    coarse, both, full, _ = both_ways(daemon)
    daemon.set("render", lod="auto", shadows="off")
    unshadowed, drawn = daemon.picture(), daemon.ask("status")["triangles"]

    assert both - drawn < drawn / 2
    assert share_that_differs(coarse, full) < 0.001 < share_that_differs(unshadowed, full)


def test_a_mesh_that_the_cpu_skins_casts_at_the_level_that_is_drawn(start, ball):
    daemon = start(ball + SHADOWS + section("camera", position=(0, 0, 1.2)), size="400x400",
                   strict=True)
    _, both, *_ = both_ways(daemon)
    daemon.set("render", lod="auto", shadows="off")
    daemon.picture()

    assert both == pytest.approx(2 * daemon.ask("status")["triangles"], abs=24)


def test_a_partial_redraw_follows_levels_and_their_morphs(start, ball):
    daemon = start(ball + SHADOWS, "display.refresh=0", size="200x200")
    for step in range(8):
        daemon.ask("pose", figure="n", morphs={"horn": step % 4})
        daemon.pose({"n": {"position": [step / 9, 0, -step / 2]}})
        assert (daemon.picture() == daemon.picture(size="200x200")).all()


def test_a_published_avatar_keeps_its_pixels(start, corpus):
    avatar = section("figure n", model=corpus / "gltf/VALID/Black_M_1_Casual.glb")
    daemon = start(SCENE + avatar + section("render", shadows="on"), size="400x720")
    daemon.hold("n", 0.3, clip="hook")
    for distance in 3.6, 6:
        daemon.set("camera", position=[0, 1.3, distance], look_at=[0, 0.9, 0], vfov=40)
        coarse, few, full, many = both_ways(daemon)
        assert few < many / 2 and share_that_differs(coarse, full) < 0.005
