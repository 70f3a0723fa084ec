package io.github.covary.internal.special;

import static io.github.covary.internal.kernel.SpecialCoefficients.CENTRAL_QUANTILE;
import static io.github.covary.internal.kernel.SpecialCoefficients.MIN_CENTRAL_PROBABILITY;
import static io.github.covary.internal.kernel.SpecialCoefficients.TAIL_QUANTILE;
import static io.github.covary.internal.special.SpecialFunctions.CHUNK_LENGTH;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.SpecialFormulas;
import io.github.covary.internal.kernel.SpecialKernels;
import io.github.covary.internal.runtime.Workspace;

/**
 * Φ⁻¹ of a probability p or of its logarithm. One rational function of p (1 − p) covers 99.8% of
 * uniform input with no logarithm. The tails of a chunk are gathered, and take a second one.
 */
final class NormalQuantile {
  private static final double MIN_CENTRAL_PRODUCT =
      MIN_CENTRAL_PROBABILITY * (1 - MIN_CENTRAL_PROBABILITY);
  private static final int WORK_ARRAY_COUNT = 4;

  private NormalQuantile() {}

  static double compute(double argument, boolean isLog) {
    double p = isLog ? SpecialFormulas.exp(argument) : argument;
    double product = p * (1 - p);
    if (!(product < MIN_CENTRAL_PRODUCT)) {
      return (p - 0.5) * CENTRAL_QUANTILE.evaluate(product);
    }
    double logTail = isLog ? computeLogTail(argument, p) : SpecialFormulas.log(selectTail(p));
    double root = Math.sqrt(-logTail);
    return Math.copySign(root * TAIL_QUANTILE.evaluate(1 / Math.sqrt(root)), p - 0.5);
  }

  static void compute(
      double[] src, int srcOffset, boolean isLog, double[] dst, int dstOffset, int length) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] factors = workspace.acquire(CHUNK_LENGTH);
    double[] tails = workspace.acquire(CHUNK_LENGTH);
    double[] tailIndices = workspace.acquire(CHUNK_LENGTH);
    double[] exponentials = workspace.acquire(CHUNK_LENGTH);
    double[] p = isLog ? exponentials : src;
    int i = 0;
    for (int count; (count = SpecialFunctions.getChunkLength(length - i)) > 0; i += count) {
      SpecialKernels kernels = Kernels.getSpecial();
      int pOffset = isLog ? 0 : srcOffset + i;
      if (isLog) {
        kernels.exp(src, srcOffset + i, exponentials, 0, count);
      }
      int tailCount = kernels.multiplyByComplement(p, pOffset, MIN_CENTRAL_PRODUCT, factors, count);
      for (int j = 0, k = 0; k < tailCount; j++, k++) {
        j = findTail(factors, j);
        double probability = p[pOffset + j];
        tails[k] =
            isLog ? computeLogTail(src[srcOffset + i + j], probability) : selectTail(probability);
        tailIndices[k] = Math.copySign(j, probability - 0.5);
      }
      if (tailCount < count) {
        kernels.evaluateRational(CENTRAL_QUANTILE, factors, 0, factors, count);
        kernels.shiftAndScale(p, pOffset, 0.5, factors, dst, dstOffset + i, count);
      }
      if (tailCount > 0) {
        scatterTailQuantiles(tails, isLog, tailIndices, tailCount, factors, dst, dstOffset + i);
      }
    }
    for (int k = 0; k < WORK_ARRAY_COUNT; k++) {
      workspace.release();
    }
    for (; i < length; i++) {
      dst[dstOffset + i] = compute(src[srcOffset + i], isLog);
    }
  }

  private static int findTail(double[] products, int from) {
    int index = from;
    while (!(products[index] < MIN_CENTRAL_PRODUCT)) {
      index++;
    }
    return index;
  }

  /** Each entry of {@code signedIndices} is an index into dst, with the sign of its quantile. */
  private static void scatterTailQuantiles(
      double[] tails,
      boolean isLog,
      double[] signedIndices,
      int count,
      double[] work,
      double[] dst,
      int dstOffset) {
    SpecialKernels kernels = Kernels.getSpecial();
    int paddedCount = SpecialFunctions.padLength(count);
    if (!isLog) {
      kernels.log(tails, 0, tails, 0, paddedCount);
    }
    for (int k = 0; k < count; k++) {
      tails[k] = Math.sqrt(-tails[k]);
      work[k] = 1 / Math.sqrt(tails[k]);
    }
    kernels.evaluateRational(TAIL_QUANTILE, work, 0, work, paddedCount);
    for (int k = 0; k < count; k++) {
      dst[dstOffset + (int) Math.abs(signedIndices[k])] =
          Math.copySign(tails[k] * work[k], signedIndices[k]);
    }
  }

  private static double selectTail(double p) {
    return p < 0.5 ? p : 1 - p;
  }

  private static double computeLogTail(double logP, double p) {
    return p < 0.5 ? logP : SpecialFormulas.log(-StrictMath.expm1(logP));
  }
}
