"""The stored module under the npm package, in Node or in Chromium."""

import json
import os
import statistics
from pathlib import Path

import numpy as np

from product import transpile
from runner import Job, output_of

RELAXED_FLAG = "--experimental-wasm-relaxed-simd"
SCRIPT = Path(__file__).parents[2] / "web/build/bench/kernel.js"


class Npm:
    def __init__(
        self, binary: Path, job: Job, host: str, relaxed: bool = True, threads: int | None = None
    ) -> None:
        self.job, self.description, case = job, job.scratch / f"{host}.json", job.case
        # Later versions of Node have relaxed SIMD on, and no such flag.
        needs_flag = relaxed and RELAXED_FLAG in output_of("node", "--v8-options")
        self.command = ["node", *[RELAXED_FLAG] * needs_flag, str(SCRIPT), host]
        self.files: dict[str, str] = {}
        scalars = {}
        for name, value in case.args.items():
            if isinstance(value, np.ndarray):
                self.files[name] = f"{name}.bin"
                value.tofile(job.scratch / self.files[name])
            else:
                scalars[name] = value
        description = dict(
            module=transpile(binary, job).name,
            kernel=job.source.stem,
            shape=dict(grid=case.grid, block=case.block, shared=case.shared),
            scalars=scalars,
            buffers=self.files,
            options=dict(relaxedSimd=relaxed, threads=threads or os.cpu_count()),
        )
        self.description.write_text(json.dumps(description))

    def check(self) -> None:
        output_of(*self.command, "check", self.description)
        outputs = {}
        for name in self.job.case.expected:
            like = self.job.case.buffer(name)
            path = self.job.scratch / f"{name}.out"
            outputs[name] = np.fromfile(path, like.dtype).reshape(like.shape)
        self.job.check(outputs)

    def median_ms(self) -> float:
        times = output_of(*self.command, "time", self.description).split()
        return statistics.median(map(float, times))
