#!/usr/bin/env python3
"""Keeps the default scene's scoreboard: a point for each fast glove that meets the other's head."""
import json
import os
import socket

SLOWEST_PUNCH = 1.0  # metres a second

own = os.path.expandvars("$XDG_RUNTIME_DIR/ringside/control")
path = os.getenv("RINGSIDE_SOCKET") or (own if os.path.exists(own) else "/run/ringside/control")
with socket.socket(socket.AF_UNIX) as ringside:
    ringside.connect(path)

    def send(**request: object) -> None:
        ringside.sendall(json.dumps(request).encode() + b"\n")

    scores = {"red": 0, "blue": 0}
    send(cmd="subscribe", events=["contact"])
    for boxer, opponent in ("red", "blue"), ("blue", "red"):
        # Sparring partners pull their punches, so a near miss counts.
        send(cmd="set", section=f"contact {boxer}", values={
            "nodes": [f"{boxer}/left_glove", f"{boxer}/right_glove"],
            "against": f"{opponent}/head", "margin": 0.05})

    for line in ringside.makefile():
        event = json.loads(line)
        if event.get("name") in scores and event["speed"] >= SLOWEST_PUNCH:
            boxer = event["name"]
            scores[boxer] += 1
            print(f"{event['node']} lands at {event['speed']:.1f} m/s", flush=True)
            send(cmd="set", section=f"overlay {boxer}",
                 values={"text": f"{boxer.upper()}  {scores[boxer]}"})
