"""JAX under jit, in float64. Inputs are arguments, so that XLA cannot fold them into constants."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import jax_variational
import numpy as np
from jax.scipy.linalg import cho_solve, solve_triangular
from jax.scipy.special import log_ndtr, ndtr, ndtri
from problem import KL_BLOCK_COUNTS, Variant, split_range

jax.config.update("jax_enable_x64", True)


def get_version():
    return f"JAX {jax.__version__}"


def compile_call(function, *arguments):
    jitted, on_device = jax.jit(function), jax.device_put(arguments)
    return Variant(lambda: jax.block_until_ready(jitted(*on_device)))


def compute_cholesky(matrix):
    return jnp.linalg.cholesky(matrix, symmetrize_input=False)


def compute_log_det(lower):
    return 2 * jnp.log(jnp.diagonal(lower)).sum()


def compute_log_probs(mean, lower, points):
    z = solve_triangular(lower, (points - mean).T, lower=True)
    return -0.5 * ((z * z).sum(axis=0) + compute_log_det(lower) + len(mean) * jnp.log(2 * jnp.pi))


def compute_kl(mean_q, lower_q, mean_p, lower_p):
    ratio = solve_triangular(lower_p, lower_q, lower=True)
    mean_difference = solve_triangular(lower_p, mean_q - mean_p, lower=True)
    squared_norm = (ratio * ratio).sum() + mean_difference @ mean_difference
    return 0.5 * (
        squared_norm - len(mean_difference) + compute_log_det(lower_p) - compute_log_det(lower_q)
    )


def prepare_factor(problem):
    return [replace(compile_call(compute_cholesky, problem.p_matrix), read_result=compute_log_det)]


def prepare_log_prob(problem):
    return [
        compile_call(
            compute_log_probs, problem.p_mean, compute_cholesky(problem.p_matrix), problem.points
        )
    ]


def prepare_batch_log_prob_fresh(problem):
    def compute_log_prob(mean, matrix, point):
        return compute_log_probs(mean, compute_cholesky(matrix), point)

    arguments = problem.p_means, problem.p_matrices, problem.points
    return [compile_call(jax.vmap(compute_log_prob), *arguments)]


def prepare_sample(problem):
    def generate_samples(key, mean, lower):
        return mean + jax.random.normal(key, (problem.m, problem.n)) @ lower.T

    return [
        compile_call(
            generate_samples, jax.random.key(1), problem.p_mean, compute_cholesky(problem.p_matrix)
        )
    ]


def prepare_kl(problem):
    """A block of Lq's columns from index start needs only the trailing submatrix of Lp."""
    lower_q, lower_p = compute_cholesky(problem.q_matrix), compute_cholesky(problem.p_matrix)
    constant = compute_log_det(lower_p) - compute_log_det(lower_q) - problem.n
    lower_q, lower_p = np.asarray(lower_q), np.asarray(lower_p)

    def compute_blocked_kl(mean_q, mean_p, blocks, constant):
        (first_lower, first_columns), *other_blocks = blocks
        first_block = first_lower, jnp.column_stack([first_columns, mean_q - mean_p])
        whitened = (solve_triangular(*block, lower=True) for block in [first_block, *other_blocks])
        return 0.5 * (constant + sum((block * block).sum() for block in whitened))

    def create_variant(block_count):
        blocks = [
            (lower_p[start:, start:], lower_q[start:, start:end])
            for start, end in split_range(problem.n, block_count)
        ]
        return compile_call(compute_blocked_kl, problem.q_mean, problem.p_mean, blocks, constant)

    return [create_variant(block_count) for block_count in KL_BLOCK_COUNTS]


def prepare_fit(problem):
    def fit_moments(points):
        mean = points.mean(axis=0)
        centered = points - mean
        return mean, compute_log_det(compute_cholesky(centered.T @ centered / len(points)))

    return [compile_call(fit_moments, problem.points)]


def prepare_condition(problem):
    order, k, values = problem.get_observed_first_order()

    def compute_conditional(mean, matrix, values):
        lower, mean = compute_cholesky(matrix[order][:, order]), mean[order]
        z = solve_triangular(lower[:k, :k], values - mean[:k], lower=True)
        return mean[k:] + lower[k:, :k] @ z, compute_log_det(lower[k:, k:])

    return [compile_call(compute_conditional, problem.p_mean, problem.p_matrix, values)]


def prepare_grad_log_prob(problem):
    def compute_gradient(mean, lower, points):
        return cho_solve((lower, True), (mean - points).T).T

    return [
        compile_call(
            compute_gradient, problem.p_mean, compute_cholesky(problem.p_matrix), problem.points
        )
    ]


def prepare_parameter_gradient(problem):
    def compute_log_prob(mean, matrix, point):
        return compute_log_probs(mean, jnp.linalg.cholesky(matrix), point)

    return [
        compile_call(
            jax.grad(compute_log_prob, (0, 1)), problem.p_mean, problem.p_matrix, problem.point
        )
    ]


def prepare_kl_gradient(problem):
    def compute_value(mean_q, q, mean_p, p):
        return compute_kl(mean_q, jnp.linalg.cholesky(q), mean_p, jnp.linalg.cholesky(p))

    arguments = problem.q_mean, problem.q_matrix, problem.p_mean, problem.p_matrix
    return [compile_call(jax.value_and_grad(compute_value, (0, 1, 2, 3)), *arguments)]


OPERATIONS = {
    **jax_variational.create_operations(compile_call, compute_cholesky, compute_kl),
    "dense.standardNormalCdf": lambda problem: [compile_call(ndtr, problem.values)],
    "dense.standardNormalLogCdf": lambda problem: [compile_call(log_ndtr, problem.values)],
    "dense.standardNormalQuantile": lambda problem: [compile_call(ndtri, problem.values)],
    "dense.factor": prepare_factor,
    "dense.logProb": prepare_log_prob,
    "dense.batchLogProbFresh": prepare_batch_log_prob_fresh,
    "dense.sample": prepare_sample,
    "dense.kl": prepare_kl,
    "dense.fit": prepare_fit,
    "dense.condition": prepare_condition,
    "dense.gradLogProb": prepare_grad_log_prob,
    "dense.parameterGradient": prepare_parameter_gradient,
    "dense.klGradient": prepare_kl_gradient,
}
