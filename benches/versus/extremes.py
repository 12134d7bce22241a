"""Writes scenes that each strain one part of a renderer. All have a camera named "walk"."""

import argparse
import io
from collections.abc import Callable

import numpy as np
from PIL import Image

from forest import forest
from glb import Document, Shape, quat
from street import Street, street

TIMES = np.linspace(0, 10, 101)
Rng = np.random.Generator


def light_nodes(doc: Document) -> list[int]:
    return [index for index, node in enumerate(doc.json["nodes"]) if "extensions" in node]


def add_walk(doc: Document) -> Document:
    doc.camera("walk", TIMES, [[4.3, 1.8, 44 - 5 * t] for t in TIMES], 0 * TIMES, np.full_like(TIMES, -0.08))
    return doc


def sweeping_sun(rng: Rng, blocks: int) -> Document:
    doc = forest(rng, blocks, TIMES)
    doc.animate(light_nodes(doc)[0], "rotation", TIMES, [quat(-1.1 + 0.1 * t, -0.6) for t in TIMES])
    return doc


def moving_lights(rng: Rng, blocks: int) -> Document:
    doc = street(rng, blocks, TIMES)
    for index in light_nodes(doc):
        at = np.array(doc.json["nodes"][index]["translation"])
        doc.animate(index, "translation", [0, 10], [at, at - [0, 0.5, 0]])
    return doc


def without_ranges(rng: Rng, blocks: int) -> Document:
    doc = street(rng, blocks, TIMES)
    for light in doc.lights:
        del light["range"]
    return doc


def with_cut(doc: Document, to: list[float]) -> Document:
    """The walk jumps aside at 2.3 s."""
    walker = next(index for index, node in enumerate(doc.json["nodes"]) if node["name"] == "walk")
    doc.json["scenes"][0]["nodes"].remove(walker)
    doc.animate(doc.node("dolly", [0, 0, 0], children=[walker]), "translation", [2.28, 2.29], [[0, 0, 0], to])
    return doc


def walkers(rng: Rng, count: int) -> Document:
    town = Street(rng, 8)
    town.add_blocks()
    town.add_props()
    town.add_lights()
    town.share = count / 600
    town.add_walkers()
    return add_walk(town.doc)


def lights_on_one_spot(rng: Rng, count: int) -> Document:
    doc = street(rng, 2, TIMES)
    for at in rng.normal([2, 4, 24], 0.5, (count, 3)):
        doc.light("spot", at, [1, 1, 1], 500 / count, 8, 0.7, pitch=-np.pi / 2)
    return doc


def textured_meshes(rng: Rng, count: int) -> Document:
    doc = street(rng, 2, TIMES)
    for at in rng.uniform([-4, 0.3, -40], [4, 5, 30], (count, 3)):
        png = io.BytesIO()
        Image.fromarray(rng.integers(0, 255, (8, 8, 3), np.uint8)).resize((128, 128)).save(png, "PNG")
        shape = Shape().ball([0, 0, 0], rng.uniform(0.05, 0.2, 3), 8)
        shape.uvs = [shape.normals[0][:, :2]]
        doc.node("ball", at, mesh=doc.mesh("ball", shape, doc.material([1, 1, 1], png=png.getvalue())))
    return doc


def copied_meshes(rng: Rng, blocks: int) -> Document:
    """Every instance has a mesh and accessors of its own."""
    doc = street(rng, blocks, TIMES)

    def copy(accessor: int) -> int:
        return doc.push("accessors", doc.json["accessors"][accessor])

    for node in (node for node in doc.json["nodes"] if "mesh" in node):
        (part,) = doc.json["meshes"][node["mesh"]]["primitives"]
        own = {"attributes": {k: copy(v) for k, v in part["attributes"].items()}, "indices": copy(part["indices"])}
        node["mesh"] = doc.push("meshes", {"name": node["name"], "primitives": [part | own]})
    return doc


def one_box(_rng: Rng, _size: int) -> Document:
    doc = Document()
    doc.node("box", [4, 1, 30], mesh=doc.mesh("box", Shape().box([0, 0, 0], [2, 2, 2]), doc.material([0.5] * 3)))
    doc.light("point", [6, 4, 34], [1, 1, 1], 100)
    return add_walk(doc)


EXTREMES: dict[str, Callable[[Rng, int], Document]] = {
    "street": lambda rng, blocks: street(rng, blocks, TIMES),
    "forest": lambda rng, blocks: forest(rng, blocks, TIMES),
    "street-cut": lambda rng, blocks: with_cut(street(rng, blocks, TIMES), [-60, 0, -30]),
    "forest-cut": lambda rng, blocks: with_cut(forest(rng, blocks, TIMES), [20, 8, -90]),
    "sweeping-sun": sweeping_sun,
    "moving-lights": moving_lights,
    "no-ranges": without_ranges,
    "walkers": walkers,
    "lights-on-one-spot": lights_on_one_spot,
    "textured-meshes": textured_meshes,
    "copied-meshes": copied_meshes,
    "one-box": one_box,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=EXTREMES)
    parser.add_argument("size", type=int, help="blocks along a side, or how many of the thing")
    parser.add_argument("output")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    EXTREMES[args.scene](np.random.default_rng(args.seed), args.size).write(args.output)


if __name__ == "__main__":
    main()
