package io.github.covary.internal.kernel.simd;

import static io.github.covary.internal.kernel.RationalFunction.MAX_ARGUMENT;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_10;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_11;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_2;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_3;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_4;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_5;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_6;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_7;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_8;
import static io.github.covary.internal.kernel.SpecialCoefficients.EXP_9;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_1;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_2;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_3;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_4;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_5;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_6;
import static io.github.covary.internal.kernel.SpecialCoefficients.LOG_7;
import static io.github.covary.internal.kernel.SpecialFormulas.FRACTION_BITS;
import static io.github.covary.internal.kernel.SpecialFormulas.FRACTION_MASK;
import static io.github.covary.internal.kernel.SpecialFormulas.GAUSSIAN_SCALE;
import static io.github.covary.internal.kernel.SpecialFormulas.GAUSSIAN_SHIFT;
import static io.github.covary.internal.kernel.SpecialFormulas.INVERSE_LOG_TWO;
import static io.github.covary.internal.kernel.SpecialFormulas.INVERSE_SQRT_TWO_PI;
import static io.github.covary.internal.kernel.SpecialFormulas.LOG_TWO;
import static io.github.covary.internal.kernel.SpecialFormulas.LOG_TWO_HEAD;
import static io.github.covary.internal.kernel.SpecialFormulas.LOG_TWO_TAIL;
import static io.github.covary.internal.kernel.SpecialFormulas.MAX_EXP_ARGUMENT;
import static io.github.covary.internal.kernel.SpecialFormulas.MAX_GAUSSIAN_ARGUMENT;
import static io.github.covary.internal.kernel.SpecialFormulas.NARROW_THRESHOLD;
import static io.github.covary.internal.kernel.SpecialFormulas.ONE_BITS;
import static io.github.covary.internal.kernel.SpecialFormulas.ROUNDING_SHIFT;
import static io.github.covary.internal.kernel.SpecialFormulas.SQRT_HALF_BITS;
import static io.github.covary.internal.kernel.SpecialFormulas.SUBNORMAL_SCALE;
import static io.github.covary.internal.kernel.simd.Species.DOUBLES;
import static io.github.covary.internal.kernel.simd.Species.LANES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.OR;

import io.github.covary.internal.kernel.RationalFunction;
import io.github.covary.internal.kernel.SpecialKernels;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;

/**
 * The SIMD passes of the special functions. They clamp with a comparison and a blend, because the
 * NaN rules of min and max cost six instructions on x86-64.
 */
final class SimdSpecialKernels implements SpecialKernels {
  /** An integer in the fraction of this double, which is 2⁵², converts by one subtraction. */
  private static final long CONVERSION_BITS = 0x4330_0000_0000_0000L;

  @Override
  public void exp(double[] x, int xOffset, double[] out, int outOffset, int length) {
    for (int i = 0; i != length; i += LANES) {
      DoubleVector t = fromArray(DOUBLES, x, xOffset + i);
      t =
          t.blend(MAX_EXP_ARGUMENT, t.compare(GT, MAX_EXP_ARGUMENT))
              .blend(-MAX_EXP_ARGUMENT, t.lt(-MAX_EXP_ARGUMENT));
      DoubleVector shifted = t.fma(INVERSE_LOG_TWO, ROUNDING_SHIFT);
      DoubleVector k = shifted.sub(ROUNDING_SHIFT);
      DoubleVector r = k.fma(broadcast(DOUBLES, -LOG_TWO_HEAD), t);
      r = k.fma(broadcast(DOUBLES, -LOG_TWO_TAIL), r);
      DoubleVector s = r.mul(r);
      DoubleVector even =
          s.fma(EXP_10, EXP_8)
              .fma(s, broadcast(DOUBLES, EXP_6))
              .fma(s, broadcast(DOUBLES, EXP_4))
              .fma(s, broadcast(DOUBLES, EXP_2));
      DoubleVector odd =
          s.fma(EXP_11, EXP_9)
              .fma(s, broadcast(DOUBLES, EXP_7))
              .fma(s, broadcast(DOUBLES, EXP_5))
              .fma(s, broadcast(DOUBLES, EXP_3));
      LongVector bits = shifted.reinterpretAsLongs();
      LongVector half = bits.lanewise(LSHR, 1);
      odd.fma(r, even)
          .fma(s, r)
          .add(1)
          .mul(half.lanewise(LSHL, FRACTION_BITS).reinterpretAsDoubles())
          .mul(bits.sub(half).lanewise(LSHL, FRACTION_BITS).reinterpretAsDoubles())
          .intoArray(out, outOffset + i);
    }
  }

