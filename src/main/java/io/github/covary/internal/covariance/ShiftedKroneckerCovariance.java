package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.InterleavedFactor;
import io.github.covary.internal.factor.SpectralFactor;
import io.github.covary.internal.factor.Support;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Σ = A ⊗ B + σ² I. With A ⊗ B = Q Λ Qᵀ from the factors' eigenvectors, R = Q (Λ + σ² I)^½.
 *
 * <p>A large banded, Toeplitz, low-rank or block-diagonal A is not decomposed. With B = Q D Qᵀ, R
 * is I ⊗ Q times the interleaved factors of dⱼ A + σ² I, each of which has A's structure.
 */
public final class ShiftedKroneckerCovariance extends CovarianceMatrix {
  /** Vectors of length n in the eigendecomposition and the factor. */
  private static final int VECTOR_COUNT = 6;

  /** Each fiber holds its matrix and its factor, and builds them from a scaled copy. */
  private static final int FIBER_COPY_COUNT = 3;

  private final KroneckerCovariance product;
  private final double noiseVariance;

  private final Lazy<Decomposition> decomposition = Lazy.of(this::decompose);

  /**
   * The product in the eigenvector basis.
   *
   * @param eigendecomposition of the product, with the identity in place of the factor on {@code
   *     axis}
   * @param axis the factor A that keeps its structure, if any
   * @param fibers dⱼ A + σ² I for each fiber j of {@code axis}
   * @param singularIndex the start of a fiber whose dⱼ A and σ² are both at rounding level, or −1
   */
  private record Decomposition(
      StructuredEigendecomposition eigendecomposition,
      @Nullable KroneckerAxis axis,
      List<CovarianceMatrix> fibers,
      int singularIndex) {}

  ShiftedKroneckerCovariance(KroneckerCovariance product, double noiseVariance) {
    super(product.getDimension());
    this.product = product;
    this.noiseVariance = noiseVariance;
  }

  public KroneckerCovariance getProduct() {
    return product;
  }

  public double getNoiseVariance() {
    return noiseVariance;
  }

  @Override
  public OperatorCost getCost() {
    return product.getCost();
  }

  private Decomposition decompose() {
    double relativeNoise = noiseVariance / findMaxVariance(product);
    KroneckerAxis axis = KroneckerAxis.findStructured(product);
    CovarianceMatrix decomposed = axis == null ? product : axis.replaceWithIdentity(product);
    requireHeap(decomposed, axis);
    StructuredEigendecomposition eigendecomposition =
        StructuredEigendecomposition.ofProduct(decomposed, relativeNoise);
    if (axis == null) {
      return new Decomposition(eigendecomposition, null, List.of(), -1);
    }
    CovarianceMatrix factor = axis.factor();
    double maxVariance = findMaxVariance(factor);
    int singularIndex = -1;
    List<CovarianceMatrix> fibers = new ArrayList<>();
    for (int fiber = 0; fiber < getDimension() / factor.getDimension(); fiber++) {
      int index = axis.getFibers().getStart(fiber);
      double eigenvalue = eigendecomposition.eigenvalues()[index];
      double error =
          Tolerances.computeTolerance(getDimension())
              * Math.abs(eigendecomposition.errorScales()[index]);
      boolean isSingular = Math.abs(eigenvalue) <= error && noiseVariance <= error * maxVariance;
      if (isSingular && singularIndex < 0) {
        singularIndex = index;
      }
      // A negative rounding error would take a low-rank factor out of its structure.
      boolean isZero = isSingular || (eigenvalue < 0 && eigenvalue >= -error);
      fibers.add(
          factor
              .scaleCopy(isZero ? 0 : eigenvalue)
              .plus(DiagonalCovariance.ofIsotropic(factor.getDimension(), noiseVariance)));
    }
    return new Decomposition(eigendecomposition, axis, fibers, singularIndex);
  }

