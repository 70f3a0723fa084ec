package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;

import java.util.ArrayList;
import java.util.List;

/** The range of a well-scaled singular matrix, on which its Gaussian is positive definite. */
public final class RangeBasis {
  /** Bound on a squared row norm: above rounding error, below the test data's eigenvalues. */
  private static final double RANK_TOLERANCE = 1e-14;

  /** Orthonormal rows. */
  private final double[][] basis;

  public RangeBasis(double[][] matrix) {
    List<double[]> rows = new ArrayList<>();
    double[][] residual = matrix;
    for (double[] row = findMaxNormRow(residual);
        dot(row, row) > RANK_TOLERANCE;
        row = findMaxNormRow(residual)) {
      double[] basisVector = scale(1 / Math.sqrt(dot(row, row)), row);
      rows.add(basisVector);
      residual = subtract(residual, multiply(residual, computeOuterProduct(basisVector)));
    }
    basis = rows.toArray(double[][]::new);
  }

  public int getRank() {
    return basis.length;
  }

  /** Returns the same distribution in the coordinates of the support's basis. */
  public Oracle restrictOracle(Oracle oracle) {
    return oracle.transform(basis);
  }

  public double[] computeCoordinates(double[] x) {
    return multiply(basis, x);
  }

  public double[] projectVector(double[] x) {
    return multiply(transpose(basis), computeCoordinates(x));
  }

  public double[][] computePseudoInverse(double[][] matrix) {
    return computeCongruence(transpose(basis), invert(computeCongruence(basis, matrix)));
  }

  private static double[] findMaxNormRow(double[][] rows) {
    double[] maxNormRow = rows[0];
    for (double[] row : rows) {
      maxNormRow = dot(row, row) > dot(maxNormRow, maxNormRow) ? row : maxNormRow;
    }
    return maxNormRow;
  }
}
