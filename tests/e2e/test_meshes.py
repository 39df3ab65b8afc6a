"""The meshes of imported models: merged, split, skinned, morphed and coated."""

import numpy as np
import pytest

from gltf_writer import Gltf, unlit
from pixel_scene import (BLUE, GREEN, HEIGHT, ORTHO, RED, WHITE, WIDTH, assert_picture, card,
                         painted, section, to_linear, to_srgb, tone_mapped)

QUAD = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
QUAD_INDICES = np.array([0, 1, 2, 0, 2, 3])
REPEAT, CLAMP, NEAREST = 10497, 33071, 9728
SUN = section("light sun", direction=(0, 0, -1))


@pytest.fixture
def figure(tmp_path):
    def figure_section(file, **values):
        path = file.save(tmp_path / f"{len(list(tmp_path.glob('*.glb')))}.glb")
        return section("figure f", model=path, scale=1, up="y", **values)

    return figure_section


@pytest.fixture(params=["on the CPU", "in the shader"])
def skinning(request, start):
    """Starts a daemon that takes itself to be on VC4, or one that does not."""
    return lambda text: start(text, strict=request.param == "on the CPU")


def patch(file, left, top, width, height, z=0, **members):
    """A quad on exactly these pixels."""
    return file.quad(left, -top - height, width, height, z, **members)


def one_patch(file, *place, **material):
    file.node(mesh=file.mesh(patch(file, *place, material=file.add("materials", **material))))
    return file


def matt(red=1, green=1, blue=1, **members):
    return {"pbrMetallicRoughness": {"baseColorFactor": [red, green, blue, 1],
                                     "metallicFactor": 0}, **members}


def draw_calls(daemon):
    daemon.picture()
    return daemon.ask("status")["draw_calls"]


def test_parts_that_differ_only_in_colour_share_a_draw_call(show, figure):
    file = Gltf()
    for index in range(30):
        material = file.add("materials", **unlit(*np.eye(3)[index % 3]))
        file.node(f"part{index}", translation=(3 * index, 0, 0),
                  mesh=file.mesh(patch(file, 0, 4, 2, 2, material=material)))
    daemon = show(ORTHO + figure(file))
    daemon.pose({"f/part1": {"position": [3, -20, 0]}})

    assert draw_calls(daemon) == 1
    assert_picture(daemon.picture(), painted(
        *((3 * i, 24 if i == 1 else 4, 2, 2, [RED, GREEN, BLUE][i % 3]) for i in range(30))))


