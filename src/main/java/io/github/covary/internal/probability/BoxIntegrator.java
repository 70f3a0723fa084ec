package io.github.covary.internal.probability;

import io.github.covary.internal.matrix.Vectors;
import java.util.List;

/**
 * Integrates a separated box. It starts with the proposal of the minimax tilt, whose weights are
 * bounded, and replaces that only if it is slow and another has far less variance.
 */
final class BoxIntegrator {
  /** A first round within this multiple of the tolerance finishes before a search would pay. */
  private static final double MAX_ERROR_RATIO = 2.5;

  /** A narrower proposal has heavier-tailed weights, so it must reduce the variance this much. */
  private static final double MIN_VARIANCE_REDUCTION = 2.5;

  /** The weight of the sites in the first, wider proposal that is derived from them. */
  private static final double TEMPERED_SITE_WEIGHT = 0.5;

  /** A row whose factors have this many times its noise's variance is nearly a hard bound. */
  private static final double MIN_SHARP_VARIANCE_RATIO = 25;

  private static final int ADAPTATION_SAMPLE_COUNT = 2048;

  /** With more factors, the noise in a covariance from that many points outweighs its gain. */
  private static final int MAX_ADAPTED_FACTOR_COUNT = 12;

  private final SeparatedBox box;
  private final IntegrationSettings settings;
  private final MinimaxTilt tilt;
  private WeightIntegrator integrator;

  /** Runs the first round of points. */
  BoxIntegrator(SeparatedBox box, IntegrationSettings settings) {
    this.box = box;
    this.settings = settings;
    tilt = new MinimaxTilt(box);
    Proposal proposal =
        box.isFactorModel()
            ? FactorProposal.fromMode(box.noisy(), tilt)
            : SequentialProposal.fromTilt(box, tilt.computeIntegrationTilt());
    integrator = new WeightIntegrator(proposal, settings);
  }

  /** Starts again with a better proposal, if the first round was poor and there is one. */
  void improveProposal() {
    // A proposal that misses part of a polytope can look accurate, so its error is no guide.
    boolean needsAdaptation =
        box.isFactorModel()
            && box.getVariableCount() <= MAX_ADAPTED_FACTOR_COUNT
            && Vectors.findMax(box.noisy().matrix().computeSquaredRowNorms())
                > MIN_SHARP_VARIANCE_RATIO;
    boolean isFast = getEstimate().meetsTolerance(MAX_ERROR_RATIO * settings.tolerance());
    if (getEstimate().isEmpty() || (isFast && !needsAdaptation)) {
      return;
    }
    SiteApproximation sites = new SiteApproximation(box);
    List<Proposal> candidates =
        box.isFactorModel()
            ? FactorProposal.createFromSites(box.noisy(), sites)
            : List.of(sites.createProposal(TEMPERED_SITE_WEIGHT), sites.createProposal(1));
    Proposal best = getProposal();
    double bestVariance = WeightIntegrator.estimateRelativeVariance(best, settings);
    for (Proposal candidate : candidates) {
      double variance = WeightIntegrator.estimateRelativeVariance(candidate, settings);
      if (variance * MIN_VARIANCE_REDUCTION < bestVariance) {
        best = candidate;
        bestVariance = variance;
      }
    }
    if (needsAdaptation && best instanceof FactorProposal factors) {
      best =
          factors.adaptToTrialPoints(
              new IntegrationSettings(0, ADAPTATION_SAMPLE_COUNT, settings.key(), false));
    }
    if (!best.equals(getProposal())) {
      integrator = new WeightIntegrator(best, settings);
    }
  }

  MinimaxTilt getTilt() {
    return tilt;
  }

  Proposal getProposal() {
    return integrator.getProposal();
  }

  /**
   * Returns the estimate of the points so far, which is exactly 0 if the box misses the support.
   */
  BoxEstimate getEstimate() {
    BoxEstimate estimate = integrator.getEstimate();
    return estimate.logProbability() == Double.NEGATIVE_INFINITY && tilt.isDiverging()
        ? new BoxEstimate(Double.NEGATIVE_INFINITY, 0, estimate.sampleCount())
        : estimate;
  }

  BoxEstimate estimateProbability() {
    improveProposal();
    return getEstimate().isEmpty()
        ? getEstimate()
        : integrator.refineEstimate(settings.tolerance());
  }

  /**
   * Returns a rough log-probability, for an operation that needs the probability to be positive.
   */
  double requirePositiveProbability() {
    BoxEstimate estimate =
        getEstimate().isEmpty() ? getEstimate() : integrator.refineEstimate(Double.MAX_VALUE);
    if (estimate.logProbability() == Double.NEGATIVE_INFINITY) {
      throw new IllegalStateException(
          "the box must have a positive probability, but none of "
              + estimate.sampleCount()
              + " points on the singular covariance's support lies in it");
    }
    return estimate.logProbability();
  }
}
