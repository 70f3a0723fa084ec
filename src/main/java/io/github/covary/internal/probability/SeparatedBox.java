package io.github.covary.internal.probability;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.SemidefiniteView;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.Support;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A box after Genz's separation of variables. With standard normal vectors z and e, x = μ + R z + D
 * e, where the diagonal D is zero except in a factor model.
 *
 * @param root R, in the order of the coordinates. Columns past the variables are unconstrained
 * @param exact the bounds of the coordinates without noise, in echelon form: rows rowStarts[j] up
 *     to rowStarts[j + 1] have the coefficient 1 for variable j, and 0 for later ones. The first of
 *     them is the variable's pivot row, and only a singular covariance has others
 * @param noisy the other bounds, which apply to A z + e
 * @param noisyCoordinates the coordinate of each noisy row
 * @param noiseScales D's entry for each noisy row, which may be negative
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SeparatedBox(
    PackedMatrix root,
    Constraints exact,
    int[] rowStarts,
    Constraints noisy,
    int[] noisyCoordinates,
    double[] noiseScales) {

  /** The setup is cubic in the number of variables, and each point is quadratic. */
  private static final int MAX_VARIABLE_COUNT = 4096;

  /** With fewer coordinates per factor, a dense matrix is as cheap and has smoother weights. */
  private static final int MIN_COORDINATES_PER_FACTOR = 4;

  /** Per entry of R: R, the constraints, and the copies and factor in a Newton step. */
  private static final double PEAK_COPY_COUNT = 7;

  private static final String ADVICE =
      "bound fewer coordinates, or use a diagonal, block or low-rank covariance";

  int getVariableCount() {
    return rowStarts.length - 1;
  }

  /** Returns whether every bounded coordinate has noise. */
  boolean isFactorModel() {
    return exact.getRowCount() == 0;
  }

  /** Separates a box with only bounded coordinates, over as few variables as Σ's form allows. */
  static SeparatedBox fromStructure(GaussianBox box) {
    int n = box.getDimension();
    CovarianceMatrix covariance =
        box.getCovariance() instanceof SemidefiniteView view
            ? view.getInner()
            : box.getCovariance();
    if (box.isDiagonal()) {
      return fromFactorModel(box, PackedMatrix.createZeros(n, 0), covariance.computeVariance());
    }
    if (covariance instanceof LowRankCovariance lowRank
        && lowRank.hasSemidefiniteForm()
        && lowRank.getLoadings().getColumnCount() <= n / MIN_COORDINATES_PER_FACTOR) {
      requireSize(box, lowRank.getLoadings().getColumnCount(), ADVICE);
      return fromFactorModel(box, lowRank.getLoadings(), lowRank.getDiagonal().computeVariance());
    }
    return fromDenseForm(box);
  }

  /** Separates a box with only bounded coordinates, over one variable per unit of Σ's rank. */
  static SeparatedBox fromDenseForm(GaussianBox box) {
    return fromFactorization(box, Vectors.createRange(0, box.getDimension()), ADVICE);
  }

  /** Separates any box without noisy rows, or refuses a large one with {@code advice}. */
  static SeparatedBox fromFactorization(GaussianBox box, int[] boundedCoordinates, String advice) {
    Factorization factorization = box.getCovariance().getSemidefiniteFactorization();
    requireSize(box, factorization.getRank(), advice);
    PackedMatrix root = factorization.toMatrix();
    return separateVariables(
        box,
        root.copyColumnRange(0, root.getColumnCount()),
        boundedCoordinates,
        Support.getRowErrors(factorization),
        new double[box.getDimension()]);
  }

  private static SeparatedBox fromFactorModel(
      GaussianBox box, PackedMatrix loadings, double[] noiseVariances) {
    double[] stddev = box.computeStddev();
    double[] noiseStddev = Vectors.sqrtElements(noiseVariances);
    // Noise that Σ's entries cannot represent is dropped, so that dividing by it cannot overflow.
    Arrays.setAll(
        noiseStddev,
        i -> noiseStddev[i] > Tolerances.ENTRY_RESOLUTION * stddev[i] ? noiseStddev[i] : 0);
    return separateVariables(
        box,
        loadings.copyColumnRange(0, loadings.getColumnCount()),
        IntStream.range(0, stddev.length).filter(i -> noiseStddev[i] == 0).toArray(),
        new double[stddev.length],
        noiseStddev);
  }

  /** Overwrites {@code root}. */
  private static SeparatedBox separateVariables(
      GaussianBox box,
      PackedMatrix root,
      int[] exactCoordinates,
      double[] rowErrors,
      double[] noiseStddev) {
    Constraints all =
        new Constraints(root, box.centerLower(), box.centerUpper(), box.computeWidths());
    VariableOrdering ordering = new VariableOrdering(all, exactCoordinates, rowErrors);
    int[] noisyCoordinates =
        IntStream.range(0, noiseStddev.length).filter(i -> noiseStddev[i] > 0).toArray();
    int variableCount =
        noisyCoordinates.length > 0 ? root.getColumnCount() : ordering.getPivotCount();
    // The sign moves each interval mostly below zero, so a one-sided one has no lower bound.
    double[] noiseScales =
        Arrays.stream(noisyCoordinates)
            .mapToDouble(i -> all.upper()[i] > -all.lower()[i] ? -noiseStddev[i] : noiseStddev[i])
            .toArray();
    return new SeparatedBox(
        root,
        ordering.createConstraints(variableCount),
        ordering.createRowStarts(variableCount),
        all.selectScaledRows(noisyCoordinates, variableCount, Vectors.invertElements(noiseScales)),
        noisyCoordinates,
        noiseScales);
  }

  private static void requireSize(GaussianBox box, int variableCount, String advice) {
    if (variableCount > MAX_VARIABLE_COUNT) {
      throw new IllegalArgumentException(
          "a box can couple at most %s variables, but %s has %s; %s"
              .formatted(MAX_VARIABLE_COUNT, box.getCovariance(), variableCount, advice));
    }
    AllocationLimits.requirePeak(
        "integration over a box",
        box.getCovariance(),
        PEAK_COPY_COUNT * box.getDimension() * variableCount,
        0,
        advice + ", or raise -Xmx");
  }
}
