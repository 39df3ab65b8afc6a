"""The service through faults of the display and its own death, on real KMS and real systemd."""

import contextlib
import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy
import pytest
from PIL import Image

from cable import Cable
from image import REPOSITORY, cached_image
from kiosk import Kiosk
from qemu import Guest, wait_for

pytestmark = pytest.mark.skipif(os.environ.get("RINGSIDE_GUEST") != "1",
                                reason="set RINGSIDE_GUEST=1 to boot a QEMU guest")

# The screen is all blue until a pose brings the green quad before the camera.
SCENE = """
[render]
background = #0000ff
antialias = off
[camera]
position = 0 0 0
[node green]
shape = quad
size = 10
position = 0 0 1
color = #00ff00
lit = false
"""
BLUE, GREEN = (0, 0, 255), (0, 255, 0)
PAINT_CONSOLE, CONSOLE_RED = r"\e[41m\e[2J\e[?25l", (170, 0, 0)
DROP_IN = "/run/systemd/system/ringside.service.d"


class FaultyKiosk(Kiosk):
    cable = None

    def output(self):
        return self.status()["output"]

    def wait_for_state(self, state):
        wait_for(lambda: self.output()["state"] == state, f"the state {state}", 60)

    def wait_for_color(self, color, width=640, height=480):
        self.wait_for_screen(numpy.full((height, width, 3), color))

    def pose(self, color):
        self.run(f"ringctl pose green --position 0,0,{-1 if color == GREEN else 1}")

    def override(self, settings=""):
        """Restarts the service with these lines added to its unit."""
        text = shlex.quote(f"[Service]\nRestartSec=0\n{settings}\n")
        self.run(f"mkdir -p {DROP_IN}; printf %s {text} > {DROP_IN}/test.conf;"
                 "systemctl daemon-reload; systemctl restart ringside.service")

    def wait_until_saved(self):
        """What was asked a second ago is safe, on a machine that is not emulated."""
        self.run("sleep 3")

    def outlive(self, signal):
        """Returns once the next daemon has drawn."""
        pid = self.property("MainPID")
        self.run(f"kill -{signal} {pid}; tail --pid {pid} -s 0.1 -f /dev/null")
        wait_for(lambda: self.status()["frames"], "the next daemon's first frame")

    def screens_during(self, action):
        """The different pictures that were seen."""
        seen = set()
        with ThreadPoolExecutor() as pool:
            running = pool.submit(action)
            while True:
                seen.add(self.screen().tobytes())
                if wait([running], timeout=0.05).done:
                    running.result()
                    return seen

    def press(self, *chords):
        for chord in chords:
            self.guest.ask_monitor("send-key", keys=[{"type": "qcode", "data": key}
                                                     for key in chord.split("-")])
        self.run("sleep 1")

    def front_terminal(self):
        return self.run("cat /sys/class/tty/tty0/active")

    def logged(self, text):
        return sum(text in message for _, message in self.journal())


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    """The service starts before there is any card."""
    build = Path(os.environ.get("RINGSIDE_BUILD", REPOSITORY / "build")).resolve()
    folder = tmp_path_factory.mktemp("faults")
    guest = Guest(cached_image(), folder, ["virtio-gpu-pci,id=gpu,xres=640,yres=480"],
                  ["modprobe.blacklist=virtio_gpu"], read_only=[REPOSITORY, build])
    guest.command += Cable.qemu_options(folder / "vnc", "gpu")

    with guest, contextlib.closing(Cable(folder / "vnc")) as cable:
        kiosk = FaultyKiosk(guest, build, device="gpu", head=0)
        kiosk.cable = cable
        try:
            kiosk.install()
            kiosk.write_config(SCENE)
            kiosk.override()
            yield kiosk
        finally:
            print(guest.run("journalctl --unit ringside --output short-monotonic"))


@pytest.fixture
def kiosk(booted):
    """Posed green. A blue screen would mean that the pose has been lost."""
    booted.run("modprobe virtio_gpu")
    booted.pose(GREEN)
    booted.wait_for_color(GREEN)
    return booted


