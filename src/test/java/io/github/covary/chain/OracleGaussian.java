package io.github.covary.chain;

import java.util.Arrays;

/**
 * A Gaussian in plain units, with a dense double-double mean and covariance and textbook formulas.
 *
 * <p>It also estimates the error of a stable algorithm in doubles. A step's condition number is κ =
 * Σᵢ sᵢ² (Σ⁻¹)ᵢᵢ over the pivots, where sᵢ is the standard deviation that coordinate i would have
 * without cancellation. Rounding then changes Σ by the fraction ε κ in every direction of the
 * support. Linear maps, sums and conditioning do not amplify such an error, so the κ of a chain
 * add. The mean's absolute error is multiplied by the row norm of each map applied to it.
 */
final class OracleGaussian {
  static final double EPSILON = 0x1p-52;

  /** The limit of the covariance's relative error: κ is then about 5e8. */
  private static final double MAX_RELATIVE_ERROR = 1e-7;

  /** The limit of the mean's error, in standard deviations. */
  private static final double MAX_WHITENED_MEAN_ERROR = 1e-4;

  /**
   * What a chain has accumulated.
   *
   * @param conditionSum the sum of κ over its steps
   * @param dataMagnitude |mean| / stddev of fitted data, whose rounding is that many times ε
   * @param meanError the absolute error of each entry of the mean
   */
  record ErrorBound(double conditionSum, double dataMagnitude, double meanError) {
    static final ErrorBound NONE = new ErrorBound(0, 0, 0);

    ErrorBound plus(ErrorBound other) {
      return new ErrorBound(
          conditionSum + other.conditionSum,
          dataMagnitude + other.dataMagnitude,
          meanError + other.meanError);
    }

    ErrorBound withMeanError(double error) {
      return new ErrorBound(conditionSum, dataMagnitude, error);
    }
  }

  final PreciseMatrix mean;
  final PreciseMatrix covariance;
  final PivotedFactor factor;
  final double[] stddevs;
  final double[] scales;
  final ErrorBound bound;

  private OracleGaussian(
      PreciseMatrix mean, PreciseMatrix matrix, double[] scales, ErrorBound inherited) {
    this.mean = mean;
    this.scales = scales;
    factor = PivotedFactor.compute(matrix, scales);
    covariance = isSingular() ? factor.root().computeGram() : matrix;
    stddevs = covariance.computeDiagonalRoots();
    double condition = 1;
    for (int i = 0; i < scales.length; i++) {
      if (stddevs[i] > 0) {
        double ratio = scales[i] * Math.max(factor.computeWhiteningNorm(i), 1 / stddevs[i]);
        condition += ratio * ratio;
      }
    }
    bound = inherited.plus(new ErrorBound(condition, 0, EPSILON * mean.computeMaxAbs()));
    if (getRelativeError() > MAX_RELATIVE_ERROR
        || computeWhitenedMeanError() > MAX_WHITENED_MEAN_ERROR) {
      throw new IllConditionedException();
    }
  }

  static OracleGaussian createCentered(PreciseMatrix covariance) {
    return createCentered(covariance, ErrorBound.NONE);
  }

  private static OracleGaussian createCentered(PreciseMatrix covariance, ErrorBound bound) {
    return fromMoments(
        PreciseMatrix.createZeros(covariance.rowCount, 1), covariance, bound.withMeanError(0));
  }

  static OracleGaussian fromMoments(
      PreciseMatrix mean, PreciseMatrix covariance, ErrorBound bound) {
    return new OracleGaussian(mean, covariance, covariance.computeDiagonalRoots(), bound);
  }

  /** Returns the maximum-likelihood fit to the columns of {@code data}, with integer weights. */
  static OracleGaussian fitColumns(PreciseMatrix data, double[] weights, boolean isDiagonal) {
    var total = DoubleDouble.of(Arrays.stream(weights).sum());
    var fractions =
        PreciseMatrix.build(
            weights.length, 1, (k, _) -> DoubleDouble.of(weights[k]).dividedBy(total));
    PreciseMatrix mean = data.times(fractions);
    var centered =
        PreciseMatrix.build(
            data.rowCount,
            weights.length,
            (i, k) -> data.getEntry(i, k).minus(mean.getEntry(i, 0)));
    var weighted =
        PreciseMatrix.build(
            weights.length,
            data.rowCount,
            (k, i) -> centered.getEntry(i, k).times(fractions.getEntry(k, 0)));
    PreciseMatrix scatter = centered.times(weighted);
    double[] stddevs = scatter.computeDiagonalRoots();
    double magnitude = data.computeMaxAbs();
    double minStddev = Arrays.stream(stddevs).filter(s -> s > 0).min().orElse(Double.MAX_VALUE);
    return new OracleGaussian(
        mean,
        isDiagonal ? scatter.extractDiagonal() : scatter,
        stddevs,
        new ErrorBound(0, magnitude / minStddev, EPSILON * magnitude));
  }

