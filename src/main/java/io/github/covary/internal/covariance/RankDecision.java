package io.github.covary.internal.covariance;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.PivotedLq;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.RankRevealingFactor;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.factor.TriangularFactor;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides the rank of M Mᵀ for a computed square root M. This is the only such decision: every
 * operation that can lose rank passes its factor through here, with that factor's error bounds.
 */
public final class RankDecision {

  private final RowErrors errors;
  private final PackedMatrix[] parts;
  private final int dimension;
  private final int columnCount;
  private final double tolerance;

  /** M is the concatenation of the columns of {@code parts}. */
  public RankDecision(RowErrors errors, PackedMatrix... parts) {
    this.errors = errors;
    this.parts = parts;
    dimension = parts[0].getRowCount();
    columnCount = PackedMatrix.countColumns(parts);
    tolerance = Tolerances.computeRowTolerance(dimension, columnCount);
  }

  /** Returns the rank of A, with its columns in the units given, if that is beyond doubt. */
  public static int computeMinRank(RowMajorView a) {
    PackedMatrix matrix = PackedMatrix.of(a);
    if (a.getRowCount() <= a.getRowLength() && Cholesky.factorizeGram(matrix).isWellConditioned()) {
      return a.getRowCount();
    }
    double[] norms = Norms.computeWeightedNorms(a, Vectors.createFilled(a.getRowLength(), 1));
    return PivotedLq.factorize(matrix, norms, Tolerances.ENTRY_RESOLUTION, 0, a.getRowCount())
        .pivots()
        .length;
  }

  /**
   * Returns M Mᵀ with its rank fixed.
   *
   * @param minRank the rank that algebra guarantees, however ill-conditioned M is; called only if
   *     the error bounds would lower the rank
   */
  public CovarianceMatrix createCovariance(IntSupplier minRank) {
    FactorizationResult result = factorize(0);
    if (result instanceof Factorization first
        && errors.isRankDefined()
        && first.getRank() < Math.min(dimension, columnCount)) {
      int guaranteedRank = minRank.getAsInt();
      result = guaranteedRank > first.getRank() ? factorize(guaranteedRank) : first;
    }
    return result instanceof Factorization factorization
        ? wrapFactorization(factorization, errors.isRankDefined())
        : GramCovariance.ofUndecidedRank(errors.scales(), parts);
  }

  /** Returns the covariance of a successful result of {@link #factorize}. */
  static CovarianceMatrix wrapFactorization(Factorization factorization, boolean isRankDefined) {
    return factorization instanceof RankDeficientFactor deficient
        ? new RankDeficientCovariance(deficient, isRankDefined)
        : CholeskyCovariance.ofPositiveDefinite(factorization.toLowerFactor());
  }

  /** Returns the factor of M Mᵀ, which is a failure only if a variance is not finite. */
  FactorizationResult factorize(int minRank) {
    TriangularMatrix fromGram = factorizeGram(minRank);
    if (fromGram != null) {
      return TriangularFactor.of(fromGram);
    }
    double[] variance = PackedMatrix.computeSquaredRowNorms(parts);
    FactorizationFailure invalid = FactorizationFailure.findNonFinite(variance);
    if (invalid != null) {
      return invalid;
    }
    double[] stddev = Vectors.sqrtElements(variance);
    double[] scales = computeTotalScales(stddev);
    if (columnCount < dimension) {
      return createDeficientFactor(
          pivotRows(PackedMatrix.concatenateColumns(parts), scales, minRank), stddev);
    }
    TriangularMatrix lower = Triangularization.computeLowerFactorByLq(parts);
    if ((minRank == dimension && lower.isInvertible())
        || Triangularization.hasFullNumericalRank(lower, scales, tolerance)) {
      return TriangularFactor.of(lower);
    }
    RankRevealingFactor pivoted =
        pivotRows(
            PackedMatrix.concatenateColumns(lower.getMatrix()),
            scales,
            Math.min(minRank, dimension - 1));
    return pivoted.pivots().length == dimension
        ? TriangularFactor.of(lower)
        : createDeficientFactor(pivoted, stddev);
  }

