"""WGSL that was written directly for a kernel, run by the same host as ours.

It takes the place of the shaders in the kernel's stored module, so only the shaders differ.
"""

import json
from pathlib import Path

from product import OnGpu
from runner import Job

FOLDER = Path(__file__).parents[1] / "wgsl"
KERNELS = ("vector_add", "matmul_tiled", "reduce_shared", "conv2d")
SECTION = b"cuda2wasm.wgsl"
# The host sets these for every shader.
OVERRIDES = "".join(
    f"override {name} = {default};\n"
    for name, default in [(f"block_{axis}", "1u") for axis in "xyz"]
    + [("dynamic_shared", "0u"), ("fused", "false")]
)


class DirectWgsl(OnGpu):
    def __init__(self, binary: Path, job: Job) -> None:
        super().__init__(binary, job, "webgpu")
        ours = Path(self.args[0])
        # Every runner of a job shares that file, so the edited module gets one of its own.
        wasm, module = ours.read_bytes(), ours.with_suffix(".direct.wasm")
        self.args[0] = str(module)
        shaders = json.loads(wasm[wasm.rindex(SECTION) + len(SECTION) :])
        (kernel,) = shaders["kernels"]
        # The first binds each pointer parameter in order, as the files in ../wgsl do.
        kernel["shaders"] = [kernel["shaders"][0] | {"parts": [0]}]
        shaders["parts"] = [(FOLDER / f"{job.source.stem}.wgsl").read_text() + OVERRIDES]
        contents = leb128(len(SECTION)) + SECTION + json.dumps(shaders).encode()
        # Of two custom sections with one name, the runtime takes the last.
        module.write_bytes(wasm + b"\0" + leb128(len(contents)) + contents)


def leb128(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + leb128(number >> 7)