  int getDimension() {
    return mean.rowCount;
  }

  int getRank() {
    return factor.getRank();
  }

  boolean isSingular() {
    return getRank() < getDimension();
  }

  double getRelativeError() {
    return EPSILON * (bound.conditionSum + bound.dataMagnitude * Math.sqrt(bound.conditionSum));
  }

  private double computeWhitenedMeanError() {
    return bound.meanError * Math.sqrt(factor.whitening().computeSquaredNorm());
  }

  OracleGaussian withMean(PreciseMatrix newMean) {
    return new OracleGaussian(newMean, covariance, stddevs, bound.withMeanError(0));
  }

  OracleGaussian times(double multiplier) {
    return fromMoments(mean, covariance.times(multiplier), bound);
  }

  OracleGaussian plus(OracleGaussian other) {
    return fromMoments(
        mean.plus(other.mean), covariance.plus(other.covariance), bound.plus(other.bound));
  }

  /** Returns N(μ, Σ − v vᵀ), which amplifies the relative error by 1 / (1 − vᵀ Σ⁻¹ v). */
  OracleGaussian minusOuter(PreciseMatrix v) {
    double gain = 1 / (1 - factor.whitening().times(v).computeSquaredNorm());
    return new OracleGaussian(
        mean,
        covariance.minus(v.computeGram()),
        stddevs,
        new ErrorBound(gain * bound.conditionSum, gain * bound.dataMagnitude, bound.meanError));
  }

  OracleGaussian appendBlock(OracleGaussian other) {
    return createCentered(
        covariance.appendDiagonalBlock(other.covariance), bound.plus(other.bound));
  }

  OracleGaussian computeKronecker(OracleGaussian other) {
    return createCentered(covariance.computeKronecker(other.covariance), bound.plus(other.bound));
  }

  OracleGaussian transform(PreciseMatrix a) {
    return transform(a, PreciseMatrix.createZeros(a.rowCount, 1));
  }

  /** Returns N(A μ + b, A Σ Aᵀ). */
  OracleGaussian transform(PreciseMatrix a, PreciseMatrix b) {
    double[] imageScales = new double[a.rowCount];
    for (int i = 0; i < a.rowCount; i++) {
      double variance = 0;
      for (int j = 0; j < a.columnCount; j++) {
        double term = a.getDouble(i, j) * stddevs[j];
        variance += term * term;
      }
      imageScales[i] = Math.sqrt(variance);
    }
    return new OracleGaussian(
        a.times(mean).plus(b),
        a.times(factor.root()).computeGram(),
        imageScales,
        bound.withMeanError(a.computeMaxRowNorm() * bound.meanError + EPSILON * b.computeMaxAbs()));
  }

  OracleGaussian selectMarginal(int[] indices) {
    return transform(PreciseMatrix.createSelection(indices, getDimension()));
  }

  /**
   * Returns N(μ + K (y − H μ), Σ − K H Σ) with K = Σ Hᵀ S⁻, where {@code predicted} is N(H μ, S).
   */
  OracleGaussian observe(PreciseMatrix h, OracleGaussian predicted, PreciseMatrix y) {
    PreciseMatrix whitening = predicted.factor.whitening();
    PreciseMatrix cross = whitening.times(h).times(covariance).transpose();
    PreciseMatrix innovation = whitening.times(y.minus(predicted.mean));
    double gainNorm = cross.times(whitening).computeMaxRowNorm();
    var posterior =
        new OracleGaussian(
            mean.plus(cross.times(innovation)),
            covariance.minus(cross.computeGram()),
            stddevs,
            predicted.bound.withMeanError(0));
    double maxShift = Math.sqrt(covariance.computeMaxAbs() * innovation.computeSquaredNorm());
    double meanError =
        bound.meanError
            + gainNorm * (predicted.bound.meanError + EPSILON * y.computeMaxAbs())
            + posterior.getRelativeError() * maxShift;
    return new OracleGaussian(
        posterior.mean, posterior.covariance, stddevs, predicted.bound.withMeanError(meanError));
  }

  /** Returns the squared Mahalanobis distance of a point on the support. */
  Estimate computeSquaredDistance(PreciseMatrix x) {
    double value = factor.whitening().times(x.minus(mean)).computeSquaredNorm();
    double shift = computeWhitenedMeanError();
    return new Estimate(
        value, getRelativeError() * (1 + value) + shift * (2 * Math.sqrt(value) + shift));
  }

  /** Returns the log-density of a point on the support. */
  Estimate computeLogProb(PreciseMatrix x, Estimate logDeterminant) {
    Estimate distance = computeSquaredDistance(x);
    return new Estimate(
        -0.5 * (getRank() * Math.log(2 * Math.PI) + logDeterminant.value() + distance.value()),
        0.5 * (logDeterminant.error() + distance.error()));
  }
}
