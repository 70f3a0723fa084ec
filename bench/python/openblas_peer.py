"""NumPy and SciPy on OpenBLAS."""

from functools import partial

import numpy as np
import openblas_box
import openblas_cdf
import openblas_prediction
import scipy
from openblas_series import CALL_FACTORIES as SERIES_CALLS
from openblas_sobol_and_tails import CALL_FACTORIES as SOBOL_AND_TAIL_CALLS
from openblas_spectral import PREPARERS as SPECTRAL_PREPARERS
from problem import KL_BLOCK_COUNTS, Variant
from scipy.linalg import blas, lapack
from structures import DENSE_FACTOR_STRUCTURES, STRUCTURES, Dense, compute_cholesky, compute_log_det
from threadpoolctl import ThreadpoolController

THREAD_POOLS = ThreadpoolController().select(user_api="blas")
MAX_THREAD_COUNT = max(pool["num_threads"] for pool in THREAD_POOLS.info())


def get_version():
    libraries = [
        f"{pool['internal_api']} {pool['version']} {pool.get('architecture', '')}".strip()
        for pool in THREAD_POOLS.info()
    ]
    return ", ".join([f"NumPy {np.__version__}", f"SciPy {scipy.__version__}", *libraries])


def list_thread_variants(call, **options):
    """On all cores and on one, since OpenBLAS's threads slow small cases down."""
    return [
        Variant(call, activate=partial(THREAD_POOLS.limit, limits=thread_count), **options)
        for thread_count in (MAX_THREAD_COUNT, 1)
    ]


def create_factory(problem, operand_name):
    structure_class, names = STRUCTURES[problem.structure]
    arguments = [getattr(problem, f"{operand_name}_{name}") for name in names]
    return lambda: structure_class(*arguments)


def compute_log_probs(p, mean, points):
    log_probs = p.compute_squared_distances(points - mean)
    log_probs += p.log_det + len(mean) * np.log(2 * np.pi)
    log_probs *= -0.5
    return log_probs


def prepare_factor(problem):
    matrix = problem.p_matrix.T
    return list_thread_variants(
        lambda: lapack.dpotrf(matrix, lower=1, clean=0),
        read_result=lambda result: compute_log_det(result[0].diagonal()),
    )


def prepare_log_prob(problem):
    p = create_factory(problem, "p")()
    return list_thread_variants(lambda: compute_log_probs(p, problem.p_mean, problem.points))


def prepare_log_prob_fresh(problem):
    factory = create_factory(problem, "p")
    return list_thread_variants(
        lambda: compute_log_probs(factory(), problem.p_mean, problem.point[None])
    )


def prepare_sample(problem):
    p, generator = create_factory(problem, "p")(), np.random.Generator(np.random.SFC64(1))

    def call():
        samples = p.generate_samples(generator, problem.m)
        samples += problem.p_mean
        return samples

    return list_thread_variants(call)


def prepare_kl(problem):
    p, q = create_factory(problem, "p")(), create_factory(problem, "q")()
    mean_p, mean_q = problem.p_mean, problem.q_mean[None]
    constant = p.log_det - q.log_det - problem.n

    def compute_kl(compute_trace):
        return 0.5 * (compute_trace() + p.compute_squared_distances(mean_q - mean_p)[0] + constant)

    block_counts = KL_BLOCK_COUNTS if problem.structure in DENSE_FACTOR_STRUCTURES else [1]
    return [
        variant
        for block_count in block_counts
        for variant in list_thread_variants(partial(compute_kl, p.prepare_trace(q, block_count)))
    ]


def prepare_fit(problem):
    def call():
        mean = problem.points.mean(axis=0)
        covariance = blas.dsyrk(1 / problem.m, (problem.points - mean).T, lower=1)
        lower = lapack.dpotrf(covariance, lower=1, clean=0, overwrite_a=1)[0]
        return mean, compute_log_det(lower.diagonal())

    return list_thread_variants(call)


