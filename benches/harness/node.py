"""The stored module under Node, on one thread."""

import json
import statistics
from pathlib import Path

import numpy as np

from product import transpile
from runner import Job, output_of

RELAXED_FLAG = "--experimental-wasm-relaxed-simd"


class Node:
    def __init__(self, binary: Path, job: Job, relaxed: bool) -> None:
        self.job, self.description, case = job, job.scratch / f"node-{relaxed}.json", job.case
        # Later versions of Node have relaxed SIMD on, and no such flag.
        needs_flag = relaxed and RELAXED_FLAG in output_of("node", "--v8-options")
        self.command = [
            "node",
            *[RELAXED_FLAG] * needs_flag,
            str(Path(__file__).with_suffix(".mjs")),
        ]
        self.files: dict[str, str] = {}
        scalars = {}
        for name, value in case.args.items():
            if isinstance(value, np.ndarray):
                self.files[name] = str(job.scratch / f"{name}.bin")
                value.tofile(self.files[name])
            else:
                scalars[name] = value
        description = dict(
            module=str(transpile(binary, job)),
            kernel=job.source.stem,
            shape=dict(grid=case.grid, block=case.block, shared=case.shared),
            scalars=scalars,
            buffers=self.files,
            relaxed=relaxed,
        )
        self.description.write_text(json.dumps(description))

    def check(self) -> None:
        output_of(*self.command, "check", self.description)
        outputs = {}
        for name in self.job.case.expected:
            like = self.job.case.buffer(name)
            outputs[name] = np.fromfile(f"{self.files[name]}.out", like.dtype).reshape(like.shape)
        self.job.check(outputs)

    def median_ms(self) -> float:
        times = output_of(*self.command, "time", self.description).split()
        return statistics.median(map(float, times))
