package io.github.covary.chain;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.testkit.JavaSerialization;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Applies one random operation to both the oracle and the library. */
final class Operations {
  static final List<String> NAMES =
      List.of(
          "transform",
          "transformAnnihilating",
          "marginal",
          "plusCovariance",
          "plusGaussian",
          "plusDiagonal",
          "plusIsotropic",
          "plusOuter",
          "plusOuterInSupport",
          "minusOuter",
          "times",
          "withMean",
          "wrapBlockDiagonal",
          "wrapKronecker",
          "serialize");

  private final Chain chain;
  private final RandomInputs inputs;
  private final ChainState state;
  private final Gaussian actual;
  private final OracleGaussian oracle;
  private final double[] units;
  private final int dimension;

  Operations(Chain chain, ChainState state) {
    this.chain = chain;
    this.state = state;
    inputs = chain.inputs;
    actual = state.actual();
    oracle = state.oracle();
    units = state.units();
    dimension = units.length;
  }

  ChainState applyRandomOperation() {
    var observations = new Observations(chain, state);
    boolean isSingular = oracle.isSingular();
    Optional<ChainState> result =
        switch (inputs.drawInteger(0, 23)) {
          case 0, 1, 2 -> Optional.of(applyTransform(false));
          case 3 -> applyIf(isSingular, () -> applyTransform(true));
          case 4 -> Optional.of(selectMarginal());
          case 5, 6 -> applyIf(dimension > 1, observations::applyCondition);
          case 7, 8, 9 -> Optional.of(observations.observeIndices());
          case 10, 11 -> Optional.of(observations.observeMatrix(false));
          case 12, 13 -> applyIf(isSingular, () -> observations.observeMatrix(true));
          case 14 -> Optional.of(addCovariance());
          case 15 -> Optional.of(addGaussian());
          case 16 -> Optional.of(addDiagonal());
          case 17 -> Optional.of(addOuter(false));
          case 18 -> Optional.of(isSingular ? addOuter(true) : subtractOuter());
          case 19 -> Optional.of(scaleCovariance());
          case 20 -> Optional.of(moveMean());
          case 21 -> applyIf(dimension < inputs.getMaxDimension(), this::wrapInBlocks);
          case 22 -> applyIf(2 * dimension <= inputs.getMaxDimension() + 3, this::wrapInKronecker);
          default -> Optional.of(copyBySerialization());
        };
    return result.orElseGet(this::applyRandomOperation);
  }

  private static Optional<ChainState> applyIf(
      boolean isApplicable, Supplier<ChainState> operation) {
    return isApplicable ? Optional.of(operation.get()) : Optional.empty();
  }

  private ChainState applyTransform(boolean isAnnihilating) {
    int count = inputs.drawBoolean(0.25) ? dimension : inputs.drawDimension();
    PreciseMatrix a =
        isAnnihilating
            ? inputs.drawAnnihilatingMatrix(count, oracle)
            : inputs.drawMatrix(count, dimension);
    double[] imageUnits = inputs.drawUnits(count);
    double[][] rounded = a.roundMap(imageUnits, units);
    String name = isAnnihilating ? "transformAnnihilating" : "transform";
    if (inputs.drawBoolean(0.5)) {
      OracleGaussian image = oracle.transform(a);
      chain.recordStep(name, "g = g.transform(%s)", (Object) rounded);
      return new ChainState(
          actual.transform(rounded), image, imageUnits, state.rule().deriveRule());
    }
    // An offset of −A μ leaves only the rounding error of the mean.
    PreciseMatrix b =
        inputs.drawBoolean(0.2) ? a.times(oracle.mean).times(-1) : inputs.drawMean(count);
    OracleGaussian image = oracle.transform(a, b);
    double[] offset = b.roundVector(imageUnits);
    chain.recordStep(name, "g = g.transform(%s, %s)", rounded, offset);
    return new ChainState(
        actual.transform(rounded, offset), image, imageUnits, state.rule().deriveRule());
  }

  private ChainState selectMarginal() {
    int[] indices = inputs.drawIndices(inputs.drawInteger(1, dimension), dimension);
    chain.recordStep("marginal", "g = g.marginal(%s)", indices);
    return new ChainState(
        actual.marginal(indices),
        oracle.selectMarginal(indices),
        Units.selectEntries(units, indices),
        state.rule().deriveRule());
  }

  private ChainState addCovariance() {
    CovarianceCase noise = chain.generator.drawCovariance(units, 0.7);
    chain.recordStep("plusCovariance", "g = g.plus(%s)", noise.source());
    return new ChainState(
        actual.plus(noise.actual()),
        oracle.plus(noise.oracle()),
        units,
        state.rule().combineWith(noise.rule()));
  }

  private ChainState addGaussian() {
    if (inputs.drawBoolean(0.25)) {
      chain.recordStep("plusGaussian", "g = g.plus(g)");
      return new ChainState(
          actual.plus(actual), oracle.plus(oracle), units, state.rule().deriveRule());
    }
    CovarianceCase noise = chain.generator.drawCovariance(units, 0.7);
    PreciseMatrix mean = inputs.drawMean(dimension);
    double[] rounded = mean.roundVector(units);
    chain.recordStep("plusGaussian", "g = g.plus(new Gaussian(%s, %s))", rounded, noise.source());
    return new ChainState(
        actual.plus(new Gaussian(rounded, noise.actual())),
        oracle.plus(noise.oracle().withMean(mean)),
        units,
        state.rule().combineWith(noise.rule()));
  }

