"""Checks and times several runners on the same kernels, and prints the table."""

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from catalogue import Kernel
from runner import Job, Runner

SEED = 1
ROUNDS = 3

Times = dict[str, float]
Factory = Callable[[Job], Runner]


@dataclass
class Row:
    kernel: str
    job: Job
    runners: dict[str, Runner] = field(default_factory=dict)
    ms: Times = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    def cell(self, name: str) -> str:
        if name in self.errors:
            return "FAILED"
        return f"{self.ms[name]:.4g}" if name in self.ms else "ok"


@dataclass(frozen=True)
class Table:
    title: str
    kernels: Sequence[Kernel]
    factories: dict[str, Factory]
    ratios: Mapping[str, Callable[[Times], float]] = field(default_factory=dict)
    remark: Callable[[Row], str] = lambda _: ""  # Follows a timed row.

    def show(self, timed: bool) -> bool:
        """Prints each row as it is measured, and tells whether every result was right."""
        ratios = self.ratios if timed else {}
        figures: dict[str, dict[str, float]] = {label: {} for label in ratios}
        correct = 0
        print(f"\n{self.title}")
        print(line("kernel", [name + " ms" * timed for name in self.factories] + list(ratios)))
        for kernel in self.kernels:
            with tempfile.TemporaryDirectory() as scratch:
                job = Job(kernel.source, kernel.case(np.random.default_rng(SEED)), Path(scratch))
                row = self.measure(Row(kernel.name, job), ROUNDS * timed)
                cells, remark = [row.cell(name) for name in self.factories], ""
                if timed and not row.errors:
                    for label, ratio in ratios.items():
                        figures[label][kernel.name] = ratio(row.ms)
                        cells.append(f"{ratio(row.ms):.2f}x")
                    remark = self.remark(row)
            print(f"{line(kernel.name, cells)}  {remark}".rstrip(), flush=True)
            for name, error in row.errors.items():
                print(f"  {name}: {error}")
            correct += not row.errors
        print(f"{correct}/{len(self.kernels)} correct")
        for label, by_kernel in figures.items():
            if len(by_kernel) > 1:
                print(f"{label}: {summary(by_kernel)}")
        return correct == len(self.kernels)

    def measure(self, row: Row, rounds: int) -> Row:
        """Checks every runner, then times them in turns and keeps each one's lowest median."""
        for turn in range(1 + rounds):
            for name, factory in self.factories.items():
                try:
                    if turn == 0:
                        row.runners[name] = factory(row.job)
                        row.runners[name].check()
                    elif name not in row.errors:
                        median = row.runners[name].median_ms()
                        row.ms[name] = min(row.ms.get(name, math.inf), median)
                except Exception as error:  # One broken kernel must not hide the others.
                    row.errors[name] = f"{type(error).__name__}: {error}"
        return row


def line(heading: str, cells: list[str]) -> str:
    return f"{heading:<18}" + "".join(f"{cell:>16}" for cell in cells)


def summary(ratios: dict[str, float]) -> str:
    lowest = min(ratios, key=ratios.__getitem__)
    mean = geometric_mean(ratios.values())
    return f"geometric mean {mean:.2f}x, lowest {ratios[lowest]:.2f}x ({lowest})"
