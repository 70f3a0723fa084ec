package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.runtime.AllocationLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fits a mixture by EM, with one {@link ExpectationPass} per iteration. */
public final class ExpectationMaximization {
  /** The values of {@code MixtureOptions}. */
  public record Settings(
      int maxIterations, double tolerance, double regularization, boolean isDiagonal) {}

  /** The values of {@code MixtureFit}. */
  public record Result(
      Mixture mixture, double logLikelihood, int iterationCount, boolean isConverged) {}

  /** Each repeated pass gains over twelve digits, so this covers the range of doubles. */
  private static final int MAX_RECENTERING_COUNT = 32;

  /** ε² times a smaller variance, the least that a component can have, would underflow. */
  private static final double MIN_COLUMN_VARIANCE =
      Double.MIN_NORMAL / (Tolerances.EPSILON * Tolerances.EPSILON);

  /**
   * Per component, the triangles beside the partial sums: the starting, previous and new factors.
   */
  private static final int FACTORS_PER_COMPONENT = 3;

  private final WeightedRows rows;
  private final int componentCount;
  private final Settings settings;
  private final double[] columnVariance;
  private final MaximizationStep maximization;

  /** Checks the data. */
  public ExpectationMaximization(
      PointStorage data, double @Nullable [] weights, int componentCount, Settings settings) {
    rows = new WeightedRows(data, weights);
    this.componentCount = componentCount;
    this.settings = settings;
    MaximumLikelihood overall = new MaximumLikelihood(rows, "data");
    requireDistinctRows();
    requireHeap();
    columnVariance = computeColumnVariance(overall);
    maximization =
        new MaximizationStep(columnVariance, settings.regularization, settings.isDiagonal);
  }

  private void requireDistinctRows() {
    boolean hasEnoughRows = rows.includedRowCount >= componentCount;
    int count = hasEnoughRows ? rows.countDistinctRows(componentCount) : rows.includedRowCount;
    if (count < componentCount) {
      throw new IllegalArgumentException(
          "%s components need at least %s distinct rows of positive weight, but data has %s%s among its %s rows"
              .formatted(
                  componentCount,
                  componentCount,
                  hasEnoughRows ? "" : "at most ",
                  count,
                  rows.getRowCount()));
    }
  }

  private void requireHeap() {
    double n = rows.getDimension();
    int copyCount =
        FACTORS_PER_COMPONENT
            + ExpectationPass.countGroups(rows, componentCount, settings.isDiagonal);
    AllocationLimits.requirePeak(
        "a mixture fit",
        componentCount + " components of dimension " + rows.getDimension(),
        (double) copyCount * componentCount * n * (settings.isDiagonal ? 3 : n / 2 + TILE),
        rows.points.getHeapLength(),
        "use fewer components or withDiagonalCovariance(true), or raise -Xmx");
  }

  /**
   * Returns the variances that define each column's unit. A column that is constant up to rounding
   * takes the square of its value, or 1 if that is 0.
   */
  private static double[] computeColumnVariance(MaximumLikelihood overall) {
    double[] mean = overall.computeMean();
    double[] variance = overall.computeVariance();
    for (int j = 0; j < variance.length; j++) {
      if (Math.sqrt(variance[j]) <= Tolerances.EPSILON * Math.abs(mean[j])) {
        variance[j] = mean[j] == 0 ? 1 : mean[j] * mean[j];
      }
      if (!(variance[j] >= MIN_COLUMN_VARIANCE && variance[j] <= 1 / MIN_COLUMN_VARIANCE)) {
        throw new IllegalArgumentException(
            "column %s of data must have a variance from %s to %s, but has %s; change its unit"
                .formatted(j, MIN_COLUMN_VARIANCE, 1 / MIN_COLUMN_VARIANCE, variance[j]));
      }
    }
    return variance;
  }

  /** Starts from the moments of the k-means clusters. */
  public Result fitMixture(Bits128 key) {
    Mixture clusters = new KMeans(rows, columnVariance).findClusters(componentCount, key);
    // A collapsed or empty cluster falls back on these covariances, not on the narrow ones.
    CovarianceMatrix wide = DiagonalCovariance.of(columnVariance);
    List<Moments> fallbacks =
        clusters.components().stream().map(cluster -> new Moments(cluster.mean(), wide)).toList();
    return iterate(
        maximization.updateMixture(fallbacks, recenterSums(clusters, runPass(clusters))));
  }

  public Result refineMixture(Mixture start) {
    start.requireFiniteMeans();
    for (int k = 0; k < componentCount; k++) {
      if (start.weights()[k] > 0) {
        start
            .components()
            .get(k)
            .covariance()
            .requirePositiveDefinite("the covariance of components[" + k + "]");
      }
    }
    return iterate(start);
  }

  /** The pass that scores an iteration's result also yields the sums for the next. */
  private Result iterate(Mixture start) {
    Mixture mixture = start;
    ExpectationPass pass = runPass(mixture);
    for (int iteration = 1; ; iteration++) {
      double previousMeanLogProb = pass.meanLogProb;
      mixture = maximization.updateMixture(mixture.components(), recenterSums(mixture, pass));
      boolean isLast = iteration == settings.maxIterations;
      pass =
          isLast
              ? ExpectationPass.run(rows, mixture, List.of(), settings.isDiagonal)
              : runPass(mixture);
      boolean isConverged = Math.abs(pass.meanLogProb - previousMeanLogProb) < settings.tolerance;
      if (isConverged || isLast) {
        return new Result(mixture, rows.totalWeight * pass.meanLogProb, iteration, isConverged);
      }
    }
  }

  private ExpectationPass runPass(Mixture mixture) {
    List<double[]> means = mixture.components().stream().map(Moments::mean).toList();
    return ExpectationPass.run(rows, mixture, means, settings.isDiagonal);
  }

  /**
   * Sums are about the previous means. If a mean has moved too far, the pass is repeated about it.
   */
  private List<ComponentSums> recenterSums(Mixture mixture, ExpectationPass pass) {
    List<ComponentSums> sums = pass.sums;
    for (int i = 0;
        i < MAX_RECENTERING_COUNT && !sums.stream().allMatch(maximization::isCentered);
        i++) {
      List<double[]> means = sums.stream().map(ComponentSums::computeMean).toList();
      sums = ExpectationPass.run(rows, mixture, means, settings.isDiagonal).sums;
    }
    return sums;
  }
}
