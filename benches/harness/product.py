"""cuda2wasm, through its command line."""

import json
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from runner import Job, output_of, wall_ms, warm_median

# A child inherits its parent's peak, so a small process starts the one that is measured.
PEAK_KIB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def transpile(binary: Path, job: Job) -> Path:
    module = job.scratch / "kernel.wasm"
    output_of(binary, "transpile", job.source, "-o", module)
    return module


def launch_flags(job: Job) -> list[str]:
    """The launch as the command line takes it. Its buffers go into files."""
    flags = ["--shared", str(job.case.shared)]
    for flag, size in (("--grid", job.case.grid), ("--block", job.case.block)):
        flags += [flag, ",".join(map(str, size))]
    for name, value in job.case.args.items():
        if isinstance(value, np.ndarray):
            np.save(path := job.scratch / f"{name}.npy", value)
            flags.append(f"{name}={path}")
        else:
            flags.append(f"{name}={value}")
    return flags


def peak_mib(*command: str | Path) -> float:
    """The most resident memory that a command takes."""
    return int(output_of(sys.executable, "-S", "-c", PEAK_KIB, *command)) / 1024


class StoredModule:
    """The module that `transpile` writes, under `run` and `bench`."""

    FIGURE = "median_ms"

    def __init__(self, binary: Path, job: Job, flags: Sequence[str] = ()) -> None:
        self.binary, self.job = binary, job
        self.args = [str(transpile(binary, job)), *flags, *launch_flags(job)]

    def check(self) -> None:
        saved = {name: self.job.scratch / f"{name}.out.npy" for name in self.job.case.expected}
        saves = [f"--save={name}={path}" for name, path in saved.items()]
        output_of(self.binary, "run", *self.args, *saves)
        self.job.check({name: np.load(path) for name, path in saved.items()})
        for path in saved.values():
            path.unlink()

    def median_ms(self) -> float:
        (result,) = json.loads(output_of(self.binary, "bench", *self.args, "--json"))["results"]
        return float(result[self.FIGURE])

    def peak_mib(self) -> float:
        """The most resident memory that `run` takes."""
        return peak_mib(self.binary, "run", *self.args)


class OnGpu(StoredModule):
    """The kernel alone, by the GPU's own clock."""

    FIGURE = "kernel_ms"

    def __init__(self, binary: Path, job: Job, backend: str) -> None:
        super().__init__(binary, job, [f"--backend={backend}"])
        if backend == "cuda":  # It takes only source.
            self.args[0] = str(job.source)


def backends(binary: Path) -> set[str]:
    """Those that have a device on this machine."""
    devices = json.loads(output_of(binary, "devices", "--json"))["devices"]
    return {device["backend"] for device in devices if device["available"]}


class CompileInProcess:
    """Source to module in a process that has done it before."""

    WARM_UP, SAMPLES = 3, 15

    def __init__(self, binary: Path, job: Job) -> None:
        self.command = (binary.with_name("compile-timer"), job.source)

    def check(self) -> None:
        output_of(*self.command, "1")

    def median_ms(self) -> float:
        times = output_of(*self.command, str(self.WARM_UP + self.SAMPLES)).split()
        return statistics.median(map(float, times[self.WARM_UP :]))


class CompileCommand:
    """`transpile`, from the start of its process to the end."""

    def __init__(self, binary: Path, job: Job) -> None:
        self.binary, self.job = binary, job

    def check(self) -> None:
        transpile(self.binary, self.job)

    def median_ms(self) -> float:
        return warm_median(lambda: wall_ms(self.check))
