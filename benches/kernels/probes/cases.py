"""Kernels that measure the runtime and not the generated code."""

import numpy as np
from numpy.random import Generator

from case import Case, blank


def one_block(_: Generator) -> Case:
    return Case(
        grid=(1,), block=(32,), args=dict(out=blank(32, np.int32)), expected=dict(out=np.arange(32))
    )


def find_preimage(rng: Generator) -> Case:
    blocks = 40_000
    wanted = preimage = int(rng.integers(blocks * 256))
    for _ in range(4):  # Each round is a bijection, so a larger grid finds no other preimage.
        wanted = (wanted ^ wanted >> 15) * 0x2C1B3C6D % 2**32
    return Case(
        grid=(blocks,),
        block=(256,),
        args=dict(found=blank(1, np.uint32), wanted=wanted),
        expected=dict(found=np.array([preimage])),
    )


CASES = {"one_block": one_block, "find_preimage": find_preimage}
