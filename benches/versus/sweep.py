"""Measures a curve for both renderers, and prints it as JSON for plot.py.

quality: frame time and shadow error, with no shadows and then at each of several shadow settings.
lights:  frame time as the street grows, and its lights with it.
"""

import argparse
import json
import sys
from collections.abc import Iterator

from case import BEVY, BEVY_SHADOWS, Case, Renderer, Row, add_options, chosen_renderers

BEVY_QUALITIES = {
    "street/walk": [f"shadows=nearest:{lights} map=1024" for lights in (16, 32, 64, 128)],
    "street/aerial": ["shadows=nearest:64 map=128", "shadows=nearest:256 map=128", "shadows=all map=128"],
    "forest/walk": [f"shadows=all map={size} reach=300" for size in (1024, 2048, 4096)],
    "forest/aerial": [f"shadows=all map={size} reach=600" for size in (1024, 2048, 4096)],
}
LAMPLIGHTER_QUALITIES = [f"--set shadows.resolution={r} --set sun.resolution={r}" for r in (0.25, 0.5, 1, 2)]


def quality(renderer: Renderer, args: argparse.Namespace) -> Iterator[tuple[str, Row]]:
    case = Case(args.case, args, args.blocks)
    # The score is defined so that drawing no shadows gives 1.
    yield renderer.name, case.without_shadows(renderer) | {"options": renderer.no_shadows, "shadow_error": 1.0}
    usual = BEVY_QUALITIES[args.case] if renderer is BEVY else LAMPLIGHTER_QUALITIES
    for options in getattr(args, renderer.name) or usual:
        yield renderer.name, case.with_shadows(renderer, options.split()) | case.score(renderer) | {"options": options}


def lights(renderer: Renderer, args: argparse.Namespace) -> Iterator[tuple[str, Row]]:
    for blocks in args.sides:
        case = Case(args.case, args, blocks)
        size = {"blocks": blocks, "lights": case.count_lights()}
        if renderer is BEVY:
            yield "bevy, no shadows", size | case.without_shadows(renderer)
        options = BEVY_SHADOWS[args.case].split() if renderer is BEVY else []
        yield renderer.name, size | case.with_shadows(renderer, options)


def main() -> None:
    parser = argparse.ArgumentParser(
        "./dev bench sweep", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    curves = {"quality": quality, "lights": lights}
    parser.add_argument("curve", choices=curves)
    parser.add_argument("--case", choices=BEVY_SHADOWS, default="street/walk")
    parser.add_argument("--bevy", action="append", metavar="OPTIONS", help="a point of Bevy's quality curve; repeats")
    parser.add_argument("--lamplighter", action="append", metavar="OPTIONS", help="one of lamplighter's; repeats")
    parser.add_argument("--sides", type=int, nargs="+", default=[2, 4, 8, 16], help="the lights curve's --blocks")
    add_options(parser)
    args = parser.parse_args()
    series: dict[str, list[Row]] = {}
    for renderer in chosen_renderers(args):
        for name, row in curves[args.curve](renderer, args):
            print(f"{name}: {json.dumps(row)}", file=sys.stderr)
            series.setdefault(name, []).append(row)
    print(json.dumps({"curve": args.curve, "case": args.case, "size": args.size, "series": series}, indent=1))


if __name__ == "__main__":
    main()
