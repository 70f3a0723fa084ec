package io.github.covary.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.random.KeyedNormals;
import io.github.covary.internal.random.NormalSource;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.sampling.Sampler;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The operations need nothing of a caller's storage but the reader and writer interfaces. */
class PointStorageTest {
  private static final NormalSource NORMALS = new KeyedNormals(new Bits128(1, 2), 0);
  private static final int COUNT = 101;

  /** Storage in which no point is contiguous. */
  private static final class ColumnMajorPoints implements PointReader, PointWriter {
    private final double[][] columns;

    ColumnMajorPoints(int dimension) {
      columns = new double[dimension][COUNT];
    }

    @Override
    public int getRowCount() {
      return COUNT;
    }

    @Override
    public int getRowLength() {
      return columns.length;
    }

    @Override
    public double[] readRow(int row, double[] buffer) {
      packPanel(row, 1, null, buffer, 1);
      return buffer;
    }

    @Override
    public int getOffset(int row) {
      return 0;
    }

    @Override
    public void packPanel(int firstRow, int rowCount, double[] shift, double[] panel, int width) {
      for (int j = 0; j < columns.length; j++) {
        for (int lane = 0; lane < width; lane++) {
          panel[j * width + lane] =
              lane < rowCount ? columns[j][firstRow + lane] - (shift == null ? 0 : shift[j]) : 0;
        }
      }
    }

    @Override
    public void unpackPanel(double[] panel, int width, double[] shift, int firstRow, int rowCount) {
      for (int j = 0; j < columns.length; j++) {
        for (int lane = 0; lane < rowCount; lane++) {
          columns[j][firstRow + lane] = panel[j * width + lane] + (shift == null ? 0 : shift[j]);
        }
      }
    }

    @Override
    public RowMajorView getContiguousView() {
      return null;
    }

    @Override
    public int prefetchRows(int firstRow, int rowCount, int prefetchedCount) {
      return prefetchedCount;
    }
  }

  private static Moments createGaussian(int n) {
    InputGenerator generator = new InputGenerator(n);
    double[][] matrix = generator.nextPositiveDefiniteMatrix(n);
    return new Moments(
        generator.nextNormals(n),
        DenseCovariance.of(SymmetricMatrix.of(n, (i, j) -> matrix[i][j])));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 7, 16, 40, 70})
  void otherStorageGivesTheSameBits(int n) {
    Moments gaussian = createGaussian(n);
    RowMajorView rows = RowMajorView.of(new double[COUNT * n], 0, COUNT, n);
    ColumnMajorPoints columns = new ColumnMajorPoints(n);
    Sampler.sampleInto(gaussian.mean(), gaussian.covariance(), NORMALS, rows);
    Sampler.sampleInto(gaussian.mean(), gaussian.covariance(), NORMALS, columns);
    double[] expected = new double[COUNT];
    double[] actual = new double[COUNT];
    Density.computeLogProbs(gaussian, rows, expected);
    Density.computeLogProbs(gaussian, columns, actual);
    assertThat(actual).containsExactly(expected);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 17, 64, 65})
  void samplingWritesNothingOutsideTheGivenRows(int n) {
    Moments gaussian = createGaussian(n);
    int margin = 128;
    for (int count : new int[] {1, 16, 64, 65, 256}) {
      double[] data = new double[2 * margin + count * n];
      Arrays.fill(data, 1e300);
      Sampler.sampleInto(
          gaussian.mean(), gaussian.covariance(), NORMALS, RowMajorView.of(data, margin, count, n));
      assertThat(Arrays.copyOf(data, margin)).containsOnly(1e300);
      assertThat(Arrays.copyOfRange(data, margin, margin + count * n)).doesNotContain(1e300, 0);
      assertThat(Arrays.copyOfRange(data, margin + count * n, data.length)).containsOnly(1e300);
    }
  }
}
