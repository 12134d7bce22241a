"""The forest: 100,000 trees, bushes, rocks and grass tufts on hilly ground under a low sun."""

import io
from itertools import product
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from glb import Array, Document, Numbers, Shape


def leaves_png(rng: np.random.Generator) -> bytes:
    image = Image.new("RGBA", (256, 256), (80, 130, 50, 0))
    draw = ImageDraw.Draw(image)
    for x, y, shade in zip(*rng.uniform(24, 232, (2, 70)), rng.uniform(0.7, 1.2, 70), strict=True):
        draw.ellipse([x - 20, y - 11, x + 20, y + 11], fill=(int(80 * shade), int(130 * shade), 50, 255))
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()


def leaf_cards(rng: np.random.Generator, count: int, centre: Numbers, radii: Numbers, size: float) -> Shape:
    shape = Shape()
    for _ in range(count):
        u, v, _ = np.linalg.qr(rng.normal(size=(3, 3)))[0].T * size
        out = rng.normal(size=3)
        shape.quad(centre + out / np.linalg.norm(out) * rng.uniform(0.4, 1) * radii, u, v, textured=True)
    return shape


class Forest:
    """A forest under construction. The order in which the steps draw from `rng` is part of the scene."""

    def __init__(self, rng: np.random.Generator, blocks: int) -> None:
        self.doc, self.rng, self.share, self.half = Document(), rng, blocks * blocks / 64, blocks * 50.0
        self.phase = rng.uniform(0, 6, 4)

    def ground(self, x: Array | float, z: Array | float) -> Any:
        """The height of the ground."""
        swell = 2.5 * np.sin(x / 37 + self.phase[0]) * np.cos(z / 43 + self.phase[1])
        bumps = 0.5 * np.sin(x / 9 + self.phase[2]) * np.sin(z / 11 + self.phase[3])
        east_hill = 110 * np.exp(-((x - 170) ** 2 + (z + 290) ** 2) / 9000)
        west_hill = 70 * np.exp(-((x + 200) ** 2 + (z + 230) ** 2) / 7000)
        return swell + bumps + east_hill + west_hill

    def add_terrain(self) -> None:
        soil = self.doc.material([0.25, 0.22, 0.12], 0.9)
        for x0, z0 in product(np.arange(-self.half, self.half, 100), repeat=2):
            z, x = np.meshgrid(z0 + np.linspace(0, 100, 41), x0 + np.linspace(0, 100, 41), indexing="ij")
            slope_x = self.ground(x - 0.5, z) - self.ground(x + 0.5, z)
            slope_z = self.ground(x, z - 0.5) - self.ground(x, z + 0.5)
            normals = np.stack([slope_x, np.ones_like(x), slope_z], -1)
            tile = Shape().grid(np.stack([x - x0, self.ground(x, z), z - z0], -1), normals)
            self.doc.node("terrain", [x0, 0, z0], mesh=self.doc.mesh("terrain", tile, soil))

    def tree(self, bark: int, leaf: int) -> list[int]:
        height = self.rng.uniform(7, 11)
        trunk = Shape().tube([0, -1, 0], [0, height, 0], 0.3, 0.1, 16)
        for turn, at in zip(self.rng.uniform(0, 6.3, 7), self.rng.uniform(0.5, 0.9, 7) * height, strict=True):
            trunk.tube([0, at, 0], [2.2 * np.cos(turn), at + 1.4, 2.2 * np.sin(turn)], 0.08, 0.03, 8)
        return [
            self.doc.mesh("trunk", trunk, bark),
            self.doc.mesh("crown", leaf_cards(self.rng, 60, [0, height * 0.88, 0], [2.6, 2.2, 2.6], 0.9), leaf),
        ]

    def bush(self, leaf: int) -> list[int]:
        return [self.doc.mesh("bush", leaf_cards(self.rng, 20, [0, 0.5, 0], [0.6, 0.4, 0.6], 0.35), leaf)]

    def rock(self, stone: int) -> list[int]:
        return [self.doc.mesh("rock", Shape().ball([0, 0, 0], self.rng.uniform(0.3, 1.1, 3), 12), stone)]

    def tuft(self, blade: int) -> list[int]:
        shape = Shape()
        for turn, (x, z), height in zip(
            self.rng.uniform(0, 6.3, 14),
            self.rng.normal(0, 0.18, (14, 2)),
            self.rng.uniform(0.25, 0.55, 14),
            strict=True,
        ):
            across = np.array([np.cos(turn), 0, np.sin(turn)]) * 0.025
            root = np.array([x, -0.05, z])
            corners = np.array([root - across, root + across, [1.6 * x, height, 1.6 * z]])
            shape.add(corners, [np.cross(corners[1] - corners[0], corners[2] - corners[0])] * 3, [[0, 1, 2]])
        return [self.doc.mesh("grass", shape, blade)]

    def add_plants(self) -> None:
        leaf = self.doc.material([1, 1, 1], png=leaves_png(self.rng), alphaMode="MASK", doubleSided=True)
        bark, stone = self.doc.material([0.2, 0.13, 0.08], 0.9), self.doc.material([0.4, 0.4, 0.38], 0.7)
        blade = self.doc.material([0.18, 0.33, 0.07], doubleSided=True)

        kinds = [  # name, how many, half-width of the strip it grows in, variants
            ("tree", 6000, self.half, [self.tree(bark, leaf) for _ in range(8)]),
            ("bush", 14000, self.half, [self.bush(leaf) for _ in range(6)]),
            ("rock", 4000, self.half, [self.rock(stone) for _ in range(6)]),
            ("grass", 70000, self.half / 4, [self.tuft(blade) for _ in range(6)]),
        ]
        for name, count, spread, variants in kinds:
            for x, z in self.rng.uniform(-spread, spread, (round(count * self.share), 2)):
                x += np.sign(x) * 2.5 * (name != "grass" and abs(x) < 2.5)  # keeps the camera's trail clear
                yaw, scale = self.rng.uniform(0, 6.3), self.rng.uniform(0.7, 1.4)
                for mesh in variants[self.rng.integers(len(variants))]:
                    self.doc.node(name, [x, self.ground(x, z), z], yaw, scale=scale, mesh=mesh)


def forest(rng: np.random.Generator, blocks: int, times: Array) -> Document:
    wood = Forest(rng, blocks)
    wood.add_terrain()
    wood.add_plants()
    wood.doc.light("directional", [0, 0, 0], [1, 0.95, 0.85], 10000, yaw=-1.1, pitch=-0.6)
    sweep = np.sin(times * 1.3)
    wood.doc.camera(
        "walk",
        times,
        [[0, wood.ground(0, 50 - 5 * t) + 1.8, 50 - 5 * t] for t in times],
        -0.6 * sweep,
        np.full_like(times, -0.08),
    )
    wood.doc.camera("aerial", times, [[0, 45, 150 - 12 * t] for t in times], 0.3 * sweep, np.full_like(times, -0.4))
    return wood.doc
