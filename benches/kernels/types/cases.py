"""Launches, inputs and NumPy references for the kernels in this directory."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from case import Array, Case, blank, cover, f64, uniform


def jacobi_double(rng: Generator) -> Case:
    nx, ny, h2 = 2000, 1500, 0.01
    u, f = rng.random((2, ny, nx))
    inside = u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1] + h2 * f[1:-1, 1:-1]
    return Case(
        grid=(cover(nx - 2, 32), cover(ny - 2, 8)),
        block=(32, 8),
        args=dict(u=u, f=f, next=np.zeros_like(u), nx=nx, ny=ny, h2=h2),
        expected=dict(next=np.pad(0.25 * inside, 1)),
        rtol=1e-14,
    )


def kernel_density(rng: Generator) -> Case:
    count, n, bandwidth = 1000, 4100, 0.3
    samples, points = rng.normal(size=count), np.linspace(-4, 4, n)
    weights = np.exp(-0.5 * ((points[:, None] - samples) / bandwidth) ** 2)
    return Case(
        grid=(cover(n, 128),),
        block=(128,),
        args=dict(
            samples=samples,
            points=points,
            density=blank(n, np.float64),
            count=count,
            n=n,
            bandwidth=bandwidth,
        ),
        expected=dict(density=weights.mean(1) / (bandwidth * np.sqrt(2 * np.pi))),
        rtol=1e-12,
    )


def particles(rng: Generator) -> Case:
    n, dt, drag = 1_000_100, 0.01, 0.3
    before = uniform(rng, (n, 7))
    before[:, 6] += 2
    after = f64(before)
    position, velocity, mass = after[:, :3], after[:, 3:6], after[:, 6:]
    velocity *= 1 - drag * dt / mass
    velocity[:, 1] -= 9.81 * dt
    below = position[:, 1] < 0
    position[below, 1] *= -1
    velocity[below, 1] *= -0.5
    position += velocity * dt
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(before=before, after=blank(before.shape), n=n, dt=dt, drag=drag),
        expected=dict(after=after),
        atol=1e-6,
    )


def bias_relu(rng: Generator) -> Case:
    x, bias = uniform(rng, (5000, 1000)), uniform(rng, 1000)
    return Case(
        grid=(1024,),
        block=(256,),
        args=dict(x=x, bias=bias, y=blank(x.shape), n=x.size, cols=bias.size),
        expected=dict(y=np.maximum(x + bias, 0)),
    )


def dropout(rng: Generator) -> Case:
    n, seed, rate = 4_000_100, 0x123456789ABCDEF, 0.25
    x = uniform(rng, n)
    z: Array = np.arange(n, dtype=np.uint64) * 0x9E3779B97F4A7C15 + seed
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    draws = ((z ^ z >> 31) >> 40) / 2**24
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(x=x, y=blank(n), n=n, seed=seed, rate=rate),
        expected=dict(y=np.where(draws < rate, 0, x / (1 - rate))),
        rtol=1e-6,
    )


def alpha_blend(rng: Generator) -> Case:
    n = 4_000_100
    over, under = rng.integers(0, 256, (2, n, 4), np.uint8)
    alpha = over[:, 3:].astype(np.int32)
    out = (over * alpha + under * (255 - alpha) + 127) // 255
    out[:, 3] = 255
    return Case(
        grid=(cover(n, 256),),
        block=(256,),
        args=dict(over=over, under=under, out=blank(out.shape, np.uint8), n=n),
        expected=dict(out=out),
    )


def filter_constant(rng: Generator) -> Case:
    width, height = 1500, 1080
    image = rng.integers(0, 4096, (height, width), np.uint16)
    weights = np.array([1, 4, 6, 4, 1]) / 16
    windows = sliding_window_view(np.pad(f64(image), 2), (5, 5))
    return Case(
        grid=(cover(width, 16), cover(height, 16)),
        block=(16, 16),
        args=dict(src=image, dst=blank(image.shape), width=width, height=height),
        expected=dict(dst=np.einsum("yxij,ij->yx", windows, np.outer(weights, weights))),
    )


CASES = {
    case.__name__: case
    for case in (
        jacobi_double,
        kernel_density,
        particles,
        bias_relu,
        dropout,
        alpha_blend,
        filter_constant,
    )
}
