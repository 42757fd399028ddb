"""An animated GIF, from frames that the browser drew."""

from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from PIL import Image

from engine.common.errors import JoinlabError
from visualizer.exports.steps import GIF

_COLOURS = 255  # the last of a GIF's 256 means "as in the frame before"
_MOST_PIXELS = 1_500_000
_LAST_FRAME_PAUSE = 2_000  # milliseconds, before it starts again


def animate(pngs: Sequence[bytes], steps_per_second: int) -> bytes:
    if not 0 < len(pngs) <= GIF.most:
        raise JoinlabError(f"A GIF holds 1 to {GIF.most} frames, not {len(pngs):,}.")
    durations = [1000 // steps_per_second] * len(pngs)
    durations[-1] += _LAST_FRAME_PAUSE
    images, file = _on_one_palette(pngs), BytesIO()
    next(images).save(file, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
    return file.getvalue()


def _on_one_palette(pngs: Sequence[bytes]) -> Iterator[Image.Image]:
    """With one palette nothing flickers, and each frame stores only what changed."""
    # A colour counts by its largest area in any frame, or one seen briefly would be left out.
    areas: Counter[Any] = Counter()
    for png in pngs:
        areas |= Counter({rgb: area for area, rgb in _opened(png).getcolors(_MOST_PIXELS) or ()})
    # Pillow matches by six bits a channel, which would turn white grey. So match on those bits,
    # and then put back the commonest colour that has them.
    exact: dict[bytes, bytes] = {}
    for rgb, _ in areas.most_common():
        if len(exact) < _COLOURS:
            exact.setdefault(bytes(level & 0b11111100 for level in rgb), bytes(rgb))
    coarse = Image.new("P", (1, 1))
    coarse.putpalette(b"".join(exact))
    for png in pngs:
        image = _opened(png).quantize(palette=coarse, dither=Image.Dither.NONE)
        image.putpalette(b"".join(exact.values()))
        yield image


def _opened(png: bytes) -> Image.Image:
    try:
        image = Image.open(BytesIO(png), formats=["PNG"])
        if image.width * image.height > _MOST_PIXELS:
            raise JoinlabError(f"A GIF's frame has at most {_MOST_PIXELS:,} pixels.")
        return image.convert("RGB")
    except (OSError, Image.DecompressionBombError):
        raise JoinlabError("The browser sent a frame that is no picture. Try again.") from None