def test_it_serves_with_no_card_and_shows_the_pose_when_one_comes(booted):
    booted.pose(GREEN)
    assert (booted.property("ActiveState"), booted.output()["state"]) == ("active", "waiting")
    assert (booted.capture("--size 32x32") == GREEN).all()
    assert booted.front_terminal() == "tty1"

    booted.run("modprobe virtio_gpu")
    booted.wait_for_color(GREEN)


def test_pose_outlasts_a_new_mode_and_a_replug(kiosk):
    pid = kiosk.property("MainPID")
    kiosk.cable.plug(800, 600)
    kiosk.wait_for_color(GREEN, 800, 600)
    kiosk.cable.unplug()
    kiosk.wait_for_state("waiting")
    assert kiosk.front_terminal() == "tty20"

    kiosk.cable.plug(640, 480)
    kiosk.wait_for_color(GREEN)
    assert kiosk.property("MainPID") == pid


def test_pose_outlasts_the_driver(kiosk):
    pid, driver = kiosk.property("MainPID"), "/sys/bus/virtio/drivers/virtio_gpu"
    device = kiosk.run(f"basename {driver}/virtio*")
    kiosk.run(f"echo {device} > {driver}/unbind")
    kiosk.wait_for_state("waiting")

    kiosk.run(f"echo {device} > {driver}/bind")
    kiosk.wait_for_state("active")
    kiosk.wait_for_color(GREEN)
    assert kiosk.property("MainPID") == pid


def test_console_is_hidden_and_deaf_until_a_clean_stop(kiosk):
    kiosk.run("systemctl stop getty@tty1; systemd-run --unit typist -p StandardInput=tty "
              "-p TTYPath=/dev/tty1 -p StandardOutput=file:/run/typed cat")

    def provoke():
        kiosk.run("echo text > /dev/tty1; echo text > /dev/tty0; echo '<0>text' > /dev/kmsg")

    provoke()
    kiosk.press("a", "ret", "ctrl-alt-f1", "b", "ret")
    kiosk.wait_until_saved()
    kiosk.outlive("KILL")
    provoke()
    kiosk.press("ctrl-alt-f1", "c", "ret")
    assert (kiosk.screen() == GREEN).all()

    kiosk.run(f"systemctl stop ringside.service; printf '{PAINT_CONSOLE}' > /dev/tty1")
    assert kiosk.front_terminal() == "tty1"
    kiosk.wait_for_color(CONSOLE_RED)
    kiosk.press("z", "ret")
    assert kiosk.run("cat /run/typed; systemctl stop typist") == "z"


def test_a_stop_between_a_crash_and_the_restart_gives_the_console_back(kiosk):
    holder = "systemctl show --value --property InvocationID ringside-console.service"
    invocation = kiosk.run(holder)
    kiosk.outlive("KILL")
    assert invocation and kiosk.run(holder) == invocation

    kiosk.override("RestartSec=1h")
    wait_for(lambda: kiosk.front_terminal() == "tty20", "the lock", 30)
    kiosk.run(f"kill -KILL {kiosk.property('MainPID')}")
    wait_for(lambda: kiosk.property("SubState") == "auto-restart", "the crash", 30)
    assert kiosk.front_terminal() == "tty20"

    kiosk.run("systemctl stop ringside.service")
    wait_for(lambda: kiosk.front_terminal() == "tty1", "the console", 30)
    kiosk.override()


def test_console_can_be_left_unlocked(kiosk):
    kiosk.run("ringctl set display lock_console=false")
    assert kiosk.front_terminal() == "tty1"
    kiosk.run("ringctl set display lock_console=true")
    assert kiosk.front_terminal() == "tty20"
    kiosk.wait_for_color(GREEN)


def test_the_keyboard_stays_on_beside_a_desktop(kiosk):
    session = "/run/systemd/sessions/c99"
    relock = "ringctl set display lock_console=false; ringctl set display lock_console=true"
    kiosk.run(f"mkdir -p $(dirname {session}); echo TYPE=wayland > {session}; {relock}")
    assert kiosk.front_terminal() == "tty1"
    kiosk.run(f"rm {session}; {relock}")
    assert kiosk.front_terminal() == "tty20"


