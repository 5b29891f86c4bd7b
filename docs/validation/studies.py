"""What a validation case is, and those whose flow the grid resolves. README.md credits the published values."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from runs import Run, Series, Table, read_table


@dataclass(frozen=True)
class Result:
    quantity: str
    ours: float
    published: float
    allowed: float | None = None  # As a share of the published value, or as a difference from a published 0.

    def error(self) -> float:
        return self.ours / self.published - 1 if self.published else self.ours

    def passes(self) -> bool:
        return self.allowed is None or abs(self.error()) <= self.allowed


@dataclass(frozen=True)
class Plot:
    x_label: str
    y_label: str
    ours: dict[str, tuple[Series, Series]]
    levels: tuple[float, ...] = ()  # Published values, as lines across the plot.
    points: tuple[Series, Series] | None = None  # Published values.


@dataclass(frozen=True)
class Findings:
    results: list[Result]
    plots: list[Plot] = field(default_factory=list)


@dataclass(frozen=True)
class Study:
    runs: tuple[Run, ...]
    judge: Callable[..., Findings]  # It takes each run's monitor.


def since(monitor: Table, time: float) -> Table:
    return {name: column[monitor["time"] >= time] for name, column in monitor.items()}


def history(monitor: Table, column: str, label: str, *levels: float) -> Plot:
    return Plot("Time, s", label, {"Slipstream": (monitor["time"], monitor[column])}, levels)


def steady_cylinder(
    published: tuple[float, float, float], allowed: tuple[float | None, ...]
) -> Callable[[Table], Findings]:
    def judge(monitor: Table) -> Findings:
        late = since(monitor, 0.8 * monitor["time"][-1])
        difference = late["front.pressure"] - late["back.pressure"]
        ours = (late["cylinder.coefficient_x"].mean(), late["cylinder.coefficient_y"].mean(), difference.mean())
        names = ("Drag coefficient", "Lift coefficient", "Pressure difference, Pa")
        return Findings([Result(*row) for row in zip(names, ours, published, allowed, strict=True)])

    return judge


def vortex_street(monitor: Table) -> Findings:
    late = since(monitor, monitor["time"][-1] - 2)
    time, drag, lift = late["time"], late["cylinder.coefficient_x"], late["cylinder.coefficient_y"]
    rises = np.flatnonzero((lift[:-1] < 0) & (lift[1:] >= 0))
    crossings = [np.interp(0, lift[row : row + 2], time[row : row + 2]) for row in rises]
    return Findings(
        [
            Result("Strouhal number", float(0.1 / np.diff(crossings).mean()), 0.30184, 0.01),
            Result("Largest drag coefficient", drag.max(), 3.22739, 0.01),
            Result("Largest lift coefficient", lift.max(), 0.98657),
        ],
        [
            history(late, "cylinder.coefficient_x", "Drag coefficient", 3.164263, 3.22739),
            history(late, "cylinder.coefficient_y", "Lift coefficient", -1.02129, 0.98657),
        ],
    )


def sphere_drag(monitor: Table) -> float:
    return float(since(monitor, 0.8 * monitor["time"][-1])["sphere.coefficient_x"].mean())


def sphere(slow: Table, fast: Table) -> Findings:
    cases = ((100, slow, 1.102), (300, fast, 0.656))
    return Findings(
        [Result(f"Mean drag coefficient, Re {re}", sphere_drag(run), drag, 0.04) for re, run, drag in cases],
        [history(since(run, 3), "sphere.coefficient_x", f"Drag coefficient, Re {re}", drag) for re, run, drag in cases],
    )


def sphere_mesh(mesh: Table, exact: Table) -> Findings:
    return Findings(
        [Result("Drag coefficient, beside the exact sphere's", sphere_drag(mesh), sphere_drag(exact), 0.005)]
    )


ARRAY_DRAG = {0.064: 2.810, 0.216: 7.442, 0.45: 28.1}


def sphere_array(*monitors: Table) -> Findings:
    side, acceleration, viscosity = 1e-3, 1e-4, 1e-6
    results = []
    for (solid, published), monitor in zip(ARRAY_DRAG.items(), monitors, strict=True):
        radius = side * (3 * solid / (4 * np.pi)) ** (1 / 3)
        drag = acceleration * side**3 / (6 * np.pi * viscosity * radius * monitor["box_velocity_x"][-1])
        results.append(Result(f"Drag factor K, {solid:.1%} solid", drag, published, 0.02))
    return Findings(results)


def taylor_green(monitor: Table) -> Findings:
    published = read_table(Path(__file__).with_name("taylor_green.csv"))
    time, energy = monitor["time"], monitor["kinetic_energy"]
    error = np.abs(np.interp(published["t"], time, energy) - published["kinetic_energy"]).max()
    curves = (("Kinetic energy", energy, "kinetic_energy"), ("Dissipation", -np.gradient(energy, time), "dissipation"))
    return Findings(
        [Result("Largest error of the energy up to t = 12", error, 0, 0.002)],
        [
            Plot("Time, s", label, {"Slipstream": (time, ours)}, points=(published["t"], published[column]))
            for label, ours, column in curves
        ],
    )


FINE = "parameters.N=40"
NESTED = ("parameters.N=10", "refine.near={ level = 2, min = [0.1, 0.08], max = [0.5, 0.32] }")
STEADY_2D = steady_cylinder((5.57953523384, 0.010618948146, 0.11752016697), (0.003, 0.05, 0.02))
MESH = 'body.sphere={ file = "sphere.stl", reference = { area = "pi / 4", speed = 1 } }'

RESOLVED_STUDIES = {
    "cylinder_2d": Study((Run("steady", "vortex_street", (FINE, "parameters.U=0.2", "time.end=40")),), STEADY_2D),
    "vortex_street": Study((Run("shedding", "vortex_street", (FINE, "time.end=16")),), vortex_street),
    "nested_cylinders": Study(
        (
            Run("nested_steady", "vortex_street", (*NESTED, "parameters.U=0.2", "time.end=40")),
            Run("nested_shedding", "vortex_street", (*NESTED, "time.end=16")),
        ),
        lambda steady, shedding: Findings(STEADY_2D(steady).results + vortex_street(shedding).results),
    ),
    "cylinder_3d": Study(
        (Run("duct", "cylinder", (FINE,)),), steady_cylinder((6.185333, 0.009401, 0.171007), (0.01, 0.05, None))
    ),
    "sphere": Study(
        (Run("re100", "sphere", (FINE,)), Run("re300", "sphere", (FINE, "parameters.Re=300", "time.end=55"))), sphere
    ),
    "sphere_mesh": Study(
        (Run("mesh", "sphere", ("parameters.N=20", MESH)), Run("exact", "sphere", ("parameters.N=20",))), sphere_mesh
    ),
    "sphere_array": Study(
        tuple(
            Run(f"array{solid}", "sphere_array", (f"parameters.solid={solid}", "time.end=1")) for solid in ARRAY_DRAG
        ),
        sphere_array,
    ),
    "taylor_green": Study(
        (Run("breakdown", "taylor_green", ("parameters.N=256", "parameters.Re=1600", "monitor.every=0.1")),),
        taylor_green,
    ),
}
