"""Prints high-precision chi-square and F tails and chi-square quantiles, at seeded arguments.

Usage: python scripts/generate_tail_reference.py CASES_PER_RANK (requires mpmath)
With 2, the output is the test resource tail-probabilities.csv.

The values come from quadrature over log x, which shares no formula with the library's series.
"""

import random
import sys
from functools import cache, partial

from mpmath import mp, mpf

RANKS = (1, 2, 3, 4, 7, 16, 33, 100, 768, 4097, 1_000_000, 2**31 - 9)
NEGLIGIBLE_LOG_RATIO = -70

compute_log_gamma = cache(mp.loggamma)


def compute_gamma_log_density(a, u):
    return a * u - mp.exp(u) - compute_log_gamma(a)


def compute_beta_prime_log_density(a, b, u):
    log_beta = compute_log_gamma(a) + compute_log_gamma(b) - compute_log_gamma(a + b)
    return b * u - (a + b) * mp.log1p(mp.exp(u)) - log_beta


def compute_tails(log_density, u):
    """The masses below and above u. The one that excludes the mode is integrated."""
    peak, slope, curvature = mp.diffs(log_density, u, 2)
    step = mp.sign(-slope) / max(1, abs(slope) + mp.sqrt(-curvature))
    offsets = [0, step]
    while log_density(u + offsets[-1]) - peak > NEGLIGIBLE_LOG_RATIO:
        offsets.append(2 * offsets[-1])

    def compute_ratio(offset):
        with mp.workdps(60):
            return mp.exp(log_density(u + offset) - peak)

    with mp.workdps(22):
        integral = mp.quad(compute_ratio, offsets, method="gauss-legendre")
    mass = abs(integral) * mp.exp(peak)
    return (mass, 1 - mass) if slope > 0 else (1 - mass, mass)


def generate_rows(rank, generator):
    a = mpf(rank) / 2
    log_density = partial(compute_gamma_log_density, a)
    width = (2 / rank) ** 0.5
    for deviation in (generator.uniform(-1, 1), generator.uniform(-8, 8), generator.uniform(0, 36)):
        distance = rank * (1 + deviation * width if deviation > 0 else mp.exp(deviation * width))
        distance = float(distance)
        u = mp.log(mpf(distance) / 2)
        lower, upper = compute_tails(log_density, u)
        yield "chiSquare", rank, 0, distance, float(upper)
        if upper > 1e-6:
            # One Newton step moves the distance to the quantile of the rounded probability.
            quantile = distance * (1 + (float(lower) - lower) / mp.exp(log_density(u)))
            yield "quantile", rank, 0, float(lower), float(quantile)
        for max_exponent in (1, 5, 18.9):
            extra_row_count = int(10 ** generator.uniform(0, max_exponent))
            b = mpf(extra_row_count) / 2
            row_count = rank + extra_row_count
            ratio = a / b * mp.exp(deviation * mp.sqrt(1 / a + 1 / b) / (1 + width))
            distance = float(ratio * (row_count + 1))
            _, upper = compute_tails(
                partial(compute_beta_prime_log_density, b, a),
                mp.log(mpf(distance) / (row_count + 1)),
            )
            yield "f", rank, row_count, distance, float(upper)


def main():
    mp.dps = 60
    generator = random.Random(1)
    for rank in RANKS:
        for _ in range(int(sys.argv[1])):
            for row in generate_rows(rank, generator):
                if row[-1] > 1e-300:
                    print(*row, sep=",")


if __name__ == "__main__":
    main()
