package io.github.covary.internal.factor;

import io.github.covary.internal.blas.ScaledDistance;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.special.LogProduct;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** R holds the standard deviations. Zeros among them lower the rank. */
public final class DiagonalFactor extends Factorization implements Support {
  private final double[] variances;
  private final double[] stddev;
  private final double[] inverseStddev;
  private final int rank;
  private final int firstZeroIndex;

  public DiagonalFactor(double[] variances, boolean allowsZeros, OperatorCost cost) {
    super(cost);
    this.variances = variances;
    stddev = Vectors.sqrtElements(variances);
    inverseStddev = Vectors.invertElements(stddev);
    int zeroCount = 0;
    int firstZeroIndex = -1;
    for (int i = variances.length - 1; allowsZeros && i >= 0; i--) {
      if (variances[i] == 0) {
        zeroCount++;
        firstZeroIndex = i;
      }
    }
    rank = variances.length - zeroCount;
    this.firstZeroIndex = firstZeroIndex;
  }

  @Override
  public int getRank() {
    return rank;
  }

  @Override
  double computeLogDeterminant() {
    LogProduct product = new LogProduct();
    double[] nonzero =
        isPositiveDefinite()
            ? variances
            : Arrays.stream(variances).filter(variance -> variance != 0).toArray();
    product.multiplyBy(nonzero, 0, 1, rank);
    return product.computeLog();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return Vectors.invertElements(variances);
  }

  @Override
  public double computeSquaredDistance(double[] x, int offset, double[] mean) {
    return getCost().getPanelWidth() == 1
        ? ScaledDistance.computeSquaredDistance(x, offset, mean, inverseStddev)
        : super.computeSquaredDistance(x, offset, mean);
  }

  /** Returns the squared Frobenius norm of W times another diagonal factor. */
  public double computeWhitenedFrobeniusSquared(DiagonalFactor other) {
    return ScaledDistance.computeSquaredDistance(other.stddev, 0, null, inverseStddev);
  }

  /** Returns the diagonal of W, which the caller must not modify. */
  double[] getInverseStddev() {
    return inverseStddev;
  }

  @Override
  public PackedMatrix toMatrix() {
    return PackedMatrix.createDiagonal(stddev);
  }

  @Override
  public void unwhiten(double[] x, int offset, int width) {
    PanelOperations.scaleRows(stddev, x, offset, width);
  }

  @Override
  public void unwhitenTransposed(double[] x, int offset, int width) {
    unwhiten(x, offset, width);
  }

  @Override
  public void whiten(double[] x, int offset, int width) {
    PanelOperations.scaleRows(inverseStddev, x, offset, width);
  }

  @Override
  public void solve(double[] x, int offset, int width) {
    whiten(x, offset, width);
    whiten(x, offset, width);
  }

  @Override
  public @Nullable Support getSupport() {
    return isPositiveDefinite() ? null : this;
  }

  @Override
  public void project(double[] x, int offset, int width) {
    for (int i = 0; i < variances.length; i++) {
      if (variances[i] == 0) {
        Arrays.fill(x, offset + i * width, offset + (i + 1) * width, 0);
      }
    }
  }

  @Override
  public void projectAbsolute(double[] x, int offset, int width) {
    project(x, offset, width);
  }

  @Override
  public double[] getRowErrors() {
    return new double[getDimension()];
  }

  @Override
  public RankQuality getRankQuality() {
    return RankQuality.EXACT;
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    return new FactorizationFailure(firstZeroIndex, "the variance", 0);
  }
}
