package io.github.covary;

import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The means and variances of several values, without the covariances between them. It is immutable
 * and copies arrays in and out.
 *
 * @param mean one entry per value
 * @param variance one entry per value
 */
@SuppressWarnings("ArrayRecordComponent") // Copied in and out, and compared by content.
public record Marginals(double[] mean, double[] variance) implements Serializable {
  /**
   * Copies both arrays.
   *
   * @param mean one entry per value
   * @param variance as many entries as {@code mean}
   */
  public Marginals {
    mean = Arguments.requireNonNull(mean, "mean").clone();
    variance = Arguments.requireLength(variance, mean.length, "variance").clone();
  }

  /** {@return a copy of the means} */
  @Override
  public double[] mean() {
    return mean.clone();
  }

  /** {@return a copy of the variances} */
  @Override
  public double[] variance() {
    return variance.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Marginals that
        && Arrays.equals(mean, that.mean)
        && Arrays.equals(variance, that.variance);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(mean) + Arrays.hashCode(variance);
  }

  @Override
  public String toString() {
    return "Marginals[count=" + mean.length + "]";
  }

  /** Reads the numbers of the serialized form: the means, and then the variances. */
  static Marginals fromSerialNumbers(double[] numbers) {
    int count = numbers.length / 2;
    return new Marginals(
        Arrays.copyOf(numbers, count), Arrays.copyOfRange(numbers, count, numbers.length));
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    double[] numbers = Arrays.copyOf(mean, 2 * mean.length);
    System.arraycopy(variance, 0, numbers, mean.length, mean.length);
    return SerialForm.createForm("Marginals", new long[0], numbers, null);
  }
}
