"""Each question that the benchmarks answer, as a table of runners and ratios."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import checkers
import direct_wgsl
import native
import operators
from catalogue import in_sets, named
from npm import Npm
from nvrtc import Nvrtc
from peers import Peer
from product import CompileCommand, CompileInProcess, OnGpu, StoredModule
from runner import Job
from table import Factory, Row, Table, Times

COMPUTE_BOUND = ("matmul_tiled", "nbody", "mandelbrot", "black_scholes", "monte_carlo_pi")
STREAMS = 3  # Each of the native loops reads two arrays and writes one.


@dataclass(frozen=True)
class Setting:
    binary: Path
    devices: dict[str, Any]  # The peers, by name.

    def product(self, *flags: str) -> Factory:
        return partial(StoredModule, self.binary, flags=flags)


def speed(name: str, *rivals: str) -> Callable[[Times], float]:
    """How many times as fast one runner is as the fastest of its rivals."""
    return lambda ms: min(ms[rival] for rival in rivals) / ms[name]


def against_peers(title: str, sets: tuple[str, ...], setting: Setting) -> Table:
    peers: dict[str, Factory] = {
        name: partial(Peer, device) for name, device in setting.devices.items()
    }
    ratios = {"of pocl": speed("cuda2wasm", "pocl"), "of best peer": speed("cuda2wasm", *peers)}
    return Table(title, in_sets(*sets), peers | {"cuda2wasm": setting.product()}, ratios)


def warps(setting: Setting) -> Table:
    return Table("Kernels that OpenCL C lacks", in_sets("warps"), {"cuda2wasm": setting.product()})


def latency(setting: Setting) -> Table:
    pocl = partial(Peer, setting.devices["pocl"], since="queued")
    return Table(
        "The launch of one block",
        named("one_block"),
        {"pocl": pocl, "cuda2wasm": setting.product()},
        {"of pocl": speed("cuda2wasm", "pocl")},
    )


def bandwidth(setting: Setting) -> Table:
    def rates(row: Row) -> str:
        (output,) = row.job.case.expected
        megabytes = STREAMS * row.job.case.buffer(output).nbytes / 1e6
        return ", ".join(f"{name} {megabytes / ms:.1f} GB/s" for name, ms in row.ms.items())

    kernels = named(*native.KERNELS)
    return Table(
        "Streaming kernels against native loops, at their usual sizes and past the cache",
        kernels + [native.past_the_cache(kernel) for kernel in kernels],
        {"native": native.NativeLoop, "cuda2wasm": setting.product()},
        {"of native": speed("cuda2wasm", "native")},
        rates,
    )


def workers(setting: Setting) -> Table:
    return Table(
        "Two workers against one",
        named(*COMPUTE_BOUND),
        {"one": setting.product("--threads=1"), "two": setting.product("--threads=2")},
        {"gain": speed("two", "one")},
    )


def scaling(setting: Setting) -> Table:
    def grown(factor: int, job: Job) -> StoredModule:
        (blocks,) = job.case.grid
        case = replace(job.case, grid=(factor * blocks,))
        return StoredModule(setting.binary, replace(job, case=case))

    def peaks(row: Row) -> str:
        small, large = (grown(factor, row.job).peak_mib() for factor in (1, 10))
        return f"peak memory {small:.1f} MiB, then {large:.1f} MiB"

    return Table(
        "Ten times the threads",
        named("find_preimage"),
        {"1x": partial(grown, 1), "10x": partial(grown, 10)},
        {"time grows": speed("1x", "10x")},
        peaks,
    )


def engines(relaxed: bool, setting: Setting) -> Table:
    flags = ["--threads=1"] + ["--no-relaxed-simd"] * (not relaxed)
    return Table(
        f"Node against wasmtime, on one thread with {'relaxed' if relaxed else 'plain'} SIMD",
        in_sets("classic"),
        {
            "wasmtime": setting.product(*flags),
            "node": partial(Npm, setting.binary, host="node", relaxed=relaxed, threads=1),
        },
        {"of wasmtime": speed("node", "wasmtime")},
    )


def in_chromium(setting: Setting) -> Table:
    return Table(
        "An isolated page in Chromium against wasmtime",
        in_sets("classic"),
        {"wasmtime": setting.product(), "chromium": partial(Npm, setting.binary, host="chromium")},
        {"of wasmtime": speed("chromium", "wasmtime")},
    )


def compile_time(setting: Setting) -> Table:
    return Table(
        "Compiling: NVRTC and cuda2wasm in a warm process, and the whole `transpile` command",
        in_sets("classic"),
        {
            "nvrtc": Nvrtc,
            "warm": partial(CompileInProcess, setting.binary),
            "command": partial(CompileCommand, setting.binary),
        },
        {"warm speed": speed("warm", "nvrtc"), "command speed": speed("command", "nvrtc")},
    )


def against_direct_wgsl(setting: Setting) -> Table:
    return Table(
        "Our WGSL against WGSL written directly",
        named(*direct_wgsl.KERNELS),
        {
            "direct": partial(direct_wgsl.DirectWgsl, setting.binary),
            "cuda2wasm": partial(OnGpu, setting.binary, backend="webgpu"),
        },
        {"of direct": speed("cuda2wasm", "direct")},
    )


def against_cuda(setting: Setting) -> Table:
    return Table(
        "WGSL against native CUDA",
        in_sets("classic", "varied", "types", "warps"),
        {name: partial(OnGpu, setting.binary, backend=name) for name in ("cuda", "webgpu")},
        {"of cuda": speed("webgpu", "cuda")},
    )


def against_oclgrind(setting: Setting) -> Table:
    return Table(
        "Checking: the whole command, against Oclgrind's with its race and uninitialised checks",
        [replace(kernel, case=checkers.small_matmul) for kernel in named("matmul_tiled")],
        {"oclgrind": checkers.Oclgrind, "cuda2wasm": partial(checkers.Checker, setting.binary)},
        {"of oclgrind": speed("cuda2wasm", "oclgrind")},
    )


def checker_memory(setting: Setting) -> Table:
    (kernel,) = named("vector_add")
    return Table(
        "Checking a million elements, and ten times that",
        [replace(kernel, case=partial(checkers.vector_add, factor)) for factor in (1, 10)],
        {"cuda2wasm": partial(checkers.Checker, setting.binary)},
        remark=lambda row: checkers.Checker(setting.binary, row.job).memory(),
    )


def against_onnxruntime(setting: Setting) -> Table:
    def rates(row: Row) -> str:
        rate = {name: 1e3 * operators.GIGAFLOPS / ms for name, ms in row.ms.items()}
        return ", ".join(f"{name} {figure:.1f} GFLOP/s" for name, figure in rate.items())

    return Table(
        f"The operator library against onnxruntime-web, on {operators.THREADS} threads",
        [replace(kernel, name="matmul", case=operators.matmul) for kernel in named("matmul_tiled")],
        {"onnx": operators.OnnxRuntime, "cuda2wasm": partial(operators.Operator, setting.binary)},
        {"of onnx": speed("cuda2wasm", "onnx")},
        rates,
    )


# The back ends and programs without which a study is skipped.
NEEDS = {"wgsl": {"webgpu"}, "gpu": {"webgpu", "cuda"}, "oclgrind": {checkers.OCLGRIND}}

STUDIES: dict[str, Callable[[Setting], Table]] = {
    "classic": partial(against_peers, "Classic kernels", ("classic",)),
    "varied": partial(against_peers, "Kernels of other kinds", ("varied", "types")),
    "warps": warps,
    "latency": latency,
    "bandwidth": bandwidth,
    "workers": workers,
    "scaling": scaling,
    "node": partial(engines, False),
    "node-relaxed": partial(engines, True),
    "chromium": in_chromium,
    "compile": compile_time,
    "wgsl": against_direct_wgsl,
    "gpu": against_cuda,
    "onnx": against_onnxruntime,
    "oclgrind": against_oclgrind,
    "check-memory": checker_memory,
}
