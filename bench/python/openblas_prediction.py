"""Gaussian-process prediction on NumPy and SciPy, from a cached Cholesky factor."""

from functools import partial

import numpy as np
from problem import split_range
from scipy.linalg import blas, lapack
from structures import compute_cholesky, compute_log_det, sum_row_squares

# Test points per block. Small blocks stay in the cache, and one block has the least overhead.
BLOCK_SIZES = (1024, 1 << 30)


class Training:
    def __init__(self, problem):
        self.lower = compute_cholesky(problem.p_matrix)
        self.residual = problem.point - problem.p_mean
        self.whitened_residual = blas.dtrsv(self.lower, self.residual, lower=1)

    def list_whitening_maps(self):
        """Functions from rows to whitened columns: a solve, and a product with the inverse."""
        inverse = lapack.dtrtri(self.lower, lower=1)[0]
        return [
            lambda rows: blas.dtrsm(1.0, self.lower, rows.T, lower=1),
            lambda rows: blas.dtrmm(1.0, inverse, rows.T, lower=1),
        ]


def list_marginal_calls(problem):
    training = Training(problem)

    def predict(whiten, blocks):
        mean, variance = problem.test_mean.copy(), problem.test_variance.copy()
        for start, end in blocks:
            whitened = whiten(problem.cross_covariance[start:end])
            mean[start:end] += blas.dgemv(1.0, whitened, training.whitened_residual, trans=1)
            variance[start:end] -= sum_row_squares(whitened.T)
        return mean, variance

    return [
        partial(predict, whiten, split_range(problem.m, block_count))
        for whiten in training.list_whitening_maps()
        for block_count in sorted({-(-problem.m // size) for size in BLOCK_SIZES})
    ]


def list_joint_calls(problem):
    training = Training(problem)

    def predict(whiten):
        whitened = whiten(problem.cross_covariance)
        shift = blas.dgemv(1.0, whitened, training.whitened_residual, trans=1)
        covariance = blas.dsyrk(-1.0, whitened, 1.0, problem.test_matrix.T, trans=1, lower=1)
        lower = lapack.dpotrf(covariance, lower=1, clean=0, overwrite_a=1)[0]
        return problem.test_mean + shift, compute_log_det(lower.diagonal())

    return [partial(predict, whiten) for whiten in training.list_whitening_maps()]


def list_leave_one_out_calls(problem):
    training = Training(problem)

    def predict():
        inverse = lapack.dtrtri(training.lower, lower=1)[0]
        variance = np.reciprocal(sum_row_squares(inverse.T))
        weights = blas.dtrmv(inverse, training.whitened_residual, lower=1, trans=1)
        return problem.point - weights * variance, variance

    return [predict]


def create_operations(list_thread_variants):
    def prepare(list_calls, problem):
        return [variant for call in list_calls(problem) for variant in list_thread_variants(call)]

    return {
        "dense.predictMarginals": partial(prepare, list_marginal_calls),
        "dense.predictJoint": partial(prepare, list_joint_calls),
        "dense.predictLeaveOneOut": partial(prepare, list_leave_one_out_calls),
    }
