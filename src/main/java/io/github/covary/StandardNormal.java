package io.github.covary;

import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.special.SpecialFunctions;

/**
 * The cumulative distribution function Φ of N(0, 1), its logarithm and its inverse.
 *
 * <p>The relative error is under 1e-14 wherever the result is not subnormal, tails included. NaN
 * gives NaN. An entry of an array gives the same bits as that value alone.
 */
public final class StandardNormal {
  private StandardNormal() {}

  /**
   * Returns Φ(x) = P(Z ≤ x). For the upper tail use {@code computeCdf(-x)}, since 1 − Φ(x) cancels.
   * The result underflows to 0 below x = −38.5; {@link #computeLogCdf(double)} does not.
   *
   * @param x any value, which may be infinite
   * @return a probability from 0 to 1
   */
  public static double computeCdf(double x) {
    return SpecialFunctions.computeCdf(x);
  }

  /**
   * Applies {@link #computeCdf(double)} to each entry.
   *
   * @param x any number of values
   * @return a new array of the same length
   */
  public static double[] computeCdf(double[] x) {
    return mapEntries(Arguments.requireNonNull(x, "x"), SpecialFunctions::computeCdf);
  }

  /**
   * Returns log Φ(x), also where Φ(x) underflows or rounds to 1.
   *
   * @param x any value, which may be infinite
   * @return a log-probability from −∞ to 0
   */
  public static double computeLogCdf(double x) {
    return SpecialFunctions.computeLogCdf(x);
  }

  /**
   * Applies {@link #computeLogCdf(double)} to each entry.
   *
   * @param x any number of values
   * @return a new array of the same length
   */
  public static double[] computeLogCdf(double[] x) {
    return mapEntries(Arguments.requireNonNull(x, "x"), SpecialFunctions::computeLogCdf);
  }

  /**
   * Returns Φ⁻¹(probability), which is −∞ at 0 and +∞ at 1. For an upper tail of probability q, use
   * {@code -computeQuantile(q)}, since 1 − q rounds.
   *
   * @param probability from 0 to 1
   * @return the x at which Φ(x) is that probability
   * @throws IllegalArgumentException if the probability is below 0 or above 1
   */
  public static double computeQuantile(double probability) {
    if (probability < 0 || probability > 1) {
      throw createRangeException("probability", probability);
    }
    return SpecialFunctions.computeQuantile(probability);
  }

  /**
   * Applies {@link #computeQuantile(double)} to each entry.
   *
   * @param probabilities any number of values from 0 to 1
   * @return a new array of the same length
   * @throws IllegalArgumentException if an entry is below 0 or above 1
   */
  public static double[] computeQuantile(double[] probabilities) {
    Arguments.requireNonNull(probabilities, "probabilities");
    for (int i = 0; i < probabilities.length; i++) {
      if (probabilities[i] < 0 || probabilities[i] > 1) {
        throw createRangeException("probabilities[" + i + "]", probabilities[i]);
      }
    }
    return mapEntries(probabilities, SpecialFunctions::computeQuantile);
  }

  private static IllegalArgumentException createRangeException(String name, double value) {
    return new IllegalArgumentException(name + " must be from 0 to 1, but is " + value);
  }

  private static double[] mapEntries(double[] input, ArrayPass pass) {
    double[] output = new double[input.length];
    Parallel.run(
        input.length,
        CostModel.SPECIAL_FUNCTION * input.length,
        (from, to) -> pass.apply(input, from, output, from, to - from));
    return output;
  }

  private interface ArrayPass {
    void apply(double[] src, int srcOffset, double[] dst, int dstOffset, int length);
  }
}
