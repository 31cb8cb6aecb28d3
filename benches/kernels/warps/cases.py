"""Launches, inputs and NumPy references for the kernels in this directory."""

import numpy as np
from numpy.random import Generator

from case import Case, blank, cover, f64, uniform


def block_sums(rng: Generator) -> Case:
    n = 8_000_100
    x, blocks = uniform(rng, n, 0, 1), cover(n, 256)
    return Case(
        grid=(blocks,),
        block=(256,),
        args=dict(x=x, sums=blank(blocks), n=n),
        expected=dict(sums=np.add.reduceat(f64(x), np.arange(0, n, 256))),
        rtol=1e-5,
    )


def rmsnorm_warp(rng: Generator) -> Case:
    rows, cols = 6001, 768
    x, weight = uniform(rng, (rows, cols)), uniform(rng, cols)
    return Case(
        grid=(cover(rows, 4),),
        block=(128,),
        args=dict(x=x, weight=weight, y=blank(x.shape), rows=rows, cols=cols),
        expected=dict(y=x / np.sqrt((f64(x) ** 2).mean(1, keepdims=True) + 1e-5) * weight),
        rtol=1e-5,
    )


def scan_shuffle(rng: Generator) -> Case:
    values = rng.integers(0, 100, (16_000, 256), np.int32)
    return Case(
        grid=(len(values),),
        block=(256,),
        args=dict(src=values, dst=blank(values.shape, np.int32)),
        expected=dict(dst=values.cumsum(1)),
    )


def pack_signs(rng: Generator) -> Case:
    x = uniform(rng, 32_000 * 256)
    words = np.packbits(x > 0, bitorder="little").view(np.uint32)
    return Case(
        grid=(x.size // 256,),
        block=(256,),
        args=dict(x=x, words=blank(words.size, np.uint32), count=np.zeros(1, np.uint32)),
        expected=dict(words=words, count=np.array([(x > 0).sum()])),
    )


def scatter_add(rng: Generator) -> Case:
    n, bins = 1_000_100, 100_000
    index, values = rng.integers(0, bins, n, np.int32), uniform(rng, n, 0, 1)
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(index=index, values=values, bins=np.zeros(bins, np.float32), n=n),
        expected=dict(bins=np.bincount(index, values, bins)),
        rtol=1e-5,
    )


CASES = {
    "reduce_shuffle": block_sums,
    "reduce_lockstep": block_sums,
    "rmsnorm_warp": rmsnorm_warp,
    "scan_shuffle": scan_shuffle,
    "pack_signs": pack_signs,
    "scatter_add": scatter_add,
}
