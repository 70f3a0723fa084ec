package io.github.covary.internal.probability;

import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/**
 * A Gaussian approximation of the variables given the box, by parallel expectation propagation
 * (Cunningham, Hennig and Lacoste-Julien, 2011). A row with the value y becomes the site exp(η y −
 * τ y² / 2). It only shapes proposals, so its error changes no estimate's mean.
 */
final class SiteApproximation {
  private static final int MAX_ITERATION_COUNT = 20;

  /** Undamped parallel updates oscillate when rows are strongly correlated. */
  private static final double DAMPING = 0.7;

  /** The change of a row's mean or stddev, in its stddev, that no longer affects the weights. */
  private static final double TOLERANCE = 0.02;

  /** Removing a site that shrinks its row's variance to this fraction still leaves eight digits. */
  private static final double MIN_VARIANCE_RATIO = 1e-8;

  private final SeparatedBox box;
  private final Sites exact;
  private final Sites noisy;
  private final double[] mean;

  /** The sites of some rows, and the rows' moments under all sites. */
  private static final class Sites {
    final Constraints rows;
    final double noiseVariance;
    final double[] precisions;
    final double[] shifts;
    double[] means;
    double[] variances;

    Sites(Constraints rows, double noiseVariance) {
      this.rows = rows;
      this.noiseVariance = noiseVariance;
      precisions = new double[rows.getRowCount()];
      shifts = precisions.clone();
      means = precisions.clone();
      variances = rows.matrix().computeSquaredRowNorms();
    }

    /** Moves each site towards the one that matches the moments of its truncated cavity. */
    void updateSites() {
      for (int i = 0; i < precisions.length; i++) {
        double ratio = Math.max(1 - precisions[i] * variances[i], MIN_VARIANCE_RATIO);
        double cavityVariance = variances[i] / ratio;
        double cavityMean = (means[i] - variances[i] * shifts[i]) / ratio;
        double stddev = Math.sqrt(cavityVariance + noiseVariance);
        TruncatedNormal normal = rows.truncateRow(i, cavityMean, stddev);
        double variance = Math.max(normal.variance(), MIN_VARIANCE_RATIO);
        double divisor = noiseVariance + cavityVariance * variance;
        double shift = (normal.mean() * stddev + (1 - variance) * cavityMean) / divisor;
        precisions[i] += DAMPING * ((1 - variance) / divisor - precisions[i]);
        shifts[i] += DAMPING * (shift - shifts[i]);
      }
    }

    /** Returns the largest change. */
    double updateMoments(TriangularMatrix precisionFactor, double[] mean) {
      double[] newMeans = rows.matrix().multiplyVector(mean);
      double[] newVariances =
          rows.matrix()
              .copy()
              .mapRows(precisionFactor::solveNegated, (double) mean.length * mean.length)
              .computeSquaredRowNorms();
      double maxChange = 0;
      for (int i = 0; i < newMeans.length; i++) {
        double stddev = Math.sqrt(newVariances[i]);
        double change =
            Math.abs(newMeans[i] - means[i]) + Math.abs(stddev - Math.sqrt(variances[i]));
        maxChange = Math.max(maxChange, change == 0 ? 0 : change / stddev);
      }
      means = newMeans;
      variances = newVariances;
      return maxChange;
    }
  }

  SiteApproximation(SeparatedBox box) {
    this.box = box;
    exact = new Sites(box.exact(), 0);
    noisy = new Sites(box.noisy(), 1);
    mean = new double[box.getVariableCount()];
    double change = Double.POSITIVE_INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT && change > TOLERANCE; iteration++) {
      exact.updateSites();
      noisy.updateSites();
      TriangularMatrix factor = factorizePrecision();
      Arrays.fill(mean, 0);
      exact.rows.matrix().addTransposedProduct(exact.shifts, 0, mean, 0, 1);
      noisy.rows.matrix().addTransposedProduct(noisy.shifts, 0, mean, 0, 1);
      MinimaxTilt.solveInPlace(factor, mean);
      change = Math.max(exact.updateMoments(factor, mean), noisy.updateMoments(factor, mean));
    }
  }

  double[] getMean() {
    return mean;
  }

  TriangularMatrix factorizePrecision() {
    return Triangularization.computeLowerFactor(createPrecisionRoots(1));
  }

  private PackedMatrix[] createPrecisionRoots(double weight) {
    return new PackedMatrix[] {
      PackedMatrix.createIdentity(mean.length),
      exact.rows.computeCurvatureRoot(Vectors.scale(weight, exact.precisions)),
      noisy.rows.computeCurvatureRoot(Vectors.scale(weight, noisy.precisions))
    };
  }

  /**
   * Returns the proposal in which each variable sees the sites of the later rows, and is truncated
   * by its own.
   *
   * @param weight multiplies each τ while the mean stays the same; less gives wider tails
   */
  SequentialProposal createProposal(double weight) {
    int count = mean.length;
    int[] reversed = new int[count];
    Arrays.setAll(reversed, j -> count - 1 - j);
    // In reverse order, a column of the factor couples a variable with the earlier ones alone.
    PackedMatrix factor =
        Triangularization.computeLowerFactor(
                Arrays.stream(createPrecisionRoots(weight))
                    .map(root -> root.selectRows(reversed))
                    .toArray(PackedMatrix[]::new))
            .getMatrix();
    PackedMatrix coefficients = PackedMatrix.createZeros(count, count);
    double[] offsets = new double[count];
    double[] stddev = new double[count];
    for (int j = 0; j < count; j++) {
      // The variable's log-density is (shift − Σₖ row[k] z[k]) z[j] − row[j] z[j]² / 2.
      double[] row = new double[j + 1];
      double shift = 0;
      for (int k = 0; k <= j; k++) {
        row[k] = factor.get(reversed[j], reversed[j]) * factor.get(reversed[k], reversed[j]);
        shift += row[k] * mean[k];
      }
      for (int i = box.rowStarts()[j]; i < box.rowStarts()[j + 1]; i++) {
        shift -= exact.shifts[i] - (1 - weight) * exact.precisions[i] * exact.means[i];
        for (int k = 0; k <= j; k++) {
          row[k] -= weight * exact.precisions[i] * exact.rows.matrix().get(i, k);
        }
      }
      double precision = Math.max(1, row[j]);
      for (int k = 0; k < j; k++) {
        coefficients.set(j, k, -row[k] / precision);
      }
      offsets[j] = shift / precision;
      stddev[j] = 1 / Math.sqrt(precision);
    }
    return new SequentialProposal(box, coefficients, offsets, stddev);
  }
}