def test_200000_vertices_are_split_for_16_bit_indices(show, figure):
    """Nine quads to a pixel, each with its own vertices."""
    colors = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3))
    y, x = np.mgrid[:3 * HEIGHT, :3 * WIDTH].reshape(2, -1)
    corners = (np.stack([x, -y - 1, 0 * x], -1)[:, None] + QUAD).reshape(-1, 3) / 3
    file = Gltf()
    file.node(mesh=file.mesh(file.primitive(
        corners, 4 * np.arange(len(x))[:, None] + QUAD_INDICES,
        NORMAL=np.random.default_rng(2).normal((0, 0, 1), 0.001, corners.shape),
        COLOR_0=to_linear(colors[y // 3, x // 3]).repeat(4, axis=0),
        material=file.add("materials", **unlit()))))
    daemon = show(ORTHO + figure(file))

    assert_picture(daemon.picture(), colors, tolerance=1)
    assert draw_calls(daemon) == -(-len(corners) // 65535) == 4


def test_a_skin_of_600_joints_is_split_by_palette(skinning, figure):
    """Each tile follows four joints, which lie so that they take it to its own square."""
    random, count = np.random.default_rng(3), 600
    shifts = 5 * random.integers(-9, 10, (count, 3)) * (1, 1, 0)
    joints, weights = (np.arange(count)[:, None] + [1, 0, 2, 5]) % count, [0.2, 0.4, 0.2, 0.2]
    rows, columns = np.divmod(random.permutation(count), 30)
    starts = np.stack([3 * columns, -3 * rows - 2, 0 * rows], -1) - weights @ shifts[joints]
    colors = random.integers(0, 256, (count, 3))

    file = Gltf()
    nodes = [file.node(translation=shift) for shift in shifts]
    file.node(skin=file.skin(nodes, [np.eye(4)] * count), mesh=file.mesh(file.primitive(
        (starts[:, None] + 2 * QUAD).reshape(-1, 3),
        4 * random.permutation(count)[:, None] + QUAD_INDICES,
        JOINTS_0=joints.repeat(4, axis=0), WEIGHTS_0=[weights] * 4 * count,
        COLOR_0=to_linear(colors).repeat(4, axis=0), material=file.add("materials", **unlit()))))
    daemon = skinning(ORTHO + figure(file))

    assert_picture(daemon.picture(), painted(*(
        (3 * x, 3 * y, 2, 2, color) for x, y, color in zip(columns, rows, colors))), tolerance=1)
    assert draw_calls(daemon) <= 12


@pytest.mark.parametrize("env", [{}, {"STRICT_FEW_UNIFORMS": 1}], ids=["shader", "CPU"])
def test_200_parts_are_one_draw_call_even_if_their_palette_does_not_fit(start, figure, env):
    file, places = Gltf(), [(3 * (index % 20), 3 * (index // 20)) for index in range(200)]
    tile = file.mesh(patch(file, 0, 0, 2, 2, material=file.add("materials", **unlit(1, 0, 0))))
    for x, y in places:
        file.node(mesh=tile, translation=(x, -y, 0))
    daemon = start(ORTHO + figure(file), strict=True, env=env)

    assert_picture(daemon.picture(), painted(*((x, y, 2, 2, RED) for x, y in places)))
    assert draw_calls(daemon) == 1


def test_a_mask_with_no_cutoff_keeps_its_alpha_for_a_later_cutout(show, figure):
    faint = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.3]},
             "extensions": {"KHR_materials_unlit": {}}}
    daemon = show(ORTHO + figure(one_patch(Gltf(), 4, 4, 8, 8, alphaMode="MASK", alphaCutoff=0,
                                           **faint)))
    assert_picture(daemon.picture(), painted((4, 4, 8, 8, RED)))
    daemon.set("figure f", cutout=0.5)
    assert_picture(daemon.picture(), painted())


def dome():
    """The positions, normals and triangles of a cap that faces +Z."""
    y, x = np.mgrid[-0.6:0.6:9j, -0.6:0.6:9j].reshape(2, -1)
    normals = np.stack([x, y, np.sqrt(1 - x * x - y * y)], -1)
    first = np.arange(81).reshape(9, 9)[:-1, :-1].reshape(-1, 1)
    return 20 * normals, normals, (first + [0, 1, 10, 0, 10, 9]).reshape(-1, 3)


def placed(translation, degrees=0, scale=(1, 1, 1)):
    """A node's members, and its matrix. It is turned about Z."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(4)
    matrix[:3, :3] = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) * scale
    matrix[:3, 3] = translation
    half = np.radians(degrees / 2)
    return {"translation": translation, "rotation": (0, 0, np.sin(half), np.cos(half)),
            "scale": scale}, matrix


def baked(file, matrices, positions, normals, triangles):
    """Adds the mesh as the matrices place it, one for each vertex."""
    points = np.einsum("nij,nj->ni", matrices, np.insert(positions, 3, 1, axis=1))[:, :3]
    normals = np.einsum("nji,nj->ni", np.linalg.inv(matrices[:, :3, :3]), normals)
    winding = int(np.sign(np.linalg.det(matrices[0])))
    file.node(mesh=file.mesh(file.primitive(
        points, triangles[:, ::winding], material=file.add("materials", **matt()),
        NORMAL=normals / np.linalg.norm(normals, axis=1, keepdims=True))))
    return file


def assert_alike(picture, expected):
    """But for rounding, which may tip a pixel on an edge."""
    assert expected.any(axis=2).sum() > 400
    assert (abs(picture - expected).max(axis=2) > 2).sum() <= 2


def test_a_morphed_skin_is_lit_as_the_same_shape_baked(skinning, show, figure):
    positions, normals, triangles = dome()
    random = np.random.default_rng(4)
    weights = (random.multinomial(15, [0.25] * 4, len(positions)) + 60) / 255
    bulge, tilt = positions * (0.5, -0.2, 0.3), normals[:, [1, 0, 2]] * (0.4, 0.4, 0)
    joints = [placed((40, -30, 0), 20, (2, 1, 1)), placed((50, -30, 5), -10, (1.5, 1, 0.5)),
              placed((45, -35, 0), 50), placed((55, -28, 0), 0, (3, 2, 1))]

    file = Gltf()
    skin = file.skin([file.node(**members) for members, _ in joints], [np.eye(4)] * 4)
    file.node(skin=skin, mesh=file.mesh(file.primitive(
        positions, triangles, [{"POSITION": bulge, "NORMAL": tilt}], NORMAL=normals,
        JOINTS_0=[range(4)] * len(positions), WEIGHTS_0=weights,
        material=file.add("materials", **matt())), extras={"targetNames": ["bulge"]}))
    daemon = skinning(ORTHO + SUN + figure(file))

    blends = np.einsum("nk,kij->nij", weights, [matrix for _, matrix in joints])
    for weight in 0.75, 0, -0.5:
        daemon.ask("pose", figure="f", morphs={"bulge": weight})
        expected = baked(Gltf(), blends, positions + weight * bulge, normals + weight * tilt,
                         triangles)
        assert_alike(daemon.picture(), show(ORTHO + SUN + figure(expected)).picture())


def test_mirrored_and_stretched_parts_keep_their_outsides_and_normals(show, figure):
    positions, normals, triangles = dome()
    file, expected = Gltf(), Gltf()
    mesh = file.mesh(file.primitive(positions, triangles, NORMAL=normals,
                                    material=file.add("materials", **matt())))
    for members, matrix in (placed((16, -32, 0), 10, (-1, 2, 0.5)), placed((48, -32, 0)),
                            placed((78, -32, 0), 30, (0.5, 2, 1.5))):
        file.node(mesh=mesh, **members)
        baked(expected, np.array([matrix] * len(positions)), positions, normals, triangles)
    daemon = show(ORTHO + SUN + figure(file))

    assert draw_calls(daemon) == 1
    assert_alike(daemon.picture(), show(ORTHO + SUN + figure(expected)).picture())


def test_faces_without_normals_are_flat(show, figure):
    """A roof whose slopes are 3 in 4 and 4 in 3, under a sun that shines straight at it."""
    ridge = [(x, y, z) for y in (-20, -10) for x, z in ((10, 0), (26, 12), (35, 0))]
    file = Gltf()
    file.node(mesh=file.mesh(file.primitive(ridge, [0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4],
                                            material=file.add("materials", **matt()))))
    assert_picture(show(ORTHO + SUN + figure(file)).picture(), painted(
        (10, 10, 16, 10, to_srgb(np.array(0.8))), (26, 10, 9, 10, to_srgb(np.array(0.6)))), 1)


def sliding_patch(shift):
    file = Gltf()
    file.node("tile", mesh=file.mesh(
        patch(file, -200, 10, 10, 10, 20, targets=[{"POSITION": [shift] * 4}],
              material=file.add("materials", **unlit(1, 0, 0))), extras={"targetNames": ["slide"]}))
    return file


@pytest.mark.parametrize("sign", [1, -1])
def test_culling_picking_and_shadows_follow_a_morph(show, figure, sign):
    daemon = show(ORTHO.replace("shadows = off", "") + section("light sun", direction=(1, 0, -1))
                  + card("wall", 0, 0, WIDTH, HEIGHT, lit=True)
                  + figure(sliding_patch((sign * 440, 0, 0))))
    wall = daemon.picture()
    daemon.ask("pose", figure="f", morphs={"slide": sign / 2})
    picture = daemon.picture()

    assert (wall == wall[0, 0]).all() and (picture[10:20, 20:30] == RED).all()
    assert not picture[12:18, 42:48].any() and (picture[30:] == wall[30:]).all()
    assert daemon.ask("pick", pixel=[25, 15])["node"] == "f/tile"


def test_a_contact_follows_a_morph(start, figure):
    daemon = start(ORTHO + figure(sliding_patch((220, 0, 0))) + card("wall", 25, 15, 9, 9, z=20)
                   + section("contact touch", nodes="f/tile", against="wall"))
    with daemon.connect() as listener:
        listener.ask("subscribe", events=["contact"])
        daemon.ask("pose", figure="f", morphs={"slide": 1})
        assert 24.9 < listener.receive()["position"][0] < 30.1


def test_lines_and_points_become_strokes_on_their_joints(show, figure):
    file = Gltf()
    red, green = (file.add("materials", **unlit(*color)) for color in np.eye(3)[:2])
    file.node(translation=(10, -10, 0), mesh=file.mesh(
        file.primitive([(0, 0, 0), (20, 0, 0)], mode=1, material=red)))
    file.node(translation=(50, -30, 0), mesh=file.mesh(
        file.primitive([(0, 0, 0), (0, -10, 0)], mode=0, material=green)))
    assert_picture(show(ORTHO + figure(file)).picture(),
                   painted((10, 9, 20, 2, RED), (49, 29, 2, 2, GREEN), (49, 39, 2, 2, GREEN)))


def test_a_texture_wraps_differently_across_and_up(show, figure):
    file = Gltf()
    texture = file.texture([[RED, GREEN], [BLUE, WHITE]], wrapS=REPEAT, wrapT=CLAMP,
                           magFilter=NEAREST, minFilter=NEAREST)
    file.node(mesh=file.mesh(patch(
        file, 0, 0, 40, 40, TEXCOORD_0=[(0, 2), (2, 2), (2, 0), (0, 0)],
        material=file.add("materials", **unlit(texture={"index": texture})))))
    assert_picture(show(ORTHO + figure(file)).picture(), painted(*(
        tile for x in (0, 20) for tile in [(x, 0, 10, 10, RED), (x + 10, 0, 10, 10, GREEN),
                                           (x, 10, 10, 30, BLUE), (x + 10, 10, 10, 30, WHITE)])))


def test_an_emission_texture_multiplies_the_emission(show, figure):
    file = Gltf()
    texture = file.texture([[(255, 128, 0)]])
    one_patch(file, 0, 0, 20, 20, **matt(0, 0, 0, emissiveFactor=(0.5, 1, 1),
                                         emissiveTexture={"index": texture}))
    assert_picture(show(ORTHO + section("light off", intensity=0) + figure(file)).picture(),
                   painted((0, 0, 20, 20, (188, 128, 0))), tolerance=2)


@pytest.mark.parametrize("mode, left, right", [("OPAQUE", 1, 1), ("MASK", 0, 1),
                                               ("BLEND", 0.3, 0.5)])
def test_alpha_is_the_textures_times_the_colours(show, figure, mode, left, right):
    file = Gltf()
    texture = file.texture([[(*RED, 153), (*RED, 255)]], magFilter=NEAREST, minFilter=NEAREST)
    one_patch(file, 0, 0, 20, 10, **unlit(alpha=0.5, texture={"index": texture}, alphaMode=mode,
                                          alphaCutoff=0.4))
    daemon = show(ORTHO + figure(file))

    assert_picture(daemon.picture(), painted((0, 0, 10, 10, (255 * left, 0, 0)),
                                             (10, 0, 10, 10, (255 * right, 0, 0))), tolerance=1)
    assert (daemon.ask("pick", pixel=[5, 5])["node"] is None) == (mode == "MASK")


def test_panes_of_one_model_blend_from_far_to_near(show, figure):
    file = Gltf()
    for z, color in (5, (1, 0, 0)), (-5, (0, 0, 1)), (0, (0, 1, 0)):
        one_patch(file, 0, 0, 10, 10, z, **unlit(*color, 0.5, alphaMode="BLEND"))
    assert_picture(show(ORTHO + figure(file)).picture(),
                   painted((0, 0, 10, 10, (128, 64, 32))), tolerance=1)


def test_the_solid_texels_of_a_blended_mesh_hide_what_is_behind_them(show, figure):
    """Exporters mark a whole figure as blended for the sake of its eyelashes."""
    file = Gltf()
    texture = file.texture([[(*WHITE, 255), (*WHITE, 51)]], magFilter=NEAREST, minFilter=NEAREST)
    corners = np.vstack([(20, 10, 0) * QUAD + (0, -10, z) for z in (5, 0)])
    file.node(mesh=file.mesh(file.primitive(
        corners, [QUAD_INDICES, QUAD_INDICES + 4], TEXCOORD_0=np.tile(QUAD[:, :2], (2, 1)),
        COLOR_0=np.eye(3)[:2].repeat(4, axis=0),
        material=file.add("materials", **unlit(texture={"index": texture}, alphaMode="BLEND")))))
    assert_picture(show(ORTHO + figure(file)).picture(),
                   painted((0, 0, 10, 10, RED), (10, 0, 10, 10, (41, 51, 0))), tolerance=1)


@pytest.mark.parametrize("two_sided", [False, True])
def test_the_back_of_a_two_sided_face_is_lit_as_its_front(show, figure, two_sided):
    file = one_patch(Gltf(), -20, 0, 20, 10, **matt(0, 1, 0, doubleSided=two_sided))
    assert_picture(show(ORTHO + SUN + figure(file, deg=(0, 180, 0))).picture(),
                   painted(*[(0, 0, 20, 10, tone_mapped(GREEN))] * two_sided), tolerance=1)


@pytest.mark.parametrize("turn, mirror, two_sided, casts", [
    (0, 1, False, True), (0, -1, False, True), (180, 1, False, False), (180, 1, True, True)])
def test_a_hidden_back_casts_no_shadow(show, figure, turn, mirror, two_sided, casts):
    file = one_patch(Gltf(), -5, -5, 10, 10, **matt(doubleSided=two_sided))
    daemon = show(ORTHO.replace("shadows = off", "") + section("light sun", direction=(1, 0, -1))
                  + card("wall", 0, 0, WIDTH, HEIGHT, lit=True)
                  + figure(file, position=(20, -20, 20), deg=(0, turn, 0)))
    daemon.pose({"f": {"scale": [mirror, 1, 1]}})
    picture = daemon.picture()
    assert picture[50, 40].all() and (picture[17:23, 37:43] == picture[50, 40] * (not casts)).all()


@pytest.mark.parametrize("values, color", [
    ({}, (255, 188, 0)), ({"color": "#00ffff"}, (0, 188, 0)), ({"opacity": 0.5}, (128, 94, 0)),
    ({"lit": True}, (0, 0, 0)), ({"lit": True, "emission": "#0000ff"}, tone_mapped(BLUE))])
def test_a_section_overrides_the_file_only_where_it_speaks(show, figure, values, color):
    file = one_patch(Gltf(), 0, 0, 10, 10, **unlit(1, 0.5, 0))
    dark = section("light sun", direction=(0, 0, 1))
    assert_picture(show(ORTHO + dark + figure(file, **values)).picture(),
                   painted((0, 0, 10, 10, color)), tolerance=1)
