package io.github.covary.internal.matrix;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.SchurSweep.Generator;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.special.LogProduct;
import java.util.Arrays;

/**
 * The Cholesky factor L = U D^½ of a symmetric Toeplitz matrix, where U has a unit diagonal. Only
 * the coefficients of the Schur recursion are stored, and each product or solve computes the
 * columns of U again, with the same bits. A pivot that is not positive makes the later ones NaN.
 */
public final class ToeplitzTriangle implements LowerTriangular {
  /**
   * A smaller correlation is taken as zero. It is far below the rounding of any sum that it enters,
   * and dropping it makes a short-memory series banded and avoids subnormal arithmetic.
   */
  private static final double MIN_CORRELATION = 0x1p-100;

  private static final double[] NEGATED_UNIT_DIAGONAL = Vectors.createFilled(TILE, -1);

  /** The last lag whose correlation is kept. */
  final int bandwidth;

  /** The coefficients of each step of a {@link SchurSweep}. */
  final double[] alphas;

  final double[] betas;

  private final double[] autocorrelation;

  /** D over the variance. */
  private final double[] relativePivots;

  private final double[] diagonal;
  private final double[] reciprocals;

  /** Factors the matrix with this first column. */
  public ToeplitzTriangle(double[] autocovariance) {
    int n = autocovariance.length;
    bandwidth = findBandwidth(autocovariance);
    autocorrelation = new double[bandwidth + 1];
    for (int lag = 0; lag <= bandwidth; lag++) {
      autocorrelation[lag] = autocovariance[lag] / autocovariance[0];
    }
    alphas = new double[n];
    betas = new double[n];
    relativePivots = new double[n];
    relativePivots[0] = autocovariance[0] > 0 ? autocorrelation[0] : Double.NaN;
    new Factoring().sweep();
    diagonal = Vectors.scale(Math.sqrt(autocovariance[0]), Vectors.sqrtElements(relativePivots));
    reciprocals = Vectors.invertElements(diagonal);
  }

  /** Returns the last lag whose correlation is not negligible. */
  public static int findBandwidth(double[] autocovariance) {
    int lag = autocovariance.length - 1;
    while (lag > 0 && Math.abs(autocovariance[lag] / autocovariance[0]) < MIN_CORRELATION) {
      lag--;
    }
    return lag;
  }

  /** Returns D over the variance. The caller must not modify it. */
  public double[] getRelativePivots() {
    return relativePivots;
  }

  /** Returns the partial autocorrelation at a positive lag. */
  public double getReflectionCoefficient(int lag) {
    return -alphas[lag] / relativePivots[lag - 1];
  }

  private Generator createGenerator() {
    return new Generator(autocorrelation, getSize());
  }

  @Override
  public int getSize() {
    return alphas.length;
  }

  @Override
  public double getDiagonalEntry(int index) {
    return diagonal[index];
  }

  @Override
  public double computeGramLogDeterminant() {
    LogProduct product = new LogProduct();
    product.multiplyBy(diagonal, 0, 1, diagonal.length);
    return 2 * product.computeLog();
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    PanelOperations.scaleRows(diagonal, x, offset, width);
    multiplyUnitTriangle(false, x, offset, width);
  }

  @Override
  public void multiplyTransposed(double[] x, int offset, int width) {
    multiplyUnitTriangle(true, x, offset, width);
    PanelOperations.scaleRows(diagonal, x, offset, width);
  }

