"""The night street: 30,518 static instances, 1,765 spot and 661 point lights, 600 walkers and 24 cars."""

from typing import Any

import numpy as np

from glb import Array, Document, Numbers, Shape

BLOCK_PITCH, BLOCK_HALF, KERB = 60.0, 21.0, 0.15

Side = tuple[Array, float]  # a block's centre, and the way that one of its sides faces


def street_props() -> dict[str, Shape]:
    """Name -> shape of the things that stand on a pavement."""
    bench = Shape()
    for k in range(4):
        bench.box([0, 0.45, -0.18 + 0.12 * k], [1.6, 0.04, 0.09]).box([0, 0.58 + 0.11 * k, -0.26], [1.6, 0.08, 0.03])
    railing = Shape().tube([-0.9, 1, 0], [0.9, 1, 0], 0.03, sides=8)
    for x in np.linspace(-0.9, 0.9, 9):
        railing.tube([x, 0, 0], [x, 1, 0], 0.02, sides=6)
    chair = Shape().box([0, 0.45, 0], [0.42, 0.04, 0.42]).box([0, 0.75, -0.2], [0.42, 0.3, 0.03])
    for x in (-1, 1):
        bench.box([0.7 * x, 0.22, 0], [0.06, 0.44, 0.45])
        chair.tube([0.19 * x, 0, 0.19], [0.19 * x, 0.45, 0.19], 0.02, sides=6)
        chair.tube([0.19 * x, 0, -0.2], [0.19 * x, 0.9, -0.2], 0.02, sides=6)
    return {
        "bench": bench,
        "railing": railing,
        "chair": chair,
        "table": Shape().tube([0, 0, 0], [0, 0.72, 0], 0.04).tube([0, 0.72, 0], [0, 0.76, 0], 0.4, sides=24),
        "bin": Shape().tube([0, 0, 0], [0, 0.8, 0], 0.22, 0.28, 20).ball([0, 0.8, 0], [0.28, 0.14, 0.28], 6),
        "hydrant": Shape()
        .tube([0, 0, 0], [0, 0.6, 0], 0.11)
        .ball([0, 0.6, 0], 0.13, 6)
        .tube([-0.2, 0.4, 0], [0.2, 0.4, 0], 0.05),
        "bollard": Shape().tube([0, 0, 0], [0, 0.85, 0], 0.07).ball([0, 0.9, 0], 0.1, 6),
        "planter": Shape().box([0, 0.2, 0], [0.6, 0.4, 0.6]).ball([0, 0.7, 0], 0.38, 10),
        "crates": Shape().box([0, 0.25, 0], [0.6, 0.5, 0.5]).box([0.06, 0.7, 0.03], [0.45, 0.4, 0.4]),
        "cone": Shape().box([0, 0.02, 0], [0.35, 0.04, 0.35]).tube([0, 0, 0], [0, 0.6, 0], 0.14, 0.02, 16),
        "roadsign": Shape().tube([0, 0, 0], [0, 2.6, 0], 0.03).tube([0, 2.3, 0.03], [0, 2.3, 0.05], 0.3, sides=20),
        "sapling": Shape().tube([0, 0, 0], [0, 2.2, 0], 0.07).ball([0, 2.7, 0], [0.7, 0.8, 0.7], 12),
    }


