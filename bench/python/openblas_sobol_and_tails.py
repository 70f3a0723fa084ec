"""Quasi-random draws and p-values with SciPy. Each function returns the call to time."""

from scipy import special
from scipy.linalg import blas
from scipy.stats import qmc
from structures import Dense

FIT_ROWS_PER_DIMENSION = 10


def create_sample_call(problem):
    """In place and with the scramble made beforehand, which beats qmc.MultivariateNormalQMC."""
    lower, engine = Dense(problem.p_matrix).lower, qmc.Sobol(problem.n, rng=1)

    def call():
        uniforms = engine.reset().random(problem.m)
        normals = special.ndtri(uniforms, out=uniforms)
        samples = blas.dtrmm(1.0, lower, normals.T, lower=1, overwrite_b=1).T
        samples += problem.p_mean
        return samples

    return call


def create_chi_square_call(problem):
    p = Dense(problem.p_matrix)
    return lambda: special.chdtrc(
        problem.n, p.compute_squared_distances(problem.points - problem.p_mean)
    )


def create_f_call(problem):
    p, n = Dense(problem.p_matrix), problem.n
    row_count = FIT_ROWS_PER_DIMENSION * n
    scale = (row_count - n) / ((row_count + 1) * n)
    return lambda: special.fdtrc(
        n, row_count - n, scale * p.compute_squared_distances(problem.points - problem.p_mean)
    )


CALL_FACTORIES = {
    "dense.sampleQuasiRandom": create_sample_call,
    "dense.computeTailProbability": create_chi_square_call,
    "dense.computeTailProbabilityOfFit": create_f_call,
}
