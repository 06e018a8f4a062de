#!/usr/bin/python3
"""Checks the includes of source trees against the layers in each tree's layers.txt.

    layers.py TREE...

A unit is a .c file together with its header. It may include units of its own layer, as long as
that makes no circle, and of the layers listed before it.
"""
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# These are entry points, which nothing calls.
NEED_NO_HEADER = {"main.c", "probes.c"}


def unit_of(tree: Path, file: Path) -> str:
    return str(file.relative_to(tree).with_suffix(""))


def layer_of(unit: str, layers: list[str]) -> int | None:
    """A line names a folder, with a slash at its end, or one unit. The longest match holds."""
    matches = [name for name in layers
               if name in (unit, "./") or (name.endswith("/") and unit.startswith(name))]
    return layers.index(max(matches, key=len)) if matches else None


def included_by(tree: Path, file: Path) -> Iterator[Path]:
    for name in re.findall(r'^\s*#\s*include\s+"(.+)"', file.read_text(), re.MULTILINE):
        yield from [path.resolve() for path in (file.parent / name, tree / name)
                    if path.exists()][:1]


def faults_of(tree: Path) -> Iterator[str]:
    lines = (tree / "layers.txt").read_text().splitlines()
    layers = [line.split()[0] for line in lines if line.strip() and not line.startswith("#")]
    uses: dict[str, set[str]] = {}

    for file in sorted(tree.rglob("*.[ch]")):
        unit, name = unit_of(tree, file), file.relative_to(tree.parent)
        layer = layer_of(unit, layers)
        included = list(included_by(tree, file))
        if layer is None:
            yield f"{name} is in no layer; add its folder to {tree.name}/layers.txt"
            continue
        if (file.suffix == ".c" and file.name not in NEED_NO_HEADER
                and file.with_suffix(".h") not in included):
            yield f"{name} must include a header of its own, {file.stem}.h"
        uses.setdefault(unit, set()).update({unit_of(tree, path) for path in included} - {unit})
        for path in included:
            if (layer_of(unit_of(tree, path), layers) or 0) > layer:
                yield f"{name} includes {path.relative_to(tree)}, which is in a higher layer"
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield f"{tree.name} has an include cycle: " + " -> ".join(reversed(error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(fault for name in sys.argv[1:] for fault in faults_of(Path(name).resolve()))
             or None)
