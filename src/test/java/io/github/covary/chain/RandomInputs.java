package io.github.covary.chain;

import java.util.Arrays;
import java.util.SplittableRandom;

/** The seeded small integers, rationals, indices and units of one chain. */
final class RandomInputs {
  /** The dimension limit of a chain, which exceeds a 16-row tile. */
  static final int MAX_DIMENSION = 21;

  private final SplittableRandom random;
  private final boolean usesMixedUnits;
  private final boolean isLarge;
  private final double meanMagnitude;

  RandomInputs(long seed) {
    random = new SplittableRandom(seed);
    usesMixedUnits = drawBoolean(0.7);
    isLarge = drawBoolean(0.03);
    meanMagnitude = drawElement(0, 1, 1, 1, 1, 1, 1e3, 1e6);
  }

  boolean drawBoolean(double probability) {
    return random.nextDouble() < probability;
  }

  /** Returns an integer from min to max, both included. */
  int drawInteger(int min, int max) {
    return random.nextInt(min, max + 1);
  }

  double drawElement(double... choices) {
    return choices[random.nextInt(choices.length)];
  }

  int getMaxDimension() {
    return isLarge ? MAX_DIMENSION : 9;
  }

  int drawDimension() {
    return isLarge && drawBoolean(0.8)
        ? drawInteger(14, MAX_DIMENSION)
        : drawInteger(1, drawInteger(3, 8));
  }

  /**
   * Returns {@code count} distinct indices below {@code dimension}, ascending in half the calls.
   */
  int[] drawIndices(int count, int dimension) {
    int[] indices = random.ints(0, dimension).distinct().limit(count).toArray();
    if (drawBoolean(0.5)) {
      Arrays.sort(indices);
    }
    return indices;
  }

  double drawVariance() {
    return drawElement(1, 1, 2, 3, 5, 0.25, 0.0625, 16);
  }

  private double drawUnit(int maxExponent) {
    if (!usesMixedUnits) {
      return 1;
    }
    return drawBoolean(0.7)
        ? StrictMath.pow(10, drawInteger(-maxExponent, maxExponent))
        : Math.scalb(1.0, drawInteger(-maxExponent, maxExponent) * 10 / 3);
  }

  double[] drawUnits(int dimension) {
    return drawUnits(dimension, 6);
  }

  /** Returns units within 10^±maxExponent: uniform, a Kronecker product, or independent. */
  double[] drawUnits(int dimension, int maxExponent) {
    int divisor = drawDivisor(dimension);
    if (divisor > 1 && divisor < dimension && drawBoolean(0.7)) {
      return Units.computeKronecker(
          drawUnits(divisor, maxExponent / 2), drawUnits(dimension / divisor, maxExponent / 2));
    }
    double[] units = new double[dimension];
    boolean isUniform = drawBoolean(0.15);
    Arrays.setAll(units, i -> isUniform && i > 0 ? units[0] : drawUnit(maxExponent));
    return units;
  }

  /** Returns a divisor of {@code dimension}, usually a proper one if there is any. */
  int drawDivisor(int dimension) {
    for (int attempt = 0; dimension > 3 && attempt < 8; attempt++) {
      int candidate = drawInteger(2, dimension / 2);
      if (dimension % candidate == 0) {
        return candidate;
      }
    }
    return drawBoolean(0.5) ? 1 : dimension;
  }

  /** Returns integers within ±3, sparse in some calls. */
  PreciseMatrix drawIntegers(int rowCount, int columnCount) {
    double density = drawElement(1, 1, 0.5);
    return PreciseMatrix.fromDoubles(
        rowCount, columnCount, (_, _) -> drawBoolean(density) ? drawInteger(-3, 3) : 0);
  }

  /** Returns small rationals, often with duplicated, dependent or zero rows. */
  PreciseMatrix drawMatrix(int rowCount, int columnCount) {
    PreciseMatrix integers = drawIntegers(rowCount, columnCount);
    double[][] mixing = new double[rowCount][rowCount];
    double dependentFraction = drawElement(0, 0, 0.3, 0.7);
    for (int i = 0; i < rowCount; i++) {
      if (i == 0 || !drawBoolean(dependentFraction)) {
        mixing[i][i] = 1;
      } else {
        double[] first = mixing[random.nextInt(i)];
        double[] second = mixing[random.nextInt(i)];
        double firstWeight = drawElement(1, 1, 1, -1, 2, 0);
        double secondWeight = drawElement(0, 0, 1, -1);
        Arrays.setAll(mixing[i], j -> firstWeight * first[j] + secondWeight * second[j]);
      }
    }
    var denominator = DoubleDouble.of(drawElement(1, 1, 2, 3, 10));
    PreciseMatrix product =
        PreciseMatrix.fromDoubles(rowCount, rowCount, (i, j) -> mixing[i][j]).times(integers);
    return PreciseMatrix.build(
        rowCount, columnCount, (i, j) -> product.getEntry(i, j).dividedBy(denominator));
  }

  /** Returns a matrix of which some rows, or all, annihilate the support of {@code oracle}. */
  PreciseMatrix drawAnnihilatingMatrix(int rowCount, OracleGaussian oracle) {
    int n = oracle.getDimension();
    var combinations =
        PreciseMatrix.fromDoubles(rowCount, n, (_, _) -> drawElement(0, 1, 1, -1, 2));
    PreciseMatrix constraints = combinations.times(oracle.factor.computeConstraints());
    PreciseMatrix others = drawMatrix(rowCount, n);
    boolean[] isConstraint = new boolean[rowCount];
    for (int index : drawIndices(drawInteger(1, rowCount), rowCount)) {
      isConstraint[index] = true;
    }
    return PreciseMatrix.build(
        rowCount, n, (i, j) -> (isConstraint[i] ? constraints : others).getEntry(i, j));
  }

  PreciseMatrix drawMean(int dimension) {
    return drawIntegers(dimension, 1).times(meanMagnitude);
  }

  /** Returns a vector in the column space of the covariance, within 1.5 per whitened coordinate. */
  PreciseMatrix drawDeviation(OracleGaussian oracle) {
    return oracle.factor.root().times(drawIntegers(oracle.getRank(), 1).times(0.5));
  }

  PreciseMatrix drawSupportPoint(OracleGaussian oracle) {
    return oracle.mean.plus(drawDeviation(oracle));
  }

  /** Moves one dependent coordinate of a point on a singular support by its scale or more. */
  PreciseMatrix moveOffSupport(PreciseMatrix point, OracleGaussian oracle) {
    int index =
        random
            .ints(0, point.rowCount)
            .filter(i -> !oracle.factor.pivots().contains(i))
            .findFirst()
            .orElseThrow();
    double offset = Math.max(Math.max(1, oracle.scales[index]), 1e6 * oracle.bound.meanError());
    return point.plus(
        PreciseMatrix.fromDoubles(point.rowCount, 1, (i, _) -> i == index ? offset : 0));
  }
}
