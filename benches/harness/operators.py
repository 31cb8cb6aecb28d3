"""The operator library's matrix multiply, and onnxruntime-web's."""

import json
import os
import statistics
from pathlib import Path

import numpy as np

from case import Array, Case, blank, f64, uniform
from runner import Job, output_of

SIDE = 1024
GIGAFLOPS = 2 * SIDE**3 / 1e9
THREADS = str(len(os.sched_getaffinity(0)))


def matmul(rng: np.random.Generator) -> Case:
    a, b = uniform(rng, (SIDE, SIDE)), uniform(rng, (SIDE, SIDE))
    args: dict[str, Array | int | float] = dict(a=a, b=b, c=blank((SIDE, SIDE)))
    return Case(grid=(), block=(), args=args, expected=dict(c=f64(a) @ f64(b)), atol=1e-3)


class Operator:
    """`bench --suite`, which has inputs of its own, and fails if its result is wrong."""

    def __init__(self, binary: Path, _: Job) -> None:
        choice = (f"--filter=matmul/{SIDE}x", "--backend=wasm", f"--threads={THREADS}")
        self.command = (binary, "bench", "--suite", "--json", *choice)

    def check(self) -> None:
        output_of(*self.command, "--max-time=0")

    def median_ms(self) -> float:
        results = json.loads(output_of(*self.command))["results"]
        (result,) = (result for result in results if result["runner"] == "wasm")
        return float(result["median_ms"])


class OnnxRuntime:
    def __init__(self, job: Job) -> None:
        self.job = job
        for name in "ab":
            job.case.buffer(name).tofile(job.scratch / f"{name}.bin")

    def run(self, mode: str) -> str:
        script = Path(__file__).with_name("onnx.mjs")
        return output_of("node", script, mode, self.job.scratch, THREADS)

    def check(self) -> None:
        self.run("check")
        product = np.fromfile(self.job.scratch / "c.bin", np.float32)
        self.job.check(dict(c=product.reshape(SIDE, SIDE)))

    def median_ms(self) -> float:
        return statistics.median(map(float, self.run("time").split()))
