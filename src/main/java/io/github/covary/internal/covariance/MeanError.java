package io.github.covary.internal.covariance;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Support;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.random.stream.Keys;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far rounding may have moved a computed mean off the true support of a singular Gaussian.
 *
 * <p>A bound per coordinate cannot pass through a matrix, because it would ignore cancellation and
 * grow exponentially along a chain. So earlier errors are held as a panel of pseudo-random error
 * vectors, which every operation maps exactly as it maps the mean.
 */
public final class MeanError {
  private static final double[] EMPTY = {};

  /** The error of a mean that the caller supplied, or whose covariance has full rank. */
  public static final MeanError NONE = new MeanError(EMPTY, EMPTY, null, 0);

  /** The bound is this multiple of the mean magnitude of the error vectors. */
  private static final double SAMPLE_MULTIPLE = 3;

  /** The root mean square of the odd integers from −15 to 15. */
  private static final double NIBBLE_RMS = 9.22;

  /** The mean that these errors belong to. Zeros mean any mean. */
  private final double[] referenceMean;

  /** Per coordinate, an error that is independent of the others. */
  private final double[] bounds;

  private final double @Nullable [] samples;

  /** The number of roundings so far. */
  private final long stepCount;

  private MeanError(
      double[] referenceMean, double[] bounds, double @Nullable [] samples, long stepCount) {
    this.referenceMean = referenceMean;
    this.bounds = bounds;
    this.samples = samples;
    this.stepCount = stepCount;
  }

  /** Takes ownership of the array. */
  public static MeanError fromBounds(double[] bounds) {
    return new MeanError(EMPTY, bounds, null, 0);
  }

  /** Migrates the squared standard errors of version 1 of the serialized form. */
  public static MeanError fromVersionOne(double[] squaredErrors) {
    return Vectors.findMax(squaredErrors) > 0
        ? fromBounds(Vectors.scale(Tolerances.ERROR_MULTIPLE, Vectors.sqrtElements(squaredErrors)))
        : NONE;
  }

  public boolean isNone() {
    return bounds.length == 0;
  }

  public MeanError orElse(MeanError other) {
    return isNone() ? other : this;
  }

  /** Takes ownership of the array. */
  public MeanError withReferenceMean(double[] mean) {
    return isNone() ? this : new MeanError(mean, bounds, samples, stepCount);
  }

  /**
   * Returns the errors of a mean that may have replaced the reference mean. It was usually computed
   * from that mean and keeps its errors, unless every coordinate has shrunk.
   */
  public MeanError rescaleToMean(double[] mean) {
    double ratio = -1;
    for (int i = 0; i < referenceMean.length && ratio < 1; i++) {
      ratio = referenceMean[i] == 0 ? ratio : Math.max(ratio, Math.abs(mean[i] / referenceMean[i]));
    }
    if (!(ratio >= 0 && ratio < 1)) {
      return this;
    }
    return new MeanError(
        mean,
        Vectors.scale(ratio, bounds),
        samples == null ? null : Vectors.scale(ratio, samples),
        stepCount);
  }

  /** Returns the total bound of each coordinate. Not for {@link #NONE}. */
  public double[] computeBounds() {
    double[] total = bounds.clone();
    for (int i = 0; samples != null && i < samples.length; i++) {
      total[i / TILE] += SAMPLE_MULTIPLE / TILE * Math.abs(samples[i]);
    }
    return total;
  }

  /**
   * Adds the rounding of sums whose terms have the given total magnitudes. The same rounding can
   * recur at every step, so step t has weight √(2 t), under which independent errors grow linearly.
   */
  public MeanError addRounding(double[] magnitudes) {
    double[] sum =
        Vectors.scale(Tolerances.SUM_ROUNDING * Math.sqrt(2.0 * (stepCount + 1)), magnitudes);
    for (int i = 0; i < bounds.length; i++) {
      sum[i] = Norms.hypot(sum[i], bounds[i]);
    }
    return new MeanError(EMPTY, sum, samples, stepCount + 1);
  }

  /** Returns the errors of the sum of two means. */
  public MeanError add(MeanError other) {
    if (isNone() || other.isNone()) {
      return orElse(other);
    }
    double[] sum = new double[bounds.length];
    Arrays.setAll(sum, i -> Norms.hypot(bounds[i], other.bounds[i]));
    double[] sampleSum =
        samples == null
            ? other.samples
            : other.samples == null ? samples : Vectors.add(samples, other.samples);
    return new MeanError(EMPTY, sum, sampleSum, Math.max(stepCount, other.stepCount));
  }

  /** Moves the independent errors into the samples, so that two images of them stay correlated. */
  public MeanError convertToSamples() {
    return isNone() ? this : fromSamples(copySamples());
  }

  private MeanError fromSamples(double[] panel) {
    return new MeanError(EMPTY, new double[panel.length / TILE], panel, stepCount);
  }

