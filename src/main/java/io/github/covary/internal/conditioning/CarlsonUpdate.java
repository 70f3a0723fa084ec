package io.github.covary.internal.conditioning;

import static io.github.covary.internal.kernel.Fma.fma;

import io.github.covary.internal.decomposition.CholeskyUpdate;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.special.LogProduct;

/** Carlson's square-root update: observations with independent unit noise, one at a time. */
public final class CarlsonUpdate {
  private final TriangularMatrix factor;
  private final double[] mean;
  private final double logDeterminant;
  private final double squaredDistance;

  /**
   * Takes ownership of the prior's factor, and of the {@link #packObservations} once their rows are
   * whitened.
   */
  public CarlsonUpdate(double[] priorMean, TriangularMatrix prior, PackedMatrix observationMatrix) {
    int n = priorMean.length;
    CholeskyUpdate update = new CholeskyUpdate(prior);
    double[] shift = new double[n];
    LogProduct stddevProduct = new LogProduct();
    double sumOfSquares = 0;
    double predicted = 0;
    for (int i = 0; i < observationMatrix.columnCount; i++) {
      double innovationStddev = update.applyMeasurementUpdate(observationMatrix, i);
      double normalizedInnovation =
          (observationMatrix.get(observationMatrix.rowCount - 1, i) - predicted) / innovationStddev;
      stddevProduct.multiplyBy(innovationStddev);
      sumOfSquares += normalizedInnovation * normalizedInnovation;
      boolean isLast = i + 1 == observationMatrix.columnCount;
      predicted = 0;
      for (int j = 0; j < n; j++) {
        double nextShift = fma(normalizedInnovation, observationMatrix.get(j, i), shift[j]);
        if (isLast) {
          shift[j] = nextShift + priorMean[j];
        } else {
          shift[j] = nextShift;
          predicted = fma(observationMatrix.get(j, i + 1), nextShift, predicted);
        }
      }
    }
    factor = update.finishFactor();
    mean = shift;
    logDeterminant = 2 * stddevProduct.computeLog();
    squaredDistance = sumOfSquares;
  }

  /**
   * Each column holds a row of H, then zeros up to {@link Kernels#HALF_TILE} entries, then its
   * innovation.
   */
  public static PackedMatrix packObservations(RowMajorView h, double[] y, double[] mean) {
    int innovationRow = Math.max(Kernels.HALF_TILE, mean.length);
    PackedMatrix observationMatrix = PackedMatrix.createZeros(innovationRow + 1, y.length);
    for (int i = 0; i < y.length; i++) {
      double[] row = h.getArray(i);
      int offset = h.getOffset(i);
      double predicted = 0;
      for (int j = 0; j < mean.length; j++) {
        observationMatrix.set(j, i, row[offset + j]);
        predicted = fma(row[offset + j], mean[j], predicted);
      }
      observationMatrix.set(innovationRow, i, y[i] - predicted);
    }
    return observationMatrix;
  }

  public TriangularMatrix getFactor() {
    return factor;
  }

  public double[] getMean() {
    return mean;
  }

  /** Returns the log-determinant of the innovations' covariance. */
  public double getLogDeterminant() {
    return logDeterminant;
  }

  /** Returns the squared Mahalanobis distance of the innovations. */
  public double getSquaredDistance() {
    return squaredDistance;
  }
}
