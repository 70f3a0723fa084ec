package io.github.covary.internal.covariance;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.TriangularFactor;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Σ = M Mᵀ for a computed M, stored as blocks of columns and factored only on first use. Either Σ
 * is known to be positive definite, or its rank is decided then. It is never indefinite.
 */
public final class GramCovariance extends CovarianceMatrix {
  private final PackedMatrix[] parts;

  /** The squares of {@link RowErrors#scales}; null if Σ is known to be positive definite. */
  private final double @Nullable [] squaredScales;

  GramCovariance(double @Nullable [] squaredScales, PackedMatrix... parts) {
    super(parts[0].getRowCount());
    this.parts = parts;
    this.squaredScales = squaredScales;
  }

  /** For an M whose only error is the rounding of rows of the given scales. */
  public static CovarianceMatrix ofUndecidedRank(double[] scales, PackedMatrix... parts) {
    return new GramCovariance(Vectors.multiplyElements(scales, scales), parts).compressIfWide();
  }

  /** For an M that has full row rank by algebra, however ill-conditioned it is. */
  public static CovarianceMatrix ofPositiveDefinite(PackedMatrix... parts) {
    return new GramCovariance(null, parts).compressIfWide();
  }

  /** Keeps memory at O(n²) along any chain of operations. */
  private CovarianceMatrix compressIfWide() {
    boolean isWide = PackedMatrix.countColumns(parts) > 3L * getDimension() + TILE;
    return isWide && hasDensity() ? RankDecision.wrapFactorization(getFactorization(), true) : this;
  }

  PackedMatrix[] getParts() {
    return parts;
  }

  RowErrors getRowErrors() {
    return RowErrors.fromScales(
        Vectors.sqrtElements(squaredScales != null ? squaredScales : computeVariance()));
  }

  private int getMinRank() {
    return squaredScales == null ? getDimension() : 0;
  }

  private RankDecision createRankDecision() {
    return new RankDecision(
        squaredScales == null ? RowErrors.fromScales(new double[getDimension()]) : getRowErrors(),
        parts);
  }

  @Override
  public OperatorCost getCost() {
    return new OperatorCost(
        getDimension(), 4.0 * getDimension() * PackedMatrix.countColumns(parts), false);
  }

  /** For dimension ≤ 8 with no cached factor, skips the cache: a Kalman update overwrites it. */
  @Override
  public @Nullable TriangularMatrix copyLowerFactor() {
    boolean skipsCache = getDimension() <= Kernels.HALF_TILE && !isFactorized() && !isLowerFactor();
    TriangularMatrix fromGram =
        skipsCache ? createRankDecision().factorizeGram(getMinRank()) : null;
    return fromGram != null ? fromGram : super.copyLowerFactor();
  }

  private boolean isLowerFactor() {
    return squaredScales == null
        && parts.length == 1
        && parts[0].getColumnCount() == getDimension()
        && parts[0].isLowerTriangular();
  }

  @Override
  FactorizationResult computeFactorization() {
    if (isLowerFactor() && Vectors.findFirstNonFinite(computeVariance()) < 0) {
      TriangularMatrix lower = TriangularMatrix.of(parts[0]);
      if (lower.isInvertible()) {
        return TriangularFactor.of(lower);
      }
    }
    return createRankDecision().factorize(getMinRank());
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    return getFactorizationResult();
  }

  @Override
  public boolean allowsSingular() {
    return squaredScales != null;
  }

  @Override
  boolean isDefinedByFactor() {
    return true;
  }

  @Override
  public boolean isRankDefined() {
    return true;
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] product = PanelOperations.acquireZeros(workspace, getDimension() * width);
    for (PackedMatrix part : parts) {
      part.addGramProduct(1, x, offset, product, width);
    }
    System.arraycopy(product, 0, x, offset, getDimension() * width);
    workspace.release();
  }

  @Override
  double getEntry(int row, int column) {
    double sum = 0;
    for (PackedMatrix part : parts) {
      sum += part.computeRowDotProduct(row, column);
    }
    return sum;
  }

  @Override
  public double[] computeVariance() {
    return PackedMatrix.computeSquaredRowNorms(parts);
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return Gram.computeProduct(parts);
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    return new GramCovariance(
            squaredScales == null ? null : Vectors.gatherAtIndices(squaredScales, indices),
            mapParts(part -> part.selectRows(indices)))
        .compressIfWide();
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    if (!(factor >= 0 && factor < Double.POSITIVE_INFINITY)) {
      return DenseCovariance.of(toSymmetric().scaleCopy(factor));
    }
    PackedMatrix[] scaled = mapParts(part -> part.scaleCopy(Math.sqrt(factor)));
    if (factor == 0) {
      return new GramCovariance(new double[getDimension()], scaled);
    }
    return new GramCovariance(
        squaredScales == null ? null : Vectors.scale(factor, squaredScales), scaled);
  }

  private PackedMatrix[] mapParts(Function<PackedMatrix, PackedMatrix> mapper) {
    return Arrays.stream(parts).map(mapper).toArray(PackedMatrix[]::new);
  }

  @Override
  String getKind() {
    return squaredScales == null ? "positiveDefiniteRoot" : "squareRoot";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    // The second array holds the squared errors of the mean in version 1 of the serialized form.
    Stream<double[]> bounds =
        squaredScales == null ? Stream.of() : Stream.of(squaredScales, new double[getDimension()]);
    return createDescriptor(
        List.of(),
        Stream.concat(bounds, Arrays.stream(parts).map(PackedMatrix::toRowMajor))
            .toArray(double[][]::new));
  }
}
