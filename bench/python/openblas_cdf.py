"""SciPy's normal cdf in one and two dimensions."""

import numpy as np
from problem import Variant
from scipy import special, stats


def create_elementwise(function):
    def prepare(problem):
        out = np.empty_like(problem.values)
        return [Variant(lambda: function(problem.values, out=out))]

    return prepare


def prepare_bivariate(problem):
    distribution = stats.multivariate_normal(problem.p_mean, problem.p_matrix)
    return [Variant(lambda: distribution.logcdf(problem.points))]


def compute_by_owens_t(h, k, correlation):
    sine = np.sqrt(1 - correlation**2)
    return (
        0.5 * (special.ndtr(h) + special.ndtr(k) - (h * k < 0))
        - special.owens_t(h, (k / h - correlation) / sine)
        - special.owens_t(k, (h / k - correlation) / sine)
    )


def compute_by_private_ufunc(h, k, correlation):
    """Genz's rule, which multivariate_normal calls point by point. It takes lower bounds."""
    return special._ufuncs._bivariate_normal_cdf(-h, -k, correlation)


def prepare_bivariate_by_ufunc(problem):
    stddev = np.sqrt(np.diagonal(problem.p_matrix))
    correlation = problem.p_matrix[0, 1] / stddev.prod()

    def create_variant(compute_cdf):
        def call():
            h, k = ((problem.points[:, i] - problem.p_mean[i]) / stddev[i] for i in range(2))
            return np.log(compute_cdf(h, k, correlation))

        return Variant(call)

    return [create_variant(compute_by_owens_t), create_variant(compute_by_private_ufunc)]


OPERATIONS = {
    "dense.bivariateLogCdf": prepare_bivariate,
    "dense.bivariateLogCdfByUfunc": prepare_bivariate_by_ufunc,
    "dense.standardNormalCdf": create_elementwise(special.ndtr),
    "dense.standardNormalLogCdf": create_elementwise(special.log_ndtr),
    "dense.standardNormalQuantile": create_elementwise(special.ndtri),
}
