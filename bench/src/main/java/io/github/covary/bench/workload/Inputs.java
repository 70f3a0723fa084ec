package io.github.covary.bench.workload;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * Named row-major arrays, each generated in linear time and seeded by its name, so that every
 * worker process generates the same values.
 */
public final class Inputs {
  /** An array with its shape, outermost index first. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Array(double[] data, int... shape) {}

  private final Map<String, Array> arrays = new LinkedHashMap<>();

  /** The arrays requested so far, by name. */
  public Map<String, Array> getGeneratedArrays() {
    return Map.copyOf(arrays);
  }

  /** Entries uniform in [low, high). */
  double[] getUniform(String name, double low, double high, int... shape) {
    int length = Arrays.stream(shape).reduce(1, Math::multiplyExact);
    return getOrGenerate(name, shape, random -> random.doubles(length, low, high).toArray());
  }

  /**
   * Symmetric matrices with no zero entry, which a solver could skip. The entries off the diagonal
   * have spectral radius about 1.15, so a diagonal of 2 to 3 keeps each positive definite.
   */
  double[] getPositiveDefinite(String name, int count, int n) {
    return getOrGenerate(
        name,
        count == 1 ? new int[] {n, n} : new int[] {count, n, n},
        random -> {
          double[] data = new double[Math.multiplyExact(count, Math.multiplyExact(n, n))];
          double bound = 1 / Math.sqrt(n);
          for (int offset = 0; offset < data.length; offset += n * n) {
            for (int i = 0; i < n; i++) {
              for (int j = 0; j < i; j++) {
                data[offset + i * n + j] = random.nextDouble(-bound, bound);
                data[offset + j * n + i] = data[offset + i * n + j];
              }
              data[offset + i * n + i] = random.nextDouble(2, 3);
            }
          }
          return data;
        });
  }

  public static double[][] splitRows(double[] rowMajor, int columns) {
    double[][] rows = new double[rowMajor.length / columns][];
    Arrays.setAll(rows, i -> Arrays.copyOfRange(rowMajor, i * columns, (i + 1) * columns));
    return rows;
  }

  double[] getOrGenerate(String name, int[] shape, Function<SplittableRandom, double[]> fill) {
    return arrays
        .computeIfAbsent(
            name, key -> new Array(fill.apply(new SplittableRandom(key.hashCode())), shape))
        .data();
  }
}
