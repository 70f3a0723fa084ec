package io.github.covary.internal.special;

import static io.github.covary.internal.kernel.Kernels.HALF_TILE;
import static io.github.covary.internal.kernel.SpecialCoefficients.SCALED_TAIL;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.SpecialFormulas;
import io.github.covary.internal.kernel.SpecialKernels;
import io.github.covary.internal.runtime.Workspace;

/**
 * exp, log, and the standard normal's Φ and Φ⁻¹, for one value and for a range of an array. Both
 * forms give the same bits on both back ends, with a relative error under 1e-14.
 *
 * <p>An array pass runs on the calling thread. Its output may be the same range as an input, but
 * may not otherwise overlap it. It is fastest when the length is a multiple of 32.
 */
public final class SpecialFunctions {
  /** The work arrays of a function with several passes stay in L1 at this length. */
  static final int CHUNK_LENGTH = 256;

  private SpecialFunctions() {}

  public static double exp(double x) {
    return SpecialFormulas.exp(x);
  }

  public static void exp(double[] src, int srcOffset, double[] dst, int dstOffset, int length) {
    int kernelLength = length & -HALF_TILE;
    Kernels.getSpecial().exp(src, srcOffset, dst, dstOffset, kernelLength);
    for (int i = kernelLength; i < length; i++) {
      dst[dstOffset + i] = exp(src[srcOffset + i]);
    }
  }

  public static double log(double x) {
    return SpecialFormulas.log(x);
  }

  public static void log(double[] src, int srcOffset, double[] dst, int dstOffset, int length) {
    int kernelLength = length & -HALF_TILE;
    Kernels.getSpecial().log(src, srcOffset, dst, dstOffset, kernelLength);
    for (int i = kernelLength; i < length; i++) {
      dst[dstOffset + i] = log(src[srcOffset + i]);
    }
  }

  /** Returns Φ(−|x|) exp(x² / 2), which is the Mills ratio over √(2π), for |x| ≤ 2⁶⁰. */
  public static double computeScaledTail(double x) {
    return SCALED_TAIL.evaluate(x);
  }

  /** Returns Φ(x). */
  public static double computeCdf(double x) {
    double tail = SpecialFormulas.multiplyByGaussian(x, computeScaledTail(x));
    return x > 0 ? 1 - tail : tail;
  }

