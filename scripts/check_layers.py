#!/usr/bin/env python3
"""Checks that the folders of the C++ source include one another in one direction only.

A file may include files of its own layer, and of the layers that come before it in ORDER, except
for the pairs in KEPT_APART. Every source file must lie in a layer, so a new folder has to be given
its place here.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path


def within(folder: str, names: str) -> list[str]:
    return [f"{folder}/{name}" for name in names.split()]


#: The layers, from the lowest to the highest. A layer is a folder with its subfolders, or one file.
ORDER = [
    "core",
    "formula",
    "physics",
    *within("solver", "kernels problem backend model host cuda transpose transform deck"),
    *within("solver", "particles diagnostics initial stepping planning reference"),
    *within("io", "file hdf5 deck table checkpoint snapshot field_file run"),
    *within("app", "job.hpp settings time fields simulation run analysis cli python"),
]

#: The first of each pair may not include the second, although the second comes earlier in ORDER.
KEPT_APART = [("solver/cuda", "solver/host"), ("io", "physics"), ("io", "solver")]

#: Top-level folders that hold no part of the product.
IGNORED = re.compile(r"\..*|build.*|runs|tests")

SUFFIXES = {".hpp", ".cpp", ".cuh", ".cu", ".h", ".c"}
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def layer_of(path: Path) -> str | None:
    if ".." in path.parts:
        return None
    return next((layer for layer in ORDER if path.is_relative_to(layer)), None)


def objection(layer: str, included: Path) -> str | None:
    """Says why a file of `layer` may not include the file `included`, or returns None if it may."""
    other = layer_of(included)
    if other is None:
        return f"{included} is in no layer; write its path from the root of the repository"
    if ORDER.index(other) > ORDER.index(layer):
        return f"{layer} may not include {included}, because {other} is a higher layer"
    for user, used in KEPT_APART:
        if Path(layer).is_relative_to(user) and included.is_relative_to(used):
            return f"{layer} may not include {included}, because {user} is independent of {used}"
    return None


def sources(root: Path) -> Iterator[Path]:
    for folder in sorted(root.iterdir()):
        if not IGNORED.fullmatch(folder.name):
            found = [folder, *sorted(folder.rglob("*"))]
            yield from (path.relative_to(root) for path in found if path.suffix in SUFFIXES)


def violations(root: Path, source: Path) -> Iterator[str]:
    layer = layer_of(source)
    if layer is None:
        yield f"{source}: is in no layer; move it, or add its folder to scripts/check_layers.py"
        return
    for number, line in enumerate((root / source).read_text("utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        is_ours = include and (include[1] == '"' or (root / include[2]).is_file())
        if include and is_ours and (reason := objection(layer, Path(include[2]))):
            yield f"{source}:{number}: {reason}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).resolve().parents[1])
    root = parser.parse_args().root
    files = list(sources(root)) if root.is_dir() else []
    if not files:
        parser.error(f"there is no C++ source in {root}")

    found = [message for source in files for message in violations(root, source)]
    print("\n".join(found) or f"The includes of {len(files)} files follow the order of the layers.")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