  private void multiplyUnitTriangle(boolean isTransposed, double[] x, int offset, int width) {
    int length = getSize() * width;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] input = workspace.acquire(length);
    System.arraycopy(x, offset, input, 0, length);
    Arrays.fill(x, offset, offset + length, 0);
    boolean usesTiles = isTransposed || width == TILE;
    new SchurSweep(this, createGenerator(), getSize(), usesTiles ? 0 : getSize()) {
      @Override
      void applyColumn(double[] u, int uOffset, int column, int from, int to) {
        if (!usesTiles) {
          addScaled(input[column], u, uOffset + from, x, offset + from, to - from);
        }
      }

      @Override
      void applyTile(double[] tiles, int tileOffset, int row, int rowCount, int column) {
        int columnCount = Math.min(TILE, getSize() - column);
        if (isTransposed) {
          PanelOperations.gemmTransposed(
              tiles,
              tileOffset,
              input,
              row * width,
              rowCount,
              x,
              offset + column * width,
              columnCount,
              width);
        } else {
          PanelOperations.gemm(
              tiles,
              tileOffset,
              input,
              column * width,
              columnCount,
              x,
              offset + row * width,
              rowCount,
              width);
        }
      }
    }.sweep();
    workspace.release();
  }

  @Override
  public void solveNegated(double[] x, int offset, int width) {
    boolean usesTiles = width == TILE;
    new SchurSweep(this, createGenerator(), getSize(), usesTiles ? 0 : getSize()) {
      @Override
      void applyColumn(double[] u, int uOffset, int column, int from, int to) {
        if (!usesTiles) {
          if (from == column) {
            x[offset + column] *= -1;
          }
          int first = Math.max(from, column + 1);
          addScaled(x[offset + column], u, uOffset + first, x, offset + first, to - first);
        }
      }

      @Override
      void applyTile(double[] tiles, int tileOffset, int row, int rowCount, int column) {
        int rowOffset = offset + row * width;
        if (row == column) {
          PanelOperations.trsm(
              tiles, tileOffset, NEGATED_UNIT_DIAGONAL, 0, x, rowOffset, 0, rowCount, width);
        } else {
          PanelOperations.gemm(
              tiles, tileOffset, x, offset + column * width, TILE, x, rowOffset, rowCount, width);
        }
      }
    }.sweep();
    PanelOperations.scaleRows(reciprocals, x, offset, width);
  }

  private static void addScaled(
      double scale, double[] u, int uOffset, double[] x, int offset, int length) {
    Kernels.getVector().axpy(scale, u, uOffset, x, offset, x, offset, length);
  }

  @Override
  public void solveTransposedNegated(double[] x, int offset, int width) {
    PanelOperations.scaleRows(reciprocals, x, offset, width);
    substituteBackward(createGenerator(), x, offset, width);
  }

  /**
   * Solves with the diagonal block of Uᵀ that {@code generator} spans, and overwrites it. That
   * takes the columns from last to first, and reversing the recursion is unstable. So the second
   * half is reached from a copy of the generator, which triples the steps and keeps the memory
   * linear.
   */
  private void substituteBackward(Generator generator, double[] x, int offset, int width) {
    int first = generator.firstRow;
    int end = generator.endRow;
    if (end - first <= TILE) {
      new SchurSweep(this, generator, end, first) {
        @Override
        void applyTile(double[] tiles, int tileOffset, int row, int rowCount, int column) {
          PanelOperations.trsmTransposed(
              tiles,
              tileOffset,
              NEGATED_UNIT_DIAGONAL,
              0,
              x,
              offset + row * width,
              rowCount,
              width);
        }
      }.sweep();
      return;
    }
    int middle = first + Math.ceilDiv(end - first, 2 * TILE) * TILE;
    Generator advanced = generator.copyRows(first, end);
    new SchurSweep(this, advanced, middle, end).sweep();
    substituteBackward(advanced.copyRows(middle, end), x, offset, width);
    Generator firstHalf = generator.copyRows(first, middle);
    new SchurSweep(this, generator, middle, middle) {
      @Override
      void applyTile(double[] tiles, int tileOffset, int row, int rowCount, int column) {
        PanelOperations.gemmTransposed(
            tiles,
            tileOffset,
            x,
            offset + row * width,
            rowCount,
            x,
            offset + column * width,
            TILE,
            width);
      }
    }.sweep();
    substituteBackward(firstHalf, x, offset, width);
  }

  /** Computes the coefficients of each step when the sweep reaches it. */
  private final class Factoring extends SchurSweep {
    Factoring() {
      super(ToeplitzTriangle.this, createGenerator(), getSize(), getSize());
    }

    @Override
    void prepareStep(int column, double leadingEntry) {
      if (column == 0) {
        return;
      }
      double previousPivot = relativePivots[column - 1];
      double reflection = previousPivot > 0 ? leadingEntry / previousPivot : Double.NaN;
      double pivot = previousPivot * ((1 - reflection) * (1 + reflection));
      relativePivots[column] = pivot;
      if (pivot > 0 && Math.abs(reflection) >= MIN_CORRELATION) {
        alphas[column] = -leadingEntry;
        betas[column] = -reflection / pivot;
      }
    }
  }
}
