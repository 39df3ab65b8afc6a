"""`ringside inspect` judges the detail level that is drawn."""

import re

import numpy as np

from gltf_writer import Gltf
from harness import run

SIDE = 164  # squares; the sheet has 53,792 triangles


def test_a_finely_meshed_model_is_as_heavy_as_what_is_drawn(start, tmp_path):
    y, x = np.mgrid[-1:1:(SIDE + 1) * 1j, -1:1:(SIDE + 1) * 1j]
    own = np.arange(x.size).reshape(x.shape)[:-1, :-1, None]
    file = Gltf()
    file.node(mesh=file.mesh(file.primitive(
        np.dstack([x, y, -0.1 * (x * x + y * y)]).reshape(-1, 3),
        (own + [0, 1, SIDE + 2, 0, SIDE + 2, SIDE + 1]).reshape(-1, 3),
        NORMAL=np.tile([0, 0, 1], (x.size, 1)))))
    path = file.save(tmp_path / "dish.glb")

    report = run("ringside", "inspect", path).stdout
    assert "\ntriangles: 53792\n" in report and "Zero 2: light enough" in report
    assert "Zero 2: too heavy" in run("ringside", "inspect", path, "--set=render.lod=off").stdout

    daemon = start(f"include = studio\n[render]\nshadows = off\nantialias = off\n"
                   f"[figure model]\nmodel = {path}", size="800x480")
    daemon.picture()
    assert daemon.ask("status")["triangles"] == int(re.search(r"800x480: (\d+)", report)[1])


def test_materials_keep_their_names_though_they_share_a_draw_call(tmp_path):
    (tmp_path / "flag.mtl").write_text("newmtl gules\nKd 1 0 0\nnewmtl azure\nKd 0 0 1\n")
    (tmp_path / "flag.obj").write_text("mtllib flag.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
                                       "usemtl gules\nf 1 2 3\nusemtl azure\nf 1 3 4\n")
    report = run("ringside", "inspect", tmp_path / "flag.obj").stdout
    assert "\nnamed materials: 2\n  gules\n  azure\n" in report and "\ndraw calls: 1\n" in report
