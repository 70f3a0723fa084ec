package io.github.covary.internal.estimation;

import static io.github.covary.internal.decomposition.BlockCholeskyUpdate.BLOCK_SIZE;

import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.BlockCholeskyUpdate;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.io.PointStorage;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The weighted mean and the centred scatter of a stream. Merging sets of weights a and b, whose
 * means differ by d, adds their scatters and d dᵀ a b / (a + b); a point is a set with no scatter.
 *
 * <p>The scatter is factorWeight L Lᵀ + Σₖ pendingWeights[k] dₖ dₖᵀ. It is kept as a square root,
 * because its entries could not resolve the small directions that decide the rank.
 */
public final class StreamingMoments {
  /** Per n², the peak heap use of a merge or of a singular result. */
  private static final double PEAK = 6;

  /** Below n over this, adding rows one by one beats the O(n³) cost of merging their fit. */
  private static final int DIMENSIONS_PER_ROW = 8;

  private static final int SCALAR_COUNT = 4;

  private final int n;

  /** The mean is meanHigh + meanLow, so that deviations are exact to the data's spread. */
  private final double[] meanHigh;

  private final double[] meanLow;
  private double totalWeight;

  /** 1 − Σ w² / (Σ w)²: the fraction of a variance that the fit retains in expectation. */
  private double biasFactor;

  /** The number of rows whose rounding errors L holds. */
  private double rowCount;

  private PackedMatrix factor;
  private double factorWeight;
  private final BlockCholeskyUpdate pendingColumns;
  private final double[] pendingWeights = new double[BLOCK_SIZE];
  private int pendingCount;

  private final double[] zeros;
  private final double[] difference;

  public StreamingMoments(int dimension) {
    AllocationLimits.requirePeak(
        "a MomentAccumulator",
        "dimension " + dimension,
        AllocationLimits.addPanelOverhead(PEAK * dimension * dimension, dimension),
        0,
        "use fewer dimensions, or raise -Xmx");
    n = dimension;
    meanHigh = new double[n];
    meanLow = new double[n];
    zeros = new double[n];
    difference = new double[n];
    factor = PackedMatrix.createDiagonal(zeros);
    pendingColumns = new BlockCholeskyUpdate(n);
  }

  public int getDimension() {
    return n;
  }

  public double getTotalWeight() {
    return totalWeight;
  }

  /** Adds a finite point of positive weight. */
  public void addPoint(double[] x, double weight) {
    mergeMean(x, zeros, weight, 0, 1);
  }

  /** Adds all rows, or none if one is refused. */
  public void addPoints(PointStorage points, double @Nullable [] weights) {
    WeightedRows rows = new WeightedRows(points, weights);
    requireFiniteTotal(rows.totalWeight);
    if (rows.includedRowCount > Math.max(BLOCK_SIZE, n / DIMENSIONS_PER_ROW)) {
      points.runWithAccess(() -> mergeFit(rows));
      return;
    }
    rows.requireFiniteRows("points");
    for (int i = 0; i < rows.getRowCount(); i++) {
      if (rows.getWeight(i) > 0) {
        addPoint(rows.copyRow(i), weights == null ? 1 : weights[i]);
      }
    }
  }

  private void mergeFit(WeightedRows rows) {
    MaximumLikelihood fit = new MaximumLikelihood(rows, "points");
    PackedMatrix root = fit.computeRoot();
    mergeMean(
        fit.referencePoint,
        fit.meanOffset,
        rows.totalWeight,
        rows.computeBiasFactor(),
        rows.includedRowCount);
    mergeScatter(root, rows.totalWeight);
  }

  /** Adds the points of {@code other}, which may be this object. */
  public void mergeFrom(StreamingMoments other) {
    if (other.totalWeight > 0) {
      double weight = other.totalWeight;
      PackedMatrix root = other.computeRoot();
      mergeMean(other.meanHigh, other.meanLow, weight, other.biasFactor, other.rowCount);
      mergeScatter(root, weight);
    }
  }

