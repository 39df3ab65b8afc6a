#!/usr/bin/env python3
"""The red boxer waves for three seconds, then goes back to sparring."""
import json
import math
import os
import socket
import time

own = os.path.expandvars("$XDG_RUNTIME_DIR/ringside/control")
path = os.getenv("RINGSIDE_SOCKET") or (own if os.path.exists(own) else "/run/ringside/control")
with socket.socket(socket.AF_UNIX) as ringside:
    ringside.connect(path)
    for step in range(90):
        joints = {"right_shoulder": {"deg": [-90, 0, -30]},
                  "right_elbow": {"deg": [0, 60 + 35 * math.sin(step / 3), 0]}}
        pose = {"cmd": "pose", "figure": "red", "joints": joints, "over": 0.1}
        ringside.sendall(json.dumps(pose).encode() + b"\n")
        time.sleep(1 / 30)
    ringside.sendall(b'{"cmd":"stop","figure":"red"}\n')
