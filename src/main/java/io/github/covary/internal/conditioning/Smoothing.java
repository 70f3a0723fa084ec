package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RankDecision;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import java.util.function.IntSupplier;

/**
 * One Rauch-Tung-Striebel step for x′ = F x + w, in square-root form. Reflections turn the joint
 * root [F R, Q; R, 0] into [L 0; G M], so x given x′ has the gain J = G L⁻¹ and the root M. With S
 * the root of the smoothed x′, the smoothed x has the root [M, J S]. Nothing is squared or
 * subtracted.
 */
public final class Smoothing {
  private Smoothing() {}

  public static Moments smoothState(
      Moments filtered, RowMajorView transition, CovarianceMatrix processNoise, Moments next) {
    DenseOperation.SMOOTH_STATE.requireHeap(filtered.covariance(), transition.getRowCount());
    filtered.covariance().requireSemidefinite("the filtered covariance");
    processNoise.requireSemidefinite("processNoise");
    next.covariance().requireSemidefinite("the covariance of nextSmoothed");
    LinearImage state = LinearImage.fromCoordinates(filtered);
    LinearImage noise =
        LinearImage.fromCoordinates(new Moments(new double[next.mean().length], processNoise));
    LinearImage smoothedNext = LinearImage.fromCoordinates(next);
    int stateRank = state.rows().getColumnCount();
    int noiseRank = noise.rows().getColumnCount();

    LinearImage mapped = state.premultiply(transition);
    LinearImage predicted =
        new LinearImage(
            mapped.mean(),
            PackedMatrix.concatenateColumns(mapped.rows(), noise.rows()),
            mapped.rowErrors().add(noise.rowErrors()),
            mapped.meanError().add(smoothedNext.meanError()));
    LinearImage paddedState =
        new LinearImage(
            state.mean(),
            state.rows().copyColumnRange(0, stateRank + noiseRank),
            state.rowErrors(),
            state.meanError());
    // Sylvester's inequality: an invertible F keeps the rank, however unequal the variances are.
    IntSupplier minPredictedRank =
        () ->
            Math.max(
                noiseRank,
                RankDecision.computeMinRank(transition) + stateRank - transition.getRowLength());
    ExactConditioning givenNext =
        ExactConditioning.compute(
            predicted, next.mean(), paddedState, minPredictedRank, "the mean of nextSmoothed");

    int[] pivots = givenNext.pivots();
    LinearImage conditional = givenNext.posterior();
    LinearImage spread = smoothedNext.selectRows(pivots).premultiply(givenNext.negatedGain());
    // Only the directions of x′ that are known exactly, and that w cannot explain, lower the rank.
    int knownCount = pivots.length - Math.max(noiseRank, smoothedNext.rows().getColumnCount());
    return new LinearImage(
            conditional.mean(),
            PackedMatrix.concatenateColumns(conditional.rows(), spread.rows()),
            conditional.rowErrors().add(spread.rowErrors()),
            conditional.meanError())
        .toMoments(() -> stateRank - Math.max(0, knownCount));
  }
}