  /** Multiplies every weight by a factor from 0 to 1. */
  public void decayWeights(double decayFactor) {
    if (totalWeight == 0) {
      return;
    }
    // Rounding errors decay like L, so an endless stream does not raise the rank tolerance.
    rowCount *= Math.sqrt(decayFactor);
    if (totalWeight * decayFactor >= Double.MIN_NORMAL) {
      totalWeight *= decayFactor;
      factorWeight *= decayFactor;
      Kernels.getVector().scal(decayFactor, pendingWeights, 0, pendingWeights, 0, BLOCK_SIZE);
      return;
    }
    // Subnormal weights lose their ratios, and only a factor of 0 may discard the moments.
    flushPendingColumns();
    totalWeight = decayFactor == 0 ? 0 : Math.max(Double.MIN_VALUE, totalWeight * decayFactor);
    factorWeight = totalWeight;
  }

  public Moments computeMoments(boolean isUnbiased) {
    if (totalWeight == 0 || (isUnbiased && biasFactor == 0)) {
      throw new IllegalStateException(
          (isUnbiased
                  ? "toUnbiasedGaussian needs at least 2 points"
                  : "toGaussian needs at least 1 point")
              + " of positive weight, but the accumulator holds "
              + (totalWeight == 0 ? 0 : 1));
    }
    double[] mean = meanHigh.clone();
    TriangularMatrix lower = TriangularMatrix.of(computeRoot());
    double[] diagonal = lower.getMatrix().getDiagonal();
    CholeskyResult<TriangularMatrix> cholesky =
        new CholeskyResult<>(
            lower,
            Vectors.multiplyElements(diagonal, diagonal),
            lower.getMatrix().computeSquaredRowNorms());
    // Beyond the most rows that fit can take, a growing tolerance would discard real variance.
    CovarianceMatrix covariance =
        SampleRank.isClearlyFullRank(cholesky, mean)
            ? new CholeskyCovariance(lower)
            : SampleRank.createCovariance(
                mean, lower.getMatrix(), Math.min(rowCount, Integer.MAX_VALUE));
    return new Moments(mean, isUnbiased ? covariance.scaleCopy(1 / biasFactor) : covariance);
  }

  private void requireFiniteTotal(double addedWeight) {
    if (totalWeight + addedWeight == Double.POSITIVE_INFINITY) {
      throw new IllegalArgumentException(
          "the sum of the weights must be finite, but adding "
              + addedWeight
              + " to "
              + totalWeight
              + " overflows; scale the weights down");
    }
  }

  /** Merges everything of another set except its own scatter. Its mean is high + low. */
  private void mergeMean(
      double[] high, double[] low, double weight, double otherBiasFactor, double otherRowCount) {
    requireFiniteTotal(weight);
    double sum = totalWeight + weight;
    double ownFraction = totalWeight / sum;
    double otherFraction = weight / sum;
    // Moving from the heavier mean keeps the step, and so its rounding error, small.
    boolean isOtherHeavier = weight > totalWeight;
    double[] startHigh = isOtherHeavier ? high : meanHigh;
    double[] startLow = isOtherHeavier ? low : meanLow;
    double stepFraction = isOtherHeavier ? -ownFraction : otherFraction;
    for (int j = 0; j < n; j++) {
      difference[j] = (high[j] - meanHigh[j]) + (low[j] - meanLow[j]);
    }
    for (int j = 0; j < n; j++) {
      // Knuth's two-sum of the start and the step.
      double start = startHigh[j];
      double step = startLow[j] + stepFraction * difference[j];
      double end = start + step;
      double roundedStep = end - start;
      meanHigh[j] = end;
      meanLow[j] = (start - (end - roundedStep)) + (step - roundedStep);
    }
    pendingColumns.setColumn(pendingCount, difference);
    pendingWeights[pendingCount++] =
        isOtherHeavier ? totalWeight * otherFraction : weight * ownFraction;
    biasFactor =
        ownFraction * (ownFraction * biasFactor + otherFraction)
            + otherFraction * (otherFraction * otherBiasFactor + ownFraction);
    totalWeight = sum;
    rowCount += otherRowCount;
    if (pendingCount == BLOCK_SIZE) {
      flushPendingColumns();
    }
  }

