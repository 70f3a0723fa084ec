"""One step of sparse variational inference in JAX, by automatic differentiation."""

import jax
import jax.numpy as jnp
from jax.scipy.linalg import cho_solve


def create_operations(compile_call, compute_cholesky, compute_kl):
    def compute_lower_bound(mean_q, lower_q, mean_p, matrix_p, cross_covariance, targets, normals):
        lower_q, lower_p = jnp.tril(lower_q), compute_cholesky(matrix_p)
        weights = cho_solve((lower_p, True), mean_q[:, None] + lower_q @ normals.T)
        residuals = targets[:, None] - cross_covariance @ weights
        log_likelihood = -0.5 * (residuals * residuals).sum() / len(normals)
        return log_likelihood - compute_kl(mean_q, lower_q, mean_p, lower_p)

    def prepare_variational_step(problem):
        return [
            compile_call(
                jax.value_and_grad(compute_lower_bound, (0, 1)),
                problem.q_mean,
                compute_cholesky(problem.q_matrix),
                problem.p_mean,
                problem.p_matrix,
                problem.cross_covariance,
                problem.targets,
                problem.normals,
            )
        ]

    return {"dense.variationalStep": prepare_variational_step}
