package io.github.covary.internal.probability;

import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Adaptive Clenshaw–Curtis quadrature of a log-concave function, in logs. The nodes include each
 * segment's ends, so by concavity the peak is next to the largest node, and nothing lies beyond a
 * negligible one.
 */
final class LogConcaveIntegrator {
  /** Resolves one side of a normal density in one segment, and fills whole vectors. */
  static final int NODE_COUNT = 48;

  /** Where the logarithm is this far below its maximum, under 1e-15 of the integral remains. */
  static final double NEGLIGIBLE_LOG_RATIO = 35;

  /** Bounds the last Chebyshev coefficients. A smooth function's error is far smaller. */
  private static final double TOLERANCE = 1e-10;

  /** Only rounding noise in the integrand reaches this; a kink takes about 15 refinements. */
  private static final int MAX_REFINEMENT_COUNT = 100;

  /** The error, relative to the result or to 1, that such noise may leave in the logarithm. */
  private static final double MAX_NOISE = 1e-6;

  /** A larger logarithm is scaled down to this, so that differences of it keep four digits. */
  private static final double MAX_LOG_MAGNITUDE = 1e11;

  private static final int DEGREE = NODE_COUNT - 1;

  /** Ascending, from 0 to 1. */
  private static final double[] NODES = new double[NODE_COUNT];

  private static final double[] WEIGHTS = new double[NODE_COUNT];

  static {
    double[] cosines = new double[2 * DEGREE];
    Arrays.setAll(cosines, i -> StrictMath.cos(Math.PI * i / DEGREE));
    for (int i = 0; i < NODE_COUNT; i++) {
      double sine = StrictMath.sin(Math.PI * i / (2 * DEGREE));
      NODES[i] = sine * sine;
      double sum = 1;
      for (int k = 2; k < DEGREE; k += 2) {
        sum -= 2 * cosines[k * i % (2 * DEGREE)] / (k * k - 1);
      }
      WEIGHTS[i] = sum * getEndFactor(i) / DEGREE;
    }
  }

  /** The logarithm of the function to integrate. */
  interface LogIntegrand {
    /** Sets {@code logs} to its values at origin + offsets, without rounding that sum. */
    void evaluate(double origin, double[] offsets, double[] logs);
  }

  /** The integral and its error are in units of exp(maxLog). */
  @SuppressWarnings("ArrayRecordComponent")
  private record Segment(
      double start, double end, double[] logs, double maxLog, double integral, double error) {}

  private final LogIntegrand integrand;
  private final List<Segment> segments = new ArrayList<>();
  private final double[] work = new double[NODE_COUNT];

  private LogConcaveIntegrator(LogIntegrand integrand) {
    this.integrand = integrand;
  }

  /**
   * Returns the logarithm of the integral from the first to the last of the ascending breakpoints.
   *
   * @throws ArithmeticException if the error estimate stays above MAX_NOISE
   */
  static double computeLogIntegral(LogIntegrand integrand, double[] breakpoints) {
    LogConcaveIntegrator integrator = new LogConcaveIntegrator(integrand);
    for (int i = 1; i < breakpoints.length; i++) {
      integrator.addSegment(breakpoints[i - 1], breakpoints[i]);
    }
    return integrator.refineUntilConverged();
  }

  private double refineUntilConverged() {
    for (int refinementCount = 0; ; refinementCount++) {
      double maxLog = Double.NEGATIVE_INFINITY;
      for (Segment segment : segments) {
        maxLog = Math.max(maxLog, segment.maxLog);
      }
      if (!Double.isFinite(maxLog)) {
        return maxLog;
      }
      double logScale = computeLogScale(maxLog);
      double integral = 0;
      double error = 0;
      double worstError = 0;
      int worstIndex = 0;
      for (int i = 0; i < segments.size(); i++) {
        Segment segment = segments.get(i);
        double weight = SpecialFunctions.exp((segment.maxLog - maxLog) / logScale);
        integral += weight * segment.integral;
        error += weight * segment.error;
        if (weight * segment.error > worstError) {
          worstError = weight * segment.error;
          worstIndex = i;
        }
      }
      double logMagnitude = Math.max(1, Math.abs(maxLog) / logScale);
      boolean isLast = refinementCount == MAX_REFINEMENT_COUNT;
      double tolerance =
          isLast ? MAX_NOISE * logMagnitude : TOLERANCE + 16 * Tolerances.EPSILON * logMagnitude;
      if (error <= tolerance * integral) {
        return maxLog + SpecialFunctions.log(integral);
      }
      if (isLast) {
        throw new ArithmeticException(
            "the quadrature's relative error is "
                + error / integral
                + " after "
                + refinementCount
                + " refinements");
      }
      refineSegment(segments.remove(worstIndex), maxLog - NEGLIGIBLE_LOG_RATIO * logScale);
    }
  }

