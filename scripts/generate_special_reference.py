"""Prints high-precision values of the special functions, at seeded arguments.

Usage: python scripts/generate_special_reference.py CASES_PER_RANGE (requires mpmath)
With 8, the output is the test resource special-functions.csv.
"""

import random
import sys

from mpmath import mp, mpf


def compute_log_cdf(x):
    return mp.log(mp.ncdf(x)) if x < 0 else mp.log1p(-mp.ncdf(-x))


def compute_quantile_from_log(log_p):
    if log_p > mp.log(0.5):
        return -compute_quantile_from_log(mp.log(-mp.expm1(log_p)))
    x = -mp.sqrt(-2 * log_p)
    for _ in range(12):
        x -= (compute_log_cdf(x) - log_p) * mp.ncdf(x) / mp.npdf(x)
    return x


def compute_quantile(p):
    return compute_quantile_from_log(mp.log(p))


def compute_log_interval(lower, upper):
    if lower > 0:
        return compute_log_interval(-upper, -lower)
    if upper > 1:
        return mp.log1p(-mp.ncdf(lower) - mp.ncdf(-upper))
    return mp.log(mp.ncdf(upper) - mp.ncdf(lower))


def generate_cases(uniform):
    """Yields the name, the function and the arguments of one case in each range."""

    def draw_magnitude(min_exponent, max_exponent):
        return 10 ** uniform(min_exponent, max_exponent)

    for x in (uniform(-1, 1), uniform(-708, 709)):
        yield "exp", mp.exp, [x]
    for x in (uniform(0.5, 2), 1 + uniform(-1e-6, 1e-6), draw_magnitude(-323, 308)):
        yield "log", mp.log, [x]
    for x in (uniform(-1, 1), uniform(-8, 8), uniform(-37.5, -8)):
        yield "cdf", mp.ncdf, [x]
    for x in (uniform(-1, 1), uniform(-40, 0), uniform(0, 37), -draw_magnitude(1, 25)):
        yield "logCdf", compute_log_cdf, [x]
    for p in (
        uniform(0, 1),
        0.5 + uniform(-1e-8, 1e-8),
        draw_magnitude(-5, -1),
        draw_magnitude(-323, -5),
        1 - draw_magnitude(-15, -1),
    ):
        yield "quantile", compute_quantile, [p]
    for log_p in (-draw_magnitude(0.3, 3), -draw_magnitude(3, 25), -draw_magnitude(-300, -3.1)):
        yield "quantileFromLog", compute_quantile_from_log, [log_p]
    for lower, width in (
        (uniform(-3, 3), draw_magnitude(-2, 1)),
        (uniform(-3, 3), draw_magnitude(-14, -1)),
        (uniform(-100, 100), draw_magnitude(-6, 1)),
        (uniform(-12, -6), uniform(12, 24)),
    ):
        yield "logInterval", compute_log_interval, [lower, lower + width]


def main():
    mp.dps = 80
    generator = random.Random(1)
    cases = [case for _ in range(int(sys.argv[1])) for case in generate_cases(generator.uniform)]
    for name, function, arguments in sorted(cases, key=lambda case: case[0]):
        print(name, float(function(*map(mpf, arguments))), *arguments, sep=",")


if __name__ == "__main__":
    main()
