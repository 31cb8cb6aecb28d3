"""`cuda2wasm check` and Oclgrind, each as a whole command with its checks on."""

import re
import subprocess
from pathlib import Path

import numpy as np
from numpy.random import Generator

import opencl_c
from case import Case, blank, cover, f64, uniform
from product import launch_flags, peak_mib
from runner import TIMEOUT_S, Job, output_of, wall_ms

OCLGRIND = "oclgrind-kernel"
OPENCL_TYPES = {"float32": "float", "int32": "int"}


def small_matmul(rng: Generator) -> Case:
    """A size that takes Oclgrind some seconds."""
    n = 96
    a, b = uniform(rng, (n, n)), uniform(rng, (n, n))
    return Case(
        grid=(cover(n, 16), cover(n, 16)),
        block=(16, 16),
        args=dict(a=a, b=b, c=blank((n, n)), m=n, n=n, k=n),
        expected=dict(c=f64(a) @ f64(b)),
        atol=1e-3,
    )


def vector_add(factor: int, rng: Generator) -> Case:
    n = factor * 1_000_100
    a, b = uniform(rng, n), uniform(rng, n)
    return Case((cover(n, 256),), (256,), dict(a=a, b=b, c=blank(n), n=n), dict(c=a + b))


class Checker:
    """It must find nothing."""

    def __init__(self, binary: Path, job: Job) -> None:
        self.job = job
        self.command: list[str | Path] = [binary, "check", job.source, *launch_flags(job)]

    def check(self) -> None:
        output_of(*self.command)

    def median_ms(self) -> float:
        return wall_ms(self.check)

    def memory(self) -> str:
        arrays = [it for it in self.job.case.args.values() if isinstance(it, np.ndarray)]
        peak, buffers = peak_mib(*self.command), sum(it.nbytes for it in arrays) / 2**20
        return f"peak memory {peak:.0f} MiB, {peak / buffers:.1f} times the buffers"


class Oclgrind:
    """It must find nothing, and give the right result."""

    def __init__(self, job: Job) -> None:
        cuda, case = job.source.read_text(), job.case
        (source := job.scratch / "kernel.cl").write_text(opencl_c.rewrite(cuda, case.shared))
        threads = [grid * block for grid, block in zip(case.grid, case.block, strict=True)]
        lines = [str(source), job.source.stem]
        lines += [" ".join(map(str, [*size, 1, 1][:3])) for size in (threads, case.block)]
        for ctype, name in opencl_c.parameters(cuda):
            value = np.asarray(case.args[name], None if "*" in ctype else opencl_c.SCALARS[ctype])
            dump = " dump" * (name in case.expected)
            lines.append(f"<size={value.nbytes} {OPENCL_TYPES[value.dtype.name]}{dump}>")
            lines.append(" ".join(map(str, np.nan_to_num(value).flat)))
        self.job, self.script = job, job.scratch / "launch.sim"
        self.script.write_text("\n".join(lines) + "\n")

    def check(self) -> None:
        command = (OCLGRIND, "--data-races", "--uninitialized", self.script)
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
        if done.returncode or done.stderr.strip():
            raise RuntimeError(done.stderr.strip()[:2000])
        outputs = {}
        for name in self.job.case.expected:
            like = self.job.case.buffer(name)
            values = re.findall(rf"\b{name}\[\d+\] = (\S+)", done.stdout)
            outputs[name] = np.array(values, like.dtype).reshape(like.shape)
        self.job.check(outputs)

    def median_ms(self) -> float:
        return wall_ms(self.check)
