"""One camera's flight through one scene: runs either renderer on it, and scores the last frame."""

import argparse
import json
import os
import shlex
import struct
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

HERE, FPS = Path(__file__).resolve().parent, 30
BEVY_SHADOWS = {  # the best trade of time against shadow error found for Bevy
    "street/walk": "shadows=nearest:64 map=1024",
    "street/aerial": "shadows=all map=128",
    "forest/walk": "shadows=all map=4096 reach=300",
    "forest/aerial": "shadows=all map=2048 reach=600",
}

Row = dict[str, Any]


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options that a `Case` reads."""
    parser.add_argument("--binary", help="a lamplighter to run; default: build this checkout's")
    parser.add_argument("--only", choices=["lamplighter", "bevy"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--blocks", type=int, default=8, help="the scene's side; 8 gives the street 2,426 lights")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--end", type=float, default=2.4, help="scene time of the last frame, which is the one scored")
    work = Path.home() / ".cache/lamplighter-yardstick"
    parser.add_argument("--work", type=Path, default=work, help="for scenes, truths, pictures and the Bevy build")


def output_of(command: Sequence[object]) -> bytes:
    words = list(map(str, command))
    child = subprocess.run(words, stdout=subprocess.PIPE, check=False)
    if child.returncode:
        raise SystemExit(f"failed: {shlex.join(words)}")
    return child.stdout


def script(name: str, *args: object) -> bytes:
    """Runs a sibling in its own process, since a child's peak memory starts from its parent's."""
    return output_of([sys.executable, "-B", HERE / name, *args])


@cache
def built(manifest: Path, *more: object) -> str:
    """Builds a package's program, if it is stale, and returns its path."""
    options = ["--release", "--locked", "--message-format=json-render-diagnostics", "--manifest-path", manifest]
    messages = map(json.loads, output_of(["cargo", "build", *options, *more]).splitlines())
    return next(message["executable"] for message in messages if message.get("executable"))


def lamplighter_program(args: argparse.Namespace) -> str:
    return str(args.binary or built(HERE.parents[1] / "Cargo.toml"))


def timed(command: Sequence[object], frames: int) -> Row:
    """What a renderer reports, its peak resident memory, and the seconds that its own figures leave unexplained."""
    words, began = list(map(str, command)), time.perf_counter()
    child = subprocess.Popen(words, stdout=subprocess.PIPE)
    assert child.stdout
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {shlex.join(words)}")
    report = json.loads(output)
    return {
        "frame_ms": report["frame_ms"]["mean"],
        "median_ms": report["frame_ms"]["median"],
        "worst_ms": report["frame_ms"]["max"],
        "cpu_ms": report["cpu_ms"]["mean"],
        "ready_s": report["ready_s"],
        "other_s": time.perf_counter() - began - report["ready_s"] - frames * report["frame_ms"]["mean"] / 1000,
        "peak_mb": usage.ru_maxrss / 1024,
        "adapter": report["adapter"],
    } | {key: report[key] for key in ("shadowed_lights", "counters", "gpu_ms", "passes") if key in report}


@dataclass(frozen=True)
class Renderer:
    name: str
    suffix: str  # of its linear pictures
    window_power: int  # Bevy squares the range window that glTF does not, so it gets a truth with its own falloff
    no_shadows: str


LAMPLIGHTER = Renderer("lamplighter", ".exr", 1, "--set shadows.enable=false")
BEVY = Renderer("bevy", ".pfm", 2, "shadows=none")


def chosen_renderers(args: argparse.Namespace) -> list[Renderer]:
    return [renderer for renderer in (LAMPLIGHTER, BEVY) if args.only in (None, renderer.name)]


class Case:
    def __init__(self, name: str, args: argparse.Namespace, blocks: int) -> None:
        self.args = args
        kind, self.camera = name.split("/")
        self.scene: Path = args.work / f"{kind}-{args.seed}-{blocks}.glb"
        self.stem = f"{self.scene.with_suffix('')}-{self.camera}-{args.size}-{args.end}"
        args.work.mkdir(parents=True, exist_ok=True)
        if not self.scene.exists():
            script("scenes.py", kind, self.scene, "--seed", args.seed, "--blocks", blocks)

    def count_lights(self) -> int:
        with self.scene.open("rb") as file:
            (length,) = struct.unpack("<12xI4x", file.read(20))
            return file.read(length).count(b'{"light":')

    def without_shadows(self, renderer: Renderer, options: Sequence[str] = ()) -> Row:
        return self.run(renderer, [*options, *renderer.no_shadows.split()], "flat")

    def with_shadows(self, renderer: Renderer, options: Sequence[str]) -> Row:
        return self.run(renderer, options, "lit")

    def score(self, renderer: Renderer) -> Row:
        """Compares the renderer's last runs, with and without shadows, with the ray tracer."""
        truth, args = f"{self.stem}.truth{renderer.window_power}", self.args
        if not Path(f"{truth}.flat.pfm").exists():
            view = ["--camera", self.camera, "--time", args.end, "--size", args.size]
            script("truth.py", self.scene, truth, *view, "--window-power", renderer.window_power)
        pictures = [self.picture(renderer, "lit"), self.picture(renderer, "flat")]
        return json.loads(script("score.py", truth, *pictures, "--picture", f"{self.stem}.{renderer.name}.png"))

    def picture(self, renderer: Renderer, kind: str) -> str:
        return f"{self.stem}.{renderer.name}-{kind}{renderer.suffix}"

    def run(self, renderer: Renderer, options: Sequence[str], kind: str) -> Row:
        args, picture = self.args, self.picture(renderer, kind)
        start = args.end - (args.frames - 1) / FPS
        flight = {"camera": self.camera, "size": args.size, "frames": args.frames, "fps": FPS}
        if renderer is BEVY:
            folder = json.dumps(str(args.work.resolve() / "bevy"), ensure_ascii=False)
            places = [f"--config=build.{kind}-dir={folder}" for kind in ("target", "build")]
            program = built(HERE / "bevy/Cargo.toml", *places)
            flight |= {"start": start, "deferred": 1, "occlusion": 1, "dump": picture}
            command = [program, self.scene, *(f"{key}={value}" for key, value in flight.items())]
        else:
            program = lamplighter_program(args)
            flight |= {"time": start, "preset": "direct"}
            command = [program, "bench", self.scene, "--json", "-o", picture]
            command += [f"--{key}={value}" for key, value in flight.items()]
        return timed([*command, *options], args.frames)
