"""Something that is checked and timed, and how one median is taken."""

import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from case import Array, Case

TIMEOUT_S = 600


@dataclass(frozen=True)
class Job:
    """A kernel, its launch, and a folder for files that are needed only while it is measured."""

    source: Path
    case: Case
    scratch: Path

    def check(self, outputs: dict[str, Array]) -> None:
        if problem := self.case.mismatch(outputs):
            raise RuntimeError(problem)


class Runner(Protocol):
    def check(self) -> None:
        """Does the work once, and raises an error unless the result is right."""

    def median_ms(self) -> float: ...


def warm_median(timed: Callable[[], float]) -> float:
    """The median of what `timed` returns, after a warm-up."""

    def repeat(seconds: float, at_least: int) -> list[float]:
        times: list[float] = []
        deadline = time.monotonic() + seconds
        while len(times) < at_least or time.monotonic() < deadline:
            times.append(timed())
        return times

    repeat(seconds=0.05, at_least=2)
    return statistics.median(repeat(seconds=0.25, at_least=5))


def wall_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e3


def output_of(*command: str | Path) -> str:
    """What a program prints. It must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
    if done.returncode:
        raise RuntimeError(f"{command[0]} exited {done.returncode}: {done.stderr.strip()[:2000]}")
    return done.stdout