  private void requireHeap(CovarianceMatrix decomposed, @Nullable KroneckerAxis axis) {
    double perCoordinate = VECTOR_COUNT;
    if (axis != null) {
      CovarianceMatrix factor = axis.factor();
      perCoordinate +=
          FIBER_COPY_COUNT * KroneckerAxis.countEntries(factor) / factor.getDimension();
    }
    AllocationLimits.requirePeak(
        "the eigendecomposition for plusDiagonal",
        "kronecker(" + product.getLeft() + ", " + product.getRight() + ")",
        StructuredEigendecomposition.estimatePeak(decomposed) + perCoordinate * getDimension(),
        DenseOperation.estimateStorage(product),
        "only one banded, Toeplitz, low-rank or block-diagonal factor keeps its structure; make the others"
            + " smaller or diagonal, or raise -Xmx");
  }

  /** The largest magnitude on the diagonal, or NaN if it holds one. */
  private static double findMaxVariance(CovarianceMatrix covariance) {
    if (covariance instanceof KroneckerCovariance pair) {
      return findMaxVariance(pair.getLeft()) * findMaxVariance(pair.getRight());
    }
    double max = 0;
    for (double value : covariance.computeVariance()) {
      max = Math.max(max, Math.abs(value));
    }
    return max;
  }

  /** Returns null if a factor keeps its structure, and so is not decomposed. */
  @Nullable StructuredEigendecomposition findProductEigendecomposition() {
    Decomposition parts = decomposition.get();
    return parts.axis == null ? parts.eigendecomposition : null;
  }

  double[] computeEigenvalues(StructuredEigendecomposition eigendecomposition) {
    return Vectors.add(
        eigendecomposition.eigenvalues(), Vectors.createFilled(getDimension(), noiseVariance));
  }

  @Override
  FactorizationResult computeFactorization() {
    return computeFactorization(false);
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    return computeFactorization(true);
  }

  private FactorizationResult computeFactorization(boolean allowsSingular) {
    if (!isCovarianceDefined()) {
      return product.getFactorizationResult();
    }
    FactorizationFailure failed =
        Double.isFinite(findMaxVariance(product) + noiseVariance)
            ? null
            : FactorizationFailure.findNonFinite(computeVariance());
    if (failed != null) {
      return failed;
    }
    Decomposition parts = decomposition.get();
    if (parts.axis == null) {
      return computeEigenvalueFactor(parts.eigendecomposition, allowsSingular);
    }
    return computeFiberFactors(parts, parts.axis, allowsSingular);
  }

  /**
   * A semidefinite factor accepts slightly negative eigenvalues, and makes those at rounding level
   * zero.
   */
  private FactorizationResult computeEigenvalueFactor(
      StructuredEigendecomposition eigendecomposition, boolean allowsSingular) {
    double[] eigenvalues = computeEigenvalues(eigendecomposition);
    double tolerance = Tolerances.computeTolerance(getDimension());
    double minRatio = allowsSingular ? -Tolerances.DEFAULT_RESIDUAL : tolerance;
    double[] dropped = allowsSingular ? new double[eigenvalues.length] : null;
    double minKeptRatio = 1;
    double maxDroppedRatio = 0;
    for (int i = 0; i < eigenvalues.length; i++) {
      double scale = Math.abs(eigendecomposition.errorScales()[i]) + Math.abs(noiseVariance);
      if (!(eigenvalues[i] > minRatio * scale || (allowsSingular && eigenvalues[i] == 0))) {
        return new FactorizationFailure(i, "the eigenvalue", eigenvalues[i], scale);
      }
      if (eigenvalues[i] > tolerance * scale) {
        minKeptRatio = Math.min(minKeptRatio, eigenvalues[i] / scale);
      } else if (dropped != null) {
        dropped[i] = Math.abs(eigenvalues[i]) + Tolerances.EPSILON * scale;
        maxDroppedRatio =
            Math.max(maxDroppedRatio, eigenvalues[i] == 0 ? 0 : Math.abs(eigenvalues[i]) / scale);
        eigenvalues[i] = 0;
      }
    }
    Factorization inner = DiagonalCovariance.ofSemidefinite(eigenvalues).getFactorization();
    // Noise that is lost in the rounding of the product has lowered the rank.
    RankQuality quality =
        inner.isPositiveDefinite()
            ? RankQuality.EXACT
            : noiseVariance > 0
                ? RankQuality.UNRESOLVED
                : RankQuality.classify(
                    getDimension(), inner.getRank(), minKeptRatio, maxDroppedRatio);
    return new SpectralFactor(eigendecomposition.basis(), inner, dropped, quality);
  }