  @Override
  public void log(double[] x, int xOffset, double[] out, int outOffset, int length) {
    for (int i = 0; i != length; i += LANES) {
      DoubleVector t = fromArray(DOUBLES, x, xOffset + i);
      VectorMask<Double> isSubnormal = t.lt(Double.MIN_NORMAL);
      LongVector bits =
          t.blend(t.mul(SUBNORMAL_SCALE), isSubnormal)
              .reinterpretAsLongs()
              .add(ONE_BITS - SQRT_HALF_BITS);
      DoubleVector bias =
          broadcast(DOUBLES, 0x1p52 + Double.MAX_EXPONENT)
              .blend(0x1p52 + Double.MAX_EXPONENT + FRACTION_BITS, isSubnormal);
      DoubleVector k =
          bits.lanewise(LSHR, FRACTION_BITS)
              .lanewise(OR, CONVERSION_BITS)
              .reinterpretAsDoubles()
              .sub(bias);
      // A k that is not finite becomes the result, because f is finite for any bits.
      k =
          t.blend(k, t.lt(Double.POSITIVE_INFINITY))
              .blend(Double.NEGATIVE_INFINITY, t.eq(0))
              .blend(Double.NaN, t.lt(0));
      DoubleVector f = bits.and(FRACTION_MASK).add(SQRT_HALF_BITS).reinterpretAsDoubles().sub(1);
      DoubleVector s = f.div(f.add(2));
      DoubleVector z = s.mul(s);
      DoubleVector w = z.mul(z);
      DoubleVector odd =
          w.fma(LOG_7, LOG_5).fma(w, broadcast(DOUBLES, LOG_3)).fma(w, broadcast(DOUBLES, LOG_1));
      DoubleVector even = w.fma(LOG_6, LOG_4).fma(w, broadcast(DOUBLES, LOG_2));
      k.fma(broadcast(DOUBLES, LOG_TWO), even.fma(z, odd).fma(z, f.neg()).fma(s, f))
          .intoArray(out, outOffset + i);
    }
  }

  @Override
  public void evaluateRational(
      RationalFunction function, double[] x, int xOffset, double[] out, int length) {
    double[] coefficients = function.coefficients;
    int blockLength = length & -4 * LANES;
    if (blockLength > 0) {
      evaluateRationalBlocks(coefficients, x, xOffset, out, blockLength);
    }
    for (int i = blockLength; i != length; i += LANES) {
      DoubleVector t = fromArray(DOUBLES, x, xOffset + i).abs();
      t = t.blend(MAX_ARGUMENT, t.compare(GT, MAX_ARGUMENT));
      DoubleVector p = broadcast(DOUBLES, coefficients[0]);
      DoubleVector q = broadcast(DOUBLES, coefficients[1]);
      for (int k = 2; k != coefficients.length; k += 2) {
        p = p.fma(t, broadcast(DOUBLES, coefficients[k]));
        q = q.fma(t, broadcast(DOUBLES, coefficients[k + 1]));
      }
      p.div(q).intoArray(out, i);
    }
  }

