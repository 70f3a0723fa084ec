package io.github.covary.internal.special;

import static io.github.covary.internal.kernel.SpecialCoefficients.SCALED_TAIL;
import static io.github.covary.internal.special.SpecialFunctions.CHUNK_LENGTH;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.SpecialFormulas;
import io.github.covary.internal.kernel.SpecialKernels;
import io.github.covary.internal.runtime.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * log(Φ(upper) − Φ(lower)). An interval is reflected to [far, near] with a midpoint of at most 0,
 * and both tails are scaled by exp(near² / 2), so neither underflows. Where they would cancel, a
 * series about the midpoint replaces them.
 */
final class NormalInterval {
  private static final int WORK_ARRAY_COUNT = 6;

  private NormalInterval() {}

  static double computeLogProbability(double lower, double upper, double width) {
    double near = -lower < upper ? -lower : upper;
    double far = -lower < upper ? -upper : lower;
    double midpoint = (near + far) * 0.5;
    if (SpecialFormulas.isNarrow(midpoint, width)) {
      double factor = SpecialFormulas.computeNarrowFactor(midpoint, width);
      return SpecialFunctions.computeLogFromScaledTail(midpoint, factor);
    }
    double ratio = SpecialFormulas.exp(SpecialFormulas.computeRatioExponent(near, far, width));
    double factor =
        SpecialFormulas.combineTails(
            near, SCALED_TAIL.evaluate(near), SCALED_TAIL.evaluate(far), ratio);
    return SpecialFunctions.computeLogFromScaledTail(near, factor);
  }

  /** Null widths are the differences of the bounds. */
  static void computeLogProbabilities(
      double[] lower,
      int lowerOffset,
      double[] upper,
      int upperOffset,
      double @Nullable [] widths,
      int widthsOffset,
      double[] dst,
      int dstOffset,
      int length) {
    Workspace workspace = Workspace.getForCurrentThread();
    double[] chunkWidths = workspace.acquire(CHUNK_LENGTH);
    double[] near = workspace.acquire(CHUNK_LENGTH);
    double[] far = workspace.acquire(CHUNK_LENGTH);
    double[] ratios = workspace.acquire(CHUNK_LENGTH);
    double[] factors = workspace.acquire(CHUNK_LENGTH);
    double[] farTails = workspace.acquire(CHUNK_LENGTH);
    int i = 0;
    for (int count; (count = SpecialFunctions.getChunkLength(length - i)) > 0; i += count) {
      SpecialKernels kernels = Kernels.getSpecial();
      if (widths == null) {
        Kernels.getVector()
            .axpy(-1, lower, lowerOffset + i, upper, upperOffset + i, chunkWidths, 0, count);
      } else {
        System.arraycopy(widths, widthsOffset + i, chunkWidths, 0, count);
      }
      kernels.reflectIntervals(
          lower, lowerOffset + i, upper, upperOffset + i, chunkWidths, near, far, ratios, count);
      kernels.exp(ratios, 0, ratios, 0, count);
      kernels.evaluateRational(SCALED_TAIL, near, 0, factors, count);
      kernels.evaluateRational(SCALED_TAIL, far, 0, farTails, count);
      kernels.combineTails(near, factors, farTails, ratios, count);
      kernels.expandNarrowIntervals(near, far, chunkWidths, factors, count);
      SpecialFunctions.computeLogsFromScaledTails(near, 0, factors, far, dst, dstOffset + i, count);
    }
    for (int k = 0; k < WORK_ARRAY_COUNT; k++) {
      workspace.release();
    }
    for (; i < length; i++) {
      double a = lower[lowerOffset + i];
      double b = upper[upperOffset + i];
      dst[dstOffset + i] =
          computeLogProbability(a, b, widths == null ? b - a : widths[widthsOffset + i]);
    }
  }
}
