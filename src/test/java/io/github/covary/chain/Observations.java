package io.github.covary.chain;

import io.github.covary.Update;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Random calls of {@code condition} and {@code observe}, with values on the oracle's support. */
final class Observations {
  static final List<String> NAMES =
      List.of(
          "condition",
          "observeIndices/zero",
          "observeIndices/singular",
          "observeIndices/regular",
          "observeMatrix/zero",
          "observeMatrix/singular",
          "observeMatrix/regular",
          "observeImplied/zero",
          "observeImplied/singular",
          "observeImplied/regular");

  private final Chain chain;
  private final RandomInputs inputs;
  private final ChainState state;
  private final OracleGaussian prior;
  private final int dimension;

  Observations(Chain chain, ChainState state) {
    this.chain = chain;
    this.state = state;
    inputs = chain.inputs;
    prior = state.oracle();
    dimension = prior.getDimension();
  }

  private int drawCount(int max) {
    return inputs.drawInteger(1, inputs.drawInteger(1, max));
  }

  ChainState applyCondition() {
    int[] indices = inputs.drawIndices(drawCount(dimension - 1), dimension);
    int[] others =
        IntStream.range(0, dimension)
            .filter(i -> Arrays.stream(indices).noneMatch(index -> index == i))
            .toArray();
    double[] units = Units.selectEntries(state.units(), indices);
    OracleGaussian predicted = prior.selectMarginal(indices);
    PreciseMatrix y = inputs.drawSupportPoint(predicted);
    OracleGaussian posterior =
        prior
            .observe(PreciseMatrix.createSelection(indices, dimension), predicted, y)
            .selectMarginal(others);
    double[] values = y.roundVector(units);
    chain.recordStep(
        "condition",
        "Gaussian prior%1$s = g; g = g.condition(%2$s, %3$s)",
        chain.getStepCount(),
        indices,
        values);
    if (predicted.isSingular()) {
      double[] impossible = inputs.moveOffSupport(y, predicted).roundVector(units);
      Comparison.checkRefusal(
          JavaSource.of("prior%s.condition(%s, %s)", chain.getStepCount() - 1, indices, impossible),
          () -> state.actual().condition(indices, impossible));
    }
    return new ChainState(
        state.actual().condition(indices, values),
        posterior,
        Units.selectEntries(state.units(), others),
        state.rule().deriveRule());
  }

  ChainState observeIndices() {
    int[] indices = inputs.drawIndices(drawCount(dimension), dimension);
    double[] units = Units.selectEntries(state.units(), indices);
    CovarianceCase noise = drawNoise(units);
    return applyObservation(
        "observeIndices",
        PreciseMatrix.createSelection(indices, dimension),
        indices,
        units,
        noise,
        y -> state.actual().observe(indices, y, noise.actual()));
  }

  /** Observes H x; with {@code isImplied}, rows of H are constraints that already hold. */
  ChainState observeMatrix(boolean isImplied) {
    int count = drawCount(dimension + 2);
    PreciseMatrix h =
        isImplied
            ? inputs.drawAnnihilatingMatrix(count, prior)
            : inputs.drawMatrix(count, dimension);
    double[] units = inputs.drawUnits(count);
    double[][] rounded = h.roundMap(units, state.units());
    CovarianceCase noise = drawNoise(units);
    return applyObservation(
        isImplied ? "observeImplied" : "observeMatrix",
        h,
        rounded,
        units,
        noise,
        y -> state.actual().observe(rounded, y, noise.actual()));
  }

  private CovarianceCase drawNoise(double[] units) {
    return switch (inputs.drawInteger(0, 5)) {
      case 0, 1 -> CovarianceGenerator.createIsotropic(units, 0);
      case 2 -> chain.generator.drawDiagonal(units, inputs.drawBoolean(0.5));
      case 3 -> chain.generator.drawCovariance(units, 0);
      default -> chain.generator.drawCovariance(units, 0.6);
    };
  }

  private ChainState applyObservation(
      String name,
      PreciseMatrix h,
      Object selector,
      double[] units,
      CovarianceCase noise,
      Function<double[], Update> call) {
    OracleGaussian predicted = prior.transform(h).plus(noise.oracle());
    PreciseMatrix y = inputs.drawSupportPoint(predicted);
    OracleGaussian posterior = prior.observe(h, predicted, y);
    Estimate logEvidence =
        predicted.computeLogProb(y, PseudoDeterminant.computeLog(predicted, units));
    double[] values = y.roundVector(units);
    String noiseKind =
        noise.oracle().getRank() == 0
            ? "/zero"
            : noise.oracle().isSingular() ? "/singular" : "/regular";
    int step = chain.getStepCount();
    chain.recordStep(
        name + noiseKind,
        "Gaussian prior%1$s = g; Update update%1$s = g.observe(%2$s, %3$s, %4$s); g = update%1$s.posterior()",
        step,
        selector,
        values,
        noise.source());
    Update update = call.apply(values);
    // A zero on the diagonal of diagonal noise is the documented way to request an exact
    // observation.
    boolean isDiagonal = noise.name().equals("diagonal") || noise.name().equals("isotropic");
    DensityRule rule = state.rule().combineWith(isDiagonal ? DensityRule.DEFINED : noise.rule());
    if (rule == DensityRule.DEFINED
        || !predicted.isSingular()
        || !Double.isNaN(update.logEvidence())) {
      Comparison.checkValue(
          "logEvidence",
          JavaSource.of("update%s.logEvidence()", step),
          logEvidence,
          update.logEvidence());
    }
    if (predicted.isSingular()) {
      double[] impossible = inputs.moveOffSupport(y, predicted).roundVector(units);
      Comparison.checkRefusal(
          JavaSource.of("prior%s.observe(%s, %s, %s)", step, selector, impossible, noise.source()),
          () -> call.apply(impossible));
    }
    return new ChainState(update.posterior(), posterior, state.units(), rule);
  }
}
