"""The kernels in ../kernels, by set and by name."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from numpy.random import Generator

from case import Case

ROOT = Path(__file__).parents[1] / "kernels"


@dataclass(frozen=True)
class Kernel:
    name: str
    source: Path
    case: Callable[[Generator], Case]


def in_sets(*folders: str) -> list[Kernel]:
    kernels = []
    for folder in folders:
        module = runpy.run_path(str(ROOT / folder / "cases.py"))
        kernels += [
            Kernel(name, ROOT / folder / f"{name}.cu", case)
            for name, case in module["CASES"].items()
        ]
    return kernels


def by_name() -> dict[str, Kernel]:
    folders = sorted(path.parent.name for path in ROOT.glob("*/cases.py"))
    return {kernel.name: kernel for kernel in in_sets(*folders)}


def named(*names: str) -> list[Kernel]:
    kernels = by_name()
    return [kernels[name] for name in names]
