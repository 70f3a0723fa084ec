package io.github.covary.chain;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import java.util.function.Supplier;

/**
 * Compares the library with the oracle. Every tolerance is {@link #SAFETY_FACTOR} times the
 * oracle's error estimate, so it depends neither on the library's results nor, except for the
 * pseudo-determinant, on the units.
 */
final class Comparison {
  /** Covers the constants and the dimension factors that a first-order estimate omits. */
  private static final double SAFETY_FACTOR = 64;

  /** A log-density with a larger tolerance is counted as imprecise. */
  private static final double MAX_PRECISE_TOLERANCE = 1e-6;

  private final RandomInputs inputs;
  private final ChainReport report;

  Comparison(RandomInputs inputs, ChainReport report) {
    this.inputs = inputs;
    this.report = report;
  }

  void checkState(ChainState state) {
    int rank = state.actual().covariance().rank();
    if (rank != state.oracle().getRank()) {
      throw new CheckFailure(
          rank > state.oracle().getRank() ? "rank too high" : "rank too low",
          "g.covariance().rank()",
          state.oracle().getRank(),
          rank);
    }
    checkMoments(state);
    double logDeterminant = state.actual().covariance().logDeterminant();
    double[] draw = state.actual().sample(RandomKey.of(1));
    double drawLogProb = state.actual().logProb(draw);
    if (state.rule() == DensityRule.UNDEFINED
        || (state.rule() == DensityRule.UNSPECIFIED && Double.isNaN(logDeterminant))) {
      if (!Double.isNaN(logDeterminant) || !Double.isNaN(drawLogProb)) {
        throw new CheckFailure(
            "undefined density",
            "logDeterminant and logProb",
            "NaN",
            logDeterminant + " and " + drawLogProb);
      }
      return;
    }
    checkDensities(state);
    if (!Double.isFinite(drawLogProb)) {
      throw new CheckFailure(
          "logProb of own draw", "g.logProb(g.sample(RandomKey.of(1)))", "finite", drawLogProb);
    }
  }

  private static void checkMoments(ChainState state) {
    OracleGaussian oracle = state.oracle();
    double[] units = state.units();
    double[] mean = state.actual().mean();
    double[] variance = state.actual().variance();
    double[][] matrix = state.actual().covarianceMatrix();
    double[] expectedMean = oracle.mean.roundVector(units);
    double[][] expectedMatrix = oracle.covariance.roundCovariance(units);
    for (int i = 0; i < units.length; i++) {
      if (oracle.stddevs[i] == 0 && variance[i] != 0) {
        throw new CheckFailure(
            "zero variance", JavaSource.of("g.variance()[%s]", i), 0, variance[i]);
      }
    }
    for (int i = 0; i < units.length; i++) {
      checkValue(
          "mean",
          JavaSource.of("g.mean()[%s]", i),
          new Estimate(expectedMean[i], oracle.bound.meanError() * units[i]),
          mean[i]);
      double rowError = oracle.getRelativeError() * oracle.scales[i] * units[i];
      for (int j = 0; j < units.length; j++) {
        checkValue(
            "covariance",
            JavaSource.of("g.covarianceMatrix()[%s][%s]", i, j),
            new Estimate(expectedMatrix[i][j], rowError * oracle.scales[j] * units[j]),
            matrix[i][j]);
      }
      checkValue(
          "variance",
          JavaSource.of("g.variance()[%s]", i),
          new Estimate(expectedMatrix[i][i], rowError * oracle.scales[i] * units[i]),
          variance[i]);
    }
  }

  private void checkDensities(ChainState state) {
    Gaussian actual = state.actual();
    OracleGaussian oracle = state.oracle();
    Estimate logDeterminant = PseudoDeterminant.computeLog(oracle, state.units());
    checkValue(
        "logDeterminant",
        "g.covariance().logDeterminant()",
        logDeterminant,
        actual.covariance().logDeterminant());
    double entropy =
        0.5 * (oracle.getRank() * (1 + Math.log(2 * Math.PI)) + logDeterminant.value());
    checkValue(
        "entropy", "g.entropy()", new Estimate(entropy, logDeterminant.error()), actual.entropy());

    PreciseMatrix point = inputs.drawSupportPoint(oracle);
    double[] x = point.roundVector(state.units());
    Estimate logProb = oracle.computeLogProb(point, logDeterminant);
    report.incrementCount(ChainReport.DENSITIES);
    if (SAFETY_FACTOR * logProb.error() > MAX_PRECISE_TOLERANCE) {
      report.incrementCount(ChainReport.IMPRECISE_DENSITIES);
    }
    checkValue("logProb", JavaSource.of("g.logProb(%s)", x), logProb, actual.logProb(x));
    checkValue(
        "mahalanobisSquared",
        JavaSource.of("g.mahalanobisSquared(%s)", x),
        oracle.computeSquaredDistance(point),
        actual.mahalanobisSquared(x));
    if (oracle.isSingular()) {
      double[] outside = inputs.moveOffSupport(point, oracle).roundVector(state.units());
      double outsideLogProb = actual.logProb(outside);
      if (outsideLogProb != Double.NEGATIVE_INFINITY) {
        throw new CheckFailure(
            "logProb off support",
            JavaSource.of("g.logProb(%s)", outside),
            Double.NEGATIVE_INFINITY,
            outsideLogProb);
      }
    }
    checkDivergence(state, point, logDeterminant);
  }

  /**
   * Checks KL(g ‖ N(point, 4 Σ)), with 4 Σ derived from g or constructed from the oracle's root.
   */
  private void checkDivergence(ChainState state, PreciseMatrix point, Estimate logDeterminant) {
    int rank = state.oracle().getRank();
    Estimate distance = state.oracle().computeSquaredDistance(point);
    var expected =
        new Estimate(
            0.5 * (rank * (Math.log(4) - 0.75) + distance.value() / 4),
            distance.error() + logDeterminant.error());
    double[] x = point.roundVector(state.units());
    Gaussian actual = state.actual();
    if (rank == 0 || inputs.drawBoolean(0.5)) {
      Covariance scaled = actual.covariance().times(4);
      checkValue(
          "KL to scaled",
          JavaSource.of("g.klDivergence(new Gaussian(%s, g.covariance().times(4)))", x),
          expected,
          actual.klDivergence(new Gaussian(x, scaled)));
    } else {
      double[][] root = state.oracle().factor.root().times(2).roundFactor(state.units());
      checkValue(
          "KL to rebuilt",
          JavaSource.of("g.klDivergence(Gaussian.standard(%s).transform(%s, %s))", rank, root, x),
          expected,
          actual.klDivergence(Gaussian.standard(rank).transform(root, x)));
    }
  }

  static void checkValue(String checkName, Object expression, Estimate expected, double actual) {
    double tolerance = SAFETY_FACTOR * expected.error();
    if (!Double.isFinite(actual) || !(Math.abs(actual - expected.value()) <= tolerance)) {
      throw new CheckFailure(
          Double.isFinite(actual) ? checkName : checkName + " is " + actual,
          expression,
          "%s ± %.1e".formatted(expected.value(), tolerance),
          actual);
    }
  }

  /** Checks that {@code call}, whose observed values are off the support, is refused. */
  static void checkRefusal(JavaSource expression, Supplier<?> call) {
    Object result;
    try {
      result = call.get();
    } catch (IllegalArgumentException _) {
      return;
    }
    throw new CheckFailure(
        "impossible values accepted", expression, "IllegalArgumentException", result);
  }
}
