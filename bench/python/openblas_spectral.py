"""SciPy's eigendecomposition, and the usual formula for the Wasserstein distance."""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

# From this dimension on, a call takes seconds and all cores win, so one core is not tried.
MIN_THREADED_DIMENSION = 1000


def sort_eigenpairs(result):
    """Descending, with one vector per row whose largest entry is positive."""
    values, vectors = result[0][::-1], result[1].T[::-1]
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
    return values, vectors * np.sign(largest)


def list_variants(list_thread_variants, problem, call, **options):
    variants = list_thread_variants(call, **options)
    return variants[:1] if problem.n >= MIN_THREADED_DIMENSION else variants


def prepare_eigendecomposition(list_thread_variants, problem):
    matrix = problem.p_matrix.T
    return list_variants(
        list_thread_variants,
        problem,
        lambda: lapack.dsyevd(matrix, lower=1),
        read_result=sort_eigenpairs,
    )


def prepare_wasserstein_distance(list_thread_variants, problem):
    p, q = problem.p_matrix, problem.q_matrix

    def call():
        difference = problem.p_mean - problem.q_mean
        cross_trace = linalg.sqrtm(p @ q).trace().real
        return np.sqrt(difference @ difference + p.trace() + q.trace() - 2 * cross_trace)

    return list_variants(list_thread_variants, problem, call)


PREPARERS = {
    "dense.computeEigendecomposition": prepare_eigendecomposition,
    "dense.computeWassersteinDistance": prepare_wasserstein_distance,
}
