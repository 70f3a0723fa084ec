package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Fma.fma;
import static io.github.covary.internal.kernel.SpecialCoefficients.SCALED_TAIL;
import static io.github.covary.internal.probability.WedgeRule.LEVEL_COUNT;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.SpecialKernels;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.special.SpecialFunctions;
import org.jspecify.annotations.Nullable;

/**
 * log P(X ≤ h, Y ≤ k) for many points and one correlation ρ, by fixed rules. It is not thread-safe.
 *
 * <p>Let h ≤ k, u = (k − ρ h) / √(1 − ρ²) and v = (h − ρ k) / √(1 − ρ²), so that u ≥ v. After
 * whitening, the two lines divide the plane into four wedges, and exactly one has its vertex as its
 * nearest point to the origin. With W the probability of that one, from a {@link WedgeRule}, the
 * cdf is W if u ≤ 0, Φ(h) − W if u > 0 ≥ v, and Φ(h) − Φ(−k) + W if v > 0.
 */
final class BivariateCdf {

  /** A result below this fraction of Φ(h) has lost too many digits, which needs ρ near −1. */
  private static final double MIN_REMAINING_FRACTION = 0x1p-6;

  private static final double LOG_MIN_REMAINING_FRACTION =
      SpecialFunctions.log(MIN_REMAINING_FRACTION);

  /** Beyond this u, W is under 1e-15 of Φ(h), so any rule will do. */
  private static final double NEGLIGIBLE_PROJECTION = 8.5;

  /** Larger bounds stand for infinity, and could overflow here. */
  private static final double MAX_BOUND = 1e9;

  /** A rule's index is twice its level, plus 1 if the wedge is not the orthant or its opposite. */
  private static final int RULE_COUNT = 2 * LEVEL_COUNT;

  private final double correlation;
  private final double sine;
  private final double[] angles;
  private final @Nullable WedgeRule[] rules = new WedgeRule[RULE_COUNT];

  // One entry per point.
  private final double[] h;
  private final double[] k;
  private final double[] u;
  private final double[] v;
  private final double[] wedges;
  private final int[] ruleIndices;

  private final int[] members;
  private final double[][] work;

  /** Takes the largest number of points in a call. */
  BivariateCdf(double correlation, int maxCount) {
    this.correlation = correlation;
    sine = ConditionalIntegral.computeConditionalStddev(correlation);
    angles = new double[] {StrictMath.acos(-correlation), StrictMath.acos(correlation)};
    int length = SpecialFunctions.padLength(maxCount);
    h = new double[length];
    k = new double[length];
    u = new double[length];
    v = new double[length];
    wedges = new double[length];
    ruleIndices = new int[length];
    members = new int[length];
    work = new double[4][length];
  }

  /** Sets out to the log-cdf of each point, or to NaN where the rules cannot reach 1e-11. */
  void computeLogCdfs(double[] first, double[] second, double[] out, int outOffset, int count) {
    CostModel.recordFlops(count * CostModel.BIVARIATE_CDF);
    int usedRules = classifyPoints(first, second, count);
    for (int ruleIndex = 0; ruleIndex < RULE_COUNT; ruleIndex++) {
      if ((usedRules & (1 << ruleIndex)) != 0) {
        applyRule(ruleIndex, count);
      }
    }
    combineTerms(out, outOffset, count);
  }

  /** Returns a bit for each rule that a point needs. */
  private int classifyPoints(double[] first, double[] second, int count) {
    int usedRules = 0;
    double inverseSine = 1 / sine;
    for (int i = 0; i < count; i++) {
      h[i] = Math.min(first[i], second[i]);
      k[i] = Math.max(first[i], second[i]);
      u[i] = fma(-correlation, h[i], k[i]) * inverseSine;
      v[i] = fma(-correlation, k[i], h[i]) * inverseSine;
      int side = (u[i] > 0 ? 1 : 0) ^ (v[i] > 0 ? 1 : 0);
      double variation =
          Math.max(WedgeRule.computeVariation(h[i], u[i]), WedgeRule.computeVariation(k[i], v[i]));
      int level =
          u[i] > NEGLIGIBLE_PROJECTION ? 0 : WedgeRule.selectLevel(angles[side] * variation);
      boolean isSupported = sine > 0 && h[i] > -MAX_BOUND && k[i] < MAX_BOUND;
      ruleIndices[i] = isSupported ? 2 * level + side : RULE_COUNT;
      usedRules |= 1 << ruleIndices[i];
    }
    return usedRules;
  }

  private void applyRule(int ruleIndex, int count) {
    int memberCount = 0;
    for (int i = 0; i < count; i++) {
      members[memberCount] = i;
      memberCount += ruleIndices[i] == ruleIndex ? 1 : 0;
    }
    double[] firstProjections = work[0];
    double[] secondProjections = work[1];
    double[] integrals = work[2];
    for (int j = 0; j < memberCount; j++) {
      firstProjections[j] = Math.abs(u[members[j]]);
      secondProjections[j] = Math.abs(v[members[j]]);
    }
    WedgeRule rule = rules[ruleIndex];
    if (rule == null) {
      rule = new WedgeRule(angles[ruleIndex % 2], sine, ruleIndex / 2);
      rules[ruleIndex] = rule;
    }
    rule.integrateWedges(firstProjections, secondProjections, integrals, memberCount);
    for (int j = 0; j < memberCount; j++) {
      wedges[members[j]] = integrals[j];
    }
  }

  /** Adds the terms in units of exp(−h² / 2), or of exp(−(h² + u²) / 2) if W is the only one. */
  private void combineTerms(double[] out, int outOffset, int count) {
    SpecialKernels kernels = Kernels.getSpecial();
    int paddedCount = SpecialFunctions.padLength(count);
    double[] factors = work[0];
    double[] upperTails = work[1];
    double[] ratios = work[2];
    double[] scaledWedges = work[3];
    for (int i = 0; i < count; i++) {
      ratios[i] = 0.5 * (h[i] - k[i]) * (h[i] + k[i]);
    }
    kernels.exp(ratios, 0, ratios, 0, paddedCount);
    kernels.evaluateRational(SCALED_TAIL, h, 0, factors, paddedCount);
    kernels.evaluateRational(SCALED_TAIL, k, 0, upperTails, paddedCount);
    SpecialFunctions.multiplyByGaussian(
        u, 0, wedges, Double.POSITIVE_INFINITY, scaledWedges, 0, paddedCount);
    for (int i = 0; i < count; i++) {
      double deficit = v[i] > 0 ? upperTails[i] * ratios[i] - scaledWedges[i] : scaledWedges[i];
      double factor = h[i] > 0 ? factors[i] + deficit : factors[i] - deficit;
      boolean isAccurate = factor >= MIN_REMAINING_FRACTION * factors[i];
      factors[i] = u[i] <= 0 ? wedges[i] : isAccurate ? factor : Double.NaN;
    }
    SpecialFunctions.computeLogsFromScaledTails(h, 0, factors, ratios, factors, 0, paddedCount);
    for (int i = 0; i < count; i++) {
      double projection = Math.min(u[i], 0);
      boolean isAccurate =
          ruleIndices[i] < RULE_COUNT && (factors[i] > LOG_MIN_REMAINING_FRACTION || h[i] <= 0);
      out[outOffset + i] = isAccurate ? factors[i] - 0.5 * projection * projection : Double.NaN;
    }
  }
}
