"""`ringside doctor` on the fake libdrm. Groups and permissions are tested in the guest."""

import contextlib
import os
import re
import tempfile
from pathlib import Path

import pytest

from fake_kms import Hardware
from harness import run
from model_writers import mtl, obj, rectangle
from random_requests import SWING


@pytest.fixture
def doctor(tmp_path):
    """Each case has a problem, if only that it is drawn in software."""
    def examine(*cards, config="triangle", settings=(), files=None):
        with contextlib.closing(Hardware(tmp_path / "kms", *cards)) as hardware:
            for name, text in (files or {}).items():
                (hardware.folder / name).parent.mkdir(parents=True, exist_ok=True)
                (hardware.folder / name).write_text(f"{text}\n")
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


PI_3 = [{"driver": "vc4"}]
PI_5 = [{"driver": "v3d", "render_only": 1}, {"driver": "vc4"}]


def board(cma=256, memory=417, millidegrees=79900, alarm=0, dmesg=None):
    """Other sensors come first, with values that would be faults."""
    return {
        "meminfo": f"MemTotal:  {memory * 1024} kB\nCmaTotal:  {cma * 1024} kB\nCmaFree:  3072 kB",
        "sys/class/thermal/thermal_zone0/type": "acpitz",
        "sys/class/thermal/thermal_zone0/temp": 95000,
        "sys/class/thermal/thermal_zone1/type": "cpu-thermal",
        "sys/class/thermal/thermal_zone1/temp": millidegrees,
        "sys/class/hwmon/hwmon0/name": "ina226",
        "sys/class/hwmon/hwmon0/in0_lcrit_alarm": 1,
        "sys/class/hwmon/hwmon1/name": "rpi_volt",
        "sys/class/hwmon/hwmon1/in0_lcrit_alarm": alarm,
        **({} if dmesg is None else {"dmesg": dmesg}),
    }


def board_section(report):
    return report[report.index("Board\n"):report.index("Groups\n")]


@pytest.mark.parametrize("cards, cma", [(PI_3, 128), (PI_5, 64), ([{}], 16)])
def test_a_sound_board_is_described(doctor, cards, cma):
    assert board_section(doctor(*cards, files=board(cma))) == (
        f"Board\n  CMA: {cma} MiB, of which 3 are free\n  temperature: 79.9 °C\n"
        "  power: no undervoltage now; run this with sudo to see earlier dips\n")


@pytest.mark.parametrize("cards, state, problem, cure", [
    (PI_3, {"cma": 64}, "at least 128 MiB of CMA", "cma-256"),
    (PI_5, {"cma": 0}, "at least 48 MiB of CMA", "cma=256M"),
    (PI_5, {"memory": 4000, "dmesg": "<3>cma: cma_alloc: alloc failed, req-size: 2025 pages"},
     "CMA has run out", "cma-512"),
    (PI_3, {"dmesg": "<3>vc4-drm soc:gpu: [drm] *ERROR* Failed to allocate from GEM DMA helper:"},
     "CMA has run out", "max_texture"),
    (PI_3, {"millidegrees": 80100}, "too hot", "heat sink"),
    (PI_3, {"alarm": 1}, "undervoltage now", "power supply"),
    (PI_3, {"dmesg": "<2>hwmon hwmon1: Undervoltage detected!\n"
                     "<6>hwmon hwmon1: Voltage normalised\n" * 2},
     "undervoltage 2 times since the boot", "power supply"),
])
def test_each_fault_of_the_board_has_its_cure(doctor, cards, state, problem, cure):
    section = board_section(doctor(*cards, files=board(**state)))
    assert section.count("PROBLEM") == 1
    assert re.search(f"PROBLEM: .*{problem}.*\n +cure: .*{cure}", section)


def test_it_compiles_the_configs_shaders(doctor, tmp_path):
    (tmp_path / "paint.glsl").write_text("void fragment(inout vec4 c, vec2 uv) {\nc = oops;\n}")
    (tmp_path / "scene.ini").write_text("[node a]\nshape = box\nshader = paint.glsl")
    assert re.search("PROBLEM: .*paint.glsl:2", doctor(config=tmp_path / "scene.ini"))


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