  private FactorizationResult computeFiberFactors(
      Decomposition parts, KroneckerAxis axis, boolean allowsSingular) {
    if (!allowsSingular && parts.singularIndex >= 0) {
      return new FactorizationFailure(parts.singularIndex, "the eigenvalue", noiseVariance);
    }
    BlockDiagonalCovariance blocks = BlockDiagonalCovariance.of(parts.fibers);
    return switch (allowsSingular
        ? blocks.getSemidefiniteResult()
        : blocks.getFactorizationResult()) {
      case FactorizationFailure failure -> axis.getFibers().toGridOrder(failure);
      case Factorization inner ->
          new SpectralFactor(
              parts.eigendecomposition.basis(),
              new InterleavedFactor(inner, axis.getFibers()),
              null,
              Support.getRankQuality(inner));
    };
  }

  /**
   * tr(Σ⁻¹ M), for a positive definite Σ. It is cheap when M is a product of the same sizes.
   *
   * @param trace computes tr(P⁻¹ Q) from P and Q, for a factor that keeps its structure
   * @param acceptsIndefinite whether {@code trace} takes any symmetric Q
   */
  public double computeSolveTrace(
      KroneckerCovariance m,
      ToDoubleBiFunction<CovarianceMatrix, CovarianceMatrix> trace,
      boolean acceptsIndefinite) {
    Decomposition parts = decomposition.get();
    KroneckerAxis axis = parts.axis;
    if (axis == null) {
      return Norms.dot(
          parts.eigendecomposition.computeRotatedDiagonal(m),
          Vectors.invertElements(computeEigenvalues(parts.eigendecomposition)));
    }
    CovarianceMatrix factor = axis.findFactorIn(m);
    if (factor == null
        || !(acceptsIndefinite
            || (factor instanceof BandedCovariance && axis.factor() instanceof BandedCovariance)
            || factor.isPositiveSemidefinite())) {
      return computeTraceByColumns(m);
    }
    double[] weights = parts.eigendecomposition.computeRotatedDiagonal(axis.replaceWithIdentity(m));
    double sum = 0;
    for (int fiber = 0; fiber < parts.fibers.size(); fiber++) {
      sum +=
          weights[axis.getFibers().getStart(fiber)]
              * trace.applyAsDouble(parts.fibers.get(fiber), factor);
    }
    return sum;
  }

  /** tr(Σ⁻¹ M) from one solve per column of M, which need not have a factor. */
  private double computeTraceByColumns(CovarianceMatrix m) {
    Factorization factorization = getFactorization();
    double[] diagonal =
        PanelLoop.computeDiagonal(
            (x, offset, width) -> {
              m.multiply(x, offset, width);
              factorization.solve(x, offset, width);
            },
            factorization
                .getCost()
                .plusFlops(factorization.getCost().flops() + m.getCost().flops()));
    return Norms.sumElements(diagonal, diagonal.length);
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    int length = getDimension() * width;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] input = workspace.acquire(length);
    System.arraycopy(x, offset, input, 0, length);
    product.multiply(x, offset, width);
    Kernels.getVector().axpy(noiseVariance, input, 0, x, offset, x, offset, length);
    workspace.release();
  }

  @Override
  public boolean isCovarianceDefined() {
    return product.isCovarianceDefined();
  }

  @Override
  double getEntry(int row, int column) {
    return product.getEntry(row, column) + (row == column ? noiseVariance : 0);
  }

  @Override
  public double[] computeVariance() {
    return Vectors.add(
        product.computeVariance(), Vectors.createFilled(getDimension(), noiseVariance));
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return product.toSymmetric().plusDiagonal(Vectors.createFilled(getDimension(), noiseVariance));
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    return StructuredMarginals.selectProductMarginal(this, product, noiseVariance, indices);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return new ShiftedKroneckerCovariance(product.scaleCopy(factor), noiseVariance * factor);
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    return other instanceof DiagonalCovariance diagonal && diagonal.isConstant()
        ? product.plusPreservingStructure(
            DiagonalCovariance.ofIsotropic(1, noiseVariance + diagonal.getVariance(0)))
        : null;
  }

  @Override
  String getKind() {
    return "kroneckerPlusNoise";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(product), new double[] {noiseVariance});
  }
}
