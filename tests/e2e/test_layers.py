"""The source's folders include only those below them in the table of docs/architecture.md."""

import re

from harness import ROOT

SOURCES = sorted((ROOT / "src").rglob("*.[ch]"))


def layers():
    """Maps each folder to its row of the table, counted from the top."""
    page = (ROOT / "docs/architecture.md").read_text()
    table = page[page.index("| `src/` |"):].split("\n\n")[0].splitlines()[2:]
    return {folder: row for row, line in enumerate(table)
            for folder in re.findall(r"`(\w+)`", line.split("|")[1])}


def folder_of(path):
    return path.relative_to(ROOT / "src").parts[0]


def test_the_table_lists_every_folder():
    assert set(layers()) == {folder_of(path) for path in SOURCES}


def test_includes_point_downwards():
    rows = layers()
    upwards = [(str(path.relative_to(ROOT)), included) for path in SOURCES
               for included in re.findall(r'#include "(\w+)/', path.read_text())
               if included != folder_of(path) and rows[included] <= rows[folder_of(path)]]
    assert not upwards


def test_only_render_and_output_include_gl():
    assert {folder_of(path) for path in SOURCES
            if re.search(r"#include <(GLES2|EGL)/", path.read_text())} == {"render", "output"}
