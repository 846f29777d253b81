"""The picture that goes with a shared link. It is a PNG, since the sites that show one take no SVG."""

import unicodedata
from collections.abc import Mapping, Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from paperfund.site.charts import spread
from paperfund.site.formats import MINUS, change

PREVIEW_FILE = "preview.png"
WIDTH, HEIGHT = 1200, 630

_SCALE = 2  # Pillow does not smooth lines, so they are drawn large and then reduced
_MARGIN, _PLOT_TOP, _PLOT_BOTTOM, _PLOT_RIGHT = 64, 265, 535, 850
_PAPER, _INK, _MUTED, _RULE = "#fbf8f1", "#1c1b19", "#625d54", "#ddd6c7"
_COLOURS = ("#0b5c66", "#756a56", "#a4480f", "#5b47a8", "#1f5fae", "#9a2f74")
_PLAINER = str.maketrans({MINUS: "-", "\N{EN DASH}": "-", "\N{EM DASH}": "-"})


def preview(title: str, text: str, lines: Mapping[str, Sequence[float]]) -> bytes:
    """`lines` are returns (0.05 is 5%) by name. The first is drawn on top, and a shorter one begins later."""
    image = Image.new("RGB", (WIDTH * _SCALE, HEIGHT * _SCALE), _PAPER)
    draw, room = ImageDraw.Draw(image), WIDTH - 2 * _MARGIN
    draw.rectangle((0, 0, WIDTH * _SCALE, 14 * _SCALE), _COLOURS[0])
    drawn = {name: values for name, values in lines.items() if len(values) > 1}
    top = 50 if drawn else 190
    _write(draw, title, (_MARGIN, top), 60, _INK, room)
    _write(draw, text, (_MARGIN, top + 86), 34, _MUTED, room, rows=2 if drawn else 4)
    if drawn:
        _plot(draw, drawn)
    _write(draw, "Pretend money. A simulation, and not advice.", (_MARGIN, HEIGHT - 58), 24, _MUTED, room)
    file = BytesIO()
    image.reduce(_SCALE).save(file, "PNG")
    return file.getvalue()


def _plot(draw: ImageDraw.ImageDraw, lines: Mapping[str, Sequence[float]]) -> None:
    everything = [0, *(value for values in lines.values() for value in values)]
    high, span = max(everything), max(max(everything) - min(everything), 1e-4)
    height, step = _PLOT_BOTTOM - _PLOT_TOP, (_PLOT_RIGHT - _MARGIN) / (max(map(len, lines.values())) - 1)

    def point(days_ago: int, value: float) -> tuple[float, float]:
        return (_PLOT_RIGHT - days_ago * step) * _SCALE, (_PLOT_TOP + height * (high - value) / span) * _SCALE

    draw.line([(_MARGIN * _SCALE, point(0, 0)[1]), point(0, 0)], _RULE, 2 * _SCALE)
    size, left = min(28, max(height // len(lines) - 4, 8)), _PLOT_RIGHT + 24
    places = spread([100 * (high - values[-1]) / span for values in lines.values()], 100 * (size + 6) / height)
    for number, (name, values) in reversed(list(enumerate(lines.items()))):
        colour, y = _COLOURS[number % len(_COLOURS)], _PLOT_TOP + height * places[number] / 100
        points = [point(days_ago, value) for days_ago, value in enumerate(reversed(values))]
        draw.line(points, colour, (3 if number else 5) * _SCALE, joint="curve")
        draw.line([points[0], ((left - 6) * _SCALE, y * _SCALE)], _RULE, 2 * _SCALE)
        _write(draw, f"{change(values[-1])} {name}", (left, y - size * 0.6), size, colour, WIDTH - left - 24)


def _write(
    draw: ImageDraw.ImageDraw, text: str, at: tuple[float, float], size: int, colour: str, width: int, rows: int = 1
) -> None:
    """Wraps to `width`, and ends with dots what does not fit in `rows`."""
    font = ImageFont.load_default(size * _SCALE)
    rest = _drawable(text[:400])
    for row in range(rows):
        end = len(rest)
        if font.getlength(rest) > width * _SCALE:
            end = next(n for n in range(len(rest) + 1) if font.getlength(f"{rest[:n]}...") > width * _SCALE) - 1
            end = space if row < rows - 1 and (space := rest.rfind(" ", 0, end + 1)) > 0 else end
        line, rest = rest[:end], rest[end:].lstrip()
        line += "..." * bool(rest and row == rows - 1)
        draw.text((at[0] * _SCALE, (at[1] + row * size * 1.3) * _SCALE), line, colour, font)


def _drawable(text: str) -> str:
    """The built-in font has little beyond ASCII, and would draw a box for the rest."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split()).translate(_PLAINER))
    return "".join(c for c in letters if " " <= c <= "~" or c in "\N{RIGHT SINGLE QUOTATION MARK}“”").strip()
