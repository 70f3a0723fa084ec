package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.RankRevealingFactor;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A singular result whose rank has been decided: Σ = R Rᵀ, where R has one column per unit of rank.
 */
public final class RankDeficientCovariance extends CovarianceMatrix {
  private final RankDeficientFactor factor;

  /** False if Σ derives from a matrix that is singular only by rounding. */
  private final boolean hasDensity;

  RankDeficientCovariance(RankDeficientFactor factor, boolean hasDensity) {
    super(factor.getDimension());
    this.factor = factor;
    this.hasDensity = hasDensity;
  }

  /**
   * Takes ownership of the arrays. The pivot rows of {@code columns} must form an invertible lower
   * triangle.
   */
  public static RankDeficientCovariance of(
      PackedMatrix columns, int[] pivots, double[] rowErrors, boolean hasDensity) {
    RankQuality quality = hasDensity ? RankQuality.EXACT : RankQuality.UNRESOLVED;
    return new RankDeficientCovariance(
        new RankDeficientFactor(new RankRevealingFactor(columns, pivots, rowErrors, quality)),
        hasDensity);
  }

  /**
   * Restores a stored covariance, in which entry i of {@code pivotNumbers} is 0 or 1 + row i's
   * column.
   */
  static RankDeficientCovariance restore(
      PackedMatrix columns, double[] pivotNumbers, double[] rowErrors, double hasDensity) {
    int[] pivots =
        IntStream.range(0, columns.getRowCount())
            .filter(i -> pivotNumbers[i] != 0)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> pivotNumbers[i]))
            .mapToInt(Integer::intValue)
            .toArray();
    if (pivots.length != columns.getColumnCount()
        || pivots.length == columns.getRowCount()
        || !Arrays.equals(numberPivots(pivots, columns.getRowCount()), pivotNumbers)) {
      throw new IllegalArgumentException(
          "pivotNumbers must hold each of 1 to "
              + columns.getColumnCount()
              + " once, and otherwise at least one 0");
    }
    PackedMatrix pivotRows = columns.selectRows(pivots);
    if (!pivotRows.isLowerTriangular() || !TriangularMatrix.of(pivotRows).isInvertible()) {
      throw new IllegalArgumentException(
          "the pivot rows of root must form a lower triangle with a nonzero diagonal");
    }
    if (hasDensity != 0 && hasDensity != 1) {
      throw new IllegalArgumentException("hasDensity must be 0 or 1, but is " + hasDensity);
    }
    return of(columns, pivots, rowErrors, hasDensity == 1);
  }

  private static double[] numberPivots(int[] pivots, int dimension) {
    return Vectors.scatterToIndices(
        IntStream.rangeClosed(1, pivots.length).asDoubleStream().toArray(), pivots, dimension);
  }

  PackedMatrix getColumns() {
    return factor.toMatrix();
  }

  @Override
  public OperatorCost getCost() {
    return new OperatorCost(getDimension(), 4.0 * getDimension() * factor.getRank(), false);
  }

  @Override
  FactorizationResult computeFactorization() {
    FactorizationFailure invalid = FactorizationFailure.findNonFinite(computeVariance());
    if (invalid != null) {
      return invalid;
    }
    return hasDensity ? factor : factor.getFirstDependency();
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    return Vectors.findFirstNonFinite(computeVariance()) < 0 ? factor : getFactorizationResult();
  }

  @Override
  CovarianceMatrix createSemidefinite() {
    return of(getColumns(), factor.getPivots(), factor.getRowErrors(), true);
  }

  @Override
  public boolean allowsSingular() {
    return true;
  }

  @Override
  boolean isDefinedByFactor() {
    return true;
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    getColumns().multiply(true, getDimension(), x, offset, width);
    getColumns().multiply(false, getDimension(), x, offset, width);
  }

  @Override
  double getEntry(int row, int column) {
    return getColumns().computeRowDotProduct(row, column);
  }

  @Override
  public double[] computeVariance() {
    return getColumns().computeSquaredRowNorms();
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return Gram.computeProduct(getColumns());
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    DenseOperation.MARGINAL_OF_ROWS.requireHeap(this, indices.length);
    return selectMarginalFromFactor(indices);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    if (!(factor >= 0 && factor < Double.POSITIVE_INFINITY)) {
      return DenseCovariance.of(toSymmetric().scaleCopy(factor));
    }
    double scale = Math.sqrt(factor);
    PackedMatrix columns = getColumns().scaleCopy(scale);
    int[] pivots = this.factor.getPivots();
    return TriangularMatrix.of(columns.selectRows(pivots)).isInvertible()
        ? of(columns, pivots, Vectors.scale(scale, this.factor.getRowErrors()), hasDensity)
        : GramCovariance.ofUndecidedRank(new double[getDimension()], columns);
  }

  @Override
  String getKind() {
    return "rankDeficient";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(
        List.of(),
        getColumns().toRowMajor(),
        numberPivots(factor.getPivots(), getDimension()),
        factor.getRowErrors(),
        new double[] {hasDensity ? 1 : 0});
  }
}
