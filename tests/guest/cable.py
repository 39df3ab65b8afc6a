"""Plugs and unplugs a guest's screen. QEMU takes a VNC client's window size for the screen's."""

import socket
import struct

SET_DESKTOP_SIZE = 251


class Cable:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))
        self.socket.sendall(self.read(12))  # the server's own protocol version
        self.read(self.read(1)[0])
        self.socket.sendall(b"\1")  # no authentication
        self.read(4)
        self.socket.sendall(b"\1")  # a shared session
        self.read(int.from_bytes(self.read(24)[20:], "big"))

    @staticmethod
    def qemu_options(path, device):
        return ["-vnc", f"unix:{path},display={device},head=0"]

    def read(self, count):
        return self.socket.recv(count, socket.MSG_WAITALL)

    def plug(self, width, height):
        self.socket.sendall(struct.pack(">BxHHBxIHHHHI", SET_DESKTOP_SIZE, width, height, 1,
                                        0, 0, 0, width, height, 0))

    def unplug(self):
        """It works only after `plug`."""
        self.plug(0, 0)

    def close(self):
        self.socket.close()
