"""The loops of native.c, compiled for this very machine."""

import ctypes
from pathlib import Path

import numpy as np

from runner import Job, output_of, wall_ms, warm_median

KERNELS = ("vector_add", "saxpy")
FLAGS = ("-O3", "-march=native", "-fopenmp", "-shared", "-fPIC")


class NativeLoop:
    def __init__(self, job: Job) -> None:
        library = job.scratch / "native.so"
        output_of("cc", *FLAGS, Path(__file__).with_suffix(".c"), "-o", library)
        self.job, self.loop = job, ctypes.CDLL(str(library))[job.source.stem]
        self.buffers = {name: job.case.buffer(name).copy() for name in job.case.args}
        self.args = [
            self.buffers[name].ctypes
            if isinstance(value, np.ndarray)
            else ctypes.c_float(value)
            if isinstance(value, float)
            else value
            for name, value in job.case.args.items()
        ]

    def check(self) -> None:
        self.loop(*self.args)
        self.job.check(self.buffers)

    def median_ms(self) -> float:
        return warm_median(lambda: wall_ms(lambda: self.loop(*self.args)))