  /** Adds weight root rootᵀ to the scatter. */
  private void mergeScatter(PackedMatrix root, double weight) {
    factor =
        Triangularization.computeLowerFactor(
                factor.scaleCopy(Math.sqrt(factorWeight / totalWeight)),
                root.scaleCopy(Math.sqrt(weight / totalWeight)))
            .getMatrix();
    factorWeight = totalWeight;
  }

  private void flushPendingColumns() {
    applyPendingColumns(pendingColumns, factor, pendingWeights);
    Arrays.fill(pendingWeights, 0);
    pendingCount = 0;
    factorWeight = totalWeight;
  }

  /** Turns L into the covariance's factor. {@code columnScales} may be the pending weights. */
  private void applyPendingColumns(
      BlockCholeskyUpdate columns, PackedMatrix lower, double[] columnScales) {
    for (int k = 0; k < BLOCK_SIZE; k++) {
      columnScales[k] = Math.sqrt(pendingWeights[k] / totalWeight);
    }
    columns.updateFactor(lower, Math.sqrt(factorWeight / totalWeight), columnScales);
  }

  /** Returns the covariance's lower factor. It works on copies, so no later result changes. */
  private PackedMatrix computeRoot() {
    BlockCholeskyUpdate columns = new BlockCholeskyUpdate(n);
    for (int k = 0; k < pendingCount; k++) {
      columns.setColumn(k, pendingColumns.copyColumn(k));
    }
    PackedMatrix root = factor.copy();
    applyPendingColumns(columns, root, new double[BLOCK_SIZE]);
    return root;
  }

  /** Returns the whole state. The serialized form stores it, so its layout never changes. */
  public double[] encodeState() {
    DoubleBuffer state =
        DoubleBuffer.allocate(Math.toIntExact(countFixedEntries(n) + pendingCount * (n + 1L)));
    state.put(totalWeight).put(biasFactor).put(rowCount).put(factorWeight);
    state.put(meanHigh).put(meanLow).put(TriangularMatrix.of(factor).copyLowerEntries());
    for (int k = 0; k < pendingCount; k++) {
      state.put(pendingWeights[k]).put(pendingColumns.copyColumn(k));
    }
    return state.array();
  }

  /** Inverts {@link #encodeState}, for a positive dimension. */
  public static StreamingMoments decodeState(int n, double[] numbers) {
    long pendingLength = numbers.length - countFixedEntries(n);
    if (pendingLength < 0
        || pendingLength % (n + 1L) != 0
        || pendingLength / (n + 1L) >= BLOCK_SIZE) {
      throw new IllegalArgumentException(
          "no state of dimension " + n + " has " + numbers.length + " numbers");
    }
    DoubleBuffer state = DoubleBuffer.wrap(numbers);
    StreamingMoments moments = new StreamingMoments(n);
    moments.totalWeight = readNonNegative(state, "the total weight");
    moments.biasFactor = readNonNegative(state, "the bias factor");
    moments.rowCount = readNonNegative(state, "the row count");
    moments.factorWeight = readNonNegative(state, "the factor's weight");
    state.get(moments.meanHigh).get(moments.meanLow);
    moments.factor = TriangularMatrix.of(n, (_, _) -> state.get()).getMatrix();
    while (state.hasRemaining()) {
      moments.pendingWeights[moments.pendingCount] = readNonNegative(state, "a pending weight");
      state.get(moments.difference);
      moments.pendingColumns.setColumn(moments.pendingCount++, moments.difference);
    }
    return moments;
  }

  private static long countFixedEntries(long n) {
    return SCALAR_COUNT + 2 * n + n * (n + 1) / 2;
  }

  private static double readNonNegative(DoubleBuffer state, String name) {
    double value = state.get();
    if (!(value >= 0 && value < Double.POSITIVE_INFINITY)) {
      throw new IllegalArgumentException(
          name + " must be finite and not negative, but is " + value);
    }
    return value;
  }
}
