package io.github.covary.chain;

import io.github.covary.Covariance;
import java.util.Arrays;

/** A library covariance, with its oracle in plain units and the source that constructs it. */
record CovarianceCase(
    String name, Covariance actual, OracleGaussian oracle, DensityRule rule, JavaSource source) {
  CovarianceCase {
    rule = oracle.isSingular() ? rule : DensityRule.DEFINED;
  }

  CovarianceCase appendBlock(CovarianceCase other) {
    return new CovarianceCase(
        "blockDiagonal",
        Covariance.blockDiagonal(actual, other.actual),
        oracle.appendBlock(other.oracle),
        rule.combineWith(other.rule),
        JavaSource.of("Covariance.blockDiagonal(%s, %s)", source, other.source));
  }

  CovarianceCase computeKronecker(CovarianceCase other) {
    return new CovarianceCase(
        "kronecker",
        Covariance.kronecker(actual, other.actual),
        oracle.computeKronecker(other.oracle),
        rule.combineWith(other.rule),
        JavaSource.of("Covariance.kronecker(%s, %s)", source, other.source));
  }

  /** In mixed units, isotropic noise on a singular matrix would make the exact rank ambiguous. */
  boolean acceptsIsotropicNoise(double[] units) {
    return !oracle.isSingular() || Units.isUniform(units);
  }

  /** Adds noise of {@code variance} in the smallest of the units. */
  CovarianceCase addIsotropicNoise(String resultName, double variance, double[] units) {
    double minUnit = Arrays.stream(units).min().orElseThrow();
    double scaled = variance * minUnit * minUnit;
    var noise =
        PreciseMatrix.fromDoubles(
            units.length, units.length, (i, j) -> i == j ? scaled / units[i] / units[i] : 0);
    return new CovarianceCase(
        resultName,
        actual.plusDiagonal(scaled),
        oracle.plus(OracleGaussian.createCentered(noise)),
        DensityRule.DEFINED,
        JavaSource.of("%s.plusDiagonal(%s)", source, scaled));
  }
}
