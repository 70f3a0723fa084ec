package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.probability.LogConcaveIntegrator.NEGLIGIBLE_LOG_RATIO;
import static io.github.covary.internal.probability.LogConcaveIntegrator.NODE_COUNT;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A box probability as ∫ φ(x) P(the other coordinates are in their intervals | x) dx, over the
 * interval of one coordinate. The integrand is log-concave (Prékopa, 1973). The variable is t = x −
 * anchor, where the anchor is the interval's nearest point to 0, so a narrow range is exact.
 */
final class ConditionalIntegral implements LogConcaveIntegrator.LogIntegrand {
  private static final double LOG_SQRT_TWO_PI = 0.9189385332046728;

  /** Beyond this many standard deviations, φ and a step of Φ are negligible. */
  private static final double MAX_DEVIATION = Math.sqrt(2 * NEGLIGIBLE_LOG_RATIO);

  /** The quadrature resolves a wider step without breakpoints. */
  private static final double MAX_STEP_SCALE = 0.25;

  /** Given t, a coordinate's standardized interval is {@code interval} − slope t. */
  private record Conditional(StandardInterval interval, double slope) {
    StandardInterval getIntervalAt(double t) {
      return interval.subtract(slope * t);
    }

    Conditional multiplyBySign(double sign) {
      return new Conditional(interval.multiplyBySign(sign), sign < 0 ? -slope : slope);
    }

    void computeBounds(double bound, double origin, double[] offsets, double[] out) {
      double boundAtOrigin = fma(-slope, origin, bound);
      for (int i = 0; i < offsets.length; i++) {
        out[i] = fma(-slope, offsets[i], boundAtOrigin);
      }
    }
  }

  private final double anchor;
  private final Conditional[] conditionals;

  /** The conditional distribution of two other coordinates, or null if there is one. */
  private final @Nullable BivariateProbability pair;

  private final double[] firstBounds = new double[NODE_COUNT];
  private final double[] secondBounds = new double[NODE_COUNT];
  private final double[] widths = new double[NODE_COUNT];
  private double start;
  private double end;

  /** The ends and the peak, and two for each of four bounds and their four crossings. */
  private final double[] breakpoints = new double[19];

  private int breakpointCount;

  /**
   * Takes the other coordinates' intervals and their correlations with the outer one, which are not
   * ±1.
   */
  ConditionalIntegral(
      StandardInterval outer,
      StandardInterval[] others,
      double[] correlations,
      @Nullable BivariateProbability pair) {
    this.pair = pair;
    anchor = Math.clamp(0, outer.lower(), outer.upper());
    start = outer.upper() < 0 ? -outer.width() : outer.lower() - anchor;
    end = outer.lower() > 0 ? outer.width() : outer.upper() - anchor;
    conditionals = new Conditional[others.length];
    for (int i = 0; i < others.length; i++) {
      double stddev = computeConditionalStddev(correlations[i]);
      conditionals[i] =
          new Conditional(
              new StandardInterval(
                  fma(-correlations[i], anchor, others[i].lower()) / stddev,
                  fma(-correlations[i], anchor, others[i].upper()) / stddev,
                  others[i].width() / stddev),
              correlations[i] / stddev);
    }
  }

  /** Returns √(1 − ρ²), without cancellation near ±1. */
  static double computeConditionalStddev(double correlation) {
    return Math.sqrt((1 - correlation) * (1 + correlation));
  }

  double computeLogProbability() {
    if (pair != null) {
      addCrossings(pair.getCorrelation());
    }
    if (!(start < end)) {
      return Double.NEGATIVE_INFINITY;
    }
    for (Conditional conditional : conditionals) {
      addStep(conditional.interval.lower(), conditional.slope, 1);
      addStep(conditional.interval.upper(), conditional.slope, 1);
    }
    truncateRange();
    if (!Double.isFinite(end - start)) {
      return Double.NEGATIVE_INFINITY; // The logarithm overflowed.
    }
    breakpoints[breakpointCount++] = start;
    breakpoints[breakpointCount++] = end;
    double[] sorted = new double[breakpointCount];
    for (int i = 0; i < breakpointCount; i++) {
      sorted[i] = Math.min(Math.max(breakpoints[i], start), end);
    }
    Arrays.sort(sorted);
    return Math.min(0, LogConcaveIntegrator.computeLogIntegral(this, sorted) - LOG_SQRT_TWO_PI);
  }

  /**
   * Two strongly correlated coordinates act as one, in the intersection of their intervals. That
   * has a kink where two bounds cross, and for a correlation of ±1 it is empty beyond some.
   */
  private void addCrossings(double correlation) {
    double scale = computeConditionalStddev(correlation);
    StandardInterval first = conditionals[0].interval;
    Conditional aligned = conditionals[1].multiplyBySign(correlation);
    StandardInterval second = aligned.interval;
    double slope = conditionals[0].slope - aligned.slope;
    addStep(first.lower() - second.lower(), slope, scale);
    addStep(first.upper() - second.upper(), slope, scale);
    if (scale == 0) {
      restrictRange(first.upper() - second.lower(), slope);
      restrictRange(second.upper() - first.lower(), -slope);
    } else {
      addStep(first.upper() - second.lower(), slope, scale);
      addStep(first.lower() - second.upper(), slope, scale);
    }
  }