def prepare_condition(problem):
    """With the observed coordinates first, the factor's trailing block is the conditional's."""
    order, k, values = problem.get_observed_first_order()

    def call():
        permuted = problem.p_matrix.take(order, axis=0).take(order, axis=1)
        lower = lapack.dpotrf(permuted.T, lower=1, clean=0, overwrite_a=1)[0]
        mean = problem.p_mean[order]
        z = lapack.dtrtrs(lower[:, :k], values - mean[:k], lower=1)[0]
        return mean[k:] + lower[k:, :k] @ z, compute_log_det(lower.diagonal()[k:])

    return list_thread_variants(call)


def symmetrize_lower(triangle):
    """The symmetric matrix of a lower triangle with zeros above it."""
    full = triangle + triangle.T
    np.fill_diagonal(full, triangle.diagonal())
    return full


def invert_from_cholesky(lower):
    return lapack.dpotri(lower, lower=1)[0]


def prepare_grad_log_prob(problem):
    lower = compute_cholesky(problem.p_matrix)
    mean, points = problem.p_mean, problem.points
    return list_thread_variants(
        lambda: lapack.dpotrs(lower, (mean - points).T, lower=1, overwrite_b=1)[0].T
    )


def prepare_parameter_gradient(problem):
    def call():
        gradient = lapack.dpotri(compute_cholesky(problem.p_matrix), lower=1, overwrite_c=1)[0]
        alpha = blas.dsymv(1.0, gradient, problem.point - problem.p_mean, lower=1)
        gradient *= -0.5
        return alpha, symmetrize_lower(blas.dsyr(0.5, alpha, a=gradient, lower=1, overwrite_a=1))

    return list_thread_variants(call)


def prepare_kl_gradient(problem):
    def call():
        p, q = Dense(problem.p_matrix), Dense(problem.q_matrix)
        inverse_p, inverse_q = invert_from_cholesky(p.lower), invert_from_cholesky(q.lower)
        precision, mean_difference = symmetrize_lower(inverse_p), problem.q_mean - problem.p_mean
        alpha = precision @ mean_difference
        trace = np.vdot(precision.ravel("K"), problem.q_matrix.ravel())
        value = 0.5 * (trace + mean_difference @ alpha - problem.n + p.log_det - q.log_det)
        gradient_q = symmetrize_lower(0.5 * (inverse_p - inverse_q))
        product = blas.dtrmm(1.0, q.lower, precision.T, side=1, lower=1, overwrite_b=1)
        gradient_p = blas.dsyrk(-0.5, product, 0.5, inverse_p, lower=1, overwrite_c=1)
        gradient_p = blas.dsyr(-0.5, alpha, a=gradient_p, lower=1, overwrite_a=1)
        return value, alpha, gradient_q, -alpha, symmetrize_lower(gradient_p)

    return list_thread_variants(call)


def prepare_call(create_call, problem):
    return list_thread_variants(create_call(problem))


OPERATIONS = {
    **openblas_box.OPERATIONS,
    **openblas_prediction.create_operations(list_thread_variants),
    **openblas_cdf.OPERATIONS,
    **{name: partial(prepare_call, factory) for name, factory in SOBOL_AND_TAIL_CALLS.items()},
    **{name: partial(prepare_call, factory) for name, factory in SERIES_CALLS.items()},
    **{
        name: partial(prepare, list_thread_variants) for name, prepare in SPECTRAL_PREPARERS.items()
    },
    "dense.factor": prepare_factor,
    "dense.fit": prepare_fit,
    "dense.condition": prepare_condition,
    "dense.gradLogProb": prepare_grad_log_prob,
    "dense.parameterGradient": prepare_parameter_gradient,
    "dense.klGradient": prepare_kl_gradient,
    **{f"{name}.logProb": prepare_log_prob for name in STRUCTURES},
    **{f"{name}.logProbFresh": prepare_log_prob_fresh for name in STRUCTURES},
    **{f"{name}.sample": prepare_sample for name in STRUCTURES},
    **{
        f"{name}.kl": prepare_kl
        for name, (structure_class, _) in STRUCTURES.items()
        if hasattr(structure_class, "prepare_trace")
    },
}
