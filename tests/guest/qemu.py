"""A booted guest: run commands in it, share folders with it, and look at its screens."""

import json
import socket
import subprocess
import time

import numpy
from PIL import Image

# Emulated, on a busy machine, everything is slow.
TIMEOUT = 300


def wait_for(condition, what, timeout=TIMEOUT):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.2)
    return value


def read_picture(path):
    with Image.open(path) as picture:
        return numpy.asarray(picture.convert("RGB"))


class Channel:
    """JSON lines to and from a QEMU character device."""

    def __init__(self, name):
        self.ours, self.theirs = socket.socketpair()
        self.ours.settimeout(TIMEOUT)
        self.lines = self.ours.makefile()
        self.option = f"socket,id={name},fd={self.theirs.fileno()}"

    def send(self, message):
        self.ours.sendall(json.dumps(message).encode() + b"\n")

    def receive(self):
        line = self.lines.readline()
        if not line:
            raise EOFError("QEMU has stopped")
        return json.loads(line)

    def close(self):
        self.lines.close()
        self.ours.close()


class Guest:
    """A context manager. The disk forgets all changes. `folder` gets console.log and the
    screendumps; it, and each of `read_only`, appears in the guest at its own path."""

    def __init__(self, image, folder, devices, kernel_options=(), read_only=()):
        self.folder = folder
        self.shares = {folder: "off", **dict.fromkeys(read_only, "on")}
        self.agent, self.monitor = Channel("agent"), Channel("monitor")
        self.command = [
            "qemu-system-x86_64", "-accel", "tcg", "-smp", "2", "-m", "1024", "-nodefaults",
            "-display", "none", "-no-reboot", "-serial", f"file:{folder}/console.log",
            "-kernel", image / "kernel", "-initrd", image / "initrd",
            "-append", " ".join(["console=ttyS0 rw quiet panic=-1 mitigations=off",
                                 *kernel_options]),
            "-drive", f"file={image}/root.img,format=raw,if=virtio,snapshot=on",
            "-chardev", self.monitor.option, "-mon", "monitor,mode=control",
            "-chardev", self.agent.option, "-device", "virtio-serial",
            "-device", "virtserialport,chardev=agent,name=agent",
        ]
        for device in devices:
            self.command += ["-device", device]
        for tag, (path, read_only) in enumerate(self.shares.items()):
            self.command += ["-virtfs", f"local,path={path},mount_tag=share{tag},"
                             f"security_model=none,multidevs=remap,readonly={read_only}"]

    def __enter__(self):
        with self.agent.theirs as agent, self.monitor.theirs as monitor:
            self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL,
                                            pass_fds=[agent.fileno(), monitor.fileno()])
        try:
            self.finish_booting()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self.agent.close()
        self.monitor.close()

    def finish_booting(self):
        self.monitor.receive()
        self.ask_monitor("qmp_capabilities")
        self.meet_agent()

    def reboot(self):
        """Keeps the disk's changes. The delay lets the agent answer first."""
        self.ask_monitor("set-action", reboot="reset")
        self.run("systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot")
        self.meet_agent()
        self.ask_monitor("set-action", reboot="shutdown")

    def meet_agent(self):
        self.agent.receive()
        for tag, path in enumerate(self.shares):
            self.run(f"mkdir -p '{path}'; mount -t 9p -o trans=virtio share{tag} '{path}'")

    def ask_monitor(self, command, **arguments):
        self.monitor.send({"execute": command, "arguments": arguments})
        while "event" in (reply := self.monitor.receive()):
            pass
        if "error" in reply:
            raise RuntimeError(f"{command}: {reply['error']['desc']}")
        return reply["return"]

    def attempt(self, script):
        """Runs a bash script as root, and returns a CompletedProcess."""
        self.agent.send(script)
        return subprocess.CompletedProcess(script, **self.agent.receive())

    def run(self, script):
        """The same for a script that must succeed. Returns its output."""
        done = self.attempt(script)
        if done.returncode:
            raise RuntimeError(f"{script!r} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout.strip()

    def screendump(self, device, head):
        """What the monitor on that output shows, as rows of RGB."""
        path = self.folder / "screen.png"
        self.ask_monitor("screendump", filename=str(path), format="png", device=device, head=head)
        return read_picture(path)
