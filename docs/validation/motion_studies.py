"""The validation cases of moving bodies. README.md credits the published values."""

import numpy as np
from runs import Run, Table
from studies import Findings, Plot, Result, Study, since


def spinning_cylinder(*monitors: Table) -> Findings:
    results = []
    for name, monitor in zip(("spinning surface", "turning body"), monitors, strict=True):
        late = since(monitor, 90)
        # The window weighs out the shedding cycles that the interval cuts.
        window = np.hanning(len(late["time"]))
        lift = float(np.average(late["cylinder.coefficient_y"], weights=window))
        results.append(Result(f"Mean lift coefficient, {name}", lift, 2.48, 0.03))
    return Findings(results)


def oscillating_cylinder(monitor: Table) -> Findings:
    late, frequency = since(monitor, 40), 2 * np.pi / 5
    # Morison's coefficients come from the force's first harmonic.
    waves = np.stack([np.cos(frequency * late["time"]), np.sin(frequency * late["time"])], axis=1)
    with_speed, with_place = np.linalg.lstsq(waves, late["cylinder.coefficient_x"], rcond=None)[0]
    drag, mass = with_speed * 3 * np.pi / 8, -with_place * 2 / (np.pi * frequency)
    curves = {"Slipstream": (late["time"], late["cylinder.coefficient_x"])}
    return Findings(
        [Result("Morison's drag coefficient", drag, 2.09, 0.03), Result("Added-mass coefficient", mass, 1.45, 0.03)],
        [Plot("Time", "Force coefficient", curves)],
    )


TANK_CELLS = (240,)
WITHOUT_DYE = ("scalar={}", "output={}")


def stirred_tank(*monitors: Table) -> Findings:
    results, curves, turns = [], {}, 200 / 60
    for cells, monitor in zip(TANK_CELLS, monitors, strict=True):
        number = monitor["total_power"] / (997 * turns**3 * 0.1**5)
        mean = float(number[monitor["time"] * turns >= 15].mean())
        results.append(Result(f"Power number, {cells} cells", mean, 5, 0.15))
        shown = monitor["time"] * turns >= 1
        curves[f"{cells} cells"] = (monitor["time"][shown] * turns, number[shown])
    return Findings(results, [Plot("Turns", "Power number", curves, (5,))])


MOTION_STUDIES = {
    "spinning_cylinder": Study(
        (
            Run("surface", "spinning_cylinder.toml", ()),
            Run("turning", "spinning_cylinder.toml", ("body.cylinder.spin.surface_only=false",)),
        ),
        spinning_cylinder,
    ),
    "oscillating_cylinder": Study((Run("swing", "oscillating_cylinder.toml", ()),), oscillating_cylinder),
    "stirred_tank": Study(
        tuple(
            Run(f"tank{n}", "stirred_tank", (f"parameters.N={n}", "parameters.turns=25", *WITHOUT_DYE))
            for n in TANK_CELLS
        ),
        stirred_tank,
    ),
}
