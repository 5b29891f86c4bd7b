"""The validation cases of the wall model. README.md credits the published values."""

from itertools import product

import numpy as np
from runs import Run, Table
from studies import Findings, Plot, Result, Study, since

# Each case moves its grid by these shares of the finest cell. A grid that stands on the floor moves only along it.
PLACEMENTS = ((0.0, 0.0, 0.0), (0.3, 0.5, 0.2), (0.7, 0.2, 0.6))
PASSAGE = 1.044 / 40
AHMED_DRAG = 0.299
AHMED_MESH = (
    'body.car={ file = "ahmed.stl", scale = 0.001, wall_model = true, reference = { area = 0.112032, speed = 40 } }'
)


def mean(monitor: Table, column: str, start: float) -> float:
    return float(since(monitor, start)[column].mean())


def car(name: str, *settings: str, cells: int = 400) -> Run:
    return Run(name, "ahmed", (f"parameters.N={cells}", *settings))


def placed_car(number: int, *settings: str) -> Run:
    x, y, _ = (0.0025 * share for share in PLACEMENTS[number])
    name = f"{'mesh' if settings else 'car'}{number}"
    return car(name, f"grid.origin=[{-2.56 - x:.6g}, {-1.92 - y:.6g}, 0]", *settings)


def ahmed(*monitors: Table) -> Findings:
    results, curves = [], {}
    for (shape, number), monitor in zip(product(("exact shape", "STL"), (1, 2, 3)), monitors, strict=True):
        drag = mean(monitor, "car.coefficient_x", 3 * PASSAGE)
        results.append(Result(f"Mean drag coefficient, {shape}, placement {number}", drag, AHMED_DRAG, 0.07))
        shown = since(monitor, PASSAGE)
        curves[f"{shape} {number}"] = (shown["time"] / PASSAGE, shown["car.coefficient_x"])
    results.append(Result("Mean lift coefficient", mean(monitors[0], "car.coefficient_z", 3 * PASSAGE), 0.345))
    return Findings(results, [Plot("Body lengths of travel", "Drag coefficient", curves, (AHMED_DRAG,))])


# A uniform grid would take six minutes in the example's tunnel. The body blocks 2.3% of this one.
SMALL_TUNNEL = ("grid.origin=[-1.92, -1.28, 0]", "grid.size=[5.12, 2.56, 1.92]")
AHMED_VARIANTS = {
    "slant of 12.5°": (car("flat", "body.car.slant=12.5"), 0.230),
    "slant of 35°": (car("steep", "body.car.slant=35"), 0.279),
    "no-slip floor": (car("floor", 'boundary.z_min={ type = "wall", wall_model = true }'), AHMED_DRAG),
    "cells of 5 mm": (car("nested", *SMALL_TUNNEL, cells=200), AHMED_DRAG),
    "cells of 5 mm everywhere": (car("uniform", *SMALL_TUNNEL, "grid.spacing=0.005", "refine={}"), AHMED_DRAG),
}


def ahmed_variants(*monitors: Table) -> Findings:
    return Findings(
        [
            Result(f"Mean drag coefficient, {name}", mean(monitor, "car.coefficient_x", 3 * PASSAGE), published)
            for (name, (_, published)), monitor in zip(AHMED_VARIANTS.items(), monitors, strict=True)
        ]
    )


BULK_VELOCITY = {2000: 21.8, 5186: 24.1}
CHANNELS = list(product(BULK_VELOCITY, (10, 20), ("aligned", "inclined")))


def channel_run(reynolds: int, cells: int, walls: str) -> Run:
    inclined = ("parameters.slope=1/3", "body.walls.file=inclined.stl") if walls == "inclined" else ()
    return Run(
        f"{walls}{reynolds}_{cells}",
        "turbulent_channel.toml",
        (f"parameters.Re={reynolds}", f"parameters.N={cells}", *inclined),
    )