def street_parts() -> dict[str, Shape]:
    """Name -> shape of the things on facades and roads; a facade part faces +Z."""
    window = Shape().box([0, -0.85, 0.1], [1.6, 0.1, 0.25]).box([0, 0.85, 0.05], [1.5, 0.12, 0.12])
    balcony = Shape().box([0, -0.9, 0.45], [2.2, 0.1, 0.9]).box([0, 0.05, 0.88], [2.2, 0.05, 0.05])
    for x in (-0.65, 0, 0.65):
        window.box([x, 0, 0.04], [0.08, 1.6, 0.08])
    for x in np.linspace(-1.05, 1.05, 10):
        balcony.tube([x, -0.85, 0.88], [x, 0.05, 0.88], 0.018, sides=6)
    walker = Shape().ball([0, 1.62, 0], 0.11, 6).ball([0, 1.15, 0], [0.21, 0.36, 0.14], 8)
    car = Shape().box([0, 0.6, 0], [1.7, 0.6, 4.0]).ball([0, 0.9, 0.2], [0.8, 0.55, 1.3], 10)
    for x in (-1, 1):
        walker.tube([0.09 * x, 0, 0.15 * x], [0.09 * x, 0.9, 0], 0.06, 0.08, 8)
        walker.tube([0.27 * x, 0.8, -0.1 * x], [0.22 * x, 1.4, 0], 0.04, sides=8)
        for z in (-1.3, 1.3):
            car.tube([0.68 * x, 0.32, z], [0.88 * x, 0.32, z], 0.32, sides=16)
    return {
        "window": window,
        "balcony": balcony,
        "walker": walker,
        "car": car,
        "building": Shape().box([0, 0.5, 0], [1, 1, 1]),
        "awning": Shape().box([0, 0, 0.7], [4, 0.08, 1.4]).box([0, -0.14, 1.38], [4, 0.2, 0.04]),
        "signboard": Shape().box([0, 0, 0.25], [2.2, 0.6, 0.1]).box([0, 0, 0.1], [0.1, 0.1, 0.2]),
        "lamp": Shape()
        .tube([0, 0, 0], [0, 6.3, 0], 0.1, 0.06)
        .tube([0, 6.25, 0], [0, 6.25, 1.5], 0.04)
        .box([0, 6.2, 1.5], [0.3, 0.1, 0.6]),
    }


def beside(side: Side, along: float, out: float, height: float) -> Array:
    """A point `out` metres in front of the facades of one side of a block."""
    centre, yaw = side
    forward, right = np.array([np.sin(yaw), 0, np.cos(yaw)]), np.array([np.cos(yaw), 0, -np.sin(yaw)])
    return centre + forward * (BLOCK_HALF + out) + right * along + np.array([0, height, 0])