def test_splash_screen_is_named_logged_once_and_outwaited(kiosk):
    card, logged = kiosk.output()["device"], kiosk.logged("another program")
    kiosk.run("systemctl stop ringside.service; systemd-run --unit splash --service-type exec "
              f"-p StandardInput=file:{card} sleep infinity")
    kiosk.pose(GREEN)
    assert "another program" in kiosk.output()["reason"]
    assert kiosk.front_terminal() == "tty1"
    assert re.search(r"master: sleep \(\d+\)\n  PROBLEM", kiosk.attempt("ringside doctor").stdout)

    kiosk.run("sleep 2; systemctl stop splash")
    kiosk.wait_for_color(GREEN)
    assert kiosk.logged("another program") == logged + 1


def test_doctor_finds_missing_groups_and_unreadable_assets(kiosk):
    healthy = kiosk.attempt("ringside doctor").stdout
    assert re.search(r"driver: virtio_gpu.*Virtual-1: connected.*640x480.*master: ringside \(",
                     healthy, re.S)
    assert healthy.count("PROBLEM") == 1 and "PROBLEM: the screen is drawn in software" in healthy

    kiosk.run("useradd -m pat; mkdir -p /home/pat/clips /srv/closed/clips; chmod 700 /srv/closed;"
              "gpasswd -d ringside video")
    report = kiosk.attempt(
        "ringside doctor --set 'assets.folders=/home/pat/clips, /srv/closed/clips'").stdout
    own = kiosk.attempt("runuser -u pat ringside doctor").stdout
    kiosk.run("gpasswd -a ringside video")
    assert "usermod -aG video ringside" in report
    assert "/home/pat/clips: its sandbox hides /home/" in report
    assert "chmod o+rX '/srv/closed'" in report
    assert all(f"usermod -aG {group} pat" in own for group in ["video", "render", "ringside"])


def sleep_and_wake(kiosk):
    def power():
        return kiosk.run("cat /sys/class/drm/card*-Virtual-*/dpms")

    kiosk.run("ringctl set display sleep_after=3")
    kiosk.wait_for_state("asleep")
    assert power() == "Off"
    kiosk.pose(BLUE)
    kiosk.wait_for_color(BLUE)
    kiosk.run("ringctl set display sleep_after=never")
    wait_for(lambda: power() == "On", "the screen to wake", 30)


def test_screen_sleeps_and_a_pose_wakes_it(kiosk):
    sleep_and_wake(kiosk)


def test_twenty_kills_never_blank_the_screen_and_leak_nothing(kiosk):
    def framebuffers():
        return int(kiosk.run("cat /sys/kernel/debug/dri/[0-9]/framebuffer |"
                             "grep -c 'allocated by = ringside'"))

    def buffer_kibibytes():
        return int(kiosk.run("awk '/^Shmem:/ { print $2 }' /proc/meminfo"))

    def kill_twenty_times():
        for _ in range(20):
            kiosk.outlive("KILL")

    kiosk.wait_until_saved()
    kiosk.outlive("KILL")
    memory, stored = buffer_kibibytes(), kiosk.property("NFileDescriptorStore")
    assert kiosk.screens_during(kill_twenty_times) == {bytes(GREEN) * 640 * 480}

    wait_for(lambda: framebuffers() == 1, "the last daemon's framebuffer to go", 60)
    assert buffer_kibibytes() - memory < 4 * 1200  # each buffer has 1,200
    assert kiosk.property("NFileDescriptorStore") == stored
    kiosk.pose(BLUE)
    kiosk.wait_for_color(BLUE)


def test_an_upload_is_spooled_in_the_sandbox_and_outlives_a_crash(kiosk):
    path = kiosk.guest.folder / "cyan.bmp"
    Image.new("RGB", (600, 600), (0, 255, 255)).save(path)
    before = kiosk.status()["memory"]["used"]
    kiosk.run(f"ringctl set overlay photo 'image={path}' 'size=640 480'")
    kiosk.wait_for_color((0, 255, 255))
    on_the_gpu = 600 * 600 * 4 / 2**20
    assert kiosk.status()["memory"]["used"] - before == pytest.approx(on_the_gpu, abs=0.01)

    kiosk.wait_until_saved()
    kiosk.outlive("KILL")
    assert (kiosk.capture() == (0, 255, 255)).all()
    store = kiosk.run(f"stat -L -c '%h %s' /proc/{kiosk.property('MainPID')}/fd/*").splitlines()
    assert f"0 {path.stat().st_size}" in store
    kiosk.run("ringctl remove overlay photo")


