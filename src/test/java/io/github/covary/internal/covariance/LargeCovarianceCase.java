package io.github.covary.internal.covariance;

import io.github.covary.Covariance;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import java.util.stream.Stream;

/** Structured covariances whose dense form exceeds the maximum array length. */
enum LargeCovarianceCase {
  ISOTROPIC,
  DIAGONAL,
  BANDED,
  LOW_RANK,
  BLOCKS,
  KRONECKER,
  NOISY_KRONECKER;

  Covariance createAtFullDimension(InputGenerator inputs) {
    int n =
        switch (this) {
          case ISOTROPIC, DIAGONAL -> 2_000_000;
          case BANDED -> 500_000;
          case LOW_RANK, BLOCKS -> 100_000;
          case KRONECKER, NOISY_KRONECKER -> 200_000;
        };
    return createCovariance(inputs, n, 20, 400);
  }

  /** Returns a covariance of dimension 50,000, for which n² exceeds the maximum array length. */
  Covariance createAtMinDimension(InputGenerator inputs) {
    return createCovariance(inputs, 50_000, 3, 200);
  }

  private Covariance createCovariance(InputGenerator inputs, int n, int rank, int gridRowCount) {
    return switch (this) {
      case ISOTROPIC -> Covariance.isotropic(n, inputs.nextPositiveVector(1)[0]);
      case DIAGONAL -> Covariance.diagonal(inputs.nextPositiveVector(n));
      case BANDED -> Covariance.banded(inputs.nextBands(n, 3));
      case LOW_RANK ->
          Covariance.lowRankPlusDiagonal(inputs.nextNormals(n, rank), inputs.nextPositiveVector(n));
      case BLOCKS ->
          Covariance.blockDiagonal(
              Stream.generate(() -> Covariance.dense(inputs.nextPositiveDefiniteMatrix(10)))
                  .limit(n / 10)
                  .toArray(Covariance[]::new));
      case KRONECKER ->
          Covariance.kronecker(
              createExponentialKernel(inputs, gridRowCount),
              createExponentialKernel(inputs, n / gridRowCount));
      case NOISY_KRONECKER ->
          KRONECKER
              .createCovariance(inputs, n, rank, gridRowCount)
              .plusDiagonal(inputs.nextPositiveVector(1)[0]);
    };
  }

  private static Covariance createExponentialKernel(InputGenerator inputs, int n) {
    double lengthScale = 3 * inputs.nextPositiveVector(1)[0];
    return Covariance.dense(
        Matrices.createMatrix(n, n, (i, j) -> Math.exp(-Math.abs(i - j) / lengthScale)));
  }
}
