package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.SpecialCoefficients.RADIAL_INTEGRAL;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.SpecialKernels;
import io.github.covary.internal.kernel.VectorKernels;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;

/**
 * The standard bivariate normal probability of a wedge whose vertex v is its nearest point to the
 * origin, in polar coordinates about v (DiDonato, Jarnagin and Hageman, 1980):
 *
 * <p>P = exp(−|v|² / 2) / 2π ∫ g(c(θ)) dθ, with g(c) = ∫ r exp(−c r − r² / 2) dr.
 *
 * <p>Here c(θ) ≥ 0 is the projection of v on the direction θ, a fixed combination of its
 * projections on the two edges. Every term is positive, and the Gauss–Legendre nodes depend only on
 * the opening angle, so many wedges share them, one in each SIMD lane.
 */
final class WedgeRule {
  /** Each level has twice the nodes of the one before. */
  static final int LEVEL_COUNT = 4;

  private static final int MIN_NODE_COUNT = 12;

  /** The variation that level 0 integrates to 2e-13, as measured. It grows as nodes squared. */
  private static final double MAX_BASE_VARIATION = 1.2;

  /** g(c) changes on a scale of about c plus this. */
  private static final double RADIAL_SCALE = 4;

  private static final GaussLegendre[] RULES = new GaussLegendre[LEVEL_COUNT];

  static {
    Arrays.setAll(RULES, level -> GaussLegendre.create(MIN_NODE_COUNT << level));
  }

  private final double[] weights;
  private final double weightScale;

  /** sin θ / sin angle at each node. In reverse order, they belong to the other edge. */
  private final double[] edgeFactors;

  /** Takes the sine separately, because an angle near π has lost its digits. */
  WedgeRule(double angle, double sine, int level) {
    double[] nodes = RULES[level].nodes();
    weights = RULES[level].weights();
    weightScale = angle / (2 * Math.PI);
    edgeFactors = new double[nodes.length];
    for (int i = 0; i < nodes.length; i++) {
      edgeFactors[i] = StrictMath.sin(angle * nodes[i]) / sine;
    }
  }

  /** Returns how fast g varies along θ at an edge, whose line is {@code distance} from 0. */
  static double computeVariation(double distance, double projection) {
    return (Math.abs(distance) + 1) / (Math.abs(projection) + RADIAL_SCALE);
  }

  /** Returns the first level that resolves the angle times the variation, or LEVEL_COUNT. */
  static int selectLevel(double totalVariation) {
    int level = 0;
    while (level < LEVEL_COUNT && !(totalVariation <= MAX_BASE_VARIATION * (1 << (2 * level)))) {
      level++;
    }
    return level;
  }

  /** Sets out to P exp(|v|² / 2), from the projections of each vertex on the two edges. */
  void integrateWedges(
      double[] firstProjections, double[] secondProjections, double[] out, int count) {
    VectorKernels vector = Kernels.getVector();
    SpecialKernels special = Kernels.getSpecial();
    int paddedCount = SpecialFunctions.padLength(count);
    Workspace workspace = Workspace.getForCurrentThread();
    double[] terms = workspace.acquire(paddedCount);
    Arrays.fill(out, 0, paddedCount, 0);
    for (int i = 0, last = weights.length - 1; i <= last; i++) {
      vector.scal(edgeFactors[last - i], firstProjections, 0, terms, 0, paddedCount);
      vector.axpy(edgeFactors[i], secondProjections, 0, terms, 0, terms, 0, paddedCount);
      special.evaluateRational(RADIAL_INTEGRAL, terms, 0, terms, paddedCount);
      vector.axpy(weights[i] * weightScale, terms, 0, out, 0, out, 0, paddedCount);
    }
    workspace.release();
  }
}
