"""Minimax polynomials whose coefficients fit a floating-point type.

Each polynomial minimises the largest weighted error over its interval, by Remez
exchange on a grid. Coefficients are rounded from the lowest degree up, and the rest are fitted
again after each, so that they make up for its rounding.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from mpmath import mp, mpf

mp.prec = 500

Function = Callable[[mpf], mpf]
PRECISION = {"float": 24, "double": 53}


@dataclass(frozen=True)
class Polynomial:
    """An approximation, with its number of coefficients for each type that has one."""

    name: str
    meaning: str
    terms: dict[str, int]
    low: float
    high: float
    target: Function
    # How much an error in the polynomial counts, relative to the library function's result.
    weight: Function
    # The powers are of x minus this. Near the middle, the terms cancel least.
    center: float = 0


@dataclass(frozen=True)
class Sample:
    x: mpf
    y: mpf
    weight: mpf

    def error(self, coefficients: Sequence[mpf]) -> mpf:
        return self.weight * (self.y - mp.polyval(coefficients[::-1], self.x))


def remez(samples: list[Sample], terms: int) -> list[mpf]:
    """The coefficients, lowest first, with the smallest worst error over the samples."""
    reference = [samples[(2 * i + 1) * len(samples) // (2 * terms + 2)] for i in range(terms + 1)]
    while True:
        rows = [
            [s.x**k for k in range(terms)] + [(-1) ** i / s.weight] for i, s in enumerate(reference)
        ]
        *coefficients, level = mp.lu_solve(mp.matrix(rows), mp.matrix([s.y for s in reference]))
        errors = [(s.error(coefficients), s) for s in samples]
        large = [pair for pair in errors if abs(pair[0]) > (1 - mpf(2) ** -60) * abs(level)]
        runs = groupby(large, lambda pair: pair[0] > 0)
        peaks = [max(run, key=lambda pair: abs(pair[0])) for _, run in runs]
        if max(abs(error) for error, _ in peaks) < 1.001 * abs(level):
            return coefficients
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(peaks[0][0]) < abs(peaks[-1][0]) else -1)
        reference = [sample for _, sample in peaks]


def fit(polynomial: Polynomial, type_name: str) -> tuple[list[mpf], mpf]:
    """Coefficients that the type can hold, and their worst weighted error."""
    terms = polynomial.terms[type_name]
    count = 16 * terms + 32
    middle, radius = (polynomial.high + polynomial.low) / 2, (polynomial.high - polynomial.low) / 2
    grid = [middle - radius * mp.cospi((i + mpf(0.5)) / count) for i in range(count)]
    samples = [
        Sample(x - polynomial.center, polynomial.target(x), abs(polynomial.weight(x))) for x in grid
    ]

    coefficients: list[mpf] = []
    rest = samples
    for left in range(terms, 0, -1):
        lowest = remez(rest, left)[0]
        with mp.workprec(PRECISION[type_name]):
            lowest = +lowest
        coefficients.append(lowest)
        rest = [Sample(s.x, (s.y - lowest) / s.x, s.weight * abs(s.x)) for s in rest]
    return coefficients, max(abs(s.error(coefficients)) for s in samples)
