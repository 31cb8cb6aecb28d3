#!/usr/bin/env python3
"""Derives the polynomials with which XORWOW skips ahead, and writes their header.

Its step is linear over GF(2). So n steps are the polynomial x^n of one step, and that can be
reduced by the step's characteristic polynomial. An integer's bits are a polynomial's coefficients.
"""

from collections.abc import Iterable
from pathlib import Path

OUTPUT = Path(__file__).parent.parent / "include/builtin/curand/jumps.h"

DEGREE = 160
SUBSEQUENCE_LOG2 = 67
DIGITS = 6
STEPPED_BITS = 7
WORD = 0xFFFFFFFF


def low_bits(count: int) -> list[int]:
    """The lowest bit of each of the generator's first words, from any seed."""
    words = [1, 2, 3, 4, 5]
    while len(words) < count:
        first, last = words[-5] ^ words[-5] >> 2, words[-1]
        words.append((last ^ last << 4 ^ first ^ first << 1) & WORD)
    return [word & 1 for word in words]


def characteristic(bits: list[int]) -> int:
    """The polynomial of the shortest recurrence that gives `bits`, by Berlekamp and Massey."""
    current, before, length, recent = 1, 1, 0, 0
    for index, bit in enumerate(bits):
        recent, before = recent << 1 | bit, before << 1
        if (current & recent).bit_count() % 2:
            current, previous = current ^ before, current
            if 2 * length <= index:
                before, length = previous, index + 1 - length
    return int(f"{current:0{length + 1}b}"[::-1], 2)


MODULUS = characteristic(low_bits(2 * DEGREE))


def product(a: int, b: int) -> int:
    result = 0
    for index in range(DEGREE):
        result ^= a * (b >> index & 1)
        a = min(a << 1, a << 1 ^ MODULUS)
    return result


def steps(count: int) -> int:
    """x^count"""
    result = 1
    for digit in f"{count:b}":
        result = product(product(result, result), 1 << int(digit))
    return result


def words(polynomial: int) -> str:
    return "{{" + ", ".join(f"0x{polynomial >> 32 * i & WORD:08x}" for i in range(5)) + "}}"


def rows(counts: Iterable[int]) -> str:
    return "".join(f"    {words(steps(count))},\n" for count in counts)


def header() -> str:
    digits = (digit << 4 * place for place in range(DIGITS) for digit in range(1, 16))
    near = rows(count << SUBSEQUENCE_LOG2 for count in digits)
    far = rows(1 << SUBSEQUENCE_LOG2 + bit for bit in range(4 * DIGITS, 64))
    within = rows(1 << bit for bit in range(STEPPED_BITS, 64))
    return f"""// Written by tools/jump_polynomials.py. Change that, not this.
#pragma once

namespace __lib {{

// A polynomial over GF(2), lowest term first, or a state of the generator.
struct Bits160 {{ u32 words[5]; }};

// Row 15 i + d - 1 skips d 16^i subsequences.
constexpr int xorwow_digits = {DIGITS};
constexpr Bits160 xorwow_jumps[15 * xorwow_digits] = {{
{near}}};

// Row i skips 2^i 16^xorwow_digits subsequences.
constexpr Bits160 xorwow_leaps[] = {{
{far}}};

// Row i skips 2^i 2^xorwow_stepped_bits numbers.
constexpr int xorwow_stepped_bits = {STEPPED_BITS};
constexpr Bits160 xorwow_skips[] = {{
{within}}};

}}  // namespace __lib
"""


if __name__ == "__main__":
    OUTPUT.write_text(header())
