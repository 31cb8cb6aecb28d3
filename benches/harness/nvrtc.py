"""NVIDIA's run-time compiler, from source to PTX. It needs no GPU."""

import ctypes
import os

from runner import Job, wall_ms, warm_median

# NVRTC has no standard headers. It declares the math functions itself.
STAND_INS = {b"math.h": b"#define INFINITY __int_as_float(0x7f800000)\n"}


def strings(*items: bytes) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * len(items))(*items)


class Nvrtc:
    def __init__(self, job: Job) -> None:
        self.library = ctypes.CDLL(os.environ["YARDSTICK_HOME"] + "/nvrtc/lib/libnvrtc.so.12")
        self.library.nvrtcGetErrorString.restype = ctypes.c_char_p
        self.source = job.source.read_bytes()

    def call(self, name: str, *args: object) -> None:
        if code := self.library[name](*args):
            raise RuntimeError(f"{name}: {self.library.nvrtcGetErrorString(code).decode()}")

    def check(self) -> None:
        program = ctypes.c_void_p()
        headers = (len(STAND_INS), strings(*STAND_INS.values()), strings(*STAND_INS))
        self.call("nvrtcCreateProgram", ctypes.byref(program), self.source, b"kernel.cu", *headers)
        try:
            self.call("nvrtcCompileProgram", program, 1, strings(b"-arch=compute_80"))
        finally:
            self.call("nvrtcDestroyProgram", ctypes.byref(program))

    def median_ms(self) -> float:
        return warm_median(lambda: wall_ms(self.check))