  /** Four vectors at a time give eight independent chains, which fill two FMA pipelines. */
  private static void evaluateRationalBlocks(
      double[] coefficients, double[] x, int xOffset, double[] out, int length) {
    for (int i = 0; i != length; i += 4 * LANES) {
      DoubleVector t0 = fromArray(DOUBLES, x, xOffset + i).abs();
      DoubleVector t1 = fromArray(DOUBLES, x, xOffset + i + LANES).abs();
      DoubleVector t2 = fromArray(DOUBLES, x, xOffset + i + 2 * LANES).abs();
      DoubleVector t3 = fromArray(DOUBLES, x, xOffset + i + 3 * LANES).abs();
      t0 = t0.blend(MAX_ARGUMENT, t0.compare(GT, MAX_ARGUMENT));
      t1 = t1.blend(MAX_ARGUMENT, t1.compare(GT, MAX_ARGUMENT));
      t2 = t2.blend(MAX_ARGUMENT, t2.compare(GT, MAX_ARGUMENT));
      t3 = t3.blend(MAX_ARGUMENT, t3.compare(GT, MAX_ARGUMENT));
      DoubleVector p0 = broadcast(DOUBLES, coefficients[0]);
      DoubleVector p1 = p0;
      DoubleVector p2 = p0;
      DoubleVector p3 = p0;
      DoubleVector q0 = broadcast(DOUBLES, coefficients[1]);
      DoubleVector q1 = q0;
      DoubleVector q2 = q0;
      DoubleVector q3 = q0;
      for (int k = 2; k != coefficients.length; k += 2) {
        DoubleVector a = broadcast(DOUBLES, coefficients[k]);
        p0 = p0.fma(t0, a);
        p1 = p1.fma(t1, a);
        p2 = p2.fma(t2, a);
        p3 = p3.fma(t3, a);
        DoubleVector b = broadcast(DOUBLES, coefficients[k + 1]);
        q0 = q0.fma(t0, b);
        q1 = q1.fma(t1, b);
        q2 = q2.fma(t2, b);
        q3 = q3.fma(t3, b);
      }
      p0.div(q0).intoArray(out, i);
      p1.div(q1).intoArray(out, i + LANES);
      p2.div(q2).intoArray(out, i + 2 * LANES);
      p3.div(q3).intoArray(out, i + 3 * LANES);
    }
  }