  /** Restricts t to gap − slope t > 0. */
  private void restrictRange(double gap, double slope) {
    if (slope > 0) {
      end = Math.min(end, gap / slope);
    } else if (slope < 0) {
      start = Math.max(start, gap / slope);
    } else if (gap <= 0) {
      end = start;
    }
  }

  /** Brackets the step of Φ((gap − slope t) / scale) if it is steep. */
  private void addStep(double gap, double slope, double scale) {
    double stepScale = scale / Math.abs(slope);
    if (stepScale < MAX_STEP_SCALE && Double.isFinite(gap / slope)) {
      breakpoints[breakpointCount++] = gap / slope - MAX_DEVIATION * stepScale;
      breakpoints[breakpointCount++] = gap / slope + MAX_DEVIATION * stepScale;
    }
  }

  /** The integrand is at most φ(x), so any one value of it bounds the x that matter. */
  private void truncateRange() {
    double center = Math.clamp(0, start, end);
    double probeStart = Math.max(start - center, -0.5 * MAX_DEVIATION);
    double probeEnd = Math.min(end - center, 0.5 * MAX_DEVIATION);
    double[] offsets = new double[Kernels.HALF_TILE];
    double[] logs = new double[offsets.length];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = probeStart + (probeEnd - probeStart) * (i + 0.5) / offsets.length;
    }
    evaluate(center, offsets, logs);
    int best = 0;
    for (int i = 1; i < logs.length; i++) {
      best = logs[i] > logs[best] ? i : best;
    }
    double maxMagnitude = Math.sqrt(2 * (NEGLIGIBLE_LOG_RATIO - logs[best]));
    // The margin covers the rounding of a large anchor.
    maxMagnitude += 4 * Math.ulp(maxMagnitude);
    start = Math.max(start, -maxMagnitude - anchor);
    end = Math.min(end, maxMagnitude - anchor);
    if (end - start > MAX_DEVIATION) {
      breakpoints[breakpointCount++] = center + offsets[best];
    }
  }

  @Override
  public void evaluate(double origin, double[] offsets, double[] logs) {
    int count = offsets.length;
    Conditional first = conditionals[0];
    if (pair == null) {
      first.computeBounds(first.interval.upper(), origin, offsets, secondBounds);
      if (first.interval.hasLowerBound()) {
        first.computeBounds(first.interval.lower(), origin, offsets, firstBounds);
        Arrays.fill(widths, first.interval.width());
        SpecialFunctions.computeLogIntervalProbability(
            firstBounds, 0, secondBounds, 0, widths, 0, logs, 0, count);
      } else {
        SpecialFunctions.computeLogCdf(secondBounds, 0, logs, 0, count);
      }
    } else if (Math.abs(pair.getCorrelation()) == 1) {
      evaluateIntersection(pair.getCorrelation(), origin, offsets, logs);
    } else {
      evaluatePair(pair, origin, offsets, logs);
    }
    for (int i = 0; i < count; i++) {
      double x = anchor + origin + offsets[i];
      logs[i] -= 0.5 * x * x;
    }
  }

  /** The width is a linear function of its own, since a difference of bounds would be noisy. */
  private void evaluateIntersection(double sign, double origin, double[] offsets, double[] logs) {
    Conditional first = conditionals[0];
    Conditional second = conditionals[1].multiplyBySign(sign);
    StandardInterval a = first.getIntervalAt(origin);
    StandardInterval b = second.getIntervalAt(origin);
    double slope = first.slope - second.slope;
    double firstGap = fma(-slope, origin, first.interval.upper() - second.interval.lower());
    double secondGap = fma(slope, origin, second.interval.upper() - first.interval.lower());
    for (int i = 0; i < offsets.length; i++) {
      double t = offsets[i];
      firstBounds[i] = Math.max(a.lower() - first.slope * t, b.lower() - second.slope * t);
      secondBounds[i] = Math.min(a.upper() - first.slope * t, b.upper() - second.slope * t);
      widths[i] =
          Math.min(
              Math.min(a.width(), b.width()),
              Math.min(firstGap - slope * t, secondGap + slope * t));
    }
    SpecialFunctions.computeLogIntervalProbability(
        firstBounds, 0, secondBounds, 0, widths, 0, logs, 0, offsets.length);
  }

  private void evaluatePair(
      BivariateProbability probability, double origin, double[] offsets, double[] logs) {
    Conditional first = conditionals[0];
    Conditional second = conditionals[1];
    if (!first.interval.hasLowerBound() && !second.interval.hasLowerBound()) {
      first.computeBounds(first.interval.upper(), origin, offsets, firstBounds);
      second.computeBounds(second.interval.upper(), origin, offsets, secondBounds);
      probability.computeLogCdfs(firstBounds, secondBounds, logs, 0, offsets.length);
      return;
    }
    StandardInterval firstAtOrigin = first.getIntervalAt(origin);
    StandardInterval secondAtOrigin = second.getIntervalAt(origin);
    for (int i = 0; i < offsets.length; i++) {
      logs[i] =
          probability.integrateBox(
              firstAtOrigin.subtract(first.slope * offsets[i]),
              secondAtOrigin.subtract(second.slope * offsets[i]));
    }
  }
}
