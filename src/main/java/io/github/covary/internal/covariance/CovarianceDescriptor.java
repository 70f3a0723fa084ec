package io.github.covary.internal.covariance;

import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The data that defines a structure, independent of packing and caches: the basis of equality, of
 * the serialized form and of the named parameters. {@link DescriptorKind} lists each kind's layout.
 *
 * @param numbers the parameter arrays, which may be shared with the structure
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content below.
public record CovarianceDescriptor(
    String kind, int dimension, double[][] numbers, List<CovarianceMatrix> parts) {
  /** Validates named parameters and converts them to the arrays of their kind. */
  public static CovarianceDescriptor fromNamedArrays(
      String kind, int dimension, NamedArrays arrays, List<CovarianceMatrix> parts) {
    double[][] numbers = DescriptorKind.getByName(kind).packArrays(dimension, arrays);
    return new CovarianceDescriptor(kind, dimension, numbers, parts);
  }

  /** Returns {@code numbers} by parameter name. The result may share arrays with it. */
  public NamedArrays toNamedArrays() {
    return DescriptorKind.getByName(kind).unpackArrays(dimension, numbers);
  }

  /**
   * Builds the structure, which shares no array with this descriptor.
   *
   * @throws IllegalArgumentException if this descriptor does not match the layout of its kind
   */
  public CovarianceMatrix createCovariance() {
    return DescriptorKind.getByName(kind).createCovariance(this);
  }

  double getScalar(int index) {
    return numbers[index][0];
  }

  double[] copyVector(int index) {
    return numbers[index].clone();
  }

  /** Reads a lower triangle that is packed by rows. */
  SymmetricMatrix.EntryFunction getLowerEntries(int index) {
    double[] entries = numbers[index];
    return (i, j) -> entries[(int) (i * (i + 1L) / 2) + j];
  }

  SymmetricMatrix copySymmetric(int index) {
    return SymmetricMatrix.of(dimension, getLowerEntries(index));
  }

  /** Reads a row-major matrix with {@code dimension} rows. */
  PackedMatrix copyMatrix(int index) {
    return PackedMatrix.of(
        RowMajorView.of(numbers[index], 0, dimension, numbers[index].length / dimension));
  }

  /** Reads every array from {@code firstIndex} on as a matrix. */
  PackedMatrix[] copyMatrices(int firstIndex) {
    PackedMatrix[] matrices = new PackedMatrix[numbers.length - firstIndex];
    Arrays.setAll(matrices, i -> copyMatrix(firstIndex + i));
    return matrices;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CovarianceDescriptor that
        && kind.equals(that.kind)
        && dimension == that.dimension
        && Arrays.deepEquals(numbers, that.numbers)
        && parts.equals(that.parts);
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind, dimension, Arrays.deepHashCode(numbers), parts);
  }
}
