"""Times lamplighter on extreme scenes, sizes and commands, each small and large, and prints Markdown tables.

Arguments after "--" go to lamplighter.
"""

import argparse
import time
from pathlib import Path

from case import FPS, add_options, lamplighter_program, output_of, script, timed

FLIGHTS = {  # a scene of extremes.py, and its small and large size
    "street": (2, 8),
    "forest": (2, 8),
    "street-cut": (2, 8),
    "forest-cut": (2, 8),
    "sweeping-sun": (2, 8),
    "moving-lights": (2, 8),
    "no-ranges": (2, 8),
    "walkers": (500, 5000),
    "lights-on-one-spot": (100, 1000),
    "textured-meshes": (500, 5000),
    "copied-meshes": (2, 8),
}
PICTURE_SIZES = ("320x180", "3840x2160")


def scene_file(name: str, size: int, args: argparse.Namespace) -> Path:
    path: Path = args.work / f"{name}-{args.seed}-{size}.glb"
    if not path.exists():
        args.work.mkdir(parents=True, exist_ok=True)
        script("extremes.py", name, size, path, "--seed", args.seed)
    return path


def fly(name: str, size: int, picture: str, args: argparse.Namespace) -> None:
    flight = ["--camera=walk", f"--size={picture}", f"--frames={args.frames}", f"--fps={FPS}", "--preset=direct"]
    command = [lamplighter_program(args), "bench", scene_file(name, size, args), "--json", *flight]
    row = timed([*command, f"--time={args.end - (args.frames - 1) / FPS}", *args.more], args.frames)
    figures = "{frame_ms:.0f} | {worst_ms:.0f} | {cpu_ms:.1f} | {ready_s:.1f} | {peak_mb:.0f}".format(**row)
    print(f"| {name} {size} | {picture} | {figures} |", flush=True)


def time_commands(name: str, size: int, args: argparse.Namespace) -> None:
    scene, seconds = scene_file(name, size, args), []
    renders = [["render", f"--size={args.size}", "-o", args.work / f"survey.{kind}"] for kind in ("png", "exr")]
    for command in [*renders, ["audit"]]:
        began = time.perf_counter()
        output_of([lamplighter_program(args), *command, scene])
        seconds.append(f"{time.perf_counter() - began:.2f}")
    print(f"| {name} {size} | {' | '.join(seconds)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench survey", description=__doc__)
    parts = [*FLIGHTS, "sizes", "commands"]
    parser.add_argument("--part", action="append", choices=parts, help="may be repeated; default: all")
    add_options(parser)
    parser.add_argument("more", nargs="*")
    parser.set_defaults(frames=6)
    args = parser.parse_args()
    print("| Scene | Picture | Frame, ms | Worst, ms | CPU, ms | Ready, s | Peak MB |\n" + "|---" * 7 + "|")
    for part in args.part or parts:
        for size in FLIGHTS.get(part, ()):
            fly(part, size, args.size, args)
        for picture in PICTURE_SIZES if part == "sizes" else ():
            fly("street", 8, picture, args)
            fly("forest", 8, picture, args)
        if part == "commands":
            print("\n| Scene | render to PNG, s | render to EXR, s | audit, s |\n" + "|---" * 4 + "|")
            for name, size in (("one-box", 1), ("street", 8), ("forest", 8)):
                time_commands(name, size, args)


if __name__ == "__main__":
    main()