  /** Trims the nodes below {@code minLog}, and bisects the rest unless that halved the segment. */
  private void refineSegment(Segment segment, double minLog) {
    int first = 0;
    while (first < DEGREE && segment.logs[first + 1] < minLog && segment.logs[first] < minLog) {
      first++;
    }
    int last = DEGREE;
    while (last > first && segment.logs[last - 1] < minLog && segment.logs[last] < minLog) {
      last--;
    }
    if (first == last) {
      return;
    }
    double length = segment.end - segment.start;
    double start = segment.start + length * NODES[first];
    double end = segment.end - length * NODES[DEGREE - last];
    double midpoint = 0.5 * (start + end);
    if (!(start < midpoint && midpoint < end)) {
      // The peak is narrower than the spacing of doubles, so its logarithm has no more digits.
      segments.add(
          new Segment(
              segment.start, segment.end, segment.logs, segment.maxLog, segment.integral, 0));
    } else if (end - start < 0.5 * length) {
      addSegment(start, end);
    } else {
      addSegment(start, midpoint);
      addSegment(midpoint, end);
    }
  }

  private void addSegment(double start, double end) {
    double length = end - start;
    if (!(length > 0)) {
      return;
    }
    CostModel.recordFlops(NODE_COUNT * CostModel.QUADRATURE_NODE);
    for (int i = 0; i < NODE_COUNT; i++) {
      work[i] = length * NODES[i];
    }
    double[] logs = new double[NODE_COUNT];
    integrand.evaluate(start, work, logs);
    double maxLog = Double.NEGATIVE_INFINITY;
    for (double log : logs) {
      maxLog = Math.max(maxLog, log);
    }
    if (maxLog == Double.NEGATIVE_INFINITY) {
      return;
    }
    double inverseLogScale = 1 / computeLogScale(maxLog);
    for (int i = 0; i < NODE_COUNT; i++) {
      work[i] = (logs[i] - maxLog) * inverseLogScale;
    }
    SpecialFunctions.exp(work, 0, work, 0, NODE_COUNT);
    double sum = 0;
    for (int i = 0; i < NODE_COUNT; i++) {
      sum += WEIGHTS[i] * work[i];
    }
    segments.add(new Segment(start, end, logs, maxLog, length * sum, length * estimateError(work)));
  }

  /** Returns the summed magnitudes of the interpolant's last three Chebyshev coefficients. */
  private static double estimateError(double[] values) {
    double last = 0;
    double secondLast = 0;
    double thirdLast = 0;
    for (int i = 0; i < NODE_COUNT; i++) {
      double term = (i % 2 == 0 ? values[i] : -values[i]) * getEndFactor(i);
      double cosine = 1 - 2 * NODES[i];
      last += term;
      secondLast += term * cosine;
      thirdLast += term * (2 * cosine * cosine - 1);
    }
    return (Math.abs(last) + 2 * Math.abs(secondLast) + 2 * Math.abs(thirdLast)) / DEGREE;
  }

  private static double getEndFactor(int nodeIndex) {
    return nodeIndex == 0 || nodeIndex == DEGREE ? 0.5 : 1;
  }

  private static double computeLogScale(double maxLog) {
    return Math.max(1, Math.abs(maxLog) / MAX_LOG_MAGNITUDE);
  }
}
