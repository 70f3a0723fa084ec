package io.github.covary.internal.estimation;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.io.RowCursor;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import org.jspecify.annotations.Nullable;

/**
 * Maximum likelihood. Rows are centred before they are squared, so a large mean costs no digits.
 */
public final class MaximumLikelihood {
  /** Rows handled at a time. */
  private static final int CHUNK_ROW_COUNT = 512;

  /** The maximum number of partial sums, which are added in a fixed order. */
  static final int MAX_GROUP_COUNT = 64;

  /** Per n², the peak heap use of forming and factoring the Gram matrix. */
  private static final double GRAM_PEAK = 1.4;

  final WeightedRows rows;
  private final PointStorage data;
  private final int n;

  /**
   * The mean is referencePoint + meanOffset, kept apart so that centring is exact to the data's
   * spread.
   */
  final double[] referencePoint;

  final double[] meanOffset;

  public MaximumLikelihood(PointStorage data, double @Nullable [] weights) {
    this(new WeightedRows(data, weights), "data");
  }

  /** Computes the mean. {@code name} is the argument that a refusal names. */
  MaximumLikelihood(WeightedRows rows, String name) {
    rows.requirePositiveWeight();
    this.rows = rows;
    data = rows.points;
    n = rows.getDimension();
    referencePoint = rows.copyRow(rows.maxWeightIndex);
    meanOffset = computeWeightedSum(new double[n], false);
    if (Vectors.findFirstNonFinite(meanOffset) >= 0) {
      rows.requireFiniteRows(name);
    }
  }

  double[] computeMean() {
    return Vectors.add(referencePoint, meanOffset);
  }

  double[] computeVariance() {
    return computeWeightedSum(meanOffset, true);
  }

  /** Returns the weighted mean of x − referencePoint − shift, or of its square. */
  private double[] computeWeightedSum(double[] shift, boolean isSquared) {
    int groupCount = Math.min(MAX_GROUP_COUNT, Math.ceilDiv(data.getRowCount(), CHUNK_ROW_COUNT));
    return Parallel.reduce(
        groupCount,
        CostModel.COPIED_ENTRY * data.getRowCount() * n,
        group ->
            computeWeightedSum(
                rows.getGroupStart(group, groupCount),
                rows.getGroupStart(group + 1, groupCount),
                shift,
                isSquared),
        Vectors::add);
  }

  private double[] computeWeightedSum(int from, int to, double[] shift, boolean isSquared) {
    double[] sum = new double[n];
    try (RowCursor cursor = new RowCursor(data, to)) {
      for (int i = from; i < to; i++) {
        double weight = rows.getWeight(i);
        if (weight == 0) {
          // The row is left out, and may hold NaN.
          continue;
        }
        double[] row = cursor.readRow(i);
        int offset = cursor.getOffset(i);
        for (int j = 0; j < n; j++) {
          double deviation = row[offset + j] - referencePoint[j] - shift[j];
          sum[j] += isSquared ? weight * deviation * deviation : weight * deviation;
        }
      }
    }
    return sum;
  }

  public Moments fitDiagonal() {
    return new Moments(computeMean(), DiagonalCovariance.ofSemidefinite(computeVariance()));
  }

  public Moments fitDense() {
    double[] mean = computeMean();
    TriangularMatrix factor = factorizeGram();
    return new Moments(
        mean,
        factor != null
            ? new CholeskyCovariance(factor)
            : SampleRank.createCovariance(mean, computeUnsquaredRoot(), rows.includedRowCount));
  }

  /** Returns a new square root of the covariance, with at most n columns and no rank decided. */
  PackedMatrix computeRoot() {
    TriangularMatrix factor = factorizeGram();
    return factor != null ? factor.getMatrix() : computeUnsquaredRoot();
  }

  /** Returns the covariance's Cholesky factor, or null unless it is clearly of full rank. */
  private @Nullable TriangularMatrix factorizeGram() {
    if (data.getRowCount() <= n) {
      return null;
    }
    CholeskyResult<TriangularMatrix> cholesky =
        Cholesky.factorizeInPlace(computeGram(this::fillCenteredColumns));
    return SampleRank.isClearlyFullRank(cholesky, computeMean()) ? cholesky.getFactor() : null;
  }

  /** Returns the covariance, from a source that calls {@link #fillCenteredColumns}. */
  SymmetricMatrix computeGram(Gram.ColumnSource source) {
    requireHeap(GRAM_PEAK * n + CHUNK_ROW_COUNT);
    return Gram.computeProduct(n, data.getRowCount(), source);
  }

  /** Returns a square root that keeps the digits of nearly dependent columns. */
  private PackedMatrix computeUnsquaredRoot() {
    if (data.getRowCount() <= n) {
      requireHeap(data.getRowCount());
      return fillCenteredColumns(0, PackedMatrix.createZeros(n, data.getRowCount()));
    }
    PackedMatrix factor = PackedMatrix.createZeros(n, 0);
    int chunkRowCount = Math.max(CHUNK_ROW_COUNT, 4 * n);
    requireHeap(2.5 * n + 2.0 * Math.min(chunkRowCount, data.getRowCount()));
    for (int first = 0;
        first < data.getRowCount();
        first += Math.min(chunkRowCount, data.getRowCount() - first)) {
      int rowCount = Math.min(chunkRowCount, data.getRowCount() - first);
      factor =
          Triangularization.computeTrapezoidalFactor(
              PackedMatrix.concatenateColumns(
                  factor, fillCenteredColumns(first, PackedMatrix.createZeros(n, rowCount))));
    }
    return factor;
  }

  private void requireHeap(double rowCount) {
    if (!AllocationLimits.isNegligible(rowCount * n)) {
      AllocationLimits.requirePeak(
          "fit",
          data.getRowCount() + " points of dimension " + n,
          AllocationLimits.addPanelOverhead(rowCount * n, (int) Math.min(n, rowCount)),
          data.getHeapLength(),
          "use fitDiagonal, whose result has a diagonal structure, or raise -Xmx");
    }
  }

  /** Sets the columns of a matrix to √weight (row − mean). */
  PackedMatrix fillCenteredColumns(int first, PackedMatrix out) {
    int rowCount = out.getColumnCount();
    Parallel.run(
        rowCount,
        CostModel.CENTERED_ENTRY * rowCount * n,
        (from, to) -> {
          try (RowCursor cursor = new RowCursor(data, first + to)) {
            for (int k = from; k < to; k++) {
              int row = first + k;
              double weight = rows.getWeight(row);
              if (weight > 0) {
                out.setCenteredColumn(
                    k,
                    cursor.readRow(row),
                    cursor.getOffset(row),
                    referencePoint,
                    meanOffset,
                    Math.sqrt(weight));
              } else {
                // The row may hold NaN, which a scale of zero would not remove.
                out.setCenteredColumn(k, referencePoint, 0, referencePoint, meanOffset, 0);
              }
            }
          }
        });
    return out;
  }
}
