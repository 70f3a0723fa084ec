package io.github.covary.chain;

import static io.github.covary.chain.DensityRule.DEFINED;
import static io.github.covary.chain.DensityRule.UNDEFINED;
import static io.github.covary.chain.DensityRule.UNSPECIFIED;

import io.github.covary.Covariance;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Random nestings of every covariance factory, in given units. */
final class CovarianceGenerator {
  static final List<String> NAMES =
      List.of(
          "dense",
          "diagonal",
          "isotropic",
          "fromCholesky",
          "fromPrecision",
          "semidefinite",
          "banded",
          "fromBandedPrecision",
          "fromAutocovariance",
          "lowRankPlusDiagonal",
          "kronecker",
          "kroneckerPlusNoise",
          "blockDiagonal");

  /** Keeps every nonzero residual well above the 1e-6 that {@code semidefinite} treats as zero. */
  private static final double MAX_CONDITION = 1e5;

  private static final int MAX_DEPTH = 3;

  private final RandomInputs inputs;

  CovarianceGenerator(RandomInputs inputs) {
    this.inputs = inputs;
  }

  /** Returns a covariance of which each part aims to be singular with the given probability. */
  CovarianceCase drawCovariance(double[] units, double singularProbability) {
    return drawNested(units, singularProbability, 0);
  }

  private CovarianceCase drawNested(double[] units, double singularProbability, int depth) {
    while (true) {
      try {
        Optional<CovarianceCase> candidate =
            drawCandidate(units, singularProbability, depth)
                .filter(c -> c.oracle().bound.conditionSum() < MAX_CONDITION);
        if (candidate.isPresent()) {
          return candidate.get();
        }
      } catch (IllConditionedException _) {
        // Rejection sampling: the next iteration draws another candidate.
      }
    }
  }

  private Optional<CovarianceCase> drawCandidate(
      double[] units, double singularProbability, int depth) {
    boolean isSingular = inputs.drawBoolean(singularProbability);
    boolean canNest = depth < MAX_DEPTH && units.length > 1;
    return switch (inputs.drawInteger(0, 17)) {
      case 0 -> Optional.of(drawDense(units, isSingular));
      case 1 -> Optional.of(drawDiagonal(units, isSingular));
      case 2 ->
          Units.isUniform(units)
              ? Optional.of(createIsotropic(units, isSingular ? 0 : inputs.drawVariance()))
              : Optional.empty();
      case 3 -> Optional.of(drawCholesky(units, isSingular));
      case 4 -> Optional.of(drawPrecision(units));
      case 5 -> Optional.of(drawBanded(units, isSingular));
      case 6 -> Optional.of(drawLowRank(units, isSingular));
      case 7, 8 ->
          canNest ? Optional.of(drawBlocks(units, singularProbability, depth)) : Optional.empty();
      case 9, 10 -> canNest ? drawKronecker(units, singularProbability, depth) : Optional.empty();
      case 11 ->
          canNest
              ? drawKronecker(units, singularProbability, depth)
                  .filter(c -> c.acceptsIsotropicNoise(units))
                  .map(c -> c.addIsotropicNoise("kroneckerPlusNoise", inputs.drawVariance(), units))
              : Optional.empty();
      case 12 -> Optional.of(drawBandedPrecision(units));
      case 13, 14 ->
          Units.isUniform(units) ? Optional.of(drawToeplitz(units, isSingular)) : Optional.empty();
      default -> Optional.of(drawSemidefinite(units, singularProbability > 0));
    };
  }

  private static CovarianceCase createLeaf(
      String name, Covariance actual, PreciseMatrix matrix, DensityRule rule, Object argument) {
    return new CovarianceCase(
        name,
        actual,
        OracleGaussian.createCentered(matrix),
        rule,
        JavaSource.of("Covariance.%s(%s)", name, argument));
  }

  private PreciseMatrix drawDiagonalMatrix(int n, boolean isSingular) {
    return PreciseMatrix.fromDoubles(
        n,
        n,
        (i, j) -> i != j || (isSingular && inputs.drawBoolean(0.4)) ? 0 : inputs.drawVariance());
  }

  private PreciseMatrix drawGram(int n, boolean isSingular) {
    PreciseMatrix gram = inputs.drawMatrix(n, inputs.drawInteger(1, n)).computeGram();
    return isSingular ? gram : gram.plus(drawDiagonalMatrix(n, false));
  }

  private PreciseMatrix drawLower(int n, int bandwidth, boolean isSingular) {
    return PreciseMatrix.fromDoubles(
        n,
        n,
        (i, j) -> {
          if (i == j) {
            return isSingular && inputs.drawBoolean(0.4) ? 0 : inputs.drawElement(1, 2, 3, 4, -3);
          }
          return j < i && i - j <= bandwidth ? inputs.drawInteger(-2, 2) : 0;
        });
  }

  private CovarianceCase drawDense(double[] units, boolean isSingular) {
    PreciseMatrix matrix = drawGram(units.length, isSingular);
    double[][] rounded = matrix.roundCovariance(units);
    return createLeaf("dense", Covariance.dense(rounded), matrix, UNDEFINED, rounded);
  }

  private CovarianceCase drawSemidefinite(double[] units, boolean isSingular) {
    PreciseMatrix matrix = drawGram(units.length, isSingular);
    double[][] rounded = matrix.roundCovariance(units);
    return createLeaf("semidefinite", Covariance.semidefinite(rounded), matrix, DEFINED, rounded);
  }

  CovarianceCase drawDiagonal(double[] units, boolean isSingular) {
    return createDiagonal(drawDiagonalMatrix(units.length, isSingular), units);
  }

