package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.LqDecomposition;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.RankRevealingFactor;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** R is a {@link RankRevealingFactor}, followed by zero columns. */
public final class RankDeficientFactor extends Factorization implements Support {
  private final RankRevealingFactor pivotedFactor;
  private final PackedMatrix columns;

  // Sampling needs none of these.
  private final Lazy<TriangularMatrix> pivotRows;
  private final Lazy<PackedMatrix> basis;
  private final Lazy<PackedMatrix> basisMagnitudes;
  private final Lazy<RangeBasis> rangeBasis = Lazy.of(this::computeRangeBasis);

  /** R = H [Tᵀ; 0] with H orthogonal, so Σ = H diag(Tᵀ T, 0) Hᵀ. */
  private record RangeBasis(LqDecomposition basis, TriangularMatrix coefficients) {}

  public RankDeficientFactor(RankRevealingFactor pivotedFactor) {
    this(pivotedFactor, null);
  }

  private RankDeficientFactor(
      RankRevealingFactor pivotedFactor, @Nullable RankDeficientFactor sameColumns) {
    super(estimateCost(pivotedFactor.columns()));
    this.pivotedFactor = pivotedFactor;
    this.columns = pivotedFactor.columns();

    pivotRows = sameColumns != null ? sameColumns.pivotRows : Lazy.of(this::selectPivotRows);
    basis = sameColumns != null ? sameColumns.basis : Lazy.of(this::computeBasis);
    basisMagnitudes =
        sameColumns != null ? sameColumns.basisMagnitudes : Lazy.of(() -> getBasis().absElements());
  }

  public RankDeficientFactor withRowErrors(double[] rowErrors, RankQuality quality) {
    return new RankDeficientFactor(
        new RankRevealingFactor(columns, getPivots(), rowErrors, quality), this);
  }

  /** Returns B, with x = B x[pivots] on the support. The caller must not modify it. */
  public PackedMatrix getBasis() {
    return basis.get();
  }

  /** Returns the absolute values of {@link #getBasis}. */
  public PackedMatrix getBasisMagnitudes() {
    return basisMagnitudes.get();
  }

  /** Returns the lower factor of the pivot coordinates' covariance. */
  public TriangularMatrix getPivotFactor() {
    return pivotRows.get();
  }

  private static OperatorCost estimateCost(PackedMatrix columns) {
    return new OperatorCost(
        columns.getRowCount(), 2.0 * columns.getRowCount() * (columns.getColumnCount() + 1), false);
  }

  private TriangularMatrix selectPivotRows() {
    return TriangularMatrix.of(columns.selectRows(pivotedFactor.pivots()));
  }

  private PackedMatrix computeBasis() {
    TriangularMatrix pivotBlock = pivotRows.get();
    PackedMatrix weights = columns.copyColumnRange(0, getRank());
    weights.mapRows(
        (x, offset, width) -> pivotBlock.apply(true, true, x, offset, width),
        (double) getRank() * getRank());
    for (int k = 0; k < getRank(); k++) {
      weights.setRow(pivotedFactor.pivots()[k], new double[getRank()]);
      weights.set(pivotedFactor.pivots()[k], k, 1);
    }
    return weights;
  }

  private RangeBasis computeRangeBasis() {
    LqDecomposition lq = new LqDecomposition(columns.transpose());
    return new RangeBasis(lq, TriangularMatrix.of(lq.getLower()));
  }

  /** Returns the coordinates that determine all the others. */
  public int[] getPivots() {
    return pivotedFactor.pivots();
  }

  @Override
  public int getRank() {
    return columns.getColumnCount();
  }

  @Override
  public Support getSupport() {
    return this;
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    return new FactorizationFailure(
        Vectors.computeComplement(getPivots(), getDimension())[0], "the conditional variance", 0);
  }

  @Override
  double computeLogDeterminant() {
    return rangeBasis.get().coefficients.computeGramLogDeterminant();
  }

  @Override
  public double[] getRowErrors() {
    return pivotedFactor.rowErrors();
  }

  @Override
  public RankQuality getRankQuality() {
    return pivotedFactor.quality();
  }

  @Override
  public PackedMatrix selectRows(int[] indices) {
    return columns.selectRows(indices);
  }

  @Override
  public PackedMatrix toMatrix() {
    return columns;
  }

  @Override
  public PackedMatrix premultiply(PackedMatrix a) {
    return super.premultiply(a).copyColumnRange(0, getRank());
  }

  @Override
  public void unwhiten(double[] x, int offset, int width) {
    columns.multiply(false, getDimension(), x, offset, width);
  }

  @Override
  public void unwhitenTransposed(double[] x, int offset, int width) {
    columns.multiply(true, getDimension(), x, offset, width);
  }

  @Override
  public void whiten(double[] x, int offset, int width) {
    gatherPivotRows(x, offset, width);
    pivotRows.get().apply(true, false, x, offset, width);
  }

  @Override
  public void project(double[] x, int offset, int width) {
    gatherPivotRows(x, offset, width);
    getBasis().multiply(false, getDimension(), x, offset, width);
  }

  @Override
  public void projectAbsolute(double[] x, int offset, int width) {
    gatherPivotRows(x, offset, width);
    getBasisMagnitudes().multiply(false, getDimension(), x, offset, width);
  }

  private void gatherPivotRows(double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] pivotEntries = PanelOperations.acquireZeros(workspace, getDimension() * width);
    PanelOperations.gatherRows(x, offset, getPivots(), pivotEntries, width);
    System.arraycopy(pivotEntries, 0, x, offset, getDimension() * width);
    workspace.release();
  }

  @Override
  public void solve(double[] x, int offset, int width) {
    RangeBasis basisFactors = rangeBasis.get();
    basisFactors.basis.applyOrthogonalFactor(true, x, offset, width);
    Arrays.fill(x, offset + getRank() * width, offset + getDimension() * width, 0);
    basisFactors.coefficients.solveTransposedNegated(x, offset, width);
    basisFactors.coefficients.solveNegated(x, offset, width);
    basisFactors.basis.applyOrthogonalFactor(false, x, offset, width);
  }
}
