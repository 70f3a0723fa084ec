"""Derives the coefficients of the special functions, and rewrites SpecialCoefficients.java.

Each approximation minimizes the squared relative error on Chebyshev nodes, which is within a small
factor of minimax. The error of the rounded coefficients is then measured on other nodes.

Usage: python scripts/derive_coefficients.py (requires mpmath)
"""

from pathlib import Path

from mpmath import mp, mpf

mp.dps = 150

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "src/main/java/io/github/covary/internal/kernel/SpecialCoefficients.java"
MAX_ERROR = 1e-15  # A tenth of the accuracy that StandardNormal states.
NODE_COUNT = 120
ITERATION_COUNT = 6
MIN_CENTRAL_PROBABILITY = mpf(2) ** -10


def create_nodes(start, end, count):
    """Returns Chebyshev nodes, which exclude start and end."""
    angles = (mp.pi * (i + mpf(0.5)) / count for i in range(count))
    return [(start + end) / 2 + (end - start) / 2 * mp.cos(angle) for angle in angles]


def evaluate_polynomial(coefficients, x):
    return mp.fsum(c * x**power for power, c in enumerate(coefficients))


def fit_rational(nodes, values, numerator_degree, denominator_degree):
    """Returns ascending coefficients, by the iteration of Sanathanan and Koerner (1963)."""
    denominator = [mpf(1)]
    for _ in range(ITERATION_COUNT if denominator_degree else 1):
        rows, targets = [], []
        for x, value in zip(nodes, values, strict=True):
            weight = 1 / (value * evaluate_polynomial(denominator, x))
            rows.append(
                [weight * x**power for power in range(numerator_degree + 1)]
                + [-weight * value * x**power for power in range(1, denominator_degree + 1)]
            )
            targets.append(weight * value)
        columns = list(zip(*rows, strict=True))
        gram = mp.matrix([[mp.fdot(left, right) for right in columns] for left in columns])
        solution = list(mp.lu_solve(gram, [mp.fdot(column, targets) for column in columns]))
        numerator = solution[: numerator_degree + 1]
        denominator = [mpf(1), *solution[numerator_degree + 1 :]]
    return [float(c) for c in numerator], [float(c) for c in denominator]


def approximate(function, interval, degrees, to_argument=lambda node: node):
    """Returns the numerator, the denominator and their largest relative error."""
    nodes = [to_argument(node) for node in create_nodes(*interval, NODE_COUNT)]
    numerator, denominator = fit_rational(nodes, [function(x) for x in nodes], *degrees)
    error = max(
        abs(
            evaluate_polynomial(numerator, x) / evaluate_polynomial(denominator, x) / function(x)
            - 1
        )
        for x in map(to_argument, create_nodes(*interval, 2 * NODE_COUNT + 1))
    )
    print(f"{function.__name__}: relative error {float(error):.1e}")
    return numerator, denominator, float(error)


def compute_exp_remainder(r):
    return (mp.expm1(r) - r) / r**2 if abs(r) > 1e-40 else mpf(0.5)


def compute_log_remainder(z):
    return 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def compute_scaled_tail(t):
    return mp.ncdf(-t) * mp.exp(t**2 / 2)


def compute_radial_integral(c):
    return 1 - c * mp.sqrt(2 * mp.pi) * compute_scaled_tail(c)


def compute_central_quantile(v):
    distance = mp.sqrt(mpf(0.25) - v)
    return mp.sqrt(2) * mp.erfinv(2 * distance) / distance


def compute_tail_quantile(y):
    """Solves log Φ(−t) = −1 / y⁴ by Newton's method, and returns t y²."""
    t = mp.sqrt(2) / y**2
    for _ in range(8):
        scaled_tail = compute_scaled_tail(t)
        t += (mp.log(scaled_tail) - t**2 / 2 + y**-4) * scaled_tail * mp.sqrt(2 * mp.pi)
    return t * y**2


def format_polynomial(name, comment, first_power, approximation):
    lines = [f"  // {comment}"]
    for power, c in enumerate(approximation[0], first_power):
        lines.append(f"  public static final double {name}_{power} = {c!r};")
    return "\n".join(lines)


def format_rational(name, comment, approximation):
    numerator, denominator, error = approximation
    if not error < MAX_ERROR:
        raise ValueError(f"{name} has relative error {error}, but MAX_ERROR is {MAX_ERROR}")
    numerator = numerator + [0.0] * (len(denominator) - len(numerator))
    pairs = zip(reversed(numerator), reversed(denominator), strict=True)
    rows = "".join(f"          {p!r},\n          {q!r},\n" for p, q in pairs)
    return (
        f"  /** {comment} Relative error {error:.1e}. */\n"
        f"  public static final RationalFunction {name} =\n"
        f"      new RationalFunction(\n{rows[:-2]});"
    )


def map_to_half_line(node):
    return 4 * node / (1 - node)


def main():
    max_reduced = mp.log(2) / 2 * mpf("1.0001")
    max_square = ((mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)) ** 2
    min_variance = MIN_CENTRAL_PROBABILITY * (1 - MIN_CENTRAL_PROBABILITY)
    max_reciprocal = (-mp.log(MIN_CENTRAL_PROBABILITY)) ** -0.25
    unit_interval = (mpf(0), mpf(1))
    boundary = (
        "  /** The boundary between CENTRAL_QUANTILE and TAIL_QUANTILE. */\n"
        f"  public static final double MIN_CENTRAL_PROBABILITY = {float(MIN_CENTRAL_PROBABILITY)};"
    )
    members = [
        boundary,
        format_polynomial(
            "EXP",
            "exp(r) = 1 + r + Σ EXP_k rᵏ, for |r| ≤ log(2) / 2.",
            2,
            approximate(compute_exp_remainder, (-max_reduced, max_reduced), (9, 0)),
        ),
        format_polynomial(
            "LOG",
            "log((1 + s) / (1 − s)) = 2 s + s Σ LOG_k s²ᵏ, for |s| ≤ (√2 − 1) / (√2 + 1).",
            1,
            approximate(compute_log_remainder, (mpf(0), max_square), (6, 0)),
        ),
        format_rational(
            "SCALED_TAIL",
            "Φ(−t) exp(t² / 2), for t ≥ 0.",
            approximate(compute_scaled_tail, unit_interval, (10, 11), map_to_half_line),
        ),
        format_rational(
            "RADIAL_INTEGRAL",
            "∫ r exp(−c r − r² / 2) dr over r ≥ 0, for c ≥ 0.",
            approximate(compute_radial_integral, unit_interval, (9, 11), map_to_half_line),
        ),
        format_rational(
            "CENTRAL_QUANTILE",
            "Φ⁻¹(p) / (p − ½) as a function of p (1 − p).",
            approximate(
                compute_central_quantile, (mp.log(min_variance), mp.log(0.25)), (15, 15), mp.exp
            ),
        ),
        format_rational(
            "TAIL_QUANTILE",
            "−Φ⁻¹(p) / √(−log p) as a function of (−log p)^(−1/4).",
            approximate(
                compute_tail_quantile, unit_interval, (14, 14), lambda u: max_reciprocal * u**1.5
            ),
        ),
    ]
    OUTPUT.write_text(
        "package io.github.covary.internal.kernel;\n\n"
        "/** Generated by scripts/derive_coefficients.py. */\n"
        "public final class SpecialCoefficients {\n"
        + "\n\n".join(members)
        + "\n\n  private SpecialCoefficients() {}\n}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