  private static CovarianceCase createDiagonal(PreciseMatrix matrix, double[] units) {
    double[] variances = matrix.roundBand(0, units);
    return createLeaf("diagonal", Covariance.diagonal(variances), matrix, UNDEFINED, variances);
  }

  /** Requires uniform units unless {@code variance} is 0. */
  static CovarianceCase createIsotropic(double[] units, double variance) {
    int n = units.length;
    var matrix = PreciseMatrix.fromDoubles(n, n, (i, j) -> i == j ? variance : 0);
    double scaled = matrix.roundBand(0, units)[0];
    return createLeaf(
        "isotropic",
        Covariance.isotropic(n, scaled),
        matrix,
        UNDEFINED,
        JavaSource.of("%s, %s", n, scaled));
  }

  private CovarianceCase drawCholesky(double[] units, boolean isSingular) {
    PreciseMatrix lower = drawLower(units.length, units.length, isSingular);
    double[][] rounded = lower.roundFactor(units);
    return createLeaf(
        "fromCholesky", Covariance.fromCholesky(rounded), lower.computeGram(), UNDEFINED, rounded);
  }

  private CovarianceCase drawPrecision(double[] units) {
    PreciseMatrix precision = drawGram(units.length, false);

    double[][] rounded = precision.roundPrecision(units);
    return createLeaf(
        "fromPrecision", Covariance.fromPrecision(rounded), invert(precision), DEFINED, rounded);
  }

  private static PreciseMatrix invert(PreciseMatrix precision) {
    return OracleGaussian.createCentered(precision).factor.whitening().transpose().computeGram();
  }

  private int drawBandwidth(int n) {
    return inputs.drawInteger(0, inputs.drawBoolean(0.7) ? Math.min(3, n - 1) : n - 1);
  }

  private CovarianceCase drawBandedPrecision(double[] units) {
    int n = units.length;
    int bandwidth = drawBandwidth(n);
    PreciseMatrix precision =
        drawLower(n, bandwidth, true).computeGram().plus(drawDiagonalMatrix(n, false));
    double[][] rounded = precision.roundPrecision(units);
    double[][] bands = new double[bandwidth + 1][];
    Arrays.setAll(bands, k -> IntStream.range(k, n).mapToDouble(i -> rounded[i][i - k]).toArray());
    return createLeaf(
        "fromBandedPrecision",
        Covariance.fromBandedPrecision(bands),
        invert(precision),
        DEFINED,
        bands);
  }

  /**
   * Returns a circular moving average in uniform units. Its rank is at most its period, and a
   * period of 2 n makes it an ordinary moving average.
   */
  private CovarianceCase drawToeplitz(double[] units, boolean isSingular) {
    int n = units.length;
    int period = isSingular ? inputs.drawInteger(1, n) : 2 * n;
    PreciseMatrix weights = inputs.drawIntegers(inputs.drawInteger(1, Math.min(n, period)), 1);
    PreciseMatrix matrix =
        PreciseMatrix.fromDoubles(
                n,
                period,
                (i, j) -> {
                  int lag = Math.floorMod(i - j, period);
                  return lag < weights.rowCount ? weights.getEntry(lag, 0).high() : 0;
                })
            .computeGram();
    double[] autocovariance = matrix.roundCovariance(units)[0];
    return createLeaf(
        "fromAutocovariance",
        Covariance.fromAutocovariance(autocovariance),
        matrix,
        UNDEFINED,
        autocovariance);
  }

  private CovarianceCase drawBanded(double[] units, boolean isSingular) {
    int bandwidth = drawBandwidth(units.length);
    PreciseMatrix matrix = drawLower(units.length, bandwidth, isSingular).computeGram();
    double[][] bands = new double[bandwidth + 1][];
    Arrays.setAll(bands, k -> matrix.roundBand(k, units));
    return createLeaf("banded", Covariance.banded(bands), matrix, UNDEFINED, bands);
  }

  private CovarianceCase drawLowRank(double[] units, boolean isSingular) {
    PreciseMatrix loadings = inputs.drawMatrix(units.length, inputs.drawInteger(1, 3));
    PreciseMatrix diagonal = drawDiagonalMatrix(units.length, isSingular);
    double[][] w = loadings.roundFactor(units);
    double[] d = diagonal.roundBand(0, units);
    return createLeaf(
        "lowRankPlusDiagonal",
        Covariance.lowRankPlusDiagonal(w, d),
        loadings.computeGram().plus(diagonal),
        UNSPECIFIED,
        JavaSource.of("%s, %s", w, d));
  }

  private CovarianceCase drawBlocks(double[] units, double singularProbability, int depth) {
    int split = inputs.drawInteger(1, units.length - 1);
    return drawNested(Arrays.copyOf(units, split), singularProbability, depth + 1)
        .appendBlock(
            drawNested(
                Arrays.copyOfRange(units, split, units.length), singularProbability, depth + 1));
  }

  /** Returns a Kronecker product, unless the units do not factor at the drawn split. */
  private Optional<CovarianceCase> drawKronecker(
      double[] units, double singularProbability, int depth) {
    double[] right = Arrays.copyOf(units, inputs.drawDivisor(units.length));
    double[] left = new double[units.length / right.length];
    Arrays.setAll(left, i -> units[i * right.length] / units[0]);
    double[] product = Units.computeKronecker(left, right);
    for (int i = 0; i < units.length; i++) {
      if (Math.abs(product[i] - units[i]) > Math.ulp(units[i])) {
        return Optional.empty();
      }
    }
    return Optional.of(
        drawNested(left, singularProbability, depth + 1)
            .computeKronecker(drawNested(right, singularProbability, depth + 1)));
  }
}