  /** Two loops are a quarter faster than one, whose dependency chain fills the scheduler. */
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
    for (int i = 0; i != length; i += LANES) {
      DoubleVector t = fromArray(DOUBLES, x, xOffset + i).abs();
      t = t.blend(MAX_GAUSSIAN_ARGUMENT, t.compare(GT, MAX_GAUSSIAN_ARGUMENT));
      DoubleVector shifted = t.mul(t).fma(-0.5 * INVERSE_LOG_TWO, GAUSSIAN_SHIFT);
      DoubleVector k = shifted.sub(GAUSSIAN_SHIFT);
      DoubleVector power =
          shifted.reinterpretAsLongs().lanewise(LSHL, FRACTION_BITS).reinterpretAsDoubles();
      fromArray(DOUBLES, factors, i).mul(power).mul(GAUSSIAN_SCALE).intoArray(work, length + i);
      k.fma(broadcast(DOUBLES, -LOG_TWO_TAIL), t.fma(t.mul(-0.5), k.mul(-LOG_TWO_HEAD)))
          .intoArray(work, i);
    }
    for (int i = 0; i != length; i += LANES) {
      DoubleVector r = fromArray(DOUBLES, work, i);
      DoubleVector s = r.mul(r);
      DoubleVector even =
          s.fma(EXP_10, EXP_8)
              .fma(s, broadcast(DOUBLES, EXP_6))
              .fma(s, broadcast(DOUBLES, EXP_4))
              .fma(s, broadcast(DOUBLES, EXP_2));
      DoubleVector odd =
          s.fma(EXP_11, EXP_9)
              .fma(s, broadcast(DOUBLES, EXP_7))
              .fma(s, broadcast(DOUBLES, EXP_5))
              .fma(s, broadcast(DOUBLES, EXP_3));
      DoubleVector scaled = fromArray(DOUBLES, work, length + i);
      DoubleVector product = odd.fma(r, even).fma(s, r).fma(scaled, scaled);
      VectorMask<Double> isComplemented =
          fromArray(DOUBLES, x, xOffset + i).compare(GT, complementAbove);
      product
          .blend(broadcast(DOUBLES, 1.0).sub(product), isComplemented)
          .intoArray(out, outOffset + i);
    }
  }

  @Override
  public void splitLogCdf(double[] x, int xOffset, double[] y, double[] z, int length) {
    DoubleVector one = broadcast(DOUBLES, 1.0);
    for (int i = 0; i != length; i += LANES) {
      DoubleVector t = fromArray(DOUBLES, x, xOffset + i);
      DoubleVector tail = fromArray(DOUBLES, z, i);
      DoubleVector complement = one.sub(tail);
      VectorMask<Double> isPositive = t.compare(GT, 0.0);
      fromArray(DOUBLES, y, i).blend(complement, isPositive).intoArray(y, i);
      t.mul(-0.5).mul(t).blend(one.sub(complement).sub(tail), isPositive).intoArray(z, i);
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
    for (int i = 0; i != length; i += LANES) {
      DoubleVector a = fromArray(DOUBLES, lower, lowerOffset + i);
      DoubleVector b = fromArray(DOUBLES, upper, upperOffset + i);
      VectorMask<Double> isReflected = a.neg().lt(b);
      DoubleVector nearBound = b.blend(a.neg(), isReflected);
      DoubleVector farBound = a.blend(b.neg(), isReflected);
      nearBound
          .add(farBound)
          .mul(0.5)
          .mul(fromArray(DOUBLES, widths, i))
          .blend(farBound, farBound.lt(-MAX_ARGUMENT))
          .intoArray(exponents, i);
      nearBound.intoArray(near, i);
      farBound.intoArray(far, i);
    }
  }

  @Override
  public void combineTails(
      double[] near, double[] nearTails, double[] farTails, double[] ratios, int length) {
    for (int i = 0; i != length; i += LANES) {
      DoubleVector ratio = fromArray(DOUBLES, ratios, i);
      DoubleVector signedRatio =
          ratio.neg().blend(ratio, fromArray(DOUBLES, near, i).compare(GT, 0.0));
      fromArray(DOUBLES, farTails, i)
          .fma(signedRatio, fromArray(DOUBLES, nearTails, i))
          .intoArray(nearTails, i);
    }
  }

  @Override
  public void expandNarrowIntervals(
      double[] near, double[] far, double[] widths, double[] factors, int length) {
    for (int i = 0; i != length; i += LANES) {
      DoubleVector nearBound = fromArray(DOUBLES, near, i);
      DoubleVector midpoint = nearBound.add(fromArray(DOUBLES, far, i)).mul(0.5);
      DoubleVector width = fromArray(DOUBLES, widths, i);
      DoubleVector radius = width.mul(0.5).blend(0.0, width.lt(0));
      DoubleVector product = radius.mul(midpoint);
      DoubleVector u = product.mul(product);
      DoubleVector v = radius.mul(radius);
      VectorMask<Double> isNarrow = u.add(v).lt(NARROW_THRESHOLD);
      DoubleVector constant =
          v.fma(-1.0 / 336, 1.0 / 40)
              .fma(v, broadcast(DOUBLES, -1.0 / 6))
              .fma(v, broadcast(DOUBLES, 1.0));
      DoubleVector linear = v.fma(1.0 / 112, -1.0 / 20).fma(v, broadcast(DOUBLES, 1.0 / 6));
      DoubleVector quadratic = u.fma(broadcast(DOUBLES, 1.0 / 5040), v.fma(-1.0 / 336, 1.0 / 120));
      DoubleVector factor =
          quadratic.fma(u, linear).fma(u, constant).mul(radius.mul(2 * INVERSE_SQRT_TWO_PI));
      fromArray(DOUBLES, factors, i).blend(factor, isNarrow).intoArray(factors, i);
      nearBound.blend(midpoint, isNarrow).intoArray(near, i);
    }
  }

  @Override
  public int multiplyByComplement(
      double[] p, int pOffset, double threshold, double[] out, int length) {
    int count = 0;
    for (int i = 0; i != length; i += LANES) {
      DoubleVector probability = fromArray(DOUBLES, p, pOffset + i);
      DoubleVector product = broadcast(DOUBLES, 1.0).sub(probability).mul(probability);
      product.intoArray(out, i);
      count += product.lt(threshold).trueCount();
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
    for (int i = 0; i != length; i += LANES) {
      fromArray(DOUBLES, x, xOffset + i)
          .sub(shift)
          .mul(fromArray(DOUBLES, factors, i))
          .intoArray(out, outOffset + i);
    }
  }
}
