"""The daemon's resident memory in ordinary use, at full size, on real files.

Each case must stay within 100 MiB of a daemon that has only ever shown the same picture. With
`pytest -s` they print the figures of docs/memory.md.
"""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pixel_scene import section
from harness import BUILD, KEEP_LOADED, Daemon, environment, wait_until
from supervisor import Supervisor

MARGIN = 100
SIZE = "1280x720"
DRAWING = "display.refresh=60"  # as on a screen, and not only for captures

pytestmark = pytest.mark.skipif(
    os.environ.get("RINGSIDE_SOAK") != "1" or KEEP_LOADED.exists(),
    reason="RINGSIDE_SOAK is not set, or the build has sanitizers")


def mib(process, field="VmRSS"):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def drawn(daemon):
    daemon.picture()
    return mib(daemon.process)


@pytest.fixture
def shown_alone(tmp_path):
    """Returns the memory of a daemon that starts with this config, from a warm cache."""
    def measure(text, size=SIZE):
        (tmp_path / "alone.ini").write_text(text)
        for _ in range(2):
            with Daemon(tmp_path / "alone.ini", DRAWING, size=size) as daemon:
                memory = drawn(daemon)
        return memory

    return measure


def check(case, reference, **figures):
    print(f"\n{case}: shown alone {reference:.0f} MiB;",
          ", ".join(f"{name} {value:.0f}" for name, value in figures.items()))
    assert max(figures.values()) < reference + MARGIN


@pytest.fixture
def avatar(corpus):
    return corpus / "gltf/VALID/Black_M_1_Casual.glb"


def another_avatar(path, number):
    """The same file with a part renamed, so that it shares nothing with the others."""
    data = path.read_bytes()
    place = data.index(b'"name":"') + len(b'"name":"')
    return data[:place] + b"%02d" % number + data[place + 2:]


def test_avatars_that_are_swapped_are_let_go(start, shown_alone, avatar):
    daemon = start("", DRAWING, size=SIZE)
    for number in range(12):
        daemon.ask("set", section="figure me", values={"model": "me.glb"},
                   payload=another_avatar(avatar, number))
        daemon.picture()
        daemon.ask("dump")  # The history then takes a snapshot, as it does every 15 seconds.
    check("twelve avatars in turn", shown_alone(section("figure me", model=avatar)),
          now=drawn(daemon), peak=mib(daemon.process, "VmHWM"))

    daemon.ask("remove", section="figure me")
    time.sleep(2)
    check("then none", shown_alone(""), now=mib(daemon.process))


def test_a_quiet_daemon_forgets_an_upload_with_its_history(start, avatar):
    daemon = start("", DRAWING)
    daemon.ask("set", section="figure me", values={"model": "me.glb"}, payload=avatar.read_bytes())
    daemon.ask("remove", section="figure me")
    time.sleep(59)
    assert daemon.spooled_files() == 1
    wait_until(lambda: daemon.spooled_files() == 0)


def test_twenty_figures_by_set_cost_what_they_do_in_the_config(start, shown_alone, avatar):
    daemon, places = start("", DRAWING, size=SIZE), [(index - 10, 0, 0) for index in range(20)]
    for index, place in enumerate(places):
        daemon.ask("set", section=f"figure f{index}", payload=avatar.read_bytes(),
                   values={"model": "me.glb", "position": place})
    check("twenty figures by set", shown_alone("".join(
        section(f"figure f{index}", model=avatar, position=place)
        for index, place in enumerate(places))),
          now=drawn(daemon), peak=mib(daemon.process, "VmHWM"))


def photo(path, width, height, seed, **options):
    """Smooth colours under grain, which compresses about as a camera's picture does."""
    dice = np.random.default_rng(seed)
    colors = Image.fromarray(dice.integers(0, 256, (30, 40, 3), np.uint8))
    grain = Image.fromarray(dice.integers(0, 256, (height // 2, width // 2), np.uint8))
    layers = [layer.resize((width, height), Image.BILINEAR).convert("RGB")
              for layer in (colors, grain)]
    Image.blend(*layers, 0.15).save(path, quality=90, **options)
    return path


def peak_with_importer(config):
    """The most that `ringside check`, or the importer which it runs, has resident."""
    measured = subprocess.run(
        ["/usr/bin/python3", "-c", "import resource, subprocess, sys; subprocess.run(sys.argv[1:],"
         "check=True); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)",
         BUILD / "ringside", "check", "--config", config],
        env=environment(CACHE_DIRECTORY="/dev/null"), capture_output=True, check=True)
    return int(measured.stdout.split()[-1]) / 1024


def test_a_progressive_photo_of_48_megapixels(start, shown_alone, tmp_path):
    large = photo(tmp_path / "large.jpg", 8000, 6000, 1, progressive=True, subsampling=0)
    small = photo(tmp_path / "small.jpg", 2048, 1536, 1)
    daemon = start(section("node wall", shape="quad", texture=large), DRAWING, size=SIZE)
    check(f"48 megapixels in {large.stat().st_size / 2**20:.0f} MiB",
          shown_alone(section("node wall", shape="quad", texture=small)),
          now=drawn(daemon), peak=mib(daemon.process, "VmHWM"))

    importer = peak_with_importer(daemon.config)
    print(f"its importer: {importer:.0f} MiB")
    assert importer < 1.5 * MARGIN


def test_twenty_pictures_of_which_one_is_visible(start, shown_alone, tmp_path):
    slides = [section(f"node s{index}", shape="quad", visible=index == 0,
                      texture=photo(tmp_path / f"{index}.jpg", 2048, 1536, index))
              for index in range(20)]
    daemon = start("".join(slides), DRAWING, size=SIZE)
    figures = {"started": drawn(daemon)}
    daemon.ask("reload")
    figures["reloaded"] = drawn(daemon)
    for index in range(1, 20):
        daemon.set(f"node s{index - 1}", visible=False)
        daemon.set(f"node s{index}", visible=True)
        figures["after a slide show"] = drawn(daemon)
    check("twenty pictures", shown_alone(slides[0]), **figures, peak=mib(daemon.process, "VmHWM"))


def bytes_written(process):
    return int(Path(f"/proc/{process.pid}/io").read_text().split("wchar:")[1].split()[0])


def test_twenty_figures_that_play_one_capture_under_systemd(shown_alone, corpus, tmp_path):
    clip, config = corpus / "bvh/13_17.bvh", tmp_path / "scene.ini"
    config.write_text("[node crowd]\nvisible = false\n" + "".join(
        section(f"figure f{index}", parent="crowd") for index in range(20)))
    with contextlib.closing(Supervisor(config)) as service:
        client = service.start()
        for index in range(20):
            client.ask("play", figure=f"f{index}", loop=True, payload=clip.read_bytes())
        time.sleep(1)

        before = bytes_written(service.process)
        for step in range(40):
            client.pose({"crowd": {"position": [step, 0, 0]}})
            time.sleep(0.05)
        written = (bytes_written(service.process) - before) / 2**20
        stored = sum(os.fstat(fd).st_size for fd in service.store.values()) / 2**20
        check(f"one capture on twenty figures, {written:.1f} MiB written in 2 s and {stored:.1f} "
              "stored", shown_alone(config.read_text(), "96x64"), now=mib(service.process))
        assert written < clip.stat().st_size / 2**20 < stored < 2 * clip.stat().st_size / 2**20
        assert service.end(signal.SIGTERM) == 0
