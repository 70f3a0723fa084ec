package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.VectorKernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One component's weighted sums of 1, d and d dᵀ, for the deviations d of rows from a centre. */
final class ComponentSums {
  private final int n;

  // Both are padded to whole row panels.
  private final double[] center;
  private final double[] deviationSum;

  /** The diagonal of the sum of d dᵀ, if {@link #scatter} is null. */
  private final double[] squareSum;

  private final @Nullable SymmetricMatrix scatter;
  private double weight;

  ComponentSums(double[] center, boolean isDiagonal) {
    n = center.length;
    this.center = Arrays.copyOf(center, Math.ceilDiv(n, TILE) * TILE);
    deviationSum = new double[this.center.length];
    squareSum = new double[isDiagonal ? n : 0];
    scatter = isDiagonal ? null : SymmetricMatrix.createZeros(n);
  }

  /** Adds the rows whose responsibility is above a threshold. */
  void addRows(WeightedBlock block, double[] responsibilities, double threshold) {
    weight += block.selectRows(responsibilities, threshold);
    for (int chunkIndex = 0; chunkIndex < block.countChunks(); chunkIndex++) {
      PackedMatrix chunk = block.gatherChunk(chunkIndex, center, deviationSum);
      if (scatter != null) {
        Gram.syrk(chunk, scatter);
      } else {
        Kernels.getVector()
            .axpy(1, chunk.computeSquaredRowNorms(), 0, squareSum, 0, squareSum, 0, n);
      }
    }
  }

  /** Adds sums about the same centre. */
  void addSums(ComponentSums other) {
    weight += other.weight;
    VectorKernels kernels = Kernels.getVector();
    kernels.axpy(1, other.deviationSum, 0, deviationSum, 0, deviationSum, 0, deviationSum.length);
    kernels.axpy(1, other.squareSum, 0, squareSum, 0, squareSum, 0, squareSum.length);
    if (scatter != null) {
      scatter.addScaled(1, Objects.requireNonNull(other.scatter));
    }
  }

  double getWeight() {
    return weight;
  }

  /** Returns whether the weight is too small to divide by. */
  boolean isEmpty() {
    return weight < Double.MIN_NORMAL / Tolerances.EPSILON;
  }

  /** Returns the mean minus the centre, or zeros if the component is empty. */
  double[] computeMeanShift() {
    double[] shift = new double[n];
    Arrays.setAll(shift, j -> isEmpty() ? 0 : deviationSum[j] / weight);
    return shift;
  }

  double[] computeMean() {
    return Vectors.add(computeMeanShift(), center);
  }

  /** Returns the variances about the mean, which rounding can leave negative. */
  double[] computeVariance() {
    double[] shift = computeMeanShift();
    double[] squares = scatter == null ? squareSum : scatter.getDiagonal();
    double[] variance = new double[n];
    Arrays.setAll(variance, j -> squares[j] / weight - shift[j] * shift[j]);
    return variance;
  }

  /** Returns the covariance about the mean plus a diagonal. The sums must not be diagonal. */
  SymmetricMatrix computeCovariance(double[] addedVariance) {
    SymmetricMatrix sums = Objects.requireNonNull(scatter);
    double[] shift = computeMeanShift();
    double scale = 1 / weight;
    return SymmetricMatrix.of(
        n,
        (i, j) -> scale * sums.get(i, j) - shift[i] * shift[j] + (i == j ? addedVariance[i] : 0));
  }
}
