package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * R = [A 0; C B] for two sets of coordinates. A may be singular and has its nonzero columns first;
 * B is invertible.
 */
public final class BlockTriangularFactor extends Factorization implements Support {
  private final int[] firstIndices;
  private final int[] secondIndices;
  private final Factorization first;
  private final Factorization second;

  /** C, with one column per unit of A's rank. */
  private final PackedMatrix coupling;

  /** A map of the two parts of a panel. */
  @FunctionalInterface
  private interface SplitMap {
    void apply(double[] u, double[] v);
  }

  public BlockTriangularFactor(
      int[] firstIndices, Factorization first, PackedMatrix coupling, Factorization second) {
    int n = first.getDimension() + second.getDimension();
    super(
        new OperatorCost(
            n,
            first.getCost().flops()
                + second.getCost().flops()
                + n * (2.0 * coupling.getColumnCount() + 4),
            false));
    this.firstIndices = firstIndices;
    this.secondIndices = Vectors.computeComplement(firstIndices, n);
    this.first = first;
    this.second = second;
    this.coupling = coupling;
  }

  private void applySplit(SplitMap map, double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] u = workspace.acquire(firstIndices.length * width);
    double[] v = workspace.acquire(secondIndices.length * width);
    PanelOperations.gatherRows(x, offset, firstIndices, u, width);
    PanelOperations.gatherRows(x, offset, secondIndices, v, width);
    map.apply(u, v);
    PanelOperations.scatterRows(u, firstIndices, x, offset, width);
    PanelOperations.scatterRows(v, secondIndices, x, offset, width);
    workspace.release();
    workspace.release();
  }

  /** v ← v − C u. */
  private void subtractCoupling(double[] u, double[] v, int width) {
    PanelOperations.negate(v, 0, secondIndices.length * width);
    coupling.addProduct(u, 0, v, 0, width);
    PanelOperations.negate(v, 0, secondIndices.length * width);
  }

  @Override
  public int getRank() {
    return first.getRank() + second.getRank();
  }

  @Override
  double computeLogDeterminant() {
    return first.getLogDeterminant() + second.getLogDeterminant();
  }

  @Override
  public void unwhiten(double[] x, int offset, int width) {
    applySplit(
        (u, v) -> {
          second.unwhiten(v, 0, width);
          coupling.addProduct(u, 0, v, 0, width);
          first.unwhiten(u, 0, width);
        },
        x,
        offset,
        width);
  }

  @Override
  public void unwhitenTransposed(double[] x, int offset, int width) {
    applySplit(
        (u, v) -> {
          first.unwhitenTransposed(u, 0, width);
          coupling.addTransposedProduct(v, 0, u, 0, width);
          second.unwhitenTransposed(v, 0, width);
        },
        x,
        offset,
        width);
  }

  @Override
  public void whiten(double[] x, int offset, int width) {
    applySplit(
        (u, v) -> {
          first.whiten(u, 0, width);
          subtractCoupling(u, v, width);
          second.whiten(v, 0, width);
        },
        x,
        offset,
        width);
  }

  @Override
  public void solve(double[] x, int offset, int width) {
    applySplit((u, v) -> solveSplit(u, v, width), x, offset, width);
  }

  /** With P = (A Aᵀ)⁺: v ← (B Bᵀ)⁻¹ (v − C Aᵀ P u), and then u ← P (u − A Cᵀ v). */
  private void solveSplit(double[] u, double[] v, int width) {
    int length = firstIndices.length * width;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] latent = PanelOperations.acquirePaddedCopy(workspace, u, length, length);
    first.solve(latent, 0, width);
    first.unwhitenTransposed(latent, 0, width);
    subtractCoupling(latent, v, width);
    second.solve(v, 0, width);
    Arrays.fill(latent, 0, length, 0);
    coupling.addTransposedProduct(v, 0, latent, 0, width);
    first.unwhiten(latent, 0, width);
    Kernels.getVector().axpy(-1, latent, 0, u, 0, u, 0, length);
    first.solve(u, 0, width);
    workspace.release();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    int n = getDimension();
    double[] ofFirst =
        applyToRows(Factorization::whiten, PackedMatrix.createSelectionMatrix(firstIndices, n))
            .computeSquaredRowNorms();
    return Vectors.add(
        Vectors.scatterToIndices(ofFirst, firstIndices, n),
        Vectors.scatterToIndices(second.computePrecisionDiagonal(), secondIndices, n));
  }

  @Override
  public @Nullable Support getSupport() {
    return isPositiveDefinite() ? null : this;
  }

  @Override
  public void project(double[] x, int offset, int width) {
    applySplit((u, _) -> Support.projectPart(first, u, 0, width), x, offset, width);
  }

  @Override
  public void projectAbsolute(double[] x, int offset, int width) {
    applySplit((u, _) -> Support.projectPartAbsolute(first, u, 0, width), x, offset, width);
  }

  @Override
  public double[] getRowErrors() {
    return Vectors.scatterToIndices(Support.getRowErrors(first), firstIndices, getDimension());
  }

  @Override
  public RankQuality getRankQuality() {
    return Support.getRankQuality(first);
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    FactorizationFailure dependency = first.requireSupport().getFirstDependency();
    return dependency.withIndex(firstIndices[dependency.index()]);
  }
}
