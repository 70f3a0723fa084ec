package io.github.covary.chain;

import java.util.Arrays;
import java.util.stream.DoubleStream;

/** Per-coordinate units: the library's value is the oracle's value times the unit. */
final class Units {
  private Units() {}

  static boolean isUniform(double[] units) {
    return Arrays.stream(units).allMatch(unit -> unit == units[0]);
  }

  static double[] selectEntries(double[] units, int[] indices) {
    return Arrays.stream(indices).mapToDouble(i -> units[i]).toArray();
  }

  static double[] concatenateUnits(double[] first, double[] second) {
    return DoubleStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
  }

  static double[] computeKronecker(double[] left, double[] right) {
    double[] product = new double[left.length * right.length];
    Arrays.setAll(product, i -> left[i / right.length] * right[i % right.length]);
    return product;
  }
}
