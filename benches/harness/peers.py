"""The peers: OpenCL CPU runtimes, running the same .cu file after a rewrite."""

import warnings
from typing import Any

import numpy as np
import pyopencl as cl

import opencl_c
from runner import Job, warm_median

PLATFORMS = {"pocl": "Portable Computing Language", "intel": "Intel(R) OpenCL"}


def discover() -> dict[str, Any]:
    """The CPU device of each installed peer."""
    return {
        peer: device
        for peer, name in PLATFORMS.items()
        for platform in cl.get_platforms()
        if platform.name == name
        for device in platform.get_devices(cl.device_type.CPU)
    }


class Peer:
    """One kernel compiled for one device, with its buffers resident.

    A time ends when the kernel does. It starts when the kernel does, or with `since="queued"`
    when the launch is handed over. Python's own time never counts.
    """

    def __init__(self, device: Any, job: Job, since: str = "start") -> None:
        self.job, self.since, case = job, since, job.case
        cuda, context = job.source.read_text(), cl.Context([device])
        with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
            program = cl.Program(context, opencl_c.rewrite(cuda, case.shared))
            program.build(cache_dir=False)
        profiling = cl.command_queue_properties.PROFILING_ENABLE
        self.queue = cl.CommandQueue(context, properties=profiling)
        self.args = {
            name: cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=case.buffer(name))
            if "*" in ctype
            else np.array(case.args[name], opencl_c.SCALARS[ctype])
            for ctype, name in opencl_c.parameters(cuda)
        }
        self.kernel = cl.Kernel(program, job.source.stem)
        self.kernel.set_args(*self.args.values())

    def launch(self) -> float:
        """Runs the kernel once and returns its milliseconds."""
        case = self.job.case
        threads = tuple(g * b for g, b in zip(case.grid, case.block, strict=True))
        event = cl.enqueue_nd_range_kernel(self.queue, self.kernel, threads, case.block)
        event.wait()
        return float(event.profile.end - getattr(event.profile, self.since)) / 1e6

    def check(self) -> None:
        self.launch()
        case = self.job.case
        outputs = {name: np.empty_like(case.buffer(name)) for name in case.expected}
        for name, array in outputs.items():
            cl.enqueue_copy(self.queue, array, self.args[name])
        self.job.check(outputs)

    def median_ms(self) -> float:
        return warm_median(self.launch)