  public static void computeCdf(
      double[] src, int srcOffset, double[] dst, int dstOffset, int length) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] scaledTails = workspace.acquire(CHUNK_LENGTH);
    int i = 0;
    for (int count; (count = getChunkLength(length - i)) > 0; i += count) {
      Kernels.getSpecial().evaluateRational(SCALED_TAIL, src, srcOffset + i, scaledTails, count);
      multiplyByGaussian(src, srcOffset + i, scaledTails, 0, dst, dstOffset + i, count);
    }
    workspace.release();
    for (; i < length; i++) {
      dst[dstOffset + i] = computeCdf(src[srcOffset + i]);
    }
  }

  /** Returns log Φ(x). */
  public static double computeLogCdf(double x) {
    return computeLogFromScaledTail(x, computeScaledTail(x));
  }

  public static void computeLogCdf(
      double[] src, int srcOffset, double[] dst, int dstOffset, int length) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] scaledTails = workspace.acquire(CHUNK_LENGTH);
    double[] work = workspace.acquire(CHUNK_LENGTH);
    int i = 0;
    for (int count; (count = getChunkLength(length - i)) > 0; i += count) {
      Kernels.getSpecial().evaluateRational(SCALED_TAIL, src, srcOffset + i, scaledTails, count);
      computeLogsFromScaledTails(src, srcOffset + i, scaledTails, work, dst, dstOffset + i, count);
    }
    workspace.release();
    workspace.release();
    for (; i < length; i++) {
      dst[dstOffset + i] = computeLogCdf(src[srcOffset + i]);
    }
  }

  /** Returns Φ⁻¹(p): ∓∞ at 0 and 1, and NaN outside them. */
  public static double computeQuantile(double p) {
    return NormalQuantile.compute(p, false);
  }

  public static void computeQuantile(
      double[] src, int srcOffset, double[] dst, int dstOffset, int length) {
    NormalQuantile.compute(src, srcOffset, false, dst, dstOffset, length);
  }

  /**
   * Returns Φ⁻¹(exp(logP)), also where exp(logP) underflows or rounds to 1. For a result between −1
   * and 3.1, the error is under 1e-13 absolute instead.
   */
  public static double computeQuantileFromLog(double logP) {
    return NormalQuantile.compute(logP, true);
  }

  public static void computeQuantileFromLog(
      double[] src, int srcOffset, double[] dst, int dstOffset, int length) {
    NormalQuantile.compute(src, srcOffset, true, dst, dstOffset, length);
  }

  /**
   * Returns log(Φ(upper) − Φ(lower)), also in either tail and for a narrow interval. Bounds may be
   * infinite. Equal bounds, and finite ones in descending order, give −∞.
   */
  public static double computeLogIntervalProbability(double lower, double upper) {
    return NormalInterval.computeLogProbability(lower, upper, upper - lower);
  }

  /** Takes upper − lower from a caller who knows it more accurately than the rounded bounds. */
  public static double computeLogIntervalProbability(double lower, double upper, double width) {
    return NormalInterval.computeLogProbability(lower, upper, width);
  }

  public static void computeLogIntervalProbability(
      double[] lower,
      int lowerOffset,
      double[] upper,
      int upperOffset,
      double[] dst,
      int dstOffset,
      int length) {
    NormalInterval.computeLogProbabilities(
        lower, lowerOffset, upper, upperOffset, null, 0, dst, dstOffset, length);
  }

  public static void computeLogIntervalProbability(
      double[] lower,
      int lowerOffset,
      double[] upper,
      int upperOffset,
      double[] widths,
      int widthsOffset,
      double[] dst,
      int dstOffset,
      int length) {
    NormalInterval.computeLogProbabilities(
        lower, lowerOffset, upper, upperOffset, widths, widthsOffset, dst, dstOffset, length);
  }

  /** Calls {@link SpecialKernels#multiplyByGaussian} with a work array. */
  public static void multiplyByGaussian(
      double[] x,
      int xOffset,
      double[] factors,
      double complementAbove,
      double[] dst,
      int dstOffset,
      int length) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] work = workspace.acquire(2 * length);
    Kernels.getSpecial()
        .multiplyByGaussian(x, xOffset, factors, complementAbove, work, dst, dstOffset, length);
    workspace.release();
  }

  /** Rounds a length up to one that the kernels take. */
  public static int padLength(int length) {
    return (length + HALF_TILE - 1) & -HALF_TILE;
  }

  /** Returns how many of the remaining elements the next call of a kernel takes. */
  static int getChunkLength(int remainingLength) {
    return Math.min(CHUNK_LENGTH, remainingLength & -HALF_TILE);
  }

  /** With t = scaledTail exp(−x² / 2), returns log(1 − t) if x > 0, and log t otherwise. */
  static double computeLogFromScaledTail(double x, double scaledTail) {
    double tail = x > 0 ? SpecialFormulas.multiplyByGaussian(x, scaledTail) : 0;
    return log(SpecialFormulas.computeLogCdfArgument(x, scaledTail, tail))
        + SpecialFormulas.computeLogCdfAddend(x, tail);
  }

  /**
   * {@link #computeLogFromScaledTail} for a length that is a multiple of HALF_TILE. It overwrites
   * {@code scaledTails} and {@code work}.
   */
  public static void computeLogsFromScaledTails(
      double[] x,
      int xOffset,
      double[] scaledTails,
      double[] work,
      double[] dst,
      int dstOffset,
      int length) {
    SpecialKernels kernels = Kernels.getSpecial();
    multiplyByGaussian(x, xOffset, scaledTails, Double.POSITIVE_INFINITY, work, 0, length);
    kernels.splitLogCdf(x, xOffset, scaledTails, work, length);
    kernels.log(scaledTails, 0, scaledTails, 0, length);
    Kernels.getVector().axpy(1, scaledTails, 0, work, 0, dst, dstOffset, length);
  }
}
