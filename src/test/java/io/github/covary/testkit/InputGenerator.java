package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;

import io.github.covary.Points;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Generates seeded test data of magnitude about 1, identical on every JDK. */
public final class InputGenerator {
  private final Random random;

  public InputGenerator(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  /** Returns a uniform integer in [min, max]. */
  public int nextIntInclusive(int min, int max) {
    return min + random.nextInt(max - min + 1);
  }

  public double[] nextNormals(int n) {
    return createVector(n, i -> random.nextGaussian());
  }

  public double[][] nextNormals(int rowCount, int columnCount) {
    return createMatrix(rowCount, columnCount, (i, j) -> random.nextGaussian());
  }

  public Points nextPoints(int count, int dimension) {
    return Points.wrap(nextNormals(count * dimension), dimension);
  }

  public double[] nextPositiveVector(int n) {
    return createVector(n, i -> 0.5 + 1.5 * random.nextDouble());
  }

  /** Returns powers of two up to 2^±maxExponent, which scale a number exactly. */
  public double[] nextPowersOfTwo(int n, int maxExponent) {
    return createVector(n, i -> Math.scalb(1.0, nextIntInclusive(-maxExponent, maxExponent)));
  }

  /** Returns integers in [-9, 9], so that their Gram matrix is exact. */
  public double[][] nextIntegerMatrix(int rowCount, int columnCount) {
    return createMatrix(rowCount, columnCount, (i, j) -> nextIntInclusive(-9, 9));
  }

  /** Returns a matrix with eigenvalues between minEigenvalue and about 4. */
  public double[][] nextPositiveDefiniteMatrix(int n, double minEigenvalue) {
    return add(
        scale(1.0 / n, computeGram(nextNormals(n, n))), scale(minEigenvalue, createIdentity(n)));
  }

  public double[][] nextPositiveDefiniteMatrix(int n) {
    return nextPositiveDefiniteMatrix(n, 0.5);
  }

  /** Returns the bands of a diagonally dominant, and therefore positive definite, matrix. */
  public double[][] nextBands(int n, int bandwidth) {
    double[][] bands = new double[bandwidth + 1][];
    bands[0] = add(nextPositiveVector(n), createFilledVector(n, 1));
    for (int k = 1; k <= bandwidth; k++) {
      bands[k] = createVector(n - k, i -> (random.nextDouble() - 0.5) / bandwidth);
    }
    return bands;
  }

  /** Returns {@code count} distinct indices in [0, n), in random order. */
  public int[] nextDistinctIndices(int count, int n) {
    List<Integer> permutation = new ArrayList<>(IntStream.range(0, n).boxed().toList());
    Collections.shuffle(permutation, random);
    return permutation.stream().limit(count).mapToInt(Integer::intValue).toArray();
  }
}
