"""Runs lamplighter and Bevy on the same frames of the same scenes, and scores both against the ray tracer.

A table goes to stderr and JSON to stdout. Arguments after "--" go to `lamplighter bench`.
"""

import argparse
import json
import sys

from case import BEVY, BEVY_SHADOWS, Case, Row, add_options, chosen_renderers

DECIMALS = {
    "frame_ms": 1,
    "worst_ms": 1,
    "cpu_ms": 2,
    "ready_s": 1,
    "other_s": 1,
    "peak_mb": 0,
    "shadow_error": 3,
    "light_error": 3,
}


def compare(name: str, args: argparse.Namespace) -> dict[str, Row]:
    case, rows = Case(name, args, args.blocks), {}
    for renderer in chosen_renderers(args):
        rows[f"{renderer.name}, no shadows"] = case.without_shadows(renderer, [] if renderer is BEVY else args.more)
        rows[renderer.name] = case.with_shadows(renderer, BEVY_SHADOWS[name].split() if renderer is BEVY else args.more)
        if not args.no_score:
            rows[renderer.name] |= case.score(renderer)
    return rows


def show(name: str, rows: dict[str, Row]) -> None:
    print(f"{name:26}" + "".join(f"{column:>14}" for column in DECIMALS), file=sys.stderr)
    for renderer, row in rows.items():
        cells = (f"{row[column]:14.{places}f}" if column in row else " " * 14 for column, places in DECIMALS.items())
        print(f"  {renderer:24}" + "".join(cells), file=sys.stderr)
    if "bevy" in rows and "lamplighter" in rows:
        shadowed, bare = (rows[r]["frame_ms"] / rows["lamplighter"]["frame_ms"] for r in ("bevy", "bevy, no shadows"))
        print(f"  {shadowed:.2f}x the speed of Bevy with shadows, {bare:.2f}x that of Bevy without", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--case", action="append", choices=BEVY_SHADOWS, help="may be repeated; default: all four")
    parser.add_argument("--no-score", action="store_true", help="times only; for scenes too large to ray-trace")
    add_options(parser)
    parser.add_argument("more", nargs="*")
    args = parser.parse_args()
    results = {}
    for name in args.case or BEVY_SHADOWS:
        results[name] = compare(name, args)
        show(name, results[name])
    print(json.dumps(results))


if __name__ == "__main__":
    main()