  /** Returns a singular factor in pivoted form, without deciding its rank again. */
  public static RankDeficientFactor toPivotedForm(Factorization singular, RowErrors errors) {
    if (singular instanceof RankDeficientFactor pivoted) {
      return pivoted;
    }
    PackedMatrix matrix = singular.toMatrix();
    RankDecision decision = new RankDecision(errors, matrix);
    double[] stddev = Vectors.sqrtElements(matrix.computeSquaredRowNorms());
    int rank = singular.getRank();
    return decision.createDeficientFactor(
        PivotedLq.factorize(
            PackedMatrix.concatenateColumns(matrix),
            decision.computeTotalScales(stddev),
            decision.tolerance,
            rank,
            rank),
        stddev);
  }

  private double[] computeTotalScales(double[] stddev) {
    double[] scales = new double[dimension];
    Arrays.setAll(scales, i -> computeTotalScale(i, stddev[i]));
    return scales;
  }

  /**
   * Returns the Cholesky factor of M Mᵀ, or null unless it is accurate and clearly of full rank.
   */
  @Nullable TriangularMatrix factorizeGram(int minRank) {
    if (columnCount < dimension) {
      return null;
    }
    CholeskyResult<TriangularMatrix> cholesky = Cholesky.factorizeGram(parts);
    if (!cholesky.isWellConditioned()) {
      return null;
    }
    for (int i = 0; i < dimension && minRank < dimension; i++) {
      if (!(cholesky.getFactor().getDiagonalEntry(i)
          > Tolerances.GRAM_MARGIN * tolerance * computeTotalScale(i, 0))) {
        return null;
      }
    }
    return cholesky.getFactor();
  }

  /**
   * A row's remainder also holds the errors of the pivot rows, which are up to √n times its own.
   */
  private double computeTotalScale(int row, double stddev) {
    double inherited = errors.inherited()[row];
    double scale = computeRoundingScale(row, stddev);
    return inherited == 0
        ? scale
        : scale + Math.sqrt(Math.min(dimension, columnCount)) * inherited / tolerance;
  }

  private double computeRoundingScale(int row, double stddev) {
    double scale = errors.scales()[row];
    return scale > stddev && scale < Double.POSITIVE_INFINITY ? scale : stddev;
  }

  private RankRevealingFactor pivotRows(PackedMatrix matrix, double[] scales, int minRank) {
    return errors.isRankDefined()
        ? PivotedLq.factorize(matrix, scales, tolerance, minRank, dimension)
        : PivotedLq.factorize(
            matrix, scales, Tolerances.UNDEFINED_RANK_CUTOFF * tolerance, 0, dimension - 1);
  }

  /** Adds the inherited errors of the pivot rows to the rows that depend on them. */
  private RankDeficientFactor createDeficientFactor(RankRevealingFactor pivoted, double[] stddev) {
    double[] inherited = errors.inherited();
    RankDeficientFactor root = new RankDeficientFactor(pivoted);
    if (Vectors.findMax(inherited) > 0) {
      inherited =
          Vectors.add(
              inherited,
              root.getBasisMagnitudes()
                  .multiplyVector(Vectors.gatherAtIndices(inherited, pivoted.pivots())));
    }
    double[] finalVariance = pivoted.columns().computeSquaredRowNorms();
    double[] rowErrors = new double[dimension];
    for (int i : Vectors.computeComplement(pivoted.pivots(), dimension)) {
      rowErrors[i] =
          tolerance * computeRoundingScale(i, stddev[i])
              + (finalVariance[i] == 0
                  ? errors.inherited()[i]
                  : errors.limitInheritedError(inherited[i], stddev[i]));
    }
    return root.withRowErrors(
        rowErrors, errors.isRankDefined() ? RankQuality.EXACT : RankQuality.UNRESOLVED);
  }
}