  private double[] copySamples() {
    double[] panel = samples != null ? samples.clone() : new double[bounds.length * TILE];
    long seed = Arrays.hashCode(bounds) + (stepCount << Integer.SIZE);
    for (int i = 0; i < bounds.length; i++) {
      long bits = bounds[i] == 0 ? 0 : Keys.foldIn(Keys.deriveFromSeed(seed), i).first();
      for (int l = 0; l < TILE; l++, bits >>>= 4) {
        panel[i * TILE + l] += (2 * (bits & 15) - 15) / NIBBLE_RMS * bounds[i];
      }
    }
    return panel;
  }

  /** Returns the errors of A times the mean, without the rounding of that product. */
  public MeanError premultiply(RowMajorView a) {
    if (isNone()) {
      return this;
    }
    double[] product = new double[a.getRowCount() * TILE];
    PackedMatrix.of(a).addProduct(copySamples(), 0, product, 0, TILE);
    return fromSamples(product);
  }

  /** Removes the errors that lie along the support, which are harmless. */
  MeanError removeSupportComponent(Support support) {
    if (samples == null) {
      return this;
    }
    double[] projection = samples.clone();
    support.project(projection, 0, TILE);
    return new MeanError(EMPTY, bounds, Vectors.subtract(samples, projection), stepCount);
  }

  public MeanError selectRows(int[] indices) {
    if (isNone()) {
      return this;
    }
    double[] panel = samples == null ? null : new double[indices.length * TILE];
    for (int i = 0; samples != null && i < indices.length; i++) {
      System.arraycopy(samples, indices[i] * TILE, panel, i * TILE, TILE);
    }
    return new MeanError(EMPTY, Vectors.gatherAtIndices(bounds, indices), panel, stepCount);
  }

  /** Returns a copy in which the given coordinates have the errors of {@code rows}. */
  public MeanError replaceRows(int[] indices, MeanError rows) {
    double[] panel = copySamples();
    double[] replacement = rows.copySamples();
    for (int i = 0; i < indices.length; i++) {
      System.arraycopy(replacement, i * TILE, panel, indices[i] * TILE, TILE);
    }
    return fromSamples(panel);
  }

  /** Returns the errors of independent blocks, one after the other. */
  public static MeanError concatenate(List<MeanError> errors, List<CovarianceMatrix> blocks) {
    if (errors.stream().allMatch(MeanError::isNone)) {
      return NONE;
    }
    int dimension = blocks.stream().mapToInt(CovarianceMatrix::getDimension).sum();
    double[] referenceMean = new double[dimension];
    double[] bounds = new double[dimension];
    double[] samples =
        errors.stream().anyMatch(error -> error.samples != null)
            ? new double[dimension * TILE]
            : null;
    long stepCount = 0;
    for (int b = 0, offset = 0; b < blocks.size(); offset += blocks.get(b++).getDimension()) {
      MeanError error = errors.get(b);
      System.arraycopy(error.referenceMean, 0, referenceMean, offset, error.referenceMean.length);
      System.arraycopy(error.bounds, 0, bounds, offset, error.bounds.length);
      if (error.samples != null) {
        System.arraycopy(error.samples, 0, samples, offset * TILE, error.samples.length);
      }
      stepCount = Math.max(stepCount, error.stepCount);
    }
    return new MeanError(referenceMean, bounds, samples, stepCount);
  }

  /** Returns the stored form: per coordinate its reference mean, step count, bound and samples. */
  public double[][] toRows() {
    double[][] rows = new double[bounds.length][samples == null ? 3 : 3 + TILE];
    for (int i = 0; i < rows.length; i++) {
      rows[i][0] = referenceMean.length == 0 ? 0 : referenceMean[i];
      rows[i][1] = (double) stepCount;
      rows[i][2] = bounds[i];
      if (samples != null) {
        System.arraycopy(samples, i * TILE, rows[i], 3, TILE);
      }
    }
    return rows;
  }

  /** Reads {@link #toRows}. */
  public static MeanError fromRows(double[][] rows, int dimension) {
    int length = rows.length == dimension ? rows[0].length : 0;
    if ((length != 3 && length != 3 + TILE)
        || Arrays.stream(rows).anyMatch(row -> row.length != length)) {
      throw new IllegalArgumentException(
          "meanError must have "
              + dimension
              + " rows, all of length 3 or all of length "
              + (3 + TILE));
    }
    return new MeanError(
        Arrays.stream(rows).mapToDouble(row -> row[0]).toArray(),
        Arrays.stream(rows).mapToDouble(row -> row[2]).toArray(),
        length == 3
            ? null
            : Arrays.stream(rows).flatMapToDouble(row -> Arrays.stream(row, 3, length)).toArray(),
        Math.max(0, (long) rows[0][1]));
  }
}
