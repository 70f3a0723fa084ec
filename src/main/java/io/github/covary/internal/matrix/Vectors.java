package io.github.covary.internal.matrix;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.runtime.AllocationLimits;
import java.util.Arrays;
import java.util.BitSet;

/** Elementwise operations on whole arrays. Results are new arrays. */
public final class Vectors {
  private Vectors() {}

  public static double[] createFilled(int length, double value) {
    double[] result = AllocationLimits.allocateVector(length);
    Arrays.fill(result, value);
    return result;
  }

  public static double[] scale(double factor, double[] x) {
    double[] result = new double[x.length];
    Kernels.getVector().scal(factor, x, 0, result, 0, x.length);
    return result;
  }

  /** Returns y + factor x. */
  public static double[] addScaled(double[] y, double factor, double[] x) {
    double[] result = new double[y.length];
    Kernels.getVector().axpy(factor, x, 0, y, 0, result, 0, y.length);
    return result;
  }

  public static double[] add(double[] a, double[] b) {
    return addScaled(a, 1, b);
  }

  public static double[] subtract(double[] a, double[] b) {
    return addScaled(a, -1, b);
  }

  public static double[] sqrtElements(double[] x) {
    double[] result = new double[x.length];
    for (int i = 0; i < x.length; i++) {
      result[i] = Math.sqrt(x[i]);
    }
    return result;
  }

  /** Returns 1 / x for each entry, and zero for zero. */
  public static double[] invertElements(double[] x) {
    double[] result = new double[x.length];
    for (int i = 0; i < x.length; i++) {
      result[i] = 1 / x[i];
    }
    // A separate loop, so that C2 can vectorize the divisions.
    for (int i = Kernels.getVector().isFinite(result, 0, x.length) ? x.length : 0;
        i < x.length;
        i++) {
      result[i] = x[i] == 0 ? 0 : result[i];
    }
    return result;
  }

  public static double[] multiplyElements(double[] a, double[] b) {
    double[] result = a.clone();
    Kernels.getVector().multiplyElements(b, result, 0, result.length);
    return result;
  }

  /** Returns the Kronecker product: entry i b.length + j is a[i] b[j]. */
  public static double[] computeKroneckerProduct(double[] a, double[] b) {
    double[] result = AllocationLimits.allocateVector(a.length * b.length);
    for (int i = 0; i < a.length; i++) {
      Kernels.getVector().scal(a[i], b, 0, result, i * b.length, b.length);
    }
    return result;
  }

  public static double[] gatherAtIndices(double[] x, int[] indices) {
    double[] result = new double[indices.length];
    for (int i = 0; i < indices.length; i++) {
      result[i] = x[indices[i]];
    }
    return result;
  }

  /** Returns a vector that is zero except for the values at {@code indices}. */
  public static double[] scatterToIndices(double[] values, int[] indices, int length) {
    double[] result = new double[length];
    for (int i = 0; i < indices.length; i++) {
      result[indices[i]] = values[i];
    }
    return result;
  }

  public static double[] append(double[] first, double... second) {
    double[] result = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, result, first.length, second.length);
    return result;
  }

  public static int[] concatenate(int[] first, int[] second) {
    int[] result = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, result, first.length, second.length);
    return result;
  }

  /** Returns the indices from {@code from} up to {@code to}. */
  public static int[] createRange(int from, int to) {
    int[] indices = new int[to - from];
    for (int i = 0; i < indices.length; i++) {
      indices[i] = from + i;
    }
    return indices;
  }

  /**
   * Returns the indices below {@code length} that are not among the given distinct ones, ascending.
   */
  public static int[] computeComplement(int[] indices, int length) {
    boolean[] isSelected = new boolean[length];
    for (int index : indices) {
      isSelected[index] = true;
    }
    int[] complement = new int[length - indices.length];
    for (int i = 0, count = 0; i < length; i++) {
      if (!isSelected[i]) {
        complement[count++] = i;
      }
    }
    return complement;
  }

  /** Returns the index of the first NaN or infinity, or −1. */
  public static int findFirstNonFinite(double[] x) {

    for (int i = 0; i < x.length; i++) {
      if (!Double.isFinite(x[i])) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the square roots of variances, where a negative one counts as zero. */
  public static double[] computeStddev(double[] variances) {
    double[] result = new double[variances.length];
    for (int i = 0; i < result.length; i++) {
      result[i] = variances[i] < 0 ? 0 : Math.sqrt(variances[i]);
    }
    return result;
  }

  public static double[] absElements(double[] x) {
    double[] result = new double[x.length];
    for (int i = 0; i < x.length; i++) {
      result[i] = Math.abs(x[i]);
    }
    return result;
  }

  /** Returns the index of the first largest value among the first {@code length}. */
  public static int findMaxIndex(double[] x, int length) {
    int maxIndex = 0;
    for (int i = 1; i < length; i++) {
      maxIndex = x[i] > x[maxIndex] ? i : maxIndex;
    }
    return maxIndex;
  }

  public static double findMin(double[] x) {
    return -findMax(scale(-1, x));
  }

  public static double findMax(double[] x) {
    return x[findMaxIndex(x, x.length)];
  }

  /** Returns the first position whose index, which is not negative, has occurred before, or −1. */
  public static int findRepeat(int[] indices) {
    BitSet seen = new BitSet();
    for (int i = 0; i < indices.length; i++) {
      if (seen.get(indices[i])) {
        return i;
      }
      seen.set(indices[i]);
    }
    return -1;
  }

  /** Returns the largest magnitude over the smallest. */
  public static double computeMagnitudeRatio(double[] x) {
    double min = Double.POSITIVE_INFINITY;
    double max = 0;
    for (double entry : x) {
      double magnitude = Math.abs(entry);
      min = magnitude < min ? magnitude : min;
      max = magnitude > max ? magnitude : max;
    }
    return max / min;
  }
}
