package io.github.covary.internal.covariance;

import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.KroneckerFactor;
import io.github.covary.internal.factor.KroneckerOperator;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Σ = A ⊗ B. R is the Kronecker product of the factors of A and B. */
public final class KroneckerCovariance extends CovarianceMatrix {
  private final CovarianceMatrix left;
  private final CovarianceMatrix right;
  private final KroneckerOperator<CovarianceMatrix> operator;
  private final ExponentRange exponentRange;
  private final int depth;

  private KroneckerCovariance(
      CovarianceMatrix left,
      CovarianceMatrix right,
      KroneckerOperator<CovarianceMatrix> operator,
      ExponentRange exponentRange) {
    super(operator.getCost().length());
    this.left = left;
    this.right = right;
    this.operator = operator;
    this.exponentRange = exponentRange;
    this.depth = Nesting.getProductDepth(left, right);
  }

  /**
   * Factors on extreme scales exchange a power of four, which changes neither Σ nor R, so that no
   * intermediate result overflows or underflows.
   */
  public static KroneckerCovariance of(CovarianceMatrix left, CovarianceMatrix right) {
    if (Nesting.getProductDepth(left, right) > Nesting.MAX_UNSIMPLIFIED_DEPTH) {
      KroneckerCovariance merged = Nesting.mergeScalarFactors(left, right);
      if (merged != null) {
        return merged;
      }
    }
    ExponentRange leftRange = ExponentRange.of(left);
    ExponentRange rightRange = ExponentRange.of(right);
    long exponent =
        ExponentRange.needsBalancing(leftRange, rightRange)
            ? ExponentRange.splitExponent(leftRange, rightRange, 0)
            : 0;
    CovarianceMatrix a = ExponentRange.scaleByPowerOfTwo(left, exponent);
    CovarianceMatrix b = ExponentRange.scaleByPowerOfTwo(right, -exponent);
    return new KroneckerCovariance(
        a, b, new KroneckerOperator<>(a, b), leftRange.multiply(rightRange));
  }

  ExponentRange getExponentRange() {
    return exponentRange;
  }

  int getDepth() {
    return depth;
  }

  public CovarianceMatrix getLeft() {
    return left;
  }

  public CovarianceMatrix getRight() {
    return right;
  }

  /** Requires equal dimensions. */
  public boolean hasSameFactorSizes(KroneckerCovariance other) {
    return left.getDimension() == other.left.getDimension();
  }

  @Override
  public OperatorCost getCost() {
    return operator.getCost();
  }

  @Override
  FactorizationResult computeFactorization() {
    FactorizationResult direct = combineFactorizations(CovarianceMatrix::getFactorizationResult);
    if (direct instanceof Factorization || left.hasDensity() || right.hasDensity()) {
      return direct;
    }
    // The product of two negative definite factors is positive definite.
    FactorizationResult negated =
        of(left.scaleCopy(-1), right.scaleCopy(-1))
            .combineFactorizations(CovarianceMatrix::getFactorizationResult);
    return negated instanceof Factorization ? negated : direct;
  }

  @Override
  FactorizationResult factorizeSemidefinite() {
    return combineFactorizations(CovarianceMatrix::getSemidefiniteResult);
  }

  private FactorizationResult combineFactorizations(
      Function<CovarianceMatrix, FactorizationResult> factorize) {
    FactorizationResult a = factorize.apply(left);
    FactorizationResult b = factorize.apply(right);
    if (a instanceof Factorization leftFactor && b instanceof Factorization rightFactor) {
      return new KroneckerFactor(
          leftFactor, rightFactor, left::computeVariance, right::computeVariance);
    }
    return a instanceof FactorizationFailure failure
        ? failure.withIndex(failure.index() * right.getDimension())
        : b;
  }

  @Override
  FactorizationResult factorizeUntruncated() {
    return combineFactorizations(CovarianceMatrix::getUntruncatedResult);
  }

  @Override
  CovarianceMatrix createSemidefinite() {
    return of(left.toSemidefinite(), right.toSemidefinite());
  }

  @Override
  public boolean allowsSingular() {
    return left.allowsSingular() || right.allowsSingular();
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    operator.apply(CovarianceMatrix::multiply, x, offset, width);
  }

  @Override
  public boolean isCovarianceDefined() {
    return left.isCovarianceDefined() && right.isCovarianceDefined();
  }

  @Override
  double getEntry(int row, int column) {
    int n = right.getDimension();
    return left.getEntry(row / n, column / n) * right.getEntry(row % n, column % n);
  }

  @Override
  public double[] computeVariance() {
    return Vectors.computeKroneckerProduct(left.computeVariance(), right.computeVariance());
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return SymmetricMatrix.of(
        getDimension(),
        of(DenseCovariance.of(left.toSymmetric()), DenseCovariance.of(right.toSymmetric()))
            ::getEntry);
  }

  @Override
  public CovarianceMatrix selectMarginal(int[] indices) {
    return StructuredMarginals.selectProductMarginal(this, indices);
  }

  /** Scales the smaller factor alone where it can, so that the larger one keeps its factor. */
  @Override
  public KroneckerCovariance scaleCopy(double factor) {
    boolean scalesLeft = left.getDimension() <= right.getDimension();
    ExponentRange scaled =
        ExponentRange.of(scalesLeft ? left : right).multiply(ExponentRange.of(factor));
    if (factor == 0
        || !Double.isFinite(factor)
        || (scaled.isSafe()
            && !ExponentRange.needsBalancing(
                scaled, ExponentRange.of(scalesLeft ? right : left)))) {
      return scalesLeft ? of(left.scaleCopy(factor), right) : of(left, right.scaleCopy(factor));
    }
    int exponent = Math.getExponent(factor) & ~1;
    long leftExponent =
        ExponentRange.splitExponent(ExponentRange.of(left), ExponentRange.of(right), exponent);
    CovarianceMatrix a = ExponentRange.scaleByPowerOfTwo(left, leftExponent);
    CovarianceMatrix b = ExponentRange.scaleByPowerOfTwo(right, exponent - leftExponent);
    double significand = Math.scalb(factor, -exponent);
    if (significand == 1) {
      return of(a, b);
    }
    return scalesLeft ? of(a.scaleCopy(significand), b) : of(a, b.scaleCopy(significand));
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    if (other instanceof DiagonalCovariance noise && noise.isConstant()) {
      return noise.getVariance(0) == 0
          ? this
          : new ShiftedKroneckerCovariance(this, noise.getVariance(0));
    }
    return null;
  }

  @Override
  String getKind() {
    return "kronecker";
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(left, right));
  }
}
