"""Covariance structures on NumPy and SciPy: float64, no finiteness checks, in place where possible.

Each class factors in its constructor and has
  log_det
      the log-determinant
  compute_squared_distances(residuals)
      the squared Mahalanobis distance of each row of residuals, which it may overwrite
  generate_samples(generator, m)
      m zero-mean samples, as rows
  prepare_trace(q, block_count)
      a function that computes tr(self^-1 q) for a q of the same class, if NumPy can use the
      structure; dense factors are split into block_count blocks of columns
"""

from functools import cached_property

import numpy as np
from problem import split_range
from scipy.linalg import blas, eigh, lapack


def compute_cholesky(symmetric):
    # The transpose is the same matrix, in the column order that LAPACK takes without reordering.
    return lapack.dpotrf(symmetric.T, lower=1)[0]


def compute_log_det(factor_diagonal):
    return 2 * np.log(factor_diagonal).sum()


def sum_row_squares(rows):
    return np.einsum("ij,ij->i", rows, rows)


def sum_squares(matrix):
    flat = matrix.ravel("K")
    return blas.ddot(flat, flat)


class Dense:
    def __init__(self, matrix):
        self.lower = compute_cholesky(matrix)
        self.log_det = compute_log_det(self.lower.diagonal())

    def compute_squared_distances(self, residuals):
        if len(residuals) == 1:
            z = blas.dtrsv(self.lower, residuals[0], lower=1, overwrite_x=1)
            return np.array([blas.ddot(z, z)])
        return sum_row_squares(blas.dtrsm(1.0, self.lower, residuals.T, lower=1, overwrite_b=1).T)

    def generate_samples(self, generator, m):
        z = generator.standard_normal((m, len(self.lower)))
        return blas.dtrmm(1.0, self.lower, z.T, lower=1, overwrite_b=1).T

    def prepare_trace(self, q, block_count):
        """A block of Lq's columns from index start needs only the trailing submatrix of L^-1."""
        inverse = lapack.dtrtri(self.lower, lower=1)[0]
        blocks = [
            (
                np.asfortranarray(inverse[start:, start:]),
                np.asfortranarray(q.lower[start:, start:end]),
            )
            for start, end in split_range(len(inverse), block_count)
        ]

        def compute_trace():
            trace = 0
            for triangle, columns in blocks:
                trace += sum_squares(blas.dtrmm(1.0, triangle, columns, lower=1))
            return trace

        return compute_trace


class Precision:
    def __init__(self, matrix):
        self.inverse = Dense(matrix)
        self.log_det = -self.inverse.log_det

    def compute_squared_distances(self, residuals):
        z = blas.dtrmm(1.0, self.inverse.lower, residuals.T, lower=1, trans_a=1, overwrite_b=1)
        return sum_row_squares(z.T)

    def generate_samples(self, generator, m):
        z = generator.standard_normal((m, len(self.inverse.lower)))
        return blas.dtrsm(1.0, self.inverse.lower, z.T, lower=1, trans_a=1, overwrite_b=1).T

    def prepare_trace(self, q, block_count):
        return q.inverse.prepare_trace(self.inverse, block_count)


class Diagonal:
    def __init__(self, diagonal):
        self.variances, self.precisions = diagonal, 1 / diagonal
        self.log_det = np.log(diagonal).sum()

    @cached_property
    def scales(self):
        return np.sqrt(self.variances)

    def compute_squared_distances(self, residuals):
        return np.square(residuals, out=residuals) @ self.precisions

    def generate_samples(self, generator, m):
        z = generator.standard_normal((m, len(self.variances)))
        return np.multiply(z, self.scales, out=z)

    def prepare_trace(self, q, _block_count):
        return lambda: q.variances @ self.precisions


class Blocks:
    """Equal blocks, as one stacked array."""

    def __init__(self, blocks):
        self.lower = np.linalg.cholesky(blocks.reshape(-1, *blocks.shape[-2:]))
        self.count, self.size, _ = self.lower.shape
        self.log_det = compute_log_det(self.lower.diagonal(axis1=1, axis2=2))

    @cached_property
    def inverse(self):
        return np.linalg.inv(self.lower)

    def compute_squared_distances(self, residuals):
        if len(residuals) > 1:
            return sum_row_squares(self.multiply(self.inverse, residuals))
        z = residuals.reshape(self.count, self.size)
        for i in range(self.size):
            z[:, i] -= np.einsum("bj,bj->b", self.lower[:, i, :i], z[:, :i])
            z[:, i] /= self.lower[:, i, i]
        return sum_row_squares(z.reshape(1, -1))

    def generate_samples(self, generator, m):
        return self.multiply(self.lower, generator.standard_normal((m, self.count * self.size)))

    def prepare_trace(self, q, _block_count):
        return lambda: sum_squares(self.inverse @ q.lower)

    def multiply(self, blocks, rows):
        out = np.empty_like(rows)
        source, target = (a.reshape(-1, self.count, self.size).swapaxes(0, 1) for a in (rows, out))
        np.matmul(source, blocks.mT, out=target)
        return out


