"""Pictures of one overlay's text, and Pillow's setting of the same to hold them against. Pillow
shapes with Raqm, and finds no fonts by itself."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pixel_scene import ORTHO, extent

FONTS = Path("/usr/share/fonts/truetype")
DEFAULT = FONTS / "vlgothic/VL-PGothic-Regular.ttf"
DEJAVU = FONTS / "dejavu/DejaVuSans.ttf"
SIZE = [640, 240]
SCENE = ORTHO + "[overlay t]\nposition = 20 20\nfont_size = 40\n"


def noto(name):
    return FONTS / f"noto/Noto{name}.ttf"


def picture_of(daemon, text, **keys):
    """Sets the overlay's keys, and sends a font's file along."""
    font = keys.get("font")
    payload = font.read_bytes() if isinstance(font, Path) else None
    values = {"text": text, **keys, **({"font": font.name} if payload else {})}
    daemon.ask("set", section="overlay t", values=values, payload=payload)
    return daemon.picture(size=SIZE)


def ink(coverage):
    left, top, width, height = extent(coverage > 40)
    return coverage[top:top + height, left:left + width]


def lines_of(picture, pitch):
    """The ink of each line, when they are that far apart from the top of the overlay."""
    bands = (picture[top:top + pitch, :, 0] for top in range(20, len(picture), pitch))
    return [ink(band) for band in bands if (band > 40).any()]


def likeness(ours, text, font, pixels=40, shaped=True, **options):
    """The correlation of some ink with Pillow's, or 0 if their sizes differ. Pillow's is set far
    larger and scaled down, so that hinting plays no part."""
    engine = ImageFont.Layout.RAQM if shaped else ImageFont.Layout.BASIC
    face = ImageFont.truetype(str(font), 8 * pixels, layout_engine=engine)
    large = Image.new("L", (8 * SIZE[0], 32 * pixels))
    ImageDraw.Draw(large).text((8 * pixels, 8 * pixels), text, 255, face, **options)
    theirs = Image.fromarray(ink(np.asarray(large)))

    if np.abs(np.array(theirs.size) / 8 - ours.shape[::-1]).max() > 2:
        return 0
    scaled = np.asarray(theirs.resize(ours.shape[::-1], Image.BOX))
    return np.corrcoef(ours.ravel(), scaled.ravel())[0, 1]


def assert_reads(ours, text, font, **options):
    assert likeness(ours, text, font, **options) > 0.8


def font_setup(folder, *fonts, rules=""):
    """The variables under which only these font files are installed. They lie in folder/fonts."""
    (folder / "fonts").mkdir(exist_ok=True)
    for font in fonts:
        (folder / "fonts" / font.name).symlink_to(font)
    (folder / "fonts.conf").write_text(
        f"<fontconfig><dir>{folder}/fonts</dir><cachedir>{folder}/cache</cachedir>{rules}"
        "</fontconfig>")
    return {"FONTCONFIG_FILE": folder / "fonts.conf"}
