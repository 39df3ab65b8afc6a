"""Times Ringside beside its peers, and prints the results as Markdown. See bench/README.md."""

import argparse
import os
import platform
import re
import sys
from pathlib import Path

import baseline
import crowd
import imports
import parts
import race
import wide
from timing import ROUNDS, WORK, Daemon

ROWS = {
    **race.ROWS,
    "default": baseline.default_row,
    "shapes": baseline.shapes_row,
    "cpu": crowd.cpu_row,
    "frame": crowd.frame_row,
    "chain": parts.chain_row,
    "poses": parts.poses_row,
    "latency": parts.latency_row,
    "png": parts.png_row,
    "start": parts.start_row,
    "still": parts.still_row,
    "stall": parts.stall_row,
    "import": imports.import_row,
    **wide.ROWS,
}
GROUPS = {"race": race.ROWS, "wide": wide.ROWS}


def describe_machine() -> str:
    names = re.findall(r"(?im)^model(?: name)?\s*: (\D.*)", Path("/proc/cpuinfo").read_text())
    with Daemon("triangle", "display.refresh=0") as daemon:
        renderer = daemon.ask("status")["renderer"]
    return (f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"load {os.getloadavg()[0]:.1f}; {platform.freedesktop_os_release()['PRETTY_NAME']};\n"
            f"{renderer}. {ROUNDS} rounds.")


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW",
                        help=f"{', '.join(ROWS)}; race or wide for all that start so; "
                             "by default, all")
    rows = [row for word in parser.parse_args().rows or ROWS for row in GROUPS.get(word, [word])]
    if unknown := set(rows) - set(ROWS):
        parser.error(f"no row is called {unknown.pop()}; there are {', '.join(ROWS)}")

    WORK.mkdir(exist_ok=True)
    print(describe_machine())
    failed = False
    for row in rows:
        try:
            ROWS[row]()
        except RuntimeError as error:
            print(f"{row}: {error}", file=sys.stderr)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
