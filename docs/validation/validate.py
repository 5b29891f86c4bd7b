#!/usr/bin/env python3
"""Runs the validation cases, and writes their results into README.md beside this file. Exits with 1 if any misses."""

import argparse
import sys
from pathlib import Path

from heat_studies import HEAT_STUDIES
from meshes import write_meshes
from motion_studies import MOTION_STUDIES
from studies import RESOLVED_STUDIES
from turbulent_studies import TURBULENT_STUDIES

STUDIES = RESOLVED_STUDIES | TURBULENT_STUDIES | HEAT_STUDIES | MOTION_STUDIES


def main() -> int:
    root = Path(__file__).resolve().parents[2]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=f"{', '.join(STUDIES)}; default all")
    parser.add_argument("--program", type=Path, default=root / "build/slipstream")
    parser.add_argument("--out", type=Path, default=root / "out/validation", help="the folder of the runs")
    parser.add_argument("--only", choices=["runs", "page"], help="for a GPU machine that has no Matplotlib")
    options = parser.parse_args()
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"there is no study {', '.join(unknown)}; choose from {', '.join(STUDIES)}")
    if options.only != "runs":
        import page  # Before the runs, so that a missing Matplotlib wastes none.

    options.out.mkdir(parents=True, exist_ok=True)
    passed = True
    for name in options.studies or STUDIES:
        study = STUDIES[name]
        if options.only != "page":
            write_meshes(options.out)
            for run in study.runs:
                run.make(options.program.resolve(), options.out)
        commands = [f"# {run.describe(options.out)}\n{run.command()}" for run in study.runs]
        findings = study.judge(*(run.monitor(options.out) for run in study.runs))
        for result in findings.results:
            verdict = "" if result.passes() else ": MISSED"
            print(f"{name}: {result.quantity}: {result.ours:.6g} for {result.published:.6g}{verdict}", flush=True)
            passed = passed and result.passes()
        if options.only != "runs":
            page.rewrite(name, commands, findings)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
