package io.github.covary.internal.covariance;

import io.github.covary.internal.factor.InterleavedFactor;
import org.jspecify.annotations.Nullable;

/**
 * One factor of a possibly nested Kronecker product.
 *
 * @param stride the product of the dimensions of the factors to its right
 */
record KroneckerAxis(CovarianceMatrix factor, int stride) {
  // The next two constants select the factor, so changing either changes the draws behind a key.

  /** Up to this dimension, a factor's eigendecomposition is cheap whatever its structure. */
  private static final int MAX_DENSE_FACTOR_DIMENSION = 512;

  /**
   * The shifted copies of a p × p factor may hold this many times p² numbers, as eigenvectors do.
   */
  private static final double MAX_STORAGE_RATIO = 4;

  /** The largest factor that keeps its structure in product + noise I, the leftmost of equals. */
  static @Nullable KroneckerAxis findStructured(KroneckerCovariance product) {
    return findStructured(product, 1, product.getDimension());
  }

  private static @Nullable KroneckerAxis findStructured(
      CovarianceMatrix factor, int stride, int productDimension) {
    int size = factor.getDimension();
    if (size <= MAX_DENSE_FACTOR_DIMENSION) {
      return null;
    }
    if (factor instanceof KroneckerCovariance product) {
      int leftStride = stride * product.getRight().getDimension();
      KroneckerAxis left = findStructured(product.getLeft(), leftStride, productDimension);
      KroneckerAxis right = findStructured(product.getRight(), stride, productDimension);
      return left == null
              || (right != null && right.factor.getDimension() > left.factor.getDimension())
          ? right
          : left;
    }
    boolean preservesStructure =
        staysStructuredUnderNoise(factor)
            && countEntries(factor) * ((double) productDimension / size)
                <= MAX_STORAGE_RATIO * size * size;
    return preservesStructure ? new KroneckerAxis(factor, stride) : null;
  }

  /** A diagonal factor is left out, because it is its own eigendecomposition. */
  private static boolean staysStructuredUnderNoise(CovarianceMatrix factor) {
    return switch (factor) {
      case BandedCovariance _,
          BlockDiagonalCovariance _,
          LowRankCovariance _,
          ToeplitzCovariance _ ->
          true;
      case CholeskyCovariance _,
          DenseCovariance _,
          DiagonalCovariance _,
          GramCovariance _,
          KroneckerCovariance _,
          InverseCovariance _,
          RankDeficientCovariance _,
          SemidefiniteView _,
          ShiftedKroneckerCovariance _ ->
          false;
    };
  }

  /** The count of numbers that define a structure. */
  static double countEntries(CovarianceMatrix covariance) {
    CovarianceDescriptor descriptor = covariance.toDescriptor();
    double count = 0;
    for (double[] numbers : descriptor.numbers()) {
      count += numbers.length;
    }
    for (CovarianceMatrix part : descriptor.parts()) {
      count += countEntries(part);
    }
    return count;
  }

  /** The factor of another product that has this one's stride and dimension, if there is one. */
  @Nullable CovarianceMatrix findFactorIn(CovarianceMatrix product) {
    if (stride == 1 && product.getDimension() == factor.getDimension()) {
      return product;
    }
    if (!(product instanceof KroneckerCovariance pair)) {
      return null;
    }
    int rightSize = pair.getRight().getDimension();
    return stride % rightSize == 0
        ? new KroneckerAxis(factor, stride / rightSize).findFactorIn(pair.getLeft())
        : findFactorIn(pair.getRight());
  }

  /** Replaces the factor that {@link #findFactorIn} finds by the identity. */
  CovarianceMatrix replaceWithIdentity(CovarianceMatrix product) {
    if (stride == 1 && product.getDimension() == factor.getDimension()) {
      return DiagonalCovariance.ofIsotropic(factor.getDimension(), 1);
    }
    KroneckerCovariance pair = (KroneckerCovariance) product;
    int rightSize = pair.getRight().getDimension();
    return stride % rightSize == 0
        ? KroneckerCovariance.of(
            new KroneckerAxis(factor, stride / rightSize).replaceWithIdentity(pair.getLeft()),
            pair.getRight())
        : KroneckerCovariance.of(pair.getLeft(), replaceWithIdentity(pair.getRight()));
  }

  InterleavedFactor.Fibers getFibers() {
    return new InterleavedFactor.Fibers(factor.getDimension(), stride);
  }
}
