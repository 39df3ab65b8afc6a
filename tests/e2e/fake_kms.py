"""Display hardware that a guest cannot stage, through the fake libdrm in tests/fake_kms."""

import json
import os
import struct

import numpy as np

from harness import BUILD, KEEP_LOADED, environment, wait_until

ORDINARY_CARD = {
    "connectors": "on",  # on, off or unknown, for HDMI-A-1 and so on
    "modes": "96x64@60 64x48@60",  # the first is preferred
    "possible_crtcs": 0b111,
    "buffers": 3,
}
# These are 0 unless given:
#   flags:  render_only legacy other_master gone scales refuses_modifiers refuses_tiling
#           refuses_modes out_of_memory has_blanks hides_modifiers saves_pixels prefers_none
#           has_buffer_age (not with MSAA)
#   counts: refused_flips lost_flips link_failures pixel_us (the time that a pixel takes to draw)
#           gpu_ms (the time that a frame takes in the background) gpu_kib (the GPU's memory)
#   the kernel's numbers: connector_type panel_orientation console_rotation
#   text:   refused_modes (a list, like modes) driver bus (the card's name in /dev/dri/by-path)
#           gpu (another name for the renderer, such as that of a Pi's GPU)


class Hardware:
    """Cards named card0 and up, each from the ways in which it is not ordinary."""

    def __init__(self, folder, *cards):
        self.folder, self.cards, self.seen, self.skipped = folder, {}, 0, 0
        (folder / "dri/by-path").mkdir(parents=True)
        (folder / "refusals").touch()
        (folder / "skipped").write_bytes(bytes(4))
        (folder / "trace").touch()
        os.mkfifo(folder / "uevents")
        self.uevents = os.open(folder / "uevents", os.O_RDWR)
        for number, card in enumerate(cards):
            self.change(number, **card)

    def close(self):
        os.close(self.uevents)

    def path(self, number):
        return self.folder / f"dri/card{number}"

    def variables(self):
        libraries = [BUILD / "tests/libfake_kms.so", *filter(os.path.exists, [KEEP_LOADED])]
        return {"FAKE_KMS": self.folder, "LD_PRELOAD": " ".join(map(str, libraries))}

    def environment(self):
        return environment(**self.variables())

    def change(self, number=0, **changes):
        """Adds or alters a card, and raises no event."""
        self.cards[number] = {**self.cards.get(number, ORDINARY_CARD), **changes}
        (self.folder / "draft").write_text("".join(
            f"[card{index}]\n" + "".join(f"{key}={value}\n" for key, value in card.items())
            for index, card in self.cards.items()))
        (self.folder / "draft").rename(self.folder / "cards.ini")
        if not self.path(number).exists():
            if "bus" in changes:
                (self.folder / f"dri/by-path/{changes['bus']}-card").symlink_to(f"../card{number}")
            os.mkfifo(self.path(number))

    def hotplug(self, number=0, **changes):
        """The same with an event. From then on, only later things count as seen."""
        self.seen = len(self.trace())
        self.change(number, **changes)
        os.write(self.uevents, b"!")

    def skip(self, seconds):
        """Puts the daemon's clock forward."""
        self.skipped += seconds
        with (self.folder / "skipped").open("r+b") as file:
            file.write(struct.pack("I", self.skipped))

    def refusals(self):
        """The mode of each modeset that was refused for its mode."""
        return (self.folder / "refusals").read_text().split()[1::2]

    def openings_refused(self):
        """On how many openings of a card there were such refusals."""
        return len(set((self.folder / "refusals").read_text().split()[::2]))

    def pixels(self):
        """The last frame drawn for a card with `saves_pixels`, indexed [y, x, channel]."""
        width = int(self.trace("modeset")[-1]["buffer"].split("x")[0])
        return np.fromfile(self.folder / "pixels", np.uint8).reshape(-1, width, 4)[::-1, :, :3]

    def trace(self, event=None):
        lines = (self.folder / "trace").read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, lines) if event in (None, entry["event"])]

    def wait_for(self, **facts):
        """Returns the latest thing to reach a screen, once it has these facts."""
        def latest():
            entries = self.trace()[self.seen:]
            return entries and facts.items() <= entries[-1].items() and entries[-1]

        return wait_until(latest)
