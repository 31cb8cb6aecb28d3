#!/usr/bin/env python3
"""Derives the device library's polynomials, and writes their header. Needs mpmath."""

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from mpmath import mp, mpf
from remez import Function, Polynomial, fit

OUTPUT = Path(__file__).parent.parent / "include/builtin/math/polynomials.h"

HALF_LN2 = 0.3467
MANTISSA = (-0.2929, 0.4143)
ATANH_SQUARE = 0.02944
EIGHTH_TURN_SQUARE = 0.618


def of_root(f: Function) -> Function:
    """An even function, as a function of its argument's square."""
    return lambda x: f(mp.sqrt(x))


def odd(name: str, meaning: str, terms: dict[str, int], high: float, f: Function) -> Polynomial:
    """The P of f(r) = r + r^3 P(r^2), for relative error."""
    target, weight = of_root(lambda r: (f(r) - r) / r**3), of_root(lambda r: r**3 / f(r))
    return Polynomial(name, f"{meaning} = r + r^3 P(r^2)", terms, 0, high, target, weight)


def power(name: str, base: int, terms: dict[str, int]) -> Polynomial:
    """The P of base^x = 1 + x P(x), up to a factor of the root of two either way."""
    limit = round(HALF_LN2 / float(mp.log(base)), 4)
    target, weight = (lambda x: (base**x - 1) / x), (lambda x: x / base**x)
    return Polynomial(name, f"{base}^x = 1 + x P(x)", terms, -limit, limit, target, weight)


def erf_root(r: mpf) -> mpf:
    """The w with erf(r) = w - 4/27 w^3."""
    return 3 * mp.sin(mp.asin(mp.erf(r)) / 3)


def erf_weight(r: mpf) -> mpf:
    return r * (1 - erf_root(r) ** 2 * 4 / 9) / mp.erf(r)


def erfcx(r: mpf) -> mpf:
    return mp.exp(r * r) * mp.erfc(r)


def erfc_argument(x: mpf) -> mpf:
    """The r with x = r / (r + 4)."""
    return 4 * x / (1 - x)


def erfcinv_ratio(x: mpf) -> mpf:
    """r x, where erfc(r) = exp(-1 / x^2)."""
    return x * mp.findroot(lambda r: mp.log(mp.erfc(r)) + 1 / x**2, 0.9 / x)


def stirling(r: mpf) -> mpf:
    return mp.loggamma(r) - (r - 0.5) * mp.log(r) + r - mp.log(2 * mp.pi) / 2


