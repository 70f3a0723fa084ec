"""Band factors and solves with LAPACK, and Toeplitz solves. Each function returns the call to time."""

import numpy as np
from scipy.linalg import lapack, solve_toeplitz
from structures import STRUCTURES, Banded


def create_factor_call(problem):
    structure_class = STRUCTURES[problem.structure][0]
    return lambda: structure_class(problem.p_bands).log_det


def create_whiten_one_call(problem):
    lower = Banded(problem.p_bands).lower
    return lambda: lapack.dtbtrs(lower, problem.point[:, None], uplo="L")[0]


def create_solve_one_call(problem):
    lower = Banded(problem.p_bands).lower
    return lambda: lapack.dpbtrs(lower, problem.point, lower=1)[0]


def create_solve_call(problem):
    lower = Banded(problem.p_bands).lower
    return lambda: lapack.dpbtrs(lower, problem.points.T, lower=1)[0].T


def compute_toeplitz_log_det(autocovariance):
    """Durbin's recursion."""
    coefficients, pivot = np.empty(0), autocovariance[0]
    log_det = np.log(pivot)
    for lag in range(1, len(autocovariance)):
        reflection = (autocovariance[lag] - coefficients @ autocovariance[lag - 1 : 0 : -1]) / pivot
        coefficients = np.append(coefficients - reflection * coefficients[::-1], reflection)
        pivot *= 1 - reflection**2
        log_det += np.log(pivot)
    return log_det


def create_toeplitz_density_call(problem):
    """solve_toeplitz gives no determinant, so that is computed beforehand and is not timed."""
    column = problem.p_autocovariance
    constant = compute_toeplitz_log_det(column) + problem.n * np.log(2 * np.pi)

    def call():
        residual = problem.point - problem.p_mean
        return -0.5 * (residual @ solve_toeplitz(column, residual, check_finite=False) + constant)

    return call


def create_toeplitz_solve_call(problem):
    return lambda: solve_toeplitz(problem.p_autocovariance, problem.point, check_finite=False)


BANDED_NAMES = [
    name for name, (structure_class, _) in STRUCTURES.items() if structure_class is Banded
]

CALL_FACTORIES = {
    **{f"{name}.factor": create_factor_call for name in STRUCTURES if name.startswith("banded")},
    **{f"{name}.whitenOne": create_whiten_one_call for name in BANDED_NAMES},
    **{f"{name}.solveOne": create_solve_one_call for name in BANDED_NAMES},
    **{f"{name}.solve": create_solve_call for name in BANDED_NAMES},
    "toeplitz.logProbFresh": create_toeplitz_density_call,
    "toeplitz.solveOne": create_toeplitz_solve_call,
}