class Banded:
    def __init__(self, bands):
        self.lower = lapack.dpbtrf(bands.T, lower=1)[0]
        self.log_det = compute_log_det(self.lower[0])

    @cached_property
    def bands(self):
        return np.ascontiguousarray(self.lower)

    def compute_squared_distances(self, residuals):
        return sum_row_squares(lapack.dtbtrs(self.lower, residuals.T, uplo="L", overwrite_b=1)[0].T)

    def generate_samples(self, generator, m):
        samples = np.empty((m, self.lower.shape[1]))
        for sample in samples:  # One row at a time stays in cache.
            z = generator.standard_normal(len(sample))
            np.multiply(self.bands[0], z, out=sample)
            for k in range(1, len(self.bands)):
                sample[k:] += self.bands[k, :-k] * z[:-k]
        return samples


class BandedPrecision:
    def __init__(self, bands):
        self.inverse = Banded(bands)
        self.log_det = -self.inverse.log_det

    def compute_squared_distances(self, residuals):
        lower = self.inverse.lower
        for row in residuals:
            blas.dtbmv(len(lower) - 1, lower, row, lower=1, trans=1, overwrite_x=1)
        return sum_row_squares(residuals)

    def generate_samples(self, generator, m):
        z = generator.standard_normal((m, self.inverse.lower.shape[1]))
        return lapack.dtbtrs(self.inverse.lower, z.T, uplo="L", trans="T", overwrite_b=1)[0].T


class LowRank:
    """Through Woodbury's identity, which is faster than a QR but less stable."""

    def __init__(self, w, diagonal):
        self.w, self.diagonal = w, Diagonal(diagonal)
        self.scaled = w * self.diagonal.precisions[:, None]
        self.capacitance = Dense(np.eye(w.shape[1]) + w.T @ self.scaled)
        self.log_det = self.diagonal.log_det + self.capacitance.log_det

    @cached_property
    def precision_diagonal(self):
        return self.diagonal.precisions - self.capacitance.compute_squared_distances(
            self.scaled.copy()
        )

    def compute_squared_distances(self, residuals):
        correction = self.capacitance.compute_squared_distances(residuals @ self.scaled)
        return self.diagonal.compute_squared_distances(residuals) - correction

    def generate_samples(self, generator, m):
        z = generator.standard_normal((m, self.w.shape[1]))
        samples = self.diagonal.generate_samples(generator, m)
        return blas.dgemm(1.0, self.w.T, z.T, 1.0, samples.T, trans_a=1, overwrite_c=1).T

    def prepare_trace(self, q, _block_count):
        return lambda: self.compute_trace(q)

    def compute_trace(self, q):
        correction = self.capacitance.compute_squared_distances(q.w.T @ self.scaled).sum()
        diagonal_term = sum_row_squares(q.w) @ self.diagonal.precisions
        return diagonal_term - correction + self.precision_diagonal @ q.diagonal.variances


def multiply_kronecker(a, b, rows):
    right = rows.reshape(-1, len(b)) @ b.T
    return (a @ right.reshape(-1, len(a), len(b))).reshape(rows.shape)


class Kronecker:
    def __init__(self, a, b):
        self.a, self.b = Dense(a), Dense(b)
        self.log_det = len(b) * self.a.log_det + len(a) * self.b.log_det

    @cached_property
    def inverses(self):
        return [lapack.dtrtri(factor.lower, lower=1)[0] for factor in (self.a, self.b)]

    def compute_squared_distances(self, residuals):
        return sum_row_squares(self.multiply(*self.inverses, residuals))

    def generate_samples(self, generator, m):
        a, b = self.a.lower, self.b.lower
        return self.multiply(a, b, generator.standard_normal((m, len(a) * len(b))))

    def prepare_trace(self, q, block_count):
        compute_a = self.a.prepare_trace(q.a, block_count)
        compute_b = self.b.prepare_trace(q.b, block_count)
        return lambda: compute_a() * compute_b()

    @staticmethod
    def multiply(a, b, rows):
        """Triangular products in place, at half the flops of general ones."""
        blas.dtrmm(1.0, b, rows.reshape(-1, len(b)).T, lower=1, overwrite_b=1)
        for grid in rows.reshape(-1, len(a), len(b)):
            blas.dtrmm(1.0, a, grid.T, side=1, lower=1, trans_a=1, overwrite_b=1)
        return rows


class NoisyKronecker:
    def __init__(self, a, b, noise):
        (values_a, self.a), (values_b, self.b) = (
            eigh(factor, driver="evd", check_finite=False) for factor in (a, b)
        )
        self.spectrum = Diagonal(np.outer(values_a, values_b).ravel() + noise)
        self.log_det = self.spectrum.log_det

    def compute_squared_distances(self, residuals):
        return self.spectrum.compute_squared_distances(
            multiply_kronecker(self.a.T, self.b.T, residuals)
        )

    def generate_samples(self, generator, m):
        return multiply_kronecker(self.a, self.b, self.spectrum.generate_samples(generator, m))


DENSE_FACTOR_STRUCTURES = {"dense", "precision", "kronecker"}

# Each structure's class, and the names of its constructor's inputs.
STRUCTURES = {
    "dense": (Dense, ["matrix"]),
    "precision": (Precision, ["matrix"]),
    "diagonal": (Diagonal, ["diagonal"]),
    "blocks": (Blocks, ["blocks"]),
    **{f"banded{width}": (Banded, ["bands"]) for width in ("", 100, 600)},
    **{f"bandedPrecision{width}": (BandedPrecision, ["bands"]) for width in ("", 100, 600)},
    "lowRank": (LowRank, ["w", "diagonal"]),
    "kronecker": (Kronecker, ["a", "b"]),
    "noisyKronecker": (NoisyKronecker, ["a", "b", "noise"]),
}
