"""PyTorch on the CPU, in float64, without argument validation or autograd."""

import math

import torch
from problem import Variant
from torch.distributions import MultivariateNormal

torch.set_grad_enabled(False)


def get_version():
    return f"PyTorch {torch.__version__}"


def prepare_batch_log_prob_fresh(problem):
    means, matrices, points = map(
        torch.from_numpy, (problem.p_means, problem.p_matrices, problem.points)
    )

    def score_with_distribution():
        return MultivariateNormal(means, matrices, validate_args=False).log_prob(points)

    def score_with_linalg():
        lower = torch.linalg.cholesky_ex(matrices).L
        z = torch.linalg.solve_triangular(lower, (points - means).unsqueeze(-1), upper=False)
        half_log_det = lower.diagonal(dim1=-2, dim2=-1).prod(-1).log()
        return -0.5 * (z.square().sum((-2, -1)) + problem.n * math.log(2 * math.pi)) - half_log_det

    return [Variant(score_with_distribution), Variant(score_with_linalg)]


OPERATIONS = {"dense.batchLogProbFresh": prepare_batch_log_prob_fresh}
