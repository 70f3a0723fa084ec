package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.BandCholesky;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.matrix.BandMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.SplittableRandom;

/** R is a banded lower triangle in which the columns of dependent coordinates are zero. */
public final class SingularBandFactor extends Factorization implements Support {
  /** The number of pseudo-random sign patterns from which {@link #projectAbsolute} estimates. */
  private static final int SIGN_PATTERN_COUNT = 4;

  private final BandCholesky.SingularBand band;

  /** The Cholesky factor of Rᵀ R, with ones on the diagonal for the zero columns. */
  private final Lazy<BandMatrix> columnGramFactor;

  public SingularBandFactor(BandCholesky.SingularBand band, OperatorCost cost) {
    super(cost);
    this.band = band;
    columnGramFactor = Lazy.of(() -> BandCholesky.factorizeColumnGram(band));
  }

  @Override
  public int getRank() {
    return band.rank();
  }

  @Override
  double computeLogDeterminant() {
    return columnGramFactor.get().computeGramLogDeterminant();
  }

  @Override
  public void unwhiten(double[] x, int offset, int width) {
    PanelOperations.scaleRows(band.mask(), x, offset, width);
    band.lower().multiply(x, offset, width);
  }

  @Override
  public void unwhitenTransposed(double[] x, int offset, int width) {
    band.lower().multiplyTransposed(x, offset, width);
    PanelOperations.scaleRows(band.mask(), x, offset, width);
  }

  @Override
  public void whiten(double[] x, int offset, int width) {
    band.lower().apply(true, false, x, offset, width);
    PanelOperations.scaleRows(band.mask(), x, offset, width);
  }

  /** Σ⁺ = R (Rᵀ R)⁻² Rᵀ. */
  @Override
  public void solve(double[] x, int offset, int width) {
    unwhitenTransposed(x, offset, width);
    for (int power = 0; power < 2; power++) {
      columnGramFactor.get().solveNegated(x, offset, width);
      columnGramFactor.get().solveTransposedNegated(x, offset, width);
    }
    unwhiten(x, offset, width);
  }

  @Override
  public Support getSupport() {
    return this;
  }

  @Override
  public void project(double[] x, int offset, int width) {
    whiten(x, offset, width);
    unwhiten(x, offset, width);
  }

  /**
   * |R W| is dense, so this adds up its effect on errors of equal signs and of a few patterns of
   * signs. Substitution with absolute values would give a bound that grows exponentially.
   */
  @Override
  public void projectAbsolute(double[] x, int offset, int width) {
    int length = getDimension() * width;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] sum = PanelOperations.acquireZeros(workspace, length);
    double[] signed = workspace.acquire(length);
    for (int pattern = 0; pattern <= SIGN_PATTERN_COUNT; pattern++) {
      SplittableRandom signs = new SplittableRandom(pattern);
      for (int row = 0; row < length; row += width) {
        double sign = pattern == 0 || signs.nextBoolean() ? 1 : -1;
        for (int i = row; i < row + width; i++) {
          signed[i] = sign * x[offset + i];
        }
      }
      project(signed, 0, width);
      for (int i = 0; i < length; i++) {
        sum[i] += Math.abs(signed[i]);
      }
    }
    System.arraycopy(sum, 0, x, offset, length);
    workspace.release();
    workspace.release();
  }

  @Override
  public double[] getRowErrors() {
    return band.rowErrors();
  }

  @Override
  public RankQuality getRankQuality() {
    return band.quality();
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    int index = 0;
    while (band.mask()[index] != 0) {
      index++;
    }
    return new FactorizationFailure(index, "the conditional variance", 0);
  }
}
