package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.InterleavedKernels;
import java.util.Arrays;

/** The cases of {@link InterleavedKernels}. */
public final class InterleavedCases extends KernelCases {
  /** The largest dimension whose square fits the operands. */
  private static final int MAX_DIMENSION = 13;

  private final InterleavedKernels kernels;

  public InterleavedCases(InterleavedKernels kernels) {
    super(InterleavedKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    int dimension = n % MAX_DIMENSION + 1;
    int otherCount = n / MAX_DIMENSION % MAX_DIMENSION + 1;
    return switch (kernelName) {
      case "factorize" -> prepareFactorize(dimension);
      case "solveLower" -> () -> kernels.solveLower(a, 3, dimension, x, X_OFFSET);
      case "computeSharedDistance" -> prepareSharedDistance(dimension);
      case "addLowerProduct" -> () -> kernels.addLowerProduct(a, dimension, b, x);
      case "multiplyDiagonal" -> () -> kernels.multiplyDiagonal(a, dimension, x);
      case "multiplyShared" ->
          () ->
              kernels.multiplyShared(a, 3, dimension + 1, otherCount, b, 5, dimension, x, X_OFFSET);
      case "addGram" -> () -> kernels.addGram(a, dimension, otherCount, b, x);
      case "applyObservation" -> prepareObservation(dimension, n % 2 == 0 ? x : a);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  /** The diagonal grows with the lane, so that the first lanes are indefinite. */
  private Runnable prepareFactorize(int dimension) {
    double[] matrix = a.clone();
    for (int j = 0, column = 0; j < dimension; column += (dimension - j++) * TILE) {
      for (int l = 0; l < TILE; l++) {
        matrix[column + l] += 2 * l;
      }
    }
    double[] ratios = new double[2 * TILE];
    return () -> {
      kernels.factorize(matrix, dimension, b, x, ratios);
      System.arraycopy(ratios, 0, x, SECOND_OFFSET, TILE);
    };
  }

  private Runnable prepareSharedDistance(int dimension) {
    double[] work = new double[dimension * TILE];
    return () -> kernels.computeSharedDistance(b, 3, initial, a, b, dimension, work, x, X_OFFSET);
  }

  private Runnable prepareObservation(int dimension, double[] prior) {
    double[] shift = new double[dimension * TILE];
    double[] evidence = new double[2 * TILE];
    double[] work = new double[(3 * dimension + 1) * TILE];
    return () -> {
      System.arraycopy(initial, 1, shift, 0, shift.length);
      Arrays.fill(evidence, 2);
      kernels.applyObservation(b, 3, dimension, a, 5, prior, x, shift, evidence, work);
      System.arraycopy(shift, 0, x, LENGTH - shift.length - evidence.length, shift.length);
      System.arraycopy(evidence, 0, x, LENGTH - evidence.length, evidence.length);
    };
  }
}
