"""The loops of native.c, compiled for this very machine."""

import ctypes
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from case import Case
from catalogue import Kernel
from runner import Job, output_of, wall_ms, warm_median

KERNELS = ("vector_add", "saxpy")
COPIES = 6
FLAGS = ("-O3", "-march=native", "-fopenmp", "-shared", "-fPIC")


def past_the_cache(kernel: Kernel) -> Kernel:
    """The same launch on several copies of its data. A grid that strides keeps its size."""

    def case(rng: Generator) -> Case:
        small = kernel.case(rng)
        count, (blocks,), (threads,) = int(small.args["n"]), small.grid, small.block
        args = {
            name: np.tile(value, COPIES) if isinstance(value, np.ndarray) else value
            for name, value in small.args.items()
        }
        return replace(
            small,
            grid=(blocks * COPIES if blocks * threads >= count else blocks,),
            args=args | {"n": count * COPIES},
            expected={name: np.tile(value, COPIES) for name, value in small.expected.items()},
        )

    return replace(kernel, name=f"{kernel.name} x{COPIES}", case=case)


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
