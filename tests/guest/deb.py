"""Builds the Debian package for a release, in a system with only what the package asks for."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from image import REPOSITORY, output_of


def fresh_clone(folder):
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, folder / "source"], check=True)
    return folder / "source"


def dist_archive(folder):
    clone, build = fresh_clone(folder / "clone"), folder / "dist"
    subprocess.run(["meson", "setup", build, clone], check=True)
    subprocess.run(["meson", "dist", "--no-tests", "-C", build], check=True)
    [archive] = build.glob("meson-dist/*.tar.xz")
    subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)
    return folder / archive.name.removesuffix(".tar.xz")


def build(source, suite, folder):
    """Warnings are errors, since no other build meets the newer release's compiler."""
    packages = output_of(REPOSITORY / "scripts/packages", "list", "tools", "libraries", "package")
    root = Path(output_of(REPOSITORY / "scripts/debian-root", suite, "amd64", "apt",
                          *packages.split()).strip())
    sudo = ["sudo"] if os.geteuid() else []
    with tempfile.TemporaryDirectory(dir=root / "tmp") as scratch:
        copy = shutil.copytree(source, Path(scratch, "source"))
        subprocess.run([*sudo, "chroot", f"--userspec={os.getuid()}:{os.getgid()}", root,
                        "env", "--ignore-environment", f"--chdir=/{copy.relative_to(root)}",
                        "PATH=/usr/bin", "DEB_CFLAGS_APPEND=-Werror", "scripts/deb"], check=True)
        [package] = copy.glob("ringside_*.deb")
        return Path(shutil.copy(package, folder))


def dependencies(package):
    """The first of each set of alternatives."""
    return re.findall(r"(?:^|, )([^\s,]+)", output_of("dpkg-deb", "--field", package, "Depends"))


def with_later_version(package, folder):
    tree, later = folder / "tree", folder / "later.deb"
    subprocess.run(["dpkg-deb", "--raw-extract", package, tree], check=True)
    control = tree / "DEBIAN/control"
    control.write_text(re.sub(r"(?m)^Version: .*", r"\g<0>+later", control.read_text()))
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", tree, later], check=True)
    return later
