package io.github.covary.internal.probability;

import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.gradient.ParameterGradient;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.sampling.Sampler;

/** A Gaussian conditioned on a box. It caches what its operations need, each on first use. */
public final class TruncatedDistribution {
  private final GaussianBox box;
  private final Lazy<Double> logProbability;
  private final Lazy<TruncatedSampler> sampler;
  private final Lazy<Moments> defaultMoments;

  /** Refuses a box in which one coordinate alone has probability 0. */
  public TruncatedDistribution(GaussianBox box) {
    int empty = box.isValid() ? box.findEmptyCoordinate() : -1;
    if (empty >= 0) {
      throw new IllegalArgumentException(
          ("the box must have a positive probability, but lower[%s] is %s and upper[%s] is %s,"
                  + " where the mean is %s and the stddev is %s; use condition for an exact value")
              .formatted(
                  empty,
                  box.lower()[empty],
                  empty,
                  box.upper()[empty],
                  box.gaussian().mean()[empty],
                  box.computeStddev()[empty]));
    }
    this.box = box;
    logProbability = Lazy.of(() -> BoxProbability.computeLogProbability(box));
    sampler = Lazy.of(() -> new TruncatedSampler(requireValidBox()));
    defaultMoments =
        Lazy.of(() ->
            TruncatedMoments.estimateMoments(
                requireValidBox(), IntegrationSettings.MOMENT_DEFAULTS));
  }

  public GaussianBox getBox() {
    return box;
  }

  private GaussianBox requireValidBox() {
    Sampler.requireSamplingFactor(box.gaussian().mean(), box.getCovariance());
    return box;
  }

  public void sampleInto(Bits128 key, long firstDraw, PointWriter out) {
    out.runWithAccess(() -> sampler.get().sampleInto(key, firstDraw, out));
  }

  /** Turns the untruncated log-density of each point into the truncated one, and returns them. */
  public double[] truncateLogProbs(PointReader points, double[] logProbs) {
    double logNormalizer = logProbability.get();
    if (logNormalizer == Double.NEGATIVE_INFINITY) {
      throw new IllegalStateException(
          "the box must have a positive probability, but it misses the singular covariance's support");
    }
    double[] buffer = new double[box.getDimension()];
    for (int i = 0; i < logProbs.length; i++) {
      boolean isInside =
          box.containsPoint(
              points.readRow(i, buffer), points.getOffset(i), points.isSinglePrecision());
      logProbs[i] += isInside ? -logNormalizer : Double.NEGATIVE_INFINITY;
    }
    return logProbs;
  }

  public Moments estimateMoments(IntegrationSettings settings) {
    return settings.equals(IntegrationSettings.MOMENT_DEFAULTS)
        ? defaultMoments.get()
        : TruncatedMoments.estimateMoments(requireValidBox(), settings);
  }

  /** The gradient of log P(box) is the mean, over the box, of the gradient of the log-density. */
  public ParameterGradient estimateGradient(IntegrationSettings settings) {
    box.getCovariance().requirePositiveDefinite("covariance");
    return ParameterGradient.ofMeanLogProb(box.gaussian(), estimateMoments(settings));
  }
}
