package io.github.covary.internal.decomposition;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;

/**
 * The eigenpairs of D + ρ z zᵀ, from the roots of f(λ) = 1/ρ + Σⱼ zⱼ² / (dⱼ − λ). The poles dⱼ must
 * ascend strictly, with ρ &gt; 0, ‖z‖ ≤ 1 and no zero in z. Root i follows pole i, and is held as
 * an offset from the nearer pole, so that each dⱼ − λ has full relative accuracy.
 */
final class SecularEquation {
  /** Rational steps take about four iterations. After this many, bisection ensures termination. */
  private static final int MAX_RATIONAL_STEP_COUNT = 30;

  /** Passes over the poles per root: its iterations and its weight. */
  private static final int TYPICAL_PASS_COUNT = 6;

  private final double[] poles;
  private final double[] squaredWeights;
  private final double rho;
  private final double[] origins;
  private final double[] offsets;

  /** The z for which the computed roots are exact, up to a scale (Gu and Eisenstat, 1994). */
  private final double[] exactWeights;

  SecularEquation(double[] poles, double[] z, double rho) {
    int count = poles.length;
    this.poles = poles;
    this.rho = rho;
    squaredWeights = Vectors.multiplyElements(z, z);
    origins = new double[count];
    offsets = new double[count];
    exactWeights = new double[count];
    double flops = CostModel.DIVISION * count * count;
    Parallel.run(
        count,
        (TYPICAL_PASS_COUNT - 1) * flops,
        (from, to) -> {
          for (int i = from; i < to; i++) {
            findRoot(i);
          }
        });
    Parallel.run(
        count,
        flops,
        (from, to) -> {
          for (int j = from; j < to; j++) {
            exactWeights[j] = Math.copySign(computeExactWeight(j), z[j]);
          }
        });
  }

  double getRoot(int index) {
    return origins[index] + offsets[index];
  }

  /** Sets a panel to the unit eigenvectors from {@code first} on. Row k is coordinate order[k]. */
  void computeEigenvectors(int first, int vectorCount, int[] order, double[] panel) {
    Arrays.fill(panel, 0, order.length * TILE, 0);
    for (int k = 0; k < order.length; k++) {
      double pole = poles[order[k]];
      double weight = exactWeights[order[k]];
      for (int l = 0; l < vectorCount; l++) {
        panel[k * TILE + l] = weight / ((pole - origins[first + l]) - offsets[first + l]);
      }
    }
    double[] squaredNorms = new double[TILE];
    Kernels.getVector().sumSquares(panel, 0, order.length, squaredNorms, 0);
    double[] scales = Vectors.invertElements(Vectors.sqrtElements(squaredNorms));
    Kernels.getVector().scaleLanes(scales, 0, panel, panel, order.length);
  }

  /** Löwner's formula: zⱼ² ∝ Πᵢ (λᵢ − dⱼ) / Πᵢ≠ⱼ (dᵢ − dⱼ). */
  private double computeExactWeight(int j) {
    double pole = poles[j];
    double product = (origins[j] - pole) + offsets[j];
    for (int i = 0; i < poles.length; i++) {
      if (i != j) {
        product *= ((origins[i] - pole) + offsets[i]) / (poles[i] - pole);
      }
    }
    return Math.sqrt(product);
  }

  /** The terms of f and f′ from the poles on one side of the origin. */
  private final class PartialSum {
    double value;
    double slope;

    /** Sums from the farthest pole up to the origin, exclusive, so that small terms come first. */
    void evaluate(int farthest, int origin, int step, double offset) {
      double sum = 0;
      double derivative = 0;
      double originPole = poles[origin];
      for (int j = farthest; j != origin; j += step) {
        double reciprocal = 1 / ((poles[j] - originPole) - offset);
        double term = squaredWeights[j] * reciprocal;
        sum += term;
        derivative = fma(term, reciprocal, derivative);
      }
      value = sum;
      slope = derivative;
    }
  }

  /**
   * Interpolates f by a constant and the two nearest poles, within a bracket. It alternates between
   * the fixed-weight and middle-way models (Li, 1993) whenever one converges slowly.
   */
  private void findRoot(int i) {
    int last = poles.length - 1;
    int origin = i;
    double gap = i < last ? poles[i + 1] - poles[i] : i > 0 ? poles[i - 1] - poles[i] : -1;
    double lower = 0;
    double upper = i < last ? gap : 2 * rho;
    double offset = upper / 2;
    double previous = Double.POSITIVE_INFINITY;
    boolean isWeightFixed = true;
    PartialSum below = new PartialSum();
    PartialSum above = new PartialSum();
    for (int stepCount = 0; ; stepCount++) {
      below.evaluate(0, origin, 1, offset);
      above.evaluate(last, origin, -1, offset);
      double originTerm = -squaredWeights[origin] / offset;
      double f = 1 / rho + below.value + above.value + originTerm;
      double magnitude = 1 / rho - below.value + above.value + Math.abs(originTerm);
      if (Math.abs(f) <= 2 * Tolerances.EPSILON * magnitude) {
        break;
      }
      if (stepCount == 0 && i < last && f < 0) {
        // The root is past the midpoint, so the next pole becomes the origin.
        origin = i + 1;
        gap = -gap;
        offset = -offset;
        upper = 0;
        below.slope -= originTerm / -offset;
        above.slope = Math.max(0, above.slope - squaredWeights[origin] / (offset * offset));
      }
      if (f < 0) {
        lower = offset;
      } else {
        upper = offset;
      }
      isWeightFixed ^= f * previous > 0 && Math.abs(f) > 0.1 * Math.abs(previous);
      previous = f;
      double nearSlope = isWeightFixed || i == last ? 0 : gap > 0 ? below.slope : above.slope;
      double farSlope =
          nearSlope == 0 ? below.slope + above.slope : gap > 0 ? above.slope : below.slope;
      double nearWeight = fma(nearSlope, offset * offset, squaredWeights[origin]);
      double farWeight = farSlope * (gap - offset) * (gap - offset);
      double constant = f + nearWeight / offset - farSlope * (gap - offset);
      double next = solveModel(constant, nearWeight, farWeight, gap, i == last);
      if (Math.abs(next - offset) <= Tolerances.EPSILON * Math.abs(offset)) {
        break;
      }
      if (!(next > lower && next < upper) || stepCount >= MAX_RATIONAL_STEP_COUNT) {
        next = 0.5 * (lower + upper);
      }
      if (!(next > lower && next < upper)) {
        break;
      }
      offset = next;
    }
    origins[i] = poles[origin];
    offsets[i] = offset;
  }

  /**
   * Returns the t with constant − nearWeight / t + farWeight / (gap − t) = 0 that lies between 0
   * and the gap, or past both if {@code isExterior}.
   */
  private static double solveModel(
      double constant, double nearWeight, double farWeight, double gap, boolean isExterior) {
    double a = constant * gap + nearWeight + farWeight;
    double b = nearWeight * gap;
    double root = (isExterior ? -1 : 1) * Math.sqrt(Math.abs(a * a - 4 * b * constant));
    return a * root > 0 ? 2 * b / (a + root) : (a - root) / (2 * constant);
  }
}
