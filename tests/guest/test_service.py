"""The installed service on real KMS and real systemd. RINGSIDE_GUEST=1 switches it on."""

import os
import re
import shutil
import syslog
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest

from image import REPOSITORY, cached_image
from kiosk import CONFIG, Kiosk
from qemu import Guest, read_picture, wait_for

pytestmark = pytest.mark.skipif(os.environ.get("RINGSIDE_GUEST") != "1",
                                reason="set RINGSIDE_GUEST=1 to boot a QEMU guest")

# A frame of the default scene takes many seconds under emulation, so one test alone draws it.
SMALL = ("[display]\nsize = 640x480\n[render]\nshadows = off\nantialias = off\n"
         "[figure red]\nidle = jab\n")
BACKDROP = "[display]\nsize = 640x480\n[render]\nbackground = {}\n"


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    """The one screen is on the second connector of the second card. The driver is loaded only
    once the service runs, as on a Pi, so the daemon learns of the cards from udev."""
    build = Path(os.environ.get("RINGSIDE_BUILD", REPOSITORY / "build")).resolve()
    cards = ["virtio-gpu-pci", "virtio-gpu-pci,id=gpu,max_outputs=2"]
    options = ["modprobe.blacklist=virtio_gpu", "video=Virtual-1:d", "video=Virtual-2:d",
               "video=Virtual-3:800x600e"]

    with Guest(cached_image(), tmp_path_factory.mktemp("guest"), cards, options,
               read_only=[REPOSITORY, build]) as guest:
        kiosk = Kiosk(guest, build, device="gpu", head=1)
        try:
            kiosk.install()
            kiosk.write_config(SMALL)
            guest.run("systemctl enable --now ringside; ringctl clock 0; modprobe virtio_gpu")
            wait_for(lambda: kiosk.status()["output"]["state"] == "active", "the screen")
            yield kiosk
        finally:
            print(guest.run("journalctl --unit ringside --output short-monotonic"))


@pytest.fixture
def kiosk(booted):
    """A boxer, paused and on the screen."""
    booted.write_config(SMALL)
    booted.run("ringctl reload; ringctl clock 0")
    booted.wait_for_screen(booted.capture())
    return booted


def changed_pixels(a, b):
    return numpy.any(a != b, axis=2).sum()


def is_a_scene(picture):
    return len(numpy.unique(picture.reshape(-1, 3), axis=0)) > 1000


def test_pose_through_the_activated_socket_reaches_the_screen(booted):
    booted.run(f"systemctl stop ringside.service; cp '{REPOSITORY}/config/ringside.ini' {CONFIG}")
    assert booted.property("ActiveState") == "inactive"

    booted.run("ringctl clock 0")
    assert booted.property("ActiveState") == "active"
    before = booted.capture()
    booted.run("ringctl pose red/left_shoulder --deg 0,0,80")
    after = booted.capture()

    assert after.shape == (600, 800, 3)
    assert is_a_scene(after)
    assert changed_pixels(before, after) > 500
    booted.wait_for_screen(after)


def test_screen_is_chosen_by_what_is_connected(kiosk):
    output = kiosk.status()["output"]
    assert (output["device"], output["connector"]) == ("/dev/dri/card1", "Virtual-3")
    assert kiosk.screen().shape == (480, 640, 3)
    assert "640x480" in kiosk.property("StatusText")


def test_still_scene_draws_no_frames(kiosk):
    frames = kiosk.status()["frames"]
    kiosk.run("sleep 3")
    assert kiosk.status()["frames"] == frames

    kiosk.run("ringctl stop red; ringctl clock 1")
    wait_for(lambda: kiosk.status()["frames"] > frames + 1, "frames of the moving scene")
    kiosk.run("ringctl clock 0")