  private ChainState replaceCovariance(
      String name,
      JavaSource source,
      Supplier<Covariance> covariance,
      OracleGaussian expected,
      DensityRule rule) {
    chain.recordStep(name, "g = g.withCovariance(%s)", source);
    return new ChainState(actual.withCovariance(covariance.get()), expected, units, rule);
  }

  private ChainState addDiagonal() {
    CovarianceCase current = state.toCovarianceCase();
    if (inputs.drawBoolean(0.5) && current.acceptsIsotropicNoise(units)) {
      CovarianceCase sum = current.addIsotropicNoise("plusIsotropic", inputs.drawVariance(), units);
      return replaceCovariance(sum.name(), sum.source(), sum::actual, sum.oracle(), sum.rule());
    }
    CovarianceCase noise = chain.generator.drawDiagonal(units, inputs.drawBoolean(0.6));
    double[] variances = noise.oracle().covariance.roundBand(0, units);
    return replaceCovariance(
        "plusDiagonal",
        JavaSource.of("g.covariance().plusDiagonal(%s)", variances),
        () -> actual.covariance().plusDiagonal(variances),
        oracle.plus(noise.oracle()),
        state.rule().combineWith(noise.rule()));
  }

  private ChainState addOuter(boolean isInSupport) {
    PreciseMatrix v = isInSupport ? inputs.drawDeviation(oracle) : inputs.drawMatrix(dimension, 1);
    double[] rounded = v.roundVector(units);
    return replaceCovariance(
        isInSupport ? "plusOuterInSupport" : "plusOuter",
        JavaSource.of("g.covariance().plusOuter(%s)", rounded),
        () -> actual.covariance().plusOuter(rounded),
        oracle.plus(OracleGaussian.createCentered(v.computeGram())),
        state.rule().deriveRule());
  }

  private ChainState subtractOuter() {
    PreciseMatrix z = inputs.drawIntegers(dimension, 1);
    double length = inputs.drawElement(0.25, 0.5, 0.9, 0.99);
    PreciseMatrix v =
        oracle
            .factor
            .root()
            .times(z.times(length / Math.sqrt(Math.max(1, z.computeSquaredNorm()))));
    double[] rounded = v.roundVector(units);
    return replaceCovariance(
        "minusOuter",
        JavaSource.of("g.covariance().minusOuter(%s)", rounded),
        () -> actual.covariance().minusOuter(rounded),
        oracle.minusOuter(v),
        DensityRule.DEFINED);
  }

  private ChainState scaleCovariance() {
    double factor = inputs.drawElement(0.1, 0.25, 1, 2, 3, 7, 100, 0);
    if (factor == 0) {
      // Rounding along the old support is not tracked, so a point mass is given its exact mean.
      double[] mean = oracle.mean.roundVector(units);
      chain.recordStep("times", "g = new Gaussian(%s, g.covariance().times(0))", mean);
      return new ChainState(
          new Gaussian(mean, actual.covariance().times(0)),
          oracle.times(0),
          units,
          DensityRule.UNSPECIFIED);
    }
    return replaceCovariance(
        "times",
        JavaSource.of("g.covariance().times(%s)", factor),
        () -> actual.covariance().times(factor),
        oracle.times(factor),
        state.rule().deriveRule());
  }

  private ChainState moveMean() {
    PreciseMatrix mean = inputs.drawSupportPoint(oracle);
    double[] rounded = mean.roundVector(units);
    chain.recordStep("withMean", "g = g.withMean(%s)", rounded);
    return new ChainState(actual.withMean(rounded), oracle.withMean(mean), units, state.rule());
  }

  private ChainState wrapInBlocks() {
    double[] otherUnits = inputs.drawUnits(inputs.drawInteger(1, 3));
    CovarianceCase other = chain.generator.drawCovariance(otherUnits, 0.3);
    CovarianceCase current = state.toCovarianceCase();
    return inputs.drawBoolean(0.5)
        ? createGaussian(
            "wrapBlockDiagonal",
            current.appendBlock(other),
            Units.concatenateUnits(units, otherUnits))
        : createGaussian(
            "wrapBlockDiagonal",
            other.appendBlock(current),
            Units.concatenateUnits(otherUnits, units));
  }

  private ChainState wrapInKronecker() {
    double[] otherUnits = inputs.drawUnits(inputs.drawInteger(1, dimension <= 3 ? 3 : 2), 1);
    CovarianceCase other = chain.generator.drawCovariance(otherUnits, 0.3);
    CovarianceCase current = state.toCovarianceCase();
    return inputs.drawBoolean(0.5)
        ? createGaussian(
            "wrapKronecker",
            current.computeKronecker(other),
            Units.computeKronecker(units, otherUnits))
        : createGaussian(
            "wrapKronecker",
            other.computeKronecker(current),
            Units.computeKronecker(otherUnits, units));
  }

  private ChainState createGaussian(String name, CovarianceCase covariance, double[] newUnits) {
    PreciseMatrix mean = inputs.drawMean(newUnits.length);
    double[] rounded = mean.roundVector(newUnits);
    chain.recordStep(name, "g = new Gaussian(%s, %s)", rounded, covariance.source());
    return new ChainState(
        new Gaussian(rounded, covariance.actual()),
        covariance.oracle().withMean(mean),
        newUnits,
        covariance.rule());
  }

  private ChainState copyBySerialization() {
    chain.recordStep("serialize", "g = (Gaussian) Streams.read(Streams.write(g))");
    try {
      return new ChainState(
          (Gaussian) JavaSerialization.deserialize(JavaSerialization.serialize(actual)),
          oracle,
          units,
          state.rule());
    } catch (IOException | ClassNotFoundException thrown) {
      throw new CheckFailure("round trip", "Streams.read(Streams.write(g))", "a Gaussian", thrown);
    }
  }
}
