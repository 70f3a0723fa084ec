package io.github.covary.chain;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import java.util.Arrays;
import java.util.List;

/** The first Gaussian of a chain: a nesting of factories, or a fit. */
final class Starts {
  static final List<String> FIT_NAMES = List.of("fit", "fitDiagonal");

  private final Chain chain;
  private final RandomInputs inputs;

  Starts(Chain chain) {
    this.chain = chain;
    inputs = chain.inputs;
  }

  ChainState drawStart() {
    double[] units = inputs.drawUnits(inputs.drawDimension());
    if (inputs.drawBoolean(0.2)) {
      return drawFit(units);
    }
    CovarianceCase covariance =
        chain.generator.drawCovariance(units, inputs.drawElement(0, 0.3, 0.6));
    PreciseMatrix mean = inputs.drawMean(units.length);
    double[] rounded = mean.roundVector(units);
    chain.recordStep(
        covariance.name(), "Gaussian g = new Gaussian(%s, %s)", rounded, covariance.source());
    return new ChainState(
        new Gaussian(rounded, covariance.actual()),
        covariance.oracle().withMean(mean),
        units,
        covariance.rule());
  }

  private ChainState drawFit(double[] units) {
    int n = units.length;
    int rowCount = inputs.drawInteger(1, inputs.drawBoolean(0.8) ? 2 * n + 2 : 40);
    PreciseMatrix center = inputs.drawMean(n);
    PreciseMatrix spread = inputs.drawMatrix(n, rowCount);
    var data =
        PreciseMatrix.build(
            n, rowCount, (i, k) -> center.getEntry(i, 0).plus(spread.getEntry(i, k)));
    double[][] columns = data.roundFactor(units);
    double[][] rows = new double[rowCount][];
    Arrays.setAll(rows, k -> Arrays.stream(columns).mapToDouble(column -> column[k]).toArray());
    boolean isWeighted = inputs.drawBoolean(0.5);
    double[] weights = new double[rowCount];
    Arrays.setAll(weights, k -> isWeighted ? inputs.drawInteger(k == rowCount / 2 ? 1 : 0, 4) : 1);
    boolean isDiagonal = inputs.drawBoolean(0.25);
    OracleGaussian oracle = OracleGaussian.fitColumns(data, weights, isDiagonal);
    String name = isDiagonal ? "fitDiagonal" : "fit";
    Points points = Points.copyOf(rows);
    Gaussian actual;
    if (isWeighted) {
      chain.recordStep(
          name, "Gaussian g = Gaussian.%s(Points.copyOf(%s), %s)", name, rows, weights);
      actual = isDiagonal ? Gaussian.fitDiagonal(points, weights) : Gaussian.fit(points, weights);
    } else {
      chain.recordStep(name, "Gaussian g = Gaussian.%s(Points.copyOf(%s))", name, rows);
      actual = isDiagonal ? Gaussian.fitDiagonal(points) : Gaussian.fit(points);
    }
    return new ChainState(actual, oracle, units, DensityRule.DEFINED);
  }
}
