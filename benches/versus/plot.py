"""Draws a curve that sweep.py measured as a small SVG. Frame time is on a logarithmic axis."""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from case import Row

WIDTH, HEIGHT = 560, 340
LEFT, RIGHT, TOP, BOTTOM = 64, 536, 56, 292
COLOURS = {"lamplighter": "#d97706", "bevy": "#2563eb", "bevy, no shadows": "#8ba3c7"}
CURVES = {  # the field along x, its title, and whether it is logarithmic
    "quality": ("shadow_error", "shadow error (0 is perfect, 1 is no shadows)", False),
    "lights": ("lights", "lights in the scene", True),
}


@dataclass
class Axis:
    ticks: list[float]
    logarithmic: bool
    start: float  # in pixels
    end: float

    def place(self, value: float) -> float:
        low, high, at = (math.log(x) if self.logarithmic else x for x in (self.ticks[0], self.ticks[-1], value))
        return round(self.start + (self.end - self.start) * (at - low) / (high - low), 1)


def ticks_around(values: list[float], logarithmic: bool) -> list[float]:
    """Round numbers that enclose the values: fifths from zero, or 1, 2 and 5 times the powers of ten."""
    if not logarithmic:
        return [fifths / 5 for fifths in range(max(5, math.ceil(max(values) * 5)) + 1)]
    round_numbers = [digit * 10.0**power for power in range(-3, 8) for digit in (1, 2, 5)]
    low = max(x for x in round_numbers if x < min(values))
    high = min(x for x in round_numbers if x > max(values))
    return [x for x in round_numbers if low <= x <= high]


def text(x: float, y: float, words: str, more: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {more}>{escape(words)}</text>'


def grid(across: Axis, up: Axis) -> Iterator[str]:
    for tick in across.ticks:
        yield f'<path d="M{across.place(tick)} {TOP}V{BOTTOM}" stroke="#e5e7eb"/>'
        yield text(across.place(tick), BOTTOM + 16, f"{tick:,g}")
    for tick in up.ticks:
        yield f'<path d="M{LEFT} {up.place(tick)}H{RIGHT}" stroke="#e5e7eb"/>'
        yield text(LEFT - 6, up.place(tick) + 4, f"{tick:,g}", 'text-anchor="end"')


def line(points: list[tuple[float, float]], colour: str) -> Iterator[str]:
    path = " ".join(f"{x},{y}" for x, y in points)
    yield f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
    yield from (f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in points)


def svg(sweep: Row) -> Iterator[str]:
    field, title, logarithmic = CURVES[sweep["curve"]]
    rows = [row for series in sweep["series"].values() for row in series]
    across = Axis(ticks_around([row[field] for row in rows], logarithmic), logarithmic, LEFT, RIGHT)
    up = Axis(ticks_around([row["frame_ms"] for row in rows], True), True, BOTTOM, TOP)
    size = f'width="{WIDTH}" height="{HEIGHT}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#374151">'
    yield f'<rect {size} fill="white"/>'
    yield from grid(across, up)
    yield text(LEFT, 20, f"{sweep['case']}, {sweep['size']}", 'font-weight="bold"')
    yield text((LEFT + RIGHT) / 2, HEIGHT - 12, title)
    yield text(-(TOP + BOTTOM) / 2, 16, "frame time, ms", 'text-anchor="middle" transform="rotate(-90)"')
    for index, (name, series) in enumerate(sweep["series"].items()):
        yield from line([(across.place(row[field]), up.place(row["frame_ms"])) for row in series], COLOURS[name])
        yield text(LEFT + 140 * index, 42, f"● {name}", f'fill="{COLOURS[name]}"')
    yield "</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench plot", description=__doc__)
    parser.add_argument("sweep", type=Path, help="the JSON that `./dev bench sweep` printed")
    parser.add_argument("output", type=Path, help="an .svg")
    args = parser.parse_args()
    args.output.write_text("\n".join(svg(json.loads(args.sweep.read_text()))), encoding="utf-8")


if __name__ == "__main__":
    main()
