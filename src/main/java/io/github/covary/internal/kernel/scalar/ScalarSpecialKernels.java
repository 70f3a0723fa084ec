package io.github.covary.internal.kernel.scalar;

import io.github.covary.internal.kernel.RationalFunction;
import io.github.covary.internal.kernel.SpecialFormulas;
import io.github.covary.internal.kernel.SpecialKernels;

/** The scalar passes of the special functions. */
public final class ScalarSpecialKernels implements SpecialKernels {
  @Override
  public void exp(double[] x, int xOffset, double[] out, int outOffset, int length) {
    for (int i = 0; i < length; i++) {
      out[outOffset + i] = SpecialFormulas.exp(x[xOffset + i]);
    }
  }

  @Override
  public void log(double[] x, int xOffset, double[] out, int outOffset, int length) {
    for (int i = 0; i < length; i++) {
      out[outOffset + i] = SpecialFormulas.log(x[xOffset + i]);
    }
  }

  @Override
  public void evaluateRational(
      RationalFunction function, double[] x, int xOffset, double[] out, int length) {
    for (int i = 0; i < length; i++) {
      out[i] = function.evaluate(x[xOffset + i]);
    }
  }

  @Override
  public void multiplyByGaussian(
      double[] x,
      int xOffset,
      double[] factors,
      double complementAbove,
      double[] work,
      double[] out,
      int outOffset,
      int length) {
    for (int i = 0; i < length; i++) {
      double product = SpecialFormulas.multiplyByGaussian(x[xOffset + i], factors[i]);
      out[outOffset + i] = x[xOffset + i] > complementAbove ? 1 - product : product;
    }
  }

  @Override
  public void splitLogCdf(double[] x, int xOffset, double[] y, double[] z, int length) {
    for (int i = 0; i < length; i++) {
      y[i] = SpecialFormulas.computeLogCdfArgument(x[xOffset + i], y[i], z[i]);
      z[i] = SpecialFormulas.computeLogCdfAddend(x[xOffset + i], z[i]);
    }
  }

  @Override
  public void reflectIntervals(
      double[] lower,
      int lowerOffset,
      double[] upper,
      int upperOffset,
      double[] widths,
      double[] near,
      double[] far,
      double[] exponents,
      int length) {
    for (int i = 0; i < length; i++) {
      double a = lower[lowerOffset + i];
      double b = upper[upperOffset + i];
      near[i] = -a < b ? -a : b;
      far[i] = -a < b ? -b : a;
      exponents[i] = SpecialFormulas.computeRatioExponent(near[i], far[i], widths[i]);
    }
  }

  @Override
  public void combineTails(
      double[] near, double[] nearTails, double[] farTails, double[] ratios, int length) {
    for (int i = 0; i < length; i++) {
      nearTails[i] = SpecialFormulas.combineTails(near[i], nearTails[i], farTails[i], ratios[i]);
    }
  }

  @Override
  public void expandNarrowIntervals(
      double[] near, double[] far, double[] widths, double[] factors, int length) {
    for (int i = 0; i < length; i++) {
      double midpoint = (near[i] + far[i]) * 0.5;
      if (SpecialFormulas.isNarrow(midpoint, widths[i])) {
        near[i] = midpoint;
        factors[i] = SpecialFormulas.computeNarrowFactor(midpoint, widths[i]);
      }
    }
  }

  @Override
  public int multiplyByComplement(
      double[] p, int pOffset, double threshold, double[] out, int length) {
    int count = 0;
    for (int i = 0; i < length; i++) {
      out[i] = p[pOffset + i] * (1 - p[pOffset + i]);
      count += out[i] < threshold ? 1 : 0;
    }
    return count;
  }

  @Override
  public void shiftAndScale(
      double[] x,
      int xOffset,
      double shift,
      double[] factors,
      double[] out,
      int outOffset,
      int length) {
    for (int i = 0; i < length; i++) {
      out[outOffset + i] = (x[xOffset + i] - shift) * factors[i];
    }
  }
}
