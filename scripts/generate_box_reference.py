"""Prints high-precision log-probabilities of seeded boxes in two and three dimensions.

The correlation of coordinates i and j is the product of their loadings on one factor, so the
probability is a single integral over that factor. A row holds the result, and then the loading,
the lower bound and the upper bound of each coordinate.

Usage: python scripts/generate_box_reference.py CASE_COUNT (requires mpmath)
With 120, the output is the test resource low-dimensional-boxes.csv.
"""

import math
import random
import sys
from itertools import pairwise

from mpmath import mp, mpf
from mpmath.calculus.quadrature import GaussLegendre

from generate_special_reference import compute_log_interval

mp.dps = 40

NODES_AND_WEIGHTS = GaussLegendre(mp).calc_nodes(3, mp.prec)
NEGLIGIBLE_LOG_RATIO = 45


def find_peak(concave_function):
    start, end = mpf(-200), mpf(200)
    while end - start > 1e-11:
        third = (end - start) / 3
        if concave_function(start + third) < concave_function(end - third):
            start += third
        else:
            end -= third
    return start


def compute_log_probability(coordinates):
    scaled = [(mpf(c), mp.sqrt(1 - mpf(c) ** 2), lower, upper) for c, lower, upper in coordinates]

    def compute_log_integrand(z):
        terms = (compute_log_interval((a - c * z) / s, (b - c * z) / s) for c, s, a, b in scaled)
        return mp.fsum(terms) - z**2 / 2

    peak = find_peak(compute_log_integrand)
    max_log = compute_log_integrand(peak)
    ends = []
    for distance in (mpf(-1e-11), mpf(1e-11)):
        while compute_log_integrand(peak + distance) > max_log - NEGLIGIBLE_LOG_RATIO:
            distance *= 2
        ends.append(peak + distance)
    points = {peak + (end - peak) * fraction for end in ends for fraction in (0, 0.2, 0.5, 1)}
    for loading, stddev, *bounds in scaled:
        for bound in bounds:
            points.update((bound + k * stddev) / loading for k in (-9, -3, 0, 3, 9))
    points = sorted(point for point in points if ends[0] <= point <= ends[1])
    integral = mp.fsum(
        (b - a) / 2 * weight * mp.exp(compute_log_integrand((a + b + (b - a) * x) / 2) - max_log)
        for a, b in pairwise(points)
        for x, weight in NODES_AND_WEIGHTS
    )
    return max_log + mp.log(integral / mp.sqrt(2 * mp.pi))


def generate_box(generator, dimension):
    spread = generator.choice([1, 3, 20])
    factor = generator.gauss(0, spread)
    is_orthant = generator.random() < 0.5
    for _ in range(dimension):
        magnitude = generator.choice(
            [generator.uniform(0.05, 1), 1 - 10 ** -generator.uniform(1, 7)]
        )
        # With 26 bits, the product of two loadings is an exact double.
        loading = generator.choice([-1, 1]) * math.floor(magnitude * 2**26) / 2**26
        noise_scale = generator.choice([1, math.sqrt(1 - loading**2)])
        bound = loading * factor + generator.gauss(0, spread * noise_scale)
        intervals = [(-math.inf, bound), (bound, math.inf)]
        if not is_orthant:
            widths = (generator.uniform(0.1, 4), 10 ** -generator.uniform(1, 12))
            intervals += [(bound, bound + width) for width in widths]
        yield (loading, *generator.choice(intervals))


def main():
    generator = random.Random(1)
    for index in range(int(sys.argv[1])):
        box = list(generate_box(generator, 2 + index % 2))
        row = [float(compute_log_probability(box)), *(value for entry in box for value in entry)]
        print(",".join(map(str, row)).replace("inf", "Infinity"), flush=True)


if __name__ == "__main__":
    main()