class Street:
    """A street under construction. The order in which the steps draw from `rng` is part of the scene."""

    def __init__(self, rng: np.random.Generator, blocks: int) -> None:
        self.doc, self.rng, self.share = Document(), rng, blocks * blocks / 64
        self.offsets = (np.arange(blocks) - blocks // 2 + 0.5) * BLOCK_PITCH
        self.cars = round(24 * self.share)
        self.props = street_props()
        self.meshes = {name: self.variants(name, shape) for name, shape in (self.props | street_parts()).items()}
        self.sides: list[Side] = []
        self.shops: list[tuple[Side, float]] = []
        self.lamps: list[Array] = []

    def variants(self, name: str, shape: Shape) -> list[int]:
        meshes = []
        for _ in range(5):
            colour = self.rng.uniform(0.25, 0.65) * self.rng.uniform(0.6, 1, 3)
            meshes.append(self.doc.mesh(name, shape, self.doc.material(colour, float(self.rng.uniform(0.4, 0.9)))))
        return meshes

    def put(self, name: str, at: Numbers, yaw: float = 0.0, **more: Any) -> int:
        return self.doc.node(name, at, yaw, mesh=int(self.rng.choice(self.meshes[name])), **more)

    def add_blocks(self) -> None:
        road = self.doc.mesh(
            "road", Shape().quad([0, 0, 0], [0, 0, 30], [30, 0, 0]), self.doc.material([0.16] * 3, 0.7)
        )
        pavement = self.doc.mesh(
            "pavement", Shape().box([0, KERB / 2, 0], [50, KERB, 50]), self.doc.material([0.4] * 3)
        )
        for centre in (np.array([x, 0, z]) for x in self.offsets for z in self.offsets):
            self.doc.node("road", centre, mesh=road)
            self.doc.node("pavement", centre, mesh=pavement)
            for plot in ([x, 0, z] for x in (-14, 0, 14) for z in (-14, 0, 14) if x or z):
                self.put("building", centre + plot, scale=[14, self.rng.uniform(17, 24), 14])
            for quarter in range(4):
                self.add_facade((centre, quarter * np.pi / 2))

    def add_facade(self, side: Side) -> None:
        self.sides.append(side)
        for along in (-14, 0, 14):
            self.shops.append((side, along))
            self.put("awning", beside(side, along - 3, 0, 3.2), side[1])
            self.put("signboard", beside(side, along + 3, 0, 3.3), side[1])
            for dx, height in ((dx, h) for dx in (-5.1, -1.7, 1.7, 5.1) for h in (5.5, 8.7, 11.9, 15.1)):
                self.put(
                    "balcony" if self.rng.random() < 0.25 else "window", beside(side, along + dx, 0, height), side[1]
                )
        for along in (-18, -6, 6, 18):
            self.put("lamp", beside(side, along, 3.6, KERB), side[1])
            self.lamps.append(beside(side, along, 5.1, 6.15))

    def add_props(self) -> None:
        for _ in range(round(30518 * self.share) - len(self.doc.json["nodes"])):
            side = self.sides[self.rng.integers(len(self.sides))]
            out = self.rng.choice([0.7, 3.2]) + self.rng.uniform(-0.3, 0.3)
            name, at = str(self.rng.choice(list(self.props))), beside(side, self.rng.uniform(-23, 23), out, KERB)
            self.put(name, at, side[1] + self.rng.normal(0, 0.3), scale=self.rng.uniform(0.85, 1.15))

    def add_lights(self) -> None:
        for at in self.lamps:
            self.doc.light(
                "spot", at, [1, 0.8, 0.55], self.rng.uniform(700, 1000), self.rng.uniform(13, 17), 1.1, pitch=-np.pi / 2
            )
        for k in self.rng.permutation(len(self.shops))[: round(1765 * self.share) - len(self.lamps) - 2 * self.cars]:
            side, along = self.shops[k]
            self.doc.light(
                "spot",
                beside(side, along + 3, 1.3, 4.5),
                self.rng.uniform(0.3, 1, 3),
                250,
                self.rng.uniform(5, 8),
                0.7,
                yaw=side[1],
                pitch=-1.0,
            )
        for k in self.rng.permutation(len(self.shops))[: round(661 * self.share)]:
            side, along = self.shops[k]
            self.doc.light(
                "point",
                beside(side, along - 3, 1.0, 2.6),
                [1, self.rng.uniform(0.4, 0.9), self.rng.uniform(0.2, 0.7)],
                90,
                self.rng.uniform(6, 10),
            )

    def add_walkers(self) -> None:
        for _ in range(round(600 * self.share)):
            side, along, out = (
                self.sides[self.rng.integers(len(self.sides))],
                self.rng.uniform(-10, 10),
                self.rng.uniform(1.5, 2.4),
            )
            heading = self.rng.choice([-1, 1])
            path = [beside(side, along + heading * d, out, KERB) for d in (-7, 7)]
            self.doc.animate(self.put("walker", path[0], side[1] + heading * np.pi / 2), "translation", [0, 10], path)

    def add_cars(self) -> None:
        for k in range(self.cars):
            heading, x = (-1) ** k, 0 if k < 4 else self.rng.choice(self.offsets[1:]) - BLOCK_PITCH / 2
            z = 10 - 28 * k if k < 4 else self.rng.uniform(self.offsets[0], self.offsets[-1])
            path = [[x + 2.4 * heading, 0, z - heading * d] for d in (0, 70)]
            car = self.put("car", path[0], 0 if heading > 0 else np.pi)
            self.doc.animate(car, "translation", [0, 10], path)
            for dx in (-0.6, 0.6):
                self.doc.light("spot", [dx, 0.7, -2.15], [0.9, 0.95, 1], 3000, 25, 0.5, pitch=-0.1, parent=car)


def street(rng: np.random.Generator, blocks: int, times: Array) -> Document:
    town = Street(rng, blocks)
    town.add_blocks()
    town.add_props()
    town.add_lights()
    town.add_walkers()
    town.add_cars()
    sweep = np.sin(times * 1.3)
    town.doc.camera("walk", times, [[4.3, 1.8, 44 - 5 * t] for t in times], -0.6 * sweep, np.full_like(times, -0.08))
    town.doc.camera("aerial", times, [[20, 130, 110 - 12 * t] for t in times], 0.3 * sweep, np.full_like(times, -1.15))
    return town.doc