def test_inherited_card_keeps_its_name_and_follows_a_replug(kiosk):
    card = kiosk.output()["device"]
    kiosk.run(f"ringctl set display device={card}")
    for color in BLUE, GREEN:  # it opens the card afresh
        kiosk.pose(color)
        kiosk.wait_for_color(color)
    kiosk.wait_until_saved()
    assert kiosk.screens_during(lambda: kiosk.outlive("KILL")) == {bytes(GREEN) * 640 * 480}
    assert "master: ringside (" in kiosk.attempt("ringside doctor").stdout
    test_pose_outlasts_a_new_mode_and_a_replug(kiosk)


def test_watchdog_kill_keeps_the_picture(kiosk):
    kiosk.override("WatchdogSec=15")
    kiosk.pose(GREEN)
    kiosk.wait_for_color(GREEN)
    kiosk.wait_until_saved()

    assert kiosk.screens_during(lambda: kiosk.outlive("STOP")) == {bytes(GREEN) * 640 * 480}
    assert "Watchdog timeout" in kiosk.run("journalctl --unit ringside")
    assert (kiosk.capture() == GREEN).all()
    kiosk.override()


def crash_into_a_bad_config(kiosk):
    kiosk.wait_until_saved()
    kiosk.write_config("[nonsense]")
    kiosk.outlive("KILL")
    assert "ringside.ini:1:" in kiosk.status()["config_error"]
    error_screen = kiosk.capture()
    assert (error_screen == 255).all(axis=2).sum() > 1000
    kiosk.wait_for_screen(error_screen)


def test_a_bad_config_is_shown_until_a_reload_brings_back_the_scene_and_its_pose(kiosk):
    crash_into_a_bad_config(kiosk)
    assert kiosk.property("ActiveState") == "active"
    assert "ringside.ini:1:" in kiosk.property("StatusText")
    assert kiosk.attempt("systemctl reload ringside").returncode != 0

    kiosk.write_config(SCENE)
    kiosk.run("systemctl reload ringside")
    kiosk.wait_for_color(GREEN)
    assert kiosk.property("StatusText").startswith("showing")
    kiosk.press("esc")
    assert kiosk.front_terminal() == "tty20"


def test_esc_alone_leads_from_a_bad_config_to_the_console(kiosk):
    crash_into_a_bad_config(kiosk)
    pid = kiosk.property("MainPID")
    kiosk.press("2", "ctrl-c", "ret", "ctrl-alt-f1")
    assert (kiosk.front_terminal(), kiosk.property("MainPID")) == ("tty20", pid)

    kiosk.press("esc")
    wait_for(lambda: kiosk.front_terminal() == "tty1", "the console", 30)
    kiosk.run(f"systemctl stop getty@tty1; printf '{PAINT_CONSOLE}' > /dev/tty1")
    kiosk.wait_for_color(CONSOLE_RED)

    kiosk.write_config(SCENE)
    kiosk.wait_for_color(GREEN)
    assert (kiosk.front_terminal(), kiosk.property("MainPID")) == ("tty20", pid)


def test_legacy_calls_drive_a_real_kernel(kiosk):
    kiosk.run(f"cp '{kiosk.build}/tests/libno_atomic.so' /usr/local/lib")
    kiosk.override("Environment=LD_PRELOAD=/usr/local/lib/libno_atomic.so")
    kiosk.run(f"grep -q no_atomic /proc/{kiosk.property('MainPID')}/maps")
    for color in BLUE, GREEN:
        kiosk.pose(color)
        kiosk.wait_for_color(color)
    sleep_and_wake(kiosk)
    assert not kiosk.logged("flip failed")
    kiosk.override()
