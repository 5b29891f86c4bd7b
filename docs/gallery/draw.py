#!/usr/bin/env python3
"""Runs the built-in examples, and saves the picture that each draws beside this file. It needs Pillow."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from PIL import Image


def stream(keys: str) -> str:
    return f'output={{ gallery = {{ format = "png", {keys} }} }}'


def surface(field: str, value: float, colour: str) -> str:
    keys = f'isosurface = {{ field = "{field}", value = {value} }}, fields = ["{colour}"]'
    return stream(f"{keys}, camera = {{ size = [800, 450] }}")


# The runs are shortened where the picture does not need the rest.
SETTINGS = {
    "ahmed": (surface("q_criterion", 8000, "speed"), "time.end=0.08", "average={}"),
    "cavity": (stream('fields = ["speed"]'), "time.end=30"),
    "cube": (surface("q_criterion", 40, "speed"), "time.end=1.5", "average={}"),
    "cylinder": (stream('fields = ["speed"], slice = { z = 0.2 }'), "time.end=2"),
    "heat_sink": (stream('fields = ["temperature"], slice = { x = 0.02 }'), "time.accelerate=true"),
    "shear_layers": (stream('fields = ["vorticity"], range = [-40, 40]'),),
    "sphere": (
        stream('fields = ["speed"], slice = { z = 0 }, region = { min = [-2, -2, -2], max = [6, 2, 2] }'),
        "time.end=4",
    ),
    "sphere_array": (stream('fields = ["speed"], slice = { z = 5e-4 }'), "time.end=0.1"),
    "taylor_green": (surface("q_criterion", 0.5, "speed"), "time.end=8"),
    "vortex_street": (stream('fields = ["vorticity"], range = [-30, 30]'),),
}


def save_small(picture: Path, target: Path) -> None:
    image = Image.open(picture).convert("RGB")
    image.thumbnail((800, 450))
    image.save(target, quality=80)


def main() -> None:
    here = Path(__file__).resolve().parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", default=list(SETTINGS))
    parser.add_argument("--program", type=Path, default=here.parents[1] / "build/slipstream")
    options = parser.parse_args()
    for name in options.examples:
        with tempfile.TemporaryDirectory() as folder:
            case, out = Path(folder, "case.toml"), Path(folder, "out")
            case.write_bytes(subprocess.check_output([options.program, "example", name]))
            flags = [f"--set={setting}" for setting in SETTINGS[name]]
            subprocess.run([options.program, "run", case, "--out", out, "--quiet", *flags], check=True)
            save_small(max(out.glob("gallery/*.png")), here / f"{name}.webp")


if __name__ == "__main__":
    main()