def channel(*monitors: Table) -> Findings:
    results = []
    for (reynolds, cells, walls), monitor in zip(CHANNELS, monitors, strict=True):
        slope, start = 1 / 3 if walls == "inclined" else 0, monitor["time"][-1] / 2
        # The flow along x is the bulk velocity times the channel's height of 2, and the box is 2.4 high.
        bulk = mean(monitor, "box_velocity_x", start) * 2.4 / 2
        force = mean(monitor, "walls.force_x", start) + slope * mean(monitor, "walls.force_y", start)
        stress = force / (2 * 7.2 * 3.2 * (1 + slope**2))
        name = f"Friction coefficient, Re_τ {reynolds:,}, {2 * cells} cells, {walls}"
        results.append(Result(name, 2 * stress / bulk**2, 2 / BULK_VELOCITY[reynolds] ** 2, 0.12))
    return Findings(results)


PIPE_CELLS = (10, 20)


def pipe(*monitors: Table) -> Findings:
    results = []
    for cells, monitor in zip(PIPE_CELLS, monitors, strict=True):
        drop = mean(monitor, "first.pressure", 8) - mean(monitor, "second.pressure", 8)
        results += [
            Result(f"Friction factor, {cells} cells", drop / (20 * 1000 / 2), 0.0180, 0.15),
            Result(f"Flow rate in m³/s, {cells} cells", mean(monitor, "second.flow_rate", 8), np.pi / 400, 0.005),
        ]
    return Findings(results)


def cube_run(number: int) -> Run:
    origin = ", ".join(f"{-5 - share / 32:.6g}" for share in PLACEMENTS[number])
    return Run(f"cube{number}", "cube", ("parameters.N=32", "time.end=10", f"grid.origin=[{origin}]"))


def cube(*monitors: Table) -> Findings:
    drags = (mean(monitor, "cube.coefficient_x", 2) for monitor in monitors)
    return Findings(
        [Result(f"Mean drag coefficient, placement {n}", drag, 1.05, 0.05) for n, drag in enumerate(drags, 1)]
    )


PLATE_SHIFTS = (0, 0.1, 0.25, 0.4, 0.5)


def plate(*monitors: Table) -> Findings:
    return Findings(
        [
            Result(f"Drag coefficient, shifted by {shift} cells", mean(monitor, "plate.coefficient_x", 1), 0.0188, 0.3)
            for shift, monitor in zip(PLATE_SHIFTS, monitors, strict=True)
        ]
    )


ROUGHNESS_LENGTHS = (0.01, 0.1, 0.5)


def wind(*monitors: Table) -> Findings:
    results = []
    for length, monitor in zip(ROUGHNESS_LENGTHS, monitors, strict=True):
        heights = [
            Result(
                f"Speed in m/s in cell {cell}, z₀ = {length / 5:g} cells",
                monitor[f"cell{cell}.velocity_x"][-1],
                0.5 / 0.41 * np.log((5 * cell - 2.5) / length + 1),
                0.1,
            )
            for cell in (3, 4, 5, 6, 8, 10, 20)
        ]
        results.append(max(heights, key=lambda result: abs(result.error())))
    return Findings(results)


TURBULENT_STUDIES = {
    "laminar_plate": Study(
        tuple(Run(f"plate{shift}", "laminar_plate.toml", (f"parameters.shift={shift}",)) for shift in PLATE_SHIFTS),
        plate,
    ),
    "open_country": Study(
        tuple(Run(f"wind{z0}", "open_country.toml", (f"parameters.z0={z0}",)) for z0 in ROUGHNESS_LENGTHS), wind
    ),
    "turbulent_channel": Study(tuple(channel_run(*case) for case in CHANNELS), channel),
    "turbulent_pipe": Study(tuple(Run(f"pipe{n}", "turbulent_pipe", (f"parameters.N={n}",)) for n in PIPE_CELLS), pipe),
    "cube": Study(tuple(map(cube_run, range(3))), cube),
    "ahmed": Study((*map(placed_car, range(3)), *(placed_car(number, AHMED_MESH) for number in range(3))), ahmed),
    "ahmed_variants": Study(tuple(run for run, _ in AHMED_VARIANTS.values()), ahmed_variants),
}
