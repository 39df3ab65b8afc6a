"""What Debian makes the project write twice must agree."""

import re
import subprocess

from harness import ROOT, run

BUILD_ESSENTIAL = {"g++", "gcc", "libc6-dev"}


def test_build_depends_are_the_tools_and_libraries():
    field = re.search(r"^Build-Depends:\n((?: .*\n)+)", (ROOT / "debian/control").read_text(),
                      re.MULTILINE)[1]
    declared = {name for name in re.findall(r"^ ([^\s,]+)", field, re.MULTILINE)
                if not name.startswith(("debhelper", "dh-"))}
    listed = subprocess.check_output([ROOT / "scripts/packages", "list", "tools", "libraries"],
                                     text=True).split()
    assert declared == set(listed) - BUILD_ESSENTIAL


def test_the_changelog_has_the_programs_version():
    version = run("ringside", "--version").stdout.split()[-1]
    assert (ROOT / "debian/changelog").read_text().startswith(f"ringside ({version}) ")


def test_the_package_has_the_projects_licence():
    holder, terms = (ROOT / "LICENSE").read_text().split("\n\n", 2)[1:]
    packaged = (ROOT / "debian/copyright").read_text()
    assert holder.removeprefix("Copyright (c) ") in packaged
    assert packaged.partition("License: Expat")[2].replace("\n .\n", "\n").split() == terms.split()
