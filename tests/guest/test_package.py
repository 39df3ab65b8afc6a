"""The Debian package, as committed, from installation to removal. The tests run in order."""

import os

import numpy
import pytest

import deb
from image import cached_image
from kiosk import CONFIG, Kiosk
from qemu import Guest, wait_for

pytestmark = pytest.mark.skipif(os.environ.get("RINGSIDE_GUEST") != "1",
                                reason="set RINGSIDE_GUEST=1 to boot a QEMU guest")

SOURCES = {"bookworm": deb.fresh_clone, "trixie": deb.dist_archive}
EVERY_RELEASE = os.environ.get("RINGSIDE_EVERY_RELEASE") == "1"
APT = "DEBIAN_FRONTEND=noninteractive apt --yes"


@pytest.fixture(scope="module", params=SOURCES if EVERY_RELEASE else ["trixie"])
def suite(request):
    return request.param


@pytest.fixture(scope="module")
def package(suite, tmp_path_factory):
    source = SOURCES[suite](tmp_path_factory.mktemp("source"))
    return deb.build(source, suite, tmp_path_factory.mktemp(suite))


@pytest.fixture(scope="module")
def kiosk(suite, package):
    """With no network, the guest has what the package depends on beforehand, and no more."""
    image = cached_image(suite, deb.dependencies(package))
    with Guest(image, package.parent, ["virtio-gpu-pci,id=gpu,xres=640,yres=480"]) as guest:
        try:
            assert suite in guest.run("cat /etc/os-release")
            guest.run(f"cd '{package.parent}'; {APT} install ./ringside_*.deb")
            guest.reboot()
            yield Kiosk(guest, build=None, device="gpu", head=0)
        finally:
            print(guest.run("journalctl --unit ringside --output short-monotonic"))


def colours(picture):
    return len(numpy.unique(picture.reshape(-1, 3), axis=0))


def settled_screen(kiosk):
    picture = kiosk.capture()
    kiosk.wait_for_screen(picture)
    return picture


def test_the_boxers_are_on_the_screen_after_a_reboot(kiosk):
    # Before any use of the socket, which would start the service by itself.
    wait_for(lambda: colours(kiosk.screen()) > 1000, "a scene on the screen")

    kiosk.run("ringctl clock 0")
    before = settled_screen(kiosk)
    for boxer in "red", "blue":
        kiosk.run(f"ringctl set 'figure {boxer}' visible=false")
        after = settled_screen(kiosk)
        assert numpy.any(before != after, axis=2).sum() > 2000
        before = after


def test_an_upgrade_keeps_the_edited_config_and_restarts_the_service(kiosk, package):
    edited = "[render]\nbackground = #123456"
    kiosk.write_config(edited)
    old_daemon = kiosk.property("MainPID")
    kiosk.run(f"{APT} install '{deb.with_later_version(package, package.parent)}'")

    assert kiosk.run("dpkg-query --show ringside").endswith("+later")
    assert kiosk.run(f"cat {CONFIG}") == edited
    assert kiosk.property("MainPID") not in (old_daemon, "0")
    wait_for(lambda: (kiosk.screen() == (0x12, 0x34, 0x56)).all(), "the edited scene")


def test_a_purge_stops_the_service_and_takes_the_config(kiosk):
    kiosk.run(f"{APT} purge ringside")
    assert kiosk.run("systemctl is-active ringside.service ringside.socket || true").split() == [
        "inactive", "inactive"]
    assert kiosk.attempt(f"test -e {CONFIG}").returncode == 1
