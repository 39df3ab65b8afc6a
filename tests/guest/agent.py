#!/usr/bin/python3
"""Runs in the guest: takes a shell script as a JSON line, and answers with its result."""

import json
import subprocess


def run(script):
    done = subprocess.run(["bash", "-euo", "pipefail", "-c", script], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace")
    return {"returncode": done.returncode, "stdout": done.stdout, "stderr": done.stderr}


with open("/dev/virtio-ports/agent", "r+b", buffering=0) as port:
    writer = open(port.fileno(), "w", closefd=False)
    print(json.dumps("ready"), file=writer, flush=True)
    for line in port:
        print(json.dumps(run(json.loads(line))), file=writer, flush=True)
