package io.github.covary.internal.covariance;

import io.github.covary.internal.runtime.AllocationLimits;

/**
 * The peak heap use of each operation with a dense result, for a refusal before it allocates.
 * Coefficients are the largest found by bisecting n in a small heap; HeapLimitTest checks them.
 */
public enum DenseOperation {
  TO_MATRIX("toMatrix", 1.8, 0),
  CHOLESKY("cholesky", 1.6, 0),
  PIVOTED_FACTOR("the pivoted factorization", 4, 0),
  EIGENDECOMPOSITION("computeEigendecomposition", 4.6, 0),
  TO_CORRELATION("toCorrelationMatrix", 2.8, 0),
  PLUS("plus", 2.2, 0),
  PLUS_DIAGONAL("plusDiagonal", 1.6, 0),
  TIMES("times", 1.6, 0),
  PLUS_OUTER("plusOuter", 1.8, 0),
  MINUS_OUTER("minusOuter", 1.6, 0),
  MARGINAL_OF_ENTRIES("marginal", 1.1, 0),
  MARGINAL_OF_FACTORS("marginal", 5.5, 0),
  MARGINAL_OF_ROWS("marginal", 0, 2.2),
  CONDITION("condition", 3.6, 0),
  CONDITION_DENSE("condition", 2.2, 0),
  CONDITION_SINGULAR("condition", 4.3, 0),
  CONDITION_FEW_REMAINING("condition", 0, 3.8),
  OBSERVE("observe", 2.7, 3.2),
  OBSERVE_ROWS("observe", 0, 3.2),
  OBSERVE_SINGULAR_NOISE("observe", 5.8, 8.6),
  TRANSFORM("transform", 0, 3.2),
  SMOOTH_STATE("smoothState", 12, 16),
  PREDICT_JOINT("predictJoint", 4.5, 1.1),
  APPEND_DEPENDENT("appendObservation", 4.5, 0),
  GRADIENT_TERM("the dense gradient", 3, 0),
  GRADIENT_COVARIANCE("Gradient.covariance", 3, 0),
  GRADIENT_CHOLESKY("Gradient.cholesky", 2.7, 0);

  /** Per n², the peak of deriving the Cholesky factor from another factor by reflections. */
  private static final double TRIANGULARIZATION_PEAK = 3.6;

  /** Per n², the peak of a sum whose rank has to be decided. */
  private static final double RANK_DECISION_PEAK = 3.8;

  /** The padding rows of a packed matrix and of one panel. */
  private static final int PADDING_ROWS = 32;

  private final String publicName;
  private final double squareCoefficient;
  private final double rowCoefficient;

  /** The peak is squareCoefficient n² + rowCoefficient m n doubles, for m rows of length n. */
  DenseOperation(String publicName, double squareCoefficient, double rowCoefficient) {
    this.publicName = publicName;
    this.squareCoefficient = squareCoefficient;
    this.rowCoefficient = rowCoefficient;
  }

  public void requireHeap(CovarianceMatrix covariance) {
    requireHeap(covariance, covariance, 0);
  }

  /** For an operation that observes, keeps or returns {@code rowCount} coordinates. */
  public void requireHeap(CovarianceMatrix covariance, int rowCount) {
    requireHeap(covariance, covariance, rowCount);
  }

  public void requireHeap(CovarianceMatrix covariance, CovarianceMatrix other) {
    requireHeap(covariance, other, 0);
  }

  @SuppressWarnings("ReferenceEquality") // One object is stored once.
  private void requireHeap(CovarianceMatrix covariance, CovarianceMatrix other, int rowCount) {
    int n = covariance.getDimension();
    if (AllocationLimits.isNegligible(((double) n + rowCount) * ((double) n + rowCount))) {
      return;
    }
    int length = this == MARGINAL_OF_ENTRIES || this == MARGINAL_OF_FACTORS ? rowCount : n;
    double packed = estimateTemporaries(covariance, length, rowCount);
    if ((this == PLUS || this == PLUS_DIAGONAL || this == PLUS_OUTER)
        && (covariance.allowsSingular() || other.allowsSingular())) {
      packed = Math.max(packed, RANK_DECISION_PEAK * n * n);
    }
    // The rows of a returned double[][] are not packed in row panels.
    double plain = this == TO_MATRIX || this == CHOLESKY ? (double) n * n : 0;
    double operands =
        estimateExtraStorage(covariance) + (other == covariance ? 0 : estimateStorage(other));
    AllocationLimits.requirePeak(
        publicName,
        other == covariance ? covariance : covariance + " and " + other,
        AllocationLimits.addPanelOverhead(packed - plain, length) + plain,
        AllocationLimits.addPanelOverhead(operands, n),
        AllocationLimits.KEEP_STRUCTURE_ADVICE);
  }

