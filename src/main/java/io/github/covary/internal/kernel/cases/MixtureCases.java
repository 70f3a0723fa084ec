package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.MixtureKernels;
import java.util.Arrays;

/** The cases of {@link MixtureKernels}. */
public final class MixtureCases extends KernelCases {
  private final MixtureKernels kernels;

  public MixtureCases(MixtureKernels kernels) {
    super(MixtureKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    double[] center = Arrays.copyOf(b, n);
    double[] terms = new double[n];
    int[] indices = new int[n];
    Arrays.setAll(indices, k -> 7 * k % n);
    return switch (kernelName) {
      case "centerRows" -> () -> kernels.centerRows(a, 3, center, x);
      case "gatherCentered" ->
          () -> kernels.gatherCentered(a, indices, b, n / 4, n, initial, x, SECOND_OFFSET, x);
      case "addAffineSquares" -> prepareAffineSquares(n / TILE * TILE, computeRowCount(n));
      case "convertToLogTerms" -> () -> runConvertToLogTerms(terms);
      case "sqrtElements" -> () -> kernels.sqrtElements(x, n);
      default -> throw createMissingCaseException(kernelName);
    };
  }

  /** Uses its own operands, which are triangular, finite and of their minimum lengths. */
  private Runnable prepareAffineSquares(int startRow, int rowCount) {
    int endRow = startRow + rowCount;
    double[] rowPanel = new double[endRow * TILE];
    Arrays.setAll(
        rowPanel,
        i -> i % TILE < rowCount && i / TILE <= startRow + i % TILE ? 1.0 / (3 + i % 11) : 0);
    double[] bias = new double[startRow + TILE];
    Arrays.fill(bias, 0, endRow, 0.3);
    double[] panel = new double[3 + endRow * TILE];
    Arrays.setAll(panel, i -> (i % 13 - 6) / 7.0);
    return () ->
        kernels.addAffineSquares(rowPanel, bias, startRow, rowCount, panel, 3, x, X_OFFSET);
  }

  private void runConvertToLogTerms(double[] terms) {
    System.arraycopy(a, 0, terms, 0, terms.length);
    kernels.convertToLogTerms(0.3, terms, x, terms.length);
    System.arraycopy(terms, 0, x, MAX_SIZE, terms.length);
  }
}
