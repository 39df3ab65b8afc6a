"""The guest's disk. By default it is this machine's release, so programs built here run in it."""

import hashlib
import os
import platform
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
RECIPE = [HERE / "make-image", HERE / "agent.py", HERE / "agent.service"]


def output_of(*command):
    return subprocess.check_output(command, text=True)


def apt_source(suite):
    return f"deb {output_of(REPOSITORY / 'scripts/packages', 'mirror').strip()} {suite} main"


def cache_folder():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ringside"
    cache.mkdir(parents=True, exist_ok=True)
    return cache


def make(image, suite, packages):
    sudo = ["sudo"] if os.geteuid() else []
    with tempfile.TemporaryDirectory(dir=image.parent) as scratch:
        unfinished = Path(scratch) / "image"
        unfinished.mkdir()
        subprocess.run([*sudo, HERE / "make-image", unfinished, suite, apt_source(suite),
                        *packages], check=True)
        unfinished.rename(image)


def cached_image(suite=None, packages=None):
    """A folder with kernel, initrd and root.img. It is made again when the recipe changes."""
    suite = suite or platform.freedesktop_os_release()["VERSION_CODENAME"]
    packages = packages or [
        "meson", *output_of(REPOSITORY / "scripts/packages", "list", "libraries").split()]
    recipe = b"".join(path.read_bytes() for path in RECIPE) + " ".join(packages).encode()
    image = cache_folder() / f"{suite}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not image.exists():
        make(image, suite, packages)
    return image
