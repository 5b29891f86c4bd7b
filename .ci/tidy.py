#!/usr/bin/env python3
"""Runs clang-tidy on each C++ source of a Ninja build, unless the same source has passed before."""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-14"


def fingerprint(build: Path, entry: dict[str, str]) -> str:
    """Hashes the checks, the compiler's flags, and every file that the source includes."""
    words = entry["command"].split()
    target = words[words.index("-o") + 1]
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps", target], text=True)
    names = [line.strip() for line in listing.splitlines() if line.startswith(" ")]
    if not names:
        raise RuntimeError(f"{target} has not been built")
    digest = hashlib.sha256()
    for text in [entry["command"].encode(), Path(".clang-tidy").read_bytes()]:
        digest.update(text.replace(os.getcwdb(), b""))
    for name in names:
        digest.update((build / name).read_bytes().replace(os.getcwdb(), b""))
    return digest.hexdigest()


def passes(build: Path, cache: Path, entry: dict[str, str]) -> bool:
    mark = cache / fingerprint(build, entry)
    if mark.exists():
        return True
    result = subprocess.run([TIDY, "--quiet", "-p", build, entry["file"]], capture_output=True, text=True, check=False)
    if result.returncode == 0:
        mark.touch()
    else:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    sources = [entry for entry in entries if entry["file"].endswith((".cpp", ".cxx"))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(lambda entry: passes(build, cache, entry), sources))) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
