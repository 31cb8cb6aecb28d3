"""Launches, inputs and NumPy references for the kernels in this directory."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from case import Array, Case, blank, cover, f64, uniform


def vector_add(rng: Generator) -> Case:
    n = 8_000_100
    a, b = uniform(rng, n), uniform(rng, n)
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(a=a, b=b, c=blank(n), n=n),
        expected=dict(c=a + b),
    )


def matmul(rng: Generator) -> Case:
    m, n, k = 500, 520, 490
    a, b = uniform(rng, (m, k)), uniform(rng, (k, n))
    return Case(
        grid=(cover(n, 16), cover(m, 16)),
        block=(16, 16),
        args=dict(a=a, b=b, c=blank((m, n)), m=m, n=n, k=k),
        expected=dict(c=f64(a) @ f64(b)),
        rtol=1e-5,
        atol=1e-4,
    )


def reduce_shared(rng: Generator) -> Case:
    n = 4_000_100
    x, blocks = uniform(rng, n, 0, 1), cover(n, 256)
    return Case(
        grid=(blocks,),
        block=(256,),
        shared=256 * 4,
        args=dict(x=x, sums=blank(blocks), n=n),
        expected=dict(sums=np.add.reduceat(f64(x), np.arange(0, n, 256))),
        rtol=1e-5,
    )


def windows(images: Array, ksize: int, stride: int, pad: int, fill: float) -> Array:
    """Every ksize x ksize window over the last two axes, as two more axes."""
    padding = [(0, 0)] * (images.ndim - 2) + [(pad, pad)] * 2
    padded = np.pad(f64(images), padding, constant_values=fill)
    return sliding_window_view(padded, (ksize, ksize), (-2, -1))[..., ::stride, ::stride, :, :]


def conv2d(rng: Generator) -> Case:
    batch, in_c, in_h, in_w, out_c, ksize, stride, pad = 2, 16, 56, 56, 24, 3, 1, 1
    images = uniform(rng, (batch, in_c, in_h, in_w))
    weight, bias = uniform(rng, (out_c, in_c, ksize, ksize)), uniform(rng, out_c)
    patches = windows(images, ksize, stride, pad, 0)
    out = np.einsum("bcyxij,ocij->boyx", patches, f64(weight), optimize=True) + bias[:, None, None]
    return Case(
        grid=(cover(out.size, 256),),
        block=(256,),
        args=dict(
            input=images,
            weight=weight,
            bias=bias,
            output=blank(out.shape),
            batch=batch,
            in_c=in_c,
            in_h=in_h,
            in_w=in_w,
            out_c=out_c,
            out_h=out.shape[2],
            out_w=out.shape[3],
            ksize=ksize,
            stride=stride,
            pad=pad,
        ),
        expected=dict(output=out),
        rtol=1e-5,
        atol=2e-5,
    )


def transpose_tiled(rng: Generator) -> Case:
    rows, cols = 2500, 2200
    src = uniform(rng, (rows, cols))
    return Case(
        grid=(cover(cols, 32), cover(rows, 32)),
        block=(32, 8),
        args=dict(src=src, dst=blank((cols, rows)), rows=rows, cols=cols),
        expected=dict(dst=src.T),
    )


def softmax_rows(rng: Generator) -> Case:
    rows, cols = 2048, 1000
    x = uniform(rng, (rows, cols), -8, 8)
    e = np.exp(f64(x))
    return Case(
        grid=(rows,),
        block=(256,),
        args=dict(x=x, y=blank(x.shape), cols=cols),
        expected=dict(y=e / e.sum(1, keepdims=True)),
        rtol=1e-5,
    )


def layernorm(rng: Generator) -> Case:
    rows, cols, eps = 4096, 768, 1e-5
    x, gamma, beta = uniform(rng, (rows, cols), -2, 3), uniform(rng, cols), uniform(rng, cols)
    centred = x - f64(x).mean(1, keepdims=True)
    return Case(
        grid=(rows,),
        block=(128,),
        args=dict(x=x, gamma=gamma, beta=beta, y=blank(x.shape), cols=cols, eps=eps),
        expected=dict(y=centred / np.sqrt(centred.var(1, keepdims=True) + eps) * gamma + beta),
        rtol=1e-5,
        atol=2e-6,
    )


def gelu(rng: Generator) -> Case:
    n = 4_000_100
    x = uniform(rng, n, -5, 5)
    v = f64(x)
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(x=x, y=blank(n), n=n),
        expected=dict(y=0.5 * v * (1 + np.tanh(0.7978845608 * (v + 0.044715 * v**3)))),
        rtol=2e-6,
        atol=1e-6,
    )


def max_pool2d(rng: Generator) -> Case:
    planes, in_h, in_w, ksize, stride, pad = 256, 112, 112, 3, 2, 1
    images = uniform(rng, (planes, in_h, in_w))
    out = windows(images, ksize, stride, pad, -np.inf).max((-2, -1))
    _, out_h, out_w = out.shape
    return Case(
        grid=(cover(out_w, 16), cover(out_h, 16), planes),
        block=(16, 16, 1),
        args=dict(
            input=images,
            output=blank(out.shape),
            in_h=in_h,
            in_w=in_w,
            out_h=out_h,
            out_w=out_w,
            ksize=ksize,
            stride=stride,
            pad=pad,
        ),
        expected=dict(output=out),
    )


def histogram(rng: Generator) -> Case:
    n = 4_000_100
    data = rng.normal(128, 40, n).clip(0, 255).astype(np.uint8)
    return Case(
        grid=(256,),
        block=(256,),
        args=dict(data=data, bins=np.zeros(256, np.uint32), n=n),
        expected=dict(bins=np.bincount(data, minlength=256)),
    )


def stencil5(rng: Generator) -> Case:
    width, height, alpha = 2500, 2200, 0.2
    src = uniform(rng, (height, width))
    s, dst = f64(src), f64(src)
    neighbours = s[1:-1, :-2] + s[1:-1, 2:] + s[:-2, 1:-1] + s[2:, 1:-1]
    dst[1:-1, 1:-1] += alpha * (neighbours - 4 * s[1:-1, 1:-1])
    return Case(
        grid=(cover(width, 32), cover(height, 8)),
        block=(32, 8),
        args=dict(src=src, dst=blank(src.shape), width=width, height=height, alpha=alpha),
        expected=dict(dst=dst),
        atol=1e-6,
    )


def nbody(rng: Generator) -> Case:
    n, softening = 4000, 0.01
    bodies = uniform(rng, (n, 4))
    bodies[:, 3] = uniform(rng, n, 0.5, 1.5) / n
    position, accel = f64(bodies[:, :3]), np.zeros((n, 4))
    for i in range(n):
        offset = position - position[i]
        accel[i, :3] = (bodies[:, 3] * ((offset**2).sum(1) + softening) ** -1.5) @ offset
    return Case(
        grid=(cover(n, 128),),
        block=(128,),
        args=dict(bodies=bodies, accel=blank((n, 4)), n=n, softening=softening),
        expected=dict(accel=accel),
        rtol=1e-5,
        atol=2e-6,
    )


def mandelbrot(rng: Generator) -> Case:
    width, height, left, top, pixel, max_iter = 1000, 750, -2.125, -1.125, 3 / 1024, 256
    ci, cr = (np.indices((height, width)) * pixel + [[[top]], [[left]]]).astype(np.float32)
    zr, zi = np.zeros_like(cr), np.zeros_like(ci)
    counts, alive = np.zeros(cr.shape, np.int32), np.ones(cr.shape, bool)
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(max_iter):
            alive &= zr * zr + zi * zi <= 4
            counts += alive
            zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
    return Case(
        grid=(cover(width, 16), cover(height, 16)),
        block=(16, 16),
        args=dict(
            counts=blank(counts.shape, np.int32),
            width=width,
            height=height,
            left=left,
            top=top,
            pixel=pixel,
            max_iter=max_iter,
        ),
        expected=dict(counts=counts),
        outliers=0.003,  # Orbits near the boundary depend on whether multiply-adds are fused.
    )


def black_scholes(rng: Generator) -> Case:
    n, rate, sigma = 2_000_100, 0.03, 0.25
    spot, strike = uniform(rng, n, 20, 120), uniform(rng, n, 20, 120)
    years = uniform(rng, n, 0.25, 5)
    s, k, t = f64(spot), f64(strike), f64(years)
    spread, discounted = sigma * np.sqrt(t), k * np.exp(-rate * t)
    d1 = (np.log(s / k) + (rate + sigma**2 / 2) * t) / spread
    n1, n2 = (0.5 + 0.5 * np.vectorize(math.erf)(d / math.sqrt(2)) for d in (d1, d1 - spread))
    call = s * n1 - discounted * n2
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(
            spot=spot,
            strike=strike,
            years=years,
            call=blank(n),
            put=blank(n),
            rate=rate,
            sigma=sigma,
            n=n,
        ),
        expected=dict(call=call, put=call - s + discounted),
        rtol=1e-5,
        atol=5e-5,
    )


def spmv_csr(rng: Generator) -> Case:
    rows = 250_100
    lengths = rng.integers(0, 33, rows)
    row_start = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    row = np.repeat(np.arange(rows), lengths)
    columns = ((row + rng.integers(-5000, 5000, row.size)) % rows).astype(np.int32)
    values, x = uniform(rng, row.size), uniform(rng, rows)
    return Case(
        grid=(cover(rows, 256),),
        block=(256,),
        args=dict(
            row_start=row_start, columns=columns, values=values, x=x, y=blank(rows), rows=rows
        ),
        expected=dict(y=np.bincount(row, f64(values) * x[columns], rows)),
        rtol=1e-5,
        atol=5e-6,
    )


CASES = {
    "vector_add": vector_add,
    "matmul_naive": matmul,
    "matmul_tiled": matmul,
    "reduce_shared": reduce_shared,
    "conv2d": conv2d,
    "transpose_tiled": transpose_tiled,
    "softmax_rows": softmax_rows,
    "layernorm": layernorm,
    "gelu": gelu,
    "max_pool2d": max_pool2d,
    "histogram": histogram,
    "stencil5": stencil5,
    "nbody": nbody,
    "mandelbrot": mandelbrot,
    "black_scholes": black_scholes,
    "spmv_csr": spmv_csr,
}
