"""Prints the expected values of the estimation tests, from scikit-learn and from mpmath.

Usage: generate_estimation_reference.py > estimation.properties

The data are the 30 features of wdbc.csv. A covariance is recorded as its first row.
"""

import warnings
from pathlib import Path

import mpmath as mp
import numpy as np
import sklearn
from sklearn.covariance import LedoitWolf
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

WDBC_FILE = (
    Path(__file__).parents[1] / "examples/src/main/resources/io/github/covary/examples/wdbc.csv"
)
PRECISE_COLUMN_COUNT = 4


def print_values(name, values):
    print(name, "=", *(repr(float(value)) for value in np.ravel(values)))


def print_ledoit_wolf(features, row_count):
    fit = LedoitWolf().fit(features[:row_count])
    print_values(f"ledoitWolf.{row_count}.covariance", fit.covariance_[0])
    print_values(f"ledoitWolf.{row_count}.variance", np.diag(fit.covariance_))
    print_values(f"ledoitWolf.{row_count}.lastLogProb", fit.score(features[-1:]))


def print_precise_ledoit_wolf(features, row_count):
    """Follows the definitions of Ledoit and Wolf (2004), with no algebraic shortcut."""
    rows = [mp.matrix(row.tolist()) for row in features[:row_count]]
    _, sample = compute_precise_moments(rows, [1] * row_count)
    mean = sum(rows[1:], rows[0]) / row_count
    target = mp.eye(sample.rows) * mp.fsum(sample[j, j] for j in range(sample.rows)) / sample.rows
    errors = (mp.mnorm((x - mean) * (x - mean).T - sample, "f") ** 2 for x in rows)
    intensity = min(1, mp.fsum(errors) / (row_count * mp.mnorm(sample - target, "f")) ** 2)
    shrunk = (1 - intensity) * sample + intensity * target
    print_values(
        f"precise.ledoitWolf.{row_count}.variance", [shrunk[j, j] for j in range(sample.rows)]
    )


def print_mixture(features, labels, covariance_type, regularization):
    """Runs 5 iterations from the class moments. reg_covar is absolute, so columns are standardized."""
    scales = features.std(axis=0)
    standardized = features / scales
    classes = [standardized[labels == label] for label in (0, 1)]
    precisions = [
        np.linalg.inv(np.cov(rows.T, bias=True))
        if covariance_type == "full"
        else 1 / rows.var(axis=0)
        for rows in classes
    ]
    fit = GaussianMixture(
        2,
        covariance_type=covariance_type,
        reg_covar=regularization,
        tol=0,
        max_iter=5,
        weights_init=[0.5, 0.5],
        means_init=[rows.mean(axis=0) for rows in classes],
        precisions_init=precisions,
    ).fit(standardized)
    covariance = fit.covariances_[0] if covariance_type == "full" else np.diag(fit.covariances_[0])
    name = f"mixture.{covariance_type}.{regularization}"
    print_values(f"{name}.weights", fit.weights_)
    print_values(f"{name}.mean", fit.means_[1] * scales)
    print_values(f"{name}.covariance", covariance[0] * scales[0] * scales)
    print_values(
        f"{name}.logLikelihood", len(features) * (fit.score(standardized) - np.log(scales).sum())
    )
    print_values(f"{name}.responsibilities", fit.predict_proba(standardized[:20]))


def compute_precise_moments(rows, weights):
    n, total = rows[0].rows, mp.fsum(weights)
    mean = sum((w * x for w, x in zip(weights, rows, strict=True)), mp.zeros(n, 1)) / total
    terms = (w * (x - mean) * (x - mean).T for w, x in zip(weights, rows, strict=True))
    return mean, sum(terms, mp.zeros(n)) / total


def compute_precise_densities(rows, weight, mean, covariance):
    precision, normalizer = covariance**-1, mp.sqrt(mp.det(2 * mp.pi * covariance))
    return [
        weight * mp.exp(-((x - mean).T * precision * (x - mean))[0] / 2) / normalizer for x in rows
    ]


def print_precise_iteration(features, labels):
    """Runs one iteration from the class moments, where row i has the weight 1 + i mod 3."""
    rows = [mp.matrix(row.tolist()) for row in features[:, :PRECISE_COLUMN_COUNT]]
    weights = [1 + i % 3 for i in range(len(rows))]
    start = [(0.5, *compute_precise_moments(rows, [int(x == k) for x in labels])) for k in (0, 1)]
    densities = [compute_precise_densities(rows, *component) for component in start]
    updated = []
    for own in densities:
        masses = [w * p / (a + b) for w, p, a, b in zip(weights, own, *densities, strict=True)]
        updated.append((mp.fsum(masses) / sum(weights), *compute_precise_moments(rows, masses)))
    densities = [compute_precise_densities(rows, *component) for component in updated]
    log_probs = [mp.log(a + b) for a, b in zip(*densities, strict=True)]
    far_densities = [
        compute_precise_densities([100 * rows[0]], *component)[0] for component in updated
    ]
    print_values("precise.mixture.weights", [component[0] for component in updated])
    print_values("precise.mixture.mean", list(updated[1][1]))
    print_values("precise.mixture.covariance", list(updated[0][2][0, :]))
    print_values("precise.mixture.logLikelihood", mp.fdot(weights, log_probs))
    print_values("precise.mixture.farLogProb", mp.log(mp.fsum(far_densities)))


def main():
    mp.mp.dps = 50
    warnings.simplefilter("ignore", ConvergenceWarning)
    table = np.loadtxt(WDBC_FILE, delimiter=",")
    features, labels = table[:, :-1], table[:, -1]
    print(f"# Generated by scripts/{Path(__file__).name},")
    print(
        f"# with scikit-learn {sklearn.__version__} and mpmath {mp.__version__} at {mp.mp.dps} digits."
    )
    for row_count in (3, 17, 29, 30, 569):
        print_ledoit_wolf(features, row_count)
    for row_count in (17, 40):
        print_precise_ledoit_wolf(features, row_count)
    for covariance_type in ("full", "diag"):
        for regularization in (0.0, 0.001):
            print_mixture(features, labels, covariance_type, regularization)
    print_precise_iteration(features, labels)


if __name__ == "__main__":
    main()
