"""`ringside doctor` on the fake libdrm. Groups and permissions are tested in the guest."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest

from fake_kms import Hardware
from harness import run
from mayhem import SWING
from model_writers import mtl, obj, rectangle


@pytest.fixture
def doctor(tmp_path):
    """Each case has a problem, if only that it is drawn in software."""
    def examine(*cards, config="triangle", settings=()):
        with contextlib.closing(Hardware(tmp_path / "kms", *cards)) as hardware:
            holder = os.open(hardware.path(0), os.O_RDWR) if cards else None
            report = run("ringside", "doctor", "--config", config,
                         *(f"--set=display.{setting}" for setting in settings),
                         env=hardware.environment(), status=1).stdout
            if holder:
                os.close(holder)
            assert not hardware.trace()
        assert report.count("PROBLEM: ") == report.count("cure: ") > 0
        return report

    return examine


def test_it_names_cards_connectors_modes_and_the_renderer(doctor):
    report = doctor({"render_only": 1},
                    {"connectors": "off on", "modes": "96x64@60 96x64@30 64x48@50", "legacy": 1})
    for fact in ["card0\n  driver: fake, with no connector", "with legacy modesetting",
                 "HDMI-A-1: disconnected\n", "HDMI-A-2: connected, 96x64@60 64x48@50\n",
                 "master: nobody", "picture: 96x64 at 60 Hz on HDMI-A-2", "renderer: llvmpipe",
                 "PROBLEM: the screen is drawn in software"]:
        assert fact in report
    assert "cannot read" not in report


@pytest.mark.parametrize("cards, settings, problem", [
    ([], [], "there is no display device"),
    ([{"connectors": "off"}], [], "no screen is connected\n"),
    ([{}], ["connector=DSI-1"], "no screen is connected where"),
    ([{}], ["device=/nonexistent/card7"], "no screen is connected where"),
    ([{}], ["size=50x50"], "the screen has no mode of the configured size"),
    ([{}], ["rotate=45"], "--set"),
])
def test_it_says_why_the_picture_is_not_as_asked(doctor, cards, settings, problem):
    assert f"PROBLEM: {problem}" in doctor(*cards, settings=settings)


def test_it_names_who_has_the_display(doctor):
    report = doctor({"other_master": 1})
    assert f"({os.getpid()})" in report and "PROBLEM: another program has the display" in report


def test_it_finds_files_that_the_sandbox_hides(doctor):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        (folder / "crane.bvh").write_bytes(SWING)
        (folder / "scene.ini").write_text("[figure crane]\nmodel = crane.bvh")
        report = doctor(config=folder / "scene.ini")
    for file in "scene.ini", "crane.bvh":
        assert report.count(f"cannot read {folder / file}: its sandbox hides /var/tmp/") == 1


def test_it_looks_at_the_files_that_a_model_refers_to(doctor):
    with (tempfile.TemporaryDirectory(dir="/dev/shm") as shown,
          tempfile.TemporaryDirectory(dir="/var/tmp") as hidden):
        Path(shown).chmod(0o755)
        Path(hidden, "card.mtl").write_bytes(mtl(Kd="1 0 0"))
        Path(shown, "card.obj").write_bytes(obj(rectangle(0, 0, 1, 1), f"{hidden}/card.mtl"))
        Path(shown, "scene.ini").write_text("[figure card]\nmodel = card.obj")
        report = doctor(config=Path(shown, "scene.ini"))
    assert f"cannot read {hidden}/card.mtl: its sandbox hides /var/tmp/" in report
