"""`ringside test`, the project's own golden pictures, and the docs' walk through both."""

import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from harness import BUILD, PATIENCE, ROOT, Daemon, environment, json_lines, run

MARKUP = '<img src=x onerror="document.title=1">&amp; # TODO'


def make_case(folder, *lines, color="#f00"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scene.ini").write_text(f"[display]\nsize = 40x30\n[render]\nbackground = {color}")
    (folder / "script.jsonl").write_text(json_lines(lines))
    return folder


def shot(name, **arguments):
    return {"cmd": "capture", "name": name, **arguments}


def tap(*arguments, status):
    return run("ringside", "test", *arguments, status=status).stdout.splitlines()


def test_the_golden_pictures(tmp_path):
    lines = tap(ROOT / "tests/pictures", "--report", tmp_path / "report.html", status=0)
    assert lines[-1] == f"1..{len(list(ROOT.glob('tests/pictures/**/*.png')))}"


def test_a_missing_golden_fails_until_it_is_made(tmp_path):
    make_case(tmp_path / "b", shot("one"), {"cmd": "capture"}, shot("two", size="8x6"))
    make_case(tmp_path / "a" / "deep", shot("three"))
    assert "no golden picture" in tap(tmp_path, status=1)[2]
    assert (tmp_path / "ringside-report.html").exists()

    tap(tmp_path, "--update", status=0)
    assert tap(tmp_path, status=0) == [
        "TAP version 13", "ok 1 - a/deep/three", "ok 2 - b/one", "ok 3 - b/two", "1..3"]
    assert np.array_equal(Image.open(tmp_path / "b/two.png"), np.full((6, 8, 3), [255, 0, 0]))
    assert not (tmp_path / "ringside-report.html").exists()


def test_a_capture_may_set_its_own_tolerance(tmp_path):
    lines = shot("loose", compare={"threshold": 40}), shot("strict")
    tap(make_case(tmp_path, *lines), "--update", status=0)
    results = tap(make_case(tmp_path, *lines, color="#d00"), status=1)
    assert results[1].startswith("ok 1") and results[2].startswith("not ok 2")


@pytest.mark.parametrize("lines, cause", [
    ([], "checks nothing"),
    ([shot("../escape")], "cannot name a picture"),
    ([shot("a"), shot("a")], "script.jsonl:2: two captures"),
    ([shot("a", compare={"treshold": 1})], "did you mean 'threshold'"),
    ([{"cmd": "get", "node": "nobody"}, shot("a")], "script.jsonl:1: no node")])
def test_a_broken_case_fails_even_when_updating_and_the_rest_still_run(tmp_path, lines, cause):
    make_case(tmp_path / "broken", *lines)
    make_case(tmp_path / "sound", shot("a"))
    results = "\n".join(tap(tmp_path, "--update", status=1))
    assert cause in results and re.search(r"^ok \d - sound/a", results, re.MULTILINE)
    assert not (tmp_path / "escape.png").exists()


def test_a_script_that_is_cut_off_fails(tmp_path):
    with (make_case(tmp_path, shot("a")) / "script.jsonl").open("a") as script:
        script.write('{"cmd":"capture","name":"b",,}')
    assert "cut off" in tap(tmp_path, "--update", status=1)[-2]


def test_a_folder_with_no_case_fails(tmp_path):
    assert "holds no case" in run("ringside", "test", tmp_path, status=1).stderr


@pytest.fixture
def failed(tmp_path):
    """The TAP of a failing case whose name is markup, with its other reports in tmp_path."""
    tap(make_case(tmp_path / MARKUP, shot("<b>")), "--update", status=0)
    make_case(tmp_path / MARKUP, shot("<b>"), color="#00f")
    return tap(tmp_path, "--junit", tmp_path / "junit.xml", status=1)


def test_names_stay_text_in_tap_and_junit(failed, tmp_path):
    assert failed[1] == f"not ok 1 - {MARKUP}/<b>".replace("#", "\\#")
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert suite.find("testcase").attrib == {"classname": MARKUP, "name": "<b>"}
    assert "1200 of 1200 pixels differ" in suite.find("testcase/failure").get("message")


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_browser_shows_expected_actual_and_diff_side_by_side(failed, tmp_path):
    alone = tmp_path / "elsewhere"
    alone.mkdir()
    page = shutil.move(tmp_path / "ringside-report.html", alone)
    document = subprocess.run(
        ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={alone / 'profile'}",
         "--window-size=900,700", f"--screenshot={alone / 'page.png'}", "--dump-dom",
         f"file://{page}"], capture_output=True, text=True, timeout=PATIENCE, check=True).stdout

    assert document.count("<img") == 3 and "<b>" not in document
    assert "<title>Ringside picture tests</title>" in document
    pixels = np.asarray(Image.open(alone / "page.png").convert("RGB"))
    row = np.argwhere((pixels == [0, 0, 255]).all(axis=2))[:, 0].min() + 20
    assert pixels[row, [150, 450, 750]].tolist() == [[255, 0, 0], [0, 0, 255], [255, 0, 0]]


def test_the_walk_through_in_the_docs_goes_as_it_says(tmp_path):
    page = (ROOT / "docs/testing.md").read_text()
    commands = re.search("```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()
    statuses = []

    with Daemon("boxing", size="640x360") as daemon:
        variables = environment(RINGSIDE_SOCKET=daemon.path, PATH=f"{BUILD}:{os.environ['PATH']}")
        for command in commands:
            status = subprocess.run(command, shell=True, cwd=tmp_path, env=variables,
                                    timeout=PATIENCE).returncode
            assert status == ("# fails" in command), command
            statuses.append(status)
    assert 1 in statuses and statuses[-1] == 0
