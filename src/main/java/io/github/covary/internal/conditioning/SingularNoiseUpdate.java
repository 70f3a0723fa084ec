package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RankDecision;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.LqDecomposition;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/**
 * Observes y = H x + noise for singular noise. The noise of its dependent entries is B times that
 * of its pivot entries, so y[dependent] − B y[pivots] is an exact observation. That comes first,
 * and the pivot entries then have positive definite noise, which cannot change the rank.
 */
final class SingularNoiseUpdate {
  private final RowMajorView h;
  private final double[] y;
  private final RankDeficientFactor noiseFactor;
  private final RowErrors noiseErrors;
  private final int[] noisyIndices;
  private final int[] dependentIndices;

  private SingularNoiseUpdate(RowMajorView h, double[] y, CovarianceMatrix noise) {
    this.h = h;
    this.y = y;
    Factorization factorization = noise.getInferenceFactorization(false);
    noiseErrors = RowErrors.fromFactorization(noise, factorization);
    noiseFactor = RankDecision.toPivotedForm(factorization, noiseErrors);
    noisyIndices = noiseFactor.getPivots();
    dependentIndices = Vectors.computeComplement(noisyIndices, y.length);
  }

  /** Both covariances are semidefinite. */
  static Posterior observe(Moments prior, RowMajorView h, double[] y, CovarianceMatrix noise) {
    return new SingularNoiseUpdate(h, y, noise).apply(prior);
  }

  private Posterior apply(Moments prior) {
    int[] noiseFreeIndices =
        IntStream.of(dependentIndices).filter(i -> noiseErrors.scales()[i] == 0).toArray();
    RowMajorView constraints = h.selectRows(noiseFreeIndices);
    LinearImage state = LinearImage.fromCoordinates(prior);
    int deficiency = h.getRowLength() - state.rows().getColumnCount();
    IntSupplier minRank =
        () ->
            noiseFreeIndices.length == 0
                ? 0
                : RankDecision.computeMinRank(constraints) - deficiency;

    ExactConditioning exact;
    boolean isNoiseCorrelated = noiseFreeIndices.length < dependentIndices.length;
    if (isNoiseCorrelated) {
      RowMajorView contrasts = createContrasts();
      exact =
          ExactConditioning.compute(
              applyContrasts(contrasts, state.premultiply(h)),
              contrasts.multiplyVector(y),
              state,
              minRank,
              "y");
    } else {
      exact =
          ExactConditioning.compute(
              state.premultiply(constraints),
              Vectors.gatherAtIndices(y, noiseFreeIndices),
              state,
              minRank,
              "y");
    }
    LinearImage constrained =
        ConstraintElimination.impose(
            constraints, Vectors.gatherAtIndices(y, noiseFreeIndices), exact.posterior());
    Moments posterior = constrained.toMoments(constrained.rows()::getColumnCount);

    double logEvidence = exact.logDensity();
    if (exact.predicted().getFactorizationResult() instanceof RankDeficientFactor predicted) {
      boolean hasDensity = prior.covariance().hasDensity() && noiseErrors.isRankDefined();
      logEvidence +=
          !hasDensity ? Double.NaN : isNoiseCorrelated ? computeLogJacobian(predicted) : 0;
    }
    if (noisyIndices.length == 0) {
      return new Posterior(posterior, logEvidence);
    }
    Posterior update =
        Observation.observeLinear(
            posterior,
            h.selectRows(noisyIndices),
            Vectors.gatherAtIndices(y, noisyIndices),
            CholeskyCovariance.ofPositiveDefinite(noiseFactor.getPivotFactor()));
    return new Posterior(update.moments(), logEvidence + update.logEvidence());
  }

  /** Returns the rows that map y to y[dependent] − B y[pivots]. */
  private RowMajorView createContrasts() {
    double[][] rows = new double[dependentIndices.length][];
    for (int i = 0; i < rows.length; i++) {
      rows[i] =
          Vectors.scatterToIndices(
              Vectors.scale(-1, noiseFactor.getBasis().getRow(dependentIndices[i])),
              noisyIndices,
              y.length);
      rows[i][dependentIndices[i]] = 1;
    }
    return RowMajorView.of(rows, y.length);
  }

  /** Adds the errors of B, and the variance that the factor of the noise has dropped. */
  private LinearImage applyContrasts(RowMajorView contrasts, LinearImage measured) {
    double maxSignalToNoise = 0;
    for (int index : noisyIndices) {
      maxSignalToNoise =
          Math.max(
              maxSignalToNoise, measured.rowErrors().scales()[index] / noiseErrors.scales()[index]);
    }
    LinearImage image =
        measured
            .withErrors(
                measured.rowErrors(), measured.meanError().addRounding(Vectors.absElements(y)))
            .premultiply(contrasts);
    double[] noiseStddev = Vectors.gatherAtIndices(noiseErrors.scales(), dependentIndices);
    double[] dropped = Vectors.gatherAtIndices(noiseFactor.getRowErrors(), dependentIndices);
    double[] inherited = new double[dropped.length];
    Arrays.setAll(
        inherited,
        i ->
            noiseStddev[i] == 0
                ? 0
                : dropped[i] * (1 + image.rowErrors().scales()[i] / noiseStddev[i]));
    return image.withErrors(
        image
            .rowErrors()
            .add(noiseErrors.withRows(Vectors.scale(maxSignalToNoise, noiseStddev), inherited)),
        image
            .meanError()
            .add(MeanError.fromBounds(Vectors.scale(Tolerances.ERROR_MULTIPLE, dropped))));
  }

  /**
   * The map from y to the contrasts and the pivot entries is a shear, which keeps volume in the
   * whole space but not on a support. Returns the log of the factor that it applies there.
   */
  private double computeLogJacobian(RankDeficientFactor predicted) {
    PackedMatrix basis = PackedMatrix.createZeros(y.length, predicted.getRank());
    for (int i = 0; i < dependentIndices.length; i++) {
      basis.setRow(dependentIndices[i], predicted.getBasis().getRow(i));
    }
    return 0.5
        * (computeGramLogDeterminant(basis)
            - computeGramLogDeterminant(
                PackedMatrix.concatenateColumns(basis, noiseFactor.getBasis())));
  }

  private static double computeGramLogDeterminant(PackedMatrix columns) {
    return TriangularMatrix.of(new LqDecomposition(columns.transpose()).getLower())
        .computeGramLogDeterminant();
  }
}
