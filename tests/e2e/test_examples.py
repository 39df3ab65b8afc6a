"""The example clients and the docs, as a user meets them."""

import os
import re
import subprocess
import sys

from harness import BUILD, PATIENCE, ROOT, decode, environment, run, wait_until

GALLERY = ROOT / "docs/gallery.md"


def launch(daemon, *command):
    variables = environment(RINGSIDE_SOCKET=daemon.path, PATH=f"{BUILD}:{os.environ['PATH']}")
    return subprocess.Popen(command, env=variables)


def height(daemon, node):
    return daemon.position(node)[1]


def test_the_python_client_raises_a_glove_and_lets_go(start):
    daemon = start("include = boxing")
    client = launch(daemon, sys.executable, ROOT / "examples/salute.py")

    wait_until(lambda: height(daemon, "red/right_glove") > height(daemon, "red/head") + 0.2)
    assert client.wait(PATIENCE) == 0
    wait_until(lambda: height(daemon, "red/right_glove") < height(daemon, "red/head"))
    assert daemon.ask("status")["refused"] == 0


def test_the_shell_client_bows_and_saves_a_picture(start, tmp_path):
    daemon = start("include = boxing\n[figure blue]\nidle = none")
    upright = daemon.position("blue/head")

    assert launch(daemon, ROOT / "examples/bow.sh", tmp_path / "bow.png").wait(PATIENCE) == 0
    assert decode((tmp_path / "bow.png").read_bytes()).shape == (64, 96, 3)
    assert daemon.position("blue/head")[0] < upright[0] - 0.4


def test_the_reference_of_keys_is_current():
    assert (ROOT / "docs/keys.md").read_text() == run("ringside", "keys").stdout


def code_blocks(language):
    pages = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {GALLERY})]
    blocks = [block for page in pages
              for block in re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]
    assert blocks
    return blocks


def test_every_config_in_the_docs_loads_unless_it_needs_the_readers_model(tmp_path):
    for block in code_blocks("ini"):
        if re.search(r"^(model|file|environment) = \w+\.", block, re.MULTILINE):
            continue
        (tmp_path / "scene.ini").write_text(block)
        run("ringside", "check", "--config", tmp_path / "scene.ini")


def test_every_request_in_the_docs_is_accepted(start):
    daemon = start("include = boxing")
    for block in code_blocks("jsonl"):
        daemon.ctl("stream", stdin=block)


def test_the_gallery_shows_each_example_beside_its_golden():
    shown = re.findall(r'pictures/gallery/(\w+)/.*?```ini\n(.*?)```', GALLERY.read_text(),
                       re.DOTALL)
    examples = {path.stem: path.read_text().partition("include = room.ini\n\n")[2]
                for path in ROOT.glob("config/gallery/*.ini") if path.stem != "room"}
    assert dict(shown) == examples