POLYNOMIALS = [
    Polynomial(
        "exp", "e^x = 1 + x P(x)", {"float": 5, "double": 11}, -HALF_LN2, HALF_LN2,
        lambda x: mp.expm1(x) / x, lambda x: x / mp.exp(x),
    ),
    Polynomial(
        "expm1", "e^x = 1 + x + x^2 P(x)", {"float": 5, "double": 11}, -HALF_LN2, HALF_LN2,
        lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x),
    ),
    power("exp2", 2, {"float": 5, "double": 11}),
    power("pow_exp2", 2, {"float": 6}),
    power("exp10", 10, {"float": 6, "double": 11}),
    Polynomial(
        "tanh", "r coth(r) / 2 = 1/2 + r^2 P(r^2)", {"float": 2}, 0, 0.0301,
        of_root(lambda r: (r * mp.coth(r) - 1) / (2 * r * r)), lambda x: 2 * x,
    ),
    Polynomial(
        "log", "log(1 + x) = x + x^2 P(x)", {"float": 8}, *MANTISSA,
        lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x),
    ),
    Polynomial(
        "log2", "log2(1 + x) = 3/2 x + x P(x)", {"float": 9}, *MANTISSA,
        lambda x: mp.log(1 + x, 2) / x - 1.5, lambda x: x / mp.log(1 + x, 2),
    ),
    Polynomial(
        "log", "2 atanh(r) = 2 r + r^3 P(r^2)", {"double": 7}, 0, ATANH_SQUARE,
        of_root(lambda r: 2 * (mp.atanh(r) - r) / r**3), lambda x: x / 2,
    ),
    Polynomial(
        "pow_log2", "2 atanh(r) / log(2) = r P(r^2)", {"double": 4}, 0, ATANH_SQUARE,
        of_root(lambda r: 2 * mp.atanh(r) / (r * mp.ln2)), lambda x: mp.ln2 / 2,
    ),
    Polynomial(
        "pow_log", "3 atanh(r) = 3 r + r^3 + r^5 P(r^2)", {"double": 7}, 0, ATANH_SQUARE,
        of_root(lambda r: (3 * mp.atanh(r) - 3 * r - r**3) / r**5), lambda x: x * x / 3,
    ),
    odd("sin", "sin(r)", {"float": 3, "double": 6}, EIGHTH_TURN_SQUARE, mp.sin),
    Polynomial(
        "cos", "cos(r) = 1 + r^2 P(r^2)", {"float": 3, "double": 7}, 0, EIGHTH_TURN_SQUARE,
        of_root(lambda r: (mp.cos(r) - 1) / r**2), of_root(lambda r: r**2 / mp.cos(r)),
    ),
    Polynomial(
        "fast_sin", "sin(pi r) = r P(r^2), for absolute error", {"float": 5}, 0, 0.25,
        of_root(lambda r: mp.sinpi(r) / r), mp.sqrt,
    ),
    Polynomial(
        "fast_cos", "cos(pi r) = 1 + r^2 P(r^2), for absolute error", {"float": 4}, 0, 0.25,
        of_root(lambda r: (mp.cospi(r) - 1) / r**2), lambda x: x,
    ),
    odd("atan", "atan(r)", {"float": 8, "double": 19}, 1, mp.atan),
    odd("asin", "asin(r)", {"float": 5, "double": 12}, 0.25, mp.asin),
    Polynomial(
        "cbrt", "cbrt(1 + x) = P(x), roughly", {"double": 5}, *MANTISSA,
        lambda x: mp.cbrt(1 + x), lambda x: 1 / mp.cbrt(1 + x),
    ),
    Polynomial(
        "erf", "erf(r) = w - 4/27 w^3 with w = r + r P(r^2)", {"float": 9}, 0, 15.4,
        of_root(lambda r: erf_root(r) / r - 1), of_root(erf_weight),
    ),
    Polynomial(
        "erf", "The same with w = 2 r / sqrt(pi) + r^3 P(r^2)", {"double": 28}, 0, 35.2,
        of_root(lambda r: (erf_root(r) - 2 * r / mp.sqrt(mp.pi)) / r**3),
        of_root(lambda r: r * r * erf_weight(r)), center=12,
    ),
    Polynomial(
        "erfc", "1 / erfcx(r) = sqrt(pi) r + 1 + x P(x) with x = r / (r + 4)",
        {"float": 11, "double": 26}, 0, 1,
        lambda x: (1 / erfcx(erfc_argument(x)) - mp.sqrt(mp.pi) * erfc_argument(x) - 1) / x,
        lambda x: x * erfcx(erfc_argument(x)), center=0.5,
    ),
    Polynomial(
        "erfinv", "erfinv(r) = r P(r^2)", {"double": 14}, 0, 0.25,
        of_root(lambda r: mp.erfinv(r) / r), of_root(lambda r: r / mp.erfinv(r)),
    ),
    Polynomial(
        "erfcinv", "erfcinv(exp(-1 / x^2)) = P(x) / x, roughly", {"double": 7}, 0.036, 1.202,
        erfcinv_ratio, lambda x: mpf(1),
    ),
    Polynomial(
        "lgamma", "lgamma(2 + x) = (1 - euler) x + x^2 P(x)", {"double": 17}, -0.5, 0.5,
        lambda x: (mp.loggamma(2 + x) - (1 - mp.euler) * x) / x**2, lambda x: 8 * x,
    ),
    Polynomial(
        "stirling", "lgamma(r) = (r - 1/2) log(r) - r + log(2 pi) / 2 + P(1 / r^2) / r",
        {"double": 6}, 0, 1 / 64, of_root(lambda x: stirling(1 / x) / x), mp.sqrt,
    ),
]  # fmt: skip


def literal(value: mpf, type_name: str) -> str:
    return re.sub(r"\.?0*p", "p", float(value).hex()) + ("f" if type_name == "float" else "")


def definition(polynomial: Polynomial, type_name: str) -> str:
    coefficients, error = fit(polynomial, type_name)
    x = f"x - {literal(polynomial.center, type_name)}" if polynomial.center else "x"
    arguments = ", ".join([x, *(literal(c, type_name) for c in reversed(coefficients))])
    body = textwrap.fill(
        f"    return horner({arguments});", 100, subsequent_indent=" " * 8, break_on_hyphens=False
    )
    signature = f"__device__ {type_name} {polynomial.name}_poly({type_name} x)"
    return f"{signature} {{  // error {float(error):.1e}\n{body}\n}}\n"


def header(polynomials: Sequence[Polynomial]) -> str:
    text = "// Written by tools/fit_polynomials.py. Change that, not this.\n"
    text += "#pragma once\n\nnamespace __lib {\n"
    for polynomial in polynomials:
        text += f"\n// {polynomial.meaning}, for x from {polynomial.low:g} to {polynomial.high:g}\n"
        text += "".join(definition(polynomial, type_name) for type_name in polynomial.terms)
    return text + "\n}  // namespace __lib\n"


if __name__ == "__main__":
    OUTPUT.write_text(header(POLYNOMIALS))
