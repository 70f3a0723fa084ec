"""SciPy's probability of a box, on the problem of BoxOperations.java."""

import numpy as np
from problem import Variant
from scipy import linalg, stats

CORRELATION, LOWER_BOUND, UPPER_BOUND, RELATIVE_TOLERANCE = 0.7, -1.0, 2.0, 1e-3

# The time of one call grows steeply above this dimension.
MAX_DIMENSION = 30


def prepare_probability(problem):
    """SciPy ignores releps, so an untimed first call converts the tolerance to an absolute one."""
    if problem.n > MAX_DIMENSION:
        return []
    matrix = linalg.toeplitz(CORRELATION ** np.arange(problem.n))
    lower, upper = np.full(problem.n, LOWER_BOUND), np.full(problem.n, UPPER_BOUND)

    def create_call(absolute_tolerance):
        distribution = stats.multivariate_normal(cov=matrix, seed=1, abseps=absolute_tolerance)
        return lambda: distribution.cdf(upper, lower_limit=lower)

    return [Variant(create_call(RELATIVE_TOLERANCE * create_call(RELATIVE_TOLERANCE)()))]


OPERATIONS = {"dense.estimateProbability": prepare_probability}