@pytest.mark.parametrize("degrees, size", [(90, "480x640"), (180, "640x480"), (270, "480x640")])
def test_rotation_turns_the_screen_clockwise_and_not_the_capture(kiosk, degrees, size):
    kiosk.run(f"ringctl set display rotate={degrees} size={size}")
    capture, upright = kiosk.capture(), kiosk.capture(f"--size {size}")

    kiosk.wait_for_screen(numpy.rot90(capture, -degrees // 90))
    # The rule for a pixel on an edge does not turn with the picture.
    assert numpy.abs(capture.astype(int) - upright).mean() < 1


def test_sized_capture_leaves_the_screen_alone(kiosk):
    shown = kiosk.screen()
    small = kiosk.capture("--size 320x240")

    assert numpy.abs(shown.reshape(240, 2, 320, 2, 3).mean(axis=(1, 3)) - small).mean() < 3
    assert numpy.array_equal(kiosk.screen(), shown)
    assert numpy.array_equal(kiosk.capture(), shown)


def test_systemctl_reload_applies_a_good_file(kiosk):
    pid = kiosk.property("MainPID")
    kiosk.write_config(BACKDROP.format("#204080"))
    kiosk.run("systemctl reload ringside")

    kiosk.wait_for_screen(numpy.full((480, 640, 3), (0x20, 0x40, 0x80)))
    assert (kiosk.property("MainPID"), kiosk.property("ActiveState")) == (pid, "active")


def test_systemctl_reload_fails_on_a_bad_file_and_keeps_the_scene(kiosk):
    pid, shown = kiosk.property("MainPID"), kiosk.screen()
    kiosk.write_config("[fog]\ndensty = 1\n")

    assert kiosk.attempt("systemctl reload ringside").returncode != 0
    assert (kiosk.property("MainPID"), kiosk.property("ActiveState")) == (pid, "active")
    assert numpy.array_equal(kiosk.capture(), shown)
    assert numpy.array_equal(kiosk.screen(), shown)
    priority, message = kiosk.journal()[-1]
    assert priority == syslog.LOG_ERR
    assert f"{CONFIG}:2:" in message and "density" in message


def test_sighup_reloads(kiosk):
    kiosk.write_config(BACKDROP.format("#a05010"))
    kiosk.run("systemctl kill --signal HUP ringside.service")

    kiosk.wait_for_screen(numpy.full((480, 640, 3), (0xA0, 0x50, 0x10)))
    assert kiosk.property("ActiveState") == "active"


def test_reloads_show_only_finished_pictures(kiosk):
    """Changing `antialias` replaces the surface that is being scanned out."""
    def reload_with_each_setting():
        captures = set()
        for antialias in ["on", "off", "off", "on"]:
            kiosk.write_config(f"{SMALL}[render]\nantialias = {antialias}\n")
            kiosk.run("systemctl reload ringside")
            captures.add(kiosk.capture().tobytes())
        return captures

    seen = set()
    with ThreadPoolExecutor() as pool:
        reloads = pool.submit(reload_with_each_setting)
        while not reloads.done():
            seen.add(kiosk.screen().tobytes())

    assert len(seen) == 2
    assert not seen ^ reloads.result()


def test_model_is_imported_in_the_sandbox_and_then_comes_from_the_cache(kiosk):
    importer = "/usr/local/bin/ringside-import"
    kiosk.run("cd /etc/ringside; printf 'newmtl m\\nKd 0 0 0\\nKe 0 1 0\\n' > sail.mtl;"
              "printf 'mtllib sail.mtl\\nusemtl m\\nv -1 0 0\\nv 1 0 0\\nv 0 2 0\\nf 1 2 3\\n'"
              "> sail.obj")
    kiosk.write_config(BACKDROP.format("#000000") + "[figure sail]\nmodel = sail.obj\n")
    kiosk.run("systemctl reload ringside")
    imported = kiosk.capture()
    is_green = (imported[..., 1] > 200) & (imported[..., ::2] < 100).all(axis=2)
    assert is_green.sum() > 1000

    kiosk.run(f"chmod -x {importer}")
    try:
        kiosk.run("systemctl restart ringside")
        wait_for(lambda: kiosk.status()["output"]["state"] == "active", "the screen")
        assert numpy.array_equal(kiosk.capture(), imported)
    finally:
        kiosk.run(f"chmod +x {importer}")


def test_a_new_font_is_found_in_the_sandbox_without_noise(kiosk):
    """Nothing runs fc-cache, so the daemon has to scan the folder and keep a cache of its own."""
    font = shutil.copy("/usr/share/fonts/truetype/noto/NotoSansThai-Regular.ttf",
                       kiosk.guest.folder)
    kiosk.run(f"install -D -m 644 -t /usr/local/share/fonts '{font}'")
    kiosk.write_config(BACKDROP.format("#000") + "[overlay t]\ntext = ยินดีต้อนรับ\nsize = 120 90")
    kiosk.run("ringctl reload")
    by_fallback = kiosk.capture()
    assert by_fallback[:45].any() and by_fallback[45:90].any()

    assert kiosk.run("ringctl set overlay t 'font=Noto Sans Thai' 2>&1") == ""
    assert kiosk.run("ls /var/cache/ringside/fontconfig")
    assert not [message for _, message in kiosk.journal() if re.search("(?i)font|pango", message)]


def test_daemon_is_unprivileged(booted):
    pid = booted.property("MainPID")
    status = booted.run(f"cat /proc/{pid}/status")
    uid = booted.run("id -u ringside")

    assert uid != "0"
    assert re.search(r"^Uid:(.*)", status, re.M)[1].split() == [uid] * 4
    assert re.search(r"^CapEff:\s+0+$", status, re.M)
    assert re.search(r"^Seccomp:\s+2$", status, re.M)


def test_sandbox_scores_well(booted):
    report = booted.run("systemd-analyze security ringside.service")
    assert float(re.search(r"exposure level for ringside.service: ([\d.]+)", report)[1]) <= 1.5


def test_socket_admits_its_group_alone(booted):
    booted.run("useradd outsider; useradd --groups ringside member")
    refused = booted.attempt("runuser -u outsider ringctl status")

    assert booted.run("stat -c '%a %U %G' /run/ringside/control") == "660 root ringside"
    assert refused.returncode == 1 and "join the group ringside" in refused.stderr
    assert "active" in booted.run("runuser -u member ringctl status")


def test_watchdog_is_fed_while_nothing_is_drawn(kiosk):
    fed = kiosk.property("WatchdogTimestampMonotonic")
    wait_for(lambda: kiosk.property("WatchdogTimestampMonotonic") != fed, "the watchdog", 55)
    assert kiosk.property("NRestarts") == "0"


def test_journal_has_priorities(booted):
    journal = booted.journal()

    def priorities(start):
        return {priority for priority, message in journal if message.startswith(start)}

    assert priorities("waiting for a screen") == {syslog.LOG_WARNING}
    assert not any("join the groups" in message for _, message in journal)
    assert priorities("showing") == {syslog.LOG_INFO}


def test_reinstall_keeps_an_edited_config(booted):
    booted.write_config(f"{SMALL}; edited")
    booted.install()
    assert booted.run(f"cat {CONFIG}") == f"{SMALL}; edited"


def test_staged_install_is_complete(booted):
    booted.install("DESTDIR=/tmp/stage")
    files = set(booted.run("cd /tmp/stage; find * -type f").split())

    assert files >= {"etc/ringside/ringside.ini"} | {f"usr/local/{path}" for path in [
        "bin/ringside", "bin/ringctl", "bin/ringside-import", "lib/sysusers.d/ringside.conf",
        "lib/systemd/system/ringside-console.service",
        "lib/systemd/system/ringside.service", "lib/systemd/system/ringside.socket",
        "share/man/man1/ringside.1", "share/man/man1/ringctl.1", "share/man/man5/ringside.ini.5",
        "share/ringside/scenes/boxing.ini"]}


def start_show(kiosk):
    """Starts the part of scripts/run that follows the build, and returns what it says."""
    folder = kiosk.guest.folder
    kiosk.write_config(SMALL)
    kiosk.run(f"rm -f /tmp/show.log; systemd-run --unit show --property RemainAfterExit=yes "
              f"--property StandardOutput=file:/tmp/show.log --setenv RINGSIDE_SOCKET=/tmp/own "
              f"'{REPOSITORY}/scripts/show' '{kiosk.build}' '{folder}/first.png' "
              f"--config {CONFIG}")
    wait_for(lambda: "Ctrl-C" in kiosk.attempt("cat /tmp/show.log").stdout, "the hints")
    assert is_a_scene(read_picture(folder / "first.png"))
    return kiosk.run("cat /tmp/show.log")


def interrupt_show(kiosk):
    kiosk.run("systemctl kill --signal INT show")
    wait_for(lambda: kiosk.run("systemctl show --value -p MainPID show") == "0", "the script's end")
    assert kiosk.run("systemctl show --value -p ExecMainStatus show") == "0"
    kiosk.run("systemctl stop show; test ! -e /tmp/own")


def test_run_script_goes_headless_beside_another_master(kiosk):
    shown = kiosk.screen()
    assert re.search("running headless.*another program", start_show(kiosk))
    interrupt_show(kiosk)
    assert numpy.array_equal(kiosk.screen(), shown)


def test_run_script_takes_a_free_screen(booted):
    booted.run("systemctl stop ringside.service")
    assert booted.property("Result") == "success"
    assert "on the screen at Virtual-3" in start_show(booted)

    booted.run("ringctl --socket /tmp/own clock 0")
    booted.wait_for_screen(booted.capture("--socket /tmp/own"))
    interrupt_show(booted)
    booted.run("systemctl start ringside.service")
