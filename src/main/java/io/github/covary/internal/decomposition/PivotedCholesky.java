package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import java.util.Arrays;

/**
 * The Cholesky factorization with diagonal pivoting (pstrf) of a matrix whose row and column i are
 * divided by scales[i]. It stops at a cutoff, and measures the residual that it leaves.
 */
public final class PivotedCholesky {

  private final SymmetricMatrix matrix;
  private final int size;
  private final double[] scales;
  private final double[] inverseStddev;
  private final int[] pivots;
  private final boolean[] isPivoted;

  /** The diagonal of the scaled Schur complement. */
  private double[] residualDiagonal;

  private PackedMatrix columns;
  private int rank;
  private double lastPivot = 1;

  /** The largest scaled residual, and the largest among those above the absolute tolerance. */
  private double residual;

  private double violation;

  private PivotedCholesky(SymmetricMatrix matrix, double[] scales, double[] scaledDiagonal) {
    this.matrix = matrix;
    this.scales = scales;
    size = matrix.getSize();
    inverseStddev = Vectors.invertElements(scales);
    residualDiagonal = scaledDiagonal;
    pivots = new int[size];
    isPivoted = new boolean[size];
    columns = PackedMatrix.createZeros(size, Math.min(size, 4 * TILE));
  }

  /** Factors on the correlation scale, which does not depend on units. */
  public static PivotedCholesky factorizeCorrelation(
      SymmetricMatrix matrix, double cutoff, int maxRank) {
    double[] stddev = Vectors.sqrtElements(matrix.getDiagonal());
    double[] diagonal = new double[stddev.length];
    Arrays.setAll(diagonal, i -> stddev[i] > 0 ? 1 : 0);
    return new PivotedCholesky(matrix, stddev, diagonal).run(cutoff, maxRank, 0);
  }

  /**
   * Factors a matrix whose entries may hold the residue of a subtraction. Each scale has a floor,
   * at which that residue equals the default tolerance.
   */
  public static PivotedCholesky factorizeWithResidue(SymmetricMatrix matrix, double cutoff) {
    double[] diagonal = matrix.getDiagonal();
    double residue = Tolerances.SUBTRACTION_RESIDUE * Math.max(0, Vectors.findMax(diagonal));
    double[] scales = new double[diagonal.length];
    for (int i = 0; i < scales.length; i++) {
      double square = Math.max(diagonal[i], residue / Tolerances.DEFAULT_RESIDUAL);
      scales[i] = Math.sqrt(square);
      diagonal[i] = square > 0 ? diagonal[i] / square : 0;
    }
    return new PivotedCholesky(matrix, scales, diagonal).run(cutoff, scales.length - 1, residue);
  }

  /** Factors a matrix whose entry (i, j) has an error proportional to scales[i] scales[j]. */
  public static PivotedCholesky factorizeScaled(
      SymmetricMatrix matrix, double[] scales, double cutoff) {
    double[] diagonal = matrix.getDiagonal();
    Arrays.setAll(diagonal, i -> scales[i] > 0 ? diagonal[i] / scales[i] / scales[i] : 0);
    return new PivotedCholesky(matrix, scales, diagonal).run(cutoff, scales.length, 0);
  }

  private PivotedCholesky run(double cutoff, int maxRank, double absoluteTolerance) {
    boolean isFinite = Vectors.findFirstNonFinite(scales) < 0;
    boolean canContinue = isFinite;
    while (canContinue && rank < maxRank) {
      canContinue = addColumn(cutoff);
    }
    columns = columns.copyColumnRange(0, rank).scaleRows(scales);
    if (isFinite) {
      measureResidual(absoluteTolerance);
    } else {
      violation = Double.POSITIVE_INFINITY;
    }
    return this;
  }

  /** Returns false if the largest pivot is at the cutoff, or would enlarge the residual. */
  private boolean addColumn(double cutoff) {
    int pivot = Vectors.findMaxIndex(residualDiagonal, size);
    double pivotValue = residualDiagonal[pivot];
    if (!(pivotValue > cutoff)) {
      return false;
    }
    CostModel.recordFlops(size * (8.0 * rank + 100));
    double[] column = columns.multiplyVector(columns.getRow(pivot));
    double[] nextResidualDiagonal = new double[size];
    double sqrtPivot = Math.sqrt(pivotValue);
    for (int i = 0; i < size; i++) {
      double correlation = matrix.get(i, pivot) * inverseStddev[i] * inverseStddev[pivot];
      column[i] = isPivoted[i] ? 0 : (correlation - column[i]) / sqrtPivot;
      nextResidualDiagonal[i] = residualDiagonal[i] - column[i] * column[i];
      if (!(nextResidualDiagonal[i] > -pivotValue)) {
        return false;
      }
    }
    column[pivot] = sqrtPivot;
    nextResidualDiagonal[pivot] = 0;
    if (rank == columns.columnCount) {
      columns = columns.copyColumnRange(0, Math.min(size, rank + rank / 4));
    }
    for (int i = 0; i < size; i++) {
      columns.set(i, rank, column[i]);
    }
    residualDiagonal = nextResidualDiagonal;
    isPivoted[pivot] = true;
    pivots[rank++] = pivot;
    lastPivot = pivotValue;
    return true;
  }

  private void measureResidual(double absoluteTolerance) {
    SymmetricMatrix product = Gram.computeProduct(columns);
    double[] stddev = Vectors.computeStddev(matrix.getDiagonal());
    for (int i = 0; i < size; i++) {
      for (int j = 0; j <= i; j++) {
        double difference = Math.abs(matrix.get(i, j) - product.get(i, j));
        if (!(difference <= absoluteTolerance)) {
          violation = Math.max(violation, difference / stddev[i] / stddev[j]);
        }
        residual = Math.max(residual, difference * inverseStddev[i] * inverseStddev[j]);
      }
    }
  }

  /**
   * Returns the largest residual on the correlation scale, not counting subtraction residue where
   * that is allowed. It is NaN or infinite if the matrix is not finite.
   */
  public double getViolation() {
    return violation;
  }

  /** Returns the largest residual, relative to the scales. */
  public double getResidual() {
    return residual;
  }

  public int getRank() {
    return rank;
  }

  /** Returns the factor, whose quality is at most {@code bestQuality}. */
  public RankRevealingFactor createFactor(RankQuality bestQuality) {
    double[] rowErrors = new double[size];
    for (int i = 0; i < size; i++) {
      rowErrors[i] =
          isPivoted[i]
              ? 0
              : scales[i] * Math.sqrt(Math.abs(residualDiagonal[i]) + Tolerances.EPSILON);
    }
    RankQuality quality = RankQuality.classify(size, rank, lastPivot, residual);
    return new RankRevealingFactor(
        columns, Arrays.copyOf(pivots, rank), rowErrors, quality.selectWorse(bestQuality));
  }
}
