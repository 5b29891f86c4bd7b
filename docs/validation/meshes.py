"""Writes the meshes that the validation cases read."""

from pathlib import Path

import numpy as np
from runs import Series


def write_stl(path: Path, corners: Series) -> None:
    records = np.zeros(len(corners), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = corners
    path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())


def skin(points: Series) -> Series:
    """The triangles between neighbouring lines of points. The last line joins the first."""
    beside = np.roll(points, -1, axis=0)
    a, b, c, d = points[:, :-1], points[:, 1:], beside[:, 1:], beside[:, :-1]
    return np.concatenate([np.stack(triangle, axis=2).reshape(-1, 3, 3) for triangle in ((a, b, c), (a, c, d))])


def solid(sections: Series) -> Series:
    """The closed surface through some convex sections."""
    first, last = (np.broadcast_to(sections[end].mean(axis=0), sections[:1].shape) for end in (0, -1))
    return skin(np.concatenate([first, sections, last]).swapaxes(0, 1))


def rectangle(x: float, ys: tuple[float, float], zs: tuple[float, float]) -> list[tuple[float, float, float]]:
    return [(x, ys[0], zs[0]), (x, ys[0], zs[1]), (x, ys[1], zs[1]), (x, ys[1], zs[0])]


def sphere(facets: int) -> Series:
    """A sphere with a diameter of 1, whose corners lie on the sphere."""
    down, around = np.meshgrid(np.linspace(0, np.pi, facets // 2 + 1), np.arange(facets) * 2 * np.pi / facets)
    rings = np.sin(down).round(12)  # So that each pole is one point.
    return skin(np.stack([rings * np.cos(around), rings * np.sin(around), np.cos(down)], axis=-1) / 2)


def ahmed_body() -> Series:
    """The body with a slant of 25 degrees, in millimetres, as a designer's program would export it."""
    angles, slant = np.linspace(0, np.pi / 2, 25), np.radians(25)
    nose = zip(100 - 100 * np.cos(angles), 100 - 100 * np.sin(angles), strict=True)
    sections = [rectangle(x, (inset - 194.5, 194.5 - inset), (50 + inset, 338 - inset)) for x, inset in nose]
    for x, top in ((1044 - 222 * np.cos(slant), 338), (1044, 338 - 222 * np.sin(slant))):
        sections.append(rectangle(x, (-194.5, 194.5), (50, top)))
    around = np.arange(36) * np.pi / 18
    stilts = [
        np.array([[(x + 15 * np.cos(angle), y - 15 * np.sin(angle), z) for angle in around] for z in (0, 60)])
        for x in (202, 672)
        for y in (-163.5, 163.5)
    ]
    return np.concatenate([solid(part) for part in (np.array(sections), *stilts)])


def channel_walls(slope: float) -> Series:
    """The solid layers between the periodic copies of the channel in turbulent_channel.toml."""
    gap, period = 2 * np.hypot(1, slope), 2.4
    bottoms = 0.2 + gap + period * np.arange(-2, 1)
    layers = [
        [rectangle(x, (low + slope * x, low + slope * x + period - gap), (-0.4, 3.6)) for x in (-0.4, 7.6)]
        for low in bottoms
    ]
    return np.concatenate([solid(np.array(layer)) for layer in layers])


def write_meshes(folder: Path) -> None:
    meshes = {
        "sphere": sphere(400),
        "ahmed": ahmed_body(),
        "aligned": channel_walls(0),
        "inclined": channel_walls(1 / 3),
    }
    for name, corners in meshes.items():
        write_stl(folder / f"{name}.stl", corners)