  private double estimateTemporaries(CovarianceMatrix covariance, double n, double rowCount) {
    double rows = rowCoefficient == 0 ? 0 : (rowCoefficient * rowCount + PADDING_ROWS) * n;
    // Inference on a factor of few columns never forms a square.
    double factorColumnCount =
        covariance instanceof GramCovariance || covariance instanceof RankDeficientCovariance
            ? Math.min(n, countColumns(covariance))
            : n;
    return switch (this) {
      case CHOLESKY, PLUS_OUTER, MINUS_OUTER, GRADIENT_CHOLESKY ->
          (hasCholeskyFactor(covariance, false) ? squareCoefficient : TRIANGULARIZATION_PEAK)
              * n
              * n;
      case MARGINAL_OF_ROWS -> rows * factorColumnCount / n;
      case OBSERVE, CONDITION_SINGULAR -> squareCoefficient * n * factorColumnCount + rows;
      case OBSERVE_SINGULAR_NOISE ->
          squareCoefficient * (n * factorColumnCount + rowCount * rowCount) + rows;
      default -> squareCoefficient * n * n + rows;
    };
  }

  /** A nested {@link CholeskyCovariance} does not count, since its diagonal may be negative. */
  private static boolean hasCholeskyFactor(CovarianceMatrix covariance, boolean nested) {
    return switch (covariance) {
      case BandedCovariance _,
          DenseCovariance _,
          DiagonalCovariance _,
          RankDeficientCovariance _,
          GramCovariance _,
          ToeplitzCovariance _ ->
          true;
      case SemidefiniteView view -> hasCholeskyFactor(view.getInner(), nested);
      case CholeskyCovariance _ -> !nested;
      case LowRankCovariance _, ShiftedKroneckerCovariance _, InverseCovariance _ -> false;
      case KroneckerCovariance product ->
          hasCholeskyFactor(product.getLeft(), true) && hasCholeskyFactor(product.getRight(), true);
      case BlockDiagonalCovariance blocks ->
          blocks.getBlocks().stream().allMatch(b -> hasCholeskyFactor(b, true));
    };
  }

  /** The coefficients include one triangle, which a dense operand already is. */
  private static double estimateExtraStorage(CovarianceMatrix covariance) {
    double n = covariance.getDimension();
    return Math.max(0, estimateStorage(covariance) - n * n / 2);
  }

  /**
   * Doubles in the dense matrices of a structure and its factor, whether it is factored yet or not.
   */
  static double estimateStorage(CovarianceMatrix covariance) {
    double n = covariance.getDimension();
    return switch (covariance) {
      case BandedCovariance _,
          DiagonalCovariance _,
          LowRankCovariance _,
          BandedPrecisionCovariance _,
          ToeplitzCovariance _ ->
          0;
      case CholeskyCovariance _ -> n * n / 2;
      case DenseCovariance _ -> n * n;
      case PrecisionCovariance _ -> 1.5 * n * n;
      case SemidefiniteView view -> estimateStorage(view.getInner());
      // The factor, its basis and that basis's magnitudes, and an orthogonal basis in two parts.
      case RankDeficientCovariance _ -> 5 * n * countColumns(covariance);
      case GramCovariance _ ->
          n * (2 * countColumns(covariance) + Math.min(n, countColumns(covariance)));
      case KroneckerCovariance product ->
          estimateStorage(product.getLeft()) + estimateStorage(product.getRight());
      case ShiftedKroneckerCovariance sum -> 4 * estimateStorage(sum.getProduct());
      // The largest block alone, since blocks are often one shared object.
      case BlockDiagonalCovariance blocks ->
          blocks.getBlocks().stream().mapToDouble(DenseOperation::estimateStorage).max().orElse(0);
    };
  }

  /** Multiplying by M Mᵀ takes 4 flops per entry of M. */
  private static double countColumns(CovarianceMatrix gram) {
    return gram.getCost().flops() / (4.0 * gram.getDimension());
  }
}
