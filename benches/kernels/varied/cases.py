"""Launches, inputs and NumPy references for the kernels in this directory."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from case import Array, Case, blank, cover, f64, uniform


def by_blocks(values: Array, size: int) -> Array:
    """Rows of `size` values, the last one padded with zeros."""
    return np.pad(values, (0, -values.size % size)).reshape(-1, size)


def scan_blelloch(rng: Generator) -> Case:
    n = 1_000_101
    values = rng.integers(0, 100, n, np.int32)
    rows = by_blocks(values, 512)
    return Case(
        grid=(len(rows),),
        block=(256,),
        args=dict(src=values, dst=blank(n, np.int32), totals=blank(len(rows), np.int32), n=n),
        expected=dict(dst=(rows.cumsum(1) - rows).ravel()[:n], totals=rows.sum(1)),
    )


def scan_kogge_stone(rng: Generator) -> Case:
    n = 2_000_100
    x = uniform(rng, n, 0, 1)
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(x=x, y=blank(n), n=n),
        expected=dict(y=by_blocks(f64(x), 256).cumsum(1).ravel()[:n]),
        rtol=1e-5,
    )


def bitonic_sort(rng: Generator) -> Case:
    keys = rng.integers(0, 1 << 30, (1200, 256), np.int32)
    return Case(
        grid=(len(keys),),
        block=(256,),
        args=dict(src=keys, dst=blank(keys.shape, np.int32)),
        expected=dict(dst=np.sort(keys, 1)),
    )


def stencil7(rng: Generator) -> Case:
    nx, ny, nz, centre, side = 200, 180, 150, 0.4, 0.1
    grid = uniform(rng, (nz, ny, nx))
    neighbours = sum(np.roll(f64(grid), shift, axis) for axis in range(3) for shift in (-1, 1))
    inside = np.pad((centre * grid + side * neighbours)[1:-1, 1:-1, 1:-1], 1)
    return Case(
        grid=(cover(nx, 16), cover(ny, 4), cover(nz, 4)),
        block=(16, 4, 4),
        args=dict(src=grid, dst=np.zeros_like(grid), nx=nx, ny=ny, nz=nz, centre=centre, side=side),
        expected=dict(dst=inside),
        atol=1e-6,
    )


def matmul_registers(rng: Generator) -> Case:
    m, n, k = 512, 576, 480
    a, b = uniform(rng, (m, k)), uniform(rng, (k, n))
    return Case(
        grid=(n // 64, m // 64),
        block=(256, 1),
        args=dict(a=a, b=b, c=blank((m, n)), n=n, k=k),
        expected=dict(c=f64(a) @ f64(b)),
        rtol=1e-5,
        atol=1e-4,
    )


def attention(rng: Generator) -> Case:
    heads, length, dim = 4, 448, 32
    q, k, v = (uniform(rng, (heads, length, dim), -2, 2) for _ in range(3))
    weights = np.exp(f64(q) @ f64(k).swapaxes(1, 2) * dim**-0.5)
    return Case(
        grid=(length // 64, heads),
        block=(64, 1),
        args=dict(q=q, k=k, v=v, out=blank(q.shape), length=length, scale=dim**-0.5),
        expected=dict(out=weights @ v / weights.sum(2, keepdims=True)),
        atol=1e-5,
    )


def saxpy(rng: Generator) -> Case:
    n, a = 8_000_100, 0.5
    x, y = uniform(rng, n), uniform(rng, n)
    return Case(
        grid=(120,), block=(256,), args=dict(n=n, a=a, x=x, y=y), expected=dict(y=a * x + y)
    )


def dot_product(rng: Generator) -> Case:
    n, blocks = 8_000_100, 120
    a, b = uniform(rng, n, 0, 1), uniform(rng, n, 0, 1)
    by_thread = by_blocks(f64(a) * b, blocks * 256).sum(0)
    return Case(
        grid=(blocks,),
        block=(256,),
        args=dict(a=a, b=b, partial=blank(blocks), n=n),
        expected=dict(partial=by_blocks(by_thread, 256).sum(1)),
        rtol=1e-5,
    )


def byte_image(source: Array, result: Array) -> Case:
    height, width = source.shape
    return Case(
        grid=(cover(width, 16), cover(height, 16)),
        block=(16, 16),
        args=dict(src=source, dst=blank(source.shape, np.uint8), width=width, height=height),
        expected=dict(dst=result),
    )


def rgb_to_grey(rng: Generator) -> Case:
    width, height = 3000, 2000
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    return Case(
        grid=(cover(width, 16), cover(height, 16)),
        block=(16, 16),
        args=dict(rgb=rgb, grey=blank((height, width), np.uint8), width=width, height=height),
        expected=dict(grey=np.floor(rgb @ [0.299, 0.587, 0.114])),
        atol=1,  # A sum next to a whole number is cut either way, by how it was rounded.
    )


def sobel(rng: Generator) -> Case:
    image = rng.integers(0, 80, (2000, 3000), np.uint8)
    windows = sliding_window_view(image.astype(np.int16), (3, 3))
    weights = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], np.int16)
    gx, gy = (np.einsum("yxij,ij->yx", windows, w) for w in (weights, weights.T))
    return byte_image(image, np.pad((abs(gx) + abs(gy)).clip(0, 255), 1))


def box_blur(rng: Generator) -> Case:
    image = rng.integers(0, 256, (1080, 1500), np.uint8)
    windows = sliding_window_view(np.pad(image, 2, "edge"), (5, 5))
    return byte_image(image, windows.sum((2, 3)) // 25)


def resize_bilinear(rng: Generator) -> Case:
    in_w, in_h, out_w, out_h, step = 1500, 1125, 2000, 1500, 0.75
    image = uniform(rng, (in_h, in_w))

    def resize_rows(rows: Array, count: int) -> Array:
        fraction, whole = np.modf(np.arange(count) * step)
        first, share = whole.astype(int), fraction[:, None]
        return f64(rows[first] * (1 - share) + rows.take(first + 1, 0, mode="clip") * share)

    return Case(
        grid=(cover(out_w, 32), cover(out_h, 8)),
        block=(32, 8),
        args=dict(
            src=image,
            dst=blank((out_h, out_w)),
            in_w=in_w,
            in_h=in_h,
            out_w=out_w,
            out_h=out_h,
            step=step,
        ),
        expected=dict(dst=resize_rows(resize_rows(image, out_h).T, out_w).T),
        atol=1e-6,
    )


def hash_keys(rng: Generator) -> Case:
    n, seed, buckets = 2_000_100, 42, 1_000_003
    keys = rng.integers(0, 1 << 32, (n, 4), np.uint32)

    def rotate_left(x: Array, bits: int) -> Array:
        return np.asarray(x << bits | x >> (32 - bits))

    h: Array = np.full(n, seed, np.uint32)
    for word in keys.T:
        h ^= rotate_left(word * 0xCC9E2D51, 15) * 0x1B873593
        h = rotate_left(h, 13) * 5 + 0xE6546B64
    h = (h ^ h >> 16) * 0x85EBCA6B
    h = (h ^ h >> 13) * 0xC2B2AE35
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(keys=keys, out=blank(n, np.uint32), seed=seed, buckets=buckets, n=n),
        expected=dict(out=(h ^ h >> 16) % buckets),
    )


def monte_carlo_pi(rng: Generator) -> Case:
    threads, samples = 128 * 256, 400
    seeds = rng.integers(1, 1 << 32, threads, np.uint32)
    state, hits = seeds.copy(), np.zeros(threads, np.int32)

    def draw() -> Array:
        for shift, bits in ((np.left_shift, 13), (np.right_shift, 17), (np.left_shift, 5)):
            state[:] ^= shift(state, bits)
        return state >> 21

    for _ in range(samples):
        hits += draw() ** 2 + draw() ** 2 <= 2048**2
    return Case(
        grid=(threads // 256,),
        block=(256,),
        args=dict(seeds=seeds, hits=blank(threads, np.int32), samples=samples),
        expected=dict(hits=hits),
    )


def gemv_rows(rng: Generator) -> Case:
    rows, cols = 4000, 2000
    a, x = uniform(rng, (rows, cols)), uniform(rng, cols)
    return Case(
        grid=(cover(rows, 128),),
        block=(128,),
        args=dict(a=a, x=x, y=blank(rows), rows=rows, cols=cols),
        expected=dict(y=f64(a) @ x),
        atol=3e-4,
    )


def kmeans_assign(rng: Generator) -> Case:
    n, clusters, dims = 100_100, 24, 12
    # Small whole numbers make every distance exact, so that no rounding decides a label.
    points, centroids = (uniform(rng, (count, dims), -99, 99).round() for count in (n, clusters))
    distances = [((points - centroid) ** 2).sum(1) for centroid in centroids]
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(
            points=points,
            centroids=centroids,
            labels=blank(n, np.int32),
            n=n,
            clusters=clusters,
            dims=dims,
        ),
        expected=dict(labels=np.argmin(distances, 0)),
    )


def conv1d(rng: Generator) -> Case:
    n = 4_000_100
    signal, taps = uniform(rng, n), uniform(rng, 17)
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(src=signal, taps=taps, dst=blank(n), n=n),
        expected=dict(dst=np.correlate(f64(signal), f64(taps), "same")),
        atol=5e-6,
    )


def adam_step(rng: Generator) -> Case:
    n, step, rate, beta1, beta2, eps = 3_000_100, 10, 0.01, 0.9, 0.99, 1e-8
    params, grads, m, v = uniform(rng, n), uniform(rng, n), uniform(rng, n), uniform(rng, n, 0.1)
    new_m = beta1 * f64(m) + (1 - beta1) * grads
    new_v = beta2 * f64(v) + (1 - beta2) * grads**2
    change = rate * new_m / (1 - beta1**step) / (np.sqrt(new_v / (1 - beta2**step)) + eps)
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(
            params=params,
            grads=grads,
            m=m,
            v=v,
            n=n,
            step=step,
            rate=rate,
            beta1=beta1,
            beta2=beta2,
            eps=eps,
        ),
        expected=dict(params=params - change, m=new_m, v=new_v),
        atol=1e-6,
    )


def embedding(rng: Generator) -> Case:
    batch, length, channels, vocabulary = 12, 512, 768, 5000
    tokens = rng.integers(0, vocabulary, (batch, length), np.int32)
    by_token, by_position = (uniform(rng, (rows, channels)) for rows in (vocabulary, length))
    out = by_token[tokens] + by_position
    return Case(
        grid=(cover(out.size, 256),),
        block=(256,),
        args=dict(
            tokens=tokens,
            by_token=by_token,
            by_position=by_position,
            out=blank(out.shape),
            batch=batch,
            length=length,
            channels=channels,
        ),
        expected=dict(out=out),
    )


def lower_bound(rng: Generator) -> Case:
    size, n = 50_000, 400_100
    table, queries = (rng.integers(0, 1 << 30, count, np.int32) for count in (size, n))
    table.sort()
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(table=table, queries=queries, out=blank(n, np.int32), size=size, n=n),
        expected=dict(out=np.searchsorted(table, queries)),
    )


def swiglu_float4(rng: Generator) -> Case:
    vectors = 1_000_100
    gate, up = uniform(rng, (vectors, 4), -6, 6), uniform(rng, (vectors, 4))
    return Case(
        grid=(cover(vectors, 256),),
        block=(256,),
        args=dict(gate=gate, up=up, out=blank(gate.shape), vectors=vectors),
        expected=dict(out=f64(up) * gate / (1 + np.exp(-f64(gate)))),
        rtol=2e-6,
    )


def fft_shared(rng: Generator) -> Case:
    signals = uniform(rng, (1500, 256, 2))
    spectra = np.fft.fft(f64(signals).view(np.complex128), axis=1)
    return Case(
        grid=(len(signals),),
        block=(128,),
        args=dict(src=signals, dst=blank(signals.shape)),
        expected=dict(dst=np.concatenate([spectra.real, spectra.imag], 2)),
        atol=5e-5,
    )


CASES = {
    case.__name__: case
    for case in (
        scan_blelloch,
        scan_kogge_stone,
        bitonic_sort,
        stencil7,
        matmul_registers,
        attention,
        saxpy,
        dot_product,
        rgb_to_grey,
        sobel,
        box_blur,
        resize_bilinear,
        hash_keys,
        monte_carlo_pi,
        gemv_rows,
        kmeans_assign,
        conv1d,
        adam_step,
        embedding,
        lower_bound,
        swiglu_float4,
        fft_shared,
    )
}
