"""What the tracker and robot examples share: a request to Ringside, and its reply."""
import json
import os
import socket
import sys
from typing import Any

Json = dict[str, Any]
last_complaint = ""


def socket_path() -> str:
    own = os.path.expandvars("$XDG_RUNTIME_DIR/ringside/control")
    return os.getenv("RINGSIDE_SOCKET") or (own if os.path.exists(own) else "/run/ringside/control")


def ask(request: Json) -> Json | None:
    """Returns the reply, or None after saying what is wrong.

    Waiting for the reply keeps requests from piling up, and connecting anew for each means that
    the daemon may restart at any time.
    """
    global last_complaint
    try:
        with socket.socket(socket.AF_UNIX) as ringside:
            ringside.connect(socket_path())
            ringside.sendall(json.dumps({**request, "id": 1}).encode() + b"\n")
            reply: Json = json.loads(ringside.makefile("rb").readline())
        complaint = "" if reply["ok"] else reply["error"]["message"]
    except (OSError, ValueError) as error:
        complaint = f"no answer at {socket_path()}: {error}"

    if complaint and complaint != last_complaint:
        print(complaint, file=sys.stderr)
    last_complaint = complaint
    return None if complaint else reply
